//! An executable specification of Jakarta Messaging. Pure: no I/O and no clock.
//!
//! [`relation`] is the only copy of the semantics. [`Judge`] feeds it what a provider answered,
//! and [`machines`] explores everything that it allows.

mod assumptions;
pub mod conversion;
pub mod coverage;
mod judge;
pub mod machines;
pub mod message_object;
mod misreading;
pub mod relation;
pub mod selector;
mod toml_text;
mod trace;
pub mod vocabulary;

pub use assumptions::{Assumption, Assumptions};
pub use judge::{Gap, Judge, Judgement, Malformed};
pub use misreading::Misreading;
pub use toml_text::{TomlError, TomlText};
pub use trace::{Reproduction, Step, Trace, TraceError};
