//! Calls on a branch that a failure interrupts (section 11.3.5, L-34).
//!
//! | The call that failed | The branch | What resolves it |
//! |---|---|---|
//! | `start` or `end` | Can only be rolled back | A rollback, which may find it gone |
//! | `prepare` | Is prepared or not | `recover`, or a rollback |
//! | `commit` or `rollback`, once prepared | Is finished, or still prepared | `recover` |
//! | `commit` in one phase | Is committed or not | A rollback that finds it, or a delivery |

use super::xa::Ending;
use super::*;
use XaAction::*;

/// The provider knows no such branch.
const XAER_NOTA: i32 = -4;

impl Branch {
    pub(crate) fn is_commit_in_doubt(&self) -> bool {
        matches!(self.failed, Some(Commit | CommitOnePhase))
    }
}

impl State {
    /// Whether a branch's commit in doubt may have put a message in the store.
    pub(crate) fn may_have_committed_to(&self, store: StoreId) -> bool {
        let sends = self.sessions.values().flat_map(|it| &it.uncommitted);
        sends
            .filter(|it| it.branch.is_some_and(|id| self[id].is_commit_in_doubt()))
            .any(|it| self[it.message].destination == Some(self[store].destination()))
    }
}

impl Turn<'_> {
    /// Whether the call threw on a connection that has failed, or on a branch that a failure may
    /// have rolled back.
    pub(super) fn is_excused_by_failure(&self, session: SessionId, id: BranchId) -> bool {
        let may_be_gone = |it: &Branch| {
            it.phase != Phase::Prepared && (it.failed.is_some() || self.state.is_broken(it.session))
        };
        self.thrown().is_some()
            && (self.state.is_broken(session)
                || self.state.branches.get(&id).is_some_and(may_be_gone))
    }

    pub(super) fn fail_on_branch(&mut self, session: SessionId, action: XaAction, id: BranchId) {
        let new = Branch { session, phase: Phase::Ended, crashed: false, failed: None };
        let Branch { session: owner, phase, failed, .. } =
            *self.state.branches.entry(id).or_insert(new);
        // On a sound connection the exception is the broker's own answer.
        let is_answer = !self.state.is_broken(session);
        if action == Rollback && is_answer {
            let ending = match (self.finds_branch_gone(), failed == Some(CommitOnePhase)) {
                (true, true) => Ending::InDoubt,
                (true, false) => Ending::RolledBack,
                (false, false) => Ending::LeftToTimeOut,
                // It may have committed, or still be there.
                (false, true) => return,
            };
            self.finish_branch(id, ending);
            return;
        }
        self.state[id].failed = match (action, phase) {
            (_, Phase::Prepared) => Some(action),
            (Prepare | CommitOnePhase, _) if !is_answer => Some(action),
            _ => failed.or(Some(End)),
        };
        if phase != Phase::Prepared {
            self.state[id].phase = Phase::Ended;
            self.state[owner].branch.take_if(|it| *it == id);
        }
        self.cast_shadows(owner);
        // The owner has no shadows unless its own connection failed.
        let is_undone = matches!(action, Prepare | CommitOnePhase | Rollback);
        self.end_trace_if(is_undone && !self.state.is_broken(owner));
    }

    /// Whether the exception of a rollback says so. Any other says that the rollback failed.
    fn finds_branch_gone(&mut self) -> bool {
        let Outcome::Threw(Exception { class, xa_code, .. }) = *self.outcome else { return false };
        let is_gone = class == XAException && xa_code.is_none_or(|it| it == XAER_NOTA);
        if !is_gone {
            let symptom = Symptom::Threw { call: self.call.label(), class };
            self.report(Deviation::new(XA_004, symptom, Allowed::Return).contested());
        }
        is_gone
    }

    /// The session closes after a failure, with branches that it could not end.
    pub(super) fn abandon_branches(&mut self, session: SessionId) {
        self.state[session].branch = None;
        for (_, it) in self.state.branches.iter_mut().filter(|(_, it)| it.session == session) {
            if matches!(it.phase, Phase::Active | Phase::Suspended) {
                (it.phase, it.failed) = (Phase::Ended, Some(End));
            }
        }
    }

    /// No failure can take a prepared branch's receipts.
    pub(super) fn keep_receipts(&mut self, id: BranchId) {
        let session = self.state[id].session;
        let receipts = self.state[session].in_hand.iter().filter(|it| it.branch == Some(id));
        let kept = Vec::from_iter(receipts.map(Receipt::id));
        self.state.remove_shadows(session, |it| kept.contains(&it));
    }

    /// A scan shows what became of each call in doubt. Says whether the trace can go on.
    pub(super) fn resolve_branches(&mut self, listed: &[BranchId]) -> bool {
        for (id, Branch { session, failed, .. }) in self.state.branches.clone() {
            match (failed, listed.contains(&id)) {
                (Some(Prepare | Commit | Rollback), true) => {
                    (self.state[id].phase, self.state[id].failed) = (Phase::Prepared, None);
                    self.reclaim(session, Some(id));
                    self.keep_receipts(id);
                }
                (Some(Prepare), false) => self.state[id].failed = Some(End),
                (Some(Commit), false) if self.state.may_be_lost(id) => self.end_trace(),
                (Some(Commit), false) => _ = self.finish_branch(id, Ending::Committed),
                (Some(Rollback), false) => _ = self.finish_branch(id, Ending::RolledBack),
                _ => {}
            }
        }
        !self.verdict.ends_trace
    }

    /// The delivery of one of its sends shows that a branch's commit in doubt took effect.
    pub fn anticipate_commit(&mut self, message: MessageId) {
        let sends = self.state.sessions.values().flat_map(|it| &it.uncommitted);
        let branch = sends.filter(|it| it.message == message).find_map(|it| it.branch);
        if let Some(id) = branch.filter(|&it| self.state[it].is_commit_in_doubt()) {
            self.finish_branch(id, Ending::Committed);
        }
    }
}
