//! Durable subscriptions (sections 8.3.3 and 8.3.4).

use super::failure::Failure;
use super::provenance::{Ground, when};
use super::state::Awaited;
use super::store::{Definition, Key, StoreId};
use super::{Allowed, Breach, Severity, State, Symptom, Turn};
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
use jms_specs::Rules;

impl State {
    pub(super) fn key(&self, session: SessionId, name: SubscriptionName) -> Key {
        (self.client_id(self[session].connection), name)
    }
}

impl Turn<'_> {
    pub(super) fn create_durable(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        name: SubscriptionName,
        definition: Definition,
    ) {
        let key = self.state.key(session, name);
        let store = StoreId::Durable(key);
        let shared = self.state.stores.get(&store).is_some_and(|it| it.definition.shared.is_some());
        if key.0.is_none() {
            let class = if shared { JMSException } else { IllegalStateException };
            return self.must_refuse(DUR_002, class, |breach| breach);
        } else if shared {
            return self.refuse_other_kind(store);
        }
        let active = self.state.consumers_on(store).find(|(_, it)| it.closed.is_none());
        if let Some((active, created)) = active.map(|(id, it)| (id, *it.created)) {
            if self.state.contested && self.thrown().is_none() {
                return self.attach(session, consumer, store);
            }
            let explain =
                |it: Breach| it.because(created.did("created, and nothing closed,"), active);
            return self.must_refuse(DUR_006, JMSException, explain);
        }
        if self.open_durable(session, key, definition) {
            self.attach(session, consumer, store);
            let namesakes = self.namesakes(store);
            *self.state[consumer].on_trial |= namesakes;
        }
    }

    /// Begins, resumes or replaces a subscription that has no consumer, and says whether it did.
    pub(super) fn open_durable(&mut self, session: SessionId, key: Key, new: Definition) -> bool {
        let opened =
            match self.state.stores.get(&StoreId::Durable(key)).map(|it| it.definition.clone()) {
                None => self.begin_subscription(key, new),
                Some(old) if old == new => self.resume_subscription(session, key),
                Some(old) => self.replace_subscription(session, key, &old, new),
            };
        if opened {
            self.state.clear_suspicion(Awaited::Subscription(key));
        }
        opened
    }

    fn begin_subscription(&mut self, key: Key, definition: Definition) -> bool {
        let shared = definition.shared.is_some();
        let deleted = self.state.unsubscribed.iter().any(|(other, _)| *other == key);
        let kin = self.kin(key, shared, true);
        let circumstances =
            kin | when(deleted, DUR_010) | when(key.1 == SubscriptionName::LONGEST, DUR_013);
        let keyed = if shared { SHARED_001 } else { DUR_001 };
        let rule = if circumstances.contains(DUR_013) { DUR_013 } else { API_003 };
        let circumstances = circumstances | self.needs_no_client_id(key);
        if !self.returned_or(rule, |breach| breach.amid(circumstances)) {
            return false;
        }
        self.exercise(circumstances & DUR_013);
        let origin = match deleted {
            true => Ground::new(
                self.now().did("subscribed afresh, after unsubscribing and after"),
                DUR_010,
            ),
            false => Ground::new(self.now().did("made a new subscription after"), keyed)
                .amid(kin & SHARED_009),
        };
        self.subscribe(StoreId::Durable(key), definition, origin);
        true
    }

    fn resume_subscription(&mut self, session: SessionId, key: Key) -> bool {
        let store = StoreId::Durable(key);
        let shared = self.state[store].definition.shared.is_some();
        if !self.reopened(session, key, if shared { API_003 } else { DUR_005 }) {
            return false;
        }
        for copy in &mut self.state[store].waiting {
            copy.story.promise.also |= if shared { SHARED_006.into() } else { DUR_003 | DUR_005 };
        }
        true
    }

    /// Another definition is the same as unsubscribing and subscribing anew.
    fn replace_subscription(
        &mut self,
        session: SessionId,
        key: Key,
        old: &Definition,
        new: Definition,
    ) -> bool {
        let only_local = Definition { no_local: old.no_local, ..new.clone() } == *old;
        let rule = match () {
            () if new.shared.is_some() => SHARED_007,
            () if only_local && self.context.applies(DUR_008) => DUR_008,
            () => DUR_007,
        };
        if !self.reopened(session, key, rule) {
            return false;
        }
        let (store, now) = (StoreId::Durable(key), self.now());
        let respelt = old.destination == new.destination
            && old
                .filter
                .as_ref()
                .zip(new.filter.as_ref())
                .is_some_and(|(old, new)| old.respells(new));
        // Either may count as a change or not (L-14, and JMS 1.1 on noLocal).
        if respelt || (only_local && rule == DUR_007) {
            self.state[store].vaguely_local |= old.no_local != new.no_local;
            self.state[store].definition = new;
            self.perhaps_subscribe_anew(store);
            return true;
        }
        let had_backlog = self.state[store].most_due().is_some();
        self.subscribe(store, new, Ground::new(now.did("replaced the subscription after"), rule));
        self.state[store].forbid(when(had_backlog, rule), now);
        true
    }

    /// Whether an inactive subscription opened again, as it must once its last user has let go.
    fn reopened(&mut self, session: SessionId, key: Key, rule: Rule) -> bool {
        let store = StoreId::Durable(key);
        let own = self.state[session].connection;
        let last_user =
            self.state.consumers_on(store).map(|(_, it)| it).max_by_key(|it| it.created.step);
        let released = (last_user.filter(|it| self.state[it.session].connection != own))
            .and_then(|it| self.state.connection_of(it.session).closed);
        let namesake_in_use = self.state.subscriptions().any(|it| it.active && it.name == key.1);
        let crashed = matches!(self.state[store].past.failure, Some((_, Failure::Crash)));
        let forgotten = crashed && self.thrown() == Some(InvalidDestinationException);
        if let (Some(closure), Some(class), false) =
            (released, self.thrown(), namesake_in_use || forgotten || self.is_refused_by_policy())
        {
            // A refusal that lasts says more about the change than about the close.
            if (DUR_007 | DUR_008 | SHARED_007).contains(rule) {
                let symptom = Symptom::Threw { call: self.call.label(), class };
                let breach = Breach::new(rule, symptom, Allowed::Return).perhaps(CONN_021);
                self.still_wrong(Awaited::Subscription(key), breach, *closure.event);
                return false;
            }
            let symptom = Symptom::SubscriptionHeld;
            self.still_held(Awaited::Subscription(key), symptom, *closure.event, closure.of);
            return false;
        }
        let orphaned = self.state.consumers_on(store).any(|(id, _)| self.state.has_unsettled(id));
        let circumstances =
            when(orphaned, SESS_013) | when(forgotten, FAULT_003) | self.namesakes(store);
        self.returned_or(rule, |breach| breach.amid(circumstances))
    }

    pub(super) fn unsubscribe(&mut self, session: SessionId, name: SubscriptionName) {
        let key = self.state.key(session, name);
        if !self.state.stores.contains_key(&StoreId::Durable(key)) {
            self.unsubscribe_unknown(key);
        } else if self.reopened(session, key, DUR_010) {
            self.state.clear_suspicion(Awaited::Subscription(key));
            self.state.stores.remove(&StoreId::Durable(key));
            let event = self.now().did("unsubscribed");
            self.state.unsubscribed.push((key, event));
        }
    }

    fn unsubscribe_unknown(&mut self, key: Key) {
        let Some(breach) = self.unless_refused(DUR_011, InvalidDestinationException) else {
            return;
        };
        let breach = breach.amid(self.kin(key, false, true) & SHARED_009);
        // A well-formed name that names nothing may not count as invalid (L-54).
        let returned = self.thrown().is_none();
        self.report(if returned { breach.at_most(Severity::Note) } else { breach });
    }

    /// Whether the call's name is that of a subscription that exists.
    pub(super) fn names_a_subscription(&self) -> bool {
        let (Call::CreateDurable { name, .. } | Call::CreateShared { name, .. }) = *self.call
        else {
            return false;
        };
        self.state.subscriptions().any(|it| it.name == name)
    }

    /// The rules that keep this subscription apart from others with a like key.
    pub(super) fn namesakes(&self, store: StoreId) -> Rules {
        match (store, self.state.stores.get(&store).and_then(|it| it.definition.shared)) {
            (StoreId::Durable(key), shared) => self.kin(key, shared.is_some(), true),
            (_, Some(key)) => self.kin(key, true, false),
            _ => Rules::empty(),
        }
    }

    pub(super) fn kin(&self, (client_id, name): Key, shared: bool, durable: bool) -> Rules {
        let keyed = if shared { SHARED_001 } else { DUR_001 };
        let apart = |other: super::SubscriptionView| match (
            other.client_id == client_id,
            other.name == name,
        ) {
            (true, true) => when(other.durable != durable, SHARED_009),
            (false, false) => Rules::empty(),
            _ => when(other.durable == durable, keyed),
        };
        self.state.subscriptions().map(apart).collect()
    }
}
