//! The calls of a history that bear on a message or two in one queue or subscription.

use super::history::{Act, Aside, History, Record};
use super::{Source, Thread};
use crate::Step;
use crate::spec::{AT_ONCE, Context, millis};
use crate::vocabulary::*;
use std::hash::{Hash, Hasher};

/// A message that comes more often than this has shown all that it can.
const MOST_DELIVERIES: usize = 12;

/// Where the harness's own calls stand among the threads.
const ASIDE: usize = usize::MAX;

/// A record by its thread and place, or an aside by its place.
pub(super) type Place = (usize, usize);

/// What is looked up for each message.
pub(super) struct Index<'a> {
    pub history: &'a History,
    pub context: &'a Context,
    /// By thread and record: the next commit, acknowledge, rollback or recover.
    endings: Vec<Vec<u32>>,
    /// By thread: the places of its sends, and of the openings of its consumer.
    sends: Vec<Vec<u32>>,
    opens: Vec<Vec<u32>>,
    /// By thread: when a failure came to its connection.
    failed_at: Vec<u64>,
}

/// One source's part of the history.
pub(super) struct Reading {
    pub threads: Vec<usize>,
    /// Sorted by message, where 0 stands for any that the load did not send, and then by time.
    pub deliveries: Vec<(u32, Place)>,
    /// Its rollbacks and recoveries, sorted by their ends.
    undos: Vec<Place>,
    /// What bears on every message: closes, openings, long silences and failed receives.
    constant: Vec<Place>,
}

impl<'a> Index<'a> {
    pub fn new(history: &'a History, context: &'a Context) -> Self {
        let places_of = |act| {
            let of = |records: &Vec<Record>| {
                (0..).zip(records).filter(|(_, it)| it.act == act).map(|(place, _)| place).collect()
            };
            history.records.iter().map(of).collect()
        };
        let endings = |records: &Vec<Record>| {
            let (mut endings, mut next) = (vec![0; records.len()], u32::MAX);
            for (place, record) in records.iter().enumerate().rev() {
                endings[place] = next;
                if matches!(record.act, Act::Settle | Act::Undo) {
                    next = place as u32;
                }
            }
            endings
        };
        let failed_at = |thread: &Thread| {
            let hits = |it: &&Aside| match it.step.call {
                Call::Cut { connection, .. } => connection == thread.script.connection,
                ref call => call.restarts_broker() && history.threads_at(it.ended).contains(thread),
            };
            history.asides.iter().find(hits).map_or(u64::MAX, |it| it.began)
        };
        Self {
            endings: history.records.iter().map(endings).collect(),
            sends: places_of(Act::Send),
            opens: places_of(Act::Open),
            failed_at: history.threads.iter().map(failed_at).collect(),
            history,
            context,
        }
    }

