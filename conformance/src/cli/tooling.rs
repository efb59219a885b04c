//! `jmscheck schema` and `jmscheck completions`.

use super::output::say;
use super::{Command, Exit};
use anyhow::Result;
use clap::CommandFactory;
use schemars::schema_for;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Trace,
    Report,
    Expected,
    Provider,
    Scope,
    /// A call, as in a trace and the adapter protocol.
    Call,
    /// An outcome, likewise.
    Outcome,
}

#[derive(clap::Args)]
pub struct Schema {
    format: Format,
}

impl Schema {
    pub fn run(self) -> Result<Exit> {
        let schema = match self.format {
            Format::Trace => jmscheck::Trace::schema(),
            Format::Report => schema_for!(jmscheck::Report),
            Format::Expected => schema_for!(jmscheck::ExpectedFailures),
            Format::Provider => jmscheck::ProviderFile::schema(),
            Format::Scope => jmscheck::Scope::schema(),
            Format::Call => schema_for!(jmscheck::vocabulary::Call),
            Format::Outcome => schema_for!(jmscheck::vocabulary::Outcome),
        };
        say(serde_json::to_string_pretty(&schema)?);
        Ok(Exit::Conforms)
    }
}

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "jmscheck", &mut script);
        say(String::from_utf8(script)?.trim_end());
        Ok(Exit::Conforms)
    }
}
