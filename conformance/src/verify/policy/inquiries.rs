//! Which case is looked into next, and how many at once.

use super::{Job, Policy};
use jms_model::Harm;
use jms_specs::Rule;
use std::cmp::Reverse;
use std::time::Duration;

/// How many quick cases are shrunk at once beside generation, and how many after it.
const QUICK: [usize; 2] = [16, 24];
/// Likewise for those that mostly wait.
const SLOW: [usize; 2] = [16, 32];
/// Likewise for those that take one replay.
const REPLAYS: [usize; 2] = [12, 24];
/// Likewise for those that run loads, each of which can fill the machine.
const HEAVY: [usize; 2] = [1, 3];
pub(super) const MOST_AT_ONCE: usize = QUICK[1] + SLOW[1] + REPLAYS[1] + HEAVY[1];

/// Cases of one kind often have one cause, which the first to be shrunk then explains. So each of
/// those limits has a lower one for a single kind.
const QUICK_ALIKE: [usize; 2] = [1, 5];
const SLOW_ALIKE: [usize; 2] = [3, 3];
const REPLAYS_ALIKE: [usize; 2] = [2, 8];
/// A case that has taken this long, as a race does, holds up no other of its kind.
const LONGEST_SHRINK_AHEAD: Duration = Duration::from_secs(8);
/// So many cases of one kind are tried without their crash. The rest wait with those that need one.
const TURNS_WITH_A_CRASH: usize = 4;

/// With less time than this, a restart would only overrun.
const TIME_FOR_A_CRASH: Duration = Duration::from_secs(8);

/// What an open case needs next, and what that is worth and costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub case: usize,
    pub task: Task,
    /// It could change the verdict.
    pub is_urgent: bool,
    pub is_selected: bool,
    /// No known defect has both its trigger and its symptom.
    pub is_new: bool,
    /// Earlier replays have cut it down.
    pub is_begun: bool,
    /// Generation would gain nothing from it.
    pub can_wait: bool,
    pub harm: Harm,
    pub kind: Kind,
    pub steps: usize,
    /// It is short and proven, so it may need no new proof.
    pub may_be_minimal: bool,
    /// Its replays wait for deadlines.
    pub is_slow: bool,
    /// Its replays have a crash.
    pub has_crash: bool,
    pub runs_loads: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    Shrink,
    /// Replay it without the trigger of the known cause with this place.
    TakeOut(usize),
    /// Replay it with closes in place of its crashes.
    TakeOutCrash,
    /// Replay the calls of its load one at a time.
    TakeOutLoad,
    /// Replay it as it is.
    Repeat,
}

/// A symptom's key, and the rule that it breaks.
pub type Kind = (String, Rule);

pub(super) struct Busy {
    pub assignment: Assignment,
    since: Duration,
}

impl Assignment {
    /// The limits that it counts against.
    fn pool(&self) -> [usize; 2] {
        match self.task {
            _ if self.runs_loads => HEAVY,
            Task::Shrink if self.is_slow => SLOW,
            Task::Shrink => QUICK,
            Task::TakeOut(_) | Task::TakeOutCrash | Task::TakeOutLoad | Task::Repeat => REPLAYS,
        }
    }

    fn most_alike(&self) -> [usize; 2] {
        match self.task {
            Task::Shrink if self.is_slow || self.has_crash => SLOW_ALIKE,
            Task::Shrink => QUICK_ALIKE,
            _ => REPLAYS_ALIKE,
        }
    }
}

