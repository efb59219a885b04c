//! Faults of queues and of order.

use super::*;
use Call::*;
use Fault::*;
use std::mem;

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
            (QueueNeedsConsumer, Send(Sending { .. }))
                if broker.readers(direct_queue(broker, call)?).next().is_none() =>
            {
                DONE
            }
            (BusyQueueStoresTwice, Send(Sending { .. })) => {
                let queue = direct_queue(broker, call)?;
                if broker.store.backlog(queue)?.is_empty() {
                    return None;
                }
                broker.perform(call).and_then(|_| broker.perform(call))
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
    match direct_destination(broker, call)? {
        Destination::Queue(queue) => Some(Source::Queue(queue)),
        _ => None,
    }
}

/// Redeliveries stay put, since their order is free and their marks must stay with them.
fn swap_undelivered(one: &mut Entry, other: &mut Entry) {
    if !one.redelivered && !other.redelivered {
        mem::swap(&mut one.message, &mut other.message);
    }
}
