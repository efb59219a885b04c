//! Whether a list that was recorded with one seeded fault lets another through.

use crate::{Folder, saved};
use jmscheck::*;
use std::sync::atomic::Ordering;

/// About as many as a default run makes on a real broker.
const TRACES: u64 = 1500;

fn options(seed: u64, list: &ExpectedFailures) -> Options {
    let mut options = Options::default();
    (options.seed, options.traces, options.expected) = (seed, Some(TRACES), list.clone());
    options.shrink_time = Options::AMPLE_SHRINK_TIME;
    options
}

/// A fault of reconnecting brings a client that reconnects, which the run has to be told.
fn set_up(faults: &[Fault], mut options: Options) -> (Reference, Options) {
    let provider = Reference::default().with_faults(faults.iter().copied());
    options.assumptions = provider.assumptions();
    (provider, options)
}

fn run(faults: &[Fault], options: Options, progress: &(dyn Fn(Progress) + Sync)) -> Report {
    let (provider, options) = set_up(faults, options);
    verify_with_progress(&provider, &options, progress)
}

fn replay_on(fault: Fault, trace: &Trace) -> Report {
    let (provider, options) = set_up(&[fault], Options::default());
    replay(&provider, &[saved(trace)], &options).expect("a saved trace replays")
}

/// The list that a user would have after `--update-expected` on up to three seeds, who stops at the
/// first run that adds nothing.
pub fn record(fault: Fault, seed: u64) -> ExpectedFailures {
    let (folder, mut list) = (Folder::default(), ExpectedFailures::default());
    for round in 0..3 {
        let report = run(&[fault], options(seed + 100 * round, &list), &|_| {});
        if report.verdict == Verdict::FailsAsExpected {
            break;
        }
        list = ExpectedFailures::update(folder.path().join("known.toml"), &report).expect("a list");
    }
    list
}

/// Whether the second fault changes nothing beside the first: a run that begins with the second's
/// own traces gives the very same report, and the same answers in each proof, with and without it.
pub fn is_masked(pair: [Fault; 2], seconds_list: &ExpectedFailures, seed: u64) -> bool {
    let [without, with] = [&pair[..1], &pair].map(|faults| {
        let mut report = run(faults, options(seed, seconds_list), &|_| {});
        (report.seconds, report.shrink_seconds) = (0.0, 0.0);
        report.provider.clear();
        report.product.clear();
        let proofs = Vec::from_iter(report.findings.iter().map(|it| it.evidence.steps.clone()));
        (serde_json::to_value(&report).expect("a report is JSON"), proofs)
    });
    without == with
}

pub fn stays_green(fault: Fault, list: &ExpectedFailures, seed: u64) -> bool {
    run(&[fault], options(seed, list), &|_| {}).verdict.is_success()
}

/// Whether a run with this fault alone, and nothing listed, fails.
pub fn shows(fault: Fault, seed: u64) -> bool {
    let mut options = options(seed, &ExpectedFailures::default());
    options.shrink_time = std::time::Duration::ZERO;
    run(&[fault], options, &|_| {}).verdict == Verdict::DoesNotConform
}

/// Whether a run with both faults fails, with a trace that fails with the second alone too.
pub fn names_the_second([first, second]: [Fault; 2], list: &ExpectedFailures, seed: u64) -> bool {
    let is_seconds =
        |it: &Finding| replay_on(second, &it.evidence).verdict == Verdict::DoesNotConform;
    let options = options(seed, list);
    let interrupt = options.interrupt.clone();
    let report = run(&[first, second], options, &|progress| match progress {
        // The rest of the run could only add to the report.
        Progress::Shrunk(it)
            if list.excuse_for(it).is_none() && it.level == Severity::Violation =>
        {
            interrupt.fetch_or(is_seconds(it), Ordering::Relaxed);
        }
        _ => {}
    });
    report.failures().any(is_seconds)
}

/// How many defects that fail a run are reported for these faults together.
pub fn defects_of(faults: &[Fault], seed: u64) -> usize {
    let report = run(faults, options(seed, &ExpectedFailures::default()), &|_| {});
    report.defects.iter().filter(|it| it.level == Severity::Violation).count()
}

/// The faults that fail a run by themselves.
pub fn violating() -> Vec<Fault> {
    let all = <Fault as strum::VariantArray>::VARIANTS.iter().copied();
    all.filter(|it| it.target().level() == jms_specs::Level::Must).collect()
}

/// So many different faults, drawn from the violating ones.
pub fn draw(count: usize, seed: u64) -> Vec<Fault> {
    let (mut faults, mut dice) = (violating(), fastrand::Rng::with_seed(seed));
    dice.shuffle(&mut faults);
    faults.split_off(faults.len() - count)
}
