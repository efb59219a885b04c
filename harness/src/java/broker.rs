//! A broker that jmscheck starts and stops: a process on 127.0.0.1 with a temporary store.

use super::{Artifact, jdk, maven, sources};
use crate::Trouble;
use crate::adapter::Settings;
use crate::process::{Process, cannot_run, excerpt};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, RwLock};
use std::thread;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const START_PATIENCE: Duration = Duration::from_secs(120);
/// Another program may hold the port for a moment, and a launcher may repair the store.
const RESTART_TRIES: usize = 3;
const BUSY_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Launcher {
    Activemq,
    Artemis,
    Openmq,
    Rabbitmq,
}

impl Launcher {
    pub fn always_persists(self) -> bool {
        matches!(self, Self::Openmq | Self::Rabbitmq)
    }

    /// Where the product listens when people start it.
    pub fn usual_port(self) -> u16 {
        match self {
            Self::Activemq | Self::Artemis => 61616,
            Self::Openmq => 7676,
            Self::Rabbitmq => 5672,
        }
    }
}

/// What a provider file says of its managed broker.
#[derive(Clone, Debug)]
pub struct Managed {
    pub launcher: Launcher,
    pub persistent: bool,
    /// If there are none, the broker runs on the client's classpath.
    pub maven: Vec<Artifact>,
    /// The broker's own, each of which its launcher [admits](Launcher::admit).
    pub settings: Settings,
}

pub struct Broker {
    // The order of the fields lets the process end before its store goes.
    running: RwLock<Incarnation>,
    recipe: Recipe,
    port: u16,
    product: String,
    departures: Vec<String>,
    history: Mutex<History>,
}

#[derive(Default)]
struct History {
    kills: usize,
    incidents: Vec<String>,
}

struct Recipe {
    managed: Managed,
    classes: PathBuf,
    classpath: Vec<PathBuf>,
    option: Option<String>,
    /// The broker removes this if jmscheck dies, and jmscheck if the broker does.
    store: TempDir,
}

/// One of the broker's processes.
struct Incarnation {
    process: Process,
    /// A byte starts the broker, and closing this stops it.
    stdin: Option<ChildStdin>,
    lines: Mutex<Receiver<String>>,
}

/// What a launcher says during one start. Launcher.java has the words.
#[derive(Default)]
struct Account {
    product: String,
    departures: Vec<String>,
    incidents: Vec<String>,
    busy: bool,
    /// Why the start failed.
    cause: Option<String>,
}

impl Broker {
    pub fn start(
        managed: &Managed,
        client_classpath: &[PathBuf],
        progress: &dyn Fn(&str),
    ) -> Result<Self, Trouble> {
        let own_classpath = maven::resolve(&managed.maven, progress)?;
        let classpath = if own_classpath.is_empty() { client_classpath } else { &own_classpath };
        let classes = jdk::compile(&sources::launcher(managed.launcher), classpath, progress)?;
        let archive = jdk::class_archive(&classes, classpath, |option| {
            progress("archiving the broker's classes");
            let recipe = Recipe::new(managed, &classes, classpath, Some(option))?;
            recipe.spawn(0)?.start(&mut Account::default()).map(drop)
        })?;
        progress("starting the broker");
        let recipe = Recipe::new(managed, &classes, classpath, archive)?;
        let mut running = recipe.spawn(0)?;
        let mut account = Account::default();
        let port = running.start(&mut account)?;
        let Account { product, departures, .. } = account;
        let (running, history) = (RwLock::new(running), Mutex::default());
        Ok(Self { running, recipe, port, product, departures, history })
    }

    /// Its name and release.
    pub fn product(&self) -> &str {
        &self.product
    }

    pub fn departures(&self) -> &[String] {
        &self.departures
    }

    pub fn incidents(&self) -> Vec<String> {
        self.history.lock().unwrap().incidents.clone()
    }

