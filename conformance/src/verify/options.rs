use super::Shard;
use crate::run::Testbed;
use crate::{Corpus, ExpectedFailures, Scope};
use jms_model::Assumptions;
use jms_model::coverage::Feature;
use jms_specs::{Area, Rules};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(50);
pub(super) const DEFAULT_SHRINK_TIME: Duration = Duration::from_secs(12);

/// How to test a provider, and what to hold it to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decides the generated traces.
    pub seed: u64,
    /// No trace is begun after this long. The default is 50 s, or no limit if `traces` is set.
    /// With neither, a provider in this process is let go once coverage has stopped growing.
    pub time: Option<Duration>,
    /// How many traces to run, beside the probes and the listed ones. The default is 20,000 on a virtual clock unless `time` is set, and
    /// otherwise no limit.
    pub traces: Option<u64>,
    /// How long shrinking may go on once the last trace has begun.
    pub shrink_time: Duration,
    /// How many traces run at once. The default is 96, or 1 on a virtual clock.
    pub lanes: Option<usize>,
    /// How many times to crash a broker that can be crashed. The default is twice in each 50 s,
    /// and never if `only` has no FAULT or XA rule. A scope that leaves crashes out overrules it.
    pub crashes: Option<u64>,
    /// The rules to report on.
    pub only: Rules,
    /// Whether to run nothing but loads. Otherwise they get about a fifth of the time.
    pub only_loads: bool,
    /// The features to keep to.
    pub scope: Scope,
    /// Whether warnings and notes fail the run.
    pub strict: bool,
    /// Whether to begin with the probes, the litmus histories, and the model checker's path to each witness.
    pub scenarios: bool,
    /// How many times the listed traces, probes and litmus histories are made, to meet their races.
    pub rounds: u16,
    pub assumptions: Assumptions,
    /// The failures that do not fail the run.
    pub expected: ExpectedFailures,
    /// What earlier runs have covered. [`Report::corpus`](crate::Report::corpus) adds this one's.
    pub corpus: Corpus,
    /// The share of the traces to run. `traces` counts those of all shards.
    pub shard: Option<Shard>,
    /// Setting this ends the run, with an incomplete report, once the traces in progress have ended.
    pub interrupt: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            time: None,
            traces: None,
            shrink_time: DEFAULT_SHRINK_TIME,
            lanes: None,
            crashes: None,
            only: Rules::all(),
            only_loads: false,
            scope: Scope::default(),
            strict: false,
            scenarios: true,
            rounds: 1,
            assumptions: Assumptions::default(),
            expected: ExpectedFailures::default(),
            corpus: Corpus::default(),
            shard: None,
            interrupt: Arc::default(),
        }
    }
}

/// When to stop beginning traces.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    time: Duration,
    traces: u64,
    shard: Option<Shard>,
}

impl Options {
    /// A `shrink_time` for runs with expected failures. A failure that is not traced to its cause
    /// is never excused, and a run takes no more of this time than it needs.
    pub const AMPLE_SHRINK_TIME: Duration = Duration::from_secs(300);

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// Whether the user has not said how long to run.
    pub(super) fn is_unlimited(&self) -> bool {
        self.time.is_none() && self.traces.is_none()
    }

    pub(super) fn limits(&self, takes_real_time: bool) -> Limits {
        let unset = self.is_unlimited();
        let time = self.time.or(unset.then_some(DEFAULT_TIME)).unwrap_or(Duration::MAX);
        let all = if self.only_loads { 200 } else { 20_000 };
        let traces = self.traces.or((unset && !takes_real_time).then_some(all));
        Limits { time, traces: traces.unwrap_or(u64::MAX), shard: self.shard }
    }

    pub(super) fn crashes(&self, limits: Limits) -> u64 {
        if !self.scope.admits(Feature::Crash.into()) {
            return 0;
        }
        let is_used = self.scope.uses().is_some_and(|it| it.contains(Feature::Crash));
        let wanted =
            is_used || self.only.iter().any(|rule| [Area::FAULT, Area::XA].contains(&rule.area()));
        let periods = if limits.time == Duration::MAX {
            1
        } else {
            (limits.time.as_secs() / DEFAULT_TIME.as_secs()).max(1)
        };
        self.crashes.unwrap_or(if wanted { 2 * periods } else { 0 })
    }

    /// Whether a load is in scope, and could break any rule that is asked for.
    pub(super) fn wants_loads(&self) -> bool {
        use Area::*;
        let areas = [QUEUE, TOPIC, DUR, SHARED, ACK, TX, ORDER, FAULT];
        self.scope.admits(Feature::Load.into())
            && (self.only_loads || self.only.iter().any(|rule| areas.contains(&rule.area())))
    }

    pub(super) fn lanes(&self, testbed: &Testbed) -> usize {
        testbed.lanes(self.lanes.unwrap_or(if testbed.is_shared { 96 } else { 1 }).max(1))
    }
}

impl Limits {
    pub fn time(self) -> Duration {
        self.time
    }

    pub fn traces(self) -> u64 {
        self.traces
    }

    /// Where this run's trace with the index comes among the traces of all shards.
    pub fn place(self, index: u64) -> u64 {
        self.shard.map_or(index, |shard| shard.place(index))
    }

    /// How far along generation is, where 1 or more means that it is over.
    pub fn fraction(self, now: Duration, end: Duration, traces: u64) -> f64 {
        if now >= end || traces >= self.traces {
            return 1.0;
        }
        now.div_duration_f64(end).max(traces as f64 / self.traces as f64)
    }
}
