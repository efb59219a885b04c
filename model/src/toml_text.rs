//! Reads the TOML that people edit, and says which line is wrong.

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TomlError {
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("this {what} has format {found}, and this jmscheck reads up to format {newest}")]
    NewerFormat { what: &'static str, found: u64, newest: u32 },
}

/// A file's text, with where its lines end.
pub struct TomlText<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

#[derive(Deserialize)]
struct Header {
    format: Option<u64>,
}

impl<'a> TomlText<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    /// `what` names the kind of file, whose `format` key may be up to `newest`.
    pub fn parse<T: DeserializeOwned>(
        &self,
        what: &'static str,
        newest: u32,
    ) -> Result<T, TomlError> {
        let located = |error: toml::de::Error| {
            TomlError::at(self.line_at(error.span().map_or(0, |span| span.start)), &error, &[])
        };
        // The format comes first: a newer file's other keys would only give a confusing error.
        let Header { format } = toml::from_str(self.text).map_err(located)?;
        match format.filter(|&format| format > newest.into()) {
            Some(found) => Err(TomlError::NewerFormat { what, found, newest }),
            None => toml::from_str(self.text).map_err(located),
        }
    }
}

impl TomlError {
    /// `more_keys` are valid too, though serde does not list them.
    pub(crate) fn at(line: usize, error: &toml::de::Error, more_keys: &[&str]) -> Self {
        let message = with_nearest(error.message(), more_keys);
        let message = message.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'");
        Self::Syntax { line, message }
    }
}

/// serde quotes an unknown name and then every valid one, which can be dozens.
fn with_nearest(message: &str, more_keys: &[&str]) -> String {
    let more_keys = match message {
        _ if message.starts_with("unknown field `") => more_keys,
        _ if message.starts_with("unknown variant `") => &[],
        _ => return message.to_owned(),
    };
    let Some((unknown, valid)) = message.rsplit_once("`, expected ").or(message.rsplit_once("`, "))
    else {
        return message.to_owned();
    };
    let word = unknown.split_once('`').map_or(unknown, |(_, word)| word);
    let names = valid.split('`').skip(1).step_by(2).chain(more_keys.iter().copied());
    match jms_specs::nearest(word, names) {
        Some(name) => format!("{unknown}`; the nearest is `{name}`"),
        None => message.to_owned(),
    }
}
