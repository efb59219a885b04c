//! The state as people are shown it. Its size grows with the open objects, not with the backlog.

use crate::spec::state::*;
use crate::vocabulary::*;
use jms_specs::Level;
use serde::Serialize;
use serde_with::{SerializeDisplay, apply};
use std::fmt;

/// Of a longer list, only this many of the oldest and of the newest messages are named.
const OLDEST_NAMED: usize = 8;
const NEWEST_NAMED: usize = 2;

/// What is open, waiting, unsettled or pending at one moment.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// In order of their keys.
    parts: Vec<(Key, Part)>,
}

/// A part of the state as it now is, or with no `part` its end.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    key: Key,
    #[serde(skip_serializing_if = "is_default")]
    part: Option<Part>,
}

/// A message that left a session for its destination with no send: a commit released it, or its
/// delivery was undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handover {
    pub message: MessageId,
    pub session: SessionId,
    pub destination: Destination,
    pub undone: bool,
    /// The session had further messages, which the snapshot does not name.
    pub among_others: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay)]
enum Key {
    Object(Object),
    Store(StoreId),
    Branch(BranchId),
    Task(TaskId),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object(id) => id.fmt(f),
            Self::Store(StoreId::Queue(id)) => id.fmt(f),
            Self::Store(StoreId::NonDurable(maker)) => write!(f, "subscription of {maker}"),
            Self::Store(StoreId::Durable((None, name))) => name.fmt(f),
            Self::Store(StoreId::Durable((Some(client), name))) => write!(f, "{name} of {client}"),
            Self::Branch(id) => id.fmt(f),
            Self::Task(id) => id.fmt(f),
        }
    }
}

#[apply(
    Option => #[serde(skip_serializing_if = "is_default")],
    bool => #[serde(skip_serializing_if = "is_default")],
    Messages => #[serde(skip_serializing_if = "is_default")],
)]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Part {
    Connection {
        started: bool,
        client_id: Option<ClientId>,
        broken: Option<&'static str>,
    },
    Session {
        connection: ConnectionId,
        mode: SessionMode,
        /// It is still listed because its listener runs, or an XA branch has its work.
        closed: bool,
        /// Neither acknowledged nor committed.
        received: Messages,
        /// Not committed.
        sent: Messages,
        /// Sent asynchronously, with no callback yet.
        incomplete: Messages,
        /// The consumer whose listener is running, or the producer whose callback.
        held: Option<Object>,
    },
    Consumer {
        session: SessionId,
        reads: Key,
        selector: Option<String>,
        listening: bool,
    },
    Store {
        destination: Destination,
        durable: bool,
        shared: Option<SubscriptionName>,
        selector: Option<String>,
        no_local: bool,
        waiting: Messages,
        /// How many of them need not arrive.
        unsure: usize,
    },
    Branch {
        session: SessionId,
        phase: &'static str,
    },
    Task {
        call: String,
        /// The session or connection that it was made on.
        on: Option<Object>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct Messages {
    count: usize,
    oldest: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    newest: Vec<Entry>,
}

impl Messages {
    fn new(count: usize, entry: impl Fn(usize) -> Entry) -> Self {
        let named = if count > OLDEST_NAMED + NEWEST_NAMED { OLDEST_NAMED } else { count };
        let newest = count.saturating_sub(NEWEST_NAMED).max(named)..count;
        Self {
            count,
            oldest: (0..named).map(&entry).collect(),
            newest: newest.map(entry).collect(),
        }
    }

    fn named(&self) -> impl Iterator<Item = &Entry> {
        self.oldest.iter().chain(&self.newest)
    }
}

#[apply(
    Option => #[serde(skip_serializing_if = "is_default")],
    bool => #[serde(skip_serializing_if = "is_default")],
)]
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Entry {
    id: MessageId,
    /// `should` or `may`, for a waiting message that need not arrive.
    arrives: Option<&'static str>,
    /// It is waiting again after a delivery.
    seen: bool,
    non_persistent: bool,
    expires: bool,
    delayed: bool,
    branch: Option<BranchId>,
    /// Where a session received it from.
    #[serde(skip)]
    source: Option<StoreId>,
}

impl Snapshot {
    /// What turns the earlier snapshot into this one.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut old = earlier.parts.iter().peekable();
        let ended = |&(key, _): &(Key, Part)| Change { key, part: None };
        for (key, part) in &self.parts {
            changes.extend(std::iter::from_fn(|| old.next_if(|it| it.0 < *key)).map(ended));
            if old.next_if(|it| it.0 == *key).is_none_or(|it| it.1 != *part) {
                changes.push(Change { key: *key, part: Some(part.clone()) });
            }
        }
        changes.extend(old.map(ended));
        changes
    }
}

