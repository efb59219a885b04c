//! Consumers, browsers and subscriptions.

use super::observer::{Flow, Observer, Reader, Source, Subscription};
use super::{Feature as F, Features, calls, content, selectors, when};
use crate::vocabulary::*;

/// What a call that creates a consumer or browser asks for.
struct Opening {
    session: SessionId,
    id: Object,
    source: Source,
    definition: Subscription,
    traits: Features,
}

impl Observer {
    fn opening(&self, call: &Call) -> Option<Opening> {
        let (id, topic) = (call.creates()?, call.destinations().next()?);
        let session = self.session_id(call.subject()?)?;
        let client = self.connection(session).and_then(|it| it.client);
        let named = |name, durable| {
            let traits = when(durable, F::Durable)
                | when(name == SubscriptionName::LONGEST, F::LongSubscriptionName);
            (Source::Named { client, name, durable }, traits)
        };
        let ((source, of_name), own) = match *call {
            Call::CreateDurable { name, no_local, as_consumer, .. } => (
                named(name, true),
                when(no_local, F::NoLocal) | when(as_consumer, F::DurableConsumer),
            ),
            Call::CreateShared { name, durable, .. } => (named(name, durable), F::Shared.into()),
            _ => {
                let source =
                    if topic.is_queue() { Source::Queue(topic) } else { Source::Subscriber(id) };
                let no_local = matches!(call, Call::CreateConsumer { no_local: true, .. });
                let browses = id.kind() == ObjectKind::Browser;
                (
                    (source, Features::empty()),
                    when(no_local, F::NoLocal) | when(browses, F::Browser),
                )
            }
        };
        let (selector, of_selector) = call.selector().map(selectors::read).unwrap_or_default();
        let definition = Subscription {
            topic,
            text: call.selector().filter(|it| !it.is_empty()).map(str::to_owned),
            selector,
            no_local: own.contains(F::NoLocal),
            shared: own.contains(F::Shared),
            connection: self.connection_id(session).unwrap_or(ConnectionId(0)),
        };
        let traits = calls::of_kind(topic) | of_name | own | of_selector;
        Some(Opening { session, id, source, definition, traits })
    }

    pub(super) fn of_opening(&self, call: &Call) -> Features {
        let Some(Opening { session, id, source, definition, traits }) = self.opening(call) else {
            return Features::empty();
        };
        let topic = definition.topic;
        let has_rival = id.kind() == ObjectKind::Consumer
            && (topic.is_queue() || definition.shared)
            && self.consumers_of(source).next().is_some();
        let restarts =
            self.starts_connection(session, id) && self.flow(session) == Some(Flow::Stopped);
        let selections = (definition.selector.iter())
            .flat_map(|it| self.waiting(source).map(|sent| selectors::of_pair(it, &sent.content)));
        traits
            | self.of_destination(session, topic)
            | self.of_name(source, &definition)
            | self.stores.get(&source).map(|it| it.history).unwrap_or_default()
            | selections.collect::<Features>()
            | when(self.is_anothers(session, topic), F::ForeignTemporaryConsumer)
            | when(has_rival, F::RivalConsumers)
            | when(restarts, F::Restart)
            | when(self.stores_of(topic).any(|it| *it.0 != source), F::SeveralSubscriptions)
    }

    /// How a subscription stands to others of its name.
    fn of_name(&self, source: Source, new: &Subscription) -> Features {
        let Source::Named { client, name, durable } = source else { return Features::empty() };
        let namesakes =
            self.stores.iter().filter(|it| !it.1.ended).map(|(other, _)| match *other {
                Source::Named { client: theirs, name: same, durable: kind } if same == name => {
                    when(theirs != client, F::SubscriptionNameOfOtherClient)
                        | when(theirs == client && kind != durable, F::SubscriptionNameOfOtherKind)
                }
                _ => Features::empty(),
            });
        let in_use = self.consumers_of(source).next().is_some();
        let earlier = self.stores.get(&source).and_then(|it| Some((it, it.subscription.as_ref()?)));
        let succession = earlier.map(|(store, old)| {
            let changes = when(old.topic != new.topic, F::SubscriptionTopicChanged)
                | when(old.text != new.text, F::SubscriptionSelectorChanged)
                | when(old.no_local != new.no_local, F::SubscriptionNoLocalChanged)
                | when(old.shared != new.shared, F::SubscriptionSharingChanged);
            match (store.ended, in_use, changes.is_empty()) {
                (true, ..) => F::SubscriptionRecreated.into(),
                (_, true, true) => when(!new.shared, F::SubscriptionInUse),
                (_, true, false) => changes | F::SubscriptionInUse,
                (_, false, true) => F::SubscriptionReopened.into(),
                (_, false, false) => changes,
            }
        });
        namesakes.collect::<Features>()
            | succession.unwrap_or_default()
            | when(client.is_none() && !new.shared, F::DurableWithoutClientId)
    }

