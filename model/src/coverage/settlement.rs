//! Acknowledgement, transactions and the ways to a redelivery.

use super::observer::{Branch, Observer, Work};
use super::{Feature as F, Features, when};
use crate::vocabulary::*;
use std::mem::take;

fn differ<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    items.next().is_some_and(|first| items.any(|it| it != first))
}

impl Observer {
    /// Of whatever settles this work, either way.
    fn of_work(&self, work: &Work) -> Features {
        let sent = work.sends.iter().filter_map(|it| self.messages.get(it));
        when(work.receipts.len() > 1, F::SeveralUnsettled)
            | when(differ(work.receipts.iter().map(|it| it.0)), F::SeveralSources)
            | when(work.sends.len() > 1, F::SeveralSendsInTransaction)
            | when(differ(sent.map(|it| it.destination)), F::SpanningTransaction)
            | when(!work.sends.is_empty() && !work.receipts.is_empty(), F::MixedTransaction)
    }

    /// The message that a listener or a waiting receive of the session may have taken before the
    /// trace hears of it.
    pub(super) fn unheard_receipt(&self, id: SessionId) -> Option<(ConsumerId, MessageId)> {
        let session = self.sessions.get(&id)?;
        let receives = self.tasks.values().filter_map(|call| match *call {
            Call::Receive { consumer, .. } | Call::ReceiveForEver { consumer } => Some(consumer),
            _ => None,
        });
        let receives = receives.filter(|_| !is_automatic(session.mode));
        let mut takers = self.idle_listeners().chain(receives).filter(|&it| {
            self.readers.get(&it.into()).is_some_and(|it| it.session == id && it.selector.is_none())
        });
        takers.find_map(|it| Some((it, self.next(it)?)))
    }

    pub(super) fn of_giving_back(&self, work: &Work) -> Features {
        let mut received = work.receipts.iter().filter_map(|it| self.messages.get(&it.1));
        self.of_work(work)
            | when(!work.receipts.is_empty(), F::Redelivery)
            | when(received.any(|it| it.given_back), F::RepeatedRedelivery)
    }

    fn of_end(&self, work: &Work, commits: bool) -> Features {
        let (sent, received) = (!work.sends.is_empty(), !work.receipts.is_empty());
        if commits {
            self.of_work(work) | when(sent, F::CommitOfSends) | when(received, F::CommitOfReceipts)
        } else {
            self.of_giving_back(work)
                | when(sent, F::RollbackOfSends)
                | when(received, F::RollbackOfReceipts)
        }
    }

    pub(super) fn of_local_end(&self, id: SessionId, commits: bool) -> Features {
        let Some(session) = self.sessions.get(&id).filter(|it| !it.closed) else {
            return Features::empty();
        };
        if session.mode != SessionMode::Transacted || self.traits(id.into()).contains(F::Xa) {
            return F::CommitWithoutTransaction.into();
        }
        self.of_end(&session.work, commits)
            | when(!session.incomplete.is_empty() || session.in_callback, F::SettleDuringAsyncSend)
    }

    pub(super) fn of_recover(&self, id: SessionId) -> Features {
        F::Recover
            | match self.sessions.get(&id).filter(|it| !it.closed) {
                Some(it) if it.mode == SessionMode::Transacted => F::RecoverInTransaction.into(),
                Some(it) if !it.work.receipts.is_empty() => {
                    F::RecoverOfReceipts | self.of_giving_back(&it.work)
                }
                _ => Features::empty(),
            }
    }

    pub(super) fn of_throw(&self, id: SessionId) -> Features {
        let redelivers = self.sessions.get(&id).filter(|it| is_automatic(it.mode));
        F::ListenerThrows | redelivers.map(|it| self.of_giving_back(&it.work)).unwrap_or_default()
    }

