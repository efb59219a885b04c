//! Findings, doubts, figures and verdicts as people read them.

use super::{Attribution, Doubt, Finding, Report, Status, Verdict, listed};
use crate::ExpectedFailure;
use console::style;
use jms_model::vocabulary::Outcome;
use jms_model::{Harm, Severity, Step};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use strum::VariantArray;

/// Of a longer trace, only the steps that explain the failure and the last ones are shown.
const STEPS_SHOWN: usize = 40;

/// A call that takes this much longer than it was told to wait is shown with its time.
const SLOW_MILLIS: u64 = 2000;

/// Keeps a provider's text from driving the terminal.
pub(super) fn inert(text: &str) -> String {
    let escape = |it: char| match it {
        '\n' => "\n    ".to_owned(),
        _ if it.is_control() => it.escape_default().to_string(),
        _ => it.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Likewise, where there is room for one line only.
pub(super) fn one_line(text: &str) -> String {
    inert(&text.replace('\n', " "))
}

/// The text without its colours.
pub(super) fn plain(text: impl Display) -> String {
    console::strip_ansi_codes(&text.to_string()).into_owned()
}

/// With a comma between the thousands.
pub(super) fn figure(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", figure(number / 1000), number % 1000),
    }
}

pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", figure(number), if number == 1 { "" } else { "s" })
}

/// What follows the outcome of a step in which nothing came, or that was slow.
pub(super) fn lapse(step: &Step) -> String {
    let is_telling = |&took: &u64| {
        step.outcome == Some(Outcome::Nothing)
            || took.saturating_sub(step.call.wait()) >= SLOW_MILLIS
    };
    step.took.filter(is_telling).map(|took| format!(" after {took} ms")).unwrap_or_default()
}

/// Warnings and notes are counted apart, since they prove nothing against a provider.
pub(super) fn defects(violations: usize, lesser: usize) -> String {
    let violations = count(violations as u64, "defect");
    match lesser {
        0 => violations,
        1 => format!("{violations} and 1 warning or note"),
        _ => format!("{violations} and {lesser} warnings or notes"),
    }
}

impl Finding {
    pub(super) fn label(&self) -> console::StyledObject<&'static str> {
        match self.level {
            _ if self.expected.is_some() => style("EXPECTED").blue(),
            _ if !self.selected => style("OUTSIDE --only").yellow(),
            Severity::Violation => style("FAIL").red(),
            Severity::Warning => style("WARN").yellow(),
            Severity::Note => style("NOTE").cyan(),
        }
    }

    /// The level, the rule and the kind of failure, on one line.
    pub fn headline(&self) -> String {
        format!(
            "{} {} ({}): {}",
            self.label().bold(),
            self.rule,
            self.rule.level(),
            self.what_was_seen()
        )
    }

    /// The symptom, with how long it was waited for.
    pub(super) fn what_was_seen(&self) -> String {
        let waited = self.waited.map(|it| format!(" (waited {:.1} s)", it as f64 / 1000.0));
        format!("{}{}", inert(&self.shape), waited.unwrap_or_default())
    }

    fn write_cause(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let defect = self.defect.as_ref().map(|id| format!(", defect {}", inert(id)));
        writeln!(f, "harm      {}{}", self.harm, defect.unwrap_or_default())?;
        let trigger = match self.trigger.is_empty() {
            true => "none: the plainest use".to_owned(),
            false => listed(self.trigger),
        };
        match self.attribution {
            Attribution::Minimal
            | Attribution::Reduced
            | Attribution::Probe
            | Attribution::Experiment => {
                writeln!(f, "trigger   {trigger}")
            }
            Attribution::Race => writeln!(
                f,
                "features  {trigger}; it does not replay, so these stand for its trigger"
            ),
            Attribution::Features | Attribution::Open => writeln!(f, "features  {trigger}"),
        }
    }

    /// The last few steps and those that explain them, each with its number.
    pub(super) fn telling_steps(&self, last: usize) -> impl Iterator<Item = (usize, &Step)> {
        let explains = |number| self.because.iter().any(|reason| reason.step == number);
        let numbered = (1..).zip(&self.evidence.steps);
        numbered.filter(move |&(number, _)| number + last > self.steps || explains(number))
    }

    /// It in full, with so many of its last steps and those that explain them.
    pub(super) fn text(&self, steps: usize) -> String {
        format!("{self:.*}", steps.min(u16::MAX.into()))
    }

    fn write_steps(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.telling_steps(f.precision().unwrap_or(STEPS_SHOWN)).collect();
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
            writeln!(f, "{}", lapse(step))?;
        }
        Ok(())
    }
}

