//! Lost connections and crashes (sections 6.1.7, 6.2.11, 6.2.12 and 9.1).

use super::*;

/// The state of a connection's socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    Up,
    /// It breaks in place of the reply to the next request.
    Doomed,
    /// Likewise, but the request does not arrive either.
    Silent,
    /// The broker has let go of the connection, and the client has yet to close it.
    Broken,
}

pub fn connection_lost() -> Exception {
    Exception::new(ExceptionClass::JMSException, "the connection was lost")
}

impl Broker {
    pub fn is_broken(&self, object: impl Into<Object>) -> bool {
        self[self.connection_of(object)].link == Link::Broken
    }

    /// It breaks at once, unless it is to break `later` in this way.
    pub(super) fn cut(&mut self, connection: ConnectionId, later: Option<Link>) -> Reply {
        match later.filter(|_| self[connection].open) {
            Some(link) => self[connection].link = link,
            None => self.sever(connection),
        }
        DONE
    }

    /// Whether the client waits for the broker's reply to this call.
    pub(super) fn is_request(&self, call: &Call) -> bool {
        match *call {
            Call::Acknowledge { consumer, .. } => {
                self[self[consumer].session].mode == SessionMode::Client
            }
            Call::Send(_) | Call::Commit { .. } | Call::Rollback { .. } | Call::Xa { .. } => true,
            _ => false,
        }
    }

    /// Answers a request whose reply never comes, so that the client cannot tell what became of it.
    pub(super) fn lose_reply(&mut self, connection: ConnectionId, call: &Call) -> Reply {
        let is_asynchronous = matches!(call, Call::Send(sending) if self.is_asynchronous(sending));
        if self.policy.reconnection == Reconnection::KeepsWork {
            self.sever(connection);
            return self.answer(call);
        }
        let is_dropped =
            self.policy.drops_interrupted_requests || self[connection].link == Link::Silent;
        let was_given_up =
            self.reconnects() && matches!(call, Call::Commit { .. }) && self.has_lost_work(call);
        let reply = if is_dropped && !is_asynchronous && !was_given_up && self.is_valid(call) {
            DONE
        } else {
            self.answer(call)
        };
        self.sever(connection);
        self.forget_lost_work(call);
        match call {
            Call::Xa { .. } => throw(ExceptionClass::XAException, "the connection was lost"),
            _ if is_asynchronous => reply,
            _ => reply.and(Err(connection_lost())),
        }
    }

    /// Whether its object can still take it. A call on what is closed never leaves the client.
    fn is_valid(&self, call: &Call) -> bool {
        match *call {
            Call::Acknowledge { consumer, .. } => self.is_open(self[consumer].session),
            _ => call.subject().is_none_or(|it| self.is_open(it)),
        }
    }

    /// The broker undoes what the connection left open, and the client is told.
    pub(super) fn sever(&mut self, connection: ConnectionId) {
        if !self[connection].open || !self.is_established(connection) {
            return;
        } else if self.reconnects() {
            return self.reconnect(connection);
        }
        for session in self.sessions_of(connection) {
            if let Some(branch) = self.detach_branch(session, Phase::Ended) {
                self.roll_back_branch(branch);
            }
            let current = self[session].running.as_mut().and_then(|it| it.receipt.take());
            if let Some(receipt) = current.or(self[session].settled_last.take()) {
                self.redeliver(receipt);
            }
            self.fail_completions(session);
        }
        self.close_connection(connection);
        self[connection].link = Link::Broken;
        self.notify(connection);
    }

    pub(super) fn fail_completions(&mut self, session: SessionId) {
        for completion in &mut self[session].completions {
            (completion.failure, completion.headers) = (Some(connection_lost()), None);
            completion.due = 0;
        }
    }

    pub fn notify(&mut self, connection: ConnectionId) {
        for _ in 0..=self.policy.repeated_notices {
            self.events.push_back(Event::Notified {
                connection,
                overlapping: false,
                also_thrown: false,
            });
        }
    }

    pub(super) fn crash(&mut self) -> Reply {
        for connection in self.connections.keys().copied().collect::<Vec<_>>() {
            self.sever(connection);
        }
        let is_replayed = self.policy.reconnection == Reconnection::KeepsWork;
        for branch in self.branches_in(|phase| phase != Phase::Prepared) {
            let owner = self.branches[&branch].owner;
            // A client that reconnects has given such a branch's work up, and still goes on in it.
            let is_current = self.reconnects() && self[owner].branch == Some(branch);
            if !((is_replayed || is_current) && self[owner].open) {
                self.roll_back_branch(branch);
            }
        }
        if !self.policy.stores_non_persistent {
            for (_, backlog) in self.store.backlogs() {
                backlog.retain(|entry| entry.message.is_persistent());
            }
        }
        self.topics.in_transit.clear();
        self.lingering.clear();
        DONE
    }
}
