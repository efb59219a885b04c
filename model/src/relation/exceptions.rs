//! Calls that must return and calls that must throw (section 10.3, L-42).

use super::provenance::when;
use super::{Breach, Certainty, Turn};
use crate::vocabulary::ExceptionClass::{self, *};
use crate::vocabulary::{Call, Outcome};
use jms_specs::Rule::{self, *};

impl Turn<'_> {
    pub(super) fn thrown(&self) -> Option<ExceptionClass> {
        match self.outcome {
            Outcome::Threw(exception) => Some(exception.class),
            _ => None,
        }
    }

    /// Whether the call returned, as it must. If it threw, its effect is unknown.
    pub(super) fn returned(&mut self, rule: Rule) -> bool {
        self.returned_or(rule, |breach| breach)
    }

    pub(super) fn returned_or(&mut self, rule: Rule, blame: impl FnOnce(Breach) -> Breach) -> bool {
        let Some(class) = self.thrown() else { return true };
        // The broker's administrator may refuse a user, a resource or a destination (L-15).
        let by_policy = match class {
            JMSSecurityException | ResourceAllocationException => true,
            InvalidDestinationException => {
                !matches!(self.step.call, Call::Unsubscribe { .. }) && rule != DUR_013
            }
            _ => false,
        };
        if by_policy {
            self.leave_undecided();
        } else {
            let shape = format!("{} threw {class}", self.step.call.label());
            let breach = Breach::new(rule, shape, "a normal return");
            self.report_and_end(blame(breach).certainty(Certainty::IfRepeated));
        }
        false
    }

    pub(super) fn leave_undecided(&mut self) {
        self.ruling.undecided = Some(format!("{} {}", self.step.call.label(), self.outcome));
        self.ruling.ends_trace = true;
    }

    /// The breach, unless the call threw `class` or a subclass, as `rule` says it must.
    pub(super) fn unless_refused(&mut self, rule: Rule, class: ExceptionClass) -> Option<Breach> {
        let label = self.step.call.label();
        match self.thrown() {
            Some(thrown) if thrown == class || (class == JMSException && thrown.is_jms()) => {
                self.exercise(rule);
                None
            }
            Some(thrown) => Some(
                Breach::new(rule, format!("{label} threw {thrown}"), class.to_string())
                    .certainty(Certainty::IfRepeated),
            ),
            None => Some(Breach::new(rule, format!("{label} did not throw"), class.to_string())),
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

    /// The adapter could not make the call, so nothing happened.
    pub(super) fn lacks_support(&mut self) {
        self.ruling.unsupported = match self.step.call {
            Call::Connect { administered, .. } => when(administered, CONN_015),
            Call::CreateSession { mode, .. } => when(mode.is_none(), SESS_002),
            Call::CreateDurable { .. } | Call::Unsubscribe { .. } => {
                Rule::select("DUR").unwrap_or_default()
            }
            _ => Default::default(),
        };
    }
}
