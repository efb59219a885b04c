//! The main job: generate, run, judge, shrink, report.

mod cases;
pub mod hunt;
mod options;
mod schedule;
mod shard;
mod shrinkers;

pub use options::Options;
pub use shard::{BadShard, Shard};

use crate::evidence::has_crash;
use crate::generate::Scout;
use crate::profile::{self, Behaviour};
use crate::report::{Doubt, Finding, Report, Tally};
use crate::run::{Bench, Patience, Recording};
use cases::{Cases, is_proven_violation};
use jms_harness::{Provider, Reference, Trouble};
use jms_model::Trace;
use jms_model::relation::{Breach, Certainty};
use jms_specs::Rules;
use options::Limits;
use schedule::{Extra, Schedule};
use shrinkers::{CREW, Duty};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

/// News of a run in progress.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A trace has ended. `fraction` is how much of the run's time or traces is spent.
    Ran { traces: u64, fraction: f64 },
    /// No more traces will begin, and this many failures are still to be shrunk.
    Shrinking { left: usize },
    /// A new kind of violation is proven. Shrinking may yet name a more specific rule for it.
    Found(&'a Finding),
    /// A failure is down to a trace from which no call can go.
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
    let scenarios = jms_specs::SCENARIOS.iter().filter(|_| options.scenarios);
    let scenarios = scenarios.map(|file| file.text.parse().expect("a test parses every scenario"));
    let run = |bench: &Bench, stage: &Bench| {
        let scout = (!bench.has_virtual_clock()).then(|| Scout::new(stage));
        let limits = options.limits(bench.has_virtual_clock());
        // A real broker is crashed only when many lanes can share the restart.
        let suits = |it: &Trace| bench.has_virtual_clock() || !has_crash(&it.steps);
        let campaign = Campaign {
            bench,
            options,
            progress,
            scenarios: scenarios.filter(suits).collect(),
            limits,
            schedule: Schedule::new(bench, scout, options, limits),
            began: Instant::now(),
            last_trace_begun: OnceLock::new(),
            last_trace_ended: OnceLock::new(),
            traces_begun: AtomicU64::new(0),
            scenarios_begun: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            knowledge: Mutex::default(),
        };
        campaign.run();
        campaign.report()
    };
    Bench::with(provider, &options.assumptions, |bench| {
        let understudy = Reference::default().with_version(bench.identity.jms);
        Bench::with(&understudy, &Default::default(), |stage| run(bench, stage))
    })
}

struct Campaign<'a> {
    bench: &'a Bench<'a>,
    options: &'a Options,
    progress: &'a (dyn Fn(Progress) + Sync),
    scenarios: Vec<Trace>,
    limits: Limits,
    schedule: Schedule<'a>,
    began: Instant,
    last_trace_begun: OnceLock<Instant>,
    last_trace_ended: OnceLock<Instant>,
    traces_begun: AtomicU64,
    scenarios_begun: AtomicUsize,
    has_failed: AtomicBool,
    knowledge: Mutex<Knowledge>,
}

#[derive(Default)]
struct Knowledge {
    tally: Tally,
    cases: Cases,
    behaviours: Vec<Behaviour>,
    /// The provider is gone, so there is no point in going on.
    aborted: bool,
}

