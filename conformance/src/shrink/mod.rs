//! Cuts a failing trace down until no call can go, keeping only candidates that fail alike.

mod arguments;
mod content;
mod edit;
mod names;
mod passes;
mod rehearsal;
mod selector;

use crate::evidence::Evidence;
use crate::run::{Bench, Patience, millis, telling_wait};
use edit::{Edit, apply};
use jms_model::Reproduction;
use jms_model::vocabulary::{Call, Outcome};
use passes::{COARSE, FINE, Pass, Script};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

/// How many times a trace is run again to see how often it fails.
const REPLAYS: usize = 3;

/// Likewise for the core of a trace that did not fail again, since it may have lost a race.
const RACE_REPLAYS: usize = 64;

/// How many candidates run at once against a provider that takes real time.
const LANES: usize = 32;

/// Likewise beside new traces, unless the candidates spend their time waiting.
const LANES_WHEN_SHARED: usize = 6;

/// Candidates with a crash share it, so more of them at once cost no more restarts.
const LANES_WITH_CRASH: usize = 128;

/// A trace with more calls than this gets the coarse passes first, which have fewer candidates.
const SHORT: usize = 16;

/// A trace with more calls than this gets only the coarse passes, and so is never called minimal.
const LONG: usize = 200;

#[derive(Clone, Debug)]
pub struct Shrunk {
    pub evidence: Evidence,
    pub reproduced: Reproduction,
    /// Shrinking ran to its end: no single call can be removed.
    pub minimal: bool,
}

/// What shrinking may still use.
pub trait Budget: Sync {
    fn time_left(&self) -> Duration;

    /// Whether new traces are being run too, which a crowd of candidates would slow.
    fn is_shared(&self) -> bool {
        false
    }
}

impl<F: Fn() -> Duration + Sync> Budget for F {
    fn time_left(&self) -> Duration {
        self()
    }
}

struct Shrinker<'a> {
    bench: &'a Bench<'a>,
    budget: &'a dyn Budget,
    out_of_time: &'a (dyn Fn() -> bool + Sync),
    best: Evidence,
    /// How often a candidate is run before it counts as passing.
    tries: usize,
    /// Candidates that passed or were adopted. None is run again, so shrinking always ends.
    spent: HashSet<Vec<Call>>,
}

pub fn shrink(bench: &Bench, original: &Evidence, budget: &dyn Budget) -> Shrunk {
    let out_of_time = &|| budget.time_left() <= original.time_to_prove(bench);
    let (best, spent) = (original.clone(), HashSet::new());
    let mut shrinker = Shrinker { bench, budget, out_of_time, best, tries: 1, spent };
    let unshrunk = |reproduced| Shrunk { evidence: original.clone(), reproduced, minimal: false };
    let never = Reproduction { times: 0, of: REPLAYS as u32 };
    // The first cut usually works, which makes all that follows cheap.
    let sliced = shrinker.improve(&[passes::slices]);
    if budget.time_left().is_zero() {
        let evidence = shrinker.best;
        return match sliced && !original.rests_on_wait() {
            true => {
                Shrunk { evidence, reproduced: Reproduction { times: 1, of: 1 }, minimal: false }
            }
            false => unshrunk(Reproduction { times: 0, of: 0 }),
        };
    }
    let first = shrinker.reproduce(Patience::Brief, shrinker.calls(), REPLAYS);
    if first.is_none() && !sliced {
        return match shrinker.rerun_race() {
            Some(reproduced) => Shrunk { evidence: shrinker.best, reproduced, minimal: false },
            None => unshrunk(never),
        };
    }
    if first.is_none_or(|first| first.times < first.of) {
        (shrinker.tries, shrinker.spent) = (REPLAYS, HashSet::new());
    }
    let minimal = shrinker.minimise();
    let once = Reproduction { times: 1, of: REPLAYS as u32 + 1 };
    if !original.rests_on_wait() {
        // Any outcome but a silence is proof as it was recorded.
        let last = minimal.then(|| shrinker.reproduce(Patience::Brief, shrinker.calls(), REPLAYS));
        let reproduced = last.unwrap_or(first).unwrap_or(once);
        return Shrunk { evidence: shrinker.best, reproduced, minimal };
    }
    // Brief waits are no evidence of a loss.
    let proofs = shrinker.paused_first().into_iter().chain([shrinker.calls()]);
    let mut proofs = proofs.take_while(|_| !budget.time_left().is_zero());
    match proofs.find_map(|calls| shrinker.reproduce(Patience::Full, calls, REPLAYS)) {
        Some(reproduced) => Shrunk { evidence: shrinker.best, reproduced, minimal },
        None => unshrunk(never),
    }
}

