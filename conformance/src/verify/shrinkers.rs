//! Who shrinks which failure when, so that shrinking neither starves generation nor overruns.

use super::{Campaign, Progress};
use crate::evidence::Evidence;
use crate::report::Finding;
use crate::shrink::{Budget, shrink};
use jms_model::relation::Severity::Violation;
use std::time::Duration;

/// What a shrinker takes on.
#[derive(Clone, Copy)]
pub enum Duty {
    Anything,
    /// Losses, hangs and late redeliveries, which need long waits and so must begin early.
    Slow,
    /// Anything, once the last trace has begun. Most shrinking is waiting.
    Reserve,
}

/// The shrinkers against a provider that takes real time.
pub const CREW: [(Duty, usize); 3] = [(Duty::Anything, 2), (Duty::Slow, 4), (Duty::Reserve, 10)];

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

    pub(super) fn shrink_next(&self, duty: Duty) -> bool {
        let (left, quiet) = (self.time_left(), self.is_quiet());
        let suits = |witness: &Evidence| {
            let on_duty = match duty {
                Duty::Anything => true,
                Duty::Slow => witness.breach.severity == Violation && witness.is_slow(),
                Duty::Reserve => !self.is_shared(),
            };
            // A crash holds up every lane, so it is spent only on what would fail the run.
            let is_worth_a_crash = || {
                (self.options.strict || witness.breach.severity == Violation)
                    && !self.options.expected.foresees(&witness.breach)
            };
            let may_crash = self.bench.has_virtual_clock()
                || (quiet && left > TIME_FOR_A_CRASH && is_worth_a_crash());
            on_duty
                && left > witness.time_to_prove(self.bench)
                && (may_crash || !witness.has_crash())
        };
        let Some((index, witness)) = self.knowledge().cases.take_next(suits) else { return false };

        let shrunk = shrink(self.bench, &witness, self);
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

impl Budget for Campaign<'_> {
    fn time_left(&self) -> Duration {
        match self.last_trace_begun.get() {
            _ if self.is_cut_short() => Duration::ZERO,
            Some(then) => self.options.shrink_time.saturating_sub(then.elapsed()),
            None => (self.limits.time().saturating_sub(self.began.elapsed()))
                .saturating_add(self.options.shrink_time),
        }
    }

    fn is_shared(&self) -> bool {
        self.last_trace_begun.get().is_none()
    }
}
