//! Saved traces: judging them as recorded, and running them again.

use crate::Options;
use crate::evidence::Evidence;
use crate::report::{Doubt, Finding, Report, Tally};
use crate::run::{Bench, Patience, Recording};
use crate::shrink::shrink;
use jms_harness::{Identity, Provider};
use jms_model::relation::{Breach, Certainty, Misuse};
use jms_model::{Judge, Reproduction, Trace, TraceError};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// A trace, and the file that it came from.
#[derive(Clone, Debug)]
pub struct TraceFile {
    path: PathBuf,
    trace: Trace,
}

/// A trace that cannot be read, or that no provider could be judged by.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct BadTrace {
    path: PathBuf,
    problem: String,
}

impl TraceFile {
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BadTrace> {
        let path = path.as_ref().to_owned();
        let text = std::fs::read_to_string(&path).map_err(|error| error.to_string());
        match text.and_then(|text| text.parse().map_err(|error: TraceError| error.to_string())) {
            Ok(trace) => Ok(Self { path, trace }),
            Err(problem) => Err(BadTrace { path, problem }),
        }
    }

    fn at_step(&self, index: usize, problem: impl std::fmt::Display) -> BadTrace {
        BadTrace {
            path: self.path.clone(),
            problem: format!("line {}: {problem}", self.trace.lines[index]),
        }
    }

    fn finding(&self, breach: &Breach, evidence: Trace) -> Finding {
        Finding { trace: self.path.clone(), ..Finding::new(breach, evidence) }
    }

    fn doubt(&self, doubt: Doubt) -> Doubt {
        Doubt { trace: Some(self.path.clone()), ..doubt }
    }

    /// Whether the step is wrong in itself, and not because of what a provider answered earlier.
    fn is_mistake(&self, index: usize, misuse: Misuse) -> bool {
        let earlier = &self.trace.steps[..index];
        match misuse {
            Misuse::Unknown(object) => {
                earlier.iter().all(|step| step.call.creates() != Some(object))
            }
            Misuse::NameTaken(_) | Misuse::SentTwice(_) => true,
            _ => false,
        }
    }
}

/// Judges recorded outcomes, with no provider. Each trace brings its own assumptions.
pub fn judge(files: &[TraceFile], options: &Options) -> Result<Report, BadTrace> {
    let (began, mut tally) = (Instant::now(), Tally::default());
    for file in files {
        let judgement =
            Judge::trace(&file.trace).map_err(|(index, problem)| file.at_step(index, problem))?;
        tally.count(&judgement);
        for breach in &judgement.breaches {
            match breach.certainty {
                Certainty::Proven => tally.find(file.finding(breach, file.trace.clone())),
                _ => tally.doubt(file.doubt(Doubt::suspicion(breach, file.trace.clone()))),
            }
        }
        if let Some(step) = &judgement.undecided {
            tally.doubt(file.doubt(Doubt::undecided(step, file.trace.clone())));
        }
    }
    let mut providers: Vec<_> =
        files.iter().filter_map(|file| file.trace.provider.as_deref()).collect();
    providers.dedup();
    let product =
        if providers.is_empty() { "unnamed provider".to_owned() } else { providers.join(", ") };
    let jms = files.iter().map(|file| file.trace.jms).max().unwrap_or_default();
    let mut report = tally.report(&Identity::new("recorded", product, jms), options);
    report.seconds = began.elapsed().as_secs_f64();
    Ok(report)
}

/// Makes the traces' calls on the provider, and judges what it answers now.
pub fn replay(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
) -> Result<Report, BadTrace> {
    replay_all(provider, files, options, false)
}

/// Like [`replay`], and shrinks each failure.
pub fn replay_and_shrink(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
) -> Result<Report, BadTrace> {
    replay_all(provider, files, options, true)
}

fn replay_all(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
    shrinks: bool,
) -> Result<Report, BadTrace> {
    Bench::with(provider, &options.assumptions, |bench| {
        let (began, mut tally) = (Instant::now(), Tally::default());
        for file in files {
            let (recording, skipped) = run(bench, file)?;
            let trace = bench.trace(recording.steps.clone());
            tally.count(&recording.judgement);
            for breach in &recording.judgement.breaches {
                match confirm(bench, file, &Evidence::new(&recording, breach), shrinks)? {
                    Some(finding) => tally.find(finding),
                    None => tally.doubt(file.doubt(Doubt::suspicion(breach, trace.clone()))),
                }
            }
            let doubts = [
                skipped
                    .map(|step| Doubt::new(format!("a step was skipped: {step}"), trace.clone())),
                recording.judgement.undecided.map(|step| Doubt::undecided(&step, trace.clone())),
                recording.trouble.map(|trouble| Doubt::trouble(&trouble, trace.clone())),
            ];
            doubts.into_iter().flatten().for_each(|doubt| tally.doubt(file.doubt(doubt)));
        }
        let mut report = tally.report(&bench.identity, options);
        report.seconds = began.elapsed().as_secs_f64();
        Ok(report)
    })
}

/// Also gives the first step that had no defined result after what this provider answered.
fn run(bench: &Bench, file: &TraceFile) -> Result<(Recording, Option<BadTrace>), BadTrace> {
    let mut skipped = Vec::new();
    let recording = bench.record(Patience::Normal, |mut run| {
        for (index, step) in file.trace.steps.iter().enumerate() {
            skipped.extend(
                run.admits(&step.call)
                    .err()
                    .filter(|_| !run.is_over())
                    .map(|misuse| (index, misuse)),
            );
            run.perform(step.call.clone());
        }
        if file.trace.drain {
            run.drain();
        }
        run
    });
    match skipped.iter().find(|&&(index, misuse)| file.is_mistake(index, misuse)) {
        Some(&(index, misuse)) => Err(file.at_step(index, misuse)),
        None => {
            Ok((recording, skipped.first().map(|&(index, misuse)| file.at_step(index, misuse))))
        }
    }
}

fn confirm(
    bench: &Bench,
    file: &TraceFile,
    evidence: &Evidence,
    shrinks: bool,
) -> Result<Option<Finding>, BadTrace> {
    let breach = &evidence.breach;
    let mut trace = bench.trace(evidence.steps.clone());
    match breach.certainty {
        Certainty::Proven => {}
        Certainty::IfRepeated if Evidence::like(breach, &run(bench, file)?.0).is_some() => {
            trace.reproduced = Some(Reproduction { times: 1, of: 1 });
        }
        _ => return Ok(None),
    }
    let shrunk =
        shrinks.then(|| shrink(bench, evidence, &|| false)).filter(|shrunk| shrunk.minimal);
    let Some(shrunk) = shrunk else { return Ok(Some(file.finding(breach, trace))) };
    (trace.steps, trace.reproduced) = (shrunk.evidence.steps, Some(shrunk.reproduced));
    let finding = file.finding(&shrunk.evidence.breach, trace);
    Ok(Some(Finding { shrunk_from: Some(evidence.steps.len()), minimal: true, ..finding }))
}
