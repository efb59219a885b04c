//! Messages at rest.

use super::subscription::SubscriptionId;
use super::*;
use std::cmp::Reverse;

/// What a consumer reads from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Queue(Destination),
    Subscription(SubscriptionId),
}

/// One source's copy of a message. It is in a backlog, a prefetch buffer or a session's receipts.
#[derive(Clone, Debug, Hash)]
pub struct Entry {
    pub message: Rc<Message>,
    /// A higher rank goes first.
    pub rank: i32,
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

/// Where an entry stands in its backlog.
pub type Place = (Reverse<i32>, u64);

impl Entry {
    pub fn place(&self) -> Place {
        (Reverse(self.rank), self.sequence)
    }

    pub fn count_undone_delivery(&mut self) {
        self.undone = self.undone.saturating_add(1);
        self.redelivered = true;
    }
}

/// The entries that no consumer holds, by their places.
pub type Backlog = VecDeque<Entry>;

/// Up to this place and until this time, a backlog has nothing for a consumer: each entry is either
/// rejected by its selector or not due. Its next search starts here.
#[derive(Clone, Copy, Hash)]
pub struct Bookmark {
    pub place: Place,
    pub until: u64,
}

#[derive(Clone, Default, Hash)]
pub struct Store {
    backlogs: BTreeMap<Source, Backlog>,
    passed: BTreeMap<Source, BTreeMap<ConsumerId, Bookmark>>,
    arrivals: u64,
    last_arrival: u64,
}

impl Store {
    /// Gives a message its place. It never arrives before an earlier one, so jitter keeps order.
    pub fn admit(&mut self, rank: i32, message: Rc<Message>, arrival: u64) -> Entry {
        self.arrivals += 1;
        self.last_arrival = self.last_arrival.max(arrival);
        Entry {
            due: self.last_arrival.max(message.delivery_time()),
            message,
            rank,
            sequence: self.arrivals,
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

    /// Bookmarks go, since a message may be moved behind one.
    pub fn backlogs(&mut self) -> impl Iterator<Item = (Source, &mut Backlog)> {
        self.passed.clear();
        self.backlogs.iter_mut().map(|(&source, backlog)| (source, backlog))
    }

    pub fn waiting(&self, source: Source) -> impl Iterator<Item = &Entry> {
        self.backlogs.get(&source).into_iter().flatten()
    }

    /// The entries after the consumer's bookmark, and the time until which that holds.
    pub fn unpassed(
        &self,
        source: Source,
        consumer: ConsumerId,
        now: u64,
    ) -> (impl Iterator<Item = &Entry>, u64) {
        let mark = self.passed.get(&source).and_then(|marks| marks.get(&consumer));
        let mark = mark.filter(|mark| now < mark.until);
        let rest = self.backlogs.get(&source).into_iter().flat_map(move |backlog| {
            let start =
                mark.map_or(0, |mark| backlog.partition_point(|it| it.place() <= mark.place));
            backlog.range(start..)
        });
        (rest, mark.map_or(u64::MAX, |mark| mark.until))
    }

    pub fn pass(&mut self, source: Source, consumer: ConsumerId, mark: Bookmark) {
        self.passed.entry(source).or_default().insert(consumer, mark);
    }

    pub fn take(&mut self, source: Source, place: Place) -> Option<Entry> {
        let backlog = self.backlog(source)?;
        backlog.remove(backlog.binary_search_by_key(&place, Entry::place).ok()?)
    }

    /// Files the entry in its place, or drops it if its source is gone.
    pub fn put(&mut self, source: Source, entry: Entry) {
        let place = entry.place();
        if let Some(places) = self.passed.get_mut(&source) {
            places.retain(|_, passed| passed.place < place);
        }
        if let Some(backlog) = self.backlog(source) {
            backlog.insert(backlog.partition_point(|other| other.place() <= place), entry);
        }
    }
}
