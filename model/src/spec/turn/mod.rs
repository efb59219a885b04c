//! One call being judged. Each folder of the relation adds the part that is its concern.

mod exceptions;
mod observer;
mod report;
mod waiting;

pub(crate) use observer::{Effect, Observer, Scene};

use super::state::*;
use super::verdict::*;
use crate::vocabulary::*;
use jms_specs::Rules;

pub(super) struct Turn<'a> {
    pub state: &'a mut State,
    pub context: &'a Context,
    pub call: &'a Call,
    pub outcome: &'a Outcome,
    pub began: u64,
    /// The provider answered no one meanwhile, so the time proves nothing.
    pub stalled: bool,
    pub verdict: Verdict,
    /// What the step before this one found overdue.
    pub suspected_before: Vec<Awaited>,
    /// The state was [contested](State::contested) before this step.
    contested: bool,
    observer: Option<&'a mut (dyn Observer + 'static)>,
}

impl<'a> Turn<'a> {
    pub fn new(
        state: &'a mut State,
        context: &'a Context,
        (call, outcome): (&'a Call, &'a Outcome),
        began: u64,
        stalled: bool,
        observer: Option<&'a mut (dyn Observer + 'static)>,
    ) -> Self {
        Self {
            suspected_before: std::mem::take(&mut state.just_suspected),
            contested: state.contested,
            verdict: Verdict::default(),
            state,
            context,
            call,
            outcome,
            began,
            stalled,
            observer,
        }
    }

    /// Judges part of this step as a call of its own, which began at the time given.
    pub fn nested(
        &mut self,
        call: &Call,
        outcome: &Outcome,
        began: u64,
        judge: impl FnOnce(&mut Turn),
    ) {
        let mut turn = Turn {
            state: self.state,
            call,
            outcome,
            began,
            verdict: std::mem::take(&mut self.verdict),
            suspected_before: std::mem::take(&mut self.suspected_before),
            observer: self.observer.as_deref_mut(),
            ..*self
        };
        judge(&mut turn);
        (self.verdict, self.suspected_before) = (turn.verdict, turn.suspected_before);
    }

    /// Whether this step's outcome would be right for the call, if it were judged so.
    pub fn would_accept(&self, call: &Call, judge: impl FnOnce(&mut Turn)) -> bool {
        let verdict = self.verdict_if(call, judge);
        verdict.deviations.is_empty() && !verdict.undecided
    }

    /// The verdict on this step's outcome, if it were judged so. The state is left as it is.
    pub fn verdict_if(&self, call: &Call, judge: impl FnOnce(&mut Turn)) -> Verdict {
        let (mut state, step) = (self.state.clone(), (call, self.outcome));
        let mut twin = Turn::new(&mut state, self.context, step, self.began, self.stalled, None);
        judge(&mut twin);
        twin.verdict
    }

    pub fn tell(&mut self, effect: Effect) {
        let Self { state, context, call, outcome, stalled, verdict, observer, .. } = self;
        if let Some(observer) = observer {
            observer.observe(
                &Scene { state, context, call, outcome, stalled: *stalled, verdict },
                effect,
            );
        }
    }

    /// The outcome could have broken these rules, and did not.
    pub fn kept(&mut self, rules: impl Into<Rules>) {
        let rules = rules.into();
        if !rules.is_empty() {
            self.tell(Effect::Kept(rules));
        }
    }

    /// Nobody can say what the provider has done, so nothing later can be judged.
    pub fn end_trace(&mut self) {
        self.verdict.ends_trace = true;
    }

    pub fn end_trace_if(&mut self, unknown: bool) {
        self.verdict.ends_trace |= unknown;
    }

    pub fn leave_undecided(&mut self) {
        (self.verdict.undecided, self.verdict.ends_trace) = (true, true);
    }

    pub fn leave_undecided_unless_ended(&mut self) {
        if !self.verdict.ends_trace {
            self.leave_undecided();
        }
    }

    /// Records that the call closes the object now.
    pub fn closing(&mut self, object: impl Into<Object>) -> Closure {
        let closure = Closure { of: object.into(), at: self.state.now };
        self.tell(Effect::Closing(closure.of));
        closure
    }
}
