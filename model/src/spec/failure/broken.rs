//! Cut connections and crashed brokers (sections 6.1.7, 6.2.11, 6.2.12 and 9.1).
//!
//! JMS defines no failover, but its guarantees do not pause for one (L-57).
//!
//! | On a connection that has failed | Its effect |
//! |---|---|
//! | A call that returns | All of it. A commit covers the work from before the failure too |
//! | A commit that throws `TransactionRolledBackException` | None |
//! | Any other call that throws | In doubt, and the failure counts as reported |
//!
//! Until the failure is reported, a connection whose client reconnects goes on delivering. Any
//! other takes at most one call that may have got through, and then its close.

use super::*;
use std::collections::BTreeSet;

impl Turn<'_> {
    /// If the reset is `pending`, a call may still get through.
    pub fn cut(&mut self, id: ConnectionId, pending: bool) {
        self.break_connection(id, Failure::Cut, pending);
        self.interrupt_stores_of(id);
    }

    pub fn crash(&mut self) {
        self.lose_unprepared_branches();
        let open = self.state.connections.iter().filter(|(_, it)| it.closed().is_none());
        for id in open.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.break_connection(id, Failure::Crash, false);
        }
        for id in self.state.stores.keys().copied().collect::<Vec<_>>() {
            self.interrupt(id, None);
            // What is still due must survive.
            for copy in self.state.stores[&id].waiting.iter_mut().filter(|copy| copy.is_due()) {
                (copy.rule, copy.since) = (FAULT_001, self.state.now);
                (copy.orphaned, copy.body_refused) = (false, false);
            }
        }
        for message in self.state.messages.values_mut() {
            message.in_doubt |= !message.persistent && message.fate == Fate::Uncommitted;
        }
    }

    fn break_connection(&mut self, id: ConnectionId, failure: Failure, pending: bool) {
        let (sessions, earlier) = (self.state.open_sessions_of(id), self.state[id].broken);
        let mends = self.context.assumptions.reconnects;
        self.state[id].broken = Some(Breakage {
            failure,
            at: self.state.now,
            pending,
            mends,
            busy: sessions.iter().any(|&it| self.state.may_be_in_listener(it)),
            tried: false,
            threw: earlier.is_some_and(|it| it.threw),
            close_threw: false,
            notified: earlier.is_some_and(|it| it.notified),
            unannounced: false,
        });
        self.tell(Effect::Broken(id));
        // Otherwise nobody can tell before the close, which does the same.
        let is_seen = mends || self.state.listeners().next().is_some();
        for session in sessions {
            self.state[session].repeats += u32::from(self.state.is_automatic(session));
            self.cast_shadows(session);
            for consumer in self.state.open_consumers_of(session).into_iter().filter(|_| is_seen) {
                let store = self.state[consumer].store;
                self.state[store].undo_prefetch(self.context, true);
            }
        }
    }

    fn interrupt_stores_of(&mut self, id: ConnectionId) {
        let of_connection = |session: SessionId| self.state[session].connection == id;
        let read =
            self.state.consumers.values().filter(|it| of_connection(it.session)).map(|it| it.store);
        // A NON_PERSISTENT message may not have got through before the cut.
        let sent = self.state.messages.values().filter(|it| of_connection(it.session));
        let written = sent.filter_map(|it| it.destination).flat_map(|it| self.state.stores_on(it));
        for store in read.chain(written).collect::<BTreeSet<StoreId>>() {
            self.interrupt(store, Some(id));
        }
    }

    /// A failure of the connection, or else a crash, may cost the store what it need not keep.
    pub fn interrupt(&mut self, id: StoreId, by: Option<ConnectionId>) {
        let failure =
            by.and_then(|it| self.state[it].broken).map_or(Failure::Crash, |it| it.failure);
        let lapses = id.is_non_durable() && self.state.failures_reading(id).next().is_some();
        let State { stores, messages, .. } = &mut *self.state;
        let Some(store) = stores.get_mut(&id) else { return };
        (store.failure, store.prefetch_undone) = (Some(failure), true);
        store.waiting.iter_mut().for_each(|copy| copy.last_count = None);
        store.make_optional(|copy| lapses || copy.optional || !messages[copy.message].persistent);
        self.tell(Effect::Interrupted(id, by));
    }

    /// A call on a connection that does not mend, or one that fails on a connection that does.
    pub fn use_broken(&mut self, id: ConnectionId, breakage: Breakage) {
        let threw = self.thrown().is_some();
        let rolled_back = self.threw(TransactionRolledBackException);
        match *self.call {
            // One that throws may have left the connection to go on.
            Call::Close { object: Object::Connection(_) } if breakage.mends => {
                return self.end_trace();
            }
            Call::Close { object: Object::Connection(_) } => return self.close_broken(id),
            Call::Send(ref sending) if threw => {
                self.send_in_doubt(sending);
                // Nothing says what that exception means anywhere but from `commit`.
                self.end_trace_if(rolled_back && breakage.mends);
            }
            Call::Send(ref sending) => self.send_despite_failure(sending),
            Call::Commit { session } if self.state.has_local_transaction(session) => {
                self.commit_despite_failure(session)
            }
            Call::Acknowledge { consumer, .. } if threw => {
                let session = self.state[consumer].session;
                if self.state[session].mode == SessionMode::Client {
                    self.leave_receipts_in_doubt(session);
                }
            }
            Call::Acknowledge { consumer, .. } => self.acknowledge(self.state[consumer].session),
            // It may have acknowledged a message that it never gave.
            Call::Receive { consumer, .. }
            | Call::ReceiveNoWait { consumer }
            | Call::ReceiveForEver { consumer } => {
                let Consumer { session, store, .. } = self.state[consumer];
                let acknowledges = self.state.is_automatic(session);
                self.state[store].make_optional(|_| acknowledges);
            }
            Call::Xa { session, action, branch } => self.xa(session, action, branch),
            // Nobody can say whether the subscription exists, or what was consumed.
            Call::CreateDurable { .. }
            | Call::CreateShared { .. }
            | Call::Unsubscribe { .. }
            | Call::ReceiveBody { .. } => self.end_trace(),
            _ => return self.give_up(id, breakage),
        }
        let threw = threw && !(rolled_back && breakage.mends);
        let (tried, has_thrown) = (!breakage.mends, threw || breakage.threw);
        self.state[id].broken = Some(Breakage { tried, threw: has_thrown, ..breakage });
        // The provider neither repaired the connection nor said that it was broken.
        if breakage.unannounced && !breakage.notified && threw {
            let allowed = Allowed::NoticeWithin(self.deadline());
            self.report(Deviation::new(FAULT_009, Symptom::NoNotice, allowed));
        }
    }

    /// Each may have been acknowledged or not (L-35).
    fn leave_receipts_in_doubt(&mut self, session: SessionId) {
        let held = self.state.held_by(session);
        self.give_back(session, FAULT_001, true);
        self.state.change(&held, Transition::MakeOptional);
    }

    /// Nobody can say what the call did to the connection's objects, and a close ends them all.
    fn give_up(&mut self, id: ConnectionId, breakage: Breakage) {
        let busy = self
            .state
            .sessions_of(id)
            .any(|it| self.state[it].dedicated || self.state.listeners_of(it).next().is_some());
        self.state[id].broken =
            Some(Breakage { mends: false, busy, tried: true, threw: true, ..breakage });
        self.end_trace_if(!self.state.tasks.is_empty());
    }

    /// A send that returns has had its whole effect.
    fn send_despite_failure(&mut self, sending: &Sending) {
        self.record_send(sending);
        self.accept_send(sending);
        let last = self.state.stores.iter_mut().filter_map(|(_, store)| store.waiting.back_mut());
        last.filter(|copy| copy.message == sending.message).for_each(|copy| copy.rule = FAULT_001);
    }

    pub fn close_broken(&mut self, id: ConnectionId) {
        let threw = self.thrown().is_some();
        self.state[id].broken.iter_mut().for_each(|it| it.close_threw = threw);
        for session in self.state.open_sessions_of(id) {
            if self.state[id].api == Api::Xa {
                self.abandon_branches(session);
            } else if !self.state.is_automatic(session) {
                self.give_back(session, FAULT_001, true);
            } else if self.state[session].holding.is_some() {
                self.leave_receipts_in_doubt(session);
            }
        }
        self.interrupt_stores_of(id);
        self.end_connection(id);
    }

    /// The `ExceptionListener` is called.
    pub fn notify(&mut self, id: ConnectionId, overlapping: bool, also_thrown: bool) {
        let Some(before) = self.state[id].broken else { return };
        self.state[id].broken = Some(Breakage { notified: true, ..before });
        // For all that anyone knows the failure has lasted until now, even if a message has repeated.
        for session in self.state.open_sessions_of(id) {
            let it = &mut self.state[session];
            if !before.notified && it.mode == SessionMode::Auto && it.repeats == 0 {
                it.repeats = 1;
                self.cast_shadows(session);
            }
        }
        if overlapping {
            self.report(Deviation::new(
                FAULT_011,
                Symptom::NoticesOverlapped,
                Allowed::OneNoticeAtATime,
            ));
        }
        if also_thrown {
            self.report(Deviation::new(
                FAULT_010,
                Symptom::NoticeAlsoThrown,
                Allowed::NoticeOrException,
            ));
        }
        self.kept(when(!before.tried, FAULT_009) | when(before.threw, FAULT_010) | FAULT_011);
    }

    pub fn miss_notices(&mut self, wait: u64) {
        let long = self.is_final(wait);
        for it in self.state.connections.iter_mut().filter_map(|(_, it)| it.broken.as_mut()) {
            it.unannounced |= long && !it.pending && !it.mends && !it.notified;
        }
    }
}
