//! An observer of the [specification](crate::spec) that says why: which earlier steps make an
//! outcome wrong, what that rests on, what it costs, and all the words for it.

mod assumptions;
mod breach;
mod harm;
mod log;
mod reasons;
mod snapshot;
mod symptom;
mod wording;

pub use breach::{Breach, Reason};
pub use harm::{Harm, UnknownHarm};
pub(crate) use log::Log;
pub use snapshot::{Change, Handover, Snapshot};
