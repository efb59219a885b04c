use super::*;
use serde::{Deserialize, Serialize};
use serde_with::apply;

/// One call of the JMS API. A call that creates something gives it its name.
///
/// The connection's [`Api`] decides which Java method stands behind a call.
#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    bool => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(tag = "call", rename_all = "kebab-case", deny_unknown_fields)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Call {
    /// `ConnectionFactory.createConnection()`.
    Connect {
        connection: ConnectionId,
        /// Use a factory on which an administrator fixed a client identifier that nothing shares.
        administered: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        api: Api,
        /// Connect in such a way that a `cut` can break this connection and no other.
        fragile: bool,
    },
    /// Connects as a user that does not exist, starts, creates a session, and closes again.
    ConnectAsStranger {},
    /// Only creates a connection or context as that user, and closes it.
    ConnectOnlyAsStranger {
        #[serde(default, skip_serializing_if = "is_default")]
        api: Api,
        /// Use the overload of `createContext` that also takes a mode.
        with_mode: bool,
    },
    SetClientId {
        connection: ConnectionId,
        client_id: ClientId,
    },
    Start {
        connection: ConnectionId,
    },
    Stop {
        connection: ConnectionId,
    },
    Close {
        object: Object,
    },
    /// `createSession(transacted, mode)`, or `createSession()` if there is no `mode`.
    CreateSession {
        connection: ConnectionId,
        session: SessionId,
        mode: Option<SessionMode>,
        /// The mode argument of a transacted session, in place of `SESSION_TRANSACTED`.
        ignored_mode: Option<AcknowledgeMode>,
        /// Use `createSession(mode)`.
        mode_only: bool,
    },
    /// `Session.getAcknowledgeMode()`. Of an XA session: transacted if `getTransacted()`, else auto.
    GetMode {
        session: SessionId,
    },
    /// Calls a getter of an open object.
    Get {
        object: Object,
        attribute: Attribute,
    },
    /// Makes one call with an argument that is not valid, on objects that serve nothing else: a new
    /// context from the factory, or a new producer of the session on a new temporary queue.
    PassInvalid {
        session: SessionId,
        argument: InvalidArgument,
    },
    /// Sends the text `request` through a `QueueRequestor` or `TopicRequestor`, and closes that. A
    /// listener on a temporary destination answers `reply`, and the call gives the answer's text.
    /// Both have new sessions of the connection.
    Request {
        connection: ConnectionId,
    },
    /// `JMSContext.setAutoStart(on)`.
    SetAutoStart {
        session: SessionId,
        on: bool,
    },
    /// `createTemporaryQueue()` or `createTemporaryTopic()`. It gives the name, as a string value.
    CreateTemporary {
        session: SessionId,
        destination: Destination,
    },
    /// `delete()` on a temporary destination.
    Delete {
        destination: Destination,
    },
    CreateProducer {
        session: SessionId,
        producer: ProducerId,
        destination: Option<Destination>,
    },
    /// Calls one of the producer's setters.
    Configure {
        producer: ProducerId,
        set: Setting,
    },
    /// Calls all the producer's getters.
    GetSettings {
        producer: ProducerId,
    },
    /// With no `selector` and no `no_local`, this is the overload that takes neither.
    ///
    /// In a trace, a selector may hold `${m1.id}` or `${m1.timestamp}` for a header of an earlier
    /// send. A provider is given the selector with those filled in.
    CreateConsumer {
        session: SessionId,
        consumer: ConsumerId,
        destination: Destination,
        selector: Option<String>,
        no_local: bool,
    },
    /// `createDurableSubscriber`, or with `as_consumer` `createDurableConsumer`.
    CreateDurable {
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        name: SubscriptionName,
        selector: Option<String>,
        no_local: bool,
        as_consumer: bool,
    },
    /// `createSharedConsumer` or `createSharedDurableConsumer`.
    CreateShared {
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        name: SubscriptionName,
        selector: Option<String>,
        durable: bool,
    },
    /// `getMessageSelector()`, as a string value or null.
    GetSelector {
        consumer: ConsumerId,
    },
    Unsubscribe {
        session: SessionId,
        name: SubscriptionName,
    },
    CreateBrowser {
        session: SessionId,
        browser: BrowserId,
        destination: Destination,
        selector: Option<String>,
    },
    /// `getEnumeration()`, read to its end.
    Browse {
        browser: BrowserId,
    },
    Send(Sending),
    /// `receive(wait)`, in milliseconds. In a trace that is yet to be run, 0 leaves the wait to the
    /// model. A provider sees 0 only within a `begin`, where it means `receive(0)`.
    Receive {
        consumer: ConsumerId,
        #[serde(default, skip_serializing_if = "is_default")]
        wait: u64,
    },
    ReceiveNoWait {
        consumer: ConsumerId,
    },
    /// `receive()`, which is made only within a `begin`.
    ReceiveForEver {
        consumer: ConsumerId,
    },
    /// `JMSConsumer.receiveBody(class, wait)`, which gives a body or nothing.
    ReceiveBody {
        consumer: ConsumerId,
        class: BodyClass,
        #[serde(default, skip_serializing_if = "is_default")]
        wait: u64,
        /// Use a method that takes no timeout. The `wait` then only says how long that may take.
        untimed: Option<Untimed>,
    },
    /// `acknowledge()` on the message that the consumer received last, or on its `JMSContext`.
    Acknowledge {
        consumer: ConsumerId,
        /// Call it on the first message that the consumer ever received instead.
        first: bool,
    },
    /// Reads the message that the consumer received last once more.
    Read {
        consumer: ConsumerId,
    },
    /// Clears the body of the message that the consumer received last, and if it is a text message
    /// writes `overwritten`.
    Overwrite {
        consumer: ConsumerId,
    },
    /// Creates an empty message object, such as with `createMapMessage()`.
    CreateMessage {
        session: SessionId,
        draft: DraftId,
        kind: BodyKind,
    },
    /// Creates a `JMSProducer` that sends nothing. `access` reaches its properties and headers.
    CreateStamp {
        session: SessionId,
        draft: DraftId,
    },
    /// Names the message object that the consumer received last. This is no JMS call.
    Keep {
        consumer: ConsumerId,
        draft: DraftId,
    },
    /// Calls a method of a message object.
    Access {
        draft: DraftId,
        #[serde(rename = "do")]
        access: Box<Access>,
    },
    Recover {
        session: SessionId,
    },
    Commit {
        session: SessionId,
    },
    Rollback {
        session: SessionId,
    },
    /// Any other method, where it must throw: of an object whose session or connection is closed,
    /// or of a queue or topic session that the method does not suit.
    Invoke {
        object: Object,
        method: Method,
    },
    /// `setMessageListener`, with null if `remove`. The listener adds an [`Event::Entered`], and
    /// then *holds* inside `onMessage`, making the calls of `within` steps, until a `return`.
    SetListener {
        consumer: ConsumerId,
        remove: bool,
    },
    /// Makes a call on the thread of the session's listener or completion callback, which holds.
    Within {
        session: SessionId,
        #[serde(rename = "do")]
        inner: Box<Call>,
    },
    /// Lets the session's listener or callback return, or throw a `RuntimeException`.
    Return {
        session: SessionId,
        throws: bool,
    },
    /// Starts a call that may block, on a new thread or `within` a listener, and does not wait for
    /// it. Its end is an [`Event::Returned`].
    Begin {
        task: TaskId,
        within: Option<SessionId>,
        #[serde(rename = "do")]
        inner: Box<Call>,
    },
    /// Gives the lane's oldest [`Event`] that no `await` has given, or nothing if none comes within
    /// `wait` milliseconds. As in `receive`, 0 leaves the wait to the model.
    Await {
        #[serde(default, skip_serializing_if = "is_default")]
        wait: u64,
    },
    /// Resets the socket of a fragile connection. With `before_reply`, the connection's next
    /// request still reaches the broker, and the reset comes in place of the reply.
    Cut {
        connection: ConnectionId,
        before_reply: bool,
    },
    /// Nothing gets through a fragile connection, either way, until its socket is reset a little
    /// later. So it goes with a network that fails without a word, until a time-out notices.
    Silence {
        connection: ConnectionId,
    },
    /// The broker is killed and started again on the same store, which breaks every connection.
    Crash {},
    /// Likewise, but the broker is given the time to shut down in order.
    RestartBroker {},
    /// A call on the `XAResource` of an XA session.
    Xa {
        session: SessionId,
        action: XaAction,
        branch: BranchId,
    },
    /// `XAResource.recover`, as one whole scan. It gives this trace's branches and no others.
    XaRecover {
        session: SessionId,
    },
    /// Lets this many milliseconds pass.
    Pause {
        wait: u64,
    },
}

