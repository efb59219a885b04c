//! A commit that a failure interrupted took full effect or none (section 6.2.12, L-34).

use super::*;

impl State {
    /// The commit in doubt that the copy belongs to, and whether its arrival would show that the
    /// commit took effect.
    fn commit_of(&self, copy: CopyId) -> Option<(usize, bool)> {
        self.commits_in_doubt.iter().enumerate().find_map(|(index, it)| {
            let undone = it.receipts.contains(&copy);
            (undone || it.sends.contains(&copy.1)).then_some((index, !undone))
        })
    }

    /// Neither half of this copy's commit has shown up, though one must.
    pub(crate) fn is_last_hope(&self, store: StoreId, copy: &MessageCopy) -> bool {
        let commit = || Some(&self.commits_in_doubt[self.commit_of((store, copy.message))?.0]);
        copy.stage() == Stage::InDoubt(Must)
            && commit().is_some_and(|it| it.missed_send && it.missed_receipt)
    }
}

impl Turn<'_> {
    pub(super) fn commit_despite_failure(&mut self, id: SessionId) {
        match self.thrown() {
            None if self.reclaim(id, None) => self.apply(id, TX_003),
            None => {}
            Some(TransactionRolledBackException) => self.undo(id, TX_006, true),
            Some(_) => self.commit_in_doubt(id),
        }
    }

    /// Both its receipts and its sends are in doubt, until one of them shows which way it went.
    pub(super) fn commit_in_doubt(&mut self, id: SessionId) {
        let receipts = self.state.held_by(id);
        self.give_back(id, FAULT_001, true);
        self.state.change(&receipts, Transition::Doubt);
        let (mut sends, mut unsure) = (Vec::new(), Vec::new());
        for UncommittedSend { message, newer_subscriptions, .. } in
            std::mem::take(&mut self.state[id].uncommitted)
        {
            let was_in_doubt = std::mem::replace(&mut self.state[message].in_doubt, true);
            self.release(message, Some(TX_003), &newer_subscriptions);
            sends.push(message);
            if was_in_doubt {
                self.state
                    .copies_of(message)
                    .for_each(|copy| copy.change(Transition::MakeOptional));
                unsure.push(message);
            }
        }
        let commit =
            CommitInDoubt { sends, unsure, receipts, missed_send: false, missed_receipt: false };
        self.state.commits_in_doubt.push(commit);
    }

    /// A delivery shows which way a commit went.
    pub fn resolve_doubt(&mut self, delivered: CopyId) {
        if let Some((index, committed)) = self.state.commit_of(delivered) {
            self.conclude_commit(index, committed);
        }
    }

    fn conclude_commit(&mut self, index: usize, committed: bool) {
        let CommitInDoubt { sends, unsure, receipts, .. } =
            self.state.commits_in_doubt.remove(index);
        self.state.suspicions.retain(|(it, _)| {
            !matches!(it, Awaited::Message(copy) if sends.contains(&copy.1) || receipts.contains(copy))
        });
        if !committed {
            for &message in &sends {
                for (_, store) in self.state.stores.iter_mut() {
                    store.waiting.retain(|copy| copy.message != message);
                }
                self.discard(message, Fate::Discarded(TX_003));
            }
            return self.state.change(&receipts, Transition::Confirm);
        }
        sends.into_iter().filter(|it| !unsure.contains(it)).for_each(|it| self.confirm(it));
        for (store, message) in receipts {
            let Some(it) = self.state.stores.get_mut(&store) else { continue };
            let place = it.waiting.iter().position(|copy| copy.message == message);
            if let Some(mut copy) = place.and_then(|place| it.waiting.remove(place)) {
                copy.orphaned = false;
                self.retire(store, copy, None, TX_003);
            }
        }
    }

    /// A consumer got nothing. Says whether that has shown which way a commit went.
    pub fn miss_copies_in_doubt(&mut self, id: ConsumerId, wait: u64) -> bool {
        let store = self.state[id].store;
        if self.state.commits_in_doubt.is_empty()
            || self.state.has_rival(id)
            || self.state[id].filter.is_some()
        {
            return false;
        }
        let in_doubt =
            self.state[store].waiting.iter().filter(|it| it.stage() == Stage::InDoubt(Must));
        let ripe = |&id: &MessageId| self.state[id].is_ripe(self.context, self.began);
        for message in in_doubt.map(|copy| copy.message).filter(ripe).collect::<Vec<_>>() {
            let Some((index, is_send)) = self.state.commit_of((store, message)) else { continue };
            let commit = &mut self.state.commits_in_doubt[index];
            commit.missed_send |= is_send;
            commit.missed_receipt |= !is_send;
            if self.is_final(wait) {
                self.lose_last_hope(id, message, wait);
                return true;
            }
        }
        false
    }

    /// Once this half is surely missing, the other is due.
    pub fn lose_last_hope(&mut self, consumer: ConsumerId, message: MessageId, wait: u64) {
        let copy = (self.state[consumer].store, message);
        let Some((index, is_send)) = self.state.commit_of(copy) else { return };
        if self.is_final(wait) {
            return self.conclude_commit(index, !is_send);
        }
        let vanished = Deviation::new(TX_003, Symptom::CommitVanished, Allowed::SendsOrReceipts);
        self.suspect(
            Awaited::Message(copy),
            Deviation { consumer: Some(consumer), ..vanished.about(message) },
        );
    }
}
