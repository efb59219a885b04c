//! Connections (section 6.1).

use super::Turn;
use super::provenance::{Aside, when};
use super::state::{Closure, Connection, Identity};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn connect(&mut self, id: ConnectionId, administered: bool) {
        if self.thrown().is_some() {
            return self.leave_undecided();
        }
        let connection = Connection {
            identity: if administered { Identity::Administered } else { Identity::Unset },
            switched: Aside(self.now().did("created, and nothing started,")),
            ..Connection::default()
        };
        self.state.connections.insert(id, connection);
    }

    pub(super) fn start(&mut self, id: ConnectionId) {
        let resumes = *self.state[id].ever_started;
        if self.switch(id, true) {
            *self.state[id].ever_started = true;
            self.put_consumers_on_trial(id, when(resumes, CONN_006));
        } else {
            self.put_consumers_on_trial(id, CONN_003.into());
        }
    }

    pub(super) fn stop(&mut self, id: ConnectionId) {
        self.switch(id, false);
    }

    /// Whether the call changed anything: a redundant start or stop is ignored.
    fn switch(&mut self, id: ConnectionId, started: bool) -> bool {
        let redundant = self.state[id].started == started;
        let (rule, did) = if started { (CONN_006, "started") } else { (CONN_004, "stopped") };
        if !self.returned(if redundant { CONN_003 } else { rule }) {
            return false;
        }
        self.exercise(when(redundant, CONN_003));
        let event = self.now().did(did);
        let connection = &mut self.state[id];
        connection.used = true;
        *connection.switched_again = redundant;
        if !redundant {
            connection.started = started;
            *connection.switched = event;
        }
        !redundant
    }

    fn put_consumers_on_trial(&mut self, id: ConnectionId, rules: jms_specs::Rules) {
        for (_, consumer) in self.state.consumers.iter_mut() {
            if self.state.sessions[&consumer.session].connection == id {
                *consumer.on_trial |= rules;
            }
        }
    }

    pub(super) fn close_connection(&mut self, id: ConnectionId) {
        if self.state[id].identity != Identity::Refused && !self.returned(CONN_007) {
            return;
        }
        let closure = Closure { of: id.into(), event: Aside(self.now().did("closed")) };
        let connection = &mut self.state[id];
        connection.closed = Some(closure);
        (connection.started, connection.used) = (false, true);
        let open = (self.state.sessions.iter())
            .filter(|(_, session)| session.connection == id && session.closed.is_none());
        for session in open.map(|(&session, _)| session).collect::<Vec<_>>() {
            self.end_session(session, closure);
        }
    }
}
