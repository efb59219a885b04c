//! Temporary queues and topics (section 6.2.2).

use super::provenance::{Aside, Deed, when};
use super::{Allowed, Breach, Severity, State, Symptom, Turn, millis};
use crate::Assumption;
use crate::vocabulary::ExceptionClass::{InvalidDestinationException, JMSException};
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};
use jms_specs::Rules;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Temporary {
    pub(super) session: SessionId,
    /// With the rule that says that it is gone.
    pub(super) deleted: Option<(Rule, Aside<Deed>)>,
    name: Aside<Option<Value>>,
    created: Aside<Deed>,
}

impl State {
    pub(super) fn is_deleted(&self, destination: Destination) -> bool {
        self.temporaries.get(&destination).is_some_and(|it| it.deleted.is_some())
    }

    /// The connection that made a temporary destination.
    pub fn owner_of(&self, destination: Destination) -> Option<ConnectionId> {
        Some(self[self.temporaries.get(&destination)?.session].connection)
    }
}

impl Turn<'_> {
    pub(super) fn create_temporary(&mut self, session: SessionId, id: Destination) {
        if !self.returned(API_003) {
            return;
        }
        let name = if let Outcome::Value(name) = self.outcome { Some(name.clone()) } else { None };
        let mut peers = (self.state.temporaries.iter())
            .filter(|(other, it)| {
                other.is_queue() == id.is_queue() && it.deleted.is_none() && name.is_some()
            })
            .peekable();
        let has_peer = peers.peek().is_some();
        if let Some((&other, twin)) = peers.find(|(_, it)| *it.name == name) {
            let breach = Breach::new(TEMP_001, Symptom::TemporaryNameReused, Allowed::NewName);
            return self.report_and_end(breach.because(*twin.created, other));
        }
        self.exercise(when(has_peer, TEMP_001));
        let (name, created) = (Aside(name), Aside(self.now().did("created")));
        self.state.temporaries.insert(id, Temporary { session, deleted: None, name, created });
    }

    pub(super) fn delete(&mut self, id: Destination) {
        let reads = |&consumer: &ConsumerId| {
            self.state.is_open(consumer) && self.state.read_by(consumer) == Some(id)
        };
        let reader = self.state.consumers().find(reads);
        if let Some(consumer) = reader {
            let created = self.state[consumer].created.did("created, and nothing closed,");
            return self.must_refuse(TEMP_006, JMSException, |it| it.because(created, consumer));
        }
        let outlived = when(self.state[self.state[id].session].closed.is_some(), TEMP_002);
        if self.returned_or(TEMP_006, |breach| breach.amid(outlived)) {
            self.state[id].deleted = Some((TEMP_007, Aside(self.now().did("deleted"))));
        }
    }

    pub(super) fn delete_temporaries_of(&mut self, connection: ConnectionId) {
        let closed = Aside(self.now().did("closed the connection that owned"));
        for (_, temporary) in self.state.temporaries.iter_mut() {
            if self.state.sessions[&temporary.session].connection == connection {
                temporary.deleted.get_or_insert((TEMP_005, closed));
            }
        }
    }

    /// The rule that lets this session send to a temporary destination.
    fn sending_rule(&self, session: SessionId, to: Option<Destination>) -> Option<Rule> {
        let owner = self.state.owner_of(to?)?;
        Some(if owner == self.state[session].connection { TEMP_002 } else { TEMP_004 })
    }

    /// Whether a valid send to the destination, or the creation of a producer for it, returned.
    pub(super) fn reached(
        &mut self,
        session: SessionId,
        to: Option<Destination>,
        circumstances: Rules,
    ) -> bool {
        let rule = self.sending_rule(session, to).unwrap_or(API_003);
        let temporary = to.and_then(|it| self.state.temporaries.get(&it));
        let outlived = temporary.is_some_and(|it| self.state[it.session].closed.is_some());
        // Of its owner's sends, TEMP-002 says only that they can outlive the creating session.
        self.returned_or(rule, |breach| {
            let breach = if rule == TEMP_002 && !outlived { breach.under(API_003) } else { breach };
            breach.amid(circumstances)
        })
    }

    /// TEMP-004, if the message goes to another connection's temporary destination.
    pub(super) fn reaching_temporary(&self, id: MessageId) -> Rules {
        let rule = self.sending_rule(self.state[id].session, self.state[id].destination);
        when(rule == Some(TEMP_004), TEMP_004)
    }

    /// Whether the session may read the destination, and did make a consumer on it.
    pub(super) fn may_consume(&mut self, session: SessionId, id: Destination, rule: Rule) -> bool {
        let Some(temporary) = self.state.temporaries.get(&id).cloned() else {
            return self.returned(rule);
        };
        if self.state.owner_of(id) != Some(self.state[session].connection) {
            self.must_refuse(TEMP_003, JMSException, |it| it.because(*temporary.created, id));
        } else if let Some((rule, deleted)) = temporary.deleted {
            self.must_refuse(rule, InvalidDestinationException, |it| {
                it.also(SESS_015 | TEMP_006).because(*deleted, id)
            });
            self.exercise(when(self.ruling.breaches.is_empty(), SESS_015));
        } else {
            return self.returned(TEMP_002);
        }
        false
    }

    pub(super) fn send_to_deleted(&mut self, sending: &Sending) {
        let message = &self.state[sending.message];
        let Some(destination) = message.destination else { return };
        let Some((rule, deleted)) = self.state[destination].deleted else { return };
        let transacted = self.state[message.session].mode == SessionMode::Transacted;
        let confirmed = message.persistent && !message.asynchronous && !transacted;
        // Nothing says how soon a close frees what the connection held (L-37).
        let settled = rule == TEMP_007
            || self.began.saturating_sub(deleted.at.time)
                >= millis(self.context.assumptions.loss_deadline);

        if self.thrown().is_none() && message.asynchronous && !transacted {
            return self.accept_send(sending);
        }
        let Some(breach) = self.unless_refused(rule, InvalidDestinationException) else {
            self.exercise(SESS_015);
            return self.refuse_send(sending.message, rule);
        };
        let mut breach = breach.also(SESS_015 | TEMP_007).because(*deleted, destination);
        if rule == TEMP_005 {
            breach = breach.assuming(Assumption::LossDeadline);
        }
        // An unconfirmed send may fail later, in any way (L-44).
        self.ruling.ends_trace |= !confirmed;
        let firm = self.thrown().is_some() || (confirmed && settled);
        self.report(if firm { breach } else { breach.at_most(Severity::Note) });
        self.refuse_send(sending.message, rule);
    }
}
