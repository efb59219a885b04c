//! Lanes meet at a crash, so that one restart serves many traces and takes none by surprise.

use super::barrier::{Barrier, Ticket};
use jms_harness::{Provider, Trouble};
use jms_model::vocabulary::Call;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Lanes that were started together all arrive within this long.
const MUSTER: Duration = Duration::from_millis(150);

/// Stragglers are few if they are at most one lane in this many.
const FEW_ONE_IN: usize = 8;

/// The crashes of one trace, among which an orderly restart counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Crashes {
    pub count: usize,
    pub last_is_orderly: bool,
    /// A crash may go ahead without the trace, should it hold the others up.
    pub dispensable: bool,
}

impl Crashes {
    pub fn kills(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    pub fn dispensable(self) -> Self {
        Self { dispensable: true, ..self }
    }

    pub fn among<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Self {
        let restarts = calls.into_iter().filter(|it| it.restarts_broker());
        restarts.fold(Self::default(), |so_far, call| Self {
            count: so_far.count + 1,
            last_is_orderly: *call == Call::RestartBroker {},
            ..so_far
        })
    }
}

#[derive(Default)]
pub struct Rendezvous<'a> {
    /// Says how many traces it has room for, which can fall as a lane closes.
    provider: Option<&'a dyn Provider>,
    /// How long a crash waits for the next dispensable lane.
    patience: Duration,
    lanes: Mutex<Lanes>,
    changed: Condvar,
}

#[derive(Default)]
struct Lanes {
    barrier: Barrier,
    /// Of the first lane at this crash, or the latest dispensable one. Fillers renew it as the
    /// crash comes free, since they have only just begun.
    last_arrival: Option<Instant>,
    /// Of the lanes that have a crash ahead.
    last_is_orderly: bool,
    /// One that waits has asked for a kill.
    wants_kill: bool,
    /// What came of the last crash: whether it was orderly.
    outcome: Option<Result<bool, Trouble>>,
}

impl Lanes {
    /// The last few are not slow for want of CPU, and get half the patience.
    fn are_overdue(&self, patience: Duration) -> bool {
        let are_few = self.barrier.dispensable * FEW_ONE_IN <= self.barrier.open;
        let patience = if are_few { patience / 2 } else { patience };
        self.last_arrival.is_some_and(|it| it.elapsed() > patience)
    }
}

/// A lane's place among the open ones.
pub struct Pass<'a> {
    rendezvous: &'a Rendezvous<'a>,
    ticket: Ticket,
}

impl<'a> Rendezvous<'a> {
    pub fn new(provider: &'a dyn Provider, patience: Duration) -> Self {
        Self { provider: Some(provider), patience, ..Self::default() }
    }

    fn seats(&self) -> Option<NonZeroUsize> {
        self.provider?.most_lanes()
    }

    fn lanes(&self) -> MutexGuard<'_, Lanes> {
        self.lanes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn crashes(&self) -> u64 {
        self.lanes().barrier.crashes
    }

    /// Whether a crash waits for no trace that it must not overtake. Until then such a trace may
    /// need the lanes that slipped in, to confirm a loss.
    pub fn is_wanted(&self) -> bool {
        self.lanes().barrier.is_crash_near()
    }

