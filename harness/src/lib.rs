//! Drives JMS providers and reports what they did. Nothing here judges.

mod adapter;
mod cure;
mod java;
mod names;
mod process;
mod provider;
mod provider_file;
mod reference;
mod secrets;
mod turn;

pub use adapter::SILENCE;
pub use cure::{Cure, Cured, RecordedCure};
pub use java::{FOREIGN_MESSAGE, JavaClient, Namespace, REQUESTS, WORKLOAD, WRAPPER};
pub use names::Names;
pub use provider::{Identity, IsUnwanted, Lane, Provider, Trouble};
pub use provider_file::ProviderFile;
pub use reference::{Fault, FrozenLane, Personality, Reference};
