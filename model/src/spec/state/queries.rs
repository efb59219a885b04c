//! How the objects stand to one another.

use super::*;

impl State {
    /// The object that made it, and whose close closes it.
    pub fn parent(&self, object: Object) -> Option<Object> {
        match object {
            Object::Session(id) => Some(self[id].connection.into()),
            _ => self.session_of(object).map(Object::from),
        }
    }

    /// The session that is or owns the object.
    #[inline]
    pub(crate) fn session_of(&self, object: Object) -> Option<SessionId> {
        match object {
            Object::Connection(_) => None,
            Object::Session(id) => Some(id),
            Object::Producer(id) => Some(self[id].session),
            Object::Consumer(id) => Some(self[id].session),
            Object::Browser(id) => Some(self[id].session),
        }
    }

    /// The connection that is or owns the object.
    #[inline]
    pub fn root_of(&self, object: Object) -> ConnectionId {
        match (object, self.session_of(object)) {
            (Object::Connection(id), _) => id,
            (_, session) => self[session.expect("all but a connection have a session")].connection,
        }
    }

    pub(crate) fn connection_of(&self, object: impl Into<Object>) -> &Connection {
        &self[self.root_of(object.into())]
    }

    /// Whether `inner` is the object, or one that closing the object closes.
    pub(crate) fn encloses(&self, object: Object, inner: impl Into<Object>) -> bool {
        std::iter::successors(Some(inner.into()), |&it| self.parent(it)).any(|it| it == object)
    }

    #[inline]
    pub(crate) fn closure(&self, object: Object) -> Option<Closure> {
        match object {
            Object::Connection(id) => self[id].closed(),
            Object::Session(id) => self[id].closed,
            Object::Producer(id) => self[id].closed,
            Object::Consumer(id) => self[id].closed,
            Object::Browser(id) => self[id].closed,
        }
    }

    pub fn is_closed(&self, object: impl Into<Object>) -> bool {
        self.closure(object.into()).is_some()
    }

    /// The close that decides this call's result, if there is one.
    pub(crate) fn closure_met_by(&self, call: &Call) -> Option<Closure> {
        match *call {
            // Messages stay usable, and acknowledgement belongs to the session.
            Call::Read { .. } | Call::Overwrite { .. } | Call::Keep { .. } => None,
            Call::Acknowledge { consumer, .. } => self[self[consumer].session].closed,
            _ => self.closure(call.subject()?),
        }
    }

    pub fn client_id(&self, id: ConnectionId) -> Option<ClientId> {
        if let Identity::Set(client_id) = self[id].identity { Some(client_id) } else { None }
    }

    /// The key of the subscription that the session means by this name.
    pub(crate) fn key(&self, session: SessionId, name: SubscriptionName) -> Key {
        (self.client_id(self[session].connection), name)
    }

    /// Whether it belongs to a `JMSContext`.
    pub(crate) fn is_simplified(&self, object: impl Into<Object>) -> bool {
        self.connection_of(object).api == Api::Simplified
    }

    pub(crate) fn is_broken(&self, object: impl Into<Object>) -> bool {
        self.connection_of(object).broken.is_some()
    }

    /// The connections that a failure broke for good, and that are still to be closed.
    pub fn broken(&self) -> impl Iterator<Item = ConnectionId> {
        let open = self.connections.iter().filter(|(_, it)| it.closed().is_none());
        open.filter(|(_, it)| it.broken.is_some_and(|it| !it.mends)).map(|(&id, _)| id)
    }

    /// Whether the object's connection has failed, and its client was to reconnect.
    pub fn is_reconnected(&self, object: impl Into<Object>) -> bool {
        self.connection_of(object).broken.is_some_and(|it| it.mends)
    }

    /// Whether a failure excuses the object from delivering and from answering. It does once it has
    /// been reported, and while a reconnect may be waiting for another session's listener.
    pub(crate) fn may_be_down(&self, object: impl Into<Object>) -> bool {
        let object = object.into();
        let (connection, own) = (self.root_of(object), self.session_of(object));
        let holds_up = |(id, _)| Some(id) != own && self[id].connection == connection;
        self[connection].broken.is_some_and(|it| !it.is_hidden() || self.holders().any(holds_up))
    }

