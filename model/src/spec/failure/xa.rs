//! Distributed transactions (sections 6.1.8 and 11.3.5).
//!
//! A branch's work stays with the session that did it, marked with the branch, even once that
//! session has closed.

use super::*;

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Committed,
    RolledBack,
    /// It cannot commit, and nothing says how soon the provider gives it up.
    LeftToTimeOut,
    InDoubt,
}

impl State {
    /// XA lets a provider roll back an unprepared branch whose connection has gone, though JMS
    /// leaves a closed connection's work to the transaction manager. And JMS lets a failure take
    /// non-persistent work, though XA asks that every prepared branch be remembered.
    pub(crate) fn may_be_lost(&self, id: BranchId) -> bool {
        let Some(branch) = self.branches.get(&id) else { return false };
        match branch.phase {
            Phase::Prepared => {
                (self.is_broken(branch.session) || branch.crashed) && !self.has_lasting_work(id)
            }
            _ => self.connection_of(branch.session).closed().is_some(),
        }
    }

    /// Whether the branch has sent or received something that a provider has to store.
    fn has_lasting_work(&self, id: BranchId) -> bool {
        let it = &self[self[id].session];
        let sends = it.uncommitted.iter().map(|send| (send.branch, send.message));
        let mut work = sends.chain(it.in_hand.iter().map(|it| (it.branch, it.copy.message)));
        work.any(|(branch, message)| {
            branch == Some(id)
                && self[message].persistent
                && self[message].expiry().is_none()
                && matches!(self[message].destination, Some(Destination::Queue(_)))
        })
    }

    /// Whether the branch keeps its receipts through a failure.
    pub(super) fn is_kept(&self, branch: Option<BranchId>) -> bool {
        branch
            .and_then(|it| self.branches.get(&it))
            .is_some_and(|it| it.phase == Phase::Prepared && it.failed != Some(XaAction::Rollback))
    }

    /// Whether an orderly close has left the session's work to the transaction manager (XA-005).
    pub(crate) fn is_left_to_manager(&self, session: SessionId) -> bool {
        self.is_closed(session) && !self.is_broken(session)
    }
}

