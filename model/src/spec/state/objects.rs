//! The objects that a client has made.

use super::*;
use crate::spec::message_object::MessageObject;
use jms_specs::Rule;

/// The close that ended an object: its own, or an ancestor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub of: Object,
    pub at: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Connection {
    pub(crate) state: ConnectionState,
    pub(crate) identity: Identity,
    /// Something was done with it, so it is too late to set a client identifier.
    pub(crate) used: bool,
    pub(crate) api: Api,
    /// It can be cut.
    pub(crate) fragile: bool,
    pub(crate) broken: Option<Breakage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConnectionState {
    /// Stopped, and never yet started.
    Created,
    Started,
    Stopped,
    Closed(Closure),
}

impl Connection {
    pub(crate) fn is_started(&self) -> bool {
        self.state == ConnectionState::Started
    }

    pub(crate) fn closed(&self) -> Option<Closure> {
        if let ConnectionState::Closed(closure) = self.state { Some(closure) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    Unset,
    Set(ClientId),
    Administered,
    /// Its claim was refused. What else the connection can still do is unspecified.
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Cut,
    Crash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Breakage {
    pub failure: Failure,
    pub at: u64,
    /// The reset is still to come, at a time that nobody knows.
    pub pending: bool,
    /// Its client reconnects, so it stays in use. Otherwise it takes one call, and then its close.
    pub mends: bool,
    /// A listener of it may be running, which its close would wait for.
    pub busy: bool,
    /// That one call has been made.
    pub tried: bool,
    /// A call has failed because of it.
    pub threw: bool,
    /// Its close failed too, so its client may take it for open.
    pub close_threw: bool,
    pub notified: bool,
    /// Its socket has been reset, and no notice came within the deadline.
    pub unannounced: bool,
}

impl Breakage {
    /// Whether the application has every reason to think that the connection works.
    pub fn is_hidden(self) -> bool {
        self.mends && !self.notified && !self.threw
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Session {
    pub(crate) connection: ConnectionId,
    pub(crate) mode: SessionMode,
    /// It was created with no mode.
    pub(crate) default_mode: bool,
    pub(crate) closed: Option<Closure>,
    /// Received, and neither acknowledged nor committed, oldest first.
    pub(crate) in_hand: Vec<Receipt>,
    /// Sent in the open transaction, oldest first.
    pub(crate) uncommitted: Vec<UncommittedSend>,
    /// The one message that a failure may bring back to an AUTO session (FAULT-005).
    pub(crate) last_consumed: Option<CopyId>,
    /// How many such messages may still come back: one for each failure.
    pub(crate) repeats: u32,
    /// Receipts of its open transactions that a failure has passed to another.
    pub(crate) forfeited: Vec<Receipt>,
    pub(crate) auto_start: bool,
    /// Only its listeners may use it (section 6.2.6).
    pub(crate) dedicated: bool,
    pub(crate) holding: Option<Holding>,
    /// Asynchronous sends whose callbacks have yet to be seen, oldest first.
    pub(crate) outstanding: Vec<(MessageId, Callback)>,
    /// The XA branch that its work now belongs to.
    pub(crate) branch: Option<BranchId>,
}

/// A copy that a session has in hand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Receipt {
    pub store: StoreId,
    pub consumer: ConsumerId,
    pub copy: MessageCopy,
    pub branch: Option<BranchId>,
}

impl Receipt {
    pub fn id(&self) -> CopyId {
        (self.store, self.copy.message)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UncommittedSend {
    pub message: MessageId,
    /// Subscriptions made since the send, which may get the message or not (L-12).
    pub newer_subscriptions: Vec<StoreId>,
    pub branch: Option<BranchId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Producer {
    pub(crate) session: SessionId,
    pub(crate) destination: Option<Destination>,
    pub(crate) settings: Settings,
    pub(crate) closed: Option<Closure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Consumer {
    pub(crate) session: SessionId,
    pub(crate) store: StoreId,
    pub(crate) closed: Option<Closure>,
    /// The selector that it was created with. A subscription applies it on entry instead.
    pub(crate) filter: Option<Filter>,
    pub(crate) shared: Option<Key>,
    pub(crate) listening: bool,
    pub(crate) has_listened: bool,
    pub(crate) has_received: bool,
    pub(crate) last_received: Option<Box<Received>>,
    /// For how long it has waited in vain, since its last delivery, for what is due.
    pub(crate) silence: u64,
    pub(crate) created: u64,
    /// With noLocal, how many messages had been sent when it was created.
    pub(crate) sent_before: Option<u32>,
    /// How many had been released by then, if any in its store was expedited.
    pub(crate) released_before: Option<u32>,
}

/// The application's own copy of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Received {
    pub message: MessageId,
    /// It came as it was sent.
    pub intact: bool,
    pub overwritten: bool,
    /// It has become a draft, or only its body was received.
    pub out_of_reach: bool,
    pub content: Option<Box<Content>>,
    pub headers: Option<Box<Headers>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Browser {
    pub(crate) session: SessionId,
    pub(crate) store: StoreId,
    pub(crate) filter: Option<Filter>,
    pub(crate) closed: Option<Closure>,
    pub(crate) created: u64,
    /// How many messages had been released by then.
    pub(crate) released_before: u32,
}

/// A message object in the application's hands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Draft {
    /// Absent once nobody can say what it holds.
    pub(crate) object: Option<MessageObject>,
    pub(crate) session: SessionId,
    pub(crate) received: Option<(ConsumerId, MessageId)>,
    pub(crate) last_sent: Option<MessageId>,
    /// It is a `JMSProducer`, which has only properties and headers.
    pub(crate) is_stamp: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Temporary {
    pub(crate) session: SessionId,
    pub(crate) name: Option<Value>,
    /// The rule that says that it is gone, and since when.
    pub(crate) deleted: Option<(Rule, u64)>,
}

/// How far an XA branch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Active,
    Suspended,
    Ended,
    Prepared,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    pub(crate) session: SessionId,
    pub(crate) phase: Phase,
    /// The broker has crashed since it was prepared.
    pub(crate) crashed: bool,
    /// The call on it that a failure left in doubt. After `End` or `Fail`, it can only be rolled back.
    pub(crate) failed: Option<XaAction>,
}
