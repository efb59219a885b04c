//! Feeds recorded outcomes through the relation.

use crate::relation::{Breach, Certainty, Context, Misuse, State};
use crate::vocabulary::Outcome;
use crate::{Step, Trace};
use jms_specs::Rules;

/// Judges a trace one step at a time.
#[derive(Clone, Debug)]
pub struct Judge<'a> {
    context: &'a Context,
    state: State,
    judgement: Judgement,
    ended: bool,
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
        Self { context, state: State::default(), judgement: Judgement::default(), ended: false }
    }

    /// Judges a whole trace, or gives the index of its first malformed step.
    pub fn trace(trace: &Trace) -> Result<Judgement, (usize, Malformed)> {
        let context = Context::new(trace.jms, trace.assumptions.clone());
        let mut judge = Judge::new(&context);
        for (index, step) in trace.steps.iter().enumerate() {
            judge.step(step).map_err(|malformed| (index, malformed))?;
        }
        let mut judgement = judge.finish();
        // The count is that of the finding that the trace was saved for, at its last step.
        if trace.reproduced.is_some_and(|reproduced| reproduced.times > 0) {
            for breach in &mut judgement.breaches {
                if breach.certainty == Certainty::IfRepeated && breach.step == trace.steps.len() {
                    breach.certainty = Certainty::Proven;
                }
            }
        }
        Ok(judgement)
    }

    /// Judges the next step. Once the trace [has ended](Self::has_ended), steps are ignored.
    pub fn step(&mut self, step: &Step) -> Result<(), Malformed> {
        if self.ended {
            return Ok(());
        }
        self.state.admits(self.context, &step.call)?;
        let outcome = step.outcome.as_ref().ok_or(Malformed::NoOutcome)?;
        if !step.call.can_give(outcome) {
            let (call, outcome) = (step.call.name(), outcome.to_string());
            return Err(Malformed::WrongOutcome { call, outcome });
        }
        if let Outcome::Event(event) = outcome {
            self.state.admits_event(event)?;
        }
        let ruling = self.state.advance(self.context, step, outcome);
        let judgement = &mut self.judgement;
        judgement.steps += 1;
        // A step that breaks a rule is no evidence for it.
        let broken: Rules = ruling.breaches.iter().flat_map(Breach::rules).collect();
        judgement.exercised |= ruling.exercised - broken;
        judgement.unsupported |= ruling.unsupported;
        judgement.breaches.extend(ruling.breaches);
        judgement.undecided = ruling.undecided;
        self.ended = ruling.ends_trace;
        Ok(())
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
