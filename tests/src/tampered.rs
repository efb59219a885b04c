//! The reference provider behind a go-between that can delay or replace its answers.

use jms_harness::{Identity, Lane, Names, Provider, Reference, Trouble};
use jms_model::vocabulary::{Call, Outcome};

pub type Answer = Result<Outcome, Trouble>;

/// What every lane gives when it is asked where its threads are.
pub const THREAD_DUMP: &str = "at Tampered.call";

pub struct Tampered<F> {
    pub reference: Reference,
    /// Without it, the provider passes for a real one.
    pub virtual_clock: bool,
    pub tamper: F,
}

struct TamperedLane<'a, F>(&'a F, Box<dyn Lane + 'a>);

impl<F: Fn(&Call, Answer) -> Answer + Send + Sync> Provider for Tampered<F> {
    fn identity(&self) -> Identity {
        self.reference.identity()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(TamperedLane(&self.tamper, self.reference.open_lane(names)?)))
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

impl<F: Fn(&Call, Answer) -> Answer + Sync> Lane for TamperedLane<'_, F> {
    fn call(&mut self, call: &Call) -> Answer {
        self.0(call, self.1.call(call))
    }

    fn now(&self) -> u64 {
        self.1.now()
    }

    fn thread_dump(&mut self) -> Option<String> {
        Some(THREAD_DUMP.to_owned())
    }
}
