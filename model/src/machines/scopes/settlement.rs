//! Connections, acknowledgement, transactions and durable subscriptions.

use super::*;

pub fn connection() -> Scope {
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
        afterwards: vec![],
        messages: 2,
        properties: SilenceWhileStopped | FinalClose | ExclusiveClientId | NoLoss | NoDuplicate,
    }
}

pub fn acknowledgement() -> Scope {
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
        afterwards: vec![],
        messages: 2,
        properties: NoLoss | NoDuplicate | MarkedRedelivery | ExclusiveDelivery | SendOrder,
    }
}

pub fn transaction() -> Scope {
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
        afterwards: vec![],
        messages: 2,
        properties: AtomicTransactions
            | NoLoss
            | NoDuplicate
            | MarkedRedelivery
            | ExclusiveDelivery
            | SendOrder,
    }
}

pub fn durable_subscription() -> Scope {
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
        afterwards: vec![],
        messages: 3,
        properties: OneActiveSubscriber
            | OwnMessagesOnly
            | NoLoss
            | NoDuplicate
            | MarkedRedelivery
            | SendOrder,
    }
}

pub fn combined() -> Scope {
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
        afterwards: vec![],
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

pub fn shared() -> Scope {
    Scope {
        name: "shared",
        about: "a durable and a non-durable shared subscription of one name, each read by a CLIENT \
                and an AUTO session; 2 messages",
        setup: [
            vec![connect(1), start(1), session(1, 1, Client), session(1, 2, Auto)],
            vec![producer(2, 1, Some(T1)), share(1, 1, 1, true), share(1, 3, 1, false)],
        ]
        .concat(),
        calls: [
            vec![send(1, None), share(2, 2, 1, true), share(2, 2, 2, true), share(2, 4, 1, false)],
            [1, 2, 3, 4].map(receive).to_vec(),
            vec![acknowledge(1), close(SessionId(1))],
        ]
        .concat(),
        afterwards: vec![],
        messages: 2,
        properties: OneSharedReceiver | OneSharedDefinition | OwnMessagesOnly | NoLoss,
    }
}
