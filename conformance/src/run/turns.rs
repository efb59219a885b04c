//! A load in little, whose sessions take turns. What fails even so needs no load.

use super::{Crashes, Patience, Run, Testbed};
use jms_harness::SILENCE;
use jms_model::coverage::{Features, features};
use jms_model::load::{Load, Thread};
use jms_model::vocabulary::*;
use jms_model::{Expectation, millis};
use jms_specs::Version;

const ROUNDS: u32 = 4;

/// Milliseconds in which a client fills its buffer, or learns of a failure.
const MOMENT: u64 = 200;

/// All that a load does: its own features, and those that its calls have in any order.
pub fn features_of_load(load: &Load) -> Features {
    let recording = Testbed::stage(Version::default(), true, |stage| {
        stage.record_with_crashes(Patience::Normal, Crashes::default(), |mut run| {
            run.take_turns(load);
            run
        })
    });
    load.features() | features(&recording.steps)
}

impl Run<'_> {
    pub fn take_turns(&mut self, load: &Load) {
        let threads = load.threads();
        for call in Thread::setup(&threads, load.fragile()) {
            self.perform(call);
        }
        for round in 0..ROUNDS {
            let is_there = |it: &&Thread| !it.script.late || 2 * round >= ROUNDS;
            threads.iter().filter(is_there).for_each(|it| self.begin_batch(it));
            if let Some(call) = load.failing_call().filter(|_| round + 2 == ROUNDS) {
                self.perform(call);
                self.close_broken();
            }
            for thread in threads.iter().filter(is_there) {
                self.end_batch(thread, round);
                self.close_broken();
            }
        }
        self.drain();
    }

    /// The script with this place goes on working while its connection is silent. Under load it does
    /// so by chance, until its client learns of a failure.
    pub fn work_into_silence(&mut self, load: &Load, place: usize) {
        let threads = load.threads();
        let (worker, connection) = (&threads[place], threads[place].script.connection);
        for call in Thread::setup(&threads, Some(connection)) {
            self.perform(call);
        }
        threads.iter().filter(|it| it.script.is_sender()).for_each(|it| self.settle_batches(it));
        if worker.script.listens {
            self.begin_batch(worker);
        }
        self.perform(Call::Pause { wait: MOMENT });
        self.perform(Call::Silence { connection });
        self.settle_batches(worker);
        // A close that begins in the silence may wait for a timeout of the client's.
        self.perform(Call::Pause { wait: millis(SILENCE) + MOMENT });
        self.drain();
    }

    fn settle_batches(&mut self, thread: &Thread) {
        for _ in 0..ROUNDS {
            self.begin_batch(thread);
            self.end_batch(thread, 1);
        }
    }

    fn consumer_of(&self, session: SessionId) -> Option<ConsumerId> {
        self.state().consumers().filter(|&it| self.state().session_behind(it) == session).last()
    }

    fn begin_batch(&mut self, Thread { script, session, .. }: &Thread) {
        let Some(consumer) = self.consumer_of(*session) else {
            for _ in 0..script.sends.min(if script.settles() && script.batch < 2 { 1 } else { 3 }) {
                let sending = Sending::new(ProducerId(session.0), self.state().next_message());
                self.perform(Call::Send(Sending {
                    non_persistent: script.non_persistent,
                    ..sending
                }));
            }
            return;
        };
        if script.listens {
            self.perform(Call::SetListener { consumer, remove: false });
            while self.awaited() != Expectation::Forbidden && self.perform(Call::Await { wait: 0 })
            {
            }
            return;
        }
        for _ in 0..script.batch.clamp(if script.settles() { 1 } else { 2 }, 3) {
            let call = Call::Receive { consumer, wait: 0 };
            if self.admits(&call).is_ok()
                && self.state().expectation(self.context, consumer) != Expectation::Forbidden
            {
                self.perform(call);
            }
        }
    }

    fn end_batch(&mut self, thread @ Thread { script, session, .. }: &Thread, round: u32) {
        let (session, consumer) = (*session, self.consumer_of(*session));
        // A late script has its first batch halfway.
        let undoes = round.is_multiple_of(2) && script.undos > 0;
        let ending = match (script.mode, consumer) {
            (SessionMode::Transacted, _) if undoes => Some(Call::Rollback { session }),
            (SessionMode::Transacted, _) => Some(Call::Commit { session }),
            (SessionMode::Client, Some(_)) if undoes => Some(Call::Recover { session }),
            (SessionMode::Client, Some(consumer)) => {
                Some(Call::Acknowledge { consumer, first: false })
            }
            _ => None,
        };
        if script.listens {
            ending.map(|it| self.perform(Call::Within { session, inner: Box::new(it) }));
            self.perform(Call::Return { session, throws: false });
            return;
        }
        ending.map(|it| self.perform(it));
        if let Some(consumer) = consumer.filter(|_| script.reopens > 0 && !undoes)
            && self.perform(Call::close(consumer))
        {
            self.perform(thread.reopening(self.state().next_consumer()));
        }
    }
}
