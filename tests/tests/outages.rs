//! What a run does when one trace stops the provider from answering anyone.

use jms_harness::{Identity, Lane, Names, Provider, Reference, Trouble};
use jms_model::vocabulary::{Call, Outcome};
use jmscheck::{
    Doubt, Options, Progress, Report, Rule, Rules, Trace, Verdict, replay, verify_with_progress,
};
use jmscheck_tests::{Answer, Clock, generated, saved, tampered};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

const DEADLINE: Duration = Duration::from_millis(400);
const CALL_TIMEOUT: Duration = Duration::from_millis(1500);
const TRACES: u64 = 300;

struct Restartable<'a, P> {
    provider: P,
    is_deadlocked: &'a AtomicBool,
}

impl<P: Provider> Provider for Restartable<'_, P> {
    fn identity(&self) -> Identity {
        self.provider.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        self.provider.open_lane(names)
    }

    fn can_crash(&self) -> bool {
        true
    }

    fn crash(&self) -> Result<(), Trouble> {
        self.is_deadlocked.store(false, SeqCst);
        Ok(())
    }
}

fn is_fatal(call: &Call) -> bool {
    matches!(call, Call::Unsubscribe { .. })
}

/// The provider deadlocks at so many fatal calls during generation, and at so many after it.
fn run(deadlocks: [u32; 2], crashes: u64) -> Report {
    run_with(|_| true, deadlocks, crashes)
}

/// Likewise, but a deadlock holds up only some calls.
fn run_with(is_held_up: fn(&Call) -> bool, [during, after]: [u32; 2], crashes: u64) -> Report {
    let (is_deadlocked, deadlocks) = (AtomicBool::new(false), AtomicU32::new(during));
    let tamper = |call: &Call, answer: Answer| {
        let take_one = || deadlocks.fetch_update(SeqCst, SeqCst, |it| it.checked_sub(1)).is_ok();
        if (is_deadlocked.load(SeqCst) && is_held_up(call)) || (is_fatal(call) && take_one()) {
            is_deadlocked.store(true, SeqCst);
            std::thread::sleep(CALL_TIMEOUT);
            return Ok(Outcome::Hung);
        }
        answer
    };
    let provider = tampered(Reference::default(), Clock::Real, tamper);
    let mut options = generated(TRACES);
    (options.crashes, options.lanes) = (Some(crashes), Some(1));
    (options.assumptions.delivery_deadline, options.assumptions.loss_deadline) =
        (DEADLINE, DEADLINE);
    // The experiments that end a run of all rules would meet the deadlock too.
    options.only = Rules::all() - Rule::CONN_001;
    let provider = Restartable { provider, is_deadlocked: &is_deadlocked };
    verify_with_progress(&provider, &options, &|progress| {
        if let Progress::Ran { traces: TRACES, .. } = progress {
            deadlocks.store(after, SeqCst);
        }
    })
}

/// The report accuses nobody, and has one doubt that nothing can explain.
fn outage_in(report: &Report) -> &Doubt {
    assert_eq!((report.verdict, report.findings.len()), (Verdict::Inconclusive, 0), "{report}");
    let outage = report.doubts.iter().find(|it| it.reason.contains("outage")).expect("a doubt");
    assert_eq!((outage.features, outage.level), (None, None));
    outage
}

#[test]
fn the_broker_is_restarted_and_the_run_goes_on() {
    let report = run([1, 0], 1);
    let outage = outage_in(&report);
    assert!(outage.reason.contains("not found"), "{report}");
    assert_eq!((outage.occurrences, report.traces), (1, TRACES), "{report}");
}

#[test]
fn a_run_that_may_not_crash_the_broker_ends_early() {
    let report = run([1, 0], 0);
    outage_in(&report);
    assert!(report.traces < TRACES && report.crashes == 0, "{report}");
}

#[test]
fn a_broker_is_not_restarted_for_ever() {
    let report = run([u32::MAX, 0], 1);
    assert_eq!(outage_in(&report).occurrences, 4, "{report}");
    assert!(report.traces < TRACES, "{report}");
}

#[test]
fn a_trace_that_causes_another_outage_alone_is_named() {
    let report = run([1, 1], 1);
    assert!(outage_in(&report).reason.contains("replayed alone"), "{report}");
}

#[test]
fn a_deadlock_that_spares_old_connections_is_an_outage() {
    let report = run_with(|it| matches!(it, Call::CreateProducer { .. }), [1, 0], 1);
    assert_eq!((outage_in(&report).occurrences, report.traces), (1, TRACES), "{report}");
}

#[test]
fn a_call_that_hangs_while_new_clients_are_served_is_a_stall() {
    let tamper = |call: &Call, answer: Answer| match call {
        Call::CreateBrowser { .. } => {
            std::thread::sleep(CALL_TIMEOUT);
            Ok(Outcome::Hung)
        }
        _ => answer,
    };
    let mut trace: Trace = r#"steps = [
      { call = "connect", connection = "conn1" },
      { call = "create-session", connection = "conn1", session = "s1", mode = "auto" },
      { call = "create-browser", session = "s1", browser = "b1", destination = "q1" },
    ]"#
    .parse()
    .unwrap();
    let mut options = Options::default();
    (options.assumptions.delivery_deadline, options.assumptions.loss_deadline) =
        (DEADLINE, DEADLINE);
    trace.assumptions = options.assumptions.clone();
    let provider = tampered(Reference::default(), Clock::Real, tamper);
    let report = replay(&provider, &[saved(&trace)], &options).unwrap();
    let [defect] = &report.defects[..] else { panic!("{report}") };
    assert_eq!(defect.symptoms, ["not-returned:create-browser:session"]);
    assert_eq!(report.verdict, Verdict::DoesNotConform);
}

#[test]
fn a_pool_that_has_lost_destinations_is_a_limit_of_the_report() {
    struct Shrinking(Reference);
    impl Provider for Shrinking {
        fn identity(&self) -> Identity {
            self.0.identity()
        }

        fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
            self.0.open_lane(names)
        }

        fn pool_setback(&self) -> Option<String> {
            Some("purge a".into())
        }
    }
    let trace = "steps = [{ call = 'connect', connection = 'conn1' }]".parse().unwrap();
    let report = replay(&Shrinking(Reference::default()), &[saved(&trace)], &Options::default());
    let limits = Vec::from_iter(report.unwrap().limits.into_iter().map(|it| [it.name, it.reason]));
    assert_eq!(limits, [["pool", "purge a"]]);
}
