//! Producers and sends.

use super::observer::{Flow, Message, Observer, Source, Store};
use super::{Feature as F, Features, content, selectors, when};
use crate::vocabulary::*;
use std::sync::Arc;

const DEEP: usize = 100;

fn of_backlog(waiting: usize) -> Features {
    when(waiting > 0, F::Backlog) | when(waiting >= DEEP, F::DeepBacklog)
}

pub(super) fn of_setting(setting: Setting) -> F {
    match setting {
        Setting::NonPersistent(_) => F::NonPersistent,
        Setting::Priority(_) => F::Priority,
        Setting::TimeToLive(_) => F::TimeToLive,
        Setting::DeliveryDelay(_) => F::DeliveryDelay,
        Setting::DisableId(_) => F::DisableId,
        Setting::DisableTimestamp(_) => F::DisableTimestamp,
    }
}

fn of_settings(settings: Settings) -> Features {
    when(settings.non_persistent, F::NonPersistent)
        | when(settings.priority != Settings::default().priority, F::Priority)
        | when(settings.time_to_live != 0, F::TimeToLive)
        | when(settings.delivery_delay != 0, F::DeliveryDelay)
        | when(settings.disable_id, F::DisableId)
        | when(settings.disable_timestamp, F::DisableTimestamp)
}

impl Observer {
    pub(super) fn of_producer(&self, id: ProducerId) -> Features {
        let Some(producer) = self.producers.get(&id) else { return Features::empty() };
        let has_other = (self.producers.iter())
            .any(|(other, it)| *other != id && it.session == producer.session && it.configured);
        of_settings(producer.settings)
            | when(producer.destination.is_none(), F::UnidentifiedProducer)
            | when(has_other, F::OtherProducerConfigured)
    }

    pub(super) fn of_send(&self, sending: &Sending) -> Features {
        let content = self.content(sending);
        let arguments = self.of_sent_draft(sending.draft, content::of_sent(&content))
            | when(sending.non_persistent, F::NonPersistent)
            | when(sending.priority.is_some(), F::Priority)
            | when(sending.time_to_live.is_some(), F::TimeToLive)
            | when(sending.foreign, F::ForeignMessage)
            | when(sending.body_only, F::BodyOnly)
            | when(sending.stamp.is_some(), F::ProducerStamp)
            | when(sending.replying_to.is_some(), F::ReplyTo)
            | when(sending.callback.is_some(), F::AsyncSend)
            | when(sending.callback == Some(Callback::Holds), F::HeldCallback)
            | when(sending.callback == Some(Callback::Null), F::NullCallback);
        let Some(producer) = self.producers.get(&sending.producer) else { return arguments };
        let names_one = sending.destination.is_some() || sending.replying_to.is_some();
        let follows_async = self.session(producer.session).is_some_and(|it| it.sent_asynchronously);
        let sequel =
            if sending.callback.is_some() { F::SeveralAsyncSends } else { F::SyncAfterAsyncSend };
        let route =
            self.destination(sending).map(|to| self.of_route(producer.session, to, &content));
        arguments
            | self.of_producer(sending.producer)
            | route.unwrap_or_default()
            | when(names_one && producer.destination.is_some(), F::DestinationOverridden)
            | when(!names_one && producer.destination.is_none(), F::DestinationMissing)
            | when(follows_async, sequel)
            | when(!self.messages.is_empty(), F::SeveralMessages)
            | when(
                self.flow(producer.session) == Some(Flow::Stopped),
                F::Stop | F::SendWhileStopped,
            )
    }

    fn of_route(&self, session: SessionId, to: Destination, content: &Content) -> Features {
        let uncommitted = self.sessions.get(&session).into_iter().flat_map(|it| &it.work.sends);
        let goes_there = |it: &&MessageId| self.messages[it].destination == to;
        let ahead = uncommitted.rev().take(DEEP).filter(goes_there).count();
        let stores = self.stores_of(to).map(|(source, store)| {
            let own = store.subscription.iter().map(|it| &it.selector);
            let selectors = own.chain(self.consumers_of(*source).map(|it| &it.selector)).flatten();
            let inactive = !to.is_queue() && self.consumers_of(*source).next().is_none();
            selectors.map(|it| selectors::of_pair(it, content)).collect::<Features>()
                | of_backlog(store.waiting.len() + ahead)
                | when(inactive, store.history | F::InactiveSubscription)
                | when(self.is_local(session, *source, store), F::LocalPublication)
        });
        stores.collect::<Features>()
            | of_backlog(ahead)
            | self.of_destination(session, to)
            | when(self.is_anothers(session, to), F::OtherConnectionsTemporary)
            | when(self.messages.values().any(|it| it.destination != to), F::SeveralDestinations)
    }

    /// Whether the store is a noLocal subscription of the session's own connection or client.
    fn is_local(&self, session: SessionId, source: Source, store: &Store) -> bool {
        store.subscription.as_ref().filter(|it| it.no_local).is_some_and(|it| match source {
            Source::Named { client, .. } => {
                self.connection(session).map(|it| it.client) == Some(client)
            }
            _ => self.connection_id(session) == Some(it.connection),
        })
    }

    fn destination(&self, sending: &Sending) -> Option<Destination> {
        let reply_to = || {
            let request = self.readers.get(&sending.replying_to?.into())?.last?;
            self.messages.get(&request)?.content.reply_to
        };
        let own = || self.producers.get(&sending.producer)?.destination;
        sending.destination.or_else(reply_to).or_else(own)
    }

    /// What the message would hold if it were sent now.
    pub fn content(&self, sending: &Sending) -> Content {
        let draft = sending.draft.and_then(|it| self.drafts.get(&it)).map(|it| &it.content);
        let mut content = draft.or(sending.content.as_deref()).cloned().unwrap_or_default();
        if let Some(stamp) = sending.stamp.as_deref().cloned() {
            content.properties.extend(stamp.properties);
            content.correlation_id = stamp.correlation_id.or(content.correlation_id);
            content.jms_type = stamp.jms_type.or(content.jms_type);
            content.reply_to = stamp.reply_to.or(content.reply_to);
        }
        content
    }

    pub(super) fn send(&mut self, sending: &Sending) {
        let id = self.session_id(sending.producer.into());
        let (Some(id), Some(destination)) = (id, self.destination(sending)) else { return };
        let content = Arc::new(self.content(sending));
        self.messages.insert(sending.message, Message { destination, content, given_back: false });
        if let Some(draft) = sending.draft.and_then(|it| self.drafts.get_mut(&it)) {
            draft.sent = true;
        }
        let Some(session) = self.sessions.get_mut(&id) else { return };
        if let Some(callback) = sending.callback {
            session.sent_asynchronously = true;
            session.incomplete.push((sending.message, callback));
        }
        if session.mode == SessionMode::Transacted {
            session.work.sends.push(sending.message);
        } else {
            self.release(id, sending.message);
        }
    }

    pub(super) fn release(&mut self, session: SessionId, message: MessageId) {
        let Some(to) = self.messages.get(&message).map(|it| it.destination) else { return };
        if to.is_queue() {
            self.stores.entry(Source::Queue(to)).or_default();
        }
        let reached = self.stores_of(to).filter(|it| !self.is_local(session, *it.0, it.1));
        for source in reached.map(|it| *it.0).collect::<Vec<_>>() {
            self.stores.entry(source).or_default().waiting.push(message);
        }
    }
}
