//! The report as people read it.

use super::{Doubt, Finding, Report, Status, Verdict};
use console::style;
use jms_model::relation::Severity;
use std::fmt::{self, Display, Formatter};
use strum::VariantArray;

/// Of a longer trace, only the steps that explain the failure and the last ones are shown.
const STEPS_SHOWN: usize = 40;

/// Keeps a provider's text from driving the terminal.
fn inert(text: &str) -> String {
    let escape = |it: char| match it {
        '\n' => "\n    ".to_owned(),
        _ if it.is_control() => it.escape_default().to_string(),
        _ => it.to_string(),
    };
    text.chars().map(escape).collect()
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Finding {
    /// The level, the rule and the kind of failure, on one line.
    pub fn headline(&self) -> String {
        let label = match self.level {
            Severity::Violation => style("FAIL").red(),
            Severity::Warning => style("WARN").yellow(),
            Severity::Note => style("NOTE").cyan(),
        };
        format!("{} {} ({}): {}", label.bold(), self.rule, self.rule.level(), self.shape)
    }

    fn write_steps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let explains = |number: usize| self.because.iter().any(|reason| reason.step == number);
        let shown: Vec<_> = (1..)
            .zip(&self.evidence.steps)
            .filter(|&(number, _)| number + STEPS_SHOWN > self.steps || explains(number))
            .collect();
        let width = shown.iter().map(|(_, step)| step.call.to_string().len()).max().unwrap_or(0);
        let (digits, mut previous) = (self.steps.to_string().len(), 0);
        for (number, step) in shown {
            if number > previous + 1 {
                writeln!(f, "  ...")?;
            }
            previous = number;
            let marker = if number == self.steps { '>' } else { ' ' };
            let outcome = step.outcome.as_ref().map(ToString::to_string).unwrap_or_default();
            write!(f, "{marker} {number:>digits$}  {:width$}  {outcome}", step.call.to_string())?;
            match (&step.outcome, step.took) {
                (Some(jms_model::vocabulary::Outcome::Nothing), Some(took)) => {
                    writeln!(f, " after {took} ms")?
                }
                _ => writeln!(f)?,
            }
        }
        Ok(())
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        self.write_steps(f)?;
        writeln!(f, "rule      {} (section {})", self.rule.statement(), self.rule.section())?;
        writeln!(f, "allowed   {}", self.allowed)?;
        for (index, reason) in self.because.iter().enumerate() {
            writeln!(
                f,
                "{:10}step {} {}",
                if index == 0 { "because" } else { "" },
                reason.step,
                reason.did
            )?;
        }
        if !self.also.is_empty() {
            writeln!(f, "also      {}", listed(&self.also))?;
        }
        if !self.assumptions.is_empty() {
            writeln!(
                f,
                "assumes   {}, which [assumptions] in the provider file can relax",
                listed(&self.assumptions)
            )?;
        }
        let Some(from) = self.shrunk_from else { return Ok(()) };
        write!(f, "seen      {}; ", count(self.occurrences, "time"))?;
        if self.minimal {
            write!(f, "shrunk from {from} steps to {}", self.steps)?;
        } else {
            write!(f, "not fully shrunk, which `replay --shrink` resumes")?;
        }
        match self.reproduced {
            Some(reproduced) => {
                writeln!(f, "; failed {} of {} replays", reproduced.times, reproduced.of)
            }
            None => writeln!(f),
        }
    }
}

impl Display for Doubt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rule = self.rule.map(|rule| format!(" {rule}")).unwrap_or_default();
        let (label, times) = (style("OPEN").magenta().bold(), count(self.occurrences, "time"));
        writeln!(f, "{label}{rule} ({times}): {}", inert(&self.reason))
    }
}

impl Report {
    /// The figures, the rules by status, and the verdict.
    pub fn summary(&self) -> String {
        let provider = inert(&format!("{} ({}, JMS {})", self.provider, self.product, self.jms));
        let seed = self.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let (traces, steps) = (count(self.traces, "trace"), count(self.steps, "step"));
        let mut lines = vec![format!("{provider}: {traces}, {steps}, {:.1} s{seed}", self.seconds)];
        for &status in Status::VARIANTS {
            let rules: Vec<_> =
                self.rules.iter().filter(|it| it.status == status).map(|it| it.id).collect();
            let by_name =
                matches!(status, Status::Failed | Status::Inconclusive | Status::Unsupported)
                    || (status == Status::NotExercised && self.seed.is_some());
            let names = if by_name { format!(": {}", listed(&rules)) } else { String::new() };
            if !rules.is_empty() {
                lines.push(format!(
                    "{:>5} {}{names}",
                    rules.len(),
                    status.to_string().replace('-', " ")
                ));
            }
        }
        let verdict = match self.verdict {
            Verdict::Conforms => style("CONFORMS").green(),
            Verdict::DoesNotConform => style("DOES NOT CONFORM").red(),
            Verdict::Inconclusive => style("INCONCLUSIVE").magenta(),
        };
        let levels = [Severity::Violation, Severity::Warning, Severity::Note].map(|level| {
            count(
                self.findings.iter().filter(|it| it.level == level).count() as u64,
                &level.to_string(),
            )
        });
        let open = match self.doubts.len() {
            0 if self.verdict == Verdict::Inconclusive => "no rule exercised".to_owned(),
            doubts => count(doubts as u64, "open doubt"),
        };
        lines.push(format!("{}: {}, {open}", verdict.bold(), listed(levels)));
        lines.join("\n")
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            writeln!(f, "{finding}")?;
        }
        for doubt in &self.doubts {
            writeln!(f, "{doubt}")?;
        }
        f.write_str(&self.summary())
    }
}
