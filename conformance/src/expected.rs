//! The reviewed list of a provider's known failures.

use crate::files::{BadFile, read, write};
use crate::{Doubt, Finding, Kind, Report};
use jms_model::relation::{Breach, Severity};
use jms_model::{TomlError, TomlText};
use jms_specs::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

/// The newest format of the file, and the one that is written.
const FORMAT: u32 = 1;
const MOST_MIB: u64 = 1;

const PREAMBLE: &str = "\
# Known failures, which do not fail a run. Give each a reason, and a link to its ticket.
# `--update-expected` adds entries and never removes one.
";

/// One kind of failure that does not fail a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExpectedFailure {
    pub rule: Rule,
    /// The finding's shape, word for word.
    pub shape: String,
    /// The most serious level that is expected.
    #[serde(default = "violation")]
    pub level: Severity,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub link: String,
    /// What this failure can look like until it is fully shrunk.
    #[serde(default)]
    pub before_shrinking: Vec<Kind>,
}

fn violation() -> Severity {
    Severity::Violation
}

/// A provider's known failures.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectedFailures {
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(default, rename = "failure")]
    entries: Vec<ExpectedFailure>,
}

impl ExpectedFailure {
    fn of(finding: &Finding) -> Self {
        Self {
            rule: finding.rule,
            shape: finding.shape.clone(),
            level: finding.level,
            reason: String::new(),
            link: String::new(),
            before_shrinking: Vec::new(),
        }
    }

    /// An entry under a finding's basis says that the failure needs no special circumstance, so it
    /// covers those that have one. The reverse holds only while shrinking has not ruled it out.
    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        let named =
            self.shape == finding.shape && [finding.rule, finding.basis].contains(&self.rule);
        finding.level <= self.level && (named || (!finding.minimal && self.may_be(&finding.kind())))
    }

    /// Whether what is suspected would be this failure.
    pub(crate) fn explains(&self, doubt: &Doubt) -> bool {
        let (Some(basis), Some(shape), Some(level)) = (doubt.rule, &doubt.shape, doubt.level)
        else {
            return false;
        };
        level <= self.level && self.may_be(&Kind { basis, shape: shape.clone() })
    }

    /// A shape that only adds what came before, such as a cut, may lose that to shrinking.
    fn may_be(&self, kind: &Kind) -> bool {
        let is_like = |basis: Rule, shape: &str| {
            let more = kind.shape.strip_prefix(shape).filter(|_| basis == kind.basis);
            more.is_some_and(|more| more.is_empty() || more.starts_with(" after "))
        };
        is_like(self.rule, &self.shape)
            || self.before_shrinking.iter().any(|known| is_like(known.basis, &known.shape))
    }

    /// The reason and the link.
    pub(crate) fn excuse(&self) -> String {
        let reason = if self.reason.is_empty() { "no reason given" } else { &self.reason };
        format!("{reason} {}", self.link).trim_end().to_owned()
    }

    fn table(&self) -> Table {
        let mut table = Table::new();
        table["rule"] = value(self.rule.id());
        table["shape"] = value(&self.shape);
        if self.level != violation() {
            table["level"] = value(self.level.to_string());
        }
        table["reason"] = value(&self.reason);
        table["link"] = value(&self.link);
        table
    }
}

impl ExpectedFailures {
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BadFile> {
        let path = path.as_ref();
        read(path, MOST_MIB)?.parse().map_err(|error| BadFile::new(path, error))
    }

    pub fn iter(&self) -> impl Iterator<Item = &ExpectedFailure> {
        self.entries.iter()
    }

    /// Whether an entry covers the breach in any circumstance, so that shrinking would not matter.
    pub(crate) fn names(&self, breach: &Breach) -> bool {
        let mut entries = self.iter().filter(|entry| breach.severity <= entry.level);
        entries.any(|entry| entry.rule == breach.basis && entry.shape == breach.shape)
    }

    /// Whether an entry would cover the breach if it were never shrunk.
    pub(crate) fn foresees(&self, breach: &Breach) -> bool {
        self.iter().any(|entry| breach.severity <= entry.level && entry.may_be(&Kind::of(breach)))
    }

    /// Adds what fails the run to the file, which it creates if need be, and gives the new list.
    /// Reasons and comments stay. So does a stale entry, whose failure may only be rare.
    pub fn update(path: impl AsRef<Path>, report: &Report) -> Result<Self, BadFile> {
        let path = path.as_ref();
        let text = match path.exists() {
            true => read(path, MOST_MIB)?,
            false => format!("{PREAMBLE}format = {FORMAT}\n"),
        };
        let mut list: Self = text.parse().map_err(|error| BadFile::new(path, error))?;
        let mut document: DocumentMut = text.parse().map_err(|error| BadFile::new(path, error))?;
        let listed = document.remove("failure").and_then(|it| it.into_array_of_tables().ok());
        let mut tables = listed.unwrap_or_default();
        list.learn(report, &mut tables);
        document["failure"] = Item::ArrayOfTables(tables);
        write(path, &document.to_string())?;
        Ok(list)
    }

    /// `tables` holds the entries as the file spells them.
    fn learn(&mut self, report: &Report, tables: &mut ArrayOfTables) {
        let mut findings: Vec<&Finding> = report.findings.iter().collect();
        // The entries that may cover other findings come first.
        findings.sort_by_key(|it| (!it.minimal, it.rule != it.basis));
        for finding in findings {
            let known = self.entries.iter().position(|entry| entry.covers(finding));
            if known.is_none() {
                if !finding.counts(report.strict) {
                    continue;
                }
                let entry = ExpectedFailure::of(finding);
                tables.push(entry.table());
                self.entries.push(entry);
            }
            let index = known.unwrap_or(self.entries.len() - 1);
            let entry = &mut self.entries[index];
            let news: Vec<Kind> = finding.kinds().filter(|kind| !entry.may_be(kind)).collect();
            if let Some(table) = tables.get_mut(index).filter(|_| !news.is_empty()) {
                entry.before_shrinking.extend(news);
                table["before_shrinking"] = value(one_a_line(&entry.before_shrinking));
            }
        }
    }
}

fn one_a_line(kinds: &[Kind]) -> Array {
    let mut array = Array::new();
    for kind in kinds {
        let table = InlineTable::from_iter([("basis", kind.basis.id()), ("shape", &kind.shape)]);
        array.push_formatted(toml_edit::Value::from(table).decorated("\n  ", ""));
    }
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array
}

impl std::str::FromStr for ExpectedFailures {
    type Err = TomlError;

    fn from_str(text: &str) -> Result<Self, TomlError> {
        TomlText::new(text).parse("list of expected failures", FORMAT)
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
