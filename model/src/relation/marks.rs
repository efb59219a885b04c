//! `JMSRedelivered` and `JMSXDeliveryCount` (sections 3.4.7 and 3.5.11).

use super::provenance::{Ground, when};
use super::store::{MessageCopy, StoreId};
use super::{Allowed, Breach, Severity, Symptom, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn check_mark(&mut self, store: StoreId, copy: &MessageCopy, delivery: &Delivery) {
        let (id, promise) = (copy.message, copy.story.promise);
        let delivered = copy.story.last_delivery.unwrap_or_default();
        if copy.lazy_in.is_some() && !copy.released {
            let symptom = Symptom::LazyRepeated;
            let breach = Breach::new(ACK_004, symptom, Allowed::NoRepeat).because(delivered, id);
            self.report(breach.at_most(Severity::Note));
        }
        match (copy.seen, delivery.redelivered) {
            (true, true) => self.exercise(ACK_010 | when(promise.rule == FAULT_001, FAULT_004)),
            (true, false) => {
                let failure = self.state[store]
                    .past
                    .failure
                    .filter(|(deed, _)| delivered.at.step < deed.at.step);
                let promise = failure.map_or(promise, |(deed, _)| Ground::new(deed, FAULT_001));
                let lazy = promise.rule == ACK_004;
                let rule = match promise.rule {
                    TX_006 | LISTEN_004 => promise.rule,
                    FAULT_001 => FAULT_004,
                    _ => ACK_010,
                };
                let symptom = Symptom::RedeliveredUnmarked;
                let breach = Breach::new(rule, symptom, Allowed::Marked(id))
                    .also(ACK_010)
                    .amid(promise.circumstances & (SESS_013 | CTX_013 | XA_004))
                    .because(delivered, id);
                self.report(if lazy { breach } else { breach.because(promise.event, id) });
            }
            (false, true)
                if promise.circumstances.contains(CTX_012) && !self.state[store].past.disturbed =>
            {
                let symptom = Symptom::FirstDeliveryMarked;
                self.report(Breach::new(CTX_012, symptom, Allowed::Unmarked(id)));
            }
            (false, true) if !self.state[store].past.disturbed => {
                let symptom = Symptom::FirstDeliveryMarked;
                self.report(Breach::new(ACK_011, symptom, Allowed::Unmarked(id)));
            }
            (false, _) => {}
        }
    }

    /// Section 3.5.11. Only the count's presence and its floor are firm (L-27).
    pub(super) fn check_count(&mut self, copy: &MessageCopy, delivery: &Delivery) {
        if !self.context.applies(ACK_012) {
            return;
        }
        let Some(count) = delivery.count else {
            let symptom = Symptom::CountAbsent;
            return self.report(Breach::new(ACK_012, symptom, Allowed::AnyCount));
        };
        self.exercise(ACK_012);
        if delivery.redelivered && count < 2 {
            let symptom = Symptom::MarkedCountLow;
            self.report(Breach::new(ACK_014, symptom, Allowed::CountAbove(1)));
        } else if delivery.redelivered {
            self.exercise(ACK_014);
        } else if !copy.seen
            && count != 1
            && copy.story.promise.circumstances.contains(CTX_012)
            && copy.undone == 0
        {
            let symptom = Symptom::FirstCountWrong;
            self.report(Breach::new(CTX_012, symptom, Allowed::CountOfOne));
        } else if !copy.seen && count != 1 {
            let symptom = Symptom::FirstCountWrong;
            self.report(
                Breach::new(ACK_012, symptom, Allowed::CountOfOne).at_most(Severity::Warning),
            );
        }
        match (copy.story.last_count, copy.story.last_delivery) {
            (Some(last), Some(delivered)) if count <= last => {
                let symptom = Symptom::CountNotRaised;
                let breach = Breach::new(ACK_013, symptom, Allowed::CountAbove(last));
                self.report(breach.because(delivered, copy.message));
            }
            (last, _) => self.exercise(when(last.is_some(), ACK_013)),
        }
    }
}
