//! Creating and closing sessions and their consumers (sections 6.2, 6.2.15 and 8.8).

use super::*;

impl Turn<'_> {
    pub fn create_session(
        &mut self,
        connection: ConnectionId,
        id: SessionId,
        mode: Option<SessionMode>,
    ) {
        let argument_free = self.mode_rule(connection, mode.is_none()) == SESS_002;
        if !self.must_return(if argument_free { SESS_002 } else { API_003 }) {
            return;
        }
        // A context is created with its connection, so only a second one is too late for an identifier.
        let first = self.state.sessions_of(connection).next().is_none();
        self.state[connection].used |= !(first && self.state.is_simplified(connection));
        let session = Session {
            connection,
            mode: mode.unwrap_or(SessionMode::Auto),
            default_mode: mode.is_none(),
            closed: None,
            in_hand: Vec::new(),
            uncommitted: Vec::new(),
            last_consumed: None,
            repeats: 0,
            forfeited: Vec::new(),
            auto_start: true,
            dedicated: false,
            holding: None,
            outstanding: Vec::new(),
            branch: None,
        };
        self.state.sessions.insert(id, session);
        self.tell(Effect::Created(id.into()));
    }

    fn mode_rule(&self, connection: ConnectionId, default: bool) -> Rule {
        match self.state[connection].api {
            Api::Xa => XA_003,
            Api::Simplified if default => CTX_002,
            _ if default => SESS_002,
            _ => SESS_001,
        }
    }

    pub fn get_mode(&mut self, id: SessionId) {
        let Session { connection, mode, default_mode, .. } = self.state[id];
        let rule = self.mode_rule(connection, default_mode);
        let is_stated = default_mode || mode == SessionMode::Transacted;
        if *self.outcome == Outcome::Mode(mode) {
            self.kept(when(is_stated, rule));
        } else if self.must_return(if is_stated { rule } else { API_003 }) {
            self.report_and_end(Deviation::new(rule, Symptom::WrongMode, Allowed::Mode(mode)));
        }
    }

    pub fn set_auto_start(&mut self, id: SessionId, on: bool) {
        if self.must_return(API_003) {
            self.state[id].auto_start = on;
        }
    }

    /// A queue session refuses what is about topics, and the reverse (section 9.2).
    pub fn use_across_domains(&mut self, session: Object) {
        let queues = self.state.connection_of(session).api == Api::Queue;
        let rule = if queues { SESS_016 } else { SESS_017 };
        if let Some(deviation) = self.unless_thrown(rule, IllegalStateException) {
            self.report(deviation);
        }
    }

    pub fn close_session(&mut self, id: SessionId) {
        let Session { connection, mode, .. } = self.state[id];
        if !self.must_return(if mode == SessionMode::Transacted { SESS_004 } else { API_003 }) {
            return;
        }
        let closure = self.closing(id);
        self.end_session(id, closure);
        // The last context to close takes the connection with it, and no other does (CTX-005).
        if self.state.is_simplified(id) && self.state.open_sessions_of(connection).is_empty() {
            self.end_connection(connection);
        }
    }

    pub(super) fn end_session(&mut self, id: SessionId, closure: Closure) {
        // A session that its own listener closes still acknowledges that listener's message.
        if self.state[id].holding.is_some() {
            self.acknowledge_automatically(id, LISTEN_012);
        }
        self.abandon_work(id, closure.of);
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

    /// A close rolls back the open transaction, and acknowledges nothing.
    pub fn abandon_work(&mut self, id: SessionId, closed: Object) {
        let rule = match (closed, self.state[id].mode) {
            // The work of an XA session is left to the transaction manager (XA-005).
            _ if self.state.connection_of(id).api == Api::Xa => return,
            (Object::Connection(_), SessionMode::Transacted) => CONN_010,
            (Object::Connection(_), _) => CONN_011,
            (_, SessionMode::Transacted) => SESS_004,
            _ => SESS_005,
        };
        self.discard_uncommitted(id, rule);
        self.give_back(id, rule, true);
    }

    /// Creates a consumer of the store.
    pub fn attach(
        &mut self,
        session: SessionId,
        id: ConsumerId,
        store: StoreId,
        filter: Option<Filter>,
    ) {
        let Store { ref definition, has_had_expedited, .. } = self.state[store];
        let consumer = Consumer {
            session,
            store,
            closed: None,
            filter,
            shared: definition.shared,
            listening: false,
            has_listened: false,
            has_received: false,
            last_received: None,
            silence: 0,
            created: self.state.now,
            sent_before: definition.no_local.then_some(self.state.messages.count()),
            released_before: has_had_expedited.then_some(self.state.released),
        };
        self.state.consumers.insert(id, consumer);
        self.state[store].last_user = store.is_durable().then_some(self.state[session].connection);
        self.tell(Effect::Created(id.into()));
        self.auto_start(session);
    }

    /// What it has received stays in its session's hands (SESS-013).
    pub fn close_consumer(&mut self, id: ConsumerId) {
        if self.must_return(SESS_012) {
            let (session, closure) = (self.state[id].session, self.closing(id));
            let receipts = self.state[session].in_hand.iter_mut().filter(|it| it.consumer == id);
            receipts.for_each(|it| it.copy.orphaned = true);
            self.end_consumer(id, closure);
        }
    }

    fn end_consumer(&mut self, id: ConsumerId, closure: Closure) {
        self.state[id].closed = Some(closure);
        let store = self.state[id].store;
        let active = self.state.is_active(store);
        if store.is_non_durable() && !active {
            self.state.stores.remove(&store);
            return;
        }
        self.state[store].undo_prefetch(self.context, true);
        // An inactive subscription need not keep NON_PERSISTENT messages (DUR-004).
        if store.is_durable() && !(active && self.state[id].shared.is_some()) {
            self.state[store].make_optional(|it| {
                matches!(it.stage(), Stage::Due(Should) | Stage::InDoubt(Should))
            });
        }
        self.tell(Effect::ConsumerClosed(id));
    }
}
