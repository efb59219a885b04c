//! A machine as stateright's Explorer shows it.

use super::{Machine, MachineState};
use crate::Step;
use crate::vocabulary::{Call, Outcome};
use std::fmt;

impl Machine {
    /// The same machine, offering only the steps that the relation allows.
    #[must_use]
    pub fn for_explorer(self) -> Self {
        Self { on_show: true, ..self }
    }
}

pub(super) fn describe(Step { call, outcome, .. }: &Step) -> String {
    match (call, outcome) {
        (Call::Await { .. }, Some(Outcome::Event(event))) => event.to_string(),
        (Call::Await { .. }, _) => "nothing happens".to_owned(),
        (_, None | Some(Outcome::Ok)) => call.to_string(),
        (_, Some(outcome)) => format!("{call} -> {outcome}"),
    }
}

/// The Explorer prints a state with `Debug`.
impl fmt::Debug for MachineState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for id in self.model.connections() {
            writeln!(f, "{id}: {}", self.history.describe_connection(id))?;
        }
        write!(f, "{}", self.history)
    }
}
