//! An executable specification of Jakarta Messaging. Pure: no I/O and no clock.
//!
//! [`spec`] is the only copy of the semantics. [`explain`] and [`coverage`] observe it. [`Judge`]
//! feeds it what a provider answered, and [`machines`] explores everything that it allows.

mod admission;
mod assumptions;
pub mod conversion;
mod copy_on_write;
pub mod coverage;
pub mod explain;
mod feature;
mod judge;
pub mod litmus;
pub mod load;
pub mod machines;
mod misreading;
pub mod selector;
pub mod spec;
mod toml_text;
mod trace;
mod view;
pub mod vocabulary;

pub use admission::Misuse;
pub use assumptions::{Assumption, Assumptions};
pub use explain::{Breach, Change, Handover, Harm, Reason, Snapshot, UnknownHarm};
pub use judge::{Gap, Judge, Judgement, Malformed};
pub use misreading::Misreading;
pub use spec::{
    AT_ONCE, Allowed, Certainty, Context, Expectation, HeaderValue, JmsHeader, Operation, Phase,
    Severity, State, Symptom, TIMER_TICK, message_object, millis,
};
pub use toml_text::{TomlError, TomlText};
pub use trace::{Reproduction, Step, Trace, TraceError};
pub use view::{Source, SubscriptionView};
