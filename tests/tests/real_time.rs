//! What a run does when a provider takes real time: rehearsing plans, timing calls, ending on time.

use jms_harness::{Fault, Personality, Provider, Reference};
use jms_model::vocabulary::{Call, Outcome, SessionMode};
use jmscheck::{
    Attribution, Harm, Options, Progress, Rule, Rules, Severity, Verdict, replay,
    replay_and_shrink, verify, verify_with_progress,
};
use jmscheck_tests::{Answer, Clock, THREAD_DUMP, example_trace, generated, saved, tampered};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, mpsc};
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
    tampered(reference, Clock::Real, tamper)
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
    assert_eq!(with_a_straggler(Reference::default()), (Verdict::ConformsInPart, false));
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

#[test]
fn a_call_is_no_shorter_because_the_providers_clock_fell_behind() {
    let is_rollback = |call: &Call| matches!(call, Call::Rollback { .. });
    // The reference provider's clock takes no notice of the sleep.
    let tamper = |call: &Call, answer: Answer| {
        if is_rollback(call) {
            std::thread::sleep(Duration::from_millis(50));
        }
        answer
    };
    let reference = Reference::default().with_fault(Fault::RollbackLeavesUnmarked);
    let provider = tampered(reference, Clock::Real, tamper);
    let file = saved(&example_trace().parse().unwrap());
    let report = replay(&provider, &[file], &Options::default()).unwrap();
    let rollback = report.findings[0].evidence.steps.iter().find(|it| is_rollback(&it.call));
    assert!(rollback.unwrap().took >= Some(50), "{rollback:?}");
}

#[test]
fn a_failure_is_no_race_because_the_provider_then_stopped_answering() {
    let is_dead = AtomicBool::new(false);
    let tamper = |call: &Call, answer: Answer| {
        if is_dead.load(Ordering::Relaxed) {
            std::thread::sleep(TIME);
            return Ok(Outcome::Hung);
        }
        let is_last = matches!(call, Call::GetMode { .. });
        is_dead.fetch_or(is_last, Ordering::Relaxed);
        if is_last { Ok(Outcome::Mode(SessionMode::Client)) } else { answer }
    };
    let provider = tampered(Reference::default(), Clock::Real, tamper);
    let trace = "steps = [
        { call = 'connect', connection = 'conn1' },
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'get-mode', session = 's1' },
    ]";
    let files = [saved(&trace.parse().unwrap())];
    let report = replay_and_shrink(&provider, &files, &Options::default()).unwrap();
    assert_eq!(report.findings[0].attribution, Attribution::Open, "{report}");
}

#[test]
fn a_replayed_hang_shows_where_the_threads_were() {
    let (mut options, deadline) = (Options::default(), Duration::from_millis(50));
    (options.assumptions.delivery_deadline, options.assumptions.loss_deadline) =
        (deadline, deadline);
    let tamper = |call: &Call, answer: Answer| {
        let Call::Close { .. } = call else { return answer };
        std::thread::sleep(deadline);
        Ok(Outcome::Hung)
    };
    let provider = tampered(Reference::default(), Clock::Real, tamper);
    let trace = r#"steps = [
      { call = "connect", connection = "conn1" },
      { call = "close", object = "conn1" },
    ]"#;
    for run in [replay, replay_and_shrink] {
        let report = run(&provider, &[saved(&trace.parse().unwrap())], &options).unwrap();
        assert_eq!(report.findings[0].thread_dump.as_deref(), Some(THREAD_DUMP), "{report}");
    }
}

#[test]
fn a_loss_is_shrunk_while_its_trace_still_waits_for_the_proof() {
    let mut options = generated(60);
    let deadline = Duration::from_millis(700);
    let assumptions = &mut options.assumptions;
    (assumptions.loss_deadline, assumptions.delivery_deadline) = (deadline, deadline / 2);
    (assumptions.redelivery_delay, options.lanes) = (Duration::ZERO, Some(1));
    let (shrunk, is_shrunk) = mpsc::channel();
    let (first_proof, was_early) = (Mutex::new(Some(is_shrunk)), AtomicBool::new(false));
    let tamper = |call: &Call, answer: Answer| {
        let is_proof =
            answer == Ok(Outcome::Nothing) && Duration::from_millis(call.wait()) == deadline;
        let is_shrunk = first_proof.lock().unwrap().take_if(|_| is_proof);
        let was_shrunk = is_shrunk.is_some_and(|it| it.recv_timeout(30 * TIME).is_ok());
        was_early.fetch_or(was_shrunk, Ordering::Relaxed);
        answer
    };
    let reference = Reference::default().with_fault(Fault::RollbackLosesReceipts);
    let report = verify_with_progress(&tampered(reference, Clock::Real, tamper), &options, &|it| {
        if matches!(it, Progress::Shrunk(finding) if finding.harm == Harm::Loss) {
            _ = shrunk.send(());
        }
    });
    assert!(was_early.into_inner() && report.defects[0].minimal, "{report}");
}

#[test]
fn a_suspicion_that_its_trace_clears_leaves_no_doubt() {
    let reference = Reference::default().with_personality(Personality::Slow);
    let mut options = generated(100);
    (options.assumptions, options.lanes) = (reference.assumptions(), Some(2));
    options.assumptions.delivery_deadline = Duration::from_millis(5);
    let deadline = options.assumptions.loss_deadline;
    let long_waits = AtomicU64::new(0);
    let tamper = |call: &Call, answer: Answer| {
        let is_long = Duration::from_millis(call.wait()) == deadline;
        long_waits.fetch_add(is_long.into(), Ordering::Relaxed);
        answer
    };
    let report = verify(&tampered(reference, Clock::Real, tamper), &options);
    // A few messages are still on their way when their consumers close.
    let doubts: u64 = report.doubts.iter().map(|it| it.occurrences).sum();
    assert!(10 * doubts < long_waits.into_inner(), "{report}");
    assert!(report.defects.iter().all(|it| it.level < Severity::Violation), "{report}");
}
