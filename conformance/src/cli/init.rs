//! `jmscheck init`.

use super::Exit;
use super::output::say;
use anyhow::{Context, Result};
use jmscheck::quoted;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

const TEMPLATE: &str = include_str!("template.toml");

#[derive(clap::Args)]
pub struct Init {
    /// The file to write. It must not exist.
    #[arg(default_value = "provider.toml")]
    file: PathBuf,
}

impl Init {
    pub fn run(self) -> Result<Exit> {
        let name = self.file.to_string_lossy();
        File::create_new(&self.file)
            .and_then(|mut file| file.write_all(TEMPLATE.as_bytes()))
            .with_context(|| format!("cannot create {name}"))?;
        say(format!("Wrote {name}. Edit it, and then run: jmscheck doctor {}", quoted(&name)));
        Ok(Exit::Conforms)
    }
}
