//! Default runs and shrinking against a real broker.

use crate::{median, timed};
use jms_model::coverage::holds;
use jms_model::vocabulary::Call;
use jmscheck::*;
use jmscheck_tests::{list_of, saved};
use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// How often a default run should exercise each rule.
const OFTEN: u64 = 10;

/// How many failures are shrunk, one at a time.
const SHRINKS: usize = 20;

fn start(provider: &str) -> (Box<dyn Provider>, Options) {
    let file = ProviderFile::find(provider).expect("a provider");
    let mut options = Options::default();
    options.assumptions = file.assumptions();
    (file.start(&|_| {}).expect("the provider starts"), options)
}

pub fn default_run(name: &str, seed: u64) {
    let (began, first_finding) = (Instant::now(), OnceLock::new());
    let (provider, mut options) = start(name);
    options.seed = seed;
    let report = verify_with_progress(&*provider, &options, &|progress| {
        if matches!(progress, Progress::Found(_)) {
            first_finding.get_or_init(|| began.elapsed());
        }
    });
    // A rule that the provider breaks, or cannot be tested for, has no count to reach.
    let counted = [Status::Passed, Status::Inconclusive, Status::NotExercised];
    let rules: Vec<_> = report.rules.iter().filter(|it| counted.contains(&it.status)).collect();
    let rare: Vec<_> = rules.iter().filter(|it| it.exercised < OFTEN).collect();
    println!(
        "broker {name}, seed {seed}: {} traces, {} steps, {} crashes, {:.0} s with its start; first \
         finding after {:.1?}; {} of {} unbroken rules exercised {OFTEN} times, but not {:?}",
        report.traces,
        report.steps,
        report.crashes,
        began.elapsed().as_secs_f64(),
        first_finding.get(),
        rules.len() - rare.len(),
        rules.len(),
        rare.iter().map(|it| format!("{} {}", it.id, it.exercised)).collect::<Vec<_>>()
    );
}

/// How many of the listed defects that replay are reported by a run that is not given the list.
/// Entries with one reason are one defect.
pub fn known_defects(name: &str, seed: u64) {
    let list = ExpectedFailures::read(list_of(name)).expect("a list");
    let replaying = || list.iter().filter(|it| !it.race);
    for scenarios in [true, false] {
        let (provider, mut options) = start(name);
        (options.seed, options.scenarios) = (seed, scenarios);
        let report = verify(&*provider, &options);
        let mut missed = BTreeSet::from_iter(replaying().map(|it| &it.reason));
        let all = missed.len();
        let unlisted = report.findings.iter().filter(|it| list.excuse_for(it).is_none());
        let unlisted = Vec::from_iter(unlisted.filter(|it| it.attribution != Attribution::Open));
        for entry in replaying() {
            // Another trace of a defect can show that it needs less than the list says.
            let is_wider = |it: &&Finding| {
                it.level == entry.level
                    && entry.symptoms.contains(&it.symptom)
                    && holds(entry.trigger, it.trigger)
            };
            let alone = ExpectedFailures::from_iter([entry.clone()]);
            if report.defects.iter().any(|it| it.id == entry.id())
                || report.findings.iter().any(|it| alone.excuse_for(it).is_some())
                || unlisted.iter().any(is_wider)
            {
                missed.remove(&entry.reason);
            }
        }
        println!(
            "known defects of {name}, seed {seed}, {} probes and {} traces in {:.0} s: {} of {all}; \
             missed {missed:?}",
            report.probes,
            report.traces,
            report.seconds,
            all - missed.len()
        );
    }
}

/// Shrinks a run's first failures that need no deadline, cut or crash.
pub fn shrinking(name: &str) {
    let (provider, mut options) = start(name);
    (options.seed, options.traces, options.crashes) = (1, Some(400), Some(0));
    options.shrink_time = Duration::ZERO;
    let found = Mutex::new(Vec::new());
    verify_with_progress(&*provider, &options, &|progress| {
        let Progress::Found(finding) = progress else { return };
        let is_cut = finding.evidence.steps.iter().any(|it| matches!(it.call, Call::Cut { .. }));
        if !is_cut && !finding.assumptions.iter().any(|it| it == "loss_deadline") {
            found.lock().expect("no panic").push(saved(&finding.evidence));
        }
    });

    options.shrink_time = Duration::from_secs(60);
    let shrink = |file: TraceFile| {
        let (report, seconds) = timed(|| replay_and_shrink(&*provider, &[file], &options));
        report.ok()?.findings.iter().any(|it| it.minimal).then_some(seconds)
    };
    let files = found.into_inner().expect("no panic").into_iter().take(SHRINKS);
    let tried: Vec<_> = files.map(shrink).collect();
    let seconds: Vec<_> = tried.iter().flatten().copied().collect();
    println!(
        "shrinking on {name}: {} of {} failures came back and became minimal, {} of them within \
         10 s; the median took {:.1} s, and the slowest {:.1} s",
        seconds.len(),
        tried.len(),
        seconds.iter().filter(|&&it| it < 10.0).count(),
        median(seconds.clone()),
        seconds.iter().copied().fold(0.0, f64::max)
    );
}
