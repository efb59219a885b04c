//! Distributed transactions (sections 6.1.8 and 11.3.5).
//!
//! A branch's work stays with the session that did it, marked with the branch, even once that
//! session has closed.

use super::provenance::{Aside, Deed, when};
use super::{Allowed, Breach, Severity, State, Symptom, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

/// How far a branch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Active,
    Suspended,
    Ended,
    Prepared,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    pub(super) session: SessionId,
    pub(super) phase: Phase,
    since: Aside<Deed>,
    /// The broker has crashed since it reached this phase.
    crashed: Aside<bool>,
}

impl State {
    /// XA lets a provider roll back an unprepared branch whose connection has gone, though JMS
    /// leaves a closed connection's work to the transaction manager. And JMS lets a failure take
    /// non-persistent work, though XA asks that every prepared branch be remembered.
    pub(super) fn gravity_of_losing(&self, id: BranchId) -> Severity {
        let connection = self.connection_of(self[id].session);
        let contested = match self[id].phase {
            Phase::Prepared => {
                (connection.broken.is_some() || *self[id].crashed) && !self.has_lasting_work(id)
            }
            _ => connection.closed.is_some(),
        };
        if contested { Severity::Note } else { Severity::Violation }
    }

    /// Whether the branch has sent or received something that a provider has to store.
    fn has_lasting_work(&self, id: BranchId) -> bool {
        let it = &self[self[id].session];
        let sends = it.uncommitted.iter().map(|send| (send.branch, send.message));
        let mut work = sends.chain(it.unsettled.iter().map(|it| (it.branch, it.copy.message)));
        work.any(|(branch, message)| {
            branch == Some(id)
                && self[message].persistent
                && self[message].expiry().is_none()
                && matches!(self[message].destination, Some(Destination::Queue(_)))
        })
    }

    /// Every branch so far, with the session that started it.
    pub fn branches(&self) -> impl Iterator<Item = (BranchId, SessionId, Phase)> {
        self.branches.iter().map(|(&id, it)| (id, it.session, it.phase))
    }
}

impl Turn<'_> {
    pub(super) fn xa(&mut self, session: SessionId, action: XaAction, id: BranchId) {
        use XaAction::*;
        let old = self.state.branches.get(&id).cloned();
        let owner = old.as_ref().map_or(session, |it| it.session);
        let orphaned = when(
            self.state.is_closed(owner) && self.state.connection_of(owner).broken.is_none(),
            XA_005,
        );
        // Until it has prepared, a provider may always give a branch up, if it says so.
        let gave_up = self.thrown() == Some(ExceptionClass::TransactionRolledBackException)
            && (action == Rollback
                || matches!(action, Prepare | CommitOnePhase) && orphaned.is_empty());
        let severity =
            old.as_ref().map_or(Severity::Violation, |_| self.state.gravity_of_losing(id));
        let explain = |breach: Breach| match &old {
            Some(old) if orphaned.is_empty() => breach.at_most(severity).because(*old.since, id),
            Some(old) => breach.under(XA_005).at_most(severity).because(*old.since, id),
            None => breach,
        };
        if !gave_up && !self.returned_or(XA_004, explain) {
            return;
        }
        if *self.outcome == Outcome::ReadOnly && self.state.has_lasting_work(id) {
            return self.report_and_end(explain(Breach::new(
                XA_004,
                Symptom::WorkCalledReadOnly,
                Allowed::VoteToCommit,
            )));
        }
        let (phase, did) = match action {
            _ if gave_up || action == Rollback => {
                self.finish_branch(id, false, orphaned);
                (Phase::Finished, "rolled back")
            }
            Start | Resume => (Phase::Active, "started"),
            Suspend => (Phase::Suspended, "suspended"),
            End => (Phase::Ended, "ended"),
            Prepare if *self.outcome != Outcome::ReadOnly => (Phase::Prepared, "prepared"),
            _ => {
                self.finish_branch(id, true, orphaned);
                (Phase::Finished, "committed")
            }
        };
        if matches!(action, Start | Resume | Suspend | End) {
            let current = &mut self.state[session].branch;
            *current =
                if phase == Phase::Active { Some(id) } else { current.filter(|&it| it != id) };
        }
        self.state.branches.insert(
            id,
            Branch {
                session: owner,
                phase,
                since: Aside(self.now().did(did)),
                crashed: Aside(false),
            },
        );
    }

    /// Ends the branch's work like a local transaction, and leaves the session's other work alone.
    fn finish_branch(&mut self, id: BranchId, commit: bool, circumstances: Rules) {
        let session = self.state[id].session;
        let it = &mut self.state[session];
        let receipts: Vec<_> = it.unsettled.extract_if(.., |it| it.branch != Some(id)).collect();
        let sends: Vec<_> = it.uncommitted.extract_if(.., |it| it.branch != Some(id)).collect();
        let closed = it.closed.is_some();
        match commit {
            true => self.apply_transaction(session, circumstances | XA_004),
            false => self.undo_transaction(session, circumstances | XA_004, closed),
        }
        self.try_settled(session);
        (self.state[session].unsettled, self.state[session].uncommitted) = (receipts, sends);
    }

    pub(super) fn leave_to_transaction_manager(&mut self, session: SessionId) {
        let healthy = self.state.connection_of(session).broken.is_none();
        *self.state[session].transaction_amid |= when(healthy, XA_005);
        for receipt in &mut self.state[session].unsettled {
            receipt.copy.story.promise.circumstances |= when(healthy, XA_005);
        }
    }

    pub(super) fn lose_unprepared_branches(&mut self) {
        self.state.branches.iter_mut().for_each(|(_, branch)| *branch.crashed = true);
        let unprepared = self
            .state
            .branches()
            .filter(|(_, _, phase)| !matches!(phase, Phase::Prepared | Phase::Finished));
        for (id, session, _) in unprepared.collect::<Vec<_>>() {
            self.finish_branch(id, false, Rules::empty());
            (self.state[id].phase, self.state[session].branch) = (Phase::Finished, None);
        }
    }

    pub(super) fn xa_recover(&mut self) {
        let Outcome::Branches(listed) = self.outcome else {
            self.returned(XA_004);
            return;
        };
        let prepared = |id: &BranchId| {
            self.state.branches.get(id).is_some_and(|it| it.phase == Phase::Prepared)
        };
        let missing = self.state.branches.keys().find(|id| prepared(id) && !listed.contains(id));
        let (id, symptom, allowed) = match (missing, listed.iter().find(|id| !prepared(id))) {
            (Some(&id), _) => (id, Symptom::PreparedNotListed, Allowed::BranchListed(id)),
            (_, Some(&id)) => (id, Symptom::UnpreparedListed, Allowed::BranchNotListed(id)),
            _ => return self.exercise(when(!listed.is_empty(), XA_004)),
        };
        let breach = Breach::new(XA_004, symptom, allowed);
        self.report_and_end(match self.state.branches.get(&id) {
            Some(it) => breach
                .at_most(missing.map_or(Severity::Violation, |_| self.state.gravity_of_losing(id)))
                .amid(when(
                    missing.is_some()
                        && self.state.is_closed(it.session)
                        && self.state.connection_of(it.session).broken.is_none(),
                    XA_005,
                ))
                .because(*it.since, id),
            None => breach,
        });
    }
}