impl State {
    pub fn snapshot(&self) -> Snapshot {
        let mut parts = Vec::new();
        for (&id, it) in self.connections.iter().filter(|(_, it)| it.closed().is_none()) {
            let broken = it.broken.map(|it| match it.failure {
                Failure::Cut => "cut",
                Failure::Crash => "crash",
            });
            let (started, client_id) = (it.is_started(), self.client_id(id));
            parts.push((Key::Object(id.into()), Part::Connection { started, client_id, broken }));
        }
        for (&id, it) in self.sessions.iter() {
            if it.closed.is_none() || it.holding.is_some() || self.has_work(id) {
                parts.push((Key::Object(id.into()), self.session_part(it)));
            }
        }
        for (&id, it) in self.consumers.iter().filter(|(_, it)| it.closed.is_none()) {
            let part = Part::Consumer {
                session: it.session,
                reads: Key::Store(it.store),
                selector: it.filter.as_ref().map(|filter| quoted(&filter.text)),
                listening: it.listening,
            };
            parts.push((Key::Object(id.into()), part));
        }
        for (&id, it) in self.stores.iter().filter(|(_, it)| !self.is_deleted(it.destination())) {
            parts.push((Key::Store(id), self.store_part(id, it)));
        }
        for (id, session, phase) in self.branches() {
            let phase = match phase {
                Phase::Active => "active",
                Phase::Suspended => "suspended",
                Phase::Ended => "ended",
                Phase::Prepared => "prepared",
                Phase::Finished => continue,
            };
            parts.push((Key::Branch(id), Part::Branch { session, phase }));
        }
        for (&id, it) in self.tasks.iter() {
            let on = it.call.subject().map(|it| self.session_of(it).map_or(it, Object::from));
            parts.push((Key::Task(id), Part::Task { call: it.call.to_string(), on }));
        }
        Snapshot { parts }
    }

    /// What has become of the unsettled messages that the earlier snapshot names.
    pub fn handovers_since(&self, earlier: &Snapshot) -> Vec<Handover> {
        let mut handovers = Vec::new();
        for (key, part) in &earlier.parts {
            let (&Key::Object(Object::Session(session)), Part::Session { received, sent, .. }) =
                (key, part)
            else {
                continue;
            };
            let mut note = |list: &Messages, undone, moved: &dyn Fn(&Entry) -> bool| {
                let among_others = list.count > list.named().count();
                handovers.extend(list.named().filter(|it| moved(it)).filter_map(|it| {
                    let (message, destination) = (it.id, self[it.id].destination?);
                    Some(Handover { message, session, destination, undone, among_others })
                }));
            };
            note(sent, false, &|it| matches!(self[it.id].fate, Fate::Released(_)));
            if self[session].in_hand.len() < received.count {
                note(received, true, &|it| {
                    let is_back =
                        |copy: &MessageCopy| copy.message == it.id && copy.lazy_in.is_none();
                    let store = it.source.and_then(|id| self.stores.get(&id));
                    store.is_some_and(|store| store.waiting.iter().any(is_back))
                });
            }
        }
        handovers
    }

    fn entry(&self, id: MessageId) -> Entry {
        let settings = self[id].settings();
        Entry {
            id,
            arrives: None,
            seen: false,
            non_persistent: settings.non_persistent,
            expires: settings.time_to_live > 0,
            delayed: settings.delivery_delay > 0,
            branch: None,
            source: None,
        }
    }

    fn session_part(&self, it: &Session) -> Part {
        let received = |index: usize| {
            let receipt = &it.in_hand[index];
            let (branch, source) = (receipt.branch, Some(receipt.store));
            Entry { branch, source, ..self.entry(receipt.copy.message) }
        };
        let sent = |index: usize| {
            let send = &it.uncommitted[index];
            Entry { branch: send.branch, ..self.entry(send.message) }
        };
        Part::Session {
            connection: it.connection,
            mode: it.mode,
            closed: it.closed.is_some(),
            received: Messages::new(it.in_hand.len(), received),
            sent: Messages::new(it.uncommitted.len(), sent),
            incomplete: Messages::new(it.outstanding.len(), |at| self.entry(it.outstanding[at].0)),
            held: it.holding.map(|holding| holding.of),
        }
    }

    fn store_part(&self, id: StoreId, it: &Store) -> Part {
        let waiting = |index: usize| {
            let copy = &it.waiting[index];
            let arrives = match copy.stage() {
                Stage::Due(Level::Must) => None,
                Stage::Due(_) => Some("should"),
                _ => Some("may"),
            };
            Entry { arrives, seen: copy.seen, ..self.entry(copy.message) }
        };
        Part::Store {
            destination: it.destination(),
            durable: matches!(id, StoreId::Durable(_)),
            shared: it.definition.shared.map(|(_, name)| name),
            selector: it.definition.filter.as_ref().map(|filter| quoted(&filter.text)),
            no_local: it.definition.no_local,
            waiting: Messages::new(it.waiting.len(), waiting),
            unsure: it.waiting.iter().filter(|copy| !copy.must_arrive()).count(),
        }
    }
}

/// As a call shows it, and so of a bounded length.
fn quoted(selector: &str) -> String {
    Value::string(selector).shown().trim_start_matches("string:").to_owned()
}
