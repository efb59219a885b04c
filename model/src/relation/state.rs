//! What a client has made and done so far.

use super::Breach;
use super::provenance::{Aside, Event, Ground, Moment};
use super::store::{DurableKey, MessageCopy, Store, StoreId};
use crate::vocabulary::*;
use jms_specs::Rules;
use litemap::LiteMap;
use std::ops::{Index, IndexMut};

/// Everything that the steps so far have established.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub(super) connections: LiteMap<ConnectionId, Connection>,
    pub(super) sessions: LiteMap<SessionId, Session>,
    pub(super) producers: LiteMap<ProducerId, Producer>,
    pub(super) consumers: LiteMap<ConsumerId, Consumer>,
    pub(super) messages: LiteMap<MessageId, Message>,
    pub(super) stores: LiteMap<StoreId, Store>,
    /// A provider let two live connections have one client identifier.
    pub(super) contested: bool,
    /// Where each deleted durable subscription ended.
    pub(super) unsubscribed: Aside<Vec<(DurableKey, Event)>>,
    pub(super) suspicions: Aside<Vec<(Awaited, Breach)>>,
    pub(super) now: Aside<Moment>,
}

/// Something that is overdue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Awaited {
    Message(StoreId, MessageId),
    ClientId(ClientId),
    Subscription(DurableKey),
}

/// The close that ended an object: its own, or an ancestor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Closure {
    pub of: Object,
    pub event: Aside<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Connection {
    pub(super) started: bool,
    /// Something was done with it, so it is too late to set a client identifier.
    pub(super) used: bool,
    pub(super) identity: Identity,
    pub(super) closed: Option<Closure>,
    /// The step that last stopped or started it, which at first is the one that created it.
    pub(super) switched: Aside<Event>,
    pub(super) ever_started: Aside<bool>,
    /// A redundant start or stop came after that step.
    pub(super) switched_again: Aside<bool>,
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
    pub(super) created: Aside<Moment>,
    pub(super) default_mode: Aside<bool>,
    pub(super) ended_a_transaction: Aside<bool>,
    /// What it has acknowledged. A close or recovery is what would bring those messages back.
    pub(super) settled: Aside<Vec<(StoreId, Rules)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Receipt {
    pub store: StoreId,
    pub consumer: ConsumerId,
    pub copy: MessageCopy,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct UncommittedSend {
    pub message: MessageId,
    /// Subscriptions made since the send, which may get the message or not (L-12).
    pub newer_subscriptions: Vec<StoreId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Producer {
    pub(super) session: SessionId,
    pub(super) destination: Option<Destination>,
    pub(super) closed: Option<Closure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Consumer {
    pub(super) session: SessionId,
    pub(super) store: StoreId,
    pub(super) closed: Option<Closure>,
    pub(super) has_received: bool,
    pub(super) last_received: Aside<Option<Received>>,
    pub(super) created: Aside<Moment>,
    /// Rules that its next delivery will show to be kept, and its silence would put in doubt.
    pub(super) on_trial: Aside<Rules>,
}

/// The application's own copy of a message.
#[derive(Clone, Copy, Debug)]
pub(super) struct Received {
    pub message: MessageId,
    /// It came as it was sent.
    pub intact: bool,
    pub overwritten: bool,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub(super) producer: ProducerId,
    pub(super) session: SessionId,
    /// Absent if the send named none, and so had to be refused.
    pub(super) destination: Option<Destination>,
    pub(super) persistent: bool,
    /// The send may or may not have taken effect.
    pub(super) in_doubt: bool,
    pub(super) fate: Fate,
    pub(super) sent: Aside<Event>,
    /// Rules that its arrival will show to be kept.
    pub(super) on_trial: Aside<Rules>,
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
    messages[MessageId] -> Message;
    stores[StoreId] -> Store;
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
            Object::Browser(_) => None,
        }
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

    /// Whether another consumer could have reserved the store's messages (L-02). A closed one
    /// can, until its receipts are settled or undone.
    pub(super) fn has_rival(&self, consumer: ConsumerId) -> bool {
        self.consumers_on(self[consumer].store)
            .any(|(id, other)| id != consumer && (other.closed.is_none() || self.has_unsettled(id)))
    }

    pub(super) fn suspect(&mut self, awaited: Awaited, breach: Breach) {
        self.clear_suspicion(awaited);
        self.suspicions.push((awaited, breach));
    }

    pub(super) fn clear_suspicion(&mut self, awaited: Awaited) {
        self.suspicions.retain(|(other, _)| *other != awaited);
    }
}
