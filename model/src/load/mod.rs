//! Load: sessions that work side by side at full speed, and the judging of what they did.
//!
//! A [`Load`] gives each session a [`Script`]. A provider runs those as [`Order`]s tell it to, and
//! records when each call began and ended. [`History::review`] then cuts the records down to the
//! calls that touch one message, and asks the specification whether any order of those is allowed.

mod history;
mod projection;
mod review;
mod search;
#[cfg(test)]
mod tests;
mod threads;

pub use history::{Act, History, MOST_CALLS, Order, Progress, Record, TooLong};
pub use review::Review;
pub use threads::{Source, Thread};

use crate::coverage::{Feature as F, Features};
use crate::vocabulary::*;
use serde::{Deserialize, Serialize};
use serde_with::apply;

const MOST_SCRIPTS: usize = 16;
/// With their commits, the records of so many fit in one reply of an adapter.
const MOST_TRAFFIC: u64 = 250_000;
const MOST_BYTES: u64 = 1 << 30;
const MOST_REOPENS: u64 = 12;
/// A listener settles only as messages come, so a larger batch could meet a provider's window.
const MOST_FOR_A_LISTENER: u32 = 50;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Load {
    /// What happens once half of the messages are sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure: Option<Failure>,
    pub scripts: Vec<Script>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Failure {
    /// Of the first script's connection.
    Cut,
    Crash,
}

/// What one session does, on a thread of its own.
#[apply(
    bool => #[serde(default, skip_serializing_if = "is_default")],
    u32 => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Script {
    pub connection: ConnectionId,
    pub mode: SessionMode,
    pub destination: Destination,
    /// How many messages it sends. A script that sends none receives.
    pub sends: u32,
    /// How many characters each body has after the message's name.
    pub size: u32,
    pub non_persistent: bool,
    /// Of its subscription, if it reads a topic.
    pub durable: bool,
    pub shared: bool,
    pub listens: bool,
    /// It lets a backlog build up, and receives only once the senders are done or blocked.
    pub late: bool,
    /// It commits or acknowledges after so many messages, and 0 is as 1.
    pub batch: u32,
    /// It rolls back or recovers every so many batches instead, `undos` times in all.
    pub undo_every: u32,
    pub undos: u32,
    /// It closes its consumer and makes another after every so many batches, `reopens` times in all.
    pub reopen_every: u32,
    pub reopens: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadLoad(String);

impl Script {
    /// It receives in the plainest way.
    pub fn new(connection: ConnectionId, mode: SessionMode, destination: Destination) -> Self {
        Self {
            connection,
            mode,
            destination,
            sends: 0,
            size: 0,
            non_persistent: false,
            durable: false,
            shared: false,
            listens: false,
            late: false,
            batch: 0,
            undo_every: 0,
            undos: 0,
            reopen_every: 0,
            reopens: 0,
        }
    }

    pub fn is_sender(&self) -> bool {
        self.sends > 0
    }

    /// Whether it commits or acknowledges.
    pub fn settles(&self) -> bool {
        self.mode == SessionMode::Transacted
            || (self.mode == SessionMode::Client && !self.is_sender())
    }

    /// An unshared durable subscription needs one.
    fn needs_client_id(&self) -> bool {
        self.durable && !self.shared
    }

    /// How many messages it sends, or may receive.
    fn traffic(&self, load: &Load) -> u64 {
        if self.is_sender() { self.sends.into() } else { load.sent_to(self.destination) }
    }

    fn fault(&self, load: &Load) -> Option<&'static str> {
        let Self { destination, durable, shared, listens, late, size, non_persistent, .. } = *self;
        let is_read = |it: &Self| !it.is_sender() && it.destination == destination;
        let has_client_id = |it: &Self| it.connection == self.connection && it.needs_client_id();
        let faults = [
            (!(1..100).contains(&self.connection.0), "its connection is from conn1 to conn99"),
            (
                !matches!(destination, Destination::Queue(_) | Destination::Topic(TopicId(..100))),
                "its destination is a queue, or a topic up to t99",
            ),
            (
                self.is_sender() && (durable || shared || listens || late || self.reopens > 0),
                "one that sends has no `durable`, `shared`, `listens`, `late` or `reopens`",
            ),
            (
                !self.is_sender() && (size > 0 || non_persistent),
                "only one that sends has `size` or `non_persistent`",
            ),
            (destination.is_queue() && (durable || shared), "a queue has no subscriptions"),
            (
                !destination.is_queue() && !load.scripts.iter().any(is_read),
                "some script has to read its topic",
            ),
            (
                shared && load.scripts.iter().any(has_client_id),
                "a shared subscription needs a connection with no unshared durable one",
            ),
            (self.undos > 0 && !self.settles(), "in its mode there is nothing to undo"),
            ((self.undos > 0) != (self.undo_every > 0), "`undos` goes with `undo_every`"),
            ((self.reopens > 0) != (self.reopen_every > 0), "`reopens` goes with `reopen_every`"),
            (listens && self.reopens > 0, "a listener does not reopen its consumer"),
            (listens && self.batch > MOST_FOR_A_LISTENER, "a listener's batch is 50 at most"),
        ];
        faults.into_iter().find_map(|(holds, fault)| holds.then_some(fault))
    }

    fn features(&self, load: &Load) -> Features {
        let when =
            |holds: bool, features: Features| if holds { features } else { Features::empty() };
        let others = || load.scripts.iter().filter(|it| !std::ptr::eq(*it, self));
        let (receives, transacted) = (!self.is_sender(), self.mode == SessionMode::Transacted);
        let traffic = self.traffic(load);
        let is_rival = |it: &Self| {
            !it.is_sender()
                && it.destination == self.destination
                && (self.destination.is_queue()
                    || (self.shared && it.shared && it.durable == self.durable))
        };
        let mode = match self.mode {
            SessionMode::Transacted => F::Transacted | F::Commit,
            SessionMode::Client => when(receives, F::ClientAck | F::Acknowledge),
            SessionMode::DupsOk => when(receives, F::DupsOk.into()),
            SessionMode::Auto => Features::empty(),
        };
        let undo = if transacted { F::Rollback } else { F::Recover };
        mode | when(!self.destination.is_queue(), F::Topic.into())
            | when(self.durable, F::Durable.into())
            | when(self.shared, F::Shared.into())
            | when(self.needs_client_id(), F::ClientId.into())
            | when(self.listens, F::Listener.into())
            | when(self.non_persistent, F::NonPersistent.into())
            | when(self.size >= 10_000, F::LargeBody.into())
            | when(self.late && traffic > 100, F::Backlog | F::DeepBacklog)
            | when(self.undos > 0, undo | when(receives, F::Redelivery.into()))
            | when(self.reopens > 0, F::ConsumerClosed.into())
            | when(receives && others().any(is_rival), F::RivalConsumers.into())
            | when(!receives && others().any(Self::is_sender), F::ParallelSenders.into())
            | when(others().any(|it| it.connection == self.connection), F::ParallelSessions.into())
            | when(traffic >= 1000, F::OldSession.into())
            | when(self.settles() && traffic.min(self.batch.into()) >= 100, F::LargeBatch.into())
    }
}

impl Load {
    pub fn new(scripts: Vec<Script>, failure: Option<Failure>) -> Self {
        Self { failure, scripts }
    }

    fn sent_to(&self, destination: Destination) -> u64 {
        let senders = self.scripts.iter().filter(|it| it.destination == destination);
        senders.map(|it| u64::from(it.sends)).sum()
    }

    /// Whether it can be run, and is within the limits.
    pub fn check(&self) -> Result<(), BadLoad> {
        let total =
            |of: &dyn Fn(&Script) -> u64| self.scripts.iter().map(of).fold(0, u64::saturating_add);
        let limits = [
            (self.scripts.len() as u64, MOST_SCRIPTS as u64, "scripts"),
            (total(&|it| it.traffic(self)), MOST_TRAFFIC, "sends and receives"),
            (
                total(&|it| u64::from(it.sends) * u64::from(it.size)),
                MOST_BYTES,
                "characters in its bodies",
            ),
            (total(&|it| it.reopens.into()), MOST_REOPENS, "reopens"),
        ];
        if let Some((_, most, what)) = limits.iter().find(|(count, most, _)| count > most) {
            return Err(BadLoad(format!("a load has at most {most} {what}")));
        }
        if !self.scripts.iter().any(Script::is_sender) {
            return Err(BadLoad("a load needs a script with `sends`".into()));
        }
        let mut faults = (1..).zip(&self.scripts).filter_map(|(n, it)| Some((n, it.fault(self)?)));
        faults.next().map_or(Ok(()), |(n, fault)| Err(BadLoad(format!("script {n}: {fault}"))))
    }

    pub fn features(&self) -> Features {
        let failure = match self.failure {
            Some(Failure::Cut) => F::Cut.into(),
            Some(Failure::Crash) => F::Crash.into(),
            None => Features::empty(),
        };
        self.scripts.iter().map(|it| it.features(self)).collect::<Features>() | failure | F::Load
    }

    /// The connection that is to be cut.
    pub fn fragile(&self) -> Option<ConnectionId> {
        Some(self.scripts.first()?.connection).filter(|_| self.failure == Some(Failure::Cut))
    }

    /// The call that makes its failure.
    pub fn failing_call(&self) -> Option<Call> {
        Some(match self.failure? {
            Failure::Cut => Call::Cut { connection: self.fragile()?, before_reply: false },
            Failure::Crash => Call::Crash {},
        })
    }
}
