//! Reads a provider file's TOML, and points at the line of whatever is wrong.

use super::tables::*;
use super::text::Text;
use super::{Driver, ProviderFile};
use crate::Trouble;
use crate::adapter::{Failure, Pool, Settings, Setup, Tool};
use crate::java::{self, BACKUP_PORT, Managed, PORT};
use crate::secrets::{Secrets, names_a_password, passwords_in};
use jms_model::{Assumptions, TomlError, TomlText};
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use toml::Spanned;

const FORMAT: u32 = 1;
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

const WRAPPER: &str = "-Djmscheck.wrapper";

pub(super) fn wrapper_property(name: &str, value: &str) -> String {
    format!("{WRAPPER}.property.{name}={value}")
}

/// `label` names the file in messages, and its paths are relative to `directory`.
pub fn parse(label: &str, text: &str, directory: &Path) -> Result<ProviderFile, Trouble> {
    let text = TomlText::new(text);
    let mut source = Source { label, text, directory, secrets: Secrets::default() };
    let file = source.read()?;
    let mut shared = file.login.map(|it| source.login(&it)).transpose()?.unwrap_or_default();
    if let Some(pool) = file.pool.as_ref().filter(|pool| pool.get_ref().jndi) {
        if file.java.as_ref().is_none_or(|java| java.jndi.is_empty()) {
            return Err(source.refuse(pool.span(), "`jndi = true` needs a [java.jndi] table"));
        }
        shared.insert("pool_in_jndi".into(), true.to_string());
    }
    let driver = match (file.java, file.adapter, file.broker) {
        (Some(java), None, broker) => Driver::Java(source.client(java, broker, shared)?.into()),
        (None, Some(adapter), None) => {
            shared.extend(source.resolve_all("", &adapter.settings)?);
            Driver::Command { tool: source.tool(&adapter.command)?, settings: shared }
        }
        (Some(_), Some(adapter), _) => {
            return Err(source.refuse(adapter.command.span(), "give [java] or [adapter], not both"));
        }
        (None, _, Some(broker)) => {
            let problem = "[broker] needs [java]";
            return Err(source.refuse(broker.launcher.span(), problem));
        }
        (None, None, None) => {
            return Err(Trouble::BadInput(format!("{label}: give a [java] or an [adapter] table")));
        }
    };
    let failure = file.failure.map(|table| source.failure(table, &driver)).transpose()?;
    let setup = Setup {
        name: file.name,
        jms: file.jms,
        call_timeout: file.call_timeout.unwrap_or(CALL_TIMEOUT),
        failure: failure.unwrap_or_default(),
        pool: file.pool.map(|table| source.pool(&table, &file.assumptions)).transpose()?,
        one_connection: matches!(&driver, Driver::Java(client) if client.has_preset_id()),
        reconnects: file.assumptions.reconnects,
        departures: Vec::new(),
        cures: Vec::new(),
    };
    Ok(ProviderFile { setup, assumptions: file.assumptions, driver, secrets: source.secrets })
}

struct Source<'a> {
    label: &'a str,
    text: TomlText<'a>,
    directory: &'a Path,
    /// The passwords that have been read so far.
    secrets: Secrets,
}

