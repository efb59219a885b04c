//! Which candidates are run, and how many at once. A candidate costs CPU and a round costs time, so
//! those that fail quickly go a few at a time, and those that wait for a deadline all together.

use super::edit::{Edit, apply};
use super::forecast::{Forecast, Prospect};
use super::passes::{Pass, Script};
use super::{Attempt, REPLAYS, Shrinker, parallel};
use crate::evidence::Evidence;
use foldhash::HashSet;
use jms_model::vocabulary::Call;
use jms_model::{Harm, Step};
use jms_specs::Area;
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

/// Edits that are made together, and how the trace then failed.
type Found<'e> = (Vec<&'e Edit>, Evidence);

/// The calls that an edit takes away and those that it brings, wherever they stand in a trace.
pub type Change = (Vec<Call>, Vec<Call>);

fn change(calls: &[Call], edit: &Edit) -> Change {
    let taken = edit.remove.iter().chain(edit.replace.iter().map(|it| &it.0));
    let brought = edit.replace.iter().chain(&edit.insert).map(|it| it.1.clone());
    (taken.map(|&index| calls[index].clone()).collect(), brought.collect())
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
    pub(super) fn improve(&mut self, passes: &[Pass]) -> bool {
        let calls = self.calls();
        let script =
            Script { calls: &calls, evidence: &self.best, context: self.testbed.context() };
        let mut edits = Vec::from_iter(passes.iter().flat_map(|pass| pass(&script)));
        if self.testbed.is_shared {
            edits.iter_mut().for_each(|edit| script.keep_head_starts(edit));
        }
        let forecast = Forecast::new(&script, self.testbed.brief_context());
        let (mut likely, mut hopeful, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for edit in edits.iter().filter(|it| !it.is_empty()) {
            match forecast.of(edit) {
                // That no call can go is shown, and not forecast.
                Prospect::Hopeless if !edit.only_removes() => {}
                _ if self.in_vain.contains(&change(&calls, edit)) => others.push(edit),
                Prospect::Likely => {
                    likely.push(edit);
                    hopeful.push(edit);
                }
                Prospect::Unknown if !edit.only_removes() => hopeful.push(edit),
                Prospect::Unknown | Prospect::Hopeless => others.push(edit),
            }
        }

        let (pace, mut found) = (&OnceLock::new(), Vec::new());
        for round in self.rounds(&calls, likely, hopeful, others) {
            if self.is_too_elusive(round.len()) {
                break;
            }
            found.extend(self.failures(&calls, round, pace));
            if found.iter().any(|it| self.keeps_its_rule(&it.1)) {
                found.retain(|it| self.keeps_its_rule(&it.1));
                break;
            }
        }
        self.adopt(&calls, found, pace)
    }

    /// Most of the `likely` edits work, so the first round makes them in groups.
    fn rounds<'e>(
        &self,
        calls: &[Call],
        likely: Vec<&'e Edit>,
        hopeful: Vec<&'e Edit>,
        others: Vec<&'e Edit>,
    ) -> Vec<Vec<Vec<&'e Edit>>> {
        let mut seen = HashSet::default();
        let mut singly = |edits: Vec<&'e Edit>| {
            let mut is_fresh = |it: Vec<Call>| !self.spent.contains_key(&it) && seen.insert(it);
            let fresh =
                edits.into_iter().filter(|it| apply(calls, &[it]).is_some_and(&mut is_fresh));
            Vec::from_iter(fresh.map(|it| vec![it]))
        };
        let (mut hopeful, others) = (singly(hopeful), singly(others));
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

    /// Charges a race for so many candidates, and says whether that is more than it may spend.
    fn is_too_elusive(&mut self, candidates: usize) -> bool {
        if self.tries > 1 {
            let steps = candidates * self.tries * self.best.steps.len();
            self.steps_for_race = self.steps_for_race.saturating_sub(steps);
        }
        self.has_given_up()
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
        found.extend(self.failures(calls, together.collect(), pace));

        let best =
            found.into_iter().min_by_key(|(edits, it)| (it.asked().count(), Reverse(edits.len())));
        let Some((edits, best)) = best else { return false };
        self.spent.extend(apply(calls, &edits).map(|it| (it, None)));
        (self.best, self.has_improved) = (best, true);
        true
    }

    /// `pace` is how long the first candidate took to fail. Those that take far longer are waiting
    /// in vain, and the round does without them. A round with no failure has no pace, so the round
    /// that shows a trace to be minimal sees every candidate through.
    fn failures<'e>(
        &mut self,
        calls: &[Call],
        groups: Vec<Vec<&'e Edit>>,
        pace: &OnceLock<Duration>,
    ) -> Vec<Found<'e>> {
        let mut fresh = HashSet::from_iter([calls.to_vec()]);
        let candidates: Vec<_> = (groups.into_iter())
            .filter_map(|edits| Some((apply(calls, &edits)?, edits)))
            .filter(|(calls, _)| !self.spent.contains_key(calls) && fresh.insert(calls.clone()))
            .collect();
        let attempts = parallel::each(self.testbed, &self.best, &candidates, |(calls, _)| {
            self.try_candidate(calls, pace)
        });
        let mut failures = Vec::new();
        for ((edited, edits), attempt) in candidates.into_iter().zip(attempts) {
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
