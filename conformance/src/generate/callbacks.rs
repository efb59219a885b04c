//! Asynchronous sends, and what their callbacks do while they hold.

use super::Generator;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    pub(super) fn send_asynchronously(&mut self) -> Option<()> {
        let producer = self.has_jms2().then(|| self.some_producer())??;
        let (session, holds) = (self.state().session_of_producer(producer), self.dice.one_in(2));
        for index in 0..=self.burst() {
            let destination = self.destination_for(producer);
            let mut sending = self.sending(producer, destination);
            if self.dice.one_in(3) {
                self.describe(&mut sending);
            }
            sending.callback = match self.dice.below(12) {
                _ if holds && index == 0 => Some(Callback::Holds),
                0 => Some(Callback::Null),
                1..4 => None,
                _ => Some(Callback::Returns),
            };
            self.call(Call::Send(sending));
        }
        match self.dice.below(8) {
            0 | 1 => self.finish_sends(session, producer).and_then(|call| self.call_blocking(call)),
            // A send that is refused must have no callback.
            2 => {
                self.attend_to_events();
                self.call_blocking(Call::close(session))?;
                let destination = self.destination_for(producer);
                let sending = Sending {
                    callback: Some(Callback::Returns),
                    ..self.sending(producer, destination)
                };
                self.call(Call::Send(sending));
                self.call(Call::Await { wait: 0 })
            }
            _ => Some(()),
        }
    }

    /// A call that has to wait for the producer's callbacks.
    fn finish_sends(&mut self, session: SessionId, producer: ProducerId) -> Option<Call> {
        let mut calls = vec![
            Call::close(producer),
            Call::close(session),
            Call::close(self.connection_of(session)),
        ];
        if self.state().mode(session) == SessionMode::Transacted {
            calls.extend([
                Call::Commit { session },
                Call::Commit { session },
                Call::Rollback { session },
            ]);
        }
        self.dice.pick(&calls)
    }

    pub(super) fn act_in_callback(&mut self, session: SessionId, producer: ProducerId) {
        match (self.finish_sends(session, producer), self.dice.below(3)) {
            (Some(call), 0) => _ = self.within(session, call),
            (Some(call), 1) => {
                _ = self.call(Call::Begin {
                    task: self.state().next_task(),
                    within: None,
                    inner: Box::new(call),
                })
            }
            _ => {}
        }
        self.call(Call::Await { wait: 0 });
        self.run.perform(Call::Return { session, throws: false });
    }
}
