//! Who shrinks which failure when, so that shrinking neither starves generation nor overruns.

use super::options::DEFAULT_SHRINK_TIME;
use super::{Campaign, Progress};
use crate::evidence::Evidence;
use crate::report::Finding;
use crate::shrink::shrink;
use jms_model::relation::{Breach, Severity};
use std::time::Duration;

/// What a shrinker takes on.
#[derive(Clone, Copy)]
pub enum Duty {
    Anything,
    /// What fails the run, which notes must not crowd out.
    Urgent,
    /// Losses, hangs and late redeliveries, which need long waits and so must begin early.
    Slow,
    /// Anything, once the last trace has begun. Most shrinking is waiting.
    Reserve,
}

/// The shrinkers against a provider that takes real time.
pub const CREW: [(Duty, usize); 4] =
    [(Duty::Anything, 1), (Duty::Urgent, 2), (Duty::Slow, 4), (Duty::Reserve, 12)];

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
        let (until_deadline, quiet) = (self.time_left(), self.is_quiet());
        let suits = |witness: &Evidence| {
            let (breach, list) = (&witness.breach, &self.options.expected);
            let counts = self.counts(breach);
            let on_duty = match duty {
                Duty::Anything => true,
                Duty::Urgent => counts && !list.names(breach),
                Duty::Slow => counts && !list.names(breach) && witness.is_slow(),
                Duty::Reserve => self.last_trace_begun.get().is_some(),
            };
            let left = until_deadline.saturating_sub(self.time_withheld(witness));
            // A crash holds up every lane, so it is spent only on what would fail the run.
            let may_crash = self.bench.has_virtual_clock()
                || (quiet && left > TIME_FOR_A_CRASH && counts && !list.foresees(breach));
            on_duty
                && left > witness.time_to_prove(self.bench)
                && (may_crash || !witness.has_crash())
        };
        let Some((index, witness)) = self.knowledge().cases.take_next(suits) else { return false };

        let withheld = self.time_withheld(&witness);
        let shrunk = shrink(self.bench, &witness, &|| self.time_left().saturating_sub(withheld));
        if shrunk.minimal {
            let trace = self.bench.trace(shrunk.evidence.steps.clone());
            (self.progress)(Progress::Shrunk(&Finding::new(&shrunk.evidence.breach, trace)));
        }
        let mut knowledge = self.knowledge();
        knowledge.cases.shrunk(self.bench, index, shrunk);
        if self.last_trace_ended.get().is_some() {
            (self.progress)(Progress::Shrinking { left: knowledge.cases.unshrunk() });
        }
        true
    }

    /// A run with expected failures has ample time, but only for what could change its verdict.
    fn time_withheld(&self, witness: &Evidence) -> Duration {
        let (breach, list) = (&witness.breach, &self.options.expected);
        match list.iter().next().is_some() && (!self.counts(breach) || list.names(breach)) {
            true => self.options.shrink_time.saturating_sub(DEFAULT_SHRINK_TIME),
            false => Duration::ZERO,
        }
    }

    /// Whether its level fails the run.
    fn counts(&self, breach: &Breach) -> bool {
        self.options.strict || breach.severity == Severity::Violation
    }

    fn time_left(&self) -> Duration {
        match self.last_trace_begun.get() {
            _ if self.is_cut_short() => Duration::ZERO,
            Some(then) => self.options.shrink_time.saturating_sub(then.elapsed()),
            None => (self.limits.time().saturating_sub(self.began.elapsed()))
                .saturating_add(self.options.shrink_time),
        }
    }
}
