//! Runs a load: its threads, its failure, and a drain of all that they leave.

use super::{Crashes, Cutoff, telling_wait};
use super::{Patience, Recording, Run, Testbed, features_of_load};
use jms_harness::Trouble;
use jms_model::coverage::Features;
use jms_model::load::{Failure, History, Load, Order, Review, Source, Thread};
use jms_model::vocabulary::*;
use jms_model::{Misuse, Step, millis};
use std::collections::BTreeSet;
use std::time::Instant;

/// For how many milliseconds the senders go on at most, in a load that is generated or a candidate.
pub const BRIEF_SENDING: u64 = 2000;
/// Likewise in one that was saved.
pub const FULL_SENDING: u64 = 60_000;

/// The silence that ends a load in which nothing is overdue.
const FIRST_QUIET: u64 = 250;

/// A load, and what became of it.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub load: Load,
    pub features: Features,
    pub review: Review,
    pub calls: u64,
    pub doubt: Option<Shortfall>,
}

/// Why the pass of a load would not be whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Shortfall {
    #[strum(to_string = "a call of a load did not return")]
    Hung,
    #[strum(to_string = "the provider stalled while a load's messages or answers were due")]
    Stalled,
    #[strum(to_string = "a load lost messages, which the provider may have given up: so much was \
                         undone or closed while they waited that it reaches `redelivery_limit`")]
    PerhapsGivenUp,
    #[strum(to_string = "most of a load could not be judged")]
    MostlyUnjudged,
}

/// A load in progress.
#[derive(Default)]
struct Bearing {
    history: History,
    review: Review,
    sending: u64,
    /// How many of the run's steps the history has.
    steps_told: usize,
    /// The provider answered nobody during a long silence, which therefore proves nothing.
    has_stalled: bool,
    /// When the threads were last left to themselves, and the watchdog's count by then. A restart
    /// that the load asked for is no stall.
    left_alone: Option<(Instant, u64)>,
}

impl Testbed<'_> {
    pub fn bear(&self, patience: Patience, load: &Load, cutoff: Cutoff) -> Recording {
        self.record_with_crashes(patience, Crashes::among(&load.failing_call()), |run| {
            let mut run = run.until(cutoff);
            _ = run.bear(load, BRIEF_SENDING);
            run
        })
    }
}

