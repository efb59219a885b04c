//! Temporary queues and topics.

use super::Generator;
use jms_model::millis;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    fn next_temporary(&mut self) -> Destination {
        let number = self.state().temporaries().count() as u32 + 1;
        let queue =
            self.mix.api == Api::Queue || (self.mix.api != Api::Topic && !self.dice.one_in(3));
        if queue { TemporaryQueueId(number).into() } else { TemporaryTopicId(number).into() }
    }

    fn new_temporary(&mut self, session: SessionId) -> Option<Destination> {
        let destination = self.next_temporary();
        self.call(Call::CreateTemporary { session, destination })?;
        Some(destination)
    }

    /// A destination must be there for every connection as soon as its creation returns.
    fn send_at_once(&mut self, session: SessionId, producer: ProducerId) -> Option<()> {
        let destination = self.next_temporary();
        let create = Call::CreateTemporary { session, destination };
        let mut sending = self.sending(producer, Some(destination));
        super::scoped::trim(&mut sending, self.left_out);
        let send = Call::Send(sending);
        (!self.run.leaves_out(&create) && !self.run.leaves_out(&send)).then_some(())?;
        self.run.foresee(&create, Some(&send));
        (self.run.perform(create) && self.run.perform(send)).then_some(())?;
        self.commit_if_transacted(self.state().session_of_producer(producer))
    }

    /// A session of the connection, or of any other.
    fn session_of(&mut self, connection: ConnectionId, own: bool) -> Option<SessionId> {
        let mut sessions = self.open(self.state().sessions());
        sessions.retain(|&id| self.is_usable(id) && (self.connection_of(id) == connection) == own);
        self.dice.pick(&sessions).filter(|_| !self.dice.one_in(3)).or_else(|| {
            let connection = if own { connection } else { self.new_connection(None)? };
            self.new_session(connection)
        })
    }

    /// Another connection replies to a new temporary destination, at once or by `JMSReplyTo`.
    pub(super) fn request(&mut self) -> Option<()> {
        let asker = self.some_session(None)?;
        let replier = self.session_of(self.connection_of(asker), false)?;
        let reply = self.producer_on(replier, None)?;
        if self.dice.one_in(2) {
            return self.send_at_once(asker, reply);
        }
        let temporary = self.new_temporary(asker)?;
        let mut answers =
            if temporary.is_queue() { None } else { self.consume(asker, temporary, None) };
        let mut replying_to = None;
        if self.dice.one_in(2) {
            let service =
                if self.mix.api == Api::Topic { TopicId(5).into() } else { QueueId(5).into() };
            let (server, client) =
                (self.consume(replier, service, None)?, self.producer_on(asker, Some(service))?);
            let content =
                Some(Box::new(Content { reply_to: Some(temporary), ..Content::default() }));
            self.call(Call::Send(Sending {
                content,
                ..Sending::new(client, self.state().next_message())
            }))?;
            self.commit_if_transacted(asker)?;
            self.receive_on(server, 2);
            self.call(Call::close(server));
            replying_to = Some(server);
        }
        let sending = self.sending(reply, Some(temporary));
        self.call(Call::Send(Sending { replying_to, ..sending }))?;
        self.commit_if_transacted(replier)?;
        answers = answers.or_else(|| self.consume(asker, temporary, None));
        self.receive_on(answers?, 1)
    }

    pub(super) fn use_temporary(&mut self) -> Option<()> {
        let existing: Vec<_> =
            self.state().temporaries().filter(|(_, exists)| *exists).map(|(id, _)| id).collect();
        let destination = match self.dice.pick(&existing).filter(|_| !self.dice.one_in(4)) {
            Some(destination) => destination,
            None => self.some_session(None).and_then(|session| self.new_temporary(session))?,
        };
        let owner = self.state().owner_of(destination)?;
        match self.dice.below(7) {
            0 => self
                .session_of(owner, false)
                .and_then(|session| self.consume(session, destination, None))
                .map(drop),
            1 | 2 => {
                let session = self.session_of(owner, true)?;
                let consumer = self.consume(session, destination, None)?;
                self.feed(destination, 2, |_, _| {})?;
                self.receive_on(consumer, 2)
            }
            3 => self.call(Call::Delete { destination }),
            4 | 5 => {
                for consumer in self.open(self.state().consumers()) {
                    if self.state().read_by(consumer) == Some(destination) {
                        self.call_blocking(Call::close(consumer));
                    }
                }
                self.call(Call::Delete { destination })?;
                let session = self.session_of(owner, true)?;
                if self.dice.one_in(2) {
                    self.consume(session, destination, None).map(drop)
                } else {
                    self.send_in_vain(owner, destination)
                }
            }
            _ => {
                self.call_blocking(Call::close(owner))?;
                if !self.hurried && self.dice.one_in(3) {
                    self.call(Call::Pause {
                        wait: millis(self.run.context().assumptions().loss_deadline),
                    })?;
                }
                self.send_in_vain(owner, destination)
            }
        }
    }

    /// Only a confirmed send is sure to be refused.
    fn send_in_vain(&mut self, owner: ConnectionId, destination: Destination) -> Option<()> {
        let own = self.state().is_open(owner) && self.dice.one_in(2);
        let (connection, session) =
            (if own { owner } else { self.new_connection(None)? }, self.state().next_session());
        self.call(Call::session(connection, session, SessionMode::Auto))?;
        let producer = self.producer_on(session, None)?;
        self.call(Call::send(producer, self.state().next_message(), Some(destination)))
    }
}
