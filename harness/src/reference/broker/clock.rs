//! Time and chance, both repeatable.

/// Milliseconds since 1970. They pass only while a client waits.
pub struct Clock(u64);

impl Default for Clock {
    fn default() -> Self {
        Self(1_700_000_000_000)
    }
}

impl Clock {
    pub fn now(&self) -> u64 {
        self.0
    }

    pub fn after(&self, wait: u64) -> u64 {
        self.0.saturating_add(wait)
    }

    pub fn advance(&mut self, wait: u64) {
        self.0 = self.after(wait);
    }

    pub fn advance_to(&mut self, time: u64) {
        self.0 = self.0.max(time);
    }
}

/// Jitter. Every broker rolls the same series, so the same calls have the same outcomes.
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
