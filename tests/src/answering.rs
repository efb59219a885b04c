//! The reference provider, with some calls kept from it.

use crate::Answer;
use jmscheck::vocabulary::{Call, Outcome};
use jmscheck::{Identity, Lane, Names, Provider, Reference, Trouble};

struct Answering(Reference, Outcome, fn(&Call) -> bool);
struct AnsweringLane<'a>(Box<dyn Lane + 'a>, &'a Answering);

/// Gives the outcome to the calls that are `chosen`, after their waits, and does not make them.
pub fn answering(outcome: Outcome, chosen: fn(&Call) -> bool) -> impl Provider {
    Answering(Reference::default(), outcome, chosen)
}

impl Provider for Answering {
    fn identity(&self) -> Identity {
        self.0.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(AnsweringLane(self.0.open_lane(names)?, self)))
    }

    fn has_virtual_clock(&self) -> bool {
        true
    }
}

impl Lane for AnsweringLane<'_> {
    fn call(&mut self, call: &Call) -> Answer {
        let Self(lane, Answering(_, outcome, chosen)) = self;
        if !chosen(call.innermost()) {
            return lane.call(call);
        }
        lane.call(&Call::Pause { wait: call.wait() }).map(|_| outcome.clone())
    }

    fn now(&self) -> u64 {
        self.0.now()
    }
}
