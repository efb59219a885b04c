//! The transition relation: given a state, a call and its outcome, the next state or the rule
//! that forbids the outcome.
//!
//! The relation judges and never predicts. It resolves hidden choices late: a message stays
//! available until some consumer shows it, and one that may be gone is kept as "maybe there".

mod acknowledgement;
mod admission;
mod allowed;
mod asynchronous;
mod blocking;
mod browser;
mod client_id;
mod closed;
mod connection;
mod consumer;
mod content;
mod delivery;
mod doubt;
mod draft;
mod durable;
mod exceptions;
mod failure;
mod harm;
mod headers;
mod ledger;
mod listener;
mod marks;
mod order;
mod producer;
mod provenance;
mod routing;
mod ruling;
mod selection;
mod session;
mod shared;
mod silence;
mod simplified;
mod snapshot;
mod stall;
mod state;
mod store;
mod support;
mod symptom;
mod temporary;
mod timing;
mod transaction;
mod view;
mod wording;
mod xa;

pub use crate::Assumption;
pub use admission::Misuse;
pub use allowed::{Allowed, HeaderValue};
pub use harm::{Harm, UnknownHarm};
pub use ruling::{Breach, Certainty, Reason, Ruling, Severity};
pub use silence::{Expectation, TIMER_TICK};
pub use snapshot::{Change, Handover, Snapshot};
pub use stall::AT_ONCE;
pub use state::State;
pub use symptom::{JmsHeader, Operation, Symptom};
pub use view::{Source, SubscriptionView};
pub use xa::Phase;

use crate::vocabulary::*;
use crate::{Assumptions, Step};
pub use jms_specs::Area;
use jms_specs::{Rule, Rules, Version};
use provenance::Moment;
use std::time::Duration;

/// Traces count time in milliseconds.
pub fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

/// What the relation is told about the provider. It never learns the provider's name.
#[derive(Clone, Debug)]
pub struct Context {
    jms: Version,
    assumptions: Assumptions,
    applicable: Rules,
}

impl Context {
    pub fn new(jms: Version, assumptions: Assumptions) -> Self {
        let applicable = Rules::all().iter().filter(|rule| rule.since() <= jms).collect();
        Self { jms, assumptions, applicable }
    }

    pub fn jms(&self) -> Version {
        self.jms
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.assumptions
    }

    pub fn applies(&self, rule: Rule) -> bool {
        self.applicable.contains(rule)
    }
}

impl State {
    /// Takes one step, whose call the state must [admit](State::admits).
    pub fn advance(&mut self, context: &Context, step: &Step, outcome: &Outcome) -> Ruling {
        let call = &step.call;
        let took = step.took.unwrap_or(match (call, outcome) {
            (_, Outcome::Nothing) | (Call::Pause { .. }, _) => call.wait(),
            (_, Outcome::Hung) => {
                call.wait().saturating_add(millis(context.assumptions.loss_deadline))
            }
            _ => 0,
        });
        let began = step.at.unwrap_or(self.now.time);
        *self.now = Moment { step: self.now.step + 1, time: began.saturating_add(took) };

        let (contested, stalled, ruling) = (self.contested, step.stalled, Ruling::default());
        let mut turn = Turn { state: self, context, call, outcome, began, stalled, ruling };
        let slow = turn.slow_return();
        turn.judge();
        slow.into_iter().for_each(|breach| turn.report(breach));
        if contested {
            turn.excuse_eviction();
        }
        let mut ruling = turn.ruling;
        ruling.exercised &= context.applicable;
        ruling
    }
}

/// One call being judged. Each module of the relation adds the part that is its concern.
struct Turn<'a> {
    state: &'a mut State,
    context: &'a Context,
    call: &'a Call,
    outcome: &'a Outcome,
    began: u64,
    stalled: bool,
    ruling: Ruling,
}

