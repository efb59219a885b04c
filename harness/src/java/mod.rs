//! Starts the Java bridge, and the broker behind it if jmscheck manages one.

mod broker;
mod cache;
mod jdk;
mod maven;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use broker::{Broker, Launcher, Managed};
pub(crate) use maven::Artifact;

use crate::Trouble;
use crate::adapter::{Channel, Failure, Launched, Settings};
use crate::process::{cannot_run, excerpt, run_tool};
use sources::Api;
use std::path::PathBuf;

/// In a url, stands for the managed broker's port.
pub(crate) const PORT: &str = "{port}";
/// How `Probe.java` exits when the class is wrong.
const PROBE_BAD_INPUT: i32 = 2;

/// A provider's Java client.
#[derive(Clone, Debug)]
pub(crate) struct Client {
    pub classpath: Vec<PathBuf>,
    pub maven: Vec<Artifact>,
    pub factory: String,
    /// The file and line that name the factory.
    pub factory_place: String,
    pub xa_factory: Option<String>,
    pub url: String,
    pub options: Vec<String>,
    pub directory: PathBuf,
    pub broker: Option<Managed>,
}

impl Client {
    pub fn launch(&self, failure: Failure, progress: &dyn Fn(&str)) -> Result<Launched, Trouble> {
        // First, so that a missing JDK is not reported as a failure of Maven.
        let probe = jdk::compile(&sources::probe(), &[], progress)?;
        let classpath = self.resolve_classpath(progress)?;
        let api = self.find_api(probe, &classpath)?;
        let bridge = jdk::compile(&sources::bridge(api), &classpath, progress)?;

        let start = |managed| Broker::start(managed, &classpath, progress);
        let broker = self.broker.map(start).transpose()?;
        let url = match &broker {
            Some(broker) => self.url.replace(PORT, &broker.port().to_string()),
            None => self.url.clone(),
        };

        progress("connecting");
        let mut command = jdk::java(bridge, &classpath, &self.options, "Bridge")?;
        let channel = Channel::open(command.current_dir(&self.directory))
            .map_err(|error| cannot_run(&command, &error, jdk::NEEDED))?;
        let mut settings =
            Settings::from([("factory".into(), self.factory.clone()), ("url".into(), url)]);
        settings.extend(self.xa_factory.clone().map(|class| ("xa_factory".into(), class)));
        let proxy_url = match &failure.address {
            Some(address) => self.url.replace(address, &format!("127.0.0.1:{PORT}")),
            None => self.url.clone(),
        };
        settings.insert("proxy_url".into(), proxy_url);
        Ok(Launched { channel, broker, settings, failure })
    }

    fn resolve_classpath(&self, progress: &dyn Fn(&str)) -> Result<Vec<PathBuf>, Trouble> {
        Ok([self.classpath.clone(), maven::resolve(&self.maven, progress)?].concat())
    }

    fn find_api(&self, probe: PathBuf, classpath: &[PathBuf]) -> Result<Api, Trouble> {
        let mut command = jdk::java(probe, classpath, &[], "Probe")?;
        let output = run_tool(command.arg(&self.factory), jdk::NEEDED)?;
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
