//! What became of each given trace, so that a comparison knows which were run on a provider.

use super::{Finding, Report};
use crate::evidence::Evidence;
use crate::run::Recording;
use jms_model::vocabulary::Outcome;
use jms_model::{Certainty, Harm, Severity, Step, Trace, millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The result of a probe, a listed trace or a replayed one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Trial {
    /// Every step was made and judged.
    pub whole: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Failure {
    pub symptom: String,
    pub shape: String,
    pub harm: Harm,
    pub level: Severity,
    /// Otherwise it takes a longer wait or a second run to count.
    pub proven: bool,
}

impl Trial {
    pub fn of(recording: &Recording, skipped_a_step: bool) -> Self {
        let judgement = &recording.judgement;
        let whole = !recording.ended_early && !skipped_a_step && judgement.gaps.is_empty();
        let in_load = recording.loaded.iter().flat_map(|_| Evidence::all_in(recording));
        let in_load = Vec::from_iter(in_load.map(|(it, _)| it.breach));
        let mut trial = Self { whole, failures: Vec::new() };
        trial.add(judgement.breaches.iter().chain(&in_load).map(|it| Failure {
            symptom: it.symptom.key(),
            shape: it.symptom.to_string(),
            harm: it.symptom.harm(),
            level: it.severity,
            proven: it.certainty == Certainty::Proven,
        }));
        trial
    }

    /// Proven or not.
    pub fn has_violation(&self) -> bool {
        self.failures.iter().any(|it| it.level == Severity::Violation)
    }

    fn add(&mut self, failures: impl IntoIterator<Item = Failure>) {
        for failure in failures {
            if !self.failures.contains(&failure) {
                self.failures.push(failure);
            }
        }
    }

    /// Takes in another run of the same trace. A failure in either stands.
    pub fn absorb(&mut self, other: Self) {
        self.whole |= other.whole;
        self.add(other.failures);
    }
}

/// The same for traces that make the same calls, however long they wait for what is due.
pub(crate) fn fingerprint(trace: &Trace) -> String {
    let mut digest = Sha256::new();
    digest.update(trace.load.iter().flat_map(serde_json::to_vec).next().unwrap_or_default());
    for step in trace.steps.iter().filter(|_| trace.load.is_none()) {
        let call = step.call.waiting(|_| 0);
        digest.update(serde_json::to_vec(&call).unwrap_or_default());
    }
    hex::encode(&digest.finalize()[..8])
}

impl Report {
    /// Those of a `verify`, each with its digest.
    pub(crate) fn probe_trials(&self) -> impl Iterator<Item = (&String, &Trial)> {
        self.trials.iter().filter(|_| self.seed.is_some())
    }
}

impl Finding {
    /// Its calls, less the retries and the second look that followed a long silence. Those would
    /// have no meaning on a provider that delivers.
    pub(super) fn script(&self) -> Trace {
        let steps = &self.evidence.steps[..self.steps.min(self.evidence.steps.len())];
        let deadline = millis(self.evidence.assumptions.delivery_deadline);
        let is_silence =
            |it: &Step| it.outcome == Some(Outcome::Nothing) && it.call.wait() >= deadline;
        let silence = steps.iter().position(is_silence).filter(|_| self.waited.is_some());
        let calls = steps[..silence.map_or(steps.len(), |it| it + 1)].iter();
        let mut script = self.evidence.clone();
        (script.steps, script.drain) = (calls.map(|it| it.call.clone().into()).collect(), false);
        script
    }
}
