//! What a message holds, and how it is sent.

use super::*;
use serde::{Deserialize, Serialize};
use serde_with::apply;
use std::collections::BTreeMap;

/// One send. The message also carries a tag, which no outcome shows, that says which send it was.
#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    bool => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sending {
    pub producer: ProducerId,
    pub message: MessageId,
    /// Selects the overload of `send` that names a destination.
    pub destination: Option<Destination>,
    /// Name the destination by the `JMSReplyTo` of the message that this consumer received last.
    pub replying_to: Option<ConsumerId>,
    /// Any of these three selects the overload that takes them all, with PERSISTENT, 4 and 0 for
    /// the others. A `JMSProducer` is set to them for this one send.
    pub non_persistent: bool,
    pub priority: Option<u8>,
    pub time_to_live: Option<u64>,
    /// With neither this nor a `draft`, the message is a text message whose text is its name.
    /// With either, it is *described*: the send gives its headers, and a delivery all it holds.
    pub content: Option<Box<Content>>,
    /// Send this message object, after setting the tag on it if its properties are writable.
    pub draft: Option<DraftId>,
    /// Pass a message object of a class that the provider does not know.
    pub foreign: bool,
    /// Pass the body alone to a `JMSProducer`, which is given the rest of the content for this send.
    pub body_only: bool,
    /// Properties and headers to give a `JMSProducer` for this one send. It has no body.
    pub stamp: Option<Box<Content>>,
    /// Send asynchronously. The callback adds an [`Event::Completed`].
    pub callback: Option<Callback>,
}

impl Sending {
    pub fn new(producer: ProducerId, message: MessageId) -> Self {
        Self {
            producer,
            message,
            destination: None,
            replying_to: None,
            non_persistent: false,
            priority: None,
            time_to_live: None,
            content: None,
            draft: None,
            foreign: false,
            body_only: false,
            stamp: None,
            callback: None,
        }
    }

    /// Whether delivery mode, priority and time to live are arguments of the call.
    pub fn overrides_producer(&self) -> bool {
        self.non_persistent || self.priority.is_some() || self.time_to_live.is_some()
    }

    /// Whether its `JMSProducer` has properties to set on the message.
    pub fn stamps_properties(&self) -> bool {
        self.stamp.as_ref().is_some_and(|it| !it.properties.is_empty())
    }

    /// The producer's settings, with this send's own in their place.
    pub fn settings(&self, of_producer: Settings) -> Settings {
        if !self.overrides_producer() {
            return of_producer;
        }
        Settings {
            non_persistent: self.non_persistent,
            priority: self.priority.map_or(Settings::default().priority, i32::from),
            time_to_live: self.time_to_live.unwrap_or(0),
            ..of_producer
        }
    }

    pub fn is_described(&self) -> bool {
        self.content.is_some() || self.draft.is_some()
    }
}

/// The part of a message that the client sets.
#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    BTreeMap => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Content {
    /// Absent for a text that is the message's name, such as `m1`.
    pub body: Option<Body>,
    /// Set with the typed setters, and read with `getPropertyNames` and `getObjectProperty`.
    pub properties: BTreeMap<String, Value>,
    pub correlation_id: Option<String>,
    #[serde(rename = "type")]
    pub jms_type: Option<String>,
    pub reply_to: Option<Destination>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Body {
    /// A plain `Message`.
    None,
    /// A string, or null.
    Text(Value),
    /// A bytes value.
    Bytes(Value),
    Map(BTreeMap<String, Value>),
    Stream(Vec<Value>),
    Object(Value),
}

impl Body {
    pub fn kind(&self) -> BodyKind {
        match self {
            Self::None => BodyKind::None,
            Self::Text(_) => BodyKind::Text,
            Self::Bytes(_) => BodyKind::Bytes,
            Self::Map(_) => BodyKind::Map,
            Self::Stream(_) => BodyKind::Stream,
            Self::Object(_) => BodyKind::Object,
        }
    }
}

/// The headers that a send sets. Times are in milliseconds since 1970.
#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    bool => #[serde(default, skip_serializing_if = "is_default")],
    i64 => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Headers {
    /// Absent if `JMSDestination` is null, or is none of the trace's by kind and name.
    pub destination: Option<Destination>,
    pub non_persistent: bool,
    pub priority: i32,
    pub id: Option<String>,
    pub timestamp: i64,
    pub expiration: i64,
    /// Absent before JMS 2.0.
    pub delivery_time: Option<i64>,
}

/// One of a producer's setters, with its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    NonPersistent(bool),
    Priority(i32),
    TimeToLive(u64),
    DeliveryDelay(u64),
    DisableId(bool),
    DisableTimestamp(bool),
}

/// What a producer's getters give. The default is that of a new producer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub non_persistent: bool,
    pub priority: i32,
    pub time_to_live: u64,
    pub delivery_delay: u64,
    pub disable_id: bool,
    pub disable_timestamp: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            non_persistent: false,
            priority: 4,
            time_to_live: 0,
            delivery_delay: 0,
            disable_id: false,
            disable_timestamp: false,
        }
    }
}

impl Settings {
    pub fn set(&mut self, setting: Setting) {
        match setting {
            Setting::NonPersistent(value) => self.non_persistent = value,
            Setting::Priority(value) => self.priority = value,
            Setting::TimeToLive(value) => self.time_to_live = value,
            Setting::DeliveryDelay(value) => self.delivery_delay = value,
            Setting::DisableId(value) => self.disable_id = value,
            Setting::DisableTimestamp(value) => self.disable_timestamp = value,
        }
    }
}
