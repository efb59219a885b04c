//! Which job comes next. This reads no clock and makes no call, so a test can ask it anything.

use super::options::Limits;
use jms_model::Harm;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

/// How many quick cases are shrunk at once beside generation, and how many after it.
const QUICK: [usize; 2] = [16, 24];
/// Likewise for those that mostly wait.
const SLOW: [usize; 2] = [16, 32];
/// Likewise for those that take one replay.
const REPLAYS: [usize; 2] = [12, 24];
/// Likewise for those that run loads, each of which can fill the machine.
const HEAVY: [usize; 2] = [1, 3];
/// Cases with one symptom often have one cause, which the first to be shrunk then explains. So each
/// of those limits has a lower one for a single symptom.
const QUICK_ALIKE: [usize; 2] = [1, 5];
const SLOW_ALIKE: [usize; 2] = [3, 3];
const REPLAYS_ALIKE: [usize; 2] = [2, 8];
/// So many cases with one symptom are tried without their crash beside generation.
const TURNS_WITH_A_CRASH: usize = 4;

/// While many failures are being shrunk, more traces would only add to them. So generation makes do
/// with one lane in this many.
const SHARE_WHILE_BEHIND: usize = 4;

/// With less time than this, a restart would only overrun.
const TIME_FOR_A_CRASH: Duration = Duration::from_secs(8);

/// One trace in this many has a backlog. The first comes early, since it is slow.
const BACKLOG_EVERY: u64 = 2000;
/// One trace in this many has crashes, if each lane has a broker of its own.
const OWN_CRASH_EVERY: u64 = 12;
/// Likewise one load.
const OWN_CRASH_EVERY_LOADS: u64 = 6;
/// One trace in this many is a load, if a run is not measured in real time: until it has had a
/// round's worth, which has every theme, and after that.
const LOAD_EVERY: [u64; 2] = [150, 450];

/// A shared broker gets a load for each such part of the run's time. They come in rounds, a few at
/// once, and no other trace begins meanwhile. That takes about a fifth of the time.
const TIME_FOR_A_LOAD: Duration = Duration::from_millis(5600);
const LOADS_IN_A_ROUND: u64 = 9;
const LOADS_AT_ONCE: usize = 3;
/// How far into its period a round comes.
const ROUND_OF_LOADS_AT: f64 = 0.45;
/// A load that has lasted this long is waiting for a deadline, and need not hold others up.
const LONGEST_TURN: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Job {
    /// Make the saved trace with this place, in a round that has this many crashes.
    Script {
        place: usize,
        round: usize,
    },
    /// Make a generated trace. `fraction` is how far along the run is.
    Generate {
        index: u64,
        fraction: f64,
        extra: Extra,
    },
    /// Make a generated load. It has the last of its round's `crashes`, and comes after `number`
    /// others that are like it in having one or none.
    Load {
        index: u64,
        fraction: f64,
        number: u64,
        crashes: u64,
    },
    MeasureBehaviour,
    LookInto(Assignment),
}

/// What a generated trace has beyond its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Nothing,
    Backlog,
    Crashes(u64),
}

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
    pub symptom: String,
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

#[derive(Debug, PartialEq)]
pub enum Next {
    Do(Job),
    Wait,
    Done,
}

/// How many of the generated traces are loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loads {
    None,
    Some,
    Only,
}

/// What a run may spend.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub limits: Limits,
    pub lanes: usize,
    pub crashes: u64,
    pub loads: Loads,
    /// Whether a crash hits every lane, and so has to be shared.
    pub shares_crashes: bool,
    /// How long cases may be looked into once the last trace has begun: any, and the urgent ones.
    pub shrink_time: Duration,
    pub urgent_shrink_time: Duration,
    pub time_for_proof: Duration,
    pub measures_behaviour: bool,
    /// Whether generation ends once coverage has stopped growing.
    pub ends_at_plateau: bool,
}

