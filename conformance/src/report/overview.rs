//! A report in a terminal: the answers, a line for each defect, and any one of them in full.

use super::launch::quoted;
use super::terminal::{count, defects, inert, one_line};
use super::{Answer, Defect, Doubt, Finding, Reply, Report, Verdict, listed};
use console::{measure_text_width, style};
use jms_model::{Harm, Severity};
use std::path::Path;
use strum::VariantArray;

/// A command adds a line or two of its own, and stays within a hundred.
const MOST_LINES: usize = 96;

/// Sentences are broken at this column.
pub(super) const WIDTH: usize = 118;

/// A run that fails for no more than this many reasons prints their traces.
const MOST_TRACES: usize = 2;

/// How much of each part is shown.
#[derive(Clone, Copy)]
struct Room {
    rows: usize,
    steps: usize,
    doubts: usize,
}

const UNLIMITED: Room = Room { rows: usize::MAX, steps: 40, doubts: usize::MAX };

/// The first that fits is taken.
const ROOMS: [Room; 4] = [
    Room { rows: 50, steps: 40, doubts: 4 },
    Room { rows: 25, steps: 40, doubts: 4 },
    Room { rows: 8, steps: 16, doubts: 2 },
    Room { rows: 4, steps: 6, doubts: 1 },
];

/// A report as text for a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Overview<'a> {
    report: &'a Report,
    /// Where it is saved, if it is.
    folder: Option<&'a Path>,
}

/// Nothing in the report has this name, or more than one thing has.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownDefect(String);

/// A defect, or a finding by itself.
#[derive(Clone, Copy)]
struct Row<'a> {
    defect: Option<&'a Defect>,
    lead: &'a Finding,
    fails_run: bool,
}

impl Row<'_> {
    /// What `show` knows it by.
    fn name(&self) -> String {
        let file = || self.lead.trace.file_stem().unwrap_or_default().to_string_lossy();
        one_line(&self.defect.map_or_else(file, |it| it.id.as_str().into()))
    }

    fn is_expected(&self) -> bool {
        self.defect.map_or(self.lead.expected.is_some(), |it| it.expected)
    }

    fn heading(&self) -> &'static str {
        match self.lead.level {
            _ if !self.lead.selected => "Outside --only",
            _ if self.is_expected() => "Expected",
            _ if self.lead.defect.is_none() => {
                "Untraced: each holds a known trigger, and there was no time to tell"
            }
            Severity::Violation => "Violations",
            Severity::Warning => "Warnings",
            Severity::Note => "Notes",
        }
    }

    fn title(&self) -> String {
        one_line(self.defect.map_or(&self.lead.shape, |it| &it.title))
    }
}

/// The text after the label, broken into lines that line up.
pub(super) fn hanging(label: &str, text: &str) -> String {
    let indent = measure_text_width(label);
    let (mut lines, mut column) = (label.to_owned(), indent);
    for word in text.split(' ') {
        let width = measure_text_width(word);
        if column > indent && column + 1 + width > WIDTH {
            lines += &format!("\n{:indent$}", "");
            column = indent;
        } else if column > indent {
            lines.push(' ');
            column += 1;
        }
        lines += word;
        column += width;
    }
    lines
}

fn answer_line(answer: &Answer, is_first: bool) -> String {
    let reply = match answer.reply {
        Reply::Yes => style(answer.reply).red().bold(),
        Reply::NotSeen => style(answer.reply).green(),
        _ => style(answer.reply).yellow(),
    };
    // The worst harms get more room.
    let details = answer.details(if answer.harm >= Harm::Stall { 3 } else { 2 });
    let label = format!("{:7}{:26}", if is_first { "Can it" } else { "" }, answer.question());
    hanging(&label, &format!("{reply}{}", one_line(&details)))
}

impl Report {
    /// For a terminal. `folder` is where the report is saved, if it is.
    pub fn overview<'a>(&'a self, folder: Option<&'a Path>) -> Overview<'a> {
        Overview { report: self, folder }
    }

