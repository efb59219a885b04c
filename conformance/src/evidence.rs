//! A breach, with the steps that led to it.

use crate::run::{Bench, Recording};
use jms_model::Step;
use jms_model::relation::{Breach, Certainty};
use jms_model::vocabulary::{Call, Outcome};
use jms_specs::Rule;
use std::time::Duration;

/// In milliseconds.
const SLOW_DELIVERY: u64 = 800;

/// For the steps before a long wait.
const TIME_TO_SET_UP: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Evidence {
    /// They end with the step that breaks the rule.
    pub steps: Vec<Step>,
    pub follow_ups: Vec<usize>,
    pub breach: Breach,
    /// Where the provider's threads were, if a call hung.
    pub threads: Option<String>,
}

pub fn has_crash(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.call == Call::Crash {})
}

impl Evidence {
    pub fn new(recording: &Recording, breach: &Breach) -> Self {
        let follow_ups = recording.follow_ups.iter().copied().filter(|&index| index < breach.step);
        Self {
            steps: recording.steps[..breach.step].to_vec(),
            follow_ups: follow_ups.collect(),
            breach: breach.clone(),
            threads: recording.threads.clone().filter(|_| breach.step == recording.steps.len()),
        }
    }

    /// The recording's first failure that resembles the breach.
    pub fn like(breach: &Breach, recording: &Recording) -> Option<Self> {
        let mut breaches = recording.judgement.breaches.iter();
        let found =
            breaches.find(|it| it.resembles(breach) && it.certainty != Certainty::Overdue)?;
        Some(Self::new(recording, found))
    }

    pub fn has_crash(&self) -> bool {
        has_crash(&self.steps)
    }

    pub fn selectors(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.call.selector())
    }

    /// Whether it is a loss or a hang, which only a wait to the loss deadline proves.
    pub fn rests_on_wait(&self) -> bool {
        self.breach.assumptions.contains(&"loss_deadline")
    }

    /// Whether a replay spends its time waiting, for a deadline or for a redelivery.
    pub fn is_slow(&self) -> bool {
        let waited = |step: &Step| {
            matches!(step.outcome, Some(Outcome::Received(_) | Outcome::Event(_)))
                && step.took.is_some_and(|took| took > SLOW_DELIVERY)
        };
        let is_about_redelivery = matches!(self.breach.basis, Rule::ACK_010 | Rule::ACK_013);
        self.rests_on_wait() || is_about_redelivery || self.steps.iter().any(waited)
    }

    /// The real time that a shorter trace needs in order to be proof as well.
    pub fn time_to_prove(&self, bench: &Bench) -> Duration {
        if !self.rests_on_wait() || bench.has_virtual_clock() {
            return Duration::ZERO;
        }
        // A hung call is given up only after the adapter's own timeout.
        let last_wait =
            Duration::from_millis(self.steps.last().and_then(|it| it.took).unwrap_or(0));
        last_wait.max(bench.context().assumptions().loss_deadline) + TIME_TO_SET_UP
    }

    /// The steps that were asked for, as against those that confirmed a suspicion.
    pub fn asked(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.steps.iter().enumerate().filter(|(index, _)| !self.follow_ups.contains(index))
    }
}
