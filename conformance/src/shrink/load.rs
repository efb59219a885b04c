//! Cuts a load down to fewer threads and turns, for as long as its failure recurs.

use super::{Attempt, Budget, Ending, Shrinker, Shrunk, Trial, parallel, slicing};
use crate::cause::{Cause, Variations, most_telling_first, scenery};
use crate::evidence::Evidence;
use crate::generate::loads::plainer::{plainer, settling_otherwise, without};
use crate::run::{Crashes, Patience, Testbed};
use jms_model::Reproduction;
use jms_model::coverage::Feature;
use jms_model::load::Load;
use jms_model::vocabulary::{Call, SessionId};
use std::collections::HashSet;
use std::time::Duration;

/// How often a load is run before it counts as passing, if its failure does not always come.
const TRIES: u32 = 3;

impl Shrinker<'_> {
    /// Gives the first failure in so many runs, and how many runs that took.
    fn try_load(&self, patience: Patience, load: &Load, tries: u32) -> (Attempt, u32) {
        let spare = if patience == Patience::Full { Duration::ZERO } else { self.reserve() };
        let cutoff = || self.deadline(spare);
        let mut runs = (1..=tries)
            .map(|run| (self.judge_alike(&self.testbed.bear(patience, load, &cutoff)), run));
        runs.find(|it| !matches!(it.0, Attempt::Passed(_)))
            .unwrap_or((Attempt::Passed(None), tries))
    }

    /// The failure, if it comes when one of the scripts works into a silence.
    fn in_silence(&self, load: &Load) -> Option<Evidence> {
        load.failure.filter(|_| self.testbed.provider.can_silence())?;
        let cutoff = || self.deadline(Duration::ZERO);
        let attempt = |&place: &usize| {
            self.judge_alike(&self.testbed.record(Patience::Curt, |run| {
                let mut run = run.until(&cutoff);
                run.work_into_silence(load, place);
                run
            }))
        };
        let places = Vec::from_iter(0..load.scripts.len());
        let attempts = parallel::each(self.testbed, &self.best, &places, attempt);
        attempts.into_iter().filter_map(Attempt::failure).min_by_key(|it| it.steps.len())
    }
}

/// Whether the failure comes with no load: in its own steps, when the sessions take turns, or with a
/// silence for its cut or crash. If those fail in some other way, that may be what kept it from coming.
pub fn take_out_load(testbed: &Testbed, failure: &Evidence, time_left: Budget) -> Trial {
    let Some((load, _)) = &failure.load else { return Trial::WentAway };
    let shrinker = Shrinker::new(testbed, failure, time_left);
    let cutoff = || shrinker.deadline(Duration::ZERO);
    let patience = shrinker.patience_for(Patience::Brief);
    let attempt = |&takes_turns: &bool| {
        let recording = if takes_turns {
            let crashes = Crashes::among(&load.failing_call());
            testbed.record_with_crashes(patience, crashes, |run| {
                let mut run = run.until(&cutoff);
                run.take_turns(load);
                run
            })
        } else {
            testbed.replay(patience, &shrinker.calls(), &cutoff)
        };
        (shrinker.judge_alike(&recording), !recording.ended_early && shrinker.is_milder(&recording))
    };
    let attempts = parallel::each(testbed, failure, &[false, true], attempt);
    let is_clean = attempts.iter().all(|it| it.1);
    let unloaded = attempts.into_iter().find_map(|it| it.0.failure());
    match unloaded.or_else(|| shrinker.in_silence(&involved(load, failure))) {
        Some(unloaded) => Trial::Stayed(Box::new(unloaded)),
        None if is_clean => Trial::WentAway,
        None => Trial::Undecided,
    }
}

/// As [`take_out`](super::take_out).
pub fn take_out(
    testbed: &Testbed,
    failure: &Evidence,
    load: &Load,
    known: &Cause,
    time_left: Budget,
) -> Trial {
    let Some(candidate) = most_telling_first(known.trigger).find_map(|it| without(load, it)) else {
        return Trial::WentAway;
    };
    let tries = if candidate.failing_call().is_some_and(|it| it.restarts_broker()) { 1 } else { 2 };
    match Shrinker::new(testbed, failure, time_left).try_load(Patience::Brief, &candidate, tries).0
    {
        Attempt::Failed(evidence) if !known.trigger.is_subset(evidence.in_reach().trigger) => {
            Trial::Stayed(evidence)
        }
        Attempt::CutOff => Trial::Undecided,
        _ => Trial::WentAway,
    }
}

/// The load with only the scripts that work on what the failure's steps name.
fn involved(load: &Load, failure: &Evidence) -> Load {
    let has_session = |number| {
        let is_its = |call: &Call| call.creates() == Some(SessionId(number).into());
        failure.steps.iter().any(|it| is_its(&it.call))
    };
    let scripts = (1..).zip(&load.scripts).filter(|it| has_session(it.0));
    Load::new(scripts.map(|it| it.1.clone()).collect(), load.failure)
}

