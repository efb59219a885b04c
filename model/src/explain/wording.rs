//! The words for symptoms and for what was allowed. They are for people: nothing reads them back.

use crate::spec::{Allowed, HeaderValue, JmsHeader, Operation, Symptom};
use crate::vocabulary::ObjectKind;
use humantime_serde::re::humantime::format_duration;
use std::fmt::{self, Display, Formatter};

/// In characters. A body may be megabytes long.
const LONGEST_ALLOWED: usize = 200;

fn made_on(kind: Option<ObjectKind>) -> String {
    kind.map(|kind| format!(" on a {kind}")).unwrap_or_default()
}

impl Display for Symptom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Symptom::*;
        let sentence: &str = match self {
            Threw { call, class } => &format!("{call} threw {class}"),
            WrongException { call, class } => &format!("{call} threw {class}"),
            BrokeConnection { call } => &format!("{call} threw, and its connection broke"),
            NotRefused { call } => &format!("{call} did not throw"),
            NotReturned { call, on } => &format!("{call}{} did not return in time", made_on(*on)),
            Missing(feature) => &format!("the provider lacks {feature}"),
            MissingCall { call } => &format!("the provider lacks {call}"),
            ClosedThrew(class) => &format!("a closed object threw {class}"),
            ClosedAnswered => "a closed object's getter, setter or factory method did not throw",
            NullTooSoon => "a receive gave null before its timeout",
            NullWithoutTimeout => "a receive with no time limit gave null",
            WrongMode => "a session reported the wrong mode",
            WrongSettings => "a producer's getters gave other than its settings",
            WrongAttribute(it) => &format!("{} gave a wrong result", <&str>::from(it)),
            WrongReply => "a requestor got something other than its reply",
            CountNotListed => "getJMSXPropertyNames omitted JMSXDeliveryCount",
            ClosedChildAnswered => "a closed producer or consumer did not throw",
            GetBodyLeftUnreset => "getBody did not leave a bytes body reset",
            ClientIdHeld => "a closed connection's client identifier stayed in use",
            SubscriptionHeld => "a closed connection's durable subscription stayed in use",
            TemporaryNameReused => "two temporary destinations had one name",
            NotDelivered => "a message did not arrive",
            NotRedelivered => "an unacknowledged message did not come back",
            DeliveredLate => "a message that was due came late",
            CommitVanished => "a commit in doubt left neither its sends nor its receipts",
            CommittedAnothersReceipt => {
                "a transaction committed although a message that it had received went to another"
            }
            AcknowledgedRepeated => "an acknowledged message was delivered again",
            HeldRepeated => "a message was delivered while an earlier delivery stood",
            LazyRepeated => "a DUPS_OK message was repeated for no visible cause",
            GivenToNamesakes => "two connections with one identifier were given the same message",
            UnsentDelivered => "a message arrived that the trace did not send",
            UncommittedDelivered => "an uncommitted send was delivered",
            WithdrawnDelivered => "a rolled-back or refused send was delivered",
            Misrouted => "a message arrived from another destination",
            OlderThanSubscription => "a subscription had a message older than itself",
            LocalDelivered => "a subscriber with noLocal got a local message",
            StoppedDelivered => "a stopped connection delivered a message",
            ClosedDelivered => "a closed consumer delivered a message",
            DeliveredEarly => "a message came before its delivery time",
            ExpiredDelivered => "a message came after it expired",
            LongExpiredDelivered => "a message came long after it expired",
            SelectorLetThrough => "a selector let through a message that does not match",
            SelectorWithheld => "a message that matches a selector did not arrive",
            SelectorRefused => "a valid selector was refused",
            BadSelectorAccepted => "a selector with bad syntax was accepted",
            ForeignSelectorAccepted => "a selector outside the standard syntax was accepted",
            BadSelectorThrew(class) => &format!("a bad selector gave {class}"),
            EmptySelectorNotNull => "a null or empty selector did not read back as null",
            RedeliveredUnmarked => "a redelivery was not marked",
            FirstDeliveryMarked => "a first delivery was marked as redelivered",
            CountAbsent => "a message had no int JMSXDeliveryCount",
            MarkedCountLow => "a marked message had a delivery count below 2",
            FirstCountWrong => "an unmarked first delivery had a count other than 1",
            CountNotRaised => "a redelivery did not raise the delivery count",
            Reordered => "first deliveries were out of send order",
            ProducersReordered => "two producers of one session were reordered",
            GivenBackReordered => {
                "a message that a consumer may have given back came after its successors"
            }
            PriorityIgnored => "a normal message came before an expedited one",
            FreshBeforeRecovered => "a fresh message came before a recovered one",
            RecoveredElsewhere => "a recovered message went to another session",
            HeaderWrong(header) => &format!("{header} was wrong"),
            HeaderChanged(header) => &format!("{header} changed on the way"),
            HeaderFilledIn(header) => &format!("{header} was filled in"),
            DeliveryTimeZero => "JMSDeliveryTime was 0 for a message with no delay",
            PropertyChanged => "a property arrived changed",
            PropertyDropped => "a property did not arrive",
            HeaderAmongProperties => "getPropertyNames listed a header",
            BodyChanged(kind) => &format!("a {kind} body arrived changed"),
            BodyKindChanged => "a message arrived with another kind of body",
            NullBecameValue => "a null in a body arrived as a value",
            Unreadable => "a received message could not be read",
            ChangedInHand => "a received message changed",
            AccessThrew(operation) => &format!("{operation} threw"),
            AccessWrongResult(operation) => &format!("{operation} gave a wrong result"),
            AccessWrongException(operation) => &format!("{operation} threw the wrong exception"),
            AccessNotRefused(operation) => &format!("{operation} did not throw"),
            NotCopied => "an array or object was not copied",
            BytesLaidOutWrongly => "a bytes body is laid out wrongly",
            FailedReadMoved => "a failed read moved the position",
            BodyWriteOnly => "a received or reset body was write-only",
            ResetIgnored => "reset had no effect",
            SendMadeReadOnly => "a send made the message read-only",
            ClearLeftProperty => "clearProperties left a property",
            ClearLeftPropertiesReadOnly => "clearProperties left the properties read-only",
            ClearTookBody => "clearProperties cleared the body",
            ClearLeftBody => "clearBody left the body",
            ClearLeftBodyReadOnly => "clearBody left the body read-only",
            ClearTookProperties => "clearBody cleared the properties",
            BrowsedUnsent => "a browser showed a message that was not sent to its queue",
            BrowsedUncommitted => "a browser showed an uncommitted send",
            BrowsedWithdrawn => "a browser showed a rolled-back or refused send",
            BrowsedEarly => "a browser showed a message before its delivery time",
            BrowsedExpired => "a browser showed a message after it expired",
            BrowsedAcknowledged => "a browser showed a message acknowledged long before",
            BrowsedTwice => "a browser showed a message twice",
            BrowsedOutOfOrder => "a browser showed messages out of send order",
            NotBrowsed => "a browser omitted a message",
            ClosedListenerEntered => "a closed consumer's listener was entered",
            RemovedListenerEntered => "a listener that was removed was entered",
            ListenersOverlapped => "two listener calls of one session overlapped",
            ListenerNotAwaited { call, on } => {
                &format!("{call} on a {on} returned while a listener ran")
            }
            CallbackNotAwaited { call } => &format!("{call} returned before a callback had"),
            NoCallback => "a send's callback did not come in time",
            CallbackOfSynchronousSend => "a synchronous send had a callback",
            CallbackOfRefusedSend => "a send that threw had a callback",
            CallbackRepeated => "a send had a second callback",
            CallbacksOverlapped => "two callbacks of one session overlapped",
            CallbacksReordered => "callbacks came out of send order",
            CallbackOnSendingThread => "a callback ran on the sending thread",
            CallbackBodyNotReset => "a bytes message reached its callback without a reset",
            SendFailed(class) => &format!("a valid send failed with {class}"),
            NoNotice => "a broken connection was not reported to its ExceptionListener",
            NoticesOverlapped => "two calls of one ExceptionListener overlapped",
            NoticeAlsoThrown => "an exception went both to a caller and to the ExceptionListener",
            WorkCalledReadOnly => "a branch with work was called read-only",
            PreparedNotListed => "recover omitted a prepared branch",
            UnpreparedListed => "recover listed a branch that is not prepared",
        };
        f.pad(sentence)
    }
}

