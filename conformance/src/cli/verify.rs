//! `jmscheck verify`.

use super::Exit;
use super::gate::{Gate, reporting_to, stop_on_signal};
use super::provider::{REFERENCE, Variant};
use super::scope::Usage;
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jms_specs::{Area, Rule, Rules, UnknownRule};
use jmscheck::{Corpus, Feature, Options, Progress, Report, Shard, verify_with_progress};
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Verify {
    /// `reference`, a built-in provider such as `activemq`, NAME@VERSION, NAME+cures, NAME+reconnect, NAME+pair, NAME+spring, or the path of a provider file.
    #[arg(default_value = REFERENCE)]
    provider: String,
    /// Decides the generated traces [default: random].
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Begin no trace after this long, such as 90s or 10m [default: 50s, and no limit with --traces].
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Run this many traces, beside the probes [default: 20000 for `reference` with no --time, otherwise as many as fit].
    #[arg(long, value_name = "N")]
    traces: Option<u64>,
    /// How long shrinking may go on once the last trace has begun [default: 12s, and 5m with --expected].
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    shrink_time: Option<Duration>,
    /// How many traces run at once [default: 96, and 1 for `reference`].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    lanes: Option<u16>,
    /// Crash the broker this many times, if the provider file allows it [default: 2 in each 50s, and 0 if --only names no FAULT or XA rule].
    #[arg(long, value_name = "N")]
    crashes: Option<u64>,
    /// Aim at these rules or areas, and let only them fail the run. `load` runs nothing but loads. May be repeated.
    #[arg(long, value_name = "ID-OR-AREA", value_delimiter = ',', value_parser = Only::parse)]
    only: Vec<Only>,
    /// Fail on warnings and notes too.
    #[arg(long)]
    strict: bool,
    /// Run generated traces only, without the probes, litmus histories and scenarios.
    #[arg(long)]
    no_scenarios: bool,
    /// Make the listed traces, probes and litmus histories this many times, to meet their rare races.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// Run one share of the traces, such as 2/4. `jmscheck merge` adds the reports up.
    #[arg(long, value_name = "I/N", requires = "seed")]
    shard: Option<Shard>,
    /// Keep what is covered in this folder, so that the next run with it goes to what is left.
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Where to write report.json, report.html, junit.xml, summary.md and the failing traces.
    #[arg(long, value_name = "DIR", default_value = super::OUT)]
    out: PathBuf,
    #[command(flatten)]
    usage: Usage,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    variant: Variant,
}

#[derive(Clone, Copy, PartialEq)]
enum Only {
    Loads,
    Rules(Rules),
}

impl Only {
    fn parse(name: &str) -> Result<Self, UnknownRule> {
        if name.eq_ignore_ascii_case("load") {
            Ok(Self::Loads)
        } else {
            Rule::select(name).map(Self::Rules)
        }
    }

    fn rules(self) -> Option<Rules> {
        if let Self::Rules(rules) = self { Some(rules) } else { None }
    }
}

