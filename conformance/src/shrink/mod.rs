//! Cuts a failing trace down until no call can go, keeping only candidates that fail alike.

mod alternatives;
mod arguments;
mod content;
mod corners;
mod edit;
mod experiment;
mod forecast;
mod load;
mod moves;
mod names;
mod parallel;
mod passes;
mod race;
mod rounds;
mod selector;
mod slicing;
mod substitutes;
mod vary;
mod without;

pub use experiment::{Trial, fails_again, take_out};
pub use load::take_out_load;
pub use names::{renumber, shift};

use crate::cause::Cause;
use crate::evidence::Evidence;
use crate::run::{Patience, Recording, Testbed, telling_wait};
use corners::corners_beyond;
use foldhash::{HashMap, HashSet};
use jms_model::coverage::{Feature, Features, features, holds};
use jms_model::vocabulary::{Call, Outcome};
use jms_model::{Certainty, Harm, Reproduction, millis};
use passes::COARSE;
use std::cell::LazyCell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// How many times a trace is run again to see how often it fails.
const REPLAYS: usize = 3;

/// A trace with more calls than this gets the coarse passes first, which have fewer candidates.
pub const SHORT: usize = 16;

/// A trace with more calls than this gets only the coarse passes, and so is never called minimal.
const LONG: usize = 200;

/// How long a candidate may take if another failed at this pace, with slack for a busy provider.
fn outpacing(pace: Duration) -> Duration {
    pace * 3 / 2 + Duration::from_millis(200)
}

#[derive(Clone, Debug)]
pub struct Shrunk {
    pub evidence: Evidence,
    /// Absent if there was no time to run it again.
    pub reproduced: Option<Reproduction>,
    pub ending: Ending,
    /// As measured, if it is minimal. That of a race is what the judge needs to see it.
    pub trigger: Features,
    /// Traces near the minimal one that fail alike.
    pub variants: Vec<Evidence>,
}

impl Shrunk {
    pub fn new(evidence: Evidence, reproduced: Option<Reproduction>, ending: Ending) -> Self {
        let trigger = features(&evidence.steps);
        Self { evidence, reproduced, ending, trigger, variants: Vec::new() }
    }

