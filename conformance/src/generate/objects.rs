//! Opening, switching and closing things. Whatever an operation needs is opened on the way.

use super::Generator;
use jms_model::relation::Source;
use jms_model::vocabulary::*;
use jms_specs::Version;
use strum::VariantArray;

/// More open objects than these add calls and no new kind of meeting.
const MOST_CONNECTIONS: usize = 3;
const MOST_SESSIONS: usize = 4;

impl Generator<'_, '_> {
    fn number_up_to(&mut self, most: usize) -> u32 {
        self.dice.below(most) as u32 + 1
    }

    pub(super) fn topic(&mut self) -> TopicId {
        TopicId(self.number_up_to(self.mix.destinations))
    }

    pub(super) fn destination(&mut self) -> Destination {
        match self.dice.pick(&self.mix.sources) {
            Some(Source::Queue) => QueueId(self.number_up_to(self.mix.destinations)).into(),
            _ => self.topic().into(),
        }
    }

    pub(super) fn client_id(&mut self) -> ClientId {
        ClientId(self.number_up_to(self.mix.keys))
    }

    pub(super) fn subscription_name(&mut self) -> SubscriptionName {
        if self.run.context().jms() >= Version::V2_0 && self.dice.one_in(16) {
            return SubscriptionName::LONGEST;
        }
        SubscriptionName(self.number_up_to(self.mix.keys))
    }

    pub(super) fn holder_of(&mut self, client_id: ClientId) -> Option<ConnectionId> {
        let mut holders = self.open(self.state().connections());
        holders.retain(|&id| self.state().client_id(id) == Some(client_id));
        self.dice.pick(&holders)
    }

    pub(super) fn new_connection(&mut self, client_id: Option<ClientId>) -> Option<ConnectionId> {
        let connection = self.state().next_connection();
        self.call(Call::connect(connection))?;
        if let Some(client_id) = client_id {
            self.call(Call::SetClientId { connection, client_id })?;
        }
        if !self.dice.one_in(4) {
            self.call(Call::Start { connection })?;
        }
        Some(connection)
    }

    /// A connection that has the client identifier, if one is given.
    fn some_connection(&mut self, client_id: Option<ClientId>) -> Option<ConnectionId> {
        if let Some(needed) = client_id {
            return self.holder_of(needed).or_else(|| self.new_connection(client_id));
        }
        let open = self.open(self.state().connections());
        let another = open.len() < MOST_CONNECTIONS && self.dice.one_in(3);
        self.dice.pick(&open).filter(|_| !another).or_else(|| self.new_connection(None))
    }

    pub(super) fn new_session(&mut self, connection: ConnectionId) -> Option<SessionId> {
        let session = self.state().next_session();
        let (mut mode, mut ignored_mode) = (self.dice.pick(&self.mix.modes), None);
        let unusual = self.dice.one_in(4);
        match mode {
            Some(SessionMode::Auto) if unusual && self.run.context().jms() >= Version::V2_0 => {
                mode = None
            }
            Some(SessionMode::Transacted) if unusual => {
                ignored_mode = self.dice.pick(AcknowledgeMode::VARIANTS);
            }
            _ => {}
        }
        self.call(Call::CreateSession { connection, session, mode, ignored_mode })?;
        Some(session)
    }

    pub(super) fn some_session(&mut self, client_id: Option<ClientId>) -> Option<SessionId> {
        let state = self.state();
        let mut open = self.open(state.sessions());
        open.retain(|&id| {
            client_id.is_none() || state.client_id(state.connection_behind(id)) == client_id
        });
        let another = open.len() < MOST_SESSIONS && self.dice.one_in(2);
        self.dice.pick(&open).filter(|_| !another).or_else(|| {
            let connection = self.some_connection(client_id)?;
            self.new_session(connection)
        })
    }

    pub(super) fn new_producer(&mut self) -> Option<ProducerId> {
        let (session, producer) = (self.some_session(None)?, self.state().next_producer());
        let destination = Some(self.destination()).filter(|_| !self.dice.one_in(3));
        self.call(Call::CreateProducer { session, producer, destination })?;
        Some(producer)
    }

    pub(super) fn some_producer(&mut self) -> Option<ProducerId> {
        let open = self.open(self.state().producers());
        self.dice.pick(&open).or_else(|| self.new_producer())
    }

