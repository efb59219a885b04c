//! Sessions: acknowledgement, recovery and local transactions (section 6.2).

use super::*;
use std::{cmp::Reverse, mem};

pub struct Session {
    pub connection: ConnectionId,
    pub mode: SessionMode,
    pub open: bool,
    /// The sends of the open transaction.
    pub outbox: Vec<Outgoing>,
    /// What the application consumed and has yet to settle, oldest first.
    pub receipts: Vec<Receipt>,
}

#[derive(Clone)]
pub struct Receipt {
    pub source: Source,
    pub entry: Entry,
}

impl Session {
    pub fn is_transacted(&self) -> bool {
        self.mode == SessionMode::Transacted
    }
}

impl Broker {
    pub(super) fn create_session(
        &mut self,
        connection: ConnectionId,
        name: SessionId,
        mode: SessionMode,
    ) -> Reply {
        self.require_open(connection)?;
        let session = Session { connection, mode, open: true, outbox: vec![], receipts: vec![] };
        self.sessions.insert(name, session);
        DONE
    }

    /// Records a consumed message, and settles what the session's mode settles unasked.
    pub(super) fn consume(&mut self, session: SessionId, receipt: Receipt) {
        let unsettled_limit = match self[session].mode {
            SessionMode::Auto => 0,
            SessionMode::DupsOk => self.policy.lazy_acknowledgements,
            SessionMode::Client | SessionMode::Transacted => usize::MAX,
        };
        let receipts = &mut self[session].receipts;
        receipts.push(receipt);
        if receipts.len() > unsettled_limit {
            receipts.clear();
        }
    }

    pub(super) fn acknowledge(&mut self, session: SessionId) -> Reply {
        if self[session].mode == SessionMode::Client {
            self.require_open(session)?;
            self[session].receipts.clear();
        } else if !self.policy.forgives_mistakes {
            self.require_open(session)?;
        }
        DONE
    }

    pub(super) fn recover(&mut self, session: SessionId) -> Reply {
        self.require_open(session)?;
        if self[session].is_transacted() {
            return illegal_state("the session is transacted");
        }
        for receipt in &mut self[session].receipts {
            receipt.entry.recovered_by = Some(session);
        }
        self.undo(session);
        DONE
    }

    pub(super) fn commit(&mut self, session: SessionId) -> Reply {
        self.require_transaction(session)?;
        self.commit_work(session);
        DONE
    }

    pub fn commit_work(&mut self, session: SessionId) {
        self[session].receipts.clear();
        let mut outbox = mem::take(&mut self[session].outbox);
        if self.policy.commits_by_producer {
            outbox.sort_by_key(|outgoing| Reverse(outgoing.producer));
        }
        for outgoing in outbox {
            self.publish(outgoing);
        }
    }

    pub(super) fn rollback(&mut self, session: SessionId) -> Reply {
        self.require_transaction(session)?;
        self.undo(session);
        DONE
    }

    fn require_transaction(&self, session: SessionId) -> Result<(), Exception> {
        self.require_open(session)?;
        if self[session].is_transacted() {
            Ok(())
        } else {
            illegal_state("the session is not transacted")
        }
    }

    /// Discards the session's uncommitted sends and hands back every message that it holds.
    fn undo(&mut self, session: SessionId) {
        self[session].outbox.clear();
        for receipt in mem::take(&mut self[session].receipts) {
            self.redeliver(receipt);
        }
        for consumer in self.consumers_of(session) {
            self.release_prefetched(consumer);
        }
    }

    pub(super) fn close_session(&mut self, session: SessionId) {
        self.undo(session);
        for consumer in self.consumers_of(session) {
            self.close_consumer(consumer);
        }
        for producer in self.producers.values_mut().filter(|p| p.session == session) {
            producer.open = false;
        }
        self[session].open = false;
    }

    /// The session's open consumers.
    pub fn consumers_of(&self, session: SessionId) -> Vec<ConsumerId> {
        let open = self.consumers.iter().filter(|(_, c)| c.open && c.session == session);
        open.map(|(&name, _)| name).collect()
    }
}