    pub(super) fn of_acknowledge(&self, consumer: ConsumerId, first: bool) -> Features {
        let session = self.session(consumer).filter(|it| !it.closed);
        let (Some(session), Some(reader)) = (session, self.readers.get(&consumer.into())) else {
            return F::Acknowledge.into();
        };
        let covers_others = session.mode == SessionMode::Client
            && session.work.receipts.iter().any(|it| it.0 != consumer);
        F::Acknowledge
            | self.of_work(&session.work)
            | when(covers_others, F::AcknowledgeSpansConsumers)
            | when(session.mode == SessionMode::Transacted, F::AcknowledgeInTransaction)
            | when(first && reader.first != reader.last, F::AcknowledgeEarlierMessage)
            | when(reader.came_back_empty, F::AcknowledgeAfterEmptyReceive)
    }

    pub(super) fn of_xa(&self, session: SessionId, action: XaAction, id: BranchId) -> Features {
        let branch = self.branches.get(&id);
        let end = |commits| branch.map(|it| self.of_end(&it.work, commits)).unwrap_or_default();
        // Once its own session has gone, a branch can be completed only through another.
        let owner = branch
            .map(|it| it.session)
            .filter(|it| *it != session && !self.is_closed((*it).into()));
        when(
            owner.and_then(|it| self.connection(it)).is_some_and(|it| !it.broken),
            F::BranchOnOtherSession,
        ) | match action {
            XaAction::Start => F::XaStart | when(!self.branches.is_empty(), F::SeveralBranches),
            XaAction::End => F::XaEnd.into(),
            XaAction::Suspend | XaAction::Resume => F::XaSuspend.into(),
            XaAction::Join => F::XaJoin.into(),
            XaAction::Fail => F::XaFail.into(),
            XaAction::Forget => F::XaForget.into(),
            XaAction::Prepare => F::XaPrepare.into(),
            XaAction::Commit => F::XaCommit | end(true),
            XaAction::CommitOnePhase => F::XaOnePhase | end(true),
            XaAction::Rollback => F::XaRollback | end(false),
        }
    }

    pub(super) fn take_work(&mut self, session: SessionId) -> Work {
        self.sessions.get_mut(&session).map(|it| take(&mut it.work)).unwrap_or_default()
    }

    pub(super) fn commit(&mut self, session: SessionId, work: Work) {
        work.sends.into_iter().for_each(|it| self.release(session, it));
    }

    pub(super) fn roll_back(&mut self, session: SessionId) {
        let work = self.take_work(session);
        self.give_back(work);
    }

    fn give_back(&mut self, work: Work) {
        for (consumer, message) in work.receipts.into_iter().rev() {
            self.messages.entry(message).and_modify(|it| it.given_back = true);
            let source = self.readers.get(&consumer.into()).map(|it| it.source);
            if let Some(store) = source.and_then(|it| self.stores.get_mut(&it)) {
                store.waiting.insert(0, message);
            }
        }
    }

    pub(super) fn xa(&mut self, session: SessionId, action: XaAction, id: BranchId) {
        let leaves = matches!(action, XaAction::End | XaAction::Suspend | XaAction::Fail);
        let done = if leaves { self.take_work(session) } else { Work::default() };
        let new = Branch { session, work: Work::default(), prepared: false, complete: false };
        let branch = self.branches.entry(id).or_insert(new);
        branch.work.sends.extend(done.sends);
        branch.work.receipts.extend(done.receipts);
        branch.prepared |= action == XaAction::Prepare;
        if let XaAction::Commit | XaAction::CommitOnePhase | XaAction::Rollback = action {
            branch.complete = true;
            let (owner, work) = (branch.session, take(&mut branch.work));
            if action == XaAction::Rollback {
                self.give_back(work)
            } else {
                self.commit(owner, work)
            }
        }
    }
}

pub(super) fn is_automatic(mode: SessionMode) -> bool {
    matches!(mode, SessionMode::Auto | SessionMode::DupsOk)
}