/// A precision, as in `{:.10}`, says how many of the last steps are shown.
impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        self.write_steps(f)?;
        self.write_cause(f)?;
        writeln!(f, "rule      {} (section {})", self.rule.statement(), self.rule.section())?;
        writeln!(f, "allowed   {}", inert(&self.allowed))?;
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
        if let Some(entry) = &self.expected {
            writeln!(f, "listed    {}", inert(&entry.excuse()))?;
        }
        if let Some(difference) = &self.unlike_listed {
            writeln!(f, "unlisted  {}", one_line(difference))?;
        }
        let Some(from) = self.shrunk_from else { return Ok(()) };
        write!(f, "seen      {}; ", count(self.occurrences, "time"))?;
        match self.attribution {
            Attribution::Minimal => write!(f, "shrunk from {from} steps to {}", self.steps)?,
            Attribution::Open => {
                write!(f, "not traced to its cause in the time; `replay --shrink` goes on")?
            }
            Attribution::Probe => write!(f, "the trace of a known defect, as it is")?,
            _ => write!(f, "not fully shrunk")?,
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
        let label = match self.expected {
            Some(_) => style("EXPECTED").blue().bold(),
            None => style("OPEN").magenta().bold(),
        };
        let times = count(self.occurrences, "time");
        // Only `--strict` counts such a doubt in the conclusion.
        let lesser = self.level.filter(|&it| it != Severity::Violation);
        let at_most = lesser.map(|level| format!(", at most a {level}")).unwrap_or_default();
        writeln!(f, "{label}{rule} ({times}{at_most}): {}", inert(&self.reason))
    }
}

impl Status {
    pub(crate) fn in_words(self) -> String {
        self.to_string().replace('-', " ")
    }
}

impl Verdict {
    fn label(self) -> console::StyledObject<&'static str> {
        match self {
            Self::Conforms => style("CONFORMS").green(),
            Self::ConformsInPart => style("CONFORMS IN PART").green(),
            Self::FailsAsExpected => style("FAILS AS EXPECTED").blue(),
            Self::DoesNotConform => style("DOES NOT CONFORM").red(),
            Self::Inconclusive => style("INCONCLUSIVE").magenta(),
        }
        .bold()
    }
}

impl Report {
    /// The stale expected failures, the figures, the rules by status, and the verdict.
    pub fn summary(&self) -> String {
        let stale = self.stale.iter().map(|entry| format!("{}\n", entry.stale_notice()));
        format!("{}{}\n{}", stale.collect::<String>(), self.figures(usize::MAX), self.conclusion())
    }

    /// The verdict and each defect, with no times, names, counts or colours. It stays the same
    /// while the same defects are found, which suits a snapshot test.
    pub fn stable_summary(&self) -> String {
        let line = |it: &super::Defect| {
            let level = if it.expected { "expected".to_owned() } else { it.level.to_string() };
            format!("{level} {}: {}\n", it.rule, it.title)
        };
        let lines: BTreeSet<String> = self.defects.iter().map(line).collect();
        let scope = if self.scope.is_whole() { String::new() } else { format!(", {}", self.scope) };
        format!("{}{scope}\n{}", plain(self.verdict.label()), String::from_iter(lines))
    }

    /// A status has its rules named, and limits and incidents are listed, up to `most` of each.
    pub(super) fn figures(&self, most: usize) -> String {
        if self.is_unstarted() {
            return self.product.clone();
        }
        let provider = inert(&format!("{} ({}, JMS {})", self.provider, self.product, self.jms));
        let probes =
            Some(self.probes).filter(|&it| it > 0).map(|it| format!(", {}", count(it, "probe")));
        let seed = self.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let shard = self.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default();
        let (traces, steps) = (count(self.traces, "trace"), count(self.steps, "step"));
        let crashes = match self.crashes {
            0 => String::new(),
            1 => ", 1 crash".to_owned(),
            many => format!(", {many} crashes"),
        };
        let loads = match self.loads {
            0 => String::new(),
            some => format!(", {}", count(some, "load")),
        };
        let unfinished = match self.unfinished {
            0 => String::new(),
            some => format!(" ({some} unfinished)"),
        };
        let run = format!(
            "{traces}{unfinished}{}{loads}, {steps}{crashes}, {:.1} s{seed}{shard}",
            probes.unwrap_or_default(),
            self.seconds
        );
        let mut lines = vec![format!("{provider}: {run}")];
        lines.extend(
            self.reach.filter(|it| it.pairs.reached > 0).map(|it| format!("covered   {it}")),
        );
        for &status in Status::VARIANTS {
            let rules: Vec<_> =
                self.rules.iter().filter(|it| it.status == status).map(|it| it.id).collect();
            let by_name = match status {
                Status::Passed | Status::NotApplicable | Status::NotModelled => false,
                Status::NotExercised => self.seed.is_some(),
                _ => true,
            };
            let names = if by_name && rules.len() <= most {
                format!(": {}", listed(&rules))
            } else {
                String::new()
            };
            if !rules.is_empty() {
                lines.push(format!("{:>5} {}{names}", rules.len(), status.in_words()));
            }
        }
        let limits = self.limits.iter().map(|it| format!("limit     {}: {}", it.name, it.reason));
        let incidents = self.incidents.iter().map(|it| format!("incident  {it}"));
        lines.extend(limits.take(most).chain(incidents.take(most)).map(|line| inert(&line)));
        lines.join("\n")
    }

