//! The provider files that ship inside the binary, and their other releases.

use super::{Driver, ProviderFile, cures, syntax};
use crate::Trouble;
use crate::java::Artifact;
use std::path::Path;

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

const ALL: [BuiltIn; 7] = [
    built_in!("activemq", "activemq-", [5, 14]),
    built_in!("artemis", "artemis-", [2, 9]),
    built_in!("openmq", "mq-distribution", [6, 1]),
    built_in!("openwire-artemis", "artemis-", [2, 9]),
    built_in!("pooled-artemis", "pooled-jms", [3, 0]),
    built_in!("qpid-artemis", "artemis-", [2, 9]),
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
        let mut file = self.read()?;
        if let Some(version) = version {
            file = self.at_version(file, version)?;
        }
        cures::apply(self.cures, switches, &mut file)?;
        // They are confirmed on one release only.
        file.setup.cures.retain(|_| version.is_none());
        Ok(file)
    }

    fn read(&self) -> Result<ProviderFile, Trouble> {
        let mut file = syntax::parse(self.name, self.text, Path::new("."))?;
        let departures = self.text.lines().filter_map(|it| it.trim().strip_prefix(DEPARTURE));
        file.setup.departures = departures.map(str::to_owned).collect();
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
