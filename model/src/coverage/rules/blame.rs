//! The rules that a step which went wrong was putting to the test. None of them may count as passed.

use super::calls::{acknowledging_context, among_producers, cascade, context_threw};
use super::copies::{OF_A_RECEIPT, deciding, once_only};
use super::silence::context_stopped;
use super::subscriptions::{apart, namesakes};
use super::*;
use crate::spec::{Allowed, Deviation, Symptom::*};
use jms_specs::Area;

#[derive(Clone, Copy, Default)]
pub(crate) struct Blame {
    /// The special cases of the broken rule whose premises hold, most specific first.
    cases: [Rules; 4],
    also: Rules,
}

impl Blame {
    fn case(rules: impl Into<Rules>) -> Self {
        Self::default().narrower(rules)
    }

    fn narrower(self, rules: impl Into<Rules>) -> Self {
        let (rules, [a, b, c, d]) = (rules.into(), self.cases);
        if rules.is_empty() { self } else { Self { cases: [rules, a, b, c | d], ..self } }
    }

    fn also(self, rules: impl Into<Rules>) -> Self {
        Self { also: self.also | rules.into(), ..self }
    }

    fn selecting(self, filter: Option<&Filter>, message: &Message) -> Self {
        filter
            .map(|it| it.select(message))
            .map_or(self, |it| self.narrower(it.rule).also(deciding(&it)))
    }

    pub fn rules(&self) -> Rules {
        self.cases.into_iter().collect::<Rules>() | self.also
    }

    pub fn most_specific(&self, among: Rules) -> Option<Rule> {
        self.cases.into_iter().find_map(|rules| (rules & among).iter().next())
    }
}

impl Coverage {
    pub fn blame(&self, scene: &Scene, deviation: &Deviation) -> Blame {
        if deviation.rule.area() == Area::TCK {
            return Blame::default();
        }
        let blame =
            self.of_a_copy(scene, deviation).unwrap_or_else(|| self.of_a_call(scene, deviation));
        let blame = match scene.call.subject() {
            Some(it) if scene.state.is_simplified(it) && deviation.rule.area() != Area::CTX => {
                on_a_context(scene, deviation, blame, scene.state.root_of(it))
            }
            _ => blame,
        };
        blame.narrower(when(self.step.awaited, LISTEN_009))
    }

