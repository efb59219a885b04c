//! Branches of distributed transactions (chapter 11).

use super::*;
use std::mem;

const XAER_NOTA: i32 = -4;
const XAER_PROTO: i32 = -6;
const XAER_RMFAIL: i32 = -7;

fn fail<T>(code: i32, text: &str) -> Result<T, Exception> {
    let mut exception = Exception::new(ExceptionClass::XAException, text);
    exception.xa_code = Some(code);
    Err(exception)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Its newest work is with the session that started or resumed it.
    Active,
    Suspended,
    Ended,
    Prepared,
}

#[derive(Clone, Hash)]
pub struct Branch {
    pub phase: Phase,
    /// The session that started it.
    pub owner: SessionId,
    pub rollback_only: bool,
    pub outbox: Vec<Outgoing>,
    pub receipts: Vec<Receipt>,
}

impl Broker {
    pub(super) fn xa(&mut self, session: SessionId, action: XaAction, name: BranchId) -> Reply {
        use {Phase::*, XaAction::*};
        self.require_resource(session)?;
        let (current, phase) = (self[session].branch, self.branches.get(&name).map(|it| it.phase));
        match (action, phase) {
            (Start, None) | (Resume, Some(Suspended)) | (Join, Some(Ended))
                if current.is_none() =>
            {
                self.start_branch(session, name);
            }
            (Prepare | CommitOnePhase, Some(Ended)) if self.branch(name).rollback_only => {
                self.roll_back_branch(name);
                return throw(ExceptionClass::TransactionRolledBackException, "XA_RBCOMMFAIL");
            }
            (End | Suspend, Some(Active)) if current == Some(name) => {
                self.detach_branch(session, if action == End { Ended } else { Suspended });
            }
            (Fail, Some(Active)) if current == Some(name) => {
                self.detach_branch(session, Ended);
                self.branch(name).rollback_only = true;
            }
            (End, Some(Suspended)) => self.branch(name).phase = Ended,
            (Prepare, Some(Ended)) => {
                let branch = self.branch(name);
                branch.phase = Prepared;
                if branch.outbox.is_empty()
                    && branch.receipts.is_empty()
                    && self.policy.votes_read_only
                {
                    self.branches.remove(&name);
                    return Ok(Outcome::ReadOnly);
                }
            }
            (Commit, Some(Prepared)) | (CommitOnePhase, Some(Ended)) => {
                let outbox = mem::take(&mut self.branch(name).outbox);
                self.branches.remove(&name);
                self.release(outbox);
            }
            (Rollback, Some(Suspended | Ended | Prepared)) => self.roll_back_branch(name),
            (_, None) => return fail(XAER_NOTA, "no such branch"),
            _ => return fail(XAER_PROTO, "not in this state"),
        }
        DONE
    }

    pub(super) fn xa_recover(&self, session: SessionId) -> Reply {
        self.require_resource(session)?;
        Ok(Outcome::Branches(self.branches_in(|phase| phase == Phase::Prepared)))
    }

    fn require_resource(&self, session: SessionId) -> Result<(), Exception> {
        if self[session].open { Ok(()) } else { fail(XAER_RMFAIL, "the session is closed") }
    }

    pub(super) fn start_branch(&mut self, owner: SessionId, name: BranchId) {
        let (phase, rollback_only) = (Phase::Active, false);
        let new = Branch { phase, owner, rollback_only, outbox: vec![], receipts: vec![] };
        self.branches.entry(name).or_insert(new).phase = phase;
        self[owner].branch = Some(name);
    }

    pub(super) fn branch(&mut self, name: BranchId) -> &mut Branch {
        self.branches.get_mut(&name).expect("the branch has a phase")
    }

    pub fn branches_in(&self, chosen: impl Fn(Phase) -> bool) -> Vec<BranchId> {
        self.branches.iter().filter(|(_, it)| chosen(it.phase)).map(|(&name, _)| name).collect()
    }

    /// Moves the session's work to its active branch, if it has one, and leaves that in this phase.
    pub fn detach_branch(&mut self, session: SessionId, phase: Phase) -> Option<BranchId> {
        let session = self.sessions.get_mut(&session)?;
        let name = session.branch.take()?;
        let branch = self.branches.get_mut(&name)?;
        branch.phase = phase;
        branch.outbox.append(&mut session.outbox);
        branch.receipts.append(&mut session.receipts);
        Some(name)
    }

    pub fn roll_back_branch(&mut self, name: BranchId) {
        for receipt in self.branches.remove(&name).into_iter().flat_map(|it| it.receipts).rev() {
            self.redeliver(receipt);
        }
    }
}
