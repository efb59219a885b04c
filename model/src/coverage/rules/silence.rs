//! What it shows that nothing came.

use super::calls::front;
use super::*;

/// The rules by which a context's connection is still stopped.
pub(super) fn context_stopped(state: &State, id: ConsumerId) -> Rules {
    let connection = state.root_of(id.into());
    let rules = when(state[connection].state == ConnectionState::Created, CTX_003)
        | when(state.sessions_of(connection).count() > 1, CTX_004);
    when(state.is_simplified(id), rules)
}

impl Coverage {
    /// From this time on, a long enough silence in the store would show these rules to be kept.
    pub(super) fn forbid(&mut self, store: StoreId, rules: Rules, since: u64) {
        let it = self.stores.entry(store).or_default();
        (it.if_silent, it.since) = (it.if_silent | rules, it.since.max(since));
    }

    pub fn silence_counts_at(
        &self,
        state: &State,
        context: &Context,
        id: ConsumerId,
    ) -> Option<u64> {
        let (store, connection) = (of(&self.stores, state[id].store), state.root_of(id.into()));
        let is_telling =
            state[connection].is_started() && !state.has_rival(id) && !store.if_silent.is_empty();
        let since =
            store.since.max(state[id].created).max(of(&self.connections, connection).switched_at);
        is_telling.then(|| since.saturating_add(millis(context.assumptions.redelivery_delay)))
    }

    pub(super) fn withheld(&mut self, scene: &Scene, id: ConsumerId) {
        let (state, store) = (scene.state, scene.state[id].store);
        if state.is_closed(id) {
            self.held_back(state, store, SESS_012.into());
        } else if let Some(rule) = state.stopped_by(id) {
            self.held_back(state, store, context_stopped(state, id) | rule);
        } else if !scene.stalled {
            self.held_by_sessions(state, id);
            self.kept_from(state, id);
            if self
                .silence_counts_at(state, scene.context, id)
                .is_some_and(|time| time <= state.now)
            {
                let shown = std::mem::take(&mut self.stores.entry(store).or_default().if_silent);
                self.exercise(shown | expired(scene, &state[id]));
            }
        }
    }

    /// A message that is due was rightly not delivered. That counts once it turns up.
    fn held_back(&mut self, state: &State, store: StoreId, rules: Rules) {
        if let Some(copy) =
            state.stores.get(&store).and_then(|it| it.waiting.iter().find(|it| it.is_due()))
        {
            self.copy((store, copy.message)).if_it_arrives |= rules;
        }
    }

    /// Likewise for what sessions hold: uncommitted sends, and other consumers' receipts.
    fn held_by_sessions(&mut self, state: &State, id: ConsumerId) {
        let Consumer { session: own, store, shared, .. } = state[id];
        for (&holder, session) in state.sessions.iter() {
            let mut sends = session.uncommitted.iter().map(|send| send.message);
            if let Some(send) =
                sends.find(|&it| state[it].destination == Some(state[store].destination()))
            {
                self.messages[send].if_it_arrives |= TX_002 | when(holder == own, TX_010);
            }
            if let Some(held) =
                session.in_hand.iter().find(|it| it.store == store && it.consumer != id)
            {
                self.copy(held.id()).if_it_arrives |= when(store.is_queue(), QUEUE_001)
                    | when(shared.is_some(), SHARED_003)
                    | when(session.mode == SessionMode::Transacted, TX_007);
            }
        }
    }

    /// Likewise for what the consumer's selector rejects, what is delayed, and what noLocal forbids.
    fn kept_from(&mut self, state: &State, id: ConsumerId) {
        let Consumer { store, ref filter, .. } = state[id];
        for &MessageCopy { message, .. } in front(&state[store]) {
            let rejection = filter
                .as_ref()
                .map(|it| it.select(&state[message]))
                .filter(|it| it.matches == Some(false));
            let copy = self.copy((store, message));
            copy.premises |= when(rejection.is_some(), QUEUE_003);
            copy.if_it_arrives |= rejection.map(|it| it.rules).unwrap_or_default()
                | when(state[message].is_early(state.now), DELAY_002);
            let is_local = state.root_of(state[message].session.into()) == state.root_of(id.into());
            self.forbid(store, when(state[store].definition.no_local && is_local, DUR_014), 0);
        }
    }

    pub(super) fn tasks_wait(&mut self, state: &State, seen: bool) {
        for (&id, task) in state.tasks.iter() {
            let rule = |holder| {
                if state.is_in_callback(holder) { ASYNC_008 } else { task.waits_for_listeners() }
            };
            let unlimited =
                matches!(task.call, Call::Receive { wait: 0, .. } | Call::ReceiveForEver { .. });
            let rules =
                state.held_up_by(task).map(rule).collect::<Rules>() | when(unlimited, SESS_009);
            let it = self.tasks.entry(id).or_default();
            it.waited_by |= rules;
            it.seen_waiting |= when(seen, rules);
        }
    }

    pub(super) fn nothing_happening(&mut self, state: &State) {
        let threw = state.connections.values().any(|it| it.broken.is_some_and(|it| it.threw));
        let shown = std::mem::take(&mut self.if_no_event);
        self.exercise(shown | when(threw, FAULT_010));
        self.tasks_wait(state, true);
        for id in state.awaiting_consumers().filter(|_| state.tasks.is_empty()) {
            if state[state[id].session].holding.is_some() {
                self.held_back(state, state[id].store, LISTEN_002.into());
            }
        }
    }
}

/// The rules that a telling silence on this consumer shows expired messages to have kept.
fn expired(scene: &Scene, consumer: &Consumer) -> Rules {
    let copies = front(&scene.state[consumer.store]).filter(|copy| copy.lazy_in.is_none());
    let shown = |it: &Message| {
        when(it.has_expired(consumer.created), EXP_003)
            | when(it.expired_long_before(scene.context, consumer), EXP_004)
    };
    copies.map(|copy| shown(&scene.state[copy.message])).collect()
}
