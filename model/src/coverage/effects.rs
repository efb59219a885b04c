//! What a step leaves for later ones.

use super::observer::*;
use super::settlement::is_automatic;
use super::{Feature as F, Features, calls, content};
use crate::vocabulary::*;

impl Observer {
    pub(super) fn apply(&mut self, call: &Call, outcome: Option<&Outcome>) {
        match (call, outcome) {
            (Call::Within { inner, .. }, _) => self.apply(inner, outcome),
            (_, Some(Outcome::Unsupported(_) | Outcome::Lacking(_) | Outcome::Refused(_))) => {}
            (Call::Begin { task, inner, .. }, _) => {
                self.tasks.insert(*task, (**inner).clone());
            }
            (_, Some(Outcome::Event(event))) => self.hear(event),
            (Call::Await { .. }, None) => self.suppose_event(),
            (Call::Access { draft, access }, _) => self.access(*draft, access),
            (Call::ReceiveBody { consumer, class, .. }, Some(Outcome::Threw(_)) | None) => {
                self.receive_body(*consumer, *class, outcome.is_none());
            }
            (Call::Commit { session }, Some(Outcome::Threw(it)))
                if it.class == ExceptionClass::TransactionRolledBackException =>
            {
                self.roll_back(*session);
            }
            // On a dead connection it may throw or not, and leaves nothing open either way.
            (&Call::Close { object }, Some(Outcome::Threw(_)))
                if self.connection(object).is_some_and(|it| it.broken) =>
            {
                self.close(object);
            }
            (_, Some(Outcome::Threw(_) | Outcome::Hung)) => {}
            _ => self.succeed(call, outcome),
        }
    }

    fn succeed(&mut self, call: &Call, outcome: Option<&Outcome>) {
        match *call {
            Call::Connect { connection: id, administered, api, .. } => {
                let client = administered.then_some(Client::Administered(id));
                let traits = calls::of_connection(api, administered);
                self.connections.insert(id, Connection { api, traits, client, ..<_>::default() });
            }
            Call::SetClientId { connection, client_id } => self.using(connection, |it| {
                it.client = Some(Client::Set(client_id));
                it.traits |= F::ClientId;
            }),
            Call::Start { connection } => self.using(connection, |it| it.delivery = Flow::Started),
            Call::Stop { connection } => self.using(connection, |it| it.delivery = Flow::Stopped),
            Call::Close { object } => self.close(object),
            Call::CreateSession { connection, session, mode, .. } => {
                self.create_session(connection, session, mode);
            }
            Call::SetAutoStart { session, on } => {
                self.sessions.entry(session).and_modify(|it| it.auto_start = on);
            }
            Call::CreateTemporary { session, destination } => {
                if let Some(connection) = self.connection_id(session) {
                    self.temporaries.insert(destination, Temporary { connection, deleted: false });
                }
            }
            Call::Delete { destination } => {
                self.temporaries.entry(destination).and_modify(|it| it.deleted = true);
            }
            Call::CreateProducer { session, producer: id, destination } => {
                let (settings, configured, closed) = (Settings::default(), false, false);
                let producer = Producer { session, destination, settings, configured, closed };
                self.producers.insert(id, producer);
            }
            Call::Configure { producer, set } => {
                if let Some(producer) = self.producers.get_mut(&producer) {
                    producer.settings.set(set);
                    producer.configured = true;
                }
            }
            Call::CreateConsumer { .. }
            | Call::CreateDurable { .. }
            | Call::CreateShared { .. }
            | Call::CreateBrowser { .. } => self.open(call),
            Call::Unsubscribe { session, name } => {
                if let Some(store) = self.stores.get_mut(&self.durable(session, name)) {
                    store.ended = true;
                    store.waiting.clear();
                }
            }
            Call::Send(ref sending) => self.send(sending),
            Call::Receive { consumer, .. }
            | Call::ReceiveNoWait { consumer }
            | Call::ReceiveForEver { consumer }
            | Call::ReceiveBody { consumer, .. } => match outcome {
                Some(Outcome::Received(delivery)) => self.receive(consumer, delivery.message),
                Some(Outcome::Nothing) => self.receive(consumer, None),
                _ => self.receive(consumer, self.next(consumer)),
            },
            Call::Acknowledge { consumer, .. } => {
                let session = self.session_id(consumer.into());
                if let Some(id) = session.filter(|it| self.has_mode(*it, SessionMode::Client)) {
                    self.take_work(id);
                }
            }
            Call::CreateMessage { draft, kind, .. } => {
                self.drafts.insert(draft, Draft::new(kind));
            }
            Call::CreateStamp { draft, .. } => {
                self.drafts.insert(draft, Draft { is_stamp: true, ..Draft::new(BodyKind::None) });
            }
            Call::Keep { consumer, draft } => {
                let last = self.readers.get(&consumer.into()).and_then(|it| it.last);
                if let Some(message) = last.and_then(|it| self.messages.get(&it)) {
                    self.drafts.insert(draft, Draft::received(&message.content));
                }
            }
            Call::Commit { session } if self.has_mode(session, SessionMode::Transacted) => {
                let work = self.take_work(session);
                self.commit(session, work);
            }
            Call::Rollback { session } if self.has_mode(session, SessionMode::Transacted) => {
                self.roll_back(session);
            }
            Call::Recover { session } if !self.has_mode(session, SessionMode::Transacted) => {
                self.roll_back(session);
            }
            Call::SetListener { consumer, remove } => {
                self.readers.entry(consumer.into()).and_modify(|it| it.listener = !remove);
            }
            Call::Return { session, throws } => self.leave(session, throws),
            Call::Cut { connection, .. } | Call::Silence { connection } => {
                self.fail(Some(connection))
            }
            Call::Crash {} | Call::RestartBroker {} => self.fail(None),
            Call::Xa { session, action, branch } => self.xa(session, action, branch),
            _ => {}
        }
    }

