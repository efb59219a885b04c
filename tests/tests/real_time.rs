//! What a run does only for a provider that takes real time: rehearsing plans, and ending on time.

use jms_harness::{Fault, Identity, Lane, Names, Provider, Reference, Trouble};
use jms_model::vocabulary::*;
use jmscheck::{Rule, Rules, Verdict, verify};
use jmscheck_tests::generated;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const TIME: Duration = Duration::from_secs(2);

/// The reference provider, passing for a real one. Its first call outlasts a run of `TIME`.
struct Real {
    reference: Reference,
    stalls: AtomicBool,
}

struct RealLane<'a>(&'a Real, Box<dyn Lane + 'a>);

impl Provider for Real {
    fn identity(&self) -> Identity {
        self.reference.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(RealLane(self, self.reference.open_lane(names)?)))
    }
}

impl Lane for RealLane<'_> {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        if self.0.stalls.swap(false, Ordering::Relaxed) {
            std::thread::sleep(2 * TIME);
        }
        self.1.call(call)
    }

    fn now(&self) -> u64 {
        self.1.now()
    }
}

fn with_a_straggler(reference: Reference) -> (Verdict, bool) {
    let mut options = generated(200);
    (options.time, options.shrink_time, options.lanes) = (Some(TIME), Duration::ZERO, Some(2));
    let report = verify(&Real { reference, stalls: true.into() }, &options);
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
        let provider = Real { reference: Reference::default(), stalls: false.into() };
        let report = verify(&provider, &options);
        report.rules.iter().find(|it| it.id == Rule::BROWSE_003).unwrap().exercised
    };
    let (focused, broad) = (exercised(Rule::BROWSE_003.into()), exercised(Rules::all()));
    assert!(focused > 3 * broad.max(1), "{focused} against {broad}");
}
