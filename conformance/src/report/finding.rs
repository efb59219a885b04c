//! What is proven against a provider, and what is left open.

use jms_harness::Trouble;
use jms_model::relation::{Breach, Certainty, Reason, Severity};
use jms_model::{Reproduction, Trace};
use jms_specs::{Rule, Rules};
use serde::Serialize;
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The most specific rule that is broken.
    pub rule: Rule,
    pub also: Vec<Rule>,
    pub level: Severity,
    /// The kind of failure, in words that have no names or numbers.
    pub shape: String,
    /// The length of the trace, whose last step fails.
    pub steps: usize,
    /// Where the trace is saved, relative to the report.
    pub trace: PathBuf,
    pub allowed: String,
    pub because: Vec<Reason>,
    /// The settings under `[assumptions]` that the finding rests on.
    pub assumptions: Vec<&'static str>,
    pub occurrences: u64,
    /// The length of the trace that shrinking began with.
    pub shrunk_from: Option<usize>,
    /// Shrinking ran to its end: no single call can be removed.
    pub minimal: bool,
    pub reproduced: Option<Reproduction>,
    #[serde(skip)]
    pub evidence: Trace,
}

impl Finding {
    pub(crate) fn new(breach: &Breach, mut evidence: Trace) -> Self {
        evidence.steps.truncate(breach.step);
        Self {
            rule: breach.rule,
            also: breach.also.iter().collect(),
            level: breach.severity,
            shape: breach.shape.clone(),
            steps: breach.step,
            trace: PathBuf::new(),
            allowed: breach.allowed.clone(),
            because: breach.because.clone(),
            assumptions: breach.assumptions.clone(),
            occurrences: 1,
            shrunk_from: None,
            minimal: false,
            reproduced: evidence.reproduced,
            evidence,
        }
    }

    /// Every rule that is broken.
    pub fn rules(&self) -> Rules {
        self.also.iter().copied().chain([self.rule]).collect()
    }
}

/// Why a trace has no verdict. A doubt is never held against the provider.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The rule that is under suspicion, if one is.
    pub rule: Option<Rule>,
    pub reason: String,
    pub occurrences: u64,
    /// Where the first such trace is saved, relative to the report, if it has any steps.
    pub trace: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) evidence: Trace,
}

impl Doubt {
    pub(crate) fn new(reason: String, evidence: Trace) -> Self {
        Self { rule: None, reason, occurrences: 1, trace: None, evidence }
    }

    pub(crate) fn suspicion(breach: &Breach, evidence: Trace) -> Self {
        let unproven = match breach.certainty {
            Certainty::Overdue => "no wait confirmed it",
            _ => "no second run confirmed it",
        };
        Self {
            rule: Some(breach.basis),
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
