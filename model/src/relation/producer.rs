//! Producers and sending (chapter 7).

use super::provenance::{Aside, Ground, when};
use super::state::{Closure, Fate, Message, Producer, UncommittedSend};
use super::{Severity, Turn};
use crate::vocabulary::ExceptionClass::{
    IllegalStateException, InvalidDestinationException, UnsupportedOperationException,
};
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn create_producer(
        &mut self,
        session: SessionId,
        id: ProducerId,
        destination: Option<Destination>,
    ) {
        if self.returned(SESS_014) {
            self.state.producers.insert(id, Producer { session, destination, closed: None });
        }
    }

    pub(super) fn close_producer(&mut self, id: ProducerId) {
        if self.returned(SESS_014) {
            let event = Aside(self.now().did("closed"));
            self.state[id].closed = Some(Closure { of: id.into(), event });
        }
    }

    pub(super) fn send(
        &mut self,
        producer: ProducerId,
        id: MessageId,
        named: Option<Destination>,
        persistent: bool,
    ) {
        self.record_send(producer, id, named, persistent);
        let Producer { session, destination, .. } = self.state[producer];
        if destination.is_some() == named.is_some() {
            // The Javadoc also names this exception for a producer whose destination is invalid.
            let contested = named.is_none() && self.thrown() == Some(InvalidDestinationException);
            let severity = if contested { Severity::Note } else { Severity::Violation };
            self.must_refuse(SESS_014, UnsupportedOperationException, |it| it.at_most(severity));
            return self.destroy(id, Ground::new(self.now().did("failed to send"), SESS_014));
        }
        let stopped = !self.state.connection_of(session).started;
        let rule = match (self.thrown(), destination.or(named)) {
            (Some(UnsupportedOperationException), _) => SESS_014,
            (Some(IllegalStateException), _) if stopped => CONN_002,
            (_, Some(Destination::Topic(_))) => TOPIC_001,
            _ => QUEUE_002,
        };
        if self.returned(rule) {
            *self.state[id].on_trial |= when(stopped, CONN_002);
            self.dispatch(id);
        }
    }

    pub(super) fn record_send(
        &mut self,
        producer: ProducerId,
        id: MessageId,
        named: Option<Destination>,
        persistent: bool,
    ) {
        let Producer { session, destination, .. } = self.state[producer];
        let message = Message {
            producer,
            session,
            destination: named.or(destination),
            persistent,
            in_doubt: false,
            fate: Fate::Uncommitted,
            sent: Aside(self.now().did("sent")),
            on_trial: Aside::default(),
        };
        self.state.messages.insert(id, message);
    }

    /// A transacted session holds its sends until it commits. Any other releases them at once.
    pub(super) fn dispatch(&mut self, message: MessageId) {
        let session = self.state[message].session;
        let session = &mut self.state[session];
        if session.mode == SessionMode::Transacted && session.closed.is_none() {
            session.uncommitted.push(UncommittedSend { message, newer_subscriptions: Vec::new() });
        } else {
            self.release(message, None, &[]);
        }
    }
}