    /// The verdict as a sentence, with the size of the run.
    pub fn headline(&self) -> String {
        if self.is_unstarted() {
            return one_line(&self.product);
        }
        let jms = format!("JMS {}", self.jms);
        let verdict = match self.verdict {
            Verdict::Conforms => format!("conforms to {jms}"),
            Verdict::ConformsInPart => format!("conforms to the part of {jms} that was tested"),
            Verdict::FailsAsExpected => format!("breaks {jms} in the expected ways only"),
            Verdict::DoesNotConform => format!("does not conform to {jms}"),
            Verdict::Inconclusive => format!("got no verdict on {jms}"),
        };
        let violations = self.defects.iter().filter(|it| it.level == Severity::Violation).count();
        let scope = if self.scope.is_whole() { "" } else { ", within a scope" };
        one_line(&format!(
            "{} {verdict}{scope}: {} in {}, {:.0} s",
            self.product,
            defects(violations, self.defects.len() - violations),
            count(self.traces + self.probes, "trace"),
            self.seconds
        ))
    }

    /// The headline, the scope, the answers and what they do not cover.
    pub(super) fn opening(&self) -> String {
        let mut lines = vec![style(self.headline()).bold().to_string()];
        lines.extend((!self.scope.is_whole()).then(|| hanging("Scope: ", &self.scope.to_string())));
        lines.push(String::new());
        let answers = self.answers();
        lines.extend(answers.iter().enumerate().map(|(place, it)| answer_line(it, place == 0)));
        let caveats = Vec::from_iter(self.caveats().iter().map(ToString::to_string));
        if !caveats.is_empty() {
            lines.push(hanging("Caveats: ", &one_line(&caveats.join("; "))));
        }
        lines.join("\n") + "\n"
    }
}

impl<'a> Overview<'a> {
    /// The report in under a hundred lines.
    pub fn brief(&self) -> String {
        let fits = |text: &String| text.lines().count() <= MOST_LINES;
        // Those who run traces of their own want to see what became of them.
        let own = self.report.seed.is_none().then(|| self.each_finding());
        let mut texts = own.into_iter().chain(ROOMS.iter().map(|&room| self.within(room)));
        texts.find(fits).unwrap_or_else(|| {
            let text = self.within(ROOMS[ROOMS.len() - 1]);
            let mut lines: Vec<_> = text.lines().collect();
            lines.splice(MOST_LINES - 16..lines.len() - 15, ["..."]);
            lines.join("\n")
        })
    }

    /// Likewise, with a line for every defect and doubt.
    pub fn whole(&self) -> String {
        self.within(UNLIMITED)
    }