impl Turn<'_> {
    pub fn xa(&mut self, session: SessionId, action: XaAction, id: BranchId) {
        use XaAction::*;
        match action {
            Fail => return self.fail_branch(session, id),
            // XA gives XAER_NOTA for a branch that is over, and JMS does not repeat that.
            Forget => {
                let deviation = self.unless_thrown(XA_004, XAException);
                return deviation.into_iter().for_each(|it| self.report(it.contested()));
            }
            _ => {}
        }
        let owner = self.state.branches.get(&id).map_or(session, |it| it.session);
        let (left, contested) = (self.state.is_left_to_manager(owner), self.state.may_be_lost(id));
        let rule = if left { XA_005 } else { XA_004 };
        // Until it has prepared, a provider may always give a branch up, if it says so.
        let gave_up = self.threw(TransactionRolledBackException)
            && (action == Rollback || (matches!(action, Prepare | CommitOnePhase) && !left));
        if !gave_up && self.is_excused_by_failure(session, id) {
            return self.fail_on_branch(session, action, id);
        }
        if !gave_up && !self.must_return_or(rule, |it| it.contested_if(contested)) {
            return;
        }
        let votes = !gave_up && matches!(action, Prepare | CommitOnePhase);
        if votes && !self.reclaim(owner, Some(id)) {
            return;
        }
        let read_only = *self.outcome == Outcome::ReadOnly;
        if read_only && self.state.has_lasting_work(id) {
            let deviation =
                Deviation::new(rule, Symptom::WorkCalledReadOnly, Allowed::VoteToCommit);
            return self.report_and_end(deviation.contested_if(contested));
        }
        let phase = match action {
            _ if gave_up || action == Rollback => self.finish_branch(id, Ending::RolledBack),
            Start | Resume | Join => Phase::Active,
            Suspend => Phase::Suspended,
            End => Phase::Ended,
            Prepare if !read_only => Phase::Prepared,
            _ => self.finish_branch(id, Ending::Committed),
        };
        let current = &mut self.state[session].branch;
        match action {
            Start | Resume | Join => *current = Some(id),
            Suspend | End => _ = current.take_if(|it| *it == id),
            _ => {}
        }
        self.state
            .branches
            .insert(id, Branch { session: owner, phase, crashed: false, failed: None });
        if phase == Phase::Prepared {
            self.keep_receipts(id);
        }
    }

    /// `TMFAIL` leaves the branch to be rolled back, which the provider may do at once and say so.
    fn fail_branch(&mut self, session: SessionId, id: BranchId) {
        if self.threw(TransactionRolledBackException) || self.must_return(XA_004) {
            (self.state[id].phase, self.state[id].failed) = (Phase::Ended, Some(XaAction::Fail));
            self.state[session].branch = None;
        }
    }

    /// Ends the branch's work like a local transaction, and leaves the session's other work alone.
    pub(super) fn finish_branch(&mut self, id: BranchId, ending: Ending) -> Phase {
        let Branch { session, crashed, .. } = self.state[id];
        let it = &mut self.state[session];
        let receipts: Vec<_> = it.in_hand.extract_if(.., |it| it.branch != Some(id)).collect();
        let sends: Vec<_> = it.uncommitted.extract_if(.., |it| it.branch != Some(id)).collect();
        let closed = it.closed.is_some();
        it.forfeited.retain(|it| it.branch != Some(id));
        let rule = |plain| if crashed { FAULT_001 } else { plain };
        match ending {
            Ending::Committed => self.apply(session, rule(TX_003)),
            Ending::RolledBack => self.undo(session, rule(TX_006), closed),
            Ending::LeftToTimeOut => self.undo(session, XA_004, closed),
            Ending::InDoubt => self.commit_in_doubt(session),
        }
        self.tell(Effect::Recovered(session));
        (self.state[session].in_hand, self.state[session].uncommitted) = (receipts, sends);
        (self.state[id].phase, self.state[id].failed) = (Phase::Finished, None);
        Phase::Finished
    }

    /// A client that reconnects may make an unprepared branch's calls again.
    pub(super) fn lose_unprepared_branches(&mut self) {
        for (id, Branch { session, phase, failed, .. }) in self.state.branches.clone() {
            let may_replay = self.context.assumptions.reconnects && !self.state.is_closed(session);
            match (phase, failed) {
                (Phase::Prepared, _) => self.state[id].crashed = true,
                (Phase::Finished, _) | (_, Some(XaAction::Prepare | XaAction::CommitOnePhase)) => {}
                _ if may_replay => {}
                _ => {
                    self.finish_branch(id, Ending::RolledBack);
                    self.state[session].branch = None;
                }
            }
        }
    }

    /// It lists the prepared branches, and no others.
    pub fn xa_recover(&mut self) {
        let Outcome::Branches(listed) = self.outcome else {
            self.must_return(XA_004);
            return;
        };
        if !self.resolve_branches(listed) {
            return;
        }
        let prepared = |id: &BranchId| {
            self.state.branches.get(id).is_some_and(|it| it.phase == Phase::Prepared)
        };
        let missing = self.state.branches.keys().find(|id| prepared(id) && !listed.contains(id));
        let deviation = match (missing, listed.iter().find(|id| !prepared(id))) {
            (Some(&id), _) => {
                Deviation::new(XA_004, Symptom::PreparedNotListed, Allowed::BranchListed(id))
                    .contested_if(self.state.may_be_lost(id))
            }
            (_, Some(&id)) => {
                Deviation::new(XA_004, Symptom::UnpreparedListed, Allowed::BranchNotListed(id))
            }
            _ => return self.kept(when(!listed.is_empty(), XA_004)),
        };
        self.report_and_end(deviation);
    }
}
