//! Which traces get crashes, and which a backlog.

use super::{Limits, Options};
use crate::generate::Plan;
use crate::run::Bench;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// One trace in this many has a backlog. The first comes early, since it is slow.
const BACKLOG_EVERY: u64 = 2000;

/// One trace in this many has crashes, if each lane has a broker of its own.
const OWN_CRASH_EVERY: u64 = 12;

/// In this many last seconds, no trace with a long pause is begun.
const LAST_STRETCH: f64 = 15.0;

pub struct Schedule {
    own_brokers: bool,
    time: Duration,
    crashes: u64,
    /// In a round, this many traces share two crashes.
    round_size: u64,
    crash_traces_begun: AtomicU64,
}

impl Schedule {
    pub fn new(bench: &Bench, options: &Options, limits: Limits) -> Self {
        let own_brokers = bench.has_virtual_clock();
        let crashes = if bench.provider.can_crash() { options.crashes(limits) } else { 0 };
        let round_size = (options.lanes(bench) as u64).min(limits.traces() / 2);
        Self {
            own_brokers,
            time: limits.time(),
            crashes,
            round_size,
            crash_traces_begun: AtomicU64::new(0),
        }
    }

    /// `fraction` is how far along the run is. Rounds are spread evenly, and the first opens the run.
    pub fn vary(&self, mut plan: Plan, index: u64, fraction: f64) -> Plan {
        plan.hurried = !self.own_brokers && self.time_left(fraction) < LAST_STRETCH;
        let crashes = match self.own_brokers {
            true if index % OWN_CRASH_EVERY == 5 => {
                self.crashes.min(1 + index / OWN_CRASH_EVERY % 2)
            }
            true => 0,
            false => self.shared_crashes(fraction),
        };
        match crashes {
            0 if index % BACKLOG_EVERY == 150 => plan.with_backlog(),
            // Against a real broker, a short first witness saves most of a shrink.
            0 if !self.own_brokers && index % 2 == 1 => plan.halved(),
            0 => plan,
            _ => plan.with_crashes(crashes as usize),
        }
    }

    fn time_left(&self, fraction: f64) -> f64 {
        self.time.as_secs_f64() * (1.0 - fraction)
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
