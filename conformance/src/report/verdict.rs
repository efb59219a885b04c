//! What fails a run.

use super::{Doubt, Finding, Report, Status, Verdict};
use crate::{ExpectedFailure, ExpectedFailures};
use jms_model::relation::Severity;
use jms_specs::{Level, Rule};

impl Verdict {
    /// Whether a build that is gated on the run stays green.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Conforms | Self::FailsAsExpected)
    }
}

impl Finding {
    /// Whether it fails a run that does not expect it.
    pub(crate) fn counts(&self, strict: bool) -> bool {
        strict || self.level == Severity::Violation
    }

    /// A warning under a MUST rule is about a freedom at its edge, and leaves the rule kept.
    pub(super) fn breaks(&self, rule: Rule, strict: bool) -> bool {
        let warns = self.level == Severity::Warning && rule.level() == Level::Should;
        self.rules().contains(rule) && (self.counts(strict) || warns)
    }
}

impl Doubt {
    /// Whether what is suspected could fail a run.
    fn counts(&self, strict: bool) -> bool {
        strict || self.level.is_none_or(|level| level == Severity::Violation)
    }
}

impl Report {
    /// The findings that fail the run.
    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.counts(self.strict) && it.expected.is_none())
    }

    /// The doubts that make the run inconclusive.
    pub(crate) fn open_doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.doubts.iter().filter(|doubt| doubt.counts(self.strict) && doubt.expected.is_none())
    }

    /// Whether any rule was shown to be kept or broken.
    pub(crate) fn tested_anything(&self) -> bool {
        self.rules.iter().any(|rule| rule.status.is_tested())
    }

    /// Holds the run to this list of expected failures, in place of any other.
    pub fn expect(&mut self, list: &ExpectedFailures) {
        for finding in &mut self.findings {
            finding.expected = list.iter().find(|entry| entry.covers(finding)).cloned();
        }
        for doubt in &mut self.doubts {
            doubt.expected = list.iter().find(|entry| entry.explains(doubt)).cloned();
        }
        let broken = |status| matches!(status, Status::Failed | Status::ExpectedFailure);
        for rule in self.rules.iter_mut().filter(|rule| broken(rule.status)) {
            let mut breaking = self.findings.iter().filter(|it| it.breaks(rule.id, self.strict));
            let listed = breaking.all(|finding| finding.expected.is_some());
            rule.status = if listed { Status::ExpectedFailure } else { Status::Failed };
        }
        self.stale = list.iter().filter(|entry| self.missed(entry)).cloned().collect();

        let settled = self.complete && self.tested_anything() && self.open_doubts().count() == 0;
        self.verdict = match () {
            () if self.failures().count() > 0 => Verdict::DoesNotConform,
            () if !settled => Verdict::Inconclusive,
            () if self.findings.iter().any(|it| it.counts(self.strict)) => Verdict::FailsAsExpected,
            () if self.doubts.iter().any(|it| it.counts(self.strict)) => Verdict::FailsAsExpected,
            () => Verdict::Conforms,
        };
    }

    /// A replay does not look for failures, so it misses none.
    fn missed(&self, entry: &ExpectedFailure) -> bool {
        let looked = self.complete
            && self.seed.is_some()
            && self.rules.iter().any(|rule| rule.id == entry.rule && rule.status.is_tested());
        looked
            && !self.findings.iter().any(|finding| entry.covers(finding))
            && !self.doubts.iter().any(|doubt| entry.explains(doubt))
    }
}

impl Status {
    pub(crate) fn is_tested(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::ExpectedFailure)
    }
}
