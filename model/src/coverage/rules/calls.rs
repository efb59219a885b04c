//! What calls on connections, sessions and listeners put to the test.

use super::*;
use ExceptionClass::IllegalStateException;

/// The rules that ask no more of a call than that it returns.
const KEPT_BY_RETURNING: Rules = enumset::enum_set!(
    API_003
        | CONN_003
        | CONN_013
        | CONN_014
        | SESS_008
        | ACK_005
        | DUR_013
        | LISTEN_010
        | LISTEN_011
        | LISTEN_013
);

/// CTX-006, if the call is `JMSContext.acknowledge`.
pub(super) fn acknowledging_context(scene: &Scene) -> Rules {
    let on_context = matches!(*scene.call, Call::Acknowledge { consumer, first: false } if scene.state.is_simplified(consumer));
    when(on_context, CTX_006)
}

/// CTX-016, if the call is on a `JMSProducer` whose context has one with other settings.
pub(super) fn among_producers(scene: &Scene, id: ProducerId) -> Rules {
    let (state, own) = (scene.state, &scene.state[id]);
    let differs = |it: &Producer| it.session == own.session && it.settings != own.settings;
    when(state.is_simplified(id) && state.producers.values().any(differs), CTX_016)
}

/// Whether a context, its producer or its consumer threw. A message throws checked exceptions in
/// every API.
pub(super) fn context_threw(scene: &Scene) -> bool {
    let on_message = matches!(
        scene.call,
        Call::Acknowledge { first: true, .. } | Call::Read { .. } | Call::Overwrite { .. }
    );
    scene.thrown().is_some()
        && !on_message
        && scene.call.subject().is_some_and(|it| scene.state.is_simplified(it))
}

/// The rules by which the close reached the object of this call. Only real work shows that a child
/// was left open: a getter that answers does not.
pub(super) fn cascade(scene: &Scene, closure: Closure) -> Rules {
    let call = scene.call;
    let is_work = call.creates().is_some()
        || matches!(
            call,
            Call::Send(_) | Call::CreateTemporary { .. } | Call::CreateMessage { .. }
        )
        || scene.delivery().is_some();
    let rules = match closure.of {
        Object::Connection(_) => when(call.subject() != Some(closure.of), CONN_007),
        Object::Session(_) => Rules::empty(),
        _ => return Rules::empty(),
    };
    when(is_work, rules | when(scene.state.is_simplified(closure.of), CTX_005))
}

impl Coverage {
    pub(super) fn judging(&mut self, scene: &Scene) {
        let state = scene.state;
        let feature = state.feature_needed_by(scene.call);
        self.exercise(support::shown(feature));
        let succeeded = feature.filter(|_| scene.thrown().is_none());
        self.step.offered = succeeded.map(|it| (it, scene.call.label()));
        self.step.closure = state.closure_met_by(scene.call);
        // Claiming an identifier that is held must lose nothing of the holder's.
        if let Call::SetClientId { connection, client_id } = *scene.call
            && state.is_held(client_id)
            && !state[connection].used
        {
            let holders = state
                .named_stores()
                .filter(|(id, key)| id.is_durable() && key.0 == Some(client_id));
            holders.for_each(|(id, _)| self.must_survive(state, id, CONN_017.into()));
        }
    }

    pub(super) fn judged(&mut self, scene: &Scene) {
        let (state, verdict) = (scene.state, scene.verdict);
        let is_clean = verdict.deviations.is_empty() && !verdict.ends_trace;
        match (self.step.closure, scene.call, scene.outcome) {
            (Some(_), Call::Acknowledge { .. }, _) => {
                self.exercise(when(
                    self.step.exercised.contains(ACK_006),
                    acknowledging_context(scene),
                ));
            }
            (Some(closure), ..) if scene.thrown() == Some(IllegalStateException) => {
                self.exercise(cascade(scene, closure))
            }
            (None, &Call::GetSettings { producer }, Outcome::Settings(_)) if is_clean => {
                self.exercise(among_producers(scene, producer))
            }
            (None, Call::ReceiveNoWait { .. }, _) => {
                self.exercise(when(!verdict.ends_trace, SESS_011))
            }
            (None, &Call::Browse { browser }, Outcome::Browsed(shown)) if is_clean => {
                let (store, started) =
                    (state[browser].store, state.connection_of(browser).is_started());
                let shown: std::collections::BTreeSet<_> = shown.iter().collect();
                for &MessageCopy { message, .. } in &state[store].waiting {
                    let copy = self.copy((store, message));
                    copy.premises |= when(shown.contains(&message), BROWSE_001);
                    copy.if_it_arrives |=
                        when(started && state[message].is_early(state.now), BROWSE_005);
                }
            }
            _ => {}
        }
        self.exercise(when(
            context_threw(scene) && !(self.step.exercised - API_001).is_empty(),
            CTX_001,
        ));
        self.exercise(when(self.step.awaited && is_clean, LISTEN_009));
    }