    pub fn record(&self, (thread, place): Place) -> &'a Record {
        &self.history.records[thread][place]
    }

    /// Whether a failure may be behind whatever went wrong in the call.
    pub fn is_after_failure(&self, place: Place) -> bool {
        self.record(place).ended >= self.failed_at[place.0]
    }

    /// Whether a client that had lost its connection gave the message out of its buffer only after
    /// the broker's redelivery had reached a rival. No provider can rule that out.
    pub fn was_overtaken(&self, reading: &Reading, message: u32) -> bool {
        let is_marked =
            |place| matches!(&self.record(place).outcome, Outcome::Received(it) if it.redelivered);
        let Some((&(_, first), later)) = reading.deliveries_of(message).split_first() else {
            return false;
        };
        let is_original =
            |it: Place| it.0 != first.0 && self.is_after_failure(it) && !is_marked(it);
        later.iter().any(|it| is_original(it.1)) && is_marked(first)
    }

    /// Whether a listener got the message while its connection was closing, with a rival on that
    /// connection. Sessions close one by one, so the rival may have given it back by then.
    pub fn came_during_close(&self, reading: &Reading, message: u32) -> bool {
        let script = |thread: usize| &self.history.threads[thread].script;
        let is_during_close = |&(_, place @ (thread, _)): &(u32, Place)| {
            let (connection, came) = (script(thread).connection, self.record(place).ended);
            let is_sibling = |&it: &usize| it != thread && script(it).connection == connection;
            let is_close = |it: &Aside| {
                (it.began..=it.ended).contains(&came) && it.step.call == Call::close(connection)
            };
            script(thread).listens
                && reading.threads.iter().any(is_sibling)
                && self.history.asides.iter().any(is_close)
        };
        reading.deliveries_of(message).iter().any(is_during_close)
    }

    /// Whether the message was neither settled, nor seen as often as a provider has to deliver it.
    pub fn is_outstanding(&self, reading: &Reading, message: u32) -> bool {
        let deliveries = reading.deliveries_of(message);
        let is_settled = |&(_, place): &(u32, Place)| {
            !self.history.threads[place.0].script.settles()
                || self.ending(place).is_some_and(|it| self.record(it).act == Act::Settle)
        };
        deliveries.len() < self.context.assumptions().redelivery_limit as usize
            && !deliveries.last().is_some_and(is_settled)
    }

    /// The thread that was to send the message, and the send if it was made.
    pub fn send_of(&self, message: u32) -> Option<(usize, Option<Place>)> {
        let has = |it: &Thread| (it.first..it.first + it.script.sends).contains(&message);
        let thread = self.history.threads.iter().position(has)?;
        let place = self.sends[thread].get((message - self.history.threads[thread].first) as usize);
        Some((thread, place.map(|&it| (thread, it as usize))))
    }

    /// The messages that the thread sent, or tried to.
    pub fn sent_by(&self, thread: usize) -> std::ops::Range<u32> {
        let first = self.history.threads[thread].first;
        first..first + self.sends[thread].len() as u32
    }

    /// The call that ends the batch that this one is in.
    pub fn ending(&self, (thread, place): Place) -> Option<Place> {
        Some(self.endings[thread][place])
            .filter(|&it| it != u32::MAX)
            .map(|it| (thread, it as usize))
    }

    pub fn reading(&self, source: Source) -> Reading {
        let reads = |&it: &usize| self.history.threads[it].source() == Some(source);
        let threads = Vec::from_iter((0..self.history.threads.len()).filter(reads));
        let (mut deliveries, mut undos, mut constant) = (Vec::new(), Vec::new(), Vec::new());
        let assumptions = self.context.assumptions();
        for &thread in &threads {
            let (mut has_thrown, first_undo) = (false, undos.len());
            let script = &self.history.threads[thread].script;
            let may_pause =
                script.listens && script.batch as usize > assumptions.unacknowledged_limit;
            for (place, record) in self.history.records[thread].iter().enumerate() {
                let place = (thread, place);
                let is_long = || took(record) >= millis(assumptions.delivery_deadline);
                match (record.act, &record.outcome) {
                    (Act::Receive, Outcome::Received(delivery)) => {
                        deliveries.push((delivery.message.map_or(0, |it| it.0), place));
                    }
                    (Act::Receive, Outcome::Nothing) => {
                        let is_telling = is_long() && !may_pause && !self.is_after_failure(place);
                        constant.extend(is_telling.then_some(place));
                    }
                    (Act::Receive, _) if std::mem::replace(&mut has_thrown, true) => {}
                    (Act::Receive | Act::Close | Act::Open, _) => constant.push(place),
                    (Act::Undo, _) => undos.push(place),
                    _ => {}
                }
            }
            // From the first on, even a message that nobody saw may be marked (L-26).
            constant.extend(undos.get(first_undo));
        }
        // Few messages come twice, so most records need not be looked up.
        deliveries.sort_by_key(|it| it.0);
        for same in deliveries.chunk_by_mut(|one, other| one.0 == other.0) {
            same.sort_by_key(|it| self.record(it.1).ended);
        }
        undos.sort_by_key(|&it| self.record(it).ended);
        Reading { threads, deliveries, undos, constant }
    }

    /// The asides on the objects of these threads, and on the broker.
    pub fn asides_of(&self, threads: &[usize]) -> Vec<Place> {
        let threads = || threads.iter().map(|&it| &self.history.threads[it]);
        let bears = |call: &Call| match (call.creates(), call.subject()) {
            (Some(Object::Session(id)), _) | (_, Some(Object::Session(id))) => {
                threads().any(|it| it.session == id)
            }
            (Some(Object::Connection(id)), _) | (_, Some(Object::Connection(id))) => {
                threads().any(|it| it.script.connection == id)
            }
            _ => call.restarts_broker(),
        };
        let asides = self.history.asides.iter().enumerate();
        asides.filter(|(_, it)| bears(&it.step.call)).map(|(place, _)| (ASIDE, place)).collect()
    }

    /// Gives the calls other than asides, each thread's in order.
    pub fn project(&self, reading: &Reading, messages: &[u32], places: &mut Vec<Place>) {
        places.extend(&reading.constant);
        for &message in messages {
            let send = self.send_of(message).and_then(|it| it.1);
            places.extend(send.into_iter().chain(send.and_then(|it| self.ending(it))));
            for &(_, delivery) in reading.deliveries_of(message).iter().take(MOST_DELIVERIES) {
                places.push(delivery);
                let Some(ending) = self.ending(delivery) else { continue };
                places.push(ending);
                // What a session recovered may count as acknowledged by its next acknowledge (L-31).
                if self.history.threads[ending.0].script.mode == SessionMode::Client {
                    let mut later = std::iter::successors(Some(ending), |&it| self.ending(it));
                    places.extend(later.find(|&it| self.record(it).act == Act::Settle));
                }
            }
            // Each may count as an undone delivery of a message that was prefetched (L-28).
            let sent = send.map_or(0, |it| self.record(it).began);
            let later =
                &reading.undos[reading.undos.partition_point(|&it| self.record(it).ended < sent)..];
            places.extend(
                later.iter().take(self.context.assumptions().redelivery_limit.min(16) as usize),
            );
        }
        // Nobody can say what these did, and their thread's connection is closed before long.
        places.retain(|&it| {
            let Record { act, outcome, .. } = self.record(it);
            let is_undefined =
                matches!(act, Act::Undo | Act::Close | Act::Open) && *outcome != Outcome::Ok;
            !(is_undefined && self.is_after_failure(it))
        });
        places.sort_unstable();
        places.dedup();
    }

    pub fn span(&self, place: Place) -> (u64, u64) {
        match place {
            (ASIDE, place) => (self.history.asides[place].began, self.history.asides[place].ended),
            _ => (self.record(place).began, self.record(place).ended),
        }
    }

    /// Whether the provider is best served by the call's taking effect as soon as it began. So it
    /// is with those that allow deliveries, as against those that show or forbid one.
    pub fn is_best_early(&self, place: Place) -> bool {
        match place {
            (ASIDE, place) => !matches!(self.history.asides[place].step.call, Call::Close { .. }),
            _ => match self.record(place) {
                Record { act: Act::Receive, outcome, .. } => *outcome == Outcome::Nothing,
                Record { act: Act::Close, .. } => false,
                _ => true,
            },
        }
    }

    /// How long a call took, as far as a verdict can depend on it.
    fn telling_time(&self, place: Place) -> u64 {
        let (record, assumptions) = (self.record(place), self.context.assumptions());
        match record.outcome {
            Outcome::Nothing => took(record),
            Outcome::Received(_) => {
                let at_once = millis(assumptions.delivery_deadline) / AT_ONCE;
                if took(record) < at_once { 0 } else { at_once }
            }
            _ if took(record) >= millis(assumptions.loss_deadline)
                && !self.is_after_failure(place) =>
            {
                took(record)
            }
            _ => 0,
        }
    }

    /// The consumer that made the call, or that it makes.
    fn consumer(&self, (thread, place): Place) -> ConsumerId {
        let earlier = self.opens[thread].partition_point(|&it| it as usize <= place);
        ConsumerId(self.history.threads[thread].session.0 + 100 * earlier as u32)
    }

    fn message_in(&self, place @ (thread, within): Place) -> Option<u32> {
        match self.record(place) {
            Record { act: Act::Send, .. } => {
                let earlier = self.sends[thread].partition_point(|&it| (it as usize) < within);
                Some(self.history.threads[thread].first + earlier as u32)
            }
            Record { outcome: Outcome::Received(delivery), .. } => delivery.message.map(|it| it.0),
            _ => None,
        }
    }

    /// Feeds the hasher all of the call that [`step`](Self::step) keeps.
    pub fn describe(&self, place: Place, messages: &[u32], hasher: &mut impl Hasher) {
        if place.0 == ASIDE {
            return place.hash(hasher);
        }
        let Record { act, outcome, .. } = self.record(place);
        let role = self.message_in(place).map(|own| messages.iter().position(|&it| it == own));
        (place.0, act, role, self.consumer(place), self.telling_time(place)).hash(hasher);
        match outcome {
            Outcome::Received(it) => {
                let is_unreadable = it.unreadable.is_some().then(|| self.is_after_failure(place));
                (it.redelivered, it.count, it.text.is_some(), is_unreadable).hash(hasher);
            }
            Outcome::Threw(it) => it.class.hash(hasher),
            _ => std::mem::discriminant(outcome).hash(hasher),
        }
    }

    /// The call as a step of a trace, in which the messages are m1 and m2. A listener's message is
    /// shown as a receive.
    pub fn step(&self, place: Place, messages: &[u32]) -> Step {
        if place.0 == ASIDE {
            return Step { at: None, took: None, ..self.history.asides[place.1].step.clone() };
        }
        let (record, thread @ Thread { script, session, .. }) =
            (self.record(place), &self.history.threads[place.0]);
        let role = self.message_in(place).and_then(|own| messages.iter().position(|&it| it == own));
        let (message, took) = (role.map(|it| MessageId(it as u32 + 1)), self.telling_time(place));
        let (session, consumer) = (*session, self.consumer(place));
        let call = match (record.act, script.mode == SessionMode::Transacted) {
            (Act::Send, _) => {
                let sending = Sending::new(ProducerId(session.0), message.unwrap_or(MessageId(0)));
                Call::Send(Sending { non_persistent: script.non_persistent, ..sending })
            }
            (Act::Receive, _) if record.outcome == Outcome::Hung => {
                Call::Receive { consumer, wait: 0 }
            }
            (Act::Receive, _) => Call::Receive { consumer, wait: took },
            (Act::Settle, true) => Call::Commit { session },
            (Act::Settle, false) => Call::Acknowledge { consumer, first: false },
            (Act::Undo, true) => Call::Rollback { session },
            (Act::Undo, false) => Call::Recover { session },
            (Act::Close, _) => Call::close(consumer),
            (Act::Open, _) => thread.reopening(consumer),
        };
        let outcome = match record.outcome.clone() {
            Outcome::Received(mut delivery) => {
                // A large body may still have been on its way when its connection failed.
                delivery.unreadable.take_if(|_| self.is_after_failure(place));
                Outcome::Received(Delivery { message, ..delivery })
            }
            outcome => outcome,
        };
        Step { took: Some(took), ..Step::new(call, outcome) }
    }
}

impl Reading {
    pub fn deliveries_of(&self, message: u32) -> &[(u32, Place)] {
        let first = self.deliveries.partition_point(|it| it.0 < message);
        let length = self.deliveries[first..].iter().take_while(|it| it.0 == message).count();
        &self.deliveries[first..first + length]
    }
}

impl History {
    /// Those whose objects had been made by then.
    fn threads_at(&self, time: u64) -> &[Thread] {
        let is_made = |it: &Thread| {
            self.asides.iter().any(|made| made.step.call == it.opening && made.ended < time)
        };
        &self.threads[..self.threads.partition_point(is_made)]
    }
}

/// In milliseconds.
fn took(record: &Record) -> u64 {
    record.ended.saturating_sub(record.began) / 1000
}
