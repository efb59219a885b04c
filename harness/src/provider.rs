//! What a provider implements in order to be verified.

use crate::{Names, RecordedCure};
use jms_model::load::{Order, Progress};
use jms_model::vocabulary::{Call, Outcome};
use jms_specs::Version;
use std::num::NonZeroUsize;
use std::time::{SystemTime, UNIX_EPOCH};

/// A JMS provider under test.
pub trait Provider: Send + Sync {
    fn identity(&self) -> Identity;

    /// Opens a lane for one trace. Many are open at once, each used by one thread.
    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble>;

    /// How many lanes from [`open_lane`](Self::open_lane) may be open at once, if there is a limit.
    /// It may fall when one is dropped.
    fn most_lanes(&self) -> Option<NonZeroUsize> {
        None
    }

    /// Opens a lane beside those, which uses one connection and one queue to tell whether the
    /// provider still answers. Without one, no suspected loss can be confirmed.
    fn open_watchdog_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        self.open_lane(names)
    }

    /// Whether lanes keep a virtual clock, so that waiting is free and more lanes gain nothing.
    fn has_virtual_clock(&self) -> bool {
        false
    }

    /// Whether a connection can be made fragile, so that [`Call::Cut`] breaks it.
    fn can_cut(&self) -> bool {
        false
    }

    /// Whether its lanes can also make [`Call::Silence`].
    fn can_silence(&self) -> bool {
        false
    }

    /// Whether its lanes can run [loads](Lane::load).
    fn can_load(&self) -> bool {
        false
    }

    /// Whether the broker may be crashed.
    fn can_crash(&self) -> bool {
        false
    }

    /// Kills the broker outright, restarts it on the same store, and returns once it accepts
    /// connections.
    ///
    /// The runner calls this once while every open lane waits, and then gives each of those lanes
    /// [`Call::Crash`]. The default suits a provider whose lanes each have a broker of their own.
    fn crash(&self) -> Result<(), Trouble> {
        Ok(())
    }

    /// Whether it is code in this very process, as against a client or broker behind an adapter.
    /// A run that is given no length then ends once coverage has stopped growing.
    fn is_in_process(&self) -> bool {
        true
    }

    /// Whether the broker may also be shut down in order.
    fn can_restart(&self) -> bool {
        false
    }

    /// As [`crash`](Self::crash), with an orderly shutdown and for [`Call::RestartBroker`].
    fn restart(&self) -> Result<(), Trouble> {
        Ok(())
    }

    /// A sentence, with the cause, for each time so far that the broker could not start again after
    /// a kill, or had to repair its store first.
    fn incidents(&self) -> Vec<String> {
        Vec::new()
    }

    /// A sentence, with the cause, if some of a pool's destinations could no longer be used.
    fn pool_setback(&self) -> Option<String> {
        None
    }
}

/// The objects of one trace. Dropping the lane closes what the trace left open, and removes its
/// durable subscriptions.
pub trait Lane {
    /// Makes the call and reports what happened, right or wrong.
    ///
    /// The call names only objects that earlier calls created, though they may be closed.
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble>;

    /// Likewise, but it may end in [`Trouble::LaneLost`] once the run has no more use for it.
    fn call_unless(&mut self, call: &Call, _is_unwanted: IsUnwanted) -> Result<Outcome, Trouble> {
        self.call(call)
    }

    /// Carries out one order of a load, with objects that earlier calls created.
    fn load(&mut self, _order: &Order, _is_unwanted: IsUnwanted) -> Result<Progress, Trouble> {
        Err(Trouble::BadInput("this provider runs no loads".into()))
    }

    /// Whether a client has tried to connect again after a cut, as far as the lane can tell.
    fn saw_reconnect(&self) -> bool {
        false
    }

    /// Tells the lane which call will follow the next one, if that creates what this one names.
    /// A lane whose calls travel may send both at once, since a round trip hides most races.
    fn foresee(&mut self, _later: &Call) {}

    /// The client's clock, in milliseconds since 1970.
    fn now(&self) -> u64 {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
    }

    /// Where the provider's threads are stuck, after a call has given [`Outcome::Hung`].
    fn thread_dump(&mut self) -> Option<String> {
        None
    }
}

/// Whether the run has given up what a lane is doing. Once it has, it does not go back on that.
pub type IsUnwanted<'a> = &'a dyn Fn() -> bool;

/// What a provider says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    pub name: String,
    /// The broker and its release, and the client if that is another product, such as
    /// `RabbitMQ 3.10.8 through RabbitMQ JMS 3.7.0`. Only the client, if the broker is not known.
    pub product: String,
    /// The release of the specification whose rules apply.
    pub jms: Version,
    /// A sentence for each way in which the broker or the client is not as its vendor ships it.
    pub departures: Vec<String>,
    /// The vendor's switches that are off, and are known to remove defects of this release.
    pub cures: Vec<RecordedCure>,
}

impl Identity {
    pub fn new(name: impl Into<String>, product: impl Into<String>, jms: Version) -> Self {
        let (departures, cures) = Default::default();
        Self { name: name.into(), product: product.into(), jms, departures, cures }
    }
}

/// Why there is no outcome to judge. Trouble is never a JMS violation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Trouble {
    /// The user's input is wrong: a provider file, a class name, a provider's name.
    #[error("{0}")]
    BadInput(String),
    /// The provider or its adapter cannot be started or reached, so the run cannot go on.
    #[error("{0}")]
    Unavailable(String),
    /// One call hung or one connection broke. The trace is lost, but other lanes may go on.
    #[error("{0}")]
    LaneLost(String),
}
