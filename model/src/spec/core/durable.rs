//! Durable subscriptions (sections 8.3.3 and 8.3.4).
//!
//! ```text
//! Absent ──create──> Active <──close its consumer, create──> Inactive ──unsubscribe──> Absent
//! ```
//!
//! Whether active or not, it collects its topic's messages: see `routing.rs`. A second consumer
//! is refused. To unsubscribe while it has a consumer or a message in hand, or to change it while a
//! message is in hand, is a client error (DUR-012), which has no verdict.

use super::*;

enum Subscription {
    Absent,
    Inactive(Definition),
    Active,
}
use Subscription::*;

impl Turn<'_> {
    fn subscription(&self, key: Key) -> Subscription {
        match self.state.stores.get(&StoreId::Durable(key)) {
            None => Absent,
            Some(_) if self.state.is_active(StoreId::Durable(key)) => Active,
            Some(store) => Inactive(store.definition.clone()),
        }
    }

    /// An unshared one.
    pub fn create_durable(
        &mut self,
        session: SessionId,
        id: ConsumerId,
        key: Key,
        new: Definition,
    ) {
        let store = StoreId::Durable(key);
        let shared = self.state.stores.get(&store).is_some_and(Store::is_shared);
        match (key.0, self.subscription(key)) {
            // It needs a client identifier.
            (None, _) if shared => self.must_throw(DUR_002, JMSException),
            (None, _) => self.must_throw(DUR_002, IllegalStateException),
            _ if shared => self.must_throw(SHARED_008, JMSException),
            // Of two connections with one identifier, the provider may have evicted the first.
            (_, Active) if self.state.contested && self.thrown().is_none() => {
                self.attach(session, id, store, None);
            }
            // It has one consumer at a time.
            (_, Active) => self.must_throw(DUR_006, JMSException),
            (_, Absent | Inactive(_)) => self.open_durable(session, id, key, new),
        }
    }

    /// Begins, resumes or replaces a subscription that has no consumer.
    pub(super) fn open_durable(
        &mut self,
        session: SessionId,
        id: ConsumerId,
        key: Key,
        new: Definition,
    ) {
        let opened = match self.subscription(key) {
            Inactive(old) if old == new => self.resume(session, key),
            Inactive(old) => self.replace(session, key, &old, new),
            _ => self.begin_durable(key, new),
        };
        if opened {
            self.state.clear_suspicion(Awaited::Subscription(key));
            self.attach(session, id, StoreId::Durable(key), None);
        }
    }

    /// It begins empty.
    fn begin_durable(&mut self, key: Key, definition: Definition) -> bool {
        let origin = match definition.shared {
            _ if self.state.unsubscribed.contains_key(&key) => DUR_010,
            Some(_) => SHARED_001,
            None => DUR_001,
        };
        let begun =
            self.must_return(if key.1 == SubscriptionName::LONGEST { DUR_013 } else { API_003 });
        if begun {
            self.subscribe(StoreId::Durable(key), definition, origin);
        }
        begun
    }

    /// With the same topic, selector and noLocal, it keeps what it has collected.
    fn resume(&mut self, session: SessionId, key: Key) -> bool {
        let shared = self.state[StoreId::Durable(key)].is_shared();
        let resumed = self.must_be_free(session, key, if shared { API_003 } else { DUR_005 });
        if resumed {
            self.tell(Effect::Resumed(StoreId::Durable(key)));
        }
        resumed
    }

    /// Another definition is the same as unsubscribing and subscribing anew.
    fn replace(&mut self, session: SessionId, key: Key, old: &Definition, new: Definition) -> bool {
        let only_local = Definition { no_local: old.no_local, ..new.clone() } == *old;
        let rule = match new.shared {
            Some(_) => SHARED_007,
            None if only_local && self.context.applies(DUR_008) => DUR_008,
            None => DUR_007,
        };
        let store = StoreId::Durable(key);
        if !self.must_be_free(session, key, rule) {
            return false;
        }
        // Either may count as a change or not (L-14, and JMS 1.1 on noLocal).
        if old.respells(&new) || (only_local && rule == DUR_007) {
            self.perhaps_subscribe_anew(store, new);
        } else {
            self.tell(Effect::Unsubscribing(store));
            self.subscribe(store, new, rule);
        }
        true
    }

    /// Deletes the subscription, with all that it has collected.
    pub fn unsubscribe(&mut self, session: SessionId, key: Key) {
        if let Absent = self.subscription(key) {
            // A well-formed name that names nothing may not count as invalid (L-54).
            if let Some(deviation) = self.unless_thrown(DUR_011, InvalidDestinationException) {
                self.report(deviation.contested_if(self.thrown().is_none()));
            }
        } else if self.must_be_free(session, key, DUR_010) {
            self.tell(Effect::Unsubscribing(StoreId::Durable(key)));
            self.state.clear_suspicion(Awaited::Subscription(key));
            self.state.stores.remove(&StoreId::Durable(key));
            self.state.unsubscribed.insert(key, ());
        }
    }

    /// Whether a call on an inactive subscription returned. It may be refused for a time after
    /// another connection that used the subscription has closed (L-37).
    fn must_be_free(&mut self, session: SessionId, key: Key, rule: Rule) -> bool {
        let store = StoreId::Durable(key);
        let crashed = self.state[store].failure == Some(Failure::Crash);
        let has_other_cause = self.is_refused_by_policy()
            || (crashed && self.threw(InvalidDestinationException))
            || self.state.subscriptions_named(key.1).any(|it| self.state.is_active(it));
        let (Some(closure), Some(class), false) =
            (self.state.freed_by(store, session), self.thrown(), has_other_cause)
        else {
            return self.must_return(rule);
        };
        // A refusal that lasts says more about a change than about the close.
        let deviation = if (DUR_007 | DUR_008 | SHARED_007).contains(rule) {
            let symptom = Symptom::Threw { call: self.call.label(), class };
            Deviation::new(rule, symptom, Allowed::Return).also(CONN_021)
        } else {
            Deviation::new(CONN_021, Symptom::SubscriptionHeld, Allowed::Return)
        };
        self.still_wrong(Awaited::Subscription(key), deviation, closure.at);
        false
    }
}

impl State {
    /// The close of the other connection that last used the subscription.
    pub(crate) fn freed_by(&self, store: StoreId, session: SessionId) -> Option<Closure> {
        self[self[store].last_user.filter(|&it| it != self[session].connection)?].closed()
    }
}
