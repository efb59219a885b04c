//! The lines that pass between jmscheck and an adapter. docs/protocol.md describes them.

use crate::process::excerpt;
use crate::{Names, Trouble};
use jms_model::vocabulary::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const VERSION: u32 = 1;
/// The longest line that an adapter may print, in bytes.
pub const LINE_LIMIT: usize = 16 << 20;

pub type Settings = BTreeMap<String, String>;

/// A request or a reply, with the id that pairs them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line<T> {
    pub id: u64,
    #[serde(flatten)]
    pub body: T,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Request {
    Hello { protocol: u32, settings: Settings },
    Call { lane: u64, call: Call, real: RealNames },
    CloseLane { lane: u64 },
    Ping,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Reply {
    Hello {
        protocol: u32,
        // Optional here so that another version's greeting gets as far as the version check.
        product: Option<String>,
        jms: Option<String>,
    },
    Outcome {
        outcome: Outcome,
    },
    Done,
    Trouble {
        cause: Cause,
        text: String,
    },
    /// News of a request that is not its reply. No call in this version has any.
    Event,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    BadInput,
    Unavailable,
    LaneLost,
}

impl Cause {
    pub fn trouble(self, text: &str) -> Trouble {
        match self {
            Self::BadInput => Trouble::BadInput(excerpt(text)),
            Self::Unavailable => Trouble::Unavailable(excerpt(text)),
            Self::LaneLost => Trouble::LaneLost(excerpt(text)),
        }
    }
}

/// What the provider is given in place of a call's short names.
#[serde_with::skip_serializing_none]
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RealNames {
    destination: Option<String>,
    client_id: Option<String>,
    subscription: Option<String>,
    tag: Option<String>,
}

impl RealNames {
    pub fn of(call: &Call, names: &Names) -> Self {
        let destination = match *call {
            Call::CreateProducer { destination, .. } | Call::Send(Sending { destination, .. }) => {
                destination
            }
            Call::CreateConsumer { destination, .. } => Some(destination),
            Call::CreateDurable { topic, .. } => Some(topic.into()),
            Call::Invoke { method: Method::CreateQueue | Method::CreateBrowser, .. } => {
                Some(QueueId(0).into())
            }
            Call::Invoke { method: Method::CreateTopic, .. } => Some(TopicId(0).into()),
            _ => None,
        };
        let mut real =
            Self { destination: destination.map(|it| names.destination(it)), ..Self::default() };
        match *call {
            Call::Connect { connection, administered: true, .. } => {
                real.client_id = Some(names.administered_id(connection));
            }
            Call::SetClientId { client_id, .. } => {
                real.client_id = Some(names.client_id(client_id));
            }
            Call::CreateDurable { name, .. } | Call::Unsubscribe { name, .. } => {
                real.subscription = Some(names.subscription(name));
            }
            Call::Send(Sending { message, .. }) => real.tag = Some(names.tag(message)),
            _ => {}
        }
        real
    }
}
