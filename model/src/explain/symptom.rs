//! What reports make of a symptom: its key, its harm, and its likeness to others.

use super::Harm;
use crate::spec::{Operation, Symptom};

impl Symptom {
    /// A name for files and programs, which stays the same when the wording changes.
    pub fn key(&self) -> String {
        use Symptom::*;
        let name: &str = self.into();
        match self {
            Threw { call, class } | WrongException { call, class } => {
                format!("{name}:{call}:{class}")
            }
            NotReturned { call, on: Some(on) } | ListenerNotAwaited { call, on } => {
                format!("{name}:{call}:{on}")
            }
            NotRefused { call }
            | BrokeConnection { call }
            | NotReturned { call, on: None }
            | MissingCall { call }
            | CallbackNotAwaited { call } => format!("{name}:{call}"),
            ClosedThrew(class) | BadSelectorThrew(class) | SendFailed(class) => {
                format!("{name}:{class}")
            }
            HeaderWrong(header) | HeaderChanged(header) | HeaderFilledIn(header) => {
                format!("{name}:{header}")
            }
            WrongAttribute(it) => format!("{name}:{}", <&str>::from(it)),
            BodyChanged(kind) => format!("{name}:{kind}"),
            Missing(feature) => format!("{name}:{feature}"),
            AccessThrew(it)
            | AccessWrongResult(it)
            | AccessWrongException(it)
            | AccessNotRefused(it) => format!("{name}:{}", <&str>::from(it)),
            _ => name.to_owned(),
        }
    }

    pub fn harm(&self) -> Harm {
        use Symptom::*;
        match self {
            // It says nothing of what the message holds.
            AccessWrongResult(Operation::IsBodyAssignableTo) => Harm::Api,
            NotDelivered | NotRedelivered | CommitVanished | WorkCalledReadOnly
            | PreparedNotListed => Harm::Loss,
            AcknowledgedRepeated
            | HeldRepeated
            | LazyRepeated
            | GivenToNamesakes
            | CommittedAnothersReceipt => Harm::Duplicate,
            NotReturned { .. } | DeliveredLate | NoCallback | NoNotice => Harm::Stall,
            UnsentDelivered
            | UncommittedDelivered
            | WithdrawnDelivered
            | Misrouted
            | OlderThanSubscription
            | LocalDelivered
            | StoppedDelivered
            | ClosedDelivered
            | DeliveredEarly
            | ExpiredDelivered
            | LongExpiredDelivered
            | SelectorLetThrough
            | SelectorWithheld
            | RedeliveredUnmarked
            | FirstDeliveryMarked
            | CountAbsent
            | MarkedCountLow
            | FirstCountWrong
            | CountNotRaised
            | HeaderWrong(_)
            | HeaderChanged(_)
            | HeaderFilledIn(_)
            | DeliveryTimeZero
            | PropertyChanged
            | PropertyDropped
            | BodyChanged(_)
            | BodyKindChanged
            | NullBecameValue
            | Unreadable
            | ChangedInHand
            | AccessWrongResult(_)
            | NotCopied
            | BytesLaidOutWrongly
            | FailedReadMoved
            | ResetIgnored
            | GetBodyLeftUnreset
            | WrongReply
            | ClearLeftProperty
            | ClearTookBody
            | ClearLeftBody
            | ClearTookProperties
            | BrowsedUnsent
            | BrowsedUncommitted
            | BrowsedWithdrawn
            | BrowsedEarly
            | BrowsedExpired
            | BrowsedAcknowledged
            | BrowsedTwice
            | NotBrowsed
            | ClosedListenerEntered
            | RemovedListenerEntered
            | UnpreparedListed => Harm::WrongData,
            Reordered
            | ProducersReordered
            | GivenBackReordered
            | PriorityIgnored
            | FreshBeforeRecovered
            | RecoveredElsewhere
            | BrowsedOutOfOrder
            | ListenersOverlapped
            | ListenerNotAwaited { .. }
            | CallbackNotAwaited { .. }
            | CallbacksOverlapped
            | CallbacksReordered
            | NoticesOverlapped => Harm::Order,
            Missing(_) | MissingCall { .. } => Harm::Missing,
            Threw { .. }
            | BrokeConnection { .. }
            | WrongException { .. }
            | NotRefused { .. }
            | ClosedThrew(_)
            | ClosedAnswered
            | NullTooSoon
            | NullWithoutTimeout
            | WrongMode
            | WrongSettings
            | WrongAttribute(_)
            | CountNotListed
            | ClosedChildAnswered
            | ClientIdHeld
            | SubscriptionHeld
            | TemporaryNameReused
            | SelectorRefused
            | BadSelectorAccepted
            | ForeignSelectorAccepted
            | BadSelectorThrew(_)
            | EmptySelectorNotNull
            | HeaderAmongProperties
            | AccessThrew(_)
            | AccessWrongException(_)
            | AccessNotRefused(_)
            | BodyWriteOnly
            | SendMadeReadOnly
            | ClearLeftPropertiesReadOnly
            | ClearLeftBodyReadOnly
            | CallbackOfSynchronousSend
            | CallbackOfRefusedSend
            | CallbackRepeated
            | CallbackOnSendingThread
            | CallbackBodyNotReset
            | SendFailed(_)
            | NoticeAlsoThrown => Harm::Api,
        }
    }

    /// Whether shrinking may turn one into the other.
    pub fn is_like(&self, other: &Self) -> bool {
        use Symptom::*;
        let is_absence = |it: &Self| {
            matches!(it, NotDelivered | NotRedelivered | SelectorWithheld | DeliveredLate)
        };
        self == other || (is_absence(self) && is_absence(other))
    }
}
