//! Cut connections and crashed brokers (sections 6.1.7, 6.2.11, 6.2.12 and 9.1).
//!
//! A broken connection takes at most one call that may have got through, and then its close. What
//! the failure did to its sessions is applied at that close.

use super::provenance::{Aside, Deed, Ground, when};
use super::state::{Closure, Fate};
use super::store::{MessageCopy, Presence, StoreId};
use super::{Allowed, Breach, State, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Failure {
    Cut,
    Crash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Breakage {
    pub failure: Failure,
    /// Its one further call has been made.
    pub tried: bool,
    threw: bool,
    /// Its close failed too, so its client may take it for open.
    pub close_threw: bool,
    notified: bool,
    /// Its socket has been reset, and no notice came within the deadline.
    unannounced: bool,
    /// The reset waits for its next request.
    pending: bool,
    deed: Aside<Deed>,
}

impl State {
    /// The connections that a failure broke, and that are still to be closed.
    pub fn broken(&self) -> impl Iterator<Item = ConnectionId> {
        self.connections
            .iter()
            .filter(|(_, it)| it.broken.is_some() && it.closed.is_none())
            .map(|(&id, _)| id)
    }

    /// The step by which every connection that this failure broke was closed.
    pub(super) fn reopened_after(&self, failure: Deed) -> usize {
        let broken = self
            .connections
            .values()
            .filter(|it| it.broken.is_some_and(|it| it.deed.at.step == failure.at.step));
        broken.filter_map(|it| Some(it.closed?.event.at.step)).max().unwrap_or(failure.at.step)
    }

    /// Marks a store whose delivery a failure interrupted.
    fn touch(&mut self, id: StoreId, deed: Deed, failure: Failure) {
        let Some(store) = self.stores.get_mut(&id) else { return };
        (store.past.failure, store.past.disturbed) = (Some((deed, failure)), true);
        let persistent = |message: &MessageId| self.messages[*message].persistent;
        let repeats = store
            .past
            .settled
            .iter()
            .map(|(message, _)| if persistent(message) { FAULT_001 } else { FAULT_002 });
        store.forbid(repeats.collect(), deed.at);
        for copy in &mut store.waiting {
            copy.story.last_count = None;
            if !persistent(&copy.message) || copy.story.optional {
                (copy.presence, copy.if_confirmed) = (Presence::Maybe, None);
            }
        }
    }
}

impl Turn<'_> {
    fn break_connection(&mut self, id: ConnectionId, failure: Failure, did: &'static str) {
        let pending = matches!(self.call, Call::Cut { before_reply: true, .. });
        let deed = Aside(self.now().did(did));
        let breakage = Breakage {
            failure,
            tried: false,
            threw: false,
            close_threw: false,
            notified: false,
            unannounced: false,
            pending,
            deed,
        };
        self.state[id].broken = Some(breakage);
    }

    pub(super) fn cut(&mut self, id: ConnectionId) {
        self.break_connection(id, Failure::Cut, "cut a connection, which must not cost or repeat");
    }

    pub(super) fn crash(&mut self) {
        let did = "crashed the broker, which must not cost or repeat";
        for id in
            self.state.connections().filter(|&id| !self.state.is_closed(id)).collect::<Vec<_>>()
        {
            self.break_connection(id, Failure::Crash, did);
        }
        self.lose_unprepared_branches();
        let deed = self.now().did(did);
        for id in self.state.stores.keys().copied().collect::<Vec<_>>() {
            self.state.touch(id, deed, Failure::Crash);
            let durable = when(matches!(id, StoreId::Durable(_)), FAULT_003);
            for copy in
                self.state[id].waiting.iter_mut().filter(|copy| copy.presence > Presence::Maybe)
            {
                let kept = copy.story.promise.circumstances & (ASYNC_001 | XA_004);
                copy.story.promise = Ground::new(deed, FAULT_001).amid(kept | durable);
            }
        }
        for message in self.state.messages.values_mut() {
            message.in_doubt |= !message.persistent && message.fate == Fate::Uncommitted;
        }
    }

    pub(super) fn use_broken(&mut self, id: ConnectionId) {
        let Some(breakage) = self.state[id].broken else { return };
        let threw = self.thrown().is_some();
        match *self.call {
            Call::Close { .. } => {
                self.state[id].broken = Some(Breakage { close_threw: threw, ..breakage });
                return self.close_broken(id, breakage);
            }
            Call::Send(ref sending) => self.send_in_doubt(sending, *breakage.deed),
            Call::Commit { session } => self.commit_in_doubt(session),
            Call::Acknowledge { consumer, .. } if threw => {
                self.acknowledge_in_doubt(self.state[consumer].session)
            }
            Call::Acknowledge { consumer, .. } => self.acknowledge(consumer),
            _ => {}
        }
        self.state[id].broken = Some(Breakage { tried: true, threw, ..breakage });
        // The provider neither repaired the connection nor said that it was broken.
        if breakage.unannounced && !breakage.notified && threw {
            let symptom = Symptom::NoNotice;
            let breach = Breach::new(FAULT_009, symptom, Allowed::NoticeWithin(self.deadline()));
            self.report(
                breach.because(breakage.deed.at.did("cut"), id).assuming(Assumption::LossDeadline),
            );
        }
    }

    fn send_in_doubt(&mut self, sending: &Sending, cut: Deed) {
        let id = sending.message;
        self.record_send(sending);
        if self.thrown().is_some() {
            let shown = when(self.state[id].asynchronous, ASYNC_002);
            *self.state.no_event_shows |= shown;
            self.state[id].in_doubt = true;
            return self.dispatch(id);
        }
        self.accept_send(sending);
        for (_, store) in self.state.stores.iter_mut() {
            if let Some(copy) = store.waiting.back_mut().filter(|copy| copy.message == id) {
                copy.story.promise = Ground::new(cut, FAULT_001);
            }
        }
    }

    /// Each receipt may have been acknowledged or not (L-35).
    fn acknowledge_in_doubt(&mut self, session: SessionId) {
        let held = self.state.held_by(session);
        self.undo_receipts(
            session,
            Ground::new(self.now().did("failed to acknowledge"), FAULT_001),
            true,
        );
        self.state.excuse(held);
    }

    fn close_broken(&mut self, id: ConnectionId, Breakage { failure, deed, .. }: Breakage) {
        let cause = *deed;
        let of_connection = |session: SessionId| self.state[session].connection == id;
        let read =
            self.state.consumers.values().filter(|it| of_connection(it.session)).map(|it| it.store);
        // A NON_PERSISTENT message may not have got through before the cut.
        let sent = self.state.messages.values().filter(|it| of_connection(it.session));
        let written: Vec<_> = sent.filter_map(|it| it.destination).collect();
        let written =
            self.state.stores.iter().filter(|(_, it)| written.contains(&it.destination()));
        let touched: Vec<StoreId> = read.chain(written.map(|(&id, _)| id)).collect();

        for session in self.state.open_sessions_of(id) {
            self.repeat_last_consumed(session, cause);
            if self.state[id].api != Api::Xa {
                self.undo_receipts(session, Ground::new(cause, FAULT_001).also(SESS_006), true);
            }
        }
        for store in touched {
            self.state.touch(store, cause, failure);
        }
        self.end_connection(id, Closure { of: id.into(), event: Aside(self.now().did("closed")) });
    }

    fn repeat_last_consumed(&mut self, session: SessionId, failure: Deed) {
        let Some((store, message)) = self.state[session].last_consumed else { return };
        // A subscription that was replaced since has forgotten it.
        let Some(store) = self.state.stores.get_mut(&store) else { return };
        let Some(&(_, ground)) = store.past.settled.iter().rfind(|(it, _)| *it == message) else {
            return;
        };
        let mut copy = MessageCopy::new(message, Presence::Maybe, Ground::new(failure, FAULT_001));
        (copy.seen, copy.story.last_delivery) = (true, Some(ground.event.at.did("delivered")));
        store.waiting.push_front(copy);
    }

    pub(super) fn notify(&mut self, id: ConnectionId, overlapping: bool, also_thrown: bool) {
        let Some(breakage) = &mut self.state[id].broken else { return };
        let before = *breakage;
        breakage.notified = true;
        let cause = before.deed.at.did("broke");
        if overlapping {
            let symptom = Symptom::NoticesOverlapped;
            self.report(
                Breach::new(FAULT_011, symptom, Allowed::OneNoticeAtATime).because(cause, id),
            );
        }
        if also_thrown {
            let symptom = Symptom::NoticeAlsoThrown;
            self.report(
                Breach::new(FAULT_010, symptom, Allowed::NoticeOrException).because(cause, id),
            );
        }
        self.exercise(when(!before.tried, FAULT_009) | when(before.threw, FAULT_010) | FAULT_011);
    }

    pub(super) fn note_unannounced_failure(&mut self, wait: u64) {
        let long = self.is_final(wait);
        for breakage in self.state.connections.iter_mut().filter_map(|(_, it)| it.broken.as_mut()) {
            breakage.unannounced |= long && !breakage.pending && !breakage.notified;
            if breakage.threw {
                self.ruling.exercised |= FAULT_010;
            }
        }
    }
}
