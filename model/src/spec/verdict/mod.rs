//! What the relation says of one step.

mod allowed;
mod symptom;

pub use allowed::{Allowed, HeaderValue};
pub use symptom::{JmsHeader, Operation, Symptom};

use crate::vocabulary::{ConsumerId, MessageId};
use jms_specs::{Level, Rule, Rules};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Empty if the specification allows the outcome.
    pub deviations: Vec<Deviation>,
    /// The step can be neither accepted nor held against the provider.
    pub undecided: bool,
    /// The provider's state is no longer known, so later steps cannot be judged.
    pub ends_trace: bool,
    /// A message that this trace sent, and the consumer that got it.
    pub(crate) delivered: Option<(MessageId, ConsumerId)>,
    pub(crate) missed: Option<Missed>,
}

/// A message that was given up as lost, and may yet come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Missed {
    pub consumer: ConsumerId,
    pub message: MessageId,
    /// When the wait for it began.
    pub since: u64,
}

/// An outcome that the specification forbids.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Deviation {
    pub rule: Rule,
    /// The other rules that forbid it.
    pub also: Rules,
    pub severity: Severity,
    pub certainty: Certainty,
    pub symptom: Symptom,
    /// The rule and symptom of the outcome itself, if those above blame an earlier call for it.
    pub seen: Option<Box<(Rule, Symptom)>>,
    pub allowed: Allowed,
    /// The message that it is about, and the consumer that got it or did not.
    pub message: Option<MessageId>,
    pub consumer: Option<ConsumerId>,
    /// For how many milliseconds the message or the end of the call was awaited.
    pub waited: Option<u64>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Certainty {
    /// The recorded outcome is proof.
    Proven,
    /// Something is late. A longer wait will prove it or clear it.
    Overdue,
    /// An exception, which counts only if it repeats on a healthy connection (L-42).
    IfRepeated,
}

impl Severity {
    pub(super) fn of(level: Level) -> Self {
        if level == Level::Must { Self::Violation } else { Self::Warning }
    }
}

impl Deviation {
    pub(super) fn new(rule: Rule, symptom: Symptom, allowed: Allowed) -> Self {
        Self {
            rule,
            also: Rules::empty(),
            severity: Severity::of(rule.level()),
            certainty: Certainty::Proven,
            symptom,
            seen: None,
            message: allowed.subject(),
            allowed,
            consumer: None,
            waited: None,
        }
    }

    pub(super) fn also(self, rules: impl Into<Rules>) -> Self {
        Self { also: self.also | rules.into(), ..self }
    }

    pub(super) fn about(self, message: impl Into<Option<MessageId>>) -> Self {
        Self { message: message.into(), ..self }
    }

    pub(super) fn after_waiting(self, millis: u64) -> Self {
        Self { waited: Some(millis), ..self }
    }

    pub(super) fn at_most(self, severity: Severity) -> Self {
        Self { severity: self.severity.min(severity), ..self }
    }

    /// The specification can be read so as to allow it.
    pub(super) fn contested(self) -> Self {
        self.at_most(Severity::Note)
    }

    pub(super) fn contested_if(self, contested: bool) -> Self {
        if contested { self.contested() } else { self }
    }

    pub(super) fn if_repeated(self) -> Self {
        Self { certainty: Certainty::IfRepeated, ..self }
    }
}

/// The rules if the condition holds, and otherwise none.
pub(crate) fn when(condition: bool, rules: impl Into<Rules>) -> Rules {
    if condition { rules.into() } else { Rules::empty() }
}
