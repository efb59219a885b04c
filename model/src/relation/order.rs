//! Message order (sections 6.2.9 and 7.1, L-16 to L-21).
//!
//! A message that is overtaken may simply be lost, so the verdict waits until it turns up.

use super::provenance::{Aside, Deed, when};
use super::state::{Fate, Message};
use super::store::{MessageCopy, Presence};
use super::timing::Span;
use super::{Allowed, Breach, Severity, Symptom, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

/// A later message of the same session was delivered first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Overtaking {
    at: ConsumerId,
    /// No other consumer could have had the overtaken message then.
    passed_over: bool,
    same_producer: bool,
    by: Aside<(MessageId, Deed)>,
}

/// Order is promised only within one session's sends of one delivery mode, and not against a
/// higher priority, an earlier delivery time or an XA branch that was committed first.
pub(super) fn is_ordered(earlier: &Message, later: &Message) -> bool {
    let due_first = |due: Span| later.due().is_some_and(|later| due.latest() < later.earliest());
    earlier.session == later.session
        && earlier.place_in_line() < later.place_in_line()
        && earlier.sent.at.step < later.sent.at.step
        && earlier.persistent == later.persistent
        && earlier.settings().priority >= later.settings().priority
        && earlier.due().is_none_or(due_first)
}

impl Message {
    /// Messages enter a destination as they are released, and those of one commit as they were sent.
    pub(super) fn place_in_line(&self) -> Option<(usize, usize)> {
        let Fate::Released(released) = self.fate else { return None };
        Some((released.step, self.sent.at.step))
    }
}

fn in_one_transaction(a: &Message, b: &Message) -> bool {
    matches!((&a.fate, &b.fate), (Fate::Released(a), Fate::Released(b)) if a.step == b.step)
}

