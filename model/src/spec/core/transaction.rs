//! Local transactions (section 6.2.7). A transacted session is always in one.
//!
//! | Its work | Meanwhile | On commit | On rollback or close |
//! |---|---|---|---|
//! | A send | Uncommitted | Released to its destination | Discarded |
//! | A receipt | In hand | Acknowledged | Given back |

use super::*;
use SessionMode::*;

impl Turn<'_> {
    /// A transacted session holds its sends until it commits. Any other releases them at once.
    pub fn dispatch(&mut self, message: MessageId) {
        let id = self.state[message].session;
        let session = &mut self.state[id];
        if session.mode == Transacted && session.closed.is_none() {
            let (newer_subscriptions, branch) = (Vec::new(), session.branch);
            session.uncommitted.push(UncommittedSend { message, newer_subscriptions, branch });
        } else {
            self.release(message, None, &[]);
        }
    }

    pub fn commit(&mut self, id: SessionId) {
        let mut sends = self.state[id].uncommitted.iter();
        let doomed = sends.any(|it| self.state.goes_to_deleted(it.message));
        match (self.refusal(id), self.thrown()) {
            // A provider may always give a transaction up, if it says so (TX-009).
            (None, Some(TransactionRolledBackException)) => self.undo(id, TX_006, false),
            // A send to a deleted temporary destination may fail as late as this (L-44).
            (_, Some(_)) if doomed => self.end_trace(),
            (Some((rule, class)), _) => self.must_throw(rule, class),
            (None, _) if self.must_end(TX_003) => self.apply(id, TX_003),
            (None, _) => {}
        }
    }

    pub fn rollback(&mut self, id: SessionId) {
        match self.refusal(id) {
            Some((rule, class)) => self.must_throw(rule, class),
            None if self.must_end(TX_006) => self.undo(id, TX_006, false),
            None => {}
        }
    }

    /// What `commit` and `rollback` throw in a session that has no local transaction.
    fn refusal(&self, id: SessionId) -> Option<(Rule, ExceptionClass)> {
        match (self.state.connection_of(id).api, self.state[id].mode) {
            (Api::Xa, _) => Some((XA_002, TransactionInProgressException)),
            (_, Auto | Client | DupsOk) => Some((TX_008, IllegalStateException)),
            (_, Transacted) => None,
        }
    }

    /// Each transaction begins as the last one ends, so there is always one to end (TX-001).
    fn must_end(&mut self, rule: Rule) -> bool {
        self.must_return(if self.threw(IllegalStateException) { TX_001 } else { rule })
    }

    /// Its receipts and its sends take effect together.
    pub fn apply(&mut self, id: SessionId, rule: Rule) {
        self.tell(Effect::TransactionEnding(id));
        self.acknowledge_all(id, TX_003);
        for send in std::mem::take(&mut self.state[id].uncommitted) {
            self.release(send.message, Some(rule), &send.newer_subscriptions);
        }
    }

    pub fn undo(&mut self, id: SessionId, rule: Rule, closing: bool) {
        self.tell(Effect::TransactionEnding(id));
        self.discard_uncommitted(id, TX_005);
        self.give_back(id, rule, closing);
    }

    pub fn discard_uncommitted(&mut self, id: SessionId, rule: Rule) {
        for send in std::mem::take(&mut self.state[id].uncommitted) {
            self.discard(send.message, Fate::Discarded(rule));
        }
    }
}

impl State {
    pub(crate) fn has_local_transaction(&self, id: SessionId) -> bool {
        self[id].mode == Transacted && self.connection_of(id).api != Api::Xa
    }
}

impl Message {
    /// The rule by which nobody may see it, not even the session that sent it (TX-010).
    pub(crate) fn hidden_by(&self) -> Option<Rule> {
        match self.fate {
            Fate::Uncommitted => Some(TX_002),
            Fate::Discarded(rule) | Fate::Refused(rule) => Some(rule),
            Fate::Released(_) => None,
        }
    }
}
