//! A report's folder: `report.json`, its other renderings, and the traces that it points to.

use super::{FORMAT, Finding, Report, html, junit, markdown};
use crate::files::{BadFile, read, write};
use crate::saved::read_trace;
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

const MOST_MIB: u64 = 64;

const FOREIGN: &str =
    "jmscheck did not write this file, and will not replace it; choose another folder";

/// What is read before the rest, which a newer format may have changed.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

/// As much of an earlier report as shows that it is one, and which traces it wrote.
#[derive(Deserialize)]
struct Earlier {
    #[serde(rename = "format")]
    _format: u64,
    findings: Vec<Saved>,
    doubts: Vec<Saved>,
}

#[derive(Deserialize)]
struct Saved {
    trace: Option<PathBuf>,
    reproducer: Option<PathBuf>,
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

/// Makes the folder ready, and gives the findings' and doubts' files of the report that is in it.
fn claim(folder: &Path) -> Result<Vec<PathBuf>, BadFile> {
    std::fs::create_dir_all(folder)
        .map_err(|error| BadFile::new(folder, format!("cannot create this folder: {error}")))?;
    claim_page(&folder.join(HTML))?;
    replaceable(&folder.join(JUNIT), |text| text.find(junit::MARK))?;
    replaceable(&folder.join(MARKDOWN), |text| text.starts_with(markdown::MARK).then_some(()))?;
    let earlier =
        replaceable(&folder.join(REPORT), |text| serde_json::from_str::<Earlier>(text).ok())?;
    let saved = earlier.into_iter().flat_map(|it| it.findings.into_iter().chain(it.doubts));
    let files = saved.flat_map(|it| [it.trace, it.reproducer, it.bug_report]).flatten();
    Ok(files.filter(|file| is_own(file)).collect())
}

impl Report {
    /// Creates the folder, and fails now if [`save`](Self::save) would refuse it after a run.
    pub fn prepare(folder: &Path) -> Result<(), BadFile> {
        claim(folder).map(drop)
    }

    /// Writes `report.json`, `report.html`, `junit.xml`, `summary.md`, the traces, and each finding's
    /// reproducer and bug report to the folder, in place of an earlier report's.
    /// No other file there is removed or overwritten.
    pub fn save(&mut self, folder: &Path) -> Result<(), BadFile> {
        let mut stale = claim(folder)?;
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
        for index in 0..self.findings.len() {
            self.findings[index] = self.save_beside_trace(&self.findings[index], folder)?;
            let Finding { reproducer, bug_report, .. } = &self.findings[index];
            stale.retain(|it| ![reproducer, bug_report].contains(&&Some(it.clone())));
        }
        let json =
            serde_json::to_string_pretty(self).map_err(|error| BadFile::new(folder, error))?;
        let xml = self.junit().map_err(|error| BadFile::new(folder, error))?;
        for (name, text) in [(REPORT, json + "\n"), (JUNIT, xml), (MARKDOWN, self.markdown())] {
            write(&folder.join(name), &text)?;
        }
        write(&folder.join(HTML), &self.html().map_err(|error| BadFile::new(folder, error))?)?;
        for path in stale {
            // The user may have moved it, to keep it.
            let _ = std::fs::remove_file(folder.join(path));
        }
        Ok(())
    }

    /// Writes the finding's reproducer and bug report, and gives it with their paths.
    fn save_beside_trace(&self, finding: &Finding, folder: &Path) -> Result<Finding, BadFile> {
        let [java, markdown] = ["java", "md"].map(|it| finding.trace.with_extension(it));
        let name = java.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let source = self.reproducer(finding, &name);
        source.iter().try_for_each(|source| write(&folder.join(&java), source))?;
        let report = self.bug_report(finding, source.as_deref().map(|source| (&*name, source)));
        write(&folder.join(&markdown), &report)?;
        Ok(Finding {
            reproducer: source.map(|_| java),
            bug_report: Some(markdown),
            ..finding.clone()
        })
    }

    pub(super) fn load_without_traces(path: &Path) -> Result<Self, BadFile> {
        let path = locate(path);
        let text = read(&path, MOST_MIB)?;
        let malformed = |error| BadFile::new(&path, format!("not a report: {error}"));
        let Header { format } = serde_json::from_str(&text).map_err(malformed)?;
        if format > FORMAT.into() {
            let problem = format!(
                "this report has format {format}, and this jmscheck reads up to format {FORMAT}"
            );
            return Err(BadFile::new(&path, problem));
        }
        serde_json::from_str(&text).map_err(malformed)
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
        Ok(report)
    }
}
