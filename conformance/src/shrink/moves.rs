//! Moves one call, where only the order of the calls gives a trace some feature. A consumer that is
//! opened a call later may have no rival, and a message that is sent later may not wait for a start.

use super::edit::Edit;
use super::passes::Script;
use jms_model::coverage::{Features, features};
use jms_model::vocabulary::{Call, Outcome};
use jms_model::{Context, Judge, Step, Symptom};

/// Each call is tried in each place, so a longer trace is left as it is.
const MOST_STEPS: usize = 24;

/// For each set of features that a move can take away, the shortest such move.
pub fn moves(script: &Script) -> Vec<Edit> {
    let asked = script.evidence.asked().map(|(_, step)| step.clone());
    let (steps, last) = (Vec::from_iter(asked), script.leading().end);
    if steps.len() > MOST_STEPS {
        return Vec::new();
    }
    // What any other call gives depends on its place.
    let is_movable =
        |&it: &usize| matches!(steps[it].outcome, Some(Outcome::Ok | Outcome::Sent(_)));
    let places = |from| (0..last).filter(move |&it| it != from && it + 1 != from);
    let mut all = Vec::from_iter(
        (0..last).filter(is_movable).flat_map(|from| places(from).map(move |after| (from, after))),
    );
    // An event has happened by the time that it is awaited. To pass that step would only hide it.
    all.retain(|&(from, after)| {
        let passed = &steps[from.min(after) + 1..=from.max(after)];
        passed.iter().all(|it| !matches!(it.call, Call::Await { .. }))
    });
    all.sort_by_key(|&(from, after)| from.abs_diff(after));

    let (present, verdict) = (features(&steps), symptoms(script.context, &steps));
    let mut reached = Vec::<Features>::new();
    all.retain(|&(from, after)| {
        let mut moved = steps.clone();
        let mut step = moved.remove(from);
        (step.at, step.took) = (None, None);
        moved.insert(after + usize::from(after < from), step);
        // Only the judge can tell that the calls still make sense.
        let left = symptoms(script.context, &moved).filter(|it| Some(it) == verdict.as_ref());
        let left = left.map(|_| features(&moved));
        let is_plainer = |it: &Features| it.is_subset(present) && *it != present;
        left.filter(|it| is_plainer(it) && !reached.contains(it))
            .map(|it| reached.push(it))
            .is_some()
    });
    let edit = |(from, after): (usize, usize)| Edit {
        insert: vec![(after, script.calls[from].clone())],
        ..Edit::removing([from])
    };
    all.into_iter().map(edit).collect()
}

/// Nothing if a step is not admitted.
fn symptoms(context: &Context, steps: &[Step]) -> Option<Vec<Symptom>> {
    let mut judge = Judge::new(context);
    steps.iter().try_for_each(|step| judge.step(step)).ok()?;
    Some(judge.finish().breaches.into_iter().map(|it| it.symptom).collect())
}
