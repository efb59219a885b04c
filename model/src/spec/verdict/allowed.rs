//! What a step could have done instead, as a value.

use super::JmsHeader;
use crate::vocabulary::*;
use std::ops::RangeInclusive;
use std::time::Duration;

/// The outcomes that would have kept the rule. Times are in milliseconds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allowed {
    // Of a call.
    Return,
    /// Whatever the call does where it is offered.
    Support,
    ReturnWithin(Duration),
    /// Any one of them.
    Exceptions(Vec<ExceptionClass>),
    Null,
    NullOrException,
    NullAfter(u64),
    NullForAnother(u64),
    Value(Value),
    Mode(SessionMode),
    Settings(Settings),
    SoundMetaData,
    NewName,
    VoteToCommit,
    BranchListed(BranchId),
    BranchNotListed(BranchId),

    // Of messages.
    /// One of the first that wait, a later one if there are `more`, or null.
    Waiting {
        first: Vec<MessageId>,
        more: bool,
    },
    MessageWithin(MessageId, Duration),
    MessageOrNoEvent,
    SendsOrReceipts,
    NoRepeat,
    Without(MessageId),
    Listed(MessageId),
    Once(MessageId),
    /// This message, ahead of the one that came.
    First(MessageId),
    Before(MessageId, MessageId),
    OnlyOn(MessageId, SessionId),

    // Of what a message holds.
    Marked(MessageId),
    Unmarked(MessageId),
    AnyCount,
    CountOfOne,
    CountAbove(i32),
    Header(JmsHeader, HeaderValue),
    Headers(Box<Headers>),
    AsSent(MessageId),
    AsLeft(MessageId),
    AsWritten,
    ReadableBody,
    Body(Body),
    BodyKind(BodyKind),
    Payload(Value),
    /// Counted from 1.
    Field(usize, Value),
    FieldCount(usize),
    Entry(String, Value),
    NoEntry(String),
    EntryNames(Vec<String>),
    Property(String, Value),
    NoProperty(String),
    /// These, and any that the provider adds.
    PropertyNames(Vec<String>),

    // Of events.
    NoEvent,
    Completion,
    CallbackOf(MessageId),
    CallbackFirst,
    CallbackWithin(Duration),
    AnotherThread,
    NoticeWithin(Duration),
    OneNoticeAtATime,
    NoticeOrException,
}

/// What a header may hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HeaderValue {
    Null,
    Text(String),
    Number(i64),
    Destination(Destination),
    Mode { non_persistent: bool },
    NewId { or_null: bool },
    Time { within: RangeInclusive<u64>, or_zero: bool },
}

impl Allowed {
    pub(crate) fn exception(class: ExceptionClass) -> Self {
        Self::Exceptions(vec![class])
    }

    /// The message that a breach with this alternative is about.
    pub(super) fn subject(&self) -> Option<MessageId> {
        use Allowed::*;
        match *self {
            MessageWithin(id, _)
            | Without(id)
            | Listed(id)
            | Once(id)
            | Before(id, _)
            | OnlyOn(id, _)
            | Marked(id)
            | Unmarked(id)
            | AsSent(id)
            | AsLeft(id) => Some(id),
            _ => None,
        }
    }
}
