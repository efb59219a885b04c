//! A commit that a failure interrupted took full effect or none (section 6.2.12, L-34).

use super::provenance::{Aside, Deed, Ground};
use super::state::Awaited;
use super::store::{MessageCopy, Presence, StoreId};
use super::{Allowed, Breach, State, Symptom, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

/// The work of a commit in doubt. Each copy is "maybe there" until one shows which way
/// the commit went.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tie {
    sends: Vec<MessageId>,
    /// Those of the sends that may have failed by themselves, so that no commit makes them owed.
    unsure: Vec<MessageId>,
    receipts: Vec<(StoreId, MessageId)>,
    /// A sole consumer has looked in vain for one of the sends, and for one of the receipts.
    missed: [bool; 2],
    commit: Aside<Deed>,
}

impl Tie {
    /// Whether the copy's arrival would show that the commit took effect, or that it did not.
    fn shown_by(&self, store: StoreId, message: MessageId) -> Option<bool> {
        let undone = self.receipts.contains(&(store, message));
        (undone || self.sends.contains(&message)).then_some(!undone)
    }
}

impl State {
    fn tie_of(&self, store: StoreId, message: MessageId) -> Option<(usize, bool)> {
        self.ties
            .iter()
            .enumerate()
            .find_map(|(index, tie)| Some((index, tie.shown_by(store, message)?)))
    }

    /// A new subscription's copies say nothing about a commit that read from its namesake.
    pub(super) fn forget_receipts_in_doubt(&mut self, store: StoreId) {
        for tie in &mut self.ties {
            tie.receipts.retain(|(its, _)| *its != store);
        }
    }

    /// Neither half of this copy's commit has shown up, though one must.
    pub(super) fn is_last_hope(&self, store: StoreId, copy: &MessageCopy) -> bool {
        copy.if_confirmed == Some(Presence::Owed)
            && self
                .tie_of(store, copy.message)
                .is_some_and(|(index, _)| self.ties[index].missed == [true; 2])
    }
}

impl Turn<'_> {
    pub(super) fn commit_in_doubt(&mut self, session: SessionId) {
        match self.thrown() {
            None => return self.apply_transaction(session, TX_009.into()),
            Some(ExceptionClass::TransactionRolledBackException) => {
                return self.undo_transaction(session, TX_009.into(), true);
            }
            Some(_) => {}
        }
        let commit = self.now().did("left in doubt the commit of");
        let receipts = self.state.held_by(session);
        self.undo_receipts(session, Ground::new(commit, FAULT_001).also(TX_003), true);
        for &receipt in &receipts {
            if let Some(copy) = self.state.copy_mut(receipt) {
                copy.if_confirmed = Some(std::mem::replace(&mut copy.presence, Presence::Maybe));
            }
        }
        let (mut sends, mut unsure) = (Vec::new(), Vec::new());
        for send in std::mem::take(&mut self.state[session].uncommitted) {
            let (message, ground) = (send.message, Ground::new(commit, TX_003));
            let was_in_doubt = std::mem::replace(&mut self.state[message].in_doubt, true);
            self.release(message, Some(ground), &send.newer_subscriptions);
            sends.push(message);
            if was_in_doubt {
                self.state.copies_mut(message).for_each(|copy| copy.if_confirmed = None);
                unsure.push(message);
            }
        }
        let commit = Aside(commit);
        self.state.ties.push(Tie { sends, unsure, receipts, missed: [false; 2], commit });
    }

    /// A delivery shows which way a commit went.
    pub(super) fn resolve_ties(&mut self, store: StoreId, message: MessageId) {
        if let Some((index, committed)) = self.state.tie_of(store, message) {
            let did = if committed {
                "showed that the commit in doubt took effect, for"
            } else {
                "showed that the commit in doubt was rolled back, with"
            };
            self.untie(index, committed, self.now().did(did));
        }
    }

    fn untie(&mut self, index: usize, committed: bool, deed: Deed) {
        let Tie { sends, unsure, receipts, .. } = self.state.ties.remove(index);
        let ground = Ground::new(deed, TX_003);
        for message in sends {
            self.state
                .suspicions
                .retain(|(it, _)| !matches!(*it, Awaited::Message(_, id) if id == message));
            if !committed {
                for (_, store) in self.state.stores.iter_mut() {
                    store.waiting.retain(|copy| copy.message != message);
                }
                self.destroy(message, ground);
            } else if !unsure.contains(&message) {
                self.confirm(message, Default::default());
            }
        }
        for (store, message) in receipts {
            self.state.clear_suspicion(Awaited::Message(store, message));
            if let Some(copy) = self.state.copy_mut((store, message)).filter(|_| !committed) {
                copy.presence = copy.if_confirmed.take().unwrap_or(copy.presence);
            } else if let Some(store) = self.state.stores.get_mut(&store).filter(|_| committed) {
                store.waiting.retain(|copy| copy.message != message);
                store.past.settled.push((message, ground));
                store.forbid(ground.rules(), deed.at);
            }
        }
    }

    pub(super) fn note_silence_in_doubt(&mut self, consumer: ConsumerId, wait: u64) {
        let store = self.state[consumer].store;
        if self.state.ties.is_empty()
            || self.state.has_rival(consumer)
            || self.state[consumer].filter.is_some()
        {
            return;
        }
        let due = |copy: &&MessageCopy| {
            copy.if_confirmed == Some(Presence::Owed)
                && self.state[copy.message].is_ripe(self.context, self.began)
        };
        let missed: Vec<_> =
            self.state[store].waiting.iter().filter(due).map(|copy| copy.message).collect();
        for message in missed {
            let Some((index, committed)) = self.state.tie_of(store, message) else { continue };
            self.state.ties[index].missed[usize::from(committed)] = true;
            if self.is_final(wait) {
                self.lose_last_hope(store, message, wait);
                return self.stay_silent(consumer, wait);
            }
        }
    }

    /// Once this half is surely missing, the other is owed.
    pub(super) fn lose_last_hope(&mut self, store: StoreId, message: MessageId, wait: u64) {
        let Some((index, committed)) = self.state.tie_of(store, message) else { return };
        if self.is_final(wait) {
            return self.untie(
                index,
                !committed,
                self.now().did("showed the other half of a commit in doubt to be missing, unlike"),
            );
        }
        let symptom = Symptom::CommitVanished;
        let breach = Breach::new(TX_003, symptom, Allowed::SendsOrReceipts)
            .about(message)
            .because(*self.state.ties[index].commit, message);
        self.raise_suspicion(Awaited::Message(store, message), breach);
    }
}
