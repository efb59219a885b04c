//! `JMSRedelivered` and `JMSXDeliveryCount` (sections 3.4.7 and 3.5.11).

use super::provenance::{Ground, when};
use super::store::{MessageCopy, StoreId};
use super::{Breach, Severity, Turn};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn check_mark(&mut self, store: StoreId, copy: &MessageCopy, delivery: &Delivery) {
        let (id, promise) = (copy.message, copy.story.promise);
        let delivered = copy.story.last_delivery.unwrap_or_default();
        if copy.lazy_in.is_some() && !copy.released {
            let shape = "a DUPS_OK message was repeated with no failure, recovery or close";
            let breach = Breach::new(ACK_004, shape, "no repeat").because(delivered, id);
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
                let cause = match promise.rule {
                    _ if lazy => "lazy acknowledgement",
                    ACK_008 | TOPIC_008 | TX_006 => "recovery or rollback",
                    LISTEN_004 => "a listener threw",
                    FAULT_001 => "a failure",
                    _ => "a close",
                };
                let shape = format!("a redelivery after {cause} was not marked");
                let breach = Breach::new(rule, shape, format!("{id} redelivered=true"))
                    .also(ACK_010)
                    .showing("no mark")
                    .amid(promise.circumstances & (SESS_013 | CTX_013 | XA_004))
                    .because(delivered, id);
                self.report(if lazy { breach } else { breach.because(promise.event, id) });
            }
            (false, true)
                if promise.circumstances.contains(CTX_012) && !self.state[store].past.disturbed =>
            {
                let shape = "a message was marked after `receiveBody` refused it";
                self.report(Breach::new(CTX_012, shape, format!("{id} redelivered=false")));
            }
            (false, true) if !self.state[store].past.disturbed => {
                let shape = "a first delivery was marked, with no close or recovery before it";
                self.report(Breach::new(ACK_011, shape, format!("{id} redelivered=false")));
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
            let shape = "a message had no int JMSXDeliveryCount";
            return self.report(Breach::new(ACK_012, shape, "a count"));
        };
        self.exercise(ACK_012);
        if delivery.redelivered && count < 2 {
            let shape = "a marked message had a delivery count below 2";
            self.report(Breach::new(ACK_014, shape, "a count of 2 or more"));
        } else if delivery.redelivered {
            self.exercise(ACK_014);
        } else if !copy.seen
            && count != 1
            && copy.story.promise.circumstances.contains(CTX_012)
            && copy.undone == 0
        {
            let shape = "the delivery count rose after `receiveBody` refused a message";
            self.report(Breach::new(CTX_012, shape, "count=1"));
        } else if !copy.seen && count != 1 {
            let shape = "an unmarked first delivery had a count other than 1";
            self.report(Breach::new(ACK_012, shape, "count=1").at_most(Severity::Warning));
        }
        match (copy.story.last_count, copy.story.last_delivery) {
            (Some(last), Some(delivered)) if count <= last => {
                let shape = "a redelivery did not raise the delivery count";
                let breach = Breach::new(ACK_013, shape, format!("a count above {last}"));
                self.report(breach.because(delivered, copy.message));
            }
            (last, _) => self.exercise(when(last.is_some(), ACK_013)),
        }
    }
}
