//! `jmscheck replay` and `jmscheck judge`.

use super::Exit;
use super::gate::{Gate, stop_on_signal};
use super::provider::{REFERENCE, Variant};
use anyhow::Result;
use jmscheck::{Options, Report, TraceFile};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Judge {
    /// Trace files, or folders of them.
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Fail on warnings and notes too.
    #[arg(long)]
    strict: bool,
    /// Write a report and the failing traces here.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    gate: Gate,
}

#[derive(clap::Args)]
pub struct Replay {
    #[command(flatten)]
    judge: Judge,
    /// `reference`, a built-in provider such as `activemq`, NAME@VERSION, or the path of a provider file.
    #[arg(long, default_value = REFERENCE)]
    provider: String,
    /// Shrink each failure, for as long as that takes.
    #[arg(long)]
    shrink: bool,
    #[command(flatten)]
    variant: Variant,
}

impl Judge {
    fn read(&self) -> Result<(Vec<TraceFile>, Options)> {
        let mut options = Options::default();
        options.strict = self.strict;
        options.expected = self.gate.list()?.unwrap_or_default();
        let mut files = Vec::new();
        for path in &self.traces {
            files.extend(TraceFile::read_all(path)?);
        }
        self.out.as_deref().map_or(Ok(()), Report::prepare)?;
        Ok((files, options))
    }

    pub fn run(self) -> Result<Exit> {
        let (files, options) = self.read()?;
        let report = jmscheck::judge(&files, &options)?;
        self.gate.finish(report, self.out.as_deref(), None)
    }
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        let (files, mut options) = self.judge.read()?;
        let (provider, assumptions) =
            self.variant.start(&self.provider, &|news| eprintln!("{news}"))?;
        options.assumptions = assumptions;
        let replay = if self.shrink { jmscheck::replay_and_shrink } else { jmscheck::replay };
        stop_on_signal(&options)?;
        let mut report = replay(&*provider, &files, &options)?;
        Variant::describe(&self.provider, &mut report);
        let Judge { gate, out, .. } = self.judge;
        gate.finish(report, out.as_deref(), Some(&self.variant.flags(&self.provider)))
    }
}
