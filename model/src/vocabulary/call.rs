use super::*;
use serde::{Deserialize, Serialize};

/// One call of the JMS API. A call that creates something gives it its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "call", rename_all = "kebab-case", deny_unknown_fields)]
#[strum(serialize_all = "kebab-case")]
pub enum Call {
    /// `ConnectionFactory.createConnection()`.
    Connect {
        connection: ConnectionId,
        /// Use a factory on which an administrator fixed a client identifier that nothing shares.
        #[serde(default, skip_serializing_if = "is_default")]
        administered: bool,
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
        #[serde(default, skip_serializing_if = "is_default")]
        mode: Option<SessionMode>,
        /// The mode argument of a transacted session, in place of `SESSION_TRANSACTED`.
        #[serde(default, skip_serializing_if = "is_default")]
        ignored_mode: Option<AcknowledgeMode>,
    },
    /// `Session.getAcknowledgeMode()`.
    GetMode {
        session: SessionId,
    },
    CreateProducer {
        session: SessionId,
        producer: ProducerId,
        #[serde(default, skip_serializing_if = "is_default")]
        destination: Option<Destination>,
    },
    CreateConsumer {
        session: SessionId,
        consumer: ConsumerId,
        destination: Destination,
    },
    /// `Session.createDurableSubscriber(topic, name)`.
    CreateDurable {
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        name: SubscriptionName,
    },
    Unsubscribe {
        session: SessionId,
        name: SubscriptionName,
    },
    /// Sends a text message whose text is the message's name.
    Send {
        producer: ProducerId,
        message: MessageId,
        /// Selects the overload of `send` that names a destination.
        #[serde(default, skip_serializing_if = "is_default")]
        destination: Option<Destination>,
        #[serde(default, skip_serializing_if = "is_default")]
        non_persistent: bool,
    },
    /// `receive(wait)`, in milliseconds. A provider never sees 0: in a trace that is yet to be
    /// run it leaves the wait to the model.
    Receive {
        consumer: ConsumerId,
        #[serde(default, skip_serializing_if = "is_default")]
        wait: u64,
    },
    ReceiveNoWait {
        consumer: ConsumerId,
    },
    /// `acknowledge()` on the message that the consumer received last.
    Acknowledge {
        consumer: ConsumerId,
        /// Call it on the first message that the consumer ever received instead.
        #[serde(default, skip_serializing_if = "is_default")]
        first: bool,
    },
    /// Reads the message that the consumer received last once more.
    Read {
        consumer: ConsumerId,
    },
    /// Clears the body of the message that the consumer received last, and writes `overwritten`.
    Overwrite {
        consumer: ConsumerId,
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
    /// Any other method of an object whose session or connection is closed.
    Invoke {
        object: Object,
        method: Method,
    },
    /// Lets this many milliseconds pass.
    Pause {
        wait: u64,
    },
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SessionMode {
    Auto,
    Client,
    DupsOk,
    Transacted,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AcknowledgeMode {
    Auto,
    Client,
    DupsOk,
}

impl Call {
    /// The call's name as traces spell it.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// The call's name, or for `invoke` the method's.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Invoke { method, .. } => method.into(),
            _ => self.name(),
        }
    }

    /// The object that the call is made on.
    pub fn subject(&self) -> Option<Object> {
        match *self {
            Self::Connect { .. } | Self::Pause { .. } => None,
            Self::Close { object } | Self::Invoke { object, .. } => Some(object),
            Self::SetClientId { connection, .. }
            | Self::Start { connection }
            | Self::Stop { connection }
            | Self::CreateSession { connection, .. } => Some(connection.into()),
            Self::GetMode { session }
            | Self::CreateProducer { session, .. }
            | Self::CreateConsumer { session, .. }
            | Self::CreateDurable { session, .. }
            | Self::Unsubscribe { session, .. }
            | Self::Recover { session }
            | Self::Commit { session }
            | Self::Rollback { session } => Some(session.into()),
            Self::Send { producer, .. } => Some(producer.into()),
            Self::Receive { consumer, .. }
            | Self::ReceiveNoWait { consumer }
            | Self::Acknowledge { consumer, .. }
            | Self::Read { consumer }
            | Self::Overwrite { consumer } => Some(consumer.into()),
        }
    }

    /// The object that the call creates if it succeeds.
    pub fn creates(&self) -> Option<Object> {
        match *self {
            Self::Connect { connection, .. } => Some(connection.into()),
            Self::CreateSession { session, .. } => Some(session.into()),
            Self::CreateProducer { producer, .. } => Some(producer.into()),
            Self::CreateConsumer { consumer, .. } | Self::CreateDurable { consumer, .. } => {
                Some(consumer.into())
            }
            _ => None,
        }
    }

    /// Whether the outcome is of a kind that this call can have at all.
    pub fn can_give(&self, outcome: &Outcome) -> bool {
        match (self, outcome) {
            (Self::Pause { .. }, _) => *outcome == Outcome::Ok,
            (_, Outcome::Threw(_) | Outcome::Unsupported(_)) => true,
            (Self::Receive { .. } | Self::ReceiveNoWait { .. }, _) => {
                matches!(outcome, Outcome::Nothing | Outcome::Received(_))
            }
            (Self::Read { .. }, _) => matches!(outcome, Outcome::Received(_)),
            (Self::GetMode { .. }, _) => matches!(outcome, Outcome::Mode(_)),
            _ => *outcome == Outcome::Ok,
        }
    }
}
