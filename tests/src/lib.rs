//! What the end-to-end tests share.

use jms_harness::Provider;
use jms_model::Trace;
use jmscheck::{Finding, Options, Report, TraceFile};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Cargo tells a test where a binary is only within the binary's own package.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = escargot::CargoBuild::new().arg("--workspace").bin("jmscheck").current_release();
    build.run().expect("jmscheck builds").path().to_owned()
});

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The binary, to be run in the folder.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(&*BINARY);
    command.current_dir(folder);
    command
}

pub fn jmscheck(folder: &Path, arguments: &[&str]) -> Output {
    let output = command(folder).args(arguments).output().expect("jmscheck starts");
    Output {
        status: output.status.code().expect("jmscheck exits"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Generation alone, on a fixed seed.
pub fn generated(traces: u64) -> Options {
    let mut options = Options::default();
    (options.seed, options.traces, options.scenarios) = (1, Some(traces), false);
    options
}

/// The trace as a user would have it: saved, and read again.
pub fn saved(trace: &Trace) -> TraceFile {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, trace.to_string()).expect("a writable file");
    TraceFile::read(&file).expect("a saved trace opens")
}

pub fn has_like(report: &Report, finding: &Finding) -> bool {
    report.findings.iter().any(|it| it.rule == finding.rule && it.shape == finding.shape)
}

/// The steps, counted from 1, that the finding does not need. This does not use the shrinker.
pub fn removable_steps(
    provider: &dyn Provider,
    finding: &Finding,
    options: &Options,
) -> Vec<usize> {
    let fails_without = |number: usize| {
        let mut shorter = finding.evidence.clone();
        shorter.steps.remove(number - 1);
        let report = jmscheck::replay(provider, &[saved(&shorter)], options);
        // A replay adds the steps that confirm a suspicion, so they may come back.
        report.is_ok_and(|mut report| {
            report.findings.retain(|it| it.steps < finding.steps);
            has_like(&report, finding)
        })
    };
    // Side by side, because without a `start` each receive waits out its deadline.
    std::thread::scope(|scope| {
        let tries: Vec<_> = (1..finding.steps)
            .map(|it| scope.spawn(move || fails_without(it).then_some(it)))
            .collect();
        tries.into_iter().filter_map(|it| it.join().expect("a replay does not panic")).collect()
    })
}
