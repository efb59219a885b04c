//! Which of the vendor's switches removes each defect.

use super::{Attribution, Finding, Report};
use jms_harness::RecordedCure;

fn is_removed_by(finding: &Finding, cure: &RecordedCure) -> bool {
    // One that was not traced merely has these features, and may have any cause.
    finding.attribution != Attribution::Open && cure.removes(finding.trigger, &finding.symptom)
}

impl Report {
    /// A defect has a cure only if one switch removes all of its findings.
    pub(super) fn name_cures(&mut self) {
        for defect in &mut self.defects {
            let own = self.findings.iter().filter(|it| it.defect.as_ref() == Some(&defect.id));
            let cure = self.cures.iter().find(|cure| own.clone().all(|it| is_removed_by(it, cure)));
            defect.cure = cure.map(|it| it.cure.clone());
        }
    }
}
