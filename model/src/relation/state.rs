//! What a client has made and done so far.

use super::Breach;
use super::blocking::Task;
use super::browser::Browser;
use super::doubt::Tie;
use super::draft::Draft;
use super::failure::Breakage;
use super::ledger::Ledger;
use super::listener::Holding;
use super::provenance::{Aside, Deed, Ground, Moment};
use super::selection::Filter;
use super::stall::Missed;
use super::store::{Key, MessageCopy, Store, StoreId};
use super::temporary::Temporary;
use super::timing::Span;
use super::xa::Branch;
use crate::vocabulary::*;
use jms_specs::Rules;
use litemap::LiteMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// Everything that the steps so far have established.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub(super) connections: LiteMap<ConnectionId, Connection>,
    pub(super) sessions: LiteMap<SessionId, Session>,
    pub(super) producers: LiteMap<ProducerId, Producer>,
    pub(super) consumers: LiteMap<ConsumerId, Consumer>,
    pub(super) browsers: LiteMap<BrowserId, Browser>,
    pub(super) messages: Ledger,
    pub(super) drafts: LiteMap<DraftId, Draft>,
    pub(super) stores: LiteMap<StoreId, Store>,
    pub(super) temporaries: LiteMap<Destination, Temporary>,
    pub(super) branches: LiteMap<BranchId, Branch>,
    /// The calls that were begun and have yet to be seen to end.
    pub(super) tasks: LiteMap<TaskId, Task>,
    /// Commits in doubt.
    pub(super) ties: Vec<Tie>,
    /// A provider let two live connections have one client identifier.
    pub(super) contested: bool,
    /// Where each deleted durable subscription ended.
    pub(super) unsubscribed: Aside<Vec<(Key, Deed)>>,
    pub(super) suspicions: Aside<Vec<(Awaited, Breach)>>,
    pub(super) missed: Aside<Option<Missed>>,
    /// For how many milliseconds `await` has waited in vain for a call to end or a callback.
    pub(super) idle: Aside<u64>,
    /// Rules that an `await` will show to be kept if no event comes.
    pub(super) no_event_shows: Aside<Rules>,
    pub(super) now: Aside<Moment>,
}

/// Something that is overdue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Awaited {
    Message(StoreId, MessageId),
    Listing(BrowserId),
    ClientId(ClientId),
    Subscription(Key),
    Task(TaskId),
    Callback(MessageId),
}

