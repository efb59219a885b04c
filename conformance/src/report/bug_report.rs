//! A finding as Markdown, ready to paste into a provider's issue tracker.

use super::markdown::{block, escaped};
use super::{Finding, Report};
use jms_model::Reproduction;
use jms_model::relation::Severity;

/// Of a longer trace, only the steps that explain the failure and the last ones are listed.
const STEPS_LISTED: usize = 100;

/// Code that no text can end early.
fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (ticks, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn cell(text: impl ToString) -> String {
    code(&text.to_string()).replace('|', "\\|")
}

fn steps(finding: &Finding) -> String {
    let mut table = "| Step | Call | Result |\n|---|---|---|\n".to_owned();
    for (number, step) in finding.telling_steps(STEPS_LISTED) {
        let outcome = step.outcome.as_ref().map(cell).unwrap_or_default();
        let wrong = if number == finding.steps { " **(wrong)**" } else { "" };
        table += &format!("| {number} | {} | {outcome}{wrong} |\n", cell(&step.call));
    }
    table
}

impl Report {
    /// `reproducer` is the name of its file, and its source.
    pub(super) fn bug_report(&self, finding: &Finding, reproducer: Option<(&str, &str)>) -> String {
        let Finding { rule, steps: last, .. } = finding;
        let weight = match finding.level {
            Severity::Violation => "The specification requires this",
            Severity::Warning => "The specification recommends this",
            Severity::Note => "This rests on a contested reading of the specification",
        };
        let observed = finding.evidence.steps.get(last - 1).and_then(|it| it.outcome.as_ref());
        let mut parts = vec![
            format!("# {}: {}\n", escaped(&self.product), escaped(&finding.what_was_seen())),
            format!("> {}\n", escaped(rule.statement())),
            format!(
                "{weight} (JMS {}, section {}). The words are those of jmscheck's rule {rule}.\n",
                finding.evidence.jms,
                escaped(rule.section())
            ),
            "## Steps\n".to_owned(),
            "`conn1` is a connection, `s1` a session, `p1` a producer, `c1` a consumer, `q1` a queue, \
             `t1` a topic and `m1` a message.\n"
                .to_owned(),
            steps(finding),
            format!("**Expected** at step {last}: {}\n", code(&finding.allowed)),
            format!("**Observed**: {}\n", observed.map(|it| code(&it.to_string())).unwrap_or_default()),
        ];
        let reasons =
            finding.because.iter().map(|it| format!("- Step {} {}.\n", it.step, escaped(&it.did)));
        parts.push(reasons.collect());
        if let Some(Reproduction { times, of }) = finding.reproduced {
            parts.push(format!("It happened again in {times} of {of} runs of these steps.\n"));
        }
        if !finding.assumptions.is_empty() {
            let settings =
                toml_edit::ser::to_string(&finding.evidence.assumptions).unwrap_or_default();
            let is_named = |line: &&str| {
                finding.assumptions.iter().any(|it| line.split(' ').next() == Some(it))
            };
            parts.push("Where the specification sets no bound, this assumes:\n".to_owned());
            parts.push(block(&settings.lines().filter(is_named).collect::<Vec<_>>().join("\n")));
        }
        if !self.departures.is_empty() {
            parts.push("## Set-up\n\nIt is the vendor's own, except for this:\n".to_owned());
            parts.push(self.departures.iter().map(|it| format!("- {}\n", escaped(it))).collect());
        }
        if let Some(dump) = &finding.thread_dump {
            parts.extend(["## Threads\n".to_owned(), block(dump)]);
        }
        if let Some((file, source)) = reproducer {
            parts.push("## Reproducer\n".to_owned());
            let artifacts =
                self.java.iter().flat_map(|it| &it.maven).map(|it| code(it)).collect::<Vec<_>>();
            let jars = match artifacts.is_empty() {
                true => "the client's jars".to_owned(),
                false => format!("the jars of {}", artifacts.join(", ")),
            };
            parts.push(format!(
                "Save this as {}, start a broker, and run it with Java 11 or later and {jars}. It exits \
                 with 1 while the fault is there, and with 0 once it is fixed.\n",
                code(file)
            ));
            parts.push(block(&format!("java -cp JARS {file} URL")));
            // Only a line of backticks could end the block, and no line of Java is one.
            parts.push(format!("```java\n{source}```\n"));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }
}
