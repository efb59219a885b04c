//! Each rule's status in any number of reports.

use super::side::{Side, heads};
use super::table::{Cell, Table, Tone};
use crate::Scope;
use crate::report::{Report, Status};
use jms_model::Severity;
use jms_specs::{Level, Rule};
use std::collections::BTreeSet;

/// A list of expected failures is about someone's build, and not about the provider.
fn status(side: &Side, rule: Rule) -> Status {
    match side.report.rules.iter().find(|it| it.id == rule).map(|it| it.status) {
        Some(Status::ExpectedFailure) => Status::Failed,
        status => status.unwrap_or(Status::NotExercised),
    }
}

fn cell(side: &Side, rule: Rule) -> Cell {
    match status(side, rule) {
        Status::Passed => Cell::toned("passed", Tone::Good),
        Status::Failed if rule.level() == Level::Should => Cell::toned("warning", Tone::Bad),
        Status::Failed => Cell::toned("FAILED", Tone::Bad),
        Status::NotApplicable => Cell::toned("n/a", Tone::Faint),
        other => Cell::toned(other.in_words(), Tone::Faint),
    }
}

pub fn tables(sides: &[Side], scope: &Scope) -> [Table; 2] {
    let rules = sides.iter().flat_map(|it| &it.report.rules).map(|it| it.id);
    let rules = rules.filter(|it| it.is_judged() && scope.reaches(it.area())).collect();
    [runs(sides, &rules), matrix(sides, &rules)]
}

fn runs(sides: &[Side], rules: &BTreeSet<Rule>) -> Table {
    let row = |side: &Side| {
        let Report { product, jms, traces, complete, findings, .. } = &side.report;
        let with = |wanted| rules.iter().filter(|&&rule| status(side, rule) == wanted).count();
        let (passed, failed) = (with(Status::Passed), with(Status::Failed));
        let violations =
            findings.iter().filter(|it| it.selected && it.level == Severity::Violation).count();
        let traces = format!("{traces}{}", if *complete { "" } else { " (incomplete)" });
        let figures = [passed, failed, rules.len() - passed - failed, violations];
        let words = [side.name.clone(), product.clone(), jms.to_string(), traces];
        words.into_iter().chain(figures.map(|it| it.to_string())).map(Cell::plain).collect()
    };
    let titles =
        ["Provider", "Product", "JMS", "Traces", "Passed", "Failed", "Neither", "Violations"];
    Table::new("Runs", titles.map(String::from), sides.iter().map(row))
        .about("Passed, failed and neither count rules. One violation can break several.")
}

fn matrix(sides: &[Side], rules: &BTreeSet<Rule>) -> Table {
    let is_kept = |rule: &Rule| {
        let statuses = || sides.iter().map(|it| status(it, *rule));
        statuses().any(|it| it == Status::Passed)
            && statuses().all(|it| matches!(it, Status::Passed | Status::NotApplicable))
    };
    let (kept, others): (Vec<_>, Vec<_>) = rules.iter().copied().partition(is_kept);
    let row = |rule: Rule| {
        [Cell::rule(rule)].into_iter().chain(sides.iter().map(|it| cell(it, rule))).collect()
    };
    Table::new("Rules", heads("Rule", sides), others.into_iter().map(row))
        .about(format!("The other {} rules passed wherever they apply.", kept.len()))
}
