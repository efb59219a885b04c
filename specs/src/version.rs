use serde::{Deserialize, Serialize};

/// A release of the specification.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[non_exhaustive]
pub enum Version {
    #[serde(rename = "1.1")]
    #[strum(serialize = "1.1")]
    V1_1,
    #[serde(rename = "2.0")]
    #[strum(serialize = "2.0")]
    V2_0,
    #[serde(rename = "3.0")]
    #[strum(serialize = "3.0")]
    V3_0,
    #[default]
    #[serde(rename = "3.1")]
    #[strum(serialize = "3.1")]
    V3_1,
}
