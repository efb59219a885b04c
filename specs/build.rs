//! Compiles the data files into tables, so that a misspelt rule id in the model fails the build.

use serde::Deserialize;
use std::{env, error::Error, fmt::Write, fs, path::Path};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    area: Vec<Area>,
    rule: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Area {
    id: String,
    title: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    id: String,
    level: String,
    since: String,
    section: String,
    statement: String,
    pending: Option<String>,
    unobservable: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Latitudes {
    latitude: Vec<Latitude>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Latitude {
    id: String,
    basis: String,
    section: String,
    statement: String,
}

fn main() -> Result<()> {
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    fs::write(out.join("rules.rs"), rules()?)?;
    fs::write(out.join("latitude.rs"), latitude()?)?;
    fs::write(out.join("litmus.rs"), folder("litmus")?)?;
    fs::write(out.join("scenarios.rs"), folder("scenarios")?)?;
    fs::write(out.join("probes.rs"), folder("probes")?)?;
    Ok(())
}

fn read(path: &str) -> Result<String> {
    println!("cargo::rerun-if-changed={path}");
    Ok(fs::read_to_string(path)?)
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..].to_lowercase()
}

fn rules() -> Result<String> {
    let Rules { area, rule } = toml::from_str(&read("rules.toml")?)?;
    let (mut variants, mut entries, mut areas) = (String::new(), String::new(), String::new());
    for Rule { id, level, since, section, statement, pending, unobservable } in &rule {
        let coverage = match (pending, unobservable) {
            (Some(reason), _) => format!("Pending({reason:?})"),
            (_, Some(reason)) => format!("Unobservable({reason:?})"),
            _ => "Modelled".to_owned(),
        };
        let area = id.split_once('-').ok_or("a rule's id begins with its area")?.0;
        let (level, since) = (capitalised(level), since.replace('.', "_"));
        writeln!(variants, "{},", id.replace('-', "_"))?;
        writeln!(
            entries,
            "Entry {{ id: {id:?}, area: Area::{area}, level: Level::{level}, since: Version::V{since}, \
             section: {section:?}, statement: {statement:?}, coverage: Coverage::{coverage} }},"
        )?;
    }
    for Area { id, title } in &area {
        writeln!(areas, "{id} = {title:?},")?;
    }
    Ok(format!("rules! {{ [{variants}] [{entries}] [{areas}] }}"))
}

fn latitude() -> Result<String> {
    let Latitudes { latitude } = toml::from_str(&read("latitude.toml")?)?;
    let mut entries = String::new();
    for Latitude { id, basis, section, statement } in &latitude {
        let basis = capitalised(basis);
        writeln!(
            entries,
            "Latitude {{ id: {id:?}, basis: Basis::{basis}, section: {section:?}, \
             statement: {statement:?} }},"
        )?;
    }
    Ok(format!("&[{entries}]"))
}

fn folder(name: &str) -> Result<String> {
    println!("cargo::rerun-if-changed={name}");
    let mut paths = Vec::new();
    for entry in fs::read_dir(name)? {
        paths.push(entry?.path().canonicalize()?);
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let mut files = String::new();
    for path in paths {
        let name = path.file_stem().unwrap_or_default();
        writeln!(files, "File {{ name: {name:?}, text: include_str!({path:?}) }},")?;
    }
    Ok(format!("&[{files}]"))
}
