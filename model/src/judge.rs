//! Feeds recorded outcomes through the relation.

use crate::coverage::Feature;
use crate::relation::{Breach, Certainty, Context, Misuse, Ruling, State};
use crate::vocabulary::{Call, Event, Outcome};
use crate::{Step, Trace};
use jms_specs::Rules;

/// Judges a trace one step at a time.
#[derive(Clone, Debug)]
pub struct Judge<'a> {
    context: &'a Context,
    state: State,
    judgement: Judgement,
    ended: bool,
    /// The place of the loss that ended the trace, while later steps may show it to be a stall.
    loss: Option<usize>,
}

/// What a trace showed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Judgement {
    /// How many steps were judged. Judging stops where the provider's state is no longer known.
    pub steps: usize,
    pub exercised: Rules,
    pub unsupported: Rules,
    /// In order of their steps. Those that are not proven are open suspicions.
    pub breaches: Vec<Breach>,
    /// Why the last step judged has no verdict.
    pub undecided: Option<String>,
    /// How many deliveries there were of messages that the trace had sent.
    pub round_trips: u64,
    pub gaps: Vec<Gap>,
}

/// A call that was not carried out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gap {
    /// The step, counted from 1.
    pub step: usize,
    pub call: Call,
    /// What the call needs, unless that is the call alone.
    pub feature: Option<Feature>,
    pub outcome: Outcome,
}

/// A step that no provider could be judged by.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Malformed {
    #[error(transparent)]
    Misuse(#[from] Misuse),
    #[error("this step has no outcome; `replay` runs such a trace")]
    NoOutcome,
    #[error("`{call}` cannot have the outcome `{outcome}`")]
    WrongOutcome { call: &'static str, outcome: String },
}

impl<'a> Judge<'a> {
    pub fn new(context: &'a Context) -> Self {
        let (state, judgement) = Default::default();
        Self { context, state, judgement, ended: false, loss: None }
    }

    /// Judges a whole trace, or gives the index of its first malformed step.
    pub fn trace(trace: &Trace) -> Result<Judgement, (usize, Malformed)> {
        let context = Context::new(trace.jms, trace.assumptions.clone());
        let mut judge = Judge::new(&context);
        for (index, step) in trace.steps.iter().enumerate() {
            judge.step(step).map_err(|malformed| (index, malformed))?;
        }
        let mut judgement = judge.finish();
        // The count is that of the finding that the trace was saved for, which is its last.
        if trace.reproduced.is_some_and(|reproduced| reproduced.times > 0) {
            let last = judgement.breaches.last().map(|it| it.step);
            for breach in judgement.breaches.iter_mut().filter(|it| Some(it.step) == last) {
                if breach.certainty == Certainty::IfRepeated {
                    breach.certainty = Certainty::Proven;
                }
            }
        }
        Ok(judgement)
    }

    /// Judges the next step. Once the trace [has ended](Self::has_ended), a step can only show
    /// that a message which seemed lost was late.
    pub fn step(&mut self, step: &Step) -> Result<(), Malformed> {
        if self.ended {
            self.look_again(step);
            return Ok(());
        }
        let gap = self.gap_in(step);
        let ruling = self.advance(step)?;
        let judgement = &mut self.judgement;
        judgement.steps += 1;
        // A step that breaks a rule is no evidence for it.
        let broken: Rules = ruling.breaches.iter().flat_map(Breach::rules).collect();
        judgement.exercised |= ruling.exercised - broken;
        judgement.unsupported |= ruling.unsupported;
        judgement.breaches.extend(ruling.breaches);
        judgement.undecided = ruling.undecided;
        judgement.round_trips += u64::from(ruling.delivered);
        judgement.gaps.extend(gap);
        self.ended = ruling.ends_trace;
        if self.state.missed_by().is_some() {
            self.loss = judgement.breaches.iter().rposition(|it| it.waited.is_some());
        }
        Ok(())
    }

    fn gap_in(&self, step: &Step) -> Option<Gap> {
        let (call, outcome) = match step.outcome.as_ref()? {
            Outcome::Event(event) => match &**event {
                Event::Returned { task, outcome, .. } => (self.state.begun_as(*task)?, outcome),
                _ => return None,
            },
            outcome => (&step.call, outcome),
        };
        outcome.why_not_made()?;
        self.state.admits(self.context, &step.call).ok()?;
        let (step, feature) = (self.judgement.steps + 1, self.state.feature_needed_by(call));
        Some(Gap { step, call: call.clone(), feature, outcome: outcome.clone() })
    }

    fn look_again(&mut self, step: &Step) {
        let Some(place) = self.loss.take() else { return };
        let Ok(ruling) = self.advance(step) else { return };
        let loss = &mut self.judgement.breaches[place];
        if let Some(length) = ruling.came_late {
            *loss = loss.clone().into_stall(length);
            return;
        }
        if step.outcome == Some(Outcome::Nothing) {
            loss.waited = self.state.missed_for();
        }
        self.loss = Some(place).filter(|_| !ruling.ends_trace);
    }

    /// Whether a loss has ended the trace, and the message could still be seen to come.
    pub fn is_looking_again(&self) -> bool {
        self.loss.is_some()
    }

    fn advance(&mut self, step: &Step) -> Result<Ruling, Malformed> {
        self.state.admits(self.context, &step.call)?;
        let outcome = step.outcome.as_ref().ok_or(Malformed::NoOutcome)?;
        if !step.call.can_give(outcome) {
            let (call, outcome) = (step.call.name(), outcome.to_string());
            return Err(Malformed::WrongOutcome { call, outcome });
        }
        if let Outcome::Event(event) = outcome {
            self.state.admits_event(event)?;
        }
        Ok(self.state.advance(self.context, step, outcome))
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    pub fn finish(mut self) -> Judgement {
        self.judgement.breaches.extend(self.state.suspicions().cloned());
        self.judgement.breaches.sort_by_key(|breach| breach.step);
        self.judgement
    }
}
