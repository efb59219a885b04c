//! The means that a provider file gives to break a broker of the user's own.

use crate::Trouble;
use crate::process::{excerpt, in_own_group, poll};
use crate::secrets::Secrets;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

const COMMAND_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The broker's `host:port`.
    pub address: Option<String>,
    /// What crashes the broker, and what then restarts it.
    pub commands: Option<[Tool; 2]>,
    /// What shuts it down in order.
    pub stop: Option<Tool>,
}

/// How a broker is taken down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Ending {
    Kill,
    Shutdown,
}

impl Failure {
    /// What takes the broker down in this way, and what then restarts it.
    pub fn commands_for(&self, ending: Ending) -> Option<[&Tool; 2]> {
        let [crash, restart] = self.commands.as_ref()?;
        Some([if ending == Ending::Kill { crash } else { self.stop.as_ref()? }, restart])
    }
}

/// A program that a provider file names.
#[derive(Clone, Debug)]
pub struct Tool {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub directory: PathBuf,
}

impl Tool {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.directory);
        command
    }

    /// Runs it to its end, which must be a success.
    pub fn run(&self, secrets: &Secrets) -> Result<(), Trouble> {
        self.try_run(secrets).map_err(|error| {
            Trouble::Unavailable(format!("`{}` of [failure]: {error}", self.program.display()))
        })
    }

    fn try_run(&self, secrets: &Secrets) -> io::Result<()> {
        // A broker that is left running in the background would keep a pipe open.
        let mut errors = tempfile::tempfile()?;
        let mut command = self.command();
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors.try_clone()?);
        // That broker must also outlast a Ctrl-C.
        let mut child = in_own_group(&mut command).spawn()?;
        let Some(status) = poll(COMMAND_PATIENCE, || child.try_wait().transpose()) else {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other(format!("it did not end within {COMMAND_PATIENCE:?}")));
        };
        let status = status?;
        if status.success() {
            return Ok(());
        }
        let mut text = Vec::new();
        errors.rewind()?;
        errors.take(1 << 16).read_to_end(&mut text)?;
        let text = secrets.hide(&String::from_utf8_lossy(&text));
        Err(io::Error::other(format!("{status}: {}", excerpt(&text))))
    }
}