/// The plainest form of the calls that have options.
impl Call {
    pub fn connect(connection: ConnectionId) -> Self {
        Self::Connect { connection, administered: false, api: Api::Classic, fragile: false }
    }

    pub fn session(connection: ConnectionId, session: SessionId, mode: SessionMode) -> Self {
        Self::CreateSession {
            connection,
            session,
            mode: Some(mode),
            ignored_mode: None,
            mode_only: false,
        }
    }

    pub fn consumer(session: SessionId, consumer: ConsumerId, destination: Destination) -> Self {
        Self::CreateConsumer { session, consumer, destination, selector: None, no_local: false }
    }

    pub fn durable(
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        name: SubscriptionName,
    ) -> Self {
        let (selector, no_local, as_consumer) = (None, false, false);
        Self::CreateDurable { session, consumer, topic, name, selector, no_local, as_consumer }
    }

    pub fn send(producer: ProducerId, message: MessageId, to: Option<Destination>) -> Self {
        Self::Send(Sending { destination: to, ..Sending::new(producer, message) })
    }

    pub fn close(object: impl Into<Object>) -> Self {
        Self::Close { object: object.into() }
    }
}

impl Call {
    /// The call's name as traces spell it.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// The name of what is really called: the method, action or inner call, if there is one.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Invoke { method, .. } => method.into(),
            Self::Get { attribute, .. } => attribute.into(),
            Self::PassInvalid { argument, .. } => argument.as_java(),
            Self::Access { access, .. } => (&**access).into(),
            Self::Xa { action, .. } => action.into(),
            Self::Within { inner, .. } | Self::Begin { inner, .. } => inner.label(),
            _ => self.name(),
        }
    }

    /// The call itself, or the one that a `within` or `begin` makes.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Within { inner, .. } | Self::Begin { inner, .. } => inner.innermost(),
            _ => self,
        }
    }

    /// Whether it takes the broker down, and with it the connections of every trace.
    pub fn restarts_broker(&self) -> bool {
        matches!(self, Self::Crash {} | Self::RestartBroker {})
    }

    /// The milliseconds that the call may take by design. A `begin` itself returns at once.
    pub fn wait(&self) -> u64 {
        match *self {
            Self::Receive { wait, .. }
            | Self::ReceiveBody { wait, .. }
            | Self::Await { wait }
            | Self::Pause { wait } => wait,
            Self::Within { ref inner, .. } => inner.wait(),
            _ => 0,
        }
    }

    /// The call with another timeout, if it is a timed receive or an `await`.
    #[must_use]
    pub fn waiting(&self, change: impl FnOnce(u64) -> u64) -> Self {
        let mut call = self.clone();
        match &mut call {
            Self::Receive { wait, .. } | Self::ReceiveBody { wait, .. } | Self::Await { wait } => {
                *wait = change(*wait);
            }
            Self::Within { inner, .. } => **inner = inner.waiting(change),
            _ => {}
        }
        call
    }

    /// The object that the call is made on.
    #[inline]
    pub fn subject(&self) -> Option<Object> {
        match *self {
            Self::Connect { .. }
            | Self::ConnectAsStranger {}
            | Self::ConnectOnlyAsStranger { .. }
            | Self::Delete { .. }
            | Self::Access { .. }
            | Self::Await { .. }
            | Self::Crash {}
            | Self::RestartBroker {}
            | Self::Pause { .. } => None,
            Self::Within { ref inner, .. } | Self::Begin { ref inner, .. } => inner.subject(),
            Self::Close { object } | Self::Invoke { object, .. } | Self::Get { object, .. } => {
                Some(object)
            }
            Self::SetClientId { connection, .. }
            | Self::Start { connection }
            | Self::Stop { connection }
            | Self::Cut { connection, .. }
            | Self::Silence { connection }
            | Self::Request { connection }
            | Self::CreateSession { connection, .. } => Some(connection.into()),
            Self::GetMode { session }
            | Self::SetAutoStart { session, .. }
            | Self::CreateTemporary { session, .. }
            | Self::CreateProducer { session, .. }
            | Self::CreateConsumer { session, .. }
            | Self::CreateDurable { session, .. }
            | Self::CreateShared { session, .. }
            | Self::CreateBrowser { session, .. }
            | Self::CreateMessage { session, .. }
            | Self::CreateStamp { session, .. }
            | Self::PassInvalid { session, .. }
            | Self::Unsubscribe { session, .. }
            | Self::Recover { session }
            | Self::Commit { session }
            | Self::Rollback { session }
            | Self::Return { session, .. }
            | Self::Xa { session, .. }
            | Self::XaRecover { session } => Some(session.into()),
            Self::Send(Sending { producer, .. })
            | Self::Configure { producer, .. }
            | Self::GetSettings { producer } => Some(producer.into()),
            Self::Receive { consumer, .. }
            | Self::ReceiveNoWait { consumer }
            | Self::ReceiveForEver { consumer }
            | Self::ReceiveBody { consumer, .. }
            | Self::GetSelector { consumer }
            | Self::SetListener { consumer, .. }
            | Self::Acknowledge { consumer, .. }
            | Self::Read { consumer }
            | Self::Keep { consumer, .. }
            | Self::Overwrite { consumer } => Some(consumer.into()),
            Self::Browse { browser } => Some(browser.into()),
        }
    }

    /// The object that the call creates if it succeeds.
    pub fn creates(&self) -> Option<Object> {
        match *self.innermost() {
            Self::Connect { connection, .. } => Some(connection.into()),
            Self::CreateSession { session, .. } => Some(session.into()),
            Self::CreateProducer { producer, .. } => Some(producer.into()),
            Self::CreateConsumer { consumer, .. }
            | Self::CreateDurable { consumer, .. }
            | Self::CreateShared { consumer, .. } => Some(consumer.into()),
            Self::CreateBrowser { browser, .. } => Some(browser.into()),
            _ => None,
        }
    }

    /// The destinations that the call names, its message's `JMSReplyTo` included.
    pub fn destinations(&self) -> impl Iterator<Item = Destination> + use<> {
        let reply_to = |content: &Option<Box<Content>>| content.as_ref()?.reply_to;
        let named = match *self.innermost() {
            Self::CreateTemporary { destination, .. }
            | Self::Delete { destination }
            | Self::CreateConsumer { destination, .. }
            | Self::CreateBrowser { destination, .. } => [Some(destination), None, None],
            Self::CreateProducer { destination, .. } => [destination, None, None],
            Self::CreateDurable { topic, .. } | Self::CreateShared { topic, .. } => {
                [Some(topic.into()), None, None]
            }
            Self::Send(ref it) => [it.destination, reply_to(&it.content), reply_to(&it.stamp)],
            _ => [None; 3],
        };
        named.into_iter().flatten()
    }

    /// The selector that the call supplies.
    pub fn selector(&self) -> Option<&str> {
        match self.innermost() {
            Self::CreateConsumer { selector, .. }
            | Self::CreateDurable { selector, .. }
            | Self::CreateShared { selector, .. }
            | Self::CreateBrowser { selector, .. } => selector.as_deref(),
            _ => None,
        }
    }

    pub fn selector_mut(&mut self) -> Option<&mut Option<String>> {
        match self {
            Self::CreateConsumer { selector, .. }
            | Self::CreateDurable { selector, .. }
            | Self::CreateShared { selector, .. }
            | Self::CreateBrowser { selector, .. } => Some(selector),
            Self::Within { inner, .. } => inner.selector_mut(),
            _ => None,
        }
    }

    /// Whether the outcome is of a kind that this call can have at all.
    pub fn can_give(&self, outcome: &Outcome) -> bool {
        use Outcome::*;
        match (self, outcome) {
            (Self::Pause { .. }, _) => *outcome == Ok,
            (_, Unsupported(_) | Lacking(_) | Refused(_)) => true,
            (Self::Await { .. }, _) => matches!(outcome, Nothing | Event(_)),
            (
                Self::Begin { .. }
                | Self::Return { .. }
                | Self::Keep { .. }
                | Self::Cut { .. }
                | Self::Silence { .. }
                | Self::Crash {}
                | Self::RestartBroker {},
                _,
            ) => *outcome == Ok,
            (_, Threw(_) | Hung) => true,
            (Self::Within { inner, .. }, _) => inner.can_give(outcome),
            (
                Self::Receive { .. } | Self::ReceiveNoWait { .. } | Self::ReceiveForEver { .. },
                _,
            ) => {
                matches!(outcome, Nothing | Received(_))
            }
            (Self::ReceiveBody { .. }, _) => matches!(outcome, Nothing | Body(_)),
            (Self::Read { .. }, _) => matches!(outcome, Received(_)),
            (Self::GetMode { .. }, _) => matches!(outcome, Mode(_)),
            (Self::GetSettings { .. }, _) => matches!(outcome, Settings(_)),
            (Self::Get { attribute: Attribute::MetaData, .. }, _) => matches!(outcome, MetaData(_)),
            (Self::GetSelector { .. } | Self::Get { .. } | Self::Request { .. }, _) => {
                matches!(outcome, Value(_))
            }
            (Self::CreateTemporary { .. }, _) => matches!(outcome, Ok | Value(_)),
            (Self::Browse { .. }, _) => matches!(outcome, Browsed(_)),
            (Self::Send(_), _) => matches!(outcome, Ok | Sent(_)),
            (Self::Access { .. }, _) => {
                matches!(outcome, Ok | Nothing | Value(_) | Names(_) | Body(_))
            }
            (Self::Xa { action: XaAction::Prepare, .. }, _) => matches!(outcome, Ok | ReadOnly),
            (Self::XaRecover { .. }, _) => matches!(outcome, Branches(_)),
            _ => *outcome == Ok,
        }
    }
}
