//! A workspace that holds the instrumented model, and the trial that runs it.

use crate::instrument::{Mutant, instrument};
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The litmus histories are left out, so that a new one causes no rebuild.
const COPIED: [&str; 15] = [
    "Cargo.lock",
    "Cargo.toml",
    "model/Cargo.toml",
    "model/src",
    "model/tests/litmus/history.rs",
    "specs/Cargo.toml",
    "specs/build.rs",
    "specs/latitude.toml",
    "specs/misreadings.toml",
    "specs/rules.toml",
    "specs/src",
    "tests/mutants/Cargo.toml",
    "tests/mutants/examples",
    "tests/mutants/src/lib.rs",
    "tests/mutants/src/typed.rs",
];

/// The build of `specs` lists these folders.
const EMPTY: [&str; 3] = ["specs/litmus", "specs/probes", "specs/scenarios"];

const SWITCHES: &str = "\n[dependencies.jmscheck-mutants]\npath = \"../tests/mutants\"\n";

/// Gives the mutants in order of their numbers.
pub fn write(root: &Path, copy: &Path) -> Result<Vec<Mutant>> {
    let (mut files, mut mutants) = (BTreeMap::new(), Vec::new());
    for entry in COPIED.iter().flat_map(|it| WalkDir::new(root.join(it)).sort_by_file_name()) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(root)?;
            let text = adapt(path, fs::read_to_string(entry.path())?, &mut mutants)
                .with_context(|| format!("cannot instrument {}", path.display()))?;
            files.insert(copy.join(path), text);
        }
    }
    EMPTY.iter().try_for_each(|it| fs::create_dir_all(copy.join(it)))?;
    synchronise(copy, &files)?;
    Ok(mutants)
}

fn adapt(path: &Path, text: String, mutants: &mut Vec<Mutant>) -> Result<String> {
    Ok(match path {
        _ if path.starts_with("model/src/spec") && !path.ends_with("tests.rs") => {
            instrument(path, &text, mutants)?
        }
        _ if path == Path::new("model/src/lib.rs") => format!("#![allow(warnings)]\n{text}"),
        _ if path == Path::new("model/Cargo.toml") => text + SWITCHES,
        _ if path == Path::new("Cargo.toml") => {
            let lines = text.lines().filter(|line| !line.contains("members = "));
            let text = lines.collect::<Vec<_>>().join("\n");
            text.replacen("[workspace]", "[workspace]\nmembers = [\"tests/mutants\"]", 1)
        }
        _ => text,
    })
}

/// Cargo goes by the times of files, so those that are right already are left alone.
fn synchronise(copy: &Path, files: &BTreeMap<PathBuf, String>) -> Result<()> {
    for entry in WalkDir::new(copy) {
        let entry = entry?;
        if entry.file_type().is_file() && !files.contains_key(entry.path()) {
            fs::remove_file(entry.path())?;
        }
    }
    for (path, text) in files {
        if fs::read_to_string(path).ok().as_ref() != Some(text) {
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, text)?;
        }
    }
    Ok(())
}
