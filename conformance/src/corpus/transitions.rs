//! Fingerprints of the specification's transitions that a trace takes, which are finer than its rules.

use foldhash::{HashMap, HashMapExt};
use jms_model::Step;
use jms_model::vocabulary::*;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

fn fingerprint(of: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(of)
}

/// Each kind of call with its outcome and its object's make; each access to a message with the
/// one before it; and each delivery with every two calls that its message has lived through.
pub fn transitions(steps: &[Step]) -> Vec<u64> {
    let mut found = Vec::new();
    let mut makes: HashMap<Object, u64> = HashMap::new();
    let mut accesses: HashMap<DraftId, u64> = HashMap::new();
    let mut sent_at: HashMap<MessageId, usize> = HashMap::new();
    // Each kind of call that can disturb a message, and where it last came, oldest first.
    let mut disturbances: Vec<(u64, usize)> = Vec::new();

    for (index, Step { call: whole, outcome, .. }) in steps.iter().enumerate() {
        let call = whole.innermost();
        let make = call.subject().and_then(|it| makes.get(&it)).copied();
        let thrown = if let Some(Outcome::Threw(it)) = outcome { Some(it.class) } else { None };
        let result = (outcome.as_ref().map(discriminant), thrown);
        let kind = fingerprint((call.label(), call.subject().map(Object::kind), result));
        found.push(fingerprint((kind, make, whole.name())));
        makes.extend(call.creates().map(|it| (it, fingerprint((make, traits(call))))));

        match call {
            Call::Send(sending) => _ = sent_at.insert(sending.message, index),
            Call::Access { draft, .. } => {
                found.push(fingerprint((accesses.insert(*draft, kind), kind)));
            }
            _ if thrown.is_none() && can_disturb(call) => {
                disturbances.retain(|(it, _)| *it != kind);
                disturbances.push((kind, index));
            }
            _ => {}
        }

        let Some((consumer, delivery)) = delivery_in(call, outcome.as_ref()) else { continue };
        let Some(sent) = delivery.message.and_then(|it| sent_at.get(&it)) else { continue };
        let lived = &disturbances[disturbances.partition_point(|(_, at)| at < sent)..];
        for (place, (later, _)) in lived.iter().enumerate() {
            found.push(fingerprint((later, makes.get(&consumer), delivery.redelivered)));
            let pairs = lived[..place].iter().map(|(it, _)| (it, later, delivery.count));
            found.extend(pairs.map(fingerprint));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// What sets the new object apart from others of its kind.
fn traits(call: &Call) -> u64 {
    match *call {
        Call::Connect { api, .. } => fingerprint(api),
        Call::CreateSession { mode, .. } => fingerprint(mode),
        Call::CreateShared { durable, .. } => fingerprint(durable),
        _ => {
            let destination = call.destinations().next().as_ref().map(discriminant);
            fingerprint((call.name(), destination, call.selector().is_some()))
        }
    }
}

fn can_disturb(call: &Call) -> bool {
    use Call::*;
    matches!(
        call,
        Stop { .. }
            | Close { .. }
            | CreateDurable { .. }
            | CreateShared { .. }
            | Unsubscribe { .. }
            | Browse { .. }
            | Acknowledge { .. }
            | Recover { .. }
            | Commit { .. }
            | Rollback { .. }
            | SetListener { .. }
            | Return { throws: true, .. }
            | Cut { .. }
            | Silence { .. }
            | Crash {}
            | RestartBroker {}
            | Xa { .. }
    )
}

pub fn delivery_in<'a>(
    call: &Call,
    outcome: Option<&'a Outcome>,
) -> Option<(Object, &'a Delivery)> {
    match outcome? {
        Outcome::Received(delivery) => Some((call.subject()?, delivery)),
        Outcome::Event(event) => match &**event {
            Event::Entered { consumer, delivery, .. } => Some(((*consumer).into(), delivery)),
            _ => None,
        },
        _ => None,
    }
}
