//! Trouble and flukes make a run inconclusive. They are never held against the provider.

use jms_harness::{Fault, Identity, Lane, Names, Provider, Reference, Trouble};
use jms_model::vocabulary::*;
use jmscheck::{Report, Verdict, verify};
use jmscheck_tests::{Folder, generated};
use std::sync::atomic::{AtomicU32, Ordering};

type Answer = Result<Outcome, Trouble>;

/// The reference provider, but for its answer to the first send of the whole run.
struct Once {
    reference: Reference,
    sends: AtomicU32,
    answer: Answer,
}

struct OnceLane<'a>(&'a Once, Box<dyn Lane + 'a>);

impl Provider for Once {
    fn identity(&self) -> Identity {
        self.reference.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(OnceLane(self, self.reference.open_lane(names)?)))
    }

    fn has_virtual_clock(&self) -> bool {
        true
    }
}

impl Lane for OnceLane<'_> {
    fn call(&mut self, call: &Call) -> Answer {
        let persistent = matches!(call, Call::Send(Sending { non_persistent: false, .. }));
        let answer = self.1.call(call);
        let counts = persistent && answer == Ok(Outcome::Ok);
        if counts && self.0.sends.fetch_add(1, Ordering::Relaxed) == 0 {
            self.0.answer.clone()
        } else {
            answer
        }
    }

    fn now(&self) -> u64 {
        self.1.now()
    }
}

fn with_one(answer: Answer, reference: Reference) -> Report {
    verify(&Once { reference, sends: AtomicU32::new(0), answer }, &generated(300))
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
fn a_run_that_exercised_nothing_is_no_pass() {
    assert_eq!(verify(&Reference::default(), &generated(0)).verdict, Verdict::Inconclusive);
}
