//! One report of a comparison, with what was replayed on its provider since.

use super::link::Link;
use crate::report::terminal::count;
use crate::report::trial::{Failure, Trial, fingerprint};
use crate::report::{Caveat, Finding, Report};
use crate::{BadFile, Scope};
use jms_model::{Harm, Severity};
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Side {
    pub name: String,
    pub report: Report,
    /// Where the report's page is, if it has one.
    pub folder: Option<PathBuf>,
    /// How many defects the comparison's scope has taken from the report.
    pub out_of_scope: usize,
    /// That of each finding's script, if its trace is at hand.
    fingerprints: Vec<Option<String>>,
    replay: Option<Replay>,
}

#[derive(Debug)]
struct Replay {
    report: Report,
    /// That of the script behind each finding.
    fingerprints: Vec<String>,
    folder: Option<PathBuf>,
}

pub fn read(path: &Path) -> Result<(Report, Option<PathBuf>), BadFile> {
    let report = Report::load(path).or_else(|_| {
        let mut report = Report::load_without_traces(path)?;
        if report.defects.is_empty() {
            report.group();
        }
        Ok(report)
    })?;
    if report.is_unstarted() {
        return Err(BadFile::new(
            path,
            "this run reached no provider, so there is nothing to compare",
        ));
    }
    // The page beside a file of another name is some other report's.
    let folder = match path.is_dir() {
        true => Some(path),
        false => path.parent().filter(|_| path.ends_with("report.json")),
    };
    Ok((report, folder.filter(|it| it.join("report.html").is_file()).map(Path::to_owned)))
}

pub fn heads(first: &str, sides: &[Side]) -> Vec<String> {
    [first.to_owned()].into_iter().chain(sides.iter().map(|it| it.name.clone())).collect()
}

fn fingerprints(report: &Report) -> Vec<Option<String>> {
    let of = |it: &Finding| (!it.evidence.steps.is_empty()).then(|| fingerprint(&it.script()));
    report.findings.iter().map(of).collect()
}

fn failure_of(finding: &Finding) -> Failure {
    let Finding { symptom, shape, harm, level, .. } = finding;
    Failure {
        symptom: symptom.clone(),
        shape: shape.clone(),
        harm: *harm,
        level: *level,
        proven: true,
    }
}

/// A failure that needed a second run got one if the report has a finding of its kind.
fn trial_in(report: &Report, fingerprint: &str) -> Option<Trial> {
    let mut trial = report.trials.get(fingerprint)?.clone();
    for failure in &mut trial.failures {
        failure.proven |= report.findings.iter().any(|it| it.symptom == failure.symptom);
    }
    Some(trial)
}

impl Side {
    pub fn new(name: String, report: Report, folder: Option<PathBuf>) -> Self {
        let fingerprints = fingerprints(&report);
        Self { name, report, folder, out_of_scope: 0, fingerprints, replay: None }
    }

    pub fn narrow(&mut self, scope: &Scope) {
        let report = &mut self.report;
        // A run that kept to the scope found all that it did from within.
        if scope.left_out().is_subset(report.scope.left_out()) {
            return;
        }
        // Where the cause is not known, what else the trace had may be innocent.
        let is_in = |it: &Finding| scope.admits(it.trigger) || !it.has_measured_trigger();
        report.findings.retain(is_in);
        report.behaviours.retain(|it| scope.admits(it.needs()));
        let (before, findings) = (report.defects.len(), &report.findings);
        report
            .defects
            .retain(|defect| findings.iter().any(|it| it.defect.as_ref() == Some(&defect.id)));
        self.out_of_scope += before - report.defects.len();
        self.fingerprints = fingerprints(report);
    }

    pub fn take_replay(&mut self, mut report: Report) {
        let name = |it: &Finding| it.trace.to_string_lossy().into_owned();
        let fingerprints = report.findings.iter().map(name).collect();
        (report.launch, report.java) = (self.report.launch.clone(), self.report.java.clone());
        self.replay = Some(Replay { report, fingerprints, folder: None });
    }

    pub fn save_replay(&mut self, folder: &Path) -> Result<(), BadFile> {
        let Some(replay) = &mut self.replay else { return Ok(()) };
        replay.report.save(folder)?;
        replay.folder = Some(folder.to_owned());
        Ok(())
    }

    pub fn replay_showed(&self, harm: Harm) -> bool {
        let mut findings = self.replay.iter().flat_map(|it| &it.report.findings);
        findings.any(|it| it.harm == harm && it.level == Severity::Violation)
    }

    /// The findings of the run whose script this is.
    pub fn findings_with(&self, fingerprint: &str) -> impl Iterator<Item = &Finding> {
        let all = self.report.findings.iter().zip(&self.fingerprints);
        all.filter(move |(_, it)| it.as_deref() == Some(fingerprint)).map(|(finding, _)| finding)
    }

    pub fn replayed(&self, fingerprint: &str) -> Option<Trial> {
        trial_in(&self.replay.as_ref()?.report, fingerprint)
    }

    /// All that is known of the script on this provider.
    pub fn trial(&self, fingerprint: &str) -> Option<Trial> {
        let failures: Vec<_> = self.findings_with(fingerprint).map(failure_of).collect();
        let found = (!failures.is_empty()).then_some(Trial { whole: false, failures });
        let all = [found, trial_in(&self.report, fingerprint), self.replayed(fingerprint)];
        all.into_iter().flatten().reduce(|mut all, one| {
            all.absorb(one);
            all
        })
    }

    pub fn link_to(&self, defect: &str) -> Option<Link> {
        let file = self.folder.as_ref()?.join("report.html");
        Some(Link { label: self.name.clone(), file, defect: Some(defect.to_owned()) })
    }

    /// The recording of the script's failure in the replay.
    pub fn link_to_replay(&self, fingerprint: &str) -> Option<Link> {
        let replay = self.replay.as_ref()?;
        let place = replay.fingerprints.iter().position(|it| it == fingerprint)?;
        let file = replay.folder.as_ref()?.join(&replay.report.findings[place].trace);
        Some(Link { label: format!("{}, replayed", self.name), file, defect: None })
    }

    pub fn caveats(&self) -> Option<String> {
        let caveats =
            self.report.caveats().into_iter().filter(|it| !matches!(it, Caveat::Scoped(_)));
        let mut clauses: Vec<_> = caveats.map(|it| it.to_string()).collect();
        let is_loose = |it: &&Finding| it.defect.is_none() && it.level == Severity::Violation;
        let loose = self.report.findings.iter().filter(is_loose).count() as u64;
        clauses.extend(
            (loose > 0).then(|| format!("{} went uncompared", count(loose, "other failure"))),
        );
        (!clauses.is_empty()).then(|| format!("On {}: {}.", self.name, clauses.join("; ")))
    }
}
