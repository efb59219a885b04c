//! A send (chapter 7).

use super::*;
use std::sync::Arc;

impl Turn<'_> {
    pub fn send(&mut self, sending: &Sending) {
        let (id, Producer { session, destination, .. }) =
            (sending.message, self.state[sending.producer].clone());
        self.record_send(sending);
        let times = self.state[id].delivery_time().zip(self.state[id].expiry());
        let expires_first = times.is_some_and(|(due, end)| end.earliest() <= due.earliest());

        let refusal = match self.mistake_in(sending) {
            Some((SESS_014, _)) => {
                self.refuse_misaddressed(destination.is_none());
                SESS_014
            }
            Some((TEMP_007, _)) => return self.send_to_deleted(sending),
            Some((rule, class)) => {
                self.must_throw(rule, class);
                rule
            }
            None if expires_first && self.thrown().is_some() => EXP_003, // L-41
            None => return self.send_validly(sending, session),
        };
        self.discard(id, Fate::Refused(refusal));
    }

    /// Why a recorded send must be refused, and with what. When errors coincide, any of their
    /// exceptions will do (L-42).
    pub fn mistake_in(&self, sending: &Sending) -> Option<(Rule, ExceptionClass)> {
        let Producer { session, destination, .. } = self.state[sending.producer];
        let misaddressed = destination.is_some() == sending.destination.is_some();
        let no_callback =
            sending.callback == Some(Callback::Null) && !self.state.is_simplified(session);
        let object = sending.draft.and_then(|draft| self.state[draft].object.as_ref());
        let read_only = object.is_some_and(|object| !object.properties_are_writable());
        let deleted = self.state.goes_to_deleted(sending.message);
        let mistakes = [
            misaddressed.then_some((SESS_014, UnsupportedOperationException)),
            no_callback.then_some((ASYNC_012, IllegalArgumentException)),
            read_only.then_some((CTX_008, MessageNotWriteableException)),
            deleted.then_some((TEMP_007, InvalidDestinationException)),
        ];
        mistakes.into_iter().flatten().min_by_key(|&(_, class)| !self.threw(class))
    }

    fn refuse_misaddressed(&mut self, unaddressed: bool) {
        if let Some(deviation) = self.unless_thrown(SESS_014, UnsupportedOperationException) {
            // The Javadoc also names an exception for a producer with an invalid destination (L-42).
            self.report(
                deviation.contested_if(unaddressed && self.threw(InvalidDestinationException)),
            );
            self.end_trace_if(self.thrown().is_none());
        }
    }

    fn send_validly(&mut self, sending: &Sending, session: SessionId) {
        let message = &self.state[sending.message];
        let returned = match self.thrown() {
            Some(UnsupportedOperationException) if message.detail.is_none() => {
                self.must_return(SESS_014)
            }
            Some(IllegalStateException) if !self.state.connection_of(session).is_started() => {
                self.must_return(CONN_002)
            }
            Some(_) if message.has_refusable_header() => {
                self.must_return_or(API_003, Deviation::contested)
            }
            _ => self.must_reach(session, message.destination),
        };
        if returned {
            self.accept_send(sending);
        }
    }

    /// What follows from a send that returned.
    pub fn accept_send(&mut self, sending: &Sending) {
        let id = sending.message;
        if let Outcome::Sent(headers) = self.outcome {
            let kept = self.check_headers(id, headers, self.span());
            self.kept(kept);
        }
        if let Some(draft) = sending.draft {
            let headers = self.state[id].headers().cloned();
            // A producer may or may not leave its stamp on the object.
            self.state[draft].object.take_if(|_| sending.stamp.is_some());
            if let Some(object) = &mut self.state[draft].object {
                object.sent(headers.as_ref());
            }
            if let Some(earlier) = self.state[draft].last_sent.replace(id) {
                self.tell(Effect::Reused(earlier));
            }
        }
        if let Some(callback) = sending.callback.filter(|_| self.state[id].asynchronous) {
            let session = self.state[id].session;
            self.state[session].outstanding.push((id, callback));
            self.state[id].in_doubt = true;
        }
        self.dispatch(id);
    }

    /// A send that may have got through or not.
    pub fn send_in_doubt(&mut self, sending: &Sending) {
        self.record_send(sending);
        self.state[sending.message].in_doubt = true;
        sending.draft.into_iter().for_each(|draft| self.state[draft].object = None);
        self.dispatch(sending.message);
    }

    pub fn record_send(&mut self, sending: &Sending) {
        let Producer { session, destination, settings, .. } = self.state[sending.producer];
        let settings_rule = match settings == Settings::default() {
            _ if sending.overrides_producer() => MSG_004,
            true => MSG_003,
            false => MSG_001,
        };
        let settings = sending.settings(settings);
        let plain = Settings { non_persistent: settings.non_persistent, ..Settings::default() };
        let detailed = settings != plain || sending.is_described() || sending.stamp.is_some();
        let detail = detailed.then(|| {
            let foreign = sending.foreign
                || sending.draft.is_some_and(|it| self.state[it].session != session);
            let (span, content) = (self.span(), self.content_sent(sending));
            Arc::new(Detail { settings, settings_rule, span, content, headers: None, foreign })
        });
        let message = Message {
            fate: Fate::Uncommitted,
            sent_after: self.state.messages.count(),
            producer: sending.producer,
            session,
            destination: sending.destination.or(destination),
            persistent: !settings.non_persistent,
            asynchronous: sending.callback.is_some_and(|callback| callback != Callback::Null),
            in_doubt: false,
            detail,
        };
        self.state.messages.record(sending.message, message);
        self.tell(Effect::Sent(sending.message));
    }

    fn span(&self) -> Span {
        let tolerance = millis(self.context.assumptions.clock_tolerance);
        Span { from: self.began, to: self.state.now, tolerance }
    }

    fn content_sent(&self, sending: &Sending) -> Option<Content> {
        let mut content = match sending.draft {
            Some(draft) => self.state[draft].object.as_ref()?.content()?,
            None => {
                with_body(sending.content.as_deref().cloned().unwrap_or_default(), sending.message)
            }
        };
        if let Some(stamp) = sending.stamp.as_deref().cloned() {
            content.properties.extend(stamp.properties);
            content.correlation_id = stamp.correlation_id.or(content.correlation_id);
            content.jms_type = stamp.jms_type.or(content.jms_type);
            content.reply_to = stamp.reply_to.or(content.reply_to);
        }
        Some(content)
    }
}