/// The close that ended an object: its own, or an ancestor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Closure {
    pub of: Object,
    pub event: Aside<Deed>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Connection {
    pub(super) api: Api,
    pub(super) fragile: bool,
    pub(super) broken: Option<Breakage>,
    pub(super) started: bool,
    /// Something was done with it, so it is too late to set a client identifier.
    pub(super) used: bool,
    pub(super) identity: Identity,
    pub(super) closed: Option<Closure>,
    /// The step that last stopped or started it, which at first is the one that created it.
    pub(super) switched: Aside<Deed>,
    pub(super) ever_started: Aside<bool>,
    /// A redundant start or stop came after that step.
    pub(super) switched_again: Aside<bool>,
    /// The step that closed one of its contexts for a second time.
    pub(super) context_closed_again: Aside<Option<Deed>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    #[default]
    Unset,
    Set(ClientId),
    Administered,
    /// Its claim was refused. What else the connection can still do is unspecified.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Session {
    pub(super) connection: ConnectionId,
    pub(super) mode: SessionMode,
    pub(super) closed: Option<Closure>,
    /// Consumed, and neither acknowledged nor committed, oldest first.
    pub(super) unsettled: Vec<Receipt>,
    /// Sent in the open transaction, oldest first.
    pub(super) uncommitted: Vec<UncommittedSend>,
    pub(super) auto_start: bool,
    /// Only its listeners may use it (section 6.2.6).
    pub(super) dedicated: bool,
    pub(super) holding: Option<Holding>,
    /// Asynchronous sends whose callbacks have yet to be seen, oldest first.
    pub(super) outstanding: Vec<(MessageId, Callback)>,
    /// The XA branch that its work now belongs to.
    pub(super) branch: Option<BranchId>,
    /// The one message that a failure may bring back to an AUTO session (FAULT-005).
    pub(super) last_consumed: Option<(StoreId, MessageId)>,
    pub(super) created: Aside<Moment>,
    pub(super) default_mode: Aside<bool>,
    /// What has happened in the open transaction that must not affect it.
    pub(super) transaction_amid: Aside<Rules>,
    pub(super) ended_a_transaction: Aside<bool>,
    /// What it has acknowledged. A close or recovery is what would bring those messages back.
    pub(super) settled: Aside<Vec<(StoreId, Rules)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Receipt {
    pub store: StoreId,
    pub consumer: ConsumerId,
    pub copy: MessageCopy,
    pub branch: Option<BranchId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct UncommittedSend {
    pub message: MessageId,
    /// Subscriptions made since the send, which may get the message or not (L-12).
    pub newer_subscriptions: Vec<StoreId>,
    pub branch: Option<BranchId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Producer {
    pub(super) session: SessionId,
    pub(super) destination: Option<Destination>,
    pub(super) settings: Settings,
    pub(super) closed: Option<Closure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Consumer {
    pub(super) session: SessionId,
    pub(super) store: StoreId,
    pub(super) closed: Option<Closure>,
    /// The selector that it was created with. A subscription applies it on entry instead.
    pub(super) filter: Option<Filter>,
    pub(super) shared: Option<Key>,
    pub(super) listening: bool,
    pub(super) has_listened: Aside<bool>,
    pub(super) has_received: bool,
    /// For how many milliseconds it has waited in vain, since its last delivery, for what is owed.
    pub(super) silence: Aside<u64>,
    pub(super) last_received: Aside<Option<Received>>,
    pub(super) created: Aside<Moment>,
    /// Rules that its next delivery will show to be kept, and its silence would put in doubt.
    pub(super) on_trial: Aside<Rules>,
}

/// The application's own copy of a message.
#[derive(Clone, Debug)]
pub(super) struct Received {
    pub message: MessageId,
    /// It came as it was sent.
    pub intact: bool,
    pub overwritten: bool,
    /// It has become a draft, or only its body was received.
    pub out_of_reach: bool,
    pub content: Option<Box<Content>>,
    pub headers: Option<Box<Headers>>,
    pub event: Deed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub(super) producer: ProducerId,
    pub(super) session: SessionId,
    /// Absent if the send named none, and so had to be refused.
    pub(super) destination: Option<Destination>,
    pub(super) persistent: bool,
    pub(super) asynchronous: bool,
    /// Absent for a plain message that takes every default.
    pub(super) detail: Option<Arc<Detail>>,
    /// The send may or may not have taken effect.
    pub(super) in_doubt: bool,
    pub(super) fate: Fate,
    pub(super) sent: Aside<Deed>,
    /// Rules that its arrival will show to be kept.
    pub(super) on_trial: Aside<Rules>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Detail {
    /// The producer's settings, with the send's own in their place.
    pub settings: Settings,
    /// When the send was made.
    pub span: Span,
    /// What it holds, with a body. Absent if that is not known.
    pub content: Option<Content>,
    pub headers: Option<Headers>,
    /// The rules behind the way in which its headers, and its content, were supplied.
    pub header_rules: Rules,
    pub content_rules: Rules,
}

impl Message {
    pub(super) fn settings(&self) -> Settings {
        let plain = Settings { non_persistent: !self.persistent, ..Settings::default() };
        self.detail.as_ref().map_or(plain, |detail| detail.settings)
    }

    pub(super) fn headers(&self) -> Option<&Headers> {
        self.detail.as_ref()?.headers.as_ref()
    }

    pub(super) fn is_grouped(&self) -> bool {
        let content = self.detail.as_ref().map(|detail| detail.content.as_ref());
        content.is_some_and(|it| it.is_none_or(|it| it.properties.contains_key("JMSXGroupID")))
    }

    pub(super) fn detail_mut(&mut self) -> Option<&mut Detail> {
        self.detail.as_mut().map(Arc::make_mut)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fate {
    Uncommitted,
    /// Sent, or committed, at this moment.
    Released(Aside<Moment>),
    /// Refused or rolled back.
    Destroyed(Aside<Ground>),
}

macro_rules! tables {
    ($($table:ident[$id:ty] -> $value:ty;)*) => {$(
        impl Index<$id> for State {
            type Output = $value;

            fn index(&self, id: $id) -> &$value {
                self.$table.get(&id).expect("an admitted call names only what exists")
            }
        }

        impl IndexMut<$id> for State {
            fn index_mut(&mut self, id: $id) -> &mut $value {
                self.$table.get_mut(&id).expect("an admitted call names only what exists")
            }
        }
    )*};
}

tables! {
    connections[ConnectionId] -> Connection;
    sessions[SessionId] -> Session;
    producers[ProducerId] -> Producer;
    consumers[ConsumerId] -> Consumer;
    stores[StoreId] -> Store;
    browsers[BrowserId] -> Browser;
    drafts[DraftId] -> Draft;
    temporaries[Destination] -> Temporary;
    branches[BranchId] -> Branch;
}

impl Index<MessageId> for State {
    type Output = Message;

    fn index(&self, id: MessageId) -> &Message {
        &self.messages[id]
    }
}

impl IndexMut<MessageId> for State {
    fn index_mut(&mut self, id: MessageId) -> &mut Message {
        &mut self.messages[id]
    }
}

impl State {
    pub(super) fn connection_of(&self, session: SessionId) -> &Connection {
        &self[self[session].connection]
    }

    pub(super) fn closure(&self, object: Object) -> Option<Closure> {
        match object {
            Object::Connection(id) => self[id].closed,
            Object::Session(id) => self[id].closed,
            Object::Producer(id) => self[id].closed,
            Object::Consumer(id) => self[id].closed,
            Object::Browser(id) => self[id].closed,
        }
    }

    /// The session that is or owns the object.
    pub(super) fn session_of(&self, object: Object) -> Option<SessionId> {
        match object {
            Object::Connection(_) => None,
            Object::Session(id) => Some(id),
            Object::Producer(id) => Some(self[id].session),
            Object::Consumer(id) => Some(self[id].session),
            Object::Browser(id) => Some(self[id].session),
        }
    }

    /// The connection that is or owns the object.
    pub fn root_of(&self, object: Object) -> ConnectionId {
        match (object, self.session_of(object)) {
            (Object::Connection(id), _) => id,
            (_, session) => self[session.expect("all but a connection have a session")].connection,
        }
    }

    /// Whether `inner` is the object, or one that closing the object closes.
    pub(super) fn encloses(&self, object: Object, inner: impl Into<Object>) -> bool {
        std::iter::successors(Some(inner.into()), |&it| self.parent(it)).any(|it| it == object)
    }

    pub(super) fn open_sessions_of(&self, connection: ConnectionId) -> Vec<SessionId> {
        let open = |it: &Session| it.connection == connection && it.closed.is_none();
        self.sessions.iter().filter(|(_, it)| open(it)).map(|(&id, _)| id).collect()
    }

    pub(super) fn consumers_on(
        &self,
        store: StoreId,
    ) -> impl Iterator<Item = (ConsumerId, &Consumer)> {
        self.consumers.iter().filter(move |(_, it)| it.store == store).map(|(&id, it)| (id, it))
    }

    pub(super) fn open_consumers_of(&self, session: SessionId) -> Vec<ConsumerId> {
        let open = |it: &Consumer| it.session == session && it.closed.is_none();
        self.consumers.iter().filter(|(_, it)| open(it)).map(|(&id, _)| id).collect()
    }

    /// Whether the consumer's session still holds something that the consumer received.
    pub(super) fn has_unsettled(&self, consumer: ConsumerId) -> bool {
        self[self[consumer].session].unsettled.iter().any(|it| it.consumer == consumer)
    }

    /// The other consumers that could have reserved the store's messages (L-02). A closed one
    /// can, until its receipts are settled or undone.
    pub(super) fn rivals(&self, consumer: ConsumerId) -> impl Iterator<Item = ConsumerId> {
        let holds = move |id, it: &Consumer| it.closed.is_none() || self.has_unsettled(id);
        (self.consumers_on(self[consumer].store))
            .filter(move |&(id, other)| id != consumer && holds(id, other))
            .map(|(id, _)| id)
    }

    pub(super) fn has_rival(&self, consumer: ConsumerId) -> bool {
        self.rivals(consumer).next().is_some()
    }

    pub(super) fn suspect(&mut self, awaited: Awaited, breach: Breach) {
        self.clear_suspicion(awaited);
        self.suspicions.push((awaited, breach));
    }

    pub(super) fn clear_suspicion(&mut self, awaited: Awaited) {
        self.suspicions.retain(|(other, _)| *other != awaited);
    }
}
