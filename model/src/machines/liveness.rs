//! Whatever is due can still be delivered, from every state.
//!
//! Invariants would all hold of a relation that allows nothing. This check builds a continuation
//! that it must allow: end what is running, close everything, and read from a new connection.

use super::{Machine, MachineState, is_allowed};
use crate::Step;
use crate::spec::State;
use crate::vocabulary::*;

pub(super) const STATEMENT: &str =
    "what is due in a queue or durable subscription can still be delivered";

const CONNECTION: ConnectionId = ConnectionId(9);
const SESSION: SessionId = SessionId(9);

pub(super) fn property() -> stateright::Property<Machine> {
    stateright::Property::always(STATEMENT, |machine, state: &MachineState| {
        let due: Vec<_> = state.history.due_copies().collect();
        due.is_empty() || Drain { machine, state: state.model.clone() }.delivers(&due)
    })
}

struct Drain<'a> {
    machine: &'a Machine,
    state: State,
}

impl Drain<'_> {
    /// Each copy is in a queue, or else in the scope's durable subscription.
    fn delivers(&mut self, due: &[(Option<QueueId>, MessageId)]) -> bool {
        if !self.close_everything() {
            return false;
        }
        let durable = self.state.subscriptions().find(|it| it.durable);
        let client_id = durable.as_ref().and_then(|it| it.client_id);
        let opening = [
            Some(Call::connect(CONNECTION)),
            client_id.map(|client_id| Call::SetClientId { connection: CONNECTION, client_id }),
            Some(Call::Start { connection: CONNECTION }),
            Some(Call::session(CONNECTION, SESSION, SessionMode::Auto)),
        ];
        opening.into_iter().flatten().all(|call| self.make(call))
            && due.chunk_by(|one, other| one.0 == other.0).all(|copies| {
                let consumer = self.state.next_consumer();
                let creation = match copies[0].0 {
                    Some(queue) => Some(Call::consumer(SESSION, consumer, queue.into())),
                    None => durable.as_ref().map(|it| it.open(SESSION, consumer)),
                };
                creation.is_some_and(|call| self.make(call))
                    && copies.iter().all(|&(_, message)| self.receive(consumer, message))
            })
    }

    fn close_everything(&mut self) -> bool {
        while self.end_a_thread() {}
        // A failure leaves nothing else to do with the connections that it broke.
        let broken: Vec<_> = self.state.broken().collect();
        if !broken.into_iter().all(|it| self.make(Call::close(it))) {
            return false;
        }
        for (branch, session, _) in self.state.branches().collect::<Vec<_>>() {
            self.make(Call::Xa { session, action: XaAction::End, branch });
        }
        let open: Vec<_> =
            self.state.connections().filter(|&it| !self.state.is_closed(it)).collect();
        open.into_iter().map(Call::close).all(|close| {
            let begun =
                Call::Begin { task: TaskId(1), within: None, inner: Box::new(close.clone()) };
            self.make(close) || (self.make(begun) && self.end_a_thread())
        })
    }

    fn end_a_thread(&mut self) -> bool {
        let returns = self
            .state
            .holders()
            .map(|(session, _)| Step::new(Call::Return { session, throws: false }, Outcome::Ok));
        let ends = self.state.tasks.keys().map(|&task| {
            let event = Event::Returned { task, outcome: Outcome::Ok, at: None };
            Step::new(Call::Await { wait: 0 }, Outcome::Event(Box::new(event)))
        });
        returns.chain(ends).collect::<Vec<_>>().iter().any(|step| self.attempt(step))
    }

    fn receive(&mut self, consumer: ConsumerId, message: MessageId) -> bool {
        super::outcomes::deliveries_of(message).into_iter().any(|delivery| {
            self.attempt(&Step::new(
                Call::Receive { consumer, wait: 0 },
                Outcome::Received(delivery),
            ))
        })
    }

    /// Makes a call that returns, if it is admitted.
    fn make(&mut self, call: Call) -> bool {
        self.take(&Step::new(call, Outcome::Ok))
    }

    /// Takes a step if the relation allows it, and otherwise leaves the state as it was.
    fn attempt(&mut self, step: &Step) -> bool {
        let before = self.state.clone();
        let is_taken = self.take(step);
        if !is_taken {
            self.state = before;
        }
        is_taken
    }

    fn take(&mut self, step: &Step) -> bool {
        let Machine { relation, context, .. } = self.machine;
        self.state.admits(context, &step.call).is_ok()
            && step
                .outcome
                .as_ref()
                .is_some_and(|it| is_allowed(&relation(&mut self.state, context, step, it)))
    }
}
