//! Faults of distributed transactions.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_xa(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (XaSessionCommitThrowsIllegalState, Commit { .. } | Rollback { .. }) => instead_of(
                ExceptionClass::TransactionInProgressException,
                broker.perform(call),
                || illegal_state("the session is not transacted"),
            ),
            (XaSessionIsNotTransacted, &GetMode { session }) if broker[session].is_xa => {
                broker.perform(call).map(|_| Outcome::Mode(SessionMode::Auto))
            }
            (XaRecoverFindsNothing, XaRecover { .. }) => {
                broker.perform(call).map(|_| Outcome::Branches(vec![]))
            }
            (XaRollbackReleasesSends, Xa { action: XaAction::Rollback, branch, .. }) => {
                let outbox = broker.branches.get(branch)?.outbox.clone();
                broker
                    .perform(call)
                    .inspect(|_| outbox.into_iter().for_each(|it| broker.publish(it)))
            }
            (CrashForgetsPreparedBranches, Crash {}) => broker.perform(call).inspect(|_| {
                for branch in broker.branches_in(|_| true) {
                    broker.roll_back_branch(branch);
                }
            }),
            (CloseRollsBackBranches, &Xa { session, action: XaAction::Start, branch }) => {
                broker.perform(call).inspect(|_| {
                    self.branches.insert(branch, broker[session].connection);
                })
            }
            (CloseRollsBackBranches, &Close { object: Object::Connection(connection) }) => {
                broker.perform(call).inspect(|_| {
                    for branch in
                        broker.branches_in(|phase| matches!(phase, Phase::Ended | Phase::Prepared))
                    {
                        if self.branches.get(&branch) == Some(&connection) {
                            broker.roll_back_branch(branch);
                        }
                    }
                })
            }
            _ => return None,
        })
    }
}
