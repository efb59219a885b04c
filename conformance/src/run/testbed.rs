//! A provider, with all that its lanes share.

use super::outage::Outages;
use super::rendezvous::{Crashes, Pass, Rendezvous};
use super::watchdog::Watchdog;
use super::{Cutoff, Recording, Run};
use jms_harness::{Identity, Lane, Names, Personality, Provider, Reference, Trouble};
use jms_model::vocabulary::Call;
use jms_model::{Assumptions, Context, Judge, Step, Trace};
use jms_specs::Version;
use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// How long a run waits for what is overdue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// To the delivery deadline, and then to the loss deadline.
    Normal,
    /// Briefly. Good enough to guide shrinking, and never evidence of a loss.
    Brief,
    /// Likewise, and a call that takes as long is given up as hung.
    Curt,
    /// To the loss deadline in one step, which gives the shortest proof.
    Full,
}

pub struct Testbed<'a> {
    pub provider: &'a dyn Provider,
    pub rendezvous: Rendezvous<'a>,
    pub identity: Identity,
    pub watchdog: Watchdog,
    /// The lanes share one broker and the real clock. Otherwise each has its own of both, so that
    /// waits and crashes cost nothing and more lanes gain nothing.
    pub is_shared: bool,
    pub(super) outages: Outages,
    normal: Context,
    brief: Context,
    full: Context,
    run: u32,
    lanes_opened: AtomicU64,
}

impl<'a> Testbed<'a> {
    /// Does the work while a watchdog keeps an eye on the provider.
    pub fn with<T>(
        provider: &'a dyn Provider,
        assumptions: &Assumptions,
        work: impl FnOnce(&Testbed) -> T,
    ) -> T {
        let identity = provider.identity();
        let waiting = |deadline: Duration| {
            let mut assumptions = assumptions.clone();
            (assumptions.delivery_deadline, assumptions.loss_deadline) = (deadline, deadline);
            Context::new(identity.jms, assumptions)
        };
        let brief = assumptions.redelivery_delay + assumptions.delivery_deadline / 5;
        let free = provider.has_virtual_clock();
        let testbed = Testbed {
            provider,
            rendezvous: Rendezvous::new(provider, assumptions.delivery_deadline / 2),
            watchdog: Watchdog::new(!free),
            is_shared: !free,
            outages: Outages::default(),
            normal: Context::new(identity.jms, assumptions.clone()),
            brief: waiting(if free { assumptions.loss_deadline } else { brief }),
            full: waiting(assumptions.loss_deadline),
            identity,
            run: RandomState::new().hash_one(()) as u32,
            lanes_opened: AtomicU64::new(0),
        };
        let open_lane = || provider.open_watchdog_lane(testbed.names());
        let is_out = || testbed.is_out();
        testbed.watchdog.watching(&testbed.rendezvous, open_lane, is_out, || work(&testbed))
    }

    /// Does the work on the correct reference provider, whose client reconnects or not.
    pub fn stage<T>(jms: Version, reconnects: bool, work: impl FnOnce(&Testbed) -> T) -> T {
        let personality =
            if reconnects { Personality::Reconnecting } else { Personality::default() };
        let reference = Reference::default().with_version(jms).with_personality(personality);
        Testbed::with(&reference, &reference.assumptions(), work)
    }

    /// The present moment, if real time means anything to the provider.
    pub fn stopwatch(&self) -> Option<Instant> {
        self.is_shared.then(Instant::now)
    }

    /// The real time that it takes to prove a loss, with its second look.
    pub fn time_for_proof(&self) -> Duration {
        let assumptions = self.normal.assumptions();
        let waits = assumptions.loss_deadline + 2 * assumptions.delivery_deadline;
        waits * u32::from(self.is_shared)
    }

    pub fn context(&self) -> &Context {
        &self.normal
    }

    /// That of a run with brief waits.
    pub fn brief_context(&self) -> &Context {
        &self.brief
    }

    /// As many of the lanes that are wanted as the provider has room for.
    pub fn lanes(&self, wanted: usize) -> usize {
        self.provider.most_lanes().map_or(wanted, |most| wanted.min(most.get()))
    }

    fn names(&self) -> Names {
        Names::new(self.run, self.lanes_opened.fetch_add(1, Ordering::Relaxed))
    }

    /// Lends a fresh lane whose calls nobody judges.
    pub fn with_bare_lane<T>(&self, work: impl FnOnce(&mut dyn Lane) -> Option<T>) -> Option<T> {
        self.revive().ok()?;
        let _pass = self.is_shared.then(|| self.rendezvous.enter(Crashes::default()));
        let mut lane = self.provider.open_lane(self.names()).ok()?;
        work(&mut *lane)
    }

