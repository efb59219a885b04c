//! What a failure costs the application.

use serde::{Deserialize, Deserializer, Serialize};
use std::str::FromStr;
use strum::VariantArray;

/// What a failure costs, with the worst greatest. It is independent of the level, which says how
/// firmly the specification speaks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    schemars::JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Harm {
    /// A wrong exception or return value.
    Api,
    /// A required feature is missing.
    Missing,
    /// Messages or events came in the wrong order.
    Order,
    /// A message was altered or wrongly marked, or went to a consumer that must not have it.
    WrongData,
    /// A message came late, or a call or callback did not end in time.
    Stall,
    /// A message came twice.
    Duplicate,
    /// A message did not come.
    Loss,
}

#[derive(Debug, thiserror::Error)]
#[error("{found:?} is not a harm; the nearest is {nearest}")]
pub struct UnknownHarm {
    found: String,
    nearest: &'static str,
}

impl FromStr for Harm {
    type Err = UnknownHarm;

    fn from_str(name: &str) -> Result<Self, UnknownHarm> {
        let found = Self::VARIANTS.iter().find(|&it| name.eq_ignore_ascii_case(it.into()));
        found.copied().ok_or_else(|| {
            let nearest = jms_specs::nearest(name, Self::VARIANTS.iter().map(Into::into));
            UnknownHarm { found: name.to_owned(), nearest: nearest.unwrap_or_default() }
        })
    }
}

/// Through [`FromStr`], so that a file's error names the nearest harm too.
impl<'de> Deserialize<'de> for Harm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
