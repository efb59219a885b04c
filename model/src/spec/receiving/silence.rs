//! A receive that times out. JMS bounds no latency (L-04), so one proves a loss only when a message
//! is due to that very consumer and the declared deadline has passed.

use super::*;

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
        if self.due_to(context, id, self.now).is_some() {
            return Expectation::Owed;
        }
        let is_wanted =
            |copy: &MessageCopy| selects(&self[id].filter, &self[copy.message]) != Some(false);
        let possible = self.can_receive(id) && self[self[id].store].waiting.iter().any(is_wanted);
        if possible { Expectation::Possible } else { Expectation::Forbidden }
    }

    fn can_receive(&self, id: ConsumerId) -> bool {
        !self.is_closed(id) && self.stopped_by(id).is_none()
    }

    /// Whether a consumer that prefetches nothing may still have the copy: it may be asking for
    /// one, or have had this one before.
    fn may_have_asked_for(&self, id: ConsumerId, copy: &MessageCopy) -> bool {
        self[id].has_listened
            || self.is_broken(id)
            || self.tasks.values().any(|it| it.receiver() == Some(id))
            || copy.body_refused
            || copy.recovered_from.is_some_and(|it| self[it].session == self[id].session)
    }

    /// Of the copies that only this consumer can get, the one whose absence would be most serious.
    pub(crate) fn due_to(
        &self,
        context: &Context,
        id: ConsumerId,
        time: u64,
    ) -> Option<&MessageCopy> {
        let (consumer, assumptions) = (&self[id], &context.assumptions);
        let may_pause = self[consumer.session].in_hand.len() >= assumptions.unacknowledged_limit;
        let is_excused = may_pause || self.contested || self.may_be_down(id);
        if !self.can_receive(id) || is_excused || self.is_close_unfinished() {
            return None;
        }
        let rivals: Vec<_> = self.rivals(id).collect();
        if !assumptions.no_prefetch && rivals.iter().any(|&it| self[it].filter.is_none()) {
            return None;
        }
        let selective = consumer.filter.is_some() || self.has_rival(id);
        let depth = if selective { assumptions.selector_depth } else { usize::MAX };
        let waiting = || self[consumer.store].waiting.iter().take(depth);
        // A group may be pinned to a consumer that does not want all of it (L-07).
        if selective && waiting().any(|copy| self[copy.message].is_grouped()) {
            return None;
        }
        let own = |copy: &&MessageCopy| {
            let message = &self[copy.message];
            let may_hold = |&rival: &ConsumerId| {
                selects(&self[rival].filter, message) != Some(false)
                    && (!assumptions.no_prefetch || self.may_have_asked_for(rival, copy))
            };
            message.is_ripe(context, time)
                && selects(&consumer.filter, message) == Some(true)
                && !rivals.iter().any(may_hold)
        };
        let first = |level| waiting().filter(|copy| copy.stage() == Stage::Due(level)).find(own);
        (first(Must).or_else(|| first(Should)))
            .or_else(|| waiting().filter(|copy| self.is_last_hope(consumer.store, copy)).find(own))
    }
}

impl Turn<'_> {
    pub(super) fn time_out(&mut self, id: ConsumerId, wait: u64) {
        if self.timed_out_in_full(id, wait, self.state.now) {
            self.stay_silent(id, wait);
        }
    }

    /// Whether a receive that gave null at this time had waited as long as it was asked to.
    pub fn timed_out_in_full(&mut self, id: ConsumerId, wait: u64, ended: u64) -> bool {
        let rule = self.state.stopped_by(id).map_or(SESS_010, |_| CONN_005);
        let in_full = ended.saturating_sub(self.began).saturating_add(TIMER_TICK) >= wait;
        if in_full {
            self.kept(when(wait > TIMER_TICK, rule | SESS_010));
        } else if !self.state.is_broken(id) {
            self.report(
                Deviation::new(rule, Symptom::NullTooSoon, Allowed::NullAfter(wait)).also(SESS_010),
            );
        }
        in_full
    }

    /// The consumer got nothing during this call, which waited so long.
    pub fn stay_silent(&mut self, id: ConsumerId, wait: u64) {
        if let Some(copy) = self.state.due_to(self.context, id, self.began).cloned() {
            let so_far = self.added_to(self.state[id].silence, wait);
            self.state[id].silence = so_far;
            return self.miss(id, &copy, so_far.max(wait));
        }
        let is_telling = self.state.can_receive(id) && !self.state.may_be_down(id) && !self.stalled;
        if is_telling && self.miss_copies_in_doubt(id, wait) {
            self.stay_silent(id, wait);
        } else {
            self.tell(Effect::Withheld(id));
        }
        self.state[id].silence = 0;
    }

    fn miss(&mut self, id: ConsumerId, copy: &MessageCopy, wait: u64) {
        let (store, message) = (self.state[id].store, copy.message);
        let level = match copy.stage() {
            _ if !self.is_overdue(wait) => return,
            Stage::Due(level) => level,
            _ => return self.lose_last_hope(id, message, wait),
        };
        // A queue's other consumers bring selectors that have yet to be seen to match.
        let unselected = !copy.seen || (store.is_queue() && copy.recovered_from != Some(id));
        let selective = unselected && self.state.filter_of(id).is_some() && copy.rule != FAULT_001;
        let (rule, symptom) = match (selective, copy.seen) {
            (true, _) => (SEL_001, Symptom::SelectorWithheld),
            (false, true) => (copy.rule, Symptom::NotRedelivered),
            (false, false) => (copy.rule, Symptom::NotDelivered),
        };
        let loss = Deviation::new(rule, symptom, Allowed::MessageWithin(message, self.deadline()));
        let loss = Deviation { consumer: Some(id), ..loss.also(copy.rule) };
        let loss = loss.at_most(Severity::of(level)).after_waiting(wait);
        if !self.is_final(wait) {
            return self.suspect(Awaited::Message((store, message)), loss);
        }
        self.report(loss);
        self.state
            .suspicions
            .retain(|(it, _)| !matches!(it, Awaited::Message((its, _)) if *its == store));
        self.state[store].make_optional(|_| true);
        self.state[id].silence = 0;
        let since = self.state.now.saturating_sub(wait);
        self.verdict.missed = Some(Missed { consumer: id, message, since });
        if level == Must {
            self.end_trace();
        }
    }
}
