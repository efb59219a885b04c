//! Consumers, and the messages that they have handed out (sections 8.3.1, 8.5 and 8.8).

use super::provenance::{Aside, Ground, when};
use super::state::{Closure, Consumer};
use super::store::{Presence, StoreId};
use super::{Breach, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};

impl Turn<'_> {
    pub(super) fn create_consumer(
        &mut self,
        session: SessionId,
        id: ConsumerId,
        destination: Destination,
    ) {
        match destination {
            Destination::Queue(queue) if self.returned(QUEUE_002) => {
                self.state.stores_of(destination);
                self.attach(session, id, StoreId::Queue(queue));
            }
            Destination::Topic(topic) if self.returned(TOPIC_003) => {
                let follows_another = self.state.consumers.values().any(|other| {
                    matches!(other.store, StoreId::NonDurable(_)) && other.closed.is_some()
                });
                let origin =
                    Ground::new(self.now().did("made a new subscription after"), TOPIC_003)
                        .amid(when(follows_another, TOPIC_004));
                self.subscribe(StoreId::NonDurable(id), topic, origin);
                self.attach(session, id, StoreId::NonDurable(id));
            }
            _ => {}
        }
    }

    pub(super) fn attach(&mut self, session: SessionId, id: ConsumerId, store: StoreId) {
        let consumer = Consumer {
            session,
            store,
            closed: None,
            has_received: false,
            last_received: Aside(None),
            created: Aside(self.now()),
            on_trial: Aside::default(),
        };
        self.state.consumers.insert(id, consumer);
    }

    pub(super) fn close_consumer(&mut self, id: ConsumerId) {
        let has_unsettled = self.state.has_unsettled(id);
        if !self.returned_or(SESS_012, |breach| breach.amid(when(has_unsettled, SESS_013))) {
            return;
        }
        // Its receipts stay with the session.
        let session = self.state[id].session;
        for receipt in self.state[session].unsettled.iter_mut().filter(|it| it.consumer == id) {
            receipt.copy.story.promise.circumstances |= SESS_013;
        }
        self.end_consumer(id, Closure { of: id.into(), event: Aside(self.now().did("closed")) });
    }

    pub(super) fn end_consumer(&mut self, id: ConsumerId, closure: Closure) {
        self.state[id].closed = Some(closure);
        let store = self.state[id].store;
        if let StoreId::NonDurable(_) = store {
            self.state.stores.remove(&store);
            return;
        }
        self.state[store].disturb(self.context, true);
        if let StoreId::Durable(_) = store {
            // An inactive subscription need not keep NON_PERSISTENT messages (DUR-004).
            for copy in &mut self.state[store].waiting {
                if copy.presence == Presence::Expected {
                    copy.presence = Presence::Maybe;
                }
            }
        }
    }

    /// `wait` is absent for `receiveNoWait`.
    pub(super) fn receive(&mut self, id: ConsumerId, wait: Option<u64>) {
        let started = self.state.connection_of(self.state[id].session).started;
        let rule = match wait {
            None => SESS_011,
            Some(_) if started => SESS_010,
            Some(_) => CONN_005,
        };
        match (self.outcome, wait) {
            (Outcome::Received(delivery), _) => self.deliver(id, delivery),
            (Outcome::Nothing, Some(wait)) => self.time_out(id, wait),
            _ => _ = self.returned(rule),
        }
        self.exercise(when(wait.is_none() && !self.ruling.ends_trace, SESS_011));
    }

    pub(super) fn read(&mut self, id: ConsumerId) {
        let Some(received) = self.state[id].last_received.filter(|it| it.intact) else { return };
        let rule = self.usable_under(id, BODY_001);
        let Outcome::Received(read) = self.outcome else {
            self.returned(rule);
            return;
        };
        let text =
            if received.overwritten { "overwritten".into() } else { received.message.to_string() };
        if read.message == Some(received.message) && read.text.as_ref().is_none_or(|it| *it == text)
        {
            self.exercise(when(rule == CONN_014, rule));
        } else {
            let allowed = format!("{} with the text {text:?}", received.message);
            let breach = Breach::new(rule, "a received message changed", allowed);
            self.report(breach.because(received.event, received.message));
        }
    }

    pub(super) fn overwrite(&mut self, id: ConsumerId) {
        let rule = self.usable_under(id, BODY_003);
        if !self.returned(rule) {
            return;
        }
        self.exercise(when(rule == CONN_014, rule));
        let Consumer { session, last_received, .. } = &mut self.state[id];
        let (session, Some(received)) = (*session, last_received.as_mut()) else { return };
        received.overwritten = true;
        let message = received.message;
        let mut unsettled = self.state[session].unsettled.iter_mut().rev();
        if let Some(receipt) = unsettled.find(|it| it.consumer == id && it.copy.message == message)
        {
            receipt.copy.story.on_trial |= ACK_015;
        }
    }

    fn usable_under(&self, id: ConsumerId, while_open: Rule) -> Rule {
        if self.state[self.state[id].session].closed.is_some() { CONN_014 } else { while_open }
    }
}
