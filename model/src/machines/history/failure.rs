//! Cuts and crashes, and the calls that they leave in doubt.

use super::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct FailureFacts {
    happened: bool,
    pub crashed: bool,
    /// By session, the last receipt of an AUTO session, which a failure may bring back.
    pub last_consumed: [Option<u8>; NAMES],
    pub due_at_crash: Copies,
    /// The work of the commit in doubt that has yet to arrive.
    pub sends: Copies,
    pub receipts: Copies,
    /// What has been seen of that commit.
    took_effect: bool,
    was_undone: bool,
}

impl History {
    pub(super) fn is_broken(&self, call: &Call) -> bool {
        call.subject().is_some_and(|it| self.connections[self.connection_behind(it)].broken)
    }

    pub(super) fn cut(&mut self, connection: ConnectionId) {
        self.connections[connection.0 as usize].broken = true;
        self.failure.happened = true;
        self.reconnect();
    }

    pub(super) fn crash(&mut self) {
        for session in self.sessions.into_iter().filter(|it| it.mode.is_some() && !it.closed) {
            self.cut(ConnectionId(session.connection.into()));
        }
        self.lose_unprepared_branch();
        self.failure.crashed = true;
        self.failure.due_at_crash = self.due;
    }

    pub(super) fn note_last_consumed(&mut self, consumer: ConsumerId, it: Copies) {
        // Scopes without failures would only be larger for knowing it.
        if self.may_fail {
            self.failure.last_consumed[self.session_of(consumer)] = Some(it.ilog2() as u8);
            self.note_repeatable();
        }
    }

    /// The session closes.
    pub(super) fn unsettle_last(&mut self, session: usize) {
        let broken = self.connections[usize::from(self.sessions[session].connection)].broken;
        if let Some(bit) = self.failure.last_consumed[session].take().filter(|_| broken) {
            self.acknowledged &= !(1 << bit);
        }
    }

    /// The call threw on a broken connection, so it may have taken effect or not. A close has.
    pub(super) fn leave_in_doubt(&mut self, call: &Call) {
        self.fail_after_reconnect(call);
        let due = self.due;
        match *call {
            Call::Close { object } => return self.close(object),
            Call::Send(ref sending) => self.send(sending),
            Call::Commit { session } => {
                self.failure.receipts = self.empty_hands(session.0 as usize);
                for message in self.uncommitted(session.0 as usize) {
                    self.failure.sends |= self.route(message);
                }
            }
            _ => {}
        }
        self.due = due;
    }

    pub(super) fn arrive_after_failure(&mut self, it: Copies) {
        let FailureFacts { happened, due_at_crash, sends, receipts, .. } = self.failure;
        self.check(SurvivesFailure, !happened || self.acknowledged & it == 0);
        self.witness(SurvivesFailure, due_at_crash & it != 0);
        self.witness(WholeCommitInDoubt, sends & it != 0 && receipts != 0);
        self.learn_of_commit(sends & it != 0, receipts & it != 0);
        self.failure.due_at_crash &= !it;
        self.failure.sends &= !it;
        self.failure.receipts &= !it;
    }

    /// A sole consumer found none of these copies.
    pub(super) fn miss_after_failure(&mut self, here: Copies) {
        let FailureFacts { happened, sends, receipts, .. } = self.failure;
        self.check(SurvivesFailure, !happened || self.due & here == 0);
        let missing = self.persistent(here);
        self.learn_of_commit(receipts & missing != 0, sends & missing != 0);
    }

    fn learn_of_commit(&mut self, took_effect: bool, was_undone: bool) {
        self.failure.took_effect |= took_effect;
        self.failure.was_undone |= was_undone;
        self.check(WholeCommitInDoubt, !(self.failure.took_effect && self.failure.was_undone));
    }
}
