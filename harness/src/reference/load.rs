//! Loads on the reference provider. Its threads take turns, by chance. The calls of one turn count
//! as overlapping: each is recorded as lasting for all of it, and can see the others.

use super::ReferenceLane;
use crate::{IsUnwanted, Lane, Trouble};
use jms_model::load::{Act, Order, Progress, Record, Thread};
use jms_model::vocabulary::*;
use std::collections::VecDeque;

/// A turn has up to so many calls, or up to half of the threads if that is more.
const FEW_AT_ONCE: usize = 3;
const MOST_FAILURES: u32 = 50;

/// How many times the receivers look during a silence.
const LOOKS: u64 = 8;

pub(super) struct LoadedLane {
    lane: ReferenceLane,
    workers: Vec<Worker>,
    dice: fastrand::Rng,
    /// The microseconds that calls have taken, since they take none of the broker's clock.
    ticks: u64,
}

struct Worker {
    thread: Thread,
    /// What it does before its next send or receive.
    agenda: VecDeque<Act>,
    records: Vec<Record>,
    sent: u32,
    received: u32,
    in_batch: u32,
    batches: u32,
    failures_left: u32,
    last_ended: u64,
    /// Its listener is set, and has been entered.
    listening: bool,
    holding: bool,
    /// Its last receive gave nothing, and no thread has done anything since.
    idle: bool,
    ended: bool,
}

impl Lane for LoadedLane {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        self.lane.call(call)
    }

    fn now(&self) -> u64 {
        self.lane.now()
    }

    fn load(&mut self, order: &Order, _: IsUnwanted) -> Result<Progress, Trouble> {
        let began = self.tick();
        match *order {
            Order::Start { ref threads, goes_on, halfway, .. } => {
                let failures = if goes_on { MOST_FAILURES } else { 0 };
                self.workers
                    .extend(threads.iter().map(|it| Worker::new(it.clone(), failures, began)));
                while halfway && 2 * self.sum(|it| it.sent) < self.total() && self.turn()? {}
            }
            Order::Wait { quiet, .. } => self.wait(quiet, began)?,
            _ => self.stop()?,
        }
        let records = self.workers.iter_mut().map(|it| std::mem::take(&mut it.records)).collect();
        Ok(Progress { began, ended: self.tick(), records })
    }
}

impl LoadedLane {
    pub fn new(lane: ReferenceLane) -> Self {
        Self { lane, workers: Vec::new(), dice: fastrand::Rng::with_seed(1), ticks: 0 }
    }

    fn tick(&mut self) -> u64 {
        self.ticks += 1;
        self.lane.now() * 1000 + self.ticks
    }

    fn sum(&self, of: impl Fn(&Worker) -> u32) -> u32 {
        self.workers.iter().map(of).sum()
    }

    fn total(&self) -> u32 {
        self.sum(|it| it.thread.script.sends)
    }

