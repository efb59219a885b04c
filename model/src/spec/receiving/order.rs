//! Message order (sections 6.2.9 and 7.1, L-16 to L-21).
//!
//! A message that is overtaken may simply be lost, so the verdict waits until it turns up.

use super::*;

impl Message {
    /// Order is promised only within one session's sends of one delivery mode, and not against a
    /// higher priority, an earlier delivery time or an XA branch that was committed first.
    pub(crate) fn precedes(&self, later: &Self) -> bool {
        let due_first =
            |due: Span| later.delivery_time().is_some_and(|later| due.latest() < later.earliest());
        self.session == later.session
            && self.place_in_line() < later.place_in_line()
            && self.sent_after < later.sent_after
            && self.persistent == later.persistent
            && self.settings().priority >= later.settings().priority
            && self.delivery_time().is_none_or(due_first)
    }
}

impl Turn<'_> {
    /// Judges the delivery of the copy at `place` in the consumer's store.
    pub(super) fn check_order(&mut self, consumer: ConsumerId, place: usize, marked: bool) {
        let store = self.state[consumer].store;
        let copy = &self.state[store].waiting[place];
        let mut deviations = Vec::from_iter(self.moved_by_recovery(consumer, copy));
        // Redeliveries may come in any order (ORDER-010).
        if !copy.seen {
            deviations.extend(self.out_of_order(consumer, copy, marked));
        }
        if !copy.seen && !marked {
            deviations.extend(self.ahead_of_redelivery(consumer, place));
            deviations.extend(self.check_priority(consumer, place));
            self.overtake(consumer, place);
        }
        deviations.into_iter().for_each(|deviation| self.report(deviation));
        self.state[store].waiting[place].overtaken.clear();
    }

    fn overtake(&mut self, at: ConsumerId, place: usize) {
        let alone = !self.state.has_rival(at);
        let State { messages, stores, consumers, .. } = &mut *self.state;
        let waiting = &mut stores[&consumers[&at].store].waiting;
        let by = waiting[place].message;
        for copy in waiting.range_mut(..place).filter(|copy| !copy.seen) {
            let (earlier, later) = (&messages[copy.message], &messages[by]);
            let (passed_over, same_producer) =
                (alone && !copy.released, earlier.producer == later.producer);
            let is_alike = |it: &Overtaking| {
                (it.at, it.passed_over, it.same_producer) == (at, passed_over, same_producer)
            };
            if earlier.precedes(later)
                && !copy.overtaken.iter().any(is_alike)
                && selects(&consumers[&at].filter, earlier) == Some(true)
            {
                copy.overtaken.push(Overtaking { by, at, passed_over, same_producer });
            }
        }
    }

    fn out_of_order(
        &self,
        consumer: ConsumerId,
        copy: &MessageCopy,
        marked: bool,
    ) -> Option<Deviation> {
        let released =
            || copy.released || self.state.rivals(consumer).any(|it| self.state.is_letting_go(it));
        let is_exempt = |it: &Overtaking| marked || (!it.passed_over && released());
        let overtaking = (copy.overtaken.iter())
            .filter(|it| it.at == consumer || it.passed_over)
            .min_by_key(|it| is_exempt(it) || !it.same_producer)?;
        let allowed = Allowed::Before(copy.message, overtaking.by);
        Some(if is_exempt(overtaking) {
            Deviation::new(ORDER_009, Symptom::GivenBackReordered, allowed).contested()
        } else if !overtaking.same_producer {
            Deviation::new(ORDER_001, Symptom::ProducersReordered, allowed).contested()
        } else {
            Deviation::new(ORDER_001, Symptom::Reordered, allowed)
        })
    }

    /// Of the messages that waited before the sole consumer came, the expedited should go first.
    fn check_priority(&mut self, consumer: ConsumerId, place: usize) -> Option<Deviation> {
        let it = &self.state[consumer];
        let before = it
            .released_before
            .filter(|_| it.filter.is_none() && !self.state.has_rival(consumer))?;
        let waited = |copy: &&MessageCopy| {
            let message = &self.state[copy.message];
            copy.must_arrive()
                && !copy.seen
                && !copy.released
                && message.delivery_time().is_none()
                && message.is_ripe(self.context, self.began)
                && message.place_in_line().is_some_and(|place| place < before)
        };
        let waiting = &self.state[it.store].waiting;
        let message = &self.state[Some(&waiting[place]).filter(waited)?.message];
        let others = waiting.iter().take(self.context.assumptions.selector_depth).filter(waited);
        let other = others
            .map(|it| it.message)
            .find(|&it| self.state[it].is_expedited() != message.is_expedited())?;
        if message.is_expedited() {
            self.kept(when(self.state[other].sent_after < message.sent_after, ORDER_005));
            return None;
        }
        Some(Deviation::new(ORDER_005, Symptom::PriorityIgnored, Allowed::First(other)))
    }

    /// Read literally, recovery restarts with the oldest unacknowledged message (L-20).
    fn ahead_of_redelivery(&self, consumer: ConsumerId, place: usize) -> Option<Deviation> {
        let waiting = &self.state[self.state[consumer].store].waiting;
        let fresh = &self.state[waiting[place].message];
        let skipped = waiting.range(..place).take_while(|copy| copy.seen).find(|copy| {
            copy.recovered_from == Some(consumer)
                && copy.must_arrive()
                && self.state[copy.message].precedes(fresh)
                && self.state[copy.message].is_ripe(self.context, self.began)
        })?;
        let deviation =
            Deviation::new(ACK_008, Symptom::FreshBeforeRecovered, Allowed::First(skipped.message));
        (!self.state.has_rival(consumer)).then(|| deviation.contested())
    }

    /// Read literally, recovery restarts the session that recovered, and no other (L-20).
    fn moved_by_recovery(&self, consumer: ConsumerId, copy: &MessageCopy) -> Option<Deviation> {
        let from = &self.state[copy.recovered_from?];
        let moved = copy.rule == ACK_008
            && from.closed.is_none()
            && !self.state.is_broken(from.session)
            && from.session != self.state[consumer].session;
        let allowed = Allowed::OnlyOn(copy.message, from.session);
        moved.then(|| Deviation::new(ACK_008, Symptom::RecoveredElsewhere, allowed).contested())
    }
}
