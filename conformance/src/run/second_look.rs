//! Looks again for a message that was given up, to tell a stall from a loss.

use super::waiting::GLANCE_IF_POSSIBLE;
use super::{Patience, Run};
use jms_model::vocabulary::*;
use jms_model::{Source, Symptom, millis};

const BRIEF_LOOK: u64 = 4 * GLANCE_IF_POSSIBLE;

impl Run<'_> {
    /// The consumer that missed the message waits once more. If the message can outlive that
    /// consumer, a fresh connection then asks for it. If not, its connection is started again,
    /// in case the provider only took that for stopped.
    pub(super) fn look_again(&mut self, call: &Call) {
        let missed_by = self.state().missed_by();
        let Some(consumer) = missed_by.filter(|_| !self.looking_again) else { return };
        self.looking_again = true;
        // A message that a selector withholds would come to another consumer, and prove nothing.
        let selects = self.judge.loss().is_some_and(|it| it.symptom == Symptom::SelectorWithheld);
        let outlives = self.outlives(consumer) && !selects;
        let assumptions = self.context.assumptions();
        let wait = match self.patience {
            Patience::Brief | Patience::Curt => BRIEF_LOOK,
            _ if outlives || selects => millis(assumptions.delivery_deadline),
            _ => millis(assumptions.loss_deadline),
        };
        // A connection that has reported its failure meanwhile owed nothing.
        if self.state().is_reconnected(consumer) {
            self.take_all(&Call::Await { wait: 1 });
        }
        let again = |wait| match call {
            Call::Await { .. } => Call::Await { wait },
            _ => Call::Receive { consumer, wait },
        };
        self.take_all(&again(wait));
        if outlives {
            self.ask_afresh(consumer, wait);
        } else if self.perform(Call::Start { connection: self.state().root_of(consumer.into()) }) {
            self.take_all(&again(BRIEF_LOOK));
        }
        self.note_outage_in_second_look();
        self.looking_again = false;
    }

    fn outlives(&self, consumer: ConsumerId) -> bool {
        let is_lasting = self.state().read_by(consumer).is_some_and(|it| !it.is_temporary());
        is_lasting && self.state().source(consumer) != Source::NonDurable
    }

    /// Makes the call until it gives nothing, letting each listener return.
    fn take_all(&mut self, call: &Call) {
        for _ in 0..=self.state().messages_sent() {
            for (session, _) in self.state().holders().collect::<Vec<_>>() {
                self.perform(Call::Return { session, throws: false });
            }
            if !self.perform(call.clone()) {
                return;
            }
        }
    }

    fn ask_afresh(&mut self, missed_by: ConsumerId, wait: u64) {
        let state = self.state();
        let (destination, subscription) =
            (state.read_by(missed_by), state.subscription_of(missed_by));
        self.close_connections();
        let session = self.fresh_session(subscription.as_ref().and_then(|it| it.client_id));
        let (Some(session), Some(destination)) = (session, destination) else { return };
        let consumer = self.state().next_consumer();
        let open = match subscription {
            Some(subscription) => subscription.open(session, consumer),
            None => Call::consumer(session, consumer, destination),
        };
        if self.perform(open) {
            self.take_all(&Call::Receive { consumer, wait });
        }
    }
}
