use super::{MessageId, SessionMode, is_default};
use serde::{Deserialize, Serialize};

/// What a call did, as far as the client can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The call returned, with nothing to report.
    Ok,
    /// A receive returned null.
    Nothing,
    /// What a receive returned, or what reading that message again showed.
    Received(Delivery),
    Mode(SessionMode),
    Threw(Exception),
    /// The adapter has no way to make this call, for the reason given.
    Unsupported(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    /// Absent if this trace did not send it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<MessageId>,
    /// `JMSRedelivered`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub redelivered: bool,
    /// `JMSXDeliveryCount`, if the message has it as an int.
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<i32>,
    /// The body. A trace may leave it out to say that it is as sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    pub class: ExceptionClass,
    /// The provider's own class and message, for people. It is never judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
}

/// The nearest standard class that an exception is, or extends.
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
    strum::IntoStaticStr,
)]
#[non_exhaustive]
pub enum ExceptionClass {
    /// The JMS class. Its namesake in `java.lang` is a `RuntimeException`.
    IllegalStateException,
    InvalidClientIDException,
    InvalidDestinationException,
    InvalidSelectorException,
    JMSSecurityException,
    MessageEOFException,
    MessageFormatException,
    MessageNotReadableException,
    MessageNotWriteableException,
    ResourceAllocationException,
    TransactionInProgressException,
    TransactionRolledBackException,
    JMSException,
    IllegalArgumentException,
    IndexOutOfBoundsException,
    NullPointerException,
    NumberFormatException,
    UnsupportedOperationException,
    /// Anything else that was thrown.
    RuntimeException,
}

impl ExceptionClass {
    /// Whether this is `JMSException` or a subclass.
    pub fn is_jms(self) -> bool {
        !matches!(
            self,
            Self::IllegalArgumentException
                | Self::IndexOutOfBoundsException
                | Self::NullPointerException
                | Self::NumberFormatException
                | Self::UnsupportedOperationException
                | Self::RuntimeException
        )
    }
}

impl Outcome {
    pub fn threw(class: ExceptionClass, text: impl Into<String>) -> Self {
        Self::Threw(Exception { class, text: text.into() })
    }
}
