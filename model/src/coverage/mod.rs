//! Features: the named things that a trace does, by which a defect's trigger is told.
//!
//! They come from the calls, and from what earlier calls gave. A step's own outcome adds none, so a
//! provider's wrong answer cannot change what is said to have provoked it.

mod accesses;
mod calls;
mod catalogue;
mod closing;
mod consuming;
mod content;
mod effects;
mod feature;
mod observer;
mod rules;
mod selectors;
mod sending;
mod settlement;
mod threads;

pub use catalogue::Feature;
pub use feature::{FeatureKind, Features, UnknownFeature, particular};
pub use observer::{Observer, features};
pub(crate) use rules::Coverage;
pub use selectors::of_selector;

use feature::when;
