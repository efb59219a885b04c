//! Lanes meet at a crash, so that one restart serves many traces and takes none by surprise.

use jms_harness::Trouble;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Lanes that were started together all arrive within this long.
const MUSTER: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Gate {
    /// How many traces the provider has room for.
    seats: Option<NonZeroUsize>,
    lanes: Mutex<Lanes>,
    changed: Condvar,
}

#[derive(Default)]
struct Lanes {
    open: usize,
    /// Those that run a trace.
    seated: usize,
    /// Those that slipped in.
    guests: usize,
    /// Those that have a crash ahead of them, and those that have reached it.
    bound: usize,
    waiting: usize,
    /// Those of the bound that have not reached it, and need not be waited for.
    dispensable: usize,
    last_arrival: Option<Instant>,
    crashes: u64,
    trouble: Option<Trouble>,
}

impl Lanes {
    fn is_crash_near(&self) -> bool {
        self.waiting > 0 && self.waiting + self.dispensable + self.guests == self.open
    }
}

/// A lane's place among the open ones.
pub struct Pass<'a> {
    gate: &'a Gate,
    crashes_ahead: usize,
    seated: bool,
    /// How many crashes there were when it last knew.
    crashes_known: u64,
    dispensable: bool,
}

impl Gate {
    pub fn new(seats: Option<NonZeroUsize>) -> Self {
        Self { seats, ..Self::default() }
    }

    fn lanes(&self) -> MutexGuard<'_, Lanes> {
        self.lanes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn crashes(&self) -> u64 {
        self.lanes().crashes
    }

    /// Whether a crash waits for no trace that it must not overtake. Until then such a trace may
    /// need the lanes that slipped in, to confirm a loss.
    pub fn is_wanted(&self) -> bool {
        self.lanes().is_crash_near()
    }

    /// A lane with no crash ahead stays out until those that have one are through.
    pub fn enter(&self, crashes_ahead: usize) -> Pass<'_> {
        let closed = |lanes: &mut Lanes| {
            (crashes_ahead == 0 && lanes.bound + lanes.waiting > 0)
                || self.seats.is_some_and(|seats| lanes.seated >= seats.get())
        };
        let mut lanes =
            self.changed.wait_while(self.lanes(), closed).unwrap_or_else(PoisonError::into_inner);
        lanes.open += 1;
        lanes.seated += 1;
        lanes.bound += usize::from(crashes_ahead > 0);
        let crashes_known = lanes.crashes;
        Pass { gate: self, crashes_ahead, seated: true, crashes_known, dispensable: false }
    }

    /// A pass for a lane that will leave as soon as a crash [is wanted](Self::is_wanted).
    pub fn slip_in(&self) -> Option<Pass<'_>> {
        let mut lanes = self.lanes();
        (!lanes.is_crash_near()).then(|| {
            lanes.open += 1;
            lanes.guests += 1;
            let crashes_known = lanes.crashes;
            Pass { gate: self, crashes_ahead: 0, seated: false, crashes_known, dispensable: false }
        })
    }
}

