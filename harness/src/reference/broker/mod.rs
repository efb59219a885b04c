//! A correct broker and its client library in one. It knows nothing of seeded faults.

mod clock;
mod connection;
mod consumer;
mod dispatch;
mod producer;
mod session;
mod store;
mod subscription;

pub use connection::Identifier;
pub use producer::Outgoing;
pub use session::Receipt;
pub use store::{Entry, Message, Source};
pub use subscription::Subscription;

use super::personality::Policy;
use clock::{Clock, Dice};
use connection::Connection;
use consumer::Consumer;
use jms_model::vocabulary::*;
use jms_specs::Version;
use producer::Producer;
use session::Session;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use store::Store;
use subscription::Topics;

/// What a call returns or throws.
pub type Reply = Result<Outcome, Exception>;

pub const DONE: Reply = Ok(Outcome::Ok);

pub fn throw<T>(class: ExceptionClass, text: &str) -> Result<T, Exception> {
    Err(Exception { class, text: text.to_owned() })
}

pub fn illegal_state<T>(text: &str) -> Result<T, Exception> {
    throw(ExceptionClass::IllegalStateException, text)
}

/// Client objects stay here once closed, so indexing by the name of any that was created is safe.
pub struct Broker {
    version: Version,
    policy: Policy,
    dice: Dice,
    pub clock: Clock,
    pub store: Store,
    pub topics: Topics,
    pub connections: BTreeMap<ConnectionId, Connection>,
    pub sessions: BTreeMap<SessionId, Session>,
    pub producers: BTreeMap<ProducerId, Producer>,
    pub consumers: BTreeMap<ConsumerId, Consumer>,
    /// When the identifiers of closed connections become free.
    pub lingering: BTreeMap<Identifier, u64>,
}

macro_rules! index_by_name {
    ($($name:ty => $table:ident: $object:ty),*) => {$(
        impl Index<$name> for Broker {
            type Output = $object;

            fn index(&self, name: $name) -> &$object {
                &self.$table[&name]
            }
        }

        impl IndexMut<$name> for Broker {
            fn index_mut(&mut self, name: $name) -> &mut $object {
                self.$table.get_mut(&name).expect("the lane admits only names that were created")
            }
        }
    )*};
}

index_by_name!(
    ConnectionId => connections: Connection,
    SessionId => sessions: Session,
    ProducerId => producers: Producer,
    ConsumerId => consumers: Consumer
);

impl Broker {
    pub(super) fn new(version: Version, policy: Policy) -> Self {
        Self {
            version,
            policy,
            dice: Dice::default(),
            clock: Clock::default(),
            store: Store::default(),
            topics: Topics::default(),
            connections: BTreeMap::new(),
            sessions: BTreeMap::new(),
            producers: BTreeMap::new(),
            consumers: BTreeMap::new(),
            lingering: BTreeMap::new(),
        }
    }

    pub fn knows(&self, object: Object) -> bool {
        match object {
            Object::Connection(name) => self.connections.contains_key(&name),
            Object::Session(name) => self.sessions.contains_key(&name),
            Object::Producer(name) => self.producers.contains_key(&name),
            Object::Consumer(name) => self.consumers.contains_key(&name),
Object::Browser(_) => false,
        }
    }

    /// Why no client could make this call, if none could.
    pub fn cannot_make(&self, call: &Call) -> Option<&'static str> {
        let since = match *call {
            Call::CreateSession { mode: None, .. } => Version::V2_0,
            Call::Invoke { method, .. } => method.since(),
            Call::Acknowledge { consumer, .. }
            | Call::Read { consumer }
            | Call::Overwrite { consumer }
                if self[consumer].last.is_none() =>
            {
                return Some("the consumer has received no message");
            }
            _ => Version::V1_1,
        };
        (self.version < since).then_some("the method came with a later version of JMS")
    }

    pub fn perform(&mut self, call: &Call) -> Reply {
        let reply = self.answer(call);
        if let Some(Object::Connection(connection)) = call.subject() {
            self[connection].used = true;
        }
        reply
    }

    fn answer(&mut self, call: &Call) -> Reply {
        match *call {
            Call::Connect { connection, administered, .. } => self.connect(connection, administered),
            Call::SetClientId { connection, client_id } => {
                self.set_client_id(connection, client_id)
            }
            Call::Start { connection } => self.set_started(connection, true),
            Call::Stop { connection } => self.set_started(connection, false),
            Call::Close { object } => self.close(object),
            Call::CreateSession { connection, session, mode, .. } => {
                self.create_session(connection, session, mode.unwrap_or(SessionMode::Auto))
            }
            Call::GetMode { session } => {
                self.require_open(session).map(|()| Outcome::Mode(self[session].mode))
            }
            Call::CreateProducer { session, producer, destination } => {
                self.create_producer(session, producer, destination)
            }
            Call::CreateConsumer { session, consumer, destination, .. } => {
                self.create_consumer(session, consumer, destination)
            }
            Call::CreateDurable { session, consumer, topic, name, .. } => {
                self.create_durable(session, consumer, topic, name)
            }
            Call::Unsubscribe { session, name } => self.unsubscribe(session, name),
            Call::Send(Sending { producer, message, destination, non_persistent, .. }) => {
                self.send(producer, destination, Message::new(message, !non_persistent))
            }
            Call::Receive { consumer, wait } => self.receive(consumer, wait),
            Call::ReceiveNoWait { consumer } => self.receive_no_wait(consumer),
            Call::Acknowledge { consumer, .. } => self.acknowledge(self[consumer].session),
            Call::Read { consumer } => self.read(consumer),
            Call::Overwrite { consumer } => self.overwrite(consumer),
            Call::Recover { session } => self.recover(session),
            Call::Commit { session } => self.commit(session),
            Call::Rollback { session } => self.rollback(session),
            Call::Invoke { object, .. } => self.require_open(object).and(DONE),
            Call::Pause { wait } => {
                self.clock.advance(wait);
                DONE
            }
            _ => Ok(Outcome::Unsupported("not built".into())),
        }
    }

    fn close(&mut self, object: Object) -> Reply {
        if self.is_open(object) {
            match object {
                Object::Connection(connection) => self.close_connection(connection),
                Object::Session(session) => self.close_session(session),
                Object::Producer(producer) => self[producer].open = false,
                Object::Consumer(consumer) => self.close_consumer(consumer),
Object::Browser(_) => {}
            }
        }
        DONE
    }

    pub fn is_open(&self, object: impl Into<Object>) -> bool {
        match object.into() {
            Object::Connection(name) => self[name].open,
            Object::Session(name) => self[name].open,
            Object::Producer(name) => self[name].open,
            Object::Consumer(name) => self[name].open,
Object::Browser(_) => false,
        }
    }

    fn require_open(&self, object: impl Into<Object>) -> Result<(), Exception> {
        let object = object.into();
        if self.is_open(object) { Ok(()) } else { illegal_state(&format!("{object} is closed")) }
    }
}
