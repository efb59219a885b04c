//! Turns Maven coordinates into jars.

use super::cache::Entry;
use crate::Trouble;
use crate::process::{excerpt, run_tool};
use serde_with::DeserializeFromStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::{env, fmt, fs};

const GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath";
const RESULT: &str = "classpath.txt";

/// Parsing admits no character that means anything in XML or to Maven.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr, schemars::JsonSchema)]
#[schemars(with = "String", description = "group:artifact:version")]
pub struct Artifact {
    group: String,
    name: String,
    version: String,
}

impl Artifact {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn group(&self) -> &str {
        &self.group
    }
}

impl FromStr for Artifact {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        };
        match text.split(':').collect::<Vec<_>>()[..] {
            ref parts @ [group, name, version] if parts.iter().all(plain) => {
                Ok(Self { group: group.into(), name: name.into(), version: version.into() })
            }
            _ => Err(format!("{text:?} is not a Maven coordinate like group:artifact:version")),
        }
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.name, self.version)
    }
}

/// The jars of these artifacts and of their dependencies.
pub fn resolve(artifacts: &[Artifact], progress: &dyn Fn(&str)) -> Result<Vec<PathBuf>, Trouble> {
    if artifacts.is_empty() {
        return Ok(Vec::new());
    }
    let pom = pom(artifacts);
    let entry = Entry::new("maven", &format!("{GOAL}{pom}"))?;
    if let Some(jars) = read_jars(&entry.path) {
        return Ok(jars);
    }
    let wanted = artifacts.iter().map(Artifact::to_string).collect::<Vec<_>>().join(", ");
    progress(&format!("resolving {wanted} with Maven"));
    // An entry goes stale when its jars leave the local repository.
    if entry.path.is_dir() && read_jars(&entry.path).is_none() {
        let _ = fs::remove_dir_all(&entry.path);
    }
    entry.fill(&[("pom.xml", pom)], |folder| run_maven(folder, &wanted))?;
    read_jars(&entry.path)
        .ok_or_else(|| Trouble::Unavailable(format!("Maven listed no usable jars for {wanted}")))
}

fn read_jars(folder: &Path) -> Option<Vec<PathBuf>> {
    let jars: Vec<_> = env::split_paths(&fs::read_to_string(folder.join(RESULT)).ok()?).collect();
    jars.iter().all(|jar| jar.is_file()).then_some(jars)
}

fn pom(artifacts: &[Artifact]) -> String {
    let dependency = |Artifact { group, name, version }: &Artifact| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>\
             <version>{version}</version></dependency>\n"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>jmscheck</groupId>\
         <artifactId>provider</artifactId><version>1</version>\n\
         <dependencies>\n{}</dependencies></project>\n",
        artifacts.iter().map(dependency).collect::<String>()
    )
}

fn run_maven(folder: &Path, wanted: &str) -> Result<(), Trouble> {
    let mut command = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    command.current_dir(folder).args(["--batch-mode", "--quiet", GOAL]);
    command.arg(format!("-Dmdep.outputFile={RESULT}")).arg("-DoutputEncoding=UTF-8");
    let output = run_tool(&mut command, "Maven on the PATH")?;
    if output.status.success() {
        return Ok(());
    }
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let reason = log.split_once("[ERROR] ").and_then(|(_, rest)| rest.lines().next());
    let reason = reason.unwrap_or(&log);
    let message = format!("Maven cannot resolve {wanted}:\n  {}", excerpt(reason));
    let absent = reason.contains("Could not find artifact") || reason.contains("was not found in");
    Err(if absent { Trouble::BadInput(message) } else { Trouble::Unavailable(message) })
}
