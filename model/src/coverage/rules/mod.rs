//! An observer of the [specification](crate::spec) that says which rules were put to the test.
//!
//! Many rules are special cases of another. SESS-013 says that closing a consumer loses nothing,
//! which the relation enforces simply by still expecting the message. So this observer notes each
//! such *premise* as it arises, on the message, consumer or store concerned. When the step that
//! decides it comes, the rule counts as exercised, or is [named in the breach](Coverage::blame).

mod blame;
mod calls;
mod copies;
mod silence;
mod subscriptions;
mod support;

pub(crate) use support::rules_about;

use crate::spec::state::*;
use crate::spec::{Effect, Observer, Scene, when};
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
use jms_specs::Rules;
use litemap::LiteMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Coverage {
    step: StepCoverage,
    connections: LiteMap<ConnectionId, OfConnection>,
    sessions: LiteMap<SessionId, OfSession>,
    consumers: LiteMap<ConsumerId, OfConsumer>,
    stores: LiteMap<StoreId, OfStore>,
    messages: Ledger<OfMessage>,
    tasks: LiteMap<TaskId, OfTask>,
    /// Those that an `await` will show to be kept if no event comes.
    if_no_event: Rules,
    transactions_ended: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StepCoverage {
    /// The rules that the step put to the test and found kept.
    pub exercised: Rules,
    /// The feature that its call needs, and the call's label, if it succeeded.
    pub offered: Option<(super::Feature, &'static str)>,
    /// The premises of the transaction that it ends.
    ending: Rules,
    /// The close that its call met.
    closure: Option<Closure>,
    /// Its call is a listener's, while a stop or close waits.
    awaited: bool,
    /// It deleted a subscription in which a message was due.
    dropped_backlog: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct OfConnection {
    switched_at: u64,
    /// A redundant start or stop came after that.
    switched_again: bool,
}

#[derive(Clone, Debug, Default)]
struct OfSession {
    /// What has happened in the open transaction that must not affect it.
    premises: Rules,
    ended_a_transaction: bool,
    /// What it has acknowledged. A close or recovery is what would bring those messages back.
    acknowledged: Vec<(StoreId, Rules)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct OfConsumer {
    /// Those that its next delivery decides.
    premises: Rules,
    /// How many messages had been sent at its last delivery.
    sent_by_then: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct OfStore {
    /// Rules that forbid some delivery from here, and that a long enough silence will exercise.
    if_silent: Rules,
    since: u64,
    /// For a subscription, the premises of its being empty at first, and how many messages had
    /// been released by then.
    premises: Rules,
    released_before: u32,
}

#[derive(Clone, Debug, Default)]
struct OfMessage {
    copies: Vec<(StoreId, OfCopy)>,
    if_it_arrives: Rules,
    /// The rules behind the way in which its content was supplied.
    supplied: Rules,
    /// Which commit released it.
    transaction: Option<u32>,
    /// Once it is discarded, the other rules that forbid it, and the premises of that.
    also: Rules,
    premises: Rules,
}

#[derive(Clone, Copy, Debug, Default)]
struct OfCopy {
    /// The other rules that say what its own does.
    also: Rules,
    /// What has happened since its last delivery that must not cost or repeat it.
    premises: Rules,
    /// Rules by which it was rightly withheld or let in, which count once it turns up.
    if_it_arrives: Rules,
    acknowledged_by: Rules,
    /// A failure came since its last delivery, or ever, or after it was acknowledged.
    interrupted: bool,
    ever_interrupted: bool,
    interrupted_once_acknowledged: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct OfTask {
    /// The rules by which it has had to wait, and those of them that it was seen to keep.
    waited_by: Rules,
    seen_waiting: Rules,
}

/// What the table has for the key, which at first is nothing.
fn of<K: Ord, V: Clone + Default>(table: &LiteMap<K, V>, key: K) -> V {
    table.get(&key).cloned().unwrap_or_default()
}

impl Coverage {
    pub fn end_step(&mut self) -> StepCoverage {
        std::mem::take(&mut self.step)
    }

    fn exercise(&mut self, rules: impl Into<Rules>) {
        self.step.exercised |= rules.into();
    }

    fn kept(&mut self, rules: Rules) {
        self.exercise(rules);
        if rules.contains(CONN_018) {
            self.exercise(CONN_019);
        }
        if rules.contains(TEMP_005) || rules.contains(TEMP_007) {
            self.exercise(SESS_015);
        }
    }

    fn copy(&mut self, (store, id): CopyId) -> &mut OfCopy {
        let copies = &mut self.messages[id].copies;
        let place = copies.iter().position(|(its, _)| *its == store).unwrap_or_else(|| {
            copies.reserve_exact(1);
            copies.push((store, OfCopy::default()));
            copies.len() - 1
        });
        &mut copies[place].1
    }

    fn of_copy(&self, (store, id): CopyId) -> OfCopy {
        self.messages[id]
            .copies
            .iter()
            .find(|(its, _)| *its == store)
            .map(|it| it.1)
            .unwrap_or_default()
    }

    fn session(&mut self, id: SessionId) -> &mut OfSession {
        self.sessions.entry(id).or_default()
    }

    fn consumer(&mut self, id: ConsumerId) -> &mut OfConsumer {
        self.consumers.entry(id).or_default()
    }
}

impl Observer for Coverage {
    fn observe(&mut self, scene: &Scene, effect: Effect) {
        let state = scene.state;
        match effect {
            Effect::Judging => self.judging(scene),
            Effect::Judged => self.judged(scene),
            Effect::Returning(rule) => self.returning(scene, rule),
            Effect::Kept(rules) => self.kept(rules),
            Effect::Created(Object::Connection(id)) => {
                self.connections
                    .insert(id, OfConnection { switched_at: state.now, switched_again: false });
            }
            Effect::Created(Object::Consumer(id)) => self.attached(scene, id),
            Effect::Switching(id, next) => self.switching(scene, id, next),
            Effect::Closing(object) => self.closing(state, object),
            Effect::ConsumerClosed(id)
                if state[id].shared.is_some() && state.is_active(state[id].store) =>
            {
                self.must_survive(state, state[id].store, SHARED_004.into());
            }
            Effect::Subscribed(id) => self.subscribed(scene, id),
            Effect::Resumed(id) => {
                let also =
                    if state[id].is_shared() { SHARED_006.into() } else { DUR_003 | DUR_005 };
                state[id].waiting.iter().for_each(|it| self.copy((id, it.message)).also |= also);
            }
            Effect::Unsubscribing(id) => {
                self.step.dropped_backlog = state[id].waiting.iter().any(MessageCopy::is_due)
            }
            Effect::TransactionEnding(id) => self.transaction_ending(scene, id),
            Effect::Recovered(id) => {
                for (store, rules) in std::mem::take(&mut self.session(id).acknowledged) {
                    self.forbid(store, rules, state.now);
                }
            }
            Effect::Interrupted(id, by) => self.interrupted(state, id, by.is_none()),
            Effect::Sent(id) => self.sent(scene, id),
            Effect::Reused(id) => {
                self.messages[id].supplied |= when(state[id].detail.is_some(), MSG_012)
            }
            Effect::Confirmed(id) if matches!(scene.event(), Some(Event::Completed { .. })) => {
                self.messages[id].if_it_arrives |= ASYNC_001;
                for store in state[id].destination.into_iter().flat_map(|it| state.stores_on(it)) {
                    self.copy((store, id)).premises |= ASYNC_001;
                }
            }
            Effect::Discarded(id, rule) => self.discarded(state, id, rule),
            Effect::Entered(copy, rule) => self.entered(state, copy, rule),
            Effect::Excluded(copy, rule) => self.excluded(state, copy, rule),
            Effect::Delivering(consumer, place) => self.delivering(scene, consumer, place),
            Effect::ArrivedIntact(id) => self.exercise(self.messages[id].supplied),
            Effect::Altered(consumer, id) if state.has_in_hand(consumer) => {
                self.copy((state[consumer].store, id)).if_it_arrives |= ACK_015;
            }
            Effect::Acknowledging(copy, store, by, rule) => {
                self.acknowledging(scene, copy, store, by, rule)
            }
            Effect::GivenBack(copy, rule) => self.given_back(scene, copy, rule),
            Effect::Shadowed(copy, _) if state.receipt_of(copy).is_none() => {
                let copy = self.copy(copy);
                (copy.premises, copy.also) = Default::default();
            }
            Effect::Withheld(id) => self.withheld(scene, id),
            Effect::Began(id) => _ = self.tasks.remove(&id),
            Effect::Leaving(id) => {
                self.tasks_wait(state, false);
                if let Call::Return { throws: true, .. } = scene.call {
                    self.throwing(state, id);
                }
            }
            Effect::CallingWhileAwaited => self.step.awaited = true,
            Effect::NothingHappening => self.nothing_happening(state),
            Effect::TaskEnded(id) => {
                self.exercise(when(!scene.verdict.ends_trace, of(&self.tasks, id).seen_waiting))
            }
            _ => {}
        }
    }
}
