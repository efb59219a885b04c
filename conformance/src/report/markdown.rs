//! The report as Markdown, for a CI job's summary or a pull request.

use super::terminal::plain;
use super::{Finding, Report};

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

fn row(finding: &Finding) -> String {
    let Finding { rule, level, steps, .. } = finding;
    let expected = finding.expected.as_ref().map_or("no".to_owned(), |it| escaped(&it.excuse()));
    format!("| {rule} | {level} | {} | {steps} | {expected} |\n", escaped(&finding.shape))
}

impl Report {
    pub(super) fn markdown(&self) -> String {
        let mut parts = vec![
            format!("{MARK}{}\n", escaped(&self.provider)),
            format!("**{}**\n", plain(self.conclusion())),
            block(&self.figures()),
        ];
        if !self.findings.is_empty() {
            let head = "| Rule | Level | Failure | Steps | Expected |\n|---|---|---|---|---|\n";
            parts.push(head.to_owned() + &self.findings.iter().map(row).collect::<String>());
        }
        for finding in self.failures() {
            parts.push(format!("### {}: {}\n", finding.rule, escaped(&finding.shape)));
            parts.push(block(&format!("{}trace     {}", plain(finding), finding.trace.display())));
        }
        if !self.doubts.is_empty() {
            parts.push("### Doubts\n".to_owned());
            parts.push(block(&self.doubts.iter().map(plain).collect::<String>()));
        }
        if !self.stale.is_empty() {
            parts.push("### Expected, but not seen\n".to_owned());
            let item =
                |it: &crate::ExpectedFailure| format!("- {}: {}\n", it.rule, escaped(&it.shape));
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
