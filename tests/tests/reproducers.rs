//! Each finding comes with a Java program that shows it, and a bug report.

use jms_harness::{Fault, ProviderFile};
use jms_model::relation::{Breach, Harm, Symptom};
use jms_model::vocabulary::Outcome;
use jms_model::{Judge, Step, Trace};
use jms_specs::Rule::{self, *};
use jms_specs::{LITMUS, Version};
use jmscheck::{Finding, Options, Report, judge};
use jmscheck_tests::{Folder, has_like, output_of, proof_of, saved};
use rstest::rstest;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use strum::VariantArray;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/reproducers");
const DEBIAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/providers/debian-activemq.toml");

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{FIXTURES}/{name}.toml")).unwrap()
}

/// A folder with the report of a recorded trace in `out`, and the paths of its finding's files.
fn judged(name: &str) -> (Folder, [String; 2]) {
    let folder = Folder::default();
    folder.write("trace.toml", fixture(name));
    folder.run("judge trace.toml --strict --out out", 1);
    let finding = folder.json("out/report.json")["findings"][0].clone();
    let path = |key: &str| format!("out/{}", finding[key].as_str().unwrap());
    (folder, [path("reproducer"), path("bug_report")])
}

#[test]
fn a_reproducer_and_its_bug_report_read_well() {
    let (folder, [java, markdown]) = judged("unmarked");
    let source = folder.read(&java);
    insta::assert_snapshot!("unmarked.java", source);
    insta::assert_snapshot!("unmarked.md", folder.read(&markdown).replace(&source, "...\n"));
}

#[test]
fn text_stays_text() {
    let (folder, [java, markdown]) = judged("awkward-text");
    let source = folder.read(&java);
    assert!(source.chars().all(|it| it == '\n' || (' '..='~').contains(&it)), "{source}");
    let steps = source.split("boolean steps()").nth(1).unwrap().split("\n    }\n").next().unwrap();
    insta::assert_snapshot!("awkward-text.java", steps);
    insta::assert_snapshot!("awkward-text.md", folder.read(&markdown).replace(&source, "...\n"));
}

#[rstest]
#[case("xa-rollback-code", "return thrown != null && !isRollback(thrown);")]
#[case("empty-selector", "c1.getMessageSelector()) != null;")]
fn the_last_check_holds_whatever_the_names_and_texts(#[case] trace: &str, #[case] check: &str) {
    let folder = Folder::default();
    folder.write("trace.toml", fixture(trace));
    folder.run("judge trace.toml --out out", 1);
    let finding = &folder.json("out/report.json")["findings"][0];
    let source = folder.read(&format!("out/{}", finding["reproducer"].as_str().unwrap()));
    assert!(source.contains(check), "{source}");
}

#[test]
fn stale_files_are_replaced_and_others_are_left() {
    let (folder, [java, markdown]) = judged("unmarked");
    folder.write("trace.toml", fixture("awkward-text"));
    let rule = folder.run("judge trace.toml --out other", 1).stdout;
    let mine = format!("out/findings/{}-1.java", rule.split(' ').nth(1).unwrap());
    folder.write(&mine, "mine");
    let printed = folder.run("judge trace.toml --out out", 1).stdout;

    assert!(!folder.path().join(java).exists() && !folder.path().join(markdown).exists());
    assert_eq!(folder.read(&mine), "mine");
    let beside = mine.replace("-1.java", "-2.java");
    assert!(printed.contains(&beside) && folder.read(&beside).contains("class Reproducer"));
}

#[test]
fn reproduce_refuses_what_is_no_reproducer() {
    let folder = Folder::default();
    folder.write("Other.java", "class Other {}");
    for (file, cause) in
        [("a.toml", "no Java file"), ("Other.java", "no class Reproducer"), ("A.java", "A.java")]
    {
        let stderr = folder.run(&format!("reproduce {file} --provider activemq"), 2).stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }
}

