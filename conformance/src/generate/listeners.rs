//! Listeners, what they do while they hold, and receives that block.

use super::Generator;
use super::mutation::SHORT_LIFE;
use jms_model::Expectation;
use jms_model::vocabulary::*;

/// After this many events in a row, whatever holds just returns.
const MOST_EVENTS: usize = 10;

const FALLS_BEHIND_ONE_IN: usize = 6;

impl Generator<'_, '_> {
    pub(super) fn listen(&mut self) -> Option<()> {
        let listeners: Vec<_> = self.state().listeners().collect();
        let consumer = match self.dice.pick(&listeners) {
            Some(listener) if self.dice.one_in(3) => {
                self.call_blocking(Call::Stop { connection: self.connection_of(listener) })?;
                let consumer = self.consumer_beside(listener)?;
                self.call(Call::SetListener { consumer, remove: false })?;
                consumer
            }
            Some(listener) if !self.dice.one_in(3) => listener,
            _ => {
                let consumer = self.some_consumer()?;
                let second = self.dice.one_in(5).then(|| self.consumer_beside(consumer));
                self.call(Call::SetListener { consumer, remove: false })?;
                second.flatten().and_then(|it| self.add_further_listener(it));
                consumer
            }
        };
        let (count, connection) = (self.burst(), self.connection_of(consumer));
        let early = self.dice.one_in(2);
        if early {
            self.ensure_started(connection)?;
        }
        self.feed(self.state().read_by(consumer)?, count, |_, _| {})?;
        if !self.state().is_started(connection) {
            self.call(Call::Await { wait: 0 });
            self.call(Call::Start { connection })?;
        }
        Some(())
    }

    fn consumer_beside(&mut self, other: ConsumerId) -> Option<ConsumerId> {
        let destination =
            if self.dice.one_in(2) { self.state().read_by(other)? } else { self.destination() };
        self.consume(self.state().session_behind(other), destination, None)
    }

    /// Only a context takes one without being stopped.
    fn add_further_listener(&mut self, consumer: ConsumerId) -> Option<()> {
        let connection = self.connection_of(consumer);
        if self.state().api(connection) != Api::Simplified {
            self.call_blocking(Call::Stop { connection })?;
        }
        self.call(Call::SetListener { consumer, remove: false }).map(drop)
    }

    pub(super) fn unlisten(&mut self) -> Option<()> {
        let consumer = self.dice.pick(&self.state().listeners().collect::<Vec<_>>())?;
        self.call_blocking(Call::Stop { connection: self.connection_of(consumer) })?;
        self.call(Call::SetListener { consumer, remove: true })?;
        self.feed(self.state().read_by(consumer)?, 1, |_, _| {});
        self.call(Call::Start { connection: self.connection_of(consumer) })?;
        self.call(Call::Await { wait: 0 });
        self.receive_on(consumer, 2)
    }

    /// Takes the events that are due, and acts within whatever holds.
    pub(super) fn attend_to_events(&mut self) {
        for _ in 0..MOST_EVENTS {
            let holder = self.state().holders().next();
            match holder {
                Some((session, Object::Consumer(consumer))) => {
                    self.act_in_listener(session, consumer)
                }
                Some((session, Object::Producer(producer))) => {
                    self.act_in_callback(session, producer)
                }
                _ => {
                    let rivals = self.run.awaited() == Expectation::Possible
                        && self.state().listeners().nth(1).is_some();
                    let due = rivals || self.run.awaited() == Expectation::Owed;
                    if !due || !self.run.perform(Call::Await { wait: 0 }) {
                        return;
                    }
                }
            }
        }
        self.run.flush(Expectation::Owed);
    }

    pub(super) fn within(&mut self, session: SessionId, inner: Call) -> Option<()> {
        self.call(Call::Within { session, inner: Box::new(inner) })
    }

