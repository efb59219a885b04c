//! Which part of JMS each feature is about.

use jms_model::coverage::{Feature, Features, implied, particular, with_implied, without_implied};

#[derive(enumset::EnumSetType)]
enum Part {
    Api,
    Transactions,
    Acknowledgement,
    SeveralSources,
    Redelivery,
    RepeatedRedelivery,
    Topics,
    Temporaries,
    Browsing,
    Rivals,
    Listeners,
    WaysToReceive,
    AsynchronousSend,
    Flow,
    Failure,
    Load,
    Closing,
    QualityOfService,
    Foreign,
    BodyKind,
    Size,
    Header,
    ValueType,
    Accessor,
    Reuse,
    Selectors,
}

/// None for a feature that mostly sets the stage or looks at the result: a second connection, the
/// commit that releases a send, the close that gives a message back, the read that shows a body.
fn part(feature: Feature) -> Option<Part> {
    use Feature::*;
    Some(match feature {
        Context | QueueApi | TopicApi | BodyOnly | ProducerStamp => Part::Api,
        Transacted
        | Rollback
        | SeveralSendsInTransaction
        | SpanningTransaction
        | MixedTransaction
        | Xa
        | XaPrepare
        | XaCommit
        | XaRollback
        | XaRecover => Part::Transactions,
        ClientAck | DupsOk | DefaultSession | Acknowledge | Recover => Part::Acknowledgement,
        SeveralSources => Part::SeveralSources,
        Redelivery => Part::Redelivery,
        RepeatedRedelivery => Part::RepeatedRedelivery,
        Topic | Durable | DurableConsumer | Shared | Unsubscribe | NoLocal | LocalPublication
        | InactiveSubscription => Part::Topics,
        Temporary | TemporaryQueue | TemporaryTopic | Delete | SeveralTemporaries => {
            Part::Temporaries
        }
        Browser => Part::Browsing,
        RivalConsumers => Part::Rivals,
        Listener | ListenerThrows => Part::Listeners,
        ReceiveNoWait | ReceiveBody | BlockingReceive => Part::WaysToReceive,
        AsyncSend | SeveralAsyncSends => Part::AsynchronousSend,
        Stop | Restart | NotStarted | SendWhileStopped | ReceiveWhileStopped => Part::Flow,
        Cut | Crash => Part::Failure,
        Load => Part::Load,
        CallAfterClose => Part::Closing,
        NonPersistent | Priority | TimeToLive | DeliveryDelay | DisableId | DisableTimestamp => {
            Part::QualityOfService
        }
        ForeignMessage => Part::Foreign,
        NoBody | BytesBody | MapBody | StreamBody | ObjectBody => Part::BodyKind,
        LargeBody | DeepBacklog => Part::Size,
        CorrelationId | TypeHeader | ReplyTo | PriorityHeader | DeliveryModeHeader
        | TimestampHeader | ExpirationHeader | DeliveryTimeHeader | MessageIdHeader
        | RedeliveredHeader => Part::Header,
        // An int or a string is what shrinking leaves where any value will do.
        BooleanValue | ByteValue | ShortValue | ByteOrShortValue | CharValue | LongValue
        | FloatValue | DoubleValue | BytesValue | ListValue => Part::ValueType,
        SetProperty | ClearProperties | SetHeader | ClearBody | GetBody | IsBodyAssignableTo
        | BodyLength | GetSelector => Part::Accessor,
        Forwarded | MessageReused => Part::Reuse,
        Selector | IsNull | Division | SelectorOnMissingProperty => Part::Selectors,
        _ => return None,
    })
}

/// The features that come with whatever a trace must do to reach a failure and see it. They count
/// towards a trigger only if a trace is seen to pass without them.
pub fn scenery() -> Features {
    use Feature::*;
    let objects = ClientId | ClientIdReused | SiblingContext | LateStart | CallFromListener;
    let several = SeveralConnections | SeveralDestinations | SeveralSubscriptions | SeveralBranches;
    let closes = ConnectionClosed | SessionClosed | SessionEnded | ConsumerClosed | ProducerClosed;
    let means = UnidentifiedProducer | OtherConnectionsTemporary;
    let comparisons = Equals | NotEquals | Less | LessOrEqual | Greater | GreaterOrEqual;
    let conditions = And | Not | BooleanLiteral | StringLiteral;
    objects | several | closes | means | handling() | comparisons | conditions
}

