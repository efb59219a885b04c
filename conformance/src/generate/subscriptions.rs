//! The life of a durable or shared subscription: opened, changed and removed.

use super::flourishes::TAUTOLOGIES;
use super::{Generator, Source, Theme};
use jms_model::SubscriptionView;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    pub(super) fn subscriber(
        &mut self,
        source: Source,
        selector: Option<String>,
    ) -> Option<ConsumerId> {
        let named = source == Source::Durable || self.dice.one_in(2);
        let client_id = Some(self.client_id()).filter(|_| named);
        let (session, name) = (self.some_session(client_id)?, self.subscription_name());
        let (client_id, durable) =
            (self.state().client_id(self.connection_of(session)), source != Source::Shared);
        let old = self
            .state()
            .subscriptions()
            .find(|it| (it.client_id, it.name, it.durable) == (client_id, name, durable));
        let (topic, selector, no_local) = match old.filter(|_| !self.dice.one_in(3)) {
            Some(old) => (old.topic, old.selector, old.no_local),
            None => (self.topic(), selector, self.no_local()),
        };
        let (consumer, as_consumer) =
            (self.state().next_consumer(), self.has_jms2() && self.dice.one_in(3));
        // Now and then a durable name is asked for as the other kind.
        let shared = if durable && self.dice.one_in(10) {
            source == Source::Durable
        } else {
            source != Source::Durable
        };
        let opened = self.call(match shared {
            true => Call::CreateShared { session, consumer, topic, name, selector, durable },
            false => Call::CreateDurable {
                session,
                consumer,
                topic,
                name,
                selector,
                no_local,
                as_consumer,
            },
        });
        if shared && self.run.last_outcome().is_some_and(|it| it.why_not_made().is_some()) {
            self.mix.unshare();
        }
        opened.map(|()| consumer)
    }

    pub(super) fn open_subscription(
        &mut self,
        subscription: SubscriptionView,
    ) -> Option<ConsumerId> {
        let session = self.session_as(subscription.client_id)?;
        let consumer = self.state().next_consumer();
        self.call(subscription.open(session, consumer)).map(|()| consumer)
    }

    /// A session whose connection has this client identifier, or has none.
    fn session_as(&mut self, client_id: Option<ClientId>) -> Option<SessionId> {
        let session = self.some_session(client_id)?;
        if self.state().client_id(self.connection_of(session)) == client_id {
            return Some(session);
        }
        let connection = self.new_connection(None)?;
        self.new_session(connection)
    }

    fn vacate(&mut self, subscription: &SubscriptionView) -> Option<()> {
        for consumer in self.open(self.state().consumers()) {
            if self.state().is_open(consumer)
                && self.state().subscription_of(consumer).as_ref() == Some(subscription)
            {
                self.close_around(consumer)?;
            }
        }
        Some(())
    }

    pub(super) fn unsubscribe(&mut self) -> Option<()> {
        let durables: Vec<_> = self.state().subscriptions().filter(|it| it.durable).collect();
        let durable = self.dice.pick(&durables)?;
        self.vacate(&durable)?;
        let session = self.session_as(durable.client_id)?;
        self.call(Call::Unsubscribe { session, name: durable.name })?;
        if self.dice.one_in(3) {
            self.send();
        }
        self.dice
            .one_in(2)
            .then(|| self.call(durable.open(session, self.state().next_consumer())))?
    }

    /// Opens a subscription with one term changed, and then uses it as what it has become.
    pub(super) fn resubscribe(&mut self) -> Option<()> {
        let old = self.some_subscription()?;
        if self.dice.one_in(2) {
            self.feed(old.topic.into(), 1, |_, _| {});
        }
        self.vacate(&old)?;
        let new = self.changed(old)?;
        let (topic, may_be_joined) = (new.topic.into(), new.shared);
        let consumer = self.open_subscription(new)?;
        if may_be_joined && !self.dice.one_in(3) {
            self.rival_of(consumer);
        }
        self.feed(topic, 1, |_, _| {})?;
        self.receive_on(consumer, 2)
    }

    fn some_subscription(&mut self) -> Option<SubscriptionView> {
        self.dice.pick(&Vec::from_iter(self.state().subscriptions())).or_else(|| {
            let mut sources = self.mix.sources.clone();
            sources.retain(|it| !matches!(it, Source::Queue | Source::NonDurable));
            let (source, selector) = (self.dice.pick(&sources)?, self.selector());
            let consumer = self.subscriber(source, selector)?;
            self.state().subscription_of(consumer)
        })
    }

    fn changed(&mut self, mut subscription: SubscriptionView) -> Option<SubscriptionView> {
        match self.dice.below(if subscription.shared { 2 } else { 3 }) {
            0 => subscription.topic = TopicId(if subscription.topic == TopicId(1) { 2 } else { 1 }),
            1 if self.has(Theme::Selectors) => subscription.selector = self.selector(),
            1 => {
                let mut others = TAUTOLOGIES.map(|it| Some(it.to_owned())).to_vec();
                others.push(None);
                others.retain(|it| *it != subscription.selector);
                subscription.selector = self.dice.pick(&others)?;
            }
            _ => subscription.no_local ^= true,
        }
        Some(subscription)
    }
}
