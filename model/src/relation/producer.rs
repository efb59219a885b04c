//! Producers and sending (chapter 7).

use super::content::with_body;
use super::provenance::{Aside, Ground, when};
use super::state::{Closure, Detail, Fate, Message, Producer, UncommittedSend};
use super::{Severity, Turn};
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::*;
use jms_specs::Rules;
use std::sync::Arc;

impl Turn<'_> {
    pub(super) fn create_producer(
        &mut self,
        session: SessionId,
        id: ProducerId,
        destination: Option<Destination>,
    ) {
        // The refusal may come now or at the send.
        if self.thrown().is_some() && destination.is_some_and(|it| self.state.is_deleted(it)) {
            return;
        }
        if self.reached(session, destination, Rules::empty()) {
            let settings = Settings::default();
            self.state
                .producers
                .insert(id, Producer { session, destination, settings, closed: None });
        }
    }

    pub(super) fn close_producer(&mut self, id: ProducerId) {
        if self.returned(API_003) {
            let event = Aside(self.now().did("closed"));
            self.state[id].closed = Some(Closure { of: id.into(), event });
        }
    }

    pub(super) fn send(&mut self, sending: &Sending) {
        let (id, Producer { session, destination, .. }) =
            (sending.message, self.state[sending.producer].clone());
        let writable = sending.draft.and_then(|draft| self.state[draft].object.as_ref());
        let read_only = writable.is_some_and(|object| !object.properties_are_writable());
        self.record_send(sending);
        let message = &self.state[id];
        let stillborn = message
            .due()
            .zip(message.expiry())
            .is_some_and(|(due, end)| end.earliest() <= due.earliest());

        let refusal = if destination.is_some() == sending.destination.is_some() {
            self.refuse_misaddressed(destination.is_none());
            SESS_014
        } else if sending.callback == Some(Callback::Null)
            && !message.asynchronous
            && !self.state.is_simplified(session)
        {
            self.must_refuse(ASYNC_012, IllegalArgumentException, |breach| breach);
            ASYNC_012
        } else if read_only {
            self.must_refuse(CTX_008, MessageNotWriteableException, |breach| breach);
            CTX_008
        } else if message.destination.is_some_and(|it| self.state.is_deleted(it)) {
            return self.send_to_deleted(sending);
        } else if stillborn && self.thrown().is_some() {
            // It would expire before it is due (L-41).
            EXP_003
        } else {
            return self.send_validly(sending, session);
        };
        self.refuse_send(id, refusal);
    }

    fn refuse_misaddressed(&mut self, unaddressed: bool) {
        // The Javadoc also names an exception for a producer with an invalid destination (L-42).
        let contested = unaddressed && self.thrown() == Some(InvalidDestinationException);
        let at_most = if contested { Severity::Note } else { Severity::Violation };
        self.must_refuse(SESS_014, UnsupportedOperationException, |breach| breach.at_most(at_most));
    }

    pub(super) fn refuse_send(&mut self, id: MessageId, rule: jms_specs::Rule) {
        let shown = when(self.state[id].asynchronous, ASYNC_002);
        *self.state.no_event_shows |= shown;
        self.destroy(id, Ground::new(self.now().did("failed to send"), rule));
    }

    fn send_validly(&mut self, sending: &Sending, session: SessionId) {
        let id = sending.message;
        let (stopped, message) = (!self.state.connection_of(session).started, &self.state[id]);
        let rule = match self.thrown() {
            Some(UnsupportedOperationException) if message.detail.is_none() => Some(SESS_014),
            Some(IllegalStateException) if stopped => Some(CONN_002),
            _ => None,
        };
        let supplied = message.detail.as_ref().map(|it| it.content_rules).unwrap_or_default();
        let supplied = supplied
            | when(sending.callback.is_some() && self.state.is_simplified(session), CTX_010);
        let returned = match rule {
            Some(rule) => self.returned_or(rule, |breach| breach.amid(supplied)),
            None => self.reached(session, message.destination, supplied),
        };
        if !returned {
            return;
        }
        *self.state[id].on_trial |= when(stopped, CONN_002);
        self.accept_send(sending);
    }

    /// What follows from a send that returned.
    pub(super) fn accept_send(&mut self, sending: &Sending) {
        let id = sending.message;
        if let Outcome::Sent(headers) = self.outcome {
            self.check_headers(id, headers, self.span(), Default::default());
        }
        if let Some(draft) = sending.draft {
            let headers = self.state[id].headers().cloned();
            // A producer may or may not leave its stamp on the object.
            self.state[draft].object.take_if(|_| sending.stamp.is_some());
            if let Some(object) = &mut self.state[draft].object {
                object.sent(headers.as_ref());
            }
            if let Some(earlier) = self.state[draft].last_sent.replace(id) {
                self.note_reuse(earlier);
            }
        }
        if let Some(callback) = sending.callback.filter(|_| self.state[id].asynchronous) {
            let session = self.state[id].session;
            self.state[session].outstanding.push((id, callback));
            self.state[id].in_doubt = true;
        }
        self.dispatch(id);
    }

    pub(super) fn record_send(&mut self, sending: &Sending) {
        let Producer { session, destination, settings, .. } = self.state[sending.producer];
        let overrides = sending.overrides_producer();
        let header_rules =
            when(overrides, MSG_004) | when(!overrides && settings == Settings::default(), MSG_003);
        let settings = sending.settings(settings);
        let plain = Settings { non_persistent: settings.non_persistent, ..Settings::default() };
        let detailed = settings != plain || sending.is_described() || sending.stamp.is_some();
        let detail = detailed.then(|| {
            let other_session =
                sending.draft.is_some_and(|draft| self.state[draft].session != session);
            let content_rules = when(sending.foreign || other_session, MSG_014)
                | when(sending.body_only, CTX_009)
                | when(sending.stamp.is_some(), CTX_007);
            let (span, content) = (self.span(), self.content_sent(sending));
            Arc::new(Detail { settings, span, content, headers: None, header_rules, content_rules })
        });
        let message = Message {
            producer: sending.producer,
            session,
            destination: sending.destination.or(destination),
            persistent: !settings.non_persistent,
            asynchronous: sending.callback.is_some_and(|callback| callback != Callback::Null),
            detail,
            in_doubt: false,
            fate: Fate::Uncommitted,
            sent: Aside(self.now().did("sent")),
            on_trial: Aside::default(),
        };
        self.state.messages.record(sending.message, message);
    }

    fn content_sent(&self, sending: &Sending) -> Option<Content> {
        let content = match sending.draft {
            Some(draft) => self.state[draft].object.as_ref()?.content()?,
            None => sending.content.as_deref().cloned().unwrap_or_default(),
        };
        let mut content = with_body(content, sending.message);
        if let Some(stamp) = sending.stamp.as_deref().cloned() {
            content.properties.extend(stamp.properties);
            content.correlation_id = stamp.correlation_id.or(content.correlation_id);
            content.jms_type = stamp.jms_type.or(content.jms_type);
            content.reply_to = stamp.reply_to.or(content.reply_to);
        }
        Some(content)
    }

    /// A transacted session holds its sends until it commits. Any other releases them at once.
    pub(super) fn dispatch(&mut self, message: MessageId) {
        let session = self.state[message].session;
        let session = &mut self.state[session];
        if session.mode == SessionMode::Transacted && session.closed.is_none() {
            let (newer_subscriptions, branch) = (Vec::new(), session.branch);
            session.uncommitted.push(UncommittedSend { message, newer_subscriptions, branch });
        } else {
            self.release(message, None, &[]);
        }
    }
}