    fn using(&mut self, connection: ConnectionId, change: impl FnOnce(&mut Connection)) {
        if let Some(connection) = self.connections.get_mut(&connection) {
            connection.used = true;
            change(connection);
        }
    }

    fn has_mode(&self, session: SessionId, mode: SessionMode) -> bool {
        self.sessions.get(&session).is_some_and(|it| it.mode == mode)
    }

    fn create_session(
        &mut self,
        connection: ConnectionId,
        id: SessionId,
        mode: Option<SessionMode>,
    ) {
        let is_context = self.connection(connection).is_some_and(|it| it.api == Api::Simplified);
        // A context can be given its client identifier straight after its creation.
        self.connections.entry(connection).and_modify(|it| it.used |= !is_context);
        let session = Session {
            connection,
            mode: mode.unwrap_or(SessionMode::Auto),
            traits: calls::of_mode(mode),
            history: Features::empty(),
            auto_start: is_context,
            closed: false,
            work: Work::default(),
            listening: None,
            sent_asynchronously: false,
            incomplete: Vec::new(),
            in_callback: false,
        };
        self.sessions.insert(id, session);
    }

    /// What the consumer gets where the outcome does not say.
    pub(super) fn next(&self, consumer: ConsumerId) -> Option<MessageId> {
        let reader = self.readers.get(&consumer.into()).filter(|it| !it.closed)?;
        let is_started = self.flow(consumer) == Some(Flow::Started);
        self.stores.get(&reader.source)?.waiting.first().copied().filter(|_| is_started)
    }

    fn receive(&mut self, consumer: ConsumerId, message: Option<MessageId>) {
        let Some(reader) = self.readers.get_mut(&consumer.into()) else { return };
        reader.came_back_empty = message.is_none();
        let Some(message) = message.filter(|it| self.messages.contains_key(it)) else { return };
        (reader.first, reader.last) = (reader.first.or(Some(message)), Some(message));
        self.stores.entry(reader.source).and_modify(|it| it.waiting.retain(|it| *it != message));
        if let Some(session) = self.sessions.get_mut(&reader.session)
            && (!is_automatic(session.mode) || session.listening.is_some())
        {
            session.work.receipts.push((consumer, message));
        }
    }

    /// A body that is refused stays where it is, unless the session settles by hand.
    fn receive_body(&mut self, consumer: ConsumerId, class: BodyClass, may_succeed: bool) {
        let Some(next) = self.next(consumer) else { return };
        let fits = (self.messages.get(&next))
            .is_some_and(|it| content::can_be_received_as(&it.content, class));
        let by_hand = self.session(consumer).is_some_and(|it| !is_automatic(it.mode));
        if if fits { may_succeed } else { by_hand } {
            self.receive(consumer, Some(next));
        }
    }

    fn hear(&mut self, event: &Event) {
        match event {
            Event::Entered { consumer, delivery, .. } => self.enter(*consumer, delivery.message),
            Event::Returned { task, outcome, .. } => {
                if let Some(call) = self.tasks.remove(task) {
                    self.apply(&call, Some(outcome));
                }
            }
            Event::Completed { message, .. } => self.complete(*message),
            Event::Notified { .. } => {}
        }
    }

    /// The likeliest event, for an `await` that is yet to be run.
    fn suppose_event(&mut self) {
        let free = self.sessions.values().filter(|it| !it.in_callback);
        let completed = free.filter_map(|it| it.incomplete.first()).next().map(|it| it.0);
        let entered = self.idle_listeners().find_map(|id| Some((id, self.next(id)?)));
        if let Some(message) = completed {
            self.complete(message);
        } else if let Some((consumer, message)) = entered {
            self.enter(consumer, Some(message));
        } else if let Some((_, call)) = self.tasks.pop_first() {
            self.apply(&call, None);
        }
    }

    fn enter(&mut self, consumer: ConsumerId, message: Option<MessageId>) {
        if let Some(session) = self.session_id(consumer.into()) {
            self.sessions.entry(session).and_modify(|it| it.listening = Some(consumer));
        }
        self.receive(consumer, message);
    }

    fn complete(&mut self, message: MessageId) {
        for session in self.sessions.values_mut() {
            session.in_callback |= session.incomplete.contains(&(message, Callback::Holds));
            session.incomplete.retain(|it| it.0 != message);
        }
    }

    fn leave(&mut self, id: SessionId, throws: bool) {
        let Some(session) = self.sessions.get_mut(&id) else { return };
        if session.listening.take().is_none() {
            session.in_callback = false;
        } else if is_automatic(session.mode) && throws {
            self.roll_back(id);
        } else if is_automatic(session.mode) {
            self.take_work(id);
        }
    }
}
