//! Which trace comes next: a script, a generated trace or a load, with a crash or without.

use super::{Budget, Job, Loads, Policy};
use crate::generate::Flood;
use std::time::Duration;

/// While many failures are being shrunk, more traces would only add to them. So generation makes do
/// with one lane in this many.
const SHARE_WHILE_BEHIND: usize = 4;

/// So many traces have one backlog, and each kind of flood twice. These come early, since they are
/// slow, and what they find takes long to prove.
const PERIOD: u64 = 2000;
const BACKLOG_AT: u64 = 150;
const FLOODS_FROM: u64 = 97;
const FLOOD_EVERY: usize = 3;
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

/// What a generated trace has beyond its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Nothing,
    Backlog,
    Flood(Flood),
    Crashes(u64),
}

impl Policy {
    /// How many traces may run at once.
    /// A round of crashes gets them all, or it would fall apart into several.
    fn lanes(&self, is_for_round: bool) -> usize {
        let is_behind = self.is_behind() && self.scripts.is_empty() && !is_for_round;
        self.budget.lanes.div_ceil(if is_behind { SHARE_WHILE_BEHIND } else { 1 })
    }

    /// The round of crashes comes first, since it would have to wait for any trace before it.
    pub(super) fn next_trace(&mut self, now: Duration) -> Option<Job> {
        if self.last_trace_begun.is_some() {
            return None;
        }
        let index = self.budget.limits.place(self.generated);
        let fraction = self.budget.limits.fraction(now, self.end_of_generation(), index);
        let fraction = if self.is_at_plateau { 1.0 } else { fraction };
        let has_crash = self.scripts.last().is_some_and(|it| it.1 > 0);
        let shared = if has_crash || fraction >= 1.0 { 0 } else { self.shared_crashes(fraction) };
        let is_time_up = now >= self.end_of_generation() && self.scripts.is_empty();
        if self.traces_running >= self.lanes(shared > 0) && !is_time_up {
            return None;
        }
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
        // A load or a round of crashes only puts these off.
        self.extras_due.extend(Extra::at(index).filter(|_| !own));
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
        let extra = match shared {
            _ if own => Extra::of_own_broker(index, self.budget.crashes),
            0 => self.extras_due.pop_front().unwrap_or(Extra::Nothing),
            _ => Extra::Crashes(shared),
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
            return self.round_of(self.crash_traces + 1) > self.round_of(self.crash_traces)
                && index > 0;
        }
        if !shares_crashes || limits.time() == Duration::MAX {
            return loads_before(index + 1) > loads_before(index);
        }
        let all = limits.time().div_duration_f64(TIME_FOR_A_LOAD).ceil() as u64;
        let rounds = all.div_ceil(LOADS_IN_A_ROUND);
        let rounds_due = (fraction * rounds as f64 + 1.0 - ROUND_OF_LOADS_AT) as u64;
        self.loads - self.crash_loads < all * rounds_due / rounds.max(1)
    }

    /// The round of the trace that comes after so many others with a crash. Any but the first
    /// leaves some lanes to the traces that it has to wait for, and to those that fill that time.
    fn round_of(&self, traces: u64) -> u64 {
        let Budget { lanes, limits, loads, .. } = self.budget;
        let first = (if loads == Loads::Only { 1 } else { lanes as u64 }).min(limits.traces() / 2);
        let later = first - first / SHARE_WHILE_BEHIND as u64;
        traces
            .checked_sub(first)
            .map_or(0, |it| it.checked_div(later).map_or(u64::MAX, |it| it + 1))
    }

    /// Rounds of two crashes are spread evenly, and the first opens the run.
    fn shared_crashes(&self, fraction: f64) -> u64 {
        let Budget { crashes, shares_crashes, .. } = self.budget;
        let (rounds, round) = (crashes.div_ceil(2), self.round_of(self.crash_traces));
        let due = rounds.min((fraction * rounds as f64) as u64 + 1);
        if shares_crashes && round < due { (crashes - 2 * round).min(2) } else { 0 }
    }
}

/// In a run that is not measured in real time.
fn loads_before(index: u64) -> u64 {
    let [often, seldom] = LOAD_EVERY;
    let first = (index / often).min(LOADS_IN_A_ROUND);
    first + (index - first * often) / seldom
}

impl Extra {
    /// The backlog or flood that has this place.
    fn at(index: u64) -> Option<Self> {
        let mut floods = (FLOODS_FROM..).step_by(FLOOD_EVERY).take(2 * Flood::KINDS);
        match index % PERIOD {
            BACKLOG_AT => Some(Self::Backlog),
            place => floods.position(|it| it == place).map(|it| Self::Flood(Flood::nth(it))),
        }
    }

    pub fn of_own_broker(index: u64, most_crashes: u64) -> Self {
        let has_crashes = index % OWN_CRASH_EVERY == 5;
        match most_crashes.min(1 + index / OWN_CRASH_EVERY % 2) * u64::from(has_crashes) {
            0 => Self::at(index).unwrap_or(Self::Nothing),
            crashes => Self::Crashes(crashes),
        }
    }
}
