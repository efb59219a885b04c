//! Reconnecting clients, failover pairs, wrapped factories and load.

use jmscheck::*;
use jmscheck_tests::{Folder, field_case, jmscheck, output_of, proof_of, saved};
use rstest::rstest;
use std::process::Command;

const LOAD: &str = r#"
[load]
scripts = [
  { connection = "conn1", mode = "transacted", destination = "q1", sends = 900, batch = 7 },
  { connection = "conn1", mode = "client", destination = "q1", batch = 5, undo_every = 9, undos = 1 },
  { connection = "conn2", mode = "auto", destination = "q1" },
]
"#;

#[test]
fn a_written_load_is_replayed_and_finds_what_needs_overlap() {
    let folder = Folder::default();
    folder.write("load.toml", LOAD);
    assert!(folder.run("replay load.toml", 0).stdout.contains("1 load, "));
    folder.run("replay load.toml --fault overlapping-receives-share --shrink --out out", 1);
    let report = Report::load(&folder.path().join("out")).unwrap();
    let [defect] = &report.defects[..] else { panic!("{report}") };
    assert_eq!(defect.harm, Harm::Duplicate);
    assert!(defect.trigger.is_superset(Feature::Load | Feature::RivalConsumers), "{report}");
    assert!(report.findings[0].reproducer.is_some() && report.findings[0].steps < 20, "{report}");
}

#[rstest]
#[case::below_the_limit(1, 1)]
#[case::past_it(6, 3)]
fn a_loss_under_load_is_no_pass_however_much_was_undone(#[case] undos: u32, #[case] status: i32) {
    let folder = Folder::default();
    let load = format!(
        "[[load.scripts]]
         connection = 'conn1'\nmode = 'auto'\ndestination = 'q1'\nsends = 3000
         [[load.scripts]]
         connection = 'conn2'\nmode = 'transacted'\ndestination = 'q1'\nlate = true
         batch = 5\nundo_every = 2\nundos = {undos}"
    );
    folder.write("load.toml", load);
    folder.run("replay load.toml", 0);
    let output = folder.run("replay load.toml --fault old-producer-looks-repeated", status);
    assert_eq!(output.stdout.contains("may have given up"), status == 3, "{}", output.stdout);
}

#[test]
fn loads_are_part_of_a_default_run_and_can_be_had_alone_or_left_out() {
    let folder = Folder::default();
    let loads = |line: &str| {
        let output = folder.run(&format!("verify --seed 1 --no-scenarios {line}"), 0);
        let loads = folder.json("jmscheck-out/report.json")["loads"].as_u64().unwrap();
        assert_eq!(output.stdout.contains("no load was run"), loads == 0, "{}", output.stdout);
        loads
    };
    assert_eq!(loads("--traces 600"), 4);
    assert_eq!(loads("--traces 5 --only load"), 5);
    assert_eq!(loads("--traces 600 --without load"), 0);
    let refusal = folder.run("verify --only load --without load", 2).stderr;
    assert!(refusal.contains("scope leaves out"), "{refusal}");
}

#[test]
fn a_defect_that_needs_no_load_is_reported_without_one() {
    let mut options = jmscheck_tests::generated(12);
    options.only_loads = true;
    let report = verify(&Reference::default().with_fault(Fault::RollbackLeavesUnmarked), &options);
    let [defect] = &report.defects[..] else { panic!("{report}") };
    assert!(defect.attribution == Attribution::Minimal && !defect.trigger.contains(Feature::Load));
}

#[test]
fn a_listed_load_excuses_its_own_defect_and_no_other() {
    let (folder, line) =
        (Folder::default(), "verify --only load --traces 20 --expected known.toml");
    let first = "--fault overlapping-receives-share";
    folder.run(&format!("{line} --seed 1 {first} --update-expected"), 0);
    folder.run(&format!("{line} --seed 2 {first}"), 0);
    folder.run(&format!("{line} --seed 2 {first} --fault rollback-leaves-unmarked"), 1);
}

#[test]
fn a_trace_that_needs_a_reconnect_is_no_pass_without_one() {
    let proof = proof_of(Fault::ReconnectCommitsTheRest, 1).unwrap();
    let report = replay(&Reference::default(), &[saved(&proof.evidence)], &Options::default());
    assert_eq!(report.unwrap().verdict, Verdict::Inconclusive);
}

/// Replays the field case, and gives the rules that it fails. It has to be judged to its end.
fn failures_of(case: &str, provider: &str) -> Vec<Rule> {
    let (folder, case) = (Folder::default(), field_case(case));
    let output =
        jmscheck(folder.path(), &["replay", &case, "--provider", provider, "--out", "out"]);
    let report = Report::load(&folder.path().join("out")).unwrap();
    let steps = std::fs::read_to_string(case).unwrap().parse::<Trace>().unwrap().steps.len();
    assert!(report.doubts.is_empty() && report.steps > steps as u64, "{output:?}");
    report.failures().map(|it| it.rule).collect()
}

