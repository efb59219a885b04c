//! `jmscheck merge`.

use super::Exit;
use super::gate::{Gate, reporting_to};
use anyhow::Result;
use jmscheck::Report;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Merge {
    /// The --out folder of each shard, or its report.json.
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// Where to write the merged report.
    #[arg(long, value_name = "DIR", default_value = super::OUT)]
    out: PathBuf,
    #[command(flatten)]
    gate: Gate,
}

impl Merge {
    pub fn run(self) -> Result<Exit> {
        reporting_to(Some(&self.out), &self.reports, || self.merge())
    }

    fn merge(&self) -> Result<Exit> {
        let shards: Vec<_> =
            self.reports.iter().map(|it| Report::load(it)).collect::<Result<_, _>>()?;
        let mut report = Report::merge(&shards)?;
        if let Some(list) = self.gate.list()? {
            report.expect(&list);
        }
        self.gate.finish(report, Some(&self.out))
    }
}
