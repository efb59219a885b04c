//! A correct broker and its client library in one. It knows nothing of seeded faults.

mod admission;
mod browser;
mod bytes;
mod clock;
mod completion;
mod connection;
mod consumer;
mod dispatch;
mod failure;
pub mod filter;
mod fork;
mod getters;
mod listener;
mod message;
mod message_object;
mod producer;
mod reconnect;
mod session;
mod store;
mod subscription;
mod temporary;
mod threads;
mod xa;

pub use connection::Identifier;
pub use failure::Link;
pub use filter::{Compiler, Filter};
pub use message::Message;
pub use message_object::{Handle, MessageObject};
pub use producer::{Alteration, Outgoing, sent};
pub use session::Receipt;
pub use store::{Entry, Source};
pub use subscription::{Definition, Subscription};
pub use threads::PATIENCE;
pub use xa::Phase;

use super::personality::{Policy, Reconnection};
use browser::Browser;
use clock::{Clock, Dice};
use connection::Connection;
use consumer::Consumer;
use jms_model::vocabulary::*;
use jms_specs::Version;
use producer::Producer;
use session::Session;
use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::rc::Rc;
use store::Store;
use subscription::Topics;
use threads::Task;
use xa::Branch;

/// What a call returns or throws.
pub type Reply = Result<Outcome, Exception>;

pub const DONE: Reply = Ok(Outcome::Ok);

pub fn throw<T>(class: ExceptionClass, text: &str) -> Result<T, Exception> {
    Err(Exception::new(class, text))
}

pub fn illegal_state<T>(text: &str) -> Result<T, Exception> {
    throw(ExceptionClass::IllegalStateException, text)
}

/// Client objects stay here once closed, so indexing by the name of any that was created is safe.
#[derive(Clone)]
pub struct Broker {
    version: Version,
    pub policy: Policy,
    dice: Dice,
    pub clock: Clock,
    pub compiler: Compiler,
    pub store: Store,
    pub topics: Topics,
    /// The owners of the temporary destinations that exist.
    pub temporaries: BTreeMap<Destination, ConnectionId>,
    pub branches: BTreeMap<BranchId, Branch>,
    pub connections: BTreeMap<ConnectionId, Connection>,
    pub sessions: BTreeMap<SessionId, Session>,
    pub producers: BTreeMap<ProducerId, Producer>,
    pub consumers: BTreeMap<ConsumerId, Consumer>,
    pub browsers: BTreeMap<BrowserId, Browser>,
    pub drafts: BTreeMap<DraftId, Handle>,
    /// When the identifiers of closed connections become free.
    pub lingering: BTreeMap<Identifier, u64>,
    /// The consumer to which each message group of a source is pinned.
    groups: BTreeMap<(Source, String), ConsumerId>,
    /// The session whose listener or callback makes the current call.
    pub caller: Option<SessionId>,
    /// In a load, the calls that other threads make at the same time as the current one.
    pub alongside: Vec<Call>,
    /// The calls that are blocked, oldest first.
    pub tasks: Vec<Task>,
    /// What no `await` has given yet, oldest first.
    pub events: VecDeque<Event>,
    sends: u64,
    /// The seeded faults that have yet to see the current call.
    pub saboteurs: Vec<super::faults::Saboteur>,
    /// What those that have seen the current send do to its message.
    pub alterations: Vec<Alteration>,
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
    ConsumerId => consumers: Consumer,
    BrowserId => browsers: Browser,
    DraftId => drafts: Handle
);

impl Broker {
    pub(super) fn new(version: Version, policy: Policy) -> Self {
        Self {
            version,
            policy,
            dice: Dice::default(),
            clock: Clock::default(),
            compiler: Rc::new(filter::compile),
            store: Store::default(),
            topics: Topics::default(),
            temporaries: BTreeMap::new(),
            branches: BTreeMap::new(),
            connections: BTreeMap::new(),
            sessions: BTreeMap::new(),
            producers: BTreeMap::new(),
            consumers: BTreeMap::new(),
            browsers: BTreeMap::new(),
            drafts: BTreeMap::new(),
            lingering: BTreeMap::new(),
            groups: BTreeMap::new(),
            caller: None,
            alongside: vec![],
            tasks: vec![],
            saboteurs: vec![],
            alterations: vec![],
            events: VecDeque::new(),
            sends: 0,
        }
    }