/// ActiveMQ's provider file, with its factory wrapped in one that has this fault.
fn wrapped(fault: &str) -> Folder {
    let (folder, file) = (Folder::default(), include_str!("../../harness/providers/activemq.toml"));
    folder.write("FaultyFactory.java", include_str!("../fixtures/wrappers/FaultyFactory.java"));
    let jars = ProviderFile::find("activemq").unwrap().classpath(&|_| {}).unwrap();
    let mut javac = Command::new("javac");
    javac.current_dir(folder.path()).args(["-Xlint:all,-path", "-Werror", "-d", "classes", "-cp"]);
    let output =
        output_of(javac.arg(std::env::join_paths(jars).unwrap()).arg("FaultyFactory.java"));
    assert_eq!(output.status, 0, "{output:?}");
    let xa = file.lines().find(|it| it.starts_with("xa_factory")).unwrap();
    let wrapper = format!(
        "classpath = ['classes']\n\
         wrapper = {{ factory = 'FaultyFactory', target = 'target', properties.fault = '{fault}' }}"
    );
    folder.write("provider.toml", file.replace(xa, &wrapper));
    folder
}

#[rstest]
fn work_goes_on_after_a_reconnect(#[values("reattaching", "reconnecting")] personality: &str) {
    let folder = Folder::default();
    folder.write("case.toml", std::fs::read(field_case("work-after-reconnect")).unwrap());
    folder.run(&format!("replay case.toml --personality {personality}"), 0);
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_client_fails_over_to_the_backup() {
    assert_eq!(failures_of("work-after-reconnect", "activemq+pair"), Vec::<Rule>::new());
}

#[test]
#[ignore = "needs Java and Maven"]
fn the_doctor_notices_a_client_that_reconnects_unannounced() {
    let folder = Folder::default();
    let file = include_str!("../../harness/providers/activemq.toml");
    let url = "tcp://127.0.0.1:{port}";
    folder.write("provider.toml", file.replace(url, &format!("failover:({url})")));
    assert!(folder.run("doctor provider.toml", 3).stdout.contains("Add `reconnects = true`"));
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_load_on_a_real_client_finds_a_fault_of_size_and_its_reproducer_agrees() {
    let folder = wrapped("large-rollback-commits");
    let sender = "sends = 900, batch = 300, undo_every = 2, undos = 1 }";
    folder.write(
        "load.toml",
        LOAD.replace("sends = 900, batch = 7 }", sender)
            .replace("undo_every = 9, undos = 1", "late = true"),
    );
    folder.run("replay load.toml --provider provider.toml --out out", 1);
    let report = Report::load(&folder.path().join("out")).unwrap();
    let finding = report.failures().find(|it| it.symptom == "withdrawn-delivered").unwrap();
    let source = folder.read(&format!("out/{}", finding.reproducer.as_ref().unwrap().display()));
    folder.write("Faulty.java", &source);
    folder.write(
        "sound.toml",
        folder.read("provider.toml").replace("large-rollback-commits", "none"),
    );
    folder.run("reproduce Faulty.java --provider provider.toml", 1);
    folder.run("reproduce Faulty.java --provider sound.toml", 0);
}

/// `.ci/run brokers` runs these.
mod long {
    use super::*;

    /// Artemis keeps no delivery count through a kill.
    const UNMARKED: &[Rule] = &[Rule::FAULT_004];

    #[rstest]
    #[case("work-after-reconnect", "activemq+reconnect", &[])]
    #[case("work-after-reconnect", "artemis+reconnect", UNMARKED)]
    #[case("work-after-reconnect", "artemis+pair", UNMARKED)]
    #[case("work-after-reconnect", "qpid-artemis+reconnect", UNMARKED)]
    #[case("pooled-jms-41", "pooled-artemis+reconnect", &[])]
    #[case("ARTEMIS-3338", "artemis", &[])]
    #[ignore = "needs Java and Maven"]
    fn a_field_case_is_judged_to_its_end(
        #[case] case: &str,
        #[case] provider: &str,
        #[case] failures: &[Rule],
    ) {
        assert_eq!(failures_of(case, provider), failures);
    }

    #[rstest]
    #[case("artemis", 1)]
    #[case("artemis+blockOnAcknowledge", 0)]
    #[ignore = "needs Java and Maven"]
    fn a_reproducer_of_a_load_allows_an_auto_session_one_repeat(
        #[case] provider: &str,
        #[case] status: i32,
    ) {
        let folder = Folder::default();
        folder.write("load.toml", include_str!("../fixtures/repeats-under-load.toml"));
        folder.run("judge load.toml --out out", 1);
        folder.run(&format!("reproduce out/findings/ACK-007-1.java --provider {provider}"), status);
    }

    #[rstest]
    #[ignore = "needs Java and Maven"]
    fn loads_find_a_fault_in_a_real_client(
        #[values("shared-buffer", "commit-collision", "sequence-wraps", "batch-cut-off")]
        fault: &str,
    ) {
        let folder = wrapped(fault);
        let scope = "--without rollback,recover,shared,cut,crash";
        folder.run(&format!("verify provider.toml --only load --seed 1 --time 20s {scope}"), 1);
    }
}
