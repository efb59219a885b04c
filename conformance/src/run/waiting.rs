//! How long to wait. JMS bounds no latency, so the model says when a silence would mean something.

use super::{Patience, Run};
use crate::evidence::Evidence;
use jms_model::vocabulary::*;
use jms_model::{Assumptions, Breach, Expectation, millis};

/// Milliseconds to wait for a message that may come, and for one that must not.
pub(super) const GLANCE_IF_POSSIBLE: u64 = 80;
const GLANCE_IF_FORBIDDEN: u64 = 30;

/// A provider that stalls through this many long waits leaves the suspicion open.
const CONFIRMATIONS: usize = 3;

/// A wait long enough for a delayed redelivery to show.
pub fn telling_wait(assumptions: &Assumptions) -> u64 {
    millis(assumptions.redelivery_delay.mul_f32(1.25)).max(GLANCE_IF_POSSIBLE)
}

impl Run<'_> {
    /// `asked` is the trace's own wait, or 0 if it has none.
    pub(super) fn wait_for(&self, expectation: Expectation, asked: u64) -> u64 {
        let deadline = millis(self.context.assumptions().loss_deadline).max(1);
        match expectation {
            // Every lane would wait while a loss was confirmed. The drain will find it.
            Expectation::Owed if self.pass.as_ref().is_some_and(|it| it.has_crash_ahead()) => {
                telling_wait(self.context.assumptions())
            }
            // A saved proof is made as it was saved. Two waits would allow more time than it did.
            Expectation::Owed if self.patience == Patience::Normal && asked >= deadline => deadline,
            Expectation::Owed => millis(self.context.assumptions().delivery_deadline).max(1),
            _ if asked > 0 => asked,
            Expectation::Possible => GLANCE_IF_POSSIBLE,
            Expectation::Forbidden => GLANCE_IF_FORBIDDEN,
        }
    }

    /// The call, with no wait of its own if no message may come.
    pub(super) fn without_vain_wait(&self, call: &Call) -> Call {
        match *call {
            Call::Receive { consumer, .. }
                if self.admits(call).is_ok()
                    && self.state().expectation(self.context, consumer)
                        == Expectation::Forbidden =>
            {
                Call::Receive { consumer, wait: 0 }
            }
            _ => call.clone(),
        }
    }

    /// The wait after which this consumer's silence shows that nothing forbidden is on its way.
    pub(super) fn wait_for_silence(&self, consumer: ConsumerId) -> Option<u64> {
        let counts_at = self.judge.silence_counts_at(consumer)?;
        let delay = millis(self.context.assumptions().redelivery_delay);
        let margin = telling_wait(self.context.assumptions()).saturating_sub(delay);
        Some(
            counts_at
                .saturating_add(margin)
                .saturating_sub(self.lane.now())
                .max(GLANCE_IF_FORBIDDEN),
        )
    }

    fn fresh_suspicion(&self) -> Option<&Breach> {
        let raised_now = |breach: &&Breach| breach.step == self.steps.len();
        self.judge.suspicions().find(raised_now).filter(|_| !self.is_over())
    }

    /// Confirms or clears, in place, a suspicion that the call has just raised.
    pub(super) fn settle_suspicion(&mut self, call: &Call) {
        let Some(suspicion) = self.fresh_suspicion() else { return };
        let assumptions = self.context.assumptions();
        let (soon, deadline) =
            (millis(assumptions.delivery_deadline), millis(assumptions.loss_deadline));
        let wait = deadline.max(1);
        let longer = match *call {
            Call::Receive { consumer, .. } => Some(Call::Receive { consumer, wait }),
            Call::ReceiveBody { consumer, class, .. } => {
                Some(Call::ReceiveBody { consumer, class, wait, untimed: None })
            }
            Call::Await { .. } => Some(Call::Await { wait }),
            _ => None,
        };
        if let Some(longer) = longer {
            self.abandoned = !self.is_worth_a_wait(suspicion);
            if self.may_have_news(call) {
                self.step(Call::Await { wait: 1 });
                if self.last_outcome() == Some(&Outcome::Nothing) && self.admits(&longer).is_ok() {
                    self.step(longer.clone());
                }
            }
            for _ in 0..CONFIRMATIONS {
                if self.fresh_suspicion().is_some() && self.admits(&longer).is_ok() {
                    self.step(longer.clone());
                }
            }
            // Each later receive would wait as long again, and prove as little.
            self.abandoned |= self.fresh_suspicion().is_some() && self.admits(&longer).is_ok();
            return;
        }
        // Something is still held or not yet shown, which is usually over in a moment.
        let pauses = if soon < deadline { vec![soon / 50, soon, deadline] } else { vec![deadline] };
        let mut again = call.clone();
        for wait in pauses {
            let Some(suspicion) = self.fresh_suspicion() else { break };
            self.abandoned = wait == deadline && !self.is_worth_a_wait(suspicion);
            self.retry_after(wait, &mut again);
        }
        // The calls that were to follow would name a connection that is closed.
        self.abandoned |= again != *call;
    }

    /// Whether an event that the trace has not asked for could explain the call's silence. A connection
    /// that has reported its failure owes nothing more, and a former listener may have the message.
    pub(super) fn may_have_news(&self, call: &Call) -> bool {
        call.subject().is_some_and(|it| self.state().is_reconnected(it))
            || self.state().may_meet_former_listener(call)
    }

    fn is_worth_a_wait(&self, suspicion: &Breach) -> bool {
        (self.is_worth_a_wait)(Evidence::ending_in(&self.steps, &self.follow_ups, suspicion))
    }

    fn retry_after(&mut self, wait: u64, call: &mut Call) {
        if let Call::SetClientId { connection, .. } = call {
            let (mut api, fragile) =
                (self.state().api(*connection), self.state().is_fragile(*connection));
            self.step(Call::Close { object: (*connection).into() });
            self.step(Call::Pause { wait });
            // A context cannot be made again under the same name.
            if api == Api::Simplified {
                (*connection, api) = (self.state().next_connection(), Api::Classic);
            }
            self.step(Call::Connect { connection: *connection, administered: false, api, fragile });
        } else {
            self.step(Call::Pause { wait });
        }
        if self.admits(call).is_ok() {
            self.step(call.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Testbed;
    use jms_harness::{Fault, Reference};
    use jms_model::Trace;

    #[rstest::rstest]
    #[case::any_wait(1250, &[5000, 15_000])]
    #[case::that_of_a_proof(15_000, &[15_000])]
    #[case::a_longer_one(3_600_000, &[15_000])]
    fn a_replay_waits_as_long_as_a_saved_proof_did(#[case] wait: u64, #[case] waits: &[u64]) {
        let trace = format!(
            "steps = [
              {{ call = 'connect', connection = 'conn1' }},
              {{ call = 'start', connection = 'conn1' }},
              {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' }},
              {{ call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' }},
              {{ call = 'send', producer = 'p1', message = 'm1' }},
              {{ call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' }},
              {{ call = 'receive', consumer = 'c1', wait = {wait} }},
            ]"
        );
        let trace: Trace = trace.parse().unwrap();
        let provider = Reference::default().with_fault(Fault::QueueNeedsConsumer);
        let recording = Testbed::with(&provider, &Assumptions::default(), |testbed| {
            testbed.record(Patience::Normal, |mut run| {
                run.follow(&trace);
                run
            })
        });
        let silences =
            &recording.steps[trace.steps.len() - 1..recording.judgement.breaches[0].step];
        assert_eq!(Vec::from_iter(silences.iter().map(|it| it.call.wait())), waits);
    }
}
