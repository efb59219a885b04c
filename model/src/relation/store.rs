//! Queues and subscriptions: where copies of messages wait (sections 4.1.2 and 4.2.2).

use super::failure::Failure;
use super::order::Overtaking;
use super::provenance::{Aside, Deed, Ground, Moment};
use super::selection::Filter;
use super::{Context, State};
use crate::vocabulary::*;
use jms_specs::Rules;
use std::collections::VecDeque;

/// A named subscription is keyed by client identifier and name alone (DUR-001, SHARED-001).
pub(super) type Key = (Option<ClientId>, SubscriptionName);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StoreId {
    Queue(Destination),
    /// Named after the consumer that made it.
    NonDurable(ConsumerId),
    Durable(Key),
}

/// What a consumer asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Definition {
    pub destination: Destination,
    pub filter: Option<Filter>,
    pub no_local: bool,
    pub shared: Option<Key>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    pub(super) definition: Definition,
    /// Its noLocal changed, which JMS 1.1 may or may not honour.
    pub(super) vaguely_local: bool,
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
    /// The last cut or crash that touched it.
    pub failure: Option<(Deed, Failure)>,
    pub settled: Vec<(MessageId, Ground)>,
    /// Messages to its topic that its selector or noLocal kept out.
    pub excluded: Vec<(MessageId, Ground)>,
    pub has_had_expedited: bool,
    /// Rules that forbid some delivery from here, and that a long enough silence will exercise.
    pub on_trial: Rules,
    pub on_trial_since: u64,
}

/// One store's copy of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct MessageCopy {
    pub message: MessageId,
    pub presence: Presence,
    /// The presence that it will have once a callback or the rest of its transaction confirms it.
    pub if_confirmed: Option<Presence>,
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
    pub last_delivery: Option<Deed>,
    pub last_count: Option<i32>,
    /// Its subscription was free not to take it, and so need not have stored it.
    pub optional: bool,
}

impl MessageCopy {
    pub fn new(message: MessageId, presence: Presence, promise: Ground) -> Self {
        let story = Story {
            promise,
            on_trial: Rules::empty(),
            last_delivery: None,
            last_count: None,
            optional: presence == Presence::Maybe,
        };
        Self {
            message,
            presence,
            if_confirmed: None,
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
    pub(super) fn new(definition: Definition) -> Self {
        Self {
            definition,
            vaguely_local: false,
            waiting: VecDeque::new(),
            steady_for: Vec::new(),
            past: Aside::default(),
        }
    }

    pub(super) fn destination(&self) -> Destination {
        self.definition.destination
    }

    /// The copy whose absence would be most serious, and of those the oldest.
    pub(super) fn most_due(&self) -> Option<&MessageCopy> {
        let first = |presence| self.waiting.iter().find(|copy| copy.presence == presence);
        first(Presence::Owed).or_else(|| first(Presence::Expected))
    }

    /// Puts rules on trial that a silence from now on would show to be kept.
    pub(super) fn forbid(&mut self, rules: Rules, now: Moment) {
        self.past.on_trial |= rules;
        self.past.on_trial_since = self.past.on_trial_since.max(now.time);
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
            if limit < u32::MAX {
                copy.undone += 1;
            }
            if copy.undone >= limit {
                (copy.presence, copy.if_confirmed) = (Presence::Maybe, None);
            }
        }
    }
}

impl State {
    /// The queue itself, or every subscription on the topic.
    pub(super) fn stores_of(&mut self, destination: Destination) -> Vec<StoreId> {
        if destination.is_queue() {
            let id = StoreId::Queue(destination);
            let definition =
                Definition { destination, filter: None, no_local: false, shared: None };
            self.stores.entry(id).or_insert_with(|| Store::new(definition));
            return vec![id];
        }
        let subscribed = self.stores.iter().filter(|(_, store)| store.destination() == destination);
        subscribed.map(|(&id, _)| id).collect()
    }

    pub(super) fn is_active(&self, store: StoreId) -> bool {
        self.consumers_on(store).any(|(_, consumer)| consumer.closed.is_none())
    }
}
