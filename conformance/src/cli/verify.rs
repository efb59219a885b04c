//! `jmscheck verify`.

use super::provider::{REFERENCE, Variant};
use super::{Exit, output};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jms_specs::{Rule, Rules};
use jmscheck::{Options, Progress, verify_with_progress};
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Verify {
    /// `reference`, `activemq`, `artemis`, NAME@VERSION, or the path of a provider file.
    #[arg(default_value = REFERENCE)]
    provider: String,
    /// Decides the generated traces [default: random].
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Begin no trace after this long, such as 90s or 10m [default: 45s].
    #[arg(long, value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Run this many traces [default: 20000 for `reference`, otherwise as many as fit].
    #[arg(long, value_name = "N")]
    traces: Option<u64>,
    /// How long shrinking may go on after the last trace [default: 15s].
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    shrink_time: Option<Duration>,
    /// How many traces run at once [default: 96, and 1 for `reference`].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    lanes: Option<u16>,
    /// Report on this rule or area only. May be repeated.
    #[arg(long, value_name = "ID-OR-AREA", value_parser = Rule::select)]
    only: Vec<Rules>,
    /// Fail on warnings and notes too.
    #[arg(long)]
    strict: bool,
    /// Run generated traces only, without the model checker's scenarios.
    #[arg(long)]
    no_scenarios: bool,
    /// Where to write report.json and the failing traces.
    #[arg(long, value_name = "DIR", default_value = "jmscheck-out")]
    out: PathBuf,
    #[command(flatten)]
    variant: Variant,
}

impl Verify {
    fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        (options.time, options.traces) = (self.time, self.traces);
        options.shrink_time = self.shrink_time.unwrap_or(options.shrink_time);
        options.lanes = self.lanes.map(usize::from);
        (options.strict, options.scenarios) = (self.strict, !self.no_scenarios);
        for rules in &self.only {
            let judged = rules.iter().any(Rule::is_judged);
            ensure!(
                judged,
                "--only names nothing that can pass or fail; `jmscheck rules` says why"
            );
        }
        if !self.only.is_empty() {
            options.only = self.only.iter().copied().collect();
        }
        Ok(options)
    }

    pub fn run(self) -> Result<Exit> {
        let mut options = self.options()?;
        let display = Display::new()?;
        let (provider, assumptions) =
            self.variant.start(&self.provider, &|news| display.tell(news))?;
        options.assumptions = assumptions;
        // Better to learn now than after the run.
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot create {}", self.out.display()))?;

        display.bar.reset_elapsed();
        let mut report =
            verify_with_progress(&*provider, &options, &|progress| display.show(progress));
        drop(display);
        let saved = output::save(&mut report, &self.out);
        output::print(&report, &self.out, Some(&self.variant.flags(&self.provider)));
        saved.map(|()| report.verdict.into())
    }
}

/// News on standard error, above a progress bar if that is a terminal.
struct Display {
    bar: ProgressBar,
    told: Mutex<HashSet<String>>,
}

impl Display {
    const LENGTH: u64 = 1000;

    fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{elapsed:>3} {bar:30} {msg}")?;
        let bar = ProgressBar::new(Self::LENGTH).with_style(style);
        let bar = bar.with_finish(indicatif::ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(250));
        Ok(Self { bar, told: Mutex::default() })
    }

    fn tell(&self, news: &str) {
        if self.told.lock().is_ok_and(|mut told| told.insert(news.to_owned())) {
            self.bar.suspend(|| eprintln!("{news}"));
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
                self.tell(&format!("found {}: {}", finding.rule, finding.shape))
            }
            _ => {}
        }
    }
}
