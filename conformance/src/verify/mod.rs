//! The main job: generate, run, judge, trace each failure to its cause, report.

mod baseline;
mod campaign;
mod cases;
mod conclusion;
#[cfg(feature = "benchmark")]
pub mod detection;
mod jobs;
mod options;
mod plans;
mod policy;
mod scripts;
mod shard;

pub(crate) use cases::Inquiry;
pub use options::Options;
pub use shard::{BadShard, Shard};

use crate::evidence::crashes_in;
use crate::generate::{Guide, opening_of};
use crate::report::{Finding, Report};
use crate::run::Testbed;
use crate::saved::TraceFile;
use campaign::{Campaign, Work};
use jms_harness::Provider;
use jms_model::Trace;
use jms_specs::Rules;
use options::DEFAULT_SHRINK_TIME;
use plans::Plans;
use policy::{Budget, Loads};
use scripts::{SCENARIO_TRACES, Script, later_rounds, scripts, suits};
use std::time::Duration;

/// How many of the user's own traces are made at once. Few enough that they do not slow each other.
const REPLAY_LANES: usize = 24;

/// News of a run in progress.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A trace has ended. `fraction` is how much of the run's time or traces is spent.
    Ran { traces: u64, fraction: f64 },
    /// No more traces will begin, and this many failures are still to be traced to their causes.
    Shrinking { left: usize },
    /// A violation is proven that no known defect accounts for.
    Found(&'a Finding),
    /// A failure is down to a trace from which no call can go, or a load to its plainest.
    Shrunk(&'a Finding),
}

/// Tests the provider against the specification.
pub fn verify(provider: &dyn Provider, options: &Options) -> Report {
    verify_with_progress(provider, options, &|_| {})
}

pub fn verify_with_progress(
    provider: &dyn Provider,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Report {
    let run = |testbed: &Testbed, stage: &Testbed| {
        let mut limits = options.limits(testbed.is_shared);
        if options.only_loads && !(provider.can_load() && options.wants_loads()) {
            limits = Options { traces: Some(0), ..Options::default() }.limits(testbed.is_shared);
        }
        let budget = Budget {
            limits,
            lanes: options.lanes(testbed),
            crashes: if provider.can_crash() { options.crashes(limits) } else { 0 },
            loads: match provider.can_load() && options.wants_loads() {
                true if options.only_loads => Loads::Only,
                true => Loads::Some,
                false => Loads::None,
            },
            shares_crashes: testbed.is_shared,
            shrink_time: options.shrink_time.min(DEFAULT_SHRINK_TIME),
            urgent_shrink_time: options.shrink_time,
            time_for_proof: testbed.time_for_proof(),
            measures_behaviour: options.only == Rules::all() && !options.only_loads,
            ends_at_plateau: testbed.is_shared
                && provider.is_in_process()
                && options.is_unlimited(),
        };
        if budget.crashes > 0 {
            testbed.allow_revival();
        }
        let mut scripts = scripts(options);
        scripts.retain(|it| limits.traces() > 0 && (budget.crashes > 0 || it.crashes().count == 0));
        // A real broker is crashed only in rounds.
        let is_wanted = |it: &&Trace| {
            options.scenarios
                && (!testbed.is_shared || crashes_in(it).count == 0)
                && suits(it, options)
        };
        let scenarios = SCENARIO_TRACES.iter().filter(is_wanted).collect();
        let of_probe = |it: &Script| {
            let steps = it.trace().steps.iter().filter(|_| it.trace().load.is_none());
            Some(opening_of(steps.map(|it| &it.call))?.into())
        };
        let probes = scripts.iter().filter_map(of_probe).collect();
        scripts.extend(later_rounds(&scripts, options.rounds));
        let plans = Plans {
            seed: options.seed,
            left_out: options.scope.left_out(),
            reconnects: options.assumptions.reconnects,
            guide: Guide::new(
                testbed.is_shared.then_some(stage),
                probes,
                &options.corpus,
                options.shard,
            ),
        };
        let work = Work { scripts, scenarios, plans: Some(plans), inquiry: Inquiry::Attribute };
        Campaign::new(testbed, options, progress, work, budget).run()
    };
    Testbed::with(provider, &options.assumptions, |testbed| {
        let reconnects = options.assumptions.reconnects;
        Testbed::stage(testbed.identity.jms, reconnects, |stage| run(testbed, stage))
    })
}

/// Makes the user's own traces, and nothing else.
pub(crate) fn run_files(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
    inquiry: Inquiry,
) -> Report {
    Testbed::with(provider, &options.assumptions, |testbed| {
        let budget = Budget {
            limits: Options { traces: Some(0), ..Options::default() }.limits(testbed.is_shared),
            lanes: options.lanes(testbed).min(REPLAY_LANES),
            crashes: 0,
            loads: Loads::None,
            shares_crashes: testbed.is_shared,
            shrink_time: Duration::MAX,
            urgent_shrink_time: Duration::MAX,
            time_for_proof: testbed.time_for_proof(),
            measures_behaviour: false,
            ends_at_plateau: false,
        };
        let scripts = files.iter().map(Script::File).collect();
        let work = Work { scripts, scenarios: Vec::new(), plans: None, inquiry };
        Campaign::new(testbed, options, &|_| {}, work, budget).run()
    })
}
