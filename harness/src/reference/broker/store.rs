//! Messages at rest.

use super::subscription::SubscriptionId;
use jms_model::vocabulary::{MessageId, QueueId, SessionId};
use std::collections::{BTreeMap, VecDeque};

/// A message as it was sent.
#[derive(Clone, Debug)]
pub struct Message {
    pub id: MessageId,
    pub text: String,
    pub persistent: bool,
}

impl Message {
    pub fn new(id: MessageId, persistent: bool) -> Self {
        Self { id, text: id.to_string(), persistent }
    }
}

/// What a consumer reads from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Queue(QueueId),
    Subscription(SubscriptionId),
}

/// One source's copy of a message. It is in a backlog, a prefetch buffer or a session's receipts.
#[derive(Clone, Debug)]
pub struct Entry {
    pub message: Message,
    /// The order of arrival at the broker, which a returned entry takes up again.
    pub sequence: u64,
    /// The earliest time at which a consumer can have it.
    pub due: u64,
    /// How many deliveries of it were undone.
    pub undone: u32,
    pub redelivered: bool,
    /// The session that recovered it, and gets it again if it can.
    pub recovered_by: Option<SessionId>,
}

impl Entry {
    pub fn count_undone_delivery(&mut self) {
        self.undone = self.undone.saturating_add(1);
        self.redelivered = true;
    }
}

/// The entries that no consumer holds, oldest first.
pub type Backlog = VecDeque<Entry>;

#[derive(Default)]
pub struct Store {
    backlogs: BTreeMap<Source, Backlog>,
    arrivals: u64,
    last_due: u64,
}

impl Store {
    /// Gives a message its place. It is never due before an earlier one, so jitter keeps order.
    pub fn admit(&mut self, message: Message, due: u64) -> Entry {
        self.arrivals += 1;
        self.last_due = self.last_due.max(due);
        Entry {
            message,
            sequence: self.arrivals,
            due: self.last_due,
            undone: 0,
            redelivered: false,
            recovered_by: None,
        }
    }

    /// Creates the source unless it exists.
    pub fn declare(&mut self, source: Source) {
        self.backlogs.entry(source).or_default();
    }

    pub fn delete(&mut self, source: Source) {
        self.backlogs.remove(&source);
    }

    /// Absent once the source is deleted.
    pub fn backlog(&mut self, source: Source) -> Option<&mut Backlog> {
        self.backlogs.get_mut(&source)
    }

    pub fn backlogs(&mut self) -> impl Iterator<Item = (Source, &mut Backlog)> {
        self.backlogs.iter_mut().map(|(&source, backlog)| (source, backlog))
    }

    /// Files the entry in its place, or drops it if its source is gone.
    pub fn put(&mut self, source: Source, entry: Entry) {
        if let Some(backlog) = self.backlog(source) {
            let place = backlog.partition_point(|other| other.sequence <= entry.sequence);
            backlog.insert(place, entry);
        }
    }
}
