//! A finding as Markdown, ready to paste into a provider's issue tracker.

use super::markdown::{block, escaped};
use super::{Defect, Finding, Report, StackTrace, listed, sections};
use jms_harness::{Cure, JavaClient};
use jms_model::{Reason, Reproduction, Severity};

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

fn rule(finding: &Finding) -> Vec<String> {
    let weight = match finding.level {
        Severity::Violation => "The specification requires this",
        Severity::Warning => "The specification recommends this",
        Severity::Note => "This rests on a contested reading of the specification",
    };
    let link = |(section, address): (&str, String)| {
        let word = if section.starts_with(char::is_numeric) { "section " } else { "" };
        format!("[{word}{}]({address})", escaped(section))
    };
    let (rule, links) = (finding.rule, listed(sections::links(finding.rule).map(link)));
    vec![
        format!("> {}\n", escaped(rule.statement())),
        format!(
            "{weight}: see {links} of Jakarta Messaging 3.1. The words are those of jmscheck's \
             rule {rule}.\n"
        ),
    ]
}

fn account(finding: &Finding) -> Vec<String> {
    let last = finding.steps;
    let observed = finding.evidence.steps.get(last - 1).and_then(|it| it.outcome.as_ref());
    let observed = observed.map(|it| code(&it.to_string())).unwrap_or_default();
    let reason = |it: &Reason| format!("- Step {} {}.\n", it.step, escaped(&it.did));
    let mut parts = vec![
        "## Steps\n".to_owned(),
        "`conn1` is a connection, `s1` a session, `p1` a producer, `c1` a consumer, `q1` a queue, \
         `t1` a topic and `m1` a message.\n"
            .to_owned(),
        steps(finding),
        format!("**Expected** at step {last}: {}\n", code(&finding.allowed)),
        format!("**Observed**: {observed} ({})\n", escaped(&finding.what_was_seen())),
        finding.because.iter().map(reason).collect(),
    ];
    if let Some(Reproduction { times, of }) = finding.reproduced {
        parts.push(format!("It happened again in {times} of {of} runs of these steps.\n"));
    }
    if !finding.assumptions.is_empty() {
        let settings = toml_edit::ser::to_string(&finding.evidence.assumptions).unwrap_or_default();
        let is_named =
            |line: &&str| finding.assumptions.iter().any(|it| line.split(' ').next() == Some(it));
        parts.push("Where the specification sets no bound, this assumes:\n".to_owned());
        parts.push(block(&settings.lines().filter(is_named).collect::<Vec<_>>().join("\n")));
    }
    if let Some(StackTrace { step, text }) = &finding.stack_trace {
        parts.extend([format!("## Stack trace of step {step}\n"), block(text)]);
    }
    if let Some(dump) = &finding.thread_dump {
        parts.extend(["## Threads\n".to_owned(), block(dump)]);
    }
    parts
}

fn workaround(Cure { advice, cost, provider, .. }: &Cure) -> Vec<String> {
    vec![
        "## Workaround\n".to_owned(),
        format!(
            "The defect goes away if you {}. {} jmscheck runs that set-up as {}.\n",
            escaped(advice),
            escaped(cost),
            code(provider)
        ),
    ]
}

/// Only a line of backticks could end the block, and no line of Java is one.
fn java(source: &str) -> String {
    format!("```java\n{source}```\n")
}

impl Report {
    pub(super) fn defect_of(&self, finding: &Finding) -> Option<&Defect> {
        self.defects.iter().find(|it| finding.defect.as_ref() == Some(&it.id))
    }

    /// The finding's cause, as far as that is known.
    pub(super) fn title_of<'a>(&'a self, finding: &'a Finding) -> &'a str {
        self.defect_of(finding).map_or(&finding.shape, |it| &it.title)
    }

    /// The report of `judge` may be of several.
    pub(super) fn product_of<'a>(&'a self, finding: &'a Finding) -> &'a str {
        let own = finding.evidence.provider.as_deref();
        own.filter(|it| self.product.contains(it)).unwrap_or(&self.product)
    }

    fn set_up(&self, finding: &Finding) -> Vec<String> {
        let mut facts = vec![
            ("Product", escaped(self.product_of(finding))),
            ("JMS", finding.evidence.jms.to_string()),
        ];
        if let Some(client) = &self.java {
            let properties = client.system_properties.iter();
            let codes = |texts: Vec<&String>| listed(texts.into_iter().map(|it| code(it)));
            facts.extend([
                ("Jars", codes(client.maven.iter().collect())),
                (
                    "Connection factory",
                    codes(client.factory.iter().chain(&client.xa_factory).collect()),
                ),
                ("URL", codes(client.url.iter().collect())),
                (
                    "System properties",
                    listed(properties.map(|(name, it)| code(&format!("{name}={it}")))),
                ),
                ("Also set, with values left out here", codes(client.left_out.iter().collect())),
            ]);
        }
        facts.retain(|(_, it)| !it.is_empty());
        let facts = facts.iter().map(|(name, it)| format!("- {name}: {it}\n"));
        let mut parts = vec!["## Set-up\n".to_owned(), facts.collect()];
        if !self.departures.is_empty() {
            parts.push("The settings are the vendor's own, except for these:\n".to_owned());
            parts.push(self.departures.iter().map(|it| format!("- {}\n", escaped(it))).collect());
        }
        parts
    }

    fn how_to_reproduce(&self, finding: &Finding, file: &str, source: &str) -> Vec<String> {
        let mut parts = vec![
            "## Reproducer\n".to_owned(),
            format!(
                "Save this as {}, start a broker, and run it with Java 11 or later and the client's \
                 jars. It exits with 1 while the fault is there, and with 0 once it is fixed. \
                 jmscheck also writes it as the JUnit 5 test {}.\n",
                code(file),
                code(&self.test_class(finding))
            ),
            block(&format!("java -cp JARS {file} URL")),
            java(source),
        ];
        if let Some(factory) = self.java.as_ref().and_then(JavaClient::factory_source) {
            parts.push("It needs this connection factory, compiled, among `JARS`:\n".to_owned());
            parts.push(java(&factory));
        }
        parts
    }

    /// `reproducer` is the name of its file, and its source.
    pub(super) fn bug_report(&self, finding: &Finding, reproducer: Option<(&str, &str)>) -> String {
        let cure = self.defect_of(finding).and_then(|it| it.cure.as_ref());
        let mut parts = [
            vec![format!(
                "# {}: {}\n",
                escaped(self.product_of(finding)),
                escaped(self.title_of(finding))
            )],
            rule(finding),
            account(finding),
            cure.map(workaround).unwrap_or_default(),
            self.set_up(finding),
            reproducer.map(|it| self.how_to_reproduce(finding, it.0, it.1)).unwrap_or_default(),
        ]
        .concat();
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }
}
