//! What the commands that end in a verdict share.

use super::{Exit, output};
use anyhow::Result;
use jmscheck::{ExpectedFailures, Options, Report};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Gate {
    /// A file of known failures, which do not fail the run.
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    /// Add the run's failures to the --expected file, creating it if need be.
    #[arg(long, requires = "expected")]
    update_expected: bool,
    /// Print only the verdict and the kinds of finding, which stay the same from run to run.
    #[arg(long)]
    stable: bool,
}

impl Gate {
    /// Read before the run, so that a mistake in the file costs no time.
    pub fn list(&self) -> Result<Option<ExpectedFailures>> {
        let read = |path: &PathBuf| match self.update_expected && !path.exists() {
            true => Ok(ExpectedFailures::default()),
            false => ExpectedFailures::read(path),
        };
        Ok(self.expected.as_ref().map(read).transpose()?)
    }

    /// Saves and prints the report. `provider` is the flags of a replay, if one can be offered.
    pub fn finish(
        &self,
        mut report: Report,
        out: Option<&Path>,
        provider: Option<&str>,
    ) -> Result<Exit> {
        // A file that cannot be written must not cost the user the run's result.
        let updated = self.update(&mut report);
        let saved = out.map_or(Ok(()), |folder| report.save(folder));
        if self.stable {
            output::say(report.stable_summary().trim_end());
        } else {
            output::print(&report, out.unwrap_or(Path::new("")), provider);
        }
        updated?;
        saved?;
        Ok(report.verdict.into())
    }

    fn update(&self, report: &mut Report) -> Result<()> {
        let Some(path) = self.expected.as_ref().filter(|_| self.update_expected) else {
            return Ok(());
        };
        let list = ExpectedFailures::update(path, report)?;
        let unexplained = list.iter().filter(|entry| entry.reason.is_empty()).count();
        let total = list.iter().count();
        eprintln!("{}: {total} listed, {unexplained} with no reason yet", path.display());
        report.expect(&list);
        Ok(())
    }
}

/// The first Ctrl-C lets the lanes clean up and the report be written. The second ends jmscheck.
pub fn stop_on_signal(options: &Options) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, options.interrupt.clone())?;
        signal_hook::flag::register(signal, options.interrupt.clone())?;
    }
    Ok(())
}
