//! Seeded faults. Each wraps the calls that it concerns, tampering with the correct broker before
//! or after it answers, or answering in its place.

mod acknowledgement;
mod blocking;
mod body;
mod browser;
mod catalogue;
mod completion;
mod connection;
mod context;
mod deep;
mod failure;
mod getter;
mod header;
mod listener;
mod load;
mod property;
mod queue;
mod reconnect;
mod selector;
mod session;
mod shared;
mod temporary;
mod timing;
mod topic;
mod transaction;
mod xa;

pub use catalogue::Fault;

use super::broker::*;
use enumset::EnumSet;
use jms_model::vocabulary::*;
use jms_specs::Area;
use std::collections::{BTreeMap, BTreeSet};
use std::{cell::RefMut, mem, rc::Rc};

/// A fault at work in one broker, with what it remembers from call to call.
#[derive(Clone, Hash)]
pub struct Saboteur {
    fault: Fault,
    consumers: BTreeSet<ConsumerId>,
    drafts: BTreeSet<DraftId>,
    modes: BTreeMap<SessionId, SessionMode>,
    receipts: BTreeMap<SessionId, Vec<Receipt>>,
    outboxes: BTreeMap<SessionId, Vec<Outgoing>>,
    messages: BTreeSet<MessageId>,
    delayed: Vec<Rc<Message>>,
    temporaries: BTreeMap<Destination, SessionId>,
    branches: BTreeMap<BranchId, ConnectionId>,
    past: Vec<Call>,
    ages: BTreeMap<Object, u32>,
}

impl Saboteur {
    /// Seeds the faults in a new broker.
    pub fn seed(faults: EnumSet<Fault>, broker: &mut Broker) -> Vec<Self> {
        faults.iter().for_each(|fault| timing::misconfigure(fault, &mut broker.policy));
        if faults.iter().any(|fault| fault.target().area() == Area::SEL) {
            broker.compiler = Rc::new(move |text| selector::miscompile(faults, text));
        }
        faults.iter().map(Self::new).collect()
    }

    fn new(fault: Fault) -> Self {
        Self {
            fault,
            consumers: BTreeSet::new(),
            drafts: BTreeSet::new(),
            modes: BTreeMap::new(),
            receipts: BTreeMap::new(),
            outboxes: BTreeMap::new(),
            messages: BTreeSet::new(),
            delayed: vec![],
            temporaries: BTreeMap::new(),
            branches: BTreeMap::new(),
            past: vec![],
            ages: BTreeMap::new(),
        }
    }

    /// The reply, or nothing if the fault leaves this call to the broker.
    pub fn intercept(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        // An XA session refuses these, so they set off no fault of local transactions.
        if let Call::Commit { session } | Call::Rollback { session } = *call
            && broker[session].is_xa
            && self.fault.target().area() != Area::XA
        {
            return None;
        }
        let areas = [
            Self::on_connections,
            Self::on_client_ids,
            Self::on_sessions,
            Self::on_acknowledgement,
            Self::on_redelivery,
            Self::on_transactions,
            Self::on_queues,
            Self::on_order,
            Self::on_topics,
            Self::on_durables,
            Self::on_filters,
            Self::on_shared,
            Self::on_temporaries,
            Self::on_browsers,
            Self::on_timing,
            Self::on_getters,
            Self::on_headers,
            Self::on_properties,
            Self::on_bodies,
            Self::on_selectors,
            Self::on_contexts,
            Self::on_blocking,
            Self::on_listeners,
            Self::on_completions,
            Self::on_failures,
            Self::on_xa,
            Self::on_coincidences,
            Self::on_reconnects,
            Self::under_load,
        ];
        areas.iter().find_map(|area| area(self, broker, call))
    }
}

/// Whether the session is open and in this mode.
fn runs_in(broker: &Broker, session: SessionId, mode: SessionMode) -> bool {
    broker[session].open && broker[session].mode == mode
}

/// The open sessions that closing this object closes.
fn sessions_closed_by(broker: &Broker, object: Object) -> Vec<SessionId> {
    match object {
        Object::Connection(connection) => broker.sessions_of(connection),
        Object::Session(session) if broker[session].open => vec![session],
        _ => vec![],
    }
}

/// Whether a receive on this consumer can yield a message.
fn is_listening(broker: &Broker, consumer: ConsumerId) -> bool {
    broker[consumer].open && broker.is_started(broker[consumer].session)
}

/// Where the call puts a message at once, if it is a valid send outside a transaction.
fn direct_destination(broker: &Broker, call: &Call) -> Option<Destination> {
    let Call::Send(sending) = call else { return None };
    let producer = &broker[sending.producer];
    let direct = producer.open && !broker[producer.session].is_transacted();
    broker.destination_of(sending).filter(|&to| direct && broker.require_valid(to).is_ok())
}

/// Removes the message from the backlogs of these sources.
fn discard(broker: &mut Broker, message: MessageId, sources: impl IntoIterator<Item = Source>) {
    for source in sources {
        if let Some(backlog) = broker.store.backlog(source) {
            backlog.retain(|entry| entry.message.id != message);
        }
    }
}

fn empty(broker: &mut Broker, source: Source) {
    if let Some(backlog) = broker.store.backlog(source) {
        backlog.clear();
    }
}

