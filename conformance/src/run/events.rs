//! Sees calls through that listeners, callbacks or XA branches stand in the way of.

use super::Run;
use jms_model::vocabulary::*;
use jms_model::{Expectation, Phase};

impl Run<'_> {
    pub fn awaited(&self) -> Expectation {
        self.state().awaited(self.context)
    }

    /// Lets whatever holds return, and takes the events that are owed, or also those that may come.
    pub fn flush(&mut self, down_to: Expectation) {
        // A DUPS_OK session may repeat its messages for ever.
        for _ in 0..4 * self.state().messages_sent() + 8 {
            for (session, _) in self.state().holders().collect::<Vec<_>>() {
                self.perform(Call::Return { session, throws: false });
            }
            let wanted = self.awaited() == Expectation::Owed || self.awaited() == down_to;
            if !wanted || !self.perform(Call::Await { wait: 0 }) {
                return;
            }
        }
    }

    /// A listener that was wrongly entered holds like any other, so its event is looked for before
    /// a call that would wait for it, or after which it would seem to have come in its time.
    pub fn look_before(&mut self, call: &Call) {
        use Call::*;
        let may_wait = matches!(
            call,
            Close { .. }
                | Stop { .. }
                | Commit { .. }
                | Rollback { .. }
                | Recover { .. }
                | SetListener { .. }
        );
        let state = self.state();
        if (may_wait && state.may_meet_former_listener(call))
            || ((may_wait || matches!(call, Start { .. })) && state.holds_back_from_listener(call))
        {
            self.perform(Await { wait: 1 });
        }
    }

    /// Ends the branches that would be under way when the object closes.
    pub fn end_branches(&mut self, closing: Object) {
        let mut branches: Vec<_> = self.state().branches().collect();
        branches.retain(|&(_, session, _)| {
            closing == session.into() || closing == self.state().connection_behind(session).into()
        });
        for wanted in [Phase::Active, Phase::Suspended] {
            for &(branch, session, _) in branches.iter().filter(|(.., phase)| *phase == wanted) {
                self.perform(Call::Xa { session, action: XaAction::End, branch });
            }
        }
    }

    /// Starts a branch on the session, if it is an XA session that is in none.
    pub fn enlist(&mut self, session: SessionId) {
        self.perform(Call::Xa {
            session,
            action: XaAction::Start,
            branch: self.state().next_branch(),
        });
    }

    /// The call, begun if it could otherwise block.
    pub fn unblocking(&self, call: Call) -> Call {
        if self.admits(&call).is_ok() {
            return call;
        }
        Call::Begin { task: self.state().next_task(), within: None, inner: Box::new(call) }
    }

    /// Closes the connections that will not mend, since nothing else may be done until then.
    pub fn close_broken(&mut self) {
        for connection in self.state().broken().collect::<Vec<_>>() {
            self.perform(self.unblocking(Call::close(connection)));
            self.flush(Expectation::Owed);
        }
    }

    pub(super) fn close_fully(&mut self, object: Object) {
        self.end_branches(object);
        self.look_before(&Call::Close { object });
        self.perform(self.unblocking(Call::Close { object }));
        self.flush(Expectation::Owed);
    }
}
