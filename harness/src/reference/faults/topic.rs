//! Faults of topics and their subscriptions.

use super::*;
use Call::*;
use ExceptionClass::{InvalidDestinationException, NullPointerException};
use Fault::*;

impl Saboteur {
    pub(super) fn on_topics(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (FanOutSkipsNewest, Send(Sending { .. })) => {
                let [_, .., newest] = audience(broker, call)?[..] else { return None };
                publish_past(broker, call, |_, source| source == newest)?
            }
            (ReceiveTakesAllCopies, Receive { .. } | ReceiveNoWait { .. }) => {
                broker.perform(call).inspect(|outcome| {
                    if let &Outcome::Received(Delivery { message: Some(message), .. }) = outcome {
                        discard(broker, message, broker.topics.select(|_| true));
                    }
                })
            }
            (
                ConnectionSharesSubscription,
                &CreateConsumer { session, consumer, destination, selector: None, no_local: false },
            ) => {
                let on_topic = broker.topics.select(|s| {
                    s.definition
                        == Definition { destination, filter: Filter::default(), no_local: false }
                        && s.durable.or(s.shared).is_none()
                });
                let shared = (broker.sessions_of(broker[session].connection).into_iter())
                    .flat_map(|sibling| broker.consumers_of(sibling))
                    .map(|other| broker[other].source)
                    .find(|source| on_topic.contains(source))?;
                broker.perform(call).inspect(|_| {
                    broker.delete_subscription(broker[consumer].source);
                    broker[consumer].source = shared;
                })
            }
            (StoppedSubscriberMisses, Send(Sending { .. })) => {
                publish_past(broker, call, |broker, source| {
                    broker.topics.is_non_durable(source)
                        && !broker.readers(source).any(|consumer| is_listening(broker, consumer))
                })?
            }
            (NonDurableCannotRecover, &(Recover { session } | Rollback { session })) => {
                let mut receipts = broker[session].receipts.clone();
                receipts.retain(|receipt| broker.topics.is_non_durable(receipt.source));
                broker.perform(call).inspect(|_| {
                    for Receipt { source, entry } in receipts {
                        discard(broker, entry.message.id, [source]);
                    }
                })
            }
            (SlowSubscriberLosesOldest, Send(Sending { .. }) | Commit { .. }) => {
                let reply = broker.perform(call);
                for (source, backlog) in broker.store.backlogs() {
                    if broker.topics.is_non_durable(source) {
                        backlog.drain(..backlog.len().saturating_sub(2));
                    }
                }
                reply
            }
            _ => return None,
        })
    }

    pub(super) fn on_durables(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (DurableIgnoresClientId, &CreateDurable { session, name, .. })
                if broker[session].open =>
            {
                let key = broker.key(session, name);
                key.owner?;
                let mut subscriptions = broker.topics.subscriptions.values_mut();
                let namesake = subscriptions
                    .find(|s| s.shared.is_none() && s.durable.is_some_and(|k| k.name == name))?;
                let owner = namesake.durable.replace(key);
                let taken = broker.topics.find_durable(key)?;
                broker.perform(call).inspect_err(|_| {
                    broker.topics.subscriptions.entry(taken).and_modify(|s| s.durable = owner);
                })
            }
            (DurableNeedsNoClientId, &CreateDurable { session, name, .. })
                if broker.key(session, name).owner.is_none() =>
            {
                let connection = broker[session].connection;
                broker[connection].identifier = Some(Identifier::Administered(connection));
                let reply = broker.perform(call);
                broker[connection].identifier = None;
                reply
            }
            (InactiveDurableMisses, Send(Sending { .. })) => {
                publish_past(broker, call, |broker, source| {
                    broker.readers(source).next().is_none()
                })?
            }
            (ReopeningDropsBacklog, &CreateDurable { session, name, .. }) => {
                let existing = broker.durable(session, name)?;
                broker.perform(call).inspect(|_| empty(broker, existing))
            }
            (DurableAdmitsSecondConsumer, &CreateDurable { session, consumer, name, .. })
                if broker[session].open =>
            {
                let existing = broker.durable(session, name)?;
                broker.readers(existing).next()?;
                let filter = broker.topics.subscriptions[&existing].definition.filter.clone();
                broker.attach(session, consumer, existing, filter)
            }
            (ChangedTopicKeepsBacklog, &CreateDurable { session, name, topic, .. }) => {
                let existing = inactive_durable(broker, session, name)?;
                broker.topics.subscriptions.get_mut(&existing)?.definition.destination =
                    topic.into();
                broker.perform(call)
            }
            (
                ChangedSelectorKeepsBacklog,
                &CreateDurable { session, name, topic, ref selector, .. },
            ) => {
                let existing = inactive_durable(broker, session, name)?;
                let filter = broker.define(session, topic.into(), selector, false).ok()?.filter;
                perform_redefined(broker, existing, call, |it| it.filter = filter)?
            }
            (ChangedNoLocalKeepsBacklog, &CreateDurable { session, name, no_local, .. }) => {
                let existing = inactive_durable(broker, session, name)?;
                perform_redefined(broker, existing, call, |it| it.no_local = no_local)?
            }
            (UnsubscribeIsIgnored, &Unsubscribe { session, name }) => {
                inactive_durable(broker, session, name)?;
                DONE
            }
            (UnknownUnsubscribeThrowsUnchecked, &Unsubscribe { session, name })
                if broker[session].open && broker.durable(session, name).is_none() =>
            {
                throw(NullPointerException, "")
            }
            (LongSubscriptionNameIsRefused, &CreateDurable { session, name, .. })
                if name == SubscriptionName::LONGEST
                    && broker[session].open
                    && broker.key(session, name).owner.is_some() =>
            {
                throw(InvalidDestinationException, "the name is too long")
            }
            _ => return None,
        })
    }

    /// Faults of the selector and noLocal of a subscription.
    pub(super) fn on_filters(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (SubscriptionIgnoresSelector, &CreateConsumer { consumer, .. }) => {
                broker.perform(call).inspect(|_| {
                    let source = broker[consumer].source;
                    if let Some(subscription) = broker.topics.subscriptions.get_mut(&source) {
                        subscription.definition.filter = Filter::default();
                    }
                })
            }
            (
                NoLocalCoversOneSession | InactiveDurableForgetsNoLocal | ReconnectForgetsNoLocal,
                Send(_) | Commit { .. },
            ) => {
                let publisher = broker.session_of(call.subject()?)?;
                let mut forgetful = broker.topics.select(|it| it.definition.no_local);
                forgetful.retain(|source| {
                    let Subscription { creator, durable, .. } = broker.topics.subscriptions[source];
                    let reader = broker.readers(*source).next().map(|it| broker[it].session);
                    match self.fault {
                        NoLocalCoversOneSession => durable.is_none() && reader != Some(publisher),
                        InactiveDurableForgetsNoLocal => reader.is_none(),
                        _ => reader.is_some_and(|it| broker[it].connection != creator),
                    }
                });
                set_no_local(broker, &forgetful, false);
                let reply = broker.perform(call);
                set_no_local(broker, &forgetful, true);
                reply
            }
            _ => return None,
        })
    }
}