impl Policy {
    /// Each kind gets a turn before any gets another.
    pub(super) fn in_order<'a>(
        &self,
        assignments: impl Iterator<Item = &'a Assignment>,
    ) -> Vec<&'a Assignment> {
        let mut queue = Vec::from_iter(assignments);
        queue.sort_by_cached_key(|it| {
            let turn = if it.is_begun { 0 } else { self.turns_of(it) };
            let need = (!it.is_urgent, !it.is_selected, it.can_wait, !it.is_new);
            (need, turn, Reverse(it.harm), it.steps)
        });
        queue
    }

    /// A restart holds up every lane. So cases that need one wait for all others that could change
    /// the verdict, and then run side by side. Once half the time is gone, they wait no longer.
    pub(super) fn next_inquiry(&self, queue: &[&Assignment], now: Duration) -> Option<Job> {
        let first = |is_wanted: &dyn Fn(&Assignment) -> bool| {
            queue.iter().copied().find(|it| is_wanted(it) && self.may_begin(it, now))
        };
        let half = self.end_of_generation().saturating_add(self.budget.urgent_shrink_time / 2);
        let is_in_the_way = |it: &Assignment| it.is_urgent && !self.goes_with_restarts(it);
        let is_their_turn = self.traces_running == 0 && !self.busy().any(is_in_the_way);
        let next = (first(&|it| now >= half && self.needs_restart(it)))
            .or_else(|| first(&|it| !self.goes_with_restarts(it)))
            .or_else(|| first(&|_| is_their_turn));
        next.cloned().map(Job::LookInto)
    }

    pub(super) fn begin_inquiry(&mut self, assignment: &Assignment, now: Duration) {
        let turns = self.turns.entry(assignment.kind.clone()).or_default();
        *turns.entry(assignment.task).or_default() += usize::from(!assignment.is_begun);
        self.busy.push(Busy { assignment: assignment.clone(), since: now });
    }

    /// Whether so many failures are being shrunk that anything else would only slow them.
    pub(super) fn is_behind(&self) -> bool {
        self.busy().filter(|it| it.is_urgent && it.pool() == QUICK).count() >= QUICK[0] / 2
    }

    fn busy(&self) -> impl Iterator<Item = &Assignment> {
        self.busy.iter().map(|it| &it.assignment)
    }

    fn turns_of(&self, assignment: &Assignment) -> usize {
        let turns = self.turns.get(&assignment.kind);
        turns.and_then(|it| it.get(&assignment.task)).copied().unwrap_or(0)
    }

    fn needs_restart(&self, assignment: &Assignment) -> bool {
        assignment.has_crash && self.budget.shares_crashes
    }

    fn goes_with_restarts(&self, assignment: &Assignment) -> bool {
        let is_one_too_many = assignment.task == Task::TakeOutCrash
            && !assignment.is_begun
            && self.turns_of(assignment) >= TURNS_WITH_A_CRASH;
        self.needs_restart(assignment) || (is_one_too_many && self.budget.shares_crashes)
    }

    fn is_one_of_many(&self, assignment: &Assignment, now: Duration) -> bool {
        // Probes have different causes, and short jobs lose nothing by sharing a restart.
        let is_short = assignment.may_be_minimal || assignment.task != Task::Shrink;
        let is_exempt = assignment.can_wait || (is_short && self.needs_restart(assignment));
        let is_alike = |Busy { assignment: other, since }: &&Busy| {
            let has_overstayed =
                other.pool() == QUICK && !other.has_crash && now >= *since + LONGEST_SHRINK_AHEAD;
            other.kind == assignment.kind && other.pool() == assignment.pool() && !has_overstayed
        };
        let most = assignment.most_alike()[usize::from(self.last_trace_begun.is_some())];
        !is_exempt && self.busy.iter().filter(is_alike).count() >= most
    }

    fn yields_to_generation(&self, assignment: &Assignment) -> bool {
        match () {
            () if assignment.can_wait || self.goes_with_restarts(assignment) => true,
            () if assignment.is_begun || !self.budget.shares_crashes => false,
            () => !assignment.is_urgent && self.turns_of(assignment) > 0,
        }
    }

    fn may_begin(&self, assignment: &Assignment, now: Duration) -> bool {
        let (left, is_over) = (self.time_left(assignment, now), self.last_trace_begun.is_some());
        // Rounds of brief waits take about half as long as a proof, and may do to trace a grave failure.
        let is_long =
            assignment.is_slow && assignment.task == Task::Shrink && !assignment.may_be_minimal;
        let may_go_unproven = assignment.harm >= Harm::Stall && !assignment.runs_loads;
        let needed = self.budget.time_for_proof / if may_go_unproven { 2 } else { 1 };
        if left <= needed * u32::from(is_long)
            || (!is_over && self.yields_to_generation(assignment))
            || (!assignment.is_urgent && assignment.task == Task::Shrink && self.is_behind())
            || self.is_one_of_many(assignment, now)
        {
            return false;
        }
        if self.needs_restart(assignment) {
            let is_worth_it = assignment.is_urgent || assignment.task == Task::Repeat;
            return is_worth_it && left > TIME_FOR_A_CRASH;
        }
        let is_beside = |it: &&Assignment| {
            it.pool() == assignment.pool() && it.has_crash == assignment.has_crash
        };
        self.busy().filter(is_beside).count() < assignment.pool()[usize::from(is_over)]
    }
}
