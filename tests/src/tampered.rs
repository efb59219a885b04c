//! The reference provider behind a go-between that can keep calls from it, or change them or their answers.

use jms_harness::{Identity, Lane, Names, Provider, Reference, Trouble};
use jms_model::vocabulary::{Call, Outcome};

pub type Answer = Result<Outcome, Trouble>;

/// What every lane gives when it is asked where its threads are.
pub const THREAD_DUMP: &str = "at Tampered.call";

struct Tampered<F> {
    reference: Reference,
    virtual_clock: bool,
    /// It gets each call, and the lane that it was meant for.
    go_between: F,
}

struct TamperedLane<'a, F>(&'a F, Box<dyn Lane + 'a>);

/// Whether time passes for the provider. If it does, the provider passes for a real one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Virtual,
    Real,
}

/// Makes each call, and gives what `tamper` makes of its answer.
pub fn tampered(
    reference: Reference,
    clock: Clock,
    tamper: impl Fn(&Call, Answer) -> Answer + Send + Sync,
) -> impl Provider {
    let go_between = move |call: &Call, lane: &mut dyn Lane| tamper(call, lane.call(call));
    Tampered { reference, virtual_clock: clock == Clock::Virtual, go_between }
}

/// Gives the outcome to the calls that are `chosen`, after their waits, and does not make them.
pub fn answering(outcome: Outcome, chosen: fn(&Call) -> bool) -> impl Provider {
    let go_between = move |call: &Call, lane: &mut dyn Lane| {
        if !chosen(call.innermost()) {
            return lane.call(call);
        }
        lane.call(&Call::Pause { wait: call.wait() }).map(|_| outcome.clone())
    };
    Tampered { reference: Reference::default(), virtual_clock: true, go_between }
}

/// Makes another call in place of each.
pub fn rewriting(rewrite: fn(&Call) -> Call) -> impl Provider {
    let go_between = move |call: &Call, lane: &mut dyn Lane| lane.call(&rewrite(call));
    Tampered { reference: Reference::default(), virtual_clock: true, go_between }
}

impl<F: Fn(&Call, &mut dyn Lane) -> Answer + Send + Sync> Provider for Tampered<F> {
    fn identity(&self) -> Identity {
        self.reference.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(TamperedLane(&self.go_between, self.reference.open_lane(names)?)))
    }

    fn can_cut(&self) -> bool {
        self.virtual_clock
    }

    fn can_crash(&self) -> bool {
        self.virtual_clock
    }

    fn has_virtual_clock(&self) -> bool {
        self.virtual_clock
    }
}

impl<F: Fn(&Call, &mut dyn Lane) -> Answer + Sync> Lane for TamperedLane<'_, F> {
    fn call(&mut self, call: &Call) -> Answer {
        self.0(call, &mut *self.1)
    }

    fn now(&self) -> u64 {
        self.1.now()
    }

    fn thread_dump(&mut self) -> Option<String> {
        Some(THREAD_DUMP.to_owned())
    }
}
