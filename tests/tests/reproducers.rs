//! Each finding comes with a Java program that shows it, and a bug report.

use jms_harness::{Fault, ProviderFile};
use jms_model::litmus::{History, Verdict};
use jms_model::vocabulary::Outcome;
use jms_model::{Breach, Harm, Judge, Step, Symptom, Trace};
use jms_specs::Version;
use jmscheck::{Finding, Options, Report, Severity, TraceFile, judge, replay};
use jmscheck_tests::{Folder, list_of, output_of, proof_of, saved};
use rstest::rstest;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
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
    let test = folder.json("out/report.json")["findings"][0]["junit_test"].clone();
    let test = folder.read(&format!("out/{}", test.as_str().unwrap()));
    insta::assert_snapshot!("unmarked-test.java", test.split("    /** Gives 1").next().unwrap());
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
#[case("body-of-another-class", "d1.getBody((Class<?>) String.class)")]
#[case("closed-under-sibling", "tagged(spareSession().createTextMessage(")]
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
    // The user's file, and the four of the one finding.
    assert_eq!(folder.path().join("out/findings").read_dir().unwrap().count(), 5);
    assert_eq!(folder.read(&mine), "mine");
    let beside = mine.replace("-1.java", "-2.java");
    assert!(printed.contains(&beside) && folder.read(&beside).contains("_2 {"));
}

#[test]
fn reproduce_refuses_what_is_no_reproducer() {
    let folder = Folder::default();
    folder.write("Other.java", "class Other {}");
    for (file, cause) in
        [("a.toml", "no Java file"), ("Other.java", "no main method"), ("A.java", "A.java")]
    {
        let stderr = folder.run(&format!("reproduce {file} --provider activemq"), 2).stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }
}

