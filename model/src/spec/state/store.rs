//! Queues and subscriptions: where copies of messages wait (sections 4.1.2 and 4.2.2).

use super::*;
use jms_specs::Rule;
use std::collections::{BTreeMap, VecDeque};

/// A named subscription is keyed by client identifier and name alone (DUR-001, SHARED-001).
pub type Key = (Option<ClientId>, SubscriptionName);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StoreId {
    Queue(Destination),
    /// Named after the consumer that made it.
    NonDurable(ConsumerId),
    Durable(Key),
}

/// What a consumer asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub destination: Destination,
    pub filter: Option<Filter>,
    pub no_local: bool,
    pub shared: Option<Key>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    pub(crate) definition: Definition,
    /// For a subscription, the rule by which it holds nothing older than itself.
    pub(crate) origin: Option<Rule>,
    /// What some consumer may receive next. Copies that nobody has seen are in order of arrival.
    pub(crate) waiting: VecDeque<MessageCopy>,
    pub(crate) acknowledged: BTreeMap<MessageId, MessageCopy>,
    /// Messages to its topic that its selector or noLocal kept out, each by a rule.
    pub(crate) excluded: Vec<(MessageId, Rule)>,
    /// For a durable subscription, the connection that opened it last.
    pub(crate) last_user: Option<ConnectionId>,
    /// A close or recovery has happened, which may mark messages that nobody saw (L-26).
    pub(crate) prefetch_undone: bool,
    /// The last cut or crash that touched it.
    pub(crate) failure: Option<Failure>,
    /// Its noLocal changed, which JMS 1.1 may or may not honour.
    pub(crate) vaguely_local: bool,
    /// Sending sessions that have reached it, tracked only if subscriptions are not prompt (L-10).
    pub(crate) reached_by: Vec<SessionId>,
    pub(crate) has_had_expedited: bool,
}

impl StoreId {
    pub(crate) fn is_queue(self) -> bool {
        matches!(self, Self::Queue(_))
    }

    pub(crate) fn is_durable(self) -> bool {
        matches!(self, Self::Durable(_))
    }

    pub(crate) fn is_non_durable(self) -> bool {
        matches!(self, Self::NonDurable(_))
    }
}

impl Definition {
    pub fn of(destination: Destination) -> Self {
        Self { destination, filter: None, no_local: false, shared: None }
    }

    /// The same destination and selector, with the selector spelt otherwise (L-14).
    pub fn respells(&self, other: &Self) -> bool {
        let filters = self.filter.as_ref().zip(other.filter.as_ref());
        self.destination == other.destination && filters.is_some_and(|(a, b)| a.respells(b))
    }
}

impl Store {
    pub(crate) fn new(definition: Definition, origin: Option<Rule>) -> Self {
        Self {
            definition,
            origin,
            waiting: VecDeque::new(),
            acknowledged: BTreeMap::new(),
            excluded: Vec::new(),
            last_user: None,
            prefetch_undone: false,
            failure: None,
            vaguely_local: false,
            reached_by: Vec::new(),
            has_had_expedited: false,
        }
    }

    pub(crate) fn destination(&self) -> Destination {
        self.definition.destination
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.definition.shared.is_some()
    }

    /// The waiting copies of which this is true need no longer arrive.
    pub(crate) fn make_optional(&mut self, is_exempt: impl Fn(&MessageCopy) -> bool) {
        let copies = self.waiting.iter_mut().filter(|copy| is_exempt(copy));
        copies.for_each(|copy| copy.change(Transition::MakeOptional));
    }

    /// A consumer closed or recovered, which undoes the delivery of whatever it had prefetched.
    /// If other consumers can then take those messages, they are `released`.
    pub(crate) fn undo_prefetch(&mut self, context: &Context, released: bool) {
        self.prefetch_undone = true;
        for copy in &mut self.waiting {
            copy.released |= released || copy.seen;
            copy.count_undone(context);
        }
    }
}

impl State {
    /// The queue itself, or every subscription on the topic.
    pub(crate) fn stores_of(&mut self, destination: Destination) -> Vec<StoreId> {
        if destination.is_queue() {
            let id = StoreId::Queue(destination);
            self.stores.entry(id).or_insert_with(|| Store::new(Definition::of(destination), None));
        }
        self.stores_on(destination).collect()
    }

    pub(crate) fn stores_on(&self, destination: Destination) -> impl Iterator<Item = StoreId> {
        self.stores.iter().filter(move |(_, it)| it.destination() == destination).map(|it| *it.0)
    }

    /// The durable and shared subscriptions, each with its key.
    pub(crate) fn named_stores(&self) -> impl Iterator<Item = (StoreId, Key)> {
        self.stores.iter().filter_map(|(&id, it)| match id {
            StoreId::Durable(key) => Some((id, key)),
            _ => Some((id, it.definition.shared?)),
        })
    }

    pub(crate) fn subscriptions_named(
        &self,
        name: SubscriptionName,
    ) -> impl Iterator<Item = StoreId> {
        self.named_stores().filter(move |(_, key)| key.1 == name).map(|(id, _)| id)
    }

    /// The shared non-durable subscription with this key.
    pub(crate) fn shared_store(&self, key: Key) -> Option<StoreId> {
        self.named_stores().find(|&(id, its)| id.is_non_durable() && its == key).map(|(id, _)| id)
    }

    pub(crate) fn waiting_copy(&mut self, (store, message): CopyId) -> Option<&mut MessageCopy> {
        self.stores.get_mut(&store)?.waiting.iter_mut().find(|copy| copy.message == message)
    }

    /// Changes those of the copies that are waiting.
    pub(crate) fn change(&mut self, copies: &[CopyId], transition: Transition) {
        for &copy in copies {
            self.waiting_copy(copy).into_iter().for_each(|copy| copy.change(transition));
        }
    }

    /// The message's waiting copy in each store that has one.
    pub(crate) fn copies_of(&mut self, id: MessageId) -> impl Iterator<Item = &mut MessageCopy> {
        let stores = self.stores.iter_mut();
        stores.filter_map(move |(_, it)| it.waiting.iter_mut().rfind(|copy| copy.message == id))
    }

    /// Empties the session's hands, to settle what was in them one way or the other.
    pub(crate) fn take_in_hand(&mut self, id: SessionId) -> Vec<Receipt> {
        let receipts = std::mem::take(&mut self[id].in_hand);
        if self.is_broken(id) {
            self[id].forfeited.retain(|it| it.branch.is_some());
            self.remove_shadows(id, |copy| receipts.iter().any(|it| it.id() == copy));
        }
        receipts
    }

    pub(crate) fn remove_shadows(&mut self, of: SessionId, is_chosen: impl Fn(CopyId) -> bool) {
        for (&id, store) in self.stores.iter_mut() {
            store.waiting.retain(|it| it.shadow_of != Some(of) || !is_chosen((id, it.message)));
        }
    }

    /// The receipt by which some session has the copy in hand.
    pub(crate) fn receipt_of(&self, copy: CopyId) -> Option<&Receipt> {
        self.sessions.values().flat_map(|it| &it.in_hand).find(|it| it.id() == copy)
    }

    /// The copy, in whatever stage it is.
    pub(crate) fn find_copy(&self, (store, message): CopyId) -> Option<&MessageCopy> {
        let it = self.stores.get(&store)?;
        (it.waiting.iter().find(|copy| copy.message == message))
            .or_else(|| it.acknowledged.get(&message))
            .or_else(|| Some(&self.receipt_of((store, message))?.copy))
    }
}