fn set_no_local(broker: &mut Broker, sources: &[Source], no_local: bool) {
    for &source in sources {
        broker
            .topics
            .subscriptions
            .entry(source)
            .and_modify(|it| it.definition.no_local = no_local);
    }
}

/// The subscriptions that the call publishes to at once, oldest first.
fn audience(broker: &Broker, call: &Call) -> Option<Vec<Source>> {
    let topic = direct_destination(broker, call).filter(|to| !to.is_queue())?;
    Some(broker.topics.select(|subscription| subscription.definition.destination == topic))
}

/// Performs a direct send to a topic, which the `missed` subscriptions do not get.
pub fn publish_past(
    broker: &mut Broker,
    call: &Call,
    missed: impl Fn(&Broker, Source) -> bool,
) -> Option<Reply> {
    let &Send(Sending { message, .. }) = call else { return None };
    let mut sources = audience(broker, call)?;
    sources.retain(|&source| missed(broker, source));
    Some(broker.perform(call).inspect(|_| discard(broker, message, sources)))
}

/// The subscription of that name, if the session is open and the subscription has no consumer.
pub fn inactive_durable(
    broker: &Broker,
    session: SessionId,
    name: SubscriptionName,
) -> Option<Source> {
    let source = broker.durable(session, name)?;
    (broker[session].open && broker.readers(source).next().is_none()).then_some(source)
}

/// Performs the call as if the subscription had been defined so all along, unless it is refused.
fn perform_redefined(
    broker: &mut Broker,
    subscription: Source,
    call: &Call,
    redefine: impl FnOnce(&mut Definition),
) -> Option<Reply> {
    let definition = &mut broker.topics.subscriptions.get_mut(&subscription)?.definition;
    let former = definition.clone();
    redefine(definition);
    let reply = broker.perform(call);
    if let Some(it) = broker.topics.subscriptions.get_mut(&subscription).filter(|_| reply.is_err())
    {
        it.definition = former;
    }
    Some(reply)
}