impl Verify {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        (options.time, options.traces) = (self.time, self.traces);
        (options.shard, options.rounds) = (self.shard, self.rounds);
        options.corpus = self.corpus.as_deref().map(Corpus::load).transpose()?.unwrap_or_default();
        if let Some(list) = self.gate.list()? {
            (options.expected, options.shrink_time) = (list, Options::AMPLE_SHRINK_TIME);
        }
        options.shrink_time = self.shrink_time.unwrap_or(options.shrink_time);
        (options.crashes, options.scope) = (self.crashes, self.usage.scope()?);
        ensure!(
            self.crashes.unwrap_or(0) == 0 || options.scope.admits(Feature::Crash.into()),
            "--crashes asks for what the scope leaves out; add `crash` to --uses"
        );
        options.lanes = self.lanes.map(usize::from);
        (options.strict, options.scenarios) = (self.strict, !self.no_scenarios);
        options.only_loads = self.only.contains(&Only::Loads);
        ensure!(
            !options.only_loads || options.scope.admits(Feature::Load.into()),
            "--only load asks for what the scope leaves out"
        );
        let only = Vec::from_iter(self.only.iter().filter_map(|it| it.rules()));
        for rules in &only {
            let judged = rules.iter().any(|it| it.is_judged() || it.area() == Area::TCK);
            ensure!(
                judged,
                "--only names nothing that can pass or fail; `jmscheck rules` says why"
            );
            let is_in_scope = rules.iter().any(|it| options.scope.reaches(it.area()));
            ensure!(is_in_scope, "--only names rules that the scope leaves out");
        }
        if !only.is_empty() {
            options.only = only.into_iter().collect();
        }
        Ok(options)
    }

    pub fn run(self) -> Result<Exit> {
        reporting_to(Some(&self.out), &[], || self.verify())
    }

    fn verify(&self) -> Result<Exit> {
        let mut options = self.options()?;
        Report::prepare(&self.out)?;
        // A folder that cannot be written is better refused now.
        self.save(&options.corpus)?;
        let display = Display::new()?;
        let (provider, assumptions) =
            self.variant.start(&self.provider, &|news| display.tell(news))?;
        options.assumptions = assumptions;
        ensure!(
            !options.only_loads || provider.can_load(),
            "--only load needs an adapter that runs loads, and this provider's does not"
        );

        stop_on_signal(&options)?;
        display.bar.reset_elapsed();
        let mut report = verify_with_progress(&*provider, &options, &|progress| {
            if options.interrupt.load(Ordering::Relaxed) {
                display.tell("interrupted: ending the traces in progress; Ctrl-C again quits");
            }
            display.show(progress);
        });
        drop(display);
        self.variant.describe(&self.provider, &mut report);
        let corpus = std::mem::take(&mut report.corpus);
        let exit = self.gate.finish(report, Some(&self.out))?;
        self.save(&corpus).map(|()| exit)
    }

    fn save(&self, corpus: &Corpus) -> Result<()> {
        Ok(self.corpus.iter().try_for_each(|folder| corpus.save(folder, self.shard))?)
    }
}

/// News on standard error, above a progress bar if that is a terminal.
struct Display {
    bar: ProgressBar,
    told: Mutex<HashSet<String>>,
    found: Mutex<HashSet<String>>,
}

impl Display {
    const LENGTH: u64 = 1000;
    /// So many failures are named as they are found.
    const MOST_NEWS: usize = 3;

    fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{elapsed:>3} {bar:30} {msg}")?;
        let bar = ProgressBar::new(Self::LENGTH).with_style(style);
        let bar = bar.with_finish(indicatif::ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(250));
        Ok(Self { bar, told: Mutex::default(), found: Mutex::default() })
    }

    fn tell(&self, news: &str) {
        if self.told.lock().is_ok_and(|mut told| told.insert(news.to_owned())) {
            self.bar.suspend(|| super::output::tell(news));
        }
    }

    fn show(&self, progress: Progress) {
        match progress {
            Progress::Ran { traces, fraction } => {
                self.bar
                    .set_position(self.bar.position().max((fraction * Self::LENGTH as f64) as u64));
                self.bar.set_message(format!("{traces} traces"));
            }
            Progress::Shrinking { left } => {
                self.bar.set_position(Self::LENGTH);
                self.bar.set_message(format!("shrinking, {left} to go"));
            }
            Progress::Found(finding) => {
                let news = format!("found {}: {}", finding.rule, finding.shape);
                let Ok(mut found) = self.found.lock() else { return };
                if found.len() < Self::MOST_NEWS && found.insert(news.clone()) {
                    self.tell(&news);
                } else if !found.contains(&news) {
                    self.tell("found more, which the report will list");
                }
            }
            _ => {}
        }
    }
}
