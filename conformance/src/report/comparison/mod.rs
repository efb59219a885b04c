//! Reports side by side.

mod table;

use super::{Finding, Report, Status};
use crate::BadFile;
use jms_model::relation::Severity;
use jms_specs::{Level, Rule};
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use table::{Cell, Table, Tone};

/// A matrix of rules and behaviours, with a column for each report. For two reports, it says what
/// changes from the first to the second. It displays as text for a terminal.
#[derive(Debug)]
pub struct Comparison(Vec<Table>);

struct Column<'a> {
    name: String,
    report: &'a Report,
}

impl Comparison {
    pub fn new(reports: &[Report]) -> Self {
        let name = |index: usize, provider: &str| match reports
            .iter()
            .filter(|it| it.provider == provider)
            .count()
        {
            1 => provider.to_owned(),
            _ => format!("{provider} ({})", index + 1),
        };
        let columns: Vec<_> = (reports.iter().enumerate())
            .map(|(index, report)| Column { name: name(index, &report.provider), report })
            .collect();
        let mut tables = vec![runs(&columns)];
        match &columns[..] {
            [from, to] => tables.extend(changes(from, to)),
            _ => tables.push(matrix(&columns)),
        }
        tables.push(behaviours(&columns));
        Self(tables)
    }

    /// Compares saved reports, each given by its folder or its `report.json`. It needs no traces.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self, BadFile> {
        let reports = paths.iter().map(|path| Report::load_without_traces(path.as_ref()));
        Ok(Self::new(&reports.collect::<Result<Vec<_>, _>>()?))
    }

    pub fn markdown(&self) -> String {
        self.0.iter().map(Table::markdown).collect::<Vec<_>>().join("\n")
    }

    /// One offline page, with no script.
    pub fn html(&self) -> String {
        table::page(&self.0)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Table::text).collect::<Vec<_>>().join("\n"))
    }
}

impl Column<'_> {
    /// A list of expected failures is about someone's build, and not about the provider.
    fn status(&self, rule: Rule) -> Status {
        match self.report.rules.iter().find(|it| it.id == rule).map(|it| it.status) {
            Some(Status::ExpectedFailure) => Status::Failed,
            status => status.unwrap_or(Status::NotExercised),
        }
    }

    fn cell(&self, rule: Rule) -> Cell {
        match self.status(rule) {
            Status::Passed => Cell::toned("passed", Tone::Good),
            Status::Failed if rule.level() == Level::Should => Cell::toned("warning", Tone::Bad),
            Status::Failed => Cell::toned("FAILED", Tone::Bad),
            Status::NotApplicable => Cell::toned("n/a", Tone::Faint),
            other => Cell::toned(other.in_words(), Tone::Faint),
        }
    }

    /// The ways in which the rule is broken.
    fn shapes(&self, rule: Rule) -> BTreeSet<&str> {
        let breaks = |finding: &&Finding| finding.breaks(rule, self.report.strict);
        self.report.findings.iter().filter(breaks).map(|it| &*it.shape).collect()
    }
}

fn heads(before: &[&str], columns: &[Column]) -> Vec<String> {
    before.iter().map(|&it| it.to_owned()).chain(columns.iter().map(|it| it.name.clone())).collect()
}

fn rules<'a>(columns: impl IntoIterator<Item = &'a Column<'a>>) -> BTreeSet<Rule> {
    let results = columns.into_iter().flat_map(|it| &it.report.rules);
    results.map(|it| it.id).filter(|rule| rule.is_judged()).collect()
}

