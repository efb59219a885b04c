//! Using what has been closed (sections 6.1.8, 6.2.15 and 8.8).

use super::provenance::when;
use super::state::Closure;
use super::{Allowed, Breach, Severity, State, Symptom, Turn};
use crate::vocabulary::ExceptionClass::{IllegalStateException, UnsupportedOperationException};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl State {
    /// The close that decides this call's result, if there is one.
    pub(super) fn closure_met_by(&self, call: &Call) -> Option<Closure> {
        match *call {
            // Messages stay usable, and acknowledgement belongs to the session.
            Call::Read { .. } | Call::Overwrite { .. } | Call::Keep { .. } => None,
            Call::Acknowledge { consumer, .. } => self[self[consumer].session].closed,
            _ => self.closure(call.subject()?),
        }
    }
}

impl Turn<'_> {
    pub(super) fn use_after_close(&mut self, closure: Closure) {
        self.judge_after_close(closure);
        let is_minor = matches!(
            self.call,
            Call::Invoke { .. }
                | Call::GetMode { .. }
                | Call::GetSelector { .. }
                | Call::GetSettings { .. }
                | Call::Configure { .. }
        );
        let symptom = match self.thrown() {
            Some(_) if matches!(self.call, Call::Close { .. }) => None,
            Some(class) => Some(Symptom::ClosedThrew(class)),
            None => is_minor.then_some(Symptom::ClosedAnswered),
        };
        // A context may answer these by itself, with no use of its closed session (L-55).
        let is_local = matches!(*self.call,
            Call::GetMode { session } | Call::CreateProducer { session, .. } | Call::CreateMessage { session, .. }
            if self.state.is_simplified(session));
        for breach in
            self.ruling.breaches.iter_mut().filter(|it| it.severity == Severity::Violation)
        {
            breach.symptom = symptom.clone().unwrap_or(breach.symptom.clone());
            breach.severity = if is_local { Severity::Note } else { breach.severity };
        }
    }

    fn judge_after_close(&mut self, closure: Closure) {
        let explain = |breach: Breach| breach.because(*closure.event, closure.of);
        let (must_throw, closes_again) = match closure.of {
            Object::Connection(_) => (CONN_012, CONN_013),
            Object::Session(_) => (SESS_007, SESS_008),
            _ => return self.use_after_own_close(closure),
        };
        let call = self.call;
        // A closed browser may do anything (L-45).
        if let Call::Browse { .. } = call {
            return;
        }
        // Only real work shows that a child was left open. A getter that answers does not.
        let on_child = call.subject().is_some_and(|subject| subject != closure.of);
        let cascade = when(must_throw == CONN_012 && on_child, CONN_007)
            | when(self.state[self.state.root_of(closure.of)].api == Api::Simplified, CTX_005);

        match *call {
            Call::Close { object } => {
                if let Object::Session(id) = object {
                    let (connection, deed) =
                        (self.state[id].connection, self.now().did("closed again a context of"));
                    *self.state[connection].context_closed_again = Some(deed);
                }
                if self.returned_or(closes_again, explain) {
                    self.exercise(closes_again);
                }
            }
            Call::Acknowledge { consumer, .. } => self.acknowledge_after_close(consumer, closure),
            Call::Receive { .. } | Call::ReceiveNoWait { .. } | Call::ReceiveForEver { .. }
                if matches!(self.outcome, Outcome::Received(_)) =>
            {
                let symptom = Symptom::ClosedDelivered;
                let breach =
                    Breach::new(must_throw, symptom, Allowed::exception(IllegalStateException));
                self.report_and_end(explain(breach).also(cascade));
            }
            Call::Send(ref sending) => {
                let misaddressed = self.state[sending.producer].destination.is_some()
                    == sending.destination.is_some();
                self.record_send(sending);
                let gone = self.state[sending.message]
                    .destination
                    .is_some_and(|it| self.state.is_deleted(it));
                // When errors coincide, any of their exceptions will do (L-42).
                match self.thrown() {
                    Some(UnsupportedOperationException) if misaddressed => {}
                    Some(ExceptionClass::InvalidDestinationException) if gone => {}
                    _ => self.refuse_work(must_throw, cascade, closure),
                }
                self.refuse_send(sending.message, must_throw);
            }
            Call::CreateTemporary { .. } | Call::CreateMessage { .. } => {
                self.refuse_work(must_throw, cascade, closure)
            }
            _ if call.creates().is_some() => self.refuse_work(must_throw, cascade, closure),
            Call::Commit { .. } | Call::Unsubscribe { .. } | Call::SetClientId { .. } => {
                self.must_refuse(must_throw, IllegalStateException, explain);
            }
            // The rest change nothing even if they wrongly return, so the trace goes on.
            _ => {
                if let Some(breach) = self.unless_refused(must_throw, IllegalStateException) {
                    self.report(explain(breach));
                }
            }
        }
    }

    fn refuse_work(&mut self, rule: jms_specs::Rule, cascade: jms_specs::Rules, closure: Closure) {
        let worked = self.thrown().is_none();
        if self.thrown() == Some(IllegalStateException) {
            self.exercise(cascade);
        }
        self.must_refuse(rule, IllegalStateException, |breach| {
            breach.also(when(worked, cascade)).because(*closure.event, closure.of)
        });
    }

    fn acknowledge_after_close(&mut self, consumer: ConsumerId, closure: Closure) {
        let explain = |breach: Breach| breach.because(*closure.event, closure.of);
        if self.state[self.state[consumer].session].mode == SessionMode::Client {
            self.must_refuse(ACK_006, IllegalStateException, explain);
            self.amid(when(self.acknowledges_context(), CTX_006));
        } else if self.thrown() != Some(IllegalStateException) {
            // One passage says that it is ignored, another that it throws (L-53).
            let call = self.call.label();
            let symptom = self.thrown().map_or(Symptom::NotRefused { call }, Symptom::ClosedThrew);
            let breach = Breach::new(ACK_006, symptom, Allowed::exception(IllegalStateException));
            self.report(explain(breach).at_most(Severity::Note));
        }
    }

    /// A producer or consumer that was closed on its own may do anything but deliver (L-45).
    fn use_after_own_close(&mut self, closure: Closure) {
        match (self.call, self.outcome) {
            (Call::Receive { .. } | Call::ReceiveNoWait { .. }, Outcome::Received(_)) => {
                let symptom = Symptom::ClosedDelivered;
                let breach = Breach::new(SESS_012, symptom, Allowed::NullOrException);
                self.report_and_end(breach.because(*closure.event, closure.of));
            }
            (&Call::Receive { consumer, .. } | &Call::ReceiveNoWait { consumer }, _) => {
                self.withheld(self.state[consumer].store, SESS_012.into());
            }
            (Call::Send(sending), _) => {
                self.record_send(sending);
                self.state[sending.message].in_doubt = true;
                self.dispatch(sending.message);
            }
            _ => {}
        }
    }
}