    fn wait(&mut self, quiet: u64, asked: u64) -> Result<(), Trouble> {
        let mut looks = 0;
        while looks <= LOOKS && self.workers.iter().any(|it| !it.ended) {
            let before = self.sum(|it| it.records.len() as u32);
            self.workers.iter_mut().for_each(|it| it.idle = false);
            while self.turn()? {}
            looks = if self.sum(|it| it.records.len() as u32) == before { looks + 1 } else { 1 };
            if looks <= LOOKS {
                self.lane.call(&Call::Pause { wait: quiet.div_ceil(LOOKS) })?;
            }
        }
        let now = self.tick();
        for worker in self.workers.iter_mut().filter(|it| !it.ended) {
            worker.record(Act::Receive, worker.last_ended.max(asked), now, Outcome::Nothing);
        }
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Trouble> {
        for place in 0..self.workers.len() {
            let worker = &mut self.workers[place];
            let (session, consumer) = (worker.thread.session, worker.consumer());
            worker.ended = true;
            if std::mem::take(&mut worker.listening) {
                self.lane.call(&Call::SetListener { consumer, remove: true })?;
                self.take_events()?;
            }
            if std::mem::take(&mut self.workers[place].holding) {
                self.lane.call(&Call::Return { session, throws: false })?;
            }
        }
        Ok(())
    }

    /// Says whether any thread had something to do.
    fn turn(&mut self) -> Result<bool, Trouble> {
        self.take_events()?;
        let is_sending = self.workers.iter().any(|it| !it.ended && it.thread.script.is_sender());
        let next = |(place, it): (usize, &Worker)| Some((place, it.next(is_sending)?));
        let mut turn = Vec::from_iter(self.workers.iter().enumerate().filter_map(next));
        self.dice.shuffle(&mut turn);
        turn.truncate(self.dice.usize(1..=FEW_AT_ONCE.max(turn.len() / 2)));

        let (began, mut outcomes) = (self.tick(), Vec::new());
        for (place, (_, call)) in &turn {
            let others = turn.iter().filter(|(other, _)| other != place);
            self.lane.broker.alongside =
                others.map(|(_, (_, it))| it.innermost().clone()).collect();
            outcomes.push(self.lane.call(call)?);
        }
        self.lane.broker.alongside.clear();
        let (ended, most, mut has_news) = (self.tick(), 3 * self.total() + 100, false);
        for ((place, (act, _)), outcome) in turn.iter().zip(outcomes) {
            has_news |= outcome != Outcome::Nothing;
            self.workers[*place].conclude(*act, (began, ended), outcome, most);
        }
        self.workers.iter_mut().for_each(|it| it.idle &= !has_news);
        Ok(!turn.is_empty())
    }

    fn take_events(&mut self) -> Result<(), Trouble> {
        while !self.lane.broker.events.is_empty() {
            let Outcome::Event(event) = self.lane.call(&Call::Await { wait: 0 })? else { break };
            let Event::Entered { consumer, delivery, .. } = *event else { continue };
            let (now, most) = (self.tick(), 3 * self.total() + 100);
            if let Some(worker) = self.workers.iter_mut().find(|it| it.consumer() == consumer) {
                worker.holding = true;
                worker.conclude(Some(Act::Receive), (now, now), Outcome::Received(delivery), most);
            }
        }
        Ok(())
    }
}

impl Worker {
    fn new(thread: Thread, failures_left: u32, now: u64) -> Self {
        let (agenda, records, sent, received, in_batch, batches) = Default::default();
        let (listening, holding, idle, ended) = Default::default();
        Self {
            thread,
            agenda,
            records,
            sent,
            received,
            in_batch,
            batches,
            failures_left,
            last_ended: now,
            listening,
            holding,
            idle,
            ended,
        }
    }

    fn consumer(&self) -> ConsumerId {
        ConsumerId(self.thread.session.0)
    }

    /// A call with no act is not recorded.
    fn next(&self, is_sending: bool) -> Option<(Option<Act>, Call)> {
        let (Thread { script, session, first, opening, .. }, consumer) =
            (&self.thread, self.consumer());
        let (session, transacted) = (*session, script.mode == SessionMode::Transacted);
        let act = match self.agenda.front() {
            _ if self.ended => return None,
            Some(&act) => act,
            None if script.is_sender() => Act::Send,
            None if self.holding => return Some((None, Call::Return { session, throws: false })),
            None if self.listening || self.idle || (script.late && is_sending) => return None,
            None if script.listens => {
                return Some((None, Call::SetListener { consumer, remove: false }));
            }
            None => Act::Receive,
        };
        let call = match act {
            Act::Send => Call::Send(self.sending(MessageId(first + self.sent))),
            Act::Settle if transacted => Call::Commit { session },
            Act::Settle => Call::Acknowledge { consumer, first: false },
            Act::Undo if transacted => Call::Rollback { session },
            Act::Undo => Call::Recover { session },
            Act::Close => Call::close(consumer),
            Act::Open => opening.clone(),
            _ => Call::Receive { consumer, wait: 0 },
        };
        Some((
            Some(act),
            if self.holding { Call::Within { session, inner: Box::new(call) } } else { call },
        ))
    }

