//! Feeds recorded outcomes through the relation, with both of its observers.

use crate::admission::Misuse;
use crate::coverage::{Coverage, Feature, rules_about};
use crate::explain::{Breach, Log};
use crate::spec::state::Awaited;
use crate::spec::{
    Certainty, Context, Deviation, Effect, Missed, Observer, Scene, Severity, State, Symptom,
    Verdict,
};
use crate::vocabulary::{Call, ConsumerId, Event, Outcome};
use crate::{Step, Trace};
use jms_specs::Rules;
use std::collections::HashSet;

/// Judges a trace one step at a time.
#[derive(Clone, Debug)]
pub struct Judge<'a> {
    context: &'a Context,
    state: State,
    observers: Observers,
    judgement: Judgement,
    ended: bool,
    /// The latest loss and its place among the breaches, while later steps may show it to be a stall.
    loss: Option<(Missed, usize)>,
}

/// What a trace showed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Judgement {
    /// How many steps were judged. Judging stops where the provider's state is no longer known.
    pub steps: usize,
    pub exercised: Rules,
    /// The calls that succeeded, each as the feature that it needs and its label.
    pub offered: HashSet<(Feature, &'static str)>,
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
    /// The rules that cannot be tested without that feature.
    pub untestable: Rules,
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
        let (state, observers, judgement) = Default::default();
        Self { context, state, observers, judgement, ended: false, loss: None }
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
        let (gap, task) = (self.gap_in(step), self.task_ended_in(step));
        let is_in_vain =
            matches!(step.call, Call::Await { .. }) && step.outcome == Some(Outcome::Nothing);
        let unended = self.state.pending().next().filter(|_| is_in_vain).zip(Some(&Outcome::Hung));
        let task = task.or(unended).map(|(call, outcome)| (call.label(), outcome));
        let contested = self.state.contested;
        let verdict = self.advance(step)?;
        let (judgement, Observers { coverage, breaches, .. }) =
            (&mut self.judgement, &mut self.observers);
        judgement.steps += 1;
        // A step that breaks a rule is no evidence for it, nor is one on a connection that may be evicted.
        let (covered, broken) =
            (coverage.end_step(), breaches.iter().flat_map(Breach::rules).collect::<Rules>());
        if !contested {
            judgement.exercised |= (covered.exercised & self.context.applicable) - broken;
        }
        judgement.breaches.append(breaches);
        judgement.undecided = step.outcome.as_ref().filter(|_| verdict.undecided).map(|own| {
            let (call, outcome) = task.unwrap_or((step.call.label(), own));
            format!("{call} {outcome}")
        });
        judgement.round_trips += u64::from(verdict.delivered.is_some() && !contested);
        judgement.offered.extend(covered.offered);
        judgement.gaps.extend(gap);
        self.ended = verdict.ends_trace;
        // A listener that should not have the message ends the trace, and leaves nothing overdue.
        if let Some(Outcome::Event(event)) = step.outcome.as_ref().filter(|_| self.ended)
            && let Event::Entered { delivery, .. } = &**event
        {
            self.observers.suspicions.retain(|(_, it)| it.message != delivery.message);
        }
        self.loss = self.loss.filter(|&it| !self.came_late(&verdict, it));
        if self.ended || verdict.missed.is_some() {
            let is_new = |it: &Breach| it.step == self.judgement.steps && it.waited.is_some();
            let place = self.judgement.breaches.iter().rposition(is_new);
            self.loss = verdict.missed.zip(place);
        }
        Ok(())
    }

    /// Whether the step brought the message that was missed, which makes its loss a stall.
    fn came_late(&mut self, verdict: &Verdict, (missed, place): (Missed, usize)) -> bool {
        let copy = |(message, consumer): (_, ConsumerId)| (message, self.state[consumer].store);
        let has_come = verdict.delivered.map(copy) == Some(copy((missed.message, missed.consumer)));
        if has_come {
            let length = self.state.now.saturating_sub(missed.since);
            self.judgement.breaches[place].become_stall(length, self.observers.log.step);
        }
        has_come
    }

    /// The call that was begun earlier and ends in this step, and its outcome.
    fn task_ended_in<'s>(&self, step: &'s Step) -> Option<(&Call, &'s Outcome)> {
        let Some(Outcome::Event(event)) = &step.outcome else { return None };
        let Event::Returned { task, outcome, .. } = &**event else { return None };
        Some((&self.state.tasks.get(task)?.call, outcome))
    }

    fn gap_in(&self, step: &Step) -> Option<Gap> {
        let (call, outcome) =
            self.task_ended_in(step).or(step.outcome.as_ref().map(|it| (&step.call, it)))?;
        outcome.why_not_made()?;
        self.state.admits(self.context, &step.call).ok()?;
        let (step, feature) = (self.judgement.steps + 1, self.state.feature_needed_by(call));
        let (call, outcome) = (call.clone(), outcome.clone());
        // A connection that may be evicted says nothing of what the provider has.
        let untestable = feature.filter(|_| !self.state.contested).map(rules_about);
        Some(Gap { step, call, feature, untestable: untestable.unwrap_or_default(), outcome })
    }

    fn look_again(&mut self, step: &Step) {
        let Some((missed, place)) = self.loss.take() else { return };
        let waiter = Some(missed.consumer).filter(|&it| !self.state.is_closed(it));
        let Ok(verdict) = self.advance(step) else { return };
        // The application had been told, and only the trace had not asked.
        let excuse = match &step.outcome {
            Some(Outcome::Event(event)) => match **event {
                Event::Notified { connection, .. }
                    if waiter.is_some_and(|it| self.state.root_of(it.into()) == connection) =>
                {
                    Some("a message did not come to a connection that had reported a failure")
                }
                Event::Entered { consumer, ref delivery, .. }
                    if !self.state[consumer].listening
                        && delivery.message == self.judgement.breaches[place].message =>
                {
                    Some("a message went to a listener that had been removed")
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(excuse) = excuse {
            self.judgement.breaches.remove(place);
            self.judgement.undecided = Some(excuse.into());
            return;
        }
        if self.came_late(&verdict, (missed, place)) {
            return;
        }
        let loss = &mut self.judgement.breaches[place];
        // A provider that answers no one cannot show whether it still has the message.
        if step.stalled {
            return loss.certainty = Certainty::Overdue;
        }
        if step.outcome == Some(Outcome::Nothing) {
            loss.waited = Some(self.state.now.saturating_sub(missed.since));
        }
        self.loss = Some((missed, place)).filter(|_| !verdict.ends_trace);
    }

    /// The latest loss and the consumer that waited in vain, for as long as the message could still
    /// be seen to come.
    pub fn loss(&self) -> Option<(&Breach, ConsumerId)> {
        self.loss.map(|(missed, place)| (&self.judgement.breaches[place], missed.consumer))
    }

    fn advance(&mut self, step: &Step) -> Result<Verdict, Malformed> {
        self.state.admits(self.context, &step.call)?;
        let outcome = step.outcome.as_ref().ok_or(Malformed::NoOutcome)?;
        if !step.call.can_give(outcome) {
            let (call, outcome) = (step.call.name(), outcome.to_string());
            return Err(Malformed::WrongOutcome { call, outcome });
        }
        if let Outcome::Event(event) = outcome {
            self.state.admits_event(event)?;
        }
        self.observers.log.step += 1;
        Ok(self.state.advance_observed(self.context, step, outcome, Some(&mut self.observers)))
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// What is overdue, and neither cleared nor proven yet.
    pub fn suspicions(&self) -> impl Iterator<Item = &Breach> {
        self.state.suspicions.iter().filter_map(|&(awaited, _)| self.observers.suspicion(awaited))
    }

    /// The time at which this open consumer's silence will have outlasted the redelivery delay,
    /// if there is anything for such a silence to show.
    pub fn silence_counts_at(&self, id: ConsumerId) -> Option<u64> {
        self.observers.coverage.silence_counts_at(&self.state, self.context, id)
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    pub fn finish(mut self) -> Judgement {
        let suspicions: Vec<_> = self.suspicions().cloned().collect();
        self.judgement.breaches.extend(suspicions);
        self.judgement.breaches.sort_by_key(|breach| breach.step);
        self.judgement
    }
}

#[derive(Clone, Debug, Default)]
struct Observers {
    log: Log,
    coverage: Coverage,
    /// Those of the step being judged.
    breaches: Vec<Breach>,
    suspicions: Vec<(Awaited, Breach)>,
}

impl Observer for Observers {
    fn observe(&mut self, scene: &Scene, effect: Effect) {
        match effect {
            Effect::Deviating(deviation) => self.breaches.push(self.breach(scene, deviation)),
            Effect::Suspecting(awaited, deviation) => {
                let is_open =
                    |it: &Awaited| scene.state.suspicions.iter().any(|(open, _)| open == it);
                self.suspicions.retain(|(it, _)| *it != awaited && is_open(it));
                self.suspicions.push((awaited, self.breach(scene, deviation)));
            }
            _ => {
                self.log.observe(scene, effect);
                self.coverage.observe(scene, effect);
            }
        }
    }
}

impl Observers {
    fn suspicion(&self, awaited: Awaited) -> Option<&Breach> {
        self.suspicions.iter().find(|(it, _)| *it == awaited).map(|(_, breach)| breach)
    }

    fn breach(&self, scene: &Scene, deviation: &Deviation) -> Breach {
        let (mut breach, blame) =
            (self.log.explain(scene, deviation), self.coverage.blame(scene, deviation));
        let applicable = scene.context.applicable;
        if breach.severity == Severity::Violation {
            breach.rule = blame.most_specific(applicable).unwrap_or(breach.basis);
        }
        breach.also = ((breach.also | breach.basis | blame.rules()) & applicable) - breach.rule;
        // A stall belongs to the step that waited in vain, which is the one before its retry.
        if breach.symptom == Symptom::DeliveredLate {
            (breach.step, breach.came_in) = (breach.step - 1, Some(breach.step));
        }
        breach
    }
}
