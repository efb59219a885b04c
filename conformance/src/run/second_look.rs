//! Looks again for a message that was given up, to tell a stall from a loss.

use super::waiting::GLANCE_IF_POSSIBLE;
use super::{Patience, Run};
use jms_model::vocabulary::*;
use jms_model::{Judge, Source, Symptom, millis};

const BRIEF_LOOK: u64 = 4 * GLANCE_IF_POSSIBLE;

impl Run<'_> {
    /// The consumer that missed the message waits once more. If the message can outlive that
    /// consumer, a fresh connection then asks for it. If not, its connection is started again,
    /// in case the provider only took that for stopped.
    pub(super) fn look_again(&mut self, call: &Call) {
        let missed_by = self.state().missed_by();
        let Some(consumer) = missed_by.filter(|_| !self.looking_again) else { return };
        self.looking_again = true;
        let missed_at = self.steps.len();
        // A message that a selector withholds would come to another consumer, and prove nothing.
        let selects = self.judge.loss().is_some_and(|it| it.symptom == Symptom::SelectorWithheld);
        let outlives = self.outlives(consumer) && !selects;
        let assumptions = self.context.assumptions();
        let wait = match self.patience {
            Patience::Brief | Patience::Curt => BRIEF_LOOK,
            _ if outlives || selects => millis(assumptions.delivery_deadline),
            _ => millis(assumptions.loss_deadline),
        };
        if self.may_have_news(&Call::Receive { consumer, wait }) {
            self.take_all(&Call::Await { wait: 1 });
        }
        let again = |wait| match call {
            Call::Await { .. } => Call::Await { wait },
            _ => Call::Receive { consumer, wait },
        };
        self.take_all(&again(wait));
        if outlives {
            self.ask_afresh(consumer, wait);
        } else if self.perform(Call::Start { connection: self.state().root_of(consumer.into()) }) {
            self.take_all(&again(BRIEF_LOOK));
        }
        if self.judge.loss().is_some() && (self.cut_off || self.trouble.is_some()) {
            self.unjudge_from(missed_at);
        }
        self.looking_again = false;
    }

    /// A second look that was cut short cannot tell a loss from a stall. So the trace counts as
    /// given up before the step with this number, which leaves the message overdue.
    fn unjudge_from(&mut self, number: usize) {
        self.judge = Judge::new(self.context);
        self.steps[..number - 1].iter().for_each(|step| _ = self.judge.step(step));
    }

    fn outlives(&self, consumer: ConsumerId) -> bool {
        let is_lasting = self.state().read_by(consumer).is_some_and(|it| !it.is_temporary());
        is_lasting && self.state().source(consumer) != Source::NonDurable
    }

    /// Makes the call until it gives nothing, letting each listener return.
    fn take_all(&mut self, call: &Call) {
        for _ in 0..=self.state().messages_sent() {
            for (session, _) in self.state().holders().collect::<Vec<_>>() {
                self.perform(Call::Return { session, throws: false });
            }
            if !self.perform(call.clone()) {
                return;
            }
        }
    }

    fn ask_afresh(&mut self, missed_by: ConsumerId, wait: u64) {
        let state = self.state();
        let (destination, subscription) =
            (state.read_by(missed_by), state.subscription_of(missed_by));
        self.close_connections();
        let session = self.fresh_session(subscription.as_ref().and_then(|it| it.client_id));
        let (Some(session), Some(destination)) = (session, destination) else { return };
        let consumer = self.state().next_consumer();
        let open = match subscription {
            Some(subscription) => subscription.open(session, consumer),
            None => Call::consumer(session, consumer, destination),
        };
        if self.perform(open) {
            self.take_all(&Call::Receive { consumer, wait });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Testbed;
    use jms_harness::{Fault, Reference};
    use jms_model::{Certainty, Trace};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::time::Instant;

    fn calls_of(trace: &str) -> Vec<Call> {
        trace.parse::<Trace>().unwrap().steps.into_iter().map(|it| it.call).collect()
    }

    #[test]
    fn a_loss_is_in_doubt_if_its_second_look_is_cut_short() {
        let trace = "steps = [
          { call = 'connect', connection = 'conn1' },
          { call = 'start', connection = 'conn1' },
          { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
          { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 't1' },
          { call = 'stop', connection = 'conn1' },
          { call = 'start', connection = 'conn1' },
          { call = 'create-producer', session = 's1', producer = 'p1', destination = 't1' },
          { call = 'send', producer = 'p1', message = 'm1' },
          { call = 'receive', consumer = 'c1' },
        ]";
        let calls = calls_of(trace);
        let provider = Reference::default().with_fault(Fault::RestartSkipsConsumers);
        Testbed::with(&provider, &provider.assumptions(), |testbed| {
            let loss = &testbed.replay(Patience::Normal, &calls, &|| None).judgement.breaches[0];
            assert_eq!(loss.certainty, Certainty::Proven);

            // The cutoff is asked once at the start, and once before each step.
            let steps = AtomicUsize::new(0);
            let cutoff = || (steps.fetch_add(1, Relaxed) > loss.step).then(Instant::now);
            let recording = testbed.replay(Patience::Normal, &calls, &cutoff);
            assert_eq!((recording.cut_off, recording.steps.len()), (true, loss.step));
            let certainties = recording.judgement.breaches.iter().map(|it| it.certainty);
            assert_eq!(Vec::from_iter(certainties), [Certainty::Overdue]);
        });
    }

    #[rstest::rstest]
    #[case::while_it_is_overdue(Patience::Normal, &[Symptom::RemovedListenerEntered])]
    #[case::in_the_second_look(Patience::Brief, &[])]
    fn a_message_is_not_lost_if_a_former_listener_has_it(
        #[case] patience: Patience,
        #[case] symptoms: &[Symptom],
    ) {
        let trace = "steps = [
          { call = 'connect', connection = 'conn1' },
          { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
          { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
          { call = 'set-listener', consumer = 'c1' },
          { call = 'set-listener', consumer = 'c1', remove = true },
          { call = 'start', connection = 'conn1' },
          { call = 'create-session', connection = 'conn1', session = 's2', mode = 'auto' },
          { call = 'create-producer', session = 's2', producer = 'p1', destination = 'q1' },
          { call = 'send', producer = 'p1', message = 'm1' },
          { call = 'receive', consumer = 'c1' },
        ]";
        let calls = calls_of(trace);
        let provider = Reference::default().with_fault(Fault::RemovedListenerIsCalled);
        let recording = Testbed::with(&provider, &provider.assumptions(), |testbed| {
            testbed.replay(patience, &calls, &|| None)
        });
        let seen = Vec::from_iter(recording.judgement.breaches.into_iter().map(|it| it.symptom));
        assert_eq!((&seen[..], recording.ended_early), (symptoms, true), "{:#?}", recording.steps);
    }
}
