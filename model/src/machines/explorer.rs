//! A machine as a person walks through it.

use super::Machine;
use crate::Step;
use crate::vocabulary::{Call, Outcome};
use stateright::Model;

/// Where a path leads, all in words.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Position {
    /// The steps that led here from the opening calls.
    pub taken: Vec<String>,
    /// Connections, sessions, queues and subscriptions, one a line.
    pub state: Vec<String>,
    /// The steps that the relation allows next.
    pub next: Vec<String>,
    /// The properties whose premise the last step met.
    pub witnessed: Vec<&'static str>,
}

impl Machine {
    /// Follows a path, each number of which picks one of the [next](Position::next) steps.
    pub fn position(&self, path: &[usize]) -> Option<Position> {
        let (mut state, mut taken) = (self.init_states().pop()?, Vec::new());
        for &choice in path {
            let (step, next) = self.next_steps(&state).into_iter().nth(choice)?;
            taken.push(describe(&step));
            state = next;
        }
        let (model, history) = (&state.model, &state.history);
        let connections =
            model.connections().map(|id| format!("{id}: {}", history.describe_connection(id)));
        Some(Position {
            taken,
            state: connections.chain(history.to_string().lines().map(str::to_owned)).collect(),
            next: self.next_steps(&state).iter().map(|(step, _)| describe(step)).collect(),
            witnessed: (history.witnessed & self.properties())
                .iter()
                .map(|it| it.witness().name)
                .collect(),
        })
    }
}

fn describe(Step { call, outcome, .. }: &Step) -> String {
    match (call, outcome) {
        (Call::Await { .. }, Some(Outcome::Event(event))) => event.to_string(),
        (Call::Await { .. }, _) => "nothing happens".to_owned(),
        (_, None | Some(Outcome::Ok)) => call.to_string(),
        (_, Some(outcome)) => format!("{call} -> {outcome}"),
    }
}
