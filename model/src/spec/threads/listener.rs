//! Message listeners (sections 6.2.13 and 8.7).

use super::*;

impl Turn<'_> {
    pub(super) fn enter(&mut self, id: ConsumerId, delivery: &Delivery, at: Option<u64>) {
        if self.state.may_be_down(id) && self.state.is_closed(id) {
            return self.end_trace();
        }
        if let Some((rule, symptom)) = self.forbidden_entry(id, at) {
            return self.report_and_end(Deviation::new(rule, symptom, Allowed::NoEvent));
        }
        let Consumer { session, store, .. } = self.state[id];
        let copy = self.state[store].waiting.iter().find(|it| Some(it.message) == delivery.message);
        let retry = copy.is_some_and(|copy| copy.seen) || delivery.redelivered;
        // Unless the event has a time, it may have waited to be asked for since long before.
        let (began, by) = at.map_or((0, self.state.now), |at| (at, at));
        self.nested(self.call, self.outcome, began, |turn| turn.deliver(id, delivery, by));
        self.state[session].holding = Some(Holding { of: id.into(), retry });
        self.tell(Effect::Held(session));
    }

    fn forbidden_entry(&self, id: ConsumerId, at: Option<u64>) -> Option<(Rule, Symptom)> {
        let consumer = &self.state[id];
        // It was entered before the close ended, so it is the stop that failed.
        if consumer.closed.zip(at).is_some_and(|(closure, at)| at < closure.at)
            && self.state.connection_of(id).closed().is_none()
            && let Some(rule) = self.state.stopped_by(id)
        {
            return Some((rule, Symptom::StoppedDelivered));
        }
        Some(match consumer.closed.map(|closure| closure.of) {
            Some(Object::Connection(_)) => (CONN_007, Symptom::ClosedListenerEntered),
            Some(Object::Session(_)) => (SESS_007, Symptom::ClosedListenerEntered),
            Some(_) => (SESS_012, Symptom::ClosedListenerEntered),
            // It may have been entered before its removal, and then it is the stop that failed.
            None if !consumer.listening && self.state.stopped_by(id).is_some() => return None,
            None if !consumer.listening => (LISTEN_001, Symptom::RemovedListenerEntered),
            None => self.state[consumer.session]
                .holding
                .and(Some((LISTEN_002, Symptom::ListenersOverlapped)))?,
        })
    }

    /// A call that a listener or callback makes on its own thread.
    pub(super) fn within(&mut self, session: SessionId, call: &Call) {
        let Some(Holding { of, .. }) = self.state[session].holding else { return };
        let halts = matches!(call, Call::Close { .. } | Call::Stop { .. });
        let own = call.subject().filter(|&object| halts && self.state.encloses(object, of));
        let awaited =
            self.state.tasks.values().any(|it| self.state.held_up_by(it).any(|it| it == session));
        self.nested(call, self.outcome, self.began, |turn| match (of, own, call) {
            // A call that is refused for being made here has done nothing, failure or not.
            (Object::Producer(_), ..) if turn.threw(IllegalStateException) => {
                turn.call_from_callback()
            }
            _ if turn.state.is_broken(session) && turn.thrown().is_some() => turn.judge(),
            (Object::Producer(_), ..) => turn.call_from_callback(),
            (_, Some(Object::Consumer(_)), _) => turn.halt_own(LISTEN_013),
            (_, Some(_), Call::Stop { .. }) => turn.halt_own(LISTEN_010),
            (_, Some(_), _) => turn.halt_own(LISTEN_011),
            (_, None, _) if awaited => turn.call_while_awaited(),
            (_, None, _) => turn.judge(),
        });
    }

    /// A listener keeps the use of its session while a stop or close waits for it.
    fn call_while_awaited(&mut self) {
        // Flow control may block a send (L-05).
        let may_block = matches!(self.call, Call::Send(_))
            || self.call.subject().is_some_and(|it| self.state.may_be_down(it));
        if *self.outcome == Outcome::Hung && !may_block {
            return self.hang_under(LISTEN_009);
        }
        self.tell(Effect::CallingWhileAwaited);
        self.judge();
    }

    /// A listener may close its own consumer. Its stop or close of its own session or connection
    /// may be refused instead (L-09).
    fn halt_own(&mut self, rule: Rule) {
        if *self.outcome == Outcome::Hung {
            self.hang_under(rule);
        } else if rule != LISTEN_013 && self.threw(IllegalStateException) {
            self.kept(rule | when(rule == LISTEN_011, TCK_003));
            self.end_if_closed_in_part();
        } else if self.must_return(rule) {
            let is_open = self.call.subject().is_some_and(|it| !self.state.is_closed(it));
            if rule != LISTEN_013 && is_open {
                self.note_unless_thrown(TCK_003, IllegalStateException);
            }
            self.judge();
        }
    }

    /// A connection's contexts are closed one by one, and those before a refusal stay closed.
    pub(super) fn end_if_closed_in_part(&mut self) {
        if let Call::Close { object: Object::Connection(id) } = *self.call {
            self.end_trace_if(
                self.state.is_simplified(id) && self.state.open_sessions_of(id).len() > 1,
            );
        }
    }

    /// A listener or callback returns, or throws.
    pub(super) fn leave(&mut self, session: SessionId, throws: bool) {
        self.tell(Effect::Leaving(session));
        let Some(Holding { of: Object::Consumer(_), retry }) = self.state[session].holding.take()
        else {
            return;
        };
        match (self.state.is_automatic(session), throws) {
            // The message stays in hand, and the next is delivered (LISTEN-006, LISTEN-007).
            (false, _) => {}
            (true, false) => {
                self.acknowledge_automatically(session, ACK_001);
                self.cast_shadows(session);
            }
            (true, true) => {
                let current = if retry { self.state.held_by(session) } else { Vec::new() };
                self.give_back(session, LISTEN_004, false);
                self.state.change(&current, Transition::MakeOptional);
            }
        }
    }
}
