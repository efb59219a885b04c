//! What is proven against a provider, and what is left open.

use crate::ExpectedFailure;
use jms_harness::Trouble;
use jms_model::relation::{Breach, Certainty, Reason, Severity};
use jms_model::{Reproduction, Trace};
use jms_specs::{Rule, Rules};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A failure as it looks whatever its circumstances.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Kind {
    pub basis: Rule,
    pub shape: String,
}

impl Kind {
    pub(crate) fn of(breach: &Breach) -> Self {
        Self { basis: breach.basis, shape: breach.shape.clone() }
    }
}

/// A proven breach of the specification.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The most specific rule that is broken.
    pub rule: Rule,
    pub also: Vec<Rule>,
    /// The rule that is broken whatever the cause. It is the `rule` of a violation that is not
    /// fully shrunk, because only shrinking shows which circumstances matter.
    pub basis: Rule,
    pub level: Severity,
    /// The kind of failure, in words that have no names or numbers.
    pub shape: String,
    /// The other kinds of failure that shrinking turned into this one.
    pub before_shrinking: Vec<Kind>,
    /// The entry that keeps this finding from failing the run.
    pub expected: Option<ExpectedFailure>,
    /// The length of the trace, whose last step fails.
    pub steps: usize,
    /// Where the trace is saved, relative to the report.
    pub trace: PathBuf,
    /// Where the Java program that shows it is saved. A very long trace has none, nor has one
    /// whose last step no Java statement can check.
    pub reproducer: Option<PathBuf>,
    /// Where the Markdown for the provider's issue tracker is saved.
    pub bug_report: Option<PathBuf>,
    pub allowed: String,
    pub because: Vec<Reason>,
    /// The settings under `[assumptions]` that the finding rests on.
    pub assumptions: Vec<String>,
    pub occurrences: u64,
    /// The length of the trace that shrinking began with.
    pub shrunk_from: Option<usize>,
    /// Shrinking ran to its end: no single call can be removed.
    pub minimal: bool,
    pub reproduced: Option<Reproduction>,
    /// Where the provider's threads were, if a call never returned.
    pub thread_dump: Option<String>,
    #[serde(skip)]
    pub evidence: Trace,
}

impl Finding {
    pub(crate) fn new(breach: &Breach, mut evidence: Trace) -> Self {
        evidence.steps.truncate(breach.step);
        Self {
            rule: breach.rule,
            also: breach.also.iter().collect(),
            basis: breach.basis,
            level: breach.severity,
            shape: breach.shape.clone(),
            before_shrinking: Vec::new(),
            expected: None,
            steps: breach.step,
            trace: PathBuf::new(),
            reproducer: None,
            bug_report: None,
            allowed: breach.allowed.clone(),
            because: breach.because.clone(),
            assumptions: breach.assumptions.iter().map(ToString::to_string).collect(),
            occurrences: 1,
            shrunk_from: None,
            minimal: false,
            thread_dump: None,
            reproduced: evidence.reproduced,
            evidence,
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        Kind { basis: self.basis, shape: self.shape.clone() }
    }

    /// Every kind that this failure is known to have had.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = Kind> {
        std::iter::once(self.kind()).chain(self.before_shrinking.iter().cloned())
    }

    pub(super) fn settles(&self, doubt: &Doubt) -> bool {
        let is_suspected =
            |kind: Kind| (doubt.rule, &doubt.shape) == (Some(kind.basis), &Some(kind.shape));
        doubt.level == Some(self.level) && self.kinds().any(is_suspected)
    }

    /// Records a breach that shrinking traced to this finding.
    pub(crate) fn note_origin(&mut self, breach: &Breach) {
        self.note_kind(Kind::of(breach));
    }

    pub(super) fn note_kind(&mut self, kind: Kind) {
        if !self.kinds().any(|known| known == kind) {
            self.before_shrinking.push(kind);
        }
    }

    /// Every rule that is broken.
    pub fn rules(&self) -> Rules {
        self.also.iter().copied().chain([self.rule]).collect()
    }
}

/// Why a trace has no verdict. A doubt is never held against the provider.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Doubt {
    /// The rule that is under suspicion, if one is.
    pub rule: Option<Rule>,
    /// The shape and level that the finding would have, if the suspicion were confirmed.
    pub shape: Option<String>,
    pub level: Option<Severity>,
    /// The entry that lists what is suspected, so that this doubt leaves the verdict alone.
    pub expected: Option<ExpectedFailure>,
    pub reason: String,
    pub occurrences: u64,
    /// Where the first such trace is saved, relative to the report, if it has any steps.
    pub trace: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) evidence: Trace,
}

impl Doubt {
    pub(crate) fn new(reason: String, evidence: Trace) -> Self {
        Self {
            rule: None,
            shape: None,
            level: None,
            expected: None,
            reason,
            occurrences: 1,
            trace: None,
            evidence,
        }
    }

    pub(crate) fn suspicion(breach: &Breach, evidence: Trace) -> Self {
        let unproven = match breach.certainty {
            Certainty::Overdue => "no wait confirmed it",
            _ => "no second run confirmed it",
        };
        Self {
            rule: Some(breach.basis),
            shape: Some(breach.shape.clone()),
            level: Some(breach.severity),
            ..Self::new(format!("{}, but {unproven}", breach.shape), evidence)
        }
    }

    pub(crate) fn undecided(step: &str, evidence: Trace) -> Self {
        Self::new(
            format!("{step}, which the provider is free to do, so the rest went untested"),
            evidence,
        )
    }

    pub(crate) fn trouble(trouble: &Trouble, evidence: Trace) -> Self {
        Self::new(trouble.to_string(), evidence)
    }
}
