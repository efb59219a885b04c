//! Topics and their subscriptions (sections 4.2 and 8.3).

use super::*;

/// Never reused, so what a deleted subscription delivered cannot return to its successor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubscriptionId(u64);

/// What a durable or shared subscription is known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub owner: Option<Identifier>,
    pub name: SubscriptionName,
}

/// Which messages a new consumer or browser asks for.
#[derive(Clone, PartialEq, Hash)]
pub struct Definition {
    pub destination: Destination,
    pub filter: Filter,
    pub no_local: bool,
}

#[derive(Clone, Hash)]
pub struct Subscription {
    pub definition: Definition,
    /// The connection that created it.
    pub creator: ConnectionId,
    pub durable: Option<Key>,
    pub shared: Option<Key>,
    /// It misses what is published before this time.
    effective: u64,
}

#[derive(Clone, Default, Hash)]
pub struct Topics {
    /// Oldest first.
    pub subscriptions: BTreeMap<Source, Subscription>,
    next: SubscriptionId,
    /// Publications still on their way through the broker, which a new subscription may catch.
    pub(super) in_transit: VecDeque<Publication>,
}

#[derive(Clone, Hash)]
pub(super) struct Publication {
    topic: Destination,
    publisher: ConnectionId,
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

    pub fn find_durable(&self, key: Key) -> Option<Source> {
        self.select(|subscription| subscription.durable == Some(key)).pop()
    }

    pub fn find_shared_non_durable(&self, key: Key) -> Option<Source> {
        self.select(|it| it.shared == Some(key) && it.durable.is_none()).pop()
    }

    pub fn is_non_durable(&self, source: Source) -> bool {
        self.subscriptions.get(&source).is_some_and(|s| s.durable.is_none())
    }
}

impl Broker {
    /// Checks the arguments that every way of creating a consumer or browser has.
    pub fn define(
        &self,
        session: SessionId,
        destination: Destination,
        selector: &Option<String>,
        no_local: bool,
    ) -> Result<Definition, Exception> {
        self.require_open(session)?;
        self.require_valid(destination)?;
        Ok(Definition { destination, filter: self.filter(selector.as_deref())?, no_local })
    }

    pub fn subscribe(
        &mut self,
        creator: ConnectionId,
        definition: Definition,
        durable: Option<Key>,
        shared: Option<Key>,
    ) -> Source {
        let source = Source::Subscription(self.topics.next);
        self.topics.next.0 += 1;
        self.store.declare(source);
        let now = self.clock.now();
        let mut subscription =
            Subscription { definition, creator, durable, shared, effective: now };
        // It starts early or late but never both: once it has had a message, it misses none.
        if self.dice.one_in(2) {
            for passing in &self.topics.in_transit {
                if now < passing.gone && self.collects(&subscription, passing) {
                    self.store.put(source, passing.entry.clone());
                }
            }
        } else {
            subscription.effective =
                self.clock.after(self.dice.up_to(self.policy.subscription_blur));
        }
        self.topics.subscriptions.insert(source, subscription);
        source
    }

    fn collects(&self, subscription: &Subscription, publication: &Publication) -> bool {
        let Definition { destination, ref filter, no_local } = subscription.definition;
        let is_local = || match subscription.durable {
            Some(key) => key.owner == self[publication.publisher].identifier,
            None => subscription.creator == publication.publisher,
        };
        destination == publication.topic
            && !(no_local && is_local())
            && filter.admits(&publication.entry.message)
    }

    /// Copies the entry to the topic's subscriptions, leaving out those from `too_new` on.
    pub(super) fn fan_out(
        &mut self,
        topic: Destination,
        publisher: ConnectionId,
        entry: Entry,
        too_new: Option<SubscriptionId>,
    ) {
        let (now, gone) = (self.clock.now(), self.clock.after(self.policy.subscription_blur));
        let publication = Publication { topic, publisher, entry, gone };
        for (&source, subscription) in &self.topics.subscriptions {
            let old_enough = too_new.is_none_or(|first| source < Source::Subscription(first));
            if old_enough
                && subscription.effective <= now
                && self.collects(subscription, &publication)
            {
                self.store.put(source, publication.entry.clone());
            }
        }
        let in_transit = &mut self.topics.in_transit;
        in_transit.drain(..in_transit.partition_point(|passing| passing.gone <= now));
        if now < gone && too_new.is_none() {
            in_transit.push_back(publication);
        }
    }

    pub fn delete_subscription(&mut self, source: Source) {
        self.topics.subscriptions.remove(&source);
        self.store.delete(source);
    }

    pub fn key(&self, session: SessionId, name: SubscriptionName) -> Key {
        Key { owner: self[self[session].connection].identifier, name }
    }

    /// The durable subscription that this session knows by this name.
    pub fn durable(&self, session: SessionId, name: SubscriptionName) -> Option<Source> {
        self.topics.find_durable(self.key(session, name))
    }

    pub(super) fn create_durable(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        name: SubscriptionName,
        definition: Definition,
    ) -> Reply {
        let key = self.key(session, name);
        if key.owner.is_none() {
            return illegal_state("the connection has no client identifier");
        }
        let existing = self.topics.find_durable(key);
        existing.map_or(Ok(()), |source| self.require_inactive(source))?;
        self.join(session, consumer, existing, definition, Some(key), None)
    }

    pub(super) fn create_shared(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        name: SubscriptionName,
        definition: Definition,
        durable: bool,
    ) -> Reply {
        let key = self.key(session, name);
        let existing = if durable {
            self.topics.find_durable(key)
        } else {
            self.topics.find_shared_non_durable(key)
        };
        self.join(session, consumer, existing, definition, durable.then_some(key), Some(key))
    }

    /// Attaches the consumer to the existing subscription if it is as defined, or to a new one.
    fn join(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        existing: Option<Source>,
        definition: Definition,
        durable: Option<Key>,
        shared: Option<Key>,
    ) -> Reply {
        let filter = definition.filter.clone();
        if let Some(source) = existing {
            let subscription = &self.topics.subscriptions[&source];
            if subscription.shared != shared {
                let text = "a durable subscription cannot change between shared and unshared";
                return throw(ExceptionClass::JMSException, text);
            }
            if subscription.definition == definition {
                return self.attach(session, consumer, source, filter);
            }
            self.require_inactive(source)?;
            self.delete_subscription(source);
        }
        let source = self.subscribe(self[session].connection, definition, durable, shared);
        self.attach(session, consumer, source, filter)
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
