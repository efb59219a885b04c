//! Local transactions (section 6.2.7).

use super::provenance::{Ground, when};
use super::{Breach, Turn};
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
use jms_specs::Rules;

impl Turn<'_> {
    pub(super) fn commit(&mut self, id: SessionId) {
        let transacted = self.state[id].mode == SessionMode::Transacted
            && self.state.connection_of(id).api != Api::Xa;
        // A provider may always give a transaction up, if it says so (TX-009).
        if transacted && self.thrown() == Some(TransactionRolledBackException) {
            return self.undo_transaction(id, TX_009.into(), false);
        }
        // A send to a deleted temporary destination may fail as late as this (L-44).
        let mut destinations =
            self.state[id].uncommitted.iter().filter_map(|it| self.state[it.message].destination);
        if self.thrown().is_some() && destinations.any(|it| self.state.is_deleted(it)) {
            self.ruling.ends_trace = true;
        } else if self.ends_transaction(id, TX_003) {
            self.apply_transaction(id, Rules::empty());
        }
    }

    pub(super) fn apply_transaction(&mut self, id: SessionId, circumstances: Rules) {
        let ground =
            Ground::new(self.now().did("committed"), TX_003).amid(self.breadth(id) | circumstances);
        self.state[id].transaction_amid.clear();
        self.settle_receipts(id, ground);
        for send in std::mem::take(&mut self.state[id].uncommitted) {
            self.release(send.message, Some(ground), &send.newer_subscriptions);
        }
    }

    pub(super) fn rollback(&mut self, id: SessionId) {
        if self.ends_transaction(id, TX_006) {
            self.undo_transaction(id, Rules::empty(), false);
        }
    }

    /// Whether this commit or rollback ended a transaction, and so began the next.
    fn ends_transaction(&mut self, id: SessionId, rule: Rule) -> bool {
        let session = &self.state[id];
        if self.state.connection_of(id).api == Api::Xa {
            self.must_refuse(XA_002, TransactionInProgressException, |breach| breach);
            return false;
        } else if session.mode != SessionMode::Transacted {
            self.must_refuse(TX_008, IllegalStateException, |breach| breach);
            return false;
        }
        let later = *session.ended_a_transaction;
        // That is the exception for a session with no transaction.
        let rule = if self.thrown() == Some(IllegalStateException) { TX_001 } else { rule };
        // With nothing broken, a commit that fails has rolled back.
        let orphaned = self.orphans(id) | when(rule == TX_003, TX_009);
        if !self.returned_or(rule, |breach: Breach| breach.amid(orphaned)) {
            return false;
        }
        self.exercise(when(later, TX_001));
        *self.state[id].ended_a_transaction = true;
        true
    }

    pub(super) fn undo_transaction(&mut self, id: SessionId, circumstances: Rules, closing: bool) {
        let (now, breadth) = (self.now(), self.breadth(id) | circumstances);
        self.state[id].transaction_amid.clear();
        let unsent = Ground::new(now.did("rolled back the send of"), TX_005);
        self.destroy_uncommitted(id, unsent.amid(breadth));
        let unreceived = Ground::new(now.did("rolled back the delivery of"), TX_006);
        self.undo_receipts(id, unreceived.amid(breadth), closing);
    }

    pub(super) fn destroy_uncommitted(&mut self, id: SessionId, ground: Ground) {
        for send in std::mem::take(&mut self.state[id].uncommitted) {
            self.destroy(send.message, ground);
        }
    }

    /// What sets the open transaction apart, such as TX-004 if it spans several destinations.
    pub(super) fn breadth(&self, id: SessionId) -> Rules {
        let session = &self.state[id];
        let sent = session.uncommitted.iter().map(|send| send.message);
        let received = session.unsettled.iter().map(|receipt| receipt.copy.message);
        let mut destinations = sent.chain(received).map(|message| self.state[message].destination);
        let first = destinations.next();
        let enlisted = session.uncommitted.iter().any(|send| send.branch.is_some());
        when(destinations.any(|other| Some(other) != first), TX_004)
            | when(enlisted, XA_004)
            | *session.transaction_amid
    }
}
