//! Drives JMS providers and reports what they did. Nothing here judges.

mod names;
mod provider;
mod reference;

pub use names::Names;
pub use provider::{Identity, Lane, Provider, Trouble};
pub use reference::{Fault, Personality, Reference};
