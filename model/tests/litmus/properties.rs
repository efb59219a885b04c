//! What must hold of any history. The histories are litmus histories with random edits, less the
//! steps that the edits have made meaningless, so they reach every kind of call.

use jms_model::litmus::History;
use jms_model::vocabulary::*;
use jms_model::{Context, Judge, Judgement, Severity, State, Step, Trace};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;

static TRACES: LazyLock<Vec<Trace>> =
    LazyLock::new(|| History::all().iter().map(|it| it.trace()).collect());

#[derive(Clone, Debug)]
enum Edit {
    Remove,
    Move(Index),
    /// Inserts a step of one of the next few histories, which are on a like subject.
    Borrow(usize, Index),
    Throw(ExceptionClass),
    TimeOut,
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        1 => Just(Edit::Remove),
        2 => any::<Index>().prop_map(Edit::Move),
        6 => (0..8usize, any::<Index>()).prop_map(|(offset, step)| Edit::Borrow(offset, step)),
        1 => prop::sample::select(<ExceptionClass as strum::VariantArray>::VARIANTS).prop_map(Edit::Throw),
        1 => Just(Edit::TimeOut),
    ]
}

fn admitted_history() -> impl Strategy<Value = Trace> {
    (0..TRACES.len(), prop::collection::vec((any::<Index>(), edit()), 0..12)).prop_map(
        |(number, edits)| {
            let mut trace = TRACES[number].clone();
            let steps = &mut trace.steps;
            for (place, edit) in edits {
                // Most of a history's first half only sets it up.
                let place = steps.len() / 2 + place.index(steps.len().div_ceil(2));
                match edit {
                    Edit::Remove if steps.len() > 1 => _ = steps.remove(place),
                    Edit::Remove => {}
                    Edit::Move(to) => {
                        let step = steps.remove(place);
                        steps.insert(to.index(steps.len() + 1), step);
                    }
                    Edit::Borrow(offset, step) => {
                        steps.insert(
                            place,
                            step.get(&TRACES[(number + offset) % TRACES.len()].steps).clone(),
                        );
                    }
                    Edit::Throw(class) => steps[place].outcome = Some(Outcome::threw(class, "")),
                    Edit::TimeOut => steps[place].outcome = Some(Outcome::Nothing),
                }
            }
            let context = context_of(&trace);
            let mut judge = Judge::new(&context);
            trace.steps.retain(|step| !judge.has_ended() && judge.step(step).is_ok());
            trace
        },
    )
}

fn context_of(trace: &Trace) -> Context {
    Context::new(trace.jms, trace.assumptions.clone())
}

/// The trace with its objects numbered in the opposite order.
fn renamed(trace: &Trace) -> Trace {
    let mut text = trace.to_string();
    for prefix in ["conn", "s", "p", "c", "b", "d", "x"] {
        for number in 1..10 {
            text = text.replace(
                &format!("\"{prefix}{number}\""),
                &format!("\"{prefix}{}\"", 100 - number),
            );
        }
    }
    text.parse().unwrap()
}

fn verdict(judgement: &Judgement) -> (usize, Option<Severity>, bool) {
    let worst = judgement.breaches.iter().map(|it| it.severity).max();
    (judgement.steps, worst, judgement.undecided.is_some())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_trace_survives_saving_and_loading(trace in admitted_history()) {
        prop_assume!(!trace.steps.is_empty());
        let loaded: Trace = trace.to_string().parse().unwrap();
        prop_assert_eq!((loaded.jms, loaded.assumptions, loaded.steps), (trace.jms, trace.assumptions, trace.steps));
    }

    #[test]
    fn any_admitted_history_is_judged_to_its_end(trace in admitted_history()) {
        prop_assert_eq!(Judge::trace(&trace).unwrap().steps, trace.steps.len());
    }

    #[test]
    fn renaming_objects_keeps_the_verdict(trace in admitted_history()) {
        prop_assume!(!trace.steps.is_empty());
        let (one, other) = (Judge::trace(&trace).unwrap(), Judge::trace(&renamed(&trace)).unwrap());
        prop_assert_eq!(verdict(&one), verdict(&other), "{}", trace);
    }

    #[test]
    fn the_observers_change_no_verdict(trace in admitted_history()) {
        let context = context_of(&trace);
        let (mut judge, mut alone, mut found) = (Judge::new(&context), State::default(), Vec::new());
        for (number, step @ Step { outcome, .. }) in (1..).zip(&trace.steps) {
            let verdict = alone.advance(&context, step, outcome.as_ref().unwrap());
            judge.step(step).unwrap();
            prop_assert_eq!((judge.state(), judge.has_ended()), (&alone, verdict.ends_trace));
            found.extend(verdict.deviations.into_iter().map(|it| (number, it.symptom.key(), it.rule, it.severity)));
        }
        let breaches = judge.finish().breaches;
        // The judge renames a loss whose message comes after all, and moves a stall to the wait in vain.
        let late = Vec::from_iter(breaches.iter().filter_map(|it| Some([it.step, it.came_in?])).flatten());
        let breaches = breaches.into_iter().filter(|it| it.certainty != jms_model::Certainty::Overdue);
        let mut observed: Vec<_> = breaches.map(|it| (it.step, it.symptom.key(), it.basis, it.severity)).collect();
        [&mut found, &mut observed].into_iter().for_each(|all| all.retain(|it| !late.contains(&it.0)));
        [&mut found, &mut observed].into_iter().for_each(|it| it.sort());
        prop_assert_eq!(found, observed);
    }
}
