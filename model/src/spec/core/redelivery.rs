//! When a message may come a second time, and how it is then marked (sections 3.4.7, 3.5.11 and
//! 6.2.11). Only one that was given back may.

use super::*;

impl Turn<'_> {
    /// The deviation of delivering a message that is acknowledged, or that a session has in hand.
    pub fn repeated(
        &self,
        consumer: ConsumerId,
        id: MessageId,
        allowed: Allowed,
    ) -> Option<Deviation> {
        let store = self.state[consumer].store;
        if self.state[store].acknowledged.contains_key(&id) {
            return Some(Deviation::new(ACK_007, Symptom::AcknowledgedRepeated, allowed));
        }
        let held = self.state.receipt_of((store, id))?;
        let transacted =
            self.state[self.state[held.consumer].session].mode == SessionMode::Transacted;
        let (rule, also) = match () {
            () if held.consumer == consumer => (QUEUE_006, jms_specs::Rules::empty()),
            () if self.state[store].is_shared() => (SHARED_003, when(transacted, TX_007)),
            () if transacted => (TX_007, when(store.is_queue(), QUEUE_001)),
            () => (QUEUE_001, jms_specs::Rules::empty()),
        };
        Some(Deviation::new(rule, Symptom::HeldRepeated, allowed).also(also))
    }

    /// `JMSRedelivered`.
    pub fn check_mark(&mut self, store: StoreId, copy: &MessageCopy, marked: bool) {
        let id = copy.message;
        if copy.lazy_in.is_some() && !copy.released {
            self.report(
                Deviation::new(ACK_004, Symptom::LazyRepeated, Allowed::NoRepeat).contested(),
            );
        }
        match (copy.seen, marked) {
            (true, true) => self.kept(ACK_010 | when(copy.rule == FAULT_001, FAULT_004)),
            (true, false) => {
                let rule = match copy.rule {
                    TX_006 | LISTEN_004 => copy.rule,
                    FAULT_001 => FAULT_004,
                    _ => ACK_010,
                };
                let unmarked =
                    Deviation::new(rule, Symptom::RedeliveredUnmarked, Allowed::Marked(id));
                self.report(unmarked.also(ACK_010));
            }
            // After a close or recovery, even a message that nobody saw may be marked (L-26).
            (false, true) if !self.state[store].prefetch_undone => {
                let rule = if copy.body_refused { CTX_012 } else { ACK_011 };
                self.report(Deviation::new(
                    rule,
                    Symptom::FirstDeliveryMarked,
                    Allowed::Unmarked(id),
                ));
            }
            (false, _) => {}
        }
    }

    /// `JMSXDeliveryCount`. Only its presence and its floor are firm (L-27).
    pub fn check_count(&mut self, copy: &MessageCopy, delivery: &Delivery) {
        if !self.context.applies(ACK_012) {
            return;
        }
        let Some(count) = delivery.count else {
            return self.report(Deviation::new(ACK_012, Symptom::CountAbsent, Allowed::AnyCount));
        };
        self.kept(ACK_012);
        let not_one = |rule| Deviation::new(rule, Symptom::FirstCountWrong, Allowed::CountOfOne);
        match delivery.redelivered {
            true if count < 2 => {
                self.report(Deviation::new(
                    ACK_014,
                    Symptom::MarkedCountLow,
                    Allowed::CountAbove(1),
                ));
            }
            true => self.kept(ACK_014),
            false if copy.seen || count == 1 => {}
            false if copy.body_refused && copy.undone == 0 => self.report(not_one(CTX_012)),
            false => self.report(not_one(ACK_012).at_most(Severity::Warning)),
        }
        match copy.last_count {
            Some(last) if count <= last => {
                self.report(Deviation::new(
                    ACK_013,
                    Symptom::CountNotRaised,
                    Allowed::CountAbove(last),
                ));
            }
            Some(_) => self.kept(ACK_013),
            None => {}
        }
    }
}
