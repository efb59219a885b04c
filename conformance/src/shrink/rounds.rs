//! Which candidates are run, and how many at once. A candidate costs CPU and a round costs time, so
//! those that fail quickly go a few at a time, and those that wait for a deadline all together.

use super::edit::{Edit, apply};
use super::forecast::{Forecast, Prospect};
use super::passes::{Pass, Script};
use super::{Attempt, REPLAYS, Shrinker, outpacing, parallel};
use crate::evidence::Evidence;
use foldhash::HashSet;
use jms_model::vocabulary::Call;
use jms_model::{Harm, Step};
use jms_specs::Area;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::OnceLock;
use std::time::Duration;

/// How many candidates a first round has. Each round that finds nothing doubles the next.
const FIRST_ROUND: usize = 4;

/// A trace that waits this many milliseconds, as for a redelivery, gets fewer and larger rounds.
const LONG_WAIT: u64 = 800;

/// A failure that comes only now and then could take up a whole run, and still keep calls that
/// merely shift its timing.
const MOST_STEPS_ON_A_RACE: usize = 4000;

/// A grave one that comes more often than not is worth more. Listed as a race, it would not excuse
/// itself in the runs where it happens to replay.
const MOST_STEPS_ON_A_GRAVE_RACE: usize = 20_000;

/// The calls as some edits leave them.
type Candidate<'e> = (Vec<Call>, Vec<&'e Edit>);

/// Edits that are made together, and how the trace then failed.
type Found<'e> = (Vec<&'e Edit>, Evidence);

/// The calls that an edit removes and those that it brings, wherever they stand in a trace and
/// whatever they replace.
pub type Change = (Vec<Call>, Vec<Call>);

fn change(calls: &[Call], edit: &Edit) -> Change {
    let brought = edit.replace.iter().chain(&edit.insert).map(|it| it.1.clone());
    (edit.remove.iter().map(|&index| calls[index].clone()).collect(), brought.collect())
}

/// Each edit that touches no call of an earlier one.
fn apart<'e>(edits: impl Iterator<Item = &'e Edit>) -> Vec<&'e Edit> {
    let mut apart: Vec<&Edit> = Vec::new();
    for edit in edits {
        if apart.iter().all(|other| !other.overlaps(edit)) {
            apart.push(edit);
        }
    }
    apart
}

