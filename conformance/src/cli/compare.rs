//! `jmscheck compare`.

use super::gate::stop_on_signal;
use super::provider::{REFERENCE, Variant};
use super::scope::Usage;
use super::{Exit, output};
use anyhow::{Context, Result, ensure};
use jms_harness::ProviderFile;
use jmscheck::{Comparison, Launch, Options};
use std::path::{Path, PathBuf};

const OUT: &str = "jmscheck-comparison";

#[derive(clap::Args)]
pub struct Compare {
    /// The --out folder of a run, or its report.json. With two, what changes from the first.
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// Start both providers, and run on each the trace of every defect that is not known to be shared.
    #[arg(long)]
    replay: bool,
    /// The providers to replay on, in the order of the reports [default: those that the reports name, if built in].
    #[arg(long, value_name = "PROVIDER", requires = "replay")]
    provider: Vec<String>,
    /// Write comparison.html and the replays' reports here [default: jmscheck-comparison with --replay].
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to print.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List every defect, warning and note in the text, which otherwise has the new defects and the worst of the rest.
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    usage: Usage,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Html,
}

/// A report may come from anyone, and a provider file runs commands.
fn is_built_in(provider: &str) -> bool {
    let (name, rest) = provider.split_once(['@', '+']).unwrap_or((provider, ""));
    ProviderFile::built_in().contains(&name)
        && rest.chars().all(|it| it.is_ascii_alphanumeric() || ".-_+".contains(it))
}

impl Compare {
    pub fn run(self) -> Result<Exit> {
        let scope = self.usage.scope()?;
        let mut comparison = Comparison::read(&self.reports)?.within(scope);
        let out = self.out.as_deref().or(self.replay.then_some(Path::new(OUT)));
        let launches = if self.replay { self.launches(&comparison)? } else { Vec::new() };
        // Before the replays, so that a folder that cannot be used costs no time.
        out.map(|folder| comparison.save(folder)).transpose()?;
        let mut options = Options::default();
        if self.replay {
            stop_on_signal(&options)?;
        }
        for (side, launch) in launches.iter().enumerate() {
            let due = comparison.traces_to_replay();
            if due == 0 || options.interrupt.load(std::sync::atomic::Ordering::Relaxed) {
                break;
            }
            let name = launch.provider.as_deref().unwrap_or(REFERENCE);
            output::tell(format!("replaying {due} traces on {name}"));
            let (provider, assumptions) =
                Variant::of(launch)?.start(name, &|news| output::tell(news))?;
            options.assumptions = assumptions;
            comparison.replay(side, &*provider, &options)?;
        }
        let page = out.map(|folder| comparison.save(folder)).transpose()?;
        let rendered = match self.format {
            Format::Text if self.all => format!("{comparison:#}"),
            Format::Text => comparison.to_string(),
            Format::Markdown => comparison.markdown(),
            Format::Html => comparison.html(),
        };
        output::say(rendered.trim_end());
        page.iter().for_each(|page| output::tell(format!("wrote {}", page.display())));
        let was_interrupted = options.interrupt.load(std::sync::atomic::Ordering::Relaxed);
        Ok(if was_interrupted { Exit::Inconclusive } else { Exit::Conforms })
    }

    fn launches(&self, comparison: &Comparison) -> Result<Vec<Launch>> {
        ensure!(self.reports.len() == 2, "--replay needs exactly two reports");
        ensure!(
            [0, 2].contains(&self.provider.len()),
            "give --provider twice, once for each report"
        );
        let launch = |(side, report): (usize, &jmscheck::Report)| {
            let recorded = report.launch.clone();
            match self.provider.get(side) {
                Some(name) if name == REFERENCE => {
                    Ok(Launch { provider: None, ..recorded.unwrap_or_default() })
                }
                Some(name) => Ok(Launch { provider: Some(name.clone()), ..Launch::default() }),
                None => {
                    let known =
                        recorded.filter(|it| it.provider.as_deref().is_none_or(is_built_in));
                    known.with_context(|| {
                        format!(
                            "{} does not name a built-in provider; name both providers, as in \
                             `--provider old.toml --provider new.toml`",
                            self.reports[side].display()
                        )
                    })
                }
            }
        };
        comparison.reports().enumerate().map(launch).collect()
    }
}
