//! What the commands that end in a verdict share.

use super::{Exit, output};
use anyhow::Result;
use jmscheck::{ExpectedFailures, Options, Report, quoted};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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

    pub fn updates(&self) -> bool {
        self.update_expected
    }

    /// The last thing that a run says, since it explains a flood of failures.
    fn ask_for_migration(&self) {
        let unmigrated = self.list().ok().flatten().map_or(0, |list| list.unmigrated());
        if let Some(path) = self.expected.as_ref().filter(|_| unmigrated > 0) {
            output::say(format!(
                "{} has {unmigrated} entries of format 1, which excuse nothing. To migrate them, \
                 run `jmscheck verify` with `--expected {} --update-expected`.",
                path.display(),
                quoted(&path.to_string_lossy())
            ));
        }
    }

    /// Saves and prints the report.
    pub fn finish(&self, mut report: Report, out: Option<&Path>) -> Result<Exit> {
        // A file that cannot be written must not cost the user the run's result.
        let updated = self.update(&mut report);
        let saved = out.map_or(Ok(()), |folder| report.save(folder));
        if self.stable {
            output::say(report.stable_summary().trim_end());
        } else {
            output::say(report.overview(out).brief());
        }
        self.ask_for_migration();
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
        output::tell(format!(
            "{}: {total} listed, {unexplained} with no reason yet",
            path.display()
        ));
        report.expect(&list);
        Ok(())
    }
}

/// Runs a command whose report goes to `out`. From the start, that holds no earlier verdict, and
/// if the command fails it says why. `inputs` are the files that the command reads.
pub fn reporting_to(
    out: Option<&Path>,
    inputs: &[PathBuf],
    command: impl FnOnce() -> Result<Exit>,
) -> Result<Exit> {
    let Some(out) = out else { return command() };
    Report::spare(out, inputs)?;
    // A mistake in the command leaves no new folder behind.
    if out.exists() {
        Report::prepare(out)?;
    }
    command().inspect_err(|error| {
        if Report::is_pending(out) {
            _ = Report::save_failure(out, &format!("the run could not start: {error:#}"));
        }
    })
}

/// A signal lets the lanes clean up and the report be written. Only a second Ctrl-C ends jmscheck
/// at once: `timeout` and its like send SIGTERM twice, and have SIGKILL for when they mean it.
pub fn stop_on_signal(options: &Options) -> Result<()> {
    let pressed = Arc::default();
    flag::register_conditional_default(SIGINT, Arc::clone(&pressed))?;
    flag::register(SIGINT, pressed)?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, options.interrupt.clone())?;
    }
    Ok(())
}
