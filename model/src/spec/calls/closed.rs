//! Using what has been closed (sections 6.1.8, 6.2.15 and 8.8). Once a connection or session is
//! closed, `close` on it or its children is ignored, and any other call throws.

use super::*;

impl Turn<'_> {
    pub(super) fn use_after_close(&mut self, closure: Closure) {
        let (rule, closes_again) = match closure.of {
            Object::Connection(_) => (CONN_012, CONN_013),
            Object::Session(_) => (SESS_007, SESS_008),
            child => return self.use_after_own_close(child),
        };
        match *self.call {
            Call::Close { .. } => _ = self.must_return(closes_again),
            // A closed browser may do anything (L-45).
            Call::Browse { .. } => {}
            Call::Acknowledge { consumer, .. } => {
                // Outside CLIENT mode, one passage says that it is ignored, another that it throws (L-53).
                let counts = self.state[self.state[consumer].session].mode == SessionMode::Client;
                if counts || !self.threw(IllegalStateException) {
                    self.refuse(ACK_006, counts, !counts);
                }
            }
            Call::Receive { .. } | Call::ReceiveNoWait { .. } | Call::ReceiveForEver { .. }
                if matches!(self.outcome, Outcome::Received(_)) =>
            {
                let allowed = Allowed::exception(IllegalStateException);
                self.report_and_end(Deviation::new(rule, Symptom::ClosedDelivered, allowed));
            }
            Call::Send(ref sending) => {
                self.record_send(sending);
                if !self.mistake_in(sending).is_some_and(|(_, class)| self.threw(class)) {
                    self.refuse(rule, true, false);
                }
                self.discard(sending.message, Fate::Refused(rule));
            }
            // When errors coincide, any of their exceptions will do (L-42).
            _ if self.threw(InvalidSelectorException) && self.has_bad_selector() => {}
            // A context may answer these by itself, with no use of its closed session (L-55).
            Call::GetMode { session } => {
                self.refuse(rule, false, self.state.is_simplified(session))
            }
            Call::CreateProducer { session, .. } | Call::CreateMessage { session, .. } => {
                self.refuse(rule, true, self.state.is_simplified(session));
            }
            Call::CreateTemporary { .. }
            | Call::Commit { .. }
            | Call::Unsubscribe { .. }
            | Call::SetClientId { .. } => {
                self.refuse(rule, true, false);
            }
            _ => self.refuse(rule, self.call.creates().is_some(), false),
        }
    }

    fn has_bad_selector(&self) -> bool {
        let text = self.call.selector().filter(|it| !it.is_empty());
        text.and_then(|it| self.state.parse_filter(it)).is_some_and(|it| it.is_err())
    }

    /// The call must throw. One that has no effect changes nothing by returning, so the trace goes on.
    fn refuse(&mut self, rule: Rule, has_effect: bool, contested: bool) {
        let Some(mut deviation) = self.unless_thrown(rule, IllegalStateException) else { return };
        match (self.thrown(), self.call) {
            // The failure of its connection is a cause too (L-42).
            (Some(_), call) if call.subject().is_some_and(|it| self.state.is_reconnected(it)) => {
                return;
            }
            (Some(class), _) => deviation.symptom = Symptom::ClosedThrew(class),
            (None, Call::Invoke { .. } | Call::GetMode { .. }) => {
                deviation.symptom = Symptom::ClosedAnswered
            }
            (None, _) => self.end_trace_if(has_effect),
        }
        self.report(deviation.contested_if(contested));
    }

    /// A producer or consumer that was closed on its own may do anything but deliver (L-45).
    fn use_after_own_close(&mut self, object: Object) {
        match (self.call, self.outcome) {
            (Call::Receive { .. } | Call::ReceiveNoWait { .. }, Outcome::Received(_)) => {
                self.report_and_end(Deviation::new(
                    SESS_012,
                    Symptom::ClosedDelivered,
                    Allowed::NullOrException,
                ));
                return;
            }
            (&Call::Receive { consumer, .. } | &Call::ReceiveNoWait { consumer }, _) => {
                self.tell(Effect::Withheld(consumer));
            }
            (Call::Send(sending), _) => self.send_in_doubt(sending),
            _ => {}
        }
        let is_tested = object.kind() != ObjectKind::Browser
            && !self.state.is_simplified(object)
            && !self.state.is_broken(object)
            && !matches!(self.call, Call::Close { .. });
        // Any exception will do, since other errors may coincide with the close (L-42).
        if is_tested && self.thrown().is_none() {
            let allowed = Allowed::exception(IllegalStateException);
            self.report(Deviation::new(TCK_001, Symptom::ClosedChildAnswered, allowed).contested());
        }
    }
}
