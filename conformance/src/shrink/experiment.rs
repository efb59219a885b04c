//! Replays that answer one question about a failure.

use super::edit::apply;
use super::passes::Script;
use super::without::without;
use super::{Attempt, Budget, Shrinker, parallel};
use crate::cause::most_telling_first;
use crate::evidence::Evidence;
use crate::run::{Patience, Testbed};
use jms_model::coverage::Features;
use std::time::Duration;

/// What became of a failure when a trigger was taken out of its trace.
pub enum Trial {
    WentAway,
    /// It has another cause. The evidence rests on brief waits.
    Stayed(Box<Evidence>),
    OutOfTime,
}

/// The second test of attribution. Taking one feature out is enough, so it takes the most telling
/// one that can go. If none can, the failing step itself needs the trigger.
pub fn take_out(
    testbed: &Testbed,
    failure: &Evidence,
    trigger: Features,
    time_left: Budget,
) -> Trial {
    let shrinker = Shrinker::new(testbed, failure, time_left);
    let calls = shrinker.calls();
    let script = Script { calls: &calls, evidence: failure, context: testbed.context() };
    let edits = most_telling_first(trigger).map(|feature| without(&script, feature));
    let mut candidates =
        edits.map(|edits| Vec::from_iter(edits.iter().filter_map(|it| apply(&calls, &[it]))));
    let candidates = candidates.find(|it| !it.is_empty()).unwrap_or_default();

    let cutoff = || shrinker.deadline(Duration::ZERO);
    let replay = |calls: &Vec<_>| shrinker.attempt(Patience::Brief, calls, &cutoff);
    let mut trial = Trial::WentAway;
    for attempt in parallel::each(testbed, failure, &candidates, replay) {
        match attempt {
            // What the provider answers can put the trigger back.
            Attempt::Failed(evidence) if !trigger.is_subset(evidence.in_reach().trigger) => {
                return Trial::Stayed(evidence);
            }
            Attempt::CutOff => trial = Trial::OutOfTime,
            _ => {}
        }
    }
    trial
}

/// Whether the same calls, with the same waits, fail alike once more.
pub fn fails_again(testbed: &Testbed, failure: &Evidence) -> bool {
    let calls: Vec<_> = failure.asked().map(|(_, step)| step.call.clone()).collect();
    Evidence::like(&failure.breach, &testbed.replay(Patience::Normal, &calls, &|| None)).is_some()
}
