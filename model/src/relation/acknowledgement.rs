//! Acknowledgement and recovery (section 6.2.10).

use super::delivery::OF_A_RECEIPT;
use super::provenance::{Ground, when};
use super::state::Receipt;
use super::store::{MessageCopy, Presence, StoreId};
use super::{State, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

impl Turn<'_> {
    /// What the session's mode does with a message that was just received.
    pub(super) fn consume(&mut self, consumer: ConsumerId, mut copy: MessageCopy) {
        let (session, store) = (self.state[consumer].session, self.state[consumer].store);
        (copy.lazy_in, copy.released, copy.recovered_from) = (None, false, None);
        let receipt = Receipt { store, consumer, copy, branch: self.state[session].branch };
        // A listener's message is acknowledged only when `onMessage` returns.
        if self.state.is_automatic(session) && !self.state[consumer].listening {
            let ground = Ground::new(self.now().did("received and so acknowledged"), ACK_001);
            self.acknowledge_automatically(session, receipt, ground);
        } else {
            self.state[session].unsettled.push(receipt);
        }
    }

    pub(super) fn acknowledge_automatically(
        &mut self,
        session: SessionId,
        receipt: Receipt,
        ground: Ground,
    ) {
        if self.state[session].mode == SessionMode::Auto {
            self.state[session].last_consumed = Some((receipt.store, receipt.copy.message));
            return self.settle(session, receipt, ground);
        }
        // Nothing says when the lazy acknowledgement happens (L-23).
        let Receipt { store, mut copy, .. } = receipt;
        (copy.presence, copy.lazy_in) = (Presence::Maybe, Some(session));
        copy.story.promise = Ground::new(self.now().did("received"), ACK_004);
        if let Some(store) = self.state.stores.get_mut(&store) {
            store.waiting.push_back(copy);
        }
    }

    pub(super) fn acknowledge(&mut self, consumer: ConsumerId) {
        let id = self.state[consumer].session;
        let on_context = when(self.acknowledges_context(), CTX_006);
        let orphaned =
            when(self.state[consumer].closed.is_some(), SESS_013) | self.orphans(id) | on_context;
        let rule = if self.state[id].mode == SessionMode::Client { ACK_002 } else { ACK_005 };
        if !self.returned_or(rule, |breach| breach.amid(orphaned)) {
            return;
        }
        if rule == ACK_005 {
            self.exercise(ACK_005);
            for receipt in &mut self.state[id].unsettled {
                receipt.copy.story.promise.circumstances |= ACK_005;
            }
            return;
        }
        self.settle_receipts(
            id,
            Ground::new(self.now().did("acknowledged"), ACK_002).amid(on_context),
        );

        // It settles nothing that is still to be consumed, and nothing of other sessions.
        let State { stores, sessions, consumers, .. } = &mut *self.state;
        for (_, store) in stores.iter_mut() {
            for copy in store.waiting.iter_mut().enumerate().map_while(near_the_front) {
                copy.story.promise.circumstances |= ACK_003;
                // Except, perhaps, what it recovered and has yet to receive again (L-31).
                if copy.recovered_from.is_some_and(|from| consumers[&from].session == id) {
                    copy.presence = Presence::Maybe;
                }
            }
        }
        for receipt in sessions.iter_mut().flat_map(|(_, session)| session.unsettled.last_mut()) {
            receipt.copy.story.promise.circumstances |= ACK_003;
        }
    }

    pub(super) fn acknowledges_context(&self) -> bool {
        matches!(*self.call, Call::Acknowledge { consumer, first: false } if self.state.is_simplified(self.state[consumer].session))
    }

    pub(super) fn recover(&mut self, id: SessionId) {
        if self.state[id].mode == SessionMode::Transacted {
            return self.must_refuse(ACK_009, ExceptionClass::IllegalStateException, |it| it);
        }
        let orphaned = self.orphans(id);
        if self.returned_or(ACK_008, |breach| breach.amid(orphaned)) {
            // Within an AUTO listener, the current message may return or not (L-30).
            let current = self.state[id].unsettled.last().filter(|_| self.state.is_automatic(id));
            let current = current.map(|it| (it.store, it.copy.message));
            self.undo_receipts(id, Ground::new(self.now().did("recovered"), ACK_008), false);
            self.state.excuse(current);
        }
    }

    /// SESS-013, if the session holds receipts of a consumer that has closed.
    pub(super) fn orphans(&self, id: SessionId) -> Rules {
        let mut receipts = self.state[id].unsettled.iter();
        when(receipts.any(|it| self.state[it.consumer].closed.is_some()), SESS_013)
    }

    /// Acknowledges everything that the session has consumed, on all its consumers.
    pub(super) fn settle_receipts(&mut self, id: SessionId, ground: Ground) {
        let mut given_up = Vec::new();
        for receipt in std::mem::take(&mut self.state[id].unsettled) {
            if self.state[receipt.consumer].closed.is_some() && !given_up.contains(&receipt.store) {
                given_up.push(receipt.store);
            }
            self.settle(id, receipt, ground);
        }
        // A closed consumer may have kept its prefetched messages until now (L-02).
        for store in given_up {
            if let Some(store) = self.state.stores.get_mut(&store) {
                store.disturb(self.context, true);
            }
        }
    }

    pub(super) fn settle(&mut self, session: SessionId, receipt: Receipt, ground: Ground) {
        let Some(store) = self.state.stores.get_mut(&receipt.store) else { return };
        let story = &receipt.copy.story;
        let ground = ground.amid(story.promise.circumstances & OF_A_RECEIPT);
        store.past.settled.push((receipt.copy.message, ground));

        let rules = ground.rules() | ACK_007 | (story.on_trial & (QUEUE_001 | TX_007 | SHARED_003));
        let settled = &mut *self.state[session].settled;
        match settled.iter_mut().find(|(store, _)| *store == receipt.store) {
            Some((_, on_trial)) => *on_trial |= rules,
            None => settled.push((receipt.store, rules)),
        }
    }

    /// Makes the session's unacknowledged messages deliverable again, oldest first.
    pub(super) fn undo_receipts(&mut self, id: SessionId, promise: Ground, closing: bool) {
        let mut undone: Vec<StoreId> = Vec::new();
        for Receipt { store, consumer, mut copy, .. } in
            std::mem::take(&mut self.state[id].unsettled).into_iter().rev()
        {
            let circumstances = copy.story.promise.circumstances;
            let promise = match store {
                // Only durable subscriptions recover reliably (section 4.2.8).
                StoreId::NonDurable(_) if promise.rule != LISTEN_004 => {
                    Ground::new(promise.event, TOPIC_008)
                }
                _ => promise,
            };
            copy.story.promise = promise.amid(circumstances);
            copy.recovered_from = (!closing).then_some(consumer);
            copy.presence = self.presence_again(store, &copy);
            let orphaned = self.state[consumer].closed.is_some();
            // Nothing need pass to the other consumers of a shared subscription (L-13).
            if matches!(store, StoreId::NonDurable(_)) && (closing || orphaned) {
                copy.presence = Presence::Maybe;
            }
            let Some(it) = self.state.stores.get_mut(&store) else { continue };
            it.waiting.push_front(copy);
            if orphaned && !undone.contains(&store) {
                undone.push(store);
            }
        }
        for store in undone {
            self.state[store].disturb(self.context, true);
        }
        // Closing disturbs the open consumers' stores when it closes those consumers.
        for consumer in if closing { Vec::new() } else { self.state.open_consumers_of(id) } {
            let (store, rivalled) = (self.state[consumer].store, self.state.has_rival(consumer));
            self.state[store].disturb(self.context, rivalled);
        }
        self.try_settled(id);
    }

    /// What the session has settled would come back now, if the provider had not settled it.
    pub(super) fn try_settled(&mut self, id: SessionId) {
        let now = self.now();
        for (store, rules) in std::mem::take(&mut *self.state[id].settled) {
            if let Some(store) = self.state.stores.get_mut(&store) {
                store.forbid(rules, now);
            }
        }
    }

    /// A message that was just in hand is certainly there, even if it had been in doubt.
    fn presence_again(&self, store: StoreId, copy: &MessageCopy) -> Presence {
        let assumptions = &self.context.assumptions;
        let persistent = self.state[copy.message].persistent;
        let inactive = matches!(store, StoreId::Durable(_)) && !self.state.is_active(store);
        let failed = self.state.stores.get(&store).is_some_and(|it| it.past.failure.is_some());
        if !assumptions.keeps_messages
            || ((inactive || failed) && !persistent)
            || (failed && copy.story.optional)
        {
            Presence::Maybe
        } else if persistent && !matches!(store, StoreId::NonDurable(_)) {
            Presence::Owed
        } else {
            Presence::Expected
        }
    }
}

