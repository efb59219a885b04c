//! `JMSConsumer.receiveBody` (section 8.6).

use super::*;

/// Whether `receiveBody` can give this body as this class, if the specification says.
pub fn is_assignable(body: &Body, class: BodyClass) -> Option<bool> {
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

impl Turn<'_> {
    /// The one message that waits for this consumer is the one whose body it gets or is refused.
    /// `wait` is absent for `receiveBodyNoWait`.
    pub fn receive_body(&mut self, id: ConsumerId, class: BodyClass, wait: Option<u64>) {
        let Consumer { session, store, .. } = self.state[id];
        let Some(message) = self.state[store].waiting.front().map(|copy| copy.message) else {
            return;
        };
        let Some(body) = self.state.content_of(message).and_then(|it| it.body) else { return };
        let may_be_another = self.state.may_have_committed_to(store);
        let is_of_a_body =
            matches!(self.outcome, Outcome::Body(_)) || self.threw(MessageFormatException);
        match (self.outcome, is_assignable(&body, class) == Some(true)) {
            (Outcome::Nothing, _) => wait.into_iter().for_each(|wait| self.time_out(id, wait)),
            // A body has no tag, so nothing would tell which message this was.
            _ if may_be_another && is_of_a_body => self.end_trace(),
            _ if may_be_another => _ = self.must_return_or(API_003, |deviation| deviation),
            // An object message that holds a string looks like a text message.
            (Outcome::Body(got), true)
                if *got == body || payload(got).is_some() && payload(got) == payload(&body) =>
            {
                self.take_unseen(id);
            }
            (Outcome::Body(_), true) => {
                let symptom = Symptom::BodyChanged(body.kind());
                self.report_and_end(
                    Deviation::new(BODY_001, symptom, Allowed::Body(body)).about(message),
                );
            }
            (_, true) => {
                let rule = if self.threw(MessageFormatException) { CTX_011 } else { API_003 };
                self.must_return_or(rule, |deviation| deviation.about(message));
            }
            (_, false) => {
                if let Some(deviation) = self.unless_thrown(CTX_011, MessageFormatException) {
                    self.report_and_end(deviation.about(message));
                }
                // An AUTO or DUPS_OK session keeps it waiting (CTX-012). Any other consumes it (CTX-013).
                let copy = if self.state.is_automatic(session) {
                    self.state[store].waiting.front_mut()
                } else {
                    self.take_unseen(id);
                    self.state[session].in_hand.last_mut().map(|it| &mut it.copy)
                };
                copy.into_iter().for_each(|it| it.body_refused = true);
            }
        }
    }

    /// Consumes the first waiting message, whose object the application does not get.
    fn take_unseen(&mut self, consumer: ConsumerId) {
        if let Some(received) = &mut self.state[consumer].last_received {
            received.out_of_reach = true;
        }
        self.hand_over(consumer, 0);
    }
}

fn payload(body: &Body) -> Option<&Value> {
    match body {
        Body::Text(value) | Body::Bytes(value) | Body::Object(value) => Some(value),
        _ => None,
    }
}
