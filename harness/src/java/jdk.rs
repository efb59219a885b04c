//! Runs the JDK's tools.

use super::cache::Entry;
use super::sources::Sources;
use crate::Trouble;
use crate::process::{excerpt, run_tool};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

pub const NEEDED: &str = "a JDK, version 11 or later, in JAVA_HOME or on the PATH";

const ARCHIVE: &str = "classes.jsa";

const COMPILER_OPTIONS: &[&str] = &["--release", "11", "-proc:none", "-encoding", "UTF-8"];

const JVM_OPTIONS: &[&str] = &[
    "-XX:+IgnoreUnrecognizedVMOptions",
    // A run is short and shares its cores, so the optimising compiler costs more than it saves.
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=128m",
    // This makes the serial collector the default. Naming it would clash with a user's own choice.
    "-XX:+NeverActAsServerClassMachine",
    "-XX:-UsePerfData",
    // Running on would make the provider's answers meaningless.
    "-XX:+ExitOnOutOfMemoryError",
    // Standard output carries the protocol.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
];

fn tool(name: &str) -> Command {
    match env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        Some(home) => {
            // Many of these commands run in another folder.
            let home = std::path::absolute(&home).unwrap_or(home.into());
            Command::new(home.join("bin").join(name))
        }
        None => Command::new(name),
    }
}

/// Our own classes come last, because an archive serves only a classpath that starts with its jars.
fn join(classpath: &[PathBuf], classes: Option<PathBuf>) -> Result<OsString, Trouble> {
    env::join_paths(classpath.iter().chain(&classes))
        .map_err(|error| Trouble::BadInput(format!("cannot build a Java classpath: {error}")))
}

/// A command that runs one of the compiled `classes`.
pub fn java(
    classes: PathBuf,
    classpath: &[PathBuf],
    options: &[String],
    main: &str,
) -> Result<Command, Trouble> {
    let mut command = tool("java");
    command.args(JVM_OPTIONS).args(options).arg("-cp").arg(join(classpath, Some(classes))?);
    command.arg(format!("jmscheck.{main}"));
    Ok(command)
}

/// The first line of what `java --version` says.
pub fn version() -> Result<String, Trouble> {
    let text = run_tool(tool("java").arg("--version"), NEEDED)?.stdout;
    Ok(excerpt(String::from_utf8_lossy(&text).lines().next().unwrap_or_default()))
}

/// A tool's output, without the JVM's echo of the options in its environment.
pub fn own_lines(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter(|line| !line.trim_start_matches("NOTE: ").starts_with("Picked up "))
}

/// What changes when a file does.
pub fn stamp(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    path.metadata().ok().map(|it| (it.len(), it.modified().ok()))
}

pub fn unzip(archive: &Path, folder: &Path) -> Result<(), Trouble> {
    let output = run_tool(tool("jar").current_dir(folder).arg("xf").arg(archive), NEEDED)?;
    if output.status.success() {
        return Ok(());
    }
    let errors = excerpt(&String::from_utf8_lossy(&output.stderr));
    Err(Trouble::Unavailable(format!("cannot unpack {}: {errors}", archive.display())))
}

/// The cached folder of classes for these sources.
pub fn compile(
    sources: &Sources,
    classpath: &[PathBuf],
    progress: &dyn Fn(&str),
) -> Result<PathBuf, Trouble> {
    let stamps: Vec<_> = classpath.iter().map(|path| stamp(path)).collect();
    let inputs = format!("{:?}", (COMPILER_OPTIONS, &sources.files, classpath, stamps));
    let entry = Entry::new("classes", &inputs)?;
    if !entry.path.is_dir() {
        progress(&format!("compiling {}", sources.title));
        entry.fill(&sources.files, |folder| javac(folder, sources, classpath, &[]))?;
    }
    Ok(entry.path)
}

/// The option that starts a JVM from a cached archive of the classes that it loads, which is faster.
///
/// `rehearse` runs the program once, with the option that it is given.
pub fn class_archive(
    classes: &Path,
    classpath: &[PathBuf],
    rehearse: impl FnOnce(String) -> Result<(), Trouble>,
) -> Result<Option<String>, Trouble> {
    let version = run_tool(tool("java").arg("-version"), NEEDED)?.stderr;
    let entry = Entry::new("archive", &format!("{:?}", (classes, JVM_OPTIONS, version)))?;
    let option =
        |folder: &Path| format!("-XX:SharedArchiveFile={}", folder.join(ARCHIVE).display());
    if !entry.path.is_dir() {
        entry.fill(&[], |folder| {
            let list = folder.join("classes.txt");
            rehearse(format!("-XX:DumpLoadedClassList={}", list.display()))?;
            let mut command = tool("java");
            command.current_dir(folder).args(JVM_OPTIONS).args(["-Xshare:dump", &option(folder)]);
            command.arg(format!("-XX:SharedClassListFile={}", list.display()));
            // A JVM that cannot make an archive does without one.
            run_tool(command.arg("-cp").arg(join(classpath, None)?), NEEDED).map(drop)
        })?;
    }
    Ok(entry.path.join(ARCHIVE).exists().then(|| option(&entry.path)))
}

/// Compiles sources that have been written to `folder`.
pub fn javac(
    folder: &Path,
    sources: &Sources,
    classpath: &[PathBuf],
    options: &[&str],
) -> Result<(), Trouble> {
    let mut command = tool("javac");
    command.current_dir(folder).arg("-J-XX:TieredStopAtLevel=1");
    command.args(COMPILER_OPTIONS).args(options).args(["-d", ".", "-sourcepath", ".", "-cp"]);
    command
        .arg(join(classpath, Some(folder.to_owned()))?)
        .args(sources.files.iter().map(|it| it.0));
    let output = run_tool(&mut command, NEEDED)?;
    if output.status.success() {
        return Ok(());
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    if errors.contains("class file has wrong version") {
        let problem = format!("this provider needs a newer JDK than {}; set JAVA_HOME", version()?);
        return Err(Trouble::Unavailable(problem));
    }
    let first: Vec<_> = own_lines(&errors).take(6).map(excerpt).collect();
    Err(Trouble::Unavailable(format!(
        "cannot compile {} against the provider's classpath:\n  {}",
        sources.title,
        first.join("\n  ")
    )))
}
