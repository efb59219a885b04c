//! What a run established. The terminal, JSON, HTML, JUnit and Markdown all render this one value.

mod answers;
mod bug_report;
mod comparison;
mod cures;
mod defect;
mod doubt;
mod files;
mod finding;
mod former;
mod html;
mod junit;
mod launch;
mod limits;
mod markdown;
mod merge;
mod overview;
mod phrases;
mod reproducer;
mod scope;
mod sections;
mod stack_trace;
mod tally;
mod terminal;
mod title;
mod trial;
mod verdict;

pub use answers::{Answer, Caveat, Reply, Testing};
pub use comparison::{BadReplay, Comparison};
pub use defect::Defect;
pub use doubt::Doubt;
pub use finding::{Attribution, Finding};
pub(crate) use html::TracePage;
pub use launch::{Launch, quoted};
pub use merge::BadMerge;
pub use overview::{Overview, UnknownDefect};
pub use scope::Limit;
pub use stack_trace::StackTrace;
pub(crate) use tally::Tally;
pub(crate) use title::cause_in_words;
pub(crate) use trial::fingerprint;

use crate::{Behaviour, Corpus, ExpectedFailure, Reach, Scope, Shard};
use jms_harness::{JavaClient, RecordedCure};
use jms_model::Assumptions;
use jms_model::coverage::Features;
use jms_specs::{Rule, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The newest format of `report.json`, and the one that is written.
const FORMAT: u32 = 2;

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
    /// How a built-in provider is set up otherwise than its vendor ships it.
    #[serde(default)]
    pub departures: Vec<String>,
    /// The switches of a built-in provider that are off, and what each is known to remove.
    #[serde(default)]
    pub cures: Vec<RecordedCure>,
    /// How reproducers reach the provider, if it has a Java client.
    pub java: Option<JavaClient>,
    /// How the command named the provider. Absent if a program ran it.
    #[serde(default)]
    pub launch: Option<Launch>,
    /// Absent if no trace was generated.
    pub seed: Option<u64>,
    pub shard: Option<Shard>,
    pub strict: bool,
    pub assumptions: Assumptions,
    /// The features that the run kept to.
    #[serde(default)]
    pub scope: Scope,
    /// Those that its traces had, in calls that the provider took. Absent in older reports.
    #[serde(default)]
    #[schemars(with = "Option<Vec<jms_model::coverage::Feature>>")]
    pub features: Option<Features>,
    pub traces: u64,
    /// How many probes, litmus histories and listed traces were made beside those.
    #[serde(default)]
    pub probes: u64,
    pub steps: u64,
    /// How many deliveries there were of messages that the traces had sent.
    #[serde(default)]
    pub round_trips: u64,
    /// The traces that were given up: for a crash that could not wait, or because the time was
    /// over and the run had already failed.
    #[serde(default)]
    pub unfinished: u64,
    /// How often a broker that all lanes share was crashed, not counting shrinking.
    #[serde(default)]
    pub crashes: u64,
    /// How many of the traces and probes were loads. Their calls are among the `steps`.
    #[serde(default)]
    pub loads: u64,
    /// What its traces covered. After a merge, that of the shard that covered most.
    #[serde(default)]
    pub reach: Option<Reach>,
    /// The corpus that the run was given, with what it added. It is no part of `report.json`.
    #[serde(skip)]
    pub corpus: Corpus,
    pub seconds: f64,
    /// The part of `seconds` after the last trace began, which is mostly shrinking.
    pub shrink_seconds: f64,
    /// Every MUST and SHOULD rule that was asked for.
    pub rules: Vec<RuleResult>,
    /// What could not be tested on this provider.
    #[serde(default)]
    pub limits: Vec<Limit>,
    /// The times that the broker needed help in order to start again after a crash.
    #[serde(default)]
    pub incidents: Vec<String>,
    /// Violations first, and within a level the worst harm first. Likewise the findings.
    #[serde(default)]
    pub defects: Vec<Defect>,
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
    /// The ids of the listed defects whose own traces passed.
    #[serde(default)]
    pub mended: Vec<String>,
    /// Those of them that the run did not meet otherwise either.
    pub stale: Vec<ExpectedFailure>,
    /// How the provider uses its latitude. Only a run of generated traces for all rules measures it.
    #[serde(default)]
    pub behaviours: Vec<Behaviour>,
    /// What became of each probe, litmus history, listed trace and replayed trace, by a digest of its calls.
    #[serde(default)]
    trials: BTreeMap<String, trial::Trial>,
}

impl Report {
    /// Where the commands save a report unless they are told otherwise.
    pub const DEFAULT_FOLDER: &str = "jmscheck-out";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    Conforms,
    /// No rule that was tested is broken, but some were not tested. `limits` may say why.
    ConformsInPart,
    /// The provider does not conform, but every failure is a listed one.
    FailsAsExpected,
    DoesNotConform,
    /// Nothing is proven against the provider, but a doubt is open or the run is incomplete.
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
    /// The rule is newer than the provider's JMS version, or is about something that it rightly refuses.
    NotApplicable,
    /// jmscheck does not judge the rule. `jmscheck rules` says why.
    NotModelled,
}

pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
