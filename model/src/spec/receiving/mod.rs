//! Consumers and browsers: what they may be given, in what order, and when they may get nothing.

mod body;
mod browser;
mod consumer;
mod delivery;
mod order;
mod silence;

pub(crate) use body::is_assignable;
pub use delivery::AT_ONCE;
pub use silence::{Expectation, TIMER_TICK};

use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Level::*;
use jms_specs::Rule::*;
