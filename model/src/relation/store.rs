//! Queues and subscriptions: where copies of messages wait (sections 4.1.2 and 4.2.2).

use super::order::Overtaking;
use super::provenance::{Aside, Event, Ground, Moment, when};
use super::state::Fate;
use super::{Context, State, Turn};
use crate::vocabulary::*;
use jms_specs::{Rule::*, Rules};
use std::collections::VecDeque;

/// An unshared durable subscription is keyed by client identifier and name alone (DUR-001).
pub(super) type DurableKey = (ClientId, SubscriptionName);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StoreId {
    Queue(QueueId),
    NonDurable(ConsumerId),
    Durable(DurableKey),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    pub(super) destination: Destination,
    /// What some consumer may receive next. Copies that nobody has seen are in order of arrival.
    pub(super) waiting: VecDeque<MessageCopy>,
    /// Sending sessions that have reached it, tracked only if subscriptions are not prompt (L-10).
    pub(super) steady_for: Vec<SessionId>,
    pub(super) past: Aside<Past>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    /// For a subscription, why it holds nothing older than itself.
    pub origin: Option<Ground>,
    /// A close or recovery has happened, which may mark messages that nobody saw (L-26).
    pub disturbed: bool,
    pub settled: Vec<(MessageId, Ground)>,
    /// Rules that forbid some delivery from here, and that a long enough silence will exercise.
    pub on_trial: Rules,
    pub on_trial_since: u64,
}

/// One store's copy of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct MessageCopy {
    pub message: MessageId,
    pub presence: Presence,
    /// An application has received it.
    pub seen: bool,
    /// The DUPS_OK session that consumed it and may not have acknowledged it yet.
    pub lazy_in: Option<SessionId>,
    /// It may have sat in a prefetch buffer that has since been given up (L-21).
    pub released: bool,
    /// How many deliveries of it may have been undone (L-28).
    pub undone: u32,
    /// The consumer that had it when its session recovered or rolled back.
    pub recovered_from: Option<ConsumerId>,
    pub overtaken: Vec<Overtaking>,
    pub story: Aside<Story>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Presence {
    /// It may arrive or not.
    Maybe,
    /// It should arrive: its absence is a warning (L-13, L-32).
    Expected,
    /// It must arrive.
    Owed,
}

#[derive(Clone, Debug)]
pub(super) struct Story {
    /// Why it must arrive.
    pub promise: Ground,
    /// Further rules that its arrival will show to be kept.
    pub on_trial: Rules,
    pub last_delivery: Option<Event>,
    pub last_count: Option<i32>,
}

impl MessageCopy {
    pub fn new(message: MessageId, presence: Presence, promise: Ground) -> Self {
        let story =
            Story { promise, on_trial: Rules::empty(), last_delivery: None, last_count: None };
        Self {
            message,
            presence,
            seen: false,
            lazy_in: None,
            released: false,
            undone: 0,
            recovered_from: None,
            overtaken: Vec::new(),
            story: Aside(story),
        }
    }
}

impl Store {
    pub fn new(destination: Destination) -> Self {
        Self {
            destination,
            waiting: VecDeque::new(),
            steady_for: Vec::new(),
            past: Aside::default(),
        }
    }

    /// The copy whose absence would be most serious, and of those the oldest.
    pub(super) fn most_due(&self) -> Option<&MessageCopy> {
        let first = |presence| self.waiting.iter().find(|copy| copy.presence == presence);
        first(Presence::Owed).or_else(|| first(Presence::Expected))
    }

    /// Puts rules on trial that a silence from now on would show to be kept.
    pub(super) fn forbid(&mut self, rules: Rules, now: Moment) {
        self.past.on_trial |= rules;
        self.past.on_trial_since = now.time;
    }

    /// Notes a circumstance that must not cost any waiting message.
    pub fn must_survive(&mut self, circumstances: Rules) {
        for copy in &mut self.waiting {
            copy.story.promise.circumstances |= circumstances;
        }
    }

    /// A consumer closed or recovered, which undoes the delivery of whatever it had prefetched.
    /// If other consumers can then take those messages, they are `released`.
    pub fn disturb(&mut self, context: &Context, released: bool) {
        let limit = context.assumptions.redelivery_limit;
        self.past.disturbed = true;
        for copy in &mut self.waiting {
            copy.released |= released || copy.seen;
            if limit < u32::MAX && copy.presence > Presence::Maybe {
                copy.undone += 1;
                if copy.undone >= limit {
                    copy.presence = Presence::Maybe;
                }
            }
        }
    }
}

