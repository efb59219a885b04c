//! `jmscheck features`.

use super::Exit;
use super::output::say;
use anyhow::Result;
use console::style;
use jms_model::coverage::{self, Feature, FeatureKind};
use jmscheck::TraceFile;
use std::path::PathBuf;
use strum::VariantArray;

#[derive(clap::Args)]
pub struct Features {
    /// A feature such as receive-body [default: all features].
    name: Option<String>,
    /// Show what --uses takes from these traces, or folders of them.
    #[arg(long, value_name = "TRACE", num_args = 1.., conflicts_with = "name")]
    of: Vec<PathBuf>,
}

impl Features {
    pub fn run(self) -> Result<Exit> {
        let features = match self.name {
            Some(name) => name.parse::<Feature>()?.into(),
            None if self.of.is_empty() => coverage::Features::all(),
            None => {
                let files = self.of.iter().map(TraceFile::read_all).collect::<Result<Vec<_>, _>>();
                files?.iter().flatten().map(TraceFile::uses).collect()
            }
        };
        if features.is_empty() {
            say("These traces use plain queues, and nothing more.");
        }
        let width = features.iter().map(|it| it.name().len()).max().unwrap_or(0);
        for &kind in FeatureKind::VARIANTS {
            let mut group = features.iter().filter(|it| it.kind() == kind).peekable();
            if group.peek().is_none() {
                continue;
            }
            say(style(heading(kind)).bold());
            for feature in group {
                let mark = if feature.is_everyday() { ' ' } else { '*' };
                say(format!("{mark} {feature:width$}  {}", feature.sentence()));
            }
            say("");
        }
        if features.iter().any(|it| !it.is_everyday()) {
            say("* So particular that failures which need the same such features are one defect.");
        }
        Ok(Exit::Conforms)
    }
}

fn heading(kind: FeatureKind) -> &'static str {
    match kind {
        FeatureKind::Call => "Calls",
        FeatureKind::Argument => "Arguments",
        FeatureKind::Situation => "Situations",
    }
}