    pub(super) fn returning(&mut self, scene: &Scene, rule: Rule) {
        let state = scene.state;
        self.exercise(KEPT_BY_RETURNING & rule);
        match (scene.call, rule) {
            (&Call::Acknowledge { consumer, .. }, ACK_005) => {
                state[state[consumer].session]
                    .in_hand
                    .iter()
                    .for_each(|it| self.copy(it.id()).premises |= ACK_005);
            }
            // It covers nothing that is still to be consumed, and nothing of other sessions.
            (&Call::Acknowledge { consumer, .. }, _) => {
                let waiting = state
                    .stores
                    .iter()
                    .flat_map(|(&id, it)| front(it).map(move |it| (id, it.message)));
                let others =
                    state.sessions.iter().filter(|(id, _)| **id != state[consumer].session);
                let held = others.filter_map(|(_, it)| Some(it.in_hand.last()?.id()));
                waiting.chain(held).for_each(|it| self.copy(it).premises |= ACK_003);
            }
            (&(Call::Commit { session } | Call::Rollback { session }), _) => {
                let is_later =
                    std::mem::replace(&mut self.session(session).ended_a_transaction, true);
                self.exercise(when(is_later, TX_001));
            }
            (&Call::Close { object: Object::Consumer(id) }, LISTEN_013) => {
                let current = state[state[id].session].in_hand.last();
                current.into_iter().for_each(|it| self.copy(it.id()).premises |= LISTEN_013);
            }
            (&Call::SetListener { consumer, .. }, _) => {
                self.consumer(consumer).premises |=
                    when(state[state[consumer].session].dedicated, CTX_014) | LISTEN_001;
            }
            (&Call::SetAutoStart { session, .. }, _)
                if state.connection_of(session).is_started() =>
            {
                self.must_go_on(state, state[session].connection, CTX_003.into());
            }
            _ => {}
        }
    }

    pub(super) fn switching(&mut self, scene: &Scene, id: ConnectionId, next: ConnectionState) {
        let (state, connection) = (scene.state, self.connections.entry(id).or_default());
        connection.switched_again = next == state[id].state;
        if !connection.switched_again {
            connection.switched_at = state.now;
        }
        let rules = match (scene.call, state[id].state) {
            (Call::Start { .. }, ConnectionState::Started) => CONN_003.into(),
            (Call::Start { .. }, ConnectionState::Stopped) => CONN_006.into(),
            (call, _) => when(call.creates().is_some(), CTX_003),
        };
        self.must_go_on(state, id, rules);
    }

    /// By these rules, the connection's consumers must go on receiving.
    fn must_go_on(&mut self, state: &State, id: ConnectionId, rules: Rules) {
        let consumers = state.consumers.keys().filter(|&&it| state.encloses(id.into(), it));
        consumers.for_each(|&it| self.consumer(it).premises |= rules);
    }

    pub(super) fn closing(&mut self, state: &State, object: Object) {
        let connection = state.root_of(object);
        if object.kind() == ObjectKind::Session && state.is_simplified(object) {
            self.must_go_on(state, connection, CTX_005.into());
        }
        if state[connection].api == Api::Xa && !state.is_broken(object) {
            for id in state
                .open_sessions_of(connection)
                .into_iter()
                .filter(|&it| state.encloses(object, it))
            {
                self.session(id).premises |= XA_005;
                state[id].in_hand.iter().for_each(|it| self.copy(it.id()).premises |= XA_005);
            }
        }
    }

    /// What sets the open transaction apart, such as TX-004 if it spans several destinations.
    pub(super) fn transaction_premises(&self, state: &State, id: SessionId) -> Rules {
        let Session { uncommitted, in_hand, .. } = &state[id];
        let messages =
            uncommitted.iter().map(|it| it.message).chain(in_hand.iter().map(|it| it.copy.message));
        let mut destinations = messages.map(|message| state[message].destination);
        let first = destinations.next();
        when(destinations.any(|other| Some(other) != first), TX_004)
            | when(uncommitted.iter().any(|send| send.branch.is_some()), XA_004)
            | self.sessions.get(&id).map(|it| it.premises).unwrap_or_default()
    }

    pub(super) fn transaction_ending(&mut self, scene: &Scene, id: SessionId) {
        let state = scene.state;
        let by_call = match scene.call {
            Call::Commit { .. } => when(scene.thrown().is_some() || state.is_broken(id), TX_009),
            Call::Xa { .. } | Call::Crash {} | Call::RestartBroker {} => {
                when(state.is_left_to_manager(id), XA_005) | XA_004
            }
            _ => Rules::empty(),
        };
        self.step.ending = self.transaction_premises(state, id) | by_call;
        self.session(id).premises.clear();
        self.transactions_ended += 1;
    }

    /// A listener throws, which in these modes must change nothing.
    pub(super) fn throwing(&mut self, state: &State, id: SessionId) {
        let rule = match state[id].mode {
            SessionMode::Client => LISTEN_006,
            SessionMode::Transacted => LISTEN_007,
            _ => return,
        };
        if let Some(Holding { of: Object::Consumer(consumer), .. }) = state[id].holding {
            self.consumer(consumer).premises |= rule;
            self.session(id).premises |= when(rule == LISTEN_007, rule);
            state[id].in_hand.last().into_iter().for_each(|it| self.copy(it.id()).premises |= rule);
        }
    }
}

/// Only the next few copies are looked at, so that a step costs the same behind any backlog.
pub(super) fn front(store: &Store) -> impl Iterator<Item = &MessageCopy> {
    store.waiting.iter().take(16)
}
