//! What `JMSContext` adds to the classic API (sections 6.1.4, 6.1.8 and 8.6).

use super::provenance::when;
use super::state::Closure;
use super::{Allowed, Breach, Certainty, State, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::ExceptionClass::MessageFormatException;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::{Area, Rules};

/// Whether `receiveBody` can give this body as this class, if the specification says.
pub(super) fn is_assignable(body: &Body, class: BodyClass) -> Option<bool> {
    use BodyClass::*;
    let own = match body {
        Body::None | Body::Stream(_) | Body::Text(Value::Null) | Body::Object(Value::Null) => {
            return Some(false);
        }
        Body::Bytes(Value::Bytes(bytes)) if bytes.is_empty() => return None,
        Body::Map(map) if map.is_empty() => return None,
        // `byte[]` is serialisable, and so are most maps.
        Body::Bytes(_) | Body::Map(_) if class == Serializable => return None,
        Body::Text(_) | Body::Object(Value::String(_)) => String,
        Body::Bytes(_) | Body::Object(Value::Bytes(_)) => Bytes,
        Body::Map(_) => Map,
        Body::Object(Value::Int(_)) => Integer,
        Body::Object(_) => Serializable,
    };
    Some([own, Serializable, Object].contains(&class))
}

impl State {
    pub(super) fn is_simplified(&self, session: SessionId) -> bool {
        self.connection_of(session).api == Api::Simplified
    }

    /// The rules by which a context's connection is still stopped.
    pub(super) fn kept_stopped_by(&self, session: SessionId) -> Rules {
        let connection = self[session].connection;
        let siblings = self.sessions.values().filter(|it| it.connection == connection).count();
        when(
            self.is_simplified(session),
            when(!*self[connection].ever_started, CTX_003) | when(siblings > 1, CTX_004),
        )
    }
}

impl Turn<'_> {
    /// What a call shows by being made on a context.
    pub(super) fn note_simplified(&mut self, connection: ConnectionId) {
        let opens = matches!(self.call, Call::CreateSession { .. } | Call::SetClientId { .. });
        self.state[connection].used |= !opens;
        self.blame_second_close(connection);
        let sibling_closed = self
            .state
            .sessions
            .values()
            .any(|it| it.connection == connection && it.closed.is_some());
        let sibling = when(sibling_closed && self.state[connection].closed.is_none(), CTX_005);
        // A message throws checked exceptions in every API.
        let on_message = matches!(
            self.call,
            Call::Acknowledge { first: true, .. } | Call::Read { .. } | Call::Overwrite { .. }
        );
        let threw = self.thrown().is_some() && !on_message;
        for breach in self.ruling.breaches.iter_mut().filter(|it| it.rule.area() != Area::CTX) {
            let no_twin = when(threw && demands_jms_exception(breach), CTX_001);
            let blamed = breach.clone().perhaps(sibling).amid(no_twin);
            *breach = blamed.finish(self.context, breach.step);
        }
        let threw_rightly = threw && !(self.ruling.exercised - API_001).is_empty();
        self.exercise(when(threw_rightly, CTX_001));

        // A consumer that is refused may have started the connection or not.
        let refused =
            self.thrown().is_some() && matches!(self.call.creates(), Some(Object::Consumer(_)));
        let stopped = !self.state[connection].started && self.state[connection].closed.is_none();
        self.ruling.ends_trace |= refused && stopped;
    }

    /// A provider that counts a second close as another context's takes the connection from under
    /// the rest. Any call may show that.
    fn blame_second_close(&mut self, connection: ConnectionId) {
        let is_open = self.call.subject().is_some_and(|it| self.state.is_open(it));
        let second_close = self.state[connection].context_closed_again;
        let Some(close) = second_close.filter(|_| is_open && self.thrown().is_some()) else {
            return;
        };
        for breach in
            self.ruling.breaches.iter_mut().filter(|it| it.certainty == Certainty::IfRepeated)
        {
            let blamed = breach.clone().under(CTX_005).because(close, connection);
            *breach = blamed.finish(self.context, breach.step);
        }
    }

    pub(super) fn set_auto_start(&mut self, id: SessionId, on: bool) {
        if self.returned(API_003) {
            self.state[id].auto_start = on;
            let connection = self.state[id].connection;
            self.put_consumers_on_trial(connection, when(self.state[connection].started, CTX_003));
        }
    }

    /// Creating a consumer starts a context's connection.
    pub(super) fn auto_start(&mut self, consumer: ConsumerId) {
        let session = self.state[consumer].session;
        let connection = self.state[session].connection;
        if self.state.is_simplified(session)
            && self.state[session].auto_start
            && !self.state[connection].started
        {
            self.state.switch(
                connection,
                true,
                self.now().did("created a consumer, and so started"),
            );
            self.put_consumers_on_trial(connection, CTX_003.into());
        }
    }

    /// The last context to close takes the connection with it, and no other does.
    pub(super) fn after_context_closed(&mut self, connection: ConnectionId) {
        if self.state.open_sessions_of(connection).is_empty() {
            let event = super::provenance::Aside(self.now().did("closed the last context of"));
            self.end_connection(connection, Closure { of: connection.into(), event });
        } else {
            self.put_consumers_on_trial(connection, CTX_005.into());
        }
    }

    /// The one message that waits for this consumer is the one whose body it gets or is refused.
    pub(super) fn receive_body(&mut self, id: ConsumerId, class: BodyClass, wait: u64) {
        let (session, store) = (self.state[id].session, self.state[id].store);
        let Some(message) = self.state[store].waiting.front().map(|copy| copy.message) else {
            return;
        };
        let Some(body) = self.state.content_of(message).and_then(|it| it.body) else { return };
        let sent = *self.state[message].sent;
        let explain = |breach: Breach| breach.about(message).because(sent, message);
        match (self.outcome, is_assignable(&body, class) == Some(true)) {
            (Outcome::Nothing, _) => self.time_out(id, wait),
            // An object message that holds a string looks like a text message.
            (Outcome::Body(got), true)
                if *got == body || payload(got).is_some() && payload(got) == payload(&body) =>
            {
                self.take_unseen(id, Rules::empty());
            }
            (Outcome::Body(_), true) => {
                let symptom = Symptom::BodyChanged(body.kind());
                let breach = explain(Breach::new(BODY_001, symptom, Allowed::Body(body)));
                // It may be that of an older message.
                let subscribed = !self.state[store].destination().is_queue();
                self.report_and_end(if subscribed {
                    breach.assuming(Assumption::PromptSubscriptions)
                } else {
                    breach
                });
            }
            (_, true) => {
                let as_unsuitable = self.thrown() == Some(MessageFormatException);
                self.returned_or(if as_unsuitable { CTX_011 } else { API_003 }, explain);
            }
            (_, false) => {
                self.must_refuse(CTX_011, MessageFormatException, explain);
                self.ruling.ends_trace |= self.thrown() != Some(MessageFormatException);
                if matches!(self.state[session].mode, SessionMode::Client | SessionMode::Transacted)
                {
                    self.take_unseen(id, CTX_013.into());
                } else if let Some(copy) = self.state[store].waiting.front_mut() {
                    copy.story.promise.circumstances |= CTX_012;
                }
            }
        }
    }
}

fn demands_jms_exception(breach: &Breach) -> bool {
    matches!(&breach.allowed, Allowed::Exceptions(classes) if classes.iter().all(|it| it.is_jms()))
}

fn payload(body: &Body) -> Option<&Value> {
    match body {
        Body::Text(value) | Body::Bytes(value) | Body::Object(value) => Some(value),
        _ => None,
    }
}
