//! A broker that jmscheck starts and stops: a process on 127.0.0.1 with a temporary store.

use super::{jdk, sources};
use crate::Trouble;
use crate::process::{Process, cannot_run};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::ChildStdin;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;
use tempfile::TempDir;

const START_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Launcher {
    Activemq,
    Artemis,
}

pub struct Broker {
    process: Process,
    /// Closing this stops the broker.
    stdin: Option<ChildStdin>,
    port: u16,
    /// The broker removes this if jmscheck dies, and jmscheck if the broker does.
    _store: TempDir,
}

impl Broker {
    pub fn start(
        launcher: Launcher,
        classpath: &[PathBuf],
        progress: &dyn Fn(&str),
    ) -> Result<Self, Trouble> {
        let classes = jdk::compile(&sources::launcher(launcher), classpath, progress)?;
        progress("starting the broker");
        let store = TempDir::with_prefix("jmscheck-broker-").map_err(|error| {
            Trouble::Unavailable(format!("cannot create a folder for the broker: {error}"))
        })?;
        let main = match launcher {
            Launcher::Activemq => "ActiveMqLauncher",
            Launcher::Artemis => "ArtemisLauncher",
        };
        let mut command = jdk::java(classes, classpath, &[], main)?;
        let (process, stdin, stdout) = Process::spawn(command.arg(store.path()))
            .map_err(|error| cannot_run(&command, &error, jdk::NEEDED))?;
        let mut broker = Self { process, stdin: Some(stdin), port: 0, _store: store };

        let (sender, port) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(stdout).lines().map_while(Result::ok);
            lines.filter_map(|line| line.parse().ok()).try_for_each(|port| sender.send(port))
        });
        broker.port = port.recv_timeout(START_PATIENCE).map_err(|_| {
            let silence = format!("the broker did not start within {START_PATIENCE:?}");
            broker.death().unwrap_or(Trouble::Unavailable(broker.process.with_tail(&silence)))
        })?;
        Ok(broker)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The trouble, if the broker has died.
    pub fn death(&self) -> Option<Trouble> {
        let message = format!("the broker ended unexpectedly ({})", self.process.exit_status()?);
        Some(Trouble::Unavailable(self.process.with_tail(&message)))
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.stdin = None;
        self.process.stop();
    }
}
