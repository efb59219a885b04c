//! `jmscheck explore`.

use super::Exit;
use super::output::say;
use anyhow::Result;
use jmscheck::TraceFile;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Explore {
    /// A trace file.
    #[arg(value_name = "TRACE")]
    subject: PathBuf,
    /// Where to write a trace's page [default: jmscheck-out/NAME.trace.html].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Explore {
    pub fn run(self) -> Result<Exit> {
        let trace = TraceFile::read(&self.subject)?;
        let name = Path::new(self.subject.file_name().unwrap_or_default());
        let default = || Path::new(super::OUT).join(name.with_extension("trace.html"));
        let page = self.out.unwrap_or_else(default);
        trace.save_page(&page)?;
        say(format!("Open {} in a browser.", page.display()));
        Ok(Exit::Conforms)
    }
}
