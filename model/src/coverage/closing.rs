//! Closes, cuts and crashes.
//!
//! A close with nothing at stake has no feature. It leaves one on what the object used, for the
//! next call that uses the same.

use super::observer::{Observer, Source, Work};
use super::settlement::is_automatic;
use super::{Feature as F, Features, when};
use crate::vocabulary::*;

/// Browsers count as consumers.
pub(super) fn closing(object: Object) -> F {
    match object.kind() {
        ObjectKind::Connection => F::ConnectionClosed,
        ObjectKind::Session => F::SessionClosed,
        ObjectKind::Producer => F::ProducerClosed,
        ObjectKind::Consumer | ObjectKind::Browser => F::ConsumerClosed,
    }
}

/// Of a call on a connection that has failed.
pub(super) fn after_failure(call: &Call) -> Features {
    F::CallAfterFailure
        | match call {
            Call::Send(_) => F::SendAfterFailure.into(),
            Call::Receive { .. } | Call::ReceiveNoWait { .. } | Call::ReceiveForEver { .. } => {
                F::ReceiveAfterFailure.into()
            }
            Call::Commit { .. } | Call::Acknowledge { .. } | Call::Xa { .. } => {
                F::SettleAfterFailure.into()
            }
            Call::Cut { .. } | Call::Silence { .. } => F::SecondFailure.into(),
            _ => Features::empty(),
        }
}

impl Observer {
    pub(super) fn of_close(&self, object: Object) -> Features {
        if self.is_closed(object) {
            let parent_closed = match object {
                Object::Connection(_) => false,
                Object::Session(_) => self.closed_by(object) == F::ConnectionClosed,
                _ => self.session(object).is_some_and(|it| it.closed),
            };
            return when(parent_closed, self.closed_by(object))
                | match object.kind() {
                    ObjectKind::Connection => F::ConnectionClosedTwice,
                    ObjectKind::Session => F::SessionClosedTwice,
                    _ => F::ChildClosedTwice,
                };
        }
        // A failure has already taken all that was at stake.
        if self.connection(object).is_some_and(|it| it.broken) {
            return Features::empty();
        }
        let at_stake = if let Object::Consumer(consumer) = object {
            let by_hand = self.session(object).filter(|it| !is_automatic(it.mode));
            let unheard = by_hand.and_then(|_| self.unheard_receipt(self.session_id(object)?));
            let branches = self.branches.values().filter(|it| !it.complete).map(|it| &it.work);
            let work = by_hand.map(|it| &it.work).into_iter().chain(branches);
            let mut receipts = work.flat_map(|it| &it.receipts).chain(&unheard);
            when(receipts.any(|it| it.0 == consumer), F::ConsumerClosedWithReceipts)
        } else {
            let sessions = self.sessions.iter().filter(|it| self.is_under(*it.0, object));
            let mut branches = self.branches.values().filter(|it| !it.complete);
            // A listener's message is acknowledged before such a session closes.
            let work = sessions.filter(|(_, it)| !is_automatic(it.mode)).map(|(&id, it)| {
                let mut work = it.work.clone();
                work.receipts.extend(self.unheard_receipt(id));
                when(!work.sends.is_empty(), it.traits | F::ClosedWithSends)
                    | when(!work.receipts.is_empty(), it.traits | F::ClosedWithReceipts)
                    | self.of_giving_back(&work)
            });
            work.collect::<Features>()
                | when(branches.any(|it| self.is_under(it.session, object)), F::ClosedWithBranch)
        };
        when(!at_stake.is_empty(), at_stake | closing(object))
    }

    /// The outermost close that ended the object.
    fn closed_by(&self, object: Object) -> F {
        // To a program, a context and its connection are one thing.
        if self.connection(object).is_some_and(|it| it.closed && it.api != Api::Simplified) {
            F::ConnectionClosed
        } else if self.session(object).is_none_or(|it| it.closed) {
            F::SessionClosed
        } else {
            closing(object)
        }
    }

    pub(super) fn of_use_after_close(&self, object: Object, call: &Call) -> Features {
        let session_closed = self.session(object).is_some_and(|it| it.closed);
        let close = self.closed_by(object);
        close
            | F::CallAfterClose
            | match (call, close) {
                (Call::Acknowledge { .. }, _) => when(session_closed, F::AcknowledgeAfterClose),
                (Call::Read { .. } | Call::Overwrite { .. }, _) => {
                    when(session_closed, F::ReadAfterClose)
                }
                (_, F::ConnectionClosed) => F::CallOnClosedConnection.into(),
                (_, F::SessionClosed) => F::CallOnClosedSession.into(),
                (_, F::ProducerClosed) => F::CallOnClosedProducer.into(),
                _ => F::CallOnClosedConsumer.into(),
            }
    }