    /// One defect with all its findings, given the start of its id. The name of a finding's trace,
    /// such as `TX-006-1`, gives that finding alone.
    pub fn defect(&self, name: &str) -> Result<String, UnknownDefect> {
        let report = self.report;
        let file =
            |it: &&Finding| it.trace.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name));
        if let Some(finding) = report.findings.iter().find(file) {
            return Ok(self.finding(finding, usize::MAX));
        }
        let start = name.to_ascii_lowercase();
        let begins = |it: &&Defect| !start.is_empty() && it.id.starts_with(&start);
        match Vec::from_iter(report.defects.iter().filter(begins))[..] {
            [defect] => {
                let mut parts = vec![Self::caption(defect)];
                let findings = report.findings_of(defect).into_iter();
                parts.extend(findings.map(|it| self.finding(it, usize::MAX)));
                Ok(parts.join("\n"))
            }
            [] => {
                let nearest = jms_specs::nearest(name, report.defects.iter().map(|it| &*it.id));
                let hint = nearest.map_or("it has none".to_owned(), |id| {
                    format!("the nearest is {}, and `jmscheck show` lists them all", one_line(id))
                });
                Err(UnknownDefect(format!("the report has no defect {name:?}; {hint}")))
            }
            ref several => {
                let ids = one_line(&listed(several.iter().map(|it| &it.id)));
                Err(UnknownDefect(format!("{name:?} could be any of {ids}")))
            }
        }
    }

    fn caption(defect: &Defect) -> String {
        let title = one_line(&format!("{} {}", defect.id, defect.title));
        let mut lines = vec![style(format!("Defect {title}")).bold().to_string()];
        if let Some(cure) = &defect.cure {
            let trial = format!("The provider {} has it on.", cure.provider);
            let text = format!("{}. {} {trial}", cure.advice.trim_end_matches('.'), cure.cost);
            lines.push(hanging("cure      ", &one_line(&text)));
        }
        lines.join("\n")
    }

    fn located(&self, file: &Path) -> String {
        inert(&quoted(&self.folder.unwrap_or(Path::new("")).join(file).to_string_lossy()))
    }

    fn finding(&self, finding: &Finding, steps: usize) -> String {
        let trace = self.located(&finding.trace);
        let mut text = finding.text(steps);
        text += &match &self.report.launch {
            Some(launch) => {
                let strict = if self.report.strict { " --strict" } else { "" };
                format!("replay    jmscheck replay {trace}{}{strict}\n", inert(&launch.flags()))
            }
            None => format!("trace     {trace}\n"),
        };
        let Finding { reproducer, junit_test, bug_report, .. } = finding;
        for (label, file) in [("java", reproducer), ("junit", junit_test), ("report", bug_report)] {
            text.extend(file.as_ref().map(|it| format!("{label:10}{}\n", self.located(it))));
        }
        text
    }

    fn doubt(&self, doubt: &Doubt) -> String {
        let trace = doubt.trace.as_deref().map(|it| format!("trace     {}\n", self.located(it)));
        format!("{doubt}{}", trace.unwrap_or_default())
    }

    fn each_finding(&self) -> String {
        let finding = |it: &Finding| match it.expected.is_some() || !it.selected {
            true => format!("{}\ntrace     {}\n", it.headline(), self.located(&it.trace)),
            false => self.finding(it, UNLIMITED.steps),
        };
        let findings = self.report.findings.iter().map(finding);
        let doubts = self.report.doubts.iter().map(|it| self.doubt(it));
        Vec::from_iter(findings.chain(doubts).chain([self.report.summary()])).join("\n")
    }

    /// What fails the run first, and within each kind the worst harm.
    fn rows(&self) -> Vec<Row<'a>> {
        let report = self.report;
        let fails = |it: &Finding| it.fails(report.strict);
        let of_defect = |defect| {
            let findings = report.findings_of(defect);
            let lead = *findings.iter().find(|it| fails(it)).or(findings.first())?;
            Some(Row { defect: Some(defect), lead, fails_run: fails(lead) })
        };
        // One defect may be behind several of the user's own traces, and each must be named.
        let is_grouped = report.seed.is_some();
        let loose = report.findings.iter().filter(|it| !is_grouped || it.defect.is_none());
        let loose = loose.map(|lead| Row { defect: None, lead, fails_run: fails(lead) });
        let mut rows: Vec<_> = report
            .defects
            .iter()
            .filter(|_| is_grouped)
            .filter_map(of_defect)
            .chain(loose)
            .collect();
        rows.sort_by_key(|it| {
            let level = std::cmp::Reverse(it.lead.level);
            (!it.fails_run, !it.lead.selected, it.is_expected(), it.defect.is_none(), level)
        });
        rows
    }

    fn list(&self, rows: &[Row], most: usize) -> String {
        let (shown, rest) = rows.split_at(rows.len().min(most));
        let width = shown.iter().map(|it| it.name().len()).max().unwrap_or(0);
        let mut text = String::new();
        for group in shown.chunk_by(|one, other| one.heading() == other.heading()) {
            text += &format!("{}\n", style(group[0].heading()).bold());
            for row in group {
                let Finding { harm, rule, steps, trace, .. } = row.lead;
                let proof = match self.folder {
                    Some(_) => count(*steps as u64, "step"),
                    None => self.located(trace),
                };
                let cure = row.defect.and_then(|it| it.cure.as_ref());
                let cure = cure.map(|it| format!("; cure: {}", one_line(&it.name)));
                let proof =
                    format!("({} {rule}, {proof}{})", row.lead.label(), cure.unwrap_or_default());
                text += &format!("{harm:10}  {:width$}  {} {proof}\n", row.name(), row.title());
            }
        }
        let of_kind = |group: &[Row]| {
            let of_harm = |&harm: &Harm| {
                let number = group.iter().filter(|it| it.lead.harm == harm).count();
                (number > 0).then(|| format!("{number} {harm}"))
            };
            let heading = group[0].heading().split(':').next().unwrap_or_default().to_lowercase();
            format!("{heading}: {}", listed(Harm::VARIANTS.iter().rev().filter_map(of_harm)))
        };
        if !rest.is_empty() {
            let groups = rest.chunk_by(|one, other| one.heading() == other.heading());
            let kinds = Vec::from_iter(groups.map(of_kind)).join("; ");
            text += &(hanging("", &format!("and {} more ({kinds})", rest.len())) + "\n");
        }
        text
    }

    /// The rows whose traces are printed.
    fn few<'r>(rows: &'r [Row<'a>]) -> Vec<&'r Row<'a>> {
        let any_fails = rows.iter().any(|it| it.fails_run);
        let is_news = |it: &&Row| match any_fails {
            true => it.fails_run,
            false => it.lead.selected && !it.is_expected(),
        };
        let mut news: Vec<_> = rows.iter().filter(is_news).collect();
        if news.iter().any(|it| it.defect.is_some()) {
            news.retain(|it| it.defect.is_some());
        }
        if news.len() <= MOST_TRACES { news } else { Vec::new() }
    }

    fn further(&self, rows: &[Row]) -> String {
        let Some(folder) = self.folder else {
            return "With --out DIR, `jmscheck show` gives each of these in full.\n".to_owned();
        };
        let page = self.located(Path::new("report.html"));
        let out = match folder == Path::new(Report::DEFAULT_FOLDER) {
            true => String::new(),
            false => format!(" --out {}", inert(&quoted(&folder.to_string_lossy()))),
        };
        match rows.first() {
            Some(row) => {
                let name = quoted(&row.name());
                format!(
                    "One in full: jmscheck show {name}{out}\nAll of them: jmscheck show{out}, or open {page}\n"
                )
            }
            None => format!("The report is in {page}\n"),
        }
    }

    fn within(&self, room: Room) -> String {
        let (report, rows) = (self.report, self.rows());
        if report.is_unstarted() {
            return self.each_finding();
        }
        let mut parts = vec![report.opening(), self.list(&rows, room.rows)];
        for row in Self::few(&rows) {
            let caption = row.defect.map(|it| Self::caption(it) + "\n").unwrap_or_default();
            parts.push(caption + &self.finding(row.lead, room.steps));
        }
        let mut doubts: Vec<_> = report.doubts.iter().collect();
        doubts.sort_by_key(|it| !report.open_doubts().any(|open| std::ptr::eq(open, *it)));
        parts.push(some_of(doubts.into_iter().map(|it| self.doubt(it)), room.doubts, "doubt"));
        let stale = report.stale.iter().map(|it| it.stale_notice() + "\n");
        parts.push(some_of(stale, room.doubts.saturating_mul(2), "stale listing"));
        parts.push(self.further(&rows));
        let names = if room.rows == usize::MAX { usize::MAX } else { 8 };
        parts.push(format!("{}\n{}", report.figures(names), report.conclusion()));
        parts.retain(|it| !it.is_empty());
        parts.join("\n")
    }
}

fn some_of(texts: impl ExactSizeIterator<Item = String>, most: usize, noun: &str) -> String {
    let rest = texts.len().saturating_sub(most) as u64;
    let more = (rest > 0).then(|| format!("and {}\n", count(rest, &format!("more {noun}"))));
    texts.take(most).chain(more).collect()
}
