//! The `jmscheck` command.

mod cli;

use clap::Parser;
use std::process::ExitCode;

/// Generating, judging and searching mostly make and drop small values.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let exit = cli::Command::parse().run().unwrap_or_else(|error| cli::fail(&error));
    ExitCode::from(exit as u8)
}
