//! Drives JMS providers and reports what they did. Nothing here judges.

mod names;
mod provider;

pub use names::Names;
pub use provider::{Identity, Lane, Provider, Trouble};
