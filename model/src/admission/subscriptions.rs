//! Client errors about named subscriptions (sections 8.3.3 and 8.3.4, DUR-012).

use super::{Admission, require};
use crate::spec::state::*;
use crate::vocabulary::*;

impl State {
    pub(super) fn admits_on_subscription(&self, context: &Context, call: &Call) -> Admission {
        let (Call::CreateDurable { session, name, .. }
        | Call::CreateShared { session, name, .. }
        | Call::Unsubscribe { session, name }) = *call
        else {
            return Ok(());
        };
        let administered = self.connection_of(session).identity == Identity::Administered;
        require(!administered, "an administered connection has no named subscriptions")?;
        let key = self.key(session, name);
        let new = matches!(
            call,
            Call::CreateShared { .. } | Call::CreateDurable { as_consumer: true, .. }
        );
        context.jms2_if(new || key.0.is_none() || name == SubscriptionName::LONGEST)?;

        let (store, topic, no_local) = match *call {
            Call::CreateShared { durable: false, topic, .. } => match self.shared_store(key) {
                Some(store) => (store, topic, false),
                None => {
                    let lingers =
                        |(&id, it): (_, &Consumer)| it.shared == Some(key) && self.has_in_hand(id);
                    return require(
                        !self.consumers.iter().any(lingers),
                        "an unsettled receipt may keep the subscription alive",
                    );
                }
            },
            Call::CreateShared { topic, .. } => (StoreId::Durable(key), topic, false),
            Call::CreateDurable { topic, no_local, .. } => (StoreId::Durable(key), topic, no_local),
            _ => return self.may_delete(StoreId::Durable(key)),
        };
        let Some(old) = self.stores.get(&store).map(|it| &it.definition) else { return Ok(()) };
        let text = call.selector().filter(|it| !it.is_empty());
        let filter = text.and_then(|text| self.parse_filter(text)?.ok());
        if (old.destination, &old.filter, old.no_local) == (topic.into(), &filter, no_local) {
            Ok(())
        } else if self.is_active(store) {
            let respelt = old
                .filter
                .as_ref()
                .zip(filter.as_ref())
                .is_some_and(|(old, new)| old.respells(new));
            require(!respelt, "a selector that is spelt otherwise may count as the same or not")
        } else {
            self.may_delete(store)
        }
    }

    fn may_delete(&self, store: StoreId) -> Admission {
        let lazy = |it: &Store| it.waiting.iter().any(|copy| copy.lazy_in.is_some());
        let in_use = self.is_active(store)
            || self.consumers_on(store).any(|id| self.has_in_hand(id))
            || self.stores.get(&store).is_some_and(lazy);
        require(
            !in_use,
            "deleting a subscription with a consumer or an unsettled receipt is a client error",
        )
    }
}
