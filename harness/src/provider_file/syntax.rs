//! Reads a provider file's TOML, and points at the line of whatever is wrong.

use super::{Driver, ProviderFile};
use crate::Trouble;
use crate::adapter::{Failure, Settings, Tool};
use crate::java::{self, Artifact, Launcher, Managed, PORT};
use jms_model::Assumptions;
use jms_specs::Version;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use toml::Spanned;

const FORMAT: u32 = 1;
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Read first and alone, because a newer format has keys that this one would refuse.
#[derive(Deserialize)]
struct Header {
    format: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    name: String,
    jms: Option<Version>,
    #[serde(default, with = "humantime_serde")]
    call_timeout: Option<Duration>,
    java: Option<JavaTable>,
    adapter: Option<AdapterTable>,
    broker: Option<BrokerTable>,
    failure: Option<Spanned<FailureTable>>,
    #[serde(default)]
    assumptions: Assumptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct JavaTable {
    #[serde(default)]
    classpath: Vec<Spanned<String>>,
    #[serde(default)]
    maven: Vec<Artifact>,
    factory: Spanned<String>,
    xa_factory: Option<String>,
    url: Spanned<String>,
    #[serde(default)]
    options: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AdapterTable {
    command: Spanned<Vec<String>>,
    #[serde(default)]
    settings: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BrokerTable {
    launcher: Spanned<Launcher>,
    persistent: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FailureTable {
    address: Option<Spanned<String>>,
    crash: Option<Spanned<Vec<String>>>,
    restart: Option<Spanned<Vec<String>>>,
}

/// `label` names the file in messages, and its paths are relative to `directory`.
pub fn parse(label: &str, text: &str, directory: &Path) -> Result<ProviderFile, Trouble> {
    let source = Source { label, text, directory };
    if let Some(format) = source.read::<Header>()?.format.filter(|it| *it.get_ref() != FORMAT) {
        let problem = format!("this file has format {format}, and this jmscheck reads {FORMAT}");
        return Err(source.refuse(format.span(), &problem));
    }
    let file: File = source.read()?;
    let driver = match (file.java, file.adapter, file.broker) {
        (Some(java), None, broker) => Driver::Java(source.client(java, broker)?),
        (None, Some(adapter), None) => {
            Driver::Command { tool: source.tool(&adapter.command)?, settings: adapter.settings }
        }
        (Some(_), Some(adapter), _) => {
            return Err(source.refuse(adapter.command.span(), "give [java] or [adapter], not both"));
        }
        (None, _, Some(broker)) => {
            let problem = "[broker] needs [java], whose classpath it runs on";
            return Err(source.refuse(broker.launcher.span(), problem));
        }
        (None, None, None) => {
            return Err(Trouble::BadInput(format!("{label}: give a [java] or an [adapter] table")));
        }
    };
    let failure = file.failure.map(|table| source.failure(table, &driver)).transpose()?;
    Ok(ProviderFile {
        failure: failure.unwrap_or_default(),
        name: file.name,
        jms: file.jms,
        call_timeout: file.call_timeout.unwrap_or(CALL_TIMEOUT),
        assumptions: file.assumptions,
        driver,
    })
}

struct Source<'a> {
    label: &'a str,
    text: &'a str,
    directory: &'a Path,
}

impl Source<'_> {
    fn read<T: DeserializeOwned>(&self) -> Result<T, Trouble> {
        toml::from_str(self.text)
            .map_err(|error| self.refuse(error.span().unwrap_or_default(), error.message()))
    }

    fn place(&self, span: Range<usize>) -> String {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        format!("{}:{line}", self.label)
    }

    fn refuse(&self, span: Range<usize>, problem: &str) -> Trouble {
        Trouble::BadInput(format!("{}: {problem}", self.place(span)))
    }

    fn client(
        &self,
        java: JavaTable,
        broker: Option<BrokerTable>,
    ) -> Result<java::Client, Trouble> {
        if java.classpath.is_empty() && java.maven.is_empty() {
            let problem = "[java] needs `classpath` or `maven` to find this class";
            return Err(self.refuse(java.factory.span(), problem));
        }
        if broker.is_some() != java.url.get_ref().contains(PORT) {
            let problem = match broker {
                Some(_) => format!("the url needs {PORT}, where the broker's port will go"),
                None => {
                    format!("{PORT} stands for a managed broker's port, but there is no [broker]")
                }
            };
            return Err(self.refuse(java.url.span(), &problem));
        }
        let classpath = java.classpath.iter().map(|entry| self.expand(entry));
        Ok(java::Client {
            classpath: classpath.collect::<Result<Vec<_>, _>>()?.concat(),
            maven: java.maven,
            factory_place: self.place(java.factory.span()),
            factory: java.factory.into_inner(),
            xa_factory: java.xa_factory,
            url: java.url.into_inner(),
            options: java.options,
            directory: self.directory.to_owned(),
            broker: broker.map(|broker| Managed {
                launcher: broker.launcher.into_inner(),
                persistent: broker.persistent.unwrap_or(true),
            }),
        })
    }

    fn expand(&self, entry: &Spanned<String>) -> Result<Vec<PathBuf>, Trouble> {
        let refuse = |problem: &str| {
            let entry_text = entry.get_ref();
            self.refuse(entry.span(), &format!("the classpath entry {entry_text:?} {problem}"))
        };
        let literal = self.directory.join(entry.get_ref());
        if literal.exists() {
            return Ok(vec![literal]);
        }
        let directory = glob::Pattern::escape(&self.directory.to_string_lossy());
        let mut pattern = Path::new(&directory).join(entry.get_ref());
        // As in Java, `lib/*` means the jars there.
        if pattern.ends_with("*") {
            pattern.set_extension("[jJ][aA][rR]");
        }
        let matches: Vec<_> = glob::glob(&pattern.to_string_lossy())
            .map_err(|error| refuse(&format!("is not a valid pattern: {}", error.msg)))?
            .collect::<Result<_, _>>()
            .map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        if matches.is_empty() { Err(refuse("matches nothing")) } else { Ok(matches) }
    }

    fn failure(&self, table: Spanned<FailureTable>, driver: &Driver) -> Result<Failure, Trouble> {
        let client = if let Driver::Java(client) = driver { Some(client) } else { None };
        if client.is_some_and(|client| client.broker.is_some()) {
            let problem =
                "[failure] is for a broker of your own; jmscheck breaks a [broker] itself";
            return Err(self.refuse(table.span(), problem));
        }
        let FailureTable { address, crash, restart } = table.into_inner();
        if let Some(address) = &address {
            let text = address.get_ref();
            let (host, port) = text.rsplit_once(':').unwrap_or_default();
            if host.is_empty() || port.parse::<u16>().is_err() {
                return Err(self.refuse(address.span(), "the address must be `host:port`"));
            }
            if client.is_some_and(|client| !client.url.contains(text)) {
                let problem = "the url must contain this address, for a proxy's to take its place";
                return Err(self.refuse(address.span(), problem));
            }
        }
        let commands = match (crash, restart) {
            (Some(crash), Some(restart)) => Some([self.tool(&crash)?, self.tool(&restart)?]),
            (Some(one), None) | (None, Some(one)) => {
                return Err(self.refuse(one.span(), "give both `crash` and `restart`, or neither"));
            }
            (None, None) => None,
        };
        Ok(Failure { address: address.map(Spanned::into_inner), commands })
    }

    fn tool(&self, command: &Spanned<Vec<String>>) -> Result<Tool, Trouble> {
        let Some((program, arguments)) = command.get_ref().split_first() else {
            return Err(self.refuse(command.span(), "the command is empty"));
        };
        // A bare name is looked up on the PATH.
        let is_path = program.contains(std::path::is_separator);
        Ok(Tool {
            program: if is_path { self.directory.join(program) } else { program.into() },
            arguments: arguments.to_vec(),
            directory: self.directory.to_owned(),
        })
    }
}
