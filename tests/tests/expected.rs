//! Expected failures keep a run green on known deviations, and on no others.

use jmscheck::{ExpectedFailures, Fault, Options, Reference, Report, Verdict, verify};
use jmscheck_tests::{Folder, example_trace, generated};
use rstest::rstest;

const RUN: &str = "verify --traces 1000 --expected known.toml";
const UNMARKED: &str = "--fault rollback-leaves-unmarked";

fn recorded() -> Folder {
    let folder = Folder::default();
    folder.run(&format!("{RUN} --seed 1 {UNMARKED} --update-expected"), 0);
    folder
}

fn run(fault: Fault, options: &Options) -> Report {
    verify(&Reference::default().with_fault(fault), options)
}

#[test]
fn a_listed_failure_is_no_pass_and_does_not_fail_the_run() {
    let folder = recorded();
    let output = folder.run(&format!("{RUN} --seed 2 {UNMARKED}"), 0);
    assert!(output.stdout.contains("FAILS AS EXPECTED: 0 violations"), "{output:?}");
    assert!(!output.stdout.contains("STALE TX-006"), "{output:?}");
    assert_eq!(folder.status_of("TX-006"), "expected-failure");
    assert_eq!(folder.json("jmscheck-out/report.json")["verdict"], "fails-as-expected");
    for command in ["judge", "replay --fault rollback-leaves-unmarked"] {
        folder.run(&format!("{command} jmscheck-out/findings --expected known.toml"), 0);
        folder.run(&format!("{command} jmscheck-out/findings"), 1);
    }
}

#[test]
fn a_new_kind_of_failure_under_a_listed_rule_fails_the_run() {
    let folder = recorded();
    assert!(folder.read("known.toml").contains(r#"rule = "TX-006""#));
    folder.run(&format!("{RUN} --seed 2 --fault rollback-loses-receipts"), 1);
    assert_eq!(folder.status_of("TX-006"), "failed");
}

#[test]
fn an_entry_that_has_stopped_failing_is_reported_by_a_run_that_looked() {
    let folder = recorded();
    let output = folder.run(&format!("{RUN} --seed 2"), 0);
    assert!(output.stdout.contains("STALE TX-006"), "{output:?}");
    assert!(folder.json("jmscheck-out/report.json")["stale"].to_string().contains("TX-006"));
    assert!(folder.read("jmscheck-out/summary.md").contains("- TX-006: "));

    folder.write("mine.toml", example_trace());
    for elsewhere in [&format!("{RUN} --only DUR"), "replay mine.toml --expected known.toml"] {
        assert!(!folder.run(elsewhere, 0).stdout.contains("STALE"), "{elsewhere}");
    }
}

#[test]
fn an_update_adds_entries_and_keeps_what_people_wrote() {
    let folder = recorded();
    let reviewed = (folder.read("known.toml"))
        .replace("[[failure]]", "# Agreed at the release meeting.\n[[failure]]")
        .replace(r#"reason = """#, "reason = 'The mark is kept in the client'");
    folder.write("known.toml", &reviewed);
    folder.run(&format!("{RUN} --seed 1 {UNMARKED} --update-expected"), 0);
    assert_eq!(folder.read("known.toml"), reviewed);
    assert!(folder.read("jmscheck-out/summary.md").contains("The mark is kept in the client"));

    folder.run(&format!("{RUN} --seed 1 --fault rollback-keeps-sends --update-expected"), 0);
    let added = folder.read("known.toml").strip_prefix(&reviewed).map(str::to_owned);
    assert!(added.is_some_and(|it| it.contains("TX-005")), "{}", folder.read("known.toml"));
}

#[rstest]
#[case::crlf(|text: &str| text.replace('\n', "\r\n"))]
#[case::byte_order_mark(|text: &str| format!("\u{feff}{text}"))]
#[case::lower_case(|text: &str| text.replace("TX-", "tx-").replace("ACK-", "ack-"))]
fn a_list_as_people_save_it_reads_and_updates_like_a_clean_one(#[case] save: fn(&str) -> String) {
    let folder = recorded();
    let read = || ExpectedFailures::read(folder.path().join("known.toml")).unwrap();
    let clean = read();
    folder.write("known.toml", save(&folder.read("known.toml")));
    assert!(read().iter().eq(clean.iter()));
    folder.run(&format!("{RUN} --seed 1 {UNMARKED} --update-expected"), 0);
    assert!(read().iter().eq(clean.iter()));
}

#[rstest]
#[case("rule = 'TX-06'\nshape = 'x'", "line 2: \"TX-06\" is not a rule; the nearest is TX-006")]
#[case("rule = 'TX-006'\nshap = 'x'", "line 3: unknown field `shap`; the nearest is `shape`")]
#[case("rule = 'TX-006'", "line 1: missing field `shape`")]
fn a_mistake_is_refused_before_the_run(#[case] entry: &str, #[case] cause: &str) {
    let folder = Folder::default();
    folder.write("known.toml", format!("[[failure]]\n{entry}"));
    let output = folder.run(&format!("{RUN} --update-expected"), 2);
    assert!(output.stderr.contains(&format!("known.toml: {cause}")), "{output:?}");
    assert!(!folder.path().join("jmscheck-out").exists());
}

#[test]
fn a_listed_note_does_not_cover_a_violation() {
    let folder = recorded();
    folder.write(
        "known.toml",
        folder.read("known.toml").replace("reason =", "level = 'note'\nreason ="),
    );
    folder.run(&format!("{RUN} --seed 1 {UNMARKED}"), 1);
}

fn record(fault: Fault) -> ExpectedFailures {
    let report = run(fault, &generated(20_000));
    assert_eq!(report.verdict, Verdict::DoesNotConform);
    ExpectedFailures::update(Folder::default().path().join("known.toml"), &report).unwrap()
}

#[rstest]
fn a_list_holds_on_new_seeds_whether_or_not_there_is_time_to_shrink(
    #[values(
        Fault::CloseForgetsMarks,
        Fault::CommitCoversOneDestination,
        Fault::AcknowledgeCoversOneConsumer,
        Fault::SecondStartThrows
    )]
    fault: Fault,
) {
    let mut options = generated(300);
    options.expected = record(fault);
    let mut met = 0;
    for seed in 2..12 {
        options.seed = seed;
        let mut report = run(fault, &options);
        assert!(report.verdict.is_success(), "seed {seed}:\n{report}");
        met += u32::from(report.verdict == Verdict::FailsAsExpected);

        // Each finding as the run would have reported it, had there been no time to shrink.
        for mut finding in std::mem::take(&mut report.findings) {
            let first = (finding.basis, finding.shape.clone());
            let others = std::mem::take(&mut finding.before_shrinking).into_iter();
            for (basis, shape) in others.map(|kind| (kind.basis, kind.shape)).chain([first]) {
                (finding.rule, finding.basis, finding.shape) = (basis, basis, shape);
                finding.minimal = false;
                report.findings.push(finding.clone());
            }
        }
        report.expect(&options.expected);
        assert!(report.verdict.is_success(), "seed {seed}, unshrunk:\n{report}");
    }
    assert!(met > 0, "no seed met the failure");
}

#[test]
fn a_failure_that_needs_a_circumstance_does_not_cover_one_that_needs_none() {
    let mut options = generated(1000);
    options.expected = record(Fault::CommitCoversOneDestination);
    let report = run(Fault::CommitLosesLastSend, &options);
    assert_eq!(report.verdict, Verdict::DoesNotConform, "{report}");
}
