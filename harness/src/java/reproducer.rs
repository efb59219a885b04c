//! What a reproducer needs to know of a Java client, and running them against it.

use super::sources::{self, Api, Sources};
use super::{BACKUP_PORT, Broker, Client, PORT, jdk};
use crate::Trouble;
use crate::adapter::{Ending, Failure};
use crate::process::{Process, cannot_run, poll};
use crate::secrets::{Secrets, pattern};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::iter::from_fn;
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

/// How a reproducer asks for each.
const REQUESTS: [(&str, Ending); 2] =
    [("Kill the broker", Ending::Kill), ("Shut the broker down", Ending::Shutdown)];

/// How many reproducers run at once. They mostly wait.
const SIDE_BY_SIDE: usize = 6;

const EXIT_PATIENCE: Duration = Duration::from_secs(30);

/// A client's settings as its provider file has them, without those that spell out a password.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub url: Option<String>,
    pub options: Vec<String>,
}

/// How a provider's Java client is reached. It holds nothing that may be a secret: as in a provider
/// file, `${NAME}` in the URL or a system property stands for an environment variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct JavaClient {
    pub namespace: Namespace,
    /// The class whose constructor takes the URL.
    pub factory: Option<String>,
    pub xa_factory: Option<String>,
    /// Absent if it spells out a password.
    pub url: Option<String>,
    pub system_properties: BTreeMap<String, String>,
    /// The names of the provider's settings that a reproducer does not make.
    pub left_out: Vec<String>,
    /// The client's artifacts, as `group:artifact:version`.
    pub maven: Vec<String>,
}

impl JavaClient {
    /// Whether its factory is wrapped in a pool or a cache.
    pub fn is_wrapped(&self) -> bool {
        self.system_properties.contains_key("jmscheck.wrapper")
    }