impl Display for JmsHeader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "JMS{}", self.field())
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Operation::*;
        f.pad(match self {
            SetHeader => "setting a header",
            GetHeader => "reading a header",
            SetProperty => "setting a property",
            GetProperty => "reading a property",
            PropertyExists => "propertyExists",
            PropertyNames => "getPropertyNames",
            ClearProperties => "clearProperties",
            WriteBody => "writing a body",
            ReadBody => "reading a body",
            ClearBody => "clearBody",
            Reset => "reset",
            GetBody => "getBody",
            IsBodyAssignableTo => "isBodyAssignableTo",
            ReadEntry => "reading a map entry",
            ItemExists => "itemExists",
            MapNames => "getMapNames",
            BodyLength => "getBodyLength",
            ReadTyped => "a typed read of a bytes body",
            ReadBytes => "readBytes of a bytes body",
            ReadField => "reading a stream field",
            ReadFieldBytes => "readBytes of a stream",
            LeaveField => "moving on from a half-read field",
        })
    }
}

impl Display for Allowed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Allowed::*;
        let words: &str = match self {
            Return => "a normal return",
            Support => "what its JMS version requires",
            ReturnWithin(time) => &format!("a return within {}", format_duration(*time)),
            Exceptions(classes) => {
                &classes.iter().map(<&str>::from).collect::<Vec<_>>().join(" or ")
            }
            Null => "null",
            NullOrException => "null, or an exception",
            NullAfter(wait) => &format!("null after {wait} ms"),
            NullForAnother(wait) => &format!("null, for {wait} ms more"),
            Value(value) => &value.to_string(),
            Mode(mode) => mode.into(),
            Settings(settings) => &format!("{settings:?}"),
            SoundMetaData => "a name, a version, and a JMS version that agrees with its numbers",
            NewName => "a new name",
            VoteToCommit => "ok",
            BranchListed(id) => &format!("{id} among them"),
            BranchNotListed(id) => &format!("no {id}"),
            Waiting { first, more } => {
                let first: String = first.iter().map(|id| format!("{id} or ")).collect();
                &(first + if *more { "a later one or null" } else { "null" })
            }
            MessageWithin(id, time) => &format!("{id} within {}", format_duration(*time)),
            MessageOrNoEvent => "a message, or no event",
            SendsOrReceipts => "one or the other",
            NoRepeat => "no repeat",
            Without(id) => &format!("no {id}"),
            Listed(id) => &format!("{id} among them"),
            Once(id) => &format!("{id} once"),
            First(id) => &format!("{id} first"),
            Before(first, second) => &format!("{first} before {second}"),
            OnlyOn(id, session) => &format!("{id} on {session} only"),
            Marked(id) => &format!("{id} redelivered=true"),
            Unmarked(id) => &format!("{id} redelivered=false"),
            AnyCount => "a count",
            CountOfOne => "count=1",
            CountAbove(count) => &format!("a count above {count}"),
            Header(header, value) => &format!("{header} {value}"),
            // Any of them may be the one that changed, so none is cut off.
            Headers(headers) => return headers.fmt(f),
            AsSent(id) => &format!("{id} as it was sent"),
            AsLeft(id) => &format!("{id} as it was left"),
            AsWritten => "the body as it was written",
            ReadableBody => "a readable body",
            Body(body) => &body.to_string(),
            BodyKind(kind) => &format!("the body kind {kind}"),
            Payload(value) => &value.shown(),
            Field(number, value) => &format!("field {number} as {}", value.shown()),
            FieldCount(count) => &format!("{count} fields"),
            Entry(name, value) => &format!("the entry {name:?} as {}", value.shown()),
            NoEntry(name) => &format!("no entry {name:?}"),
            EntryNames(names) => &format!("the names {names:?}"),
            Property(name, value) => &format!("the property {name} as {}", value.shown()),
            NoProperty(name) => &format!("no {name}"),
            PropertyNames(names) => &format!("names that include {names:?}"),
            NoEvent => "no event",
            Completion => "onCompletion",
            CallbackOf(id) => &format!("the callback of {id}"),
            CallbackFirst => "the callback first",
            CallbackWithin(time) => &format!("a callback within {}", format_duration(*time)),
            AnotherThread => "another thread",
            NoticeWithin(time) => &format!("onException within {}", format_duration(*time)),
            OneNoticeAtATime => "one at a time",
            NoticeOrException => "only one of the two",
        };
        match words.char_indices().nth(LONGEST_ALLOWED) {
            Some((end, _)) => write!(f, "{}...", &words[..end]),
            None => f.pad(words),
        }
    }
}

impl Display for HeaderValue {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Text(text) => f.write_str(text),
            Self::Number(number) => write!(f, "{number}"),
            Self::Destination(destination) => write!(f, "{destination}"),
            Self::Mode { non_persistent: true } => f.write_str("NON_PERSISTENT"),
            Self::Mode { non_persistent: false } => f.write_str("PERSISTENT"),
            Self::NewId { or_null } => {
                write!(f, "{}a new \"ID:...\"", if *or_null { "null, or " } else { "" })
            }
            Self::Time { within, or_zero } => {
                let zero = if *or_zero { "0, or " } else { "" };
                write!(f, "{zero}from {} to {}", within.start(), within.end())
            }
        }
    }
}
