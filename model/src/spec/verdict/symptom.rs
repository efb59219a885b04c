//! What went wrong, as a value.

use crate::feature::Feature;
use crate::vocabulary::{Attribute, BodyKind, ExceptionClass, ObjectKind};

/// A call's [label](crate::vocabulary::Call::label).
type Label = &'static str;

/// What was seen to go wrong. It has no names or numbers, and none of the circumstances that led
/// to it: those are features of the trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Symptom {
    // Calls.
    /// A call that had to return.
    Threw {
        call: Label,
        class: ExceptionClass,
    },
    /// A call that had to return threw, and its connection was dead.
    BrokeConnection {
        call: Label,
    },
    /// A call that had to throw something else.
    WrongException {
        call: Label,
        class: ExceptionClass,
    },
    NotRefused {
        call: Label,
    },
    NotReturned {
        call: Label,
        on: Option<ObjectKind>,
    },
    Missing(Feature),
    /// A call that belongs to no larger feature.
    MissingCall {
        call: Label,
    },
    /// One wrong check usually lies behind many methods, so this and the next name none.
    ClosedThrew(ExceptionClass),
    ClosedAnswered,
    ClosedChildAnswered,
    NullTooSoon,
    NullWithoutTimeout,
    WrongMode,
    WrongSettings,
    WrongAttribute(Attribute),
    WrongReply,
    CountNotListed,
    ClientIdHeld,
    SubscriptionHeld,
    TemporaryNameReused,

    // Messages that had to come.
    NotDelivered,
    NotRedelivered,
    DeliveredLate,
    CommitVanished,

    // Messages that came again.
    AcknowledgedRepeated,
    HeldRepeated,
    LazyRepeated,
    GivenToNamesakes,
    CommittedAnothersReceipt,

    // Messages that must not have come.
    UnsentDelivered,
    UncommittedDelivered,
    WithdrawnDelivered,
    Misrouted,
    OlderThanSubscription,
    LocalDelivered,
    StoppedDelivered,
    ClosedDelivered,
    DeliveredEarly,
    ExpiredDelivered,
    LongExpiredDelivered,

    // Selectors.
    SelectorLetThrough,
    SelectorWithheld,
    SelectorRefused,
    BadSelectorAccepted,
    ForeignSelectorAccepted,
    BadSelectorThrew(ExceptionClass),
    EmptySelectorNotNull,

    // Marks and counts.
    RedeliveredUnmarked,
    FirstDeliveryMarked,
    CountAbsent,
    MarkedCountLow,
    FirstCountWrong,
    CountNotRaised,

    // Order.
    Reordered,
    ProducersReordered,
    GivenBackReordered,
    PriorityIgnored,
    FreshBeforeRecovered,
    RecoveredElsewhere,

    // What a message holds.
    /// As the send set it.
    HeaderWrong(JmsHeader),
    HeaderChanged(JmsHeader),
    HeaderFilledIn(JmsHeader),
    DeliveryTimeZero,
    PropertyChanged,
    PropertyDropped,
    HeaderAmongProperties,
    BodyChanged(BodyKind),
    BodyKindChanged,
    NullBecameValue,
    Unreadable,
    ChangedInHand,

    // The methods of a message object.
    AccessThrew(Operation),
    AccessWrongResult(Operation),
    AccessWrongException(Operation),
    AccessNotRefused(Operation),
    NotCopied,
    BytesLaidOutWrongly,
    FailedReadMoved,
    BodyWriteOnly,
    ResetIgnored,
    GetBodyLeftUnreset,
    SendMadeReadOnly,
    ClearLeftProperty,
    ClearLeftPropertiesReadOnly,
    ClearTookBody,
    ClearLeftBody,
    ClearLeftBodyReadOnly,
    ClearTookProperties,

    // Browsers.
    BrowsedUnsent,
    BrowsedUncommitted,
    BrowsedWithdrawn,
    BrowsedEarly,
    BrowsedExpired,
    BrowsedAcknowledged,
    BrowsedTwice,
    BrowsedOutOfOrder,
    NotBrowsed,

    // Listeners and callbacks.
    ClosedListenerEntered,
    RemovedListenerEntered,
    ListenersOverlapped,
    ListenerNotAwaited {
        call: Label,
        on: ObjectKind,
    },
    CallbackNotAwaited {
        call: Label,
    },
    NoCallback,
    CallbackOfSynchronousSend,
    CallbackOfRefusedSend,
    CallbackRepeated,
    CallbacksOverlapped,
    CallbacksReordered,
    CallbackOnSendingThread,
    CallbackBodyNotReset,
    SendFailed(ExceptionClass),
    NoNotice,
    NoticesOverlapped,
    NoticeAlsoThrown,

    // Distributed transactions.
    WorkCalledReadOnly,
    PreparedNotListed,
    UnpreparedListed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
pub enum JmsHeader {
    CorrelationID,
    DeliveryMode,
    DeliveryTime,
    Destination,
    Expiration,
    MessageID,
    Priority,
    ReplyTo,
    Timestamp,
    Type,
}

impl JmsHeader {
    /// Its name without the `JMS`.
    pub fn field(self) -> &'static str {
        self.into()
    }
}

/// Methods of a message object that do one job, such as all the getters of properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Operation {
    SetHeader,
    GetHeader,
    SetProperty,
    GetProperty,
    PropertyExists,
    PropertyNames,
    ClearProperties,
    WriteBody,
    ReadBody,
    ClearBody,
    Reset,
    GetBody,
    IsBodyAssignableTo,
    ReadEntry,
    ItemExists,
    MapNames,
    BodyLength,
    ReadTyped,
    ReadBytes,
    ReadField,
    ReadFieldBytes,
    LeaveField,
}
