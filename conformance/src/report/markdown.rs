//! The report as Markdown, for a CI job's summary or a pull request.

use super::terminal::plain;
use super::{Defect, Reply, Report};

/// What marks a file as jmscheck's own.
pub(super) const MARK: &str = "## jmscheck: ";

/// So many failures have their traces shown. A job's summary has a limit on its size.
const MOST_TRACES: usize = 10;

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
    let Defect { id, rule, level, harm, title, cure, .. } = defect;
    let title = &cure.as_ref().map_or(title.clone(), |cure| format!("{title}. Cure: {cure}"));
    let findings = report.findings.iter().filter(|it| it.defect.as_ref() == Some(id));
    let entry = findings.flat_map(|it| &it.expected).next().filter(|_| defect.expected);
    let expected = entry.map_or("no".to_owned(), |it| escaped(&it.excuse()));
    format!("| {harm} | {} | {} | {level} | {rule} | {expected} |\n", sentence(title), escaped(id))
}

/// A colon before a space begins no link or emoji.
pub(super) fn sentence(text: &str) -> String {
    escaped(text).replace("\\: ", ": ")
}

impl Report {
    fn markdown_answers(&self) -> Vec<String> {
        let row = |it: &super::Answer| {
            let mark = if it.reply == Reply::Yes { "**" } else { "" };
            format!(
                "| {} | {mark}{}{mark}{} |\n",
                it.question(),
                it.reply,
                sentence(&it.details(5))
            )
        };
        let rows: String = self.answers().iter().map(row).collect();
        let scope = (!self.scope.is_whole()).then(|| format!("Scope: {}\n", self.scope));
        let caveats =
            self.caveats().into_iter().map(|it| format!("- {}\n", sentence(&it.to_string())));
        let caveats = Some(String::from_iter(caveats)).filter(|it| !it.is_empty());
        let answers = format!("| Can it | Answer |\n|---|---|\n{rows}");
        scope
            .into_iter()
            .chain([answers])
            .chain(caveats.map(|it| format!("Caveats:\n\n{it}")))
            .collect()
    }

    pub(super) fn markdown(&self) -> String {
        let mut parts = vec![
            format!("{MARK}{}\n", escaped(&self.provider)),
            format!("**{}**\n", sentence(&self.headline())),
        ];
        if !self.is_unstarted() {
            parts.extend(self.markdown_answers());
        }
        if !self.defects.is_empty() {
            let head =
                "| Harm | Defect | Id | Level | Rule | Expected |\n|---|---|---|---|---|---|\n";
            let rows = self.defects.iter().map(|defect| row(defect, self));
            parts.push(head.to_owned() + &rows.collect::<String>());
        }
        let loose = self.findings.iter().filter(|it| it.defect.is_none());
        let line =
            |it: &super::Finding| format!("{}: {}\n", plain(it.headline()), it.trace.display());
        parts.extend(Some(block(&loose.map(line).collect::<String>())).filter(|it| !it.is_empty()));
        parts.push(format!("**{}**\n", sentence(&plain(self.conclusion()))));
        parts.push(block(&self.figures(usize::MAX)));
        let failing = self.defects.iter().filter_map(|defect| {
            let fails = |it: &&super::Finding| self.failures().any(|one| std::ptr::eq(one, *it));
            Some((defect, self.findings_of(defect).into_iter().find(fails)?))
        });
        let failing: Vec<_> = failing.collect();
        for (defect, finding) in failing.iter().take(MOST_TRACES) {
            parts.push(format!("### {}: {}\n", escaped(&defect.id), sentence(&defect.title)));
            parts.push(block(&format!("{}trace     {}", plain(finding), finding.trace.display())));
        }
        if failing.len() > MOST_TRACES {
            parts.push("`jmscheck show ID` gives any other defect in full.\n".to_owned());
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
