//! A deviation, with its place in a trace and its explanation.

use super::Log;
use crate::Assumption;
use crate::spec::{Allowed, Certainty, Deviation, Scene, Severity, Symptom};
use crate::vocabulary::MessageId;
use enumset::EnumSet;
use jms_specs::{Rule, Rules};
use serde::{Deserialize, Serialize};

/// An outcome that the specification forbids, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// The step, counted from 1.
    pub step: usize,
    /// The most specific rule that the step put to the test.
    pub rule: Rule,
    pub also: Rules,
    /// The rule that is broken whatever the cause. The others may be about something that the trace
    /// did, and that only shrinking shows to matter.
    pub basis: Rule,
    pub severity: Severity,
    pub certainty: Certainty,
    pub symptom: Symptom,
    /// The rule and symptom of the outcome itself, if those above blame an earlier call for it.
    pub seen: Option<Box<(Rule, Symptom)>>,
    /// The message that it is about, if there is one.
    pub message: Option<MessageId>,
    pub allowed: Allowed,
    pub because: Vec<Reason>,
    /// The settings under `[assumptions]` that this rests on.
    pub assumptions: EnumSet<Assumption>,
    /// For how many milliseconds the message or the end of the call was awaited.
    pub waited: Option<u64>,
    /// The later step in which a message that had stalled came.
    pub came_in: Option<usize>,
}

/// An earlier step that explains a breach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Reason {
    pub step: usize,
    /// Completes the sentence "step N ...".
    pub did: String,
}

impl Log {
    pub(crate) fn explain(&self, scene: &Scene, deviation: &Deviation) -> Breach {
        let Deviation {
            rule,
            also,
            severity,
            certainty,
            symptom,
            seen,
            allowed,
            message,
            waited,
            ..
        } = deviation.clone();
        Breach {
            step: self.step,
            rule,
            also,
            basis: rule,
            severity,
            certainty,
            symptom,
            seen,
            message,
            allowed,
            because: self.reasons(scene, deviation),
            assumptions: super::assumptions::behind(scene, deviation),
            waited,
            came_in: None,
        }
    }
}

impl Breach {
    /// Every rule that is broken.
    pub fn rules(&self) -> Rules {
        self.also | self.rule
    }

    /// Whether one fault could explain both breaches. Shrinking holds on to this much.
    pub fn resembles(&self, other: &Self) -> bool {
        let is_like = self.symptom.is_like(&other.symptom) || self.as_seen().1 == other.as_seen().1;
        is_like && self.severity == other.severity
    }

    /// The rule that is broken and what was seen, with no guess at a cause.
    pub fn as_seen(&self) -> (Rule, &Symptom) {
        self.seen.as_deref().map_or((self.basis, &self.symptom), |(rule, symptom)| (*rule, symptom))
    }

    /// Whether the two are one kind of failure, whatever else each step put to the test.
    pub fn repeats(&self, other: &Self) -> bool {
        self.basis == other.basis
            && self.symptom == other.symptom
            && self.severity == other.severity
    }

    /// What a reported loss turns out to be when the message comes after all.
    pub(crate) fn become_stall(&mut self, length: u64, step: usize) {
        (self.rule, self.basis, self.also) = (Rule::API_002, Rule::API_002, Rules::empty());
        (self.symptom, self.waited, self.came_in) =
            (Symptom::DeliveredLate, Some(length), Some(step));
        self.assumptions &= Assumption::LossDeadline | Assumption::NoPrefetch;
    }
}
