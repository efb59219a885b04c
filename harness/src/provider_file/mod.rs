//! Provider files, which say how to reach a provider. docs/provider-files.md has the keys.

mod built_in;
mod cures;
mod reproducer;
mod sharing;
mod syntax;
mod tables;
mod text;

use crate::adapter::{Adapter, Channel, Launched, Settings, Setup, Tool};
use crate::secrets::Secrets;
use crate::{Provider, RecordedCure, Trouble, java};
use jms_model::Assumptions;
use std::fmt;
use std::io::Read;
use std::path::Path;

const MOST_MIB: u64 = 1;

/// A provider that has been described but not started.
#[derive(Clone)]
pub struct ProviderFile {
    setup: Setup,
    assumptions: Assumptions,
    driver: Driver,
    secrets: Secrets,
}

impl fmt::Debug for ProviderFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = (&self.setup, &self.assumptions, &self.driver);
        f.write_str(&self.secrets.hide(&format!("ProviderFile{parts:?}")))
    }
}

#[derive(Clone, Debug)]
enum Driver {
    Java(Box<java::Client>),
    Command { tool: Tool, settings: Settings },
}

impl ProviderFile {
    /// Takes a built-in name, `NAME@VERSION` or the path of a file. After a built-in one,
    /// `+SWITCH` chooses a variant or turns one of its cures on, and `+cures` all of those.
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
        let (limit, mut bytes) = (MOST_MIB << 20, Vec::new());
        let file = std::fs::File::open(path).map_err(unreadable)?;
        if file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit {
            let problem = format!("{provider}: this file is over the limit of {MOST_MIB} MiB");
            return Err(Trouble::BadInput(problem));
        }
        let text = String::from_utf8(bytes)
            .map_err(|error| Trouble::BadInput(format!("{provider}: not UTF-8 text: {error}")))?;
        let path = std::path::absolute(path).map_err(unreadable)?;
        syntax::parse(provider, &text, path.parent().unwrap_or(&path))
    }

    /// The names that [`find`](Self::find) knows without a file.
    pub fn built_in() -> Vec<&'static str> {
        built_in::names().to_vec()
    }

    pub fn name(&self) -> &str {
        &self.setup.name
    }

    pub fn assumptions(&self) -> Assumptions {
        self.assumptions.clone()
    }

    /// The vendor's switches that are off, and are known to remove defects of this release.
    pub fn cures(&self) -> &[RecordedCure] {
        &self.setup.cures
    }

    /// The JSON Schema of a provider file.
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(tables::File)
    }

    /// Checks Java and the jars, if the provider needs them, and contacts no broker.
    ///
    /// `found` hears of each that is in order.
    pub fn check_tools(
        &self,
        progress: &dyn Fn(&str),
        found: &dyn Fn(&str),
    ) -> Result<(), Trouble> {
        if let Driver::Java(client) = &self.driver {
            found(&format!("Java: {}", java::version()?));
            let (classpath, _, api) = client.build(progress)?;
            found(&format!("jars: {} on the classpath, with {api}", classpath.len()));
        }
        Ok(())
    }

    /// Starts the adapter, and the broker if it is managed. Dropping the provider stops them.
    ///
    /// It first waits for any run on this machine that
    /// [needs the same broker](Self::needs_broker_to_itself). `progress` hears of each slow step
    /// as it begins.
    pub fn start(&self, progress: &dyn Fn(&str)) -> Result<Box<dyn Provider>, Trouble> {
        let turn = self.take_turn(progress)?;
        let mut launched = match &self.driver {
            Driver::Java(client) => client.launch(&self.setup.failure, &self.secrets, progress)?,
            Driver::Command { tool, settings } => {
                progress("starting the adapter");
                let channel =
                    Channel::open(&mut tool.command(), &self.secrets).map_err(|error| {
                        let program = tool.program.display();
                        Trouble::Unavailable(format!("cannot run the adapter `{program}`: {error}"))
                    })?;
                Launched { channel, broker: None, settings: settings.clone() }
            }
        };
        launched.channel.turn = turn;
        Ok(Box::new(Adapter::greet(launched, self.setup.clone())?))
    }
}