    fn sending(&self, message: MessageId) -> Sending {
        let script = &self.thread.script;
        let mut sending = Sending::new(ProducerId(self.thread.session.0), message);
        sending.non_persistent = script.non_persistent;
        sending.content = (script.size > 0).then(|| {
            Box::new(Content { body: Some(body(message, script.size)), ..Content::default() })
        });
        sending
    }

    fn record(&mut self, act: Act, began: u64, ended: u64, outcome: Outcome) {
        self.records.push(Record { act, began, ended, outcome });
        self.last_ended = ended;
    }

    fn conclude(
        &mut self,
        act: Option<Act>,
        (began, ended): (u64, u64),
        outcome: Outcome,
        most: u32,
    ) {
        let Some(act) = act else {
            // It was the return of its listener, or else the setting of that.
            self.ended |= outcome != Outcome::Ok;
            return (self.listening, self.holding) = (true, false);
        };
        let has_failed = matches!(outcome, Outcome::Threw(_) | Outcome::Hung);
        match (act, outcome) {
            (Act::Receive, Outcome::Nothing) => {
                self.idle = true;
                self.end_batch(self.thread.script.settles());
            }
            (Act::Receive, Outcome::Received(delivery)) => {
                self.record(act, self.last_ended, ended, Outcome::Received(plainly(delivery)));
                (self.received, self.in_batch) = (self.received + 1, self.in_batch + 1);
                // Its session may repeat messages for ever.
                self.ended |= self.received > most;
            }
            (Act::Send, outcome) => {
                self.record(act, began, ended, if has_failed { outcome } else { Outcome::Ok });
                (self.sent, self.in_batch) = (self.sent + 1, self.in_batch + 1);
            }
            (_, outcome) => {
                self.agenda.pop_front();
                self.record(act, began, ended, outcome);
            }
        }
        let is_done = self.thread.script.is_sender() && self.sent == self.thread.script.sends;
        self.end_batch(is_done || self.in_batch >= self.thread.script.batch);
        let may_go_on =
            matches!(act, Act::Send | Act::Receive | Act::Settle) && self.failures_left > 0;
        self.failures_left -= u32::from(has_failed && may_go_on);
        self.ended |= (has_failed && !may_go_on) || (is_done && self.agenda.is_empty());
    }

    fn end_batch(&mut self, is_time: bool) {
        if !is_time || std::mem::take(&mut self.in_batch) == 0 {
            return;
        }
        self.batches += 1;
        let script = &self.thread.script;
        let is_due = |every: u32, times: u32| {
            times > 0 && self.batches.is_multiple_of(every) && self.batches / every <= times
        };
        if is_due(script.undo_every, script.undos) {
            return self.agenda.push_back(Act::Undo);
        }
        let reopens = is_due(script.reopen_every, script.reopens);
        self.agenda.extend(script.settles().then_some(Act::Settle));
        self.agenda.extend([Act::Close, Act::Open].into_iter().filter(|_| reopens));
    }
}

/// It says how long it is, so that a receiver can check it.
fn body(message: MessageId, size: u32) -> Body {
    Body::Text(Value::string(format!("{message} {size} {}", "x".repeat(size as usize))))
}

/// The delivery, with a text only if that is not as it was sent.
fn plainly(delivery: Delivery) -> Delivery {
    let Delivery { message, redelivered, count, text, content, .. } = delivery;
    let is_intact = match (content.and_then(|it| it.body), message) {
        (Some(Body::Text(Value::String(text))), Some(message)) => {
            let size = text.split(' ').nth(1).and_then(|it| it.parse().ok());
            size.is_some_and(|size| body(message, size) == Body::Text(Value::String(text)))
        }
        (None, Some(message)) => text == Some(message.to_string()),
        _ => false,
    };
    let text = (!is_intact).then(|| text.unwrap_or_else(|| "<another body>".to_owned()));
    Delivery { message, redelivered, count, text, ..Delivery::default() }
}