    pub fn cause(&self) -> Cause {
        Cause {
            race: self.ending == Ending::Race,
            ..Cause::of(&self.evidence.breach, self.trigger)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No single call can be removed, and no feature be made plainer.
    Minimal,
    /// Not each call could be tried, as when it needs too many.
    Long,
    /// As `Minimal`, but with brief waits alone, since there was no time for a proof.
    Unproven,
    /// It seldom or never comes back.
    Race,
    /// It got as far as the caller wanted. The evidence may rest on brief waits.
    Enough,
    /// Or the provider stopped answering.
    OutOfTime,
}

/// The time that shrinking may still use.
pub type Budget<'a> = &'a (dyn Fn() -> Duration + Sync);

type IsEnough<'a> = &'a dyn Fn(&Evidence) -> bool;

struct Shrinker<'a> {
    testbed: &'a Testbed<'a>,
    time_left: Budget<'a>,
    best: Evidence,
    has_improved: bool,
    /// The triggers that the failure is known to do without.
    outlived: Vec<Features>,
    /// The features that each failure had in the latest replays. Timing can give one more.
    in_every_replay: Features,
    /// Those that shrinking brought in, and that are no part of the cause.
    needless: Features,
    /// A proven loss must not be traded for a stall.
    least_harm: Harm,
    /// How often a candidate is run before it counts as passing.
    tries: usize,
    /// How many more steps may go into candidates that are run more than once.
    steps_for_race: usize,
    /// Candidates that passed or were adopted. None is run again, so shrinking always ends.
    spent: HashMap<Vec<Call>, Option<Clean>>,
    /// The edits that did not work on an earlier form of the trace, and so come last.
    in_vain: HashSet<rounds::Change>,
}

/// How one run of a candidate ended.
#[derive(Default)]
enum Attempt {
    /// It failed as the best trace does.
    Failed(Box<Evidence>),
    /// It did not. If it broke some other rule or left out a call, it is not clean.
    Passed(Option<Clean>),
    #[default]
    CutOff,
}

/// A run that kept every rule.
#[derive(Clone, Copy)]
struct Clean {
    features: Features,
    /// Its last call could have failed as that of the best trace does.
    is_telling: bool,
}

impl Attempt {
    fn failure(self) -> Option<Evidence> {
        match self {
            Self::Failed(evidence) => Some(*evidence),
            Self::Passed(_) | Self::CutOff => None,
        }
    }
}

/// Shrinks until the failure is minimal, or until what is left of it `is_enough`. It is not led back
/// into a trigger that it has `outlived`, where it would pass for that defect.
pub fn shrink(
    testbed: &Testbed,
    original: &Evidence,
    outlived: &[Features],
    time_left: Budget,
    is_enough: IsEnough,
) -> Shrunk {
    if let Some((load, _)) = &original.load {
        return load::shrink(testbed, original, load, time_left);
    }
    let mut shrinker =
        Shrinker { outlived: outlived.to_vec(), ..Shrinker::new(testbed, original, time_left) };
    let is_enough = |it: &Evidence| corners_beyond(original, it).is_empty() && is_enough(it);
    let failed = |reproduced: Option<Reproduction>| reproduced.is_some_and(|it| it.times > 0);
    let elusive = |evidence: &Evidence, reproduced: Option<Reproduction>| {
        let is_untried = time_left().is_zero() || reproduced.is_none();
        let ending = if is_untried { Ending::OutOfTime } else { Ending::Race };
        let trigger = slicing::race_trigger(testbed.context(), evidence);
        Shrunk { trigger, ..Shrunk::new(evidence.clone(), reproduced, ending) }
    };
    // The first cut usually works, which makes all that follows cheap.
    let sliced = original.asked().count() > SHORT && shrinker.improve(&[&[passes::slices]]);
    if sliced && is_enough(&shrinker.best) {
        return Shrunk::new(shrinker.best, None, Ending::Enough);
    }
    let mut first = shrinker.reproduce(Patience::Brief, shrinker.calls(), REPLAYS);
    let is_flaky = |it: Option<Reproduction>| it.is_some_and(|it| it.times < it.of);
    let mut start = original.clone();
    if is_flaky(first) && shrinker.trade_cut_for_silence() {
        // It makes the failure sure, which came without it.
        (start, shrinker.needless) = (shrinker.best.clone(), Feature::SilentCut.into());
        first = shrinker.reproduce(Patience::Brief, shrinker.calls(), REPLAYS);
    }
    if !failed(first) && !shrinker.has_improved {
        return match shrinker.rerun_race() {
            reproduced if failed(reproduced) => elusive(&shrinker.best, reproduced),
            _ => elusive(original, first),
        };
    }
    if is_flaky(first) {
        shrinker.treat_as_race(first.is_some_and(|it| 2 * it.times > it.of));
    }
    let ending = shrinker.minimise_clear_of_corners(start, &is_enough);
    if ending == Ending::Race {
        return elusive(if original.rests_on_wait() { original } else { &shrinker.best }, first);
    }
    let varied = (ending == Ending::Minimal).then(|| shrinker.vary()).flatten();
    let is_measured = varied.is_some();
    let finished = |shrinker: Shrinker, reproduced: Option<Reproduction>| {
        // Whatever seemed to cure a failure that mostly stays away may have passed by chance.
        if ending == Ending::Minimal && reproduced.is_some_and(|it| 2 * it.times < it.of) {
            return elusive(&shrinker.best, reproduced);
        }
        let shrunk = Shrunk::new(shrinker.best, reproduced, ending);
        match varied {
            Some((mut variations, variants)) => {
                variations.minimal &=
                    (shrunk.trigger & shrinker.in_every_replay) - shrinker.needless;
                Shrunk { trigger: variations.trigger(), variants, ..shrunk }
            }
            None => shrunk,
        }
    };
    if !shrinker.has_improved && original.is_proven() {
        return finished(Shrinker { best: original.clone(), ..shrinker }, first);
    }
    if !original.rests_on_wait() || ending == Ending::Enough {
        // Any outcome but a silence is proof as it was recorded.
        let last = (ending == Ending::Minimal)
            .then(|| shrinker.reproduce(Patience::Brief, shrinker.calls(), REPLAYS));
        if last == Some(None) && !time_left().is_zero() {
            // The candidates that seemed to pass may have gone unanswered too.
            return Shrunk::new(shrinker.best, first, Ending::OutOfTime);
        }
        let reproduced = match last.unwrap_or(first) {
            again if failed(again) => again,
            again => Some(Reproduction { times: 1, of: 1 + again.map_or(0, |it| it.of) }),
        };
        return finished(shrinker, reproduced);
    }
    // Brief waits are no evidence of a loss.
    let mut reproduced = None;
    let proofs = shrinker.paused_first().into_iter().chain([shrinker.calls()]);
    for calls in proofs {
        if time_left() < testbed.time_for_proof() {
            // That it passed after a pause does not show that it would pass without one.
            reproduced = None;
            break;
        }
        reproduced = shrinker.reproduce(Patience::Full, calls, REPLAYS);
        if failed(reproduced) {
            return finished(shrinker, reproduced);
        }
    }
    if reproduced.is_none() && is_measured {
        // One slow answer can pass for the failure, and the trigger would then lack its true cause.
        let last = shrinker.reproduce(Patience::Brief, shrinker.calls(), REPLAYS);
        if last.is_some_and(|it| it.times as usize == REPLAYS) && !is_flaky(first) {
            shrinker.best.breach.certainty = Certainty::Overdue;
            return Shrunk { ending: Ending::Unproven, ..finished(shrinker, last) };
        }
    }
    elusive(original, reproduced)
}

impl<'a> Shrinker<'a> {
    fn new(testbed: &'a Testbed<'a>, original: &Evidence, time_left: Budget<'a>) -> Self {
        let (best, spent) = (original.clone(), HashMap::default());
        let is_loss = original.is_proven() && original.breach.symptom.harm() == Harm::Loss;
        let least_harm = if is_loss { Harm::Loss } else { Harm::Api };
        Self {
            testbed,
            least_harm,
            time_left,
            best,
            has_improved: false,
            outlived: Vec::new(),
            in_every_replay: Features::all(),
            needless: Features::empty(),
            tries: 1,
            steps_for_race: usize::MAX,
            spent,
            in_vain: HashSet::default(),
        }
    }

