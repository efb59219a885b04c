//! Moves one call, where only the order of the calls gives a trace some feature. A consumer that is
//! opened a call later may have no rival, and a message that is sent later may not wait for a start.

use super::edit::Edit;
use super::passes::Script;
use jms_model::coverage::features;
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

    let Some(verdict) = symptoms(script.context, &steps) else { return Vec::new() };
    let present = features(&steps);
    let (mut reached, mut edits) = (Vec::new(), Vec::new());
    for (from, after) in all {
        let mut moved = steps.clone();
        let mut step = moved.remove(from);
        (step.at, step.took) = (None, None);
        moved.insert(after + usize::from(after < from), step);
        // Only the judge can tell that the calls still make sense.
        if symptoms(script.context, &moved).as_ref() != Some(&verdict) {
            continue;
        }
        let left = features(&moved);
        if left.is_subset(present) && left != present && !reached.contains(&left) {
            reached.push(left);
            let insert = vec![(after, script.calls[from].clone())];
            edits.push(Edit { insert, ..Edit::removing([from]) });
        }
    }
    edits
}

/// Nothing if a step is not admitted.
fn symptoms(context: &Context, steps: &[Step]) -> Option<Vec<Symptom>> {
    let mut judge = Judge::new(context);
    steps.iter().try_for_each(|step| judge.step(step)).ok()?;
    Some(judge.finish().breaches.into_iter().map(|it| it.symptom).collect())
}
