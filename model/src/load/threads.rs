//! The objects that a load's scripts work with, and the calls that make them.

use super::{Load, Script};
use crate::vocabulary::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Those of the connections that drain begin here, above any script's.
const DRAINING: u32 = 100;

/// A script with its objects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thread {
    pub script: Script,
    pub session: SessionId,
    /// The call that made its producer or consumer. A reopening makes it again.
    pub opening: Call,
    /// The number of its first message. Each send takes the next, even one that fails.
    pub first: u32,
}

/// A queue or subscription.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub destination: Destination,
    /// It tells a topic's subscriptions apart, even those that have no name in JMS.
    name: SubscriptionName,
    durable: bool,
    shared: bool,
    client_id: Option<ClientId>,
}

impl Source {
    pub fn queue(destination: Destination) -> Option<Self> {
        destination.is_queue().then(|| Self::plain(destination))
    }

    fn plain(destination: Destination) -> Self {
        let name = SubscriptionName(0);
        Self { destination, name, durable: false, shared: false, client_id: None }
    }

    fn of(script: &Script, session: SessionId) -> Self {
        let Script { destination, durable, shared, connection, .. } = *script;
        let Destination::Topic(topic) = destination else { return Self::plain(destination) };
        let name = SubscriptionName(if shared { 200 + topic.0 } else { session.0 });
        let client_id = script.needs_client_id().then_some(ClientId(connection.0));
        Self { destination, name, durable, shared, client_id }
    }

    /// Whether it keeps messages when it has no consumer.
    pub fn lasts(self) -> bool {
        self.destination.is_queue() || self.durable
    }

    fn opening(self, session: SessionId) -> Call {
        let (consumer, Self { name, durable, .. }) = (ConsumerId(session.0), self);
        match self.destination {
            Destination::Topic(topic) if self.shared => {
                Call::CreateShared { session, consumer, topic, name, selector: None, durable }
            }
            Destination::Topic(topic) if durable => Call::durable(session, consumer, topic, name),
            destination => Call::consumer(session, consumer, destination),
        }
    }
}

impl Thread {
    /// What it reads, unless it sends.
    pub fn source(&self) -> Option<Source> {
        let of_script = Source::of(&self.script, self.session);
        Some(match self.opening {
            Call::CreateProducer { .. } => return None,
            // One that drains has taken over another's subscription.
            Call::CreateDurable { name, .. } => {
                let connection = self.script.connection.0 % DRAINING;
                Source { name, client_id: Some(ClientId(connection)), ..of_script }
            }
            _ => of_script,
        })
    }

    /// Its `opening`, for another consumer.
    pub fn reopening(&self, new: ConsumerId) -> Call {
        let mut call = self.opening.clone();
        if let Call::CreateConsumer { consumer, .. }
        | Call::CreateDurable { consumer, .. }
        | Call::CreateShared { consumer, .. } = &mut call
        {
            *consumer = new;
        }
        call
    }

    /// The calls that make the threads' objects, and start their connections.
    pub fn setup(threads: &[Self], fragile: Option<ConnectionId>) -> Vec<Call> {
        let mut ids = BTreeMap::<_, Option<ClientId>>::new();
        for it in threads {
            let id = ids.entry(it.script.connection).or_default();
            *id = id.or(it.source().and_then(|it| it.client_id));
        }
        let mut calls = Vec::new();
        for (connection, client_id) in ids {
            let (api, fragile) = (Api::Classic, fragile == Some(connection));
            calls.push(Call::Connect { connection, administered: false, api, fragile });
            calls.extend(client_id.map(|client_id| Call::SetClientId { connection, client_id }));
            calls.push(Call::Start { connection });
        }
        for Self { script, session, opening, .. } in threads {
            calls
                .extend([Call::session(script.connection, *session, script.mode), opening.clone()]);
        }
        calls
    }

    /// Plain receivers on new connections, whose names follow those of `earlier` threads.
    pub fn draining(sources: &BTreeSet<Source>, earlier: usize) -> Vec<Self> {
        let thread = |(number, source): (u32, &Source)| {
            let connection = ConnectionId(DRAINING + source.client_id.map_or(0, |it| it.0));
            let plain = Script::new(connection, SessionMode::Auto, source.destination);
            let script = Script { durable: source.durable, shared: source.shared, ..plain };
            let session = SessionId(number);
            Self { script, session, opening: source.opening(session), first: 0 }
        };
        (earlier as u32 + 1..).zip(sources).map(thread).collect()
    }
}

impl Load {
    /// The threads that read what is left in its queues and durable subscriptions.
    pub fn drains(&self) -> Vec<Thread> {
        let threads = self.threads();
        let lasting = threads.iter().filter_map(Thread::source).filter(|it| it.lasts());
        let queues = self.scripts.iter().filter_map(|it| Source::queue(it.destination));
        Thread::draining(&lasting.chain(queues).collect(), threads.len())
    }

    /// Each has the number of its script, counted from 1, in the names of its objects.
    pub fn threads(&self) -> Vec<Thread> {
        let mut next = 1;
        let thread = |(number, script): (u32, &Script)| {
            let (session, first) = (SessionId(number), next);
            next += script.sends;
            let (producer, destination) = (ProducerId(number), Some(script.destination));
            let opening = match script.is_sender() {
                true => Call::CreateProducer { session, producer, destination },
                false => Source::of(script, session).opening(session),
            };
            Thread { script: script.clone(), session, opening, first }
        };
        (1..).zip(&self.scripts).map(thread).collect()
    }
}
