//! Judges a history message by message.
//!
//! Most messages fare exactly alike, so the specification is asked once for each *shape*: the calls
//! that touch a message, with their outcomes and with which of them overlap. That keeps it linear.

use super::Source;
use super::history::{Act, History};
use super::projection::{Index, Place, Reading};
use super::search::{Ending, Timed, best_order};
use crate::spec::{Context, Severity};
use crate::vocabulary::*;
use crate::{Judge, Trace};
use foldhash::HashMap;
use jms_specs::Rules;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};

/// So many shapes are judged a second time, to see which rules they put to the test.
const SAMPLE: usize = 64;

/// So many failing shapes are kept. Later ones are mostly more of the same.
const MOST_FAILURES: usize = 200;

/// What a history showed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// Each is reduced to the calls that touch a message or two, in the order that is best for the
    /// provider, and comes with how often it happened.
    pub failures: Vec<(Trace, u64)>,
    pub has_violation: bool,
    /// Where messages are still due.
    pub unread: BTreeSet<Source>,
    /// How many copies of messages were judged, and how many could not be.
    pub judged: u64,
    pub unjudged: u64,
    /// How many are missing with no excuse but that they may have come back `redelivery_limit`
    /// times in some consumer's buffer, where nobody could count (L-28).
    pub perhaps_given_up: u64,
    pub deliveries: u64,
    pub exercised: Rules,
}

#[derive(Clone, Copy)]
struct Shape {
    ending: Ending,
    leaves_due: bool,
    is_perhaps_given_up: bool,
    /// Its place among the failures.
    failure: Option<usize>,
}

impl Shape {
    fn new(ending: Ending, leaves_due: bool) -> Self {
        Self { ending, leaves_due, is_perhaps_given_up: false, failure: None }
    }
}

struct Reviewer<'a> {
    index: Index<'a>,
    /// That of a provider which never gives a message up.
    unlimited: Context,
    shapes: HashMap<u64, Shape>,
    /// By the threads that send.
    asides: HashMap<[Option<usize>; 2], Vec<Place>>,
    review: Review,
    /// Kept from message to message, for their memory's sake.
    places: Vec<Place>,
    times: Vec<u64>,
}

impl History {
    pub fn review(&self, context: &Context) -> Review {
        // Threads go on after a failure until a call tells them, whether or not the client reconnects.
        let mut context = context.clone();
        let has_failure = |call: &Call| matches!(call, Call::Cut { .. }) || call.restarts_broker();
        context.assumptions.reconnects |= self.asides.iter().any(|it| has_failure(&it.step.call));

        let (index, mut unlimited) = (Index::new(self, &context), context.clone());
        unlimited.assumptions.redelivery_limit = u32::MAX;

        let (shapes, asides, review, places, times) = Default::default();
        let mut reviewer = Reviewer { index, unlimited, shapes, asides, review, places, times };
        let read = self.threads.iter().filter_map(|it| it.source());
        let queues = self.threads.iter().filter_map(|it| Source::queue(it.script.destination));
        for source in read.chain(queues).collect::<BTreeSet<_>>() {
            reviewer.source(source);
        }
        reviewer.review
    }
}