impl Campaign<'_> {
    fn knowledge(&self) -> MutexGuard<'_, Knowledge> {
        self.knowledge.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self) {
        let waiting_is_free = self.bench.has_virtual_clock();
        let lane = || {
            while self.run_next_trace() {
                // With one lane and no clock, a seed decides the whole run.
                while waiting_is_free && self.shrink_next(Duty::Anything) {}
            }
            if self.last_trace_begun.set(Instant::now()).is_ok() {
                self.measure_behaviour();
            }
        };
        std::thread::scope(|scope| {
            let crew = CREW.into_iter().flat_map(|(duty, count)| std::iter::repeat_n(duty, count));
            for duty in crew.filter(|_| !waiting_is_free) {
                scope.spawn(move || self.shrink_until_done(duty));
            }
            let lanes: Vec<_> =
                (0..self.options.lanes(self.bench)).map(|_| scope.spawn(lane)).collect();
            let panics: Vec<_> = lanes.into_iter().filter_map(|lane| lane.join().err()).collect();
            self.knowledge().tally.crashes = self.bench.gate.crashes();
            self.last_trace_ended.get_or_init(Instant::now);
            if let Some(panic) = panics.into_iter().next() {
                std::panic::resume_unwind(panic);
            }
            (self.progress)(Progress::Shrinking { left: self.knowledge().cases.unshrunk() });
        });
    }

    /// This comes last, when the provider has room and its timing shows.
    fn measure_behaviour(&self) {
        if self.options.only == Rules::all() && !self.is_cut_short() {
            let behaviours = profile::measure(self.bench);
            self.knowledge().behaviours = behaviours;
        }
    }

    fn run_next_trace(&self) -> bool {
        let begun = self.traces_begun.fetch_add(1, Relaxed);
        let index = self.options.shard.map_or(begun, |shard| shard.place(begun));
        let fraction = self.limits.fraction(self.began.elapsed(), index);
        if fraction >= 1.0 || self.is_cut_short() {
            return false;
        }
        let is_known = |breach: &Breach| self.knowledge().cases.position(breach).is_some();
        let cutoff = || self.cutoff();
        let extra = self.schedule.claim_extra(index, fraction);
        // Scenarios take the turns of plain plans.
        let next_scenario = || self.scenarios.get(self.scenarios_begun.fetch_add(1, Relaxed));
        let scenario = (extra == Extra::Nothing).then(next_scenario).flatten();
        let known = self.knowledge().cases.to_avoid(begun);
        let wanted = self.options.only - self.knowledge().tally.unsupported;
        let plan = scenario
            .is_none()
            .then(|| self.schedule.plan((index, fraction), extra, &known, wanted));
        let crashes = plan.as_ref().map_or(0, |plan| plan.crashes);
        let recording = self.bench.record_with_crashes(Patience::Normal, crashes, |run| {
            let mut run = run.knowing(&is_known).dispensable().until(&cutoff);
            for step in scenario.iter().flat_map(|it| &it.steps) {
                run.perform(step.call.clone());
            }
            if let Some(plan) = plan {
                plan.carry_out(&mut run, &known, || self.began.elapsed() > self.limits.time());
            }
            run.drain();
            run
        });
        self.announce(&recording);
        self.schedule.credit(recording.judgement.exercised);
        let traces = self.learn(&recording);
        (self.progress)(Progress::Ran { traces, fraction });
        true
    }

    /// When a timed run drops its stragglers. It waits for them while they could change its verdict.
    fn cutoff(&self) -> Option<Instant> {
        let end = self.limits.time().checked_add(self.options.shrink_time);
        self.began.checked_add(end.filter(|_| self.has_failed.load(Relaxed))?)
    }

    fn announce(&self, recording: &Recording) {
        let wanted = |breach: &&Breach| !breach.rules().is_disjoint(self.options.only);
        for breach in recording.judgement.breaches.iter().filter(wanted) {
            if is_proven_violation(breach) && self.knowledge().cases.position(breach).is_none() {
                self.has_failed.fetch_or(!self.options.expected.foresees(breach), Relaxed);
                let trace = self.bench.trace(recording.steps.clone());
                let finding = Finding::new(&breach.clone().without_circumstances(), trace);
                (self.progress)(Progress::Found(&finding));
            }
        }
    }

    /// Gives the number of traces so far.
    fn learn(&self, recording: &Recording) -> u64 {
        let Knowledge { tally, cases, aborted, .. } = &mut *self.knowledge();
        let trace = || self.bench.trace(recording.steps.clone());
        tally.count(&recording.judgement);
        tally.unfinished += u64::from(recording.cut_off);
        for breach in &recording.judgement.breaches {
            let wanted = !breach.rules().is_disjoint(self.options.only);
            if breach.certainty != Certainty::Overdue {
                cases.note(self.bench, recording, breach, wanted);
            } else if !cases.note_repeat(breach) && wanted {
                tally.doubt(Doubt::suspicion(breach, trace()));
            }
        }
        if let Some(reason) = &recording.judgement.undecided {
            tally.doubt(Doubt::undecided(reason, trace()));
        }
        if let Some(trouble) = recording.trouble.as_ref().filter(|_| !*aborted) {
            *aborted = !matches!(trouble, Trouble::LaneLost(_));
            tally.doubt(Doubt::trouble(trouble, trace()));
        }
        tally.traces()
    }

    fn is_cut_short(&self) -> bool {
        self.options.is_interrupted() || self.knowledge().aborted
    }

    fn report(self) -> Report {
        let Knowledge { mut tally, cases, behaviours, .. } =
            self.knowledge.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (findings, doubts) = cases.conclude(self.bench);
        tally.drop_doubts_settled_by(&findings);
        findings.into_iter().for_each(|finding| tally.find(finding));
        doubts.into_iter().for_each(|doubt| tally.doubt(doubt));
        tally.masked = cases.masked();
        tally.seed = Some(self.options.seed);
        let mut report = tally.report(&self.bench.identity, self.options);
        report.behaviours = behaviours;
        report.seconds = self.began.elapsed().as_secs_f64();
        report.shrink_seconds =
            self.last_trace_begun.get().map_or(0.0, |then| then.elapsed().as_secs_f64());
        report
    }
}