pub fn shrink(testbed: &Testbed, original: &Evidence, load: &Load, time_left: Budget) -> Shrunk {
    let mut shrinker = Shrinker::new(testbed, original, time_left);
    let elusive = |reproduced| {
        let ending = if time_left().is_zero() { Ending::OutOfTime } else { Ending::Race };
        let bare = Evidence { load: None, ..original.clone() };
        let trigger = slicing::race_trigger(testbed.context(), &bare) | Feature::Load;
        Shrunk { trigger, ..Shrunk::new(original.clone(), reproduced, ending) }
    };
    let (mut best, mut tried) = (load.clone(), HashSet::from([load.clone()]));
    let (mut reproduced, mut tries, mut passed) = (None, 1, Vec::new());
    let (mut first, mut place) = (Some(involved(load, original)), 0);
    loop {
        // The changes take turns, since one that was in vain mostly stays so.
        let mut changes = Vec::from_iter(plainer(&best).into_iter().enumerate());
        changes.sort_by_key(|it| it.0 < place);
        let mut candidates = first.take().map(|it| (0, it)).into_iter().chain(changes);
        let is_untried = |(_, it): &(_, Load)| it.check().is_ok() && tried.insert(it.clone());
        let Some((its_place, candidate)) = candidates.find(is_untried) else { break };
        place = its_place;
        match shrinker.try_load(Patience::Brief, &candidate, tries) {
            (Attempt::Failed(failure), of) => {
                (best, shrinker.best, shrinker.has_improved) = (candidate, *failure, true);
                reproduced = Some(Reproduction { times: 1, of });
                passed.clear();
            }
            (Attempt::CutOff, _) => {
                // Brief waits are no evidence of a loss.
                let best = if original.rests_on_wait() { original } else { &shrinker.best };
                return Shrunk::new(best.clone(), None, Ending::OutOfTime);
            }
            // The failure may be a rare one, or need what this lacks.
            (Attempt::Passed(_), _) if reproduced.is_none() => {
                let (again, of) = shrinker.try_load(Patience::Brief, &best, TRIES);
                let Some(failure) = again.failure() else {
                    return elusive(Some(Reproduction { times: 0, of }));
                };
                (shrinker.best, tries) = (failure, if of > 1 { TRIES } else { 1 });
                reproduced = Some(Reproduction { times: 1, of });
            }
            (Attempt::Passed(_), _) => passed.push(candidate.features()),
        }
    }
    let fails = |it: &Load| shrinker.try_load(Patience::Brief, it, tries).0.failure().is_some();
    let failed = Vec::from_iter(settling_otherwise(&best).filter(fails).map(|it| it.features()));
    // Any other feature is in the trigger already, unless the other way to settle has shown it needless.
    passed.retain(|&it| (best.features() - it).is_subset(scenery()));
    let trigger = Variations { minimal: best.features(), failed, passed }.trigger();
    let mut evidence = if shrinker.has_improved { shrinker.best.clone() } else { original.clone() };
    // Brief waits are no evidence of a loss.
    if original.rests_on_wait() && (shrinker.has_improved || !original.is_proven()) {
        let (proof, of) = shrinker.try_load(Patience::Full, &best, TRIES);
        let Some(proof) = proof.failure() else { return elusive(reproduced) };
        (evidence, reproduced) = (proof, Some(Reproduction { times: 1, of }));
    }
    Shrunk { trigger, ..Shrunk::new(evidence, reproduced, Ending::Long) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shrink::tests::lost_on_its_way;
    use jms_harness::{Fault, Reference};
    use jms_model::Trace;
    use rstest::rstest;

    #[test]
    fn what_a_cut_under_load_lost_by_chance_needs_no_load() {
        let load = "load = { failure = 'cut', scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 100 },
        ] }";
        let load = load.parse::<Trace>().unwrap().load.unwrap();
        let failure = Evidence { load: Some((load.clone(), load.features())), ..lost_on_its_way() };
        let provider = Reference::default().with_fault(Fault::SilenceSwallowsSend);
        let trial = Testbed::with(&provider, &provider.assumptions(), |testbed| {
            take_out_load(testbed, &failure, &|| Duration::MAX)
        });
        let Trial::Stayed(unloaded) = trial else { panic!("it did not come without its load") };
        assert_eq!(unloaded.in_whole().trigger & (Feature::Load | Feature::Cut), Feature::Cut);
    }

    fn shrunk(fault: Fault, trace: &str) -> Shrunk {
        let load = trace.parse::<Trace>().unwrap().load.unwrap();
        let provider = Reference::default().with_fault(fault);
        Testbed::with(&provider, &provider.assumptions(), |testbed| {
            let failures = Evidence::all_in(&testbed.bear(Patience::Normal, &load, &|| None));
            shrink(testbed, &failures[0].0, &load, &|| Duration::MAX)
        })
    }

    #[rstest]
    #[case::in_either(Fault::OldSessionForgetsMarks, false)]
    #[case::in_one(Fault::LargeAcknowledgeIsCutOff, true)]
    fn the_way_to_settle_is_in_a_trigger_only_if_the_other_way_passes(
        #[case] fault: Fault,
        #[case] is_in_trigger: bool,
    ) {
        let trace = "load.scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 1500 },
          { connection = 'conn1', mode = 'client', destination = 'q1', late = true, batch = 300, undo_every = 3, undos = 1 },
        ]";
        let shrunk = shrunk(fault, trace);
        assert_eq!(shrunk.ending, Ending::Long);
        assert_eq!(shrunk.trigger.contains(Feature::ClientAck), is_in_trigger);
    }

    #[test]
    fn the_stage_is_in_a_trigger_if_the_load_passes_without_it() {
        let trace = "load.scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 900 },
          { connection = 'conn2', mode = 'auto', destination = 'q1', reopen_every = 20, reopens = 12 },
        ]";
        let shrunk = shrunk(Fault::CloseDuringSendLosesMessage, trace);
        assert_eq!(shrunk.trigger, Feature::Load | Feature::ConsumerClosed);
    }
}
