//! `jmscheck explore`.

use super::Exit;
use super::output::say;
use anyhow::{Result, ensure};
use jms_model::machines::Machine;
use jmscheck::TraceFile;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Explore {
    /// A trace file, or the name of a state machine.
    #[arg(value_name = "TRACE | MACHINE", default_value = "combined")]
    subject: PathBuf,
    /// Where to write a trace's page [default: jmscheck-out/NAME.trace.html].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The port on 127.0.0.1 for a machine's Explorer. 0 takes any that is free.
    #[arg(long, value_name = "N", default_value_t = 3000, conflicts_with = "out")]
    port: u16,
}

impl Explore {
    pub fn run(self) -> Result<Exit> {
        let machines = Machine::all();
        let names: Vec<_> = machines.iter().map(Machine::name).collect();
        match machines.into_iter().find(|machine| self.subject == Path::new(machine.name())) {
            Some(machine) => {
                ensure!(self.out.is_none(), "--out is for a trace; a machine is served on --port");
                super::explorer::serve(&machine, self.port)
            }
            None => {
                let (subject, names) = (self.subject.display(), names.join(", "));
                ensure!(self.subject.exists(), "{subject} is neither a file nor one of {names}");
                self.write_page()
            }
        }
    }

    fn write_page(self) -> Result<Exit> {
        let trace = TraceFile::read(&self.subject)?;
        let name = Path::new(self.subject.file_name().unwrap_or_default());
        let default = || Path::new(super::OUT).join(name.with_extension("trace.html"));
        let page = self.out.unwrap_or_else(default);
        trace.save_page(&page)?;
        say(format!("Open {} in a browser.", page.display()));
        Ok(Exit::Conforms)
    }
}
