//! Connections, sessions and consumers, and their closing.

use super::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ConnectionFacts {
    pub started: bool,
    pub closed: bool,
    pub has_id: bool,
    pub broken: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct SessionFacts {
    pub connection: u8,
    pub mode: Option<SessionMode>,
    pub closed: bool,
    /// Recovered and not yet received again.
    pub recovered: Copies,
    pub running: Option<Running>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ConsumerFacts {
    pub session: u8,
    pub source: u8,
    pub open: bool,
    pub shared: bool,
    pub listening: bool,
    pub newest_received: u8,
    pub in_hand: Copies,
}

impl History {
    pub(super) fn session_of(&self, consumer: ConsumerId) -> usize {
        self.consumers[consumer.0 as usize].session.into()
    }

    pub(super) fn mode(&self, session: usize) -> SessionMode {
        self.sessions[session].mode.unwrap_or(SessionMode::Auto)
    }

    pub(super) fn is_started(&self, consumer: ConsumerId) -> bool {
        let connection = self.sessions[self.session_of(consumer)].connection;
        self.connections[usize::from(connection)].started
    }

    pub(super) fn is_live(&self, consumer: &ConsumerFacts) -> bool {
        consumer.open && !self.sessions[usize::from(consumer.session)].closed
    }

    pub(super) fn is_read(&self, source: u32) -> bool {
        self.consumers.iter().any(|it| self.is_live(it) && u32::from(it.source) == source)
    }

    pub(super) fn id_is_held(&self) -> bool {
        self.connections.iter().any(|it| it.has_id && !it.closed)
    }

    /// The object's session, or 0 if it has none.
    pub(super) fn session_behind(&self, object: Object) -> usize {
        match object {
            Object::Connection(_) | Object::Browser(_) => 0,
            Object::Session(id) => id.0 as usize,
            Object::Producer(id) => self.producers[id.0 as usize].0.into(),
            Object::Consumer(id) => self.session_of(id),
        }
    }

    pub(super) fn connection_behind(&self, object: Object) -> usize {
        match object {
            Object::Connection(id) => id.0 as usize,
            _ => self.sessions[self.session_behind(object)].connection.into(),
        }
    }

    /// Whether the call is made on a closed connection or session, or on a child of one. What a
    /// consumer does once it is closed on its own is left to `receive`.
    pub(super) fn is_closed(&self, call: &Call) -> bool {
        match call.subject() {
            None => false,
            Some(Object::Connection(id)) => self.connections[id.0 as usize].closed,
            Some(Object::Consumer(id))
                if !self.consumers[id.0 as usize].open
                    && !matches!(call, Call::Acknowledge { .. }) =>
            {
                false
            }
            Some(object) => self.sessions[self.session_behind(object)].closed,
        }
    }

    pub(super) fn use_after_close(&mut self, call: &Call, outcome: &Outcome) {
        let threw = matches!(outcome, Outcome::Threw(_));
        let ignored = matches!(call, Call::Close { .. })
            || matches!(call, Call::Acknowledge { consumer, .. }
                if self.mode(self.session_of(*consumer)) != SessionMode::Client);
        self.check(FinalClose, threw || ignored);
        let on_child = !matches!(call.subject(), Some(Object::Connection(_)));
        self.witness(FinalClose, threw && on_child && self.connections[1].closed);
    }

    pub(super) fn attach(&mut self, session: SessionId, consumer: ConsumerId, source: u32) {
        let (session, source) = (session.0 as u8, source as u8);
        self.consumers[consumer.0 as usize] =
            ConsumerFacts { session, source, open: true, ..ConsumerFacts::default() };
    }

    pub(super) fn close(&mut self, object: Object) {
        self.closed_or_recovered = true;
        match object {
            Object::Connection(id) => {
                self.connections[id.0 as usize].closed = true;
                for session in 0..NAMES {
                    if u32::from(self.sessions[session].connection) == id.0 {
                        self.close(SessionId(session as u32).into());
                    }
                }
            }
            Object::Session(id) => {
                let session = id.0 as usize;
                self.settle_listener(session);
                self.unsettle_last(session);
                if !self.is_enlisted(session) {
                    self.undo(session);
                }
                self.sessions[session].closed = true;
            }
            Object::Consumer(id) => self.consumers[id.0 as usize].open = false,
            Object::Producer(_) | Object::Browser(_) => {}
        }
    }
}
