//! Expected failures keep a run green on known deviations, and on no others.

use jmscheck::vocabulary::{Call, Outcome};
use jmscheck::{
    ExpectedFailure, ExpectedFailures, Fault, Feature, Options, Reference, Report, Trouble,
    Verdict, verify,
};
use jmscheck_tests::{Answer, Clock, Folder, example_trace, generated, tampered};
use rstest::rstest;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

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
    let output = folder.run(&format!("{RUN} --seed 2 --fault rollback-loses-receipts"), 1);
    assert!(!output.stdout.contains("it is like"), "{output:?}");
    assert_eq!(folder.status_of("TX-006"), "failed");
}

#[test]
fn an_update_never_lends_an_entry_and_its_reason_to_a_worse_harm() {
    let (folder, fault) = (Folder::default(), "--fault rollback-loses-receipts");
    folder.run(&format!("{RUN} --seed 1 {fault} --update-expected"), 0);
    let milder = folder.read("known.toml").replace(r#"harm = "loss""#, r#"harm = "stall""#);
    folder.write("known.toml", milder.replace(r#"reason = """#, r#"reason = "only late""#));
    folder.run(&format!("{RUN} --seed 1 {fault} --update-expected"), 0);
    let list = ExpectedFailures::read(folder.path().join("known.toml")).unwrap();
    let losses = Vec::from_iter(list.iter().filter(|it| it.harm == jmscheck::Harm::Loss));
    assert!(!losses.is_empty() && losses.iter().all(|it| it.reason.is_empty()), "{list:?}");
}

#[test]
fn an_entry_that_has_stopped_failing_is_reported_by_a_run_that_looked() {
    let folder = recorded();
    let output = folder.run(&format!("{RUN} --seed 2"), 0);
    assert!(output.stdout.contains("STALE TX-006"), "{output:?}");
    assert!(folder.json("jmscheck-out/report.json")["stale"].to_string().contains("TX-006"));
    assert!(folder.read("jmscheck-out/summary.md").contains("- TX-006: "));

    folder.write("mine.toml", example_trace());
    assert!(!folder.run("replay mine.toml --expected known.toml", 0).stdout.contains("STALE"));
}

#[test]
fn an_update_adds_entries_and_keeps_what_people_wrote() {
    let folder = recorded();
    let reviewed = (folder.read("known.toml"))
        .replace("[[defect]]", "# Agreed at the release meeting.\n[[defect]]")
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
#[case("TX-006\"", "TX-06\"", "\"TX-06\" is not a rule; the nearest is TX-006")]
#[case("symptoms =", "symptom =", "unknown field `symptom`; the nearest is `symptoms`")]
#[case("\"rollback\"", "\"rolback\"", "\"rolback\" is not a feature; the nearest is rollback")]
#[case("wrong-data", "wrong_dat", "the nearest is wrong-data")]
#[case("known-traces/", "elsewhere/", "the trace of defect 1 (TX-006 ")]
fn a_mistake_is_refused_before_the_run(
    #[case] right: &str,
    #[case] wrong: &str,
    #[case] cause: &str,
) {
    let folder = recorded();
    folder.write("known.toml", folder.read("known.toml").replace(right, wrong));
    let output = folder.run(&format!("{RUN} --update-expected --out new"), 2);
    assert!(output.stderr.contains("known.toml: ") && output.stderr.contains(cause), "{output:?}");
    assert!(!folder.path().join("new").exists());
}

#[test]
fn a_listed_trace_that_no_longer_parses_is_named_by_its_entry() {
    let folder = recorded();
    let list = ExpectedFailures::read(folder.path().join("known.toml")).unwrap();
    folder.write(list.iter().next().unwrap().trace.to_str().unwrap(), "steps = 7");
    assert!(folder.run(RUN, 2).stderr.contains("the trace of defect 1 (TX-006 "));
}

const FORMER: &str = r#"# Ours.
format = 1

# Agreed at the release meeting.
[[failure]]
rule = "TX-006"
shape = "a redelivery after recovery or rollback was not marked"
reason = "The client keeps the mark" # So says support.
link = "https://example.com/tickets/41"

# Seldom seen.
[[failure]]
rule = "DUR-003"
shape = "a PERSISTENT message never arrived"
reason = "A race"
"#;

#[test]
fn a_list_of_format_1_excuses_nothing_until_it_is_migrated_with_all_its_words() {
    let folder = Folder::default();
    folder.write("known.toml", FORMER);
    let line = format!("{RUN} --seed 1 {UNMARKED}");
    assert!(folder.run(&line, 1).stdout.contains("--expected known.toml --update-expected"));
    assert_eq!(folder.read("known.toml"), FORMER);

    assert!(!folder.run(&format!("{line} --update-expected"), 0).stdout.contains("format 1"));
    let list = ExpectedFailures::read(folder.path().join("known.toml")).unwrap();
    let words = Vec::from_iter(list.iter().map(|it| (&*it.reason, &*it.link)));
    assert_eq!(words, [("The client keeps the mark", "https://example.com/tickets/41")]);
    let text = folder.read("known.toml");
    for kept in ["# Ours.\nformat = 2", "# Agreed at", "# So says", "# Seldom seen", "A race"] {
        assert!(text.contains(kept), "{kept}: {text}");
    }
    folder.run(&format!("{RUN} --seed 2 {UNMARKED}"), 0);
}

#[test]
fn a_listed_defect_excuses_nothing_worse() {
    let folder = recorded();
    folder.write("known.toml", folder.read("known.toml").replace("wrong-data", "api"));
    let output = folder.run(&format!("{RUN} --seed 1 {UNMARKED}"), 1);
    assert!(output.stdout.contains("but its harm is worse than api"), "{output:?}");
}

#[test]
fn a_failure_that_is_like_a_listed_defect_says_how_it_differs() {
    let list = record(Fault::RollbackLeavesUnmarked);
    let mut report = run(Fault::RollbackLeavesUnmarked, &generated(300));
    let mut difference = |edit: fn(&mut ExpectedFailure)| {
        let mut entries = Vec::from_iter(list.iter().cloned());
        entries.iter_mut().for_each(edit);
        report.expect(&entries.into_iter().collect());
        report.findings[0].unlike_listed.clone().unwrap_or_default()
    };
    assert_eq!(difference(|_| {}), "");
    assert!(difference(|it| it.trigger |= Feature::Priority).ends_with("comes without priority"));
    assert!(difference(|it| it.race = true).ends_with("replays, and so is no race"));
    assert_eq!(difference(|it| it.trigger = Feature::Browser.into()), "");
}

#[rstest]
fn the_entry_with_most_in_common_is_the_one_that_is_named(#[values(0, 1)] place: usize) {
    let list = record(Fault::RollbackLeavesUnmarked);
    let mut report = run(Fault::RollbackLeavesUnmarked, &generated(300));
    let mut entries = vec![list.iter().next().unwrap().clone(); 2];
    // The other lacks fewer features, and shares fewer too.
    entries[place].trigger |= Feature::Priority | Feature::SeveralMessages;
    entries[1 - place].trigger = Feature::Redelivery | Feature::Priority;
    entries[place].title = "the nearest".to_owned();
    report.expect(&entries.into_iter().collect());
    let difference = report.findings[0].unlike_listed.clone().unwrap();
    assert!(difference.contains("the nearest"), "{difference}");
}

#[test]
fn a_failure_that_was_not_traced_to_its_cause_is_never_excused() {
    let list = record(Fault::RollbackLeavesUnmarked);
    let mut report = run(Fault::RollbackLeavesUnmarked, &generated(300));
    report.expect(&list);
    assert_eq!(report.verdict, Verdict::FailsAsExpected);
    report.findings[0].attribution = jmscheck::Attribution::Open;
    report.expect(&list);
    assert_eq!(report.verdict, Verdict::DoesNotConform);
}

#[rstest]
#[case::with_its_trigger(|call: &Call| matches!(call, Call::Start { .. }), Verdict::FailsAsExpected)]
#[case::without_it(|call: &Call| matches!(call, Call::Commit { .. }), Verdict::Inconclusive)]
fn a_doubt_is_excused_only_by_a_defect_that_explains_it(
    #[case] breaks: fn(&Call) -> bool,
    #[case] verdict: Verdict,
) {
    // A second start throws, and every other time breaks the connection as well.
    let turn = AtomicBool::new(false);
    let tamper = |call: &Call, answer: Answer| {
        let threw = matches!(&answer, Ok(Outcome::Threw(it)) if it.text.contains("already"));
        let is_due = matches!(call, Call::Start { .. }) == threw;
        let breaks = is_due && breaks(call) && turn.fetch_not(Ordering::Relaxed);
        if breaks { Err(Trouble::LaneLost("a connection broke".into())) } else { answer }
    };
    let mut options = generated(500);
    options.expected = record(Fault::SecondStartThrows);
    let reference = Reference::default().with_fault(Fault::SecondStartThrows);
    let report = verify(&tampered(reference, Clock::Virtual, tamper), &options);
    assert!(report.doubts.iter().any(|it| it.reason == "a connection broke"), "{report}");
    assert_eq!(report.verdict, verdict, "{report}");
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
    let report = run(fault, &generated(5000));
    assert_eq!(report.verdict, Verdict::DoesNotConform);
    ExpectedFailures::update(Folder::default().path().join("known.toml"), &report).unwrap()
}

#[rstest]
fn a_list_holds_on_new_seeds(
    #[values(
        Fault::CloseForgetsMarks,
        Fault::CommitCoversOneDestination,
        Fault::SecondStartThrows
    )]
    fault: Fault,
) {
    let mut options = generated(300);
    options.expected = record(fault);
    for seed in 2..12 {
        options.seed = seed;
        let report = run(fault, &options);
        assert_eq!(report.verdict, Verdict::FailsAsExpected, "seed {seed}:\n{report}");
    }
}

#[test]
fn a_failure_that_needs_a_circumstance_does_not_cover_one_that_needs_none() {
    let mut options = generated(1000);
    options.expected = record(Fault::CommitCoversOneDestination);
    let report = run(Fault::CommitLosesLastSend, &options);
    assert_eq!(report.verdict, Verdict::DoesNotConform, "{report}");
}

#[test]
fn an_entry_does_not_take_the_symptom_of_a_race_that_holds_its_trigger() {
    let mut report = run(Fault::RollbackLeavesUnmarked, &generated(300));
    report.findings.truncate(1);
    report.findings[0].trigger |= Feature::Priority;
    let mut race = report.findings[0].clone();
    (race.attribution, race.symptom) = (jmscheck::Attribution::Race, "count-wrong".to_owned());
    report.findings.push(race);
    let list = ExpectedFailures::update(Folder::default().path().join("it.toml"), &report).unwrap();
    assert_eq!(Vec::from_iter(list.iter().map(|it| &it.symptoms)), [&["redelivered-unmarked"]]);
}

#[rstest]
#[case::two_uses([Feature::Escape, Feature::DeliveryModeHeader], false)]
#[case::two_modes([Feature::ClientAck, Feature::DupsOk], true)]
fn what_two_triggers_share_is_listed_only_if_the_rest_is_their_mode(
    #[case] rests: [Feature; 2],
    #[case] is_listed: bool,
    #[values(1, 2)] findings_in_a_run: usize,
) {
    let mut report = run(Fault::RollbackLeavesUnmarked, &generated(300));
    let mut shared = report.findings.remove(0);
    shared.trigger = Feature::Selector | Feature::Like;
    let findings = rests.map(|rest| {
        let mut finding = shared.clone();
        finding.trigger |= rest;
        finding
    });
    let (folder, mut list) = (Folder::default(), ExpectedFailures::default());
    for findings in findings.chunks(findings_in_a_run) {
        report.findings = findings.to_vec();
        list = ExpectedFailures::update(folder.path().join("it.toml"), &report).unwrap();
    }
    assert!(findings.iter().all(|it| list.excuse_for(it).is_some()), "{list:?}");
    assert_eq!(list.excuse_for(&shared).is_some(), is_listed, "{list:?}");
    assert_eq!(list.iter().any(|it| it.title.contains("JMSDeliveryMode")), !is_listed, "{list:?}");
}

#[test]
fn a_loss_is_not_listed_under_the_trigger_of_a_lesser_harm() {
    let mut report = run(Fault::RollbackLosesReceipts, &generated(300));
    let mut loss = report.findings.remove(0);
    assert_eq!(loss.harm, jmscheck::Harm::Loss);
    loss.trigger = Feature::Selector | Feature::Like;
    let [mut lesser, mut narrow] = [loss.clone(), loss.clone()];
    (lesser.harm, lesser.symptom) = (jmscheck::Harm::Api, "selector-refused".to_owned());
    narrow.trigger |= Feature::RivalConsumers;
    report.findings = vec![narrow, lesser];
    let list = ExpectedFailures::update(Folder::default().path().join("it.toml"), &report).unwrap();
    assert!(report.findings.iter().all(|it| list.excuse_for(it).is_some()), "{list:?}");
    assert!(list.excuse_for(&loss).is_none(), "{list:?}");
}

#[test]
fn a_listed_race_excuses_a_failure_that_only_some_replays_show() {
    let mut races = Vec::from_iter(record(Fault::RollbackLeavesUnmarked).iter().cloned());
    races.iter_mut().for_each(|it| it.race = true);
    let races = ExpectedFailures::from_iter(races);
    let mut finding = run(Fault::RollbackLeavesUnmarked, &generated(300)).findings.remove(0);
    assert!(races.excuse_for(&finding).is_none());
    finding.reproduced = Some(jmscheck::Reproduction { times: 1, of: 3 });
    assert!(races.excuse_for(&finding).is_some());
}

#[rstest]
fn a_race_that_loses_a_message_is_not_widened_to_what_it_shares_with_another(
    #[values(1, 2)] findings_in_a_run: usize,
) {
    let mut report = run(Fault::RollbackLosesReceipts, &generated(300));
    let mut shared = report.findings.remove(0);
    (shared.attribution, shared.trigger) =
        (jmscheck::Attribution::Race, Feature::ClientAck | Feature::NoBody);
    let findings = [Feature::ReceiveBody, Feature::Topic].map(|rest| {
        let mut finding = shared.clone();
        finding.trigger |= rest;
        finding
    });
    let (folder, mut list) = (Folder::default(), ExpectedFailures::default());
    for findings in findings.chunks(findings_in_a_run) {
        report.findings = findings.to_vec();
        list = ExpectedFailures::update(folder.path().join("it.toml"), &report).unwrap();
    }
    assert!(findings.iter().all(|it| list.excuse_for(it).is_some()), "{list:?}");
    assert!(list.excuse_for(&shared).is_none(), "{list:?}");
}

#[rstest]
#[case::every_try_passes(usize::MAX, 1)]
#[case::a_retry_ends_early(1, 0)]
fn a_defect_is_mended_only_if_each_try_of_its_trace_passes_whole(
    #[case] rollbacks_answered: usize,
    #[case] mended: usize,
) {
    let rollbacks = AtomicUsize::new(0);
    let tamper = |call: &Call, answer: Answer| {
        let is_lost = matches!(call, Call::Rollback { .. })
            && rollbacks.fetch_add(1, Ordering::Relaxed) >= rollbacks_answered;
        if is_lost { Err(Trouble::LaneLost("a connection broke".into())) } else { answer }
    };
    let mut options = generated(1);
    options.expected = record(Fault::RollbackLeavesUnmarked).iter().take(1).cloned().collect();
    let report = verify(&tampered(Reference::default(), Clock::Virtual, tamper), &options);
    assert_eq!(report.mended.len(), mended, "{report}");
}

#[test]
fn a_particular_feature_does_not_hide_the_handling_that_an_entry_needs() {
    let (folder, fault) = (Folder::default(), "--fault cleared-properties-stay-read-only");
    folder.run(&format!("{RUN} --seed 1 {fault} --update-expected"), 0);
    assert!(folder.read("known.toml").contains("received-message"));
    // Only a stopped listener's session may be used from outside.
    let trace = "steps = [
      { call = 'connect', connection = 'conn1' },
      { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
      { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' },
      { call = 'set-listener', consumer = 'c1' },
      { call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' },
      { call = 'send', producer = 'p1', message = 'm1' },
      { call = 'start', connection = 'conn1' },
      { call = 'begin', task = 'w1', do = { call = 'stop', connection = 'conn1' } },
      { call = 'await' },
      { call = 'return', session = 's1' },
      { call = 'await' },
      { call = 'keep', consumer = 'c1', draft = 'd1' },
      { call = 'access', draft = 'd1', do = { method = 'clear-properties' } },
      { call = 'access', draft = 'd1', do = { method = 'set-property', name = 'a', value = 'int:1' } },
    ]";
    folder.write("stopped.toml", trace);
    let output =
        folder.run(&format!("replay stopped.toml --shrink {fault} --expected known.toml"), 0);
    assert!(output.stdout.contains("FAILS AS EXPECTED"), "{output:?}");
}
