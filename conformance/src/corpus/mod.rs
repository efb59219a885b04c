//! What generation has covered, and the traces that covered it.

mod file;
mod measure;
mod transitions;

pub use file::Corpus;
pub use measure::{Covered, Reach};
pub(crate) use measure::{Point, Reached, points};
