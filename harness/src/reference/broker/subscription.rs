//! Topics and their subscriptions (sections 4.2 and 8.3).

use super::*;
use std::collections::VecDeque;

/// Never reused, so what a deleted subscription delivered cannot return to its successor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SubscriptionId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DurableKey {
    pub owner: Identifier,
    pub name: SubscriptionName,
}

pub struct Subscription {
    pub topic: TopicId,
    pub durable: Option<DurableKey>,
    /// It misses what is published before this time.
    effective: u64,
}

#[derive(Default)]
pub struct Topics {
    /// Oldest first.
    pub subscriptions: BTreeMap<Source, Subscription>,
    next: SubscriptionId,
    /// Publications still on their way through the broker, which a new subscription may catch.
    in_transit: VecDeque<Publication>,
}

struct Publication {
    topic: TopicId,
    entry: Entry,
    gone: u64,
}

impl Topics {
    pub fn next_subscription(&self) -> SubscriptionId {
        self.next
    }

    /// The chosen subscriptions, oldest first.
    pub fn select(&self, chosen: impl Fn(&Subscription) -> bool) -> Vec<Source> {
        self.subscriptions.iter().filter(|(_, s)| chosen(s)).map(|(&source, _)| source).collect()
    }

    pub fn find_durable(&self, key: DurableKey) -> Option<Source> {
        self.select(|subscription| subscription.durable == Some(key)).pop()
    }

    pub fn is_non_durable(&self, source: Source) -> bool {
        self.subscriptions.get(&source).is_some_and(|s| s.durable.is_none())
    }
}

impl Broker {
    pub(super) fn subscribe(&mut self, topic: TopicId, durable: Option<DurableKey>) -> Source {
        let source = Source::Subscription(self.topics.next);
        self.topics.next.0 += 1;
        self.store.declare(source);
        let mut effective = self.clock.now();
        // It starts early or late but never both: once it has had a message, it misses none.
        if self.dice.one_in(2) {
            let passing = self.topics.in_transit.iter();
            for caught in passing.filter(|p| p.topic == topic && effective < p.gone) {
                self.store.put(source, caught.entry.clone());
            }
        } else {
            effective = self.clock.after(self.dice.up_to(self.policy.subscription_blur));
        }
        self.topics.subscriptions.insert(source, Subscription { topic, durable, effective });
        source
    }

    /// Copies the entry to the topic's subscriptions, leaving out those from `too_new` on.
    pub(super) fn fan_out(
        &mut self,
        topic: TopicId,
        entry: Entry,
        too_new: Option<SubscriptionId>,
    ) {
        let now = self.clock.now();
        for (&source, subscription) in &self.topics.subscriptions {
            let old_enough = too_new.is_none_or(|first| source < Source::Subscription(first));
            if subscription.topic == topic && subscription.effective <= now && old_enough {
                self.store.put(source, entry.clone());
            }
        }
        let gone = self.clock.after(self.policy.subscription_blur);
        self.topics.in_transit.push_back(Publication { topic, entry, gone });
        self.topics.in_transit.retain(|publication| now < publication.gone);
    }

    pub fn delete_subscription(&mut self, source: Source) {
        self.topics.subscriptions.remove(&source);
        self.store.delete(source);
    }

    /// Absent if the session's connection has no client identifier.
    pub fn durable_key(&self, session: SessionId, name: SubscriptionName) -> Option<DurableKey> {
        self[self[session].connection].identifier.map(|owner| DurableKey { owner, name })
    }

    /// The durable subscription that this session knows by this name.
    pub fn durable(&self, session: SessionId, name: SubscriptionName) -> Option<Source> {
        self.topics.find_durable(self.durable_key(session, name)?)
    }

    pub(super) fn create_durable(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        name: SubscriptionName,
    ) -> Reply {
        self.require_open(session)?;
        let Some(key) = self.durable_key(session, name) else {
            return illegal_state("the connection has no client identifier");
        };
        if let Some(existing) = self.topics.find_durable(key) {
            self.require_inactive(existing)?;
            if self.topics.subscriptions[&existing].topic == topic {
                return self.attach(session, consumer, existing);
            }
            self.delete_subscription(existing);
        }
        let source = self.subscribe(topic, Some(key));
        self.attach(session, consumer, source)
    }

    pub(super) fn unsubscribe(&mut self, session: SessionId, name: SubscriptionName) -> Reply {
        self.require_open(session)?;
        if let Some(source) = self.durable(session, name) {
            self.require_inactive(source)?;
            self.delete_subscription(source);
        } else if !self.policy.forgives_mistakes {
            return throw(ExceptionClass::InvalidDestinationException, "no such subscription");
        }
        DONE
    }

    fn require_inactive(&self, source: Source) -> Result<(), Exception> {
        match self.readers(source).next() {
            Some(_) => throw(ExceptionClass::JMSException, "the subscription has a consumer"),
            None => Ok(()),
        }
    }
}
