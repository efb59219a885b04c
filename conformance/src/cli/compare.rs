//! `jmscheck compare`.

use super::{Exit, output};
use anyhow::Result;
use jmscheck::Comparison;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Compare {
    /// The --out folder of a run, or its report.json. With two, what changes from the first.
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// What to print.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Html,
}

impl Compare {
    pub fn run(self) -> Result<Exit> {
        let comparison = Comparison::read(&self.reports)?;
        let rendered = match self.format {
            Format::Text => comparison.to_string(),
            Format::Markdown => comparison.markdown(),
            Format::Html => comparison.html(),
        };
        output::say(rendered.trim_end());
        Ok(Exit::Conforms)
    }
}
