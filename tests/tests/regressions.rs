//! A probe that passed when a list was recorded is never put down to a listed defect.

use jmscheck::vocabulary::{Call, Outcome};
use jmscheck::{ExpectedFailures, Fault, Options, Reference, verify};
use jmscheck_tests::{Answer, Clock, Folder, tampered};
use rstest::rstest;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

const RUN: &str = "verify --seed 2 --traces 1 --expected known.toml";
/// The two have one trigger and one symptom, and the second does far more harm.
const LISTED: &str = "--fault transaction-sees-own-sends";
const WIDER: &str = "--fault transacted-send-is-immediate";
const PROBES: &str = "known-traces/probes.json";

fn recorded() -> Folder {
    let folder = Folder::default();
    folder.run(
        &format!("verify --seed 1 --traces 300 --expected known.toml {LISTED} --update-expected"),
        0,
    );
    folder
}

#[test]
fn a_wider_fault_behind_a_listed_trigger_fails_the_run_until_it_is_recorded() {
    let folder = recorded();
    folder.run(&format!("{RUN} {LISTED}"), 0);

    let output = folder.run(&format!("{RUN} {WIDER}"), 1).stdout;
    assert!(output.contains("a probe that used to pass"), "{output}");
    let report = folder.json("jmscheck-out/report.json");
    let is_new = |it: &&serde_json::Value| it["id"].as_str().unwrap().starts_with("new-");
    let defect = report["defects"].as_array().unwrap().iter().find(is_new).unwrap();
    let shown = folder.run(&format!("show {}", defect["id"].as_str().unwrap()), 0).stdout;
    assert!(shown.contains("these calls passed when the list was recorded"), "{shown}");
    let trace = format!("jmscheck-out/{}", defect["trace"].as_str().unwrap());
    folder.run(&format!("replay {trace} {WIDER} --out wider"), 1);
    folder.run(&format!("replay {trace} {LISTED} --out listed"), 0);
    let again = format!("replay {trace} {WIDER} --expected known.toml --out again");
    let output = folder.run(&again, 1).stdout;
    assert!(output.contains("passed when the list was recorded"), "{output}");
    assert_eq!(folder.json("again/report.json")["findings"].as_array().unwrap().len(), 1);
    let list = ExpectedFailures::read(folder.path().join("known.toml")).unwrap();
    for listed in list.iter().map(|it| it.trace.display()) {
        folder.run(&format!("replay {listed} {WIDER} --expected known.toml"), 0);
    }

    folder.run(&format!("{RUN} {WIDER} --update-expected"), 0);
    folder.run(&format!("{RUN} {WIDER}"), 0);
}

#[test]
fn shards_that_are_red_for_a_probe_stay_red_when_merged() {
    let folder = recorded();
    for shard in [1, 2] {
        folder.run(&format!("{RUN} {WIDER} --shard {shard}/2 --out {shard}"), 1);
    }
    for line in ["merge 1 2", "merge 1 2 --expected known.toml"] {
        let output = folder.run(line, 1).stdout;
        assert!(output.contains("a probe that used to pass"), "{output}");
    }
}

#[test]
fn a_probe_that_has_failed_once_is_not_trusted_for_passing_later() {
    let folder = recorded();
    let before = folder.json(PROBES);
    folder.run(&format!("{RUN} --update-expected"), 0);
    let (after, failed) = (folder.json(PROBES), before["failed"].as_array().unwrap());
    assert!(!failed.is_empty() && after["failed"] == before["failed"]);
    assert!(after["passed"].as_array().unwrap().iter().all(|it| !failed.contains(it)));
}

