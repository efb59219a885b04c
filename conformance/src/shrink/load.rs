//! Cuts a load down to fewer threads and turns, for as long as its failure recurs.

use super::{Attempt, Budget, Ending, Shrinker, Shrunk, Trial, parallel, slicing};
use crate::cause::{Cause, Variations, most_telling_first, scenery};
use crate::evidence::Evidence;
use crate::generate::loads::plainer::{plainer, settling_otherwise, without};
use crate::run::{Crashes, Patience, Testbed};
use jms_model::Reproduction;
use jms_model::coverage::{Feature, Features, holds};
use jms_model::load::Load;
use jms_model::vocabulary::{Call, SessionId};
use std::collections::HashSet;
use std::time::Instant;

/// How often a load is run before it counts as passing, if its failure does not always come.
const TRIES: u32 = 3;

impl Shrinker<'_> {
    /// Gives the first failure in so many runs, and how many runs that took.
    fn try_load(&self, patience: Patience, load: &Load, tries: u32) -> (Attempt, u32) {
        // Loads fill the machine, so none is run if what comes of it could not be proven in time.
        let needs_proof =
            patience != Patience::Full && self.has_improved && self.best.rests_on_wait();
        let spare = self.testbed.time_for_proof() * u32::from(needs_proof);
        let cutoff = || Instant::now().checked_add((self.time_left)().saturating_sub(spare));
        let mut runs = (1..=tries)
            .map(|run| (self.judge_alike(&self.testbed.bear(patience, load, &cutoff)), run));
        runs.find(|it| !matches!(it.0, Attempt::Passed(_)))
            .unwrap_or((Attempt::Passed(None), tries))
    }

    /// The failure, if it comes when one of the scripts works into a silence.
    fn in_silence(&self, load: &Load) -> Option<Evidence> {
        load.failure.filter(|_| self.testbed.provider.can_silence())?;
        let cutoff = || self.deadline();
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
    let cutoff = || shrinker.deadline();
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
        Attempt::Failed(evidence) if !holds(evidence.in_reach().trigger, known.trigger) => {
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

/// A load that fails, and what has been learnt of those around it.
struct Descent {
    best: Load,
    /// The features of the plainer loads that passed.
    passed: Vec<Features>,
    /// Absent until some load has failed again.
    reproduced: Option<Reproduction>,
    tries: u32,
}

/// Why a descent ended before its time.
enum Setback {
    OutOfTime,
    NeverAgain(Reproduction),
}

impl Descent {
    /// Adopts plainer loads for as long as one fails, beginning with `first`.
    fn go_down(&mut self, shrinker: &mut Shrinker, mut first: Option<Load>) -> Result<(), Setback> {
        let (mut tried, mut place) = (HashSet::from([self.best.clone()]), 0);
        self.passed.clear();
        loop {
            // The changes take turns, since one that was in vain mostly stays so.
            let mut changes = Vec::from_iter(plainer(&self.best).into_iter().enumerate());
            changes.sort_by_key(|it| it.0 < place);
            let mut candidates = first.take().map(|it| (0, it)).into_iter().chain(changes);
            let is_untried = |(_, it): &(_, Load)| it.check().is_ok() && tried.insert(it.clone());
            let Some((its_place, candidate)) = candidates.find(is_untried) else { return Ok(()) };
            place = its_place;
            match shrinker.try_load(Patience::Brief, &candidate, self.tries) {
                (Attempt::Failed(failure), of) => {
                    (self.best, shrinker.best, shrinker.has_improved) = (candidate, *failure, true);
                    self.reproduced = Some(Reproduction { times: 1, of });
                    self.passed.clear();
                }
                (Attempt::CutOff, _) => return Err(Setback::OutOfTime),
                // The failure may be a rare one, or need what this lacks.
                (Attempt::Passed(_), _) if self.reproduced.is_none() => {
                    let (again, of) = shrinker.try_load(Patience::Brief, &self.best, TRIES);
                    let never = Setback::NeverAgain(Reproduction { times: 0, of });
                    shrinker.best = again.failure().ok_or(never)?;
                    self.tries = if of > 1 { TRIES } else { 1 };
                    self.reproduced = Some(Reproduction { times: 1, of });
                }
                (Attempt::Passed(_), _) => self.passed.push(candidate.features()),
            }
        }
    }

    /// The best load was chosen for having failed, so only fresh runs tell how often it does. If it
    /// turns out to pass now and then, so may the plainer ones have, and they get more tries.
    fn go_down_and_measure(
        &mut self,
        shrinker: &mut Shrinker,
        first: Option<Load>,
    ) -> Result<Reproduction, Setback> {
        self.go_down(shrinker, first)?;
        let mut reproduced = Reproduction { times: 0, of: TRIES };
        for _ in 0..TRIES {
            match shrinker.try_load(Patience::Brief, &self.best, 1).0 {
                Attempt::Failed(_) => reproduced.times += 1,
                Attempt::Passed(_) => {}
                Attempt::CutOff => return Err(Setback::OutOfTime),
            }
        }
        if reproduced.times == 0 && self.reproduced.is_some() {
            // It did come back once, which is what proves an exception.
            return Ok(Reproduction { times: 1, of: 1 + TRIES });
        }
        if (1..TRIES).contains(&reproduced.times) && self.tries < TRIES {
            self.tries = TRIES;
            return self.go_down_and_measure(shrinker, None);
        }
        Ok(reproduced)
    }

    fn trigger(&self, shrinker: &Shrinker) -> Features {
        let fails =
            |it: &Load| shrinker.try_load(Patience::Brief, it, self.tries).0.failure().is_some();
        let failed =
            Vec::from_iter(settling_otherwise(&self.best).filter(fails).map(|it| it.features()));
        // Any other feature is in the trigger already, unless the other way to settle has shown it needless.
        let minimal = self.best.features();
        let passed = self.passed.iter().copied().filter(|&it| (minimal - it).is_subset(scenery()));
        Variations { minimal, failed, passed: passed.collect() }.trigger()
    }
}

pub fn shrink(testbed: &Testbed, original: &Evidence, load: &Load, time_left: Budget) -> Shrunk {
    let mut shrinker = Shrinker::new(testbed, original, time_left);
    let elusive = |evidence: &Evidence, reproduced| {
        let ending = if time_left().is_zero() { Ending::OutOfTime } else { Ending::Race };
        let bare = Evidence { load: None, ..evidence.clone() };
        let trigger = slicing::race_trigger(testbed.context(), &bare) | Feature::Load;
        Shrunk { trigger, ..Shrunk::new(evidence.clone(), Some(reproduced), ending) }
    };
    let mut descent =
        Descent { best: load.clone(), passed: Vec::new(), reproduced: None, tries: 1 };
    let reproduced = descent.go_down_and_measure(&mut shrinker, Some(involved(load, original)));
    // Brief waits are no evidence of a loss.
    let is_proof = shrinker.has_improved && !original.rests_on_wait();
    let mut evidence = if is_proof { &shrinker.best } else { original }.clone();
    let reproduced = match reproduced {
        Err(Setback::OutOfTime) => return Shrunk::new(evidence, None, Ending::OutOfTime),
        Err(Setback::NeverAgain(reproduced)) => return elusive(original, reproduced),
        Ok(reproduced) => reproduced,
    };
    if original.rests_on_wait() && (shrinker.has_improved || !original.is_proven()) {
        let proof = shrinker.try_load(Patience::Full, &descent.best, TRIES).0.failure();
        let Some(proof) = proof else { return elusive(original, reproduced) };
        evidence = proof;
    }
    // Whatever seemed to cure a failure that mostly stays away may have passed by chance.
    if 2 * reproduced.times < reproduced.of {
        return elusive(&evidence, reproduced);
    }
    let trigger = descent.trigger(&shrinker);
    Shrunk { trigger, ..Shrunk::new(evidence, Some(reproduced), Ending::Long) }
}

#[cfg(test)]
mod tests;
