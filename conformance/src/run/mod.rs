//! Makes calls on a provider, and judges each outcome as it comes.

mod barrier;
mod drain;
mod events;
mod load;
mod outage;
mod racing;
mod rendezvous;
mod script;
mod second_look;
mod testbed;
mod turns;
mod waiting;
mod watchdog;

pub use load::{BRIEF_SENDING, Loaded, Shortfall};
pub use outage::Outage;
pub use rendezvous::Crashes;
pub use testbed::{Patience, Testbed};
pub use turns::features_of_load;
pub use waiting::telling_wait;

use crate::evidence::Evidence;
use jms_harness::{IsUnwanted, Lane, Trouble};
use jms_model::coverage::{Features, Observer};
use jms_model::vocabulary::*;
use jms_model::{Context, Judge, Judgement, Misuse, State, Step, Trace, millis};
use racing::Race;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The moment at which a run has no more use for a trace, as far as it knows now.
pub type Cutoff<'a> = &'a (dyn Fn() -> Option<Instant> + Sync);

/// Hears of a suspicion before the long wait that settles it, and says whether that is worth it.
pub type Consultant<'a> = &'a dyn Fn(Evidence) -> bool;

/// One trace in progress, in a lane of its own.
pub struct Run<'a> {
    testbed: &'a Testbed<'a>,
    context: &'a Context,
    lane: Box<dyn Lane + 'a>,
    /// After the lane, so that a crash waits for the lane to close.
    pass: Option<rendezvous::Pass<'a>>,
    judge: Judge<'a>,
    steps: Vec<Step>,
    follow_ups: Vec<usize>,
    is_worth_a_wait: Consultant<'a>,
    /// The triggers that generation keeps clear of, and the features that the trace has so far.
    avoided: Vec<Features>,
    /// What it keeps clear of altogether.
    left_out: Features,
    observer: Observer,
    features: Features,
    patience: Patience,
    /// The step of the latest loss that got a second look, and whether that is still going on.
    looked_for: usize,
    looking_again: bool,
    /// When the trace is given up, even in the middle of a call.
    cutoff: Cutoff<'a>,
    /// How many outages were over when it began. Another gives it up too.
    outages: usize,
    cut_off: bool,
    abandoned: bool,
    trouble: Option<Trouble>,
    unanswered: Option<Call>,
    threads: Option<String>,
    race: Race,
    loaded: Option<Loaded>,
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
    /// Whether the run's time did, an outage, or a crash that could not wait for it.
    pub cut_off: bool,
    pub trouble: Option<Trouble>,
    /// The call that met the trouble.
    pub unanswered: Option<Call>,
    /// Where the provider's threads were when a call hung.
    pub threads: Option<String>,
    /// If it ran a load, the steps are only those around it.
    pub loaded: Option<Loaded>,
}

impl<'a> Run<'a> {
    /// Gives a trace up, rather than wait, when what it suspects is not worth that.
    pub fn consulting(self, is_worth_a_wait: Consultant<'a>) -> Self {
        Self { is_worth_a_wait, ..self }
    }

    pub fn avoid(&mut self, triggers: &[Features]) {
        self.avoided = triggers.to_vec();
    }

    pub fn leave_out(&mut self, features: Features) {
        self.left_out = features;
    }

    pub fn leaves_out(&self, call: &Call) -> bool {
        !self.left_out.is_empty() && !self.observer.of_call(call).is_disjoint(self.left_out)
    }

    fn is_steered(&self) -> bool {
        !self.avoided.is_empty() || !self.left_out.is_empty()
    }

    /// Whether the call is out of scope, or would complete a trigger that the trace keeps clear of.
    pub fn avoids(&self, call: &Call) -> bool {
        if !self.is_steered() {
            return false;
        }
        let own = self.observer.of_call(call);
        let with_call = self.features | own;
        !own.is_disjoint(self.left_out)
            || self.avoided.iter().any(|it| it.is_subset(with_call) && !it.is_subset(self.features))
    }

    pub fn until(self, cutoff: Cutoff<'a>) -> Self {
        Self { cutoff, ..self }
    }