    pub(super) fn new_consumer(&mut self) -> Option<ConsumerId> {
        match self.dice.pick(&self.mix.sources)? {
            Source::Durable => {
                let (client_id, name) = (self.client_id(), self.subscription_name());
                let mut existing = self.state().durables();
                let old = existing.find(|it| (it.client_id, it.name) == (client_id, name));
                drop(existing);
                let kept = old.map(|it| it.topic).filter(|_| !self.dice.one_in(3));
                let topic = kept.unwrap_or_else(|| self.topic());
                self.subscribe(client_id, name, topic)
            }
            Source::NonDurable => {
                let topic = self.topic();
                self.consume(topic.into())
            }
            _ => {
                let queue = QueueId(self.number_up_to(self.mix.destinations));
                self.consume(queue.into())
            }
        }
    }

    fn consume(&mut self, destination: Destination) -> Option<ConsumerId> {
        let (session, consumer) = (self.some_session(None)?, self.state().next_consumer());
        self.call(Call::consumer(session, consumer, destination))?;
        Some(consumer)
    }

    fn subscribe(
        &mut self,
        client_id: ClientId,
        name: SubscriptionName,
        topic: TopicId,
    ) -> Option<ConsumerId> {
        let (session, consumer) =
            (self.some_session(Some(client_id))?, self.state().next_consumer());
        self.call(Call::durable(session, consumer, topic, name))?;
        Some(consumer)
    }

    pub(super) fn some_consumer(&mut self) -> Option<ConsumerId> {
        let open = self.open(self.state().consumers());
        self.prefer(&open, |state, id| state.has_backlog(id)).or_else(|| self.new_consumer())
    }

    pub(super) fn switch(&mut self, start: bool) -> Option<()> {
        let open = self.open(self.state().connections());
        let redundant = self.dice.one_in(4);
        let connection =
            self.prefer(&open, |state, id| (state.is_started(id) == start) == redundant)?;
        self.call(if start { Call::Start { connection } } else { Call::Stop { connection } })
    }

    pub(super) fn close(&mut self, kind: ObjectKind) -> Option<()> {
        let open = self.open(self.state().objects().filter(|object| object.kind() == kind));
        let object = self.prefer(&open, |state, object| state.has_work(object))?;
        self.call(Call::Close { object })?;
        self.dice.one_in(2).then(|| self.use_once_closed(object))?
    }

    /// Closes the consumer, its session or its connection.
    fn close_around(&mut self, consumer: ConsumerId) -> Option<()> {
        let session = self.state().session_behind(consumer);
        let connection = self.state().connection_behind(session);
        let object = self.dice.pick(&[consumer.into(), session.into(), connection.into()])?;
        self.call(Call::Close { object })
    }

    pub(super) fn reopen(&mut self) -> Option<()> {
        let open = self.open(self.state().consumers());
        let consumer =
            self.prefer(&open, |state, id| state.has_work(id) || state.has_backlog(id))?;
        let (destination, durable) =
            (self.state().read_by(consumer)?, self.state().durable_of(consumer));
        self.close_around(consumer)?;
        if self.dice.one_in(2) {
            self.send();
        }
        match durable {
            Some(old) => {
                let topic = if self.dice.one_in(4) { self.topic() } else { old.topic };
                self.subscribe(old.client_id, old.name, topic)?
            }
            None => self.consume(destination)?,
        };
        Some(())
    }

    pub(super) fn unsubscribe(&mut self) -> Option<()> {
        let durables: Vec<_> = self.state().durables().collect();
        let durable = self.prefer(&durables, |_, it| !it.active)?;
        let open = self.open(self.state().consumers());
        if let Some(&active) = open.iter().find(|&&id| self.state().durable_of(id) == Some(durable))
        {
            self.close_around(active)?;
        }
        let session = self.some_session(Some(durable.client_id))?;
        self.call(Call::Unsubscribe { session, name: durable.name })?;
        if self.dice.one_in(2) {
            self.subscribe(durable.client_id, durable.name, durable.topic)?;
        }
        Some(())
    }

    pub(super) fn get_mode(&mut self) -> Option<()> {
        let session = self.some_session(None)?;
        self.call(Call::GetMode { session })
    }
}
