//! The lines that pass between jmscheck and an adapter. docs/protocol.md describes them.

use super::Pool;
use crate::process::excerpt;
use crate::{Names, Trouble};
use jms_model::load::{Order, Progress, Record};
use jms_model::vocabulary::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const VERSION: u32 = 1;
/// The longest line that an adapter may print, in bytes.
pub const LINE_LIMIT: usize = 64 << 20;

pub type Settings = BTreeMap<String, String>;

/// A request or a reply, with the id that pairs them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line<T> {
    pub id: u64,
    #[serde(flatten)]
    pub body: T,
}

impl Line<Reply> {
    /// serde copies a flattened or tagged value before it reads it, which for the records of a load
    /// takes several times their time and memory. So those are read directly.
    pub fn parse(line: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            r#type: String,
        }
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Records {
            id: u64,
            #[serde(rename = "type")]
            _type: serde::de::IgnoredAny,
            began: u64,
            ended: u64,
            records: Vec<Vec<Record>>,
        }
        if serde_json::from_slice::<Head>(line)?.r#type != "progress" {
            return serde_json::from_slice(line);
        }
        let Records { id, began, ended, records, .. } = serde_json::from_slice(line)?;
        Ok(Self { id, body: Reply::Progress(Progress { began, ended, records }) })
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[allow(clippy::large_enum_variant, reason = "nearly every request is a call")]
pub enum Request {
    Hello {
        protocol: u32,
        settings: Settings,
        #[serde(skip_serializing_if = "Option::is_none")]
        pool: Option<Pool>,
    },
    Call {
        lane: u64,
        call: Call,
        real: RealNames,
    },
    Load {
        lane: u64,
        #[serde(flatten)]
        order: Order,
        /// For each thread that is started, those of its `opening`.
        real: Vec<RealNames>,
        /// A message's tag is this and its number.
        tag_prefix: String,
    },
    CloseLane {
        lane: u64,
    },
    Ping {
        lane: u64,
    },
    ThreadDump {
        lane: u64,
    },
    Crashing,
    Restarted,
}

#[derive(Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Reply {
    Hello {
        protocol: u32,
        // Optional here so that another version's greeting gets as far as the version check.
        product: Option<String>,
        jms: Option<String>,
        /// The adapter has checked the pool, and will keep it empty.
        #[serde(default)]
        pool: bool,
        /// The adapter makes a lane's calls in order, even if their requests overlap.
        #[serde(default)]
        pipelining: bool,
        /// The adapter takes `load` requests.
        #[serde(default)]
        load: bool,
    },
    Progress(Progress),
    Outcome {
        outcome: Outcome,
    },
    Done,
    Trouble {
        cause: Cause,
        text: String,
    },
    Threads {
        text: String,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, schemars::JsonSchema)]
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
    /// How each of the lane's tags begins, for a consumer on a pool's queue.
    pub tag_prefix: Option<String>,
    reply_to: Option<String>,
    stamp_reply_to: Option<String>,
    branch: Option<String>,
    /// The proxy's port, for a fragile connection.
    pub port: Option<u16>,
}

impl RealNames {
    /// `lasting` names a queue or topic that is not temporary, or says why it cannot.
    pub fn of<E>(
        call: &Call,
        names: &Names,
        mut lasting: impl FnMut(Destination) -> Result<String, E>,
    ) -> Result<Self, E> {
        // A provider names its temporary destinations itself.
        let mut named = |it: Option<Destination>| {
            it.filter(|it| !it.is_temporary()).map(&mut lasting).transpose()
        };
        let reply_to = |content: &Option<Box<Content>>| content.as_ref()?.reply_to;
        let mut real = Self::default();
        match *call.innermost() {
            Call::Connect { connection, administered: true, .. } => {
                real.client_id = Some(names.administered_id(connection));
            }
            Call::SetClientId { client_id, .. } => {
                real.client_id = Some(names.client_id(client_id));
            }
            Call::CreateProducer { destination: Some(destination), .. }
            | Call::CreateConsumer { destination, .. }
            | Call::CreateBrowser { destination, .. } => {
                real.destination = named(Some(destination))?
            }
            Call::CreateDurable { topic, name, .. } | Call::CreateShared { topic, name, .. } => {
                real.destination = named(Some(topic.into()))?;
                real.subscription = Some(names.subscription(name));
            }
            Call::Unsubscribe { name, .. } => real.subscription = Some(names.subscription(name)),
            Call::Send(ref sending) => {
                real.destination = named(sending.destination)?;
                real.tag = Some(names.tag(sending.message));
                real.reply_to = named(reply_to(&sending.content))?;
                real.stamp_reply_to = named(reply_to(&sending.stamp))?;
            }
            Call::Xa { branch, .. } => real.branch = Some(names.branch(branch)),
            Call::Invoke { method: Method::CreateQueue | Method::CreateBrowser, .. } => {
                real.destination = named(Some(QueueId(0).into()))?;
            }
            Call::Invoke {
                method:
                    Method::CreateTopic
                    | Method::CreateDurableSubscriber
                    | Method::CreateDurableConsumer
                    | Method::CreateSharedConsumer
                    | Method::CreateSharedDurableConsumer
                    | Method::CreateDurableConnectionConsumer
                    | Method::CreateSharedConnectionConsumer
                    | Method::CreateSharedDurableConnectionConsumer
                    | Method::Unsubscribe,
                ..
            } => {
                real.destination = named(Some(TopicId(0).into()))?;
                real.subscription = Some(names.subscription(SubscriptionName(0)));
            }
            _ => {}
        }
        Ok(real)
    }
}
