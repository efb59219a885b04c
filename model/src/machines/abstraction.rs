//! What a search erases after each step, so that its states are few and finite.
//!
//! It is erased from the state itself, so no later verdict can depend on it: what is explored is
//! exactly the relation with these limits. A table is left alone if it has nothing to erase, so that
//! it stays shared.

use crate::spec::State;

/// The clock stands still, and the application drops each message object that it receives. No
/// scope has a call that uses one.
pub(super) fn forget_time_and_objects(state: &mut State) {
    state.now = 0;
    if state.consumers.values().any(|it| it.last_received.is_some()) {
        state.consumers.iter_mut().for_each(|(_, it)| it.last_received = None);
    }
}

/// Delivery counts rise without bound, so they are not compared with earlier ones.
pub(super) fn forget_counts(state: &mut State) {
    if state.stores.values().flat_map(|it| &it.waiting).any(|it| it.last_count.is_some()) {
        let waiting = state.stores.iter_mut().flat_map(|(_, it)| &mut it.waiting);
        waiting.for_each(|copy| copy.last_count = None);
    }
    if state.sessions.values().flat_map(|it| &it.in_hand).any(|it| it.copy.last_count.is_some()) {
        let in_hand = state.sessions.iter_mut().flat_map(|(_, it)| &mut it.in_hand);
        in_hand.for_each(|it| it.copy.last_count = None);
    }
}
