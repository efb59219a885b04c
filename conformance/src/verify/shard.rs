use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::{fmt, str::FromStr};

/// One of several runs that share out the traces of one seed. It is spelt like `2/4`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr, schemars::JsonSchema,
)]
#[schemars(with = "String", extend("pattern" = "^[0-9]+/[0-9]+$"))]
pub struct Shard {
    /// Counted from 1.
    pub(crate) number: u16,
    pub(crate) of: u16,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a shard like 2/4, whose first number is from 1 to the second")]
pub struct BadShard(String);

impl Shard {
    /// Whether the thing with this number falls to this shard.
    pub(crate) fn has(self, number: u64) -> bool {
        number % u64::from(self.of) == u64::from(self.number - 1)
    }

    /// Where this shard's trace with the index comes among the traces of all shards.
    pub(super) fn place(self, index: u64) -> u64 {
        index * u64::from(self.of) + u64::from(self.number - 1)
    }
}

impl FromStr for Shard {
    type Err = BadShard;

    fn from_str(text: &str) -> Result<Self, BadShard> {
        let shard = text.split_once('/').and_then(|(number, of)| {
            Some(Self { number: number.parse().ok()?, of: of.parse().ok()? })
        });
        shard.filter(|it| (1..=it.of).contains(&it.number)).ok_or_else(|| BadShard(text.to_owned()))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