    /// Records what `drive` does with a fresh lane.
    pub fn record<'b>(
        &'b self,
        patience: Patience,
        drive: impl FnOnce(Run<'b>) -> Run<'b>,
    ) -> Recording {
        self.record_with_crashes(patience, Crashes::default(), drive)
    }

    /// Likewise, for a trace that has crashes to share with other lanes.
    pub fn record_with_crashes<'b>(
        &'b self,
        patience: Patience,
        crashes: Crashes,
        drive: impl FnOnce(Run<'b>) -> Run<'b>,
    ) -> Recording {
        self.record_in_round(patience, crashes, 0, drive)
    }

    /// Likewise, beside lanes that have more crashes. It sits the first ones out, since a later
    /// crash would have to wait for the trace to end.
    pub fn record_in_round<'b>(
        &'b self,
        patience: Patience,
        crashes: Crashes,
        of_round: usize,
        drive: impl FnOnce(Run<'b>) -> Run<'b>,
    ) -> Recording {
        let context = match patience {
            Patience::Normal => &self.normal,
            Patience::Brief | Patience::Curt => &self.brief,
            Patience::Full => &self.full,
        };
        let count = if crashes.last_is_orderly { 0 } else { of_round }.max(crashes.count);
        let (mut pass, mut outages) = (None, 0);
        let lane = self.revive().and_then(|()| {
            pass = self.is_shared.then(|| self.rendezvous.enter(Crashes { count, ..crashes }));
            if let Some(pass) = &mut pass {
                (crashes.count..count)
                    .try_for_each(|_| self.meet_for_crash(pass, true).map(drop))?;
            }
            outages = self.outages_over();
            self.provider.open_lane(self.names())
        });
        let lane = match lane {
            Ok(lane) => lane,
            Err(trouble) => return Recording { trouble: Some(trouble), ..Recording::default() },
        };
        let run = Run {
            testbed: self,
            context,
            lane,
            pass,
            threads: None,
            race: Default::default(),
            judge: Judge::new(context),
            steps: Vec::new(),
            follow_ups: Vec::new(),
            is_worth_a_wait: &|_| true,
            avoided: Vec::new(),
            left_out: Default::default(),
            observer: Default::default(),
            features: Default::default(),
            patience,
            looked_for: 0,
            looking_again: false,
            cutoff: &|| None,
            outages,
            cut_off: false,
            abandoned: false,
            trouble: None,
            unanswered: None,
            loaded: None,
        };
        drive(run).finish()
    }

    /// Says whether the crash was orderly.
    pub(super) fn meet_for_crash(&self, pass: &mut Pass, orderly: bool) -> Result<bool, Trouble> {
        pass.meet(!orderly || !self.provider.can_restart(), |orderly| {
            let outcome = if orderly { self.provider.restart() } else { self.provider.crash() };
            self.watchdog.note_answer();
            outcome
        })
    }

    /// Makes those of the calls that have a defined result when their turn comes, to see whether
    /// the last one fails.
    pub fn replay(&self, patience: Patience, calls: &[Call], cutoff: Cutoff) -> Recording {
        // A lane could first have to wait for a crash.
        if cutoff().is_some_and(|it| it <= Instant::now()) {
            return Recording { cut_off: true, ended_early: true, ..Recording::default() };
        }
        let was_overtaken = Cell::new(false);
        let record = |crashes| {
            self.record_with_crashes(patience, crashes, |run| {
                let mut run = run.until(cutoff);
                for (index, call) in calls.iter().enumerate() {
                    let hurried = index + 1 < calls.len();
                    run.foresee(call, calls.get(index + 1));
                    run.perform(if hurried { run.without_vain_wait(call) } else { call.clone() });
                }
                run.look_again();
                was_overtaken.set(run.was_overtaken());
                run
            })
        };
        // A quick one can be made again, should a crash come in between.
        let crashes = Crashes::among(calls);
        let dispensable = crashes.count == 0 && patience != Patience::Full;
        let first = record(Crashes { dispensable, ..crashes });
        if was_overtaken.get() { record(crashes) } else { first }
    }

    /// The steps as a trace that ends where they do.
    pub fn trace(&self, steps: Vec<Step>) -> Trace {
        let mut trace = Trace::new(self.identity.jms, self.normal.assumptions().clone(), steps);
        trace.provider = Some(format!("{} ({})", self.identity.name, self.identity.product));
        trace.drain = false;
        trace
    }
}
