//! What a message holds: its headers, properties and body (chapter 3).

mod body;
mod draft;
mod headers;

pub(crate) use headers::OVERRIDABLE;

use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