impl Run<'_> {
    /// Fails if the provider has no way to run it.
    pub fn bear(&mut self, load: &Load, sending: u64) -> Result<(), Misuse> {
        if !self.testbed.provider.can_load() {
            return Err(Misuse::Undefined("this provider's adapter runs no loads"));
        }
        let (threads, mut bearing) = (load.threads(), Bearing { sending, ..Bearing::default() });
        let setup = Thread::setup(&threads, load.fragile());
        let fragile = setup.iter().find(|it| matches!(it, Call::Connect { fragile: true, .. }));
        let crash = load.failing_call().filter(Call::restarts_broker);
        fragile.into_iter().chain(&crash).try_for_each(|it| self.admits(it))?;

        let is_whole = self.make_all(setup) && self.work(load, threads, &mut bearing).is_some();
        let Bearing { history, mut review, has_stalled, left_alone, .. } = bearing;
        if !is_whole {
            review = history.review(self.context);
        }
        let hung_with_all = history.hung().is_some()
            && left_alone.is_some_and(|(since, responsive)| {
                self.testbed.watchdog.stalled(responsive, millis(since.elapsed()))
                    || self.hung_with_newcomers()
            });
        if hung_with_all {
            let steps = review.failures.iter_mut().flat_map(|it| &mut it.0.steps);
            steps.for_each(|it| it.stalled |= it.outcome == Some(Outcome::Hung));
        }
        if history.hung().is_some() {
            self.threads = self.lane.thread_dump();
        }
        // A violation accounts for a call that hung, and for what could not be judged after it.
        let is_accounted_for = review.has_violation;
        let doubt = match () {
            () if self.is_over() => None,
            () if hung_with_all => Some(Shortfall::Stalled),
            () if history.hung().is_some() => (!is_accounted_for).then_some(Shortfall::Hung),
            () if has_stalled => Some(Shortfall::Stalled),
            () if review.perhaps_given_up > 0 => Some(Shortfall::PerhapsGivenUp),
            () if review.unjudged > review.judged && !is_accounted_for => {
                Some(Shortfall::MostlyUnjudged)
            }
            () => None,
        };
        let (features, calls) = (features_of_load(load), history.calls() as u64);
        self.loaded = Some(Loaded { load: load.clone(), features, review, calls, doubt });
        Ok(())
    }

    fn make_all(&mut self, calls: Vec<Call>) -> bool {
        calls.into_iter().all(|call| self.perform(call))
    }

    fn work(&mut self, load: &Load, threads: Vec<Thread>, bearing: &mut Bearing) -> Option<()> {
        // What a rival has fetched may wait for that rival, and a failure may end a consumer.
        let read = Vec::from_iter(threads.iter().filter_map(Thread::source));
        let is_sole = |source: &Source| read.iter().filter(|it| *it == source).count() == 1;
        let owing = read.iter().copied().filter(|it| is_sole(it) && load.failure.is_none());

        if let Some(pass) = self.pass.as_ref().filter(|_| load.failure == Some(Failure::Crash)) {
            pass.come_last();
        }
        let halfway = load.failure.is_some();
        let goes_on = halfway && self.context.assumptions().reconnects;
        let now = |it: &Testbed| Some((it.stopwatch()?, it.watchdog.responsive_millis()));
        bearing.left_alone = now(self.testbed);
        self.order(bearing, Order::Start { threads, time: bearing.sending, goes_on, halfway })?;
        self.make_all(Vec::from_iter(load.failing_call())).then_some(())?;
        bearing.left_alone = now(self.testbed);
        self.read_out(bearing, &owing.collect())?;
        let drains = load.drains();
        if drains.is_empty() {
            bearing.review = bearing.history.review(self.context);
            return Some(());
        }

        let owing = drains.iter().filter_map(Thread::source).collect();
        self.make_all(Thread::setup(&drains, None)).then_some(())?;
        let (threads, goes_on, halfway) = (drains, false, false);
        self.order(bearing, Order::Start { threads, time: 0, goes_on, halfway })?;
        self.read_out(bearing, &owing)?;
        bearing.review = bearing.history.review(self.context);
        Some(())
    }

    /// Waits ever longer while messages are due, and then ends the threads and their connections.
    /// Only the silence of the sources that are `owing` can prove anything.
    fn read_out(&mut self, bearing: &mut Bearing, owing: &BTreeSet<Source>) -> Option<()> {
        let assumptions = self.context.assumptions();
        let [soon, loss] = [assumptions.delivery_deadline, assumptions.loss_deadline].map(millis);
        let full = millis(self.testbed.context().assumptions().loss_deadline);
        let patience = if self.patience == Patience::Curt { 2 * loss } else { 2 * full };
        let telling = telling_wait(assumptions);
        let mut quiets = vec![FIRST_QUIET.min(telling), telling.min(soon), soon, loss];
        quiets.dedup();
        for quiet in quiets {
            self.order(bearing, Order::Wait { quiet, patience })?;
            let unread = bearing.history.review(self.context).unread;
            if unread.is_empty() || (quiet >= telling.min(soon) && unread.is_disjoint(owing)) {
                break;
            }
        }
        self.order(bearing, Order::Stop { patience })?;
        self.close_connections();
        // A listener may have had more until its connection closed.
        self.order(bearing, Order::Wait { quiet: 0, patience })
    }

    /// Gives nothing if the load cannot go on.
    fn order(&mut self, bearing: &mut Bearing, order: Order) -> Option<()> {
        let is_late = self.is_given_up();
        self.cut_off |= is_late();
        (!self.is_over()).then_some(())?;

        let responsive = self.testbed.watchdog.responsive_millis();
        let added = self.lane.load(&order, &is_late).and_then(|mut progress| {
            if let Order::Wait { quiet, .. } = order
                && quiet >= millis(self.context.assumptions().delivery_deadline)
                && self.testbed.watchdog.stalled(responsive, quiet)
            {
                bearing.has_stalled = true;
                let records = progress.records.iter_mut();
                records.for_each(|it| it.retain(|it| it.outcome != Outcome::Nothing));
            }
            let steps =
                Vec::from_iter(self.steps[bearing.steps_told..].iter().filter_map(effective));
            bearing.steps_told = self.steps.len();
            let added = bearing.history.add(&steps, &order, progress);
            added.map_err(|too_long| Trouble::LaneLost(too_long.to_string()))
        });
        match added {
            Ok(()) => bearing.history.hung().is_none().then_some(()),
            Err(Trouble::LaneLost(_)) if is_late() => {
                self.cut_off = true;
                None
            }
            Err(trouble) => {
                self.trouble = Some(trouble);
                None
            }
        }
    }
}

/// The step, if it had its effect. The run's own judge has seen to those that failed, and lets a
/// close throw only if its connection is gone.
fn effective(step: &Step) -> Option<Step> {
    let is_done = step.outcome == Some(Outcome::Ok) || matches!(step.call, Call::Close { .. });
    is_done.then(|| Step::new(step.call.clone(), Outcome::Ok))
}
