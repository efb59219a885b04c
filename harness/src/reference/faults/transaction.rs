//! Faults of local transactions.

use super::*;
use Call::*;
use Fault::*;
use SessionMode::Transacted;

impl Saboteur {
    pub(super) fn on_transactions(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (EmptyCommitThrows, &Commit { session })
                if runs_in(broker, session, Transacted)
                    && broker[session].outbox.is_empty()
                    && broker[session].receipts.is_empty() =>
            {
                illegal_state("no transaction is in progress")
            }
            (TransactedSendIsImmediate, &Send(Sending { producer, .. })) => {
                let reply = broker.perform(call);
                release(broker, broker[producer].session, |_| true);
                reply
            }
            (CommitLosesLastSend, &Commit { session }) if broker[session].outbox.len() > 1 => {
                broker[session].outbox.pop();
                broker.perform(call)
            }
            (CommitLeavesReceipts, &Commit { session }) if !broker[session].outbox.is_empty() => {
                let receipts = mem::take(&mut broker[session].receipts);
                let reply = broker.perform(call);
                receipts.into_iter().for_each(|receipt| broker.redeliver(receipt));
                reply
            }
            (CommitCoversOneDestination, &Commit { session }) => {
                let first = broker[session].outbox.first()?.destination;
                broker[session].outbox.retain(|outgoing| outgoing.destination == first);
                broker.perform(call)
            }
            (TopicsEscapeTransaction, &Send(Sending { producer, message, .. }))
                if has_used_a_queue(broker, broker[producer].session) =>
            {
                let reply = broker.perform(call);
                release(broker, broker[producer].session, |sent| {
                    sent.message.id == message && matches!(sent.destination, Destination::Topic(_))
                });
                reply
            }
            (RollbackKeepsSends, &Rollback { session }) => {
                perform_keeping_sends(broker, session, call)
            }
            (RollbackLosesReceipts, &Rollback { session })
                if runs_in(broker, session, Transacted) =>
            {
                broker[session].receipts.clear();
                broker.perform(call)
            }
            (RollbackLeavesUnmarked, &Rollback { session }) => {
                perform_unmarked(broker, session, call)
            }
            (
                RivalStealsFromTransaction,
                &(Receive { consumer, .. } | ReceiveNoWait { consumer }),
            ) if is_listening(broker, consumer) => {
                steal(broker, consumer, Transacted);
                broker.perform(call)
            }
            (CommitNeedsNoTransaction, &Commit { session })
                if broker[session].open && !broker[session].is_transacted() =>
            {
                DONE
            }
            (TransactionSeesOwnSends, &(Receive { consumer, .. } | ReceiveNoWait { consumer }))
                if is_listening(broker, consumer) =>
            {
                let (session, source) = (broker[consumer].session, broker[consumer].source);
                let Source::Queue(queue) = source else { return None };
                let own = broker[session].outbox.iter().find(|o| o.destination == queue)?;
                let own = own.message.id;
                if broker.store.backlog(source).is_none_or(|backlog| backlog.is_empty()) {
                    release(broker, session, |sent| sent.message.id == own);
                }
                broker.perform(call)
            }
            _ => return None,
        })
    }
}

/// Publishes the chosen sends of the session's transaction without waiting for its commit.
fn release(broker: &mut Broker, session: SessionId, chosen: impl Fn(&Outgoing) -> bool) {
    for outgoing in mem::take(&mut broker[session].outbox) {
        if chosen(&outgoing) {
            broker.publish(outgoing);
        } else {
            broker[session].outbox.push(outgoing);
        }
    }
}

fn has_used_a_queue(broker: &Broker, session: SessionId) -> bool {
    let session = &broker[session];
    session.outbox.iter().any(|sent| matches!(sent.destination, Destination::Queue(_)))
        || session.receipts.iter().any(|receipt| matches!(receipt.source, Source::Queue(_)))
}
