//! Sending, receiving and settling messages.

use super::Generator;
use jms_model::Expectation;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    pub(super) fn burst(&mut self) -> usize {
        self.dice.pick(&[1, 1, 2, 2, 3, 4]).unwrap_or(1)
    }

    pub(super) fn send_with(
        &mut self,
        producer: ProducerId,
        destination: Option<Destination>,
    ) -> Option<()> {
        let sending = self.sending(producer, destination);
        self.call(Call::Send(sending))
    }

    /// Sends to the destination from a session that is free, and commits.
    pub(super) fn feed(
        &mut self,
        destination: Destination,
        count: usize,
        alter: impl Fn(&mut Self, &mut Sending),
    ) -> Option<()> {
        let session = self.some_session(None)?;
        let producer = self.producer_on(session, Some(destination))?;
        for _ in 0..count {
            let mut sending = self.sending(producer, None);
            alter(self, &mut sending);
            self.call(Call::Send(sending))?;
        }
        self.commit_if_transacted(session)
    }

    pub(super) fn commit_if_transacted(&mut self, session: SessionId) -> Option<()> {
        self.commit_by(Self::call_blocking, session)
    }

    /// `make` makes the call if the transaction is a local one.
    pub(super) fn commit_by(
        &mut self,
        make: fn(&mut Self, Call) -> Option<()>,
        session: SessionId,
    ) -> Option<()> {
        match self.state().api(self.connection_of(session)) {
            Api::Xa => self.commit_branch_of(session),
            _ if self.state().mode(session) == SessionMode::Transacted => {
                make(self, Call::Commit { session })
            }
            _ => Some(()),
        }
    }

    pub(super) fn pile_up(&mut self, backlog: usize) -> Option<()> {
        if backlog == 0 {
            return None;
        }
        let consumer = self.new_consumer()?;
        self.feed(self.state().read_by(consumer)?, backlog, |_, _| {})
    }

    /// The destination that a send must name, if the producer has none.
    pub(super) fn destination_for(&mut self, producer: ProducerId) -> Option<Destination> {
        self.state().producer_destination(producer).is_none().then(|| self.destination())
    }

    pub(super) fn send(&mut self) -> Option<()> {
        if self.state().consumers().next().is_none() && !self.dice.one_in(3) {
            self.new_consumer();
        }
        let producer = self.some_producer()?;
        for _ in 0..self.burst() {
            let destination = self.destination_for(producer);
            self.send_with(producer, destination)?;
        }
        if !self.dice.one_in(3) {
            self.commit_if_transacted(self.state().session_of_producer(producer))?;
        }
        Some(())
    }

    fn may_receive(&self, consumer: ConsumerId) -> bool {
        self.state().expectation(self.run.context(), consumer) != Expectation::Forbidden
    }

    pub(super) fn receive(&mut self) -> Option<()> {
        let consumer = self.some_consumer()?;
        if !self.state().has_backlog(consumer) {
            self.send()?;
        }
        let burst = self.burst();
        self.receive_on(consumer, burst)
    }

    /// Starts the consumer's connection, and receives while a message may come.
    pub(super) fn receive_on(&mut self, consumer: ConsumerId, most: usize) -> Option<()> {
        let connection = self.connection_of(consumer);
        if !self.state().is_started(connection) {
            if self.dice.one_in(2) {
                self.call(Call::Receive { consumer, wait: 0 });
            }
            self.call(Call::Start { connection })?;
        }
        for _ in 0..most {
            if self.may_receive(consumer) {
                self.call(Call::Receive { consumer, wait: 0 })?;
            }
        }
        Some(())
    }

    pub(super) fn receive_no_wait(&mut self) -> Option<()> {
        let consumer = self.some_consumer()?;
        self.call(Call::ReceiveNoWait { consumer })
    }

    pub(super) fn receive_in_vain(&mut self) -> Option<()> {
        let mut silent = self.open(self.state().consumers());
        silent.retain(|&consumer| !self.may_receive(consumer));
        let consumer = self.dice.pick(&silent).or_else(|| self.new_consumer())?;
        self.call(Call::Receive { consumer, wait: 0 })
    }

    fn receivers(&self) -> Vec<ConsumerId> {
        let has_received =
            |&consumer: &ConsumerId| self.run.admits(&Call::Read { consumer }).is_ok();
        self.state().consumers().filter(has_received).collect()
    }

    pub(super) fn acknowledge(&mut self) -> Option<()> {
        let mut receivers = self.receivers();
        receivers.retain(|&id| self.state().is_open(self.state().session_behind(id)));
        let consumer =
            self.prefer(&receivers, |state, id| state.has_work(state.session_behind(id)))?;
        let first = self.dice.one_in(3);
        self.call(Call::Acknowledge { consumer, first })
    }

    pub(super) fn handle(&mut self) -> Option<()> {
        let receivers = self.receivers();
        let consumer = self.dice.pick(&receivers)?;
        if self.dice.one_in(2) {
            self.call(Call::Overwrite { consumer })?;
        }
        self.call(Call::Read { consumer })
    }

    pub(super) fn session_that_is(&mut self, transacted: bool) -> Option<SessionId> {
        let mut open = self.open(self.state().sessions());
        open.retain(|&id| {
            (self.state().mode(id) == SessionMode::Transacted) == transacted && self.is_usable(id)
        });
        self.prefer(&open, |state, id| state.has_work(id))
    }

    pub(super) fn recover(&mut self) -> Option<()> {
        let session = self.session_that_is(false)?;
        self.undo(session, Call::Recover { session })
    }

    pub(super) fn roll_back(&mut self) -> Option<()> {
        let session = self.session_that_is(true)?;
        self.undo(session, Call::Rollback { session })
    }

    /// Now and then, as a program does that keeps failing: it receives again, and undoes that too.
    fn undo(&mut self, session: SessionId, call: Call) -> Option<()> {
        self.call_blocking(call.clone())?;
        self.dice.one_in(4).then_some(())?;
        for consumer in self.open(self.state().consumers()) {
            if self.state().session_behind(consumer) == session {
                self.receive_on(consumer, 2);
            }
        }
        self.call_blocking(call)
    }

    pub(super) fn commit(&mut self) -> Option<()> {
        let session = self.session_that_is(true)?;
        self.call_blocking(Call::Commit { session })
    }
}
