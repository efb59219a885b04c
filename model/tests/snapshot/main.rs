//! What people are shown of the state.

use jms_model::vocabulary::*;
use jms_model::{Context, Handover, Judge, Snapshot, Step, Trace};
use serde::Serialize;
use toml_edit::ser::ValueSerializer;

/// For each step, what it changed and what it handed over.
fn views(trace: &Trace) -> Vec<(Vec<String>, Vec<Handover>)> {
    let context = Context::new(trace.jms, trace.assumptions.clone());
    let (mut judge, mut before) = (Judge::new(&context), Snapshot::default());
    let view = |step: &Step| {
        judge.step(step).unwrap();
        assert!(!judge.has_ended(), "{}", step.call);
        let earlier = std::mem::replace(&mut before, judge.state().snapshot());
        let changes = before.changes_since(&earlier).into_iter();
        let changes = changes.map(|it| it.serialize(ValueSerializer::new()).unwrap().to_string());
        (changes.collect(), judge.state().handovers_since(&earlier))
    };
    trace.steps.iter().map(view).collect()
}

fn eventful() -> Trace {
    include_str!("eventful.toml").parse().unwrap()
}

#[test]
fn each_step_shows_what_it_changed() {
    let (trace, mut lines) = (eventful(), Vec::new());
    for (step, (changes, handovers)) in trace.steps.iter().zip(views(&trace)) {
        lines.push(format!("{}\n", step.call));
        lines.extend(changes.iter().map(|it| format!("  {it}\n")));
        lines.extend(handovers.iter().map(|it| format!("  {it:?}\n")));
    }
    insta::assert_snapshot!("eventful", lines.concat());
}

#[test]
fn a_large_commit_names_its_oldest_and_newest_messages() {
    let mut trace = eventful();
    let send = |number| Call::send(ProducerId(1), MessageId(number), Some(QueueId(1).into()));
    let calls = (1..=12).map(send).chain([Call::Commit { session: SessionId(1) }]);
    trace.steps.splice(4.., calls.map(|call| Step::new(call, Outcome::Ok)));
    let (_, handovers) = views(&trace).pop().unwrap();
    let named: Vec<_> = handovers.iter().map(|it| it.message.0).collect();
    assert_eq!(named, [1, 2, 3, 4, 5, 6, 7, 8, 11, 12]);
    assert!(handovers.iter().all(|it| it.among_others && !it.undone));
}
