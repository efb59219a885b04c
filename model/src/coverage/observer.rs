//! The little that must be remembered of a trace to name the features of its next call.

use super::{Feature, Features};
use crate::Step;
use crate::selector::Expr;
use crate::vocabulary::*;
use std::collections::BTreeMap;
use std::sync::Arc;

/// All that the steps do.
pub fn features(steps: &[Step]) -> Features {
    let mut observer = Observer::default();
    steps.iter().fold(Features::empty(), |all, step| all | observer.observe(step))
}

/// Follows any steps, legal or not. It judges nothing, and passes over names that it does not know.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    pub(super) connections: BTreeMap<ConnectionId, Connection>,
    pub(super) sessions: BTreeMap<SessionId, Session>,
    pub(super) producers: BTreeMap<ProducerId, Producer>,
    /// Consumers and browsers.
    pub(super) readers: BTreeMap<Object, Reader>,
    pub(super) stores: BTreeMap<Source, Store>,
    pub(super) temporaries: BTreeMap<Destination, Temporary>,
    pub(super) messages: BTreeMap<MessageId, Message>,
    pub(super) drafts: BTreeMap<DraftId, Draft>,
    pub(super) branches: BTreeMap<BranchId, Branch>,
    /// The calls that were begun and have not returned.
    pub(super) tasks: BTreeMap<TaskId, Call>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Connection {
    pub api: Api,
    /// What every call on it or its children has. So too for the `traits` of other things.
    pub traits: Features,
    /// What has closed under it, which counts once it is used again.
    pub history: Features,
    pub client: Option<Client>,
    pub delivery: Flow,
    pub used: bool,
    pub closed: bool,
    pub broken: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Flow {
    #[default]
    NeverStarted,
    Started,
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Client {
    Set(ClientId),
    Administered(ConnectionId),
}

#[derive(Clone, Debug)]
pub(super) struct Session {
    pub connection: ConnectionId,
    pub mode: SessionMode,
    pub traits: Features,
    pub history: Features,
    pub auto_start: bool,
    pub closed: bool,
    pub work: Work,
    /// The consumer whose listener is running.
    pub listening: Option<ConsumerId>,
    pub sent_asynchronously: bool,
    /// Asynchronous sends whose callbacks have not been seen.
    pub incomplete: Vec<(MessageId, Callback)>,
    pub in_callback: bool,
}

/// What is unsettled in a session or a branch.
#[derive(Clone, Debug, Default)]
pub(super) struct Work {
    pub sends: Vec<MessageId>,
    pub receipts: Vec<(ConsumerId, MessageId)>,
}

#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub session: SessionId,
    pub work: Work,
    pub prepared: bool,
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Producer {
    pub session: SessionId,
    pub destination: Option<Destination>,
    pub settings: Settings,
    pub configured: bool,
    pub closed: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Reader {
    pub session: SessionId,
    pub source: Source,
    pub selector: Option<Arc<Expr>>,
    pub traits: Features,
    pub listener: bool,
    pub first: Option<MessageId>,
    pub last: Option<MessageId>,
    pub came_back_empty: bool,
    pub closed: bool,
}

/// Where a reader's messages wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Queue(Destination),
    Subscriber(Object),
    Named { client: Option<Client>, name: SubscriptionName, durable: bool },
}

#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    /// Absent for a queue.
    pub subscription: Option<Subscription>,
    /// What was sent and not yet received, whether or not a selector admits it.
    pub waiting: Vec<MessageId>,
    pub history: Features,
    pub ended: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Subscription {
    pub topic: Destination,
    pub text: Option<String>,
    pub selector: Option<Arc<Expr>>,
    pub no_local: bool,
    pub shared: bool,
    pub connection: ConnectionId,
}

#[derive(Clone, Debug)]
pub(super) struct Temporary {
    pub connection: ConnectionId,
    pub deleted: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Message {
    pub destination: Destination,
    pub content: Arc<Content>,
    pub given_back: bool,
}

/// A message object. Of a bytes body that it writes, only the length is right.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub kind: BodyKind,
    pub content: Content,
    pub is_stamp: bool,
    pub received: bool,
    pub sent: bool,
    pub cleared: bool,
    pub properties_read_only: bool,
    pub body_read_only: bool,
    /// In fields, or in bytes.
    pub position: usize,
    pub read_failed: bool,
}

impl Observer {
    /// What this step did. One with no outcome is taken to have succeeded.
    pub fn observe(&mut self, step: &Step) -> Features {
        let mut features = self.of_call(&step.call);
        if let Some(Outcome::Event(event)) = &step.outcome
            && let Event::Entered { consumer, .. } = **event
        {
            features |= self.traits(consumer.into());
        }
        self.apply(&step.call, step.outcome.as_ref());
        features
    }

    pub(super) fn session_id(&self, object: Object) -> Option<SessionId> {
        match object {
            Object::Connection(_) => None,
            Object::Session(session) => Some(session),
            Object::Producer(producer) => Some(self.producers.get(&producer)?.session),
            Object::Consumer(_) | Object::Browser(_) => Some(self.readers.get(&object)?.session),
        }
    }

    pub(super) fn session(&self, object: impl Into<Object>) -> Option<&Session> {
        self.sessions.get(&self.session_id(object.into())?)
    }

    pub(super) fn connection_id(&self, object: impl Into<Object>) -> Option<ConnectionId> {
        match object.into() {
            Object::Connection(connection) => Some(connection),
            child => Some(self.session(child)?.connection),
        }
    }

    pub(super) fn connection(&self, object: impl Into<Object>) -> Option<&Connection> {
        self.connections.get(&self.connection_id(object)?)
    }

    /// Whether the object is `parent`, or descends from it.
    pub(super) fn is_under(&self, object: impl Into<Object>, parent: Object) -> bool {
        let object = object.into();
        match parent {
            Object::Connection(connection) => self.connection_id(object) == Some(connection),
            Object::Session(session) => self.session_id(object) == Some(session),
            _ => object == parent,
        }
    }

    pub(super) fn is_closed(&self, object: Object) -> bool {
        match object {
            Object::Connection(id) => self.connections.get(&id).is_some_and(|it| it.closed),
            Object::Session(id) => self.sessions.get(&id).is_some_and(|it| it.closed),
            Object::Producer(id) => self.producers.get(&id).is_some_and(|it| it.closed),
            _ => self.readers.get(&object).is_some_and(|it| it.closed),
        }
    }

    /// What the object and its parents are.
    pub(super) fn traits(&self, object: Object) -> Features {
        let reader = self.readers.get(&object);
        self.connection(object).map(|it| it.traits).unwrap_or_default()
            | self.session(object).map(|it| it.traits).unwrap_or_default()
            | reader.map(|it| it.traits).unwrap_or_default()
            | super::when(reader.is_some_and(|it| it.listener), Feature::Listener)
    }

    pub(super) fn consumers_of(&self, source: Source) -> impl Iterator<Item = &Reader> {
        let reads = move |(id, it): &(&Object, &Reader)| {
            id.kind() == ObjectKind::Consumer && it.source == source && !it.closed
        };
        self.readers.iter().filter(reads).map(|(_, it)| it)
    }

    /// Those in sessions in which no listener is running.
    pub(super) fn idle_listeners(&self) -> impl Iterator<Item = ConsumerId> {
        self.readers.iter().filter_map(|(id, reader)| match *id {
            Object::Consumer(id) if reader.listener && self.session(id)?.listening.is_none() => {
                Some(id)
            }
            _ => None,
        })
    }

    pub(super) fn waiting(&self, source: Source) -> impl Iterator<Item = &Message> {
        let ids = self.stores.get(&source).into_iter().flat_map(|it| &it.waiting);
        ids.filter_map(|id| self.messages.get(id))
    }

    /// The stores that a message to this destination reaches.
    pub(super) fn stores_of(&self, to: Destination) -> impl Iterator<Item = (&Source, &Store)> {
        self.stores.iter().filter(move |(source, store)| match &store.subscription {
            Some(subscription) => subscription.topic == to && !store.ended,
            None => **source == Source::Queue(to),
        })
    }
}
