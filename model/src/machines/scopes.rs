//! The machines' scopes. State spaces grow fast, so each looks at one concern.

use super::Property::{self, *};
use crate::vocabulary::SessionMode::{self, Auto, Client, DupsOk, Transacted};
use crate::vocabulary::*;
use enumset::EnumSet;

#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub name: &'static str,
    pub about: &'static str,
    /// Calls that have returned before the search begins.
    pub setup: Vec<Call>,
    /// Calls that may come in any order, as often as the model admits them.
    pub calls: Vec<Call>,
    pub messages: u32,
    pub properties: EnumSet<Property>,
}

const Q1: Destination = Destination::Queue(QueueId(1));
const Q2: Destination = Destination::Queue(QueueId(2));
const T1: Destination = Destination::Topic(TopicId(1));

pub(super) fn all() -> Vec<Scope> {
    vec![connection(), acknowledgement(), transaction(), durable_subscription(), combined()]
}

fn connection() -> Scope {
    Scope {
        name: "connection",
        about: "2 connections that start, stop, close and claim one client identifier; \
                a transacted and an AUTO session; 1 queue, 2 messages",
        setup: vec![connect(1), connect(2)],
        calls: [
            [1, 2].map(identify).to_vec(),
            [1, 2].map(start).to_vec(),
            [1, 2].map(stop).to_vec(),
            [1, 2].map(|number| close(ConnectionId(number))).to_vec(),
            vec![session(1, 1, Transacted), producer(1, 1, Some(Q1)), consumer(1, 1, Q1)],
            vec![session(2, 2, Auto), consumer(2, 2, Q1), close(SessionId(1))],
            vec![send(1, None), commit(1), receive(1), receive(2)],
        ]
        .concat(),
        messages: 2,
        properties: SilenceWhileStopped | FinalClose | ExclusiveClientId | NoLoss | NoDuplicate,
    }
}

fn acknowledgement() -> Scope {
    Scope {
        name: "acknowledgement",
        about: "a CLIENT session with consumers on 2 queues, against an AUTO and a DUPS_OK rival; \
                2 messages",
        setup: [
            vec![connect(1), start(1), session(1, 1, Client), session(1, 2, Auto)],
            vec![session(1, 3, DupsOk), producer(2, 1, None), consumer(1, 1, Q1)],
            vec![consumer(1, 2, Q2)],
        ]
        .concat(),
        calls: [
            vec![send(1, Some(Q1)), send(1, Some(Q2)), consumer(2, 3, Q1), consumer(3, 4, Q1)],
            [1, 2, 3, 4].map(receive).to_vec(),
            [1, 3].map(acknowledge).to_vec(),
            [1, 3].map(recover).to_vec(),
            vec![close(ConsumerId(1)), close(SessionId(1)), close(SessionId(3))],
        ]
        .concat(),
        messages: 2,
        properties: NoLoss | NoDuplicate | MarkedRedelivery | ExclusiveDelivery | SendOrder,
    }
}

fn transaction() -> Scope {
    Scope {
        name: "transaction",
        about: "a transacted session that sends to and receives from 2 queues, against an AUTO \
                rival on each; 2 messages",
        setup: [
            vec![connect(1), start(1), session(1, 1, Transacted), session(1, 2, Auto)],
            vec![producer(1, 1, None), consumer(1, 1, Q1), consumer(2, 2, Q2)],
        ]
        .concat(),
        calls: [
            vec![send(1, Some(Q1)), send(1, Some(Q2)), consumer(2, 3, Q1), consumer(1, 4, Q2)],
            [1, 2, 3, 4].map(receive).to_vec(),
            vec![commit(1), rollback(1), commit(2), recover(1), acknowledge(1)],
            vec![close(ConsumerId(1)), close(SessionId(1))],
        ]
        .concat(),
        messages: 2,
        properties: AtomicTransactions
            | NoLoss
            | NoDuplicate
            | MarkedRedelivery
            | ExclusiveDelivery
            | SendOrder,
    }
}

