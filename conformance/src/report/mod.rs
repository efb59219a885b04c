//! What a run established. The terminal, JSON, HTML, JUnit and Markdown all render this one value.

mod bug_report;
mod comparison;
mod files;
mod finding;
mod html;
mod junit;
mod markdown;
mod merge;
mod reproducer;
mod tally;
mod terminal;
mod verdict;

pub use comparison::Comparison;
pub use finding::{Doubt, Finding, Kind};
pub(crate) use html::TracePage;
pub use merge::BadMerge;
pub(crate) use tally::Tally;

use crate::{Behaviour, ExpectedFailure, Shard};
use jms_harness::JavaClient;
use jms_model::Assumptions;
use jms_specs::{Rule, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The newest format of `report.json`, and the one that is written.
const FORMAT: u32 = 1;

/// What a run established.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    format: u32,
    pub verdict: Verdict,
    /// False if the run was interrupted, or if shards are missing from a merge.
    pub complete: bool,
    pub provider: String,
    pub product: String,
    pub jms: Version,
    /// How reproducers reach the provider, if it has a Java client.
    pub java: Option<JavaClient>,
    /// Absent if no trace was generated.
    pub seed: Option<u64>,
    pub shard: Option<Shard>,
    pub strict: bool,
    pub assumptions: Assumptions,
    pub traces: u64,
    pub steps: u64,
    /// The traces that were given up when the time was over, since the run had already failed.
    #[serde(default)]
    pub unfinished: u64,
    /// How often a broker that all lanes share was crashed, not counting shrinking.
    #[serde(default)]
    pub crashes: u64,
    pub seconds: f64,
    /// The part of `seconds` after the last trace began, which is mostly shrinking.
    pub shrink_seconds: f64,
    /// Every MUST and SHOULD rule that was asked for.
    pub rules: Vec<RuleResult>,
    /// The most serious first.
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
    /// The expected failures that a complete run of generated traces did not meet.
    pub stale: Vec<ExpectedFailure>,
    /// How the provider uses its latitude. Only a run of generated traces for all rules measures it.
    #[serde(default)]
    pub behaviours: Vec<Behaviour>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    Conforms,
    /// The provider does not conform, but every failure is a listed one.
    FailsAsExpected,
    DoesNotConform,
    /// Nothing is proven against the provider, but a doubt is open, nothing was exercised or the
    /// run is incomplete.
    Inconclusive,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleResult {
    pub id: Rule,
    pub status: Status,
    /// In how many traces the rule could have been broken, and was not.
    pub exercised: u64,
}

/// Only `Passed` is a pass.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Passed,
    Failed,
    /// It is broken, by listed failures only.
    ExpectedFailure,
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

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
