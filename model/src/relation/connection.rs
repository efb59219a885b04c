//! Connections (section 6.1).

use super::provenance::{Aside, Deed, when};
use super::state::{Closure, Connection, Identity};
use super::{State, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn connect(
        &mut self,
        id: ConnectionId,
        administered: bool,
        api: Api,
        fragile: bool,
    ) {
        if self.thrown().is_some() {
            return self.leave_undecided();
        }
        let connection = Connection {
            api,
            fragile,
            identity: if administered { Identity::Administered } else { Identity::Unset },
            switched: Aside(self.now().did("created, and nothing started,")),
            ..Connection::default()
        };
        self.state.connections.insert(id, connection);
    }

    /// A provider that lets a stranger in has refused nothing.
    pub(super) fn connect_as_stranger(&mut self) {
        if self.thrown().is_some() {
            self.must_refuse(CONN_020, ExceptionClass::JMSSecurityException, |breach| breach);
        }
    }

    pub(super) fn start(&mut self, id: ConnectionId) {
        let (resumes, redundant) = (*self.state[id].ever_started, self.state[id].started);
        self.switch(id, true);
        self.put_consumers_on_trial(
            id,
            if redundant { CONN_003.into() } else { when(resumes, CONN_006) },
        );
    }

    pub(super) fn stop(&mut self, id: ConnectionId) {
        self.switch(id, false);
    }

    /// A redundant start or stop is ignored.
    fn switch(&mut self, id: ConnectionId, started: bool) {
        let redundant = self.state[id].started == started;
        let rule = match (redundant, started && *self.state[id].ever_started) {
            (true, _) => CONN_003,
            (false, true) => CONN_006,
            (false, false) => API_003,
        };
        let did = if started { "started" } else { "stopped" };
        if self.returned(rule) {
            self.exercise(when(redundant, CONN_003));
            self.state.switch(id, started, self.now().did(did));
        }
    }

    pub(super) fn put_consumers_on_trial(&mut self, id: ConnectionId, rules: jms_specs::Rules) {
        for (_, consumer) in self.state.consumers.iter_mut() {
            if self.state.sessions[&consumer.session].connection == id {
                *consumer.on_trial |= rules;
            }
        }
    }

    pub(super) fn close_connection(&mut self, id: ConnectionId) {
        if self.state[id].identity == Identity::Refused || self.returned(CONN_007) {
            self.end_connection(
                id,
                Closure { of: id.into(), event: Aside(self.now().did("closed")) },
            );
        }
    }

    pub(super) fn end_connection(&mut self, id: ConnectionId, closure: Closure) {
        let connection = &mut self.state[id];
        connection.closed = Some(closure);
        (connection.started, connection.used) = (false, true);
        for session in self.state.open_sessions_of(id) {
            self.end_session(session, closure);
        }
        self.delete_temporaries_of(id);
    }
}

impl State {
    pub(super) fn switch(&mut self, id: ConnectionId, started: bool, deed: Deed) {
        let connection = &mut self[id];
        connection.used = true;
        *connection.ever_started |= started;
        *connection.switched_again = connection.started == started;
        if connection.started != started {
            (connection.started, *connection.switched) = (started, deed);
        }
        for session in self.open_sessions_of(id) {
            let listens = self.listeners_of(session).next().is_some();
            let session = &mut self[session];
            session.dedicated = (started && (listens || session.dedicated))
                || (session.dedicated && session.holding.is_some());
        }
    }
}
