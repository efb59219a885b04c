//! A receive that times out. JMS bounds no latency (L-04), so one proves a loss only when a message
//! is owed to that very consumer and the declared deadline has passed.

use super::provenance::{Ground, when};
use super::stall::Missed;
use super::state::{Awaited, Consumer};
use super::store::{MessageCopy, Presence, StoreId};
use super::{Allowed, Breach, Context, Severity, State, Symptom, Turn, millis};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;
use std::time::Duration;

/// A timer may fire this many milliseconds early: it is the coarsest clock tick in common use.
pub const TIMER_TICK: u64 = 16;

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
        self.expectation_at(context, id, self.now.time)
    }

    pub(super) fn expectation_at(
        &self,
        context: &Context,
        id: ConsumerId,
        time: u64,
    ) -> Expectation {
        let consumer = &self[id];
        if consumer.closed.is_some() || !self.connection_of(consumer.session).started {
            return Expectation::Forbidden;
        }
        let mut waiting = self[consumer.store].waiting.iter();
        let rejects = |copy: &MessageCopy| {
            self.selection(id, copy.message).is_some_and(|it| it.matches == Some(false))
        };
        if waiting.all(rejects) {
            Expectation::Forbidden
        } else if self.due_to(context, id, time).is_some() {
            Expectation::Owed
        } else {
            Expectation::Possible
        }
    }

    /// Of the copies that only this consumer can get, the one whose absence would be most serious.
    fn due_to(&self, context: &Context, id: ConsumerId, time: u64) -> Option<&MessageCopy> {
        let (consumer, assumptions) = (&self[id], &context.assumptions);
        let may_pause = self[consumer.session].unsettled.len() >= assumptions.unacknowledged_limit;
        let rivals: Vec<_> = self.rivals(id).collect();
        let unsure = may_pause || self.contested || self.is_close_unfinished();
        if unsure || rivals.iter().any(|&rival| self[rival].filter.is_none()) {
            return None;
        }
        let selective = consumer.filter.is_some() || !rivals.is_empty();
        let depth = if selective { assumptions.selector_depth } else { usize::MAX };
        let waiting = || self[consumer.store].waiting.iter().take(depth);
        // A group may be pinned to a consumer that does not want all of it (L-07).
        if selective && waiting().any(|copy| self[copy.message].is_grouped()) {
            return None;
        }
        let selects = |consumer, copy: &MessageCopy| {
            self.selection(consumer, copy.message).map_or(Some(true), |it| it.matches)
        };
        let own = |copy: &&MessageCopy| {
            self[copy.message].is_ripe(context, time)
                && selects(id, copy) == Some(true)
                && rivals.iter().all(|&rival| selects(rival, copy) == Some(false))
        };
        let first = |presence| waiting().filter(|copy| copy.presence == presence).find(own);
        first(Presence::Owed)
            .or_else(|| first(Presence::Expected))
            .or_else(|| waiting().filter(|copy| self.is_last_hope(consumer.store, copy)).find(own))
    }

    /// The time at which this open consumer's silence will have outlasted the redelivery delay,
    /// if there is anything for such a silence to show.
    pub fn silence_counts_at(&self, context: &Context, id: ConsumerId) -> Option<u64> {
        let consumer = &self[id];
        let (connection, past) = (self.connection_of(consumer.session), &self[consumer.store].past);
        let listening = connection.started && !self.has_rival(id);
        let since = past.on_trial_since.max(consumer.created.time).max(connection.switched.at.time);
        let delay = millis(context.assumptions.redelivery_delay);
        (listening && !past.on_trial.is_empty()).then(|| since.saturating_add(delay))
    }
}

