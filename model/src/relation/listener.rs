//! Message listeners (sections 6.2.13 and 8.7).

use super::provenance::{Aside, Deed, Ground, when};
use super::state::Consumer;
use super::store::Presence;
use super::{Allowed, Breach, Certainty, State, Symptom, Turn};
use crate::vocabulary::ExceptionClass::IllegalStateException;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

/// Application code that a session has called, and that has yet to return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Holding {
    /// The consumer whose listener it is, or the producer whose callback.
    pub of: Object,
    /// It has been given this message before, so the provider may now give up (L-28).
    pub retry: bool,
    pub entered: Aside<Deed>,
}

impl State {
    pub(super) fn listeners_of(&self, session: SessionId) -> impl Iterator<Item = ConsumerId> {
        self.listeners().filter(move |&id| self[id].session == session)
    }

    /// The open consumers that have a listener.
    pub fn listeners(&self) -> impl Iterator<Item = ConsumerId> {
        self.consumers
            .iter()
            .filter(|(_, it)| it.listening && it.closed.is_none())
            .map(|(&id, _)| id)
    }

    /// Whether the call's connection has a listener that was closed or removed. If the provider has
    /// wrongly entered it again, the call may be waiting for it.
    pub fn may_meet_former_listener(&self, call: &Call) -> bool {
        let Some(connection) = call.subject().map(|it| self.root_of(it)) else { return false };
        let is_former = |it: &Consumer| {
            *it.has_listened
                && (!it.listening || it.closed.is_some())
                && self[it.session].connection == connection
        };
        self.is_open(connection) && self.consumers.values().any(is_former)
    }

    /// The sessions whose listener or callback holds, each with that consumer or producer.
    pub fn holders(&self) -> impl Iterator<Item = (SessionId, Object)> {
        self.sessions.iter().filter_map(|(&id, it)| Some((id, it.holding?.of)))
    }

    /// Whether a listener that closed its own session or connection has yet to return. Until then
    /// the provider may keep what they held (sections 6.1.8 and 6.2.15).
    pub(super) fn is_close_unfinished(&self) -> bool {
        self.sessions.values().any(|it| it.holding.is_some() && it.closed.is_some())
    }

    /// Whether a listener of the session is running, or could be without our knowing yet. It could
    /// with a message that its selector or noLocal should have kept out.
    pub(super) fn may_be_in_listener(&self, session: SessionId) -> bool {
        let was_offered = |id: ConsumerId| {
            self.has_backlog(id)
                || self.stores.get(&self[id].store).is_some_and(|it| !it.past.excluded.is_empty())
        };
        self[session].holding.is_some()
            || (self[session].dedicated && self.listeners_of(session).any(was_offered))
    }
}

