//! Looks again for a message that was given up, to tell a stall from a loss.

use super::waiting::GLANCE_IF_POSSIBLE;
use super::{Patience, Run};
use jms_model::vocabulary::*;
use jms_model::{Expectation, Judge, Source, Symptom, millis};

const BRIEF_LOOK: u64 = 4 * GLANCE_IF_POSSIBLE;

impl Run<'_> {
    /// It closes every connection, and so has to come last. A loss that JMS tolerates ends no trace,
    /// and is left to the drain if there is one.
    pub(super) fn look_again(&mut self) {
        while let Some((loss, consumer)) = self.judge.loss()
            && loss.step > self.looked_for
            && !self.looking_again
        {
            // A message that a selector withholds would come to another consumer, and prove nothing.
            let selects = loss.symptom == Symptom::SelectorWithheld;
            let began = self.steps.len();
            (self.looked_for, self.looking_again) = (loss.step, true);
            self.look_for(consumer, selects);
            let is_cut_short = self.cut_off
                || self.trouble.is_some()
                || self.steps[began..].iter().any(|it| it.stalled);
            // The verdicts on any steps between a tolerated loss and its look must stand.
            if self.is_still_lost() && is_cut_short && began == self.looked_for {
                self.unjudge_from(self.looked_for);
            }
            self.looking_again = false;
        }
    }

    /// How long the drain waits at this consumer for a message that was missed before.
    pub(super) fn wait_for_missed(&self, consumer: ConsumerId) -> Option<u64> {
        let (state, (_, missed_by)) = (self.state(), self.judge.loss()?);
        let may_have_it = state.read_by(consumer) == state.read_by(missed_by)
            && state.expectation(self.context, consumer) == Expectation::Possible;
        may_have_it.then(|| millis(self.context.assumptions().delivery_deadline))
    }

    pub(super) fn is_still_lost(&self) -> bool {
        self.judge.loss().is_some_and(|(loss, _)| loss.step == self.looked_for)
    }

    /// The consumer that missed the message waits once more. If the message can outlive that
    /// consumer, a fresh connection then asks for it. If not, its connection is started again,
    /// in case the provider only took that for stopped, and a temporary queue gets a fresh consumer.
    fn look_for(&mut self, consumer: ConsumerId, selects: bool) {
        let listens = matches!(self.steps[self.looked_for - 1].call, Call::Await { .. });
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
        let again = |wait| match listens {
            true => Call::Await { wait },
            false => Call::Receive { consumer, wait },
        };
        self.take_all(&again(wait));
        if outlives {
            self.ask_afresh(consumer, wait);
        } else if self.perform(Call::Start { connection: self.state().root_of(consumer.into()) }) {
            self.take_all(&again(BRIEF_LOOK));
            let queue = self.state().read_by(consumer).filter(|it| it.is_queue() && !selects);
            queue.into_iter().for_each(|it| self.ask_in_its_place(consumer, it));
        }
    }

    /// Only its own connection can read a temporary queue.
    fn ask_in_its_place(&mut self, missed_by: ConsumerId, queue: Destination) {
        let Some(Object::Session(session)) = self.state().parent(missed_by.into()) else { return };
        let consumer = self.state().next_consumer();
        self.close_fully(missed_by.into());
        if self.perform(Call::consumer(session, consumer, queue)) {
            self.take_all(&Call::Receive { consumer, wait: BRIEF_LOOK });
        }
    }

    /// A second look that was cut short cannot tell a loss from a stall. So the trace counts as
    /// given up before the step with this number, which leaves the message overdue.
    fn unjudge_from(&mut self, number: usize) {
        self.judge = Judge::new(self.context);
        self.steps[..number - 1].iter().for_each(|step| _ = self.judge.step(step));
        self.abandoned = true;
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
    use crate::evidence::Evidence;
    use crate::run::Testbed;
    use jms_harness::{Fault, Reference};
    use jms_model::{Certainty, Severity, Trace};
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
    #[case::persistent("q1", false, Severity::Violation)]
    #[case::non_persistent("q1", true, Severity::Warning)]
    #[case::temporary("tq1", false, Severity::Violation)]
    fn a_message_that_a_fresh_consumer_gets_has_stalled(
        #[case] queue: &str,
        #[case] non_persistent: bool,
        #[case] severity: Severity,
    ) {
        let trace = format!(
            "steps = [
              {{ call = 'connect', connection = 'conn1' }},
              {{ call = 'start', connection = 'conn1' }},
              {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' }},
              {{ call = 'create-temporary', session = 's1', destination = 'tq1' }},
              {{ call = 'create-consumer', session = 's1', consumer = 'c1', destination = '{queue}' }},
              {{ call = 'stop', connection = 'conn1' }},
              {{ call = 'start', connection = 'conn1' }},
              {{ call = 'create-producer', session = 's1', producer = 'p1', destination = '{queue}' }},
              {{ call = 'send', producer = 'p1', message = 'm1', non_persistent = {non_persistent} }},
              {{ call = 'receive', consumer = 'c1' }},
            ]"
        );
        let provider = Reference::default().with_fault(Fault::RestartSkipsConsumers);
        Testbed::with(&provider, &provider.assumptions(), |testbed| {
            let recording = testbed.replay(Patience::Normal, &calls_of(&trace), &|| None);
            let [stall] = &recording.judgement.breaches[..] else { panic!("{recording:#?}") };
            assert_eq!((&stall.symptom, stall.severity), (&Symptom::DeliveredLate, severity));

            let saved = Evidence::new(&recording, stall).into_trace(|it| testbed.trace(it));
            let replayed = testbed.record(Patience::Normal, |mut run| {
                assert_eq!(run.follow(&saved), []);
                run
            });
            for again in [Judge::trace(&saved).unwrap(), replayed.judgement] {
                assert!(matches!(&again.breaches[..], [it] if it.repeats(stall)), "{again:#?}");
            }
        });
    }

    #[test]
    fn a_tolerated_loss_keeps_the_drain_from_no_other_queue() {
        let trace = "steps = [
          { call = 'connect', connection = 'conn1' },
          { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
          { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
          { call = 'create-producer', session = 's1', producer = 'p2', destination = 'q2' },
          { call = 'send', producer = 'p1', message = 'm1', non_persistent = true },
          { call = 'send', producer = 'p2', message = 'm2' },
        ]";
        let provider = Reference::default().with_fault(Fault::QueueNeedsConsumer);
        let recording = Testbed::with(&provider, &provider.assumptions(), |testbed| {
            testbed.record(Patience::Normal, |mut run| {
                run.follow(&trace.parse().unwrap());
                run
            })
        });
        let levels = Vec::from_iter(recording.judgement.breaches.iter().map(|it| it.severity));
        assert_eq!(levels, [Severity::Warning, Severity::Violation]);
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