    fn of_a_copy(&self, scene: &Scene, deviation: &Deviation) -> Option<Blame> {
        let (state, consumer, (store, id)) =
            (scene.state, deviation.consumer?, scene.copy_in(deviation)?);
        let (message, of_copy, of_message) =
            (&state[id], self.of_copy((store, id)), &self.messages[id]);
        let (it, copy) = (state.stores.get(&store)?, state.find_copy((store, id)));
        let premises = copy.map(|copy| self.premises(store, copy)).unwrap_or_default();
        let exactly_once = QUEUE_006
            | when(store.is_durable(), TOPIC_001)
            | when(store.is_non_durable() && message.persistent, TOPIC_010);
        let of_content = if copy.is_some_and(|it| it.seen) {
            ACK_015.into()
        } else {
            of_message.supplied | (premises & TOPIC_002)
        };
        Some(match deviation.symptom {
            NotDelivered | NotRedelivered | SelectorWithheld => {
                let local = if store.is_durable() { DUR_009 | DUR_014 } else { TOPIC_006.into() };
                let is_stopped =
                    state.connection_of(message.session).state == ConnectionState::Stopped;
                let of_send = when(message.delivery_time().is_some(), DELAY_002)
                    | when(message.expiry().is_some(), EXP_001);
                let of_consumer = when(state[consumer].filter.is_some(), QUEUE_004)
                    | when(it.definition.no_local, local)
                    | of(&self.consumers, consumer).premises;
                Blame::case(when(is_stopped, of_message.if_it_arrives & CONN_002))
                    .narrower(of_send | of_consumer)
                    .narrower(premises | namesakes(state, store))
                    .selecting(
                        state.filter_of(consumer).filter(|_| deviation.symptom == SelectorWithheld),
                        message,
                    )
                    .also(of_copy.also)
            }
            AcknowledgedRepeated => {
                // With no mark and no close or recovery, nothing suggests a redelivery.
                let is_second_copy = !scene.delivery()?.redelivered && !it.prefetch_undone;
                let cause = if is_second_copy { exactly_once } else { of_copy.acknowledged_by };
                let blame = Blame::default().also(cause | when(it.is_shared(), SHARED_003));
                match (of_copy.interrupted_once_acknowledged, of_copy.ever_interrupted) {
                    (true, _) => blame.also(once_only(message)),
                    (_, true) => blame.narrower(once_only(message)),
                    _ => blame.narrower(cause),
                }
            }
            HeldRepeated => {
                let held = state.receipt_of((store, id))?;
                Blame::case(premises & OF_A_RECEIPT).also(
                    when(held.consumer == consumer, exactly_once)
                        | when(held.branch.is_some(), XA_004),
                )
            }
            RedeliveredUnmarked if of_copy.interrupted => Blame::case(FAULT_004),
            RedeliveredUnmarked => Blame::case(premises & (SESS_013 | CTX_013 | XA_004)),
            UncommittedDelivered => Blame::case(
                when(message.session == state[consumer].session, TX_010)
                    | when(of(&self.sessions, message.session).ended_a_transaction, TX_001)
                    | self.transaction_premises(state, message.session),
            ),
            WithdrawnDelivered => Blame::case(of_message.premises).also(of_message.also),
            OlderThanSubscription => Blame::case(of(&self.stores, store).premises)
                .narrower(when(message.delivery_time().is_some(), DELAY_003)),
            Misrouted => {
                let (origin, of_store) =
                    (Rules::from_iter(it.origin) - TOPIC_003, of(&self.stores, store));
                let is_older = message.place_in_line() < Some(of_store.released_before);
                let is_temporary = message.destination.is_some_and(Destination::is_temporary);
                Blame::case(when(is_older, origin)).narrower(
                    (origin & (DUR_007 | SHARED_007))
                        | when(is_temporary, TEMP_001)
                        | namesakes(state, store),
                )
            }
            LocalDelivered => {
                let is_own =
                    state.root_of(message.session.into()) == state.root_of(consumer.into());
                Blame::default().also(when(deviation.rule == DUR_009 && is_own, DUR_014))
            }
            SelectorLetThrough => Blame::default().selecting(state.filter_of(consumer), message),
            Reordered => {
                let Allowed::Before(_, later) = deviation.allowed else { return None };
                let overtaking = copy?.overtaken.iter().find(|it| it.by == later)?;
                Blame::case(
                    self.committed_together(id, later)
                        | when(!overtaking.passed_over, ORDER_009)
                        | when(state[overtaking.at].filter.is_some(), QUEUE_004)
                        | when(message.asynchronous || state[later].asynchronous, ASYNC_005),
                )
            }
            HeaderChanged(_) if deviation.rule == MSG_002 => {
                Blame::case(of_content & (ACK_015 | MSG_012 | MSG_014))
            }
            HeaderChanged(_)
            | HeaderFilledIn(_)
            | PropertyChanged
            | PropertyDropped
            | HeaderAmongProperties
            | BodyChanged(_)
            | BodyKindChanged
            | NullBecameValue
                if scene.delivery().is_some() =>
            {
                Blame::case(of_content)
            }
            _ => return None,
        })
    }

