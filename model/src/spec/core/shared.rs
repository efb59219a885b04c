//! Shared subscriptions (sections 8.3.2 and 8.3.4).

use super::*;

impl Turn<'_> {
    pub fn create_shared(
        &mut self,
        session: SessionId,
        id: ConsumerId,
        key: Key,
        durable: bool,
        asked: Definition,
    ) {
        let new = Definition { shared: Some(key), ..asked };
        let store = match self.state.shared_store(key) {
            _ if durable => StoreId::Durable(key),
            Some(store) => store,
            None => StoreId::NonDurable(id),
        };
        let active = self.state.is_active(store);
        match self.state.stores.get(&store).map(|old| &old.definition) {
            // A durable subscription is either shared or not.
            Some(old) if old.shared.is_none() => self.must_throw(SHARED_008, JMSException),
            // Its consumers agree on its topic and selector.
            Some(old) if active && *old != new => self.must_throw(SHARED_005, JMSException),
            Some(_) if active => {
                if self.must_return(SHARED_002) {
                    self.attach(session, id, store, None);
                }
            }
            _ if durable => self.open_durable(session, id, key, new),
            _ => {
                // A non-durable one ended with its last consumer.
                let mut earlier =
                    self.state.consumers.values().filter(|it| it.store.is_non_durable());
                let origin =
                    if earlier.any(|it| it.shared == Some(key)) { SHARED_004 } else { SHARED_001 };
                if self.must_return(API_003) {
                    self.subscribe(store, new, origin);
                    self.attach(session, id, store, None);
                }
            }
        }
    }
}