impl State {
    pub(super) fn is_automatic(&self, session: SessionId) -> bool {
        matches!(self[session].mode, SessionMode::Auto | SessionMode::DupsOk)
    }

    pub(super) fn copy_mut(
        &mut self,
        (store, message): (StoreId, MessageId),
    ) -> Option<&mut MessageCopy> {
        self.stores.get_mut(&store)?.waiting.iter_mut().find(|copy| copy.message == message)
    }

    /// These waiting copies may arrive or not.
    pub(super) fn excuse(&mut self, copies: impl IntoIterator<Item = (StoreId, MessageId)>) {
        for copy in copies {
            if let Some(copy) = self.copy_mut(copy) {
                copy.presence = Presence::Maybe;
            }
        }
    }

    /// The copies that the session has consumed and not settled.
    pub(super) fn held_by(&self, session: SessionId) -> Vec<(StoreId, MessageId)> {
        self[session].unsettled.iter().map(|it| (it.store, it.copy.message)).collect()
    }
}

/// Recovered copies and the next few, so that acknowledging costs the same behind any backlog.
fn near_the_front((place, copy): (usize, &mut MessageCopy)) -> Option<&mut MessageCopy> {
    (place < 16 || copy.recovered_from.is_some() || copy.seen && copy.lazy_in.is_none())
        .then_some(copy)
}
