//! Faults of acknowledgement, recovery and redelivery marks.

use super::*;
use Call::*;
use Fault::*;
use SessionMode::{Auto, Client, Transacted};

impl Saboteur {
    pub(super) fn on_acknowledgement(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (AutoAcknowledgeLags, &(Receive { consumer, .. } | ReceiveNoWait { consumer }))
                if runs_in(broker, broker[consumer].session, Auto) =>
            {
                let session = broker[consumer].session;
                broker[session].mode = Client;
                let reply = broker.perform(call);
                broker[session].mode = Auto;
                broker[session].receipts = broker[session].receipts.pop().into_iter().collect();
                reply
            }
            (
                EmptyReceiveDisarmsAcknowledge,
                &(ReceiveBody { consumer, .. }
                | ReceiveForEver { consumer }
                | SetListener { consumer, .. }),
            ) => {
                self.consumers.remove(&consumer);
                return None;
            }
            (EmptyReceiveDisarmsAcknowledge, Begin { inner, .. }) => {
                self.consumers.retain(|&it| inner.subject() != Some(it.into()));
                return None;
            }
            (
                EmptyReceiveDisarmsAcknowledge,
                &(Receive { consumer, .. } | ReceiveNoWait { consumer }),
            ) => broker.perform(call).inspect(|outcome| {
                if *outcome == Outcome::Nothing {
                    self.consumers.insert(consumer);
                } else {
                    self.consumers.remove(&consumer);
                }
            }),
            (CloseRevivesAcknowledged, &Close { object }) => {
                for session in sessions_closed_by(broker, object) {
                    for receipt in self.receipts.remove(&session).unwrap_or_default() {
                        broker.redeliver(receipt);
                    }
                }
                broker.perform(call)
            }
            (CloseRevivesAcknowledged, &Acknowledge { consumer, .. })
                if runs_in(broker, broker[consumer].session, Client) =>
            {
                let session = broker[consumer].session;
                let mut settled = broker[session].receipts.clone();
                let reply = broker.perform(call);
                let left = &broker[session].receipts;
                settled.retain(|it| left.iter().all(|own| own.entry.sequence != it.entry.sequence));
                self.receipts.extend((!settled.is_empty()).then_some((session, settled)));
                reply
            }
            (_, &Acknowledge { consumer, first }) => {
                self.acknowledge(broker, consumer, first)?;
                DONE
            }
            _ => return None,
        })
    }

    /// Settles the wrong messages, or gives nothing if the fault leaves the call to the broker.
    fn acknowledge(
        &mut self,
        broker: &mut Broker,
        consumer: ConsumerId,
        first: bool,
    ) -> Option<()> {
        let (session, source) = (broker[consumer].session, broker[consumer].source);
        match (self.fault, broker[session].mode, broker[session].open) {
            (AcknowledgeCoversOneConsumer, Client, true) => {
                broker[session].receipts.retain(|receipt| receipt.source != source);
            }
            (AcknowledgeSkipsLaterMessages, Client, true) if first => {
                let receipts = &mut broker[session].receipts;
                let place = receipts.iter().position(|receipt| receipt.source == source)?;
                receipts.drain(..=place);
            }
            (EmptyReceiveDisarmsAcknowledge, Client, true)
                if self.consumers.contains(&consumer) => {}
            (AcknowledgeCoversConnection, Client, true) => {
                for sibling in broker.sessions_of(broker[session].connection) {
                    if broker[sibling].mode == Client {
                        broker[sibling].receipts.clear();
                    }
                }
            }
            (AcknowledgeCoversNextMessage, Client, true) if broker[consumer].open => {
                broker[session].receipts.clear();
                if broker[consumer].prefetched.pop_front().is_none() {
                    broker.store.backlog(source)?.pop_front();
                }
            }
            (AcknowledgeSettlesTransaction, Transacted, true) => broker[session].receipts.clear(),
            (AcknowledgeAfterCloseIsIgnored, Client, false) => {}
            _ => return None,
        }
        Some(())
    }

    pub(super) fn on_redelivery(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (RecoverLosesOldest, &Recover { session })
                if runs_in(broker, session, Client) && !broker[session].receipts.is_empty() =>
            {
                broker[session].receipts.remove(0);
                broker.perform(call)
            }
            (RecoverRollsBack, &Recover { session }) if runs_in(broker, session, Transacted) => {
                broker.perform(&Rollback { session })
            }
            (RecoverLeavesUnmarked, &Recover { session }) => {
                perform_unmarked(broker, session, call)
            }
            (CloseForgetsMarks, &(Recover { session } | Rollback { session })) => {
                let receipts = broker[session].receipts.clone();
                broker.perform(call).inspect(|_| {
                    self.receipts.entry(session).or_default().extend(receipts);
                })
            }
            (CloseForgetsMarks, &Close { object }) => {
                for session in sessions_closed_by(broker, object) {
                    let recovered = self.receipts.remove(&session).unwrap_or_default();
                    alter_returned(broker, &recovered, |entry| {
                        (entry.redelivered, entry.undone) = (false, 0);
                    });
                }
                broker.perform(call)
            }
            (FirstDeliveryHasNoCount, _) => recount(broker, call, |n| (n > 1).then_some(n)),
            (DeliveryCountStopsAtTwo, _) => recount(broker, call, |n| Some(n.min(2))),
            (DeliveryCountStaysAtOne, _) => recount(broker, call, |_| Some(1)),
            (RedeliverySharesBody, &Overwrite { consumer }) => {
                let reply = broker.perform(call);
                let (session, source) = (broker[consumer].session, broker[consumer].source);
                let copy = broker[consumer].last.as_ref()?.borrow().message.clone();
                (broker[session].receipts.iter_mut())
                    .filter(|it| it.source == source && it.entry.message.id == copy.id)
                    .for_each(|receipt| receipt.entry.message = copy.clone());
                reply
            }
            _ => return None,
        })
    }
}

/// Performs the call, and changes the delivery count of any message that it shows.
fn recount(broker: &mut Broker, call: &Call, change: fn(i32) -> Option<i32>) -> Reply {
    let mut reply = broker.perform(call);
    if let Some(delivery) = delivery_in(&mut reply) {
        delivery.count = delivery.count.and_then(change);
        if let Some(content) = &mut delivery.content {
            content.properties.remove("JMSXDeliveryCount");
            let property = delivery.count.map(|n| ("JMSXDeliveryCount".to_owned(), Value::Int(n)));
            content.properties.extend(property);
        }
    }
    reply
}
