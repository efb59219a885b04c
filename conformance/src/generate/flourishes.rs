//! Flourishes, which give one call an argument or a form that its operation has no use for. This is
//! where a delayed send is foreign, or a redelivery is taken by `receiveBody`.

use super::Generator;
use super::messages::AN_HOUR;
use super::mutation::{THRESHOLDS, enlarge};
use jms_model::vocabulary::*;
use strum::VariantArray;

/// Every message passes these, so the operation still gets what it sends.
pub(super) const TAUTOLOGIES: [&str; 3] =
    ["JMSPriority >= 0", "JMSPriority < 5 OR JMSPriority > 4", "absent IS NULL"];

impl Generator<'_, '_> {
    /// The call as it is, unless it is due a flourish that has a defined result and is not avoided.
    pub(super) fn now_and_then_flourished(&mut self, call: Call) -> Call {
        let flourished = self.dice.by_twelfths(self.mix.flourishes).then(|| self.flourished(&call));
        let is_usable = |it: &Call| self.run.admits(it).is_ok() && !self.run.avoids(it);
        flourished.flatten().filter(is_usable).unwrap_or(call)
    }

    fn flourished(&mut self, call: &Call) -> Option<Call> {
        let mut call = call.clone();
        match &mut call {
            Call::Send(sending) if sending.draft.is_none() => self.flourish_send(sending),
            &mut Call::Receive { consumer, wait } => {
                let class = self.dice.among(BodyClass::VARIANTS);
                let class = self.dice.among(&[class, BodyClass::Object]);
                return Some(Call::ReceiveBody { consumer, class, wait, untimed: None });
            }
            Call::CreateConsumer { no_local, destination: Destination::Topic(_), .. }
            | Call::CreateDurable { no_local, .. }
                if self.dice.one_in(2) =>
            {
                *no_local = true;
                self.dice.one_in(2).then(|| self.flourish_selector(&mut call));
            }
            _ => self.flourish_selector(&mut call)?,
        }
        Some(call)
    }

    fn flourish_selector(&mut self, call: &mut Call) -> Option<()> {
        call.selector_mut()?.get_or_insert_with(|| self.dice.among(&TAUTOLOGIES).to_owned());
        Some(())
    }

    fn flourish_send(&mut self, sending: &mut Sending) {
        let lacks_content = sending.content.is_none();
        match self.dice.below(9) {
            0 => sending.non_persistent = true,
            1 => sending.priority = Some(self.dice.below(10) as u8),
            2 => _ = sending.time_to_live.get_or_insert(AN_HOUR),
            3 => _ = sending.callback.get_or_insert(Callback::Returns),
            4 => {
                sending.content.get_or_insert_default();
                sending.foreign = true;
            }
            5 => {
                let (threshold, is_text) = (self.dice.among(&THRESHOLDS), self.dice.one_in(2));
                enlarge(sending, threshold, is_text, &mut self.dice);
            }
            _ if lacks_content => self.describe(sending),
            _ => {}
        }
    }
}
