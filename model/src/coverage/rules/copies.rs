//! What the life of a message puts to the test.

use super::calls::{acknowledging_context, front};
use super::*;
use crate::spec::Symptom;

/// Premises of a receipt that bear on whether it stays acknowledged, or stays with its session.
pub(super) const OF_A_RECEIPT: Rules =
    enumset::enum_set!(SESS_013 | CTX_013 | LISTEN_006 | LISTEN_007 | XA_005);

/// The rules that a selector's result depends on. An unusual name is refused if it is misread.
pub(super) fn deciding(selection: &Selection) -> Rules {
    selection.rules - SEL_010
}

impl Coverage {
    pub(super) fn premises(&self, store: StoreId, copy: &MessageCopy) -> Rules {
        self.of_copy((store, copy.message)).premises
            | when(copy.orphaned, SESS_013)
            | when(copy.body_refused, if copy.seen { CTX_013 } else { CTX_012 })
    }

    /// Something has happened that must not cost any waiting message.
    pub(super) fn must_survive(&mut self, state: &State, store: StoreId, premises: Rules) {
        state[store]
            .waiting
            .iter()
            .for_each(|it| self.copy((store, it.message)).premises |= premises);
    }

    pub(super) fn sent(&mut self, scene: &Scene, id: MessageId) {
        let (Call::Send(sending), message) = (scene.call, &scene.state[id]) else { return };
        let connection = scene.state.connection_of(message.session);
        let is_stopped =
            matches!(connection.state, ConnectionState::Created | ConnectionState::Stopped);
        let supplied = when(message.detail.as_ref().is_some_and(|it| it.foreign), MSG_014)
            | when(message.detail.is_some() && sending.body_only, CTX_009)
            | when(sending.stamp.is_some(), CTX_007);
        let if_it_arrives = when(
            is_stopped && connection.broken.is_none() && !scene.state.is_closed(sending.producer),
            CONN_002,
        );
        self.messages.record(id, OfMessage { if_it_arrives, supplied, ..OfMessage::default() });
        self.if_no_event |= when(message.asynchronous && scene.thrown().is_some(), ASYNC_002);
    }

    pub(super) fn discarded(&mut self, state: &State, id: MessageId, rule: Rule) {
        let (also, premises) = (
            when(matches!(rule, SESS_004 | CONN_010), TX_002 | TX_005),
            when(rule == TX_005, self.step.ending),
        );
        let message = &mut self.messages[id];
        (message.also, message.premises) = (also, premises);
        for store in state[id].destination.into_iter().flat_map(|it| state.stores_on(it)) {
            self.forbid(store, also | premises | rule, state.now);
        }
    }

    pub(super) fn entered(&mut self, state: &State, (store, id): CopyId, rule: Rule) {
        if rule == TOPIC_007 {
            *self.copy((store, id)) = OfCopy::default();
            return;
        }
        let (message, it, standing) = (&state[id], &state[store], state.arrival_rule(store));
        let also = match store {
            StoreId::NonDurable(_) if !it.is_shared() => {
                TOPIC_004 | when(message.persistent, TOPIC_010)
            }
            _ => when(store.is_durable(), TOPIC_001),
        };
        let owner = state.owner_of(it.destination());
        let borrowed =
            when(owner.is_some_and(|it| it != state[message.session].connection), TEMP_004);
        let survived = when(store.is_durable() && it.failure == Some(Failure::Crash), FAULT_003);
        let selection = it.definition.filter.as_ref().map(|filter| filter.select(message));
        let if_it_arrives = self.messages[id].if_it_arrives
            | standing
            | also
            | borrowed
            | selection.iter().map(deciding).collect::<Rules>();
        let (also, premises) =
            if rule == standing { (also, borrowed) } else { (TX_003.into(), self.step.ending) };
        *self.copy((store, id)) =
            OfCopy { also, premises: premises | survived, if_it_arrives, ..OfCopy::default() };
        if rule != standing {
            self.messages[id].transaction = Some(self.transactions_ended);
        }
        if message.expiry().is_some() {
            self.forbid(store, QUEUE_006.into(), state.now);
        }
    }

    pub(super) fn excluded(&mut self, state: &State, (store, id): CopyId, rule: Rule) {
        let sender = state[state[id].session].connection;
        let also = match &state[store].definition.filter {
            Some(filter) if rule == SEL_001 => deciding(&filter.select(&state[id])) | TOPIC_005,
            _ => when(
                rule == DUR_009 && state.readers(store).any(|it| state.encloses(sender.into(), it)),
                DUR_014,
            ),
        };
        self.forbid(store, also | rule, state.now);
    }

