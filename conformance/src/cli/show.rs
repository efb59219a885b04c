//! `jmscheck show`.

use super::Exit;
use super::output::say;
use anyhow::{Result, ensure};
use jmscheck::Report;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Show {
    /// A defect's id or the start of it, or the name of a finding's trace such as TX-006-1 [default: a line for each].
    defect: Option<String>,
    /// The folder of the report.
    #[arg(long, value_name = "DIR", default_value = super::OUT)]
    out: PathBuf,
}

impl Show {
    pub fn run(self) -> Result<Exit> {
        ensure!(
            self.out.is_dir(),
            "{} is not a report's folder; run `jmscheck verify` first, or name one with --out",
            self.out.display()
        );
        let report = Report::load(&self.out)?;
        let overview = report.overview(Some(&self.out));
        let text = self.defect.map_or_else(|| Ok(overview.whole()), |it| overview.defect(&it))?;
        say(text.trim_end());
        Ok(Exit::Conforms)
    }
}
