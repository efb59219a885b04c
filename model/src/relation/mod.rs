//! The transition relation: given a state, a call and its outcome, the next state or the rule
//! that forbids the outcome.
//!
//! The relation judges and never predicts. It resolves hidden choices late: a message stays
//! available until some consumer shows it, and one that may be gone is kept as "maybe there".

mod acknowledgement;
mod admission;
mod client_id;
mod closed;
mod connection;
mod consumer;
mod delivery;
mod durable;
mod exceptions;
mod order;
mod producer;
mod provenance;
mod ruling;
mod session;
mod silence;
mod state;
mod store;
mod transaction;
mod view;

pub use admission::Misuse;
pub use ruling::{Breach, Certainty, Reason, Ruling, Severity};
pub use silence::Expectation;
pub use state::State;
pub use view::{DurableView, Source};

use crate::vocabulary::*;
use crate::{Assumptions, Step};
use jms_specs::{Rule, Rules, Version};
use provenance::Moment;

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
        let took = step.took.unwrap_or(match (&step.call, outcome) {
            (Call::Receive { wait, .. }, Outcome::Nothing) | (Call::Pause { wait }, _) => *wait,
            _ => 0,
        });
        let began = step.at.unwrap_or(self.now.time);
        *self.now = Moment { step: self.now.step + 1, time: began.saturating_add(took) };

        let mut turn =
            Turn { state: self, context, step, outcome, took, ruling: Ruling::default() };
        let contested = turn.state.contested;
        turn.judge();
        if contested {
            turn.excuse_eviction();
        }
        let mut ruling = turn.ruling;
        ruling.exercised &= context.applicable;
        ruling
    }
}

/// One step being judged. Each module of the relation adds the part that is its concern.
struct Turn<'a> {
    state: &'a mut State,
    context: &'a Context,
    step: &'a Step,
    outcome: &'a Outcome,
    took: u64,
    ruling: Ruling,
}

impl Turn<'_> {
    fn judge(&mut self) {
        if let Outcome::Unsupported(_) = self.outcome {
            return self.lacks_support();
        }
        if let Some(closure) = self.state.closure_met_by(&self.step.call) {
            return self.use_after_close(closure);
        }
        match self.step.call {
            Call::Connect { connection, administered, .. } => {
                self.connect(connection, administered)
            }
            Call::SetClientId { connection, client_id } => {
                self.set_client_id(connection, client_id);
            }
            Call::Start { connection } => self.start(connection),
            Call::Stop { connection } => self.stop(connection),
            Call::Close { object: Object::Connection(id) } => self.close_connection(id),
            Call::Close { object: Object::Session(id) } => self.close_session(id),
            Call::Close { object: Object::Producer(id) } => self.close_producer(id),
            Call::Close { object: Object::Consumer(id) } => self.close_consumer(id),
            Call::CreateSession { connection, session, mode, .. } => {
                self.create_session(connection, session, mode);
            }
            Call::GetMode { session } => self.get_mode(session),
            Call::CreateProducer { session, producer, destination } => {
                self.create_producer(session, producer, destination);
            }
            Call::CreateConsumer { session, consumer, destination, .. } => {
                self.create_consumer(session, consumer, destination);
            }
            Call::CreateDurable { session, consumer, topic, name, .. } => {
                self.create_durable(session, consumer, topic, name);
            }
            Call::Unsubscribe { session, name } => self.unsubscribe(session, name),
            Call::Send(Sending { producer, message, destination, non_persistent, .. }) => {
                self.send(producer, message, destination, !non_persistent);
            }
            Call::Receive { consumer, wait } => self.receive(consumer, Some(wait)),
            Call::ReceiveNoWait { consumer } => self.receive(consumer, None),
            Call::Acknowledge { consumer, .. } => self.acknowledge(consumer),
            Call::Read { consumer } => self.read(consumer),
            Call::Overwrite { consumer } => self.overwrite(consumer),
            Call::Recover { session } => self.recover(session),
            Call::Commit { session } => self.commit(session),
            Call::Rollback { session } => self.rollback(session),
            _ => {}
        }
    }

    fn now(&self) -> Moment {
        *self.state.now
    }

    /// Records that these rules could have been broken here, and were not.
    fn exercise(&mut self, rules: impl Into<Rules>) {
        self.ruling.exercised |= rules.into();
    }

    /// Records a breach after which the state is still known.
    fn report(&mut self, breach: Breach) {
        let breach = breach.finish(self.context, self.now().step);
        self.ruling.breaches.push(breach);
    }

    /// Records a breach after which nothing more can be judged.
    fn report_and_end(&mut self, breach: Breach) {
        self.report(breach);
        self.ruling.ends_trace = true;
    }
}
