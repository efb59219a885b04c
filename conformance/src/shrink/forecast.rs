//! What an edit is likely to do to a failure, going by the recorded outcomes. A candidate costs a
//! real provider some hundred times what it costs the judge.

use super::edit::{Edit, placed};
use super::passes::Script;
use jms_model::{Breach, Context, Judge, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// The same outcomes would still be a failure.
    Likely,
    /// They would not fit the calls.
    Unknown,
    /// They would keep the rules.
    Hopeless,
}

pub struct Forecast<'a> {
    script: &'a Script<'a>,
    context: &'a Context,
    /// The place among the steps of each call, and then their number.
    places: Vec<usize>,
    /// How many breaches the whole trace has, if the failure is among them.
    breaches: Option<usize>,
}

impl<'a> Forecast<'a> {
    /// The context's deadlines must be as short as any that the evidence rests on.
    pub fn new(script: &'a Script<'a>, context: &'a Context) -> Self {
        let evidence = script.evidence;
        let places = evidence.asked().map(|it| it.0).chain([evidence.steps.len()]).collect();
        let mut forecast = Self { script, context, places, breaches: None };
        let whole = forecast.judge(&Edit::default()).filter(|it| forecast.has_failure(it));
        forecast.breaches = whole.map(|it| it.len());
        forecast
    }

    pub fn of(&self, edit: &Edit) -> Prospect {
        match self.breaches.and_then(|before| Some((before, self.judge(edit)?))) {
            Some((_, breaches)) if self.has_failure(&breaches) => Prospect::Likely,
            Some((before, breaches)) if breaches.len() < before => Prospect::Hopeless,
            _ => Prospect::Unknown,
        }
    }

    fn has_failure(&self, breaches: &[Breach]) -> bool {
        breaches.iter().any(|it| it.resembles(&self.script.evidence.breach))
    }

    /// The breaches of the edited calls with their old outcomes, if those make sense.
    fn judge(&self, edit: &Edit) -> Option<Vec<Breach>> {
        if !edit.insert.is_empty() || !edit.rename.is_empty() {
            return None;
        }
        let (Script { calls, evidence, .. }, mut judge) = (self.script, Judge::new(self.context));
        for (index, call) in placed(calls, &[edit]).0 {
            let steps = &evidence.steps[self.places[index]..self.places[index + 1]];
            if call == calls[index] {
                steps.iter().try_for_each(|step| judge.step(step)).ok()?;
            } else {
                let [recorded] = steps else { return None };
                let mut step: Step = recorded.clone();
                (step.call.innermost().name() == call.innermost().name()).then_some(())?;
                step.call = call;
                judge.step(&step).ok()?;
            }
        }
        let judgement = judge.finish();
        let is_decided = judgement.undecided.is_none() && judgement.gaps.is_empty();
        (is_decided || self.has_failure(&judgement.breaches)).then_some(judgement.breaches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::Evidence;
    use crate::run::{Patience, Testbed};
    use jms_harness::{Fault, Reference};
    use jms_model::vocabulary::Call;
    use jms_model::{Assumptions, Trace};
    use rstest::rstest;

    const LET_THROUGH: &str = r#"steps = [
        { call = "connect", connection = "conn1" },
        { call = "start", connection = "conn1" },
        { call = "create-session", connection = "conn1", session = "s1", mode = "auto" },
        { call = "create-producer", session = "s1", producer = "p1", destination = "q1" },
        { call = "get-mode", session = "s1" },
        { call = "send", producer = "p1", message = "m1" },
        { call = "create-consumer", session = "s1", consumer = "c1", destination = "q1", selector = "a = 1" },
        { call = "receive", consumer = "c1", wait = 100 },
    ]"#;

    fn selecting(calls: &[Call], selector: &str) -> Edit {
        Edit::changing(calls, |call| _ = call.selector_mut().map(|it| it.replace(selector.into())))
    }

    #[rstest]
    #[case::a_bystander(|_: &[Call]| Edit::removing([4]), Prospect::Likely)]
    #[case::the_send(|_: &[Call]| Edit::removing([5]), Prospect::Unknown)]
    #[case::no_match_either(|calls: &[Call]| selecting(calls, "a > 2"), Prospect::Likely)]
    #[case::a_match(|calls: &[Call]| selecting(calls, "a IS NULL"), Prospect::Hopeless)]
    fn the_recorded_outcomes_tell_what_is_worth_a_run(
        #[case] edit: fn(&[Call]) -> Edit,
        #[case] prospect: Prospect,
    ) {
        let trace: Trace = LET_THROUGH.parse().unwrap();
        let calls = Vec::from_iter(trace.steps.into_iter().map(|it| it.call));
        let provider = Reference::default().with_fault(Fault::UnknownMatches);
        Testbed::with(&provider, &Assumptions::default(), |testbed| {
            let recording = testbed.replay(Patience::Brief, &calls, &|| None);
            let evidence = Evidence::new(&recording, &recording.judgement.breaches[0]);
            let script = Script { calls: &calls, evidence: &evidence, context: testbed.context() };
            assert_eq!(Forecast::new(&script, testbed.brief_context()).of(&edit(&calls)), prospect);
        });
    }
}