    /// The source of its factory, if that is one that jmscheck supplies.
    pub fn factory_source(&self) -> Option<String> {
        Some(sources::factory(self.factory.as_ref()?)?.files.pop()?.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Namespace {
    Javax,
    Jakarta,
}

impl Namespace {
    pub fn package(self) -> &'static str {
        match self {
            Self::Javax => "javax.jms",
            Self::Jakarta => "jakarta.jms",
        }
    }
}

impl From<Api> for Namespace {
    fn from(api: Api) -> Self {
        if api == Api::Jakarta { Self::Jakarta } else { Self::Javax }
    }
}

impl Client {
    /// The names of the settings that a reproducer does not make, unless `is_made` says so.
    fn left_out(&self, secrets: &Secrets, is_made: impl Fn(&str) -> bool) -> Vec<String> {
        let names = self.recipe.keys().chain(self.settings.keys());
        let lacking =
            names.filter(|it| !["factory", "xa_factory"].contains(&&***it) && !is_made(it));
        // Only a system property's name can come from a variable.
        lacking
            .map(|it| if it.starts_with("system.") { secrets.hide(it) } else { it.clone() })
            .collect()
    }

    pub fn describe(&self, secrets: &Secrets) -> Result<JavaClient, Trouble> {
        let Written { url, options } = &self.written;
        let properties = options.iter().filter_map(|it| it.strip_prefix("-D")?.split_once('='));
        let system_properties: BTreeMap<String, String> =
            properties.map(|(name, it)| (name.into(), it.into())).collect();
        let mut left_out = self.left_out(secrets, |name| match name.strip_prefix("system.") {
            Some(name) => system_properties.contains_key(name),
            None => name == "url" && url.is_some(),
        });
        // Such an option may be a system property, but its name is the variable's to tell.
        left_out.extend(options.iter().filter(|it| it.starts_with("${")).cloned());
        let xa_factory = self.settings.get("xa_factory").filter(|_| self.factory_class.is_some());
        let port = self.broker.as_ref().map(|it| it.launcher.usual_port());
        let at_usual_ports = |url: &String| match port {
            Some(port) => {
                url.replace(PORT, &port.to_string()).replace(BACKUP_PORT, &(port + 1).to_string())
            }
            None => url.clone(),
        };
        Ok(JavaClient {
            namespace: self.build(&|_| {})?.2.into(),
            factory: self.factory_class.clone(),
            xa_factory: xa_factory.cloned(),
            url: url.as_ref().map(at_usual_ports),
            system_properties,
            left_out,
            maven: self.maven.iter().map(ToString::to_string).collect(),
        })
    }

    pub fn reproduce(
        &self,
        sources: &[String],
        failure: &Failure,
        secrets: &Secrets,
        progress: &dyn Fn(&str),
        output: &(dyn Fn(usize, &str) + Sync),
    ) -> Result<Vec<Option<bool>>, Trouble> {
        // The URL becomes an argument, which anyone can list.
        let url = self.recipe.get("url").filter(|url| !secrets.has_password(url));
        let left_out = self.left_out(secrets, |name| name == "url" && url.is_some());
        let (Some(factory), Some(url), []) = (&self.factory_class, url, &left_out[..]) else {
            return Err(Trouble::BadInput(format!(
                "a reproducer makes its factory from a class and a URL with no password, and this \
                 provider needs more ({}); change its method `factory` and run it with `java`",
                left_out.join(", ")
            )));
        };
        let class = pattern(r"(?m)^class (\w+)");
        let class_of = |source: &String| {
            let problem =
                || Trouble::BadInput("a reproducer has no line that begins with `class`".into());
            Ok(class.captures(source).ok_or_else(problem)?[1].to_owned())
        };
        let mains = sources.iter().map(class_of).collect::<Result<Vec<_>, Trouble>>()?;
        let (classpath, _, api) = self.build(progress)?;
        let import = format!("\nimport {}.", Namespace::from(api).package());
        let names: Vec<_> = (0..sources.len()).map(|index| format!("r{index}.java")).collect();
        let file = |(index, source): (usize, &String)| {
            let source = source
                .replace("\nimport jakarta.jms.", &import)
                .replace("\nimport javax.jms.", &import);
            (names[index].as_str(), format!("package jmscheck.r{index}; {source}"))
        };
        let files = sources.iter().enumerate().map(file).collect();
        let classes =
            jdk::compile(&Sources { title: "a reproducer", files }, &classpath, progress)?;

        let broker =
            self.broker.as_ref().map(|it| Broker::start(it, &classpath, progress)).transpose()?;
        let url = broker.as_ref().map_or(url.to_owned(), |it| it.fill_in(url));
        let crash = |ending| {
            progress("crashing the broker");
            match (&broker, failure.commands_for(ending)) {
                (Some(broker), _) => broker.restart(ending),
                (None, Some(commands)) => commands.iter().try_for_each(|it| it.run(secrets)),
                (None, None) => Err(Trouble::BadInput(format!(
                    "a reproducer needs a {ending} of the broker, and [failure] gives no command for it"
                ))),
            }
        };
        let mut options = self.options.clone();
        options.extend(self.settings.get("xa_factory").map(|class| format!("-DxaFactory={class}")));
        let run = |index: usize, crash: &dyn Fn(Ending) -> Result<(), Trouble>| {
            let main = format!("r{index}.{}", mains[index]);
            let mut command = jdk::java(classes.clone(), &classpath, &options, &main)?;
            command.args([&url, factory]).current_dir(&self.directory);
            verdict_of(&mut command, secrets, crash, &|line| output(index, line))
        };
        // A crash would take the others by surprise, so those that ask for one run alone.
        let (crashing, others): (Vec<_>, Vec<_>) = (0..sources.len())
            .partition(|&index| REQUESTS.iter().any(|it| sources[index].contains(it.0)));
        let queue = Mutex::new(others.into_iter());
        let next = || queue.lock().ok()?.next();
        let work = || Vec::from_iter(from_fn(next).map(|index| (index, run(index, &|_| Ok(())))));
        let mut verdicts: BTreeMap<_, _> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..SIDE_BY_SIDE).map(|_| scope.spawn(work)).collect();
            workers.into_iter().flat_map(|it| it.join().expect("a worker does not panic")).collect()
        });
        verdicts.extend(crashing.into_iter().map(|index| (index, run(index, &crash))));
        verdicts.into_values().collect()
    }
}

fn verdict_of(
    reproducer: &mut Command,
    secrets: &Secrets,
    crash: &dyn Fn(Ending) -> Result<(), Trouble>,
    output: &dyn Fn(&str),
) -> Result<Option<bool>, Trouble> {
    let (process, mut stdin, stdout) = Process::spawn(reproducer, secrets.clone())
        .map_err(|error| cannot_run(reproducer, &error, jdk::NEEDED))?;
    // Java's own failures exit with 1 too, so the reproducer must have said that it is a fault.
    let mut accused = false;
    for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        accused |= line.starts_with("FAULT: ");
        if let Some(&(_, ending)) = REQUESTS.iter().find(|it| line.starts_with(it.0)) {
            crash(ending)?;
            // A write fails when the process has gone, which its status reports.
            let _ = stdin.write_all(b"\n");
        } else {
            output(&secrets.hide(line.trim_end()));
        }
    }
    match poll(EXIT_PATIENCE, || process.exit_status()).and_then(|it| it.code()) {
        Some(0) => Ok(Some(false)),
        Some(1) if accused => Ok(Some(true)),
        Some(2) => Ok(None),
        _ => Err(Trouble::Unavailable(process.with_tail("a reproducer gave no verdict"))),
    }
}
