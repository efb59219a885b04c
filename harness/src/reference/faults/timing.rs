//! Faults of priority, expiry and delivery delay.

use super::*;
use crate::reference::personality::{Policy, Priorities};
use Call::*;
use Fault::*;
use std::cell::OnceCell;

impl Saboteur {
    pub(super) fn on_timing(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (DelayIsMissing, Configure { set: Setting::DeliveryDelay(_), .. }) => {
                Ok(Outcome::Lacking("delivery delay is not implemented".to_owned()))
            }
            (ReceiveAfterCommitTimesOut, &Commit { session }) => {
                broker.perform(call).inspect(|_| {
                    let own = broker.consumers.iter().filter(|(_, it)| it.session == session);
                    self.consumers.extend(own.map(|(&consumer, _)| consumer));
                })
            }
            (ReceiveAfterCommitTimesOut, &Receive { consumer, .. })
                if self.consumers.remove(&consumer) =>
            {
                starve(broker, consumer, call)
            }
            (TimeToLiveIsInSeconds, Send(sending)) => {
                let now = broker.clock.now() as i64;
                send_with_headers(broker, sending, move |headers| {
                    if headers.expiration != 0 {
                        headers.expiration =
                            (headers.expiration - now).saturating_mul(1000).saturating_add(now);
                    }
                })?
            }
            (EndlessLifeIsLongMax, Send(sending)) => {
                send_with_headers(broker, sending, |headers| {
                    if headers.expiration == 0 {
                        headers.expiration = i64::MAX;
                    }
                })?
            }
            (SenderSeesNoDelay, Send(sending)) => {
                let now = broker.clock.now() as i64;
                send_altered(broker, sending, move |_, seen| {
                    seen.delivery_time = seen.delivery_time.and(Some(now))
                })?
            }
            (DelayIsIgnored, Send(_) | Commit { .. }) => broker
                .perform(call)
                .inspect(|_| all_waiting(broker).for_each(|entry| entry.due = 0)),
            (DelayedMessageIsRoutedLate, Send(sending))
                if !direct_destination(broker, call)?.is_queue()
                    && broker[sending.producer].settings.delivery_delay > 0 =>
            {
                let sent = Rc::new(OnceCell::new());
                let copy = sent.clone();
                send_altered(broker, sending, move |message, _| _ = copy.set(message.clone()))?
                    .inspect(|_| self.delayed.extend(sent.get().cloned().map(Rc::new)))
            }
            (
                DelayedMessageIsRoutedLate,
                &(CreateConsumer { consumer, .. }
                | CreateDurable { consumer, .. }
                | CreateShared { consumer, .. }),
            ) => {
                let first_new = Source::Subscription(broker.topics.next_subscription());
                broker.perform(call).inspect(|_| {
                    let source = broker[consumer].source;
                    let Some(subscription) =
                        broker.topics.subscriptions.get(&source).filter(|_| source >= first_new)
                    else {
                        return;
                    };
                    let Definition { destination, ref filter, no_local } = subscription.definition;
                    self.delayed.retain(|message| message.delivery_time() > broker.clock.now());
                    for message in &self.delayed {
                        if message.headers.destination == Some(destination)
                            && filter.admits(message)
                            && !no_local
                        {
                            let entry = broker.store.admit(
                                broker.policy.rank(&message.headers),
                                message.clone(),
                                0,
                            );
                            broker.clock.set_alarm(entry.due);
                            broker.store.put(source, entry);
                        }
                    }
                })
            }
            _ => return None,
        })
    }
}

/// Seeds the faults that are a bad setting.
pub fn misconfigure(fault: Fault, policy: &mut Policy) {
    match fault {
        PriorityIsIgnored => policy.priorities = Priorities::Ignored,
        CloseFromListenerRedelivers => policy.lets_listeners_halt = true,
        ExpiryIsSweptLate => policy.expiry_lag = 1000,
        ExpiryIsIgnored => policy.expiry_lag = u64::MAX,
        _ => {}
    }
}
