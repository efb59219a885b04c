//! Features: the named things that a trace does, by which a defect's trigger is told.
//!
//! They come from the calls, and from what earlier calls gave. A step's own outcome adds none, so a
//! provider's wrong answer cannot change what is said to have provoked it.

mod accesses;
mod calls;
mod closing;
mod consuming;
mod content;
mod effects;
mod observer;
mod rules;
mod selectors;
mod sending;
mod settlement;
mod threads;

pub use crate::feature::{
    Feature, FeatureKind, Features, UnknownFeature, holds, implied, lacking, particular,
    with_implied, without_implied,
};
pub use observer::{Observer, features};
pub(crate) use rules::{Coverage, rules_about};
pub use selectors::of_selector;

fn when(condition: bool, features: impl Into<Features>) -> Features {
    if condition { features.into() } else { Features::empty() }
}
