//! `specs/scenarios` holds the checker's shortest path to each witness.

mod generated;

use jms_model::machines::Machine;
use jms_model::vocabulary::Call;
use jms_model::{Step, Trace};
use jms_specs::SCENARIOS;

#[test]
fn scenarios_are_the_current_witnesses() {
    let mut names = Vec::new();
    for machine in Machine::all() {
        for property in machine.properties() {
            let mut trace = machine.witness(property).unwrap();
            for step in &mut trace.steps {
                *step = Step::from(match step.call {
                    Call::Receive { consumer, .. } => Call::Receive { consumer, wait: 0 },
                    Call::Await { .. } => Call::Await { wait: 0 },
                    _ => step.call.clone(),
                });
            }
            let (name, text) = (format!("{}-{property}", machine.name()), trace.to_string());
            let (calls, _assumptions) = text.split_once("\n[assumptions]").unwrap();
            let reconnects = "\n[assumptions]\nreconnects = true\n";
            let text =
                calls.to_owned() + if trace.assumptions.reconnects { reconnects } else { "" };
            generated::assert_current(&format!("specs/scenarios/{name}.toml"), &text);
            names.push(name);
        }
    }
    for file in SCENARIOS {
        assert!(names.iter().any(|name| name == file.name), "no witness is called {}", file.name);
        file.text.parse::<Trace>().unwrap();
    }
}
