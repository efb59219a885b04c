//! Makes calls on a provider, and judges each outcome as it comes.

mod bench;
mod drain;
mod waiting;
mod watchdog;

pub use bench::{Bench, Patience};
pub use waiting::telling_wait;

use jms_harness::{Lane, Trouble};
use jms_model::relation::{Breach, Context, Misuse, State};
use jms_model::vocabulary::*;
use jms_model::{Judge, Judgement, Step};

/// One trace in progress, in a lane of its own.
pub struct Run<'a> {
    bench: &'a Bench<'a>,
    context: &'a Context,
    lane: Box<dyn Lane + 'a>,
    judge: Judge<'a>,
    steps: Vec<Step>,
    follow_ups: Vec<usize>,
    is_known: &'a dyn Fn(&Breach) -> bool,
    abandoned: bool,
    trouble: Option<Trouble>,
}

/// A finished run.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub steps: Vec<Step>,
    /// The steps that the runner added to settle a suspicion. A replay adds its own.
    pub follow_ups: Vec<usize>,
    pub judgement: Judgement,
    /// Whether a finding or a doubt cut it short.
    pub ended_early: bool,
    pub trouble: Option<Trouble>,
}

impl<'a> Run<'a> {
    /// Gives a trace up, rather than wait, when it suspects what is already confirmed.
    pub fn knowing(self, is_known: &'a dyn Fn(&Breach) -> bool) -> Self {
        Self { is_known, ..self }
    }

    pub fn state(&self) -> &State {
        self.judge.state()
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    pub fn is_over(&self) -> bool {
        self.judge.has_ended() || self.abandoned || self.trouble.is_some()
    }

    pub fn admits(&self, call: &Call) -> Result<(), Misuse> {
        self.state().admits(self.context, call)
    }

    /// Makes the call if it has a defined result here, and says whether it gave what it is for:
    /// a message, or a normal return.
    pub fn perform(&mut self, mut call: Call) -> bool {
        if self.is_over() || self.admits(&call).is_err() {
            return false;
        }
        if let Call::Receive { consumer, wait } = &mut call {
            *wait = self.wait_for(*consumer, *wait);
        }
        self.step(call.clone());
        let asked = self.steps.len();
        self.settle_suspicion(&call);
        self.follow_ups.extend(asked..self.steps.len());
        let outcome = self.steps.last().and_then(|step| step.outcome.as_ref());
        !self.is_over() && matches!(outcome, Some(Outcome::Ok | Outcome::Received(_)))
    }

    fn step(&mut self, call: Call) {
        if self.is_over() {
            return;
        }
        let (at, responsive) = (self.lane.now(), self.bench.watchdog.responsive_millis());
        let outcome = match self.lane.call(&call) {
            Ok(outcome) => outcome,
            Err(trouble) => return self.trouble = Some(trouble),
        };
        let took = self.lane.now().saturating_sub(at);
        let stalled = outcome == Outcome::Nothing && self.bench.watchdog.stalled(responsive, took);
        let mut step = Step::new(call, outcome);
        (step.at, step.took, step.stalled) = (Some(at), Some(took), stalled);
        match self.judge.step(&step) {
            Ok(()) => self.steps.push(step),
            Err(malformed) => {
                let message = format!("the adapter's answer makes no sense: {malformed}");
                self.trouble = Some(Trouble::Unavailable(message));
            }
        }
    }

    pub fn finish(self) -> Recording {
        let ended_early = self.is_over();
        let Self { steps, follow_ups, judge, trouble, .. } = self;
        Recording { steps, follow_ups, judgement: judge.finish(), ended_early, trouble }
    }
}
