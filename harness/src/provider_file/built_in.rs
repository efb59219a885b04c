//! The provider files that ship inside the binary.

use super::{Driver, ProviderFile, syntax};
use crate::Trouble;
use std::path::Path;

const FILES: [(&str, &str); 2] = [
    ("activemq", include_str!("../../providers/activemq.toml")),
    ("artemis", include_str!("../../providers/artemis.toml")),
];

pub fn names() -> [&'static str; FILES.len()] {
    FILES.map(|(name, _)| name)
}

/// `None` if no built-in provider has this name.
pub fn find(provider: &str) -> Option<Result<ProviderFile, Trouble>> {
    let (name, version) = provider.split_once('@').unzip();
    let (name, text) = FILES.iter().find(|file| file.0 == name.unwrap_or(provider))?;
    Some(syntax::parse(name, text, Path::new(".")).and_then(|file| match version {
        Some(version) => at_version(file, version),
        None => Ok(file),
    }))
}

fn at_version(mut file: ProviderFile, version: &str) -> Result<ProviderFile, Trouble> {
    if let Driver::Java(client) = &mut file.driver {
        for artifact in &mut client.maven {
            let group = group_at(artifact.group(), version);
            *artifact = format!("{group}:{}:{version}", artifact.name()).parse().map_err(|_| {
                Trouble::BadInput(format!("{version:?} is not a version of {}", file.setup.name))
            })?;
        }
    }
    file.setup.name = format!("{}@{version}", file.setup.name);
    Ok(file)
}

/// Artemis moved to a group of its own with 2.50.
fn group_at<'a>(group: &'a str, version: &str) -> &'a str {
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    if group == "org.apache.artemis" && numbers[..] < [2, 50][..] {
        "org.apache.activemq"
    } else {
        group
    }
}
