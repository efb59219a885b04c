//! The one XA branch of a scope. Its work is all the open work of the session that started it.

use super::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct BranchFacts {
    /// 0 unless the branch is under way.
    pub session: u8,
    pub prepared: bool,
    /// What it sent, if it was prepared before a crash and committed after it.
    pub outlived_crash: Copies,
}

impl History {
    pub(super) fn is_enlisted(&self, session: usize) -> bool {
        session != 0 && usize::from(self.branch.session) == session
    }

    pub(super) fn advance_branch(
        &mut self,
        session: SessionId,
        action: XaAction,
        outcome: &Outcome,
    ) {
        match action {
            XaAction::Start => self.branch.session = session.0 as u8,
            XaAction::End
            | XaAction::Suspend
            | XaAction::Resume
            | XaAction::Join
            | XaAction::Fail
            | XaAction::Forget => {}
            XaAction::Prepare if *outcome == Outcome::Ok => self.branch.prepared = true,
            XaAction::Rollback => self.roll_back_branch(),
            XaAction::Prepare | XaAction::Commit | XaAction::CommitOnePhase => {
                let (due, owner) = (self.due, std::mem::take(&mut self.branch).session);
                self.commit(owner.into());
                if self.failure.crashed {
                    self.branch.outlived_crash = self.due & !due;
                }
            }
        }
    }

    fn roll_back_branch(&mut self) {
        let owner = std::mem::take(&mut self.branch).session;
        self.undo(owner.into());
    }

    pub(super) fn refuse_branch(&mut self, action: XaAction, rolled_back: bool) {
        self.check(PreparedSurvives, action != XaAction::Commit);
        if rolled_back {
            self.roll_back_branch();
        }
    }

    pub(super) fn lose_unprepared_branch(&mut self) {
        if self.branch.session != 0 && !self.branch.prepared {
            self.roll_back_branch();
        }
    }

    pub(super) fn list_branches(&mut self, outcome: &Outcome) {
        let listed = matches!(outcome, Outcome::Branches(listed) if !listed.is_empty());
        self.check(PreparedSurvives, listed == self.branch.prepared);
    }

    pub(super) fn arrive_beside_branch(&mut self, it: Copies, send: SendFacts) {
        let withheld = send.uncommitted || self.in_hand() & it != 0;
        self.check(PreparedIsHidden, !(self.branch.prepared && withheld));
        self.witness(PreparedSurvives, self.branch.outlived_crash & it != 0);
    }

    pub(super) fn miss_beside_branch(&mut self, here: Copies, sole: bool) {
        self.check(PreparedSurvives, !sole || self.branch.outlived_crash & self.due & here == 0);
        if self.branch.prepared {
            let sends = self.uncommitted(self.branch.session.into());
            self.witness(PreparedIsHidden, sends.iter().any(|&it| self.copies_of(it) & here != 0));
        }
    }
}