pub struct Policy {
    budget: Budget,
    /// The scripts that have yet to begin, the next one last: their places and their crashes.
    scripts: Vec<(usize, usize)>,
    /// How many crashes the round that opens the run has.
    first_round: usize,
    last_script_begun: Duration,
    generated: u64,
    crash_traces: u64,
    /// How many loads have begun, and how many of those in a round of crashes.
    loads: u64,
    crash_loads: u64,
    /// The index of each that is running, and when it began.
    loads_running: Vec<(u64, Duration)>,
    last_trace_begun: Option<Duration>,
    is_at_plateau: bool,
    traces_running: usize,
    busy: Vec<Assignment>,
    /// How many cases with each symptom have begun with each task.
    turns: HashMap<String, HashMap<Task, usize>>,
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

impl Budget {
    /// One worker makes a run repeat exactly, and is enough where nothing waits.
    pub fn workers(&self) -> usize {
        match self.shares_crashes {
            true => self.lanes + QUICK[1] + SLOW[1] + REPLAYS[1] + HEAVY[1],
            false => self.lanes,
        }
    }
}

impl Policy {
    /// `scripts` gives the number of crashes in each saved trace.
    pub fn new(budget: Budget, scripts: impl Iterator<Item = usize>) -> Self {
        let mut scripts: Vec<_> = scripts.enumerate().collect();
        scripts.sort_by_key(|&(place, crashes)| (crashes > 0, Reverse(place)));
        let of_plans = if budget.limits.traces() > 0 { budget.crashes.min(2) as usize } else { 0 };
        Self {
            budget,
            first_round: scripts.iter().map(|it| it.1).fold(of_plans, usize::max),
            scripts,
            last_script_begun: Duration::ZERO,
            generated: 0,
            crash_traces: 0,
            loads: 0,
            crash_loads: 0,
            loads_running: Vec::new(),
            last_trace_begun: None,
            is_at_plateau: false,
            traces_running: 0,
            busy: Vec::new(),
            turns: HashMap::new(),
        }
    }

    /// Once the run `is_stopped`, nothing more begins.
    pub fn next<'a>(
        &mut self,
        assignments: impl Iterator<Item = &'a Assignment>,
        now: Duration,
        is_stopped: bool,
    ) -> Next {
        if is_stopped {
            self.last_trace_begun.get_or_insert(now);
        }
        let mut assignments: Vec<_> = assignments.filter(|_| !is_stopped).collect();
        // Each symptom gets a turn before any gets another.
        assignments.sort_by_cached_key(|it| {
            let turn = if it.is_begun { 0 } else { self.turns_of(it) };
            let need = (!it.is_urgent, !it.is_selected, it.can_wait, !it.is_new);
            (need, turn, Reverse(it.harm), it.steps)
        });
        let choose = |policy: &Self| {
            let mut ready = assignments.iter().filter(|it| policy.has_room_for(it, now));
            ready.clone().find(|it| !policy.needs_restart(it)).or_else(|| ready.next())
        };
        let job = choose(self).map(|&assignment| Job::LookInto(assignment.clone()));
        // The end of generation makes room for more.
        let job = (job.or_else(|| self.next_trace(now)))
            .or_else(|| choose(self).map(|&assignment| Job::LookInto(assignment.clone())));
        match &job {
            Some(Job::LookInto(assignment)) => {
                let turns = self.turns.entry(assignment.symptom.clone()).or_default();
                *turns.entry(assignment.task).or_default() += usize::from(!assignment.is_begun);
                self.busy.push(assignment.clone());
            }
            Some(_) => self.traces_running += 1,
            None => {}
        }
        let is_idle = self.traces_running == 0 && self.busy.is_empty();
        job.map_or(if is_idle { Next::Done } else { Next::Wait }, Next::Do)
    }

    pub fn finish(&mut self, job: &Job) {
        match job {
            Job::LookInto(assignment) => self.busy.retain(|it| it.case != assignment.case),
            _ => self.traces_running -= 1,
        }
        if let Job::Load { index, .. } = job {
            self.loads_running.retain(|it| it.0 != *index);
        }
    }

    /// Coverage has stopped growing.
    pub fn note_plateau(&mut self) {
        self.is_at_plateau = self.budget.ends_at_plateau;
    }

    pub fn last_trace_begun(&self) -> Option<Duration> {
        self.last_trace_begun
    }

    /// A provider with few lanes may spend long on the scripts, and generation still gets a turn.
    pub fn end_of_generation(&self) -> Duration {
        let time = self.budget.limits.time();
        self.last_trace_begun.unwrap_or(time.max(self.last_script_begun.saturating_add(time / 2)))
    }

    pub fn time_left(&self, assignment: &Assignment, now: Duration) -> Duration {
        let afterwards = match assignment {
            Assignment { is_urgent: true, .. } => self.budget.urgent_shrink_time,
            Assignment { is_selected: true, .. } => self.budget.shrink_time,
            _ => Duration::ZERO,
        };
        self.end_of_generation().saturating_add(afterwards).saturating_sub(now)
    }

