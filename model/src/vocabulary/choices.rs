//! The arguments that are one of a few words.

use serde::{Deserialize, Serialize};

macro_rules! words {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[derive(schemars::JsonSchema)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $(#[$attribute])*
        pub enum $name $variants
    )*};
}

words! {
    pub enum SessionMode {
        Auto,
        Client,
        DupsOk,
        Transacted,
    }

    pub enum AcknowledgeMode {
        Auto,
        Client,
        DupsOk,
    }

    /// The interfaces through which a connection and all its children are used.
    #[derive(Default)]
    pub enum Api {
        #[default]
        Classic,
        /// `QueueConnection`, `QueueSession`, `QueueSender` and `QueueReceiver`.
        Queue,
        /// `TopicConnection`, `TopicSession`, `TopicPublisher` and `TopicSubscriber`.
        Topic,
        /// Each session is a `JMSContext`. `connect` does nothing yet: the first `create-session`
        /// is the factory's `createContext`, and later ones are that of the oldest open context,
        /// which also takes the calls on the connection. Closing the connection closes each
        /// context, oldest first. A producer's destination is passed to each of its sends.
        Simplified,
        /// `XAConnection`. Its sessions are `XASession`s, created with the mode `transacted`.
        Xa,
    }

    pub enum BodyKind {
        /// A plain `Message`.
        None,
        Text,
        Bytes,
        Map,
        Stream,
        Object,
    }

    /// The class that `getBody`, `isBodyAssignableTo` or `receiveBody` is asked for.
    pub enum BodyClass {
        String,
        Bytes,
        Map,
        Integer,
        Serializable,
        Object,
    }

    /// Which typed getter to call.
    pub enum ValueType {
        Boolean,
        Byte,
        Short,
        Char,
        Int,
        Long,
        Float,
        Double,
        String,
        Bytes,
        Object,
    }

    /// A header that `get-header` and `set-header` reach.
    #[non_exhaustive]
    pub enum Header {
        /// `JMSCorrelationID`, a string.
        CorrelationId,
        /// `JMSType`, a string.
        Type,
        /// `JMSPriority`, an int.
        Priority,
        /// `JMSDeliveryMode`, an int.
        DeliveryMode,
        /// `JMSTimestamp`, a long.
        Timestamp,
        /// `JMSExpiration`, a long.
        Expiration,
        /// `JMSDeliveryTime`, a long.
        DeliveryTime,
        /// `JMSMessageID`, a string.
        MessageId,
        /// `JMSRedelivered`, a boolean.
        Redelivered,
        /// `JMSCorrelationID`, through the methods that take bytes.
        CorrelationIdBytes,
    }

    #[non_exhaustive]
    pub enum Untimed {
        /// `receiveBodyNoWait(class)`.
        NoWait,
        /// `receiveBody(class)`.
        ForEver,
    }

    #[non_exhaustive]
    pub enum InvalidArgument {
        /// `ConnectionFactory.createContext(-1)`.
        SessionMode,
        /// `setPriority(-1)`.
        Priority,
        /// `setDeliveryMode(-1)`.
        DeliveryMode,
        /// The priority -1, as an argument of `send`.
        SendPriority,
        /// Likewise the delivery mode -1.
        SendDeliveryMode,
        /// `createConsumer(null)`.
        NullDestination,
        /// Null, as the message of a `send`.
        NullMessage,
    }

    /// What the `CompletionListener` of an asynchronous send does after it adds its event.
    pub enum Callback {
        Returns,
        /// It holds like a listener, unless it runs on the sending thread.
        Holds,
        /// Null is passed for the listener.
        Null,
    }

    #[non_exhaustive]
    pub enum XaAction {
        /// `start` with `TMNOFLAGS`.
        Start,
        /// `end` with `TMSUCCESS`.
        End,
        /// `end` with `TMSUSPEND`.
        Suspend,
        /// `start` with `TMRESUME`.
        Resume,
        Prepare,
        Commit,
        CommitOnePhase,
        Rollback,
        /// `start` with `TMJOIN`.
        Join,
        /// `end` with `TMFAIL`.
        Fail,
        Forget,
    }
}

impl InvalidArgument {
    pub(super) fn as_java(self) -> &'static str {
        match self {
            Self::SessionMode => "createContext(-1)",
            Self::Priority => "setPriority(-1)",
            Self::DeliveryMode => "setDeliveryMode(-1)",
            Self::SendPriority => "send(priority=-1)",
            Self::SendDeliveryMode => "send(deliveryMode=-1)",
            Self::NullDestination => "createConsumer(null)",
            Self::NullMessage => "send(null)",
        }
    }
}