fn durable_subscription() -> Scope {
    Scope {
        name: "durable",
        about: "1 durable subscription, opened up to 3 times on either of 2 topics by a CLIENT \
                and an AUTO session; 3 messages",
        setup: [
            vec![connect(1), identify(1), start(1), session(1, 1, Client), session(1, 2, Auto)],
            vec![producer(2, 1, None)],
        ]
        .concat(),
        calls: [
            vec![send(1, Some(T1)), send(1, Some(TopicId(2).into()))],
            vec![durable(1, 1, 1), durable(2, 2, 1), durable(2, 2, 2), durable(2, 3, 1)],
            [1, 2, 3].map(receive).to_vec(),
            [1, 2].map(|number| close(ConsumerId(number))).to_vec(),
            vec![acknowledge(1), recover(1), close(SessionId(1)), unsubscribe(2)],
        ]
        .concat(),
        messages: 3,
        properties: OneActiveSubscriber
            | OwnMessagesOnly
            | NoLoss
            | NoDuplicate
            | MarkedRedelivery
            | SendOrder,
    }
}

fn combined() -> Scope {
    Scope {
        name: "combined",
        about: "2 connections that pass on a client identifier; a transacted and a CLIENT session; \
                a queue, a durable and a non-durable subscription; 2 messages",
        setup: [
            vec![connect(1), identify(1), session(1, 1, Transacted), producer(1, 1, None)],
            vec![consumer(1, 1, Q1), durable(1, 2, 1), start(1), connect(2)],
        ]
        .concat(),
        calls: [
            vec![start(2), identify(2), close(ConnectionId(1))],
            vec![session(2, 2, Client), durable(2, 3, 1), consumer(2, 4, T1)],
            vec![send(1, Some(Q1)), send(1, Some(T1)), commit(1), rollback(1)],
            [1, 2, 3, 4].map(receive).to_vec(),
            vec![acknowledge(3)],
        ]
        .concat(),
        messages: 2,
        properties: SilenceWhileStopped
            | FinalClose
            | ExclusiveClientId
            | NoLoss
            | NoDuplicate
            | MarkedRedelivery
            | AtomicTransactions
            | SendOrder,
    }
}

fn connect(connection: u32) -> Call {
    Call::connect(ConnectionId(connection))
}

fn identify(connection: u32) -> Call {
    Call::SetClientId { connection: ConnectionId(connection), client_id: ClientId(1) }
}

fn start(connection: u32) -> Call {
    Call::Start { connection: ConnectionId(connection) }
}

fn stop(connection: u32) -> Call {
    Call::Stop { connection: ConnectionId(connection) }
}

fn close(object: impl Into<Object>) -> Call {
    Call::Close { object: object.into() }
}

fn session(connection: u32, session: u32, mode: SessionMode) -> Call {
    let (connection, session) = (ConnectionId(connection), SessionId(session));
    Call::CreateSession { connection, session, mode: Some(mode), ignored_mode: None }
}

fn producer(session: u32, producer: u32, destination: Option<Destination>) -> Call {
    Call::CreateProducer {
        session: SessionId(session),
        producer: ProducerId(producer),
        destination,
    }
}

fn consumer(session: u32, consumer: u32, destination: Destination) -> Call {
    Call::consumer(SessionId(session), ConsumerId(consumer), destination)
}

fn durable(session: u32, consumer: u32, topic: u32) -> Call {
    let (session, consumer) = (SessionId(session), ConsumerId(consumer));
    Call::durable(session, consumer, TopicId(topic), SubscriptionName(1))
}

fn unsubscribe(session: u32) -> Call {
    Call::Unsubscribe { session: SessionId(session), name: SubscriptionName(1) }
}

fn send(producer: u32, destination: Option<Destination>) -> Call {
    let (producer, message) = (ProducerId(producer), MessageId(0));
    Call::send(producer, message, destination)
}

fn receive(consumer: u32) -> Call {
    Call::Receive { consumer: ConsumerId(consumer), wait: 0 }
}

fn acknowledge(consumer: u32) -> Call {
    Call::Acknowledge { consumer: ConsumerId(consumer), first: false }
}

fn recover(session: u32) -> Call {
    Call::Recover { session: SessionId(session) }
}

fn commit(session: u32) -> Call {
    Call::Commit { session: SessionId(session) }
}

fn rollback(session: u32) -> Call {
    Call::Rollback { session: SessionId(session) }
}
