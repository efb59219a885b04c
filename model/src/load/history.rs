//! What a provider is told to do in a load, and what it records.

use super::Thread;
use crate::Step;
use crate::vocabulary::*;
use serde::{Deserialize, Serialize};

/// The longest history that is judged.
pub const MOST_CALLS: usize = 2_000_000;

/// Times are in milliseconds. If no call ends for the time of `patience`, each that is under way
/// is recorded as [`Outcome::Hung`], and the order is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "order", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Order {
    /// Starts more threads, whose objects exist.
    Start {
        threads: Vec<Thread>,
        /// The senders stop after this long, even with messages left. With `halfway`, the second
        /// half of it begins with the next order.
        time: u64,
        /// A thread goes on after a send, receive, commit or acknowledge that throws, up to 50
        /// times. Otherwise it ends, as it does after any other call that throws.
        goes_on: bool,
        /// The order lasts until half of the messages are sent, or the senders are done or blocked.
        halfway: bool,
    },
    /// Lasts until the senders are done, and no receiver has had anything for the time of `quiet`.
    /// Each that is still receiving then records its silence since the order came.
    Wait { quiet: u64, patience: u64 },
    /// Ends the threads. A listener goes on until its connection is closed.
    Stop { patience: u64 },
}

/// The answer to an order. Times are in microseconds, by a clock that all threads share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    pub began: u64,
    pub ended: u64,
    /// For each thread so far, what it has done since the last answer.
    pub records: Vec<Vec<Record>>,
}

/// One call of a thread. A receive that gives nothing is recorded only as part of a silence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub act: Act,
    /// For a receive, and for a listener's message, this is when the thread's last record ended.
    pub began: u64,
    pub ended: u64,
    /// A delivery has a `text` only if that is not as it was sent.
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Act {
    Send,
    Receive,
    /// A commit or an acknowledge.
    Settle,
    /// A rollback or a recover.
    Undo,
    /// Of the consumer.
    Close,
    Open,
}

/// A call of the harness's own, such as a cut. It came between two orders.
#[derive(Clone, Debug)]
pub(super) struct Aside {
    pub step: Step,
    pub began: u64,
    pub ended: u64,
}

/// All that was done in a load.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub(super) threads: Vec<Thread>,
    pub(super) records: Vec<Vec<Record>>,
    pub(super) asides: Vec<Aside>,
    last_answer: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the history of this load has more than {MOST_CALLS} calls")]
pub struct TooLong;

impl History {
    /// Adds the steps that were made since the last order, the next order, and its answer.
    pub fn add(
        &mut self,
        steps: &[Step],
        order: &Order,
        progress: Progress,
    ) -> Result<(), TooLong> {
        if self.calls() + progress.records.iter().map(Vec::len).sum::<usize>() > MOST_CALLS {
            return Err(TooLong);
        }
        // A thread's first call may begin with the order, and comes after these all the same.
        let (began, ended) =
            (self.last_answer, progress.began.saturating_sub(1).max(self.last_answer));
        self.asides.extend(steps.iter().map(|step| Aside { step: step.clone(), began, ended }));
        if let Order::Start { threads, .. } = order {
            self.threads.extend_from_slice(threads);
            self.records.resize_with(self.threads.len(), Vec::new);
        }
        for (own, more) in self.records.iter_mut().zip(progress.records) {
            if own.is_empty() { *own = more } else { own.extend(more) }
        }
        self.last_answer = progress.ended;
        Ok(())
    }

    pub fn threads(&self) -> &[Thread] {
        &self.threads
    }

    /// How many calls its threads have made.
    pub fn calls(&self) -> usize {
        self.records.iter().map(Vec::len).sum()
    }

    /// The first call that never returned.
    pub fn hung(&self) -> Option<Act> {
        let last = self.records.iter().filter_map(|it| it.last());
        last.filter(|it| it.outcome == Outcome::Hung).map(|it| it.act).next()
    }
}
