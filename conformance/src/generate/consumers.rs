//! Opening consumers and browsers, with their selectors.

use super::{Generator, Source, Theme};
use jms_model::coverage::Feature;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    /// A selector that can be used now, in most traces that have any.
    pub(super) fn selector(&mut self) -> Option<String> {
        let selector = match self.dice.below(12) {
            0 => self.selection.as_ref().map(|_| String::new())?,
            1 | 2 => return None,
            _ => self.dice.pick(&self.selection.as_ref()?.selectors)?,
        };
        self.state().fill_in(&selector).is_ok().then_some(selector)
    }

    pub(super) fn no_local(&mut self) -> bool {
        self.has(Theme::NoLocal) && !self.dice.one_in(3)
    }

    pub(super) fn new_consumer(&mut self) -> Option<ConsumerId> {
        let (source, selector) = (self.dice.pick(&self.mix.sources)?, self.selector());
        self.consumer_of(source, selector)
    }

    pub(super) fn consumer_of(
        &mut self,
        source: Source,
        selector: Option<String>,
    ) -> Option<ConsumerId> {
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

    pub(super) fn some_consumer(&mut self) -> Option<ConsumerId> {
        let mut open = self.open(self.state().consumers());
        open.retain(|&id| self.is_usable(self.state().session_behind(id)));
        self.prefer(&open, |state, id| state.has_backlog(id)).or_else(|| self.new_consumer())
    }

    /// Closes the consumer, its session or its connection.
    pub(super) fn close_around(&mut self, consumer: ConsumerId) -> Option<()> {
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

    /// Two consumers take turns at one source. Each looks once more than there are messages for it,
    /// while the other may still hold some.
    pub(super) fn compete(&mut self) -> Option<()> {
        let source = self.dice.pick(&self.mix.sources)?;
        matches!(source, Source::Queue | Source::Shared | Source::SharedDurable).then_some(())?;
        let consumer = self.consumer_of(source, None)?;
        let (rival, count) = (self.rival_of(consumer)?, self.burst());
        self.feed(self.state().read_by(consumer)?, count, |_, _| {})?;
        for taker in [consumer, rival].into_iter().cycle().take(count) {
            self.receive_on(taker, 1)?;
        }
        [rival, consumer]
            .into_iter()
            .try_for_each(|it| self.call(Call::Receive { consumer: it, wait: 0 }))
    }

    /// Another consumer of the same destination or subscription.
    pub(super) fn rival_of(&mut self, consumer: ConsumerId) -> Option<ConsumerId> {
        let Some(subscription) = self.state().subscription_of(consumer) else {
            let session = self.some_session(None)?;
            return self.consume(session, self.state().read_by(consumer)?, None);
        };
        self.open_subscription(subscription)
    }

    /// Closes the consumer or more, and reads the same source again.
    fn successor_of(&mut self, consumer: ConsumerId) -> Option<ConsumerId> {
        let (destination, subscription) =
            (self.state().read_by(consumer)?, self.state().subscription_of(consumer));
        self.close_around(consumer)?;
        if self.dice.one_in(2) {
            self.send();
        }
        let Some(subscription) = subscription else {
            let (session, selector) = (self.some_session(None)?, self.selector());
            return self.consume(session, destination, selector);
        };
        self.open_subscription(subscription)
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
        self.ensure_started(connection)?;
        self.call(Call::CreateBrowser { session, browser, destination, selector })?;
        self.call(Call::Browse { browser })?;
        if self.dice.one_in(3) {
            self.call(Call::Browse { browser })?;
        }
        self.dice.one_in(2).then(|| self.call(Call::close(browser)))?
    }
}
