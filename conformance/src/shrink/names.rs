//! The numbers in a call's names, for merging and renumbering them.

use jms_model::vocabulary::*;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Connection,
    Session,
    Producer,
    Consumer,
    Message,
    Queue,
    Topic,
    ClientId,
    Subscription,
}

pub type Name = (Family, u32);

fn in_object(object: &mut Object) -> (Family, &mut u32) {
    match object {
        Object::Connection(id) => (Family::Connection, &mut id.0),
        Object::Session(id) => (Family::Session, &mut id.0),
        Object::Producer(id) => (Family::Producer, &mut id.0),
        Object::Consumer(id) => (Family::Consumer, &mut id.0),
        Object::Browser(id) => (Family::Consumer, &mut id.0),
    }
}

fn in_destination(destination: &mut Destination) -> (Family, &mut u32) {
    match destination {
        Destination::Queue(id) => (Family::Queue, &mut id.0),
        Destination::Topic(id) => (Family::Topic, &mut id.0),
        _ => unreachable!(),
    }
}

pub fn name_of(mut object: Object) -> Name {
    let (family, number) = in_object(&mut object);
    (family, *number)
}

fn numbers(call: &mut Call) -> Vec<(Family, &mut u32)> {
    use Family::*;
    match call {
        Call::Connect { connection, .. }
        | Call::Start { connection }
        | Call::Stop { connection } => {
            vec![(Connection, &mut connection.0)]
        }
        Call::SetClientId { connection, client_id } => {
            vec![(Connection, &mut connection.0), (ClientId, &mut client_id.0)]
        }
        Call::Close { object } | Call::Invoke { object, .. } => vec![in_object(object)],
        Call::CreateSession { connection, session, .. } => {
            vec![(Connection, &mut connection.0), (Session, &mut session.0)]
        }
        Call::GetMode { session }
        | Call::Recover { session }
        | Call::Commit { session }
        | Call::Rollback { session } => vec![(Session, &mut session.0)],
        Call::CreateProducer { session, producer, destination } => {
            let own = [(Session, &mut session.0), (Producer, &mut producer.0)];
            own.into_iter().chain(destination.as_mut().map(in_destination)).collect()
        }
        Call::CreateConsumer { session, consumer, destination, .. } => {
            vec![
                (Session, &mut session.0),
                (Consumer, &mut consumer.0),
                in_destination(destination),
            ]
        }
        Call::CreateDurable { session, consumer, topic, name, .. } => vec![
            (Session, &mut session.0),
            (Consumer, &mut consumer.0),
            (Topic, &mut topic.0),
            (Subscription, &mut name.0),
        ],
        Call::Unsubscribe { session, name } => {
            vec![(Session, &mut session.0), (Subscription, &mut name.0)]
        }
        Call::Send(Sending { producer, message, destination, .. }) => {
            let own = [(Producer, &mut producer.0), (Message, &mut message.0)];
            own.into_iter().chain(destination.as_mut().map(in_destination)).collect()
        }
        Call::Receive { consumer, .. }
        | Call::ReceiveNoWait { consumer }
        | Call::Acknowledge { consumer, .. }
        | Call::Read { consumer }
        | Call::Overwrite { consumer } => vec![(Consumer, &mut consumer.0)],
        _ => Vec::new(),
    }
}

pub fn names(call: &Call) -> Vec<Name> {
    numbers(&mut call.clone()).into_iter().map(|(family, number)| (family, *number)).collect()
}

pub fn rename(call: &mut Call, (family, from): Name, to: u32) {
    for (_, number) in numbers(call).into_iter().filter(|it| it.0 == family && *it.1 == from) {
        *number = to;
    }
}

/// Numbers the names in order of appearance, so that one fault gives one trace.
pub fn renumber(calls: &mut [Call]) {
    let mut seen: BTreeMap<Family, BTreeMap<u32, u32>> = BTreeMap::new();
    for (family, number) in calls.iter_mut().flat_map(numbers) {
        if (family, *number) != (Family::Subscription, SubscriptionName::LONGEST.0) {
            let known = seen.entry(family).or_default();
            let next = known.len() as u32 + 1;
            *number = *known.entry(*number).or_insert(next);
        }
    }
}
