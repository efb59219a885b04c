//! Expiry and delivery delay (sections 3.4.9, 3.4.13, 7.8 and 7.9).

use super::provenance::when;
use super::state::Message;
use super::store::MessageCopy;
use super::{Allowed, Breach, Context, HeaderValue, State, Symptom, Turn, millis};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;

/// The times between which something happens, by any clock that is within the tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    from: u64,
    to: u64,
    tolerance: u64,
}

impl Span {
    pub fn earliest(self) -> u64 {
        self.from.saturating_sub(self.tolerance)
    }

    pub fn latest(self) -> u64 {
        self.to.saturating_add(self.tolerance)
    }

    pub fn after(self, wait: u64) -> Self {
        Self { from: self.from.saturating_add(wait), to: self.to.saturating_add(wait), ..self }
    }

    pub fn until(self, to: u64) -> Self {
        Self { to, ..self }
    }

    pub fn contains(self, time: i64) -> bool {
        u64::try_from(time).is_ok_and(|time| (self.earliest()..=self.latest()).contains(&time))
    }
    /// What a header that is set within this span may hold.
    pub fn allowed(self, or_zero: bool) -> HeaderValue {
        HeaderValue::Time { within: self.earliest()..=self.latest(), or_zero }
    }
}

impl Message {
    /// Its delivery time, if it is delayed.
    pub(super) fn due(&self) -> Option<Span> {
        let detail = self.detail.as_ref().filter(|it| it.settings.delivery_delay > 0)?;
        Some(detail.span.after(detail.settings.delivery_delay))
    }

    pub(super) fn expiry(&self) -> Option<Span> {
        let detail = self.detail.as_ref().filter(|it| it.settings.time_to_live > 0)?;
        Some(detail.span.after(detail.settings.time_to_live))
    }

    pub(super) fn is_expedited(&self) -> bool {
        self.detail.as_ref().is_some_and(|it| it.settings.priority > 4)
    }

    pub(super) fn has_expired(&self, time: u64) -> bool {
        !self.in_doubt && self.expiry().is_some_and(|expiry| expiry.latest() < time)
    }

    pub(super) fn is_early(&self, time: u64) -> bool {
        self.due().is_some_and(|due| time < due.earliest())
    }

    /// Whether it is due at this time, and cannot expire while a consumer waits for it.
    pub(super) fn is_ripe(&self, context: &Context, time: u64) -> bool {
        let Some(_) = self.detail else { return true };
        let waited = time.saturating_add(millis(context.assumptions.loss_deadline));
        self.due().is_none_or(|due| due.latest() <= time)
            && self.expiry().is_none_or(|expiry| waited < expiry.earliest())
    }
}

impl State {
    /// The time by which every delayed message is due.
    pub fn all_due_at(&self) -> u64 {
        self.messages.values().filter_map(Message::due).map(|due| due.latest()).max().unwrap_or(0)
    }
}

impl Turn<'_> {
    pub(super) fn span(&self) -> Span {
        let tolerance = millis(self.context.assumptions.clock_tolerance);
        Span { from: self.began, to: self.now().time, tolerance }
    }

    /// Judges a delivery that happened between the start of this call and the time given.
    pub(super) fn check_timing(&mut self, consumer: ConsumerId, copy: &MessageCopy, by: u64) {
        let (id, message) = (copy.message, &self.state[copy.message]);
        let sent = *message.sent;
        if let Some(due) = message.due().filter(|_| message.is_early(by)) {
            let allowed = Allowed::NullForAnother(due.earliest() - by);
            let breach = Breach::new(DELAY_002, Symptom::DeliveredEarly, allowed);
            self.report(breach.because(sent, id).assuming(Assumption::ClockTolerance));
        } else if self.is_long_expired(consumer, message) {
            let breach = Breach::new(EXP_004, Symptom::LongExpiredDelivered, Allowed::Null);
            self.report(
                breach.also(EXP_003).because(sent, id).assuming(Assumption::ExpiryTolerance),
            );
        } else if message.has_expired(self.began) {
            let breach = Breach::new(EXP_003, Symptom::ExpiredDelivered, Allowed::Null);
            self.report(breach.because(sent, id).assuming(Assumption::ClockTolerance));
        } else {
            self.exercise(when(message.is_early(self.began), DELAY_002));
        }
    }

    /// It was long gone before this consumer could have prefetched it.
    fn is_long_expired(&self, consumer: ConsumerId, message: &Message) -> bool {
        let tolerance = millis(self.context.assumptions.expiry_tolerance);
        message.has_expired(self.state[consumer].created.time.saturating_sub(tolerance))
    }

    /// The rules that a telling silence on this consumer shows expired messages to have kept.
    pub(super) fn shown_by_expiry(&self, consumer: ConsumerId) -> Rules {
        let waiting = self.state[self.state[consumer].store].waiting.iter().take(16);
        let messages =
            waiting.filter(|copy| copy.lazy_in.is_none()).map(|copy| &self.state[copy.message]);
        let shown = |message: &Message| {
            when(message.has_expired(self.state[consumer].created.time), EXP_003)
                | when(self.is_long_expired(consumer, message), EXP_004)
        };
        messages.map(shown).collect()
    }
}