    fn act_in_listener(&mut self, session: SessionId, consumer: ConsumerId) {
        self.work_in_listener(session, consumer);
        if self.dice.one_in(FALLS_BEHIND_ONE_IN) {
            self.pile_up_behind(consumer);
        }
        let (outside, inside) = (self.dice.one_in(4), self.has_jms2() && self.dice.one_in(6));
        if outside && self.halt(consumer, None).is_some() || self.dice.one_in(4) {
            self.call(Call::Await { wait: 0 });
            self.work_in_listener(session, consumer);
        }
        if inside {
            self.halt(consumer, Some(session));
        }
        let throws = self.dice.below(4) < self.mix.throws;
        if self.call(Call::Return { session, throws }).is_none()
            && !self.run.perform(Call::Return { session, throws: false })
        {
            // Its own call is still under way, and may be waiting for the other listeners.
            self.run.flush(Expectation::Possible);
        }
    }

    /// Stops or closes what the listener belongs to.
    fn halt(&mut self, consumer: ConsumerId, within: Option<SessionId>) -> Option<()> {
        let stop = Call::Stop { connection: self.connection_of(consumer) };
        let inner = if self.dice.one_in(3) { stop } else { Call::close(self.around(consumer)?) };
        match within {
            Some(session) if inner == Call::close(consumer) => self.within(session, inner),
            _ => self.call(Call::Begin {
                task: self.state().next_task(),
                within,
                inner: Box::new(inner),
            }),
        }
    }

    /// A slow listener, behind which messages wait in the client's buffer. They may expire there.
    fn pile_up_behind(&mut self, consumer: ConsumerId) -> Option<()> {
        (!self.hurried && !self.state().has_backlog(consumer)).then_some(())?;
        let (destination, count) = (self.state().read_by(consumer)?, 1 + self.burst());
        let life = self.dice.one_in(2).then_some(SHORT_LIFE);
        self.feed(destination, count, |_, sending| sending.time_to_live = life)?;
        self.call(Call::Pause { wait: 2 * life? })?;
        self.feed(destination, 1, |_, _| {})
    }

    fn work_in_listener(&mut self, session: SessionId, consumer: ConsumerId) -> Option<()> {
        if self.dice.one_in(4) {
            // Not to what it reads, or it would feed itself.
            let away =
                if self.mix.api == Api::Topic { TopicId(3).into() } else { QueueId(3).into() };
            let producer = self.state().next_producer();
            self.within(
                session,
                Call::CreateProducer { session, producer, destination: Some(away) },
            )?;
            self.within(session, Call::send(producer, self.state().next_message(), None))?;
        }
        let call = match (self.state().mode(session), self.dice.below(8)) {
            (SessionMode::Transacted, 0..3) => Call::Commit { session },
            (SessionMode::Transacted, 3) => Call::Rollback { session },
            (SessionMode::Client, 0..3) => Call::Acknowledge { consumer, first: false },
            (_, 3) => Call::Recover { session },
            _ => return None,
        };
        self.within(session, call)
    }

    /// Begins a receive, and ends it with a message or a close.
    pub(super) fn block(&mut self) -> Option<()> {
        let consumer =
            if self.dice.one_in(2) { self.new_consumer() } else { self.some_consumer() }?;
        let (connection, destination) =
            (self.connection_of(consumer), self.state().read_by(consumer)?);
        let inner = self.dice.pick(&[
            Call::ReceiveForEver { consumer },
            Call::Receive { consumer, wait: 0 },
            Call::Receive { consumer, wait: super::messages::AN_HOUR },
        ])?;
        self.call(Call::Begin {
            task: self.state().next_task(),
            within: None,
            inner: Box::new(inner),
        })?;
        let is_pending = |generator: &Self| generator.state().pending().next().is_some();
        self.run.perform(Call::Await { wait: 0 });
        if is_pending(self) && self.dice.one_in(2) {
            self.feed(destination, 1, |_, _| {});
            self.ensure_started(connection);
            if !self.dice.one_in(4) {
                self.run.perform(Call::Await { wait: 0 });
            }
        }
        let object = self.around(consumer)?;
        if is_pending(self) && self.call(Call::Close { object }).is_none() {
            self.run.perform(Call::close(connection));
        }
        Some(())
    }
}