    pub fn state(&self) -> &State {
        self.judge.state()
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    pub fn is_over(&self) -> bool {
        let has_ended =
            if self.looking_again { !self.is_still_lost() } else { self.judge.has_ended() };
        has_ended || self.abandoned || self.cut_off || self.trouble.is_some()
    }

    pub fn admits(&self, call: &Call) -> Result<(), Misuse> {
        match call {
            Call::Connect { fragile: true, .. } if !self.testbed.provider.can_cut() => {
                Err(Misuse::Undefined("this provider file gives no way to cut a connection"))
            }
            Call::Crash {} if !self.testbed.provider.can_crash() => {
                Err(Misuse::Undefined("this provider file gives no way to crash the broker"))
            }
            Call::Silence { .. } if !self.testbed.provider.can_silence() => {
                Err(Misuse::Undefined("this provider has no way to silence a connection"))
            }
            Call::RestartBroker {} if !self.testbed.provider.can_restart() => {
                Err(Misuse::Undefined("this provider file gives no way to shut the broker down"))
            }
            _ => self.state().admits(self.context, call),
        }
    }

    /// Makes the call if it has a defined result here, and says whether it gave what it is for:
    /// a message, or a normal return.
    pub fn perform(&mut self, mut call: Call) -> bool {
        if self.is_over() || self.admits(&call).is_err() {
            return false;
        }
        match &mut call {
            Call::Receive { consumer, wait } | Call::ReceiveBody { consumer, wait, .. } => {
                *wait = self.wait_for(self.state().expectation(self.context, *consumer), *wait);
            }
            Call::Await { wait } => *wait = self.wait_for(self.awaited(), *wait),
            _ => {}
        }
        self.step(call.clone());
        let asked = self.steps.len();
        self.settle_suspicion(&call);
        self.follow_ups.extend(asked..self.steps.len());
        if self.judge.has_ended() {
            self.look_again();
        }
        let in_vain = self.last_outcome().is_some_and(|it| {
            matches!(it, Outcome::Nothing | Outcome::Threw(_)) || it.why_not_made().is_some()
        });
        !self.is_over() && !in_vain
    }

    pub fn steps_made(&self) -> usize {
        self.steps.len()
    }

    pub fn last_outcome(&self) -> Option<&Outcome> {
        self.steps.last()?.outcome.as_ref()
    }

    /// The lane's clock.
    pub fn now(&self) -> u64 {
        self.lane.now()
    }

    /// An orderly restart becomes a kill if another lane needs that.
    fn ask_provider(
        &mut self,
        call: &mut Call,
        is_unwanted: IsUnwanted,
    ) -> Result<Outcome, Trouble> {
        if let Some(pass) = self.pass.as_mut().filter(|_| call.restarts_broker())
            && !self.testbed.meet_for_crash(pass, *call == Call::RestartBroker {})?
        {
            *call = Call::Crash {};
        }
        let Some(filled_in) = call.selector().and_then(|it| self.state().fill_in(it).ok()) else {
            return self.lane.call_unless(call, is_unwanted);
        };
        let mut call = call.clone();
        call.selector_mut().map(|selector| selector.replace(filled_in));
        self.lane.call_unless(&call, is_unwanted)
    }

    /// A test of whether the trace is given up. Once it is, it stays so, even if the cutoff moves.
    fn is_given_up(&self) -> impl Fn() -> bool + use<'a> {
        let (testbed, cutoff, outages) = (self.testbed, self.cutoff, self.outages);
        let is_past = Cell::new(false);
        move || {
            is_past.set(is_past.get() || cutoff().is_some_and(|moment| Instant::now() >= moment));
            is_past.get() || testbed.outages.count() > outages
        }
    }

    fn was_overtaken(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| pass.was_overtaken())
    }

    /// When a curt run gives the call up.
    fn hung_at(&self, call: &Call) -> Option<Instant> {
        let began = self.testbed.stopwatch().filter(|_| self.patience == Patience::Curt)?;
        let patience = self.context.assumptions().loss_deadline * 5 / 4;
        Some(began + Duration::from_millis(call.wait()) + patience)
    }

    fn step(&mut self, mut call: Call) {
        if self.is_over() {
            return;
        }
        let (is_late, hung_at) = (self.is_given_up(), self.hung_at(&call));
        let has_hung = || hung_at.is_some_and(|it| Instant::now() >= it);
        if is_late() {
            return self.cut_off = true;
        }
        let (now, responsive) = (self.lane.now(), self.testbed.watchdog.responsive_millis());
        let began = self.testbed.stopwatch();
        let answer = self.ask_provider(&mut call, &|| is_late() || has_hung());
        // A wall clock that is set back must not make a wait look short.
        let at_least = now + began.map_or(0, |it| millis(it.elapsed()));
        let (at, took) = self.race.time(now, self.lane.now().max(at_least));
        let is_hung = answer == Ok(Outcome::Hung);
        let stalled = self.testbed.watchdog.stalled(responsive, took)
            || (is_hung && self.hung_with_newcomers());
        if self.was_overtaken() {
            return self.cut_off = true;
        }
        if let Some(began) = began.filter(|_| is_hung || answer.is_err()) {
            self.note_unanswered(&call, began, is_hung);
        }
        let outcome = match answer {
            Ok(outcome) => outcome,
            Err(Trouble::LaneLost(_)) if is_late() => return self.cut_off = true,
            Err(Trouble::LaneLost(_)) if has_hung() && call.can_give(&Outcome::Hung) => {
                Outcome::Hung
            }
            Err(trouble) => return (self.trouble, self.unanswered) = (Some(trouble), Some(call)),
        };
        let mut step = Step::new(call, outcome);
        (step.at, step.took, step.stalled) = (Some(at), Some(took), stalled);
        match self.judge.step(&step) {
            Ok(()) => {
                let stuck = self.state().pending().next().is_some()
                    && step.outcome == Some(Outcome::Nothing);
                let has_just_ended = self.judge.has_ended() && !self.looking_again;
                if has_just_ended && (stuck || step.outcome == Some(Outcome::Hung)) {
                    self.threads = self.lane.thread_dump();
                }
                if self.is_steered() {
                    self.features |= self.observer.observe(&step);
                }
                self.steps.push(step);
            }
            Err(malformed) => {
                let message = format!("the adapter's answer makes no sense: {malformed}");
                self.trouble = Some(Trouble::Unavailable(message));
            }
        }
    }

    pub fn finish(self) -> Recording {
        let ended_early = self.is_over();
        let Self {
            steps,
            follow_ups,
            judge,
            trouble,
            unanswered,
            threads,
            cut_off,
            lane,
            pass,
            loaded,
            ..
        } = self;
        drop((lane, pass));
        Recording {
            steps,
            follow_ups,
            judgement: judge.finish(),
            ended_early,
            cut_off,
            trouble,
            unanswered,
            threads,
            loaded,
        }
    }
}

impl Recording {
    /// What the judge makes of a trace that has its outcomes, unless it is malformed.
    pub fn of(trace: &Trace) -> Option<Self> {
        let judgement = Judge::trace(trace).ok()?;
        Some(Self { steps: trace.steps.clone(), judgement, ..Self::default() })
    }
}
