//! Recording a deviation, and the two situations in which one counts for less.

use super::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    /// Records a deviation after which the state is still known.
    pub fn report(&mut self, deviation: Deviation) {
        let deviation = self.qualify(deviation);
        // An older version says nothing here, so nobody can say what the provider did.
        let applies = self.context.applies(deviation.rule) || deviation.severity == Severity::Note;
        self.end_trace_if(!applies || self.contested);
        let deviation =
            if self.contested { self.despite_eviction(deviation) } else { Some(deviation) };
        if let Some(deviation) = deviation.filter(|_| applies) {
            self.tell(Effect::Deviating(&deviation));
            self.verdict.deviations.push(deviation);
        }
    }

    /// Records a deviation after which nothing more can be judged.
    pub fn report_and_end(&mut self, deviation: Deviation) {
        self.report(deviation);
        self.end_trace();
    }

    /// Two live connections have had one identifier, and the provider may have evicted either
    /// (L-43). From then on only a message that is processed twice proves anything.
    fn despite_eviction(&self, it: Deviation) -> Option<Deviation> {
        let twice = it.rule == ACK_007 && self.state.copy_in(&it)?.0.is_durable();
        let (rule, symptom) = (CONN_017, Symptom::GivenToNamesakes);
        (twice && self.call.subject().is_some())
            .then(|| Deviation { rule, symptom, ..it }.also(ACK_007))
    }

    pub fn finish(mut self) -> Verdict {
        if self.contested {
            self.end_trace_if(!self.state.suspicions.is_empty());
            self.state.suspicions.clear();
            self.verdict.undecided = false;
        }
        self.verdict
    }

    /// Ties a deviation to this step's consumer and message, unless that is none of this trace's.
    pub(super) fn qualify(&self, mut it: Deviation) -> Deviation {
        let (consumer, message) = self.concerns();
        it.consumer = it.consumer.or(consumer);
        it.message = it.message.or(message).filter(|id| self.state.messages.get(id).is_some());
        // JMS 1.1 does not say what closing a consumer does to the messages that it received.
        if !self.context.applies(SESS_013) && self.state.concerns_orphan(self.call, &it) {
            return Deviation { rule: SESS_013, also: it.also | it.rule, ..it }.contested();
        }
        it
    }

    fn concerns(&self) -> (Option<ConsumerId>, Option<MessageId>) {
        let consumer = match self.call.subject() {
            Some(Object::Consumer(id)) => Some(id),
            _ => None,
        };
        match (self.call, self.outcome) {
            (Call::Send(sending), _) => (None, Some(sending.message)),
            (_, Outcome::Received(delivery)) => (consumer, delivery.message),
            (_, Outcome::Event(event)) => match **event {
                Event::Entered { consumer, ref delivery, .. } => (Some(consumer), delivery.message),
                Event::Completed { message, .. } => (None, Some(message)),
                Event::Returned { .. } | Event::Notified { .. } => (None, None),
            },
            _ => (consumer, None),
        }
    }
}

impl State {
    pub(super) fn copy_in(&self, deviation: &Deviation) -> Option<CopyId> {
        Some((self[deviation.consumer?].store, deviation.message?))
    }

    /// Whether the deviation is over a message whose consumer closed while it was in hand.
    pub(crate) fn concerns_orphan(&self, call: &Call, deviation: &Deviation) -> bool {
        use Symptom::*;
        let holds_one = |id: SessionId| self[id].in_hand.iter().any(|it| it.copy.orphaned);
        match (&deviation.symptom, call) {
            (Threw { .. }, &Call::Acknowledge { consumer, .. }) => {
                self.is_closed(consumer) || holds_one(self[consumer].session)
            }
            (
                Threw { .. },
                &(Call::Recover { session }
                | Call::Commit { session }
                | Call::Rollback { session }),
            ) => holds_one(session),
            (Threw { .. }, &Call::Close { object: Object::Consumer(id) }) => {
                deviation.rule == SESS_012 && self.has_in_hand(id)
            }
            (
                Threw { .. },
                &(Call::CreateDurable { session, name, .. }
                | Call::CreateShared { session, name, durable: true, .. }),
            ) => {
                let store = StoreId::Durable(self.key(session, name));
                !self.is_active(store) && self.claimants(store).next().is_some()
            }
            (
                NotRedelivered | SelectorWithheld | RedeliveredUnmarked | AcknowledgedRepeated
                | HeldRepeated,
                _,
            ) => self
                .copy_in(deviation)
                .and_then(|it| self.find_copy(it))
                .is_some_and(|it| it.orphaned),
            _ => false,
        }
    }
}
