//! What an open object can be asked about itself.

use super::ObjectKind;
use serde::{Deserialize, Serialize};

/// A getter. Each gives a value, and a destination or client identifier is a string that holds the
/// trace's name for it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Attribute {
    #[strum(serialize = "getClientID")]
    ClientId,
    /// Gives [`MetaData`].
    #[strum(serialize = "getMetaData")]
    MetaData,
    /// Sets the caller's own listener, and gives whether the getter then returns that.
    #[strum(serialize = "getExceptionListener")]
    ExceptionListener,
    #[strum(serialize = "getTransacted")]
    Transacted,
    #[strum(serialize = "getAutoStart")]
    AutoStart,
    /// `getQueue` or `getTopic` if the object has that, and otherwise `getDestination`.
    #[strum(serialize = "getDestination")]
    Destination,
    #[strum(serialize = "getNoLocal")]
    NoLocal,
    /// Of a browser.
    #[strum(serialize = "getMessageSelector")]
    Selector,
    /// Gives whether there is one.
    #[strum(serialize = "getMessageListener")]
    MessageListener,
    /// Sets a `JMSProducer`'s to the producer's destination, gives what the getter then returns,
    /// and sets null.
    #[strum(serialize = "getJMSReplyTo")]
    ReplyTo,
    /// Sets a `JMSProducer`'s, gives whether the getter then returns that, and sets null.
    #[strum(serialize = "getAsync")]
    CompletionListener,
}

impl Attribute {
    pub fn is_of(self, kind: ObjectKind) -> bool {
        use ObjectKind::*;
        match self {
            Self::ClientId | Self::MetaData | Self::ExceptionListener => kind == Connection,
            Self::Transacted | Self::AutoStart => kind == Session,
            Self::Destination => matches!(kind, Producer | Consumer | Browser),
            Self::NoLocal | Self::MessageListener => kind == Consumer,
            Self::Selector => kind == Browser,
            Self::ReplyTo | Self::CompletionListener => kind == Producer,
        }
    }
}

/// What the getters of `ConnectionMetaData` give. A text is absent for null.
#[serde_with::skip_serializing_none]
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(default, deny_unknown_fields)]
pub struct MetaData {
    pub jms_version: Option<String>,
    pub jms_major: i32,
    pub jms_minor: i32,
    pub provider: Option<String>,
    pub provider_version: Option<String>,
    pub provider_major: i32,
    pub provider_minor: i32,
    pub jmsx_names: Vec<String>,
}