impl Turn<'_> {
    pub(super) fn set_listener(&mut self, id: ConsumerId, remove: bool) {
        let session = self.state[id].session;
        let further = when(self.state[session].dedicated, CTX_014);
        if self.returned_or(API_003, |breach| breach.amid(further)) {
            self.state[session].dedicated |= !remove && self.state.connection_of(session).started;
            self.state[id].listening = !remove;
            *self.state[id].has_listened |= !remove;
            *self.state[id].on_trial |= further | LISTEN_001;
        }
    }

    pub(super) fn enter(&mut self, id: ConsumerId, delivery: &Delivery, at: Option<u64>) {
        let (session, store) = (self.state[id].session, self.state[id].store);
        if self.state.connection_of(session).broken.is_some() {
            self.ruling.ends_trace = true;
            return;
        }
        if let Some(breach) = self.forbidden_entry(id) {
            return self.report_and_end(breach);
        }
        let copy =
            self.state[store].waiting.iter().find(|copy| Some(copy.message) == delivery.message);
        let retry = copy.is_some_and(|copy| copy.seen) || delivery.redelivered;
        // Unless the event has a time, it may have waited to be asked for since long before.
        let (began, by) = at.map_or((0, self.now().time), |at| (at, at));
        self.nested(self.call, self.outcome, began, |turn| turn.deliver(id, delivery, by));
        let entered = Aside(self.now().did("entered, and nothing returned from, the listener of"));
        self.state[session].holding = Some(Holding { of: id.into(), retry, entered });
    }

    fn forbidden_entry(&self, id: ConsumerId) -> Option<Breach> {
        let consumer = &self.state[id];
        if let Some(closure) = consumer.closed {
            let rule = match closure.of.kind() {
                ObjectKind::Connection => CONN_007,
                ObjectKind::Session => SESS_007,
                _ => SESS_012,
            };
            let breach = Breach::new(rule, Symptom::ClosedListenerEntered, Allowed::NoEvent);
            return Some(breach.because(*closure.event, closure.of));
        }
        if !consumer.listening {
            return Some(Breach::new(
                LISTEN_001,
                Symptom::RemovedListenerEntered,
                Allowed::NoEvent,
            ));
        }
        let running = self.state[consumer.session].holding?;
        let breach = Breach::new(LISTEN_002, Symptom::ListenersOverlapped, Allowed::NoEvent);
        Some(breach.because(*running.entered, running.of))
    }

    /// A call that a listener or callback makes on its own thread.
    pub(super) fn within(&mut self, session: SessionId, call: &Call) {
        let Some(Holding { of, .. }) = self.state[session].holding else { return };
        let object = match *call {
            Call::Close { object } => Some(object),
            Call::Stop { connection } => Some(connection.into()),
            _ => None,
        };
        let own = object.filter(|&object| self.state.encloses(object, of));
        let awaited = self.state.is_awaited(session);
        self.nested(call, self.outcome, self.began, |turn| match (of, own) {
            (Object::Producer(_), _) => turn.call_from_callback(of),
            (_, Some(Object::Consumer(consumer))) => turn.close_own_consumer(consumer),
            (_, Some(_)) => turn.halt_own_delivery(),
            (_, None) if awaited => turn.judge_while_awaited(),
            (_, None) => turn.judge(),
        });
    }

    /// A listener keeps the use of its session while a stop or close waits for it.
    fn judge_while_awaited(&mut self) {
        // Flow control may block a send (L-05).
        if *self.outcome == Outcome::Hung
            && !matches!(self.call, Call::Send(_))
            && self.waited_in_full()
        {
            return self.report_and_end(self.not_returned(LISTEN_009, self.call, self.overrun()));
        }
        self.judge();
        self.amid(LISTEN_009.into());
        if self.thrown().is_none() {
            return;
        }
        for breach in
            self.ruling.breaches.iter_mut().filter(|it| it.certainty == Certainty::IfRepeated)
        {
            *breach = breach.clone().under(LISTEN_009).finish(self.context, breach.step);
        }
    }

    fn close_own_consumer(&mut self, id: ConsumerId) {
        if *self.outcome == Outcome::Hung {
            return self.hang_under(LISTEN_013);
        }
        if self.returned(LISTEN_013) {
            self.exercise(LISTEN_013);
            self.judge();
            let session = self.state[id].session;
            if let Some(current) = self.state[session].unsettled.last_mut() {
                current.copy.story.promise.circumstances |= LISTEN_013;
            }
        }
    }

    /// A listener's stop or close of its own connection or session may be refused (L-09).
    fn halt_own_delivery(&mut self) {
        let rule = if matches!(self.call, Call::Stop { .. }) { LISTEN_010 } else { LISTEN_011 };
        if *self.outcome == Outcome::Hung {
            self.hang_under(rule);
        } else if self.thrown() == Some(IllegalStateException) {
            self.exercise(rule);
            // The contexts that were closed before the refusal stay closed.
            let several = matches!(*self.call, Call::Close { object: Object::Connection(id) }
                if self.state[id].api == Api::Simplified && self.state.open_sessions_of(id).len() > 1);
            self.ruling.ends_trace |= several;
        } else if self.returned(rule) {
            self.exercise(rule);
            self.judge();
        }
    }

    /// A session that its own listener closes still acknowledges that listener's message.
    pub(super) fn settle_current_message(&mut self, session: SessionId) {
        if self.state[session].holding.is_some() && self.state.is_automatic(session) {
            let deed = self.now().did("closed the session from the listener that had");
            self.acknowledge_current(session, Ground::new(deed, LISTEN_012));
        }
    }

    fn acknowledge_current(&mut self, session: SessionId, ground: Ground) {
        for receipt in std::mem::take(&mut self.state[session].unsettled) {
            let ground = ground.amid(receipt.copy.story.promise.circumstances & LISTEN_013);
            self.acknowledge_automatically(session, receipt, ground);
        }
    }

    pub(super) fn let_return(&mut self, session: SessionId, throws: bool) {
        self.note_blocked_tasks(false);
        let Some(Holding { of: Object::Consumer(id), retry, .. }) =
            self.state[session].holding.take()
        else {
            return;
        };
        let next: Rules = match (self.state[session].mode, throws) {
            (SessionMode::Client, true) => LISTEN_006.into(),
            (SessionMode::Transacted, true) => LISTEN_007.into(),
            (SessionMode::Client | SessionMode::Transacted, false) => return,
            (_, true) => return self.redeliver_after_throw(session, retry),
            (_, false) => {
                let deed = self.now().did("returned from the listener, and so acknowledged");
                return self.acknowledge_current(session, Ground::new(deed, ACK_001));
            }
        };
        *self.state[id].on_trial |= next;
        *self.state[session].transaction_amid |= next & LISTEN_007;
        if let Some(current) = self.state[session].unsettled.last_mut() {
            current.copy.story.promise.circumstances |= next;
        }
    }

    fn redeliver_after_throw(&mut self, session: SessionId, retry: bool) {
        let current = self.state.held_by(session);
        let promise = Ground::new(self.now().did("threw from the listener that had"), LISTEN_004);
        self.undo_receipts(session, promise, false);
        for copy in current {
            let persistent = self.state[copy.1].persistent;
            let Some(copy) = self.state.copy_mut(copy) else { continue };
            copy.presence = match copy.presence {
                _ if retry => Presence::Maybe,
                Presence::Expected if persistent => Presence::Owed,
                presence => presence,
            };
        }
    }
}
