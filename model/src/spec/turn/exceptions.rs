//! Calls that must return and calls that must throw (section 10.3, L-42).

use super::*;
use crate::vocabulary::ExceptionClass::*;
use jms_specs::Rule::{self, *};

impl Turn<'_> {
    pub fn thrown(&self) -> Option<ExceptionClass> {
        if let Outcome::Threw(exception) = self.outcome { Some(exception.class) } else { None }
    }

    pub fn threw(&self, class: ExceptionClass) -> bool {
        self.thrown() == Some(class)
    }

    /// The broker's administrator may refuse a user or a resource (L-15).
    pub fn is_refused_by_policy(&self) -> bool {
        matches!(self.thrown(), Some(JMSSecurityException | ResourceAllocationException))
    }

    /// Whether the call returned, as it must. If it threw, its effect is unknown.
    ///
    /// The rule is one that says what this very call does, or else API-003.
    pub fn must_return(&mut self, rule: Rule) -> bool {
        self.must_return_or(rule, |deviation| deviation)
    }

    pub fn must_return_or(
        &mut self,
        rule: Rule,
        amend: impl FnOnce(Deviation) -> Deviation,
    ) -> bool {
        let Some(class) = self.thrown() else {
            self.tell(Effect::Returning(rule));
            return true;
        };
        // The broker's administrator may also refuse a destination (L-15).
        let may_refuse_destination = !matches!(self.call, Call::Unsubscribe { .. })
            && ![DUR_013, TEMP_002, TEMP_004, TEMP_006].contains(&rule);
        if self.is_refused_by_policy()
            || (class == InvalidDestinationException && may_refuse_destination)
        {
            self.leave_undecided();
        } else {
            let symptom = Symptom::Threw { call: self.call.label(), class };
            self.report_and_end(
                amend(Deviation::new(rule, symptom, Allowed::Return)).if_repeated(),
            );
        }
        false
    }

    /// The call must throw `class`. If it returns, nobody can say what it did.
    pub fn must_throw(&mut self, rule: Rule, class: ExceptionClass) {
        if let Some(deviation) = self.unless_thrown(rule, class) {
            self.report(deviation);
            self.end_trace_if(self.thrown().is_none());
        }
    }

    /// The deviation, unless the call threw `class` or a subclass, as `rule` says it must.
    pub fn unless_thrown(&mut self, rule: Rule, class: ExceptionClass) -> Option<Deviation> {
        let call = self.call.label();
        let deviation = |symptom| Deviation::new(rule, symptom, Allowed::exception(class));
        match self.thrown() {
            Some(thrown) if thrown == class || (class == JMSException && thrown.is_jms()) => {
                self.kept(rule);
                None
            }
            Some(class) => Some(deviation(Symptom::WrongException { call, class }).if_repeated()),
            None => Some(deviation(Symptom::NotRefused { call })),
        }
    }
}
