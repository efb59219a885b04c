//! Faults of shared subscriptions.

use super::topic::{inactive_durable, publish_past};
use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_shared(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (
                SharedIgnoresClientId,
                &CreateShared { session, consumer, topic, name, ref selector, durable },
            ) => {
                let definition = broker.define(session, topic.into(), selector, false).ok()?;
                if existing(broker, session, name, durable).is_some() {
                    return None;
                }
                let namesake = broker.topics.select(|it| {
                    it.shared.is_some_and(|key| key.name == name)
                        && it.durable.is_some() == durable
                        && it.definition == definition
                });
                broker.attach(session, consumer, *namesake.first()?, definition.filter)
            }
            (
                SharedRefusesSecondConsumer | ChangedSharedIsJoined | ChangedSharedKeepsBacklog,
                &CreateShared { session, consumer, topic, name, ref selector, durable },
            ) => {
                let definition = broker.define(session, topic.into(), selector, false).ok()?;
                let source = existing(broker, session, name, durable)?;
                let is_active = broker.readers(source).next().is_some();
                let subscription = broker
                    .topics
                    .subscriptions
                    .get_mut(&source)
                    .filter(|it| it.shared.is_some())?;
                match (self.fault, is_active, subscription.definition == definition) {
                    (SharedRefusesSecondConsumer, true, true) => {
                        illegal_state("the subscription is in use")
                    }
                    (ChangedSharedIsJoined, true, false) => {
                        broker.attach(session, consumer, source, definition.filter)
                    }
                    (ChangedSharedKeepsBacklog, false, false) => {
                        subscription.definition = definition;
                        broker.perform(call)
                    }
                    _ => return None,
                }
            }
            (SharedDeliversToEach, &(Receive { consumer, .. } | ReceiveNoWait { consumer }))
                if broker[consumer].prefetched.is_empty() =>
            {
                let source = broker[consumer].source;
                broker.topics.subscriptions.get(&source)?.shared?;
                let next =
                    broker.store.waiting(source).next().filter(|it| !it.redelivered)?.clone();
                let mut reply = broker.perform(call);
                if delivery_in(&mut reply).is_some_and(|it| it.message == Some(next.message.id)) {
                    for rival in
                        broker.readers(source).filter(|&it| it != consumer).collect::<Vec<_>>()
                    {
                        broker[rival].prefetched.push_back(next.clone());
                    }
                }
                reply
            }
            (SharedOutlivesConsumers, Close { .. }) => {
                let spared = broker.topics.select(|it| it.shared.is_some() && it.durable.is_none());
                for &source in &spared {
                    broker
                        .topics
                        .subscriptions
                        .entry(source)
                        .and_modify(|it| it.durable = it.shared);
                }
                let reply = broker.perform(call);
                for source in spared {
                    broker.topics.subscriptions.entry(source).and_modify(|it| it.durable = None);
                }
                reply
            }
            (InactiveSharedMisses, Send(_)) => publish_past(broker, call, |broker, source| {
                broker.topics.subscriptions[&source].shared.is_some()
                    && broker.readers(source).next().is_none()
            })?,
            (
                DurableChangesSharing,
                &(CreateDurable { session, name, .. }
                | CreateShared { session, name, durable: true, .. }),
            ) => {
                let source = inactive_durable(broker, session, name)?;
                let subscription = broker.topics.subscriptions.get_mut(&source)?;
                let wanted = subscription.durable.filter(|_| matches!(call, CreateShared { .. }));
                let before = mem::replace(&mut subscription.shared, wanted);
                broker.perform(call).inspect_err(|_| {
                    broker.topics.subscriptions.entry(source).and_modify(|it| it.shared = before);
                })
            }
            (SharedNamesClash, &CreateShared { session, name, durable: false, .. })
                if broker[session].open && broker.durable(session, name).is_some() =>
            {
                illegal_state("a durable subscription has that name")
            }
            (AnonymousUnsubscribeIsIgnored, &Unsubscribe { session, name })
                if broker.key(session, name).owner.is_none() =>
            {
                inactive_durable(broker, session, name)?;
                DONE
            }
            _ => return None,
        })
    }
}

fn existing(
    broker: &Broker,
    session: SessionId,
    name: SubscriptionName,
    durable: bool,
) -> Option<Source> {
    if durable {
        broker.durable(session, name)
    } else {
        broker.topics.find_shared_non_durable(broker.key(session, name))
    }
}