impl Pass<'_> {
    pub fn has_crash_ahead(&self) -> bool {
        self.crashes_ahead > 0
    }

    /// Lets the next crash go ahead without this lane, should it hold the others up.
    pub fn make_dispensable(&mut self) {
        if self.has_crash_ahead() && !std::mem::replace(&mut self.dispensable, true) {
            self.gate.lanes().dispensable += 1;
        }
    }

    /// Whether a crash has gone ahead without this lane, whose outcomes then mean nothing.
    pub fn was_overtaken(&self) -> bool {
        self.dispensable && self.gate.lanes().crashes != self.crashes_known
    }

    /// Waits until every open lane is here, and has one of them do the crash. Dispensable lanes
    /// are waited for only until none has come for the time of `patience`.
    pub fn meet(
        &mut self,
        patience: Duration,
        crash: impl FnOnce() -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        let mut lanes = self.gate.lanes();
        let before = self.crashes_known;
        if lanes.crashes != before {
            return Err(Trouble::LaneLost("a crash went ahead without this trace".to_owned()));
        }
        lanes.waiting += 1;
        lanes.dispensable -= usize::from(self.dispensable);
        lanes.last_arrival = Some(Instant::now());
        let is_ready = |lanes: &Lanes| {
            let overdue = lanes.last_arrival.is_some_and(|it| it.elapsed() > patience);
            lanes.waiting + if overdue { lanes.dispensable } else { 0 } == lanes.open
        };
        let mut crash = Some(crash);
        while lanes.crashes == before {
            let was_ready = is_ready(&lanes);
            lanes = self
                .gate
                .changed
                .wait_timeout(lanes, MUSTER)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            let still_ready = was_ready && is_ready(&lanes) && lanes.crashes == before;
            if let Some(crash) = crash.take_if(|_| still_ready) {
                lanes.trouble = crash().err();
                let overtaken = std::mem::take(&mut lanes.dispensable);
                (lanes.open, lanes.bound) = (lanes.open - overtaken, lanes.bound - overtaken);
                (lanes.crashes, lanes.waiting) = (before + 1, 0);
            }
        }
        self.crashes_known = lanes.crashes;
        lanes.bound -= usize::from(self.crashes_ahead == 1);
        self.crashes_ahead = self.crashes_ahead.saturating_sub(1);
        self.dispensable &= self.has_crash_ahead();
        lanes.dispensable += usize::from(self.dispensable);
        self.gate.changed.notify_all();
        lanes.trouble.clone().map_or(Ok(()), Err)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut lanes = self.gate.lanes();
        lanes.seated -= usize::from(self.seated);
        lanes.guests -= usize::from(!self.seated);
        // A crash has already struck off the lanes that it overtook.
        if !self.dispensable || lanes.crashes == self.crashes_known {
            lanes.open -= 1;
            lanes.dispensable -= usize::from(self.dispensable);
            lanes.bound -= usize::from(self.crashes_ahead > 0);
        }
        if self.crashes_ahead > 0 || self.gate.seats.is_some() {
            self.gate.changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    #[test]
    fn one_crash_serves_every_lane_and_waits_for_those_that_want_none() {
        let (gate, bystander_left) = (Gate::default(), AtomicBool::new(false));
        let bystander = gate.enter(0);
        let passes: Vec<_> = (0..8).map(|_| gate.enter(2)).collect();
        std::thread::scope(|scope| {
            for mut pass in passes {
                let crash = || {
                    if bystander_left.load(SeqCst) {
                        Ok(())
                    } else {
                        Err(Trouble::LaneLost("early".into()))
                    }
                };
                scope.spawn(move || (0..2).for_each(|_| pass.meet(Duration::ZERO, crash).unwrap()));
            }
            std::thread::sleep(3 * MUSTER);
            bystander_left.store(true, SeqCst);
            drop(bystander);
        });
        assert_eq!(gate.lanes().crashes, 2);
        drop(gate.enter(0));
    }

    #[test]
    fn the_watchdog_stays_for_as_long_as_a_crash_waits_for_another_trace() {
        let gate = Gate::default();
        let (confirming, mut early) = (gate.enter(0), gate.enter(1));
        std::thread::scope(|scope| {
            scope.spawn(|| early.meet(Duration::ZERO, || Ok(())).unwrap());
            while gate.lanes().waiting == 0 {
                std::thread::yield_now();
            }
            let watchdog = gate.slip_in();
            let stayed = watchdog.is_some() && !gate.is_wanted();
            drop(confirming);
            assert!(stayed && gate.is_wanted() && gate.slip_in().is_none());
        });
        assert_eq!(gate.crashes(), 1);
    }

    #[test]
    fn a_crash_goes_ahead_without_a_dispensable_lane_which_then_knows() {
        let gate = Gate::default();
        let (mut straggler, mut punctual) = (gate.enter(1), gate.enter(1));
        straggler.make_dispensable();
        punctual.make_dispensable();
        assert!(!straggler.was_overtaken());
        punctual.meet(MUSTER, || Ok(())).unwrap();
        assert!(straggler.was_overtaken() && !punctual.was_overtaken());
        assert!(straggler.meet(MUSTER, || Ok(())).is_err());
        drop(gate.enter(0));
        drop((straggler, punctual));
        let lanes = gate.lanes();
        assert_eq!((lanes.crashes, lanes.open, lanes.bound, lanes.dispensable), (1, 0, 0, 0));
    }
}
