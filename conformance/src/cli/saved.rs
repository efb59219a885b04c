//! `jmscheck replay` and `jmscheck judge`.

use super::Exit;
use super::gate::{Gate, reporting_to, stop_on_signal};
use super::output::tell;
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
    /// `reference`, a built-in provider such as `activemq`, NAME@VERSION, NAME+SWITCH, or the path of a provider file [default: reference].
    #[arg(long)]
    provider: Option<String>,
    /// Shrink each failure, for as long as that takes.
    #[arg(long)]
    shrink: bool,
    #[command(flatten)]
    variant: Variant,
}

impl Judge {
    /// Reads the traces and the list, and gives them to the command.
    fn with_input(
        &self,
        command: impl FnOnce(&[TraceFile], Options) -> Result<Exit>,
    ) -> Result<Exit> {
        let read = self.traces.iter().map(TraceFile::read_all).collect::<Result<Vec<_>, _>>();
        let files = read.map(|files| files.concat());
        let read = files.iter().flatten().map(TraceFile::path);
        let inputs: Vec<_> = read.map(Into::into).chain(self.traces.iter().cloned()).collect();
        reporting_to(self.out.as_deref(), &inputs, || {
            let (files, mut options) = (files?, Options::default());
            options.strict = self.strict;
            options.expected = self.gate.list()?.unwrap_or_default();
            self.out.as_deref().map_or(Ok(()), Report::prepare)?;
            command(&files, options)
        })
    }

    pub fn run(self) -> Result<Exit> {
        self.with_input(|files, options| {
            self.gate.finish(jmscheck::judge(files, &options)?, self.out.as_deref())
        })
    }
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        self.judge.with_input(|files, options| self.replay(files, options))
    }

    fn replay(&self, files: &[TraceFile], mut options: Options) -> Result<Exit> {
        let name = self.provider.as_deref().unwrap_or(REFERENCE);
        let (provider, assumptions) = self.variant.start(name, &|news| tell(news))?;
        options.assumptions = assumptions;
        // Only a failure that is traced to its cause can be listed.
        let shrinks = self.shrink || self.judge.gate.updates();
        let replay = if shrinks { jmscheck::replay_and_shrink } else { jmscheck::replay };
        stop_on_signal(&options)?;
        let mut report = replay(&*provider, files, &options)?;
        self.variant.describe(name, &mut report);
        let is_chosen = self.provider.is_some() || !self.variant.is_plain();
        if let Some(real) = files.iter().find_map(TraceFile::real_provider).filter(|_| !is_chosen) {
            report.add_doubt(format!(
                "this ran on the reference provider, and says nothing of {real}, on which it was \
                 recorded; name a provider with --provider"
            ));
        }
        let Judge { gate, out, .. } = &self.judge;
        gate.finish(report, out.as_deref())
    }
}
