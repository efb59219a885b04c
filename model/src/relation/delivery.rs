//! A receive that returns a message (sections 3.4.7, 4.1.2, 4.2.2, 6.2.11 and 6.2.12).

use super::provenance::{Ground, when};
use super::state::{Awaited, Fate, Received};
use super::store::{MessageCopy, StoreId};
use super::{Breach, Severity, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn deliver(&mut self, consumer: ConsumerId, delivery: &Delivery) {
        let (session, store) = (self.state[consumer].session, self.state[consumer].store);
        if !self.state.connection_of(session).started {
            return self.report_and_end(self.while_stopped(self.state[session].connection));
        }
        let waiting = &self.state[store].waiting;
        let Some(place) = waiting.iter().position(|copy| Some(copy.message) == delivery.message)
        else {
            return self.report_and_end(self.not_available(consumer, delivery));
        };
        self.check_order(consumer, place, delivery);
        let Some(mut copy) = self.state[store].waiting.remove(place) else { return };
        self.check_mark(store, &copy, delivery);
        self.check_count(&copy, delivery);
        self.check_content(&copy, delivery);

        let (message, event) = (copy.message, self.now().did("delivered"));
        let story = &mut *copy.story;
        let on_trial = std::mem::take(&mut story.on_trial);
        let consumer_on_trial = std::mem::take(&mut *self.state[consumer].on_trial);
        self.exercise(story.promise.rules() | on_trial | consumer_on_trial);
        story.promise.circumstances.clear();
        (story.last_delivery, story.last_count) = (Some(event), delivery.count);
        copy.seen = true;

        self.state.clear_suspicion(Awaited::Message(store, message));
        self.state[consumer].has_received = true;
        let intact = delivery.text.as_ref().is_none_or(|text| *text == message.to_string());
        *self.state[consumer].last_received =
            Some(Received { message, intact, overwritten: false, event });
        self.note_arrival(store, message);
        self.consume(consumer, copy);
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

    fn while_stopped(&self, id: ConnectionId) -> Breach {
        let connection = &self.state[id];
        let rule = if *connection.ever_started { CONN_004 } else { CONN_001 };
        Breach::new(rule, "a stopped connection delivered a message", "null")
            .amid(when(*connection.switched_again, CONN_003))
            .because(*connection.switched, id)
    }

    /// Why a message that is not waiting in the consumer's store cannot be received.
    fn not_available(&self, consumer: ConsumerId, delivery: &Delivery) -> Breach {
        let store = self.state[consumer].store;
        let misrouted = if let StoreId::Queue(_) = store { QUEUE_001 } else { TOPIC_001 };
        let allowed = self.receivable(store);
        let known = delivery.message.and_then(|id| Some((id, self.state.messages.get(&id)?)));
        let Some((id, message)) = known else {
            return Breach::new(misrouted, "a message arrived that was never sent", allowed);
        };
        let forbidden = |ground: Ground, shape: &str| {
            Breach::new(ground.rule, shape, allowed.clone())
                .also(ground.also)
                .amid(ground.circumstances)
                .because(ground.event, id)
        };
        let origin = self.state[store].past.origin;
        let predates = |released: usize| origin.filter(|it| released < it.event.at.step);

        match &message.fate {
            Fate::Uncommitted => {
                let own = message.session == self.state[consumer].session;
                let later = *self.state[message.session].ended_a_transaction;
                let ground =
                    Ground::new(message.sent.at.did("sent, and nothing committed,"), TX_002).amid(
                        when(own, TX_010) | when(later, TX_001) | self.breadth(message.session),
                    );
                forbidden(ground, "an uncommitted send was delivered")
            }
            Fate::Destroyed(ground) => {
                forbidden(**ground, "a rolled-back or refused send was delivered")
            }
            Fate::Released(at) if message.destination != Some(self.state[store].destination) => {
                let ground = predates(at.step).filter(|origin| origin.rule != TOPIC_003).unwrap_or(
                    Ground::new(message.sent.at.did("sent to another destination"), misrouted),
                );
                let replaced = origin.is_some_and(|origin| origin.rule == DUR_007);
                let circumstances = when(replaced, DUR_007) | self.namesakes(store);
                forbidden(ground.amid(circumstances), "a message arrived from another destination")
            }
            Fate::Released(at) => match predates(at.step) {
                Some(origin) => forbidden(origin, "a subscription had a message older than itself")
                    .because(*message.sent, id)
                    .assuming("prompt_subscriptions"),
                None => self.second_delivery(consumer, id, delivery.redelivered, allowed.clone()),
            },
        }
    }

    /// The message is held by a session, or has been acknowledged.
    fn second_delivery(
        &self,
        consumer: ConsumerId,
        id: MessageId,
        marked: bool,
        allowed: String,
    ) -> Breach {
        let store = self.state[consumer].store;
        let past = &self.state[store].past;
        let exactly_once = match store {
            StoreId::Queue(_) => QUEUE_006.into(),
            StoreId::NonDurable(_) => QUEUE_006 | when(self.state[id].persistent, TOPIC_010),
            StoreId::Durable(_) => QUEUE_006 | TOPIC_001,
        };
        // With no mark and no close or recovery, nothing suggests a redelivery.
        let second_copy = !marked && !past.disturbed;

        if let Some((_, ground)) = past.settled.iter().rfind(|(message, _)| *message == id) {
            let cause = if second_copy { exactly_once } else { ground.rules() };
            return Breach::new(ACK_007, "an acknowledged message was delivered again", allowed)
                .amid(cause)
                .because(ground.event, id);
        }
        let mut receipts = self.state.sessions.values().flat_map(|session| &session.unsettled);
        let held = receipts.find(|it| it.store == store && it.copy.message == id);
        let shape = "a message was delivered while an earlier delivery stood";
        let Some(held) = held else { return Breach::new(QUEUE_006, shape, allowed) };
        let holder = self.state[held.consumer].session;
        let breach = if held.consumer == consumer {
            Breach::new(QUEUE_006, shape, allowed).also(exactly_once)
        } else if self.state[holder].mode == SessionMode::Transacted {
            let in_queue = matches!(store, StoreId::Queue(_));
            Breach::new(TX_007, shape, allowed).also(when(in_queue, QUEUE_001))
        } else {
            Breach::new(QUEUE_001, shape, allowed)
        };
        let delivered = held.copy.story.last_delivery.unwrap_or_default().at;
        breach
            .amid(held.copy.story.promise.circumstances & SESS_013)
            .because(delivered.did("delivered, and nothing has recovered,"), id)
    }

    fn receivable(&self, store: StoreId) -> String {
        let waiting = &self.state[store].waiting;
        let listed = waiting.iter().take(5).map(|copy| format!("{} or ", copy.message));
        listed.collect::<String>() + if waiting.len() > 5 { "a later one or null" } else { "null" }
    }

    fn check_mark(&mut self, store: StoreId, copy: &MessageCopy, delivery: &Delivery) {
        let (id, promise) = (copy.message, copy.story.promise);
        let delivered = copy.story.last_delivery.unwrap_or_default();
        if copy.lazy_in.is_some() && !copy.released {
            let shape = "a DUPS_OK message was repeated with no failure, recovery or close";
            let breach = Breach::new(ACK_004, shape, "no repeat").because(delivered, id);
            self.report(breach.at_most(Severity::Note));
        }
        match (copy.seen, delivery.redelivered) {
            (true, true) => self.exercise(ACK_010),
            (true, false) => {
                let lazy = promise.rule == ACK_004;
                let rule = if promise.rule == TX_006 { TX_006 } else { ACK_010 };
                let cause = match promise.rule {
                    _ if lazy => "lazy acknowledgement",
                    ACK_008 | TOPIC_008 | TX_006 => "recovery or rollback",
                    _ => "a close",
                };
                let shape = format!("a redelivery after {cause} was not marked");
                let breach = Breach::new(rule, shape, format!("{id} redelivered=true"))
                    .also(ACK_010)
                    .showing("no mark")
                    .amid(promise.circumstances & SESS_013)
                    .because(delivered, id);
                self.report(if lazy { breach } else { breach.because(promise.event, id) });
            }
            (false, true) if !self.state[store].past.disturbed => {
                let shape = "a first delivery was marked, with no close or recovery before it";
                self.report(Breach::new(ACK_011, shape, format!("{id} redelivered=false")));
            }
            (false, _) => {}
        }
    }

    /// Section 3.5.11. Only the count's presence and its floor are firm (L-27).
    fn check_count(&mut self, copy: &MessageCopy, delivery: &Delivery) {
        if !self.context.applies(ACK_012) {
            return;
        }
        let Some(count) = delivery.count else {
            let shape = "a message had no int JMSXDeliveryCount";
            return self.report(Breach::new(ACK_012, shape, "a count"));
        };
        self.exercise(ACK_012);
        if delivery.redelivered && count < 2 {
            let shape = "a marked message had a delivery count below 2";
            self.report(Breach::new(ACK_014, shape, "a count of 2 or more"));
        } else if delivery.redelivered {
            self.exercise(ACK_014);
        } else if !copy.seen && count != 1 {
            let shape = "an unmarked first delivery had a count other than 1";
            self.report(Breach::new(ACK_012, shape, "count=1").at_most(Severity::Warning));
        }
        match (copy.story.last_count, copy.story.last_delivery) {
            (Some(last), Some(delivered)) if count <= last => {
                let shape = "a redelivery did not raise the delivery count";
                let breach = Breach::new(ACK_013, shape, format!("a count above {last}"));
                self.report(breach.because(delivered, copy.message));
            }
            (last, _) => self.exercise(when(last.is_some(), ACK_013)),
        }
    }

    fn check_content(&mut self, copy: &MessageCopy, delivery: &Delivery) {
        let id = copy.message;
        if delivery.text.as_ref().is_some_and(|text| *text != id.to_string()) {
            let rule = if copy.seen { ACK_015 } else { BODY_001 };
            let breach = Breach::new(rule, "the body differed", format!("the text \"{id}\""))
                .amid(when(!copy.seen, copy.story.promise.circumstances & TOPIC_002));
            self.report(breach.because(*self.state[id].sent, id));
        }
    }
}