    fn turns_of(&self, assignment: &Assignment) -> usize {
        let turns = self.turns.get(&assignment.symptom);
        turns.and_then(|it| it.get(&assignment.task)).copied().unwrap_or(0)
    }

    fn needs_restart(&self, assignment: &Assignment) -> bool {
        assignment.has_crash && self.budget.shares_crashes
    }

    fn is_one_of_many(&self, assignment: &Assignment, is_over: bool) -> bool {
        // Probes have different causes, and short jobs lose nothing by sharing a restart.
        let is_short = assignment.may_be_minimal || assignment.task != Task::Shrink;
        let is_exempt = assignment.can_wait || (is_short && self.needs_restart(assignment));
        let is_alike =
            |it: &&Assignment| it.symptom == assignment.symptom && it.pool() == assignment.pool();
        let most = assignment.most_alike()[usize::from(is_over)];
        !is_exempt && self.busy.iter().filter(is_alike).count() >= most
    }

    fn yields_to_generation(&self, assignment: &Assignment) -> bool {
        match assignment.task {
            _ if assignment.can_wait => true,
            _ if assignment.is_begun || !self.budget.shares_crashes => false,
            Task::TakeOutCrash => self.turns_of(assignment) >= TURNS_WITH_A_CRASH,
            _ => !assignment.is_urgent && self.turns_of(assignment) > 0,
        }
    }

    /// How many traces may run at once.
    fn lanes(&self) -> usize {
        let shrinking = self.busy.iter().filter(|it| it.is_urgent && it.pool() == QUICK).count();
        let is_behind = shrinking >= QUICK[0] / 2 && self.scripts.is_empty();
        self.budget.lanes.div_ceil(if is_behind { SHARE_WHILE_BEHIND } else { 1 })
    }

    fn has_room_for(&self, assignment: &Assignment, now: Duration) -> bool {
        let (left, is_over) = (self.time_left(assignment, now), self.last_trace_begun.is_some());
        let needs_proof =
            assignment.is_slow && assignment.task == Task::Shrink && !assignment.may_be_minimal;
        if left <= self.budget.time_for_proof * u32::from(needs_proof)
            || self.is_one_of_many(assignment, is_over)
            || (!is_over && self.yields_to_generation(assignment))
        {
            return false;
        }
        if self.needs_restart(assignment) {
            // A crash holds up every lane, so these wait for all that could change the verdict,
            // and then run side by side.
            let is_worth_it = assignment.is_urgent || assignment.task == Task::Repeat;
            let is_their_turn = self.traces_running == 0
                && self.busy.iter().all(|it| it.has_crash || !it.is_urgent);
            return is_over && is_their_turn && is_worth_it && left > TIME_FOR_A_CRASH;
        }
        let most = assignment.pool()[usize::from(is_over)];
        let is_beside = |it: &&Assignment| {
            it.pool() == assignment.pool() && it.has_crash == assignment.has_crash
        };
        self.busy.iter().filter(is_beside).count() < most
    }

    /// The round of crashes comes first, since it would have to wait for any trace before it.
    fn next_trace(&mut self, now: Duration) -> Option<Job> {
        let is_time_up = now >= self.end_of_generation() && self.scripts.is_empty();
        if self.last_trace_begun.is_some() || (self.traces_running >= self.lanes() && !is_time_up) {
            return None;
        }
        let index = self.budget.limits.place(self.generated);
        let fraction = self.budget.limits.fraction(now, self.end_of_generation(), index);
        let fraction = if self.is_at_plateau { 1.0 } else { fraction };
        let has_crash = self.scripts.last().is_some_and(|it| it.1 > 0);
        let shared = if has_crash || fraction >= 1.0 { 0 } else { self.shared_crashes(fraction) };
        if let Some((place, crashes)) = self.scripts.pop_if(|_| shared == 0) {
            self.last_script_begun = now;
            self.crash_traces += u64::from(crashes > 0);
            return Some(Job::Script {
                place,
                round: if crashes > 0 { self.first_round } else { 0 },
            });
        }
        if fraction >= 1.0 {
            self.last_trace_begun = Some(now);
            // This comes last, when the provider has room and its timing shows.
            return self.budget.measures_behaviour.then_some(Job::MeasureBehaviour);
        }
        let own = !self.budget.shares_crashes;
        let is_load = self.is_load_due(index, fraction, shared);
        let is_busy = |it: &&(u64, Duration)| now < it.1 + LONGEST_TURN || shared > 0;
        if is_load && !own && self.loads_running.iter().filter(is_busy).count() >= LOADS_AT_ONCE {
            return None;
        }
        self.generated += 1;
        self.crash_traces += u64::from(shared > 0);
        if is_load {
            let (number, own_crash) = self.next_load(index, shared);
            (self.loads, self.crash_loads) =
                (self.loads + 1, self.crash_loads + u64::from(shared > 0));
            self.loads_running.push((index, now));
            return Some(Job::Load {
                index,
                fraction,
                number,
                crashes: shared.max(own_crash.into()),
            });
        }
        let extra = if own {
            Extra::of_own_broker(index, self.budget.crashes)
        } else {
            Extra::of(index, shared)
        };
        Some(Job::Generate { index, fraction, extra })
    }

