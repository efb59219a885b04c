//! The earlier steps that make an outcome wrong.

use super::Reason;
use super::log::{Fact, Log};
use crate::spec::state::*;
use crate::spec::{Allowed, Deviation, Scene, Symptom::*};
use crate::vocabulary::*;
use jms_specs::Rule::*;
use std::fmt::Display;

type Reasons = Vec<Option<Reason>>;

const STILL_OPEN: &str = "created, and nothing closed,";

impl Log {
    pub(super) fn reasons(&self, scene: &Scene, deviation: &Deviation) -> Vec<Reason> {
        let reasons = (self.of_a_thread(scene, deviation))
            .or_else(|| self.of_a_message(scene, deviation))
            .or_else(|| Some(vec![self.of_a_call(scene, deviation)]));
        let mut reasons: Vec<_> = reasons.into_iter().flatten().flatten().collect();
        reasons.sort_by_key(|reason| reason.step);
        reasons.dedup();
        reasons
    }

    fn step_of(&self, fact: Fact) -> Option<usize> {
        self.entry(fact).map(|(step, _)| step)
    }

    fn cite(&self, fact: Fact, subject: impl Display) -> Option<Reason> {
        self.cite_as(fact, self.entry(fact)?.1, subject)
    }

    fn cite_as(&self, fact: Fact, did: &str, subject: impl Display) -> Option<Reason> {
        Some(Reason { step: self.step_of(fact)?, did: format!("{did} {subject}") })
    }

    fn cite_close(&self, closure: Option<Closure>) -> Option<Reason> {
        closure.and_then(|it| self.cite(Fact::Closed(it.of), it.of))
    }

    fn cite_holder(&self, state: &State, session: SessionId) -> Option<Reason> {
        self.cite(Fact::Held(session), state[session].holding?.of)
    }

    fn of_a_thread(&self, scene: &Scene, deviation: &Deviation) -> Option<Reasons> {
        let state = scene.state;
        let sent = deviation.message.and_then(|id| self.cite(Fact::Sent(id), id));
        Some(match (&deviation.symptom, scene.event()) {
            (NotReturned { .. }, _) if matches!(scene.call, Call::Await { .. }) => {
                vec![state.task_due().and_then(|id| self.cite(Fact::Began(id), id))]
            }
            (ListenerNotAwaited { .. }, Some(&Event::Returned { task, .. })) => {
                let holder = state.held_up_by(&state[task]).next()?;
                vec![self.cite_holder(state, holder), self.cite(Fact::Began(task), task)]
            }
            (CallbackNotAwaited { .. }, Some(&Event::Returned { task, .. })) => {
                let holder = state.calling_back(state[task].scope()?);
                vec![
                    holder.and_then(|it| self.cite_holder(state, it)).or(sent),
                    self.cite(Fact::Began(task), task),
                ]
            }
            (ClosedListenerEntered, _) => vec![self.cite_close(state[deviation.consumer?].closed)],
            (ListenersOverlapped, _) => {
                vec![self.cite_holder(state, state[deviation.consumer?].session)]
            }
            (RemovedListenerEntered, _) => vec![],
            (_, Some(&Event::Notified { connection, .. })) => {
                vec![self.cite_as(Fact::Broken(connection), "broke", connection)]
            }
            (NoNotice, _) => {
                let connection = state.root_of(scene.call.subject()?);
                vec![self.cite_as(Fact::Broken(connection), "cut", connection)]
            }
            (DeliveryTimeZero, _) => vec![],
            (NoCallback, _) | (_, Some(Event::Completed { .. })) => vec![sent],
            _ => return None,
        })
    }

