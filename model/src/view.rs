//! What a generator may ask about the state, in order to choose its next call.

use crate::spec::state::*;
use crate::vocabulary::*;

/// What a consumer reads from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    Queue,
    NonDurable,
    Durable,
}

/// A durable or shared subscription that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubscriptionView {
    pub client_id: Option<ClientId>,
    pub name: SubscriptionName,
    pub topic: TopicId,
    pub selector: Option<String>,
    pub no_local: bool,
    pub shared: bool,
    pub durable: bool,
    pub active: bool,
}

impl SubscriptionView {
    /// The call that opens it as it is.
    pub fn open(&self, session: SessionId, consumer: ConsumerId) -> Call {
        let Self { name, topic, selector, no_local, shared, durable, .. } = self.clone();
        match shared {
            true => Call::CreateShared { session, consumer, topic, name, selector, durable },
            false => Call::CreateDurable {
                session,
                consumer,
                topic,
                name,
                selector,
                no_local,
                as_consumer: false,
            },
        }
    }
}

fn after(last: Option<u32>) -> u32 {
    last.map_or(1, |last| last.saturating_add(1))
}

impl State {
    /// Every connection so far, open or closed. Likewise the next three.
    pub fn connections(&self) -> impl Iterator<Item = ConnectionId> {
        self.connections.keys().copied()
    }

    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.sessions.keys().copied()
    }

    pub fn producers(&self) -> impl Iterator<Item = ProducerId> {
        self.producers.keys().copied()
    }

    pub fn consumers(&self) -> impl Iterator<Item = ConsumerId> {
        self.consumers.keys().copied()
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        (self.connections().map(Object::from))
            .chain(self.sessions().map(Object::from))
            .chain(self.producers().map(Object::from))
            .chain(self.consumers().map(Object::from))
            .chain(self.browsers.keys().map(|&id| id.into()))
    }

    /// A name that no connection has had. Likewise the others that begin with `next`.
    pub fn next_connection(&self) -> ConnectionId {
        ConnectionId(after(self.connections.last().map(|(id, _)| id.0)))
    }

    pub fn next_session(&self) -> SessionId {
        SessionId(after(self.sessions.last().map(|(id, _)| id.0)))
    }

    pub fn next_producer(&self) -> ProducerId {
        ProducerId(after(self.producers.last().map(|(id, _)| id.0)))
    }

    pub fn next_consumer(&self) -> ConsumerId {
        ConsumerId(after(self.consumers.last().map(|(id, _)| id.0)))
    }

    pub fn next_browser(&self) -> BrowserId {
        BrowserId(after(self.browsers.last().map(|(id, _)| id.0)))
    }

    pub fn next_draft(&self) -> DraftId {
        DraftId(after(self.drafts.last().map(|(id, _)| id.0)))
    }

    pub fn next_branch(&self) -> BranchId {
        BranchId(after(self.branches.last().map(|(id, _)| id.0)))
    }

    /// A name that no pending task has.
    pub fn next_task(&self) -> TaskId {
        TaskId(after(self.tasks.last().map(|(id, _)| id.0)))
    }

    pub fn next_message(&self) -> MessageId {
        MessageId(after(self.messages.last().map(|id| id.0)))
    }

    pub fn messages_sent(&self) -> usize {
        self.messages.count() as usize
    }

    /// The queues that have been sent to or read.
    pub fn queues(&self) -> impl Iterator<Item = QueueId> {
        self.stores.keys().filter_map(|id| match id {
            StoreId::Queue(Destination::Queue(queue)) => Some(*queue),
            _ => None,
        })
    }

    pub fn subscriptions(&self) -> impl Iterator<Item = SubscriptionView> {
        self.stores.keys().filter_map(|&id| self.subscription(id))
    }

    /// The named subscription that the consumer reads or used to read, if it still exists.
    pub fn subscription_of(&self, id: ConsumerId) -> Option<SubscriptionView> {
        self.subscription(self[id].store)
    }

    fn subscription(&self, id: StoreId) -> Option<SubscriptionView> {
        let definition = &self.stores.get(&id)?.definition;
        let Destination::Topic(topic) = definition.destination else { return None };
        let durable = if let StoreId::Durable(key) = id { Some(key) } else { None };
        let (client_id, name) = durable.or(definition.shared)?;
        Some(SubscriptionView {
            client_id,
            name,
            topic,
            selector: definition.filter.as_ref().map(|filter| filter.text.to_string()),
            no_local: definition.no_local,
            shared: definition.shared.is_some(),
            durable: durable.is_some(),
            active: self.is_active(id),
        })
    }

    /// The temporary destinations, each with whether it still exists.
    pub fn temporaries(&self) -> impl Iterator<Item = (Destination, bool)> {
        self.temporaries.iter().map(|(&id, it)| (id, it.deleted.is_none()))
    }

    pub fn api(&self, id: ConnectionId) -> Api {
        self[id].api
    }

    pub fn is_fragile(&self, id: ConnectionId) -> bool {
        self[id].fragile
    }

    /// The message that the consumer received last, with what it was sent with.
    pub fn last_received(&self, id: ConsumerId) -> Option<(MessageId, Option<Content>)> {
        let message = self[id].last_received.as_ref()?.message;
        Some((message, self.content_of(message)))
    }

    /// The consumer's destination, unless its subscription has ended.
    pub fn read_by(&self, id: ConsumerId) -> Option<Destination> {
        self.stores.get(&self[id].store).map(|store| store.destination())
    }

    /// Whether the object is open and fit for use.
    pub fn is_open(&self, object: impl Into<Object>) -> bool {
        let object = object.into();
        self.closure(object).is_none() && !self.was_refused(self.root_of(object))
    }

    fn was_refused(&self, id: ConnectionId) -> bool {
        self[id].identity == Identity::Refused
    }

    pub fn is_started(&self, id: ConnectionId) -> bool {
        self[id].is_started()
    }

    pub fn mode(&self, id: SessionId) -> SessionMode {
        self[id].mode
    }

    pub fn connection_behind(&self, id: SessionId) -> ConnectionId {
        self[id].connection
    }

    pub fn session_behind(&self, id: ConsumerId) -> SessionId {
        self[id].session
    }

    pub fn session_of_producer(&self, id: ProducerId) -> SessionId {
        self[id].session
    }

    pub fn producer_destination(&self, id: ProducerId) -> Option<Destination> {
        self[id].destination
    }

    pub fn source(&self, id: ConsumerId) -> Source {
        match self[id].store {
            StoreId::Queue(_) => Source::Queue,
            StoreId::NonDurable(_) => Source::NonDurable,
            StoreId::Durable(_) => Source::Durable,
        }
    }

    /// Whether a message may be waiting where this consumer reads, or used to read.
    pub fn has_backlog(&self, id: ConsumerId) -> bool {
        self.stores.get(&self[id].store).is_some_and(|store| !store.waiting.is_empty())
    }

    /// Whether a message waits for a listener of the call's connection, which is not started.
    pub fn holds_back_from_listener(&self, call: &Call) -> bool {
        let Some(connection) = call.subject().map(|it| self.root_of(it)) else { return false };
        let is_its = |&id: &ConsumerId| self.root_of(id.into()) == connection;
        !self.is_started(connection)
            && self.listeners().filter(is_its).any(|id| self.has_backlog(id))
    }

    /// Whether sends or receipts made through the object are still to be settled.
    pub fn has_work(&self, object: impl Into<Object>) -> bool {
        match object.into() {
            Object::Connection(id) => self
                .sessions()
                .any(|session| self[session].connection == id && self.has_work(session)),
            Object::Session(id) => {
                !(self[id].in_hand.is_empty() && self[id].uncommitted.is_empty())
            }
            Object::Producer(id) => !self[self[id].session].uncommitted.is_empty(),
            Object::Consumer(id) => self.has_in_hand(id),
            Object::Browser(_) => false,
        }
    }

    /// Every branch so far, with the session that started it.
    pub fn branches(&self) -> impl Iterator<Item = (BranchId, SessionId, Phase)> {
        self.branches.iter().map(|(&id, it)| (id, it.session, it.phase))
    }

    /// The time by which every delayed message is due.
    pub fn all_due_at(&self) -> u64 {
        self.messages
            .values()
            .filter_map(Message::delivery_time)
            .map(Span::latest)
            .max()
            .unwrap_or(0)
    }

    /// Whether anything is overdue, and neither cleared nor proven yet.
    pub fn has_suspicions(&self) -> bool {
        !self.suspicions.is_empty()
    }
}