    /// The calls of the best trace so far, with waits that suit a candidate.
    fn calls(&self) -> Vec<Call> {
        let telling = telling_wait(self.testbed.context().assumptions());
        let deadline = millis(self.testbed.context().assumptions().loss_deadline);
        // While a message ages, even a wait in vain may be part of the failure.
        let first_timed = self.best.first_to_expire().unwrap_or(usize::MAX);
        let call = |(index, step): (usize, &jms_model::Step)| {
            let received = step.outcome != Some(Outcome::Nothing);
            step.call.waiting(|wait| match (index + 1 == self.best.steps.len(), received) {
                // That no event came in a long wait may be part of the proof.
                (_, false) if matches!(step.call, Call::Await { .. }) && wait >= deadline => wait,
                // A message that came gets ample time to come again. Only the last silence can matter.
                (true, true) => telling,
                (true, false) => wait.min(telling),
                (false, true) if step.took.unwrap_or(0) > telling / 8 => telling,
                (false, true) => telling / 3,
                (false, false) if index > first_timed => wait.min(telling),
                (false, false) => 0,
            })
        };
        self.best.asked().map(call).collect()
    }

    /// If pauses and retries confirmed the failure, the calls with one pause before one try.
    fn paused_first(&self) -> Option<Vec<Call>> {
        let (last_asked, _) = self.best.asked().last()?;
        let retries = &self.best.steps[last_asked + 1..];
        retries.iter().find(|step| matches!(step.call, Call::Pause { .. }))?;
        let deadline = self.testbed.context().assumptions().loss_deadline;
        let mut calls = self.calls();
        calls.insert(calls.len() - 1, Call::Pause { wait: millis(deadline) });
        Some(calls)
    }

    /// Runs the calls so many times, and keeps a recording in which they fail as the best trace does.
    /// Only the runs that there was time for are counted.
    fn reproduce(
        &mut self,
        patience: Patience,
        mut calls: Vec<Call>,
        runs: usize,
    ) -> Option<Reproduction> {
        names::renumber(&mut calls);
        let replay = |_: &()| self.attempt(patience, &calls, &|| self.deadline());
        let attempts = parallel::each(self.testbed, &self.best, &vec![(); runs], replay);
        let of = attempts.iter().filter(|it| !matches!(it, Attempt::CutOff)).count() as u32;
        let failures: Vec<_> = attempts.into_iter().filter_map(Attempt::failure).collect();
        let times = failures.len() as u32;
        self.in_every_replay =
            failures.iter().fold(Features::all(), |all, it| all & features(&it.steps));
        if let Some(shortest) = failures.into_iter().min_by_key(|evidence| evidence.steps.len()) {
            self.best = shortest;
        }
        (of > 0).then_some(Reproduction { times, of })
    }

    /// Adds each trace that it passes through to the `path`.
    fn minimise(&mut self, path: &mut Vec<Evidence>, is_enough: IsEnough) -> Ending {
        loop {
            path.push(self.best.clone());
            let length = self.best.asked().count();
            let improved = match () {
                () if length > LONG => self.improve(&[&[passes::slices], &COARSE]),
                () if length > SHORT => {
                    self.improve(&[&[passes::slices], &COARSE, &passes::all(), &[moves::moves]])
                }
                () => self.improve(&[&passes::all(), &[moves::moves]]),
            };
            match () {
                () if improved && is_enough(&self.best) => return Ending::Enough,
                () if self.is_out_of_time() => return Ending::OutOfTime,
                () if improved => {}
                () if self.has_given_up() => return Ending::Race,
                () if length > LONG => return Ending::Long,
                () => return Ending::Minimal,
            }
        }
    }

