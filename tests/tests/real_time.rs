//! What a run does only for a provider that takes real time: rehearsing plans, and ending on time.

use jms_harness::{Fault, Provider, Reference};
use jms_model::vocabulary::Call;
use jmscheck::{Rule, Rules, Verdict, verify};
use jmscheck_tests::{Answer, Tampered, generated};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const TIME: Duration = Duration::from_secs(2);

/// If it stalls, its first call outlasts a run of `TIME`.
fn real(reference: Reference, stalls: bool) -> impl Provider {
    let stalls = AtomicBool::new(stalls);
    let tamper = move |_: &Call, answer: Answer| {
        if stalls.swap(false, Ordering::Relaxed) {
            std::thread::sleep(2 * TIME);
        }
        answer
    };
    Tampered { reference, virtual_clock: false, tamper }
}

fn with_a_straggler(reference: Reference) -> (Verdict, bool) {
    let mut options = generated(200);
    (options.time, options.shrink_time, options.lanes) = (Some(TIME), Duration::ZERO, Some(2));
    let report = verify(&real(reference, true), &options);
    (report.verdict, report.unfinished > 0)
}

#[test]
fn a_run_that_has_failed_gives_up_its_stragglers() {
    let faulty = Reference::default().with_fault(Fault::RollbackLeavesUnmarked);
    assert_eq!(with_a_straggler(faulty), (Verdict::DoesNotConform, true));
}

#[test]
fn a_run_that_may_pass_sees_every_trace_through() {
    assert_eq!(with_a_straggler(Reference::default()), (Verdict::Conforms, false));
}

#[test]
fn generation_leans_to_the_rules_that_are_asked_for() {
    let exercised = |only| {
        let mut options = generated(200);
        (options.only, options.lanes) = (only, Some(1));
        let report = verify(&real(Reference::default(), false), &options);
        report.rules.iter().find(|it| it.id == Rule::BROWSE_003).unwrap().exercised
    };
    let (focused, broad) = (exercised(Rule::BROWSE_003.into()), exercised(Rules::all()));
    assert!(focused > 3 * broad.max(1), "{focused} against {broad}");
}
