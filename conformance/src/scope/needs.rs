//! Which features cannot be had without which others.

use jms_model::coverage::Feature::{self, *};
use jms_model::coverage::{Features, implied};

/// The operators and literals of the selector language.
pub fn selector_syntax() -> Features {
    let comparisons = Equals | NotEquals | Less | LessOrEqual | Greater | GreaterOrEqual;
    let conditions = And | Or | Not | IsNull | Between | In | Like | Escape | BareBoolean;
    let arithmetic = Addition | Subtraction | Multiplication | Division | UnarySign;
    let literals = BooleanLiteral | StringLiteral | ApproximateLiteral | NegativeLiteral;
    let spellings = LongLiteral | SuffixedLiteral | ExponentLiteral | RadixLiteral;
    comparisons | conditions | arithmetic | literals | spellings | OddIdentifier
}

/// What a trace with the feature has for certain, one step removed.
fn direct(feature: Feature) -> Features {
    match feature {
        ReceiveBody | BodyOnly | ProducerStamp | SiblingContext | AutoStart => Context.into(),
        WrongBodyType | UntimedReceiveBody => ReceiveBody.into(),
        Requestor => Listener.into(),
        ConnectionConsumer => QueueApi.into(),
        CorrelationIdBytes => CorrelationId.into(),
        UnsignedRead => BytesBody.into(),
        XaJoin | XaFail | XaForget => Xa.into(),
        TopicApi | Durable | Shared | NoLocal | SeveralSubscriptions => Topic.into(),
        DurableConsumer | DurableWithoutClientId | InactiveSubscription => Durable.into(),
        SubscriptionSharingChanged | SubscriptionNameOfOtherKind => Durable | Shared,
        LocalPublication | SubscriptionNoLocalChanged => NoLocal.into(),
        UnknownSubscription => Unsubscribe.into(),
        LateClientId | ClientIdTaken | ClientIdReused => ClientId.into(),
        AdministeredIdReplaced => AdministeredId | ClientId,
        Restart | SendWhileStopped | ReceiveWhileStopped | SecondStop => Stop.into(),

        Xa | IgnoredMode | MixedTransaction | SeveralSendsInTransaction => Transacted.into(),
        CommitOfSends | CommitOfReceipts | RollbackOfSends => Transacted.into(),
        RollbackOfReceipts => Transacted | Redelivery,
        SpanningTransaction => SeveralSendsInTransaction | SeveralDestinations,
        RecoverInTransaction => Recover | Transacted,
        AcknowledgeInTransaction => Acknowledge | Transacted,
        RecoverOfReceipts => Recover | Redelivery,
        AcknowledgeAfterClose => Acknowledge | CallAfterClose,
        AcknowledgeSpansConsumers => Acknowledge | ClientAck,
        AcknowledgeEarlierMessage | AcknowledgeAfterEmptyReceive => Acknowledge.into(),
        XaStart | XaEnd | XaPrepare | XaCommit | XaOnePhase | XaRollback | XaRecover
        | XaSuspend | SeveralBranches | BranchOnOtherSession | ClosedWithBranch => Xa.into(),
        FailureWithPreparedBranch => XaPrepare.into(),
        SilentCut => Cut.into(),
        OrderlyRestart => Crash.into(),
        SendAfterFailure | ReceiveAfterFailure | SettleAfterFailure => CallAfterFailure.into(),
        FailureDuringListener => Listener.into(),
        FailureDuringReceive => BlockingReceive.into(),
        ParallelSenders | ParallelSessions | OldSession | LargeBatch => Load.into(),

        ListenerRemoved | ListenerThrows | CallFromListener | TwoListenersOnASession => {
            Listener.into()
        }
        ConsumerCloseDuringListener | SessionCloseDuringListener => Listener.into(),
        ConnectionCloseDuringListener | SessionEndDuringListener => Listener.into(),
        StopDuringListener => Listener | Stop,
        ListenerClosesOwnConsumer => CallFromListener | ConsumerCloseDuringListener,
        ListenerClosesOwnSession => CallFromListener | SessionCloseDuringListener,
        ListenerClosesOwnConnection => CallFromListener | ConnectionCloseDuringListener,
        ListenerEndsOwnSession => CallFromListener | SessionEndDuringListener,
        ListenerStopsOwnConnection => CallFromListener | StopDuringListener,
        HeldCallback | SeveralAsyncSends | CallFromCallback | CloseDuringAsyncSend
        | SyncAfterAsyncSend => AsyncSend.into(),
        SettleDuringAsyncSend => AsyncSend | Transacted,

        Backlog => SeveralMessages.into(),
        CallOnClosedConnection
        | CallOnClosedSession
        | CallOnClosedProducer
        | CallOnClosedConsumer
        | ReadAfterClose => CallAfterClose.into(),
        DeepBacklog => Backlog.into(),
        RepeatedRedelivery | ClosedWithReceipts | FailureWithReceipts => Redelivery.into(),
        Forwarded => ReceivedMessage.into(),
        ClearedMapSent => Forwarded | ClearBody | MapBody,
        ClearedBodySent => Forwarded | ClearBody,
        EmptyBytesBody | NullInBytesBody => BytesBody.into(),
        EmptyMapBody | NullItem | AbsentItem | EmptyItemName => MapBody.into(),
        EmptyStreamBody | NullField | ReadAfterFailedRead => StreamBody.into(),
        NullObjectBody => ObjectBody.into(),
        BadReadLength => ReadBytes.into(),
        NullProperty | GroupProperty | IllegalPropertyType => Property.into(),

        Escape => Like.into(),
        BareNot => Not.into(),
        IntegerDivision => Division.into(),
        SelectorOnMissingProperty
        | FloatArithmetic
        | SelectorOnUnlikeTypes
        | QuoteInLiteral
        | LowerCaseKeyword
        | OddWhitespace
        | InvalidSelector => Selector.into(),
        _ if selector_syntax().contains(feature) => Selector.into(),
        _ => Features::empty(),
    }
}

/// What goes without saying once these features are named.
pub fn needed_by(features: Features) -> Features {
    let next: Features = features.iter().map(direct).chain([implied(features)]).collect();
    if next.is_empty() { next } else { next | needed_by(next) }
}
