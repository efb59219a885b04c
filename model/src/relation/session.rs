//! Creating and closing sessions (sections 6.2 and 6.2.15).

use super::provenance::{Aside, Ground, when};
use super::state::{Closure, Session};
use super::{Allowed, Breach, Symptom, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn create_session(
        &mut self,
        connection: ConnectionId,
        id: SessionId,
        mode: Option<SessionMode>,
    ) {
        let argument_free = self.mode_rule(connection, mode.is_none()) == SESS_002;
        if !self.returned(if argument_free { SESS_002 } else { API_003 }) {
            return;
        }
        // A context is created with its connection, so only a second one is too late for an identifier.
        let first = self.state.sessions.values().all(|it| it.connection != connection);
        self.state[connection].used |= !(first && self.state[connection].api == Api::Simplified);
        let session = Session {
            connection,
            mode: mode.unwrap_or(SessionMode::Auto),
            closed: None,
            unsettled: Vec::new(),
            uncommitted: Vec::new(),
            auto_start: true,
            dedicated: false,
            holding: None,
            outstanding: Vec::new(),
            branch: None,
            last_consumed: None,
            created: Aside(self.now()),
            default_mode: Aside(mode.is_none()),
            transaction_amid: Aside::default(),
            ended_a_transaction: Aside(false),
            settled: Aside::default(),
        };
        self.state.sessions.insert(id, session);
    }

    fn mode_rule(&self, connection: ConnectionId, default: bool) -> jms_specs::Rule {
        match self.state[connection].api {
            Api::Xa => XA_003,
            Api::Simplified if default => CTX_002,
            _ if default => SESS_002,
            _ => SESS_001,
        }
    }

    /// A queue session refuses what is about topics, and the reverse (section 9.2).
    pub(super) fn use_across_domains(&mut self, session: Object) {
        let rule = if self.state[self.state.root_of(session)].api == Api::Queue {
            SESS_016
        } else {
            SESS_017
        };
        if let Some(breach) = self.unless_refused(rule, ExceptionClass::IllegalStateException) {
            self.report(breach);
        }
    }

    /// A topic session that takes JMS 2.0's subscriptions for another domain's refuses them all,
    /// whatever else is true of the call.
    pub(super) fn blame_topic_session(&mut self) {
        let (Call::CreateShared { session, .. }
        | Call::CreateDurable { session, as_consumer: true, .. }) = *self.call
        else {
            return;
        };
        if self.state.connection_of(session).api == Api::Topic
            && self.thrown() == Some(ExceptionClass::IllegalStateException)
        {
            for breach in &mut self.ruling.breaches {
                let blamed = breach.clone().amid(SESS_017);
                *breach = blamed.finish(self.context, breach.step);
            }
        }
    }

    pub(super) fn get_mode(&mut self, id: SessionId) {
        let Session { connection, mode, default_mode, created, .. } = self.state[id];
        let rule = self.mode_rule(connection, *default_mode);
        let is_stated = *default_mode || mode == SessionMode::Transacted;
        if *self.outcome == Outcome::Mode(mode) {
            self.exercise(when(is_stated, rule));
        } else if self.returned(if is_stated { rule } else { API_003 }) {
            let breach = Breach::new(rule, Symptom::WrongMode, Allowed::Mode(mode));
            self.report_and_end(breach.because(created.did("created"), id));
        }
    }

    pub(super) fn close_session(&mut self, id: SessionId) {
        let transacted = self.state[id].mode == SessionMode::Transacted;
        if self.returned(if transacted { SESS_004 } else { API_003 }) {
            self.end_session(id, Closure { of: id.into(), event: Aside(self.now().did("closed")) });
            if self.state.is_simplified(id) {
                self.after_context_closed(self.state[id].connection);
            }
        }
    }

    /// A close rolls back the open transaction, acknowledges nothing, and closes the children.
    pub(super) fn end_session(&mut self, id: SessionId, closure: Closure) {
        self.settle_current_message(id);
        self.abandon_work(id, closure.of.kind());
        for consumer in self.state.open_consumers_of(id) {
            self.end_consumer(consumer, closure);
        }
        let producers = self.state.producers.iter_mut().map(|(_, it)| (it.session, &mut it.closed));
        let browsers = self.state.browsers.iter_mut().map(|(_, it)| (it.session, &mut it.closed));
        for (_, closed) in producers.chain(browsers).filter(|(session, _)| *session == id) {
            closed.get_or_insert(closure);
        }
        for copy in self.state.stores.iter_mut().flat_map(|(_, store)| &mut store.waiting) {
            copy.lazy_in.take_if(|session| *session == id);
        }
        let session = &mut self.state[id];
        (session.closed, session.dedicated, session.last_consumed) = (Some(closure), false, None);
    }

    pub(super) fn abandon_work(&mut self, id: SessionId, closed: ObjectKind) {
        if self.state.connection_of(id).api == Api::Xa {
            return self.leave_to_transaction_manager(id);
        }
        let transacted = self.state[id].mode == SessionMode::Transacted;
        let rule = match (closed, transacted) {
            (ObjectKind::Connection, true) => CONN_010,
            (ObjectKind::Connection, false) => CONN_011,
            (_, true) => SESS_004,
            (_, false) => SESS_005,
        };
        let unsent = self.now().did("closed the session, and so rolled back the send of");
        self.destroy_uncommitted(id, Ground::new(unsent, rule).also(TX_002 | TX_005));
        let unsettled = self.now().did("closed the session without acknowledging");
        let promise = Ground::new(unsettled, rule).also(SESS_006 | when(transacted, TX_006));
        self.undo_receipts(id, promise, true);
    }
}
