//! Measures how many mutants of `model/src/spec` the verdicts of the litmus histories catch.
//! See "Mutants" in `docs/performance.md`.

mod copy;
mod instrument;
mod operators;
mod report;
mod values;

use anyhow::{Context, Result, ensure};
use report::Report;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

const CORNERS: &str = "model/tests/litmus/corners.toml";

/// The model is optimised because it judges each history hundreds of times.
const PROFILE: [&str; 4] = [
    "profile.dev.opt-level=0",
    "profile.dev.debug=false",
    "profile.dev.incremental=false",
    "profile.dev.package.jms-model.opt-level=1",
];

fn main() -> Result<ExitCode> {
    ensure!(env::args().len() == 1, "this command takes no arguments");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no workspace")?;
    let folder = root.join("target/mutants");
    let mutants = copy::write(root, &folder.join("copy"))?;
    let trial = Command::new(env!("CARGO"))
        .current_dir(folder.join("copy"))
        .args(["run", "--package", "jmscheck-mutants", "--example", "trial", "--target-dir"])
        .arg(folder.join("build"))
        .args(PROFILE.iter().flat_map(|setting| ["--config", setting]))
        .args(["--quiet", "--", &mutants.len().to_string()])
        .args(history_files(root)?)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(trial.status.success(), "the trial failed: {}", trial.status);
    let report = Report::new(mutants, &String::from_utf8(trial.stdout)?)?;
    print!("{report}");
    Ok(if report.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn history_files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = vec![root.join(CORNERS)];
    for entry in fs::read_dir(root.join("specs/litmus"))? {
        files.push(entry?.path());
    }
    files.retain(|it| it.extension().is_some_and(|it| it == "toml"));
    files.sort();
    Ok(files)
}
