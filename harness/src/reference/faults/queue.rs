//! Faults of queues and of order.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_queues(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (
                RivalStealsUnacknowledged,
                &(Receive { consumer, .. } | ReceiveNoWait { consumer }),
            ) if is_listening(broker, consumer) && is_queue(broker[consumer].source) => {
                steal(broker, consumer, SessionMode::Client);
                broker.perform(call)
            }
            (QueueNeedsConsumer, &Send(Sending { message, .. }))
                if broker.readers(direct_queue(broker, call)?).next().is_none() =>
            {
                let queue = direct_queue(broker, call)?;
                broker.perform(call).inspect(|_| discard(broker, message, [queue]))
            }
            (BusyQueueStoresTwice, Send(Sending { .. })) => {
                let queue = direct_queue(broker, call)?;
                broker.store.waiting(queue).next()?;
                broker.perform(call).inspect(|_| {
                    let sent = broker.store.waiting(queue).max_by_key(|entry| entry.sequence);
                    if let Some(Entry { rank, message, .. }) = sent.cloned() {
                        let copy = broker.store.admit(rank, message, 0);
                        broker.store.put(queue, copy);
                    }
                })
            }
            (
                SelectorDiscardsRejected,
                &(Receive { consumer, .. } | ReceiveNoWait { consumer }),
            ) if is_listening(broker, consumer) && is_queue(broker[consumer].source) => {
                let (source, filter) = (broker[consumer].source, broker[consumer].filter.clone());
                let backlog = broker.store.backlog(source)?;
                while backlog.front().is_some_and(|first| !filter.admits(&first.message)) {
                    backlog.pop_front();
                }
                broker.perform(call)
            }
            (SelectorStallsAtHead, &(Receive { consumer, .. } | ReceiveNoWait { consumer })) => {
                let first = broker.store.waiting(broker[consumer].source).next()?;
                if broker[consumer].filter.admits(&first.message) {
                    return None;
                }
                starve(broker, consumer, call)
            }
            _ => return None,
        })
    }

    pub(super) fn on_order(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (SendOvertakes, &Send(Sending { message, .. })) => {
                let reply = broker.perform(call);
                for (_, backlog) in broker.store.backlogs() {
                    if let [.., earlier, later] = backlog.make_contiguous()
                        && later.message.id == message
                    {
                        swap_undelivered(earlier, later);
                    }
                }
                reply
            }
            (RollbackReordersBacklog, &Rollback { session }) if broker[session].is_transacted() => {
                let source = broker[session].receipts.first()?.source;
                if let [first, .., last] = broker.store.backlog(source)?.make_contiguous() {
                    swap_undelivered(first, last);
                }
                broker.perform(call)
            }
            (CommitReversesSends, &Commit { session }) => {
                broker[session].outbox.reverse();
                broker.perform(call)
            }
            (CompetitionReorders, &(Receive { consumer, .. } | ReceiveNoWait { consumer }))
                if is_listening(broker, consumer)
                    && broker.readers(broker[consumer].source).count() > 1 =>
            {
                let backlog = broker.store.backlog(broker[consumer].source)?;
                if let [first, second, ..] = backlog.make_contiguous() {
                    swap_undelivered(first, second);
                }
                broker.perform(call)
            }
            _ => return None,
        })
    }
}

fn is_queue(source: Source) -> bool {
    matches!(source, Source::Queue(_))
}

fn direct_queue(broker: &Broker, call: &Call) -> Option<Source> {
    direct_destination(broker, call).filter(|to| to.is_queue()).map(Source::Queue)
}

/// Only entries whose order is promised change places: no redeliveries, and none that differ in
/// priority or delivery time.
pub fn swap_undelivered(one: &mut Entry, other: &mut Entry) {
    if !one.redelivered && !other.redelivered && (one.rank, one.due) == (other.rank, other.due) {
        mem::swap(&mut one.message, &mut other.message);
    }
}
