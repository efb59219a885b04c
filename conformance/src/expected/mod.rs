//! The reviewed list of a provider's known defects.

mod baseline;
mod near_miss;
mod update;

use crate::cause::{Cause, handling};
use crate::evidence::Evidence;
use crate::files::{BadFile, behind_links, read};
use crate::report::{Attribution, Finding, Report};
use crate::saved::read_trace;
use baseline::Baseline;
use jms_model::coverage::{Feature, Features, particular};
use jms_model::{Certainty, Harm, Severity, TomlText, Trace};
use jms_specs::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The newest format of the file, and the one that is written.
const FORMAT: u32 = 2;
const MOST_MIB: u64 = 1;

/// A defect that does not fail a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExpectedFailure {
    /// For people, as are `rule`, `reason` and `link`.
    #[serde(default)]
    pub title: String,
    pub rule: Rule,
    /// The most serious level that is expected.
    #[serde(default = "violation")]
    pub level: Severity,
    /// The worst harm that is expected.
    pub harm: Harm,
    /// The features without which it goes away.
    #[schemars(with = "Vec<Feature>")]
    pub trigger: Features,
    /// The keys of the symptoms that were seen with it.
    pub symptoms: Vec<String>,
    /// It does not always replay, and so excuses no failure that does.
    #[serde(default)]
    pub race: bool,
    /// No call can be removed from its trace.
    #[serde(default)]
    pub minimal: bool,
    /// Where its trace is, relative to the list.
    pub trace: PathBuf,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub link: String,
    #[serde(skip)]
    pub evidence: Trace,
}

/// An entry of format 1, which names a symptom and no cause. It excuses nothing.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FormerEntry {
    rule: Rule,
    #[serde(rename = "shape")]
    _shape: String,
    #[serde(rename = "level")]
    _level: Option<Severity>,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    link: String,
    #[serde(default, rename = "before_shrinking")]
    _before_shrinking: Vec<serde_json::Value>,
}

/// What an entry is held to. Beside a particular feature a trigger leaves the handling out, though
/// the failure may need it.
fn with_its_handling(finding: &Finding) -> Cause {
    let mut failure = finding.cause();
    if !particular(failure.trigger).is_empty() {
        failure.trigger |= finding.evidence.features() & handling();
    }
    failure
}

fn violation() -> Severity {
    Severity::Violation
}

/// A provider's known defects.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectedFailures {
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// Where it is kept which probes passed, relative to the list.
    probes: Option<PathBuf>,
    #[serde(skip)]
    baseline: Baseline,
    #[serde(default, rename = "defect")]
    entries: Vec<ExpectedFailure>,
    #[serde(default, rename = "failure")]
    former: Vec<FormerEntry>,
}

impl ExpectedFailure {
    pub(crate) fn cause(&self) -> Cause {
        let Self { trigger, harm, level, race, .. } = *self;
        Cause { trigger, symptoms: self.symptoms.iter().cloned().collect(), harm, level, race }
    }

    /// That of the defect in a report.
    pub fn id(&self) -> String {
        self.cause().id()
    }

    /// Whether a failure in its own trace is this defect.
    pub(crate) fn is_shown_by(&self, failure: &Evidence) -> bool {
        failure.breach.certainty != Certainty::Overdue
            && self.symptoms.contains(&failure.breach.symptom.key())
            && self.cause().may_explain(&failure.in_whole())
    }

    /// `failure` is the finding [with its handling](with_its_handling).
    fn covers(&self, finding: &Finding, mut failure: Cause) -> bool {
        // A race that is won often enough can be shrunk to the end, and is a race all the same.
        let is_flaky = finding.reproduced.is_some_and(|it| it.times < it.of);
        failure.race |= is_flaky && (self.race || failure.harm < Harm::Stall);
        finding.attribution != Attribution::Open && self.cause().explains(&failure)
    }

    /// The reason and the link.
    pub(crate) fn excuse(&self) -> String {
        let reason = if self.reason.is_empty() { "no reason given" } else { &self.reason };
        format!("{reason} {}", self.link).trim_end().to_owned()
    }
}

impl ExpectedFailures {
    /// Reads the list, and the trace of each entry.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BadFile> {
        let path = path.as_ref();
        Self::parse(&read(path, MOST_MIB)?, path)
    }

    fn parse(text: &str, path: &Path) -> Result<Self, BadFile> {
        let parsed = TomlText::new(text).parse("list of expected failures", FORMAT);
        let mut list: Self = parsed.map_err(|error| BadFile::new(path, error))?;
        for (number, entry) in (1..).zip(&mut list.entries) {
            entry.evidence =
                read_trace(&behind_links(path).with_file_name(&entry.trace)).map_err(|error| {
                    let ExpectedFailure { rule, title, .. } = entry;
                    BadFile::new(
                        path,
                        format!("the trace of defect {number} ({rule} {title:?}): {error}"),
                    )
                })?;
        }
        if let Some(probes) = &list.probes {
            let baseline = Baseline::read(&behind_links(path).with_file_name(probes));
            list.baseline =
                baseline.map_err(|error| BadFile::new(path, format!("its `probes`: {error}")))?;
        }
        Ok(list)
    }

    /// As much of a list as the reports that were held to it show.
    pub(crate) fn as_met_by(reports: &[Report]) -> Self {
        let entries = reports.iter().flat_map(|report| {
            let found = report.findings.iter().flat_map(|it| &it.expected);
            found.chain(report.doubts.iter().flat_map(|it| &it.expected)).chain(&report.stale)
        });
        let failures = reports.iter().flat_map(Report::failures);
        let baseline = Baseline::of_passed(failures.filter_map(|it| it.passed_before.clone()));
        Self { baseline, ..entries.cloned().collect() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &ExpectedFailure> {
        self.entries.iter()
    }

    /// The entry that keeps the finding from failing a run, if there is one.
    pub fn excuse_for(&self, finding: &Finding) -> Option<&ExpectedFailure> {
        let failure = with_its_handling(finding);
        let entry = self.iter().find(|it| it.covers(finding, failure.clone()));
        entry.filter(|_| !self.has_regressed(finding))
    }

    /// Whether the probe with this digest passed whenever the list was recorded.
    pub(crate) fn has_passed(&self, probe: &str) -> bool {
        self.baseline.has_passed(probe)
    }

    /// The race that a failure of this probe belongs to, if the probe failed while it was recorded.
    pub(crate) fn race_in(&self, probe: &str, failure: &Evidence) -> Option<&ExpectedFailure> {
        let is_its = |it: &&ExpectedFailure| it.race && it.is_shown_by(failure);
        self.baseline.has_failed(probe).then(|| self.iter().find(is_its))?
    }

    fn has_regressed(&self, finding: &Finding) -> bool {
        finding.passed_before.as_ref().is_some_and(|it| self.has_passed(it))
    }

    /// How many entries are still in format 1. They excuse nothing until they are
    /// [updated](Self::update).
    pub fn unmigrated(&self) -> usize {
        self.former.len()
    }
}

impl FromIterator<ExpectedFailure> for ExpectedFailures {
    fn from_iter<T: IntoIterator<Item = ExpectedFailure>>(entries: T) -> Self {
        let mut list = Self::default();
        for entry in entries {
            if !list.entries.contains(&entry) {
                list.entries.push(entry);
            }
        }
        list
    }
}
