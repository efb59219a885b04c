use super::*;
use serde::{Deserialize, Serialize};
use serde_with::apply;

/// What a call did, as far as the client can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// The call returned, with nothing to report.
    Ok,
    /// A receive or `getBody` returned null, or no event came.
    Nothing,
    /// What a receive returned, or what reading that message again showed.
    Received(Delivery),
    /// The headers of a described message's object, after a synchronous send that has such an object.
    Sent(Box<Headers>),
    /// The messages of an enumeration. `m0` stands for one that this trace did not send.
    Browsed(Vec<MessageId>),
    Mode(SessionMode),
    Settings(Settings),
    MetaData(Box<MetaData>),
    Value(Value),
    Names(Vec<String>),
    Body(Body),
    Event(Box<Event>),
    /// `prepare` returned `XA_RDONLY`.
    ReadOnly,
    Branches(Vec<BranchId>),
    Threw(Exception),
    /// The call had not returned when the harness gave it up.
    Hung,
    /// The adapter has no way to make this call, for the reason given.
    Unsupported(String),
    /// The provider answered that it does not have what its JMS version requires for this call.
    Lacking(String),
    /// The set-up stood in the way: a permission is withheld, or the client's jars do not fit.
    Refused(String),
}

#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    bool => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    /// Absent if this trace did not send it.
    pub message: Option<MessageId>,
    /// `JMSRedelivered`.
    pub redelivered: bool,
    /// `JMSXDeliveryCount`, if the message has it as an int.
    pub count: Option<i32>,
    /// The body of a message that is not described. A trace may leave it out to say that it is as
    /// sent, and likewise the next two.
    pub text: Option<String>,
    /// What a described message holds, with the properties that the provider added.
    pub content: Option<Box<Content>>,
    pub headers: Option<Box<Headers>>,
    /// What reading a described message threw. It then has no `content`.
    pub unreadable: Option<String>,
}

/// Something that happened on another thread. A lane keeps its events in the order they happened.
#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    bool => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Event {
    /// A listener's `onMessage` began, at this time in milliseconds since 1970.
    Entered { consumer: ConsumerId, delivery: Delivery, at: Option<u64> },
    /// A call that was begun has ended.
    Returned { task: TaskId, outcome: Outcome, at: Option<u64> },
    /// The callback of an asynchronous send began: `onCompletion`, or with `failure` `onException`.
    Completed {
        message: MessageId,
        failure: Option<Exception>,
        on_sending_thread: bool,
        /// Those of a described message, on completion.
        headers: Option<Box<Headers>>,
        /// The message is a `BytesMessage` whose `getBodyLength` threw.
        unreadable: bool,
    },
    /// The `ExceptionListener`, which every connection has, was told of a cut or crash.
    Notified {
        connection: ConnectionId,
        /// Another call of the same listener was still running.
        overlapping: bool,
        /// That very exception object was also thrown to a caller.
        also_thrown: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Exception {
    pub class: ExceptionClass,
    /// The provider's own class and message, for people. It is never judged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// Where in the provider it arose, for a bug report. It is never judged either.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Option<Box<str>>,
    /// The `errorCode` of an XAException.
    #[serde(default, skip_serializing_if = "is_default")]
    pub xa_code: Option<i32>,
    /// The call's connection was dead afterwards, though the broker took new ones and no step broke it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broke: bool,
}

impl Exception {
    pub fn new(class: ExceptionClass, text: impl Into<String>) -> Self {
        Self { class, text: text.into(), stack: None, xa_code: None, broke: false }
    }
}

/// The nearest standard class that an exception is, or extends. In the simplified API, each
/// JMS class stands for its unchecked twin.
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
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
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
    /// With a rollback code, an `XAException` counts as a `TransactionRolledBackException`.
    XAException,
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
                | Self::XAException
                | Self::RuntimeException
        )
    }
}

impl Outcome {
    /// Why the call was not carried out, if it was not.
    pub fn why_not_made(&self) -> Option<&str> {
        match self {
            Self::Unsupported(reason) | Self::Lacking(reason) | Self::Refused(reason) => {
                Some(reason)
            }
            _ => None,
        }
    }

    pub fn threw(class: ExceptionClass, text: impl Into<String>) -> Self {
        Self::Threw(Exception::new(class, text))
    }
}
