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
}

impl Crashes {
    pub fn kills(count: usize) -> Self {
        Self { count, last_is_orderly: false }
    }

    pub fn among<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Self {
        let restarts = calls.into_iter().filter(|it| it.restarts_broker());
        restarts.fold(Self::default(), |so_far, call| Self {
            count: so_far.count + 1,
            last_is_orderly: *call == Call::RestartBroker {},
        })
    }
}

#[derive(Default)]
pub struct Rendezvous<'a> {
    /// Says how many traces it has room for, which can fall as a lane closes.
    provider: Option<&'a dyn Provider>,
    lanes: Mutex<Lanes>,
    changed: Condvar,
}

#[derive(Default)]
struct Lanes {
    barrier: Barrier,
    /// Of the first lane at this crash, or the latest dispensable one.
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
    pub fn new(provider: &'a dyn Provider) -> Self {
        Self { provider: Some(provider), ..Self::default() }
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
    pub fn enter(&self, Crashes { count, last_is_orderly }: Crashes) -> Pass<'_> {
        let closed = |lanes: &mut Lanes| {
            let seats = self.seats().map_or(usize::MAX, NonZeroUsize::get);
            let differs = lanes.barrier.bound > 0 && lanes.last_is_orderly != last_is_orderly;
            differs || !lanes.barrier.admits(count, seats)
        };
        let mut lanes =
            self.changed.wait_while(self.lanes(), closed).unwrap_or_else(PoisonError::into_inner);
        lanes.last_is_orderly = last_is_orderly;
        Pass { rendezvous: self, ticket: lanes.barrier.enter(count) }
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

    /// Lets the next crash go ahead without this lane, should it hold the others up.
    pub fn make_dispensable(&mut self) {
        self.rendezvous.lanes().barrier.make_dispensable(&mut self.ticket);
    }

    /// Whether a crash has gone ahead without this lane, whose outcomes then mean nothing.
    pub fn was_overtaken(&self) -> bool {
        self.ticket.dispensable && self.rendezvous.lanes().barrier.has_crashed_since(&self.ticket)
    }

    /// Waits until the next crash has only this lane to wait for. `patience` is as for
    /// [`meet`](Self::meet). Another lane may want to come last too, so it waits thrice that at most.
    pub fn come_last(&self, patience: Duration) {
        let began = Instant::now();
        let is_last = |lanes: &Lanes| lanes.barrier.lacks_one(lanes.are_overdue(patience));
        while began.elapsed() < 3 * patience && !is_last(&self.rendezvous.lanes()) {
            std::thread::sleep(MUSTER);
        }
    }

    /// Waits until every open lane is here, and has one of them do the crash. Dispensable lanes
    /// are waited for only until none has come for the time of `patience`. The crash is orderly
    /// unless some lane wants a kill, and this says whether it was.
    pub fn meet(
        &mut self,
        patience: Duration,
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
            lanes.barrier.is_ready(lanes.are_overdue(patience))
                && !lanes.barrier.has_crashed_since(&self.ticket)
        };
        let mut crash = Some(crash);
        while !lanes.barrier.has_crashed_since(&self.ticket) {
            let was_ready = is_ready(&lanes);
            let woken = self.rendezvous.changed.wait_timeout(lanes, MUSTER);
            lanes = woken.unwrap_or_else(PoisonError::into_inner).0;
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
        self.rendezvous.lanes().barrier.leave(&self.ticket);
        if self.has_crash_ahead() || self.rendezvous.seats().is_some() {
            self.rendezvous.changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jms_harness::{Identity, Lane, Names};
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

    struct Seats(AtomicUsize);

    impl Provider for Seats {
        fn identity(&self) -> Identity {
            unreachable!()
        }

        fn open_lane(&self, _: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
            unreachable!()
        }

        fn most_lanes(&self) -> Option<NonZeroUsize> {
            NonZeroUsize::new(self.0.load(SeqCst))
        }
    }

    #[test]
    fn a_seat_that_goes_with_its_lane_is_not_given_to_one_that_waits() {
        let seats = Seats(2.into());
        let rendezvous = Rendezvous::new(&seats);
        let [first, second] = [(); 2].map(|()| rendezvous.enter(Crashes::kills(0)));
        std::thread::scope(|scope| {
            let third = scope.spawn(|| drop(rendezvous.enter(Crashes::kills(0))));
            std::thread::sleep(MUSTER);
            seats.0.store(1, SeqCst);
            drop(first);
            std::thread::sleep(MUSTER);
            let has_entered = third.is_finished();
            drop(second);
            assert!(!has_entered);
        });
    }

    #[test]
    fn one_crash_serves_every_lane_and_waits_for_those_that_want_none() {
        let (rendezvous, bystander_left) = (Rendezvous::default(), AtomicBool::new(false));
        let bystander = rendezvous.enter(Crashes::kills(0));
        let passes: Vec<_> = (0..8).map(|_| rendezvous.enter(Crashes::kills(2))).collect();
        std::thread::scope(|scope| {
            for mut pass in passes {
                let crash = |_| {
                    if bystander_left.load(SeqCst) {
                        Ok(())
                    } else {
                        Err(Trouble::LaneLost("early".into()))
                    }
                };
                scope.spawn(move || {
                    (0..2).for_each(|_| _ = pass.meet(Duration::ZERO, true, crash).unwrap())
                });
            }
            std::thread::sleep(3 * MUSTER);
            bystander_left.store(true, SeqCst);
            drop(bystander);
        });
        assert_eq!(rendezvous.crashes(), 2);
        drop(rendezvous.enter(Crashes::kills(0)));
    }

    #[test]
    fn the_watchdog_stays_for_as_long_as_a_crash_waits_for_another_trace() {
        let rendezvous = Rendezvous::default();
        let (confirming, mut early) =
            (rendezvous.enter(Crashes::kills(0)), rendezvous.enter(Crashes::kills(1)));
        std::thread::scope(|scope| {
            scope.spawn(|| early.meet(Duration::ZERO, true, |_| Ok(())).unwrap());
            while rendezvous.lanes().barrier.waiting == 0 {
                std::thread::yield_now();
            }
            let watchdog = rendezvous.slip_in();
            let stayed = watchdog.is_some() && !rendezvous.is_wanted();
            drop(confirming);
            assert!(stayed && rendezvous.is_wanted() && rendezvous.slip_in().is_none());
        });
        assert_eq!(rendezvous.crashes(), 1);
    }

    #[test]
    fn a_crash_goes_ahead_without_a_dispensable_lane_which_then_knows() {
        let rendezvous = Rendezvous::default();
        let (mut straggler, mut punctual) =
            (rendezvous.enter(Crashes::kills(1)), rendezvous.enter(Crashes::kills(1)));
        straggler.make_dispensable();
        punctual.make_dispensable();
        assert!(!straggler.was_overtaken());
        punctual.meet(MUSTER, true, |_| Ok(())).unwrap();
        assert!(straggler.was_overtaken() && !punctual.was_overtaken());
        assert!(straggler.meet(MUSTER, true, |_| Ok(())).is_err());
        drop(rendezvous.enter(Crashes::kills(0)));
        drop((straggler, punctual));
        let lanes = rendezvous.lanes().barrier.clone();
        assert_eq!((lanes.crashes, lanes.open, lanes.bound, lanes.dispensable), (1, 0, 0, 0));
    }

    #[test]
    fn the_last_few_stragglers_get_less_patience_than_a_crowd() {
        let (waited, mut lanes) = (Duration::from_secs(6), Lanes::default());
        (lanes.barrier.open, lanes.last_arrival) = (32, Some(Instant::now() - waited));
        let are_overdue = [4, 5].map(|stragglers| {
            lanes.barrier.dispensable = stragglers;
            lanes.are_overdue(2 * waited - Duration::from_millis(2))
        });
        assert_eq!(are_overdue, [true, false]);
    }

    #[test]
    fn a_lane_that_comes_last_does_not_renew_the_wait_for_a_straggler() {
        let (rendezvous, patience) = (Rendezvous::default(), Duration::from_secs(3600));
        let [mut straggler, mut punctual, mut last] =
            [(); 3].map(|()| rendezvous.enter(Crashes::kills(1)));
        straggler.make_dispensable();
        punctual.make_dispensable();
        std::thread::scope(|scope| {
            scope.spawn(|| punctual.meet(patience, true, |_| Ok(())).unwrap());
            while rendezvous.lanes().barrier.waiting == 0 {
                std::thread::yield_now();
            }
            let arrival = rendezvous.lanes().last_arrival;
            assert!(!rendezvous.lanes().barrier.lacks_one(false));
            assert!(rendezvous.lanes().barrier.lacks_one(true));
            let crash = |_| Ok(());
            let meeting = scope.spawn(move || last.meet(patience, true, crash).unwrap());
            while rendezvous.lanes().barrier.waiting == 1 {
                std::thread::yield_now();
            }
            let renewed = rendezvous.lanes().last_arrival != arrival;
            drop(straggler);
            meeting.join().unwrap();
            assert!(!renewed);
        });
        assert_eq!(rendezvous.lanes().last_arrival, None);
    }

    #[test]
    fn a_trace_that_ends_in_an_orderly_restart_gets_one() {
        let rendezvous = Rendezvous::default();
        let mut killed = rendezvous.enter(Crashes::kills(1));
        std::thread::scope(|scope| {
            let restarted = scope.spawn(|| {
                let mut pass = rendezvous.enter(Crashes::among([&Call::RestartBroker {}]));
                pass.meet(Duration::ZERO, false, |_| Ok(()))
            });
            assert_eq!(killed.meet(Duration::ZERO, true, |_| Ok(())), Ok(false));
            drop(killed);
            assert_eq!(restarted.join().unwrap(), Ok(true));
        });
    }
}