impl Reviewer<'_> {
    fn source(&mut self, source: Source) {
        let (reading, threads) = (self.index.reading(source), &self.index.history.threads);
        self.asides.clear();
        self.review.deliveries += reading.deliveries.iter().filter(|it| it.0 > 0).count() as u64;
        let senders =
            (0..threads.len()).filter(|&it| threads[it].script.destination == source.destination);
        let mut expected = Vec::from_iter(senders.map(|it| (it, self.index.sent_by(it))));
        expected.retain(|(_, sent)| !sent.is_empty());

        let mut leaves_due = false;
        for (sender, sent) in expected.clone() {
            for batch in self.batches(sender, sent) {
                leaves_due |= self.batch(&reading, batch);
            }
        }
        let mut strays = Vec::from_iter(reading.deliveries.iter().map(|it| it.0));
        strays.dedup();
        strays.retain(|message| expected.iter().all(|(_, sent)| !sent.contains(message)));
        for pair in strays.into_iter().map(|it| vec![it]).chain(self.pairs(&reading)) {
            leaves_due |= self.judge(&reading, &pair).leaves_due;
        }
        self.review.unread.extend(leaves_due.then_some(source));
    }

    /// The sender's messages, by the commit or rollback that ends them.
    fn batches(&self, sender: usize, sent: std::ops::Range<u32>) -> Vec<std::ops::Range<u32>> {
        let ending = |message| self.index.send_of(message)?.1.and_then(|it| self.index.ending(it));
        let mut batches = Vec::<std::ops::Range<u32>>::new();
        let is_transacted = self.index.history.threads[sender].script.settles();
        for message in sent {
            match batches.last_mut() {
                Some(last) if !is_transacted || ending(last.start) == ending(message) => {
                    last.end += 1
                }
                _ => batches.push(message..message + 1),
            }
        }
        batches
    }

    /// Says whether any of its messages is still due.
    fn batch(&mut self, reading: &Reading, batch: std::ops::Range<u32>) -> bool {
        let index = &self.index;
        let sends = || batch.clone().filter_map(|it| index.send_of(it)?.1);
        let threw = |place| {
            if let Outcome::Threw(it) = &index.record(place).outcome {
                Some(it.class)
            } else {
                None
            }
        };
        // Nothing says what that exception means anywhere but from `commit`.
        if sends().any(|it| {
            threw(it) == Some(ExceptionClass::TransactionRolledBackException)
                && index.is_after_failure(it)
        }) {
            self.review.unjudged += batch.len() as u64;
            return false;
        }
        // A commit in doubt takes full effect or none.
        let is_in_doubt = sends().next().and_then(|it| index.ending(it)).and_then(threw).is_some();
        let first =
            |came: bool| batch.clone().find(|&it| reading.deliveries_of(it).is_empty() != came);
        let halves = is_in_doubt.then(|| first(true).zip(first(false))).flatten();

        let mut leaves_due = halves.is_some_and(|(one, other)| {
            self.judge(reading, &[one.min(other), one.max(other)]).leaves_due
        });
        for message in batch {
            let shape = self.judge(reading, &[message]);
            let is_judged = shape.ending != Ending::Unjudged;
            self.review.judged += u64::from(is_judged);
            self.review.unjudged += u64::from(!is_judged);
            self.review.perhaps_given_up += u64::from(shape.is_perhaps_given_up);
            leaves_due |= shape.leaves_due || shape.is_perhaps_given_up;
        }
        leaves_due
    }

    /// The messages of which no verdict on one alone could tell: those that came out of order, and
    /// one that an AUTO session got again with the one that it got next.
    fn pairs(&self, reading: &Reading) -> Vec<Vec<u32>> {
        let (index, mut pairs) = (&self.index, Vec::new());
        for &thread in &reading.threads {
            let is_auto = index.history.threads[thread].script.mode == SessionMode::Auto;
            let (mut newest, mut repeated, mut lacks_sample) = (HashMap::default(), None, true);
            for (place, record) in index.history.records[thread].iter().enumerate() {
                let (
                    Act::Receive,
                    Outcome::Received(Delivery { message: Some(message), redelivered, .. }),
                ) = (record.act, &record.outcome)
                else {
                    continue;
                };
                let (message, deliveries) = (message.0, reading.deliveries_of(message.0));
                let pair = |other: u32| vec![message.min(other), message.max(other)];
                pairs.extend(repeated.take().filter(|&it| it != message).map(pair));
                if deliveries[0].1 != (thread, place) {
                    continue;
                }
                repeated = (is_auto && deliveries.len() > 1).then_some(message);
                let Some((sender, _)) = index.send_of(message).filter(|_| !redelivered) else {
                    continue;
                };
                let newest = newest.entry(sender).or_insert(message);
                // One pair that is in order stands for all the others, so that order counts as tested.
                let is_sample = *newest < message && std::mem::take(&mut lacks_sample);
                pairs.extend((*newest > message || is_sample).then(|| pair(*newest)));
                *newest = message.max(*newest);
            }
        }
        pairs
    }

    fn judge(&mut self, reading: &Reading, messages: &[u32]) -> Shape {
        let Self { index, asides, places, times, .. } = self;
        let has_no_order =
            |&it: &u32| index.was_overtaken(reading, it) || index.came_during_close(reading, it);
        if messages.iter().any(has_no_order) {
            return Shape::new(Ending::Unjudged, false);
        }
        let senders = [messages.first(), messages.get(1)].map(|it| Some(index.send_of(*it?)?.0));
        let asides = asides.entry(senders).or_insert_with(|| {
            index.asides_of(&Vec::from_iter(
                reading.threads.iter().copied().chain(senders.into_iter().flatten()),
            ))
        });
        places.clear();
        index.project(reading, messages, places);
        places.extend(&*asides);

        // Which calls overlap is a matter of how many had ended when each began.
        times.clear();
        times.extend(places.iter().map(|&it| index.span(it).1));
        times.sort_unstable();
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for &place in &*places {
            index.describe(place, messages, &mut hasher);
            let (began, ended) = index.span(place);
            [began, ended].map(|time| times.partition_point(|&it| it < time)).hash(&mut hasher);
        }
        let key = hasher.finish();
        let known = self.shapes.get(&key).copied();
        let shape = known.unwrap_or_else(|| self.judge_shape(reading, messages));
        self.shapes.insert(key, shape);
        shape.failure.into_iter().for_each(|place| self.review.failures[place].1 += 1);
        shape
    }

    /// Warnings must not crowd out a violation.
    fn has_room_for(&self, severity: Severity) -> bool {
        self.review.failures.len()
            < MOST_FAILURES / if severity == Severity::Violation { 1 } else { 2 }
    }

    fn judge_shape(&mut self, reading: &Reading, messages: &[u32]) -> Shape {
        let index = &self.index;
        let timed = |&place: &Place| {
            let (began, ended) = index.span(place);
            let moment = if index.is_best_early(place) { began } else { ended };
            Timed { step: index.step(place, messages), thread: place, began, ended, moment }
        };
        let best_in = |context| best_order(context, self.places.iter().map(timed).collect());
        let order = best_in(index.context);
        let mut shape = Shape::new(order.ending, order.leaves_due);
        if let (&[message], Ending::Allowed, false) = (messages, order.ending, order.leaves_due) {
            shape.is_perhaps_given_up =
                index.is_outstanding(reading, message) && best_in(&self.unlimited).leaves_due;
        }
        let mut trace =
            Trace::new(index.context.jms, index.context.assumptions.clone(), order.steps);
        trace.drain = false;
        self.review.has_violation |= order.ending == Ending::Deviates(Severity::Violation);
        match order.ending {
            Ending::Deviates(severity) if self.has_room_for(severity) => {
                shape.failure = Some(self.review.failures.len());
                self.review.failures.push((trace, 0));
            }
            Ending::Allowed if self.shapes.len() < SAMPLE || messages.len() > 1 => {
                self.review.exercised |=
                    Judge::trace(&trace).map(|it| it.exercised).unwrap_or_default();
            }
            _ => {}
        }
        shape
    }
}
