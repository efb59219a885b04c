//! What a new consumer or subscription puts to the test.

use super::*;

/// The rules that keep the store apart from other subscriptions with a like key.
pub(super) fn namesakes(state: &State, store: StoreId) -> Rules {
    let key = state.named_stores().find(|(id, _)| *id == store).map(|(_, key)| key);
    key.map(|key| apart(state, key, state[store].is_shared(), store.is_durable()))
        .unwrap_or_default()
}

pub(super) fn apart(state: &State, key: Key, shared: bool, durable: bool) -> Rules {
    let from = |(id, other): (StoreId, Key)| match (other.0 == key.0, other.1 == key.1) {
        (true, true) => when(id.is_durable() != durable, SHARED_009),
        (false, false) => Rules::empty(),
        _ => when(id.is_durable() == durable, if shared { SHARED_001 } else { DUR_001 }),
    };
    state.named_stores().map(from).collect()
}

impl Coverage {
    pub(super) fn attached(&mut self, scene: &Scene, id: ConsumerId) {
        let (state, Consumer { session, store, shared, .. }) = (scene.state, &scene.state[id]);
        let joins = when(shared.is_some() && state.readers(*store).count() > 1, SHARED_002);
        let temporary = state.temporaries.get(&state[*store].destination());
        self.consumer(id).premises = joins
            | when(scene.call.selector() == Some(""), SEL_002)
            | when(temporary.is_some_and(|it| it.session != *session), TEMP_002)
            | namesakes(state, *store);
        if !joins.is_empty() {
            self.must_survive(state, *store, joins);
        }
    }

    pub(super) fn subscribed(&mut self, scene: &Scene, id: StoreId) {
        let (state, store) = (scene.state, &scene.state[id]);
        let Some(origin) = store.origin else { return };
        let has_ended = |it: &Consumer| it.store.is_non_durable() && it.closed.is_some();
        let premises = match origin {
            TOPIC_003 => when(state.consumers.values().any(has_ended), TOPIC_004),
            DUR_001 | SHARED_001 if id.is_durable() => namesakes(state, id) & SHARED_009,
            _ => when(id.is_non_durable(), namesakes(state, id)),
        };
        self.stores.insert(
            id,
            OfStore { premises, released_before: state.released, ..OfStore::default() },
        );
        store.waiting.iter().for_each(|it| *self.copy((id, it.message)) = OfCopy::default());
        if self.step.dropped_backlog {
            self.forbid(id, origin.into(), state.now);
        }
        for it in state.messages.values().filter(|it| it.destination == Some(store.destination())) {
            if it.place_in_line().is_some() && it.has_landed(scene.context) {
                let due = it.delivery_time().map_or(0, Span::latest);
                self.forbid(
                    id,
                    premises | origin | when(due > state.now, DELAY_003),
                    due.max(state.now),
                );
            }
        }
    }
}
