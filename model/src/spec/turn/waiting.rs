//! JMS bounds no latency (L-04), so what is late is suspected first, and proven by a longer wait.

use super::*;
use std::time::Duration;

impl Turn<'_> {
    pub fn deadline(&self) -> Duration {
        self.context.assumptions.loss_deadline
    }

    /// Whether a wait this long raises a suspicion.
    pub fn is_overdue(&self, wait: u64) -> bool {
        wait >= millis(self.context.assumptions.delivery_deadline.min(self.deadline()))
    }

    /// Whether a wait this long proves one.
    pub fn is_final(&self, wait: u64) -> bool {
        wait >= millis(self.deadline()) && !self.stalled
    }

    /// Silences add up, except those in which the provider answered no one.
    pub fn added_to(&self, earlier: u64, wait: u64) -> u64 {
        if self.stalled { earlier } else { earlier.saturating_add(wait) }
    }

    pub fn suspect(&mut self, awaited: Awaited, deviation: Deviation) {
        let deviation = self.qualify(Deviation { certainty: Certainty::Overdue, ..deviation });
        self.tell(Effect::Suspecting(awaited, &deviation));
        self.state.clear_suspicion(awaited);
        self.state.suspicions.push((awaited, deviation));
        if let Awaited::Message(_) = awaited {
            self.state.just_suspected.push(awaited);
        }
    }

    /// An event that must come has not, in a wait this long.
    pub fn late(&mut self, awaited: Awaited, deviation: Deviation, wait: u64) {
        if self.is_overdue(wait) {
            self.suspect_or_prove(awaited, deviation.after_waiting(wait), wait);
        }
    }

    /// What should have been so since that time is not. Nothing says how soon a close frees what
    /// it held (L-37).
    pub fn still_wrong(&mut self, awaited: Awaited, deviation: Deviation, since: u64) {
        if !self.state.is_close_unfinished() {
            self.suspect_or_prove(awaited, deviation, self.state.now.saturating_sub(since));
        }
    }

    fn suspect_or_prove(&mut self, awaited: Awaited, deviation: Deviation, wait: u64) {
        if self.is_final(wait) {
            self.state.clear_suspicion(awaited);
            self.report_and_end(deviation);
        } else {
            self.suspect(awaited, deviation);
        }
    }
}
