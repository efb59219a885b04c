//! Creating and closing sessions (sections 6.2 and 6.2.15).

use super::provenance::{Aside, Ground, when};
use super::state::{Closure, Session};
use super::{Breach, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn create_session(
        &mut self,
        connection: ConnectionId,
        id: SessionId,
        mode: Option<SessionMode>,
    ) {
        if !self.returned(if mode.is_none() { SESS_002 } else { SESS_001 }) {
            return;
        }
        self.state[connection].used = true;
        let session = Session {
            connection,
            mode: mode.unwrap_or(SessionMode::Auto),
            closed: None,
            unsettled: Vec::new(),
            uncommitted: Vec::new(),
            created: Aside(self.now()),
            default_mode: Aside(mode.is_none()),
            ended_a_transaction: Aside(false),
            settled: Aside::default(),
        };
        self.state.sessions.insert(id, session);
    }

    pub(super) fn get_mode(&mut self, id: SessionId) {
        let Session { mode, default_mode, created, .. } = self.state[id];
        let rule = if *default_mode { SESS_002 } else { SESS_001 };
        if *self.outcome == Outcome::Mode(mode) {
            self.exercise(when(*default_mode || mode == SessionMode::Transacted, rule));
        } else if self.returned(rule) {
            let breach = Breach::new(rule, "a session reported the wrong mode", mode.to_string());
            self.report_and_end(breach.because(created.did("created"), id));
        }
    }

    pub(super) fn close_session(&mut self, id: SessionId) {
        let transacted = self.state[id].mode == SessionMode::Transacted;
        if self.returned(if transacted { SESS_004 } else { SESS_006 }) {
            self.end_session(id, Closure { of: id.into(), event: Aside(self.now().did("closed")) });
        }
    }

    /// A close rolls back the open transaction, acknowledges nothing, and closes the children.
    pub(super) fn end_session(&mut self, id: SessionId, closure: Closure) {
        let transacted = self.state[id].mode == SessionMode::Transacted;
        let rule = match (closure.of.kind(), transacted) {
            (ObjectKind::Connection, true) => CONN_010,
            (ObjectKind::Connection, false) => CONN_011,
            (_, true) => SESS_004,
            (_, false) => SESS_005,
        };
        let unsent = self.now().did("closed the session, and so rolled back the send of");
        self.destroy_uncommitted(id, Ground::new(unsent, rule).also(TX_005));
        let unsettled = self.now().did("closed the session without acknowledging");
        let promise = Ground::new(unsettled, rule).also(SESS_006 | when(transacted, TX_006));
        self.undo_receipts(id, promise, true);

        for consumer in self.state.open_consumers_of(id) {
            self.end_consumer(consumer, closure);
        }
        for (_, producer) in self.state.producers.iter_mut() {
            if producer.session == id {
                producer.closed.get_or_insert(closure);
            }
        }
        for copy in self.state.stores.iter_mut().flat_map(|(_, store)| &mut store.waiting) {
            copy.lazy_in.take_if(|session| *session == id);
        }
        self.state[id].closed = Some(closure);
    }
}
