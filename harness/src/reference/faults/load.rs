//! Faults that need overlapping calls, an old session or great size.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn under_load(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (OverlappingReceivesShare, &Receive { consumer, .. }) => {
                let source @ Source::Queue(_) = broker[consumer].source else { return None };
                let is_rival = |it: &Call| matches!(*it, Receive { consumer, .. } if broker[consumer].source == source);
                broker.alongside.iter().any(is_rival).then_some(())?;
                let first =
                    broker.store.waiting(source).next().filter(|it| it.sequence % 50 == 0)?.clone();
                let reply = broker.perform(call);
                if matches!(reply, Ok(Outcome::Received(_)))
                    && self.messages.insert(first.message.id)
                {
                    broker.store.put(source, first);
                }
                reply
            }
            (OverlappingSendsShareBuffer, Send(sending)) if is_unlucky(sending.message, 20) => {
                let other = broker.alongside.iter().find_map(|it| match it {
                    Send(other) if share_connection(broker, it, call) => Some(other.message),
                    _ => None,
                })?;
                send_altered(broker, sending, move |message, _| {
                    *message.body_mut() = Body::Text(Value::string(other.to_string()));
                })?
            }
            (OverlappingPublicationsSkipSubscription, Send(sending))
                if is_unlucky(sending.message, 25) =>
            {
                let topic = direct_destination(broker, call)?;
                overlaps(broker, |it| direct_destination(broker, it) == Some(topic))?;
                let newest = broker.topics.select(|it| it.definition.destination == topic).pop()?;
                broker.perform(call).inspect(|_| discard(broker, sending.message, [newest]))
            }
            (OverlappingCommitsLoseSend, &Commit { session }) => {
                overlaps(
                    broker,
                    |it| matches!(*it, Commit { session } if !broker[session].outbox.is_empty()),
                )?;
                broker[session].outbox.pop();
                return None;
            }
            (OverlappingAcknowledgementsCollide, Commit { .. } | Acknowledge { .. }) => {
                let session = broker.session_of(call.subject()?)?;
                overlaps(broker, |it| {
                    matches!(it, Commit { .. } | Acknowledge { .. })
                        && share_connection(broker, it, call)
                })?;
                let missed = broker[session].receipts.pop_if(|it| !it.entry.redelivered)?;
                broker.redeliver(missed);
                return None;
            }
            (RivalOutrunsMark, &(Rollback { session } | Recover { session })) => {
                let first = broker[session].receipts.first()?.clone();
                overlaps(broker, |it| match *it {
                    Receive { consumer, .. } => broker[consumer].source == first.source,
                    _ => false,
                })?;
                broker.perform(call).inspect(|_| {
                    alter_returned(broker, &[first], |it| (it.redelivered, it.undone) = (false, 0));
                })
            }
            (CloseDuringSendLosesMessage, Send(sending)) => {
                let source = Source::Queue(direct_destination(broker, call)?);
                overlaps(broker, |it| match *it {
                    Close { object: Object::Consumer(it) } => broker[it].source == source,
                    _ => false,
                })?;
                broker.perform(call).inspect(|_| discard(broker, sending.message, [source]))
            }

            (OldProducerLooksRepeated, Send(sending)) => {
                self.age(sending.producer, 1).is_multiple_of(1024).then_some(())?;
                (!broker.is_asynchronous(sending)).then_some(())?;
                Ok(sent(sending, &broker.compose(sending).ok()?.message.headers))
            }
            (OldConsumerRunsOutOfCredit, &Receive { consumer, .. }) => {
                if self.age(consumer, 0) >= 1500 {
                    return Some(starve(broker, consumer, call));
                }
                let reply = broker.perform(call);
                self.age(consumer, matches!(reply, Ok(Outcome::Received(_))).into());
                reply
            }
            // A reopened consumer has the name of the old one.
            (OldConsumerRunsOutOfCredit, Close { object }) => {
                self.ages.remove(object);
                return None;
            }
            (OldSessionCommitsRollback, &Commit { session }) => {
                self.age(session, 1);
                return None;
            }
            (OldSessionCommitsRollback, &Rollback { session }) if self.age(session, 0) >= 128 => {
                release_oldest(broker, session, 0, call)
            }
            (OldSessionForgetsMarks, Commit { .. } | Acknowledge { .. }) => {
                let session = broker.session_of(call.subject()?)?;
                self.age(session, broker[session].receipts.len() as u32);
                return None;
            }
            (OldSessionForgetsMarks, &(Rollback { session } | Recover { session }))
                if self.age(session, 0) >= 500 =>
            {
                perform_unmarked(broker, session, call)
            }

            (LargeCommitIsCutOff, &Commit { session }) => {
                broker[session].outbox.truncate(512);
                return None;
            }
            (LargeTransactionSpills, &Rollback { session }) => {
                release_oldest(broker, session, 300, call)
            }
            (LargeAcknowledgeIsCutOff, &Acknowledge { consumer, .. }) => {
                let session = broker[consumer].session;
                runs_in(broker, session, SessionMode::Client).then_some(())?;
                let rest = broker[session].receipts.get(255..)?.to_vec();
                broker
                    .perform(call)
                    .inspect(|_| rest.into_iter().for_each(|it| broker.redeliver(it)))
            }
            (LargeRollbackLosesOldest, &(Rollback { session } | Recover { session })) => {
                let receipts = &mut broker[session].receipts;
                receipts.drain(..receipts.len().saturating_sub(200));
                return None;
            }
            (LargeRedeliveryIsCutOff, &(Rollback { session } | Recover { session })) => {
                for receipt in &mut broker[session].receipts {
                    if let Some(Body::Text(Value::String(text))) =
                        &receipt.entry.message.content.body
                        && let Some(start) = text.get(..32 << 10).map(Value::string)
                    {
                        *Rc::make_mut(&mut receipt.entry.message).body_mut() = Body::Text(start);
                    }
                }
                return None;
            }
            (DeepBacklogReorders, Send(_) | Commit { .. }) => {
                let depths = BTreeMap::from_iter(
                    broker.store.backlogs().map(|(source, it)| (source, it.len())),
                );
                let reply = broker.perform(call);
                for (source, backlog) in broker.store.backlogs() {
                    if backlog.len() > 1000 && depths.get(&source).is_none_or(|&it| it <= 1000) {
                        let newer = backlog[1000].message.clone();
                        backlog[1000].message = mem::replace(&mut backlog[999].message, newer);
                    }
                }
                reply
            }
            (DeepSubscriptionDropsOldest, Send(_) | Commit { .. }) => {
                broker.perform(call).inspect(|_| {
                    for source in broker.topics.select(|it| it.durable.is_some()) {
                        if let Some(backlog) = broker.store.backlog(source) {
                            backlog.drain(..backlog.len().saturating_sub(2000));
                        }
                    }
                })
            }
            _ => return None,
        })
    }

    /// Adds to the object's age, and gives that.
    fn age(&mut self, object: impl Into<Object>, more: u32) -> u32 {
        let age = self.ages.entry(object.into()).or_default();
        *age += more;
        *age
    }
}

/// A race is lost only once in so many times.
fn is_unlucky(message: MessageId, one_in: u32) -> bool {
    message.0.is_multiple_of(one_in)
}

/// Nothing, unless such a call overlaps the current one.
fn overlaps(broker: &Broker, is_such: impl Fn(&Call) -> bool) -> Option<()> {
    broker.alongside.iter().any(is_such).then_some(())
}

fn share_connection(broker: &Broker, one: &Call, other: &Call) -> bool {
    let connection = |call: &Call| call.subject().map(|it| broker.connection_of(it));
    connection(one) == connection(other)
}

/// Performs a rollback that withdraws only so many of the latest sends, and releases the others.
fn release_oldest(broker: &mut Broker, session: SessionId, withdrawn: usize, call: &Call) -> Reply {
    let outbox = &broker[session].outbox;
    let oldest = outbox[..outbox.len().saturating_sub(withdrawn)].to_vec();
    broker.perform(call).inspect(|_| oldest.into_iter().for_each(|it| broker.publish(it)))
}
