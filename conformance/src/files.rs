//! Reading and writing the user's files.

use jms_model::TomlError;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

/// A file that cannot be read or written, or whose contents are wrong.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct BadFile {
    path: PathBuf,
    problem: String,
}

impl BadFile {
    pub(crate) fn new(path: &Path, problem: impl Display) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// Reads no further than the limit, so that an endless file is refused too.
pub(crate) fn read(path: &Path, most_mib: u64) -> Result<String, BadFile> {
    let (limit, mut bytes) = (most_mib << 20, Vec::new());
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.map_err(|error| BadFile::new(path, error))? as u64 > limit {
        return Err(BadFile::new(path, format!("this file is over the limit of {most_mib} MiB")));
    }
    String::from_utf8(bytes).map_err(|error| BadFile::new(path, format!("not UTF-8 text: {error}")))
}

/// A JSON file of the kind that `what` names, whose `format` key may be up to `newest`.
pub(crate) fn read_json<T: DeserializeOwned>(
    path: &Path,
    what: &'static str,
    newest: u32,
    most_mib: u64,
) -> Result<T, BadFile> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<NonZeroU64>,
    }
    let text = read(path, most_mib)?;
    let text = text.trim_start_matches('\u{feff}');
    let malformed = |error| BadFile::new(path, format!("not a {what}: {error}"));
    // The format comes first: a newer file's other keys would only give a confusing error.
    let Header { format } = serde_json::from_str(text).map_err(malformed)?;
    match format.map(u64::from).filter(|&it| it > newest.into()) {
        Some(found) => Err(BadFile::new(path, TomlError::NewerFormat { what, found, newest })),
        None => serde_json::from_str(text).map_err(malformed),
    }
}

/// A reader sees the old file or the whole new one.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), BadFile> {
    let attempt = || -> io::Result<()> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = atomic_write_file::AtomicWriteFile::open(behind_links(path))?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    attempt().map_err(|error| BadFile::new(path, format!("cannot write: {error}")))
}

/// The file that a symbolic link stands for, which need not exist yet.
pub(crate) fn behind_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS);
    chain.last().unwrap_or_default()
}