fn litmus_traces() -> Vec<Trace> {
    let is_rejected =
        |it: &History| [Verdict::Violation, Verdict::Warning, Verdict::Note].contains(&it.verdict);
    let trace = |history: History| {
        let mut trace = history.trace();
        // An exception is a finding only if it comes back.
        trace.reproduced = Some(jms_model::Reproduction { times: 1, of: 1 });
        trace
    };
    History::all().into_iter().filter(is_rejected).map(trace).collect()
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

/// The jar that has JUnit 5 and its console.
fn junit() -> PathBuf {
    const NAME: &str = "junit-platform-console-standalone";
    const VERSION: &str = "1.14.5";
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let jar = folder.join(format!("{NAME}-{VERSION}.jar"));
    if !jar.exists() {
        let mut maven = Command::new("mvn");
        maven.args(["-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"]);
        maven.arg(format!("-Dartifact=org.junit.platform:{NAME}:{VERSION}"));
        let output = output_of(maven.arg(format!("-DoutputDirectory={}", folder.display())));
        assert_eq!(output.status, 0, "{output:?}");
    }
    jar
}

fn classpath(provider: &ProviderFile) -> OsString {
    let jars = provider.classpath(&|_| {}).unwrap();
    std::env::join_paths(jars.into_iter().chain([junit(), "classes".into()])).unwrap()
}

fn findings_of(trace: &Trace) -> Vec<Finding> {
    judge(&[saved(trace)], &Options::default()).unwrap().findings
}

/// Saves the findings as the provider's, and compiles both forms of their reproducers together, so
/// that no two classes may have one name.
fn compiled(findings: Vec<Finding>, provider: &ProviderFile) -> (Folder, Report) {
    let (folder, mut report) = (Folder::default(), judge(&[], &Options::default()).unwrap());
    (report.findings, report.java) = (findings, provider.java_client().unwrap());
    report.save(folder.path()).unwrap();
    let lacking =
        report.findings.iter().filter(|it| it.reproducer.is_none() || it.junit_test.is_none());
    assert_eq!(String::from_iter(lacking.map(|it| it.to_string())), "");

    let files = report.findings.iter().flat_map(|it| [&it.reproducer, &it.junit_test]).flatten();
    lint(&folder, provider, &Vec::from_iter(files));
    (folder, report)
}

fn assert_compile(mut findings: Vec<Finding>) {
    findings.extend(findings_of(&fixture("awkward-text").parse().unwrap()));
    let (old, new): (Vec<_>, _) =
        findings.into_iter().partition(|it| it.evidence.jms == Version::V1_1);
    compiled(new, &ProviderFile::find("artemis").unwrap());
    if !old.is_empty() {
        compiled(old, &ProviderFile::find(DEBIAN).unwrap());
    }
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
fn a_sample_of_rejected_histories_gives_source_that_compiles() {
    assert_compile(litmus_traces().iter().step_by(8).flat_map(findings_of).collect());
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_sample_fails_on_its_provider_and_passes_on_one_that_keeps_the_rule() {
    const SAMPLE: [(&str, &str); 4] = [
        ("two-destinations", "activemq"),
        ("two-branches", "activemq"),
        ("empty-bytes", "artemis"),
        ("listener-closes", "artemis"),
    ];
    let folder = Folder::default();
    let files = SAMPLE.map(|(name, _)| {
        let (judged, [java, _]) = judged(name);
        folder.write(&format!("{name}.java"), judged.read(&java));
        format!("{name}.java")
    });
    for provider in ["activemq", "artemis"] {
        let printed =
            folder.run(&format!("reproduce {} --provider {provider}", files.join(" ")), 1).stdout;
        for (name, faulty) in SAMPLE {
            let verdict = if provider == faulty { "FAULT" } else { "OK" };
            assert!(
                printed.contains(&format!("{name}.java: {verdict}: ")),
                "{provider}:\n{printed}"
            );
        }
    }
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_junit_test_fails_passes_or_ends_in_an_error() {
    // A broker within the test's own JVM, which opens no port.
    const EMBEDDED: &str = "vm://test?broker.persistent=false&broker.useJmx=false";
    let provider = ProviderFile::find("activemq").unwrap();
    let (folder, report) =
        compiled(findings_of(&fixture("list-property").parse().unwrap()), &provider);
    let class = report.findings[0].junit_test.as_ref().unwrap().file_stem().unwrap();
    for (url, status, said) in [
        (EMBEDDED.to_owned(), 1, "AssertionFailedError: PROP-008"),
        (format!("{EMBEDDED}&jms.strictCompliance=true"), 0, " 1 tests successful"),
        ("none:".to_owned(), 1, "RuntimeException: INCONCLUSIVE"),
    ] {
        let mut java = Command::new("java");
        java.current_dir(folder.path())
            .arg("-XX:TieredStopAtLevel=1")
            .arg(format!("-Djms.url={url}"));
        java.arg("-cp").arg(classpath(&provider)).arg("org.junit.platform.console.ConsoleLauncher");
        let output = output_of(java.args(["execute", "--select-class"]).arg(class));
        assert!(output.status == status && output.stdout.contains(said), "{url}: {output:?}");
    }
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
    #[ignore = "needs Java, Maven and Debian's libactivemq-java"]
    fn every_seeded_fault_and_rejected_history_gives_source_that_compiles() {
        let mut findings: Vec<_> = litmus_traces().iter().flat_map(findings_of).collect();
        assert!(findings.len() > 200, "{}", findings.len());
        findings.extend(Fault::VARIANTS.iter().map(|&fault| proof_of(fault, 1).unwrap()));
        assert_compile(findings);
    }

    /// The violation with which each of the provider's listed traces ends, and its reproducer.
    fn listed(name: &str) -> Vec<(Finding, String)> {
        let (folder, provider) = (Folder::default(), ProviderFile::find(name).unwrap());
        let traces = TraceFile::read_all(list_of(name).with_file_name("expected-traces")).unwrap();
        let mut report = judge(&traces, &Options::default()).unwrap();
        let last = |trace: &TraceFile| {
            let own = report.findings.iter().filter(|it| it.trace == trace.path());
            own.filter(|it| it.level == Severity::Violation).max_by_key(|it| it.steps).cloned()
        };
        report.findings = traces.iter().filter_map(last).collect();
        report.java = provider.java_client().unwrap();
        report.save(folder.path()).unwrap();
        let with_source = |finding: Finding| {
            let file = finding.reproducer.as_ref().unwrap_or_else(|| panic!("none for {finding}"));
            let source = folder.read(file.to_str().unwrap());
            (finding, source)
        };
        report.findings.into_iter().map(with_source).collect()
    }

    /// Those that do not give this verdict on the provider, each with what it gives.
    fn others(
        cases: Vec<(Finding, String)>,
        provider: &ProviderFile,
        shows: bool,
    ) -> Vec<((Finding, String), Option<bool>)> {
        if cases.is_empty() {
            return Vec::new();
        }
        let sources = Vec::from_iter(cases.iter().map(|it| it.1.clone()));
        let print =
            |index: usize, line: &str| println!("{}: {line}", cases[index].0.trace.display());
        let verdicts = provider.reproduce(&sources, &|_| {}, &print).unwrap();
        cases.into_iter().zip(verdicts).filter(|it| it.1 != Some(shows)).collect()
    }

    /// The report itself says that it does not always show.
    fn is_race(finding: &Finding) -> bool {
        finding.reproduced.is_some_and(|it| it.times < it.of)
    }

    fn named<'a>(cases: impl IntoIterator<Item = &'a (Finding, String)>) -> String {
        cases.into_iter().map(|(it, _)| format!("{}\n{it}\n", it.trace.display())).collect()
    }

    #[rstest]
    #[ignore = "needs Java, Maven and Debian's rabbitmq-server"]
    fn every_listed_defect_shows_on_its_provider(
        #[values(
            "activemq",
            "artemis",
            "openmq",
            "openwire-artemis",
            "pooled-artemis",
            "qpid-artemis",
            "rabbitmq"
        )]
        name: &str,
    ) {
        let (provider, mut missed) = (ProviderFile::find(name).unwrap(), listed(name));
        let all = missed.len();
        assert!(all > 10, "{all}");
        // A second round has fewer neighbours, and so other timing. One that showed nothing, since
        // the provider chose another way to its last step, gets more.
        for round in 1..=8 {
            let verdicts;
            (missed, verdicts) =
                others(missed, &provider, true).into_iter().unzip::<_, _, _, Vec<_>>();
            if round >= 2
                && missed
                    .iter()
                    .zip(verdicts)
                    .all(|(it, verdict)| verdict.is_some() || is_race(&it.0))
            {
                break;
            }
        }
        println!("{} of {all} showed on {name}", all - missed.len());
        missed.retain(|(it, _)| !is_race(it));
        assert!(missed.is_empty(), "{}", named(&missed));
    }

    /// Those whose traces pass on the provider so many times.
    fn passing(
        mut cases: Vec<(Finding, String)>,
        provider: &ProviderFile,
        times: usize,
    ) -> Vec<(Finding, String)> {
        if cases.is_empty() {
            return cases;
        }
        let copies = cases.iter().flat_map(|it| (0..times).map(|_| saved(&it.0.evidence)));
        let traces = Vec::from_iter(copies);
        let report =
            replay(&*provider.start(&|_| {}).unwrap(), &traces, &Options::default()).unwrap();
        let passes = |trace: &TraceFile| {
            report.findings.iter().all(|it| it.trace != trace.path())
                && report.doubts.iter().all(|it| it.trace.as_deref() != Some(trace.path()))
        };
        let mut copies = traces.chunks(times);
        cases.retain(|_| copies.next().unwrap().iter().all(passes));
        cases
    }

    /// A pool's reproducers name its classes, and so run on no other provider.
    #[rstest]
    #[case("activemq", "qpid-artemis")]
    #[case("artemis", "openmq")]
    #[case("openmq", "artemis")]
    #[case("openwire-artemis", "artemis")]
    #[case("qpid-artemis", "openmq")]
    #[case("rabbitmq", "artemis")]
    #[ignore = "needs Java and Maven"]
    fn no_reproducer_accuses_a_provider_that_passes_its_trace(
        #[case] name: &str,
        #[case] other: &str,
    ) {
        let (provider, mut cases) = (ProviderFile::find(other).unwrap(), listed(name));
        // A race may pass any number of replays.
        cases.retain(|(it, _)| !is_race(it));
        let kept = passing(cases, &provider, 1);

        let all = kept.len();
        let others = others(kept, &provider, false);
        println!("{} of {all} passed on {other}", all - others.len());
        // It may be one on this provider too.
        let accusing = others.iter().filter(|it| it.1.is_some()).map(|it| it.0.clone());
        let accusing = named(&passing(accusing.collect(), &provider, 20));
        assert!(accusing.is_empty(), "{accusing}");
        // The rest show nothing, because this provider takes another way to the last step.
        assert!(others.len() * 2 < all, "{}", named(others.iter().map(|it| &it.0)));
    }
}
