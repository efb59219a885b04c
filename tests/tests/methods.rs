//! A run calls every method of the JMS API, but for those that `fixtures/uncalled.toml` explains.

use glob::Pattern;
use jmscheck::ProviderFile;
use jmscheck_tests::{Folder, jmscheck, output_of};
use std::collections::BTreeSet;
use std::process::Command;

fn excused() -> Vec<Pattern> {
    let list: toml::Table = include_str!("../fixtures/uncalled.toml").parse().unwrap();
    let entries = list["uncalled"].as_array().unwrap().iter();
    let methods = entries.flat_map(|it| {
        assert!(!it["reason"].as_str().unwrap().is_empty());
        it["methods"].as_array().unwrap()
    });
    methods.map(|it| Pattern::new(it.as_str().unwrap()).unwrap()).collect()
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_run_calls_every_method_of_the_api() {
    let folder = Folder::default();
    folder
        .write("RecordingFactory.java", include_str!("../fixtures/wrappers/RecordingFactory.java"));
    let mut jars = ProviderFile::find("artemis").unwrap().classpath(&|_| {}).unwrap();
    jars.push("classes".into());
    let classpath = std::env::join_paths(jars).unwrap();
    let java = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        let output = output_of(
            command.current_dir(folder.path()).arg("-cp").arg(&classpath).args(arguments),
        );
        assert_eq!(output.status, 0, "{output:?}");
        output.stdout
    };
    java("javac", &["-Xlint:all,-path", "-Werror", "-d", "classes", "RecordingFactory.java"]);
    let all = java("java", &["RecordingFactory"]);

    let mut file: toml::Table =
        include_str!("../../harness/providers/artemis.toml").parse().unwrap();
    let client = file["java"].as_table_mut().unwrap();
    client.extend(["factory", "xa_factory"].map(|key| (key.to_owned(), "RecordingFactory".into())));
    client.insert("classpath".to_owned(), vec!["classes"].into());
    let calls = format!("-Dcalls={}", folder.path().join("calls").display());
    client["options"].as_array_mut().unwrap().push(calls.into());
    folder.write("provider.toml", file.to_string());

    let excused = excused();
    let idle = excused.iter().filter(|excuse| !all.lines().any(|it| excuse.matches(it)));
    assert_eq!(Vec::from_iter(idle.map(Pattern::as_str)), [""; 0]);

    let mut uncalled = BTreeSet::from_iter(all.lines());
    uncalled.retain(|it| !excused.iter().any(|excuse| excuse.matches(it)));
    // A run on a real broker is not repeatable, and a short one may miss a rare call.
    for seed in 1..=6 {
        let line = format!(
            "verify provider.toml --seed {seed} --traces 600 --shrink-time 0s --no-scenarios --without crash,cut,load"
        );
        let output = jmscheck(folder.path(), &Vec::from_iter(line.split(' ')));
        assert_ne!(output.status, 2, "{output:?}");
        folder.read("calls").lines().for_each(|it| _ = uncalled.remove(it));
        if uncalled.is_empty() {
            return;
        }
    }
    panic!("no run called {uncalled:?}");
}
