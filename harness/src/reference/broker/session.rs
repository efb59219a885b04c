//! Sessions: acknowledgement, recovery and local transactions (section 6.2).

use super::completion::Completion;
use super::listener::Running;
use super::*;
use std::{cmp::Reverse, mem};

#[derive(Clone, Hash)]
pub struct Session {
    pub connection: ConnectionId,
    pub mode: SessionMode,
    pub open: bool,
    /// The sends of the open transaction.
    pub outbox: Vec<Outgoing>,
    /// What the application consumed and has yet to settle, oldest first.
    pub receipts: Vec<Receipt>,
    /// The automatic acknowledgement that a failure would still lose.
    pub settled_last: Option<Receipt>,
    /// A reconnect gave up sends or receipts that the application takes for open.
    pub has_lost_work: bool,
    /// Whether creating a consumer starts the connection.
    pub auto_start: bool,
    pub is_xa: bool,
    /// The branch in which an XA session works. With none, it works as in AUTO_ACKNOWLEDGE.
    pub branch: Option<BranchId>,
    pub running: Option<Running>,
    /// The consumer whose listener threw last, and is called next.
    pub thrown_by: Option<ConsumerId>,
    /// No listener is called before this time.
    pub resting_until: u64,
    /// In the order of their sends.
    pub completions: VecDeque<Completion>,
    /// The producer whose callback holds.
    pub calling_back: Option<ProducerId>,
}

#[derive(Clone, Hash)]
pub struct Receipt {
    pub source: Source,
    pub entry: Entry,
}

impl Session {
    pub fn is_transacted(&self) -> bool {
        self.mode == SessionMode::Transacted && (!self.is_xa || self.branch.is_some())
    }

    pub fn acknowledges_itself(&self) -> bool {
        self.mode != SessionMode::Client && !self.is_transacted()
    }

    /// Whether a listener or callback holds.
    pub fn is_calling_out(&self) -> bool {
        self.running.is_some() || self.calling_back.is_some()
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
        let session = Session {
            connection,
            mode,
            open: true,
            outbox: vec![],
            receipts: vec![],
            settled_last: None,
            has_lost_work: false,
            auto_start: self.is_simplified(connection),
            is_xa: self.api(connection) == Api::Xa,
            branch: None,
            running: None,
            thrown_by: None,
            resting_until: 0,
            completions: VecDeque::new(),
            calling_back: None,
        };
        self.sessions.insert(name, session);
        DONE
    }

    /// Records a consumed message, and settles what the session's mode settles unasked.
    pub(super) fn consume(&mut self, session: SessionId, receipt: Receipt) {
        let Policy { lazy_acknowledgements, acknowledges_late, .. } = self.policy;
        let session = &mut self[session];
        if session.mode == SessionMode::Auto {
            session.settled_last = acknowledges_late.then_some(receipt);
            return;
        }
        session.receipts.push(receipt);
        let limit = if session.mode == SessionMode::DupsOk { lazy_acknowledgements } else { 0 };
        if session.acknowledges_itself() && session.receipts.len() > limit {
            session.receipts.clear();
        }
    }

    pub(super) fn acknowledge(&mut self, session: SessionId) -> Reply {
        if self[session].mode == SessionMode::Client {
            self.require_open(session)?;
            self.require_whole_work(session, ExceptionClass::IllegalStateException)?;
            self[session].receipts.clear();
        } else if !self.is_broken(session)
            && (!self.policy.forgives_mistakes || self.is_simplified(session))
        {
            self.require_open(session)?;
        }
        DONE
    }

    pub(super) fn recover(&mut self, session: SessionId) -> Reply {
        self.require_open(session)?;
        if self[session].mode == SessionMode::Transacted {
            return illegal_state("the session is transacted");
        }
        if !self.policy.settles_before_listeners {
            let current = self[session].running.as_mut().and_then(|it| it.receipt.take());
            self[session].receipts.extend(current);
        }
        for receipt in &mut self[session].receipts {
            receipt.entry.recovered_by = Some(session);
        }
        self[session].has_lost_work = false;
        self.undo(session);
        DONE
    }

    pub(super) fn commit(&mut self, session: SessionId) -> Reply {
        if self.is_broken(session) && self[session].is_transacted() {
            return throw(
                ExceptionClass::TransactionRolledBackException,
                "the connection was lost",
            );
        }
        self.require_transaction(session)?;
        self.require_whole_work(session, ExceptionClass::TransactionRolledBackException)?;
        self.commit_work(session);
        DONE
    }

    pub fn commit_work(&mut self, session: SessionId) {
        self[session].receipts.clear();
        let outbox = mem::take(&mut self[session].outbox);
        self.release(outbox);
    }

    /// Publishes the sends of a transaction that has committed.
    pub(super) fn release(&mut self, mut outbox: Vec<Outgoing>) {
        if self.policy.commits_by_producer {
            outbox.sort_by_key(|outgoing| Reverse(outgoing.producer));
        }
        for outgoing in outbox {
            self.publish(outgoing);
        }
    }

    pub(super) fn rollback(&mut self, session: SessionId) -> Reply {
        self.require_transaction(session)?;
        self[session].has_lost_work = false;
        self.undo(session);
        DONE
    }

    fn require_transaction(&self, session: SessionId) -> Result<(), Exception> {
        self.require_open(session)?;
        if self[session].is_xa {
            let text = "the transaction manager decides the work of an XA session";
            throw(ExceptionClass::TransactionInProgressException, text)
        } else if self[session].is_transacted() {
            Ok(())
        } else {
            illegal_state("the session is not transacted")
        }
    }

    /// Discards the session's uncommitted sends and hands back every message that it holds.
    pub fn undo(&mut self, session: SessionId) {
        self[session].outbox.clear();
        for receipt in mem::take(&mut self[session].receipts).into_iter().rev() {
            self.redeliver(receipt);
        }
        for consumer in self.consumers_of(session) {
            self.release_prefetched(consumer);
        }
    }

    pub fn close_session(&mut self, session: SessionId) {
        self.detach_branch(session, Phase::Ended);
        self.undo(session);
        for consumer in self.consumers_of(session) {
            self.close_consumer(consumer);
        }
        for producer in self.producers.values_mut().filter(|p| p.session == session) {
            producer.open = false;
        }
        for browser in self.browsers.values_mut().filter(|b| b.session == session) {
            browser.open = false;
        }
        self[session].open = false;
    }

    /// The session's open consumers.
    pub fn consumers_of(&self, session: SessionId) -> Vec<ConsumerId> {
        let open = self.consumers.iter().filter(|(_, c)| c.open && c.session == session);
        open.map(|(&name, _)| name).collect()
    }
}
