//! A connection (sections 6.1.3 to 6.1.5, and 6.1.8).
//!
//! ```text
//! Created ──start──> Started <──stop, start──> Stopped          and from each, close ──> Closed
//! ```
//!
//! Only a started connection delivers. Sending does not depend on that (CONN-002). Any call but
//! `close` on what is closed throws: see `calls/closed.rs`.

use super::*;
use ConnectionState::*;

impl Turn<'_> {
    pub fn connect(&mut self, id: ConnectionId, administered: bool, api: Api, fragile: bool) {
        if self.thrown().is_some() {
            return self.leave_undecided();
        }
        let identity = if administered { Identity::Administered } else { Identity::Unset };
        let new = Connection { state: Created, identity, used: false, api, fragile, broken: None };
        self.state.connections.insert(id, new);
        self.tell(Effect::Created(id.into()));
    }

    /// A provider that lets a stranger in has refused nothing.
    pub fn connect_as_stranger(&mut self) {
        if self.thrown().is_some() {
            self.must_throw(CONN_020, JMSSecurityException);
            self.state.refuses_strangers = true;
        }
    }

    /// A `QueueConnection` refuses connection consumers of topics (section 9.2). They are optional,
    /// so another exception may say that the provider has none.
    pub fn subscribe_on_queue_connection(&mut self) {
        if let Some(deviation) = self.unless_thrown(CONN_022, IllegalStateException) {
            self.report(deviation.contested_if(self.thrown().is_some()));
        }
    }

    pub fn start(&mut self, id: ConnectionId) {
        let rule = match self.state[id].state {
            Created => API_003,
            Stopped => CONN_006,
            _ => CONN_003, // A second start is ignored.
        };
        if self.must_return(rule) {
            self.switch(id, Started);
        }
    }

    pub fn stop(&mut self, id: ConnectionId) {
        let (rule, next) = match self.state[id].state {
            Started => (API_003, Stopped),
            stopped => (CONN_003, stopped), // So is a second stop.
        };
        if self.must_return(rule) {
            self.switch(id, next);
        }
    }

    /// Creating a consumer starts a context's connection, unless the context says otherwise.
    pub fn auto_start(&mut self, session: SessionId) {
        let Session { connection, auto_start, .. } = self.state[session];
        if auto_start && self.state.is_simplified(session) && !self.state[connection].is_started() {
            self.switch(connection, Started);
        }
    }

    fn switch(&mut self, id: ConnectionId, next: ConnectionState) {
        self.tell(Effect::Switching(id, next));
        (self.state[id].state, self.state[id].used) = (next, true);
        self.state.dedicate_sessions(id);
    }

    pub fn close_connection(&mut self, id: ConnectionId) {
        if self.state[id].identity == Identity::Refused || self.must_return(CONN_007) {
            self.end_connection(id);
        }
    }

    /// Closes its sessions, deletes its temporary destinations, and frees its client identifier.
    pub fn end_connection(&mut self, id: ConnectionId) {
        let closure = self.closing(id);
        (self.state[id].state, self.state[id].used) = (Closed(closure), true);
        for session in self.state.open_sessions_of(id) {
            self.end_session(session, closure);
        }
        for (_, temporary) in self.state.temporaries.iter_mut() {
            if self.state.sessions[&temporary.session].connection == id {
                temporary.deleted.get_or_insert((TEMP_005, closure.at));
            }
        }
    }
}

impl State {
    /// The rule by which the consumer's connection must deliver nothing now.
    pub(crate) fn stopped_by(&self, consumer: ConsumerId) -> Option<Rule> {
        match self.connection_of(consumer).state {
            Started => None,
            Created => Some(CONN_001),
            Stopped | Closed(_) => Some(CONN_004),
        }
    }
}
