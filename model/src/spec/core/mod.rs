//! The four state machines, which need nothing of listeners, failures or content.
//!
//! | Machine | States | Section |
//! |---|---|---|
//! | `connection` | Created, started, stopped, closed | 6.1 |
//! | `acknowledgement` | A copy is due, in hand, acknowledged, or maybe there | 6.2.10, 6.2.11 |
//! | `transaction` | A send is uncommitted, released or discarded | 6.2.7 |
//! | `durable` | Absent, inactive, active | 8.3.3 |

mod acknowledgement;
mod client_id;
mod connection;
mod durable;
mod redelivery;
mod routing;
mod session;
mod shared;
mod transaction;

use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Level::{self, *};
use jms_specs::Rule::{self, *};
