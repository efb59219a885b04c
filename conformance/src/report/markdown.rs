//! The report as Markdown, for a CI job's summary or a pull request.

use super::terminal::plain;
use super::{Defect, Report};

/// What marks a file as jmscheck's own.
pub(super) const MARK: &str = "## jmscheck: ";

/// Text that stays text, also in a table.
pub(super) fn escaped(text: &str) -> String {
    let escape = |it: char| match it {
        _ if it.is_control() => " ".to_owned(),
        _ if r"\`*_[]<>|&#~!$@:".contains(it) => format!("\\{it}"),
        _ => it.to_string(),
    };
    text.chars().map(escape).collect()
}

/// No text can end an indented block early, as it can a fenced one.
pub(super) fn block(text: &str) -> String {
    text.split_terminator(['\n', '\r']).map(|line| format!("    {line}\n")).collect()
}

fn row(defect: &Defect, report: &Report) -> String {
    let Defect { id, rule, level, harm, title, .. } = defect;
    let findings = report.findings.iter().filter(|it| it.defect.as_ref() == Some(id));
    let entry = findings.flat_map(|it| &it.expected).next().filter(|_| defect.expected);
    let expected = entry.map_or("no".to_owned(), |it| escaped(&it.excuse()));
    format!("| {} | {level} | {harm} | {rule} | {} | {expected} |\n", escaped(id), escaped(title))
}

impl Report {
    pub(super) fn markdown(&self) -> String {
        let mut parts = vec![
            format!("{MARK}{}\n", escaped(&self.provider)),
            format!("**{}**\n", escaped(&plain(self.conclusion())).replace("\\:", ":")),
            block(&self.figures()),
        ];
        if !self.defects.is_empty() {
            let head =
                "| Id | Level | Harm | Rule | Defect | Expected |\n|---|---|---|---|---|---|\n";
            let rows = self.defects.iter().map(|defect| row(defect, self));
            parts.push(head.to_owned() + &rows.collect::<String>());
        }
        let outside = self.findings.iter().filter(|it| !it.selected);
        let line =
            |it: &super::Finding| format!("{}: {}\n", plain(it.headline()), it.trace.display());
        parts.extend(
            Some(block(&outside.map(line).collect::<String>())).filter(|it| !it.is_empty()),
        );
        for finding in self.failures() {
            parts.push(format!("### {}: {}\n", finding.rule, escaped(&finding.what_was_seen())));
            parts.push(block(&format!("{}trace     {}", plain(finding), finding.trace.display())));
        }
        if !self.doubts.is_empty() {
            parts.push("### Doubts\n".to_owned());
            parts.push(block(&self.doubts.iter().map(plain).collect::<String>()));
        }
        if !self.stale.is_empty() {
            parts.push("### Expected, but mended\n".to_owned());
            let item =
                |it: &crate::ExpectedFailure| format!("- {}: {}\n", it.rule, escaped(&it.title));
            parts.push(self.stale.iter().map(item).collect());
        }
        if !self.behaviours.is_empty() {
            let row = |it: &crate::Behaviour| {
                format!("| {} | {} |\n", escaped(&it.question), escaped(it.answer_in_words()))
            };
            let head = "### Behaviour\n\n| Left to the provider | Measured |\n|---|---|\n";
            parts.push(head.to_owned() + &self.behaviours.iter().map(row).collect::<String>());
        }
        parts.join("\n")
    }
}
