//! Which plan each trace follows, and which traces get crashes or a backlog.

use super::{Limits, Options};
use crate::generate::{Move, Plan, Scout};
use crate::run::Bench;
use jms_specs::Rules;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// One trace in this many has a backlog. The first comes early, since it is slow.
const BACKLOG_EVERY: u64 = 2000;

/// One trace in this many has crashes, if each lane has a broker of its own.
const OWN_CRASH_EVERY: u64 = 12;

/// Of the plans that build up state, one in this many is prolonged, if steps take no time.
const PROLONG_EVERY: u64 = 3;

/// In this many last seconds, no trace with a long pause is begun.
const LAST_STRETCH: f64 = 15.0;

/// How many fresh plans are rehearsed for each trace of a provider that takes real time.
const REHEARSALS: u64 = 6;

pub struct Schedule<'a> {
    seed: u64,
    /// Absent for a provider that is as quick as a rehearsal, with a broker in each lane.
    scout: Option<Scout<'a>>,
    time: Duration,
    crashes: u64,
    /// In a round, this many traces share two crashes.
    round_size: u64,
    crash_traces_begun: AtomicU64,
}

/// What a trace has beyond its plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Nothing,
    Backlog,
    Crashes(u64),
}

impl<'a> Schedule<'a> {
    pub fn new(bench: &Bench, scout: Option<Scout<'a>>, options: &Options, limits: Limits) -> Self {
        Self {
            seed: options.seed,
            scout,
            time: limits.time(),
            crashes: if bench.provider.can_crash() { options.crashes(limits) } else { 0 },
            round_size: (options.lanes(bench) as u64).min(limits.traces() / 2),
            crash_traces_begun: AtomicU64::new(0),
        }
    }

    /// `fraction` is how far along the run is. Rounds are spread evenly, and the first opens the run.
    pub fn claim_extra(&self, index: u64, fraction: f64) -> Extra {
        let crashes = match self.scout {
            Some(_) => self.shared_crashes(fraction),
            None if index % OWN_CRASH_EVERY == 5 => {
                self.crashes.min(1 + index / OWN_CRASH_EVERY % 2)
            }
            None => 0,
        };
        match crashes {
            0 if index % BACKLOG_EVERY == 150 => Extra::Backlog,
            0 => Extra::Nothing,
            _ => Extra::Crashes(crashes),
        }
    }

    /// A plan that keeps clear of the `known` findings, and leans to the `wanted` rules.
    pub fn plan(
        &self,
        (index, fraction): (u64, f64),
        extra: Extra,
        known: &[Vec<Move>],
        wanted: Rules,
    ) -> Plan {
        let draw = |index| match extra {
            Extra::Nothing => Plan::draw(self.seed, index),
            Extra::Backlog => Plan::draw(self.seed, index).with_backlog(),
            Extra::Crashes(crashes) => Plan::draw(self.seed, index).with_crashes(crashes as usize),
        };
        // A chosen plan is slower than most, and every lane waits for a crash.
        let Some(scout) = self.scout.as_ref().filter(|_| extra == Extra::Nothing) else {
            let plan = draw(index);
            let gains = extra == Extra::Nothing && plan.builds_up_state();
            return if gains && index % PROLONG_EVERY == 0 { plan.prolonged() } else { plan };
        };
        let candidate = |number: u64| {
            let mut plan = draw(index.wrapping_mul(REHEARSALS).wrapping_add(number));
            plan.hurried = self.time.as_secs_f64() * (1.0 - fraction) < LAST_STRETCH;
            // A short first witness saves most of a shrink.
            if number % 2 == 1 { plan.halved() } else { plan }
        };
        scout.choose((0..REHEARSALS).map(candidate).collect(), known, wanted)
    }

    /// Notes what a trace exercised.
    pub fn credit(&self, exercised: Rules) {
        self.scout.iter().for_each(|scout| scout.credit(exercised));
    }

    fn shared_crashes(&self, fraction: f64) -> u64 {
        let rounds = self.crashes.div_ceil(2);
        let due = rounds.min((fraction * rounds as f64) as u64 + 1) * self.round_size;
        let claim = self
            .crash_traces_begun
            .fetch_update(Relaxed, Relaxed, |begun| (begun < due).then_some(begun + 1));
        claim.map_or(0, |begun| (self.crashes - 2 * (begun / self.round_size)).min(2))
    }
}