impl Turn<'_> {
    pub(super) fn time_out(&mut self, id: ConsumerId, wait: u64) {
        if self.timed_out_in_full(id, wait, self.now().time) {
            self.stay_silent(id, wait);
        }
    }

    /// Whether a receive that gave null at this time had waited as long as it was asked to.
    pub(super) fn timed_out_in_full(&mut self, id: ConsumerId, wait: u64, ended: u64) -> bool {
        let started = self.state.connection_of(self.state[id].session).started;
        let timer_rules = SESS_010 | when(!started, CONN_005);
        if ended.saturating_sub(self.began).saturating_add(TIMER_TICK) < wait {
            let rule = if started { SESS_010 } else { CONN_005 };
            let symptom = Symptom::NullTooSoon;
            self.report(Breach::new(rule, symptom, Allowed::NullAfter(wait)).also(timer_rules));
            return false;
        }
        self.exercise(when(wait > TIMER_TICK, timer_rules));
        true
    }

    /// The consumer got nothing during this call, which waited so long.
    pub(super) fn stay_silent(&mut self, id: ConsumerId, wait: u64) {
        let (session, store) = (self.state[id].session, self.state[id].store);
        let connection = self.state.connection_of(session);
        let is_owed = self.state.expectation_at(self.context, id, self.began) == Expectation::Owed;
        if !connection.started {
            let rule = if *connection.ever_started { CONN_004 } else { CONN_001 };
            self.withheld(store, self.state.kept_stopped_by(session) | rule);
        } else if is_owed {
            let so_far = self.added_to(*self.state[id].silence, wait);
            *self.state[id].silence = so_far;
            return self.overdue(id, so_far.max(wait));
        } else if !self.stalled {
            self.withheld_by_sessions(id);
            self.withheld_from(id);
            self.note_silence_in_doubt(id, wait);
            let counts_at = self.state.silence_counts_at(self.context, id);
            if counts_at.is_some_and(|time| time <= self.now().time) {
                let shown = std::mem::take(&mut self.state[store].past.on_trial);
                self.exercise(shown | self.shown_by_expiry(id));
            }
        }
        *self.state[id].silence = 0;
    }

    /// Silences add up, except those in which the provider answered no one.
    pub(super) fn added_to(&self, earlier: u64, wait: u64) -> u64 {
        if self.stalled { earlier } else { earlier.saturating_add(wait) }
    }

    /// A waiting message was rightly not delivered. That counts once it turns up.
    pub(super) fn withheld(&mut self, store: StoreId, rules: Rules) {
        let waiting = self.state.stores.get_mut(&store).map(|store| &mut store.waiting);
        if let Some(copy) = waiting.into_iter().flatten().find(|it| it.presence > Presence::Maybe) {
            copy.story.on_trial |= rules;
        }
    }

    /// Likewise for what the consumer's selector rejects, what is not yet due, and what a
    /// subscriber with noLocal must not be given.
    fn withheld_from(&mut self, id: ConsumerId) {
        let (Consumer { store, filter, session, .. }, now) =
            (self.state[id].clone(), self.now().time);
        let State { stores, messages, sessions, .. } = &mut *self.state;
        let no_local = stores[&store].definition.no_local;
        let mut shown = Rules::empty();
        for copy in stores[&store].waiting.iter_mut().take(16) {
            let message = &messages[copy.message];
            let rejected =
                filter.as_ref().map(|it| it.select(message)).filter(|it| it.matches == Some(false));
            copy.story.promise.circumstances |= when(rejected.is_some(), QUEUE_003);
            copy.story.on_trial |= rejected.map(|it| it.rules).unwrap_or_default()
                | when(message.is_early(now), DELAY_002);
            shown |= when(
                no_local && sessions[&message.session].connection == sessions[&session].connection,
                DUR_014,
            );
        }
        stores[&store].past.on_trial |= shown;
    }

    /// Likewise for what sessions hold: uncommitted sends, and other consumers' receipts.
    fn withheld_by_sessions(&mut self, id: ConsumerId) {
        let (own, store) = (self.state[id].session, self.state[id].store);
        let destination = Some(self.state[store].destination());
        let shared = self.state[id].shared.is_some();
        let State { sessions, messages, .. } = &mut *self.state;
        for (&holder, session) in sessions.iter_mut() {
            let mut sends = session.uncommitted.iter().map(|send| send.message);
            if let Some(send) = sends.find(|&send| messages[send].destination == destination) {
                *messages[send].on_trial |= TX_002 | when(holder == own, TX_010);
            }
            let rules = when(matches!(store, StoreId::Queue(_)), QUEUE_001)
                | when(shared, SHARED_003)
                | when(session.mode == SessionMode::Transacted, TX_007);
            let mut receipts = session.unsettled.iter_mut();
            if let Some(held) = receipts.find(|it| it.store == store && it.consumer != id) {
                held.copy.story.on_trial |= rules;
            }
        }
    }

    fn overdue(&mut self, id: ConsumerId, wait: u64) {
        let store = self.state[id].store;
        let due = self.state.due_to(self.context, id, self.began);
        let Some(copy) = due.filter(|_| self.is_overdue(wait)) else { return };
        if copy.presence == Presence::Maybe {
            return self.lose_last_hope(store, copy.message, wait);
        }
        let (message, mut promise) = (copy.message, copy.story.promise);
        // Prepared work is committed after the failure that it had to survive.
        let failure =
            self.state[store].past.failure.filter(|_| promise.circumstances.contains(XA_004));
        if failure.is_some_and(|(deed, _)| self.state[message].sent.at.step < deed.at.step) {
            promise = Ground { rule: FAULT_001, also: promise.rule.into(), ..promise };
        }

        let filter =
            self.state[id].filter.as_ref().or(self.state[store].definition.filter.as_ref());
        // A queue's other consumers bring selectors that have yet to be seen to match.
        let is_stranger = matches!(store, StoreId::Queue(_)) && copy.recovered_from != Some(id);
        let selection = filter
            .filter(|_| (!copy.seen || is_stranger) && promise.rule != FAULT_001)
            .map(|it| it.select(&self.state[message]));
        let (rule, symptom) = match (&selection, copy.seen) {
            (Some(_), _) => (SEL_001, Symptom::SelectorWithheld),
            (None, true) => (promise.rule, Symptom::NotRedelivered),
            (None, false) => (promise.rule, Symptom::NotDelivered),
        };
        let sent_as = self.state[message].settings();
        let circumstances = when(sent_as.delivery_delay > 0, DELAY_002)
            | when(sent_as.time_to_live > 0, EXP_001)
            | when(self.state[id].filter.is_some(), QUEUE_004)
            | when(self.state[store].definition.no_local, self.local_rules(store));
        let severity =
            if copy.presence == Presence::Owed { Severity::Violation } else { Severity::Warning };
        // Most senders are never started, so only one that was stopped is a suspect.
        let sender = self.state.connection_of(self.state[message].session);
        let stopped = *sender.ever_started && !sender.started && sender.closed.is_none();
        let held_back = stopped && sender.switched.at.step < self.state[message].sent.at.step;
        let mut breach =
            Breach::new(rule, symptom, Allowed::MessageWithin(message, self.deadline()))
                .at_most(severity)
                .after_waiting(wait)
                .amid(when(held_back, CONN_002))
                .also(when(selection.is_none(), promise.also))
                .perhaps(promise.also | promise.rule)
                .amid(circumstances | *self.state[id].on_trial)
                .amid(promise.circumstances | self.namesakes(store))
                .because(promise.event, message)
                .assuming(Assumption::LossDeadline)
                .assuming(Assumption::KeepsMessages);
        if let Some(selection) = selection {
            breach = breach
                .amid(selection.rule)
                .perhaps(selection.suspects())
                .assuming(Assumption::SelectorDepth);
        }
        if copy.undone > 0 {
            breach = breach.assuming(Assumption::RedeliveryLimit);
        }
        if !self.state[self.state[id].session].unsettled.is_empty() {
            breach = breach.assuming(Assumption::UnacknowledgedLimit);
        }
        if !copy.seen && !matches!(store, StoreId::Queue(_)) {
            breach = breach.assuming(Assumption::PromptSubscriptions);
        }

        let awaited = Awaited::Message(store, message);
        if !self.is_final(wait) {
            return self.raise_suspicion(awaited, breach);
        }
        self.state
            .suspicions
            .retain(|(it, _)| !matches!(it, Awaited::Message(s, _) if *s == store));
        for copy in &mut self.state[store].waiting {
            (copy.presence, copy.if_confirmed) = (Presence::Maybe, None);
        }
        if severity == Severity::Violation {
            let since = self.now().time.saturating_sub(wait);
            self.state.missed.get_or_insert(Missed { consumer: id, copy: (store, message), since });
            self.ruling.ends_trace = true;
        }
        *self.state[id].silence = 0;
        self.report(breach);
    }

    fn local_rules(&self, store: StoreId) -> Rules {
        if let StoreId::Durable(_) = store { DUR_009 | DUR_014 } else { TOPIC_006.into() }
    }

    /// Whether a wait this long raises a suspicion.
    pub(super) fn is_overdue(&self, wait: u64) -> bool {
        let assumptions = &self.context.assumptions;
        wait >= millis(assumptions.delivery_deadline.min(assumptions.loss_deadline))
    }

    /// Whether a wait this long proves one.
    pub(super) fn is_final(&self, wait: u64) -> bool {
        wait >= millis(self.context.assumptions.loss_deadline) && !self.stalled
    }

    pub(super) fn deadline(&self) -> Duration {
        self.context.assumptions.loss_deadline
    }
}
