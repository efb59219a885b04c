//! Takes one feature out of a whole trace, to see whether its failure goes too.

use super::arguments::{plainer, sent_contents};
use super::edit::{Edit, apply, placed};
use super::passes::{Script, merges, objects};
use super::substitutes::throughout;
use jms_model::Step;
use jms_model::coverage::{Feature, Observer, particular};
use jms_model::vocabulary::{Call, Content};
use std::cmp::Reverse;

const MOST: usize = 3;

/// Edits that each leave the trace without the feature, gentlest first. They keep the last call if
/// any can. There are none if the trace does not have the feature.
pub fn without(script: &Script, feature: Feature) -> Vec<Edit> {
    let present = script.features_after(&Edit::default());
    if !present.contains(feature) {
        return Vec::new();
    }
    let is_free = |edit: &Edit| !script.features_after(edit).contains(feature);
    let mut removals: Vec<_> = objects(script).into_iter().filter(is_free).collect();
    removals.sort_by_key(|it| it.remove.len());
    let removals = removals.into_iter().take(MOST).map(|it| fewest_removals(it, is_free));
    let substitutions = throughout(script).into_iter().chain([call_by_call(script, feature)]);
    let mut edits: Vec<_> = substitutions.filter(is_free).chain(removals).collect();

    let keeps_last = |edit: &Edit| {
        let (calls, has_object) = placed(script.calls, &[edit]);
        has_object && calls.last().is_some_and(|it| it.0 == script.leading().end)
    };
    if !edits.iter().any(keeps_last) {
        edits.extend(merges(script).into_iter().filter(is_free).take(MOST));
    }
    if edits.iter().any(keeps_last) {
        edits.retain(keeps_last);
    }
    edits.sort_by_cached_key(|edit| {
        let (left, length) = (script.features_after(edit), placed(script.calls, &[edit]).0.len());
        (particular(left - present).len(), (present - left).len(), Reverse(length))
    });
    let mut seen = Vec::new();
    edits.retain(|edit| match apply(script.calls, &[edit]) {
        Some(calls) if !seen.contains(&calls) => {
            seen.push(calls);
            true
        }
        _ => false,
    });
    edits.truncate(MOST);
    edits
}

/// Puts back each call that the feature can do without.
fn fewest_removals(mut edit: Edit, is_free: impl Fn(&Edit) -> bool) -> Edit {
    for place in (0..edit.remove.len()).rev() {
        let index = edit.remove.remove(place);
        if !is_free(&edit) {
            edit.remove.insert(place, index);
        }
    }
    edit
}

/// Makes each call that has the feature plainer, or where that does not help, removes it.
fn call_by_call(script: &Script, feature: Feature) -> Edit {
    let sent = sent_contents(script.calls);
    let (mut observer, mut edit, mut gone) = (Observer::default(), Edit::default(), Vec::new());
    for (index, (call, outcome)) in script.calls.iter().zip(script.outcomes()).enumerate() {
        let is_orphan = call.subject().is_some_and(|it| gone.contains(&it));
        let free = if is_orphan { None } else { free_form(&observer, call, feature, &sent) };
        let Some(free) = free else {
            gone.extend(call.creates());
            edit.remove.push(index);
            continue;
        };
        if free != *call {
            edit.replace.push((index, free.clone()));
        }
        let outcome = outcome.filter(|_| free.name() == call.name()).cloned();
        let mut step = Step::from(free);
        step.outcome = outcome;
        observer.observe(&step);
    }
    edit
}

/// The form of the call that lacks the feature and keeps most of its others.
fn free_form(observer: &Observer, call: &Call, feature: Feature, sent: &[Content]) -> Option<Call> {
    let own = observer.of_call(call);
    if !own.contains(feature) {
        return Some(call.clone());
    }
    let forms = plainer(call, sent).into_iter().map(|it| (observer.of_call(&it), it));
    let free = forms.filter(|(has, _)| !has.contains(feature));
    free.min_by_key(|(has, _)| (particular(*has - own).len(), (own ^ *has).len())).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::Evidence;
    use crate::generate::Plan;
    use crate::run::{Patience, Testbed};
    use jms_harness::{Fault, Reference};
    use jms_model::Assumptions;
    use jms_model::coverage::features;

    /// Runs the check on the first generated traces that the fault fails.
    fn with_failures(fault: Fault, mut check: impl FnMut(&Testbed, &Script)) {
        Testbed::with(
            &Reference::default().with_fault(fault),
            &Assumptions::default(),
            |testbed| {
                let recordings =
                    (0..20_000).map(|index| Plan::draw(1, index).rehearse(testbed, &[]));
                let failures = recordings
                    .filter_map(|it| Some(Evidence::new(&it, it.judgement.breaches.first()?)));
                for evidence in failures.take(12) {
                    let calls: Vec<_> =
                        evidence.asked().map(|(_, step)| step.call.clone()).collect();
                    check(
                        testbed,
                        &Script { calls: &calls, evidence: &evidence, context: testbed.context() },
                    );
                }
            },
        );
    }

    #[test]
    fn nearly_every_feature_can_be_taken_out_of_a_generated_trace() {
        let (mut tried, mut stuck) = (0, Vec::new());
        with_failures(Fault::RollbackLeavesUnmarked, |testbed, script| {
            for feature in script.features_after(&Edit::default()) {
                let is_gone = |edit: &Edit| {
                    let calls = apply(script.calls, &[edit]).unwrap();
                    !features(&testbed.replay(Patience::Brief, &calls, &|| None).steps)
                        .contains(feature)
                };
                tried += 1;
                if !without(script, feature).iter().any(is_gone) {
                    stuck.push(feature);
                }
            }
        });
        assert!(tried > 100 && stuck.len() * 20 < tried, "of {tried}, these stay: {stuck:?}");
    }

    #[test]
    fn a_failure_goes_with_its_trigger() {
        let mut tried = 0;
        with_failures(Fault::RecoverLeavesUnmarked, |testbed, script| {
            let edit = &without(script, Feature::Recover)[0];
            let replay =
                testbed.replay(Patience::Brief, &apply(script.calls, &[edit]).unwrap(), &|| None);
            assert!(Evidence::like(&script.evidence.breach, &replay).is_none());
            tried += 1;
        });
        assert!(tried > 0);
    }
}
