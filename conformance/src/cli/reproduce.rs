//! `jmscheck reproduce`.

use super::{Exit, output};
use anyhow::{Context, Result, ensure};
use jms_harness::ProviderFile;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Reproduce {
    /// A finding's Java file. It is a program, and runs with your rights.
    #[arg(value_name = "FILE.java")]
    reproducer: PathBuf,
    /// `activemq`, `artemis`, NAME@VERSION, or the path of a provider file.
    #[arg(long)]
    provider: String,
}

impl Reproduce {
    pub fn run(self) -> Result<Exit> {
        let path = self.reproducer.display();
        let is_java = self.reproducer.extension().is_some_and(|it| it == "java");
        ensure!(is_java, "{path} is no Java file; a finding's reproducer lies beside its trace");
        let source = std::fs::read_to_string(&self.reproducer).with_context(|| path.to_string())?;
        ensure!(source.contains("class Reproducer"), "{path} has no class Reproducer");

        let provider = ProviderFile::find(&self.provider)?;
        let print = |line: &str| output::say(line.replace(char::is_control, " "));
        Ok(match provider.reproduce(&source, &|news| eprintln!("{news}"), &print)? {
            Some(true) => Exit::DoesNotConform,
            Some(false) => Exit::Conforms,
            None => Exit::Inconclusive,
        })
    }
}
