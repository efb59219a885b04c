//! The keys of a provider file. Their comments are the schema's descriptions.

use super::text::Text;
use crate::java::{Artifact, Launcher, Package};
use jms_model::Assumptions;
use jms_specs::Version;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::time::Duration;
use toml::Spanned;

pub type Texts = BTreeMap<String, Spanned<Text>>;

/// How jmscheck reaches a provider.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Provider file")]
pub struct File {
    /// The version of this file format.
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// The provider's name in reports.
    pub name: String,
    /// The JMS version whose rules apply, if not the one that the provider reports.
    pub jms: Option<Version>,
    /// How long a call may take beyond its own wait, such as "30s".
    #[serde(default, with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    pub call_timeout: Option<Duration>,
    pub java: Option<JavaTable>,
    pub adapter: Option<AdapterTable>,
    pub login: Option<LoginTable>,
    #[schemars(with = "Option<PoolTable>")]
    pub pool: Option<Spanned<PoolTable>>,
    pub broker: Option<BrokerTable>,
    #[schemars(with = "Option<FailureTable>")]
    pub failure: Option<Spanned<FailureTable>>,
    #[serde(default)]
    pub assumptions: Assumptions,
}

/// A Java client.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JavaTable {
    /// Jars, folders and glob patterns.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub classpath: Vec<Spanned<String>>,
    #[serde(default)]
    pub maven: Vec<Artifact>,
    /// The API to use if the classpath has both.
    pub api: Option<Package>,
    /// The ConnectionFactory's class or, with `jndi`, its name.
    #[schemars(with = "String")]
    pub factory: Spanned<String>,
    /// Likewise an XAConnectionFactory.
    pub xa_factory: Option<String>,
    /// The argument of the factories' constructors.
    #[schemars(with = "Option<Text>")]
    pub url: Option<Spanned<Text>>,
    /// Bean properties to set on the factories.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub properties: Texts,
    /// The environment of the InitialContext.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub jndi: Texts,
    /// The client identifier that every connection has.
    #[schemars(with = "Option<Text>")]
    pub client_id: Option<Spanned<Text>>,
    /// Options for the client's JVM.
    #[serde(default)]
    #[schemars(with = "Vec<Text>")]
    pub options: Vec<Spanned<Text>>,
    #[schemars(with = "Option<WrapperTable>")]
    pub wrapper: Option<Spanned<WrapperTable>>,
}

/// A factory to put around the client's own, such as a pool or a cache.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrapperTable {
    /// Its class, which has a constructor with no arguments.
    pub factory: String,
    /// Its bean property that takes the client's factory.
    pub target: String,
    /// Its other bean properties.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub properties: Texts,
}

/// A program that speaks the adapter protocol.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AdapterTable {
    #[schemars(with = "Vec<String>")]
    pub command: Spanned<Vec<String>>,
    /// What the adapter gets in the handshake.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub settings: Texts,
}

/// Who connects.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoginTable {
    #[schemars(with = "Text")]
    pub user: Spanned<Text>,
    #[schemars(with = "Text")]
    pub password: Spanned<Text>,
}

/// Existing destinations, to be used in place of new ones.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PoolTable {
    #[schemars(with = "Vec<String>")]
    pub queues: Vec<Spanned<String>>,
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub topics: Vec<Spanned<String>>,
    /// Whether the names are to be looked up in JNDI.
    #[serde(default)]
    pub jndi: bool,
}

/// A broker that jmscheck starts and stops.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BrokerTable {
    #[schemars(with = "Launcher")]
    pub launcher: Spanned<Launcher>,
    pub persistent: Option<bool>,
    /// Whether a backup waits on the same store, at `{backup_port}`, to take over after a crash.
    #[serde(default)]
    pub pair: bool,
    /// The broker's own artifacts. Without any, it runs on the client's classpath.
    #[serde(default)]
    pub maven: Vec<Artifact>,
    /// The broker's own settings, by its vendor's names.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Text>")]
    pub settings: Texts,
}

/// How to break a broker of your own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FailureTable {
    /// The broker's `host:port`, for a proxy to forward to.
    #[schemars(with = "Option<String>")]
    pub address: Option<Spanned<String>>,
    /// A command that kills the broker.
    #[schemars(with = "Option<Vec<String>>")]
    pub crash: Option<Spanned<Vec<String>>>,
    /// A command that shuts it down in order.
    #[schemars(with = "Option<Vec<String>>")]
    pub stop: Option<Spanned<Vec<String>>>,
    /// A command that starts it again.
    #[schemars(with = "Option<Vec<String>>")]
    pub restart: Option<Spanned<Vec<String>>>,
}
