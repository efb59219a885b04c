//! Which job comes next. This reads no clock and makes no call, so a test can ask it anything.

mod inquiries;
mod traces;

pub use inquiries::{Assignment, Task};
pub use traces::Extra;

use super::options::Limits;
use inquiries::{Busy, Kind, MOST_AT_ONCE};
use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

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
    /// The backlogs and floods whose place has come.
    extras_due: VecDeque<Extra>,
    /// The index of each that is running, and when it began.
    loads_running: Vec<(u64, Duration)>,
    last_trace_begun: Option<Duration>,
    is_at_plateau: bool,
    traces_running: usize,
    busy: Vec<Busy>,
    /// How many cases of each kind have begun with each task.
    turns: HashMap<Kind, HashMap<Task, usize>>,
}

impl Budget {
    /// One worker makes a run repeat exactly, and is enough where nothing waits.
    pub fn workers(&self) -> usize {
        match self.shares_crashes {
            true => self.lanes + MOST_AT_ONCE,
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
            extras_due: VecDeque::new(),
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
        let queue = self.in_order(assignments.filter(|_| !is_stopped));
        // The end of generation makes room for more.
        let job = (self.next_inquiry(&queue, now))
            .or_else(|| self.next_trace(now))
            .or_else(|| self.next_inquiry(&queue, now));
        match &job {
            Some(Job::LookInto(assignment)) => self.begin_inquiry(assignment, now),
            Some(_) => self.traces_running += 1,
            None => {}
        }
        let is_idle = self.traces_running == 0 && self.busy.is_empty();
        job.map_or(if is_idle { Next::Done } else { Next::Wait }, Next::Do)
    }

    pub fn finish(&mut self, job: &Job) {
        match job {
            Job::LookInto(assignment) => {
                self.busy.retain(|it| it.assignment.case != assignment.case)
            }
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
}

#[cfg(test)]
mod tests;
