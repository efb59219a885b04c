//! The reference provider, with some calls kept from it or changed on their way.

use crate::Answer;
use jmscheck::vocabulary::{Call, Outcome};
use jmscheck::{Identity, Lane, Names, Provider, Reference, Trouble};

/// The function gets each call, and the lane that it was meant for.
struct Answering<F>(Reference, F);
struct AnsweringLane<'a, F>(Box<dyn Lane + 'a>, &'a F);

/// Gives the outcome to the calls that are `chosen`, after their waits, and does not make them.
pub fn answering(outcome: Outcome, chosen: fn(&Call) -> bool) -> impl Provider {
    Answering(Reference::default(), move |call: &Call, lane: &mut dyn Lane| {
        if !chosen(call.innermost()) {
            return lane.call(call);
        }
        lane.call(&Call::Pause { wait: call.wait() }).map(|_| outcome.clone())
    })
}

/// Makes another call in place of each.
pub fn rewriting(rewrite: fn(&Call) -> Call) -> impl Provider {
    Answering(Reference::default(), move |call: &Call, lane: &mut dyn Lane| {
        lane.call(&rewrite(call))
    })
}

impl<F: Fn(&Call, &mut dyn Lane) -> Answer + Send + Sync> Provider for Answering<F> {
    fn identity(&self) -> Identity {
        self.0.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(AnsweringLane(self.0.open_lane(names)?, &self.1)))
    }

    fn has_virtual_clock(&self) -> bool {
        true
    }
}

impl<F: Fn(&Call, &mut dyn Lane) -> Answer + Sync> Lane for AnsweringLane<'_, F> {
    fn call(&mut self, call: &Call) -> Answer {
        self.1(call, &mut *self.0)
    }

    fn now(&self) -> u64 {
        self.0.now()
    }
}
