//! An in-memory broker with queues, topics, acknowledgement and transactions. Any thread may call
//! it. It knows nothing of jmscheck.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// A connection, session, producer or consumer. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    Queue(String),
    Topic(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Auto,
    Client,
    Transacted,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub tag: String,
    pub text: String,
    pub deliveries: i32,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is closed")]
    Closed,
    #[error("a session in the mode {0:?} cannot do this")]
    WrongMode(Mode),
    #[error("either the producer or the send must name a destination, and not both")]
    NotOneDestination,
}

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Default)]
pub struct Broker {
    state: Mutex<State>,
    /// Told whenever a waiting receive may have something to do.
    changed: Condvar,
}

/// What is closed is absent.
#[derive(Default)]
struct State {
    last: Id,
    /// Whether each is started.
    connections: HashMap<Id, bool>,
    sessions: HashMap<Id, Session>,
    producers: HashMap<Id, (Id, Option<Destination>)>,
    consumers: HashMap<Id, (Id, Destination)>,
    /// The messages that wait, in the order of their arrival.
    stores: HashMap<Store, BTreeMap<Id, Message>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Store {
    Queue(String),
    /// That of a topic's consumer.
    Subscription(Id),
}

struct Session {
    connection: Id,
    mode: Mode,
    uncommitted: Vec<(Destination, Message)>,
    /// Each with the store and the place that it goes back to.
    unacknowledged: Vec<(Store, Id, Message)>,
}

impl Broker {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no call panics")
    }

    fn change<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        let result = action(&mut self.lock());
        self.changed.notify_all();
        result
    }

    pub fn connect(&self) -> Id {
        let mut state = self.lock();
        let id = state.new_id();
        state.connections.insert(id, false);
        id
    }

    pub fn set_started(&self, connection: Id, started: bool) -> Result<()> {
        self.change(|state| {
            *state.connections.get_mut(&connection).ok_or(Error::Closed)? = started;
            Ok(())
        })
    }

    pub fn create_session(&self, connection: Id, mode: Mode) -> Result<Id> {
        let mut state = self.lock();
        state.connections.get(&connection).ok_or(Error::Closed)?;
        let (id, uncommitted, unacknowledged) = (state.new_id(), Vec::new(), Vec::new());
        state.sessions.insert(id, Session { connection, mode, uncommitted, unacknowledged });
        Ok(id)
    }

    pub fn mode(&self, session: Id) -> Result<Mode> {
        Ok(self.lock().session(session)?.mode)
    }

    pub fn create_producer(&self, session: Id, to: Option<Destination>) -> Result<Id> {
        let mut state = self.lock();
        state.session(session)?;
        let id = state.new_id();
        state.producers.insert(id, (session, to));
        Ok(id)
    }

    pub fn create_consumer(&self, session: Id, from: Destination) -> Result<Id> {
        let mut state = self.lock();
        state.session(session)?;
        let id = state.new_id();
        if let Destination::Topic(_) = from {
            state.stores.insert(Store::Subscription(id), BTreeMap::new());
        }
        state.consumers.insert(id, (session, from));
        Ok(id)
    }

    pub fn send(&self, producer: Id, to: Option<Destination>, message: Message) -> Result<()> {
        self.change(|state| {
            let (session, own) = state.producers.get(&producer).ok_or(Error::Closed)?.clone();
            let to = own.xor(to).ok_or(Error::NotOneDestination)?;
            let session = state.session(session)?;
            match session.mode {
                Mode::Transacted => session.uncommitted.push((to, message)),
                Mode::Auto | Mode::Client => state.route(&to, &message),
            }
            Ok(())
        })
    }

    pub fn receive(&self, consumer: Id, timeout: Duration) -> Result<Option<Message>> {
        let (deadline, mut state) = (Instant::now() + timeout, self.lock());
        loop {
            let message = state.take(consumer)?;
            let left = deadline.saturating_duration_since(Instant::now());
            if message.is_some() || left.is_zero() {
                return Ok(message);
            }
            state = self.changed.wait_timeout(state, left).expect("no call panics").0;
        }
    }

    pub fn acknowledge(&self, session: Id) -> Result<()> {
        let mut state = self.lock();
        let session = state.session(session)?;
        if session.mode == Mode::Client {
            session.unacknowledged.clear();
        }
        Ok(())
    }

    pub fn recover(&self, session: Id) -> Result<()> {
        self.change(|state| match state.session(session)?.mode {
            mode @ Mode::Transacted => Err(Error::WrongMode(mode)),
            Mode::Auto | Mode::Client => state.undo(session),
        })
    }

    pub fn commit(&self, session: Id) -> Result<()> {
        self.change(|state| {
            let session = state.transacted(session)?;
            session.unacknowledged.clear();
            for (to, message) in std::mem::take(&mut session.uncommitted) {
                state.route(&to, &message);
            }
            Ok(())
        })
    }

    pub fn rollback(&self, session: Id) -> Result<()> {
        self.change(|state| {
            state.transacted(session)?;
            state.undo(session)
        })
    }

    /// Closes the object and its children. Closing again does nothing.
    pub fn close(&self, id: Id) {
        self.change(|state| state.close(id));
    }

    pub fn delete_queues(&self, is_doomed: impl Fn(&str) -> bool) {
        self.lock().stores.retain(|it, _| !matches!(it, Store::Queue(name) if is_doomed(name)));
    }
}

