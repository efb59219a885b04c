//! A report's folder: `report.json`, its other renderings, and the traces that it points to.

use super::{Doubt, FORMAT, Finding, Report, Tally, former, html, junit, markdown};
use crate::Options;
use crate::files::{BadFile, read, read_json, write};
use crate::saved::read_trace;
use jms_harness::Identity;
use jms_model::Trace;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const REPORT: &str = "report.json";
const HTML: &str = "report.html";
const JUNIT: &str = "junit.xml";
const MARKDOWN: &str = "summary.md";
const FINDINGS: &str = "findings";
const DOUBTS: &str = "doubts";
/// Where an earlier report waits until a new one is whole.
const PREVIOUS: &str = "previous";

const NOT_FINISHED: &str = "the run did not get as far as its report";

const MOST_MIB: u64 = 64;

const FOREIGN: &str =
    "jmscheck did not write this file, and will not replace it; choose another folder";

/// As much of an earlier report as shows that it is one, and which traces it wrote.
#[derive(Deserialize)]
struct Earlier {
    #[serde(rename = "format")]
    _format: u64,
    /// Empty in the report of a run that has yet to end.
    provider: String,
    findings: Vec<Saved>,
    doubts: Vec<Saved>,
}

#[derive(Deserialize)]
struct Saved {
    trace: Option<PathBuf>,
    reproducer: Option<PathBuf>,
    junit_test: Option<PathBuf>,
    bug_report: Option<PathBuf>,
}

fn locate(folder_or_report: &Path) -> PathBuf {
    match folder_or_report.is_dir() {
        true => folder_or_report.join(REPORT),
        false => folder_or_report.to_owned(),
    }
}

/// Whether a report could have put a trace there.
fn is_own(trace: &Path) -> bool {
    [FINDINGS, DOUBTS].map(|it| Some(Path::new(it))).contains(&trace.parent())
}

/// What `recognise` makes of the file, if it exists. One that it does not know is someone else's.
fn replaceable<T>(
    path: &Path,
    recognise: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, BadFile> {
    if path.symlink_metadata().is_err() {
        return Ok(None);
    }
    let known = read(path, MOST_MIB).ok().and_then(|text| recognise(&text));
    known.map(Some).ok_or_else(|| BadFile::new(path, FOREIGN))
}

/// Fails if the file is someone else's. Only its start is read, since a page can be of any size.
pub(super) fn claim_page(path: &Path) -> Result<(), BadFile> {
    let mut start = [0; html::MARK.len()];
    let is_page = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == html::MARK.as_bytes();
    match is_page || path.symlink_metadata().is_err() {
        true => Ok(()),
        false => Err(BadFile::new(path, FOREIGN)),
    }
}

/// The files of the report that is in the folder, relative to it. Fails if one is someone else's.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, BadFile> {
    claim_page(&folder.join(HTML))?;
    replaceable(&folder.join(JUNIT), |text| text.find(junit::MARK))?;
    replaceable(&folder.join(MARKDOWN), |text| text.starts_with(markdown::MARK).then_some(()))?;
    let saved =
        earlier(folder)?.into_iter().flat_map(|it| it.findings.into_iter().chain(it.doubts));
    let files =
        saved.flat_map(|it| [it.trace, it.reproducer, it.junit_test, it.bug_report]).flatten();
    let mut files: Vec<_> = files.filter(|file| is_own(file)).collect();
    files.extend([HTML, JUNIT, MARKDOWN, REPORT].map(PathBuf::from));
    Ok(files)
}

fn earlier(folder: &Path) -> Result<Option<Earlier>, BadFile> {
    replaceable(&folder.join(REPORT), |text| serde_json::from_str(text).ok())
}

fn create(folder: &Path) -> Result<(), BadFile> {
    std::fs::create_dir_all(folder)
        .map_err(|error| BadFile::new(folder, format!("cannot create this folder: {error}")))
}

