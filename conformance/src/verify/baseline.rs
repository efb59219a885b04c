//! Holds the failures of probes to what became of them when the list was recorded.

use super::campaign::Campaign;
use super::jobs::{RETRIES, as_listed};
use super::scripts::{Script, beginning_with};
use crate::evidence::{Evidence, is_quick};
use crate::report::{Attribution, fingerprint};
use crate::run::Recording;
use crate::shrink::fails_again;
use jms_model::{Certainty, Reproduction, Severity};

impl Campaign<'_> {
    /// Settles those that a listed race had before. Shrinking would end in another trace and another
    /// trigger whenever the race happened to replay.
    pub(super) fn take_listed_races(
        &self,
        script: Script,
        probe: &str,
        recording: &Recording,
        failures: &mut Vec<(Evidence, u64)>,
    ) {
        if matches!(script, Script::Listed(..) | Script::File(_)) {
            return;
        }
        failures.retain(|(failure, _)| {
            let Some(entry) = self.options.expected.race_in(probe, failure) else { return true };
            let origin = self.origin(failure, Some(recording));
            self.shared().cases.note_listed(as_listed(entry, failure.clone()), origin);
            false
        });
    }

    /// The trace is kept as it is, since shrinking would turn it into the listed defect's. It has to
    /// fail every time, or it may be a race that the recording missed.
    pub(super) fn look_for_regression(
        &self,
        script: Script,
        probe: &str,
        failures: &mut Vec<(Evidence, u64)>,
    ) {
        let could_hide = |(it, _): &(Evidence, u64)| {
            it.breach.severity == Severity::Violation
                && it.breach.certainty != Certainty::Overdue
                && !it.breach.rules().is_disjoint(self.options.only)
                && self.may_be_listed(&it.in_whole())
        };
        let Some(place) = failures.iter().position(could_hide).filter(|_| is_quick(script.trace()))
        else {
            return;
        };
        let failure = &failures[place].0;
        let probes = match script {
            Script::Probe(_) | Script::Litmus(_) => vec![probe.to_owned()],
            // A report saves a probe only up to its failure.
            Script::File(_) => beginning_with(failure).map(fingerprint).collect(),
            Script::Listed(..) | Script::Again(_) => return,
        };
        let Some(probe) = probes.into_iter().find(|it| self.options.expected.has_passed(it)) else {
            return;
        };
        if !(0..RETRIES).all(|_| fails_again(self.testbed, failure, &|| self.cutoff())) {
            return;
        }
        let mut failure = failure.clone();
        failure.confirm();
        let cause = failure.in_whole();
        let mut finding = self.finding(failure, &cause, Attribution::Features);
        let reproduced = Some(Reproduction { times: RETRIES as u32, of: RETRIES as u32 });
        (finding.reproduced, finding.evidence.reproduced) = (reproduced, reproduced);
        finding.passed_before = Some(probe);
        if let Script::File(file) = script {
            finding.trace = file.path().to_owned();
            // Or the list would excuse the same failure in the same report.
            failures.remove(place);
        }
        let mut shared = self.shared();
        shared.has_failed = true;
        shared.tally.find(finding);
    }
}
