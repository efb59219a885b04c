//! The short names, such as `s1` and `q2`, by which a trace refers to things.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::{fmt, str::FromStr};

#[derive(Debug, thiserror::Error)]
#[error("{found:?} is not a name like {expected}")]
pub struct BadName {
    found: String,
    expected: &'static str,
}

macro_rules! numbered {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(SerializeDisplay, DeserializeFromStr, schemars::JsonSchema)]
        #[schemars(with = "String", extend("pattern" = concat!("^", $prefix, "[0-9]+$")))]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = BadName;

            fn from_str(text: &str) -> Result<Self, BadName> {
                let number = text.strip_prefix($prefix).and_then(|digits| digits.parse().ok());
                let expected = concat!($prefix, "1");
                number.map(Self).ok_or_else(|| BadName { found: text.to_owned(), expected })
            }
        }
    )*};
}

numbered! {
    ConnectionId = "conn";
    SessionId = "s";
    ProducerId = "p";
    ConsumerId = "c";
    BrowserId = "b";
    /// A message object in the application's hands.
    DraftId = "d";
    /// A call that was begun.
    TaskId = "w";
    /// A branch of a distributed transaction.
    BranchId = "x";
    /// One send. The message carries this name, so a delivery says which send it came from.
    MessageId = "m";
    QueueId = "q";
    TopicId = "t";
    TemporaryQueueId = "tq";
    TemporaryTopicId = "tt";
    ClientId = "id";
    /// The name of a durable or shared subscription.
    SubscriptionName = "sub";
}

impl SubscriptionName {
    /// Stands for a name of 128 characters, with every kind that section 4.2.4 allows.
    pub const LONGEST: Self = Self(128);
}

macro_rules! one_of {
    ($(#[$doc:meta])* $name:ident, $expected:literal, $($variant:ident($id:ident)),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(SerializeDisplay, DeserializeFromStr, schemars::JsonSchema)]
        #[schemars(untagged)]
        pub enum $name { $($variant($id)),* }

        $(impl From<$id> for $name {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        })*

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$variant(id) => id.fmt(f)),* }
            }
        }

        impl FromStr for $name {
            type Err = BadName;

            fn from_str(text: &str) -> Result<Self, BadName> {
                $(if let Ok(id) = text.parse() {
                    return Ok(Self::$variant(id));
                })*
                Err(BadName { found: text.to_owned(), expected: $expected })
            }
        }
    };
}

one_of!(
    Destination,
    "q1, t1, tq1 or tt1",
    Queue(QueueId),
    Topic(TopicId),
    TemporaryQueue(TemporaryQueueId),
    TemporaryTopic(TemporaryTopicId)
);
one_of!(
    /// Something that can be closed.
    Object,
    "conn1, s1, p1, c1 or b1",
    Connection(ConnectionId),
    Session(SessionId),
    Producer(ProducerId),
    Consumer(ConsumerId),
    Browser(BrowserId)
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ObjectKind {
    Connection,
    Session,
    Producer,
    Consumer,
    Browser,
}

impl Destination {
    pub fn is_queue(self) -> bool {
        matches!(self, Self::Queue(_) | Self::TemporaryQueue(_))
    }

    pub fn is_temporary(self) -> bool {
        matches!(self, Self::TemporaryQueue(_) | Self::TemporaryTopic(_))
    }
}

impl Object {
    pub fn kind(self) -> ObjectKind {
        match self {
            Self::Connection(_) => ObjectKind::Connection,
            Self::Session(_) => ObjectKind::Session,
            Self::Producer(_) => ObjectKind::Producer,
            Self::Consumer(_) => ObjectKind::Consumer,
            Self::Browser(_) => ObjectKind::Browser,
        }
    }
}
