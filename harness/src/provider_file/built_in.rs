//! The provider files that ship inside the binary, and their other releases.

use super::{Driver, ProviderFile, cures, syntax};
use crate::Trouble;
use crate::java::Artifact;
use std::path::Path;
use toml::{Table, Value};

const VARIANTS: &str = include_str!("../../providers/variants.toml");

/// Begins a comment that tells reports how the client is not as its vendor ships it.
const DEPARTURE: &str = "# Departure: ";

struct BuiltIn {
    name: &'static str,
    text: &'static str,
    cures: &'static str,
    /// How the names of the artifacts that `@VERSION` selects begin.
    versioned: &'static str,
    /// The oldest release that the launcher and the factory can drive.
    oldest: [u32; 2],
}

macro_rules! built_in {
    ($name:literal, $versioned:literal, $oldest:expr) => {
        BuiltIn {
            name: $name,
            text: include_str!(concat!("../../providers/", $name, ".toml")),
            cures: include_str!(concat!("../../providers/cures/", $name, ".toml")),
            versioned: $versioned,
            oldest: $oldest,
        }
    };
}

const ALL: [BuiltIn; 8] = [
    built_in!("activemq", "activemq-", [5, 14]),
    built_in!("artemis", "artemis-", [2, 9]),
    built_in!("openmq", "mq-distribution", [6, 1]),
    built_in!("openwire-artemis", "artemis-", [2, 9]),
    built_in!("pooled-artemis", "pooled-jms", [3, 0]),
    built_in!("qpid-artemis", "artemis-", [2, 9]),
    built_in!("qpid-broker-j", "qpid-broker-", [9, 1]),
    built_in!("rabbitmq", "rabbitmq-jms", [3, 0]),
];

pub fn names() -> [&'static str; ALL.len()] {
    ALL.map(|it| it.name)
}

/// `None` if no built-in provider has this name.
pub fn find(provider: &str) -> Option<Result<ProviderFile, Trouble>> {
    let mut parts = provider.split('+');
    let (release, switches) = (parts.next()?, Vec::from_iter(parts));
    if !switches.is_empty() && Path::new(provider).is_file() {
        return None;
    }
    let (name, version) = release.split_once('@').unzip();
    let built_in = ALL.iter().find(|it| it.name == name.unwrap_or(release))?;
    Some(built_in.with(version, &switches))
}

impl BuiltIn {
    fn with(&self, version: Option<&str>, switches: &[&str]) -> Result<ProviderFile, Trouble> {
        let mut variants = self.variants();
        let names = Vec::from_iter(variants.keys().cloned());
        let (chosen, switches): (Vec<&str>, Vec<_>) =
            switches.iter().partition(|it| variants.contains_key(**it));
        let mut file = self.read(chosen.iter().filter_map(|it| variants.remove(*it)))?;
        if let Some(version) = version {
            file = self.at_version(file, version)?;
        }
        file.setup.name.extend(chosen.iter().map(|name| format!("+{name}")));
        cures::apply(self.cures, &switches, &names, &mut file)?;
        // They are confirmed on one release and set-up only.
        file.setup.cures.retain(|_| version.is_none() && chosen.is_empty());
        Ok(file)
    }

    /// Each is a part of a provider file, by its name.
    fn variants(&self) -> Table {
        let mut all: Table = VARIANTS.parse().expect("a built-in file is valid");
        all.remove(self.name).and_then(|it| it.try_into().ok()).unwrap_or_default()
    }

    fn read(&self, variants: impl Iterator<Item = Value>) -> Result<ProviderFile, Trouble> {
        let comments = self.text.lines().filter_map(|it| it.trim().strip_prefix(DEPARTURE));
        let mut departures = Vec::from_iter(comments.map(str::to_owned));
        let mut whole = Value::Table(self.text.parse().expect("a built-in file is valid"));
        for mut variant in variants {
            let own = variant.as_table_mut().and_then(|it| it.remove("departure"));
            departures.extend(own.as_ref().and_then(Value::as_str).map(str::to_owned));
            merge(&mut whole, variant);
        }
        let text = toml::to_string(&whole).expect("a table is TOML");
        let mut file = syntax::parse(self.name, &text, Path::new("."))?;
        file.setup.departures = departures;
        Ok(file)
    }

    fn at_version(&self, mut file: ProviderFile, version: &str) -> Result<ProviderFile, Trouble> {
        let Self { name, oldest: [major, minor], .. } = self;
        let malformed = || {
            Trouble::BadInput(format!(
                "{version:?} is not a version of {name}; give one in full, like {major}.{minor}.0"
            ))
        };
        let series = series_of(version).ok_or_else(malformed)?;
        if series < self.oldest {
            return Err(Trouble::BadInput(format!(
                "{name}@{version} is too old: jmscheck can start {major}.{minor}.0 and later"
            )));
        }
        if let Driver::Java(client) = &mut file.driver {
            let of_broker = client.broker.iter_mut().flat_map(|broker| &mut broker.maven);
            for artifact in client.maven.iter_mut().chain(of_broker) {
                if artifact.name().starts_with(self.versioned) {
                    let (group, name) = published_as(artifact, series);
                    *artifact = artifact.moved(group, name, version).ok_or_else(malformed)?;
                }
            }
        }
        file.setup.name = format!("{name}@{version}");
        Ok(file)
    }
}

/// Tables and lists grow. Any other value is replaced, and an empty string removes its key.
fn merge(whole: &mut Value, part: Value) {
    match (whole, part) {
        (Value::Table(whole), Value::Table(part)) => {
            for (key, value) in part {
                match whole.get_mut(&key) {
                    _ if value.as_str() == Some("") => _ = whole.remove(&key),
                    Some(old) => merge(old, value),
                    None => _ = whole.insert(key, value),
                }
            }
        }
        (Value::Array(whole), Value::Array(part)) => whole.extend(part),
        (whole, part) => *whole = part,
    }
}

/// The first two of a version's three numbers. A qualifier such as `-SNAPSHOT` may follow them.
fn series_of(version: &str) -> Option<[u32; 2]> {
    let mut numbers = version.split(['.', '-']).map(|part| part.parse().ok());
    let [major, minor, _patch] = [numbers.next()??, numbers.next()??, numbers.next()??];
    Some([major, minor])
}

/// The group and name that an artifact has in this series.
fn published_as(artifact: &Artifact, series: [u32; 2]) -> (&str, &str) {
    let group = match artifact.name().starts_with("artemis-") {
        true if series < [2, 50] => "org.apache.activemq",
        true => "org.apache.artemis",
        false => artifact.group(),
    };
    let name = match artifact.name() {
        "artemis-jakarta-client" if series < [2, 17] => "artemis-jms-client",
        name => name,
    };
    (group, name)
}
