//! What the relation says of one step.

use super::Context;
use super::provenance::Deed;
use jms_specs::{Level, Rule, Rules};
use serde::{Deserialize, Serialize};
use std::fmt::Display;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ruling {
    /// The rules that this step put to the test and found kept.
    pub exercised: Rules,
    /// The rules that cannot be tested because the provider lacks the call.
    pub unsupported: Rules,
    pub breaches: Vec<Breach>,
    /// Why the step can be neither accepted nor held against the provider.
    pub undecided: Option<String>,
    /// The provider's state is no longer known, so later steps cannot be judged.
    pub ends_trace: bool,
    /// A message that this trace sent was delivered.
    pub delivered: bool,
    /// It was the one that had been [given up](super::State::missed_by), this long after it was due.
    pub came_late: Option<u64>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// A contested reading.
    Note,
    /// A SHOULD is broken, or a freedom is used with no visible cause.
    Warning,
    /// A MUST is broken.
    Violation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The recorded outcome is proof.
    Proven,
    /// Something is late. A longer wait will prove it or clear it.
    Overdue,
    /// An exception, which counts only if it repeats on a healthy connection (L-42).
    IfRepeated,
}

/// An outcome that the specification forbids, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// The step, counted from 1.
    pub step: usize,
    /// The most specific rule that is broken.
    pub rule: Rule,
    pub also: Rules,
    /// The rule that is broken whatever the cause. The others may name a circumstance that only
    /// shrinking shows to matter.
    pub basis: Rule,
    /// Those of the rules that are blamed for a circumstance.
    circumstances: Rules,
    pub severity: Severity,
    pub certainty: Certainty,
    /// The kind of failure, with no names or numbers, so that repeats can be grouped.
    pub shape: String,
    /// What failures under several rules have in common, if one fault can lie behind them all.
    symptom: Option<&'static str>,
    pub allowed: String,
    pub because: Vec<Reason>,
    /// The settings under `[assumptions]` that this rests on.
    pub assumptions: Vec<&'static str>,
    /// For how many milliseconds the message or the end of the call was awaited.
    pub waited: Option<u64>,
}

/// An earlier step that explains a breach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Reason {
    pub step: usize,
    /// Completes the sentence "step N ...".
    pub did: String,
}

impl Breach {
    pub(super) fn new(rule: Rule, shape: impl Into<String>, allowed: impl Into<String>) -> Self {
        let severity =
            if rule.level() == Level::Must { Severity::Violation } else { Severity::Warning };
        Self {
            step: 0,
            rule,
            also: Rules::empty(),
            basis: rule,
            circumstances: Rules::empty(),
            severity,
            certainty: Certainty::Proven,
            shape: shape.into(),
            symptom: None,
            allowed: allowed.into(),
            because: Vec::new(),
            assumptions: Vec::new(),
            waited: None,
        }
    }

    /// Every rule that is broken.
    pub fn rules(&self) -> Rules {
        self.also | self.rule
    }

    /// Whether one fault could explain both breaches. Shrinking holds on to this much.
    pub fn resembles(&self, other: &Self) -> bool {
        let same_symptom = self.symptom.is_some() && self.symptom == other.symptom;
        let same_headline = self.rule == other.rule && self.shape == other.shape;
        self.repeats(other) || ((same_symptom || same_headline) && self.severity == other.severity)
    }

    /// Whether the two are one kind of failure, whatever circumstances each is blamed on.
    pub fn repeats(&self, other: &Self) -> bool {
        self.basis == other.basis && self.shape == other.shape && self.severity == other.severity
    }

    /// The breach as blamed only on the rules that are broken whatever the cause.
    pub fn without_circumstances(mut self) -> Self {
        if self.circumstances.contains(self.rule) && self.severity == Severity::Violation {
            self.rule = self.basis;
        }
        self.also -= self.circumstances | self.rule;
        self
    }

    pub(super) fn also(mut self, rules: impl Into<Rules>) -> Self {
        self.also |= rules.into();
        self
    }

    /// Blames the rules whose circumstances hold, ahead of the basis.
    pub(super) fn amid(mut self, circumstances: impl Into<Rules>) -> Self {
        let circumstances = circumstances.into();
        self.circumstances |= circumstances - (self.rules() - self.circumstances);
        self.also |= circumstances | self.rule;
        if self.severity == Severity::Violation {
            self.rule = circumstances.iter().next().unwrap_or(self.rule);
        }
        self
    }

    /// Names circumstances that may be to blame, but are no more specific than the rule.
    pub(super) fn perhaps(self, circumstances: impl Into<Rules>) -> Self {
        let rule = self.rule;
        Self { rule, ..self.amid(circumstances) }
    }

    pub(super) fn showing(mut self, symptom: &'static str) -> Self {
        self.symptom = Some(symptom);
        self
    }

    pub(super) fn after_waiting(mut self, millis: u64) -> Self {
        self.waited = Some(millis);
        self
    }

    /// What a suspected or reported loss turns out to be when the message comes after all.
    pub(crate) fn into_stall(self, length: u64) -> Self {
        let stall = Self::new(Rule::API_002, "a message that was due came late", self.allowed);
        let waits = |it: &&str| ["delivery_deadline", "loss_deadline"].contains(it);
        let assumptions = self.assumptions.into_iter().filter(waits).collect();
        let Self { step, because, severity, .. } = self;
        Self { step, because, severity, assumptions, ..stall }.showing("loss").after_waiting(length)
    }

    pub(super) fn at_most(mut self, severity: Severity) -> Self {
        self.severity = self.severity.min(severity);
        self
    }

    pub(super) fn certainty(mut self, certainty: Certainty) -> Self {
        self.certainty = certainty;
        self
    }

    pub(super) fn because(mut self, event: Deed, subject: impl Display) -> Self {
        self.because.push(Reason { step: event.at.step, did: format!("{} {subject}", event.did) });
        self
    }

    pub(super) fn assuming(mut self, setting: &'static str) -> Self {
        self.assumptions.push(setting);
        self
    }

    pub(super) fn finish(mut self, context: &Context, step: usize) -> Self {
        self.step = step;
        // JMS 1.1 does not say what closing a consumer does to its unsettled receipts.
        if self.rules().contains(Rule::SESS_013) && !context.applies(Rule::SESS_013) {
            self.severity = Severity::Note;
            self.also |= self.rule;
            self.rule = Rule::SESS_013;
        }
        if !context.applies(self.rule)
            && self.circumstances.contains(self.rule)
            && self.severity != Severity::Note
        {
            self.rule =
                (self.circumstances & context.applicable).iter().next().unwrap_or(self.basis);
        }
        self.also = (self.also & context.applicable) - self.rule;
        self.because.sort_by_key(|reason| reason.step);
        self.because.dedup();
        self
    }
}
