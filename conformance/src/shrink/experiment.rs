//! Replays that answer one question about a failure.

use super::edit::apply;
use super::passes::Script;
use super::without::without;
use super::{Attempt, Budget, REPLAYS, Shrinker, parallel};
use crate::cause::{Cause, most_telling_first, telling};
use crate::evidence::Evidence;
use crate::run::{Cutoff, Patience, Testbed};
use jms_model::coverage::holds;

/// What became of a failure when a trigger was taken out of its trace.
pub enum Trial {
    WentAway,
    /// It has another cause. The evidence rests on brief waits.
    Stayed(Box<Evidence>),
    /// The time ran out, or another failure got in the way.
    Undecided,
}

/// The second test of attribution. For a symptom that the defect is known to have, it takes out the
/// most telling feature that can go, and for a probe with any other each of them in turn. If none
/// can go, the failing step itself needs the trigger.
pub fn take_out(testbed: &Testbed, failure: &Evidence, known: &Cause, time_left: Budget) -> Trial {
    if let Some((load, _)) = &failure.load {
        return super::load::take_out(testbed, failure, load, known, time_left);
    }
    let (shrinker, trigger) = (Shrinker::new(testbed, failure, time_left), known.trigger);
    let calls = shrinker.calls();
    let script = Script { calls: &calls, evidence: failure, context: testbed.context() };
    let forms = |feature| {
        Vec::from_iter(without(&script, feature).iter().filter_map(|it| apply(&calls, &[it])))
    };
    let candidates = if known.has_shown_exactly(&failure.in_whole()) {
        most_telling_first(trigger).map(forms).find(|it| !it.is_empty()).unwrap_or_default()
    } else {
        telling(trigger).iter().flat_map(forms).collect()
    };

    let cutoff = || shrinker.deadline();
    let replay = |calls: &Vec<_>| shrinker.attempt(Patience::Brief, calls, &cutoff);
    let mut trial = Trial::WentAway;
    for attempt in parallel::each(testbed, failure, &candidates, replay) {
        match attempt {
            // What the provider answers can put the trigger back.
            Attempt::Failed(evidence) if !holds(evidence.in_reach().trigger, trigger) => {
                return Trial::Stayed(evidence);
            }
            Attempt::CutOff => trial = Trial::Undecided,
            _ => {}
        }
    }
    trial
}

/// Whether the same calls, with the same waits, fail alike once more. What may be an accident has to
/// come at the same call in each of several replays.
pub fn fails_again(testbed: &Testbed, failure: &Evidence, cutoff: Cutoff) -> bool {
    let calls: Vec<_> = failure.asked().map(|(_, step)| step.call.clone()).collect();
    let again = || {
        let recording = match &failure.load {
            Some((load, _)) => testbed.bear(Patience::Normal, load, cutoff),
            None => testbed.replay(Patience::Normal, &calls, cutoff),
        };
        Evidence::like(&failure.breach, &recording)
    };
    if failure.may_be_accident() {
        (0..REPLAYS).all(|_| again().is_some_and(|it| it.asked().count() == calls.len()))
    } else {
        again().is_some()
    }
}
