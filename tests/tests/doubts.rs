//! Trouble and flukes make a run inconclusive. They are never held against the provider.

use jms_harness::{Fault, Reference, Trouble};
use jms_model::vocabulary::*;
use jmscheck::{
    ExpectedFailures, Feature, Options, Report, Severity, TraceFile, Verdict, judge, replay,
    replay_and_shrink, verify,
};
use jmscheck_tests::{Answer, Clock, Folder, answering, generated, saved, tampered};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// A run on the reference provider, but for its answer to the first send of the whole run.
fn with_one(odd_answer: Answer, reference: Reference) -> Report {
    let due = AtomicBool::new(true);
    let tamper = |call: &Call, answer: Answer| {
        let persistent = matches!(call, Call::Send(Sending { non_persistent: false, .. }));
        let counts = persistent && answer == Ok(Outcome::Ok);
        if counts && due.swap(false, Ordering::Relaxed) { odd_answer.clone() } else { answer }
    };
    verify(&tampered(reference, Clock::Virtual, tamper), &generated(300))
}

fn assert_inconclusive(report: &Report, reason: &str) {
    assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
    assert!(report.findings.is_empty(), "{report}");
    assert!(report.doubts[0].reason.contains(reason), "{report}");
}

#[test]
fn an_exception_that_never_comes_back_is_no_finding() {
    let report =
        with_one(Ok(Outcome::threw(ExceptionClass::JMSException, "")), Reference::default());
    assert_inconclusive(&report, "send threw JMSException, but no second run confirmed it");
}

#[test]
fn the_trace_of_a_suspicion_that_came_again_is_proof_by_itself() {
    let threw = Outcome::threw(ExceptionClass::JMSException, "");
    let provider = answering(threw, |it| matches!(it, Call::Recover { .. }));
    let mut options = generated(1);
    (options.scenarios, options.shrink_time) = (true, std::time::Duration::ZERO);
    let report = verify(&provider, &options);
    assert!(report.findings.iter().any(|it| !it.minimal), "{report}");
    for finding in &report.findings {
        let judged = judge(&[saved(&finding.evidence)], &options).unwrap();
        let shows = judged.findings.iter().any(|it| it.symptom == finding.symptom);
        assert!(shows, "{finding}\n{judged}");
    }
}

#[test]
fn a_refusal_by_policy_is_no_finding() {
    let full = Outcome::threw(ExceptionClass::ResourceAllocationException, "disk full");
    assert_inconclusive(&with_one(Ok(full), Reference::default()), "disk full");
}

#[test]
fn a_lost_lane_costs_one_trace() {
    let report = with_one(Err(Trouble::LaneLost("it hung".into())), Reference::default());
    assert_inconclusive(&report, "it hung");
    assert_eq!(report.traces, 300);
}

#[test]
fn the_trace_of_a_lost_lane_has_the_call_that_lost_it() {
    let tamper = |call: &Call, answer: Answer| match call {
        Call::Recover { .. } => Err(Trouble::LaneLost("it broke".into())),
        _ => answer,
    };
    let (provider, folder) =
        (tampered(Reference::default(), Clock::Virtual, tamper), Folder::default());
    let mut report = verify(&provider, &generated(100));
    report.save(folder.path()).unwrap();
    let file = TraceFile::read(folder.path().join(report.doubts[0].trace.as_ref().unwrap()));
    assert_inconclusive(
        &replay(&provider, &[file.unwrap()], &Options::default()).unwrap(),
        "it broke",
    );
}

fn broke() -> Outcome {
    let mut exception = Exception::new(ExceptionClass::JMSException, "connection reset");
    exception.broke = true;
    Outcome::Threw(exception)
}

#[test]
fn a_call_that_always_breaks_its_connection_is_a_defect_that_can_be_listed() {
    let provider = answering(broke(), |it| matches!(it, Call::Send(it) if it.priority.is_some()));
    let mut options = generated(300);
    let report = verify(&provider, &options);
    let [defect] = &report.defects[..] else { panic!("{report}") };
    assert_eq!(report.verdict, Verdict::DoesNotConform);
    assert!(defect.minimal && defect.trigger.contains(Feature::Priority), "{report}");
    assert_eq!(defect.symptoms, ["broke-connection:send"]);

    let list = Folder::default().path().join("known.toml");
    (options.expected, options.seed) = (ExpectedFailures::update(list, &report).unwrap(), 2);
    let report = verify(&provider, &options);
    assert_eq!(report.verdict, Verdict::FailsAsExpected, "{report}");
}

