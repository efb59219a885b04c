use super::{Api, ObjectKind};
use jms_specs::Version;
use serde::{Deserialize, Serialize};

macro_rules! methods {
    ($($kind:ident $since:ident: $($variant:ident = $java:literal),*;)*) => {
        /// A method that matters only where it must throw.
        ///
        /// The caller passes harmless valid arguments: null for a listener, the default for a
        /// setting.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[derive(schemars::JsonSchema)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        #[non_exhaustive]
        pub enum Method {
            $($(#[serde(rename = $java)] #[strum(serialize = $java)] $variant,)*)*
        }

        impl Method {
            pub fn belongs_to(self) -> ObjectKind {
                match self { $($(Self::$variant)|* => ObjectKind::$kind,)* }
            }

            pub fn since(self) -> Version {
                match self { $($(Self::$variant)|* => Version::$since,)* }
            }
        }
    };
}

impl Method {
    /// Whether a connection or session of this API must refuse it, as belonging to the other domain.
    pub fn misfits(self, api: Api) -> bool {
        use Method::*;
        match self {
            CreateQueue | CreateTemporaryQueue | CreateBrowser => api == Api::Topic,
            CreateTopic
            | CreateTemporaryTopic
            | Unsubscribe
            | CreateDurableSubscriber
            | CreateDurableConsumer
            | CreateSharedConsumer
            | CreateSharedDurableConsumer
            | CreateDurableConnectionConsumer
            | CreateSharedConnectionConsumer
            | CreateSharedDurableConnectionConsumer => api == Api::Queue,
            _ => false,
        }
    }
}

methods! {
    Connection V1_1:
        GetClientId = "getClientID",
        GetMetaData = "getMetaData",
        GetExceptionListener = "getExceptionListener",
        SetExceptionListener = "setExceptionListener",
        CreateDurableConnectionConsumer = "createDurableConnectionConsumer";
    Connection V2_0:
        CreateSharedConnectionConsumer = "createSharedConnectionConsumer",
        CreateSharedDurableConnectionConsumer = "createSharedDurableConnectionConsumer";
    Session V1_1:
        GetTransacted = "getTransacted",
        CreateMessage = "createMessage",
        CreateTextMessage = "createTextMessage",
        CreateBytesMessage = "createBytesMessage",
        CreateMapMessage = "createMapMessage",
        CreateStreamMessage = "createStreamMessage",
        CreateObjectMessage = "createObjectMessage",
        CreateQueue = "createQueue",
        CreateTopic = "createTopic",
        CreateTemporaryQueue = "createTemporaryQueue",
        CreateTemporaryTopic = "createTemporaryTopic",
        CreateBrowser = "createBrowser",
        CreateDurableSubscriber = "createDurableSubscriber",
        Unsubscribe = "unsubscribe";
    Session V2_0:
        CreateDurableConsumer = "createDurableConsumer",
        CreateSharedConsumer = "createSharedConsumer",
        CreateSharedDurableConsumer = "createSharedDurableConsumer";
    Producer V1_1:
        GetDestination = "getDestination",
        GetDeliveryMode = "getDeliveryMode",
        SetDeliveryMode = "setDeliveryMode",
        GetPriority = "getPriority",
        SetPriority = "setPriority",
        GetTimeToLive = "getTimeToLive",
        SetTimeToLive = "setTimeToLive",
        GetDisableMessageId = "getDisableMessageID",
        SetDisableMessageId = "setDisableMessageID",
        GetDisableMessageTimestamp = "getDisableMessageTimestamp",
        SetDisableMessageTimestamp = "setDisableMessageTimestamp";
    Producer V2_0:
        GetDeliveryDelay = "getDeliveryDelay",
        SetDeliveryDelay = "setDeliveryDelay";
    Consumer V1_1:
        GetMessageSelector = "getMessageSelector",
        GetMessageListener = "getMessageListener",
        SetMessageListener = "setMessageListener";
}
