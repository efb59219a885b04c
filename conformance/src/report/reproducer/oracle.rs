//! Asks the model what else the last step could have done, so that no rule is restated here.

use crate::Finding;
use jms_model::vocabulary::{Event, Outcome};
use jms_model::{Breach, Context, Judge, Judgement, State, Step};

fn is_clean(judgement: Judgement) -> bool {
    judgement.breaches.is_empty() && judgement.undecided.is_none()
}

pub struct Oracle<'a> {
    pub finding: &'a Finding,
    /// The finding, as the judge gives it.
    pub breach: Breach,
    /// They end with the one that fails, though the trace of a stall goes on.
    pub steps: &'a [Step],
    pub last: &'a Step,
    /// It has judged every step but the last.
    judge: Judge<'a>,
}

impl<'a> Oracle<'a> {
    pub fn new(finding: &'a Finding, context: &'a Context) -> Option<Self> {
        let steps = finding.evidence.steps.get(..finding.steps)?;
        let (last, earlier) = steps.split_last()?;
        let mut judge = Judge::new(context);
        earlier.iter().try_for_each(|step| judge.step(step)).ok()?;
        let mut whole = judge.clone();
        finding.evidence.steps[earlier.len()..].iter().try_for_each(|it| whole.step(it)).ok()?;
        let breach = (whole.finish().breaches.into_iter())
            .filter(|it| it.step == finding.steps && it.basis == finding.basis)
            .min_by_key(|it| (it.symptom.key() != finding.symptom, it.severity != finding.level))?;
        Some(Self { finding, breach, steps, last, judge })
    }

    /// The state before the last step.
    pub fn state(&self) -> &State {
        self.judge.state()
    }

    pub fn state_after(&self) -> State {
        let mut judge = self.judge.clone();
        // `new` has seen it succeed.
        let _ = judge.step(self.last);
        judge.state().clone()
    }

    /// The judgement of the last step alone, had it given this. What a listener was given, or a
    /// begun call gave, takes its place within the event.
    fn judgement(&self, outcome: Outcome) -> Option<Judgement> {
        let mut step = self.last.clone();
        match (&mut step.outcome, outcome) {
            (recorded, outcome @ Outcome::Event(_)) => *recorded = Some(outcome),
            (Some(Outcome::Event(event)), outcome) => match (&mut **event, outcome) {
                (Event::Returned { outcome: given, .. }, outcome) => *given = outcome,
                (Event::Entered { delivery, .. }, Outcome::Received(other)) => *delivery = other,
                (_, outcome) => step.outcome = Some(outcome),
            },
            (recorded, outcome) => *recorded = Some(outcome),
        }
        self.judge(&step)
    }

    fn judge(&self, step: &Step) -> Option<Judgement> {
        let mut judge = self.judge.clone();
        judge.step(step).ok()?;
        let mut judgement = judge.finish();
        judgement.breaches.retain(|it| it.step == self.steps.len());
        Some(judgement)
    }

    pub fn accepts(&self, outcome: Outcome) -> bool {
        self.judgement(outcome).is_some_and(is_clean)
    }

    /// Whether the outcome would be right, or at worst a finding of a lower level.
    pub fn tolerates(&self, outcome: Outcome) -> bool {
        self.judgement(outcome).is_some_and(|it| {
            it.undecided.is_none() && it.breaches.iter().all(|it| it.severity < self.finding.level)
        })
    }

    /// Whether it would be right for nothing to come, however long the last step waited.
    pub fn accepts_silence(&self) -> bool {
        let wait = super::millis(self.finding.evidence.assumptions.loss_deadline);
        let mut step = Step::new(self.last.call.waiting(|_| wait), Outcome::Nothing);
        step.at = self.last.at;
        self.judge(&step).is_some_and(is_clean)
    }

    /// Whether the outcome would say nothing for the provider or against it.
    pub fn excuses(&self, outcome: Outcome) -> bool {
        self.judgement(outcome).is_some_and(|it| it.breaches.is_empty() && it.undecided.is_some())
    }

    /// Whether the outcome would be this very finding too.
    pub fn blames(&self, outcome: Outcome) -> bool {
        let same = |it: &Breach| it.basis == self.breach.basis && it.symptom == self.breach.symptom;
        self.judgement(outcome).is_some_and(|it| it.breaches.iter().any(same))
    }
}
