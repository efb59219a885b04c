//! What a trace does, in named features.

use enumset::{EnumSet, EnumSetType};

pub type Features = EnumSet<Feature>;

/// A named thing that a trace does.
#[derive(
    Debug,
    Hash,
    PartialOrd,
    Ord,
    EnumSetType,
    strum::Display,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Feature {
    Topic,
    TemporaryQueue,
    TemporaryTopic,
    ClientId,
    AdministeredId,
    Stranger,
    QueueApi,
    TopicApi,
    Context,
    Xa,
    DefaultSession,
    Transacted,
    ClientAck,
    DupsOk,
    Commit,
    Rollback,
    Recover,
    Acknowledge,
    Stop,
    Durable,
    DurableConsumer,
    Unsubscribe,
    Shared,
    Browser,
    Listener,
    Selector,
    NoLocal,
    DeliveryDelay,
    AsyncSend,
    BodyOnly,
    ReceiveBody,
    GetBody,
    IsBodyAssignableTo,
    ForeignMessage,
    ObjectBody,
    Cut,
    Crash,
}
