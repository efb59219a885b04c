//! Turns Maven coordinates into jars.

use super::cache::Entry;
use super::jdk;
use crate::Trouble;
use crate::process::{excerpt, run_tool};
use serde_with::DeserializeFromStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::{env, fmt, fs, io};

const GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath";
const RESULT: &str = "classpath.txt";
const MOST_CAUSES: usize = 8;

/// Parsing admits no character that means anything in XML or to Maven.
#[derive(Clone, Debug, PartialEq, Eq, DeserializeFromStr, schemars::JsonSchema)]
#[schemars(with = "String", description = "group:artifact:version, and `:zip` for a distribution")]
pub struct Artifact {
    group: String,
    name: String,
    version: String,
    /// An archive of jars, not a jar.
    is_zip: bool,
}

impl Artifact {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn group(&self) -> &str {
        &self.group
    }

    /// The same kind of artifact at other coordinates, if they are valid.
    pub fn moved(&self, group: &str, name: &str, version: &str) -> Option<Self> {
        let moved: Self = format!("{group}:{name}:{version}").parse().ok()?;
        (!moved.is_zip).then_some(Self { is_zip: self.is_zip, ..moved })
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
            ref parts @ ([group, name, version] | [group, name, version, "zip"])
                if parts.iter().all(plain) =>
            {
                let is_zip = parts.len() == 4;
                Ok(Self { group: group.into(), name: name.into(), version: version.into(), is_zip })
            }
            _ => Err(format!("{text:?} is not a Maven coordinate like group:artifact:version")),
        }
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_zip { ":zip" } else { "" };
        write!(f, "{}:{}:{}{kind}", self.group, self.name, self.version)
    }
}

/// The jars of these artifacts and of their dependencies.
pub fn resolve(artifacts: &[Artifact], progress: &dyn Fn(&str)) -> Result<Vec<PathBuf>, Trouble> {
    let mut jars = Vec::new();
    for file in download(artifacts, progress)? {
        match file.extension().is_some_and(|it| it == "zip") {
            true => jars.extend(unpack(&file)?),
            false => jars.push(file),
        }
    }
    Ok(jars)
}

/// The jars in an archive. They stay among its other files, which a broker may need.
fn unpack(archive: &Path) -> Result<Vec<PathBuf>, Trouble> {
    let entry = Entry::new("unpacked", &format!("{:?}", (archive, jdk::stamp(archive))))?;
    if !entry.path.is_dir() {
        entry.fill(&[], |folder| jdk::unzip(archive, folder))?;
    }
    let folder = glob::Pattern::escape(&entry.path.to_string_lossy());
    let jars = glob::glob(&format!("{folder}/**/*.jar")).expect("the folder is escaped");
    jars.collect::<Result<_, _>>()
        .map_err(|error| Trouble::Unavailable(format!("cannot read the cache: {error}")))
}

fn download(artifacts: &[Artifact], progress: &dyn Fn(&str)) -> Result<Vec<PathBuf>, Trouble> {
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
    let dependency = |Artifact { group, name, version, is_zip }: &Artifact| {
        let kind = if *is_zip { "<type>zip</type>" } else { "" };
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>\
             <version>{version}</version>{kind}</dependency>\n"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>jmscheck</groupId>\
         <artifactId>provider</artifactId><version>1</version>\n\
         <dependencies>\n{}</dependencies></project>\n",
        artifacts.iter().map(dependency).collect::<String>()
    )
}

/// Maven runs in the user's folder, which is what the relative paths in its settings start from.
fn run_maven(folder: &Path, wanted: &str) -> Result<(), Trouble> {
    let result = folder.join(RESULT);
    let mut command = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
    command.args(["--batch-mode", "--quiet", GOAL, "--file"]).arg(folder.join("pom.xml"));
    command.arg(format!("-Dmdep.outputFile={RESULT}")).arg("-DoutputEncoding=UTF-8");
    let output = run_tool(&mut command, "Maven on the PATH")?;
    if !output.status.success() {
        let log = [output.stdout, output.stderr].concat();
        return Err(failure(&String::from_utf8_lossy(&log), wanted));
    }
    make_absolute(&result).map_err(|error| {
        Trouble::Unavailable(format!("cannot use Maven's list of jars for {wanted}: {error}"))
    })
}

/// The list is for runs in any folder.
fn make_absolute(list: &Path) -> io::Result<()> {
    let text = fs::read_to_string(list)?;
    let jars = env::split_paths(&text).map(std::path::absolute).collect::<io::Result<Vec<_>>>()?;
    fs::write(list, env::join_paths(jars).map_err(io::Error::other)?.as_encoded_bytes())
}

/// Maven 3.8 chains the causes on one long line, and 3.9 gives them on later lines.
pub(super) fn failure(log: &str, wanted: &str) -> Trouble {
    let is_advice =
        |line: &str| ["To see the full", "Re-run Maven"].iter().any(|it| line.starts_with(it));
    let errors = log.lines().filter_map(|line| Some(line.split_once("[ERROR]")?.1.trim()));
    let mut lines: Vec<_> = errors.take_while(|line| !is_advice(line)).collect();
    if lines.is_empty() {
        // The JVM or the start script failed.
        lines.extend(jdk::own_lines(log));
    }
    let text = lines.join("\n").replace("-> [Help 1]", "");
    let text = text.replace(": Could not ", "\nCould not ").replace(": Failed to ", "\nFailed to ");
    let causes: Vec<_> =
        text.lines().map(|it| excerpt(it.trim())).filter(|it| !it.is_empty()).collect();
    let deepest = &causes[causes.len().saturating_sub(MOST_CAUSES)..];
    let message = format!("Maven cannot resolve {wanted}:\n  {}", deepest.join("\n  "));

    let says = |phrases: &[&str]| phrases.iter().any(|it| text.contains(it));
    let absent = says(&["Could not find artifact", "was not found in"])
        && !says(&["Could not transfer", "Plugin org.apache.maven"]);
    if absent { Trouble::BadInput(message) } else { Trouble::Unavailable(message) }
}
