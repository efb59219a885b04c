//! Every feature, with its sentence.
//!
//! The plainest use has none: the classic API, one started connection, AUTO_ACKNOWLEDGE sessions,
//! one queue, a producer with a destination, a PERSISTENT text message and timed receives.

use super::{Entry, FeatureKind};
use serde_with::{DeserializeFromStr, SerializeDisplay};

const EVERYDAY: bool = true;
const PARTICULAR: bool = false;

macro_rules! catalogue {
    ($($kind:ident $everyday:ident { $($name:ident = $sentence:literal;)* })*) => {
        /// A named thing that a trace does.
        #[derive(Debug, Hash, PartialOrd, Ord, enumset::EnumSetType)]
        #[derive(SerializeDisplay, DeserializeFromStr, schemars::JsonSchema)]
        #[derive(strum::Display, strum::IntoStaticStr)]
        #[enumset(serialize_repr = "list")]
        #[schemars(with = "String", extend("pattern" = "^[A-Za-z0-9-]+$"))]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Feature { $($($name,)*)* }

        static ENTRIES: &[Entry] = &[
            $($(Entry { kind: FeatureKind::$kind, everyday: $everyday, sentence: $sentence },)*)*
        ];
    };
}

impl Feature {
    pub(super) fn entry(self) -> &'static Entry {
        &ENTRIES[self as usize]
    }
}

