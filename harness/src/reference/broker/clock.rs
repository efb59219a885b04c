//! Time and chance, both repeatable.

use std::collections::BTreeSet;

/// Milliseconds since 1970. They pass only while a client waits.
#[derive(Clone, Hash)]
pub struct Clock {
    now: u64,
    /// The future times at which something may happen unasked.
    alarms: BTreeSet<u64>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { now: 1_700_000_000_000, alarms: BTreeSet::new() }
    }
}

impl Clock {
    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn after(&self, wait: u64) -> u64 {
        self.now.saturating_add(wait)
    }

    pub fn set_alarm(&mut self, time: u64) {
        if time > self.now {
            self.alarms.insert(time);
        }
    }

    /// Sets an alarm, and gives its time.
    pub fn alarm_after(&mut self, wait: u64) -> u64 {
        self.set_alarm(self.after(wait));
        self.after(wait)
    }

    /// Moves on to the next alarm or the deadline, unless the deadline has come.
    pub fn advance_towards(&mut self, deadline: u64) -> bool {
        let is_early = self.now < deadline;
        if is_early {
            self.now = self.alarms.first().map_or(deadline, |&alarm| alarm.min(deadline));
            self.alarms.remove(&self.now);
        }
        is_early
    }
}

/// Jitter. Every broker rolls the same series, so the same calls have the same outcomes.
#[derive(Clone)]
pub struct Dice(fastrand::Rng);

impl Default for Dice {
    fn default() -> Self {
        Self(fastrand::Rng::with_seed(1))
    }
}

impl Dice {
    pub fn up_to(&mut self, most: u64) -> u64 {
        self.0.u64(0..=most)
    }

    pub fn one_in(&mut self, tries: u64) -> bool {
        self.0.u64(0..tries) == 0
    }
}