impl Turn<'_> {
    fn judge(&mut self) {
        match (self.call, self.outcome) {
            (_, outcome) if outcome.why_not_made().is_some() => return self.not_made(),
            (Call::Within { session, inner }, _) => return self.within(*session, inner),
            (Call::Begin { task, within, inner }, _) => return self.begin(*task, *within, inner),
            (Call::Return { session, throws }, _) => return self.let_return(*session, *throws),
            (_, Outcome::Hung) => return self.hang(),
            _ => {}
        }
        self.note_support();
        let connection = self.call.subject().map(|subject| self.state.root_of(subject));
        if let Some(closure) = self.state.closure_met_by(self.call) {
            self.use_after_close(closure);
        } else if let Some(broken) = connection.filter(|&id| self.state[id].broken.is_some()) {
            self.use_broken(broken);
        } else {
            self.judge_on_open_objects();
            self.blame_topic_session();
        }
        if let Some(connection) = connection.filter(|&id| self.state[id].api == Api::Simplified) {
            self.note_simplified(connection);
        }
    }

    fn judge_on_open_objects(&mut self) {
        match *self.call {
            Call::Connect { connection, administered, api, fragile } => {
                self.connect(connection, administered, api, fragile);
            }
            Call::ConnectAsStranger {} => self.connect_as_stranger(),
            Call::SetClientId { connection, client_id } => {
                self.set_client_id(connection, client_id);
            }
            Call::Start { connection } => self.start(connection),
            Call::Stop { connection } => self.stop(connection),
            Call::Close { object } => self.close(object),
            Call::CreateSession { connection, session, mode, .. } => {
                self.create_session(connection, session, mode);
            }
            Call::GetMode { session } => self.get_mode(session),
            Call::SetAutoStart { session, on } => self.set_auto_start(session, on),
            Call::CreateTemporary { session, destination } => {
                self.create_temporary(session, destination);
            }
            Call::Delete { destination } => self.delete(destination),
            Call::CreateProducer { session, producer, destination } => {
                self.create_producer(session, producer, destination);
            }
            Call::Configure { producer, set } => self.configure(producer, set),
            Call::GetSettings { producer } => self.get_settings(producer),
            Call::CreateConsumer { session, consumer, destination, ref selector, no_local } => {
                if let Some(definition) = self.define(destination, selector, no_local) {
                    self.create_consumer(session, consumer, definition);
                }
            }
            Call::CreateDurable {
                session, consumer, topic, name, ref selector, no_local, ..
            } => {
                if let Some(definition) = self.define(topic.into(), selector, no_local) {
                    self.create_durable(session, consumer, name, definition);
                }
            }
            Call::CreateShared { session, consumer, topic, name, ref selector, durable } => {
                if let Some(definition) = self.define(topic.into(), selector, false) {
                    self.create_shared(session, consumer, name, durable, definition);
                }
            }
            Call::GetSelector { consumer } => self.get_selector(consumer),
            Call::Unsubscribe { session, name } => self.unsubscribe(session, name),
            Call::CreateBrowser { session, browser, destination, ref selector } => {
                if let Some(definition) = self.define(destination, selector, false) {
                    self.create_browser(session, browser, definition);
                }
            }
            Call::Browse { browser } => self.browse(browser),
            Call::Send(ref sending) => self.send(sending),
            Call::Receive { consumer, wait } => self.receive(consumer, Some(wait)),
            Call::ReceiveForEver { consumer } => self.receive(consumer, Some(0)),
            Call::ReceiveNoWait { consumer } => self.receive(consumer, None),
            Call::ReceiveBody { consumer, class, wait } => self.receive_body(consumer, class, wait),
            Call::Acknowledge { consumer, .. } => self.acknowledge(consumer),
            Call::Read { consumer } => self.read(consumer),
            Call::Overwrite { consumer } => self.overwrite(consumer),
            Call::CreateMessage { session, draft, kind } => {
                self.create_message(session, draft, kind)
            }
            Call::Keep { consumer, draft } => self.keep(consumer, draft),
            Call::Access { draft, ref access } => self.access(draft, access),
            Call::Recover { session } => self.recover(session),
            Call::Commit { session } => self.commit(session),
            Call::Rollback { session } => self.rollback(session),
            Call::Invoke { object, .. } => self.use_across_domains(object),
            Call::SetListener { consumer, remove } => self.set_listener(consumer, remove),
            Call::Await { wait } => self.await_event(wait),
            Call::Cut { connection, .. } => self.cut(connection),
            Call::Crash {} => self.crash(),
            Call::Xa { session, action, branch } => self.xa(session, action, branch),
            Call::XaRecover { .. } => self.xa_recover(),
            Call::Within { .. } | Call::Begin { .. } | Call::Return { .. } | Call::Pause { .. } => {
            }
        }
    }

    fn close(&mut self, object: Object) {
        if self.state.receives_ended_by(object).next().is_some() {
            return self.close_on_pending_receive(object);
        }
        match object {
            Object::Connection(id) => self.close_connection(id),
            Object::Session(id) => self.close_session(id),
            Object::Producer(id) => self.close_producer(id),
            Object::Consumer(id) => self.close_consumer(id),
            Object::Browser(id) => self.close_browser(id),
        }
    }

    /// Judges part of this step as a call of its own, which began at the time given.
    fn nested(
        &mut self,
        call: &Call,
        outcome: &Outcome,
        began: u64,
        judge: impl FnOnce(&mut Turn),
    ) {
        let (context, stalled) = (self.context, self.stalled);
        let ruling = std::mem::take(&mut self.ruling);
        let mut turn = Turn { state: self.state, context, call, outcome, began, stalled, ruling };
        judge(&mut turn);
        self.ruling = turn.ruling;
    }

    /// Notes circumstances that the step's breaches may be due to, and that it otherwise tests.
    fn amid(&mut self, circumstances: Rules) {
        let breaches = std::mem::take(&mut self.ruling.breaches).into_iter();
        let (context, step) = (self.context, self.now().step);
        self.ruling.breaches =
            breaches.map(|it| it.amid(circumstances).finish(context, step)).collect();
        if self.ruling.breaches.is_empty() && !self.ruling.ends_trace {
            self.exercise(circumstances);
        }
    }

    fn now(&self) -> Moment {
        *self.state.now
    }

    /// Records that these rules could have been broken here, and were not.
    fn exercise(&mut self, rules: impl Into<Rules>) {
        self.ruling.exercised |= rules.into();
    }

    /// The message that this step sends, delivers or completes.
    fn message_in_hand(&self) -> Option<MessageId> {
        match (self.call, self.outcome) {
            (Call::Send(sending), _) => Some(sending.message),
            (_, Outcome::Received(delivery)) => delivery.message,
            (_, Outcome::Event(event)) => match **event {
                Event::Entered { ref delivery, .. } => delivery.message,
                Event::Completed { message, .. } => Some(message),
                Event::Returned { .. } | Event::Notified { .. } => None,
            },
            _ => None,
        }
    }

    /// Ties a breach to this step, and to its message unless that is none of this trace's.
    fn place(&self, breach: Breach) -> Breach {
        let message = breach.message.or_else(|| self.message_in_hand());
        let message = message.filter(|&id| self.state.messages.get(id).is_some());
        breach.about(message).finish(self.context, self.now().step)
    }

    /// Records a breach after which the state is still known.
    fn report(&mut self, breach: Breach) {
        let breach = self.place(breach);
        // An older version says nothing here, so nobody can say what the provider did.
        if self.context.applies(breach.rule) || breach.severity == Severity::Note {
            self.ruling.breaches.push(breach);
        } else {
            self.ruling.ends_trace = true;
        }
    }

    /// Records a breach after which nothing more can be judged.
    fn report_and_end(&mut self, breach: Breach) {
        self.report(breach);
        self.ruling.ends_trace = true;
    }
}