fn litmus_traces() -> Vec<Trace> {
    let histories = LITMUS.iter().flat_map(|file| {
        file.text.parse::<toml::Table>().unwrap()["history"].as_array().unwrap().clone()
    });
    let is_rejected = |it: &toml::Value| {
        ["violation", "warning", "note"].contains(&it["verdict"].as_str().unwrap())
    };
    let trace = |history: toml::Value| {
        let mut steps: Vec<Step> = history["steps"].clone().try_into().unwrap();
        for step in &mut steps {
            step.outcome.get_or_insert(Outcome::Ok);
        }
        let jms = history.get("jms").map(|it| it.clone().try_into().unwrap());
        let assumptions = history.get("assumptions").map(|it| it.clone().try_into().unwrap());
        let mut trace = Trace::new(jms.unwrap_or_default(), assumptions.unwrap_or_default(), steps);
        // An exception is a finding only if it comes back.
        trace.reproduced = Some(jms_model::Reproduction { times: 1, of: 1 });
        trace
    };
    histories.filter(is_rejected).map(trace).collect()
}

/// The first litmus history whose one breach is like this, at a step like this.
fn history_with(wanted: impl Fn(&Breach, &Step) -> bool) -> Trace {
    let shows = |trace: &Trace| {
        let breaches = Judge::trace(trace).unwrap().breaches;
        matches!(&breaches[..], [only] if wanted(only, &trace.steps[only.step - 1]))
    };
    litmus_traces().into_iter().find(shows).unwrap()
}

fn reproducer_of(trace: Trace) -> String {
    let folder = Folder::default();
    let mut report = judge(&[saved(&trace)], &Options::default()).unwrap();
    report.save(folder.path()).unwrap();
    folder.read(report.findings[0].reproducer.as_ref().unwrap().to_str().unwrap())
}

#[test]
fn a_missing_feature_is_checked_by_its_call() {
    let source = reproducer_of(history_with(|it, _| it.symptom.harm() == Harm::Missing));
    assert!(source.contains("thrownOrLacking(() -> p1.setDeliveryDelay(500))"), "{source}");
    assert!(source.contains("return thrown != null;"), "{source}");
}

#[test]
fn a_slow_call_is_timed() {
    let source = reproducer_of(history_with(|it, step| {
        matches!(it.symptom, Symptom::NotReturned { .. }) && step.outcome == Some(Outcome::Ok)
    }));
    assert!(source.contains("return !endsWithin(15000, "), "{source}");
}

#[test]
fn a_receive_that_misses_a_waiting_message_is_retried() {
    let source = reproducer_of(history_with(|it, _| it.symptom == Symptom::DeliveredLate));
    assert!(source.contains("&& observed(\"retry\", c1.receive(500)) != null;"), "{source}");
}

#[test]
fn a_stall_is_checked_by_one_whole_silence_and_no_later_step() {
    let mut trace = history_with(|it, step| {
        it.symptom == Symptom::NotDelivered && it.waited > Some(step.call.wait())
    });
    let late = "call = 'receive'\nconsumer = 'c1'\nwait = 5000\noutcome.received = { message = 'm1', count = 1 }";
    trace.steps.push(toml::from_str(late).unwrap());
    let after_the_silence = format!("step({});", trace.steps.len());
    let source = reproducer_of(trace);
    assert!(source.contains("API-002") && !source.contains(&after_the_silence), "{source}");
    assert!(source.contains("return !arrives(\"m1\", () -> c1.receive(15000));"), "{source}");
}

fn classpath(provider: &ProviderFile) -> OsString {
    std::env::join_paths(provider.classpath(&|_| {}).unwrap()).unwrap()
}

/// Saves the findings as the provider's, and compiles all their reproducers at once.
fn assert_compile(mut report: Report, findings: Vec<Finding>, provider: &str) {
    let (provider, folder) = (ProviderFile::find(provider).unwrap(), Folder::default());
    (report.findings, report.java) = (findings, provider.java_client().unwrap());
    report.save(folder.path()).unwrap();
    let lacking: Vec<_> = report.findings.iter().filter(|it| it.reproducer.is_none()).collect();
    assert!(lacking.is_empty(), "{}", String::from_iter(lacking.iter().map(|it| it.to_string())));

    let files: Vec<&PathBuf> = report.findings.iter().flat_map(|it| &it.reproducer).collect();
    for (number, file) in files.iter().enumerate() {
        let name = file.to_str().unwrap();
        folder.write(name, format!("package p{number}; {}", folder.read(name)));
    }
    lint(&folder, &provider, &files);
}