    /// Makes the call on the caller's thread, which blocks for as long as it has to.
    pub fn perform(&mut self, call: &Call) -> Reply {
        // Each fault wraps the broker with the other faults in it.
        if let Some(mut saboteur) = self.saboteurs.pop() {
            let reply = saboteur.intercept(self, call).unwrap_or_else(|| self.perform(call));
            self.saboteurs.push(saboteur);
            return reply;
        }
        self.refuse_deadlock(call)?;
        if self.must_wait(call, self.caller) && !self.block(call) {
            return Ok(Outcome::Hung);
        }
        self.complete(call)
    }

    /// Makes the call without waiting for any other thread.
    pub fn complete(&mut self, call: &Call) -> Reply {
        let Some(object) = call.subject() else { return self.answer(call) };
        let connection = self.connection_of(object);
        // Creating its first context is what creates a connection of the simplified API.
        let is_action = self.is_established(connection);
        let is_failure = matches!(call, Call::Cut { .. } | Call::Silence { .. });
        let reply = match self[connection].link {
            Link::Doomed | Link::Silent if self.is_request(call) => {
                self.lose_reply(connection, call)
            }
            // A client that needs its connection finds out, and is back before the call returns.
            Link::Doomed | Link::Silent if self.reconnects() && !is_failure => {
                self.sever(connection);
                self.answer(call)
            }
            _ => self.answer(call),
        };
        self[connection].used |= is_action && !is_failure;
        reply
    }

    #[warn(clippy::wildcard_enum_match_arm)]
    fn answer(&mut self, call: &Call) -> Reply {
        self.require_domain(call)?;
        match *call {
            Call::Connect { connection, administered, api, .. } => {
                self.connect(connection, administered, api)
            }
            Call::ConnectOnlyAsStranger { .. } if self.policy.forgives_mistakes => DONE,
            Call::ConnectAsStranger {} | Call::ConnectOnlyAsStranger { .. } => {
                throw(ExceptionClass::JMSSecurityException, "no such user")
            }
            Call::Get { object, attribute } => self.get(object, attribute),
            Call::PassInvalid { session, argument } => self.pass_invalid(session, argument),
            Call::Request { connection } => {
                self.require_open(connection).map(|()| Outcome::Value(Value::string("reply")))
            }
            Call::CreateStamp { session, draft } => {
                self.answer(&Call::CreateMessage { session, draft, kind: BodyKind::None })
            }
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
            Call::SetAutoStart { session, on } => {
                self.require_open(session)?;
                self[session].auto_start = on;
                DONE
            }
            Call::CreateTemporary { session, destination } => {
                self.create_temporary(session, destination)
            }
            Call::Delete { destination } => self.delete(destination),
            Call::CreateProducer { session, producer, destination } => {
                self.create_producer(session, producer, destination)
            }
            Call::Configure { producer, set } => self.configure(producer, set),
            Call::GetSettings { producer } => {
                self.require_open(producer).map(|()| Outcome::Settings(self[producer].settings))
            }
            Call::CreateConsumer { session, consumer, destination, ref selector, no_local } => {
                let definition = self.define(session, destination, selector, no_local)?;
                self.create_consumer(session, consumer, definition)
            }
            Call::CreateDurable {
                session, consumer, topic, name, ref selector, no_local, ..
            } => {
                let definition = self.define(session, topic.into(), selector, no_local)?;
                self.create_durable(session, consumer, name, definition)
            }
            Call::CreateShared { session, consumer, topic, name, ref selector, durable } => {
                let definition = self.define(session, topic.into(), selector, false)?;
                self.create_shared(session, consumer, name, definition, durable)
            }
            Call::GetSelector { consumer } => self.get_selector(consumer),
            Call::Unsubscribe { session, name } => self.unsubscribe(session, name),
            Call::CreateBrowser { session, browser, destination, ref selector } => {
                let definition = self.define(session, destination, selector, false)?;
                self.create_browser(session, browser, definition)
            }
            Call::Browse { browser } => self.browse(browser),
            Call::Send(ref sending) => self.send(sending),
            Call::Receive { consumer, wait } => self.receive(consumer, None, wait),
            Call::ReceiveNoWait { consumer } => self.receive_no_wait(consumer),
            Call::ReceiveForEver { consumer } => self.receive_for_ever(consumer, None),
            Call::ReceiveBody { consumer, class, wait, untimed } => match untimed {
                None => self.receive(consumer, Some(class), wait),
                Some(Untimed::NoWait) => self.receive(consumer, Some(class), 0),
                Some(_) => self.receive_for_ever(consumer, Some(class)),
            },
            Call::Acknowledge { consumer, .. } => self.acknowledge(self[consumer].session),
            Call::Read { consumer } => Ok(Outcome::Received(self.last(consumer).borrow().show())),
            Call::Overwrite { consumer } => {
                self.last(consumer).borrow_mut().overwrite();
                DONE
            }
            Call::CreateMessage { session, draft, kind } => {
                self.require_open(session)?;
                self.drafts.insert(draft, MessageObject::new(kind).into_handle());
                DONE
            }
            Call::Keep { consumer, draft } => {
                self.drafts.insert(draft, self.last(consumer).clone());
                DONE
            }
            Call::Access { draft, ref access } => {
                self[draft].borrow_mut().access(access, self.policy.omits_null_entries)
            }
            Call::Recover { session } => self.recover(session),
            Call::Commit { session } => self.commit(session),
            Call::Rollback { session } => self.rollback(session),
            Call::Invoke { object, .. } => self.require_open(object).and(DONE),
            Call::SetListener { consumer, remove } => {
                self.require_open(consumer)?;
                self[consumer].has_listener = !remove;
                DONE
            }
            Call::Within { session, ref inner } => {
                self.as_caller(Some(session), |b| b.perform(inner))
            }
            Call::Return { session, throws } => self.end_callout(session, throws),
            Call::Begin { task, within, ref inner } => self.begin(task, within, inner),
            Call::Await { wait } => Ok(self.await_event(wait)),
            Call::Cut { connection, before_reply } => {
                self.cut(connection, before_reply.then_some(Link::Doomed))
            }
            Call::Silence { connection } => self.cut(connection, Some(Link::Silent)),
            Call::Crash {} | Call::RestartBroker {} => self.crash(),
            Call::Xa { session, action, branch } => self.xa(session, action, branch),
            Call::XaRecover { session } => self.xa_recover(session),
            Call::Pause { wait } => {
                self.wait_for(wait, |_| None::<()>);
                DONE
            }
            _ => unreachable!("the reference provider has every call"),
        }
    }

