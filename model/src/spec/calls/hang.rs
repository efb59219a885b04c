//! Calls that do not return, or return late (L-04). Flow control may block a send (L-05).

use super::*;

impl State {
    /// The rule that a call breaks by never returning.
    pub(crate) fn rule_for_returning(&self, call: &Call) -> Option<Rule> {
        Some(match *call {
            _ if call.subject().is_some_and(|it| self.may_be_down(it)) => return None,
            Call::Close { object } if self.receives_ended_by(object).next().is_some() => {
                ends_receives(object)
            }
            Call::Close { object: Object::Connection(_) } => CONN_007,
            Call::Close { object: Object::Session(_) } => SESS_006,
            Call::Close { object: Object::Consumer(_) } => SESS_012,
            Call::Close { object: Object::Producer(_) } => ASYNC_008,
            Call::Start { .. } => CONN_006,
            Call::Stop { .. } => CONN_004,
            Call::Receive { .. } | Call::ReceiveBody { untimed: None, .. } => SESS_010,
            Call::ReceiveBody { untimed: Some(Untimed::ForEver), .. } => return None,
            Call::ReceiveNoWait { .. } | Call::ReceiveBody { .. } => SESS_011,
            Call::Request { .. } => TEMP_009,
            // A browser may wait for its connection to start (L-46).
            Call::Browse { browser } if self.connection_of(browser).is_started() => BROWSE_002,
            Call::Acknowledge { .. } => ACK_002,
            Call::Recover { .. } => ACK_008,
            Call::Commit { .. } => TX_003,
            Call::Rollback { .. } => TX_006,
            Call::Xa { .. } | Call::XaRecover { .. } => XA_004,
            Call::SetClientId { .. }
            | Call::CreateSession { .. }
            | Call::CreateProducer { .. }
            | Call::CreateConsumer { .. }
            | Call::CreateDurable { .. }
            | Call::CreateShared { .. }
            | Call::CreateBrowser { .. }
            | Call::CreateTemporary { .. }
            | Call::Delete { .. }
            | Call::Unsubscribe { .. }
                if self.is_at_rest() && self.closure_met_by(call).is_none() =>
            {
                API_003
            }
            _ => return None,
        })
    }

    /// Whether a call has nothing to wait for: no other thread of the client, and no failure.
    fn is_at_rest(&self) -> bool {
        self.tasks.is_empty()
            && self.consumers.values().all(|it| !it.has_listened)
            && self.sessions.values().all(|it| it.holding.is_none() && it.outstanding.is_empty())
            && self.connections.values().all(|it| it.broken.is_none())
    }

    /// Whether the call's connection has a listener that was closed or removed. If the provider has
    /// wrongly entered it again, the call may be waiting for it.
    pub fn may_meet_former_listener(&self, call: &Call) -> bool {
        let Some(connection) = call.subject().map(|it| self.root_of(it)) else { return false };
        let is_former = |it: &Consumer| {
            it.has_listened
                && (!it.listening || it.closed.is_some())
                && self[it.session].connection == connection
        };
        !self.is_closed(connection) && self.consumers.values().any(is_former)
    }
}

impl Turn<'_> {
    /// A call that the harness gave up on.
    pub(super) fn hang(&mut self) {
        // It is right to block until a message comes, so what may be wrong is that none came.
        if let Call::ReceiveBody { consumer, untimed: Some(Untimed::ForEver), .. } = *self.call {
            self.stay_silent(consumer, self.state.now.saturating_sub(self.began));
            return self.leave_undecided_unless_ended();
        }
        match self.state.rule_for_returning(self.call) {
            Some(rule) if !self.state.may_meet_former_listener(self.call) => self.hang_under(rule),
            _ => self.leave_undecided(),
        }
    }

    /// A hang breaks the rule only if it lasted to the deadline while the provider answered others.
    pub fn hang_under(&mut self, rule: Rule) {
        if self.is_final(self.overrun()) {
            self.report_and_end(self.not_returned(rule, self.call).after_waiting(self.overrun()));
        } else {
            self.leave_undecided();
        }
    }

    /// How long the call has taken beyond its own wait.
    fn overrun(&self) -> u64 {
        self.state.now.saturating_sub(self.began.saturating_add(self.call.wait()))
    }

    /// A call that returned, but took as long as one that is given up. It is the same stall.
    pub fn slow_return(&self) -> Option<Deviation> {
        let call = if let Call::Within { inner, .. } = self.call { inner } else { self.call };
        let is_slow = self.is_final(self.overrun())
            && *self.outcome != Outcome::Hung
            && !self.state.may_meet_former_listener(call);
        let rule = is_slow.then(|| self.state.rule_for_returning(call)).flatten()?;
        Some(self.not_returned(rule, call).after_waiting(self.overrun()).if_repeated())
    }

    pub fn not_returned(&self, rule: Rule, call: &Call) -> Deviation {
        let symptom =
            Symptom::NotReturned { call: call.label(), on: call.subject().map(Object::kind) };
        Deviation::new(rule, symptom, Allowed::ReturnWithin(self.deadline()))
    }
}
