//! History variables: facts that an onlooker gathers from calls and outcomes alone.
//!
//! Nothing here reads the relation's state, so the properties are a check on it. The facts are
//! bit sets, which suffices for scopes with small numbers in their names.

mod branch;
mod delivery;
mod failure;
mod listener;
mod objects;
mod reconnect;
mod sending;
mod settlement;
mod subscription;
mod summary;

use super::Property::{self, *};
use crate::vocabulary::*;
use branch::BranchFacts;
use enumset::EnumSet;
use failure::FailureFacts;
use listener::{Halt, Running};
use objects::{ConnectionFacts, ConsumerFacts, SessionFacts};
use reconnect::ReconnectFacts;
use sending::SendFacts;

/// One more than the highest number in the name of any object of a scope, and of any message.
const NAMES: usize = 5;
pub const MESSAGES: usize = 8;

/// A set of copies: bit `8 * source + message`. Sources 0 and 1 are the queues, 2 is the durable
/// subscription, 3 to 6 are those of non-durable consumers, and 7 is the shared non-durable one.
type Copies = u64;
const DURABLE: u32 = 2;
const SHARED: u32 = 7;

fn copy(source: u32, message: MessageId) -> Copies {
    1 << (8 * source + message.0)
}

fn all_in(source: u32) -> Copies {
    0xff << (8 * source)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct History {
    connections: [ConnectionFacts; NAMES],
    sessions: [SessionFacts; NAMES],
    consumers: [ConsumerFacts; NAMES],
    producers: [(u8, Option<Destination>); NAMES],
    sends: [SendFacts; MESSAGES],
    topics: [Option<TopicId>; 8],
    /// By task.
    halts: [Option<Halt>; 3],
    may_fail: bool,
    failure: FailureFacts,
    /// Absent unless the client reconnects.
    reconnect: Option<ReconnectFacts>,
    branch: BranchFacts,

    routed: Copies,
    routed_while_inactive: Copies,
    /// PERSISTENT, and sure to be waiting.
    due: Copies,
    seen: Copies,
    acknowledged: Copies,
    /// Sent or received by a transaction that committed both sends and receipts.
    committed_together: Copies,
    closed_or_recovered: bool,
    redelivered: bool,

    /// What the last step broke, and what it witnessed.
    pub broken: EnumSet<Property>,
    pub witnessed: EnumSet<Property>,
}

impl History {
    pub fn new(may_fail: bool, reconnects: bool) -> Self {
        let reconnect = reconnects.then(ReconnectFacts::default);
        Self { may_fail: may_fail || reconnects, reconnect, ..Self::default() }
    }

    pub fn after(&self, call: &Call, outcome: &Outcome) -> Self {
        let mut next = self.clone();
        next.witnessed.clear();
        next.observe(call, outcome);
        next
    }

    /// What is sure to be waiting in a queue, or else in the durable subscription.
    pub fn due_copies(&self) -> impl Iterator<Item = (Option<QueueId>, MessageId)> {
        let due = self.due & !self.in_hand();
        (0..8 * (DURABLE + 1)).filter(move |bit| due >> bit & 1 == 1).map(|bit| {
            let source = bit / 8;
            ((source < DURABLE).then_some(QueueId(source + 1)), MessageId(bit % 8))
        })
    }

    pub fn rename_messages(&mut self, renamed: &impl Fn(MessageId) -> MessageId) {
        let number = |old: u8| renamed(MessageId(old.into())).0 as u8;
        let sends = std::mem::take(&mut self.sends);
        for (old, send) in (0..).zip(sends).filter(|(_, it)| *it != SendFacts::default()) {
            self.sends[usize::from(number(old))] = send;
        }
        self.consumers.iter_mut().for_each(|it| it.newest_received = number(it.newest_received));
        let bit = |old: u8| old / 8 * 8 + number(old % 8);
        self.failure.last_consumed.iter_mut().flatten().for_each(|it| *it = bit(*it));
        let FailureFacts { due_at_crash, sends, receipts, .. } = &mut self.failure;
        let own =
            [&mut self.routed, &mut self.routed_while_inactive, &mut self.due, &mut self.seen];
        let sets = (own.into_iter())
            .chain([&mut self.acknowledged, &mut self.committed_together])
            .chain([due_at_crash, sends, receipts, &mut self.branch.outlived_crash])
            .chain(self.reconnect.iter_mut().flat_map(ReconnectFacts::sets))
            .chain(self.sends.iter_mut().map(|it| &mut it.sure_of))
            .chain(self.sessions.iter_mut().map(|it| &mut it.recovered))
            .chain(self.consumers.iter_mut().map(|it| &mut it.in_hand));
        for copies in sets.filter(|it| **it != 0) {
            *copies = (0..64).filter(|old| *copies >> old & 1 == 1).map(|old| 1 << bit(old)).sum();
        }
    }

    fn observe(&mut self, call: &Call, outcome: &Outcome) {
        match (call, outcome) {
            (Call::Within { inner, .. }, _) => self.observe(inner, outcome),
            (Call::Begin { task, within, inner }, _) => self.begin(*task, *within, inner),
            (Call::Return { session, throws }, _) => self.leave(session.0 as usize, *throws),
            _ if self.is_closed(call) => self.use_after_close(call, outcome),
            (_, Outcome::Threw(exception)) => self.refused(call, exception.class),
            _ => self.returned(call, outcome),
        }
    }

    fn check(&mut self, property: Property, holds: bool) {
        if !holds {
            self.broken.insert(property);
        }
    }

    fn witness(&mut self, property: Property, seen: bool) {
        if seen {
            self.witnessed.insert(property);
        }
    }

    fn refused(&mut self, call: &Call, class: ExceptionClass) {
        let rolled_back = class == ExceptionClass::TransactionRolledBackException;
        match *call {
            Call::SetClientId { .. } => {
                let as_duplicate = class == ExceptionClass::InvalidClientIDException;
                self.witness(ExclusiveClientId, as_duplicate && self.id_is_held());
            }
            Call::CreateDurable { .. } => self.witness(OneActiveSubscriber, self.is_read(DURABLE)),
            Call::CreateShared { topic, durable, .. } => self.refuse_shared(topic, durable),
            Call::Commit { session } if rolled_back => self.undo(session.0 as usize),
            Call::Xa { action, .. } => self.refuse_branch(action, rolled_back),
            _ if self.is_broken(call) => self.leave_in_doubt(call),
            _ => {}
        }
    }

    fn returned(&mut self, call: &Call, outcome: &Outcome) {
        match *call {
            Call::Connect { connection, .. } => {
                self.connections[connection.0 as usize] = ConnectionFacts::default();
            }
            Call::SetClientId { connection, .. } => {
                self.check(ExclusiveClientId, !self.id_is_held());
                self.connections[connection.0 as usize].has_id = true;
            }
            Call::Start { connection } => self.connections[connection.0 as usize].started = true,
            Call::Stop { connection } => self.connections[connection.0 as usize].started = false,
            Call::Close { object } => self.close(object),
            Call::CreateSession { connection, session, mode, .. } => {
                let connection = connection.0 as u8;
                self.sessions[session.0 as usize] =
                    SessionFacts { connection, mode, ..SessionFacts::default() };
            }
            Call::CreateProducer { session, producer, destination } => {
                self.producers[producer.0 as usize] = (session.0 as u8, destination);
            }
            Call::CreateConsumer { session, consumer, destination, .. } => match destination {
                Destination::Queue(queue) => self.attach(session, consumer, queue.0 - 1),
                Destination::Topic(topic) => {
                    self.resubscribe(DURABLE + consumer.0, Some(topic));
                    self.attach(session, consumer, DURABLE + consumer.0);
                }
                _ => {}
            },
            Call::CreateDurable { session, consumer, topic, .. } => {
                self.open_durable(session, consumer, topic);
            }
            Call::CreateShared { session, consumer, topic, durable, .. } => {
                self.open_shared(session, consumer, topic, durable);
            }
            Call::Unsubscribe { .. } => self.resubscribe(DURABLE, None),
            Call::Send(ref sending) => self.send(sending),
            Call::Receive { consumer, .. } => match outcome {
                Outcome::Received(delivery) => self.receive(consumer, delivery),
                _ => self.time_out(consumer),
            },
            Call::Acknowledge { consumer, .. } => self.acknowledge(self.session_of(consumer)),
            Call::Commit { session } => {
                self.commit_after_reconnect();
                self.commit(session.0 as usize);
            }
            Call::Recover { session } | Call::Rollback { session } => self.undo(session.0 as usize),
            Call::SetListener { consumer, remove } => {
                self.consumers[consumer.0 as usize].listening = !remove;
            }
            Call::Await { .. } => self.await_event(outcome),
            Call::Cut { connection, .. } => self.cut(connection),
            Call::Crash {} => self.crash(),
            Call::Xa { session, action, .. } => self.advance_branch(session, action, outcome),
            Call::XaRecover { .. } => self.list_branches(outcome),
            _ => {}
        }
    }
}
