//! The `jmscheck` command.

mod cli;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    let exit = cli::Command::parse().run().unwrap_or_else(|error| cli::fail(&error));
    ExitCode::from(exit as u8)
}