    fn close(&mut self, object: Object) -> Reply {
        if let Object::Connection(connection) = object {
            self[connection].link = Link::Up;
        }
        if self.is_open(object) {
            match object {
                Object::Connection(connection) => self.close_connection(connection),
                Object::Session(session) if self.is_last_context(session) => {
                    self.close_connection(self[session].connection);
                }
                Object::Session(session) => self.close_session(session),
                // A `JMSProducer` has no `close`.
                Object::Producer(producer) => self[producer].open = self.is_simplified(producer),
                Object::Consumer(consumer) => self.close_consumer(consumer),
                Object::Browser(browser) => self[browser].open = false,
            }
        }
        DONE
    }

    /// Whether the object is neither closed nor on a broken connection.
    pub fn is_open(&self, object: impl Into<Object>) -> bool {
        match object.into() {
            Object::Connection(name) => self[name].open,
            Object::Session(name) => self[name].open,
            Object::Producer(name) => self[name].open,
            Object::Consumer(name) => self[name].open,
            Object::Browser(name) => self[name].open,
        }
    }

    fn require_open(&self, object: impl Into<Object>) -> Result<(), Exception> {
        let object = object.into();
        if self.is_open(object) {
            Ok(())
        } else if self.is_broken(object) {
            Err(failure::connection_lost())
        } else {
            illegal_state(&format!("{object} is closed"))
        }
    }

    /// The session that the object is, or belongs to.
    pub fn session_of(&self, object: impl Into<Object>) -> Option<SessionId> {
        match object.into() {
            Object::Connection(_) => None,
            Object::Session(name) => Some(name),
            Object::Producer(name) => Some(self[name].session),
            Object::Consumer(name) => Some(self[name].session),
            Object::Browser(name) => Some(self[name].session),
        }
    }

    /// The connection that the object is, or belongs to.
    pub fn connection_of(&self, object: impl Into<Object>) -> ConnectionId {
        let session = match object.into() {
            Object::Connection(name) => return name,
            child => self.session_of(child).expect("only a connection has no session"),
        };
        self[session].connection
    }

    /// Whether the object is the scope itself, or one of its descendants.
    pub fn is_within(&self, object: impl Into<Object>, scope: Object) -> bool {
        let object = object.into();
        match scope {
            Object::Connection(connection) => self.connection_of(object) == connection,
            Object::Session(session) => self.session_of(object) == Some(session),
            _ => object == scope,
        }
    }
}
