//! A receive that times out. JMS bounds no latency (L-04), so one proves a loss only when a message
//! is owed to that very consumer and the declared deadline has passed.

use super::provenance::when;
use super::state::Awaited;
use super::store::{Presence, StoreId};
use super::{Breach, Context, Severity, State, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

/// A timer may fire this many milliseconds early: it is the coarsest clock tick in common use.
const TIMER_TICK: u64 = 16;

/// What a consumer may get next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// A message is due to this consumer and no other.
    Owed,
    /// One may come, but a rival could hold it or it could be gone.
    Possible,
    /// None may come.
    Forbidden,
}

impl State {
    pub fn expectation(&self, context: &Context, id: ConsumerId) -> Expectation {
        let consumer = &self[id];
        if consumer.closed.is_some() || !self.connection_of(consumer.session).started {
            return Expectation::Forbidden;
        }
        let store = &self[consumer.store];
        let may_pause =
            self[consumer.session].unsettled.len() >= context.assumptions.unacknowledged_limit;
        if store.waiting.is_empty() {
            Expectation::Forbidden
        } else if may_pause || self.contested || self.has_rival(id) || store.most_due().is_none() {
            Expectation::Possible
        } else {
            Expectation::Owed
        }
    }

    /// The time at which this open consumer's silence will have outlasted the redelivery delay,
    /// if there is anything for such a silence to show.
    pub fn silence_counts_at(&self, context: &Context, id: ConsumerId) -> Option<u64> {
        let consumer = &self[id];
        let (connection, past) = (self.connection_of(consumer.session), &self[consumer.store].past);
        let listening = connection.started && !self.has_rival(id);
        let since = past.on_trial_since.max(consumer.created.time).max(connection.switched.at.time);
        let delay = context.assumptions.redelivery_delay.as_millis() as u64;
        (listening && !past.on_trial.is_empty()).then(|| since.saturating_add(delay))
    }
}

impl Turn<'_> {
    pub(super) fn time_out(&mut self, id: ConsumerId, wait: u64) {
        let (session, store) = (self.state[id].session, self.state[id].store);
        let connection = self.state.connection_of(session).clone();
        let timer_rules = SESS_010 | when(!connection.started, CONN_005);
        if self.took.saturating_add(TIMER_TICK) < wait {
            let rule = if connection.started { SESS_010 } else { CONN_005 };
            let shape = "a receive gave null before its timeout";
            let breach = Breach::new(rule, shape, format!("null after {wait} ms"));
            return self.report(breach.also(timer_rules));
        }
        self.exercise(when(wait > TIMER_TICK, timer_rules));

        if !connection.started {
            self.withheld(store, if *connection.ever_started { CONN_004 } else { CONN_001 }.into());
        } else if self.state.expectation(self.context, id) == Expectation::Owed {
            self.overdue(id, wait);
        } else if !self.step.stalled {
            self.withheld_by_sessions(id);
            let counts_at = self.state.silence_counts_at(self.context, id);
            if counts_at.is_some_and(|time| time <= self.now().time) {
                let shown = std::mem::take(&mut self.state[store].past.on_trial);
                self.exercise(shown);
            }
        }
    }

    /// A waiting message was rightly not delivered. That counts once it turns up.
    pub(super) fn withheld(&mut self, store: StoreId, rules: Rules) {
        let waiting = self.state.stores.get_mut(&store).map(|store| &mut store.waiting);
        if let Some(copy) = waiting.into_iter().flatten().find(|it| it.presence > Presence::Maybe) {
            copy.story.on_trial |= rules;
        }
    }

    /// Likewise for what sessions hold: uncommitted sends, and other consumers' receipts.
    fn withheld_by_sessions(&mut self, id: ConsumerId) {
        let (own, store) = (self.state[id].session, self.state[id].store);
        let destination = Some(self.state[store].destination);
        let State { sessions, messages, .. } = &mut *self.state;
        for (&holder, session) in sessions.iter_mut() {
            let mut sends = session.uncommitted.iter().map(|send| send.message);
            if let Some(send) = sends.find(|send| messages[send].destination == destination) {
                *messages[&send].on_trial |= TX_002 | when(holder == own, TX_010);
            }
            let rules = when(matches!(store, StoreId::Queue(_)), QUEUE_001)
                | when(session.mode == SessionMode::Transacted, TX_007);
            let mut receipts = session.unsettled.iter_mut();
            if let Some(held) = receipts.find(|it| it.store == store && it.consumer != id) {
                held.copy.story.on_trial |= rules;
            }
        }
    }

    fn overdue(&mut self, id: ConsumerId, wait: u64) {
        let assumptions = &self.context.assumptions;
        let store = self.state[id].store;
        let Some(copy) = self.state[store].most_due() else { return };
        if u128::from(wait)
            < assumptions.delivery_deadline.min(assumptions.loss_deadline).as_millis()
        {
            return;
        }
        let (message, promise) = (copy.message, copy.story.promise);
        let mode = if self.state[message].persistent { "PERSISTENT" } else { "NON_PERSISTENT" };
        let again = if copy.seen { "came back" } else { "arrived" };
        let shape = format!("a {mode} message never {again}");
        let severity =
            if copy.presence == Presence::Owed { Severity::Violation } else { Severity::Warning };
        // Most senders are never started, so only one that was stopped is a suspect.
        let sender = self.state.connection_of(self.state[message].session);
        let stopped = *sender.ever_started && !sender.started && sender.closed.is_none();
        let held_back = stopped && sender.switched.at.step < self.state[message].sent.at.step;
        let mut breach = Breach::new(promise.rule, shape, self.receivable_first(message))
            .at_most(severity)
            .showing("loss")
            .amid(when(held_back, CONN_002))
            .also(promise.also)
            .amid(promise.circumstances | *self.state[id].on_trial | self.namesakes(store))
            .because(promise.event, message)
            .assuming("loss_deadline")
            .assuming("keeps_messages");
        if copy.undone > 0 {
            breach = breach.assuming("redelivery_limit");
        }
        if !copy.seen && !matches!(store, StoreId::Queue(_)) {
            breach = breach.assuming("prompt_subscriptions");
        }

        let awaited = Awaited::Message(store, message);
        if u128::from(wait) < assumptions.loss_deadline.as_millis() || self.step.stalled {
            return self.raise_suspicion(awaited, breach);
        }
        self.state
            .suspicions
            .retain(|(it, _)| !matches!(it, Awaited::Message(s, _) if *s == store));
        for copy in &mut self.state[store].waiting {
            copy.presence = Presence::Maybe;
        }
        self.ruling.ends_trace |= severity == Severity::Violation;
        self.report(breach);
    }

    fn receivable_first(&self, message: MessageId) -> String {
        let deadline = self.context.assumptions.loss_deadline;
        format!("{message} within {}", humantime_serde::re::humantime::format_duration(deadline))
    }
}