impl Shrinker<'_> {
    /// Tries the edits of each stage's passes in turn, and adopts the first that work.
    pub(super) fn improve(&mut self, stages: &[&[Pass]]) -> bool {
        let (calls, pace) = (&self.calls(), &OnceLock::new());
        let script = Script { calls, evidence: &self.best, context: self.testbed.context() };
        let (edits, mut seen) = (vec![OnceCell::new(); stages.len()], HashSet::default());
        let rounds = stages.iter().zip(&edits).flat_map(|(passes, edits)| {
            self.rounds(&script, edits.get_or_init(|| self.edits(&script, passes)), &mut seen)
        });
        let mut steps_left = self.steps_for_race;
        let affordable = rounds.map(|it| self.candidates(calls, it)).take_while(|it| {
            steps_left = steps_left.saturating_sub(it.len() * self.tries * self.best.steps.len());
            steps_left > 0
        });
        let attempts = parallel::until(
            self.testbed,
            &self.best,
            affordable,
            self.time_to_fail(),
            |(calls, _)| self.try_candidate(calls, pace),
            |it| matches!(it, Attempt::Failed(failure) if self.keeps_its_rule(failure)),
        );
        self.steps_for_race = steps_left;
        let mut found = self.failures_among(calls, attempts);
        if found.iter().any(|it| self.keeps_its_rule(&it.1)) {
            found.retain(|it| self.keeps_its_rule(&it.1));
        }
        self.adopt(calls, found, pace)
    }

    fn edits(&self, script: &Script, passes: &[Pass]) -> Vec<Edit> {
        let mut edits = Vec::from_iter(passes.iter().flat_map(|pass| pass(script)));
        if self.testbed.is_shared {
            edits.iter_mut().for_each(|edit| script.keep_head_starts(edit));
        }
        edits.retain(|it| !it.is_empty());
        edits
    }

    /// A candidate that has not failed by then is most likely waiting for what will not come.
    fn time_to_fail(&self) -> Duration {
        let took: u64 = self.best.steps.iter().filter_map(|it| it.took).sum();
        outpacing(Duration::from_millis(took)) * self.tries as u32
    }

    /// Most of the likely edits work, so the first round makes them in groups. `seen` has the
    /// candidates of earlier stages.
    fn rounds<'e>(
        &self,
        script: &Script,
        edits: &'e [Edit],
        seen: &mut HashSet<Vec<Call>>,
    ) -> Vec<Vec<Vec<&'e Edit>>> {
        let (calls, forecast) = (script.calls, Forecast::new(script, self.testbed.brief_context()));
        let (mut likely, mut hopeful, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for edit in edits {
            let prospect = forecast.of(edit);
            let is_fresh = |it: Vec<Call>| !self.spent.contains_key(&it) && seen.insert(it);
            match prospect {
                // That no call can go is shown, and not forecast.
                Prospect::Hopeless if !edit.only_removes() => {}
                _ if !apply(calls, &[edit]).is_some_and(is_fresh) => {}
                _ if self.in_vain.contains(&change(calls, edit)) => others.push(vec![edit]),
                Prospect::Likely => {
                    likely.push(edit);
                    hopeful.push(vec![edit]);
                }
                Prospect::Unknown if !edit.only_removes() => hopeful.push(vec![edit]),
                Prospect::Unknown | Prospect::Hopeless => others.push(vec![edit]),
            }
        }
        if self.best.has_crash() {
            return vec![[hopeful, others].concat()];
        }
        if self.best.rests_on_wait() {
            return vec![hopeful, others];
        }
        let likely = apart(likely.into_iter());
        let groups = likely.chunks(likely.len().div_ceil(FIRST_ROUND).max(1));
        let mut rounds =
            vec![Vec::from_iter(groups.filter(|_| likely.len() > FIRST_ROUND).map(<[_]>::to_vec))];
        let mut size = FIRST_ROUND;
        let waits = |it: &Step| it.call.wait() > 0 && it.took.is_some_and(|it| it >= LONG_WAIT);
        if self.best.steps.iter().any(waits) {
            size *= 4;
            rounds[0].extend(hopeful.drain(..size.min(hopeful.len())));
        }
        while !hopeful.is_empty() {
            rounds.push(hopeful.drain(..size.min(hopeful.len())).collect());
            size *= 2;
        }
        rounds.push(others);
        rounds
    }

    /// From now on a candidate has several tries to fail, within a limit.
    pub(super) fn treat_as_race(&mut self, mostly_replays: bool) {
        let is_worth_more = mostly_replays && self.best.breach.symptom.harm() >= Harm::Stall;
        let steps = if is_worth_more { MOST_STEPS_ON_A_GRAVE_RACE } else { MOST_STEPS_ON_A_RACE };
        (self.tries, self.steps_for_race) = (REPLAYS, steps);
        self.spent.clear();
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.steps_for_race == 0
    }

    /// Selector faults look alike, so one under the same rule is preferred to any other.
    fn keeps_its_rule(&self, failure: &Evidence) -> bool {
        let best = &self.best.breach;
        best.rule.area() != Area::SEL || [best.rule, best.basis].contains(&failure.breach.rule)
    }

    /// Good edits that touch different calls are likely to be good together, so ever fewer of them
    /// are tried at once, in one more round.
    fn adopt(&mut self, calls: &[Call], mut found: Vec<Found>, pace: &OnceLock<Duration>) -> bool {
        found.sort_by_key(|(_, evidence)| evidence.asked().count());
        let good = apart(found.iter().flat_map(|(edits, _)| edits).copied());
        let most = found.first().map_or(1, |(edits, _)| edits.len());
        let sizes = std::iter::successors(Some(good.len()), |size| Some(size * 2 / 3));
        let together = sizes.take_while(|&size| size > most).map(|size| good[..size].to_vec());
        let candidates = self.candidates(calls, together.collect());
        let replay = |(calls, _): &Candidate| self.try_candidate(calls, pace);
        let attempts = parallel::each(self.testbed, &self.best, &candidates, replay);
        found.extend(self.failures_among(calls, candidates.into_iter().zip(attempts)));

        let best =
            found.into_iter().min_by_key(|(edits, it)| (it.asked().count(), Reverse(edits.len())));
        let Some((edits, best)) = best else { return false };
        self.spent.extend(apply(calls, &edits).map(|it| (it, None)));
        (self.best, self.has_improved) = (best, true);
        true
    }

    fn candidates<'e>(&self, calls: &[Call], groups: Vec<Vec<&'e Edit>>) -> Vec<Candidate<'e>> {
        let mut fresh = HashSet::from_iter([calls.to_vec()]);
        (groups.into_iter())
            .filter_map(|edits| Some((apply(calls, &edits)?, edits)))
            .filter(|(calls, _)| !self.spent.contains_key(calls) && fresh.insert(calls.clone()))
            .collect()
    }

    /// It notes the others, so that none is tried again soon.
    fn failures_among<'e>(
        &mut self,
        calls: &[Call],
        attempts: impl IntoIterator<Item = (Candidate<'e>, Attempt)>,
    ) -> Vec<Found<'e>> {
        let mut failures = Vec::new();
        for ((edited, edits), attempt) in attempts {
            match attempt {
                Attempt::Failed(evidence) => {
                    failures.push((edits, *evidence));
                    continue;
                }
                Attempt::Passed(clean) => _ = self.spent.insert(edited, clean),
                Attempt::CutOff => {}
            }
            if let [edit] = edits[..] {
                self.in_vain.insert(change(calls, edit));
            }
        }
        failures
    }
}