fn lint(folder: &Folder, provider: &ProviderFile, files: &[impl AsRef<OsStr>]) {
    let mut javac = Command::new("javac");
    javac.arg("-J-XX:TieredStopAtLevel=1");
    javac.args(["--release", "11", "-proc:none", "-Xlint:all,-path", "-Werror", "-d", "classes"]);
    let output =
        output_of(javac.current_dir(folder.path()).arg("-cp").arg(classpath(provider)).args(files));
    assert_eq!(output.status, 0, "{}", output.stderr);
}

#[test]
#[ignore = "needs Java and Maven"]
fn the_benchmarks_plain_program_compiles() {
    let plain = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/performance/Plain.java");
    lint(&Folder::default(), &ProviderFile::find("artemis").unwrap(), &[plain]);
}

#[test]
#[ignore = "needs Java, Maven and Debian's libactivemq-java"]
fn every_seeded_fault_and_rejected_history_gives_source_that_compiles() {
    let judged = |trace: &Trace| judge(&[saved(trace)], &Options::default()).unwrap();
    let mut findings: Vec<_> = litmus_traces().iter().flat_map(|it| judged(it).findings).collect();
    assert!(findings.len() > 200, "{}", findings.len());
    let awkward = judged(&fixture("awkward-text").parse().unwrap());
    findings.extend(awkward.findings.clone());
    findings.extend(Fault::VARIANTS.iter().map(|&fault| proof_of(fault, 1).unwrap()));
    let (old, new) = findings.into_iter().partition(|it| it.evidence.jms == Version::V1_1);
    assert_compile(awkward.clone(), new, "artemis");
    assert_compile(awkward, old, DEBIAN);
}

#[test]
#[ignore = "needs Java and Debian's libactivemq-java"]
fn java_alone_runs_a_reproducer_and_a_failed_first_step_shows_nothing() {
    let (folder, _) = judged("unmarked");
    let provider = ProviderFile::find(DEBIAN).unwrap();
    let mut report = Report::load(&folder.path().join("out")).unwrap();
    report.java = provider.java_client().unwrap();
    report.save(folder.path()).unwrap();

    let mut java = Command::new("java");
    java.current_dir(folder.path()).arg("-cp").arg(classpath(&provider));
    java.args(&report.findings[0].reproducer).args(["none://", "no.such.Factory"]);
    let output = output_of(&mut java);
    assert_eq!(output.status, 2, "{output:?}");
    assert!(output.stdout.contains("Step 1 went otherwise: java.lang.ClassNotFound"), "{output:?}");
}

/// `.ci/run brokers` runs these.
mod long {
    use super::*;

    #[test]
    #[ignore = "needs Java and Maven"]
    fn findings_on_activemq_fail_there_and_pass_on_artemis_if_it_keeps_the_rule() {
        let folder = Folder::default();
        for name in ["division", "selector-syntax", "listener"] {
            folder.write(&format!("traces/{name}.toml"), fixture(name));
        }
        let [activemq, artemis] = ["activemq", "artemis"].map(|name| {
            folder.run(&format!("replay traces --provider {name} --strict --out {name}"), 1);
            Report::load(&folder.path().join(name)).unwrap()
        });

        let reproducer = |(rule, kept_by_artemis): (Rule, bool)| {
            let finding = activemq.findings.iter().find(|it| it.rules().contains(rule));
            let finding = finding.unwrap_or_else(|| panic!("no finding of {rule}:\n{activemq}"));
            assert_eq!(has_like(&artemis, finding), !kept_by_artemis, "{rule}:\n{artemis}");
            let file = format!("activemq/{}", finding.reproducer.as_ref().unwrap().display());
            (format!("{file}: FAULT: {}", finding.rule), file)
        };
        let (faults, files): (Vec<_>, Vec<_>) =
            [(SEL_016, false), (SEL_003, true), (ACK_010, true)]
                .map(reproducer)
                .into_iter()
                .unzip();
        let run = |files: &[String], provider: &str, status| {
            folder
                .run(&format!("reproduce {} --provider {provider}", files.join(" ")), status)
                .stdout
        };
        let printed = run(&files, "activemq", 1);
        assert!(faults.iter().all(|it| printed.contains(it)), "{printed}");
        run(&files[..1], "artemis", 1);
        run(&files[1..], "artemis", 0);
    }
}
