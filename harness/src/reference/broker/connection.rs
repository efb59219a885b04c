//! Connections and client identifiers (section 6.1).

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Identifier {
    Chosen(ClientId),
    /// Fixed by an administrator, for this connection alone.
    Administered(ConnectionId),
}

#[derive(Clone, Hash)]
pub struct Connection {
    pub identifier: Option<Identifier>,
    pub api: Api,
    pub link: Link,
    /// How many times its client has reconnected.
    pub reconnects: u32,
    pub open: bool,
    pub started: bool,
    /// Whether any call was made on it, which ends the time to set an identifier.
    pub used: bool,
}

impl Broker {
    pub(super) fn connect(&mut self, name: ConnectionId, administered: bool, api: Api) -> Reply {
        let identifier = administered.then_some(Identifier::Administered(name));
        let connection = Connection {
            identifier,
            api,
            link: Link::Up,
            reconnects: 0,
            open: true,
            started: false,
            used: false,
        };
        self.connections.insert(name, connection);
        DONE
    }

    pub(super) fn set_client_id(&mut self, connection: ConnectionId, id: ClientId) -> Reply {
        self.require_open(connection)?;
        if self[connection].identifier.is_some() {
            return illegal_state("the connection already has a client identifier");
        }
        if self[connection].used && !self.policy.forgives_mistakes {
            return illegal_state("the connection is already in use");
        }
        let identifier = Identifier::Chosen(id);
        if self.is_taken(identifier) {
            return throw(ExceptionClass::InvalidClientIDException, "the identifier is taken");
        }
        self[connection].identifier = Some(identifier);
        DONE
    }

    fn is_taken(&self, identifier: Identifier) -> bool {
        self.connections.values().any(|other| other.open && other.identifier == Some(identifier))
            || self.lingering.get(&identifier).is_some_and(|&free| self.clock.now() < free)
    }

    pub(super) fn set_started(&mut self, connection: ConnectionId, started: bool) -> Reply {
        self.require_open(connection)?;
        self[connection].started = started;
        DONE
    }

    pub(super) fn close_connection(&mut self, connection: ConnectionId) {
        for session in self.sessions_of(connection) {
            self.close_session(session);
        }
        for destination in self.temporaries_of(connection) {
            self.remove_temporary(destination);
        }
        self[connection].open = false;
        self[connection].started = false;
        if let Some(identifier) = self[connection].identifier {
            self.lingering.insert(identifier, self.clock.after(self.policy.identifier_linger));
        }
    }

    /// The connection's open sessions.
    pub fn sessions_of(&self, connection: ConnectionId) -> Vec<SessionId> {
        let open = self.sessions.iter().filter(|(_, s)| s.open && s.connection == connection);
        open.map(|(&name, _)| name).collect()
    }

    pub fn api(&self, object: impl Into<Object>) -> Api {
        self[self.connection_of(object)].api
    }

    pub fn is_simplified(&self, object: impl Into<Object>) -> bool {
        self.api(object) == Api::Simplified
    }

    /// In the simplified API, there is no connection until there is a context.
    pub(super) fn is_established(&self, connection: ConnectionId) -> bool {
        !self.is_simplified(connection)
            || self.sessions.values().any(|s| s.connection == connection)
    }

    /// Whether the session is a `JMSContext` that no other shares a connection with.
    pub fn is_last_context(&self, session: SessionId) -> bool {
        self.is_simplified(session) && self.sessions_of(self[session].connection) == [session]
    }

    pub fn is_started(&self, session: SessionId) -> bool {
        self[self[session].connection].started
    }
}