impl State {
    fn new_id(&mut self) -> Id {
        self.last.0 += 1;
        self.last
    }

    fn session(&mut self, id: Id) -> Result<&mut Session> {
        self.sessions.get_mut(&id).ok_or(Error::Closed)
    }

    fn transacted(&mut self, id: Id) -> Result<&mut Session> {
        match self.session(id)? {
            session if session.mode == Mode::Transacted => Ok(session),
            session => Err(Error::WrongMode(session.mode)),
        }
    }

    /// Puts the message in the queue, or a copy in each subscription of the topic.
    fn route(&mut self, to: &Destination, message: &Message) {
        let stores = match to {
            Destination::Queue(name) => vec![Store::Queue(name.clone())],
            Destination::Topic(_) => (self.consumers.iter())
                .filter(|(_, (_, from))| from == to)
                .map(|(&id, _)| Store::Subscription(id))
                .collect(),
        };
        let place = self.new_id();
        for store in stores {
            self.stores.entry(store).or_default().insert(place, message.clone());
        }
    }

    /// Delivers the consumer's next message, if there is one and its connection is started.
    fn take(&mut self, consumer: Id) -> Result<Option<Message>> {
        let (session, from) = self.consumers.get(&consumer).ok_or(Error::Closed)?;
        let session = self.sessions.get_mut(session).ok_or(Error::Closed)?;
        let store = match from {
            Destination::Queue(name) => Store::Queue(name.clone()),
            Destination::Topic(_) => Store::Subscription(consumer),
        };
        let waiting = self.stores.get_mut(&store).filter(|_| self.connections[&session.connection]);
        let Some((place, mut message)) = waiting.and_then(BTreeMap::pop_first) else {
            return Ok(None);
        };
        message.deliveries += 1;
        if session.mode != Mode::Auto {
            session.unacknowledged.push((store, place, message.clone()));
        }
        Ok(Some(message))
    }

    /// Drops the session's uncommitted sends, and puts its unacknowledged messages back.
    fn undo(&mut self, id: Id) -> Result<()> {
        let session = self.session(id)?;
        session.uncommitted.clear();
        for (store, place, message) in std::mem::take(&mut session.unacknowledged) {
            // A subscription may have ended meanwhile.
            if let Some(waiting) = self.stores.get_mut(&store) {
                waiting.insert(place, message);
            }
        }
        Ok(())
    }

    fn close(&mut self, id: Id) {
        let sessions = self.sessions.iter().map(|(&child, it)| (child, it.connection));
        let producers = self.producers.iter().map(|(&child, it)| (child, it.0));
        let consumers = self.consumers.iter().map(|(&child, it)| (child, it.0));
        let family = sessions.chain(producers).chain(consumers);
        for (child, _) in Vec::from_iter(family.filter(|&(_, parent)| parent == id)) {
            self.close(child);
        }
        // Only an open session has anything to undo.
        _ = self.undo(id);
        self.connections.remove(&id);
        self.sessions.remove(&id);
        self.producers.remove(&id);
        self.consumers.remove(&id);
        self.stores.remove(&Store::Subscription(id));
    }
}