fn runs(columns: &[Column]) -> Table {
    let all = rules(columns);
    let row = |column: &Column| {
        let Report { product, jms, traces, complete, findings, .. } = column.report;
        let with = |status| all.iter().filter(|&&rule| column.status(rule) == status).count();
        let (passed, failed) = (with(Status::Passed), with(Status::Failed));
        let violations =
            findings.iter().filter(|it| it.selected && it.level == Severity::Violation).count();
        let traces = format!("{traces}{}", if *complete { "" } else { " (incomplete)" });
        let figures = [passed, failed, all.len() - passed - failed, violations];
        let words = [column.name.clone(), product.clone(), jms.to_string(), traces];
        words.into_iter().chain(figures.map(|it| it.to_string())).map(Cell::plain).collect()
    };
    let titles =
        ["Provider", "Product", "JMS", "Traces", "Passed", "Failed", "Neither", "Violations"];
    Table {
        title: "Runs".to_owned(),
        about: "Passed, failed and neither count rules. One violation can break several.".into(),
        heads: heads(&titles, &[]),
        rows: columns.iter().map(row).collect(),
    }
}

fn matrix(columns: &[Column]) -> Table {
    let is_kept = |rule: &Rule| {
        let statuses = || columns.iter().map(|it| it.status(*rule));
        statuses().any(|it| it == Status::Passed)
            && statuses().all(|it| matches!(it, Status::Passed | Status::NotApplicable))
    };
    let (kept, others): (Vec<_>, Vec<_>) = rules(columns).into_iter().partition(is_kept);
    let row = |rule: Rule| {
        [Cell::rule(rule)].into_iter().chain(columns.iter().map(|it| it.cell(rule))).collect()
    };
    Table {
        title: "Rules".to_owned(),
        about: format!("The other {} rules passed wherever they apply.", kept.len()),
        heads: heads(&["Rule"], columns),
        rows: others.into_iter().map(row).collect(),
    }
}

fn changes(from: &Column, to: &Column) -> [Table; 4] {
    use Status::{Failed, Passed};
    let table = |title: String, about: &str, belongs: &dyn Fn(Status, Status) -> bool| {
        let cell = |column: &Column, rule| match Vec::from_iter(column.shapes(rule)) {
            shapes if column.status(rule) == Failed => Cell::toned(shapes.join("; "), Tone::Bad),
            _ => column.cell(rule),
        };
        let chosen = rules([from, to]).into_iter();
        let chosen = chosen.filter(|&rule| belongs(from.status(rule), to.status(rule)));
        Table {
            title,
            about: about.to_owned(),
            heads: vec!["Rule".to_owned(), from.name.clone(), to.name.clone()],
            rows: chosen.map(|it| vec![Cell::rule(it), cell(from, it), cell(to, it)]).collect(),
        }
    };
    let chance =
        "A run can miss a rare fault, so replay a finding on the other provider to be sure.";
    [
        table(format!("Lost in moving to {}", to.name), chance, &|a, b| (a, b) == (Passed, Failed)),
        table(format!("Gained in moving to {}", to.name), "", &|a, b| (a, b) == (Failed, Passed)),
        table("Broken by both".to_owned(), "", &|a, b| (a, b) == (Failed, Failed)),
        table("Tested in only one".to_owned(), "", &|a, b| a.is_tested() != b.is_tested()),
    ]
}

fn behaviours(columns: &[Column]) -> Table {
    let mut asked = BTreeSet::new();
    let all = columns.iter().flat_map(|it| &it.report.behaviours).filter(|it| asked.insert(&it.id));
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    for behaviour in all {
        let answer = |column: &Column| {
            let own = column.report.behaviours.iter().find(|it| it.id == behaviour.id);
            match own.and_then(|it| it.answer.clone()) {
                Some(answer) => Cell::plain(answer),
                None => Cell::toned("not measured", Tone::Faint),
            }
        };
        let question = Cell::plain(behaviour.question.clone());
        rows.push([question].into_iter().chain(columns.iter().map(answer)).collect());
    }
    let is_pair = columns.len() == 2;
    rows.retain(|row| !is_pair || row[1] != row[2]);
    Table {
        title: if is_pair { "Behaviours that change" } else { "Behaviours" }.to_owned(),
        about: "The specification leaves these to the provider.".to_owned(),
        heads: heads(&["Behaviour"], columns),
        rows,
    }
}