    /// A close on another thread may have ended before a message is read, though nobody has seen it.
    pub(super) fn of_use_during_close(&self, object: Object, call: &Call) -> Features {
        let is_read = matches!(call, Call::Read { .. } | Call::Overwrite { .. });
        let is_idle = self.session(object).is_some_and(|it| it.listening.is_none());
        let Some(session) = self.session_id(object).filter(|_| is_read && is_idle) else {
            return Features::empty();
        };
        let of_task = |task: &Call| match *task {
            Call::Close { object } if self.is_under(session, object) => {
                closing(object) | F::CallAfterClose | F::ReadAfterClose
            }
            _ => Features::empty(),
        };
        self.tasks.values().map(of_task).collect()
    }

    /// Of a cut of this connection, or of a crash.
    pub(super) fn of_failure(&self, cut: Option<ConnectionId>) -> Features {
        let is_hit = |session| cut.is_none_or(|it| self.is_under(session, it.into()));
        let work = self.sessions.iter().filter(|it| is_hit(*it.0)).map(|(&id, it)| {
            let (Work { sends, receipts }, unheard) = (&it.work, self.unheard_receipt(id));
            let has_receipts = !receipts.is_empty() || unheard.is_some();
            let is_entered =
                unheard.is_some_and(|it| self.traits(it.0.into()).contains(F::Listener));
            when(!sends.is_empty(), it.traits | F::FailureWithSends)
                | when(has_receipts, it.traits | F::FailureWithReceipts | F::Redelivery)
                | when(it.listening.is_some() || is_entered, F::Listener | F::FailureDuringListener)
        });
        let mut prepared = self.branches.values().filter(|it| it.prepared && !it.complete);
        let mut pending = self.tasks.values().filter_map(|it| self.session_id(it.subject()?));
        let mut open = self.connections.values().filter(|it| !it.closed && cut.is_none());
        work.collect::<Features>()
            | when(pending.any(is_hit), F::BlockingReceive | F::FailureDuringReceive)
            | when(open.any(|it| it.broken), F::SecondFailure)
            | when(prepared.any(|it| is_hit(it.session)), F::FailureWithPreparedBranch)
    }

    pub(super) fn close(&mut self, object: Object) {
        if self.is_closed(object) {
            return;
        }
        let mark = closing(object).into();
        self.end_children(object, mark);
        match object {
            Object::Connection(id) => {
                self.connections.entry(id).and_modify(|it| it.closed = true);
            }
            Object::Session(_) => {
                let connection = self.connection_id(object);
                let is_last = !self
                    .sessions
                    .values()
                    .any(|it| Some(it.connection) == connection && !it.closed);
                if let Some(connection) = connection.and_then(|it| self.connections.get_mut(&it)) {
                    connection.history |= mark;
                    connection.closed |= is_last && connection.api == Api::Simplified;
                }
            }
            _ => {
                let session = self.session_id(object);
                if let Some(session) = session.and_then(|it| self.sessions.get_mut(&it)) {
                    session.history |= mark;
                }
            }
        }
    }

    fn end_children(&mut self, parent: Object, mark: Features) {
        for id in self.children(self.sessions.keys(), parent) {
            self.roll_back(id);
            self.sessions.entry(id).and_modify(|it| it.closed = true);
        }
        for id in self.children(self.producers.keys(), parent) {
            self.producers.entry(id).and_modify(|it| it.closed = true);
        }
        for id in self.children(self.readers.keys(), parent) {
            let Some(reader) = self.readers.get_mut(&id) else { continue };
            let (source, was_closed) = (reader.source, std::mem::replace(&mut reader.closed, true));
            if was_closed && reader.last.is_none() {
                continue;
            }
            let lasts = matches!(source, Source::Queue(_) | Source::Named { durable: true, .. })
                || self.consumers_of(source).next().is_some();
            let store = self.stores.entry(source).or_default();
            store.history |= mark;
            if !lasts {
                store.ended = true;
                store.waiting.clear();
            }
        }
    }

    pub(super) fn fail(&mut self, cut: Option<ConnectionId>) {
        let is_hit = |id: &ConnectionId| cut.is_none_or(|it| it == *id);
        for id in self.connections.keys().copied().filter(is_hit).collect::<Vec<_>>() {
            self.connections.entry(id).and_modify(|it| it.broken = true);
        }
    }

    fn children<'a, T: Copy + Into<Object> + 'a>(
        &self,
        all: impl Iterator<Item = &'a T>,
        parent: Object,
    ) -> Vec<T> {
        all.copied().filter(|it| self.is_under(*it, parent)).collect()
    }
}
