//! What a run established. The terminal and `report.json` both render this one value.

mod files;
mod finding;
mod tally;
mod terminal;

pub use finding::{Doubt, Finding};
pub(crate) use tally::Tally;

use jms_model::Assumptions;
use jms_specs::{Rule, Version};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    format: u32,
    pub verdict: Verdict,
    pub provider: String,
    pub product: String,
    pub jms: Version,
    /// Absent if no trace was generated.
    pub seed: Option<u64>,
    pub strict: bool,
    pub assumptions: Assumptions,
    pub traces: u64,
    pub steps: u64,
    pub seconds: f64,
    /// The part of `seconds` that shrinking took after the last trace.
    pub shrink_seconds: f64,
    /// Every MUST and SHOULD rule that was asked for.
    pub rules: Vec<RuleResult>,
    /// The most serious first.
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Conforms,
    DoesNotConform,
    /// Nothing is proven against the provider, but a doubt is open or nothing was exercised.
    Inconclusive,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RuleResult {
    pub id: Rule,
    pub status: Status,
    /// In how many traces the rule could have been broken, and was not.
    pub exercised: u64,
}

/// Only `Passed` is a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Passed,
    Failed,
    /// A suspicion under this rule is open, or another rule's failure hides whether it is kept.
    Inconclusive,
    /// The provider lacks a call that the rule is about.
    Unsupported,
    NotExercised,
    /// The rule is newer than the provider's JMS version.
    NotApplicable,
    /// jmscheck does not judge the rule. `jmscheck rules` says why.
    NotModelled,
}
