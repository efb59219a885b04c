//! The state diagrams of the manual.

#[path = "../../tests/generated/mod.rs"]
mod generated;

use super::tests::machine;
use super::*;
use stateright::Model;
use std::collections::{BTreeMap, BTreeSet, HashSet};

type Projection = fn(&MachineState) -> &'static str;

/// In the order of the manual's diagrams.
const DIAGRAMS: [(&str, Projection); 4] = [
    ("connection", |state| state.history.describe_connection(ConnectionId(1))),
    ("acknowledgement", |state| state.history.first_message()),
    ("transaction", |state| state.history.first_message()),
    ("durable", |state| state.history.durable_subscription()),
];

fn label(Step { call, outcome, .. }: &Step, state: &State) -> String {
    match (call, outcome) {
        (_, Some(Outcome::Threw(_))) => format!("failed {}", call.name()),
        (Call::Close { object }, _) => format!("close {}", object.kind()),
        (Call::Receive { consumer, .. }, _) => {
            format!("receive ({})", state.mode(state.session_behind(*consumer)))
        }
        (&Call::CreateDurable { topic, .. }, _)
            if state.subscriptions().any(|it| it.topic != topic) =>
        {
            format!("{} (other topic)", call.name())
        }
        _ => call.name().to_owned(),
    }
}

/// Explores the machine with one message, and draws each step that changes the projection.
fn diagram(name: &str, project: Projection) -> String {
    let mut machine = machine(name);
    machine.scope.messages = 1;
    let mut pending = machine.init_states();
    let first = project(&pending[0]);
    let mut visited = HashSet::new();
    let mut edges = BTreeMap::<_, BTreeSet<_>>::new();
    while let Some(state) = pending.pop() {
        for (step, next) in machine.next_steps(&state) {
            if project(&state) != project(&next) {
                let labels = edges.entry((project(&state), project(&next))).or_default();
                labels.insert(label(&step, &state.model));
            }
            if visited.insert(next.clone()) {
                pending.push(next);
            }
        }
    }
    let id = |name: &str| name.replace(' ', "_");
    let names: BTreeSet<_> = edges.keys().flat_map(|&(from, to)| [from, to]).collect();
    let mut lines = vec!["stateDiagram-v2".to_owned()];
    let spaced = names.into_iter().filter(|name| name.contains(' '));
    lines.extend(spaced.map(|name| format!("state \"{name}\" as {}", id(name))));
    lines.push(format!("[*] --> {}", id(first)));
    lines.extend(edges.into_iter().map(|((from, to), labels)| {
        format!("{} --> {}: {}", id(from), id(to), Vec::from_iter(labels).join(", "))
    }));
    lines.join("\n    ")
}

#[test]
fn the_manual_has_the_current_diagrams() {
    const FENCE: &str = "```mermaid\n";
    const PAGE: &str = "docs/machines.md";
    let text = generated::read(PAGE);
    let mut parts: Vec<_> = text.split(FENCE).map(str::to_owned).collect();
    assert_eq!(parts.len(), DIAGRAMS.len() + 1);
    for (part, (name, project)) in parts[1..].iter_mut().zip(DIAGRAMS) {
        let end = part.find("```").unwrap();
        part.replace_range(..end, &(diagram(name, project) + "\n"));
    }
    generated::assert_current(PAGE, &parts.join(FENCE));
}