    pub(super) fn delivering(&mut self, scene: &Scene, consumer: ConsumerId, place: usize) {
        let (state, store) = (scene.state, scene.state[consumer].store);
        let copy = &state[store].waiting[place];
        let (id, premises) = (copy.message, self.premises(store, copy));
        let it = self.copy((store, id));
        let before = std::mem::take(it);
        (it.acknowledged_by, it.ever_interrupted) =
            (before.acknowledged_by, before.ever_interrupted);
        let of_consumer = std::mem::take(&mut self.consumer(consumer).premises);
        self.exercise(before.also | before.if_it_arrives | premises | of_consumer | copy.rule);
        if let Some(delivery) = scene.delivery() {
            if !copy.seen && !delivery.redelivered {
                self.in_order(scene, consumer, place);
            }
            self.consumer(consumer).sent_by_then = state.messages.count();
        }
        self.forbid(store, QUEUE_006.into(), state.now);
        // Each other subscription has a copy of its own.
        for (&other, it) in
            state.stores.iter().filter(|(other, _)| !store.is_queue() && **other != store)
        {
            if front(it).any(|it| it.message == id) {
                self.copy((other, id)).premises |= TOPIC_002;
            }
        }
    }

    /// What a first delivery shows by following the consumer's last, or by passing others over.
    fn in_order(&mut self, scene: &Scene, consumer: ConsumerId, place: usize) {
        let (state, it) = (scene.state, &scene.state[consumer]);
        let waiting = &state[it.store].waiting;
        for copy in waiting.range(..place).filter(|copy| !copy.seen) {
            if selects(&it.filter, &state[copy.message]) != Some(true) {
                let copy = self.copy((it.store, copy.message));
                copy.if_it_arrives |= QUEUE_004;
                copy.premises |= QUEUE_003;
            }
        }
        let Some(previous) = &it.last_received else { return };
        let (earlier, later) = (&state[previous.message], &state[waiting[place].message]);
        let is_misplaced = scene.verdict.deviations.iter().any(|it| {
            use Symptom::*;
            matches!(
                it.symptom,
                Reordered | ProducersReordered | GivenBackReordered | FreshBeforeRecovered
            )
        });
        let both_were_sent = later.sent_after < of(&self.consumers, consumer).sent_by_then;
        if both_were_sent
            && !is_misplaced
            && earlier.producer == later.producer
            && earlier.precedes(later)
        {
            self.exercise(
                ORDER_001
                    | self.committed_together(previous.message, waiting[place].message)
                    | when(state.has_rival(consumer), ORDER_009)
                    | when(earlier.asynchronous != later.asynchronous, ASYNC_005),
            );
        }
    }

    pub(super) fn committed_together(&self, one: MessageId, other: MessageId) -> Rules {
        let [one, other] = [one, other].map(|it| self.messages[it].transaction);
        when(one.is_some() && one == other, ORDER_008)
    }

    pub(super) fn acknowledging(
        &mut self,
        scene: &Scene,
        copy: &MessageCopy,
        store: StoreId,
        by: Option<SessionId>,
        rule: Rule,
    ) {
        let Some(session) = by else {
            self.copy((store, copy.message)).acknowledged_by = rule.into();
            return self.forbid(store, rule.into(), scene.state.now);
        };
        let relevant = OF_A_RECEIPT | when(scene.state.is_automatic(session), LISTEN_013);
        let rules = (self.premises(store, copy) & relevant)
            | when(rule == TX_003, self.step.ending)
            | acknowledging_context(scene)
            | rule;
        let it = self.copy((store, copy.message));
        it.acknowledged_by = rules;
        let rules = rules | ACK_007 | (it.if_it_arrives & (QUEUE_001 | TX_007 | SHARED_003));
        let acknowledged = &mut self.session(session).acknowledged;
        match acknowledged.iter_mut().find(|(its, _)| *its == store) {
            Some((_, earlier)) => *earlier |= rules,
            None => acknowledged.push((store, rules)),
        }
    }

    pub(super) fn given_back(&mut self, scene: &Scene, id: CopyId, rule: Rule) {
        let ending = self.step.ending;
        let copy = self.copy(id);
        match (rule, scene.call) {
            (ACK_004, _) => (copy.premises, copy.also) = Default::default(),
            _ if id.0.is_non_durable() => {}
            (SESS_004 | CONN_010, _) => copy.also = SESS_006 | TX_006,
            (SESS_005 | CONN_011, _) | (FAULT_001, Call::Close { .. }) => {
                copy.also = SESS_006.into()
            }
            (FAULT_001, Call::Commit { .. }) => copy.also = TX_003.into(),
            (TX_006, _) | (FAULT_001, Call::Xa { .. }) => {
                (copy.also, copy.premises) = (TX_006.into(), copy.premises | ending)
            }
            _ => {}
        }
    }

    pub(super) fn interrupted(&mut self, state: &State, id: StoreId, is_crash: bool) {
        for &message in state[id].acknowledged.keys() {
            self.copy((id, message)).interrupted_once_acknowledged = true;
            self.forbid(id, once_only(&state[message]).into(), state.now);
        }
        let held = state.sessions.values().flat_map(|it| &it.in_hand).filter(|it| it.store == id);
        for it in state[id].waiting.iter().chain(held.map(|it| &it.copy)) {
            let copy = self.copy((id, it.message));
            (copy.interrupted, copy.ever_interrupted) = (true, true);
            if is_crash && it.is_due() {
                copy.also.clear();
                copy.premises =
                    (copy.premises & (ASYNC_001 | XA_004)) | when(id.is_durable(), FAULT_003);
            }
        }
    }
}

/// The rule by which a failure must not repeat the message.
pub(super) fn once_only(message: &Message) -> Rule {
    if message.persistent { FAULT_001 } else { FAULT_002 }
}
