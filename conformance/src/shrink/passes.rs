//! What to try, from the boldest cut to the finest. Every edit makes the calls fewer or plainer.

use super::edit::{Edit, creation, uses};
use super::names::{Family, Name, name_of, names};
use crate::evidence::Evidence;
use jms_model::vocabulary::*;
use std::collections::BTreeSet;

/// The calls to shrink, and what they gave when they last failed.
pub struct Script<'a> {
    pub calls: &'a [Call],
    pub evidence: &'a Evidence,
}

pub type Pass = fn(&Script) -> Vec<Edit>;

pub const COARSE: [Pass; 2] = [objects, messages_and_chunks];
pub const FINE: [Pass; 4] = [single_calls, merges, narrower_closes, arguments];

impl Script<'_> {
    /// The calls before the one that fails.
    fn leading(&self) -> std::ops::Range<usize> {
        0..self.calls.len().saturating_sub(1)
    }

    fn all_but(&self, kept: impl Fn(usize) -> bool) -> Edit {
        Edit::removing(self.leading().filter(|&index| !kept(index)))
    }

    fn names(&self) -> BTreeSet<Name> {
        self.calls.iter().flat_map(names).collect()
    }

    /// The message that each call sent or received.
    fn messages(&self) -> Vec<Option<MessageId>> {
        let message = |(_, step): (usize, &jms_model::Step)| match (&step.call, &step.outcome) {
            (Call::Send(Sending { message, .. }), _) => Some(*message),
            (_, Some(Outcome::Received(delivery))) => delivery.message,
            _ => None,
        };
        self.evidence.asked().map(message).collect()
    }
}

/// Keeps only what the model names as the cause, and then all that was done with those objects.
pub fn slices(script: &Script) -> Vec<Edit> {
    let (calls, messages) = (script.calls, script.messages());
    let is_reason =
        |step: usize| script.evidence.breach.because.iter().any(|it| it.step == step + 1);
    let mut causes: BTreeSet<usize> = (script.evidence.asked().enumerate())
        .filter_map(|(index, (step, _))| is_reason(step).then_some(index))
        .chain([script.leading().end])
        .collect();
    let involved: Vec<_> = causes.iter().filter_map(|&index| messages[index]).collect();
    causes.extend(
        script.leading().filter(|&index| messages[index].is_some_and(|it| involved.contains(&it))),
    );

    let mut objects = BTreeSet::new();
    for &index in &causes {
        let mut object = calls[index].subject();
        while let Some(next) = object.filter(|&object| objects.insert(object)) {
            object = creation(calls, next).and_then(|index| calls[index].subject());
        }
    }
    let among = |object: Option<Object>| object.is_some_and(|object| objects.contains(&object));
    let needed = |index: usize| causes.contains(&index) || among(calls[index].creates());
    let on_them = |index: usize| among(calls[index].subject()) && calls[index].creates().is_none();
    let sets_up =
        |index: usize| matches!(calls[index], Call::Start { .. } | Call::SetClientId { .. });
    vec![
        script.all_but(needed),
        script.all_but(|index| needed(index) || (on_them(index) && sets_up(index))),
        script.all_but(|index| needed(index) || (on_them(index) && messages[index].is_none())),
        script.all_but(|index| needed(index) || on_them(index)),
    ]
}

/// Removes an object or a destination, or every call of one kind.
fn objects(script: &Script) -> Vec<Edit> {
    let last = script.leading().end;
    let named = (script.names().into_iter())
        .filter(|(family, _)| *family != Family::Message)
        .map(|name| Edit::removing(uses(script.calls, name)));
    let labels: BTreeSet<_> =
        script.calls.iter().filter(|it| it.creates().is_none()).map(Call::label).collect();
    let kinds = labels
        .into_iter()
        .map(|label| script.all_but(|index| script.calls[index].label() != label));
    named.chain(kinds).filter(|edit| !edit.remove.contains(&last)).collect()
}

/// Removes calls that can only go together: a send with its receives, or neighbours.
fn messages_and_chunks(script: &Script) -> Vec<Edit> {
    let messages = script.messages();
    let sent: BTreeSet<_> = messages.iter().flatten().collect();
    let mut edits: Vec<_> =
        sent.into_iter().map(|&it| script.all_but(|index| messages[index] != Some(it))).collect();
    let loose: Vec<usize> =
        script.leading().filter(|&index| script.calls[index].creates().is_none()).collect();
    let size = (loose.len() / 6).max(2);
    let stride = if size == 2 { 1 } else { size };
    let chunks = (0..loose.len()).step_by(stride).map(|start| loose.iter().skip(start).take(size));
    edits.extend(chunks.map(|chunk| Edit::removing(chunk.copied())));
    edits
}

fn single_calls(script: &Script) -> Vec<Edit> {
    script.leading().rev().map(|index| Edit::removing([index])).collect()
}

/// Lets an earlier object or name do the work of a later one.
fn merges(script: &Script) -> Vec<Edit> {
    let created: Vec<(usize, Object)> = (script.calls.iter().enumerate())
        .filter_map(|(index, call)| Some((index, call.creates()?)))
        .collect();
    let mut edits = Vec::new();
    for (place, &later) in created.iter().enumerate() {
        let peers =
            created[..place].iter().filter(|(_, it)| it.kind() == later.1.kind() && *it != later.1);
        edits.extend(peers.flat_map(|&earlier| merge(script, earlier, later)));
    }
    let plain = [Family::Queue, Family::Topic, Family::ClientId, Family::Subscription];
    let renamed =
        script.names().into_iter().filter(|(family, number)| plain.contains(family) && *number > 1);
    edits.extend(renamed.map(|name| Edit::renaming(name, 1)));
    edits.retain(|edit| !edit.remove.contains(&script.leading().end));
    edits
}

