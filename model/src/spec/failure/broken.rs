//! Cut connections and crashed brokers (sections 6.1.7, 6.2.11, 6.2.12 and 9.1).
//!
//! A broken connection takes at most one call that may have got through, and then its close. What
//! the failure did to its sessions is applied at that close.

use super::*;

impl Turn<'_> {
    pub fn cut(&mut self, id: ConnectionId, before_reply: bool) {
        self.break_connection(id, Failure::Cut, before_reply);
    }

    fn break_connection(&mut self, id: ConnectionId, failure: Failure, pending: bool) {
        self.state[id].broken = Some(Breakage {
            failure,
            pending,
            tried: false,
            threw: false,
            close_threw: false,
            notified: false,
            unannounced: false,
        });
        self.tell(Effect::Broken(id));
    }

    pub fn crash(&mut self) {
        let open = self.state.connections.iter().filter(|(_, it)| it.closed().is_none());
        for id in open.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.break_connection(id, Failure::Crash, false);
        }
        self.lose_unprepared_branches();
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

    /// A failure of the connection, or else a crash, may cost the store what it need not keep.
    fn interrupt(&mut self, id: StoreId, by: Option<ConnectionId>) {
        let failure =
            by.and_then(|it| self.state[it].broken).map_or(Failure::Crash, |it| it.failure);
        let State { stores, messages, .. } = &mut *self.state;
        let Some(store) = stores.get_mut(&id) else { return };
        (store.failure, store.prefetch_undone) = (Some(failure), true);
        store.waiting.iter_mut().for_each(|copy| copy.last_count = None);
        store.make_optional(|copy| copy.optional || !messages[copy.message].persistent);
        self.tell(Effect::Interrupted(id, by));
    }

    pub fn use_broken(&mut self, id: ConnectionId, breakage: Breakage) {
        let threw = self.thrown().is_some();
        match *self.call {
            Call::Close { .. } => {
                self.state[id].broken = Some(Breakage { close_threw: threw, ..breakage });
                return self.close_broken(id);
            }
            Call::Send(ref sending) if threw => self.send_in_doubt(sending),
            Call::Send(ref sending) => self.send_despite_failure(sending),
            Call::Commit { session } => self.commit_despite_failure(session),
            // Each receipt may have been acknowledged or not (L-35).
            Call::Acknowledge { consumer, .. } if threw => {
                let session = self.state[consumer].session;
                let held = self.state.held_by(session);
                self.give_back(session, FAULT_001, true);
                self.state.change(&held, Transition::MakeOptional);
            }
            Call::Acknowledge { consumer, .. } => self.acknowledge(self.state[consumer].session),
            _ => {}
        }
        self.state[id].broken = Some(Breakage { tried: true, threw, ..breakage });
        // The provider neither repaired the connection nor said that it was broken.
        if breakage.unannounced && !breakage.notified && threw {
            let allowed = Allowed::NoticeWithin(self.deadline());
            self.report(Deviation::new(FAULT_009, Symptom::NoNotice, allowed));
        }
    }

    /// A send that returns has had its whole effect.
    fn send_despite_failure(&mut self, sending: &Sending) {
        self.record_send(sending);
        self.accept_send(sending);
        let last = self.state.stores.iter_mut().filter_map(|(_, store)| store.waiting.back_mut());
        last.filter(|copy| copy.message == sending.message).for_each(|copy| copy.rule = FAULT_001);
    }

    fn close_broken(&mut self, id: ConnectionId) {
        let of_connection = |session: SessionId| self.state[session].connection == id;
        let read =
            self.state.consumers.values().filter(|it| of_connection(it.session)).map(|it| it.store);
        // A NON_PERSISTENT message may not have got through before the cut.
        let sent = self.state.messages.values().filter(|it| of_connection(it.session));
        let written = sent.filter_map(|it| it.destination).flat_map(|it| self.state.stores_on(it));
        let touched: std::collections::BTreeSet<StoreId> = read.chain(written).collect();

        for session in self.state.open_sessions_of(id) {
            self.repeat_last_consumed(session);
            if self.state[id].api != Api::Xa {
                self.give_back(session, FAULT_001, true);
            }
        }
        for store in touched {
            self.interrupt(store, Some(id));
        }
        self.end_connection(id);
    }

    /// The last message of an AUTO session may come once more (FAULT-005).
    fn repeat_last_consumed(&mut self, session: SessionId) {
        let Some((id, message)) = self.state[session].last_consumed else { return };
        // A subscription that was replaced since has forgotten it.
        let store =
            self.state.stores.get_mut(&id).filter(|it| it.acknowledged.contains_key(&message));
        let Some(store) = store else { return };
        let mut copy = MessageCopy::new(message, May, FAULT_001, self.state.now);
        copy.seen = true;
        store.waiting.push_front(copy);
        self.tell(Effect::GivenBack((id, message), FAULT_005));
    }

    /// The `ExceptionListener` is called.
    pub fn notify(&mut self, id: ConnectionId, overlapping: bool, also_thrown: bool) {
        let Some(before) = self.state[id].broken else { return };
        self.state[id].broken = Some(Breakage { notified: true, ..before });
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
            it.unannounced |= long && !it.pending && !it.notified;
        }
    }
}
