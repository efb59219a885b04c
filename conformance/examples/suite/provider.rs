//! Makes jmscheck's calls on the broker, and says what happened. It judges nothing.

use crate::broker::{self, Broker, Error, Id, Message, Mode};
use jmscheck::vocabulary::*;
use jmscheck::{Identity, Lane, Names, Provider, Trouble, Version};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

impl Provider for Broker {
    fn identity(&self) -> Identity {
        Identity::new("my-broker", "My Broker 1.0", Version::V3_1)
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        let (objects, sessions, destinations, tags) = Default::default();
        Ok(Box::new(Client { broker: self, names, objects, sessions, destinations, tags }))
    }
}

/// The objects of one trace. Many traces share the broker, and `names` keeps them apart.
struct Client<'a> {
    broker: &'a Broker,
    names: Names,
    /// Closed ones stay, because calls on them are tested.
    objects: HashMap<Object, Id>,
    /// The session of each consumer.
    sessions: HashMap<ConsumerId, Id>,
    destinations: HashSet<String>,
    /// Which send each tag stands for.
    tags: HashMap<String, MessageId>,
}

impl Lane for Client<'_> {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        Ok(self.make(call).unwrap_or_else(|error| {
            let class = match error {
                Error::Closed | Error::WrongMode(_) => ExceptionClass::IllegalStateException,
                Error::NotOneDestination => ExceptionClass::UnsupportedOperationException,
            };
            Outcome::threw(class, error.to_string())
        }))
    }
}

impl Client<'_> {
    /// Each arm matches only the arguments that the broker honours. To ignore one would be a fault.
    fn make(&mut self, call: &Call) -> broker::Result<Outcome> {
        let broker = self.broker;
        match *call {
            Call::Connect {
                connection,
                administered: false,
                api: Api::Classic,
                fragile: false,
            } => {
                self.keep(connection, broker.connect());
            }
            Call::Start { connection } => broker.set_started(self.id(connection), true)?,
            Call::Stop { connection } => broker.set_started(self.id(connection), false)?,
            Call::Close { object } => broker.close(self.id(object)),
            Call::CreateSession { connection, session, mode, .. } => {
                let mode = match mode {
                    None | Some(SessionMode::Auto) => Mode::Auto,
                    Some(SessionMode::Client) => Mode::Client,
                    Some(SessionMode::Transacted) => Mode::Transacted,
                    Some(SessionMode::DupsOk) => return Ok(unsupported("DUPS_OK_ACKNOWLEDGE")),
                };
                self.keep(session, broker.create_session(self.id(connection), mode)?);
            }
            Call::GetMode { session } => {
                return Ok(Outcome::Mode(match broker.mode(self.id(session))? {
                    Mode::Auto => SessionMode::Auto,
                    Mode::Client => SessionMode::Client,
                    Mode::Transacted => SessionMode::Transacted,
                }));
            }
            Call::CreateProducer { session, producer, destination } => {
                let to = destination.map(|it| self.destination(it));
                self.keep(producer, broker.create_producer(self.id(session), to)?);
            }
            Call::CreateConsumer {
                session,
                consumer,
                destination,
                selector: None,
                no_local: false,
            } => {
                let (session, from) = (self.id(session), self.destination(destination));
                self.keep(consumer, broker.create_consumer(session, from)?);
                self.sessions.insert(consumer, session);
            }
            Call::Send(Sending { producer, message, destination, .. })
                if *call == Call::send(producer, message, destination) =>
            {
                let (tag, text) = (self.names.tag(message), message.to_string());
                self.tags.insert(tag.clone(), message);
                let to = destination.map(|it| self.destination(it));
                broker.send(self.id(producer), to, Message { tag, text, deliveries: 0 })?;
            }
            Call::Receive { consumer, wait } => return self.receive(consumer, wait),
            Call::ReceiveNoWait { consumer } => return self.receive(consumer, 0),
            Call::Acknowledge { consumer, .. } => broker.acknowledge(self.sessions[&consumer])?,
            Call::Recover { session } => broker.recover(self.id(session))?,
            Call::Commit { session } => broker.commit(self.id(session))?,
            Call::Rollback { session } => broker.rollback(self.id(session))?,
            Call::Pause { wait } => std::thread::sleep(Duration::from_millis(wait)),
            _ => return Ok(unsupported(&format!("this form of {}", call.name()))),
        }
        Ok(Outcome::Ok)
    }

    fn receive(&self, consumer: ConsumerId, wait: u64) -> broker::Result<Outcome> {
        let message = self.broker.receive(self.id(consumer), Duration::from_millis(wait))?;
        Ok(message.map_or(Outcome::Nothing, |Message { tag, text, deliveries }| {
            Outcome::Received(Delivery {
                message: self.tags.get(&tag).copied(),
                redelivered: deliveries > 1,
                count: Some(deliveries),
                text: Some(text),
                ..Delivery::default()
            })
        }))
    }

    fn id(&self, object: impl Into<Object>) -> Id {
        self.objects[&object.into()]
    }

    fn keep(&mut self, object: impl Into<Object>, id: Id) {
        self.objects.insert(object.into(), id);
    }

    fn destination(&mut self, destination: Destination) -> broker::Destination {
        let name = self.names.destination(destination);
        self.destinations.insert(name.clone());
        match destination.is_queue() {
            true => broker::Destination::Queue(name),
            false => broker::Destination::Topic(name),
        }
    }
}

/// The run goes on without the call, and its report says what was left out.
fn unsupported(what: &str) -> Outcome {
    Outcome::Unsupported(format!("My Broker does not have {what}"))
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        self.objects.values().for_each(|&id| self.broker.close(id));
        self.broker.delete_queues(|name| self.destinations.contains(name));
    }
}
