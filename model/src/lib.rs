//! An executable specification of Jakarta Messaging. Pure: no I/O and no clock.

mod assumptions;
mod trace;
pub mod vocabulary;

pub use assumptions::Assumptions;
pub use trace::{Step, Trace, TraceError};