#[rstest]
#[case::every_time(1, true)]
#[case::now_and_then(2, false)]
fn a_probe_has_to_fail_every_time(#[case] one_in: usize, #[case] counts: bool) {
    let (folder, mut options) = (Folder::default(), Options::default());
    (options.seed, options.traces) = (1, Some(1));
    options.only = jms_specs::Rule::TX_006.into();
    let list = folder.path().join("known.toml");
    let unmarked = Reference::default().with_fault(Fault::RollbackLeavesUnmarked);
    ExpectedFailures::update(&list, &verify(&unmarked, &options)).unwrap();
    // The list now stands for a provider on which all of its probes passed.
    folder.write(PROBES, r#"{ "passed": [], "failed": [] }"#);
    let report = verify(&Reference::default(), &options);
    options.expected = ExpectedFailures::update(&list, &report).unwrap();

    let (turn, has_rolled_back) = (AtomicUsize::new(0), AtomicBool::new(false));
    let tamper = |call: &Call, mut answer: Answer| {
        match (call, &mut answer) {
            (Call::Connect { connection, .. }, _) if connection.0 == 1 => {
                has_rolled_back.store(false, Ordering::Relaxed);
            }
            (Call::Rollback { .. }, _) => has_rolled_back.store(true, Ordering::Relaxed),
            (_, Ok(Outcome::Received(delivery)))
                if delivery.redelivered && has_rolled_back.swap(false, Ordering::Relaxed) =>
            {
                delivery.redelivered = turn.fetch_add(1, Ordering::Relaxed) % one_in != 0;
            }
            _ => {}
        }
        answer
    };
    let report = verify(&tampered(Reference::default(), Clock::Virtual, tamper), &options);
    let regressed = report.findings.iter().any(|it| it.passed_before.is_some());
    assert_eq!(regressed, counts, "{report}");
    assert!(report.findings.iter().any(|it| it.symptom == "redelivered-unmarked"), "{report}");
}

#[rstest]
#[case::missing(None, "No such file")]
#[case::cut_off(Some("{ \"passed\": ["), "EOF")]
#[case::misspelt(Some(r#"{ "passed": [], "failed": [], "pased": ["0"] }"#), "pased")]
#[case::newer(Some(r#"{ "format": 2, "runs": [] }"#), "reads up to format 1")]
fn a_bad_record_of_the_probes_is_named(#[case] text: Option<&str>, #[case] cause: &str) {
    let folder = recorded();
    std::fs::remove_file(folder.path().join(PROBES)).unwrap();
    text.into_iter().for_each(|it| folder.write(PROBES, it));
    let error = folder.run(RUN, 2).stderr;
    assert!(error.contains(PROBES) && error.contains(cause), "{error}");
}

#[test]
fn a_record_that_an_editor_has_saved_is_read_alike() {
    let folder = recorded();
    folder.write(PROBES, format!("\u{feff}{}", folder.read(PROBES).replace('\n', "\r\n")));
    folder.run(&format!("{RUN} {WIDER}"), 1);
}

#[rstest]
#[case::that_failed_in_the_recording(true, 0)]
#[case::with_no_record(false, 1)]
fn a_listed_race_that_happens_to_replay_is_known_only_in_a_probe(
    #[case] keeps_record: bool,
    #[case] status: i32,
) {
    let (folder, fault) = (Folder::default(), "--fault second-start-throws");
    folder.run(&format!("{RUN} {fault} --update-expected"), 0);
    let list = folder.read("known.toml").replace("minimal = true", "race = true");
    let lines = list.lines().filter(|it| keeps_record || !it.starts_with("probes"));
    folder.write("known.toml", Vec::from_iter(lines).join("\n"));
    // The listed trace now shows nothing, so all rests on the probes.
    let entry = ExpectedFailures::read(folder.path().join("known.toml")).unwrap();
    let trace = entry.iter().next().unwrap().trace.to_str().unwrap().to_owned();
    folder.write(&trace, "steps = [{ call = 'connect', connection = 'conn1' }]");
    folder.run(&format!("{RUN} {fault} --time 0s"), status);
}

/// This also fails if the digest of a probe's calls changes, which would blank every record.
#[test]
fn a_record_of_format_1_still_works() {
    let folder = recorded();
    folder.write(PROBES, include_str!("../fixtures/probes-format-1.json"));
    let output = folder.run(&format!("{RUN} {WIDER}"), 1).stdout;
    assert!(output.contains("a probe that used to pass"), "{output}");
}

#[test]
fn a_new_fault_is_not_shrunk_into_a_listed_one() {
    let (folder, listed) = (Folder::default(), "--fault connection-starts-itself");
    folder.run(&format!("{RUN} {listed} --update-expected"), 0);
    folder.run(&format!("{RUN} {listed}"), 0);
    // Without its `start` and `stop`, the second's trace is the first's.
    folder.run(&format!("{RUN} {listed} --fault stop-is-ignored"), 1);
    let report = folder.json("jmscheck-out/report.json");
    let mut new = report["defects"].as_array().unwrap().iter().filter(|it| it["expected"] == false);
    assert!(new.any(|it| it["trigger"].as_array().unwrap().contains(&"stop".into())), "{report}");
}