    /// Selector faults look alike, and editing a message easily trades a rare one for a common one:
    /// dropping a property turns bad arithmetic into a bad comparison with NULL.
    fn is_another_selector_fault(&self, failure: &Evidence) -> bool {
        let best = &self.best.breach;
        [best.rule, failure.breach.rule].iter().all(|it| it.area() == jms_specs::Area::SEL)
            && !(best.rules() | best.basis).contains(failure.breach.rule)
            && failure.selectors().eq(self.best.selectors())
    }

    fn is_outlived(&self, failure: &Evidence) -> bool {
        let has = LazyCell::new(|| failure.in_reach().trigger);
        self.outlived.iter().any(|&it| holds(*has, it))
    }

    /// `pace` is how long the first candidate took to fail. Those that take far longer are waiting
    /// in vain, and are given up. Rounds with no failure have no pace, so those that show a trace to
    /// be minimal see every candidate through.
    fn try_candidate(&self, calls: &[Call], pace: &OnceLock<Duration>) -> Attempt {
        let try_once = || {
            let began = self.testbed.stopwatch();
            let outpaced = || Some(began? + outpacing(*pace.get()?));
            let cutoff = || self.deadline().into_iter().chain(outpaced()).min();
            match self.attempt(Patience::Brief, calls, &cutoff) {
                Attempt::Failed(it)
                    if self.is_another_selector_fault(&it) || self.is_outlived(&it) =>
                {
                    Attempt::Passed(None)
                }
                failed @ Attempt::Failed(_) => {
                    if let Some(began) = began.filter(|_| !self.best.has_crash()) {
                        pace.get_or_init(|| began.elapsed());
                    }
                    failed
                }
                other => other,
            }
        };
        let again = |last, _| if let Attempt::Passed(_) = last { try_once() } else { last };
        (1..self.tries).fold(try_once(), again)
    }

    fn attempt(
        &self,
        patience: Patience,
        calls: &[Call],
        cutoff: &(dyn Fn() -> Option<Instant> + Sync),
    ) -> Attempt {
        let recording = self.testbed.replay(self.patience_for(patience), calls, cutoff);
        match self.judge_alike(&recording) {
            Attempt::Passed(_) => Attempt::Passed(self.clean(calls, &recording)),
            other => other,
        }
    }

    /// A candidate can hang for any reason, and would hold up its whole round.
    fn patience_for(&self, asked: Patience) -> Patience {
        let is_curt = asked == Patience::Brief && !self.best.has_crash() && !self.is_slowed();
        if is_curt { Patience::Curt } else { asked }
    }

    fn judge_alike(&self, recording: &Recording) -> Attempt {
        let alike = Evidence::like(&self.best.breach, recording);
        match alike.filter(|it| it.breach.symptom.harm() >= self.least_harm) {
            Some(failure) => Attempt::Failed(Box::new(failure)),
            // Nothing is learnt from a provider that answers no one.
            None if recording.cut_off || recording.steps.last().is_some_and(|it| it.stalled) => {
                Attempt::CutOff
            }
            None => Attempt::Passed(None),
        }
    }

    /// Whether some call before the failing one was slow, which may be part of the failure.
    fn is_slowed(&self) -> bool {
        let limit = millis(self.testbed.context().assumptions().delivery_deadline);
        let mut earlier = self.best.steps.iter().rev().skip(1);
        earlier.any(|it| it.took.unwrap_or(0) > it.call.wait().saturating_add(limit))
    }

    /// Whether it has no breach at the level of the failure.
    fn is_milder(&self, recording: &Recording) -> bool {
        recording.judgement.breaches.iter().all(|it| it.severity < self.best.breach.severity)
    }

    fn clean(&self, calls: &[Call], recording: &Recording) -> Option<Clean> {
        let is_whole = recording.steps.len() - recording.follow_ups.len() == calls.len();
        (is_whole && self.is_milder(recording) && recording.judgement.gaps.is_empty()).then(|| {
            Clean {
                features: features(&recording.steps),
                is_telling: slicing::could_fail_alike(
                    self.testbed.context(),
                    recording,
                    &self.best,
                ),
            }
        })
    }

    fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add((self.time_left)())
    }

    fn is_out_of_time(&self) -> bool {
        (self.time_left)().is_zero()
    }
}

#[cfg(test)]
mod tests;
