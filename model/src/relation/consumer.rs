//! Consumers, and the messages that they have handed out (sections 8.3.1, 8.5 and 8.8).

use super::Turn;
use super::provenance::{Aside, Ground, when};
use super::state::{Closure, Consumer};
use super::store::{Definition, Presence, StoreId};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn create_consumer(
        &mut self,
        session: SessionId,
        id: ConsumerId,
        asked: Definition,
    ) {
        let destination = asked.destination;
        if !self.may_consume(
            session,
            destination,
            if destination.is_queue() { API_003 } else { TOPIC_003 },
        ) {
            return;
        }
        if destination.is_queue() {
            let store = self.state.stores_of(destination)[0];
            self.attach(session, id, store);
            self.state[id].filter = asked.filter;
        } else {
            let follows_another = self.state.consumers.values().any(|other| {
                matches!(other.store, StoreId::NonDurable(_)) && other.closed.is_some()
            });
            let origin = Ground::new(self.now().did("made a new subscription after"), TOPIC_003)
                .amid(when(follows_another, TOPIC_004));
            self.subscribe(StoreId::NonDurable(id), asked, origin);
            self.attach(session, id, StoreId::NonDurable(id));
        }
        let borrowed =
            self.state.temporaries.get(&destination).is_some_and(|it| it.session != session);
        *self.state[id].on_trial |= when(borrowed, TEMP_002);
    }

    pub(super) fn attach(&mut self, session: SessionId, id: ConsumerId, store: StoreId) {
        let empty_selector = self.call.selector() == Some("");
        let joins = self.state[store].definition.shared.is_some() && self.state.is_active(store);
        let consumer = Consumer {
            session,
            store,
            closed: None,
            filter: None,
            shared: self.state[store].definition.shared,
            listening: false,
            has_listened: Aside(false),
            has_received: false,
            silence: Aside::default(),
            last_received: Aside(None),
            created: Aside(self.now()),
            on_trial: Aside(when(empty_selector, SEL_002) | when(joins, SHARED_002)),
        };
        self.state.consumers.insert(id, consumer);
        self.auto_start(id);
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
        let active = self.state.is_active(store);
        if matches!(store, StoreId::NonDurable(_)) && !active {
            self.state.stores.remove(&store);
            return;
        }
        self.state[store].disturb(self.context, true);
        if self.state[id].shared.is_some() && active {
            self.state[store].must_survive(SHARED_004.into());
        } else if let StoreId::Durable(_) = store {
            // An inactive subscription need not keep NON_PERSISTENT messages (DUR-004).
            for copy in &mut self.state[store].waiting {
                if copy.presence == Presence::Expected {
                    copy.presence = Presence::Maybe;
                }
                copy.if_confirmed.take_if(|presence| *presence == Presence::Expected);
            }
        }
    }

    /// `wait` is absent for `receiveNoWait`.
    pub(super) fn receive(&mut self, id: ConsumerId, wait: Option<u64>) {
        let started = self.state.connection_of(self.state[id].session).started;
        let rule = match wait {
            None => SESS_011,
            Some(_) if started => API_003,
            Some(_) => CONN_005,
        };
        match (self.outcome, wait) {
            (Outcome::Received(delivery), _) => self.deliver(id, delivery, self.now().time),
            (Outcome::Nothing, Some(wait)) => self.time_out(id, wait),
            _ => _ = self.returned(rule),
        }
        self.exercise(when(wait.is_none() && !self.ruling.ends_trace, SESS_011));
    }
}
