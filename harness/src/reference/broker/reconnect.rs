//! A client that reconnects by itself (L-57).

use super::*;
use std::mem;

impl Broker {
    pub fn reconnects(&self) -> bool {
        self.policy.reconnection != Reconnection::None
    }

    /// The connection fails, and is back at once with the same objects.
    pub(super) fn reconnect(&mut self, connection: ConnectionId) {
        self[connection].link = Link::Up;
        self[connection].reconnects += 1;
        if self.policy.reconnection == Reconnection::GivesUpWork {
            self.sessions_of(connection).into_iter().for_each(|it| self.give_up_work(it));
        }
        if self.policy.announces_reconnects {
            self.notify(connection);
        }
    }

    fn give_up_work(&mut self, session: SessionId) {
        if let Some(branch) = self.detach_branch(session, Phase::Ended) {
            self.roll_back_branch(branch);
            // Its further work goes to a branch that can only be rolled back.
            self.start_branch(session, branch);
            self.branch(branch).rollback_only = true;
        }
        let it = &mut self[session];
        let has_work = !it.outbox.is_empty() || !it.receipts.is_empty();
        it.has_lost_work |= has_work && !it.acknowledges_itself() && !it.is_xa;
        let current = it.running.as_mut().and_then(|it| it.receipt.take());
        let last = mem::take(&mut it.settled_last);
        it.receipts.extend(current.or(last));
        self.undo(session);
        self.fail_completions(session);
        // The broker dropped each non-durable subscription, and the client makes it again.
        for consumer in self.consumers_of(session) {
            let source = self[consumer].source;
            if self.topics.is_non_durable(source) && self.readers(source).count() == 1 {
                self.store.backlog(source).into_iter().for_each(VecDeque::clear);
            }
        }
    }

    fn settled_by(&self, call: &Call) -> Option<SessionId> {
        match call {
            Call::Commit { .. } | Call::Acknowledge { .. } => self.session_of(call.subject()?),
            _ => None,
        }
    }

    pub(super) fn has_lost_work(&self, call: &Call) -> bool {
        self.settled_by(call).is_some_and(|it| self[it].has_lost_work)
    }

    /// A commit or acknowledge that throws has told the application.
    pub(super) fn forget_lost_work(&mut self, call: &Call) {
        self.settled_by(call).into_iter().for_each(|it| self[it].has_lost_work = false);
    }

    /// A session whose work a reconnect gave up cannot settle what it has done since, either.
    pub(super) fn require_whole_work(
        &mut self,
        session: SessionId,
        class: ExceptionClass,
    ) -> Result<(), Exception> {
        if mem::take(&mut self[session].has_lost_work) {
            self.undo(session);
            return throw(class, "a reconnect gave the session's work up");
        }
        Ok(())
    }
}
