//! What a search erases after each step, so that its states are few and finite.
//!
//! It is erased from the state itself, so no later verdict can depend on it: what is explored is
//! exactly the relation with these limits.

use crate::spec::State;

/// The clock stands still, and the application drops each message object that it receives. No
/// scope has a call that uses one.
pub(super) fn forget_time_and_objects(state: &mut State) {
    state.now = 0;
    state.consumers.iter_mut().for_each(|(_, it)| it.last_received = None);
}

/// Delivery counts rise without bound, so they are not compared with earlier ones.
pub(super) fn forget_counts(state: &mut State) {
    let waiting = state.stores.iter_mut().flat_map(|(_, it)| &mut it.waiting);
    let in_hand =
        state.sessions.iter_mut().flat_map(|(_, it)| &mut it.in_hand).map(|it| &mut it.copy);
    waiting.chain(in_hand).for_each(|copy| copy.last_count = None);
}