/// Gives the consumer back a message that a session in this mode, not its own, holds unsettled.
fn steal(broker: &mut Broker, consumer: ConsumerId, mode: SessionMode) {
    let (own, source) = (broker[consumer].session, broker[consumer].source);
    let mut rivals = broker.sessions.iter_mut().filter(|(name, s)| **name != own && s.mode == mode);
    let stolen = rivals.find_map(|(_, rival)| {
        let place = rival.receipts.iter().position(|receipt| receipt.source == source)?;
        Some(rival.receipts.remove(place))
    });
    if let Some(receipt) = stolen {
        broker.redeliver(receipt);
    }
}

/// Changes these consumed messages where they wait to be delivered again.
fn alter_returned(broker: &mut Broker, receipts: &[Receipt], alter: impl Fn(&mut Entry)) {
    for receipt in receipts {
        let waiting = broker.store.backlog(receipt.source).into_iter().flatten();
        waiting.filter(|entry| entry.sequence == receipt.entry.sequence).for_each(&alter);
    }
}

/// Performs the call, and takes the redelivered mark off the messages that it hands back.
fn perform_unmarked(broker: &mut Broker, session: SessionId, call: &Call) -> Reply {
    let receipts = broker[session].receipts.clone();
    let reply = broker.perform(call);
    alter_returned(broker, &receipts, |entry| entry.redelivered = false);
    reply
}

/// Performs the call, and if it succeeds leaves the session's uncommitted sends as they were.
fn perform_keeping_sends(broker: &mut Broker, session: SessionId, call: &Call) -> Reply {
    let outbox = broker[session].outbox.clone();
    broker.perform(call).inspect(|_| broker[session].outbox = outbox)
}

/// The event that an `await` gave.
fn event_in(reply: &mut Reply) -> Option<&mut Event> {
    if let Ok(Outcome::Event(event)) = reply { Some(event) } else { None }
}

/// The message that a reply shows, whichever thread received it.
fn delivery_in(reply: &mut Reply) -> Option<&mut Delivery> {
    if let Ok(Outcome::Received(delivery)) = reply {
        return Some(delivery);
    }
    match event_in(reply)? {
        Event::Entered { delivery, .. }
        | Event::Returned { outcome: Outcome::Received(delivery), .. } => Some(delivery),
        _ => None,
    }
}

/// Gives another reply in place of an exception of this class.
fn instead_of(class: ExceptionClass, reply: Reply, other: impl FnOnce() -> Reply) -> Reply {
    reply.or_else(|thrown| if thrown.class == class { other() } else { Err(thrown) })
}

/// Performs a receive as if the consumer's connection were stopped.
fn starve(broker: &mut Broker, consumer: ConsumerId, call: &Call) -> Reply {
    let connection = broker.connection_of(consumer);
    let started = mem::replace(&mut broker[connection].started, false);
    let reply = broker.perform(call);
    broker[connection].started = started;
    reply
}

/// Makes a synchronous send, altering the provider's copy and the sender's headers.
fn send_altered(
    broker: &mut Broker,
    sending: &Sending,
    alter: impl Fn(&mut Message, &mut Headers) + 'static,
) -> Option<Reply> {
    if broker.is_asynchronous(sending)
        || broker[broker.connection_of(sending.producer)].link != Link::Up
    {
        return None;
    }
    broker.alterations.push(Rc::new(alter));
    let reply = broker.perform(&Call::Send(sending.clone()));
    broker.alterations.pop();
    Some(reply)
}

/// Makes a synchronous send, with headers that are wrong at both ends.
fn send_with_headers(
    broker: &mut Broker,
    sending: &Sending,
    alter: impl Fn(&mut Headers) + 'static,
) -> Option<Reply> {
    send_altered(broker, sending, move |message, seen| {
        alter(seen);
        message.headers = seen.clone();
    })
}

/// A message object, whose methods are called with the other faults at work.
struct Draft<'a> {
    broker: &'a mut Broker,
    name: DraftId,
}

impl Draft<'_> {
    fn object(&self) -> RefMut<'_, MessageObject> {
        self.broker[self.name].borrow_mut()
    }

    fn access(&mut self, access: &Access) -> Reply {
        self.broker.perform(&Call::Access { draft: self.name, access: access.clone().into() })
    }
}

/// Every entry that waits in a backlog.
fn all_waiting(broker: &mut Broker) -> impl Iterator<Item = &mut Entry> {
    broker.store.backlogs().flat_map(|(_, backlog)| backlog)
}

/// The session whose listener or callback makes the call, be it begun or not.
fn caller_of(broker: &Broker, call: &Call) -> Option<SessionId> {
    if let Call::Begin { within, .. } = *call { within } else { broker.caller }
}

/// Ends the call with this reply, be it begun or not.
fn end_with(broker: &mut Broker, call: &Call, reply: Reply) -> Reply {
    let &Call::Begin { task, .. } = call else { return reply };
    broker.report(task, reply);
    DONE
}

/// Makes the call, be it begun or not, without waiting for any other thread.
fn hurry(broker: &mut Broker, call: &Call) -> Reply {
    let reply = broker.complete(call.innermost());
    end_with(broker, call, reply)
}
