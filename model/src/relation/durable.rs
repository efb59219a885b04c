//! Unshared durable subscriptions (section 8.3.3).

use super::provenance::{Ground, when};
use super::state::{Awaited, Identity};
use super::store::{DurableKey, StoreId};
use super::{Breach, Severity, Turn};
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

impl Turn<'_> {
    pub(super) fn create_durable(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        topic: TopicId,
        name: SubscriptionName,
    ) {
        let Identity::Set(client_id) = self.state.connection_of(session).identity else {
            return self.must_refuse(DUR_002, IllegalStateException, |breach| breach);
        };
        let key = (client_id, name);
        let store = StoreId::Durable(key);
        let active = self.state.consumers_on(store).find(|(_, it)| it.closed.is_none());
        if let Some((active, created)) = active.map(|(id, it)| (id, *it.created)) {
            if self.state.contested && self.thrown().is_none() {
                return self.attach(session, consumer, store);
            }
            let explain =
                |it: Breach| it.because(created.did("created, and nothing closed,"), active);
            return self.must_refuse(DUR_006, JMSException, explain);
        }
        let opened = match self.state.stores.get(&store) {
            None => self.begin_subscription(key, topic),
            Some(old) if old.destination == topic.into() => self.resume_subscription(session, key),
            Some(_) => self.replace_subscription(session, key, topic),
        };
        if opened {
            self.state.clear_suspicion(Awaited::Subscription(key));
            self.attach(session, consumer, store);
            let namesakes = self.namesakes(store);
            *self.state[consumer].on_trial |= namesakes;
        }
    }

    fn begin_subscription(&mut self, key: DurableKey, topic: TopicId) -> bool {
        let store = StoreId::Durable(key);
        let deleted = self.state.unsubscribed.iter().any(|(other, _)| *other == key);
        let circumstances = self.namesakes(store)
            | when(deleted, DUR_010)
            | when(key.1 == SubscriptionName::LONGEST, DUR_013);
        let rule = if circumstances.contains(DUR_013) { DUR_013 } else { DUR_003 };
        if !self.returned_or(rule, |breach| breach.amid(circumstances)) {
            return false;
        }
        self.exercise(circumstances & DUR_013);
        let origin = match self.state.unsubscribed.iter().rfind(|(other, _)| *other == key) {
            Some(_) => Ground::new(
                self.now().did("subscribed afresh, after unsubscribing and after"),
                DUR_010,
            ),
            None => Ground::new(self.now().did("made a new subscription after"), DUR_001),
        };
        self.subscribe(store, topic, origin);
        true
    }

    fn resume_subscription(&mut self, session: SessionId, key: DurableKey) -> bool {
        if !self.reopened(session, key, DUR_005) {
            return false;
        }
        for copy in &mut self.state[StoreId::Durable(key)].waiting {
            copy.story.promise.also |= DUR_003 | DUR_005;
        }
        true
    }

    /// Another topic is the same as unsubscribing and subscribing anew.
    fn replace_subscription(
        &mut self,
        session: SessionId,
        key: DurableKey,
        topic: TopicId,
    ) -> bool {
        if !self.reopened(session, key, DUR_007) {
            return false;
        }
        let (store, now) = (StoreId::Durable(key), self.now());
        let had_backlog = self.state[store].most_due().is_some();
        self.subscribe(
            store,
            topic,
            Ground::new(now.did("replaced the subscription after"), DUR_007),
        );
        self.state[store].forbid(when(had_backlog, DUR_007), now);
        true
    }

    /// Whether an inactive subscription opened again, as it must once its last user has let go.
    fn reopened(&mut self, session: SessionId, key: DurableKey, rule: jms_specs::Rule) -> bool {
        let store = StoreId::Durable(key);
        let last = self.state.consumers_on(store).max_by_key(|(_, it)| it.created.step);
        let last_connection = last.map(|(_, it)| self.state[it.session].connection);
        let released = last_connection
            .filter(|&connection| connection != self.state[session].connection)
            .and_then(|connection| self.state[connection].closed);
        let namesake_in_use = self.state.durables().any(|it| it.active && it.name == key.1);
        if let (Some(closure), Some(_), false) = (released, self.thrown(), namesake_in_use) {
            let shape = "a durable subscription stayed in use after its connection closed";
            self.still_held(Awaited::Subscription(key), shape, *closure.event, closure.of);
            return false;
        }
        let orphaned = self.state.consumers_on(store).any(|(id, _)| self.state.has_unsettled(id));
        let circumstances = when(orphaned, SESS_013) | self.namesakes(store);
        self.returned_or(rule, |breach| breach.amid(circumstances))
    }

    pub(super) fn unsubscribe(&mut self, session: SessionId, name: SubscriptionName) {
        let key = match self.state.connection_of(session).identity {
            Identity::Set(client_id) => Some((client_id, name)),
            _ => None,
        };
        let Some(key) = key.filter(|&key| self.state.stores.contains_key(&StoreId::Durable(key)))
        else {
            return self.unsubscribe_unknown();
        };
        let store = StoreId::Durable(key);
        if self.reopened(session, key, DUR_010) {
            self.state.clear_suspicion(Awaited::Subscription(key));
            self.state.stores.remove(&store);
            let event = self.now().did("unsubscribed");
            self.state.unsubscribed.push((key, event));
        }
    }

    fn unsubscribe_unknown(&mut self) {
        let Some(mut breach) = self.unless_refused(DUR_011, InvalidDestinationException) else {
            return;
        };
        breach.shape += " for a name with no subscription";
        // A well-formed name that names nothing may not count as invalid (L-54).
        let returned = self.thrown().is_none();
        self.report(if returned { breach.at_most(Severity::Note) } else { breach });
    }

    /// DUR-001, if another durable subscription has half of this one's key.
    pub(super) fn namesakes(&self, store: StoreId) -> Rules {
        let StoreId::Durable((client_id, name)) = store else { return Rules::empty() };
        let mut stores = self.state.stores.keys();
        let shares_half = |other: &StoreId| matches!(*other, StoreId::Durable(other) if (other.0 == client_id) != (other.1 == name));
        when(stores.any(shares_half), DUR_001)
    }
}