catalogue! {
    Call EVERYDAY {
        Context = "The simplified API is used, through a JMSContext.";
        QueueApi = "QueueConnection and its children are used.";
        TopicApi = "TopicConnection and its children are used.";
        Xa = "An XAConnection is used.";
        ClientId = "A client identifier is set.";
        AdministeredId = "A connection has a client identifier that an administrator fixed.";
        Stop = "A connection is stopped.";
        DefaultSession = "A session or context is created with no mode.";
        Transacted = "A session is transacted.";
        ClientAck = "A session is in CLIENT_ACKNOWLEDGE.";
        DupsOk = "A session is in DUPS_OK_ACKNOWLEDGE.";
        GetMode = "A session is asked for its mode.";
        Commit = "A session commits.";
        Rollback = "A session rolls back.";
        Recover = "A session recovers.";
        Acknowledge = "`acknowledge` is called.";
        Topic = "A topic is used.";
        TemporaryQueue = "A temporary queue is used.";
        TemporaryTopic = "A temporary topic is used.";
        Temporary = "A temporary queue or topic is used.";
        Delete = "A temporary destination is deleted.";
        Durable = "A subscription is durable.";
        DurableConsumer = "`createDurableConsumer` is called.";
        Shared = "A subscription is shared.";
        Unsubscribe = "`unsubscribe` is called.";
        Browser = "A queue is browsed.";
        Listener = "A consumer has a message listener.";
        ReceiveNoWait = "`receiveNoWait` is called.";
        ReceiveBody = "`receiveBody` is called.";
        BlockingReceive = "A receive waits on a thread of its own.";
        GetSelector = "A consumer is asked for its selector.";
        Getter = "An open object is asked what it was created or set with.";
        GetSettings = "A producer is asked for its settings.";
        ProducerSetting = "One of a producer's setters is called.";
        AsyncSend = "A send is asynchronous.";
        BodyOnly = "A JMSProducer is given a body in place of a message.";
        ReadAgain = "A received message is read once more.";
        SetProperty = "A property is set on a message in hand.";
        GetProperty = "A property is read by its name.";
        PropertyExists = "`propertyExists` is called.";
        PropertyNames = "`getPropertyNames` is called.";
        ClearProperties = "`clearProperties` is called.";
        SetHeader = "A header is set on a message in hand.";
        GetHeader = "A header is read from a message in hand.";
        ClearBody = "`clearBody` is called.";
        SetPayload = "`setText` or `setObject` is called on a message in hand.";
        GetPayload = "`getText` or `getObject` is called on a message in hand.";
        SetItem = "A map entry is set on a message in hand.";
        GetItem = "A map entry is read by its name.";
        ItemExists = "`itemExists` is called.";
        MapNames = "`getMapNames` is called.";
        WriteField = "A value is written to a stream or bytes body in hand.";
        ReadField = "A typed value is read from a stream or bytes body.";
        ReadBytes = "`readBytes` is called.";
        BodyLength = "`getBodyLength` is called.";
        Reset = "A stream or bytes body is reset.";
        GetBody = "`getBody` is called.";
        IsBodyAssignableTo = "`isBodyAssignableTo` is called.";
        ConnectionAccessor = "A connection's identifier, metadata or exception listener is used.";
        MessageFactory = "A session is asked for a message where it must refuse.";
        DestinationFactory = "A session is asked for a destination where it must refuse.";
        ConsumerFactory = "A session is asked to browse or subscribe where it must refuse.";
        XaEnd = "A branch is ended.";
        XaPrepare = "A branch is prepared.";
        XaCommit = "A prepared branch is committed.";
        XaOnePhase = "A branch is committed in one phase.";
        XaRollback = "A branch is rolled back.";
        XaStart = "A branch is started.";
        XaRecover = "The prepared branches are listed.";
        Cut = "A connection's socket is reset.";
        Crash = "The broker goes down and is started again.";
        Load = "Sessions work side by side at full speed, each on a thread of its own.";
    }
    Call PARTICULAR {
        Stranger = "A user that does not exist logs in.";
        Requestor = "A QueueRequestor or TopicRequestor is used.";
        ConnectionConsumer = "A QueueConnection is asked for a topic's connection consumer.";
        UntimedReceiveBody = "`receiveBodyNoWait`, or `receiveBody` with no timeout, is called.";
        ByteRange = "A part of a byte array is written, by offset and length.";
        UnsignedRead = "`readUnsignedByte` or `readUnsignedShort` is called.";
        XaJoin = "An ended branch is joined.";
        XaFail = "A branch is ended with TMFAIL.";
        XaForget = "A branch that is over is forgotten.";
        AutoStart = "`setAutoStart` is called.";
        EndlessReceive = "A receive has no timeout.";
        ListenerRemoved = "A listener is set to null.";
        Overwrite = "The body of a received message is overwritten before it is settled.";
        XaSuspend = "A branch is suspended or resumed.";
        CutBeforeReply = "A socket is reset between a request and its reply.";
        SilentCut = "A socket lets nothing through for a while before it is reset.";
        OrderlyRestart = "The broker is shut down in order, and not killed.";
    }
    Argument EVERYDAY {
        UnidentifiedProducer = "A producer has no destination of its own.";
        NonPersistent = "The delivery mode is NON_PERSISTENT.";
        Priority = "A priority is given.";
        TimeToLive = "A time to live is given.";
        DeliveryDelay = "A delivery delay is given.";
        DisableId = "Message identifiers are disabled.";
        DisableTimestamp = "Timestamps are disabled.";
        ForeignMessage = "A message of another provider is sent.";
        ProducerStamp = "A JMSProducer has properties or headers of its own.";
        NoBody = "A message is a plain Message, with no body.";
        BytesBody = "A message is a BytesMessage.";
        MapBody = "A message is a MapMessage.";
        StreamBody = "A message is a StreamMessage.";
        ObjectBody = "A message is an ObjectMessage.";
        LargeBody = "A body or value has 10,000 bytes or more.";
        Property = "A message has a property.";
        CorrelationId = "JMSCorrelationID is used.";
        TypeHeader = "JMSType is used.";
        ReplyTo = "JMSReplyTo is used.";
        PriorityHeader = "JMSPriority is set, read or selected on.";
        DeliveryModeHeader = "JMSDeliveryMode is set, read or selected on.";
        TimestampHeader = "JMSTimestamp is set, read or selected on.";
        ExpirationHeader = "JMSExpiration is set or read.";
        DeliveryTimeHeader = "JMSDeliveryTime is set or read.";
        MessageIdHeader = "JMSMessageID is set, read or selected on.";
        RedeliveredHeader = "JMSRedelivered is set or read on a message in hand.";
        InvalidArgument = "A mode or priority is out of range, or a destination or message is null.";
        BooleanValue = "A value is a boolean.";
        ByteValue = "A value is a byte.";
        ShortValue = "A value is a short.";
        ByteOrShortValue = "A value is a byte or a short.";
        CharValue = "A value is a char.";
        IntValue = "A value is an int.";
        LongValue = "A value is a long.";
        FloatValue = "A value is a float.";
        DoubleValue = "A value is a double.";
        StringValue = "A property, entry or field is a string.";
        BytesValue = "An entry, field or object is a byte array.";
        ListValue = "A value is a list.";
        ObjectSetter = "A value is passed to a setter that takes any Object.";
        NoLocal = "A subscriber asks for noLocal.";
        Selector = "A selector is given.";
        Equals = "A selector has `=`.";
        NotEquals = "A selector has `<>`.";
        And = "A selector has AND.";
        Not = "A selector has NOT before a condition.";
        IsNull = "A selector has IS NULL or IS NOT NULL.";
        BooleanLiteral = "A selector has TRUE or FALSE.";
        StringLiteral = "A selector has a string.";
        ApproximateLiteral = "A selector has a number with a point.";
        NegativeLiteral = "A selector has a negative number.";
        Less = "A selector has `<`.";
        LessOrEqual = "A selector has `<=`.";
        Greater = "A selector has `>`.";
        GreaterOrEqual = "A selector has `>=`.";
        Division = "A selector divides.";
    }
    Argument PARTICULAR {
        IgnoredMode = "A transacted session is given an acknowledge mode.";
        ModeOnly = "A session is created by the method that takes only a mode.";
        LongSubscriptionName = "A subscription's name has 128 characters.";
        CorrelationIdBytes = "JMSCorrelationID is set or read as bytes.";
        NullCallback = "An asynchronous send is given null for its CompletionListener.";
        EmptyText = "A text message whose text is empty or null is sent.";
        EmptyBytesBody = "A BytesMessage with no bytes is sent or read.";
        EmptyMapBody = "A MapMessage with no entries is sent.";
        EmptyStreamBody = "A StreamMessage with no fields is sent.";
        NullObjectBody = "An ObjectMessage with no object is sent.";
        NullProperty = "A property is set to null.";
        NullHeader = "A header is set to null.";
        NullPayload = "A text or object in hand is set to null.";
        NullItem = "A map entry is null.";
        NullField = "Null is written to a stream body.";
        NullInBytesBody = "Null is written to a bytes body.";
        NonAsciiText = "A string has a character beyond ASCII, up to U+FFFF.";
        SupplementaryCharacter = "A string has a character beyond U+FFFF.";
        BeyondAscii = "A string has any character beyond ASCII.";
        NulCharacter = "A string has U+0000.";
        NonFiniteNumber = "A value is NaN or infinite.";
        NegativeZero = "A value is -0.0.";
        GroupProperty = "JMSXGroupID or JMSXGroupSeq is used.";
        EmptyPropertyName = "A property's name is empty or null.";
        EmptyItemName = "A map entry's name is empty or null.";
        IllegalPropertyType = "A property is given a value of a class that it cannot hold.";
        IllegalBodyType = "A map, stream or bytes body is given a class that it cannot hold.";
        BadReadLength = "`readBytes` is given a length that is negative or beyond its buffer.";
        EmptySelector = "A selector is the empty string.";
        InvalidSelector = "A selector is not valid.";
        Or = "A selector has OR.";
        BareNot = "A selector has NOT before a comparison, with no brackets.";
        Between = "A selector has BETWEEN.";
        In = "A selector has IN.";
        Like = "A selector has LIKE.";
        Escape = "A LIKE has an ESCAPE.";
        Addition = "A selector adds.";
        Subtraction = "A selector subtracts.";
        Multiplication = "A selector multiplies.";
        UnarySign = "A selector has a sign before something other than a number.";
        BareBoolean = "A selector uses a property as a condition.";
        LongLiteral = "A selector has a whole number with an `L`, or beyond 32 bits.";
        SuffixedLiteral = "A selector has a number that ends in `f` or `d`.";
        ExponentLiteral = "A selector has a number with an exponent.";
        RadixLiteral = "A selector has a hexadecimal or octal number.";
        QuoteInLiteral = "A selector's string has a doubled quote.";
        LowerCaseKeyword = "A selector has a keyword that is not in capitals.";
        OddWhitespace = "A selector has a tab, form feed or line end between tokens.";
        OddIdentifier = "A selector's identifier has a `$` or a letter beyond ASCII.";
    }
    Situation EVERYDAY {
        SeveralConnections = "Sessions are created on more than one connection.";
        SeveralDestinations = "Messages are sent to more than one destination.";
        SeveralMessages = "More than one message is sent.";
        Backlog = "A message is sent while an earlier one has yet to be received.";
        DeepBacklog = "A message is sent while a hundred others have yet to be received.";
        NotStarted = "A connection that was never started receives, or a message waits for its listener.";
        LateStart = "A connection is started when messages already wait for its consumers.";
        Restart = "A stopped connection is started again, by `start` or by a new JMSConsumer.";
        SendWhileStopped = "A stopped connection sends.";
        ReceiveWhileStopped = "A stopped connection receives, or a message waits for its listener.";
        SiblingContext = "A context is created from another.";
        ClientIdReused = "A client identifier is claimed after its holder has gone.";
        ConnectionClosed = "A connection closes, and what it used is used again or at stake.";
        SessionClosed = "A session closes, and what it used is used again or at stake.";
        SessionEnded = "A session closes, alone or with its connection, and what it used matters.";
        ConsumerClosed = "A consumer closes, and what it used is used again or at stake.";
        ProducerClosed = "A producer closes, and its session goes on.";
        CallAfterClose = "Something is used after its own close, or that of its parent.";
        ClosedWithReceipts = "A session or connection closes with receipts unsettled.";
        ClosedWithSends = "A session or connection closes with sends uncommitted.";
        FailureWithReceipts = "A cut or crash finds receipts unsettled.";
        FailureWithSends = "A cut or crash finds sends uncommitted.";
        CallAfterFailure = "A connection is used after a cut or crash.";
        SendAfterFailure = "A connection sends after a cut or crash.";
        ReceiveAfterFailure = "A connection receives after a cut or crash, or a message waits for its listener.";
        SettleAfterFailure = "A connection acknowledges, commits or makes an XA call after a cut or crash.";
        SecondFailure = "A connection that has reconnected fails again.";
        FailureDuringListener = "A cut or crash finds a listener running.";
        FailureDuringReceive = "A cut or crash finds a receive waiting.";
        ParallelSenders = "Under load, two sessions send at once.";
        ParallelSessions = "Under load, two sessions of one connection work at once.";
        OldSession = "Under load, a session makes a thousand calls or more.";
        LargeBatch = "Under load, a hundred messages or more are committed or acknowledged at once.";
        RivalConsumers = "A queue or shared subscription has two consumers at once.";
        SeveralSubscriptions = "A topic has more than one subscription.";
        InactiveSubscription = "A message is published to a subscription that has no consumer.";
        SubscriptionReopened = "A subscription is opened again as it was defined.";
        LocalPublication = "A noLocal subscriber's own connection or client publishes.";
        OtherConnectionsTemporary = "A connection sends to another's temporary destination.";
        SeveralTemporaries = "More than one temporary destination is created.";
        SeveralUnsettled = "A session has more than one receipt unsettled.";
        SeveralSources = "A session's unsettled receipts came through different consumers.";
        SeveralSendsInTransaction = "A transaction has more than one send.";
        SpanningTransaction = "A transaction sends to two destinations.";
        MixedTransaction = "A transaction both sends and receives.";
        CommitOfSends = "A transaction that has sends is committed.";
        CommitOfReceipts = "A transaction that has receipts is committed.";
        RollbackOfSends = "A transaction that has sends is rolled back.";
        RollbackOfReceipts = "A transaction that has receipts is rolled back.";
        RecoverOfReceipts = "A session that has receipts recovers.";
        Redelivery = "A received message is given back, in whatever way.";
        RepeatedRedelivery = "A message is given back for the second time.";
        SeveralBranches = "More than one branch is started.";
        ListenerThrows = "A listener throws.";
        CallFromListener = "A listener makes a call.";
        HeldCallback = "The callback of an asynchronous send takes its time.";
        SeveralAsyncSends = "A session makes more than one asynchronous send.";
        ReceivedMessage = "A received message is kept in hand.";
        Forwarded = "A received message is sent on.";
        MessageReused = "A message is changed or sent again after its send.";
        ReadPastEnd = "A stream or bytes body is read past its end.";
        ReadAsString = "A number or boolean is read as a string.";
        StringParsed = "A string is read as a number or boolean.";
        Widening = "A number is read as a wider type.";
        SelectorOnMissingProperty = "A selector names a property that a message lacks.";
    }
    Situation PARTICULAR {
        SecondStart = "A started connection is started.";
        SecondStop = "A stopped connection is stopped.";
        LateClientId = "A client identifier is set on a connection that is in use.";
        AdministeredIdReplaced = "A client identifier is set over an administered one.";
        ClientIdTaken = "A client identifier is claimed while another connection has it.";
        ConnectionClosedTwice = "A closed connection is closed.";
        SessionClosedTwice = "A closed session or context is closed.";
        ChildClosedTwice = "A closed producer, consumer or browser is closed.";
        CallOnClosedConnection = "A closed connection, or a child of one, is used.";
        CallOnClosedSession = "A closed session or context, or a child of one, is used.";
        CallOnClosedProducer = "A producer that was closed on its own is used.";
        CallOnClosedConsumer = "A consumer or browser that was closed on its own is used.";
        AcknowledgeAfterClose = "`acknowledge` is called once the session has closed.";
        ReadAfterClose = "A message is read once its session has closed, or another thread is closing it.";
        ConsumerClosedWithReceipts = "A consumer closes while its receipts are unsettled.";
        WrongDomain = "A QueueSession is used for topics, or a TopicSession for queues.";
        DestinationOverridden = "A producer that has a destination is given one to send to.";
        DestinationMissing = "A producer that has no destination is given none to send to.";
        OtherProducerConfigured = "A producer is used after another of its session was configured.";
        CommitWithoutTransaction = "A session with no local transaction commits or rolls back.";
        RecoverInTransaction = "A transacted session recovers.";
        AcknowledgeInTransaction = "`acknowledge` is called in a transacted session.";
        AcknowledgeEarlierMessage = "`acknowledge` is called on a message that is not the latest.";
        AcknowledgeSpansConsumers = "`acknowledge` covers what another consumer of the session received.";
        AcknowledgeAfterEmptyReceive = "`acknowledge` follows a receive that gave null.";
        BranchOnOtherSession = "A branch is completed through another session while its own is open.";
        ClosedWithBranch = "A session or connection closes before its branch is complete.";
        FailureWithPreparedBranch = "A cut or crash finds a branch prepared.";
        DurableWithoutClientId = "A connection with no client identifier subscribes, unshared.";
        SubscriptionInUse = "A subscription that has a consumer is claimed, changed or deleted.";
        SubscriptionTopicChanged = "A subscription is opened on another topic.";
        SubscriptionSelectorChanged = "A subscription is opened with another selector.";
        SubscriptionNoLocalChanged = "A subscription is opened with another noLocal.";
        SubscriptionSharingChanged = "A durable subscription is opened as shared and as unshared.";
        SubscriptionRecreated = "A subscription is created again after it ended.";
        SubscriptionNameOfOtherClient = "Two clients use one subscription name.";
        SubscriptionNameOfOtherKind = "A durable and a non-durable subscription have one name.";
        UnknownSubscription = "`unsubscribe` names no subscription.";
        ForeignTemporaryConsumer = "A connection consumes from another's temporary destination.";
        DeletedDestination = "A temporary destination is used after it was deleted.";
        OrphanedDestination = "A temporary destination is used after its connection has gone.";
        EndedDestination = "A temporary destination is used after it was deleted or its connection has gone.";
        DeleteInUse = "A temporary destination that has a consumer is deleted.";
        TwoListenersOnASession = "Two consumers of one session have listeners.";
        ListenerClosesOwnConsumer = "A listener closes its own consumer.";
        ListenerClosesOwnSession = "A listener closes its own session or context.";
        ListenerClosesOwnConnection = "A listener closes its own connection.";
        ListenerEndsOwnSession = "A listener closes its own session, alone or with its connection.";
        ListenerStopsOwnConnection = "A listener stops its own connection.";
        StopDuringListener = "A connection is stopped while one of its listeners runs.";
        ConsumerCloseDuringListener = "A consumer is closed while its listener runs.";
        SessionCloseDuringListener = "A session is closed while its listener runs.";
        ConnectionCloseDuringListener = "A connection is closed while one of its listeners runs.";
        SessionEndDuringListener = "A session is closed while its listener runs, alone or with its connection.";
        CloseDuringReceive = "A consumer, session or connection is closed while a receive waits.";
        CallFromCallback = "The callback of an asynchronous send makes a call.";
        CloseDuringAsyncSend = "Something is closed before an asynchronous send is complete.";
        SettleDuringAsyncSend = "A transaction ends before an asynchronous send is complete.";
        SyncAfterAsyncSend = "A synchronous send follows an asynchronous one.";
        WrongBodyType = "`receiveBody` asks for a class that a waiting message cannot give.";
        UnassignableBody = "A message in hand is asked about a class that its body is not.";
        ClearedMapSent = "A received MapMessage is cleared and sent on.";
        ClearedBodySent = "A received message of another kind is cleared and sent on.";
        ReadOnlyPropertiesWritten = "A property is set on a received message that is not cleared.";
        ReadOnlyBodyWritten = "A body is written while it is read-only.";
        WriteOnlyBodyRead = "A stream or bytes body is read while it is write-only.";
        ReadAfterFailedRead = "A stream body is read after a read that had to fail.";
        AbsentProperty = "A property that was never set is read.";
        AbsentItem = "A map entry that was never set is read.";
        UnparsableString = "A string is read as a number that it does not spell.";
        ForbiddenPropertyConversion = "A property is read as a type that it cannot become.";
        ForbiddenBodyConversion = "An entry or field is read as a type that it cannot become.";
        IntegerDivision = "A selector divides one whole number by another.";
        FloatArithmetic = "A selector computes with a float, and not with a double.";
        SelectorOnUnlikeTypes = "A selector compares or computes with values of unlike types.";
    }
}
