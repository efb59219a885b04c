//! `jmscheck replay` and `jmscheck judge`.

use super::provider::{REFERENCE, Variant};
use super::{Exit, output};
use anyhow::Result;
use jmscheck::{Options, TraceFile};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Judge {
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Fail on warnings and notes too.
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Args)]
pub struct Replay {
    #[command(flatten)]
    judge: Judge,
    /// `reference`, `activemq`, `artemis`, NAME@VERSION, or the path of a provider file.
    #[arg(long, default_value = REFERENCE)]
    provider: String,
    /// Shrink each failure, for as long as that takes.
    #[arg(long)]
    shrink: bool,
    /// Write report.json and the failing traces here.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    variant: Variant,
}

impl Judge {
    fn read(&self) -> Result<(Vec<TraceFile>, Options)> {
        let mut options = Options::default();
        options.strict = self.strict;
        Ok((self.traces.iter().map(TraceFile::read).collect::<Result<_, _>>()?, options))
    }

    pub fn run(self) -> Result<Exit> {
        let (files, options) = self.read()?;
        let report = jmscheck::judge(&files, &options)?;
        output::print(&report, Path::new(""), None);
        Ok(report.verdict.into())
    }
}

impl Replay {
    pub fn run(self) -> Result<Exit> {
        let (files, mut options) = self.judge.read()?;
        let (provider, assumptions) =
            self.variant.start(&self.provider, &|news| eprintln!("{news}"))?;
        options.assumptions = assumptions;
        let replay = if self.shrink { jmscheck::replay_and_shrink } else { jmscheck::replay };
        let mut report = replay(&*provider, &files, &options)?;
        let saved = self.out.as_deref().map_or(Ok(()), |folder| output::save(&mut report, folder));
        output::print(
            &report,
            &self.out.unwrap_or_default(),
            Some(&self.variant.flags(&self.provider)),
        );
        saved.map(|()| report.verdict.into())
    }
}
