//! Refusals that the specification leaves open and the official TCK requires. Each gives a note.

use super::*;

impl Turn<'_> {
    /// Notes a call that did not throw as the TCK requires. The trace goes on.
    pub fn note_unless_thrown(&mut self, rule: Rule, class: ExceptionClass) {
        if self.context.applies(rule)
            && let Some(deviation) = self.unless_thrown(rule, class)
        {
            self.report(deviation.contested());
        }
    }

    pub(super) fn pass_invalid(&mut self, argument: InvalidArgument) {
        let class = match argument {
            InvalidArgument::NullDestination => InvalidDestinationException,
            InvalidArgument::NullMessage => MessageFormatException,
            _ => JMSException,
        };
        self.note_unless_thrown(TCK_002, class);
    }

    pub(super) fn connect_only_as_stranger(&mut self) {
        if self.thrown().is_some() {
            self.connect_as_stranger();
        } else if self.state.refuses_strangers {
            self.note_unless_thrown(TCK_004, JMSSecurityException);
        }
    }
}
