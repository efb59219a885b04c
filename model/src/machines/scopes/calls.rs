//! Short spellings of calls.

use crate::vocabulary::*;

pub fn connect(connection: u32) -> Call {
    Call::connect(ConnectionId(connection))
}

pub fn identify(connection: u32) -> Call {
    Call::SetClientId { connection: ConnectionId(connection), client_id: ClientId(1) }
}

pub fn start(connection: u32) -> Call {
    Call::Start { connection: ConnectionId(connection) }
}

pub fn stop(connection: u32) -> Call {
    Call::Stop { connection: ConnectionId(connection) }
}

pub fn close(object: impl Into<Object>) -> Call {
    Call::Close { object: object.into() }
}

pub fn session(connection: u32, session: u32, mode: SessionMode) -> Call {
    let (connection, session) = (ConnectionId(connection), SessionId(session));
    Call::session(connection, session, mode)
}

pub fn producer(session: u32, producer: u32, destination: Option<Destination>) -> Call {
    Call::CreateProducer {
        session: SessionId(session),
        producer: ProducerId(producer),
        destination,
    }
}

pub fn consumer(session: u32, consumer: u32, destination: Destination) -> Call {
    Call::consumer(SessionId(session), ConsumerId(consumer), destination)
}

pub fn durable(session: u32, consumer: u32, topic: u32) -> Call {
    let (session, consumer) = (SessionId(session), ConsumerId(consumer));
    Call::durable(session, consumer, TopicId(topic), SubscriptionName(1))
}

pub fn unsubscribe(session: u32) -> Call {
    Call::Unsubscribe { session: SessionId(session), name: SubscriptionName(1) }
}

pub fn send(producer: u32, destination: Option<Destination>) -> Call {
    let (producer, message) = (ProducerId(producer), MessageId(0));
    Call::send(producer, message, destination)
}

pub fn receive(consumer: u32) -> Call {
    Call::Receive { consumer: ConsumerId(consumer), wait: 0 }
}

pub fn acknowledge(consumer: u32) -> Call {
    Call::Acknowledge { consumer: ConsumerId(consumer), first: false }
}

pub fn recover(session: u32) -> Call {
    Call::Recover { session: SessionId(session) }
}

pub fn commit(session: u32) -> Call {
    Call::Commit { session: SessionId(session) }
}

pub fn rollback(session: u32) -> Call {
    Call::Rollback { session: SessionId(session) }
}

pub fn connect_with(connection: u32, api: Api, fragile: bool) -> Call {
    Call::Connect { connection: ConnectionId(connection), administered: false, api, fragile }
}

pub fn share(session: u32, consumer: u32, topic: u32, durable: bool) -> Call {
    let (session, consumer) = (SessionId(session), ConsumerId(consumer));
    let (topic, name) = (TopicId(topic), SubscriptionName(1));
    Call::CreateShared { session, consumer, topic, name, selector: None, durable }
}

pub fn send_non_persistent(producer: u32) -> Call {
    Call::Send(Sending { non_persistent: true, ..Sending::new(ProducerId(producer), MessageId(0)) })
}

pub fn listen(consumer: u32) -> Call {
    Call::SetListener { consumer: ConsumerId(consumer), remove: false }
}

pub fn leave(session: u32, throws: bool) -> Call {
    Call::Return { session: SessionId(session), throws }
}

pub fn within(session: u32, call: Call) -> Call {
    Call::Within { session: SessionId(session), inner: Box::new(call) }
}

pub fn begin(call: Call) -> Call {
    Call::Begin { task: TaskId(1), within: None, inner: Box::new(call) }
}

pub fn begin_within(session: u32, call: Call) -> Call {
    Call::Begin { task: TaskId(2), within: Some(SessionId(session)), inner: Box::new(call) }
}

pub fn cut(connection: u32) -> Call {
    Call::Cut { connection: ConnectionId(connection), before_reply: true }
}

pub fn branch(session: u32, action: XaAction) -> Call {
    Call::Xa { session: SessionId(session), action, branch: BranchId(1) }
}