    /// How much was tested and what is lacking, unless that is everything and nothing.
    fn extent(&self) -> Option<String> {
        let (tested, all) = self.rules_tested();
        let asked = if self.is_selective() { ", as --only asked" } else { "" };
        let mut parts = vec![format!("{tested} of {all} rules tested{asked}")];
        parts.extend((!self.scope.is_whole()).then(|| format!("scope: {}", self.scope)));
        let outside =
            self.findings.iter().filter(|it| !it.selected && it.level == Severity::Violation);
        let outside = outside.count() as u64;
        parts.extend(
            (outside > 0).then(|| format!("{} of other rules", count(outside, "violation"))),
        );
        let missing = self.findings.iter().filter(|it| it.harm == Harm::Missing).count() as u64;
        parts.extend((missing > 0).then(|| count(missing, "missing feature")));
        let limits = inert(&listed(self.limits.iter().map(|it| &it.name)));
        parts.extend((!limits.is_empty()).then(|| format!("not offered in full: {limits}")));
        let incidents = self.incidents.len() as u64;
        parts.extend((incidents > 0).then(|| count(incidents, "incident")));
        self.is_partial().then(|| parts.join("; "))
    }

    pub(super) fn conclusion(&self) -> String {
        let (expected, new): (Vec<_>, Vec<_>) = self.defects.iter().partition(|it| it.expected);
        let of_level = |level: Severity| {
            count(new.iter().filter(|it| it.level == level).count() as u64, &level.to_string())
        };
        let mut parts =
            [Severity::Violation, Severity::Warning, Severity::Note].map(of_level).to_vec();
        if !expected.is_empty() {
            parts.push(count(expected.len() as u64, "expected failure"));
        }
        let untraced = self.failures().filter(|it| it.defect.is_none()).count() as u64;
        parts.extend((untraced > 0).then(|| count(untraced, "other failure")));
        parts.push(count(self.open_doubts().count() as u64, "open doubt"));
        let incomplete = if self.complete { "" } else { " (incomplete)" };
        let extent = self.extent().map(|it| format!("; {it}")).unwrap_or_default();
        format!("{}{incomplete}: {}{extent}", self.verdict.label(), listed(parts))
    }
}

impl Display for crate::Reach {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let kinds =
            [(self.pairs, "pair"), (self.triples, "triple"), (self.transitions, "transition")];
        let [pairs, triples, transitions] =
            kinds.map(|(it, noun)| format!("{} ({}%)", count(it.reached, noun), it.percent()));
        write!(f, "{pairs} and {triples} of features, {transitions}; shares are estimates")
    }
}

impl ExpectedFailure {
    pub(crate) fn stale_notice(&self) -> String {
        let label = style("STALE").yellow().bold();
        format!("{label} {}: {} (its trace passes)", self.rule, inert(&self.title))
    }
}

/// With the trace of every finding, as a failing test needs it. [`Report::overview`] is shorter.
impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.seed.is_some() {
            writeln!(f, "{}", self.opening())?;
        }
        for finding in &self.findings {
            writeln!(f, "{finding}")?;
        }
        for doubt in &self.doubts {
            writeln!(f, "{doubt}")?;
        }
        f.write_str(&self.summary())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubt_says_when_it_could_be_no_violation() {
        let evidence = r#"steps = [{ call = "connect", connection = "conn1" }]"#;
        let line = |level| {
            let doubt = Doubt::new("late".to_owned(), evidence.parse().unwrap());
            Doubt { level: Some(level), ..doubt }.to_string()
        };
        assert!(line(Severity::Note).ends_with(" (1 time, at most a note): late\n"));
        assert!(line(Severity::Violation).ends_with(" (1 time): late\n"));
    }
}
