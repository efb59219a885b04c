//! Runs the built-in providers, and rewrites the matrix in docs/providers.md.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use jmscheck::{Comparison, ExpectedFailures, Harm, Options, ProviderFile, Report, Status, verify};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// All of the page that follows this line is rewritten.
const MARKER: &str = "<!-- The rest of this page is generated. -->\n";

#[derive(Parser)]
struct Arguments {
    /// The providers to run. The others keep their reports in target/matrix [default: all].
    #[arg(value_parser = ProviderFile::built_in())]
    providers: Vec<String>,
    /// Run nothing, and describe the lists alone.
    #[arg(long, conflicts_with = "providers")]
    no_run: bool,
}

fn main() -> Result<()> {
    let Arguments { providers, no_run } = Arguments::parse();
    let is_chosen = |name: &&str| providers.is_empty() || providers.iter().any(|it| it == name);
    ProviderFile::built_in()
        .into_iter()
        .filter(|name| !no_run && is_chosen(name))
        .try_for_each(run)?;

    let lists = ProviderFile::built_in().into_iter().map(|name| Ok((name, list_of(name)?)));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    let rules = if no_run { String::new() } else { rules(&lists)? + "\n" };

    let page = in_workspace("docs/providers.md");
    let text = std::fs::read_to_string(&page)?;
    let (written, _) = text.split_once(MARKER).context("docs/providers.md has lost its marker")?;
    let (harms, deviations) = (harms(&lists), deviations(&lists));
    Ok(std::fs::write(page, format!("{written}{MARKER}\n{harms}\n{rules}{deviations}"))?)
}

fn rules(lists: &[(&str, ExpectedFailures)]) -> Result<String> {
    let (mut reports, mut untriaged) = (Vec::new(), Vec::new());
    for (name, list) in lists {
        let folder = folder_of(name);
        let mut report = Report::load(&folder)?;
        report.expect(list);
        untriaged.extend(report.failures().map(|it| folder.join(&it.trace).display().to_string()));
        reports.push(with_rare_failures(report, list));
    }
    ensure!(untriaged.is_empty(), "these findings need triage:\n{}", untriaged.join("\n"));
    Ok(Comparison::new(&reports).markdown())
}

fn harms(lists: &[(&str, ExpectedFailures)]) -> String {
    use Harm::*;
    let harms = [Loss, Duplicate, Stall, WrongData, Order, Missing, Api];
    let row = |(name, list): &(&str, ExpectedFailures)| {
        let counts = harms.map(|harm| list.iter().filter(|it| it.harm == harm).count().to_string());
        format!("| {name} | {} | {} |\n", list.iter().count(), counts.join(" | "))
    };
    let (heads, rows) =
        (harms.map(|it| it.to_string()).join(" | "), String::from_iter(lists.iter().map(row)));
    format!(
        "## Listed defects\n\n| Provider | All | {heads} |\n{}|\n{rows}",
        "|---".repeat(harms.len() + 2)
    )
}

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

fn folder_of(name: &str) -> PathBuf {
    in_workspace("target/matrix").join(name)
}

fn list_of(name: &str) -> Result<ExpectedFailures> {
    Ok(ExpectedFailures::read(jmscheck_tests::list_of(name))?)
}

fn run(name: &str) -> Result<()> {
    eprintln!("verifying {name}");
    let file = ProviderFile::find(name)?;
    let mut options = Options::default();
    (options.seed, options.shrink_time) = (1, Options::AMPLE_SHRINK_TIME);
    (options.assumptions, options.expected) = (file.assumptions(), list_of(name)?);
    let folder = folder_of(name);
    Report::prepare(&folder)?;
    let mut report = verify(&*file.start(&|news| eprintln!("{news}"))?, &options);
    report.java = file.java_client()?;
    Ok(report.save(&folder)?)
}

/// A rule with a saved proof against it has not passed, though one run may miss the fault.
fn with_rare_failures(mut report: Report, list: &ExpectedFailures) -> Report {
    for rule in report.rules.iter_mut().filter(|rule| list.iter().any(|it| it.rule == rule.id)) {
        rule.status = Status::Failed;
    }
    report
}

/// A row for each reason, since related providers share defects.
fn deviations(lists: &[(&str, ExpectedFailures)]) -> String {
    let mut by_reason = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
    for (name, list) in lists {
        for entry in list.iter() {
            let (rules, providers) = by_reason.entry(&entry.reason).or_default();
            rules.insert(entry.rule.id());
            providers.insert(*name);
        }
    }
    let joined = |words: BTreeSet<&str>| Vec::from_iter(words).join(", ");
    let rows = by_reason.into_iter().map(|(reason, (rules, providers))| {
        format!("| {} | {reason} | {} |\n", joined(rules), joined(providers))
    });
    let rows: String = BTreeSet::from_iter(rows).into_iter().collect();
    format!("## Deviations\n\n| Rules | What happens | Providers |\n|---|---|---|\n{rows}")
}
