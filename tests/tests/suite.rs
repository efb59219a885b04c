//! `jmscheck::Suite`, through the examples that ship with it.

use jmscheck_tests::{Folder, Output, example_trace, output_of};
use std::path::Path;
use std::process::Command;

fn example(name: &str, folder: &Path) -> Command {
    let build = escargot::CargoBuild::new().arg("--workspace").example(name).current_release();
    let mut command = build.run().unwrap().command();
    command.current_dir(folder);
    command
}

fn seeded(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seeded_suite"));
    command.current_dir(folder);
    command
}

fn suite(variables: &[(&str, &str)], arguments: &[&str]) -> Output {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance");
    output_of(seeded(&folder).envs(variables.iter().copied()).args(arguments))
}

/// Each test's name and result.
fn results(output: &Output) -> Vec<(&str, &str)> {
    let tests = output.stdout.lines().filter_map(|line| line.strip_prefix("test "));
    let results = tests.filter_map(|line| line.split_once(" ... "));
    let mut results: Vec<_> = results.map(|(name, result)| (name.trim(), result)).collect();
    results.sort_unstable();
    results
}

#[test]
fn the_example_broker_passes_the_areas_that_it_has_and_no_others() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance");
    let output = output_of(&mut example("suite", &folder));
    assert_eq!(output.status, 0, "{output:?}");
    let results = results(&output);
    let result = |name: &str| results.iter().find(|it| it.0 == name).map_or("", |it| it.1);
    for area in ["CONN", "SESS", "ACK", "TX", "QUEUE", "TOPIC", "ORDER"] {
        assert_eq!(result(&format!("area::{area}")), "ok", "{area}: {output:?}");
    }
    for area in ["DUR", "SEL", "LISTEN", "XA"] {
        assert!(result(&format!("area::{area}")).starts_with("ignored"), "{area}: {output:?}");
    }
    assert_eq!(result("regression::rolled-back-send"), "ok", "{output:?}");
}

#[test]
fn a_correct_provider_passes_a_test_for_each_area_and_trace() {
    let output = suite(&[], &[]);
    assert_eq!(output.status, 0, "{output:?}");
    for name in ["area::CONN", "area::TX", "regression::rolled-back-send"] {
        assert!(results(&output).contains(&(name, "ok")), "{name}: {output:?}");
    }
}

#[test]
fn a_broken_provider_fails_where_it_is_broken_with_a_trace_that_replays() {
    let bug = ("BUG", "rollback-keeps-sends");
    let output = suite(&[bug], &["--skip", "area::"]);
    assert_eq!(results(&output), [("regression::rolled-back-send", "FAILED")], "{output:?}");
    assert_eq!(results(&suite(&[bug], &["area::PROP"])), [("area::PROP", "ok")]);

    let output = suite(&[bug, ("JMSCHECK_SEED", "5")], &["area::TX"]);
    assert_eq!((output.status, results(&output)), (101, vec![("area::TX", "FAILED")]));
    for part in ["FAIL TX-005", "s1 rollback", "shrunk from"] {
        assert!(output.stdout.contains(part), "{part}: {output:?}");
    }
    let replay = output.stdout.lines().find_map(|line| line.strip_prefix("replay    ")).unwrap();
    let words = shlex::split(replay).unwrap();
    let variable = words[0].split_once('=').unwrap();
    assert_eq!(results(&suite(&[bug, variable], &[])), [("replay", "FAILED")]);
    assert_eq!(results(&suite(&[variable], &[])), [("replay", "ok")]);
}

#[test]
fn recorded_failures_make_the_tests_pass_until_there_is_a_new_one() {
    let folder = Folder::default();
    folder.write("examples/regressions/rollback.toml", example_trace());
    let status = |variables: &[(&str, &str)]| {
        output_of(seeded(folder.path()).envs(variables.iter().copied())).status
    };
    let bug = ("BUG", "rollback-leaves-unmarked");
    assert_eq!(status(&[bug]), 1, "the list is missing");
    assert_eq!(status(&[bug, ("JMSCHECK_UPDATE_EXPECTED", "1")]), 0);
    assert_eq!(status(&[bug, ("JMSCHECK_SEED", "5")]), 0);
    assert_eq!(status(&[("BUG", "rollback-loses-receipts")]), 101);
}

fn with_provider_file(text: &str, arguments: &[&str]) -> Output {
    let folder = Folder::default();
    folder.write("provider.toml", text);
    folder.write("regressions/tx/rollback.toml", example_trace());
    output_of(example("suite_from_file", folder.path()).args(arguments))
}

#[test]
fn a_provider_that_cannot_start_is_listed_but_fails_every_test() {
    let file = "name = 'absent'\n[adapter]\ncommand = ['./no-such-adapter']";
    let listed = with_provider_file(file, &["--list"]);
    assert!(listed.stdout.contains("regression::tx::rollback: test"), "{listed:?}");
    let output = with_provider_file(file, &[]);
    assert!(results(&output).iter().all(|(_, result)| *result == "FAILED"), "{output:?}");
    assert!(output.stdout.contains("cannot run the adapter"), "{output:?}");
}

#[test]
#[ignore = "needs Java and Debian's libactivemq-java"]
fn a_provider_file_serves_as_well() {
    let output =
        with_provider_file(include_str!("../providers/debian-activemq.toml"), &["regression"]);
    assert_eq!(results(&output), [("regression::tx::rollback", "ok")], "{output:?}");
}
