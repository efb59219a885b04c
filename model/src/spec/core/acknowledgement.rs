//! Acknowledgement and recovery (sections 6.2.10 and 6.2.11).
//!
//! | Mode | A received message is | `acknowledge` | `recover` |
//! |---|---|---|---|
//! | AUTO | Acknowledged | Is ignored | Gives back a listener's current message |
//! | DUPS_OK | Maybe there | Is ignored | Likewise |
//! | CLIENT | In hand | Acknowledges all in hand | Gives back all in hand |
//! | Transacted | In hand | Is ignored | Throws |

use super::*;
use SessionMode::*;

impl Turn<'_> {
    /// The consumer takes the copy at this place in its store.
    pub fn consume(&mut self, consumer: ConsumerId, place: usize) {
        let Consumer { session, store, listening, .. } = self.state[consumer];
        let Some(mut copy) = self.state[store].waiting.remove(place) else { return };
        copy.change(Transition::Deliver);
        (copy.rule, copy.since, copy.seen) = (QUEUE_006, self.state.now, true);
        (copy.lazy_in, copy.recovered_from) = (None, None);
        (copy.released, copy.orphaned, copy.body_refused) = (false, false, false);
        let branch = self.state[session].branch;
        self.state[session].in_hand.push(Receipt { store, consumer, copy, branch });
        // A listener's message is acknowledged only when `onMessage` returns.
        if !listening {
            self.acknowledge_automatically(session, ACK_001);
        }
    }

    pub fn acknowledge_automatically(&mut self, id: SessionId, rule: Rule) {
        let mode = self.state[id].mode;
        while let (Auto | DupsOk, 1..) = (mode, self.state[id].in_hand.len()) {
            let receipt = self.state[id].in_hand.remove(0);
            if mode == Auto {
                self.state[id].last_consumed = Some(receipt.id());
                self.retire(receipt.store, receipt.copy, Some(id), rule);
            } else {
                self.acknowledge_lazily(id, receipt);
            }
        }
    }

    /// Nothing says when DUPS_OK acknowledges (L-23), so the message may come again.
    fn acknowledge_lazily(&mut self, id: SessionId, Receipt { store, mut copy, .. }: Receipt) {
        let message = copy.message;
        copy.change(Transition::MakeOptional);
        (copy.rule, copy.lazy_in, copy.orphaned) = (ACK_004, Some(id), false);
        copy.released = self.state.is_broken(id);
        if let Some(it) = self.state.stores.get_mut(&store) {
            // A failure may have left its shadow there.
            if copy.released {
                it.waiting.retain(|it| it.message != message);
            }
            it.waiting.push_back(copy);
            self.tell(Effect::GivenBack((store, message), ACK_004));
        }
    }

    /// It covers the session: every consumer, and messages received after this one.
    pub fn acknowledge(&mut self, id: SessionId) {
        if self.state[id].mode != Client {
            self.must_return(ACK_005); // It is ignored.
        } else if self.must_return(ACK_002) {
            self.acknowledge_all(id, ACK_002);
            self.make_recovered_optional(id);
        }
    }

    pub fn acknowledge_all(&mut self, id: SessionId, rule: Rule) {
        let receipts = self.state.take_in_hand(id);
        self.release_prefetched(&receipts);
        for Receipt { store, copy, .. } in receipts {
            self.retire(store, copy, Some(id), rule);
        }
    }

    /// From now on the copy must not be delivered again (ACK-007).
    pub fn retire(&mut self, store: StoreId, copy: MessageCopy, by: Option<SessionId>, rule: Rule) {
        self.tell(Effect::Acknowledging(&copy, store, by, rule));
        let mut gone = MessageCopy::new(copy.message, May, ACK_007, self.state.now);
        (gone.seen, gone.orphaned, gone.body_refused) = (true, copy.orphaned, copy.body_refused);
        gone.undone = copy.undone;
        gone.change(Transition::Acknowledge);
        if let Some(store) = self.state.stores.get_mut(&store) {
            store.acknowledged.insert(copy.message, gone);
        }
    }

    pub fn recover(&mut self, id: SessionId) {
        if self.state[id].mode == Transacted {
            self.must_throw(ACK_009, IllegalStateException);
        } else if self.must_return(ACK_008) {
            // Within an AUTO listener, the current message may return or not (L-30).
            let current = if self.state.is_automatic(id) { self.state.held_by(id) } else { vec![] };
            self.give_back(id, ACK_008, false);
            self.state.change(&current, Transition::MakeOptional);
        }
    }

    /// Makes all that the session has in hand due again, ahead of what is waiting.
    pub fn give_back(&mut self, id: SessionId, rule: Rule, closing: bool) {
        let receipts = self.state.take_in_hand(id);
        for receipt in receipts.iter().rev() {
            let Receipt { store, consumer, mut copy, .. } = receipt.clone();
            copy.change(Transition::GiveBack(self.level_again(receipt, rule, closing)));
            // Only queues and durable subscriptions recover reliably (section 4.2.8).
            copy.rule = if store.is_non_durable() { TOPIC_008 } else { rule };
            (copy.since, copy.recovered_from) = (self.state.now, (!closing).then_some(consumer));
            // After a failure, a rival may take it before the close that would count this.
            if closing && self.state.is_broken(id) && !matches!(self.call, Call::Close { .. }) {
                copy.count_undone(self.context);
            }
            if let Some(it) = self.state.stores.get_mut(&store) {
                it.waiting.push_front(copy);
                self.tell(Effect::GivenBack(receipt.id(), rule));
            }
        }
        self.release_prefetched(&receipts);
        // A close undoes the prefetch of the open consumers when it closes them.
        for consumer in if closing { Vec::new() } else { self.state.open_consumers_of(id) } {
            let (store, rivalled) = (self.state[consumer].store, self.state.has_rival(consumer));
            self.state[store].undo_prefetch(self.context, rivalled);
        }
        self.tell(Effect::Recovered(id));
    }

    /// How firmly a message that is given back must come again.
    fn level_again(
        &self,
        Receipt { store, copy, consumer, .. }: &Receipt,
        rule: Rule,
        closing: bool,
    ) -> Level {
        let persistent = self.state[copy.message].persistent;
        let failed = self.state.stores.get(store).is_some_and(|it| it.failure.is_some());
        match store {
            _ if !self.context.assumptions.keeps_messages => May,
            _ if failed && (copy.optional || !persistent) => May,
            StoreId::NonDurable(_) if self.state.is_broken(*consumer) => May,
            // Nothing need pass to the other consumers of a shared subscription (L-13).
            StoreId::NonDurable(_) if closing || self.state.is_closed(*consumer) => May,
            StoreId::NonDurable(_) => Should,
            // The rollback failed, and its branch may hold the message until it times out.
            _ if persistent && rule == XA_004 => Should,
            _ if persistent => Must,
            StoreId::Durable(_) if !self.state.is_active(*store) => May,
            _ => Should,
        }
    }

    /// What the session recovered, and has yet to receive again, may count as acknowledged (L-31).
    fn make_recovered_optional(&mut self, id: SessionId) {
        let State { stores, consumers, .. } = &mut *self.state;
        let copies = stores.iter_mut().flat_map(|(_, store)| {
            // What was given back is at the front, so this costs the same behind any backlog.
            store.waiting.iter_mut().enumerate().map_while(|(place, copy)| {
                (place < 16 || (copy.seen && copy.lazy_in.is_none())).then_some(copy)
            })
        });
        let own =
            copies.filter(|it| it.recovered_from.is_some_and(|it| consumers[&it].session == id));
        own.for_each(|copy| copy.change(Transition::MakeOptional));
    }

    /// A closed consumer may have kept its prefetched messages as long as its receipts (L-02).
    fn release_prefetched(&mut self, receipts: &[Receipt]) {
        let closed = receipts.iter().filter(|it| self.state.is_closed(it.consumer));
        let mut stores: Vec<_> = closed.map(|it| it.store).collect();
        stores.sort();
        stores.dedup();
        for store in stores {
            if let Some(store) = self.state.stores.get_mut(&store) {
                store.undo_prefetch(self.context, true);
            }
        }
    }
}