#[test]
fn a_saved_call_that_always_breaks_its_connection_is_confirmed() {
    let provider = answering(broke(), |it| matches!(it, Call::Send(_)));
    let trace = r#"steps = [
      { call = "connect", connection = "conn1" },
      { call = "create-session", connection = "conn1", session = "s1", mode = "auto" },
      { call = "create-producer", session = "s1", producer = "p1", destination = "q1" },
      { call = "send", producer = "p1", message = "m1" },
    ]"#;
    for run in [replay, replay_and_shrink] {
        let report = run(&provider, &[saved(&trace.parse().unwrap())], &Options::default());
        assert_eq!(report.unwrap().verdict, Verdict::DoesNotConform);
    }
}

#[test]
fn a_bad_network_is_no_finding() {
    let sends = AtomicUsize::new(0);
    let tamper = |call: &Call, answer: Answer| {
        // The callback of a send that threw would be a finding on any network.
        let is_send =
            matches!(call, Call::Send(it) if it.callback.is_none()) && answer == Ok(Outcome::Ok);
        let turn = is_send.then(|| sends.fetch_add(1, Ordering::Relaxed) as u64);
        let is_unlucky = turn.is_some_and(|it| fastrand::Rng::with_seed(it).u8(..20) == 0);
        if is_unlucky { Ok(broke()) } else { answer }
    };
    let report = verify(&tampered(Reference::default(), Clock::Virtual, tamper), &generated(1000));
    assert_inconclusive(&report, "its connection broke");
}

#[test]
fn a_dead_adapter_ends_the_run() {
    let report = with_one(Err(Trouble::Unavailable("it died".into())), Reference::default());
    assert_inconclusive(&report, "it died");
    assert!(report.traces < 20);
}

#[test]
fn an_answer_of_the_wrong_kind_is_the_adapters_fault() {
    assert_inconclusive(&with_one(Ok(Outcome::Nothing), Reference::default()), "makes no sense");
}

#[test]
fn a_violation_outranks_a_doubt() {
    let faulty = Reference::default().with_fault(Fault::RecoverLeavesUnmarked);
    let report = with_one(Err(Trouble::LaneLost("it hung".into())), faulty);
    assert_eq!((report.verdict, report.doubts.len()), (Verdict::DoesNotConform, 1));
}

#[test]
fn a_suspected_note_matters_only_to_a_strict_run() {
    let folder = Folder::default();
    folder.write(
        "trace.toml",
        r#"steps = [
          { call = "connect", connection = "conn1", outcome = "ok" },
          { call = "create-session", connection = "conn1", session = "s1", mode = "auto", outcome = "ok" },
          { call = "commit", session = "s1", outcome = { threw = { class = "IllegalStateException" } } },
          { call = "create-producer", session = "s1", producer = "p1", outcome = "ok" },
          { call = "send", producer = "p1", message = "m1", outcome = { threw = { class = "InvalidDestinationException" } } },
        ]"#,
    );
    assert!(folder.run("judge trace.toml", 0).stdout.contains("no second run confirmed it"));
    folder.run("judge trace.toml --strict", 3);
}

#[test]
fn a_suspected_note_does_not_absorb_a_suspected_violation() {
    let folder = Folder::default();
    let refused_prepare = |before: &str, session: &str| {
        format!(
            r#"steps = [
              {{ call = "connect", connection = "conn1", api = "xa", outcome = "ok" }},
              {{ call = "connect", connection = "conn2", api = "xa", outcome = "ok" }},
              {{ call = "create-session", connection = "conn1", session = "s1", mode = "transacted", outcome = "ok" }},
              {{ call = "create-session", connection = "conn2", session = "s2", mode = "transacted", outcome = "ok" }},
              {{ call = "xa", session = "s1", action = "start", branch = "x1", outcome = "ok" }},
              {{ call = "xa", session = "s1", action = "end", branch = "x1", outcome = "ok" }},
              {before}
              {{ call = "xa", session = "{session}", action = "prepare", branch = "x1", outcome = {{ threw = {{ class = "XAException" }} }} }},
            ]"#
        )
    };
    let close = r#"{ call = "close", object = "conn1", outcome = "ok" },"#;
    folder.write("note.toml", refused_prepare(close, "s2"));
    folder.write("violation.toml", refused_prepare("", "s1"));
    let doubts = |files: &[&str]| {
        let files: Vec<_> =
            files.iter().map(|it| TraceFile::read(folder.path().join(it)).unwrap()).collect();
        judge(&files, &Options::default()).unwrap().doubts
    };
    let levels = Vec::from_iter(doubts(&["note.toml", "violation.toml"]).iter().map(|it| it.level));
    assert_eq!(levels, [Some(Severity::Note), Some(Severity::Violation)]);
}

#[test]
fn a_run_that_exercised_nothing_is_no_pass() {
    assert_eq!(verify(&Reference::default(), &generated(0)).verdict, Verdict::Inconclusive);
}
