//! What a session has received when its connection fails (sections 6.2.11 and 6.2.12).
//!
//! The broker may have taken those messages back, or the client may have kept them through a
//! reconnect. So each is both in the session's hands and, as a *shadow*, maybe in its store. Whichever
//! comes first decides: the shadow's delivery, or the session's acknowledgement or commit.

use super::*;

impl Turn<'_> {
    /// A client learns of a failure late, so this holds of what it receives afterwards too.
    pub fn cast_shadows(&mut self, id: SessionId) {
        if !self.state.is_broken(id) {
            return;
        }
        self.state[id].in_hand.iter_mut().for_each(|it| it.copy.last_count = None);
        // Of an AUTO session's messages, one may come back for each failure (FAULT-005).
        if self.state[id].mode == SessionMode::Auto && self.state[id].repeats == 0 {
            return;
        }
        let is_acknowledged = |(store, message): &CopyId| {
            self.state.stores.get(store).is_some_and(|it| it.acknowledged.contains_key(message))
        };
        let last = self.state[id].last_consumed.filter(is_acknowledged);
        let unprepared = self.state[id].in_hand.iter().filter(|it| !self.state.is_kept(it.branch));
        for copy in last.into_iter().chain(unprepared.map(Receipt::id)).rev().collect::<Vec<_>>() {
            self.cast_shadow(id, copy);
        }
        // It may still be the last at another failure.
        if !self.state.is_reconnected(id) {
            self.state[id].last_consumed = None;
        }
    }

    fn cast_shadow(&mut self, of: SessionId, id @ (store, message): CopyId) {
        let mut shadow = MessageCopy::new(message, May, FAULT_001, self.state.now);
        (shadow.seen, shadow.optional, shadow.shadow_of) = (true, false, Some(of));
        let held = self.state[of].in_hand.iter().find(|it| it.id() == id).map(|it| it.copy.undone);
        let is_in_hand = held.is_some();
        let Some(store) = self.state.stores.get_mut(&store) else { return };
        // If it comes, the failure has undone one more of its deliveries (L-28).
        let before = held.or(store.acknowledged.get(&message).map(|it| it.undone)).unwrap_or(0);
        shadow.undone = before + u32::from(self.context.assumptions.redelivery_limit < u32::MAX);
        match store.waiting.iter_mut().find(|it| it.message == message) {
            // It is also an AUTO session's last, but whoever takes it takes it from this one.
            Some(MessageCopy { shadow_of: Some(other), .. }) if is_in_hand => *other = of,
            Some(_) => {}
            None => {
                store.waiting.push_front(shadow);
                self.tell(Effect::Shadowed(id, of));
            }
        }
    }

    /// The consumer takes the copy at this place, and if that is a shadow, takes it from its session.
    pub fn take(&mut self, consumer: ConsumerId, place: usize) {
        let Consumer { session, store, .. } = self.state[consumer];
        let copy = &mut self.state[store].waiting[place];
        let (id, earlier) = ((store, copy.message), copy.shadow_of.take());
        if let Some(earlier) = earlier {
            let taker = (session, self.state[session].branch);
            let it = &mut self.state[earlier];
            let lost = it.in_hand.extract_if(.., |it| it.id() == id).next();
            let transacted = it.mode == SessionMode::Transacted;
            let is_new = |lost: &Receipt| {
                it.forfeited.iter().all(|it| (it.id(), it.branch) != (id, lost.branch))
            };
            let lost = lost.filter(|it| transacted && (earlier, it.branch) != taker && is_new(it));
            it.forfeited.extend(lost);
        }
        self.consume(consumer, place);
        if let Some(earlier) = earlier.filter(|&it| self.state[it].mode == SessionMode::Auto) {
            self.state[earlier].repeats -= 1;
            let is_spent = self.state[earlier].repeats == 0;
            self.state.remove_shadows(earlier, |_| is_spent);
        }
        self.cast_shadows(session);
    }

    /// A transaction that commits or prepares has all of its receipts. Says whether it can have got
    /// back those that went to another meanwhile.
    pub fn reclaim(&mut self, id: SessionId, branch: Option<BranchId>) -> bool {
        let forfeited = self.state[id].forfeited.extract_if(.., |it| it.branch == branch);
        for Receipt { store, consumer, copy, .. } in forfeited.collect::<Vec<_>>() {
            let (message, Some(it)) = (copy.message, self.state.stores.get(&store)) else {
                continue;
            };
            let holds = |it: &Receipt| it.id() == (store, message) && it.branch == branch;
            if self.state[id].in_hand.iter().any(holds) {
                continue;
            } else if let Some(place) = it.waiting.iter().position(|it| it.message == message) {
                self.take(consumer, place);
                self.state[id].in_hand.last_mut().into_iter().for_each(|it| it.branch = branch);
            } else if self.state.find_copy((store, message)).is_some() {
                let allowed = Allowed::exception(TransactionRolledBackException);
                let twice = Deviation::new(TX_003, Symptom::CommittedAnothersReceipt, allowed);
                let twice = Deviation { consumer: Some(consumer), ..twice.about(message) };
                self.report_and_end(twice.also(FAULT_001));
                return false;
            }
        }
        true
    }
}