    fn of_a_message(&self, scene: &Scene, deviation: &Deviation) -> Option<Reasons> {
        let (state, id) = (scene.state, deviation.message?);
        let store = match *scene.call {
            Call::Browse { browser } => Some(state[browser].store),
            _ => scene.copy_in(deviation).map(|(store, _)| store),
        };
        let cite = |fact: fn(CopyId) -> Fact, id| self.cite(fact((store?, id)), id);
        let sent = |id| self.cite(Fact::Sent(id), id);
        let sent_as = |did| self.cite_as(Fact::Sent(id), did, id);
        let failure_after = |fact: Fact| {
            let failure = self.cite(Fact::Interrupted(store?), id)?;
            (self.step_of(fact)? < failure.step).then_some(failure)
        };
        let subscribed = || self.cite(Fact::Subscribed(store?), id);
        Some(match (&deviation.symptom, &deviation.allowed) {
            (CommittedAnothersReceipt, _) => vec![cite(Fact::Delivered, id)],
            (
                NotDelivered | NotRedelivered | SelectorWithheld | DeliveredLate | CommitVanished,
                _,
            )
            | (NotBrowsed | RecoveredElsewhere, _) => vec![cite(Fact::Due, id)],
            (AcknowledgedRepeated | GivenToNamesakes, _) => {
                let repeat = store.and_then(|it| self.cite(Fact::Repeated(it), id));
                vec![cite(Fact::Acknowledged, id), failure_after(Fact::Sent(id)), repeat]
            }
            (BrowsedAcknowledged, _) => vec![cite(Fact::Acknowledged, id)],
            (HeldRepeated, _) => {
                vec![self.cite_as(
                    Fact::Delivered((store?, id)),
                    "delivered, and nothing has recovered,",
                    id,
                )]
            }
            (LazyRepeated | CountNotRaised | ChangedInHand, _) => vec![cite(Fact::Delivered, id)],
            (RedeliveredUnmarked, _) => {
                let lazy = state.find_copy((store?, id))?.rule == ACK_004;
                let undone = failure_after(Fact::Delivered((store?, id)))
                    .or(cite(Fact::Due, id).filter(|_| !lazy));
                vec![cite(Fact::Delivered, id), undone]
            }
            (UncommittedDelivered | BrowsedUncommitted, _) => {
                vec![sent_as("sent, and nothing committed,")]
            }
            (WithdrawnDelivered | BrowsedWithdrawn, _) => vec![self.cite(Fact::Discarded(id), id)],
            (Misrouted, _) => {
                let is_named = state[store?].origin != Some(TOPIC_003);
                let newer = subscribed()
                    .filter(|it| is_named && Some(it.step) > self.step_of(Fact::Sent(id)));
                vec![newer.or(sent_as("sent to another destination"))]
            }
            (OlderThanSubscription, _) => vec![sent(id), subscribed()],
            (LocalDelivered, _) => vec![sent_as("sent, from the subscriber's own side,")],
            (_, &Allowed::Before(first, second)) => {
                let delivered =
                    cite(Fact::FirstDelivered, second).filter(|_| deviation.consumer.is_some());
                vec![sent(first), sent(second), delivered]
            }
            (PriorityIgnored, &Allowed::First(other)) => vec![sent(other)],
            (FreshBeforeRecovered, &Allowed::First(other)) => vec![cite(Fact::Due, other)],
            (FirstDeliveryMarked | CountAbsent | MarkedCountLow | FirstCountWrong, _)
            | (BrowsedUnsent | BrowsedTwice, _) => vec![],
            (
                StoppedDelivered
                | ClosedDelivered
                | NotReturned { .. }
                | Missing(_)
                | MissingCall { .. },
                _,
            ) => return None,
            _ if matches!(scene.call, Call::Send(_) | Call::Access { .. }) => return None,
            _ => vec![sent(id)],
        })
    }

    fn of_a_call(&self, scene: &Scene, deviation: &Deviation) -> Option<Reason> {
        let (state, call) = (scene.state, scene.call);
        let created = |object: Object, did| self.cite_as(Fact::Created(object), did, object);
        let subscription = scene.subscription().and_then(|(_, store)| store);
        let destination = match deviation.message {
            Some(id) => state[id].destination,
            None => call.destinations().next(),
        };
        match (&deviation.symptom, deviation.rule, call) {
            (NotReturned { .. } | Missing(_) | MissingCall { .. }, ..) => None,
            (_, ASYNC_009, _) => state.holders().find_map(|(it, of)| {
                self.cite_holder(state, it)
                    .filter(|_| call.subject().is_some_and(|it| state.encloses(it, of)))
            }),
            _ if state.closure_met_by(call).is_some() => {
                self.cite_close(state.closure_met_by(call))
            }
            (StoppedDelivered, ..) => {
                let connection = state.root_of(deviation.consumer?.into());
                self.cite(Fact::Switched(connection), connection)
            }
            (WrongMode | EmptySelectorNotNull, ..) => created(call.subject()?, "created"),
            (ClientIdHeld, _, &Call::SetClientId { client_id, .. }) => {
                self.cite_close(state.id_freed_by(client_id))
            }
            (SubscriptionHeld, ..) => {
                self.cite_close(state.freed_by(subscription?, state.session_of(call.subject()?)?))
            }
            (_, DUR_006 | SHARED_002 | SHARED_005, _) => {
                created(state.readers(subscription?).next()?.into(), STILL_OPEN)
            }
            (_, SHARED_008, _) => {
                self.cite_as(Fact::Subscribed(subscription?), "made", "the subscription")
            }
            (TemporaryNameReused, ..) => {
                let is_twin = |&it: &Destination| {
                    state[it].name.clone().map(Outcome::Value).as_ref() == Some(scene.outcome)
                };
                state
                    .temporaries_like(destination?)
                    .find(is_twin)
                    .and_then(|it| self.cite(Fact::Made(it), it))
            }
            (_, TEMP_003, _) => self.cite(Fact::Made(destination?), destination?),
            (_, TEMP_005, _) => {
                let owner = state.owner_of(destination?)?.into();
                self.cite_as(Fact::Closed(owner), "closed the connection that owned", destination?)
            }
            (_, TEMP_006, _) => created(
                state.stores_on(destination?).find_map(|it| state.readers(it).next())?.into(),
                STILL_OPEN,
            ),
            (_, TEMP_007, _) => self.cite(Fact::Deleted(destination?), destination?),
            (.., &Call::Access { draft, .. }) => self.cite(Fact::Drafted(draft), draft),
            (.., &Call::Xa { branch, .. }) => self.cite(Fact::Advanced(branch), branch),
            _ => match deviation.allowed {
                Allowed::BranchListed(id) | Allowed::BranchNotListed(id) => {
                    self.cite(Fact::Advanced(id), id)
                }
                _ => None,
            },
        }
    }
}
