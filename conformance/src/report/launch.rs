//! How a provider was named on the command line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What it takes to start the same provider again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    /// A built-in name, `NAME@VERSION` or the path of a provider file. Absent for the reference.
    pub provider: Option<String>,
    /// These two are settings of the reference provider.
    pub faults: Vec<String>,
    pub personality: Option<String>,
}

/// The word as a shell needs it in a command.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), Into::into)
}

impl Launch {
    /// The flags that choose it in a replay, each after a space.
    pub fn flags(&self) -> String {
        let provider = self.provider.iter().map(|it| ("provider", it));
        let faults = self.faults.iter().map(|it| ("fault", it));
        let personality = self.personality.iter().map(|it| ("personality", it));
        let flags = provider.chain(faults).chain(personality);
        flags.map(|(flag, value)| format!(" --{flag} {}", quoted(value))).collect()
    }
}
