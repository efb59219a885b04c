//! Sending and routing (chapter 7).

use super::subscription::SubscriptionId;
use super::*;

pub struct Producer {
    pub session: SessionId,
    pub destination: Option<Destination>,
    pub open: bool,
}

/// A message that has yet to reach its destination.
#[derive(Clone)]
pub struct Outgoing {
    pub producer: ProducerId,
    pub destination: Destination,
    pub message: Message,
    /// Subscriptions from this one on were created after the send.
    next_subscription: SubscriptionId,
}

impl Broker {
    pub(super) fn create_producer(
        &mut self,
        session: SessionId,
        name: ProducerId,
        destination: Option<Destination>,
    ) -> Reply {
        self.require_open(session)?;
        self.producers.insert(name, Producer { session, destination, open: true });
        DONE
    }

    pub(super) fn send(
        &mut self,
        producer: ProducerId,
        named: Option<Destination>,
        message: Message,
    ) -> Reply {
        self.require_open(producer)?;
        let Some(destination) = self[producer].destination.xor(named) else {
            let text = "exactly one of the producer and the send must name a destination";
            return throw(ExceptionClass::UnsupportedOperationException, text);
        };
        let next_subscription = self.topics.next_subscription();
        let outgoing = Outgoing { producer, destination, message, next_subscription };
        let session = self[producer].session;
        if self[session].is_transacted() {
            self[session].outbox.push(outgoing);
        } else {
            self.publish(outgoing);
        }
        DONE
    }

    /// Files a copy of the message in its queue, or in each subscription of its topic.
    pub fn publish(&mut self, outgoing: Outgoing) {
        let Outgoing { destination, message, next_subscription, .. } = outgoing;
        if !message.persistent && self.policy.sheds_non_persistent && self.dice.one_in(3) {
            return;
        }
        let due = self.clock.after(self.dice.up_to(self.policy.latency));
        let entry = self.store.admit(message, due);
        match destination {
            Destination::Queue(queue) => {
                self.store.declare(Source::Queue(queue));
                self.store.put(Source::Queue(queue), entry);
            }
            Destination::Topic(topic) => {
                let too_new = self.policy.routes_at_send.then_some(next_subscription);
                self.fan_out(topic, entry, too_new);
            }
_ => {}
        }
    }
}