impl State {
    /// The queue itself, or every subscription on the topic.
    pub(super) fn stores_of(&mut self, destination: Destination) -> Vec<StoreId> {
        if let Destination::Queue(queue) = destination {
            let id = StoreId::Queue(queue);
            self.stores.entry(id).or_insert_with(|| Store::new(destination));
            return vec![id];
        }
        let subscribed = self.stores.iter().filter(|(_, store)| store.destination == destination);
        subscribed.map(|(&id, _)| id).collect()
    }

    pub(super) fn is_active(&self, store: StoreId) -> bool {
        self.consumers_on(store).any(|(_, consumer)| consumer.closed.is_none())
    }
}

impl Turn<'_> {
    /// Starts an empty subscription.
    pub(super) fn subscribe(&mut self, id: StoreId, topic: TopicId, origin: Ground) {
        let destination = Destination::Topic(topic);
        let mut store = Store::new(destination);
        store.past.origin = Some(origin);

        // Section 4.2.3 lets it see what is still in transit. Nothing confirms that a
        // NON_PERSISTENT message has landed, so that holds even of prompt subscriptions.
        let prompt = self.context.assumptions.prompt_subscriptions;
        let mut older: Vec<_> = (self.state.messages.iter())
            .filter(|(_, it)| it.destination == Some(destination))
            .filter(|(_, it)| matches!(it.fate, Fate::Released(_)))
            .collect();
        older.sort_by_key(|(_, it)| it.sent.at.step);
        for (&message, it) in older {
            if prompt && it.persistent && !it.in_doubt {
                store.forbid(origin.rules(), self.now());
            } else {
                let mut copy =
                    MessageCopy::new(message, Presence::Maybe, Ground::new(*it.sent, TOPIC_007));
                copy.released = true;
                store.waiting.push_back(copy);
            }
        }
        self.state.stores.insert(id, store);

        let State { sessions, messages, .. } = &mut *self.state;
        for send in sessions.iter_mut().flat_map(|(_, session)| &mut session.uncommitted) {
            let on_topic = messages[&send.message].destination == Some(destination);
            if on_topic && !send.newer_subscriptions.contains(&id) {
                send.newer_subscriptions.push(id);
            }
        }
    }

    /// Puts a copy of a message that was just sent or committed in each store that takes it.
    pub(super) fn release(&mut self, id: MessageId, commit: Option<Ground>, newer: &[StoreId]) {
        self.state[id].fate = Fate::Released(Aside(self.now()));
        let Some(destination) = self.state[id].destination else { return };
        for store in self.state.stores_of(destination) {
            let message = &self.state[id];
            let (rule, also) = match store {
                StoreId::Queue(_) => (QUEUE_002, Rules::empty()),
                StoreId::NonDurable(_) => {
                    (TOPIC_001, TOPIC_004 | when(message.persistent, TOPIC_010))
                }
                StoreId::Durable(_) => (DUR_003, TOPIC_001.into()),
            };
            let promise = match commit {
                Some(commit) => commit,
                None => Ground::new(*message.sent, rule).also(also),
            };
            let presence =
                if newer.contains(&store) { Presence::Maybe } else { self.presence(id, store) };

            let mut copy = MessageCopy::new(id, presence, promise);
            copy.story.on_trial = *message.on_trial | rule | also;
            // A close can take effect late, so its consumer may yet be sent this message.
            copy.released = self.state.consumers_on(store).any(|(_, consumer)| {
                consumer.closed.is_some()
                    && self.state.connection_of(consumer.session).closed.is_none()
            });
            self.state[store].waiting.push_back(copy);
        }
    }

    fn presence(&self, message: MessageId, store: StoreId) -> Presence {
        let (message, assumptions) = (&self.state[message], &self.context.assumptions);
        let steady = matches!(store, StoreId::Queue(_))
            || assumptions.prompt_subscriptions
            || self.state[store].steady_for.contains(&message.session);
        let inactive = matches!(store, StoreId::Durable(_)) && !self.state.is_active(store);
        if message.in_doubt || !steady || !assumptions.keeps_messages {
            Presence::Maybe
        } else if message.persistent {
            Presence::Owed
        } else if inactive {
            Presence::Maybe
        } else {
            Presence::Expected
        }
    }

    /// Records that a refused or rolled-back message must never be delivered.
    pub(super) fn destroy(&mut self, message: MessageId, ground: Ground) {
        self.state[message].fate = Fate::Destroyed(Aside(ground));
        let now = self.now();
        for store in self.state[message].destination.map_or(vec![], |it| self.state.stores_of(it)) {
            self.state[store].forbid(ground.rules(), now);
        }
    }
}
