//! `jmscheck explore MACHINE`.

use super::Exit;
use super::output::say;
use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use jms_model::machines::Machine;
use stateright::Model;
use std::net::{Ipv4Addr, TcpListener};

pub const PORT: u16 = 3000;

#[derive(clap::Args)]
pub struct Explore {
    /// The machine to step through.
    #[arg(value_parser = PossibleValuesParser::new(Machine::all().iter().map(Machine::name)))]
    machine: String,
    /// The port on 127.0.0.1 for a machine's Explorer. 0 takes any that is free.
    #[arg(long, value_name = "N", default_value_t = PORT)]
    port: u16,
}

impl Explore {
    pub fn run(self) -> Result<Exit> {
        serve(find(&self.machine).context("no such machine")?, self.port)
    }
}

pub fn find(name: &str) -> Option<Machine> {
    Machine::all().into_iter().find(|machine| machine.name() == name)
}

/// Serves stateright's Explorer until the process is ended.
pub fn serve(machine: Machine, port: u16) -> Result<Exit> {
    // The Explorer binds for itself, and would panic on a busy port.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|trial| trial.local_addr())
        .with_context(|| format!("cannot listen on 127.0.0.1:{port}; choose another --port"))?;
    say(format!("{}: {}", machine.name(), machine.about()));
    say(format!("exploring at http://{address}/ until Ctrl-C"));
    machine.for_explorer().checker().serve(address);
    Ok(Exit::Conforms)
}