    /// The number that [`Job::Load`] gives it, and whether it has a crash that it does not share.
    fn next_load(&self, index: u64, shared: u64) -> (u64, bool) {
        let Budget { loads, limits, crashes, shares_crashes, .. } = self.budget;
        if shares_crashes {
            let alike = if shared > 0 { self.crash_loads } else { self.loads - self.crash_loads };
            return (limits.place(alike), false);
        }
        let all = if loads == Loads::Some { loads_before(index) } else { limits.place(self.loads) };
        let crashed = if crashes > 0 { all / OWN_CRASH_EVERY_LOADS } else { 0 };
        let has_crash = crashes > 0 && all % OWN_CRASH_EVERY_LOADS == OWN_CRASH_EVERY_LOADS - 1;
        (if has_crash { crashed } else { all - crashed }, has_crash)
    }

    /// `shared` is how many crashes the next trace is to share.
    fn is_load_due(&self, index: u64, fraction: f64, shared: u64) -> bool {
        let Budget { loads, limits, shares_crashes, .. } = self.budget;
        if loads != Loads::Some {
            return loads == Loads::Only;
        }
        if shared > 0 {
            return self.crash_traces % self.round_size() == self.round_size() - 1 && index > 0;
        }
        if !shares_crashes || limits.time() == Duration::MAX {
            return loads_before(index + 1) > loads_before(index);
        }
        let all = limits.time().div_duration_f64(TIME_FOR_A_LOAD).ceil() as u64;
        let rounds = all.div_ceil(LOADS_IN_A_ROUND);
        let rounds_due = (fraction * rounds as f64 + 1.0 - ROUND_OF_LOADS_AT) as u64;
        self.loads - self.crash_loads < all * rounds_due / rounds.max(1)
    }

    /// How many traces share a round of crashes.
    fn round_size(&self) -> u64 {
        let Budget { lanes, limits, loads, .. } = self.budget;
        (if loads == Loads::Only { 1 } else { lanes as u64 }).min(limits.traces() / 2)
    }

    /// Rounds of two crashes are spread evenly, and the first opens the run.
    fn shared_crashes(&self, fraction: f64) -> u64 {
        let Budget { crashes, shares_crashes, .. } = self.budget;
        let (rounds, size) = (crashes.div_ceil(2), self.round_size());
        let due = rounds.min((fraction * rounds as f64) as u64 + 1) * size;
        match shares_crashes && self.crash_traces < due {
            true => (crashes - 2 * (self.crash_traces / size)).min(2),
            false => 0,
        }
    }
}

/// In a run that is not measured in real time.
fn loads_before(index: u64) -> u64 {
    let [often, seldom] = LOAD_EVERY;
    let first = (index / often).min(LOADS_IN_A_ROUND);
    first + (index - first * often) / seldom
}

impl Extra {
    fn of(index: u64, crashes: u64) -> Self {
        match crashes {
            0 if index % BACKLOG_EVERY == 150 => Self::Backlog,
            0 => Self::Nothing,
            _ => Self::Crashes(crashes),
        }
    }

    pub fn of_own_broker(index: u64, most_crashes: u64) -> Self {
        let has_crashes = index % OWN_CRASH_EVERY == 5;
        Self::of(index, most_crashes.min(1 + index / OWN_CRASH_EVERY % 2) * u64::from(has_crashes))
    }
}

#[cfg(test)]
mod tests;
