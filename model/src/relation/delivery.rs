//! A receive that returns a message (sections 3.4.7, 4.1.2, 4.2.2, 6.2.11 and 6.2.12).

use super::provenance::{Ground, when};
use super::state::{Awaited, Fate, Received};
use super::store::{MessageCopy, Presence, StoreId};
use super::{Allowed, Breach, Severity, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

/// Circumstances of a receipt that may be why it does not stay settled, or stay with its session.
pub(super) const OF_A_RECEIPT: Rules =
    enumset::enum_set!(SESS_013 | CTX_013 | LISTEN_006 | LISTEN_007 | XA_005);

impl Turn<'_> {
    /// Judges a delivery that had happened by the time given.
    pub(super) fn deliver(&mut self, consumer: ConsumerId, delivery: &Delivery, by: u64) {
        let (session, store) = (self.state[consumer].session, self.state[consumer].store);
        if !self.state.connection_of(session).started {
            return self.report_and_end(self.while_stopped(session));
        }
        let place_of = |turn: &Self| {
            turn.state[store].waiting.iter().position(|copy| Some(copy.message) == delivery.message)
        };
        let place = place_of(self).or_else(|| {
            self.let_excluded_in(store, delivery);
            place_of(self)
        });
        // Only a message that nothing else explains shows that a pending call has taken effect.
        let place = place.or_else(|| {
            self.anticipate_tasks();
            place_of(self)
        });
        let Some(place) = place else {
            return self.report_and_end(self.not_available(consumer, delivery));
        };
        let message = self.state[store].waiting[place].message;
        if let Some(breach) = self.unwanted(consumer, message) {
            self.report(breach);
        }
        self.check_order(consumer, place, delivery);
        let Some(mut copy) = self.state[store].waiting.remove(place) else { return };
        self.check_mark(store, &copy, delivery);
        self.check_count(&copy, delivery);
        self.check_timing(consumer, &copy, by);
        let intact = self.check_content(&copy, delivery);

        copy.story.last_count = delivery.count;
        self.state[consumer].has_received = true;
        let (content, headers) = (delivery.content.clone(), delivery.headers.clone());
        let event = self.now().did("delivered");
        *self.state[consumer].last_received = Some(Received {
            message,
            intact,
            overwritten: false,
            out_of_reach: false,
            content,
            headers,
            event,
        });
        self.hand_over(consumer, copy, Rules::empty());
    }

    /// Reports the delivery of what the subscription had to keep out, which is then in it.
    fn let_excluded_in(&mut self, store: StoreId, delivery: &Delivery) {
        let excluded = &mut self.state[store].past.excluded;
        let Some(place) = excluded.iter().position(|(it, _)| Some(*it) == delivery.message) else {
            return;
        };
        let (id, ground) = excluded.remove(place);
        let filter =
            self.state[store].definition.filter.as_ref().filter(|_| ground.rule == SEL_001);
        let breach = match filter {
            Some(filter) => {
                self.mismatch(id, &filter.select(&self.state[id]), Allowed::Without(id))
            }
            None => Breach::new(ground.rule, Symptom::LocalDelivered, Allowed::Without(id))
                .because(ground.event, id),
        };
        self.report(breach.also(ground.also));
        let mut copy = MessageCopy::new(id, Presence::Maybe, Ground::new(ground.event, TOPIC_007));
        copy.released = true;
        self.state[store].waiting.push_front(copy);
    }

    /// Consumes the first waiting message, whose object the application does not get.
    pub(super) fn take_unseen(&mut self, consumer: ConsumerId, circumstances: Rules) {
        let store = self.state[consumer].store;
        if let Some(received) = self.state[consumer].last_received.as_mut() {
            received.out_of_reach = true;
        }
        if let Some(copy) = self.state[store].waiting.pop_front() {
            self.hand_over(consumer, copy, circumstances);
        }
    }

    fn hand_over(&mut self, consumer: ConsumerId, mut copy: MessageCopy, circumstances: Rules) {
        let (store, message) = (self.state[consumer].store, copy.message);
        let story = &mut *copy.story;
        let on_trial = std::mem::take(&mut story.on_trial);
        let consumer_on_trial = std::mem::take(&mut *self.state[consumer].on_trial);
        self.exercise(story.promise.rules() | on_trial | consumer_on_trial);
        story.promise.circumstances = circumstances;
        story.last_delivery = Some(self.now().did("delivered"));
        (copy.seen, copy.if_confirmed) = (true, None);

        self.ruling.delivered = true;
        self.check_lateness(consumer, (store, message));
        self.state.clear_suspicion(Awaited::Message(store, message));
        self.resolve_ties(store, message);
        self.note_arrival(store, message);
        self.consume(consumer, copy);
    }

    /// The breach, if this consumer must not be given a message that others may.
    fn unwanted(&mut self, consumer: ConsumerId, id: MessageId) -> Option<Breach> {
        let (it, message) = (&self.state[consumer], &self.state[id]);
        let store = &self.state[it.store];
        let local = self.state[message.session].connection == self.state[it.session].connection
            && it.created.step < message.sent.at.step;
        if local && store.definition.no_local && !store.vaguely_local {
            let rule = if let StoreId::Durable(_) = it.store { DUR_014 } else { TOPIC_006 };
            let symptom = Symptom::LocalDelivered;
            return Some(
                Breach::new(rule, symptom, Allowed::Without(id)).because(*message.sent, id),
            );
        }
        let selection = self.state.selection(consumer, id)?;
        if selection.matches == Some(false) {
            return Some(self.mismatch(id, &selection, Allowed::Without(id)).perhaps(QUEUE_003));
        }
        self.exercise(selection.rules);
        None
    }

    /// What an arrival in one store means for the others, and for the sender's next messages.
    fn note_arrival(&mut self, store: StoreId, message: MessageId) {
        let now = self.now();
        self.state[store].forbid(QUEUE_006.into(), now);
        if let StoreId::Queue(_) = store {
            return;
        }
        let sender = self.state[message].session;
        let steady_for = &mut self.state[store].steady_for;
        if !self.context.assumptions.prompt_subscriptions && !steady_for.contains(&sender) {
            steady_for.push(sender);
        }
        // Only the next few are looked at, so that a backlog elsewhere costs no time here.
        for (_, other) in self.state.stores.iter_mut().filter(|(other, _)| **other != store) {
            if let Some(copy) = other.waiting.iter_mut().take(16).find(|it| it.message == message) {
                copy.story.promise.circumstances |= TOPIC_002;
            }
        }
    }

    pub(super) fn while_stopped(&self, session: SessionId) -> Breach {
        let id = self.state[session].connection;
        let connection = &self.state[id];
        let rule = if *connection.ever_started { CONN_004 } else { CONN_001 };
        Breach::new(rule, Symptom::StoppedDelivered, Allowed::Null)
            .amid(when(*connection.switched_again, CONN_003) | self.state.kept_stopped_by(session))
            .because(*connection.switched, id)
    }

    /// Why a message that is not waiting in the consumer's store cannot be received.
    fn not_available(&self, consumer: ConsumerId, delivery: &Delivery) -> Breach {
        let store = self.state[consumer].store;
        let misrouted = if let StoreId::Queue(_) = store { QUEUE_001 } else { TOPIC_001 };
        let past = &self.state[store].past;
        let allowed = self.receivable(store);
        let known = delivery.message.and_then(|id| Some((id, self.state.messages.get(id)?)));
        let Some((id, message)) = known else {
            return Breach::new(misrouted, Symptom::UnsentDelivered, allowed);
        };
        let forbidden = |ground: Ground, symptom: Symptom| {
            Breach::new(ground.rule, symptom, allowed.clone())
                .also(ground.also)
                .amid(ground.circumstances)
                .because(ground.event, id)
        };
        let origin = past.origin;
        let predates = |released: usize| origin.filter(|it| released < it.event.at.step);

        match &message.fate {
            Fate::Uncommitted => {
                let own = message.session == self.state[consumer].session;
                let later = *self.state[message.session].ended_a_transaction;
                let ground =
                    Ground::new(message.sent.at.did("sent, and nothing committed,"), TX_002).amid(
                        when(own, TX_010) | when(later, TX_001) | self.breadth(message.session),
                    );
                forbidden(ground, Symptom::UncommittedDelivered)
            }
            Fate::Destroyed(ground) => forbidden(**ground, Symptom::WithdrawnDelivered),
            Fate::Released(at) if message.destination != Some(self.state[store].destination()) => {
                let ground = predates(at.step).filter(|origin| origin.rule != TOPIC_003).unwrap_or(
                    Ground::new(message.sent.at.did("sent to another destination"), misrouted),
                );
                let replaced = origin.map(|origin| origin.rules() & (DUR_007 | SHARED_007));
                let temporary = message.destination.is_some_and(Destination::is_temporary);
                let circumstances = replaced.unwrap_or_default()
                    | when(temporary, TEMP_001)
                    | self.namesakes(store);
                forbidden(ground.amid(circumstances), Symptom::Misrouted)
            }
            Fate::Released(at) => match predates(at.step) {
                Some(origin) => forbidden(origin, Symptom::OlderThanSubscription)
                    .amid(when(message.due().is_some(), DELAY_003))
                    .because(*message.sent, id)
                    .assuming(Assumption::PromptSubscriptions),
                None => {
                    let breach =
                        self.second_delivery(consumer, id, delivery.redelivered, allowed.clone());
                    // The body that was refused may have been that of an older message.
                    let unseen = breach.rules().contains(CTX_013) && misrouted == TOPIC_001;
                    if unseen { breach.assuming(Assumption::PromptSubscriptions) } else { breach }
                }
            },
        }
    }

    /// The message is held by a session, or has been acknowledged.
    fn second_delivery(
        &self,
        consumer: ConsumerId,
        id: MessageId,
        marked: bool,
        allowed: Allowed,
    ) -> Breach {
        let store = self.state[consumer].store;
        let past = &self.state[store].past;
        let exactly_once = match store {
            StoreId::Queue(_) => QUEUE_006.into(),
            StoreId::NonDurable(_) => QUEUE_006 | when(self.state[id].persistent, TOPIC_010),
            StoreId::Durable(_) => QUEUE_006 | TOPIC_001,
        };
        let shared = when(self.state[store].definition.shared.is_some(), SHARED_003);
        // With no mark and no close or recovery, nothing suggests a redelivery.
        let second_copy = !marked && !past.disturbed;

        if let Some((_, ground)) = past.settled.iter().rfind(|(message, _)| *message == id) {
            let cause = if second_copy { exactly_once } else { ground.rules() };
            let symptom = Symptom::AcknowledgedRepeated;
            let once = if self.state[id].persistent { FAULT_001 } else { FAULT_002 };
            let doubled = past.failure.is_some_and(|(deed, _)| {
                self.state[id].sent.at.step < self.state.reopened_after(deed)
            });
            let failure = past.failure.filter(|&(deed, _)| {
                self.state[id].sent.at.step < deed.at.step
                    && ground.event.at.step < self.state.reopened_after(deed)
            });
            let breach = match failure {
                Some((deed, _)) => Breach::new(ACK_007, symptom, allowed)
                    .also(once)
                    .perhaps(cause)
                    .because(deed, id),
                None if doubled => {
                    Breach::new(ACK_007, symptom, allowed).amid(once).perhaps(cause | shared)
                }
                None => Breach::new(ACK_007, symptom, allowed).amid(cause).perhaps(shared),
            };
            return breach.because(ground.event, id);
        }
        let mut receipts = self.state.sessions.values().flat_map(|session| &session.unsettled);
        let held = receipts.find(|it| it.store == store && it.copy.message == id);
        let symptom = Symptom::HeldRepeated;
        let Some(held) = held else { return Breach::new(QUEUE_006, symptom, allowed) };
        let holder = self.state[held.consumer].session;
        let breach = if held.consumer == consumer {
            Breach::new(QUEUE_006, symptom, allowed).also(exactly_once)
        } else if !shared.is_empty() {
            Breach::new(SHARED_003, symptom, allowed)
                .also(when(self.state[holder].mode == SessionMode::Transacted, TX_007))
        } else if self.state[holder].mode == SessionMode::Transacted {
            let in_queue = matches!(store, StoreId::Queue(_));
            Breach::new(TX_007, symptom, allowed).also(when(in_queue, QUEUE_001))
        } else {
            Breach::new(QUEUE_001, symptom, allowed)
        };
        let delivered = held.copy.story.last_delivery.unwrap_or_default().at;
        let gravity = held.branch.map(|branch| self.state.gravity_of_losing(branch));
        breach
            .at_most(gravity.unwrap_or(Severity::Violation))
            .amid(held.copy.story.promise.circumstances & OF_A_RECEIPT)
            .perhaps(when(held.branch.is_some(), XA_004))
            .because(delivered.did("delivered, and nothing has recovered,"), id)
    }

    fn receivable(&self, store: StoreId) -> Allowed {
        let waiting = &self.state[store].waiting;
        let first: Vec<_> = waiting.iter().take(5).map(|copy| copy.message).collect();
        Allowed::Waiting { more: waiting.len() > first.len(), first }
    }
}
