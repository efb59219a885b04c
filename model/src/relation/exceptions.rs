//! Calls that must return and calls that must throw (section 10.3, L-42).

use super::provenance::when;
use super::{Allowed, Breach, Certainty, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::ExceptionClass::{self, *};
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};

impl Turn<'_> {
    pub(super) fn thrown(&self) -> Option<ExceptionClass> {
        match self.outcome {
            Outcome::Threw(exception) => Some(exception.class),
            _ => None,
        }
    }

    /// The broker's administrator may refuse a user or a resource (L-15).
    pub(super) fn is_refused_by_policy(&self) -> bool {
        matches!(self.thrown(), Some(JMSSecurityException | ResourceAllocationException))
    }

    /// Whether the call returned, as it must. If it threw, its effect is unknown.
    ///
    /// The rule is one that says what this very call does, or else API-003.
    pub(super) fn returned(&mut self, rule: Rule) -> bool {
        self.returned_or(rule, |breach| breach)
    }

    pub(super) fn returned_or(&mut self, rule: Rule, blame: impl FnOnce(Breach) -> Breach) -> bool {
        let Some(class) = self.thrown() else {
            self.exercise(when(rule == API_003, rule));
            return true;
        };
        // The broker's administrator may also refuse a destination (L-15).
        let by_policy = match class {
            InvalidDestinationException => {
                !matches!(self.call, Call::Unsubscribe { .. })
                    && ![DUR_013, TEMP_002, TEMP_004, TEMP_006].contains(&rule)
            }
            _ => self.is_refused_by_policy(),
        };
        if by_policy {
            self.leave_undecided();
        } else {
            let symptom = Symptom::Threw { call: self.call.label(), class };
            let breach = Breach::new(rule, symptom, Allowed::Return);
            self.report_and_end(blame(breach).certainty(Certainty::IfRepeated));
        }
        false
    }

    pub(super) fn leave_undecided(&mut self) {
        self.ruling.undecided = Some(format!("{} {}", self.call.label(), self.outcome));
        self.ruling.ends_trace = true;
    }

    /// The breach, unless the call threw `class` or a subclass, as `rule` says it must.
    pub(super) fn unless_refused(&mut self, rule: Rule, class: ExceptionClass) -> Option<Breach> {
        let call = self.call.label();
        match self.thrown() {
            Some(thrown) if thrown == class || (class == JMSException && thrown.is_jms()) => {
                self.exercise(rule);
                None
            }
            Some(thrown) => Some(
                Breach::new(
                    rule,
                    Symptom::WrongException { call, class: thrown },
                    Allowed::exception(class),
                )
                .certainty(Certainty::IfRepeated),
            ),
            None => {
                Some(Breach::new(rule, Symptom::NotRefused { call }, Allowed::exception(class)))
            }
        }
    }

    /// The call must be refused. If it is not, nobody can say what it did.
    pub(super) fn must_refuse(
        &mut self,
        rule: Rule,
        class: ExceptionClass,
        explain: impl FnOnce(Breach) -> Breach,
    ) {
        if let Some(breach) = self.unless_refused(rule, class) {
            self.ruling.ends_trace |= self.thrown().is_none();
            self.report(explain(breach));
        }
    }

    /// A call that the harness gave up on. Flow control may block a send (L-05).
    pub(super) fn hang(&mut self) {
        match self.state.rule_for_returning(self.call) {
            Some(rule) if !self.state.may_meet_former_listener(self.call) => self.hang_under(rule),
            _ => self.leave_undecided(),
        }
    }

    /// A hang breaks the rule only if it lasted to the deadline while the provider answered others.
    pub(super) fn hang_under(&mut self, rule: Rule) {
        if self.waited_in_full() {
            self.report_and_end(self.not_returned(rule, self.call, self.overrun()));
        } else {
            self.leave_undecided();
        }
    }

    /// How long the call has taken beyond its own wait.
    pub(super) fn overrun(&self) -> u64 {
        self.now().time.saturating_sub(self.began.saturating_add(self.call.wait()))
    }

    pub(super) fn waited_in_full(&self) -> bool {
        self.is_final(self.overrun())
    }

    /// A call that returned, but took as long as one that is given up. It is the same stall.
    pub(super) fn slow_return(&self) -> Option<Breach> {
        let call = if let Call::Within { inner, .. } = self.call { inner } else { self.call };
        let is_slow = self.waited_in_full()
            && *self.outcome != Outcome::Hung
            && !self.state.may_meet_former_listener(call);
        let rule = is_slow.then(|| self.state.rule_for_returning(call)).flatten()?;
        Some(self.not_returned(rule, call, self.overrun()).certainty(Certainty::IfRepeated))
    }

    pub(super) fn not_returned(&self, rule: Rule, call: &Call, waited: u64) -> Breach {
        let on = call.subject().map(|it| it.kind());
        let symptom = Symptom::NotReturned { call: call.label(), on };
        Breach::new(rule, symptom, Allowed::ReturnWithin(self.deadline()))
            .after_waiting(waited)
            .assuming(Assumption::LossDeadline)
    }
}
