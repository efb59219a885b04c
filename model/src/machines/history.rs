//! History variables: facts that an onlooker gathers from calls and outcomes alone.
//!
//! Nothing here reads the relation's state, so the properties are a check on it. The facts are
//! bit sets, which suffices for scopes of PERSISTENT messages with small numbers in their names.

use super::Property::{self, *};
use crate::vocabulary::*;
use enumset::EnumSet;

/// One more than the highest number in any name of a scope.
const NAMES: usize = 5;

/// A set of copies: bit `8 * source + message`. Sources 0 and 1 are the queues, 2 is the durable
/// subscription, and the rest are the subscriptions of non-durable consumers.
type Copies = u64;
const DURABLE: u32 = 2;

fn copy(source: u32, message: MessageId) -> Copies {
    1 << (8 * source + message.0)
}

fn all_in(source: u32) -> Copies {
    0xff << (8 * source)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct ConnectionFacts {
    started: bool,
    closed: bool,
    has_id: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct SessionFacts {
    connection: u8,
    mode: Option<SessionMode>,
    closed: bool,
    /// Recovered and not yet received again.
    recovered: Copies,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct ConsumerFacts {
    session: u8,
    source: u8,
    open: bool,
    newest_received: u8,
    in_hand: Copies,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct SendFacts {
    producer: u8,
    destination: Option<Destination>,
    uncommitted: bool,
    rolled_back: bool,
    /// The subscriptions that existed all the time from the send to its commit.
    sure_of: Copies,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct History {
    connections: [ConnectionFacts; NAMES],
    sessions: [SessionFacts; NAMES],
    consumers: [ConsumerFacts; NAMES],
    producers: [(u8, Option<Destination>); NAMES],
    sends: [SendFacts; NAMES],
    topics: [Option<TopicId>; 3 + NAMES],

    routed: Copies,
    routed_while_inactive: Copies,
    due: Copies,
    seen: Copies,
    acknowledged: Copies,
    /// Sent or received by a transaction that committed both sends and receipts.
    committed_together: Copies,
    disturbed: bool,
    redelivered: bool,

    /// What the last step broke, and what it witnessed.
    pub broken: EnumSet<Property>,
    pub witnessed: EnumSet<Property>,
}

impl History {
    pub fn after(&self, call: &Call, outcome: &Outcome) -> Self {
        let mut next = self.clone();
        next.witnessed.clear();
        let threw = matches!(outcome, Outcome::Threw(_));
        if next.is_closed(call) {
            let ignored = matches!(call, Call::Close { .. })
                || matches!(call, Call::Acknowledge { consumer, .. }
                    if next.mode(next.session_of(*consumer)) != SessionMode::Client);
            next.check(FinalClose, threw || ignored);
            let on_child = !matches!(call.subject(), Some(Object::Connection(_)));
            next.witness(FinalClose, threw && on_child && next.connections[1].closed);
        } else if threw {
            next.refused(call, outcome);
        } else {
            next.returned(call, outcome);
        }
        next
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

    fn session_of(&self, consumer: ConsumerId) -> usize {
        self.consumers[consumer.0 as usize].session.into()
    }

    fn mode(&self, session: usize) -> SessionMode {
        self.sessions[session].mode.unwrap_or(SessionMode::Auto)
    }

    /// Whether the call is made on a closed connection or session, or on a child of one. What a
    /// consumer does once it is closed on its own is left to `receive`.
    fn is_closed(&self, call: &Call) -> bool {
        let session = match (call, call.subject()) {
            (_, None | Some(Object::Browser(_))) => return false,
            (_, Some(Object::Connection(id))) => return self.connections[id.0 as usize].closed,
            (_, Some(Object::Session(id))) => id.0 as usize,
            (_, Some(Object::Producer(id))) => self.producers[id.0 as usize].0.into(),
            (Call::Acknowledge { .. }, Some(Object::Consumer(id))) => self.session_of(id),
            (_, Some(Object::Consumer(id))) if self.consumers[id.0 as usize].open => {
                self.session_of(id)
            }
            (_, Some(Object::Consumer(_))) => return false,
        };
        self.sessions[session].closed
    }

    fn is_live(&self, consumer: &ConsumerFacts) -> bool {
        consumer.open && !self.sessions[usize::from(consumer.session)].closed
    }

    fn is_read(&self, source: u32) -> bool {
        self.consumers.iter().any(|it| self.is_live(it) && u32::from(it.source) == source)
    }

    fn id_is_held(&self) -> bool {
        self.connections.iter().any(|it| it.has_id && !it.closed)
    }

    fn refused(&mut self, call: &Call, outcome: &Outcome) {
        let Outcome::Threw(Exception { class, .. }) = outcome else { return };
        match *call {
            Call::SetClientId { .. } => {
                let as_duplicate = *class == ExceptionClass::InvalidClientIDException;
                self.witness(ExclusiveClientId, as_duplicate && self.id_is_held());
            }
            Call::CreateDurable { .. } => self.witness(OneActiveSubscriber, self.is_read(DURABLE)),
            Call::Commit { session }
                if *class == ExceptionClass::TransactionRolledBackException =>
            {
                self.undo(session.0 as usize);
            }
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
                self.check(OneActiveSubscriber, !self.is_read(DURABLE));
                if self.topics[DURABLE as usize] != Some(topic) {
                    self.resubscribe(DURABLE, Some(topic));
                }
                self.attach(session, consumer, DURABLE);
            }
            Call::Unsubscribe { .. } => self.resubscribe(DURABLE, None),
            Call::Send(Sending { producer, message, destination, .. }) => {
                self.send(producer, message, destination);
            }
            Call::Receive { consumer, .. } => match outcome {
                Outcome::Received(delivery) => self.receive(consumer, delivery),
                _ => self.time_out(consumer),
            },
            Call::Acknowledge { consumer, .. } => {
                let session = self.session_of(consumer);
                if self.mode(session) == SessionMode::Client {
                    self.acknowledged |= self.empty_hands(session);
                    self.due &= !self.sessions[session].recovered;
                }
            }
            Call::Commit { session } => self.commit(session.0 as usize),
            Call::Recover { session } | Call::Rollback { session } => self.undo(session.0 as usize),
            _ => {}
        }
    }

    fn attach(&mut self, session: SessionId, consumer: ConsumerId, source: u32) {
        let (session, source) = (session.0 as u8, source as u8);
        self.consumers[consumer.0 as usize] =
            ConsumerFacts { session, source, open: true, ..ConsumerFacts::default() };
    }

    fn resubscribe(&mut self, source: u32, topic: Option<TopicId>) {
        self.topics[source as usize] = topic;
        let sends = self.sends.iter_mut().map(|send| &mut send.sure_of);
        let facts = [
            &mut self.routed,
            &mut self.routed_while_inactive,
            &mut self.due,
            &mut self.seen,
            &mut self.acknowledged,
            &mut self.committed_together,
        ];
        for copies in sends.chain(facts) {
            *copies &= !all_in(source);
        }
    }

    fn close(&mut self, object: Object) {
        self.disturbed = true;
        match object {
            Object::Connection(id) => {
                self.connections[id.0 as usize].closed = true;
                for session in 0..NAMES {
                    if u32::from(self.sessions[session].connection) == id.0 {
                        self.close(SessionId(session as u32).into());
                    }
                }
            }
            Object::Session(id) => {
                self.undo(id.0 as usize);
                self.sessions[id.0 as usize].closed = true;
            }
            Object::Consumer(id) => self.consumers[id.0 as usize].open = false,
            Object::Producer(_) | Object::Browser(_) => {}
        }
    }

    /// The copies that a message would give if it were routed now.
    fn copies_of(&self, message: MessageId) -> Copies {
        match self.sends[message.0 as usize].destination {
            Some(Destination::Queue(queue)) => copy(queue.0 - 1, message),
            Some(Destination::Topic(topic)) => (0..)
                .zip(self.topics)
                .filter(|(_, subscribed)| *subscribed == Some(topic))
                .map(|(source, _)| copy(source, message))
                .sum(),
            _ => 0,
        }
    }

    fn send(&mut self, producer: ProducerId, message: MessageId, named: Option<Destination>) {
        let (session, destination) = self.producers[producer.0 as usize];
        self.sends[message.0 as usize] = SendFacts {
            producer: producer.0 as u8,
            destination: destination.or(named),
            uncommitted: true,
            ..SendFacts::default()
        };
        self.sends[message.0 as usize].sure_of = self.copies_of(message);
        if self.mode(session.into()) != SessionMode::Transacted {
            self.route(message);
        }
    }

    fn route(&mut self, message: MessageId) -> Copies {
        let copies = self.copies_of(message);
        let send = &mut self.sends[message.0 as usize];
        send.uncommitted = false;
        self.due |= std::mem::take(&mut send.sure_of);
        self.routed |= copies;
        if !self.is_read(DURABLE) {
            self.routed_while_inactive |= copies & all_in(DURABLE);
        }
        copies
    }

    fn uncommitted(&self, session: usize) -> Vec<MessageId> {
        let of_session =
            |send: &SendFacts| usize::from(self.producers[usize::from(send.producer)].0) == session;
        let sends = (0..).zip(&self.sends).filter(|(_, send)| send.uncommitted && of_session(send));
        sends.map(|(number, _)| MessageId(number)).collect()
    }

    fn empty_hands(&mut self, session: usize) -> Copies {
        let own = self.consumers.iter_mut().filter(|it| usize::from(it.session) == session);
        own.fold(0, |all, consumer| all | std::mem::take(&mut consumer.in_hand))
    }

    fn commit(&mut self, session: usize) {
        let received = self.empty_hands(session);
        self.acknowledged |= received;
        for message in self.uncommitted(session) {
            let sent = self.route(message);
            if received != 0 {
                self.committed_together |= sent | received;
            }
        }
    }

    fn undo(&mut self, session: usize) {
        self.disturbed = true;
        let reliable = all_in(0) | all_in(1) | all_in(DURABLE);
        let returned = self.empty_hands(session) & reliable;
        self.due |= returned;
        self.sessions[session].recovered |= returned;
        for message in self.uncommitted(session) {
            self.sends[message.0 as usize] =
                SendFacts { rolled_back: true, ..SendFacts::default() };
        }
    }

    fn in_hand(&self) -> Copies {
        self.consumers.iter().fold(0, |all, consumer| all | consumer.in_hand)
    }

    fn is_started(&self, consumer: ConsumerId) -> bool {
        let connection = self.sessions[self.session_of(consumer)].connection;
        self.connections[usize::from(connection)].started
    }

    fn receive(&mut self, id: ConsumerId, delivery: &Delivery) {
        let (consumer, Some(message)) = (self.consumers[id.0 as usize], delivery.message) else {
            return;
        };
        let (it, send) = (copy(consumer.source.into(), message), self.sends[message.0 as usize]);
        let (again, acknowledged) = (self.seen & it != 0, self.acknowledged & it != 0);
        let together = self.committed_together & it != 0;
        let newest = self.sends[usize::from(consumer.newest_received)];
        let ordered = !self.disturbed && !again && !delivery.redelivered;
        let follows = ordered && consumer.newest_received > 0 && newest.producer == send.producer;
        let in_order = message.0 > consumer.newest_received.into();

        self.check(SilenceWhileStopped, self.is_started(id));
        self.check(FinalClose, consumer.open);
        self.check(NoDuplicate, !acknowledged);
        self.check(MarkedRedelivery, !again || delivery.redelivered);
        self.check(ExclusiveDelivery, self.in_hand() & it == 0);
        self.check(AtomicTransactions, !(send.uncommitted || send.rolled_back));
        self.check(AtomicTransactions, !(together && acknowledged));
        self.check(OwnMessagesOnly, self.routed & it != 0);
        self.check(SendOrder, !follows || in_order);
        self.witness(MarkedRedelivery, again);
        self.witness(AtomicTransactions, together);
        self.witness(OwnMessagesOnly, self.routed_while_inactive & it != 0);
        self.witness(SendOrder, follows);

        self.seen |= it;
        self.due &= !it;
        self.redelivered |= again;
        for session in &mut self.sessions {
            session.recovered &= !it;
        }
        let mode = self.mode(consumer.session.into());
        let consumer = &mut self.consumers[id.0 as usize];
        if ordered {
            consumer.newest_received = message.0 as u8;
        }
        match mode {
            SessionMode::Auto => self.acknowledged |= it,
            SessionMode::DupsOk => {}
            SessionMode::Client | SessionMode::Transacted => consumer.in_hand |= it,
        }
    }

    fn time_out(&mut self, id: ConsumerId) {
        let consumer = self.consumers[id.0 as usize];
        let here = all_in(consumer.source.into());
        let due = self.due & here;
        if !consumer.open || !self.is_started(id) {
            return self.witness(SilenceWhileStopped, consumer.open && due != 0);
        }
        let others = || {
            let others = (0..).zip(self.consumers).filter(|(number, _)| *number != id.0);
            others.map(|(_, it)| it).filter(|it| it.session != 0 && it.source == consumer.source)
        };
        let sole = !others().any(|it| self.is_live(&it) || it.in_hand != 0);
        let rival_holds = others().any(|it| it.in_hand != 0);
        let other_closed = others().any(|it| self.sessions[usize::from(it.session)].closed);

        self.check(NoLoss, !sole || due == 0);
        self.check(AtomicTransactions, !sole || due & self.committed_together == 0);
        self.witness(NoLoss, sole && self.redelivered);
        self.witness(NoDuplicate, other_closed && self.acknowledged & here & self.seen != 0);
        self.witness(ExclusiveDelivery, rival_holds);
    }
}
