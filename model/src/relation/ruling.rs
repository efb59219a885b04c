//! What the relation says of one step.

use super::provenance::Deed;
use super::{Allowed, Context, Symptom};
use crate::Assumption;
use crate::vocabulary::MessageId;
use enumset::EnumSet;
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
    pub symptom: Symptom,
    /// The message that it is about, if there is one.
    pub message: Option<MessageId>,
    pub allowed: Allowed,
    pub because: Vec<Reason>,
    /// The settings under `[assumptions]` that this rests on.
    pub assumptions: EnumSet<Assumption>,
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
    pub(super) fn new(rule: Rule, symptom: Symptom, allowed: Allowed) -> Self {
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
            symptom,
            message: allowed.subject(),
            allowed,
            because: Vec::new(),
            assumptions: EnumSet::empty(),
            waited: None,
        }
    }

    /// Every rule that is broken.
    pub fn rules(&self) -> Rules {
        self.also | self.rule
    }

    /// Whether one fault could explain both breaches. Shrinking holds on to this much.
    pub fn resembles(&self, other: &Self) -> bool {
        let any_rule = self.symptom.family().is_some();
        let same_rule = self.basis == other.basis || self.rule == other.rule;
        self.symptom.is_like(&other.symptom)
            && self.severity == other.severity
            && (any_rule || same_rule)
    }

    /// Whether the two are one kind of failure, whatever circumstances each is blamed on.
    pub fn repeats(&self, other: &Self) -> bool {
        self.basis == other.basis
            && self.symptom == other.symptom
            && self.severity == other.severity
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

    /// The same failure, blamed on another rule alone.
    pub(super) fn under(self, rule: Rule) -> Self {
        Self::new(rule, self.symptom, self.allowed).about(self.message).certainty(self.certainty)
    }

    pub(super) fn about(mut self, message: impl Into<Option<MessageId>>) -> Self {
        self.message = message.into();
        self
    }

    pub(super) fn after_waiting(mut self, millis: u64) -> Self {
        self.waited = Some(millis);
        self
    }

    /// What a suspected or reported loss turns out to be when the message comes after all.
    pub(crate) fn into_stall(self, length: u64) -> Self {
        let stall = Self::new(Rule::API_002, Symptom::DeliveredLate, self.allowed);
        let assumptions =
            self.assumptions & (Assumption::DeliveryDeadline | Assumption::LossDeadline);
        let Self { step, message, because, severity, .. } = self;
        Self { step, message, because, severity, assumptions, ..stall }.after_waiting(length)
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

    pub(super) fn assuming(mut self, setting: Assumption) -> Self {
        self.assumptions |= setting;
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
