//! Saved traces: judging them as recorded, and running them again.

use crate::Options;
use crate::evidence::Evidence;
use crate::files::{BadFile, read};
use crate::report::{Attribution, Doubt, Finding, Report, Tally, TracePage};
use crate::run::{Patience, Recording, Testbed, features_of_load};
use crate::verify::{Inquiry, run_files};
use jms_harness::{Identity, Provider, Reference};
use jms_model::vocabulary::{Call, Outcome};
use jms_model::{Certainty, Judge, Misuse, Severity, Trace};
use std::path::{Path, PathBuf};
use std::time::Instant;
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
    pub(crate) fn unsaved(trace: Trace) -> Self {
        Self::named(PathBuf::new(), trace)
    }

    /// Likewise, with a name that its findings keep as their trace.
    pub(crate) fn named(path: PathBuf, mut trace: Trace) -> Self {
        trace.lines = (1..=trace.steps.len()).collect();
        Self { path, trace }
    }

    fn at_step(&self, index: usize, problem: impl std::fmt::Display) -> BadFile {
        BadFile::new(&self.path, format!("line {}: {problem}", self.trace.lines[index]))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The provider that gave the trace's outcomes, unless that was the reference provider.
    pub fn real_provider(&self) -> Option<&str> {
        let reference = Reference::default().identity().name;
        self.trace.provider.as_deref().filter(|it| it.split(' ').next() != Some(&reference))
    }

    /// Refuses a step that is wrong in itself, and not because of what a provider may answer.
    fn check(&self) -> Result<(), BadFile> {
        if self.trace.load.is_some() || Judge::trace(&self.trace).is_ok() {
            return Ok(());
        }
        let mut skipped = Vec::new();
        Testbed::stage(Default::default(), self.trace.assumptions.reconnects, |testbed| {
            testbed.record(Patience::Normal, |mut run| {
                skipped = run.follow(&self.trace);
                run
            })
        });
        let is_mistake = |(index, misuse): &&(usize, Misuse)| {
            let (earlier, call) = (&self.trace.steps[..*index], &self.trace.steps[*index].call);
            match misuse {
                // Every call that creates something spells its name as a word.
                Misuse::Unknown(name) => (earlier.iter())
                    .all(|step| !step.call.to_string().split([' ', ':']).any(|word| word == name)),
                // These names are free again once their last use has ended.
                Misuse::NameTaken(_) => !matches!(call, Call::Begin { .. } | Call::Connect { .. }),
                _ => false,
            }
        };
        skipped.iter().find(is_mistake).map_or(Ok(()), |(index, it)| Err(self.at_step(*index, it)))
    }

    /// Why the recording of this trace is no pass, whatever its other steps showed.
    /// `skipped` is its first step that had no defined result, and `trace` holds the recording.
    pub(crate) fn doubts_about(
        &self,
        recording: &Recording,
        skipped: Option<&(usize, Misuse)>,
        trace: &Trace,
        options: &Options,
    ) -> Vec<Doubt> {
        let judgement = &recording.judgement;
        let has_failed = judgement.breaches.iter().any(|it| {
            it.certainty != Certainty::Overdue
                && (options.strict || it.severity == Severity::Violation)
        });
        let is_open = judgement.breaches.iter().any(|it| it.certainty == Certainty::Overdue);
        let gap = judgement.gaps.iter().find(|it| !matches!(it.outcome, Outcome::Lacking(_)));
        let mut doubts = Vec::from_iter(Doubt::about_ending(recording, || trace.clone()));
        // The steps after a failure may well have no meaning.
        let untested = match (gap, skipped) {
            (Some(gap), _) => Some(format!(
                "step {}, `{}`, could not be made: {}",
                gap.step, gap.call, gap.outcome
            )),
            _ if has_failed || is_open || !doubts.is_empty() => None,
            (_, Some((_, misuse))) if self.trace.load.is_some() => {
                Some(format!("the load was skipped: {misuse}"))
            }
            (_, Some((index, misuse))) => {
                Some(format!("a step was skipped: {}", self.at_step(*index, misuse)))
            }
            _ if recording.ended_early && judgement.steps < self.trace.steps.len() => {
                Some(format!(
                    "the provider's state was unknown after step {}, so the rest went untested",
                    judgement.steps
                ))
            }
            _ => None,
        };
        doubts.extend(untested.map(|reason| Doubt::new(reason, trace.clone())));
        // The user asked for this very trace, so whatever cut it short counts.
        let own = |it| Doubt { trace: Some(self.path.clone()), level: None, ..it };
        doubts.into_iter().map(own).collect()
    }
}

/// Judges recorded outcomes, with no provider. Each trace brings its own assumptions.
pub fn judge(files: &[TraceFile], options: &Options) -> Result<Report, BadFile> {
    let (began, mut tally) = (Instant::now(), Tally::default());
    for file in files {
        let judgement =
            Judge::trace(&file.trace).map_err(|(index, problem)| file.at_step(index, problem))?;
        let (steps, ended_early) =
            (file.trace.steps.clone(), judgement.steps < file.trace.steps.len());
        let recording = Recording { steps, judgement, ended_early, ..Recording::default() };
        tally.count_trace(&recording);
        tally.count(&recording);
        tally.doubt_all(file.doubts_about(&recording, None, &file.trace, options));
        // The steps were cut out of this load's history.
        let load = file.trace.load.as_ref().map(|it| (it.clone(), features_of_load(it)));
        for (mut evidence, occurrences) in Evidence::all_in(&recording) {
            evidence.load.clone_from(&load);
            let (cause, trace) = (evidence.in_reach(), file.path.clone());
            let with_steps = |steps| {
                let mut trace = Trace::new(file.trace.jms, file.trace.assumptions.clone(), steps);
                (trace.provider, trace.reproduced) =
                    (file.trace.provider.clone(), file.trace.reproduced);
                (trace.drain, trace.load) = (file.trace.drain, file.trace.load.clone());
                trace
            };
            if evidence.is_proven() {
                let finding = Finding::new(evidence, &cause, Attribution::Features, with_steps);
                tally.find(Finding { trace, occurrences, ..finding });
            } else {
                let doubt = Doubt::suspicion(&evidence.breach, with_steps(evidence.steps.clone()));
                let (trace, features) = (Some(trace), Some(cause.trigger));
                tally.doubt(Doubt { trace, features, occurrences, ..doubt });
            }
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

/// Makes the traces' calls on the provider, and judges what it answers now. With expected
/// failures, it traces each failure to its cause, which may shrink it.
pub fn replay(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
) -> Result<Report, BadFile> {
    files.iter().try_for_each(TraceFile::check)?;
    let has_list = options.expected.iter().next().is_some();
    let inquiry = if has_list { Inquiry::Attribute } else { Inquiry::Confirm };
    Ok(run_files(provider, files, options, inquiry))
}

/// Like [`replay`], and shrinks each failure.
pub fn replay_and_shrink(
    provider: &dyn Provider,
    files: &[TraceFile],
    options: &Options,
) -> Result<Report, BadFile> {
    files.iter().try_for_each(TraceFile::check)?;
    Ok(run_files(provider, files, options, Inquiry::Shrink))
}