    /// A trace whose last crash is of another kind than the others' waits for a round of its own.
    /// A dispensable one with no crash may run while a crash is held up for long.
    pub fn enter(&self, Crashes { count, last_is_orderly, dispensable }: Crashes) -> Pass<'_> {
        let is_open = |lanes: &Lanes| {
            let seats = self.seats().map_or(usize::MAX, NonZeroUsize::get);
            let differs =
                count > 0 && lanes.barrier.bound > 0 && lanes.last_is_orderly != last_is_orderly;
            let may_fill = dispensable && lanes.are_overdue(self.patience);
            !differs && lanes.barrier.admits(count, may_fill, seats)
        };
        let mut lanes = self.lanes();
        while !is_open(&lanes) {
            lanes = self.wait(lanes);
        }
        if count > 0 {
            lanes.last_is_orderly = last_is_orderly;
        }
        Pass { rendezvous: self, ticket: lanes.barrier.enter(count, dispensable) }
    }

    /// For a change, or for as long as it takes lanes to muster.
    fn wait<'l>(&self, lanes: MutexGuard<'l, Lanes>) -> MutexGuard<'l, Lanes> {
        self.changed.wait_timeout(lanes, MUSTER).unwrap_or_else(PoisonError::into_inner).0
    }

    /// A pass for a lane that will leave as soon as a crash [is wanted](Self::is_wanted).
    pub fn slip_in(&self) -> Option<Pass<'_>> {
        let ticket = self.lanes().barrier.slip_in()?;
        Some(Pass { rendezvous: self, ticket })
    }
}

impl Pass<'_> {
    pub fn has_crash_ahead(&self) -> bool {
        self.ticket.crashes_ahead > 0
    }

    /// Whether a crash has gone ahead without this lane, whose outcomes then mean nothing.
    pub fn was_overtaken(&self) -> bool {
        self.ticket.dispensable && self.rendezvous.lanes().barrier.has_crashed_since(&self.ticket)
    }

    /// Waits until the next crash has only this lane to wait for. Another lane may want to come
    /// last too, so the wait has a limit.
    pub fn come_last(&self) {
        let (began, patience) = (Instant::now(), self.rendezvous.patience);
        let is_last = |lanes: &Lanes| lanes.barrier.lacks_one(lanes.are_overdue(patience));
        while began.elapsed() < 3 * patience && !is_last(&self.rendezvous.lanes()) {
            std::thread::sleep(MUSTER);
        }
    }

    /// Waits until every open lane is here, and has one of them do the crash. Dispensable lanes
    /// are waited for only until none has come for a while. The crash is orderly
    /// unless some lane wants a kill, and this says whether it was.
    pub fn meet(
        &mut self,
        wants_kill: bool,
        crash: impl FnOnce(bool) -> Result<(), Trouble>,
    ) -> Result<bool, Trouble> {
        let mut lanes = self.rendezvous.lanes();
        if lanes.barrier.has_crashed_since(&self.ticket) {
            return Err(Trouble::LaneLost("a crash went ahead without this trace".to_owned()));
        }
        lanes.barrier.arrive(&self.ticket);
        if self.ticket.dispensable || lanes.last_arrival.is_none() {
            lanes.last_arrival = Some(Instant::now());
        }
        lanes.wants_kill |= wants_kill;
        let is_ready = |lanes: &Lanes| {
            lanes.barrier.is_ready(lanes.are_overdue(self.rendezvous.patience))
                && !lanes.barrier.has_crashed_since(&self.ticket)
        };
        let mut crash = Some(crash);
        while !lanes.barrier.has_crashed_since(&self.ticket) {
            let was_ready = is_ready(&lanes);
            lanes = self.rendezvous.wait(lanes);
            if let Some(crash) = crash.take_if(|_| was_ready && is_ready(&lanes)) {
                let is_orderly = !std::mem::take(&mut lanes.wants_kill);
                lanes.outcome = Some(crash(is_orderly).map(|()| is_orderly));
                lanes.last_arrival = None;
                lanes.barrier.crash();
            }
        }
        lanes.barrier.go_on(&mut self.ticket);
        self.rendezvous.changed.notify_all();
        lanes.outcome.clone().expect("there has been a crash")
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut lanes = self.rendezvous.lanes();
        let was_held_up = lanes.barrier.is_held_up();
        lanes.barrier.leave(&self.ticket);
        if was_held_up && !lanes.barrier.is_held_up() && lanes.barrier.has_fillers() {
            lanes.last_arrival = Some(Instant::now());
        }
        drop(lanes);
        if self.has_crash_ahead() || self.rendezvous.seats().is_some() {
            self.rendezvous.changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests;
