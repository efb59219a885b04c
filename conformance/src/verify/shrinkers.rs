//! Who shrinks which failure when, so that shrinking neither starves generation nor overruns.

use super::{Campaign, Progress};
use crate::evidence::Evidence;
use crate::report::Finding;
use crate::shrink::shrink;
use jms_model::relation::Severity::Violation;
use std::time::{Duration, Instant};

/// What a shrinker takes on.
#[derive(Clone, Copy)]
pub enum Duty {
    Anything,
    /// Losses and hangs, which need long waits and so must begin early.
    Slow,
    /// Anything, while the provider has room. Most shrinking is waiting.
    Reserve,
}

/// The shrinkers against a provider that takes real time.
pub const CREW: [(Duty, usize); 3] = [(Duty::Anything, 3), (Duty::Slow, 2), (Duty::Reserve, 16)];

/// A reserve's work shows in the provider's answers after this long.
const BETWEEN_RESERVES: Duration = Duration::from_millis(250);

/// With less time than this, a restart or two would only overrun.
const TIME_FOR_A_CRASH: Duration = Duration::from_secs(10);

impl Campaign<'_> {
    pub(super) fn shrink_until_done(&self, duty: Duty) {
        loop {
            let settled = self.is_quiet();
            match self.shrink_next(duty) {
                false if settled => break,
                false => std::thread::sleep(Duration::from_millis(50)),
                true => {}
            }
        }
    }

    /// No trace is running, and no shrinker but those that crash the broker.
    fn is_quiet(&self) -> bool {
        self.last_trace_ended.get().is_some()
            && !self.knowledge().cases.is_shrinking_without_crash()
    }

    fn shrink_time_left(&self) -> Duration {
        match self.last_trace_begun.get() {
            _ if self.is_cut_short() => Duration::ZERO,
            Some(then) => self.options.shrink_time.saturating_sub(then.elapsed()),
            None => (self.limits.time().saturating_sub(self.began.elapsed()))
                .saturating_add(self.options.shrink_time),
        }
    }

    pub(super) fn shrink_next(&self, duty: Duty) -> bool {
        let (left, quiet) = (self.shrink_time_left(), self.is_quiet());
        let suits = |witness: &Evidence| {
            let on_duty = match duty {
                Duty::Anything => true,
                Duty::Slow => witness.breach.severity == Violation && witness.rests_on_wait(),
                Duty::Reserve => self.bench.watchdog.has_room(),
            };
            // A crash holds up every lane.
            let may_crash = self.bench.has_virtual_clock() || (quiet && left > TIME_FOR_A_CRASH);
            on_duty
                && left > witness.time_to_prove(self.bench)
                && (may_crash || !witness.has_crash())
        };
        let (index, witness) = {
            let mut knowledge = self.knowledge();
            let recent =
                knowledge.last_shrink_begun.is_some_and(|it| it.elapsed() < BETWEEN_RESERVES);
            if recent && matches!(duty, Duty::Reserve) {
                return false;
            }
            let Some(taken) = knowledge.cases.take_next(suits) else { return false };
            knowledge.last_shrink_begun = Some(Instant::now());
            taken
        };

        let shrunk = shrink(self.bench, &witness, &|| self.shrink_time_left());
        if shrunk.minimal {
            let trace = self.bench.trace(shrunk.evidence.steps.clone());
            (self.progress)(Progress::Found(&Finding::new(&shrunk.evidence.breach, trace)));
        }
        let mut knowledge = self.knowledge();
        knowledge.cases.shrunk(self.bench, index, shrunk);
        if self.last_trace_ended.get().is_some() {
            (self.progress)(Progress::Shrinking { left: knowledge.cases.unshrunk() });
        }
        true
    }
}