impl Source<'_> {
    fn read(&self) -> Result<File, Trouble> {
        self.text.parse("provider file", FORMAT).map_err(|error| match error {
            // A value in the wrong place is quoted in the message.
            TomlError::Syntax { line, message } => {
                let message = Secrets::from_iter(passwords_in(&message)).hide(&message);
                Trouble::BadInput(format!("{}:{line}: {message}", self.label))
            }
            error => Trouble::BadInput(format!("{}: {error}", self.label)),
        })
    }

    fn place(&self, span: Range<usize>) -> String {
        format!("{}:{}", self.label, self.text.line_at(span.start))
    }

    fn refuse(&self, span: Range<usize>, problem: &str) -> Trouble {
        Trouble::BadInput(format!("{}: {problem}", self.place(span)))
    }

    /// The value of this key, with its variables filled in and its passwords noted.
    fn resolve(&mut self, key: &str, text: &Spanned<Text>) -> Result<String, Trouble> {
        Ok(self.resolve_noting(key, text)?.0)
    }

    /// Also says whether it has a password.
    fn resolve_noting(
        &mut self,
        key: &str,
        text: &Spanned<Text>,
    ) -> Result<(String, bool), Trouble> {
        let variable = |name: &str| std::env::var(name).ok();
        let resolved = text.get_ref().resolve(key, &variable, &mut self.secrets);
        resolved.map_err(|problem| self.refuse(text.span(), &problem))
    }

    fn resolve_all(&mut self, prefix: &str, table: &Texts) -> Result<Settings, Trouble> {
        let entries = table.iter();
        entries
            .map(|(key, text)| Ok((format!("{prefix}{key}"), self.resolve(key, text)?)))
            .collect()
    }

    fn login(&mut self, login: &LoginTable) -> Result<Settings, Trouble> {
        let entries = [("user", &login.user), ("password", &login.password)].into_iter();
        entries.map(|(key, text)| Ok((key.into(), self.resolve(key, text)?))).collect()
    }

    fn client(
        &mut self,
        java: JavaTable,
        broker: Option<BrokerTable>,
        mut settings: Settings,
    ) -> Result<java::Client, Trouble> {
        if java.classpath.is_empty() && java.maven.is_empty() {
            let problem = "[java] needs `classpath` or `maven` to find this class";
            return Err(self.refuse(java.factory.span(), problem));
        }
        let recipe = self.recipe(&java, broker.as_ref())?;
        settings.insert("factory".into(), java.factory.get_ref().clone());
        let wrapping = java
            .wrapper
            .as_ref()
            .map(|it| self.wrapper(it, &java))
            .transpose()?
            .unwrap_or_default();
        settings.extend(java.xa_factory.map(|name| ("xa_factory".into(), name)));
        if let Some(client_id) = &java.client_id {
            settings.insert("client_id".into(), self.resolve("client_id", client_id)?);
        }
        let options = [self.options(&java.options, &mut settings)?, wrapping.clone()].concat();
        // Last, when every password is known.
        let as_written = |text: &Spanned<Text>| text.get_ref().as_written(&self.secrets);
        let written = java::Written {
            url: java.url.as_ref().and_then(as_written),
            options: java.options.iter().filter_map(as_written).chain(wrapping).collect(),
        };
        let classpath = java.classpath.iter().map(|entry| self.expand(entry));
        Ok(java::Client {
            classpath: classpath.collect::<Result<Vec<_>, _>>()?.concat(),
            maven: java.maven,
            package: java.api,
            factory_place: self.place(java.factory.span()),
            factory_class: java.jndi.is_empty().then(|| java.factory.into_inner()),
            options,
            written,
            recipe,
            settings,
            directory: self.directory.to_owned(),
            broker: broker.map(|broker| self.managed(broker)).transpose()?,
        })
    }

    /// As system properties, which reach reproducers too. Wrapper.java reads them.
    fn wrapper(
        &self,
        table: &Spanned<WrapperTable>,
        java: &JavaTable,
    ) -> Result<Vec<String>, Trouble> {
        let WrapperTable { factory, target, properties } = table.get_ref();
        if java.xa_factory.is_some() {
            return Err(self
                .refuse(table.span(), "XA connections cannot be wrapped; leave `xa_factory` out"));
        }
        let mut options =
            vec![format!("{WRAPPER}={factory}"), format!("{WRAPPER}.target={target}")];
        for (name, text) in properties {
            if names_a_password(name) {
                return Err(self
                    .refuse(text.span(), "a password belongs in [login], where it stays hidden"));
            }
            options.push(wrapper_property(name, text.get_ref().literally()));
        }
        Ok(options)
    }

    fn managed(&self, broker: BrokerTable) -> Result<Managed, Trouble> {
        let (launcher, persistent) =
            (*broker.launcher.get_ref(), broker.persistent.unwrap_or(true));
        if !persistent && launcher.always_persists() {
            let problem = "this broker's store cannot be switched off; leave `persistent` out";
            return Err(self.refuse(broker.launcher.span(), problem));
        }
        if broker.pair && !(persistent && launcher.has_failover()) {
            let problem = "a pair needs a persistent store, and the launcher activemq or artemis";
            return Err(self.refuse(broker.launcher.span(), problem));
        }
        let admit = |(name, text): (&String, &Spanned<Text>)| {
            let value = text.get_ref().literally();
            launcher.admit(name, value).map_err(|problem| self.refuse(text.span(), &problem))?;
            Ok((name.clone(), value.to_owned()))
        };
        let settings = broker.settings.iter().map(admit).collect::<Result<_, _>>()?;
        Ok(Managed { launcher, persistent, pair: broker.pair, maven: broker.maven, settings })
    }

    fn recipe(
        &mut self,
        java: &JavaTable,
        broker: Option<&BrokerTable>,
    ) -> Result<Settings, Trouble> {
        let mut recipe = self.resolve_all("property.", &java.properties)?;
        recipe.extend(self.resolve_all("jndi.", &java.jndi)?);
        let span = java.url.as_ref().map_or(java.factory.span(), Spanned::span);
        if let Some(url) = &java.url {
            recipe.insert("url".into(), self.resolve("url", url)?);
        }
        let has = |place| recipe.values().any(|text| text.contains(place));
        let problem = match (broker.is_some(), has(PORT)) {
            _ if java.url.is_some() && !java.jndi.is_empty() => {
                "`url` is for a constructor; with [java.jndi], the address goes there".into()
            }
            // A factory's default address could be anybody's broker.
            _ if recipe.is_empty() => {
                "say where the broker is, with `url`, [java.properties] or [java.jndi]".into()
            }
            (true, false) => format!("the url needs {PORT}, where the broker's port will go"),
            (false, true) => {
                format!("{PORT} stands for a managed broker's port, but there is no [broker]")
            }
            _ if broker.is_some_and(|it| it.pair) != has(BACKUP_PORT) => {
                format!("the url has {BACKUP_PORT} if [broker] has `pair = true`, and only then")
            }
            _ => return Ok(recipe),
        };
        Err(self.refuse(span, &problem))
    }

    /// Anyone can list a process's arguments, so a property with a password goes in the settings.
    fn options(
        &mut self,
        options: &[Spanned<Text>],
        settings: &mut Settings,
    ) -> Result<Vec<String>, Trouble> {
        let mut arguments = Vec::new();
        for option in options {
            let (text, is_secret) = self.resolve_noting("", option)?;
            match text.strip_prefix("-D").and_then(|property| property.split_once('=')) {
                _ if !is_secret => arguments.push(text),
                Some((name, value)) => {
                    self.secrets.extend(names_a_password(name).then_some(value));
                    settings.insert(format!("system.{name}"), value.into());
                }
                None => {
                    let problem = "only a -D option can be given a password that stays hidden";
                    return Err(self.refuse(option.span(), problem));
                }
            }
        }
        Ok(arguments)
    }

    fn pool(&self, table: &Spanned<PoolTable>, assumptions: &Assumptions) -> Result<Pool, Trouble> {
        let PoolTable { queues, topics, .. } = table.get_ref();
        if queues.len() < 2 {
            let problem = "[pool] needs at least two queues: one for traces, and one to tell \
                           whether the broker still answers";
            return Err(self.refuse(table.span(), problem));
        }
        let mut seen = HashSet::new();
        if let Some(twice) = queues.iter().chain(topics).find(|name| !seen.insert(name.get_ref())) {
            let problem = format!("{:?} is in the pool twice", twice.get_ref());
            return Err(self.refuse(twice.span(), &problem));
        }
        let names = |list: &[Spanned<String>]| list.iter().map(|it| it.get_ref().clone()).collect();
        let redelivery_delay = assumptions.redelivery_delay.as_millis() as u64;
        Ok(Pool { queues: names(queues), topics: names(topics), redelivery_delay })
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
        let FailureTable { address, crash, stop, restart } = table.into_inner();
        if let Some(address) = &address {
            let text = address.get_ref();
            let (host, port) = text.rsplit_once(':').unwrap_or_default();
            if host.is_empty() || port.parse::<u16>().is_err() {
                return Err(self.refuse(address.span(), "the address must be `host:port`"));
            }
            if client.is_some_and(|client| !client.recipe.values().any(|it| it.contains(text))) {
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
        if let Some(stop) = stop.as_ref().filter(|_| commands.is_none()) {
            return Err(self.refuse(stop.span(), "`stop` needs `crash` and `restart`"));
        }
        let stop = stop.map(|it| self.tool(&it)).transpose()?;
        Ok(Failure { address: address.map(Spanned::into_inner), commands, stop })
    }

    fn tool(&self, command: &Spanned<Vec<String>>) -> Result<Tool, Trouble> {
        let Some((program, arguments)) = command.get_ref().split_first() else {
            return Err(self.refuse(command.span(), "the command is empty"));
        };
        // What starts with `$` is left for a shell to fill in.
        if arguments.iter().flat_map(|it| passwords_in(it)).any(|it| !it.starts_with('$')) {
            let problem = "anyone could read the password in these arguments; \
                           let the program take it from the environment";
            return Err(self.refuse(command.span(), problem));
        }
        // A bare name is looked up on the PATH.
        let is_path = program.contains(std::path::is_separator);
        Ok(Tool {
            program: if is_path { self.directory.join(program) } else { program.into() },
            arguments: arguments.to_vec(),
            directory: self.directory.to_owned(),
        })
    }
}
