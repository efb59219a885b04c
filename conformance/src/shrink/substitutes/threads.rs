//! One thread in place of listeners, callbacks and calls that are begun.

use crate::shrink::edit::Edit;
use crate::shrink::passes::Script;
use jms_model::vocabulary::*;

/// Synchronous sends need no callbacks.
pub fn synchronously(script: &Script) -> Edit {
    let mut edit = Edit::changing(script.calls, |call| {
        if let Call::Send(sending) = call {
            sending.callback = None;
        }
    });
    let outcomes = script.outcomes();
    edit.remove.extend(script.leading().filter(|&index| {
        matches!(outcomes[index], Some(Outcome::Event(it)) if matches!(**it, Event::Completed { .. }))
    }));
    edit
}

/// Receives in place of listeners need no events.
pub fn without_listeners(script: &Script) -> Option<Edit> {
    let listener = script.calls.iter().rev().find_map(|call| match *call {
        Call::SetListener { consumer, .. } => Some(consumer),
        _ => None,
    })?;
    let mut edit = Edit::default();
    for (index, (_, step)) in script.evidence.asked().enumerate() {
        let event =
            if let Some(Outcome::Event(event)) = &step.outcome { Some(&**event) } else { None };
        let instead = match (&script.calls[index], event) {
            (Call::Within { inner, .. } | Call::Begin { inner, .. }, _) => Some((**inner).clone()),
            (&Call::Await { wait }, Some(&Event::Entered { consumer, .. })) => {
                Some(Call::Receive { consumer, wait })
            }
            (&Call::Await { wait }, None) if index == script.leading().end => {
                Some(Call::Receive { consumer: listener, wait })
            }
            (Call::Await { .. } | Call::SetListener { .. } | Call::Return { .. }, _) => None,
            _ => continue,
        };
        match instead {
            Some(call) => edit.replace.push((index, call)),
            None => edit.remove.push(index),
        }
    }
    Some(edit)
}

/// A call that nothing holds up need not be begun and awaited. It is made where it began, or
/// where it ended.
pub fn without_begin(script: &Script, index: usize, call: &Call) -> Vec<Edit> {
    let Call::Begin { task, within: None, inner } = call else { return Vec::new() };
    let outcomes = script.outcomes();
    let ends = |&later: &usize| match outcomes[later] {
        Some(Outcome::Event(event)) => {
            matches!(**event, Event::Returned { task: it, .. } if it == *task)
        }
        _ => later == script.leading().end && matches!(script.calls[later], Call::Await { .. }),
    };
    let Some(end) = (index..script.calls.len()).find(ends) else { return Vec::new() };
    let direct = match **inner {
        Call::ReceiveForEver { consumer } => Call::Receive { consumer, wait: 0 },
        ref other => other.clone(),
    };
    let moved = |from, to| Edit { remove: vec![from], ..Edit::replacing([(to, direct.clone())]) };
    vec![moved(end, index), moved(index, end)]
}