    #[cfg(test)]
    pub fn store(&self) -> &Path {
        self.recipe.store.path()
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The trouble, if the broker has died.
    pub fn death(&self) -> Option<Trouble> {
        self.running.read().unwrap().death()
    }

    /// Kills the process, and starts another on the same store and port.
    pub fn crash(&self) -> Result<(), Trouble> {
        let mut running = self.running.write().unwrap();
        self.history.lock().unwrap().kills += 1;
        let mut tries = 0;
        loop {
            // The successor comes first, so that there is always one to remove the store.
            let successor = self.recipe.spawn(self.port)?;
            running.process.kill();
            *running = successor;
            tries += 1;
            let mut account = Account::default();
            let result = running.start(&mut account);
            self.history.lock().unwrap().record(tries, &account, result.as_ref().err());
            match result {
                Ok(_) => return Ok(()),
                Err(trouble) if tries == RESTART_TRIES => {
                    return Err(Trouble::Unavailable(format!(
                        "the broker did not start again after a kill, in {tries} tries: {trouble}"
                    )));
                }
                Err(_) if account.busy => thread::sleep(BUSY_PAUSE),
                Err(_) => {}
            }
        }
    }
}

impl History {
    fn record(&mut self, tries: usize, account: &Account, failure: Option<&Trouble>) {
        let failure = failure.filter(|_| !account.busy).map(|trouble| {
            let cause = account.cause.clone().unwrap_or_else(|| trouble.to_string());
            format!(
                "the broker could not start: {}",
                Vec::from_iter(cause.split_whitespace()).join(" ")
            )
        });
        let kills = self.kills;
        let events = failure.iter().chain(&account.incidents);
        let dated = |event| format!("After kill {kills}, on try {tries}, {event}");
        self.incidents.extend(events.map(dated));
    }
}

impl Recipe {
    fn new(
        managed: &Managed,
        classes: &Path,
        classpath: &[PathBuf],
        option: Option<String>,
    ) -> Result<Self, Trouble> {
        let store = TempDir::with_prefix("jmscheck-broker-").map_err(|error| {
            Trouble::Unavailable(format!("cannot create a folder for the broker: {error}"))
        })?;
        let managed = managed.clone();
        Ok(Self { managed, classes: classes.into(), classpath: classpath.into(), option, store })
    }

    fn spawn(&self, port: u16) -> Result<Incarnation, Trouble> {
        let main = match self.managed.launcher {
            Launcher::Activemq => "ActiveMqLauncher",
            Launcher::Artemis => "ArtemisLauncher",
            Launcher::Openmq => "OpenMqLauncher",
            Launcher::Rabbitmq => "RabbitMqLauncher",
        };
        let mut command =
            jdk::java(self.classes.clone(), &self.classpath, self.option.as_slice(), main)?;
        command.arg(self.store.path()).arg(port.to_string());
        command.arg(self.managed.persistent.to_string());
        command.args(self.managed.settings.iter().map(|(name, value)| format!("{name}={value}")));
        let (process, stdin, stdout) = Process::spawn(&mut command, Default::default())
            .map_err(|error| cannot_run(&command, &error, jdk::NEEDED))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(excerpt(&String::from_utf8_lossy(&line))))
        });
        Ok(Incarnation { process, stdin: Some(stdin), lines: Mutex::new(lines) })
    }
}

impl Incarnation {
    /// Returns the port once the broker listens on it.
    fn start(&mut self, account: &mut Account) -> Result<u16, Trouble> {
        // A write fails when the process has gone, which the wait reports.
        let _ = self.stdin.as_mut().map(|stdin| stdin.write_all(b"\n"));
        let (lines, deadline) = (self.lines.get_mut().unwrap(), Instant::now() + START_PATIENCE);
        while let Ok(line) = lines.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            match line.split_once(' ').unwrap_or_default() {
                ("product", text) => account.product = text.into(),
                ("departure", text) => account.departures.push(text.into()),
                ("incident", text) => account.incidents.push(text.into()),
                ("failed", text) => account.cause = Some(text.into()),
                ("busy", _) => account.busy = true,
                ("refused", text) => {
                    return Err(Trouble::BadInput(format!("[broker.settings]: {text}")));
                }
                ("ready", port) => return Ok(port.parse().expect("a launcher gives a port")),
                // The JVM's options can make it write here too.
                _ => {}
            }
        }
        let silence = format!("the broker did not start within {START_PATIENCE:?}");
        Err(self.death().unwrap_or(Trouble::Unavailable(self.process.with_tail(&silence))))
    }

    fn death(&self) -> Option<Trouble> {
        let message = format!("the broker ended unexpectedly ({})", self.process.exit_status()?);
        Some(Trouble::Unavailable(self.process.with_tail(&message)))
    }
}

impl Drop for Incarnation {
    fn drop(&mut self) {
        self.stdin = None;
        self.process.stop();
    }
}
