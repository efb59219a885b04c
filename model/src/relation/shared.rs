//! Shared subscriptions (sections 8.3.2 and 8.3.4).

use super::provenance::{Ground, when};
use super::store::{Definition, Key, StoreId};
use super::{Breach, State, Turn};
use crate::vocabulary::ExceptionClass::{IllegalStateException, JMSException};
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

impl State {
    /// The shared non-durable subscription with this key.
    pub(super) fn shared_store(&self, key: Key) -> Option<StoreId> {
        let mut stores = self.stores.iter().filter(|(id, _)| matches!(id, StoreId::NonDurable(_)));
        stores.find(|(_, it)| it.definition.shared == Some(key)).map(|(&id, _)| id)
    }
}

impl Turn<'_> {
    pub(super) fn create_shared(
        &mut self,
        session: SessionId,
        consumer: ConsumerId,
        name: SubscriptionName,
        durable: bool,
        mut definition: Definition,
    ) {
        let key = self.state.key(session, name);
        definition.shared = Some(key);
        let store = match self.state.shared_store(key) {
            _ if durable => StoreId::Durable(key),
            Some(store) => store,
            None => StoreId::NonDurable(consumer),
        };
        let old = self.state.stores.get(&store).map(|old| old.definition.clone());
        let opened = match old {
            Some(old) if old.shared.is_none() => return self.refuse_other_kind(store),
            Some(old) if self.state.is_active(store) => self.join(store, old == definition),
            _ if durable => self.open_durable(session, key, definition),
            _ => self.begin_shared(store, key, definition),
        };
        if opened {
            self.attach(session, consumer, store);
            let namesakes = self.namesakes(store);
            *self.state[consumer].on_trial |= namesakes;
        }
    }

    /// A durable subscription is either shared or not.
    pub(super) fn refuse_other_kind(&mut self, store: StoreId) {
        let origin = self.state[store].past.origin.map(|it| it.event.at).unwrap_or_default();
        self.must_refuse(SHARED_008, JMSException, |it| {
            it.because(origin.did("made"), "the subscription")
        });
    }

    fn join(&mut self, store: StoreId, same_definition: bool) -> bool {
        let Some((active, it)) = self.state.consumers_on(store).find(|(_, it)| it.closed.is_none())
        else {
            return false;
        };
        let created = it.created.did("created, and nothing closed,");
        let explain = |breach: Breach| breach.because(created, active);
        if !same_definition {
            self.must_refuse(SHARED_005, JMSException, explain);
            return false;
        }
        self.state[store].must_survive(SHARED_002.into());
        self.returned_or(SHARED_002, explain)
    }

    /// SHARED-001, if a subscription is refused as an unshared one with no client identifier is.
    pub(super) fn needs_no_client_id(&self, (client_id, _): Key) -> Rules {
        when(client_id.is_none() && self.thrown() == Some(IllegalStateException), SHARED_001)
    }

    fn begin_shared(&mut self, store: StoreId, key: Key, definition: Definition) -> bool {
        let mut earlier =
            self.state.consumers.values().filter(|it| matches!(it.store, StoreId::NonDurable(_)));
        let ended = when(earlier.any(|it| it.shared == Some(key)), SHARED_004);
        let kin = self.kin(key, true, false);
        let circumstances = ended | kin | self.needs_no_client_id(key);
        if !self.returned_or(API_003, |breach| breach.amid(circumstances)) {
            return false;
        }
        let rule = ended.iter().next().unwrap_or(SHARED_001);
        let origin = Ground::new(self.now().did("made a new subscription after"), rule).amid(kin);
        self.subscribe(store, definition, origin);
        true
    }
}
