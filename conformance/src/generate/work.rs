//! A unit of work from its first receipt to its end. Single operations seldom leave a session
//! holding much at the moment that it settles.

use super::Generator;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    /// A session takes in and sends out, may start again and be interrupted, and then ends its work.
    pub(super) fn work(&mut self) -> Option<()> {
        let consumer = self.some_consumer()?;
        let (session, mut consumers) = (self.state().session_behind(consumer), vec![consumer]);
        if self.dice.one_in(2) {
            let other = self.any_destination();
            consumers.extend(self.consume(session, other, None));
        }
        for round in 0..=self.dice.below(2) {
            if round > 0 {
                self.call_blocking(self.undoing(session))?;
            }
            consumers.iter().for_each(|&it| _ = self.take_in(it));
            self.send_out(session);
        }
        let consumer = self.dice.pick(&consumers)?;
        self.interrupt(consumer);
        let end = match self.dice.below(5) {
            0 | 1 => self.undoing(session),
            2 => Call::Close { object: self.around(consumer)? },
            _ if self.state().mode(session) == SessionMode::Transacted => Call::Commit { session },
            _ => Call::Acknowledge { consumer, first: false },
        };
        self.call_blocking(end)
    }

    /// One that may lie outside the mix.
    fn any_destination(&mut self) -> Destination {
        let number = self.number_up_to(2);
        if self.dice.one_in(2) { QueueId(number).into() } else { TopicId(number).into() }
    }

    pub(super) fn undoing(&self, session: SessionId) -> Call {
        match self.state().mode(session) {
            SessionMode::Transacted => Call::Rollback { session },
            _ => Call::Recover { session },
        }
    }

    pub(super) fn take_in(&mut self, consumer: ConsumerId) -> Option<()> {
        if !self.state().has_backlog(consumer) || self.dice.one_in(3) {
            let count = self.burst();
            self.feed(self.state().read_by(consumer)?, count, |_, _| {})?;
        }
        let count = self.burst();
        self.receive_on(consumer, count)
    }

    fn send_out(&mut self, session: SessionId) -> Option<()> {
        let count = self.dice.pick(&[1, 2]).filter(|_| self.dice.one_in(2))?;
        let producer = self.producer_on(session, None)?;
        (0..count).try_for_each(|_| {
            let destination = self.any_destination();
            self.send_with(producer, Some(destination))
        })
    }

    pub(super) fn interrupt(&mut self, consumer: ConsumerId) -> Option<()> {
        match self.dice.below(5) {
            0 => self.call_blocking(Call::Stop { connection: self.connection_of(consumer) }),
            1 => self.call_blocking(Call::Close { object: consumer.into() }),
            2 => self.rival_of(consumer).map(drop),
            _ => None,
        }
    }
}
