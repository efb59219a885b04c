//! Producers, their sends, and the temporary destinations that they may send to.

mod producer;
mod send;
mod temporary;

use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
