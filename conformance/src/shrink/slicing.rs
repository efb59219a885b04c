//! Shrinks against the recorded outcomes, which costs no call to the provider. The result is only
//! a guess at what matters, since a provider may answer the shorter trace otherwise.

use crate::cause::{Cause, scenery};
use crate::evidence::Evidence;
use crate::run::Recording;
use jms_model::coverage::{Features, features};
use jms_model::vocabulary::{Call, Outcome};
use jms_model::{Breach, Certainty, Context, Judge, millis};

/// A long trace gets as many tries as add up to this many steps.
const MOST_STEPS: usize = 100_000;

/// Those of the steps that are still admitted, if the last of them still fails alike.
fn rehearse(
    context: &Context,
    evidence: &Evidence,
    steps: impl Iterator<Item = usize>,
) -> Option<Vec<usize>> {
    let mut judge = Judge::new(context);
    let kept: Vec<_> = steps
        .filter(|&index| !judge.has_ended() && judge.step(&evidence.steps[index]).is_ok())
        .collect();
    // Without its sequel, a stall looks like a loss.
    let is_alike = |it: &Breach| match evidence.sequel.is_empty() {
        true => it.certainty != Certainty::Overdue && it.repeats(&evidence.breach),
        false => it.resembles(&evidence.breach),
    };
    let fails = judge.finish().breaches.iter().any(|it| it.step == kept.len() && is_alike(it));
    (fails && kept.last() == Some(&(evidence.steps.len() - 1))).then_some(kept)
}

/// The places of the steps that the judge needs in order to reach the same verdict.
pub fn needed_steps(context: &Context, evidence: &Evidence) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..evidence.steps.len()).collect();
    let (mut budget, mut size) = (MOST_STEPS, kept.len().div_ceil(4));
    loop {
        let (before, mut end) = (kept.len(), kept.len() - 1);
        while end > 0 && budget > kept.len() {
            budget -= kept.len();
            let start = end.saturating_sub(size);
            let rest = kept[..start].iter().chain(&kept[end..]).copied();
            kept = rehearse(context, evidence, rest).unwrap_or(kept);
            end = start;
        }
        if size == 1 && kept.len() == before {
            return kept;
        }
        size = size.div_ceil(2);
    }
}

/// The features of those steps, which is all that is known of a failure that does not replay. Where
/// they say too little, or the trace has little else, those of all the steps that touch it.
pub fn race_trigger(context: &Context, evidence: &Evidence) -> Features {
    let needed = needed_steps(context, evidence);
    let steps = Vec::from_iter(needed.into_iter().map(|it| evidence.steps[it].clone()));
    let touching = evidence.in_reach().trigger - scenery();
    let bare = Cause { race: true, ..Cause::of(&evidence.breach, features(&steps) & touching) };
    if bare.is_vague() || evidence.asked().count() <= super::SHORT {
        touching
    } else {
        bare.trigger
    }
}

/// Whether the judge would find the same failure, had the recording ended in the wrong outcome.
pub fn could_fail_alike(context: &Context, recording: &Recording, failure: &Evidence) -> bool {
    let last_asked = (0..recording.steps.len()).rfind(|it| !recording.follow_ups.contains(it));
    let (Some(last), Some(wrong)) = (last_asked, failure.steps.last()) else { return false };
    let mut ending = wrong.clone();
    (ending.call, ending.at) = (recording.steps[last].call.clone(), recording.steps[last].at);
    if failure.rests_on_wait()
        && ending.outcome == Some(Outcome::Nothing)
        && let Call::Receive { wait, .. } | Call::ReceiveBody { wait, .. } | Call::Await { wait } =
            &mut ending.call
    {
        (*wait, ending.took) = (millis(context.assumptions().loss_deadline), None);
    }
    let mut judge = Judge::new(context);
    recording.steps[..last].iter().chain([&ending]).all(|step| judge.step(step).is_ok())
        && judge.finish().breaches.iter().any(|it| it.resembles(&failure.breach))
}
