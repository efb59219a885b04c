//! The commands, and their exit statuses.

mod compare;
mod doctor;
mod explore;
mod explorer;
mod features;
mod gate;
mod init;
mod merge;
mod model;
mod output;
mod provider;
mod reproduce;
mod rules;
mod saved;
mod scope;
mod show;
mod tooling;
mod verify;

use anyhow::Result;
use jms_harness::Trouble;
use jmscheck::Verdict;

const OUT: &str = jmscheck::Report::DEFAULT_FOLDER;

/// Tells whether a JMS provider does what the specification says.
#[derive(clap::Parser)]
#[command(
    name = "jmscheck",
    version,
    after_help = "Exit status: 0 conforms, in whole or in a stated part, or fails as expected, 1 does not conform, 2 bad usage or input, 3 inconclusive."
)]
pub enum Command {
    /// Write a commented provider file for a broker of your own.
    Init(init::Init),
    /// Check a provider's set-up, and say what to change.
    Doctor(doctor::Doctor),
    /// Run generated traces against a provider, and shrink those that fail.
    Verify(verify::Verify),
    /// Show one defect of a report in full, or list them all.
    Show(show::Show),
    /// Run saved traces again and judge them.
    Replay(saved::Replay),
    /// Judge the outcomes recorded in saved traces, with no provider.
    Judge(saved::Judge),
    /// Run a finding's Java reproducer against a provider.
    Reproduce(reproduce::Reproduce),
    /// Merge the reports of a run's shards.
    Merge(merge::Merge),
    /// Show which defects are new, mended or shared between two reports, or more side by side.
    Compare(compare::Compare),
    /// Model-check the specification's state machines.
    Model(model::Model),
    /// Step through a trace or a state machine in a browser.
    Explore(explore::Explore),
    /// Show or search the rules, with which of them are judged.
    Rules(rules::Rules),
    /// Show the features by which triggers and uses are named.
    Features(features::Features),
    /// Print the JSON Schema of a format.
    Schema(tooling::Schema),
    /// Print a shell's completion script.
    Completions(tooling::Completions),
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
            _ if verdict.is_success() => Self::Conforms,
            Verdict::DoesNotConform => Self::DoesNotConform,
            _ => Self::Inconclusive,
        }
    }
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        output::honour_no_color();
        match self {
            Self::Init(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Judge(command) => command.run(),
            Self::Reproduce(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Model(command) => command.run(),
            Self::Explore(command) => command.run(),
            Self::Rules(command) => command.run(),
            Self::Features(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

pub fn fail(error: &anyhow::Error) -> Exit {
    output::tell(format!("{} {error:#}", console::style("error:").for_stderr().red().bold()));
    match error.downcast_ref() {
        None | Some(Trouble::BadInput(_)) => Exit::BadInput,
        Some(_) => Exit::Inconclusive,
    }
}
