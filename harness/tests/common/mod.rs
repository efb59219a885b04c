#![allow(dead_code, reason = "each test binary uses its own part")]

use jms_harness::{Lane, Provider, ProviderFile, Trouble};
use jms_model::vocabulary::{Call, Outcome};
use std::path::PathBuf;
use tempfile::TempDir;

pub const DEBIAN: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/providers/debian-activemq.toml");

/// A folder with a provider file in it. Its name would break a glob or a shell command.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(provider: &str) -> Self {
        let folder = Self(TempDir::with_prefix("a [b] $c'").unwrap());
        folder.write("provider.toml", provider);
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn file(&self) -> PathBuf {
        self.0.path().join("provider.toml")
    }

    pub fn find(&self) -> Result<ProviderFile, Trouble> {
        ProviderFile::find(self.file().to_str().unwrap())
    }

    pub fn start(&self) -> Result<Box<dyn Provider>, Trouble> {
        self.find()?.start(&|_| {})
    }
}

/// A call from the inside of a TOML inline table, without its leading `call =`.
pub fn call(text: &str) -> Call {
    let table: toml::Table = format!("step = {{ call = {text} }}").parse().unwrap();
    table["step"].clone().try_into().unwrap()
}

pub fn make(lane: &mut dyn Lane, text: &str) -> Outcome {
    lane.call(&call(text)).unwrap_or_else(|trouble| panic!("{text}: {trouble}"))
}

/// Makes each line's call, and checks that its outcome starts with what follows `=>`, or is `ok`.
pub fn play(lane: &mut dyn Lane, script: &str) {
    for line in script.lines().filter(|line| !line.trim().is_empty()) {
        let (text, expected) = line.split_once(" => ").unwrap_or((line, "ok"));
        let outcome = make(lane, text).to_string();
        assert!(outcome.starts_with(expected), "{line}\ngave {outcome}");
    }
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

#[track_caller]
pub fn assert_bad_input<T>(result: Result<T, Trouble>, parts: &[&str]) {
    match result.err() {
        Some(Trouble::BadInput(message)) => assert_mentions(&message, parts),
        other => panic!("expected bad input, got {other:?}"),
    }
}

#[track_caller]
pub fn assert_unavailable<T>(result: Result<T, Trouble>, parts: &[&str]) {
    match result.err() {
        Some(Trouble::Unavailable(message)) => assert_mentions(&message, parts),
        other => panic!("expected unavailable, got {other:?}"),
    }
}
