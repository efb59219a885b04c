//! The commands, and their exit statuses.

mod model;
mod output;
mod provider;
mod rules;
mod saved;
mod verify;

use anyhow::Result;
use jms_harness::Trouble;
use jmscheck::Verdict;

/// Tells whether a JMS provider does what the specification says.
#[derive(clap::Parser)]
#[command(
    name = "jmscheck",
    version,
    after_help = "Exit status: 0 conforms, 1 does not, 2 bad usage or input, 3 inconclusive."
)]
pub enum Command {
    /// Run generated traces against a provider, and shrink those that fail.
    Verify(verify::Verify),
    /// Run saved traces again and judge them.
    Replay(saved::Replay),
    /// Judge the outcomes recorded in saved traces, with no provider.
    Judge(saved::Judge),
    /// Model-check the specification's state machines.
    Model(model::Model),
    /// Show the rules, and which of them are judged.
    Rules(rules::Rules),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Conforms = 0,
    DoesNotConform = 1,
    BadInput = 2,
    Inconclusive = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Conforms => Self::Conforms,
            Verdict::DoesNotConform => Self::DoesNotConform,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Verify(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Judge(command) => command.run(),
            Self::Model(command) => command.run(),
            Self::Rules(command) => command.run(),
        }
    }
}

pub fn fail(error: &anyhow::Error) -> Exit {
    eprintln!("{} {error:#}", console::style("error:").for_stderr().red().bold());
    match error.downcast_ref() {
        None | Some(Trouble::BadInput(_)) => Exit::BadInput,
        Some(_) => Exit::Inconclusive,
    }
}
