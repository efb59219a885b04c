//! What fails a run.

use super::{Attribution, Doubt, Finding, Report, Status, Verdict, listed};
use crate::ExpectedFailures;
use jms_model::coverage::Features;
use jms_model::{Harm, Severity, Trace};
use jms_specs::{Level, Rule};

impl Verdict {
    /// Whether a build that is gated on the run stays green.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Conforms | Self::ConformsInPart | Self::FailsAsExpected)
    }
}

impl Finding {
    /// Whether it fails a run that does not expect it.
    pub(crate) fn counts(&self, strict: bool) -> bool {
        self.selected && (strict || self.level == Severity::Violation)
    }

    pub(super) fn fails(&self, strict: bool) -> bool {
        self.counts(strict) && self.expected.is_none()
    }

    /// Whether it is known to go away without any feature of its trigger.
    pub(super) fn has_measured_trigger(&self) -> bool {
        self.attribution <= Attribution::Experiment
    }

    /// A warning under a MUST rule is about a freedom at its edge, and leaves the rule kept.
    pub(super) fn breaks(&self, rule: Rule, strict: bool) -> bool {
        let warns = self.level == Severity::Warning && rule.level() == Level::Should;
        self.rule == rule && (self.counts(strict) || warns)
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
        self.findings.iter().filter(|it| it.fails(self.strict))
    }

    /// The doubts that make the run inconclusive.
    pub(crate) fn open_doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.doubts.iter().filter(|doubt| doubt.counts(self.strict) && doubt.expected.is_none())
    }

    /// A run of generated traces in which no message got through has tested next to nothing.
    pub(super) fn doubt_if_untested(&mut self) {
        let reason = match () {
            () if self.seed.is_none() && self.steps > 0 => return,
            () if self.rules_tested().0 == 0 => "no rule was exercised",
            () if self.round_trips == 0 => "no message made a round trip",
            () => return,
        };
        // An open doubt already says why.
        if self.doubts.iter().all(|it| it.features.is_some() || !it.counts(self.strict)) {
            self.add_doubt(reason.to_owned());
        }
    }

    /// A scope is no pass for a feature that it names and that no trace had. One shard may well
    /// lack a feature, so that is left to the merge.
    pub(super) fn doubt_if_unused(&mut self) {
        let is_whole_run = self.seed.is_some() && self.shard.is_none() && self.steps > 0;
        let unused = self.scope.uses().unwrap_or_default() - self.features.unwrap_or_default();
        // A feature that is lacking has a finding of its own.
        let missing = self.findings.iter().filter(|it| it.harm == Harm::Missing);
        let unused = unused - missing.map(|it| it.trigger).collect::<Features>();
        if is_whole_run && !unused.is_empty() {
            self.add_doubt(format!(
                "said to be in use, but never tested: {}. Run for longer, or see whether the \
                 provider and its file offer that",
                listed(unused)
            ));
        }
    }

    /// Notes a reason why the run is no pass, whatever its traces showed.
    pub fn add_doubt(&mut self, reason: String) {
        self.doubts.push(Doubt::new(reason, Trace::default()));
        if self.verdict.is_success() {
            self.verdict = Verdict::Inconclusive;
        }
    }

    /// Holds the run to this list of expected failures, in place of any other.
    pub fn expect(&mut self, list: &ExpectedFailures) {
        for finding in &mut self.findings {
            finding.expected = list.excuse_for(finding).cloned();
            finding.unlike_listed =
                finding.fails(self.strict).then(|| list.near_miss(finding)).flatten();
        }
        for doubt in &mut self.doubts {
            doubt.expected = list.iter().find(|it| doubt.is_explained_by(&it.cause())).cloned();
        }
        self.group();
        let broken = |status| matches!(status, Status::Failed | Status::ExpectedFailure);
        for rule in self.rules.iter_mut().filter(|rule| broken(rule.status)) {
            let mut breaking = self.findings.iter().filter(|it| it.breaks(rule.id, self.strict));
            let listed = breaking.all(|finding| finding.expected.is_some());
            rule.status = if listed { Status::ExpectedFailure } else { Status::Failed };
        }
        let met = self.findings.iter().flat_map(|it| &it.expected);
        let met: Vec<_> = met.chain(self.doubts.iter().flat_map(|it| &it.expected)).collect();
        let missed = list.iter().filter(|it| self.mended.contains(&it.id()) && !met.contains(it));
        self.stale = missed.cloned().collect();

        let settled = self.complete && self.open_doubts().count() == 0;
        self.verdict = match () {
            () if self.failures().count() > 0 => Verdict::DoesNotConform,
            () if !settled => Verdict::Inconclusive,
            () if self.findings.iter().any(|it| it.counts(self.strict)) => Verdict::FailsAsExpected,
            () if self.doubts.iter().any(|it| it.counts(self.strict)) => Verdict::FailsAsExpected,
            () if self.is_partial() => Verdict::ConformsInPart,
            () => Verdict::Conforms,
        };
    }
}