    fn of_a_call(&self, scene: &Scene, deviation: &Deviation) -> Blame {
        let (state, message) = (scene.state, deviation.message.map(|id| &scene.state[id]));
        let called_back = when(message.is_some_and(|it| state.is_simplified(it.session)), CTX_010);
        match (&deviation.symptom, scene.call, self.step.closure) {
            (NotReturned { .. }, Call::Await { .. }, _) => Blame::default()
                .also(state.task_due().map(|it| of(&self.tasks, it).waited_by).unwrap_or_default()),
            (NotReturned { .. } | Missing(_) | MissingCall { .. } | DeliveredLate, ..) => {
                Blame::default()
            }
            (_, Call::Acknowledge { .. }, Some(_)) => Blame::case(acknowledging_context(scene)),
            (_, _, Some(closure)) => {
                Blame::default().also(when(scene.thrown().is_none(), cascade(scene, closure)))
            }
            (_, &(Call::Read { consumer } | Call::Overwrite { consumer }), _)
                if state.may_be_closed(state[consumer].session) =>
            {
                Blame::case(CONN_014)
            }
            (Threw { .. }, ..) => Blame::case(
                when(state.concerns_orphan(scene.call, deviation), SESS_013)
                    | self.of_a_refusal(scene, deviation),
            ),
            (StoppedDelivered, ..) => {
                Blame::case(deviation.consumer.map_or(Rules::empty(), |id| {
                    context_stopped(state, id)
                        | when(
                            of(&self.connections, state.root_of(id.into())).switched_again,
                            CONN_003,
                        )
                }))
            }
            (ClientIdHeld, &Call::SetClientId { client_id, .. }, _) => Blame::case(when(
                state.id_freed_by(client_id).is_some_and(|it| state.is_simplified(it.of)),
                CTX_005,
            )),
            (SubscriptionHeld, ..) => {
                let last_user = scene.subscription().and_then(|(_, store)| state[store?].last_user);
                Blame::case(when(last_user.is_some_and(|it| state.is_simplified(it)), CTX_005))
            }
            (SelectorRefused, call, _) => {
                let selector =
                    call.selector().and_then(|it| state.parse_filter(it)?.ok()?.selector);
                Blame::case(selector.map(|it| it.syntax_rules()).unwrap_or_default())
            }
            (SelectorLetThrough | NotBrowsed, &Call::Browse { browser }, _) => message
                .map_or(Blame::default(), |it| {
                    Blame::default().selecting(state[browser].filter.as_ref(), it)
                }),
            (WrongSettings, &Call::GetSettings { producer }, _) => {
                // An argument of one send must not stick.
                let mut sent = state.messages.values().filter(|it| it.producer == producer);
                Blame::case(when(sent.any(|it| it.settings() != state[producer].settings), MSG_004))
                    .narrower(among_producers(scene, producer))
            }
            (HeaderWrong(_), Call::Await { .. }, _) if scene.delivery().is_none() => {
                Blame::case(ASYNC_010)
            }
            (HeaderWrong(_), ..) => Blame::default().also(MSG_001),
            (CallbackOnSendingThread | NoCallback, ..) => Blame::case(called_back),
            (PreparedNotListed, ..) => Blame::case(when(
                matches!(deviation.allowed, Allowed::BranchListed(id) if state.is_left_to_manager(state[id].session)),
                XA_005,
            )),
            (_, &Call::Access { draft, .. }, _) => {
                Blame::case(when(state.may_be_closed(state[draft].session), CONN_014))
            }
            (_, &Call::Unsubscribe { session, name }, _) => {
                Blame::case(apart(state, state.key(session, name), false, true) & SHARED_009)
            }
            _ => Blame::default(),
        }
    }

    /// Of a call that had to return.
    fn of_a_refusal(&self, scene: &Scene, deviation: &Deviation) -> Rules {
        let state = scene.state;
        match (scene.call, scene.subscription()) {
            (Call::Acknowledge { .. }, _) => acknowledging_context(scene),
            // With nothing broken, a commit that fails has rolled back.
            (Call::Commit { .. }, _) => when(deviation.rule == TX_003, TX_009),
            (&Call::SetListener { consumer, .. }, _) => {
                when(state[state[consumer].session].dedicated, CTX_014)
            }
            (&Call::Delete { destination }, _) => {
                when(state.is_closed(state[destination].session), TEMP_002)
            }
            (Call::Send(sending), _) => {
                self.messages[sending.message].supplied
                    | when(
                        sending.callback.is_some() && state.is_simplified(sending.producer),
                        CTX_010,
                    )
            }
            (_, Some((_, Some(store)))) => {
                when(state[store].failure == Some(Failure::Crash), FAULT_003)
                    | when(!state.is_active(store), namesakes(state, store))
            }
            (call, Some((key, None))) => {
                let shared = matches!(call, Call::CreateShared { .. });
                let durable = !matches!(call, Call::CreateShared { durable: false, .. });
                let has_ended = state
                    .consumers
                    .values()
                    .any(|it| it.store.is_non_durable() && it.shared == Some(key));
                apart(state, key, shared, durable)
                    | when(durable && state.unsubscribed.contains_key(&key), DUR_010)
                    | when(!durable && has_ended, SHARED_004)
                    | when(
                        key.0.is_none()
                            && scene.thrown() == Some(ExceptionClass::IllegalStateException),
                        SHARED_001,
                    )
            }
            _ => Rules::empty(),
        }
    }
}

/// A context throws the unchecked twin of each exception, and outlives the others on its connection.
fn on_a_context(scene: &Scene, deviation: &Deviation, blame: Blame, id: ConnectionId) -> Blame {
    let state = scene.state;
    let has_outlived = !state.is_closed(id) && state.sessions_of(id).any(|it| state.is_closed(it));
    let is_refused =
        matches!(deviation.symptom, Threw { .. }) && state.closure_met_by(scene.call).is_none();
    let wants_twin = matches!(&deviation.allowed, Allowed::Exceptions(classes) if classes.iter().all(|it| it.is_jms()));
    blame
        .also(when(has_outlived, CTX_005))
        .narrower(when(has_outlived && is_refused, CTX_005))
        .narrower(when(wants_twin && context_threw(scene), CTX_001))
}
