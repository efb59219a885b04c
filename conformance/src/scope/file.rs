//! A scope as people give it: in words, by traces, or in a file.

use super::{BadScope, Scope, choices, needed_by};
use crate::files::{BadFile, read};
use crate::saved::TraceFile;
use jms_model::TomlText;
use jms_model::coverage::{Feature, Features, features};
use schemars::JsonSchema;
use serde::Deserialize;
use std::path::Path;

const FORMAT: u32 = 1;
const MOST_MIB: u64 = 1;

/// The features that an application uses.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScopeFile {
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// Features, and traces or folders of them whose features are meant, relative to this file.
    uses: Option<Vec<String>>,
    /// Features to leave out.
    #[serde(default)]
    without: Vec<Feature>,
}

impl TraceFile {
    /// What an application that makes these calls has chosen to use.
    pub fn uses(&self) -> Features {
        let all = features(&self.trace().steps);
        (all | needed_by(all)) & choices()
    }
}

/// No feature's name has a dot or a slash.
fn uses_of(word: &str, folder: &Path) -> Result<Features, BadScope> {
    let path = folder.join(word);
    match word.parse::<Feature>() {
        Ok(feature) => Ok(feature.into()),
        Err(_) if word.contains(['.', '/']) || (!word.is_empty() && path.is_dir()) => {
            Ok(TraceFile::read_all(path)?.iter().map(TraceFile::uses).collect())
        }
        Err(unknown) => Err(unknown.into()),
    }
}

fn uses_of_all(words: &[impl AsRef<str>], folder: &Path) -> Result<Features, BadScope> {
    words.iter().map(|word| uses_of(word.as_ref().trim(), folder)).collect()
}

impl Scope {
    /// Reads a file with the keys `uses` and `without`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BadFile> {
        let path = path.as_ref();
        let parsed = TomlText::new(&read(path, MOST_MIB)?).parse("scope file", FORMAT);
        let ScopeFile { uses, without, .. } = parsed.map_err(|it| BadFile::new(path, it))?;
        if uses.is_none() && without.is_empty() {
            return Err(BadFile::new(path, "a scope file needs `uses` or `without`"));
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let uses = uses.map(|words| uses_of_all(&words, folder)).transpose();
        let scope = uses.and_then(|uses| Self::new(uses, without.into_iter().collect()));
        scope.map_err(|error| BadFile::new(path, error))
    }

    /// Adds to both lists. Each of `uses` is a feature, a trace or a folder of traces.
    pub fn and(&self, uses: &[impl AsRef<str>], without: Features) -> Result<Self, BadScope> {
        let more = uses_of_all(uses, Path::new(""))?;
        let uses = self.uses.or((!uses.is_empty()).then_some(more)).map(|it| it | more);
        Self::new(uses, self.without | without)
    }

    /// The JSON Schema of a scope file.
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(ScopeFile)
    }
}