    pub(super) fn durable(&self, session: SessionId, name: SubscriptionName) -> Source {
        let client = self.connection(session).and_then(|it| it.client);
        Source::Named { client, name, durable: true }
    }

    pub(super) fn of_unsubscribe(&self, session: SessionId, name: SubscriptionName) -> Features {
        let source = self.durable(session, name);
        let known = self.stores.get(&source).is_some_and(|it| !it.ended);
        F::Unsubscribe
            | when(name == SubscriptionName::LONGEST, F::LongSubscriptionName)
            | when(!known && !self.is_closed(session.into()), F::UnknownSubscription)
            | when(self.consumers_of(source).next().is_some(), F::SubscriptionInUse)
    }

    /// Of a receive, a browse or the setting of a listener.
    pub(super) fn of_reading(&self, id: Object) -> Features {
        let Some(reader) = self.readers.get(&id).filter(|it| !it.closed) else {
            return Features::empty();
        };
        let waiting = || self.waiting(reader.source);
        let selections = (reader.selector.iter())
            .flat_map(|it| waiting().map(|message| selectors::of_pair(it, &message.content)));
        // A listener is commonly set before the start.
        let receives = id.kind() == ObjectKind::Consumer && !reader.listener;
        selections.collect::<Features>()
            | self.stores.get(&reader.source).map(|it| it.history).unwrap_or_default()
            | when(receives, self.of_flow(id))
    }

    /// Of a wait in which a listener could get a message.
    pub(super) fn of_listening(&self) -> Features {
        let listeners = self.readers.iter().filter(|(_, it)| it.listener && !it.closed);
        let awaited = listeners.filter(|(_, it)| self.waiting(it.source).next().is_some());
        let of_listener = |(&id, _)| {
            let has_failed = self.connection(id).is_some_and(|it| it.broken);
            self.of_flow(id) | when(has_failed, F::CallAfterFailure | F::ReceiveAfterFailure)
        };
        awaited.map(of_listener).collect()
    }

    fn of_flow(&self, consumer: Object) -> Features {
        match self.flow(consumer) {
            Some(Flow::NeverStarted) => F::NotStarted.into(),
            Some(Flow::Stopped) => F::Stop | F::ReceiveWhileStopped,
            _ => Features::empty(),
        }
    }

    fn starts_connection(&self, session: SessionId, reader: Object) -> bool {
        reader.kind() == ObjectKind::Consumer
            && self.sessions.get(&session).is_some_and(|it| it.auto_start)
    }

    pub(super) fn of_receive_body(&self, consumer: ConsumerId, class: BodyClass) -> Features {
        let reader = self.readers.get(&consumer.into()).filter(|it| !it.closed);
        let mut waiting = reader.into_iter().flat_map(|it| self.waiting(it.source));
        let misfits = waiting.any(|it| !content::can_be_received_as(&it.content, class));
        F::ReceiveBody | self.of_reading(consumer.into()) | when(misfits, F::WrongBodyType)
    }

    pub(super) fn of_listener(&self, consumer: ConsumerId) -> Features {
        let session = self.session_id(consumer.into());
        let has_another = self.readers.iter().any(|(id, it)| {
            *id != consumer.into() && Some(it.session) == session && it.listener && !it.closed
        });
        let reading = self.of_reading(consumer.into()) - F::NotStarted - F::ReceiveWhileStopped;
        F::Listener | reading | when(has_another, F::TwoListenersOnASession)
    }

    pub(super) fn open(&mut self, call: &Call) {
        let Some(Opening { session, id, source, definition, traits }) = self.opening(call) else {
            return;
        };
        let reader = Reader {
            session,
            source,
            selector: definition.selector.clone(),
            traits,
            listener: false,
            first: None,
            last: None,
            came_back_empty: false,
            closed: false,
        };
        self.readers.insert(id, reader);
        if self.starts_connection(session, id) {
            self.connections
                .entry(definition.connection)
                .and_modify(|it| it.delivery = Flow::Started);
        }
        let store = self.stores.entry(source).or_default();
        if !definition.topic.is_queue() {
            let is_same = |old: &Subscription| {
                (old.topic, &old.text, old.no_local)
                    == (definition.topic, &definition.text, definition.no_local)
            };
            if !store.subscription.as_ref().is_some_and(is_same) {
                store.waiting.clear();
            }
            (store.subscription, store.ended) = (Some(definition), false);
        }
    }
}
