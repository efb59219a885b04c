//! What the end-to-end tests share.

pub mod lookalikes;
mod tampered;

pub use tampered::{Answer, Clock, THREAD_DUMP, answering, rewriting, tampered};

use jms_harness::Provider;
use jms_model::Trace;
use jms_specs::Level;
use jmscheck::{
    Attribution, Fault, Finding, Options, Progress, Reference, Report, Severity, TraceFile,
    verify_with_progress,
};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::Ordering;
use tempfile::TempDir;

/// Cargo tells a test where a binary is only within the binary's own package. With the examples,
/// the build has the features of `cargo test`, and so reuses its libraries.
static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = escargot::CargoBuild::new()
        .args(["--workspace", "--examples"])
        .bin("jmscheck")
        .current_release();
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
    output_of(command(folder).args(arguments))
}

pub fn output_of(command: &mut Command) -> Output {
    let output = command.output().expect("the command starts");
    Output {
        status: output.status.code().expect("the command exits"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A user's empty folder, with a name that a careless path would trip over.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(TempDir::with_prefix("mon dépôt [1] ").expect("a temporary folder"))
    }
}

impl Folder {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Runs jmscheck with the words of the line, and checks its exit status.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> Output {
        let output = output_of(command(self.path()).args(line.split(' ')));
        assert_eq!(output.status, status, "{line}\n{}{}", output.stdout, output.stderr);
        output
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
        std::fs::write(path, text).expect("a writable file");
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).expect("a readable file")
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).expect("JSON")
    }

    /// What the report in the default place says of the rule.
    #[track_caller]
    pub fn status_of(&self, id: &str) -> String {
        let report = self.json("jmscheck-out/report.json");
        let rule = report["rules"].as_array().into_iter().flatten().find(|rule| rule["id"] == id);
        rule.and_then(|rule| rule["status"].as_str()).expect("a rule's status").to_owned()
    }
}

/// The trace of calls alone in the manual: a receipt that is rolled back.
pub fn example_trace() -> String {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/traces.md"));
    let manual = manual.expect("the manual");
    let example = manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next());
    example.expect("an example").to_owned()
}

/// The path of a trace from the field, in `fixtures/field-cases`.
pub fn field_case(name: &str) -> String {
    format!("{}/fixtures/field-cases/{name}.toml", env!("CARGO_MANIFEST_DIR"))
}

/// The shipped list of a built-in provider.
pub fn list_of(provider: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("providers").join(provider).join("expected.toml")
}

/// Generation alone, on a fixed seed.
pub fn generated(traces: u64) -> Options {
    let mut options = Options::default();
    (options.seed, options.traces, options.scenarios) = (1, Some(traces), false);
    options
}

/// A default run's generation, for the reference provider with the fault.
pub fn with_fault(fault: Fault, seed: u64) -> (Reference, Options) {
    let (provider, mut options) = (Reference::default().with_fault(fault), generated(20_000));
    (options.seed, options.assumptions) = (seed, provider.assumptions());
    (provider, options)
}

/// Whether a default run proves the fault, under any rule that it breaks.
pub fn is_caught(fault: Fault, seed: u64) -> bool {
    let (provider, mut options) = with_fault(fault, seed);
    // A fault under a SHOULD is only a warning.
    options.strict = fault.target().level() != Level::Must;
    let proves = |it: &Finding| {
        (options.strict || it.level == Severity::Violation)
            && !it.rules().is_disjoint(fault.breaks())
    };
    let report = verify_with_progress(&provider, &options, &|progress| {
        let is_found = matches!(progress, Progress::Found(it) | Progress::Shrunk(it) if proves(it));
        options.interrupt.fetch_or(is_found, Ordering::Relaxed);
    });
    report.failures().any(proves)
}

/// Runs a default run's traces until one proves the fault, and is as short as can be. For a fault
/// that needs a load, only the loads are run.
pub fn proof_of(fault: Fault, seed: u64) -> Result<Finding, String> {
    let target = fault.target();
    let level = if target.level() == Level::Must { Severity::Violation } else { Severity::Warning };
    let proves = |it: &Finding| {
        let is_short = it.minimal || (fault.needs_load() && it.attribution == Attribution::Reduced);
        is_short
            && it.level == level
            && it.rules().contains(target)
            && fault.breaks().contains(it.rule)
    };
    let (provider, mut options) = with_fault(fault, seed);
    if fault.needs_load() {
        (options.only_loads, options.traces) = (true, Some(100));
    }
    let report = verify_with_progress(&provider, &options, &|progress| {
        if matches!(progress, Progress::Shrunk(finding) if proves(finding)) {
            options.interrupt.store(true, Ordering::Relaxed);
        }
    });
    let found: Vec<_> =
        report.findings.iter().map(|it| format!("{} {:?}", it.headline(), it.also)).collect();
    let proof = report.findings.into_iter().find(proves);
    proof.ok_or_else(|| format!("not caught under {target}: {found:#?}"))
}

/// The trace as a user would have it: saved, and read again.
pub fn saved(trace: &Trace) -> TraceFile {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, trace.to_string()).expect("a writable file");
    TraceFile::read(&file).expect("a saved trace opens")
}

pub fn has_like(report: &Report, finding: &Finding) -> bool {
    let kind = |it: &Finding| (it.rule, it.level, it.symptom.clone());
    report.findings.iter().any(|it| kind(it) == kind(finding))
}

/// The steps, counted from 1, that the finding does not need. This does not use the shrinker.
pub fn removable_steps(
    provider: &dyn Provider,
    finding: &Finding,
    options: &Options,
) -> Vec<usize> {
    let fails_without = |number: usize| {
        let mut shorter = finding.evidence.clone();
        shorter.steps.truncate(finding.steps);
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
