//! What must survive a cut connection or a crashed broker.

mod broken;
mod doubt;
mod shadows;
mod xa;
mod xa_doubt;

use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Level::*;
use jms_specs::Rule::*;