    /// The failures of the connections that go on reading the store.
    pub(crate) fn failures_reading(&self, store: StoreId) -> impl Iterator<Item = Breakage> {
        self.readers(store).filter_map(|it| self.connection_of(it).broken).filter(|it| it.mends)
    }

    pub(crate) fn is_automatic(&self, session: SessionId) -> bool {
        matches!(self[session].mode, SessionMode::Auto | SessionMode::DupsOk)
    }

    pub(crate) fn sessions_of(&self, id: ConnectionId) -> impl Iterator<Item = SessionId> {
        self.sessions.iter().filter(move |(_, it)| it.connection == id).map(|(&id, _)| id)
    }

    pub(crate) fn open_sessions_of(&self, id: ConnectionId) -> Vec<SessionId> {
        self.sessions_of(id).filter(|&it| !self.is_closed(it)).collect()
    }

    pub(crate) fn open_consumers_of(&self, session: SessionId) -> Vec<ConsumerId> {
        let open = |it: &Consumer| it.session == session && it.closed.is_none();
        self.consumers.iter().filter(|(_, it)| open(it)).map(|(&id, _)| id).collect()
    }

    /// Open or closed.
    pub(crate) fn consumers_on(&self, store: StoreId) -> impl Iterator<Item = ConsumerId> {
        self.consumers.iter().filter(move |(_, it)| it.store == store).map(|(&id, _)| id)
    }

    pub(crate) fn readers(&self, store: StoreId) -> impl Iterator<Item = ConsumerId> {
        self.consumers_on(store).filter(|&it| self[it].closed.is_none())
    }

    pub(crate) fn is_active(&self, store: StoreId) -> bool {
        self.readers(store).next().is_some()
    }

    pub(crate) fn held_by(&self, session: SessionId) -> Vec<CopyId> {
        self[session].in_hand.iter().map(Receipt::id).collect()
    }

    /// Whether the consumer's session still holds something that the consumer received.
    pub(crate) fn has_in_hand(&self, consumer: ConsumerId) -> bool {
        self[self[consumer].session].in_hand.iter().any(|it| it.consumer == consumer)
    }

    /// The consumers that could have reserved the store's messages (L-02). A closed one can, until
    /// its receipts are acknowledged or given back.
    pub(crate) fn claimants(&self, store: StoreId) -> impl Iterator<Item = ConsumerId> {
        self.consumers_on(store).filter(|&it| self[it].closed.is_none() || self.has_in_hand(it))
    }

    pub(crate) fn rivals(&self, consumer: ConsumerId) -> impl Iterator<Item = ConsumerId> {
        self.claimants(self[consumer].store).filter(move |&it| it != consumer)
    }

    pub(crate) fn has_rival(&self, consumer: ConsumerId) -> bool {
        self.rivals(consumer).next().is_some()
    }

    /// The selector that the consumer or its subscription applies.
    pub(crate) fn filter_of(&self, id: ConsumerId) -> Option<&Filter> {
        self[id].filter.as_ref().or(self[self[id].store].definition.filter.as_ref())
    }

    /// The connection that made a temporary destination.
    pub fn owner_of(&self, destination: Destination) -> Option<ConnectionId> {
        Some(self[self.temporaries.get(&destination)?.session].connection)
    }

    pub(crate) fn is_deleted(&self, destination: Destination) -> bool {
        self.temporaries.get(&destination).is_some_and(|it| it.deleted.is_some())
    }

    pub(crate) fn goes_to_deleted(&self, id: MessageId) -> bool {
        self[id].destination.is_some_and(|it| self.is_deleted(it))
    }

    pub(crate) fn clear_suspicion(&mut self, awaited: Awaited) {
        self.suspicions.retain(|(other, _)| *other != awaited);
    }
}
