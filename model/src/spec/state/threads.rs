//! What is running beside the trace's own thread: listeners, callbacks and calls that were begun.

use super::*;

/// Application code that a session has called, and that has yet to return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holding {
    /// The consumer whose listener it is, or the producer whose callback.
    pub of: Object,
    /// It has been given this message before, so the provider may now give up (L-28).
    pub retry: bool,
}

/// A call that was begun. It takes effect when it is seen to end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    pub(crate) call: Call,
    pub(crate) within: Option<SessionId>,
    /// For a receive, the close that has returned meanwhile. It takes effect after the receive.
    pub(crate) ended_by: Option<Object>,
    pub(crate) began: u64,
}

impl Task {
    pub(crate) fn receiver(&self) -> Option<ConsumerId> {
        match self.call {
            Call::Receive { consumer, .. } | Call::ReceiveForEver { consumer } => Some(consumer),
            _ => None,
        }
    }

    /// What it stops, closes or completes. A receive has nothing of the kind.
    pub(crate) fn scope(&self) -> Option<Object> {
        self.call.subject().filter(|_| self.receiver().is_none())
    }
}

impl State {
    /// The open consumers that have a listener.
    pub fn listeners(&self) -> impl Iterator<Item = ConsumerId> {
        let listening = self.consumers.iter().filter(|(_, it)| it.listening && it.closed.is_none());
        listening.map(|(&id, _)| id)
    }

    pub(crate) fn listeners_of(&self, session: SessionId) -> impl Iterator<Item = ConsumerId> {
        self.listeners().filter(move |&id| self[id].session == session)
    }

    /// The sessions whose listener or callback holds, each with that consumer or producer.
    pub fn holders(&self) -> impl Iterator<Item = (SessionId, Object)> {
        self.sessions.iter().filter_map(|(&id, it)| Some((id, it.holding?.of)))
    }

    /// Whether a listener of the session is running, or could be without our knowing yet. It could
    /// with a message that its selector or noLocal should have kept out.
    pub(crate) fn may_be_in_listener(&self, session: SessionId) -> bool {
        let was_offered = |id: ConsumerId| {
            self.stores
                .get(&self[id].store)
                .is_some_and(|it| !it.waiting.is_empty() || !it.excluded.is_empty())
        };
        self[session].holding.is_some()
            || (self[session].dedicated && self.listeners_of(session).any(was_offered))
    }

    pub(crate) fn is_in_callback(&self, session: SessionId) -> bool {
        self[session].holding.is_some_and(|it| it.of.kind() == ObjectKind::Producer)
    }

    /// The sends made through the object whose callbacks have yet to be seen.
    pub fn outstanding(&self, object: Object) -> impl Iterator<Item = MessageId> {
        let sends = self.sessions.values().flat_map(|it| &it.outstanding).map(|(id, _)| *id);
        sends.filter(move |&id| self.encloses(object, self[id].producer))
    }

    /// The calls that were begun and have not been seen to end.
    pub fn pending(&self) -> impl Iterator<Item = &Call> {
        self.tasks.values().map(|task| &task.call)
    }

    pub(crate) fn receives_ended_by(&self, object: Object) -> impl Iterator<Item = TaskId> {
        let ended = move |task: &Task| task.receiver().is_some_and(|it| self.encloses(object, it));
        self.tasks.iter().filter(move |(_, task)| ended(task)).map(|(&id, _)| id)
    }

    /// Whether a close or rollback that is under way may already have freed what the consumer held.
    pub(crate) fn is_letting_go(&self, consumer: ConsumerId) -> bool {
        let frees = |call: &&Call| matches!(call, Call::Close { .. } | Call::Rollback { .. });
        self.pending().filter(frees).filter_map(Call::subject).any(|it| self.encloses(it, consumer))
    }

    /// Whether the session is closed, or a close is under way that has no listener of its to wait for.
    pub(crate) fn may_be_closed(&self, session: SessionId) -> bool {
        let closes =
            |it: &Call| matches!(*it, Call::Close { object } if self.encloses(object, session));
        self.is_closed(session) || (self[session].holding.is_none() && self.pending().any(closes))
    }

    /// Whether a listener that closed its own session or connection has yet to return. Until then
    /// the provider may keep what they held (sections 6.1.8 and 6.2.15).
    pub(crate) fn is_close_unfinished(&self) -> bool {
        self.sessions.values().any(|it| it.holding.is_some() && it.closed.is_some())
    }

    /// A session belongs to its listeners from its connection's start until, once that has
    /// stopped, none is running (section 6.2.6).
    pub(crate) fn dedicate_sessions(&mut self, id: ConnectionId) {
        let started = self[id].is_started();
        for session in self.open_sessions_of(id) {
            let listens = self.listeners_of(session).next().is_some();
            let it = &mut self[session];
            it.dedicated =
                (started && listens) || (it.dedicated && (started || it.holding.is_some()));
        }
    }
}