impl Turn<'_> {
    /// Judges the delivery of the copy at `place` in the consumer's store.
    pub(super) fn check_order(&mut self, consumer: ConsumerId, place: usize, delivery: &Delivery) {
        let store = self.state[consumer].store;
        let copy = &self.state[store].waiting[place];
        let (id, fresh) = (copy.message, !copy.seen && !delivery.redelivered);
        let mut breaches = Vec::from_iter(self.moved_by_recovery(consumer, copy));
        // Redeliveries may come in any order (ORDER-010).
        if !copy.seen && !fresh {
            breaches.extend(self.out_of_order(consumer, copy, true));
        } else if fresh {
            breaches.extend(self.out_of_order(consumer, copy, false));
            breaches.extend(self.ahead_of_redelivery(consumer, place));
            if breaches.is_empty() {
                self.exercise(self.shown_in_order(consumer, id));
            }
            breaches.extend(self.check_priority(consumer, place));
            self.overtake(consumer, place);
        }
        self.state[store].waiting[place].overtaken.clear();
        for breach in breaches {
            self.report(breach);
        }
    }

    fn overtake(&mut self, consumer: ConsumerId, place: usize) {
        let (alone, event) = (!self.state.has_rival(consumer), self.now().did("delivered"));
        let store = self.state[consumer].store;
        let filter = self.state[consumer].filter.clone();
        let (messages, stores) = (&self.state.messages, &mut self.state.stores);
        let waiting = &mut stores[&store].waiting;
        let id = waiting[place].message;
        for copy in waiting.range_mut(..place).filter(|copy| !copy.seen) {
            let (earlier, later) = (&messages[copy.message], &messages[id]);
            if filter.as_ref().is_some_and(|filter| filter.select(earlier).matches != Some(true)) {
                copy.story.on_trial |= QUEUE_003 | QUEUE_004;
                copy.story.promise.circumstances |= QUEUE_003;
                continue;
            }
            let overtaking = Overtaking {
                at: consumer,
                passed_over: alone && !copy.released,
                same_producer: earlier.producer == later.producer,
                by: Aside((id, event)),
            };
            if is_ordered(earlier, later) && !copy.overtaken.contains(&overtaking) {
                copy.overtaken.push(overtaking);
            }
        }
    }

    fn out_of_order(
        &self,
        consumer: ConsumerId,
        copy: &MessageCopy,
        marked: bool,
    ) -> Option<Breach> {
        let released =
            copy.released || self.state.rivals(consumer).any(|it| self.state.is_letting_go(it));
        let excused = |it: &Overtaking| marked || (released && !it.passed_over);
        let overtaking = (copy.overtaken.iter())
            .filter(|it| it.at == consumer || it.passed_over)
            .min_by_key(|it| excused(it) || !it.same_producer)?;
        let (id, (later, delivered)) = (copy.message, *overtaking.by);
        let (earlier_send, later_send) = (&self.state[id], &self.state[later]);

        let allowed = Allowed::Before(id, later);
        let breach = if excused(overtaking) {
            let symptom = Symptom::GivenBackReordered;
            Breach::new(ORDER_009, symptom, allowed).at_most(Severity::Note)
        } else if !overtaking.same_producer {
            let symptom = Symptom::ProducersReordered;
            Breach::new(ORDER_001, symptom, allowed).at_most(Severity::Note)
        } else {
            Breach::new(ORDER_001, Symptom::Reordered, allowed).amid(
                when(in_one_transaction(earlier_send, later_send), ORDER_008)
                    | when(!overtaking.passed_over, ORDER_009)
                    | when(self.state[overtaking.at].filter.is_some(), QUEUE_004)
                    | when(earlier_send.asynchronous || later_send.asynchronous, ASYNC_005),
            )
        };
        let explained = breach.because(*earlier_send.sent, id).because(*later_send.sent, later);
        Some(explained.because(delivered, later))
    }

    /// The rules that this delivery keeps by following the consumer's previous one.
    fn shown_in_order(&self, consumer: ConsumerId, id: MessageId) -> Rules {
        let Some(previous) = &*self.state[consumer].last_received else { return Rules::empty() };
        let (earlier, later) = (&self.state[previous.message], &self.state[id]);
        let both_were_sent = later.sent.at.step < previous.event.at.step;
        let follows = earlier.producer == later.producer && is_ordered(earlier, later);
        when(
            follows && both_were_sent,
            ORDER_001
                | when(in_one_transaction(earlier, later), ORDER_008)
                | when(self.state.has_rival(consumer), ORDER_009)
                | when(earlier.asynchronous != later.asynchronous, ASYNC_005),
        )
    }

    /// Of the messages that waited before the sole consumer came, the expedited should go first.
    fn check_priority(&mut self, consumer: ConsumerId, place: usize) -> Option<Breach> {
        let (it, store) = (&self.state[consumer], &self.state[self.state[consumer].store]);
        if !store.past.has_had_expedited || it.filter.is_some() || self.state.has_rival(consumer) {
            return None;
        }
        let waited = |copy: &&MessageCopy| {
            let message = &self.state[copy.message];
            copy.presence == Presence::Owed
                && !copy.seen
                && !copy.released
                && message.due().is_none()
                && message.is_ripe(self.context, self.began)
                && matches!(message.fate, Fate::Released(at) if at.step < it.created.step)
        };
        let id = Some(&store.waiting[place]).filter(waited)?.message;
        let mut others =
            store.waiting.iter().take(self.context.assumptions.selector_depth).filter(waited);
        let other = others
            .find(|copy| self.state[copy.message].is_expedited() != self.state[id].is_expedited())?
            .message;
        if self.state[id].is_expedited() {
            self.exercise(when(
                self.state[other].sent.at.step < self.state[id].sent.at.step,
                ORDER_005,
            ));
            return None;
        }
        let breach = Breach::new(ORDER_005, Symptom::PriorityIgnored, Allowed::First(other));
        Some(breach.because(*self.state[other].sent, other))
    }

    /// Read literally, recovery restarts with the oldest unacknowledged message (L-20).
    fn ahead_of_redelivery(&self, consumer: ConsumerId, place: usize) -> Option<Breach> {
        let waiting = &self.state[self.state[consumer].store].waiting;
        let fresh = &self.state[waiting[place].message];
        let skipped = waiting.range(..place).take_while(|copy| copy.seen).find(|copy| {
            copy.recovered_from == Some(consumer)
                && copy.presence == Presence::Owed
                && is_ordered(&self.state[copy.message], fresh)
                && self.state[copy.message].is_ripe(self.context, self.began)
        })?;
        let symptom = Symptom::FreshBeforeRecovered;
        let breach = Breach::new(ACK_008, symptom, Allowed::First(skipped.message))
            .because(skipped.story.promise.event, skipped.message);
        (!self.state.has_rival(consumer)).then(|| breach.at_most(Severity::Note))
    }

    /// Read literally, recovery restarts the session that recovered, and no other (L-20).
    fn moved_by_recovery(&self, consumer: ConsumerId, copy: &MessageCopy) -> Option<Breach> {
        let from = &self.state[copy.recovered_from?];
        let moved = copy.story.promise.rule == ACK_008
            && from.closed.is_none()
            && from.session != self.state[consumer].session;
        moved.then(|| {
            let symptom = Symptom::RecoveredElsewhere;
            Breach::new(ACK_008, symptom, Allowed::OnlyOn(copy.message, from.session))
                .because(copy.story.promise.event, copy.message)
                .at_most(Severity::Note)
        })
    }
}
