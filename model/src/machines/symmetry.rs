//! Nothing depends on how the messages of one destination are interleaved with those of another.
//! So states that differ only in that are one, and a search need visit only one of them.

use super::MachineState;
use crate::spec::State;
use crate::spec::state::{Fate, Ledger, MessageCopy};
use crate::vocabulary::MessageId;

/// The state with its messages numbered by destination, and within each in the order of sending.
pub(super) fn representative(state: &MachineState) -> MachineState {
    let mut state = state.clone();
    let model = &mut state.model;
    // Every wait of a scope lasts to the deadline, so no message is left under suspicion.
    debug_assert!(model.suspicions.iter().all(|(_, it)| it.message.is_none()));
    let mut order = Vec::from_iter(model.messages.iter().map(|(id, _)| id));
    order.sort_by_key(|&id| model[id].destination);
    let renamed =
        |id| MessageId(order.iter().position(|it| *it == id).map_or(0, |it| it as u32 + 1));
    renumber_messages(model, &order);
    rename_messages(model, &renamed);
    state.history.rename_messages(&renamed);
    state
}

fn renumber_messages(state: &mut State, order: &[MessageId]) {
    let line = |id: MessageId| Some((state[id].destination, state[id].place_in_line()?));
    let mut messages = Ledger::default();
    for (sent_after, &id) in (0..).zip(order) {
        let mut message = state[id].clone();
        message.sent_after = sent_after;
        if let Some(own) = line(id) {
            let ahead = order.iter().filter_map(|&it| line(it)).filter(|it| *it < own);
            message.fate = Fate::Released(ahead.count() as u32);
        }
        messages.record(MessageId(sent_after + 1), message);
    }
    *state.messages = messages;
}

fn rename_messages(state: &mut State, renamed: &impl Fn(MessageId) -> MessageId) {
    let rename = |id: &mut MessageId| *id = renamed(*id);
    let rename_copy = |copy: &mut MessageCopy| {
        rename(&mut copy.message);
        copy.overtaken.iter_mut().for_each(|it| rename(&mut it.by));
    };
    for (_, session) in state.sessions.iter_mut() {
        let receipts = session.in_hand.iter_mut().chain(&mut session.forfeited);
        receipts.for_each(|it| rename_copy(&mut it.copy));
        session.uncommitted.iter_mut().for_each(|it| rename(&mut it.message));
        session.uncommitted.sort_by_key(|it| it.message);
        session.last_consumed.iter_mut().for_each(|it| rename(&mut it.1));
    }
    for (_, store) in state.stores.iter_mut() {
        store.waiting.iter_mut().chain(store.acknowledged.values_mut()).for_each(rename_copy);
        let acknowledged = std::mem::take(&mut store.acknowledged).into_values();
        store.acknowledged = acknowledged.map(|it| (it.message, it)).collect();
    }
    for commit in &mut state.commits_in_doubt {
        commit.receipts.iter_mut().for_each(|it| rename(&mut it.1));
        for sends in [&mut commit.sends, &mut commit.unsure] {
            sends.iter_mut().for_each(rename);
            sends.sort();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machines::tests::machine;
    use rstest::rstest;
    use stateright::Model;
    use std::collections::HashSet;

    /// Were anything left with its old name, some state would have other successors than its twin.
    #[rstest]
    fn a_state_and_its_representative_lead_to_the_same_states(
        #[values(
            "acknowledgement",
            "transaction",
            "durable",
            "combined",
            "listener",
            "failure",
            "failover"
        )]
        name: &str,
    ) {
        let machine = machine(name).with_messages(4);
        let successors = |state: &MachineState| -> HashSet<_> {
            machine.next_states(state).iter().map(representative).collect()
        };
        let (mut random, mut renamed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..60 {
            let mut state = machine.init_states().remove(0);
            for _ in 0..30 {
                let twin = representative(&state);
                assert!(successors(&state) == successors(&twin), "{state:#?}");
                renamed += usize::from(twin != state);
                let changed = machine.next_states(&state).into_iter().filter(|it| *it != state);
                let Some(next) = random.choice(Vec::from_iter(changed)) else { break };
                state = next;
            }
        }
        assert!(renamed > 0);
    }
}