/// Moves the folder's report out of the way, so that it cannot pass for that of a later run.
fn set_aside(folder: &Path) -> Result<(), BadFile> {
    let (files, aside) = (files_in(folder)?, folder.join(PREVIOUS));
    if earlier(folder)?.is_none() || Report::is_pending(folder) {
        return Ok(());
    }
    discard(&aside)?;
    for file in files.iter().filter(|it| folder.join(it).exists()) {
        let target = aside.join(file);
        target.parent().map_or(Ok(()), create)?;
        std::fs::rename(folder.join(file), &target).map_err(|it| BadFile::new(&target, it))?;
    }
    Ok(())
}

/// Removes the report that was set aside, and nothing that the user has put beside it.
fn discard(aside: &Path) -> Result<(), BadFile> {
    files_in(aside)?.iter().for_each(|file| _ = std::fs::remove_file(aside.join(file)));
    [FINDINGS, DOUBTS].iter().for_each(|it| _ = std::fs::remove_dir(aside.join(it)));
    _ = std::fs::remove_dir(aside);
    Ok(())
}

impl Report {
    /// Makes the folder say that a run is under way, and fails now if [`save`](Self::save) would
    /// fail later. An earlier report moves to `previous` there, until a new one is saved.
    pub fn prepare(folder: &Path) -> Result<(), BadFile> {
        Self::save_failure(folder, NOT_FINISHED)
    }

    /// Likewise, to say why a run could not start.
    pub fn save_failure(folder: &Path, reason: &str) -> Result<(), BadFile> {
        create(folder)?;
        set_aside(folder)?;
        let mut tally = Tally::default();
        tally.doubt(Doubt::new(reason.to_owned(), Trace::default()));
        let options = Options { only: Default::default(), ..Options::default() };
        let nobody = Identity::new("", "no provider was reached", Default::default());
        Self { complete: false, ..tally.report(&nobody, &options) }.write(folder)
    }

    /// Whether the folder has been [prepared](Self::prepare), and no report saved in it since.
    pub fn is_pending(folder: &Path) -> bool {
        earlier(folder).is_ok_and(|it| it.is_some_and(|it| it.provider.is_empty()))
    }

    pub(super) fn is_unstarted(&self) -> bool {
        self.provider.is_empty() && !self.complete
    }

    /// Fails if saving a report in the folder would remove one of the files.
    pub fn spare(folder: &Path, files: &[PathBuf]) -> Result<(), BadFile> {
        let in_place = |folder: PathBuf| {
            let files = files_in(&folder).unwrap_or_default().into_iter();
            files.filter_map(move |it| folder.join(it).canonicalize().ok())
        };
        let doomed: Vec<_> =
            [folder.to_owned(), folder.join(PREVIOUS)].into_iter().flat_map(in_place).collect();
        let is_doomed =
            |it: &&PathBuf| locate(it).canonicalize().is_ok_and(|it| doomed.contains(&it));
        files.iter().find(is_doomed).map_or(Ok(()), |file| {
            let (folder, other) = (folder.display(), folder.join("again"));
            let problem = format!(
                "a new report in {folder} would replace the one that this belongs to; choose \
                 another folder, such as {}",
                other.display()
            );
            Err(BadFile::new(file, problem))
        })
    }

    /// Writes `report.json`, `report.html`, `junit.xml`, `summary.md`, the traces, and each finding's
    /// reproducers and bug report to the folder, in place of an earlier report's.
    /// No other file there is removed or overwritten.
    pub fn save(&mut self, folder: &Path) -> Result<(), BadFile> {
        self.write(folder)?;
        if self.is_unstarted() { Ok(()) } else { discard(&folder.join(PREVIOUS)) }
    }

