//! Probes that passed when the list was recorded, and now fail like a listed defect.

use super::campaign::Campaign;
use super::jobs::RETRIES;
use super::scripts::Script;
use crate::evidence::Evidence;
use crate::report::{Attribution, Finding, fingerprint};
use crate::shrink::fails_again;
use jms_model::{Certainty, Reproduction, Severity};

impl Campaign<'_> {
    /// The trace is kept as it is, since shrinking would turn it into the listed defect's. It has to
    /// fail every time, or it may be a race that the recording missed.
    pub(super) fn look_for_regression(&self, script: Script, failures: &[(Evidence, u64)]) {
        let (Script::Probe(trace) | Script::Litmus(trace)) = script else { return };
        // A replay of any other would need the whole broker.
        let is_quick = script.crashes().count == 0 && trace.load.is_none();
        let could_hide = |it: &&Evidence| {
            it.breach.severity == Severity::Violation
                && it.breach.certainty != Certainty::Overdue
                && !it.breach.rules().is_disjoint(self.options.only)
                && self.may_be_listed(&it.in_whole())
        };
        let hidden = failures.iter().map(|it| &it.0).filter(|_| is_quick).find(could_hide);
        let Some(failure) = hidden else { return };
        let probe = fingerprint(trace);
        if !self.options.expected.has_passed(&probe)
            || !(0..RETRIES).all(|_| fails_again(self.testbed, failure, &|| self.cutoff()))
        {
            return;
        }
        let mut failure = failure.clone();
        failure.confirm();
        let cause = failure.in_whole();
        let mut finding = self.finding(failure, &cause, Attribution::Features);
        let reproduced = Some(Reproduction { times: RETRIES as u32, of: RETRIES as u32 });
        (finding.reproduced, finding.evidence.reproduced) = (reproduced, reproduced);
        finding.passed_before = Some(probe);
        let mut shared = self.shared();
        shared.has_failed = true;
        shared.regressions.push(finding);
    }

    /// Whether one of the findings is a new defect that the regression may be a sign of.
    pub(super) fn accounts_for(&self, findings: &[Finding], regression: &Finding) -> bool {
        findings.iter().any(|it| {
            it.selected
                && self.options.expected.excuse_for(it).is_none()
                && it.cause().may_explain(&regression.cause())
        })
    }
}
