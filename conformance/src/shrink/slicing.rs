//! Shrinks against the recorded outcomes, which costs no call to the provider. The result is only
//! a guess at what matters, since a provider may answer the shorter trace otherwise.

use crate::cause::{Cause, scenery};
use crate::evidence::{Evidence, features_of_each};
use crate::run::Recording;
use jms_model::coverage::{Features, features};
use jms_model::vocabulary::Outcome;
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
///
/// A loss or repeat is as wrong without a cut or rollback, so the judge needs neither. But what
/// befell the message is the likeliest cause, and a trigger without it would excuse too much.
pub fn race_trigger(context: &Context, evidence: &Evidence) -> Features {
    let needed = needed_steps(context, evidence);
    let steps = Vec::from_iter(needed.into_iter().map(|it| evidence.steps[it].clone()));
    let touching = evidence.in_reach().trigger - scenery();
    let each = features_of_each(&evidence.steps);
    let cited = evidence.breach.because.iter().filter_map(|it| each.get(it.step - 1).copied());
    let trigger = (features(&steps) | Features::from_iter(cited)) & touching;
    let bare = Cause { race: true, ..Cause::of(&evidence.breach, trigger) };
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
    if failure.rests_on_wait() && ending.outcome == Some(Outcome::Nothing) {
        let deadline = millis(context.assumptions().loss_deadline);
        (ending.call, ending.took) = (ending.call.waiting(|_| deadline), None);
    }
    let mut judge = Judge::new(context);
    recording.steps[..last].iter().chain([&ending]).all(|step| judge.step(step).is_ok())
        && judge.finish().breaches.iter().any(|it| it.resembles(&failure.breach))
}

#[cfg(test)]
mod tests {
    use super::*;
    use jms_model::Trace;
    use jms_model::coverage::Feature;

    #[rstest::rstest]
    fn a_race_keeps_the_cut_that_befell_its_message(#[values("cut", "silence")] cut: &str) {
        let idle =
            "{ call = 'get-mode', session = 's1', outcome = { mode = 'client' } },".repeat(20);
        let trace = format!(
            "steps = [
              {{ call = 'connect', connection = 'conn1', fragile = true, outcome = 'ok' }},
              {{ call = 'start', connection = 'conn1', outcome = 'ok' }},
              {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'client', outcome = 'ok' }},
              {{ call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'q1', outcome = 'ok' }},
              {{ call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1', outcome = 'ok' }},
              {idle}
              {{ call = 'send', producer = 'p1', message = 'm1', non_persistent = true, outcome = 'ok' }},
              {{ call = 'receive', consumer = 'c1', wait = 9, outcome = {{ received = {{ message = 'm1', count = 1 }} }} }},
              {{ call = '{cut}', connection = 'conn1', outcome = 'ok' }},
              {{ call = 'acknowledge', consumer = 'c1', outcome = 'ok' }},
              {{ call = 'receive', consumer = 'c1', wait = 9, outcome = {{ received = {{ message = 'm1', redelivered = true, count = 2 }} }} }},
            ]
            assumptions = {{ reconnects = true }}"
        );
        let trace: Trace = trace.parse().unwrap();
        let context = Context::new(trace.jms, trace.assumptions.clone());
        let recording = Recording::of(&trace).unwrap();
        let evidence = Evidence::new(&recording, recording.judgement.breaches.last().unwrap());
        let trigger = race_trigger(&context, &evidence);
        assert!(
            trigger.contains(Feature::Cut) && !trigger.contains(Feature::GetMode),
            "{trigger:?}"
        );
    }
}