    fn write(&mut self, folder: &Path) -> Result<(), BadFile> {
        create(folder)?;
        let mut stale = files_in(folder)?;
        stale.retain(|file| is_own(file));
        let mut counts = BTreeMap::<String, u32>::new();
        let mut save = |stem: String, trace: &Trace| loop {
            let count = counts.entry(stem.clone()).or_default();
            *count += 1;
            let path = PathBuf::from(format!("{stem}-{count}.toml"));
            let is_free =
                |it: PathBuf| stale.contains(&it) || folder.join(it).symlink_metadata().is_err();
            if ["toml", "java", "md"].map(|it| path.with_extension(it)).into_iter().all(is_free) {
                stale.retain(|other| *other != path);
                return write(&folder.join(&path), &trace.to_string()).map(|()| path);
            }
        };
        for finding in &mut self.findings {
            finding.trace = save(format!("{FINDINGS}/{}", finding.rule), &finding.evidence)?;
        }
        for doubt in &mut self.doubts {
            let saved = Some(&doubt.evidence).filter(|trace| !trace.steps.is_empty());
            doubt.trace = saved.map(|trace| save(format!("{DOUBTS}/doubt"), trace)).transpose()?;
        }
        self.group();
        for index in 0..self.findings.len() {
            self.findings[index] =
                self.save_beside_trace(&self.findings[index], folder, &mut stale)?;
        }
        let json =
            serde_json::to_string_pretty(self).map_err(|error| BadFile::new(folder, error))?;
        let xml = self.junit().map_err(|error| BadFile::new(folder, error))?;
        for (name, text) in [(REPORT, json + "\n"), (JUNIT, xml), (MARKDOWN, self.markdown())] {
            write(&folder.join(name), &text)?;
        }
        write(
            &folder.join(HTML),
            &self.html(folder).map_err(|error| BadFile::new(folder, error))?,
        )?;
        for path in stale {
            // The user may have moved it, to keep it.
            let _ = std::fs::remove_file(folder.join(path));
        }
        Ok(())
    }

    /// Writes the finding's reproducers and bug report, and gives it with their paths. Those are
    /// then no longer stale.
    fn save_beside_trace(
        &self,
        finding: &Finding,
        folder: &Path,
        stale: &mut Vec<PathBuf>,
    ) -> Result<Finding, BadFile> {
        let [java, markdown] = ["java", "md"].map(|it| finding.trace.with_extension(it));
        let name = java.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let source = self.reproducer(finding, &name);
        let report = self.bug_report(finding, source.as_deref().map(|source| (&*name, source)));
        let mut save = |path: PathBuf, text: Option<String>| {
            let is_free = stale.contains(&path) || folder.join(&path).symlink_metadata().is_err();
            let Some(text) = text.filter(|_| is_free) else { return Ok(None) };
            stale.retain(|it| *it != path);
            write(&folder.join(&path), &text).map(|()| Some(path))
        };
        let test = java.with_file_name(format!("{}.java", self.test_class(finding)));
        Ok(Finding {
            junit_test: save(test, self.junit_test(finding))?,
            reproducer: save(java, source)?,
            bug_report: save(markdown, Some(report))?,
            ..finding.clone()
        })
    }

    pub(super) fn load_without_traces(path: &Path) -> Result<Self, BadFile> {
        let path = locate(path);
        let mut json: serde_json::Value = read_json(&path, "report", FORMAT, MOST_MIB)?;
        if json["format"].as_u64().is_some_and(|it| it < FORMAT.into()) {
            former::migrate(&mut json);
        }
        serde_json::from_value(json)
            .map_err(|it| BadFile::new(&path, format!("not a report: {it}")))
    }

    /// Reads a saved report with its traces, given its folder or its `report.json`.
    pub fn load(path: &Path) -> Result<Self, BadFile> {
        let (mut report, path) = (Self::load_without_traces(path)?, locate(path));
        let evidence = |trace: &Path| match is_own(trace) {
            true => read_trace(&path.with_file_name(trace)),
            false => Err(BadFile::new(
                &path,
                format!("the trace {trace:?} is not in the report's folder"),
            )),
        };
        for finding in &mut report.findings {
            finding.evidence = evidence(&finding.trace)?;
        }
        for doubt in &mut report.doubts {
            doubt.evidence = doubt.trace.as_deref().map(evidence).transpose()?.unwrap_or_default();
        }
        if report.format < FORMAT {
            report.complete_from_traces();
        }
        Ok(report)
    }
}
