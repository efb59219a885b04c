//! Provider files, which say how to reach a provider. docs/provider-files.md has the keys.

mod built_in;
mod syntax;

use crate::adapter::{Adapter, Channel, Failure, Launched, Settings, Tool};
use crate::{Provider, Trouble, java};
use jms_model::Assumptions;
use jms_specs::Version;
use std::path::Path;
use std::time::Duration;

/// A provider that has been described but not started.
#[derive(Clone, Debug)]
pub struct ProviderFile {
    name: String,
    jms: Option<Version>,
    call_timeout: Duration,
    assumptions: Assumptions,
    driver: Driver,
    failure: Failure,
}

#[derive(Clone, Debug)]
enum Driver {
    Java(java::Client),
    Command { tool: Tool, settings: Settings },
}

impl ProviderFile {
    /// Takes a built-in name, `NAME@VERSION` or the path of a file.
    pub fn find(provider: &str) -> Result<Self, Trouble> {
        if let Some(built_in) = built_in::find(provider) {
            return built_in;
        }
        let path = Path::new(provider);
        let unreadable = |error| {
            let names = built_in::names().join(", ");
            Trouble::BadInput(format!(
                "cannot read the provider file {provider}: {error}; jmscheck can start {names}"
            ))
        };
        let text = std::fs::read_to_string(path).map_err(unreadable)?;
        let path = std::path::absolute(path).map_err(unreadable)?;
        syntax::parse(provider, &text, path.parent().unwrap_or(&path))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn assumptions(&self) -> Assumptions {
        self.assumptions.clone()
    }

    /// Starts the adapter, and the broker if it is managed. Dropping the provider stops them.
    ///
    /// `progress` hears of each slow step as it begins.
    pub fn start(&self, progress: &dyn Fn(&str)) -> Result<Box<dyn Provider>, Trouble> {
        let failure = self.failure.clone();
        let launched = match &self.driver {
            Driver::Java(client) => client.launch(failure, progress)?,
            Driver::Command { tool, settings } => {
                progress("starting the adapter");
                let channel = Channel::open(&mut tool.command()).map_err(|error| {
                    let program = tool.program.display();
                    Trouble::Unavailable(format!("cannot run the adapter `{program}`: {error}"))
                })?;
                Launched { channel, broker: None, settings: settings.clone(), failure }
            }
        };
        Ok(Box::new(Adapter::greet(launched, &self.name, self.jms, self.call_timeout)?))
    }
}
