//! A conformance suite for JMS (Jakarta Messaging) providers.
//!
//! ```
//! use jmscheck::{Options, Reference, verify};
//!
//! let mut options = Options::default();
//! options.traces = Some(200);
//! let report = verify(&Reference::default(), &options);
//! assert!(report.verdict.is_success(), "{report}");
//! ```
//!
//! To test a provider of your own, implement [`Provider`] and give it to a [`Suite`].

mod cause;
mod corpus;
mod evidence;
mod expected;
mod files;
mod generate;
mod profile;
mod report;
mod run;
mod saved;
mod scope;
#[cfg(feature = "cli")]
mod search;
mod shrink;
mod suite;
mod verify;

pub use corpus::{Corpus, Covered, Reach};
pub use expected::{ExpectedFailure, ExpectedFailures};
pub use files::BadFile;
pub use profile::Behaviour;
#[doc(hidden)]
pub use report::quoted;
pub use report::{
    Answer, Attribution, BadMerge, BadReplay, Caveat, Comparison, Defect, Doubt, Finding, Launch,
    Limit, Overview, Reply, Report, RuleResult, StackTrace, Status, Testing, UnknownDefect,
    Verdict,
};
pub use saved::{TraceFile, judge, replay, replay_and_shrink};
pub use scope::{BadScope, Scope};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use search::{Search, Searched, search_reference};
pub use suite::Suite;
#[cfg(feature = "benchmark")]
pub use verify::detection;
pub use verify::{BadShard, Options, Progress, Shard, verify, verify_with_progress};

// So that a provider's tests need this crate alone.
pub use jms_harness::{
    Cure, Cured, Fault, Identity, IsUnwanted, JavaClient, Lane, Names, Namespace, Personality,
    Provider, ProviderFile, RecordedCure, Reference, Trouble,
};
pub use jms_model::coverage::{Feature, FeatureKind, Features, UnknownFeature};
pub use jms_model::{Assumptions, Harm, Reason, Reproduction, Severity, Step, Trace, vocabulary};
pub use jms_specs::{Coverage, Level, Rule, Rules, UnknownRule, Version};

/// What a [`Lane`] needs in order to run loads.
pub mod load {
    pub use jms_model::load::{
        Act, BadLoad, Failure, Load, Order, Progress, Record, Script, Source, Thread,
    };
}
