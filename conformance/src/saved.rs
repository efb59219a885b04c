//! Saved traces: judging them as recorded, and running them again.

use crate::Options;
use crate::evidence::Evidence;
use crate::files::{BadFile, read};
use crate::report::{Doubt, Finding, Report, Tally, TracePage};
use crate::run::{Bench, Patience, Recording};
use crate::shrink::shrink;
use jms_harness::{Identity, Provider};
use jms_model::relation::{Breach, Certainty, Misuse};
use jms_model::{Judge, Reproduction, Trace};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use walkdir::{DirEntry, WalkDir};

/// A trace, and the file that it came from.
#[derive(Clone, Debug)]
pub struct TraceFile {
    path: PathBuf,
    trace: Trace,
}

const MOST_MIB: u64 = 16;

pub(crate) fn read_trace(path: &Path) -> Result<Trace, BadFile> {
    read(path, MOST_MIB)?.parse().map_err(|error| BadFile::new(path, error))
}

/// The `.toml` files in the folder and below it, in order. There must be one, so that a wrong path
/// is no pass.
pub(crate) fn traces_in(folder: &Path) -> Result<Vec<PathBuf>, BadFile> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
        let path = entry.map_err(|error| BadFile::new(folder, error))?.into_path();
        if path.is_file() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        return Err(BadFile::new(folder, "this folder has no .toml file"));
    }
    Ok(paths)
}

impl TraceFile {
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BadFile> {
        let path = path.as_ref().to_owned();
        Ok(Self { trace: read_trace(&path)?, path })
    }

    /// Reads one trace, or every `.toml` file in a folder and below it.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>, BadFile> {
        let path = path.as_ref();
        let paths = if path.is_dir() { traces_in(path)? } else { vec![path.to_owned()] };
        paths.iter().map(Self::read).collect()
    }

    /// Writes a page that steps through the trace. It replaces no file but another such page.
    pub fn save_page(&self, path: &Path) -> Result<(), BadFile> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let page = TracePage::new(name, &self.trace);
        page.map_err(|(index, problem)| self.at_step(index, problem))?.save(path)
    }

    /// A trace that has no file. Its steps are numbered as if they were its lines.
    pub(crate) fn unsaved(mut trace: Trace) -> Self {
        trace.lines = (1..=trace.steps.len()).collect();
        Self { path: PathBuf::new(), trace }
    }

    fn at_step(&self, index: usize, problem: impl std::fmt::Display) -> BadFile {
        BadFile::new(&self.path, format!("line {}: {problem}", self.trace.lines[index]))
    }

    fn finding(&self, breach: &Breach, evidence: Trace) -> Finding {
        Finding { trace: self.path.clone(), ..Finding::new(breach, evidence) }
    }

    fn doubt(&self, doubt: Doubt) -> Doubt {
        Doubt { trace: Some(self.path.clone()), ..doubt }
    }

    /// Whether the step is wrong in itself, and not because of what a provider answered earlier.
    fn is_mistake(&self, index: usize, misuse: &Misuse) -> bool {
        let earlier = &self.trace.steps[..index];
        match misuse {
            // Every call that creates something spells its name as a word.
            Misuse::Unknown(name) => earlier
                .iter()
                .all(|step| !step.call.to_string().split([' ', ':']).any(|word| word == name)),
            Misuse::NameTaken(_) => true,
            _ => false,
        }
    }
}

/// Judges recorded outcomes, with no provider. Each trace brings its own assumptions.
pub fn judge(files: &[TraceFile], options: &Options) -> Result<Report, BadFile> {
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
    providers.sort_unstable();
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
) -> Result<Report, BadFile> {
    replay_all(provider, files, options, false)
}

/// Like [`replay`], and shrinks each failure.
pub fn replay_and_shrink(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
) -> Result<Report, BadFile> {
    replay_all(provider, files, options, true)
}

fn replay_all(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
    shrinks: bool,
) -> Result<Report, BadFile> {
    Bench::with(provider, &options.assumptions, |bench| {
        let (began, mut tally) = (Instant::now(), Tally::default());
        for file in files.iter().take_while(|_| !options.is_interrupted()) {
            let crashes_before = bench.gate.crashes();
            let (recording, skipped) = run(bench, file)?;
            tally.crashes += bench.gate.crashes() - crashes_before;
            let trace = bench.trace(recording.steps.clone());
            tally.count(&recording.judgement);
            for breach in &recording.judgement.breaches {
                let evidence = Evidence::new(&recording, breach);
                match confirm(bench, file, &evidence, options, shrinks)? {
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
fn run(bench: &Bench, file: &TraceFile) -> Result<(Recording, Option<BadFile>), BadFile> {
    let mut skipped = Vec::new();
    let recording = bench.record(Patience::Normal, |mut run| {
        for (index, step) in file.trace.steps.iter().enumerate() {
            skipped.extend(
                run.admits(&step.call)
                    .err()
                    .filter(|_| !run.is_over())
                    .map(|misuse| (index, misuse)),
            );
            run.foresee(&step.call, file.trace.steps.get(index + 1).map(|next| &next.call));
            run.perform(step.call.clone());
        }
        if file.trace.drain {
            run.drain();
        }
        run
    });
    match skipped.iter().find(|(index, misuse)| file.is_mistake(*index, misuse)) {
        Some((index, misuse)) => Err(file.at_step(*index, misuse)),
        None => {
            Ok((recording, skipped.first().map(|(index, misuse)| file.at_step(*index, misuse))))
        }
    }
}

fn confirm(
    bench: &Bench,
    file: &TraceFile,
    evidence: &Evidence,
    options: &Options,
    shrinks: bool,
) -> Result<Option<Finding>, BadFile> {
    let breach = &evidence.breach;
    let mut trace = bench.trace(evidence.steps.clone());
    match breach.certainty {
        Certainty::Proven => {}
        Certainty::IfRepeated if Evidence::like(breach, &run(bench, file)?.0).is_some() => {
            trace.reproduced = Some(Reproduction { times: 1, of: 1 });
        }
        _ => return Ok(None),
    }
    let time_left = || if options.is_interrupted() { Duration::ZERO } else { Duration::MAX };
    let shrunk =
        shrinks.then(|| shrink(bench, evidence, &time_left)).filter(|shrunk| shrunk.minimal);
    let Some(shrunk) = shrunk else {
        let thread_dump = evidence.threads.clone();
        return Ok(Some(Finding { thread_dump, ..file.finding(breach, trace) }));
    };
    (trace.steps, trace.reproduced) = (shrunk.evidence.steps, shrunk.reproduced);
    let mut finding = file.finding(&shrunk.evidence.breach, trace);
    finding.note_origin(breach);
    finding.thread_dump = shrunk.evidence.threads;
    Ok(Some(Finding { shrunk_from: Some(evidence.steps.len()), minimal: true, ..finding }))
}