/// The scenery that puts a value in, looks at it, or brackets a branch's work.
pub fn handling() -> Features {
    use Feature::*;
    let writes = SetPayload | SetItem | WriteField | Property | IntValue | StringValue;
    let reads = GetProperty | PropertyExists | PropertyNames | GetHeader | GetPayload | GetItem;
    let more_reads = ItemExists | MapNames | ReadField | ReadBytes | ReadPastEnd | ReadAgain;
    writes | reads | more_reads | ReceivedMessage | ProducerSetting | XaStart | XaEnd
}

/// A failure that needs a particular feature needs some handling too, but which is the choice of
/// its trace. With that in its trigger, the defect would be new again in the next trace.
pub fn without_handling(trigger: Features) -> Features {
    if particular(trigger).is_empty() { trigger } else { trigger - handling() }
}

/// What one load has and another lacks.
const STRAINS: Features = enumset::enum_set!(
    Feature::ParallelSenders
        | Feature::ParallelSessions
        | Feature::OldSession
        | Feature::LargeBatch
);

/// The features beside which a known trigger may well hide another defect.
pub fn distinguishing(features: Features) -> Features {
    particular(features) | (features & (STRAINS | Feature::Load))
}

/// The features that commonly fail for causes of their own, and so make no trace plainer.
pub fn corners(features: Features) -> Features {
    particular(features) | (features & EVERYDAY_CORNERS)
}

/// Almost any trace falls into these by the removal of a property or of a `start`.
pub const EVERYDAY_CORNERS: Features =
    enumset::enum_set!(Feature::SelectorOnMissingProperty | Feature::NotStarted);

/// The features that say what a trigger is about.
pub fn core(trigger: Features) -> Features {
    let trigger = without_implied(trigger);
    particular(trigger) | Features::from_iter(trigger.iter().filter(|&it| part(it).is_some()))
}

/// The core, less the session's mode and the calls that settle in it. One fault commonly shows in several.
pub fn core_in_any_mode(trigger: Features) -> Features {
    use Feature::*;
    core(trigger)
        - (ClientAck | Acknowledge | Recover | DupsOk | Transacted | Rollback | Redelivery)
}

/// The core, with the feature that stands for either of two in the place of each. What only one of
/// the two needs goes with it.
pub fn core_either_way(trigger: Features) -> Features {
    use Feature::*;
    let is_a_way = |&it: &Feature| !implied(it.into()).is_empty();
    let means = [(TemporaryTopic, Topic), (DeletedDestination, Delete)].into_iter();
    let means = means.filter(|it| trigger.contains(it.0)).map(|it| it.1);
    core(with_implied(trigger) - Features::from_iter(trigger.iter().filter(is_a_way).chain(means)))
}

/// Whether two defects are unlikely to share the trigger by chance: it has a particular feature,
/// or two parts of JMS meet in it, as when a transacted session browses.
pub fn is_specific(trigger: Features) -> bool {
    let parts: enumset::EnumSet<Part> = trigger.iter().filter_map(part).collect();
    // A redelivery always has a way that led to it.
    (parts - Part::Redelivery).len() > 1 || !particular(trigger).is_empty()
}

/// Those of a trigger's features that say what it is about, or else all of them.
pub fn telling(trigger: Features) -> Features {
    Some(core(trigger)).filter(|it| !it.is_empty()).unwrap_or(trigger)
}

/// A crash comes before all, since a trace without it needs no restart.
pub fn most_telling_first(trigger: Features) -> impl Iterator<Item = Feature> {
    let (crash, rest) = (trigger & Feature::Crash, trigger - Feature::Crash);
    let most = particular(rest) | (rest & STRAINS);
    let more = core(rest) | most;
    crash.iter().chain(most).chain(more - most).chain(rest - more)
}
