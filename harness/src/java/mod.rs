//! Starts the Java bridge, and the broker behind it if jmscheck manages one.

mod broker;
mod broker_settings;
mod cache;
mod jdk;
mod maven;
mod reproducer;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use broker::{Broker, Launcher, Managed};
pub(crate) use jdk::version;
pub(crate) use maven::Artifact;
pub(crate) use reproducer::Written;
pub use reproducer::{JavaClient, Namespace};
pub use sources::{FOREIGN_MESSAGE, REQUESTS, WORKLOAD, WRAPPER};

use crate::Trouble;
use crate::adapter::{Channel, Failure, Launched, Settings};
use crate::process::{cannot_run, excerpt, run_tool};
use crate::secrets::Secrets;
use sources::Api;
use std::path::PathBuf;

/// In a url, stands for the managed broker's port.
pub(crate) const PORT: &str = "{port}";
/// Likewise for its backup's.
pub(crate) const BACKUP_PORT: &str = "{backup_port}";
/// How `Probe.java` exits when the class is wrong.
const PROBE_BAD_INPUT: i32 = 2;

/// The package of a JMS API.
#[derive(Clone, Copy, Debug, serde::Deserialize, schemars::JsonSchema)]
pub(crate) enum Package {
    #[serde(rename = "jakarta.jms")]
    Jakarta,
    #[serde(rename = "javax.jms")]
    Javax,
}

/// A provider's Java client.
#[derive(Clone, Debug)]
pub(crate) struct Client {
    pub classpath: Vec<PathBuf>,
    pub maven: Vec<Artifact>,
    pub package: Option<Package>,
    /// `None` if the factory comes from JNDI.
    pub factory_class: Option<String>,
    /// The file and line that name the factory.
    pub factory_place: String,
    /// The bridge's settings that may hold the broker's address: `url`, `property.*` and `jndi.*`.
    pub recipe: Settings,
    /// Its other settings.
    pub settings: Settings,
    pub options: Vec<String>,
    pub written: Written,
    pub directory: PathBuf,
    pub broker: Option<Managed>,
}

impl Client {
    /// Gives the classpath, the bridge's classes and the API that they are for.
    pub fn build(&self, progress: &dyn Fn(&str)) -> Result<(Vec<PathBuf>, PathBuf, Api), Trouble> {
        // First, so that a missing JDK is not reported as a failure of Maven.
        let probe = jdk::compile(&sources::probe(), &[], progress)?;
        let mut classpath =
            [self.classpath.clone(), maven::resolve(&self.maven, progress)?].concat();
        if let Some(factory) = self.factory_class.as_deref().and_then(sources::factory) {
            classpath.push(jdk::compile(&factory, &classpath, progress)?);
        }
        let api = self.find_api(probe, &classpath)?;
        let bridge = jdk::compile(&sources::bridge(api), &classpath, progress)?;
        Ok((classpath, bridge, api))
    }

    pub fn launch(
        &self,
        failure: &Failure,
        secrets: &Secrets,
        progress: &dyn Fn(&str),
    ) -> Result<Launched, Trouble> {
        let (classpath, bridge, _) = self.build(progress)?;
        let start = |managed| Broker::start(managed, &classpath, progress);
        let broker = self.broker.as_ref().map(start).transpose()?;

        let mut settings = self.settings.clone();
        for (key, text) in &self.recipe {
            let direct = broker.as_ref().map(|it| it.fill_in(text));
            let proxy = format!("127.0.0.1:{PORT}");
            let proxied = failure.address.as_ref().map(|address| text.replace(address, &proxy));
            settings.insert(key.clone(), direct.unwrap_or_else(|| text.clone()));
            settings.insert(
                format!("proxy.{key}"),
                proxied.unwrap_or_else(|| text.replace(BACKUP_PORT, PORT)),
            );
        }
        if broker.is_none() {
            settings.insert("restricted".into(), true.to_string());
        }

        progress("connecting");
        let mut command = jdk::java(bridge, &classpath, &self.options, "Bridge")?;
        let channel = Channel::open(command.current_dir(&self.directory), secrets)
            .map_err(|error| cannot_run(&command, &error, jdk::NEEDED))?;
        Ok(Launched { channel, broker, settings })
    }

    pub fn has_preset_id(&self) -> bool {
        self.settings.contains_key("client_id")
    }

    fn find_api(&self, probe: PathBuf, classpath: &[PathBuf]) -> Result<Api, Trouble> {
        let mut command = jdk::java(probe, classpath, &[], "Probe")?;
        command.arg(self.factory_class.as_deref().unwrap_or_default()).args(match self.package {
            Some(Package::Jakarta) => &["jakarta.jms"][..],
            Some(Package::Javax) => &["javax.jms"],
            None => &["jakarta.jms", "javax.jms"],
        });
        let output = run_tool(&mut command, jdk::NEEDED)?;
        let errors = String::from_utf8_lossy(&output.stderr);
        match String::from_utf8_lossy(&output.stdout).lines().last() {
            Some("javax.jms 1") => Ok(Api::Javax1),
            Some("javax.jms 2") => Ok(Api::Javax2),
            Some("jakarta.jms 2") => Ok(Api::Jakarta),
            _ if output.status.code() == Some(PROBE_BAD_INPUT) => {
                let reason = excerpt(errors.lines().last().unwrap_or_default());
                Err(Trouble::BadInput(format!("{}: {reason}", self.factory_place)))
            }
            _ => {
                let (status, errors) = (output.status, excerpt(&errors));
                Err(Trouble::Unavailable(format!("java failed ({status}): {errors}")))
            }
        }
    }
}