fn merge(
    script: &Script,
    (first, earlier): (usize, Object),
    (second, later): (usize, Object),
) -> Vec<Edit> {
    let calls = script.calls;
    let mut merged = Edit::renaming(name_of(later), name_of(earlier).1);
    merged.remove.push(second);
    let claim = |object| {
        (0..calls.len()).find(|&index| {
            matches!(calls[index], Call::SetClientId { .. })
                && calls[index].subject() == Some(object)
        })
    };
    if let Some(late) = claim(later) {
        merged.remove.push(late);
        merged.insert.extend(claim(earlier).is_none().then(|| (first, calls[late].clone())));
    }
    let mut edits = vec![merged.clone()];
    if let Some(close) = calls.iter().position(|call| *call == Call::Close { object: earlier }) {
        edits.push(Edit { remove: [&merged.remove[..], &[close]].concat(), ..merged.clone() });
    }
    // The later session's mode may be the one that matters.
    if let (
        &Call::CreateSession { connection, session, .. },
        &Call::CreateSession { mode, ignored_mode, .. },
    ) = (&calls[first], &calls[second])
    {
        merged
            .replace
            .push((first, Call::CreateSession { connection, session, mode, ignored_mode }));
        edits.push(merged);
    }
    edits
}

/// Closes a child in place of its parent, or only recovers the session. What was opened again
/// afterwards can then be merged away.
fn narrower_closes(script: &Script) -> Vec<Edit> {
    let mut edits = Vec::new();
    for index in script.leading() {
        let Call::Close { object } = script.calls[index] else { continue };
        for earlier in &script.calls[..index] {
            let instead = match (earlier, earlier.creates()) {
                (Call::CreateProducer { .. }, _) => continue,
                (_, Some(child)) if earlier.subject() == Some(object) => {
                    Call::Close { object: child }
                }
                (&Call::CreateSession { session, mode, .. }, Some(created))
                    if created == object =>
                {
                    match mode {
                        Some(SessionMode::Transacted) => Call::Rollback { session },
                        _ => Call::Recover { session },
                    }
                }
                _ => continue,
            };
            edits.push(Edit::replacing([(index, instead)]));
        }
    }
    edits
}

fn arguments(script: &Script) -> Vec<Edit> {
    let calls = script.calls.iter().enumerate();
    let mut edits: Vec<Edit> = (calls.clone())
        .flat_map(|(index, call)| {
            plainer(call).into_iter().map(move |call| Edit::replacing([(index, call)]))
        })
        .collect();
    for (index, call) in calls {
        edits.extend(without_transaction(script, index, call));
        edits.extend(with_own_destination(script, index, call));
    }
    let topics = script.names().into_iter().filter(|(family, _)| *family == Family::Topic);
    edits.extend(topics.map(|topic| on_a_queue(script, topic)));
    edits
}

fn plainer(call: &Call) -> Vec<Call> {
    let mut plain = call.clone();
    match &mut plain {
        Call::Connect { administered: flag, .. }
        | Call::Send(Sending { non_persistent: flag, .. })
        | Call::Acknowledge { first: flag, .. } => *flag = false,
        Call::CreateSession { ignored_mode: ignored_mode @ Some(_), .. } => *ignored_mode = None,
        Call::CreateSession { mode, .. } => *mode = Some(SessionMode::Auto),
        &mut Call::ReceiveNoWait { consumer } => plain = Call::Receive { consumer, wait: 0 },
        &mut Call::CreateDurable { session, consumer, topic, .. } => {
            plain = Call::consumer(session, consumer, topic.into());
        }
        _ => {}
    }
    Vec::from_iter(Some(plain).filter(|plain| plain != call))
}

/// An AUTO session in place of a transacted one needs no commits.
fn without_transaction(script: &Script, index: usize, call: &Call) -> Option<Edit> {
    let &Call::CreateSession { connection, session, mode: Some(SessionMode::Transacted), .. } =
        call
    else {
        return None;
    };
    let auto = Call::CreateSession {
        connection,
        session,
        mode: Some(SessionMode::Auto),
        ignored_mode: None,
    };
    let commits = script.all_but(|index| script.calls[index] != Call::Commit { session });
    Some(Edit { replace: vec![(index, auto)], ..commits })
}

/// Gives a producer that has no destination the one that it first sends to.
fn with_own_destination(script: &Script, index: usize, call: &Call) -> Option<Edit> {
    let &Call::CreateProducer { session, producer, destination: None } = call else { return None };
    let mut first = None;
    let mut edit = Edit::default();
    for place in uses(script.calls, name_of(producer.into())) {
        let mut send = script.calls[place].clone();
        if let Call::Send(Sending { destination, .. }) = &mut send {
            first = first.or(destination.take());
            edit.replace.push((place, send));
        }
    }
    edit.replace
        .push((index, Call::CreateProducer { session, producer, destination: Some(first?) }));
    Some(edit)
}

/// A queue in place of a topic needs no subscription.
fn on_a_queue(script: &Script, topic: Name) -> Edit {
    let queue = Destination::Queue(QueueId(u32::MAX - topic.1));
    Edit::replacing(uses(script.calls, topic).map(|index| {
        let mut call = script.calls[index].clone();
        match &mut call {
            Call::CreateProducer { destination, .. } | Call::Send(Sending { destination, .. }) => {
                *destination = Some(queue)
            }
            &mut (Call::CreateConsumer { session, consumer, .. }
            | Call::CreateDurable { session, consumer, .. }) => {
                call = Call::consumer(session, consumer, queue);
            }
            _ => {}
        }
        (index, call)
    }))
}
