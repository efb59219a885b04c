//! The specification stands alone, and its folders use one another in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each uses only those before it.
const FOLDERS: [&str; 11] = [
    "verdict",
    "message_object",
    "state",
    "turn",
    "core",
    "content",
    "sending",
    "failure",
    "receiving",
    "calls",
    "threads",
];

/// What the specification may take from the rest of the crate.
const FOUNDATIONS: [&str; 8] = [
    "spec",
    "vocabulary",
    "selector",
    "conversion",
    "Assumptions",
    "Step",
    "feature",
    "copy_on_write",
];

/// The files of a folder under `src`, less their tests and comments.
fn sources(folder: &str) -> Vec<(String, String)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder);
    let mut files = Vec::new();
    for entry in path.read_dir().unwrap().map(Result::unwrap) {
        let name = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            files.extend(sources(&name));
        } else if !name.ends_with("/tests.rs") {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            let lines = text.lines().map(|line| line.split("//").next().unwrap_or_default());
            files.push((name, lines.collect::<Vec<_>>().join("\n")));
        }
    }
    files
}

fn after<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(marker).map(move |(at, _)| &text[at + marker.len()..])
}

fn first_word(text: &str) -> &str {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
}

/// The functions that a folder offers to others.
fn functions(folder: &str) -> BTreeSet<String> {
    let files = sources(folder);
    let names = files
        .iter()
        .flat_map(|(_, text)| after(text, "pub fn ").chain(after(text, "pub(crate) fn ")));
    names.map(|it| first_word(it).to_owned()).collect()
}

/// The methods that the text calls on a turn or a state. These need no import, so imports alone
/// would miss them.
fn methods_called(text: &str) -> BTreeSet<String> {
    let text: String = text.split_whitespace().collect();
    let calls = ["self.", "state.", "turn."].into_iter().flat_map(|it| after(&text, it));
    calls
        .filter(|it| it[first_word(it).len()..].starts_with('('))
        .map(|it| first_word(it).to_owned())
        .collect()
}

#[test]
fn every_folder_of_the_specification_has_its_place() {
    let files = sources("spec");
    let found: BTreeSet<_> = files
        .iter()
        .filter_map(|(name, _)| Some(name["spec/".len()..].split_once('/')?.0))
        .collect();
    assert_eq!(found, FOLDERS.into());
}

#[test]
fn the_specification_imports_no_observer() {
    for (name, text) in sources("spec") {
        for path in after(&text, "crate::") {
            assert!(
                FOUNDATIONS.iter().any(|it| path.starts_with(it)),
                "{name} uses crate::{}",
                first_word(path)
            );
        }
    }
}

#[test]
fn the_observers_do_not_import_each_other() {
    for (folder, other) in [("explain", "crate::coverage"), ("coverage", "crate::explain")] {
        for (name, text) in sources(folder) {
            assert!(!text.contains(other) && !text.contains("crate::judge"), "{name}");
        }
    }
}

#[test]
fn there_is_no_circle_among_the_folders() {
    let layers = FOLDERS
        .map(|it| format!("spec/{it}"))
        .into_iter()
        .chain(["admission", "explain", "coverage"].map(String::from));
    let mut lowest = BTreeMap::new();
    for (rank, folder) in layers.enumerate() {
        functions(&folder).into_iter().for_each(|name| _ = lowest.entry(name).or_insert(rank));
    }
    let view = include_str!("../src/view.rs");
    after(view, "pub fn ")
        .for_each(|it| _ = lowest.entry(first_word(it).to_owned()).or_insert(usize::MAX));
    let mut wrong = Vec::new();
    for (rank, folder) in FOLDERS.into_iter().enumerate() {
        let files = sources(&format!("spec/{folder}"));
        let is_own = |method: &str| {
            files.iter().any(|(_, text)| after(text, "fn ").any(|it| first_word(it) == method))
        };
        for (name, text) in &files {
            let imports =
                after(text, "super::").chain(after(text, "crate::spec::")).map(first_word);
            let later = imports.filter(|it| FOLDERS[rank + 1..].contains(it)).map(String::from);
            let called = methods_called(text)
                .into_iter()
                .filter(|it| !is_own(it) && lowest.get(it) > Some(&rank));
            wrong.extend(later.chain(called).map(|it| format!("{name} uses {it}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_specification_has_no_wording() {
    for (name, text) in sources("spec") {
        assert!(!text.contains("format!") && !text.contains("impl Display"), "{name}");
        // What follows `expect` is for whoever changes the code.
        for line in text.lines().filter(|it| !it.contains(".expect")) {
            assert!(
                line.split('"').skip(1).step_by(2).all(|it| !it.contains(' ')),
                "{name}: {line}"
            );
        }
    }
}