impl Shrinker<'_> {
    /// The calls of the best trace so far, with waits that suit a candidate.
    fn calls(&self) -> Vec<Call> {
        let telling = telling_wait(self.bench.context().assumptions());
        let deadline = millis(self.bench.context().assumptions().loss_deadline);
        let call = |(index, step): (usize, &jms_model::Step)| {
            let mut call = step.call.clone();
            let (Call::Receive { wait: slot, .. }
            | Call::ReceiveBody { wait: slot, .. }
            | Call::Await { wait: slot }) = &mut call
            else {
                return call;
            };
            let (wait, received) = (*slot, step.outcome != Some(Outcome::Nothing));
            // That no event came in a long wait may be part of the proof.
            if matches!(step.call, Call::Await { .. }) && !received && wait >= deadline {
                return call;
            }
            // A message that came gets ample time to come again. Only the last silence can matter.
            let wait = match (index + 1 == self.best.steps.len(), received) {
                (true, true) => telling,
                (true, false) => wait,
                (false, true) if step.took.unwrap_or(0) > telling / 8 => telling,
                (false, true) => telling / 3,
                (false, false) => 0,
            };
            *slot = wait.min(telling);
            call
        };
        self.best.asked().map(call).collect()
    }

    /// If pauses and retries confirmed the failure, the calls with one pause before one try.
    fn paused_first(&self) -> Option<Vec<Call>> {
        let (last_asked, _) = self.best.asked().last()?;
        let retries = &self.best.steps[last_asked + 1..];
        retries.iter().find(|step| matches!(step.call, Call::Pause { .. }))?;
        let deadline = self.bench.context().assumptions().loss_deadline;
        let mut calls = self.calls();
        calls.insert(calls.len() - 1, Call::Pause { wait: deadline.as_millis() as u64 });
        Some(calls)
    }

    /// Runs the few calls that the judge needs many times, if that is cheap.
    fn rerun_race(&mut self) -> Option<Reproduction> {
        if self.best.has_crash() || self.best.rests_on_wait() || (self.out_of_time)() {
            return None;
        }
        let calls = self.calls();
        let script = Script { calls: &calls, evidence: &self.best, context: self.bench.context() };
        let core = apply(&calls, &[passes::slices(&script).first()?])?;
        (core.len() <= SHORT).then(|| self.reproduce(Patience::Brief, core, RACE_REPLAYS))?
    }

    /// Runs the calls so many times, and keeps a recording in which they fail as the best trace does.
    fn reproduce(
        &mut self,
        patience: Patience,
        mut calls: Vec<Call>,
        runs: usize,
    ) -> Option<Reproduction> {
        names::renumber(&mut calls);
        let replay = |_: &()| {
            Evidence::like(&self.best.breach, &self.bench.replay(patience, &calls, &|| false))
        };
        let failures: Vec<_> = self.each(&vec![(); runs], replay).into_iter().flatten().collect();
        let reproduced = Reproduction { times: failures.len() as u32, of: runs as u32 };
        self.best = failures.into_iter().min_by_key(|evidence| evidence.steps.len())?;
        Some(reproduced)
    }

    /// Whether it finished in time.
    fn minimise(&mut self) -> bool {
        loop {
            let length = self.best.asked().count();
            let improved = self.improve(&[passes::slices])
                || (length > SHORT && self.improve(&COARSE))
                || (length <= LONG && self.improve(&[&COARSE[..], &FINE].concat()));
            if !improved || (self.out_of_time)() {
                return length <= LONG && !(self.out_of_time)();
            }
        }
    }

    fn improve(&mut self, passes: &[Pass]) -> bool {
        let calls = self.calls();
        let script = Script { calls: &calls, evidence: &self.best, context: self.bench.context() };
        let edits = passes.iter().flat_map(|pass| pass(&script));
        // Most edits take away something that the judge needs. They are tried when all else fails.
        let needed = script.needed_calls();
        let (hopeful, others): (Vec<Edit>, _) =
            edits.partition(|edit| !edit.only_removes_from(&needed));
        self.try_edits(&calls, &hopeful) || self.try_edits(&calls, &others)
    }

    /// Tries each edit alone, and then ever more of the good ones together. That takes two rounds
    /// of waiting for a provider, however many edits there are.
    fn try_edits(&mut self, calls: &[Call], edits: &[Edit]) -> bool {
        let mut found = self.failures(calls, edits.iter().map(|edit| vec![edit]));
        if self.best.breach.rule.area() == "SEL" {
            self.keep_to_one_selector_fault(&mut found);
        }
        found.sort_by_key(|(_, evidence)| evidence.asked().count());

        // Good edits that touch different calls are likely to be good together.
        let mut apart: Vec<&Edit> = Vec::new();
        for &edit in found.iter().flat_map(|(edits, _)| edits) {
            if apart.iter().all(|other| !other.overlaps(edit)) {
                apart.push(edit);
            }
        }
        let sizes = std::iter::successors(Some(apart.len()), |size| Some(size * 2 / 3));
        let together = sizes.take_while(|&size| size > 1).map(|size| apart[..size].to_vec());
        found.extend(self.failures(calls, together));

        let best =
            found.into_iter().min_by_key(|(edits, it)| (it.asked().count(), Reverse(edits.len())));
        let Some((edits, best)) = best else { return false };
        self.spent.extend(apply(calls, &edits));
        self.best = best;
        true
    }

    /// Selector faults look alike, and editing a message easily trades a rare one for a common one:
    /// dropping a property turns bad arithmetic into a bad comparison with NULL.
    fn keep_to_one_selector_fault(&self, found: &mut Vec<(Vec<&Edit>, Evidence)>) {
        let best = &self.best.breach;
        let is_same = |it: &Evidence| [best.rule, best.basis].contains(&it.breach.rule);
        let is_new = |it: &Evidence| {
            it.breach.rule.area() == "SEL"
                && !best.rules().contains(it.breach.rule)
                && it.selectors().eq(self.best.selectors())
        };
        match found.iter().any(|(_, it)| is_same(it)) {
            true => found.retain(|(_, it)| is_same(it)),
            false => found.retain(|(_, it)| !is_new(it)),
        }
    }

    fn failures<'e>(
        &mut self,
        calls: &[Call],
        groups: impl Iterator<Item = Vec<&'e Edit>>,
    ) -> Vec<(Vec<&'e Edit>, Evidence)> {
        let mut fresh = HashSet::from([calls.to_vec()]);
        let candidates: Vec<_> = groups
            .filter_map(|edits| Some((apply(calls, &edits)?, edits)))
            .filter(|(calls, _)| !self.spent.contains(calls) && fresh.insert(calls.clone()))
            .collect();
        let results = self.each(&candidates, |(calls, _)| {
            (0..self.tries).take_while(|_| !(self.out_of_time)()).find_map(|_| {
                Evidence::like(
                    &self.best.breach,
                    &self.bench.replay(Patience::Brief, calls, self.out_of_time),
                )
            })
        });
        let mut failures = Vec::new();
        for ((calls, edits), result) in candidates.into_iter().zip(results) {
            match result {
                Some(evidence) => failures.push((edits, evidence)),
                None => _ = self.spent.insert(calls),
            }
        }
        failures
    }

    fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Option<R> + Sync,
    ) -> Vec<Option<R>> {
        if self.bench.has_virtual_clock() {
            return items.iter().map(work).collect();
        }
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        let queue = Mutex::new(items.iter().zip(&mut results));
        let next = || queue.lock().ok()?.next();
        std::thread::scope(|scope| {
            let lanes = match () {
                () if self.best.has_crash() => LANES_WITH_CRASH,
                () if self.budget.is_shared() && !self.best.is_slow() => LANES_WHEN_SHARED,
                () => LANES,
            };
            for _ in 0..self.bench.lanes(lanes).min(items.len()) {
                scope.spawn(|| {
                    std::iter::from_fn(next).for_each(|(item, result)| *result = work(item))
                });
            }
        });
        results
    }
}
