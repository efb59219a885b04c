//! A conformance suite for JMS (Jakarta Messaging) providers.
//!
//! ```
//! use jms_harness::Reference;
//! use jmscheck::{Options, Verdict, verify};
//!
//! let mut options = Options::default();
//! options.traces = Some(200);
//! let report = verify(&Reference::default(), &options);
//! assert_eq!(report.verdict, Verdict::Conforms, "{report}");
//! ```

mod evidence;
mod generate;
mod report;
mod run;
mod saved;
mod shrink;
mod verify;

pub use report::{Doubt, Finding, Report, RuleResult, Status, Verdict};
pub use saved::{BadTrace, TraceFile, judge, replay, replay_and_shrink};
pub use verify::{Options, Progress, verify, verify_with_progress};
