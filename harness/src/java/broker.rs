//! A broker that jmscheck starts and stops: a process on 127.0.0.1 with a temporary store.

use super::{Artifact, BACKUP_PORT, PORT, jdk, maven, sources};
use crate::Trouble;
use crate::adapter::{Ending, Settings};
use crate::process::{Process, cannot_run, excerpt, poll};
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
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
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(60);

/// A backup listens only once it takes over, so a pair's ports are below those that systems hand out.
const PAIR_PORTS: std::ops::Range<u16> = 20_000..32_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Launcher {
    Activemq,
    Artemis,
    BrokerJ,
    Openmq,
    Rabbitmq,
}

impl Launcher {
    pub fn always_persists(self) -> bool {
        matches!(self, Self::BrokerJ | Self::Openmq | Self::Rabbitmq)
    }

    /// Whether it can shut its broker down in order, and run a backup on the same store.
    pub fn has_failover(self) -> bool {
        matches!(self, Self::Activemq | Self::Artemis)
    }

    /// Where the product listens when people start it.
    pub fn usual_port(self) -> u16 {
        match self {
            Self::Activemq | Self::Artemis => 61616,
            Self::Openmq => 7676,
            Self::BrokerJ | Self::Rabbitmq => 5672,
        }
    }
}

/// What a provider file says of its managed broker.
#[derive(Clone, Debug)]
pub struct Managed {
    pub launcher: Launcher,
    pub persistent: bool,
    /// A backup waits on the same store, and takes over when the active broker goes.
    pub pair: bool,
    /// If there are none, the broker runs on the client's classpath.
    pub maven: Vec<Artifact>,
    /// The broker's own, each of which its launcher [admits](Launcher::admit).
    pub settings: Settings,
}

pub struct Broker {
    // The order of the fields lets the process end before its store goes.
    running: RwLock<Incarnation>,
    backup: Mutex<Option<Incarnation>>,
    recipe: Recipe,
    /// That of the broker that is active at first, and then that of any backup.
    ports: Vec<u16>,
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
    /// The one that it was asked to listen on, or 0 for any.
    port: u16,
    /// Launcher.java has what it takes. Closing this ends the broker and its store.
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
            recipe.spawn(0, None)?.start(&mut Account::default()).map(drop)
        })?;
        progress("starting the broker");
        let recipe = Recipe::new(managed, &classes, classpath, archive)?;
        let pair = managed.pair.then(free_pair).transpose()?;
        let mut running = match pair {
            Some([own, other]) => recipe.spawn(own, Some(Role::Primary(other)))?,
            None => recipe.spawn(0, None)?,
        };
        let mut account = Account::default();
        let ports = vec![running.start(&mut account)?];
        let backup = pair.map(|[other, own]| recipe.stand_by(own, other)).transpose()?;
        let (Account { product, departures, .. }, ports) = (account, pair.map_or(ports, Vec::from));
        let (running, backup, history) =
            (RwLock::new(running), Mutex::new(backup), Mutex::default());
        Ok(Self { running, backup, recipe, ports, product, departures, history })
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

    /// The text with its ports in their places.
    pub fn fill_in(&self, text: &str) -> String {
        let places = [PORT, BACKUP_PORT].into_iter().zip(&self.ports);
        places.fold(text.to_owned(), |text, (place, port)| text.replace(place, &port.to_string()))
    }

    pub fn addresses(&self) -> impl Iterator<Item = String> {
        self.ports.iter().map(|port| format!("127.0.0.1:{port}"))
    }

    pub fn can_shut_down(&self) -> bool {
        self.recipe.managed.launcher.has_failover()
    }

    /// The trouble, if the broker has died.
    pub fn death(&self) -> Option<Trouble> {
        self.running.read().unwrap().death()
    }

    /// Ends the active process. Its backup takes over, or else another starts on its store and port.
    pub fn restart(&self, ending: Ending) -> Result<(), Trouble> {
        let mut running = self.running.write().unwrap();
        self.history.lock().unwrap().kills += 1;
        if let Some(backup) = &mut *self.backup.lock().unwrap() {
            running.end(ending);
            std::mem::swap(&mut *running, backup);
            let mut account = Account::default();
            let result = running.await_word("ready", &mut account);
            self.history.lock().unwrap().record(1, &account, result.as_ref().err());
            *backup = self.recipe.stand_by(backup.port, result?)?;
            return Ok(());
        }
        let mut tries = 0;
        loop {
            // The successor comes first, so that there is always one to remove the store.
            let successor = self.recipe.spawn(self.ports[0], None)?;
            running.end(if tries == 0 { ending } else { Ending::Kill });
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

fn free_pair() -> Result<[u16; 2], Trouble> {
    let ports = std::iter::repeat_with(|| fastrand::u16(PAIR_PORTS)).take(100);
    let is_free = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    let pair = ports.map(|it| [it, it + 1]).find(|it| it.iter().copied().all(is_free));
    pair.ok_or(Trouble::Unavailable("no two ports of 127.0.0.1 are free for a pair".into()))
}

/// A broker's part in a pair, with the other's port.
#[derive(Clone, Copy)]
enum Role {
    Primary(u16),
    Backup(u16),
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

    fn stand_by(&self, port: u16, other: u16) -> Result<Incarnation, Trouble> {
        let mut backup = self.spawn(port, Some(Role::Backup(other)))?;
        backup.tell(b'\n');
        backup.await_word("standby", &mut Account::default())?;
        Ok(backup)
    }

    fn spawn(&self, port: u16, role: Option<Role>) -> Result<Incarnation, Trouble> {
        let main = match self.managed.launcher {
            Launcher::Activemq => "ActiveMqLauncher",
            Launcher::Artemis => "ArtemisLauncher",
            Launcher::BrokerJ => "BrokerJLauncher",
            Launcher::Openmq => "OpenMqLauncher",
            Launcher::Rabbitmq => "RabbitMqLauncher",
        };
        let role = role.map(|role| match role {
            Role::Primary(other) => format!("-Djmscheck.backup={other}"),
            Role::Backup(other) => format!("-Djmscheck.primary={other}"),
        });
        let options = Vec::from_iter(self.option.iter().cloned().chain(role));
        let mut command = jdk::java(self.classes.clone(), &self.classpath, &options, main)?;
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
        Ok(Incarnation { process, port, stdin: Some(stdin), lines: Mutex::new(lines) })
    }
}

impl Incarnation {
    /// Returns the port once the broker listens on it.
    fn start(&mut self, account: &mut Account) -> Result<u16, Trouble> {
        self.tell(b'\n');
        self.await_word("ready", account)
    }

    fn tell(&mut self, byte: u8) {
        // A write fails when the process has gone, which the next wait reports.
        let _ = self.stdin.as_mut().map(|stdin| stdin.write_all(&[byte]));
    }

    /// The store stays.
    fn end(&mut self, ending: Ending) {
        if ending == Ending::Shutdown {
            self.tell(b's');
            poll(SHUTDOWN_PATIENCE, || self.process.exit_status());
        }
        self.process.kill();
    }

    /// Gives the port that comes with the word.
    fn await_word(&mut self, wanted: &str, account: &mut Account) -> Result<u16, Trouble> {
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
                (word, port) if word == wanted => {
                    return Ok(port.parse().expect("a launcher gives a port"));
                }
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
