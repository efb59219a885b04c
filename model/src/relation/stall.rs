//! Tells a message that is late from one that is lost (L-04).

use super::state::Awaited;
use super::store::StoreId;
use super::{Certainty, State, Turn, millis};
use crate::Assumption;
use crate::vocabulary::*;
use jms_specs::Rule::API_002;

/// A retry that takes less than this share of the delivery deadline found its message waiting.
pub const AT_ONCE: u64 = 10;

/// A message that was given up as lost, and may yet come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Missed {
    pub consumer: ConsumerId,
    pub copy: (StoreId, MessageId),
    /// When the wait for it began.
    pub since: u64,
}

impl State {
    /// The consumer that waited in vain for the message whose loss ended the trace.
    pub fn missed_by(&self) -> Option<ConsumerId> {
        self.missed.map(|it| it.consumer)
    }

    pub(crate) fn missed_for(&self) -> Option<u64> {
        self.missed.map(|it| self.now.time.saturating_sub(it.since))
    }
}

impl Turn<'_> {
    /// Looks at how long a delivery was in coming.
    pub(super) fn check_lateness(&mut self, consumer: ConsumerId, copy: (StoreId, MessageId)) {
        let (now, silence) = (self.now(), std::mem::take(&mut *self.state[consumer].silence));
        if let Some(missed) = self.state.missed.take_if(|it| it.copy == copy) {
            self.ruling.came_late = Some(now.time.saturating_sub(missed.since));
        }
        let deadline = millis(self.context.assumptions.delivery_deadline);
        let is_retry = matches!(self.call, Call::Receive { .. } | Call::ReceiveBody { .. })
            && silence >= deadline
            && now.time.saturating_sub(self.began) < deadline / AT_ONCE;
        let suspicion = self.state.suspicions.iter().find(|(awaited, breach)| {
            matches!(*awaited, Awaited::Message(store, _) if store == copy.0)
                && breach.step + 1 == now.step
        });
        match suspicion.filter(|_| is_retry) {
            // Once in a while a slow message arrives just as the retry begins.
            Some((_, suspicion)) => {
                let mut stall = suspicion.clone().into_stall(silence);
                (stall.certainty, stall.assumptions) =
                    (Certainty::IfRepeated, Assumption::DeliveryDeadline.into());
                self.ruling.breaches.push(stall);
            }
            None => self.exercise(API_002),
        }
    }
}
