//! Traces: calls with their outcomes, and the TOML that holds them.

use crate::Assumptions;
use crate::vocabulary::{Call, Outcome, is_default};
use jms_specs::Version;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub call: Call,
    /// Absent in a trace that is yet to be run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Outcome>,
    /// When the call began, in milliseconds since 1970. By default, when the last one ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<u64>,
    /// How many milliseconds it took. By default, its whole wait if nothing came, and otherwise 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub took: Option<u64>,
    /// The provider left other calls unanswered meanwhile, so a silence here proves nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stalled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trace {
    #[serde(default)]
    pub jms: Version,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub assumptions: Assumptions,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TraceError(String);
