//! What is proven against a provider.

use super::StackTrace;
use crate::ExpectedFailure;
use crate::cause::Cause;
use crate::evidence::Evidence;
use jms_model::coverage::{Features, without_implied};
use jms_model::{Harm, Reason, Reproduction, Severity, Step, Trace};
use jms_specs::{Rule, Rules};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// How a failure was traced to its trigger, the surest way first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Attribution {
    /// It was shrunk until no call could go and no feature be made plainer.
    Minimal,
    /// It was shrunk, but needs too many calls for each to be tried.
    Reduced,
    /// It is a probe, which is minimal on another provider. There was no time to try it on this one.
    Probe,
    /// It holds the trigger of a known defect, and goes away without it.
    Experiment,
    /// It does not replay, so the features of the steps that touch it have to do.
    Race,
    /// They have to do as well where there is no provider to ask, and for a probe that used to pass.
    Features,
    /// It was not traced, so no list excuses it.
    Open,
}

/// What tells a finding from others. The last two have only their symptoms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Identity {
    Cause,
    Open,
    /// A probe that used to pass.
    Regression,
}

/// A proven breach of the specification: one symptom of a defect.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The most specific rule that is broken, and the only one that the finding fails.
    pub rule: Rule,
    pub also: Vec<Rule>,
    /// The rule that is broken whatever the cause. It is the `rule` of a violation that is not
    /// fully shrunk, because only shrinking shows which circumstances matter.
    pub basis: Rule,
    pub level: Severity,
    /// The symptom's key, which stays the same from release to release.
    pub symptom: String,
    /// The symptom in words.
    pub shape: String,
    pub harm: Harm,
    /// The features without which it goes away, as far as `attribution` could tell.
    #[schemars(with = "Vec<jms_model::coverage::Feature>")]
    pub trigger: Features,
    pub attribution: Attribution,
    /// The `id` of its defect. One that was not traced has none if a known defect may be behind it.
    pub defect: Option<String>,
    /// False if it is under none of the rules that were asked for, and so does not fail the run.
    pub selected: bool,
    /// The entry that keeps this finding from failing the run.
    pub expected: Option<ExpectedFailure>,
    /// If it fails the run though it is like a listed defect, how the two differ, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unlike_listed: Option<String>,
    /// If its trace is a probe that passed when the list was recorded, the digest of its calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_before: Option<String>,
    /// The number of the step that fails. Only the trace of a stall goes on after it.
    pub steps: usize,
    /// Where the trace is saved, relative to the report.
    pub trace: PathBuf,
    /// Where the Java program that shows it is saved. A very long trace has none, nor has one
    /// whose last step no Java statement can check.
    pub reproducer: Option<PathBuf>,
    /// Where the same program is saved as a JUnit 5 test.
    pub junit_test: Option<PathBuf>,
    /// Where the Markdown for the provider's issue tracker is saved.
    pub bug_report: Option<PathBuf>,
    pub allowed: String,
    pub because: Vec<Reason>,
    /// For how many milliseconds a message, or the end of a call, was awaited.
    pub waited: Option<u64>,
    /// The settings under `[assumptions]` that the finding rests on.
    pub assumptions: Vec<String>,
    pub occurrences: u64,
    /// The length of the trace that shrinking began with.
    pub shrunk_from: Option<usize>,
    /// Shrinking ran to its end: no single call can be removed.
    pub minimal: bool,
    pub reproduced: Option<Reproduction>,
    /// Where the provider's threads were, if a call did not return.
    pub thread_dump: Option<String>,
    pub stack_trace: Option<StackTrace>,
    #[serde(skip)]
    pub evidence: Trace,
}

impl Finding {
    pub(crate) fn new(
        evidence: Evidence,
        cause: &Cause,
        attribution: Attribution,
        trace_of: impl FnOnce(Vec<Step>) -> Trace,
    ) -> Self {
        let (breach, thread_dump) = (evidence.breach.clone(), evidence.threads.clone());
        let mut evidence = evidence.into_trace(trace_of);
        Self {
            rule: breach.rule,
            also: breach.also.iter().collect(),
            basis: breach.basis,
            level: breach.severity,
            symptom: breach.symptom.key(),
            shape: breach.symptom.to_string(),
            harm: breach.symptom.harm(),
            trigger: without_implied(cause.trigger),
            attribution,
            defect: None,
            selected: true,
            expected: None,
            unlike_listed: None,
            passed_before: None,
            steps: breach.step,
            trace: PathBuf::new(),
            reproducer: None,
            junit_test: None,
            bug_report: None,
            allowed: breach.allowed.to_string(),
            because: breach.because,
            waited: breach.waited,
            assumptions: breach.assumptions.iter().map(|it| it.to_string()).collect(),
            occurrences: 1,
            shrunk_from: None,
            minimal: attribution == Attribution::Minimal,
            thread_dump,
            stack_trace: StackTrace::take(&mut evidence.steps, breach.step),
            reproduced: evidence.reproduced,
            evidence,
        }
    }

    pub(crate) fn cause(&self) -> Cause {
        Cause {
            trigger: self.trigger,
            symptoms: [self.symptom.clone()].into(),
            harm: self.harm,
            level: self.level,
            race: self.attribution == Attribution::Race,
        }
    }

    pub(crate) fn identity(&self) -> Identity {
        match self.attribution {
            Attribution::Open => Identity::Open,
            _ if self.passed_before.is_some() => Identity::Regression,
            _ => Identity::Cause,
        }
    }

    /// Whether the other adds nothing to this one but its count. Each of the user's own traces
    /// keeps its findings.
    pub(super) fn stands_for(&self, other: &Self) -> bool {
        let is_same = match (self.identity(), other.identity()) {
            (Identity::Cause, Identity::Cause) => self.cause().explains(&other.cause()),
            // Its rule is the only sign of its cause, as when one needs a crash and another a rollback.
            (Identity::Open, Identity::Open) => self.rule == other.rule,
            (own, others) => own == others,
        };
        is_same
            && (&self.symptom, self.level, &self.trace)
                == (&other.symptom, other.level, &other.trace)
    }

    /// Every rule that it may break.
    pub fn rules(&self) -> Rules {
        self.also.iter().copied().chain([self.rule]).collect()
    }
}
