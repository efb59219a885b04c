//! Runs the built-in providers, adds what they fail to their lists, and rewrites the matrix in docs.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use jmscheck::{
    Comparison, ExpectedFailure, ExpectedFailures, Harm, Options, ProviderFile, Report, Status,
    verify,
};
use jmscheck_tests::list_of;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// All of a page that follows this line is rewritten.
const MARKER: &str = "<!-- The rest of this page is generated. -->\n";

const SHRINK_TIME: Duration = Duration::from_secs(120);

#[derive(Parser)]
struct Arguments {
    /// The providers to run. The others keep their reports in target/matrix [default: all].
    #[arg(value_parser = ProviderFile::built_in())]
    providers: Vec<String>,
    /// Run nothing, and use the reports that are there.
    #[arg(long, conflicts_with = "providers")]
    no_run: bool,
    #[arg(long, default_value = "1")]
    seed: u64,
}

fn main() -> Result<()> {
    let Arguments { providers, no_run, seed } = Arguments::parse();
    let is_chosen = |name: &&str| providers.is_empty() || providers.iter().any(|it| it == name);
    let chosen = ProviderFile::built_in().into_iter().filter(|name| !no_run && is_chosen(name));
    chosen.into_iter().try_for_each(|name| record(name, seed))?;

    let all = ProviderFile::built_in().into_iter().map(Provider::read);
    let all = all.collect::<Result<Vec<_>>>()?;
    let sections = String::from_iter(all.iter().map(Provider::section));
    rewrite("docs/providers.md", &(answers(&all) + &sections))?;
    let reports = Vec::from_iter(all.iter().map(Provider::with_listed_rules_failed));
    // The tables before this one count a run's findings, and not root causes.
    let comparison = Comparison::new(&reports).markdown();
    let rules = comparison.find("## Rules").context("the comparison has no table of rules")?;
    rewrite("docs/provider-rules.md", &comparison[rules..])
}

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

fn folder_of(name: &str) -> PathBuf {
    in_workspace("target/matrix").join(name)
}

fn rewrite(page: &str, generated: &str) -> Result<()> {
    let text = std::fs::read_to_string(in_workspace(page))?;
    let (written, _) = text.split_once(MARKER).with_context(|| format!("{page} has no marker"))?;
    Ok(std::fs::write(in_workspace(page), format!("{written}{MARKER}\n{generated}"))?)
}

fn record(name: &str, seed: u64) -> Result<()> {
    eprintln!("verifying {name}");
    let (file, folder) = (ProviderFile::find(name)?, folder_of(name));
    let mut options = Options::default();
    (options.seed, options.shrink_time) = (seed, SHRINK_TIME);
    options.assumptions = file.assumptions();
    options.expected = ExpectedFailures::read(list_of(name))?;
    Report::prepare(&folder)?;
    let mut report = verify(&*file.start(&|news| eprintln!("{news}"))?, &options);
    report.java = file.java_client()?;
    report.save(&folder)?;
    ExpectedFailures::update(list_of(name), &report)?;
    Ok(())
}

struct Provider {
    name: &'static str,
    report: Report,
    /// The entries of its list. Those with one reason have one root cause, and are one defect here.
    defects: Vec<Vec<ExpectedFailure>>,
}

impl Provider {
    fn read(name: &'static str) -> Result<Self> {
        let list = ExpectedFailures::read(list_of(name))?;
        let unread = list.iter().filter(|it| it.reason.is_empty()).count();
        ensure!(unread == 0, "{unread} entries of {} need a reason", list_of(name).display());
        let mut entries = Vec::from_iter(list.iter().cloned());
        entries.sort_by_key(|it| (it.reason.clone(), Reverse(it.harm), it.trigger.iter().count()));
        let mut defects =
            Vec::from_iter(entries.chunk_by(|a, b| a.reason == b.reason).map(Vec::from));
        defects.sort_by_key(|it| (Reverse(it[0].harm), it[0].rule));
        Ok(Self { name, report: Report::load(&folder_of(name))?, defects })
    }

    fn doing(&self, harm: Harm) -> usize {
        self.defects.iter().filter(|it| it.iter().any(|entry| entry.harm == harm)).count()
    }

    fn section(&self) -> String {
        let Report { product, traces, probes, loads, .. } = &self.report;
        format!(
            "\n## {}\n\n{product}. Its last run made {traces} traces, {probes} probes and {loads} loads.\n\n\
             | Harm | What happens | Rule | Trigger | Cure | Evidence |\n|---|---|---|---|---|---|\n{}",
            self.name,
            String::from_iter(self.defects.iter().map(|it| self.row(it)))
        )
    }

    /// The rule and the trigger are those of the worst and simplest entry.
    fn row(&self, entries: &[ExpectedFailure]) -> String {
        let ExpectedFailure { harm, reason, rule, trigger, .. } = &entries[0];
        let trigger = Vec::from_iter(trigger.iter().map(|it| it.to_string())).join(", ");
        let cure_of = |entry: &ExpectedFailure| {
            let mut cures = self.report.cures.iter();
            cures.find(|cure| entry.symptoms.iter().all(|it| cure.removes(entry.trigger, it)))
        };
        let cures = entries.iter().filter_map(cure_of).map(|it| format!("`{}`", it.cure.name));
        let link = |(number, entry): (u32, &ExpectedFailure)| {
            format!("[{number}](../tests/providers/{}/{})", self.name, entry.trace.display())
        };
        format!(
            "| {harm} | {} | {rule} | {trigger} | {} | {} |\n",
            reason.replace('|', "\\|"),
            Vec::from_iter(BTreeSet::from_iter(cures)).join(", "),
            Vec::from_iter((1..).zip(entries).map(link)).join(" ")
        )
    }

    /// A rule with a saved proof against it has not passed, though one run may miss the fault.
    fn with_listed_rules_failed(&self) -> Report {
        let mut report = self.report.clone();
        let listed = BTreeSet::from_iter(self.defects.iter().flatten().map(|it| it.rule));
        for rule in report.rules.iter_mut().filter(|rule| listed.contains(&rule.id)) {
            rule.status = Status::Failed;
        }
        report
    }
}

fn answers(all: &[Provider]) -> String {
    let row = |provider: &Provider| {
        let cells = provider.report.answers().into_iter().map(|it| match provider.doing(it.harm) {
            0 if it.reply == jmscheck::Reply::Yes => "perhaps".to_owned(),
            0 => it.reply.to_string(),
            count => format!("**yes** ({count})"),
        });
        let (name, cells) = (provider.name, Vec::from_iter(cells).join(" | "));
        format!("| [{name}](#{name}) | {} | {cells} |\n", provider.defects.len())
    };
    let questions = Vec::from_iter(all[0].report.answers().iter().map(|it| it.question()));
    format!(
        "## Answers\n\n| Provider | Defects | Can it {} |\n{}|\n{}",
        questions.join(" | "),
        "|---".repeat(questions.len() + 2),
        String::from_iter(all.iter().map(row))
    )
}
