//! Opening consumers, subscriptions and browsers, with their selectors.

use super::{Generator, Source, Theme};
use jms_model::SubscriptionView;
use jms_model::coverage::Feature;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    /// A selector that can be used now, in most traces that have any.
    fn selector(&mut self) -> Option<String> {
        let selector = match self.dice.below(12) {
            0 => self.selection.as_ref().map(|_| String::new())?,
            1 | 2 => return None,
            _ => self.dice.pick(&self.selection.as_ref()?.selectors)?,
        };
        self.state().fill_in(&selector).is_ok().then_some(selector)
    }

    fn no_local(&mut self) -> bool {
        self.has(Theme::NoLocal) && !self.dice.one_in(3)
    }

    pub(super) fn new_consumer(&mut self) -> Option<ConsumerId> {
        let (source, selector) = (self.dice.pick(&self.mix.sources)?, self.selector());
        self.consumer_of(source, selector)
    }

    fn consumer_of(&mut self, source: Source, selector: Option<String>) -> Option<ConsumerId> {
        let destination = match source {
            Source::Queue => QueueId(self.number_up_to(self.mix.destinations)).into(),
            Source::NonDurable => self.topic().into(),
            _ => return self.subscriber(source, selector),
        };
        let session = self.some_session(None)?;
        self.consume(session, destination, selector)
    }

    pub(super) fn consume(
        &mut self,
        session: SessionId,
        destination: Destination,
        selector: Option<String>,
    ) -> Option<ConsumerId> {
        let (consumer, no_local) =
            (self.state().next_consumer(), !destination.is_queue() && self.no_local());
        self.call(Call::CreateConsumer { session, consumer, destination, selector, no_local })?;
        Some(consumer)
    }

    fn subscriber(&mut self, source: Source, selector: Option<String>) -> Option<ConsumerId> {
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

    pub(super) fn some_consumer(&mut self) -> Option<ConsumerId> {
        let mut open = self.open(self.state().consumers());
        open.retain(|&id| self.is_usable(self.state().session_behind(id)));
        self.prefer(&open, |state, id| state.has_backlog(id)).or_else(|| self.new_consumer())
    }

    /// Closes the consumer, its session or its connection.
    fn close_around(&mut self, consumer: ConsumerId) -> Option<()> {
        let object = self.around(consumer)?;
        self.call_blocking(Call::Close { object })
    }

    /// The consumer, its session or its connection.
    pub(super) fn around(&mut self, consumer: ConsumerId) -> Option<Object> {
        let (session, connection) =
            (self.state().session_behind(consumer), self.connection_of(consumer));
        self.dice.pick(&[consumer.into(), session.into(), connection.into()])
    }

    pub(super) fn reopen(&mut self) -> Option<()> {
        let open = self.open(self.state().consumers());
        let consumer =
            self.prefer(&open, |state, id| state.has_work(id) || state.has_backlog(id))?;
        let successor = self.successor_of(consumer)?;
        self.dice.one_in(3).then(|| self.rival_of(successor))?.map(drop)
    }

    /// Another consumer of the same destination or subscription.
    pub(super) fn rival_of(&mut self, consumer: ConsumerId) -> Option<ConsumerId> {
        let Some(subscription) = self.state().subscription_of(consumer) else {
            let session = self.some_session(None)?;
            return self.consume(session, self.state().read_by(consumer)?, None);
        };
        self.open_subscription(subscription)
    }

    fn open_subscription(&mut self, subscription: SubscriptionView) -> Option<ConsumerId> {
        let session = self.session_as(subscription.client_id)?;
        let consumer = self.state().next_consumer();
        self.call(subscription.open(session, consumer)).map(|()| consumer)
    }

    /// Closes the consumer or more, and reads the same source again.
    fn successor_of(&mut self, consumer: ConsumerId) -> Option<ConsumerId> {
        let (destination, subscription) =
            (self.state().read_by(consumer)?, self.state().subscription_of(consumer));
        self.close_around(consumer)?;
        if self.dice.one_in(2) {
            self.send();
        }
        let Some(mut subscription) = subscription else {
            let (session, selector) = (self.some_session(None)?, self.selector());
            return self.consume(session, destination, selector);
        };
        match self.dice.below(8) {
            0 | 1 => subscription.topic = self.topic(),
            2 | 3 if self.has(Theme::Selectors) => subscription.selector = self.selector(),
            4 | 5 if self.has(Theme::NoLocal) => subscription.no_local ^= true,
            _ => {}
        }
        self.open_subscription(subscription)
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

    pub(super) fn unsubscribe(&mut self) -> Option<()> {
        let durables: Vec<_> = self.state().subscriptions().filter(|it| it.durable).collect();
        let durable = self.dice.pick(&durables)?;
        for consumer in self.open(self.state().consumers()) {
            if self.state().is_open(consumer)
                && self.state().subscription_of(consumer).as_ref() == Some(&durable)
            {
                self.close_around(consumer)?;
            }
        }
        let session = self.session_as(durable.client_id)?;
        self.call(Call::Unsubscribe { session, name: durable.name })?;
        if self.dice.one_in(3) {
            self.send();
        }
        self.dice
            .one_in(2)
            .then(|| self.call(durable.open(session, self.state().next_consumer())))?
    }

    pub(super) fn select(&mut self) -> Option<()> {
        let next = super::scoped::draw_selection(&mut self.dice, self.left_out);
        let selection = self.selection.replace(next)?;
        // A queue gives a message to one selector only, and a topic to all.
        let on_topic =
            self.mix.api == Api::Topic || self.mix.api != Api::Queue && !self.dice.one_in(4);
        let on_topic = on_topic && !self.left_out.contains(Feature::Topic);
        let destination = if on_topic { self.topic().into() } else { QueueId(1).into() };
        let session = self.some_session(None)?;
        let mut consumers = Vec::new();
        for selector in selection.selectors {
            consumers.extend(self.consume(session, destination, Some(selector)));
        }
        let contents = std::cell::RefCell::new(selection.contents);
        let count = contents.borrow().len();
        self.feed(destination, count, |_, sending| {
            sending.content = contents.borrow_mut().pop().map(Box::new)
        })?;
        for consumer in consumers {
            self.receive_on(consumer, count);
            self.call(Call::Receive { consumer, wait: 0 });
            self.call(Call::close(consumer));
        }
        Some(())
    }

    pub(super) fn misselect(&mut self) -> Option<()> {
        let (source, invalid) =
            (self.dice.pick(&self.mix.sources)?, self.dice.pick(&self.selection.as_ref()?.invalid));
        match self.dice.below(5) {
            0 | 1 => {
                let empty = self.dice.one_in(2).then(String::new);
                let consumer = self.consumer_of(source, empty)?;
                self.call(Call::GetSelector { consumer })
            }
            2 => self.browse_with(invalid),
            _ => self.consumer_of(source, invalid).map(drop),
        }
    }

    /// Sends to a consumer from its own connection.
    pub(super) fn send_locally(&mut self) -> Option<()> {
        let source = self.dice.pick(&[Source::NonDurable, Source::Durable])?;
        let mut open = self.open(self.state().consumers());
        open.retain(|&id| self.state().read_by(id).is_some_and(|it| !it.is_queue()));
        let mut consumer = self.dice.pick(&open).or_else(|| self.consumer_of(source, None))?;
        // What is local changes when a subscription moves to another connection.
        if self.state().subscription_of(consumer).is_some() && self.dice.one_in(2) {
            consumer = self.successor_of(consumer)?;
        }
        let (destination, own) =
            (self.state().read_by(consumer)?, self.state().session_behind(consumer));
        let session =
            if self.dice.one_in(2) { own } else { self.new_session(self.connection_of(own))? };
        let producer = self.producer_on(session, Some(destination))?;
        if self.dice.one_in(4) {
            self.call_blocking(Call::close(consumer));
        }
        self.send_with(producer, None)?;
        self.commit_if_transacted(session)?;
        self.receive_on(consumer, 2)
    }

    pub(super) fn browse(&mut self) -> Option<()> {
        let selector = self.selector();
        self.browse_with(selector)
    }

    fn browse_with(&mut self, selector: Option<String>) -> Option<()> {
        // Nothing but the drain reads the third queue, so what a browser must show there is sure.
        let destination = QueueId(self.dice.pick(&[1, 3, 3])?).into();
        let count = self.burst();
        match self.dice.below(4) {
            0 => self.send(),
            1 if self.has_jms2() => self.feed_with_delay(destination),
            _ => self.feed(destination, count, |_, _| {}),
        };
        let session = self.some_session(None)?;
        self.browse_on(session, destination, selector)
    }

    pub(super) fn browse_on(
        &mut self,
        session: SessionId,
        destination: Destination,
        selector: Option<String>,
    ) -> Option<()> {
        let (connection, browser) = (self.connection_of(session), self.state().next_browser());
        if !self.state().is_started(connection) {
            self.call(Call::Start { connection })?;
        }
        self.call(Call::CreateBrowser { session, browser, destination, selector })?;
        self.call(Call::Browse { browser })?;
        if self.dice.one_in(3) {
            self.call(Call::Browse { browser })?;
        }
        self.dice.one_in(2).then(|| self.call(Call::close(browser)))?
    }
}
