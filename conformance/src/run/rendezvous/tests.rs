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
    let rendezvous = Rendezvous::new(&seats, Duration::ZERO);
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
            scope.spawn(move || (0..2).for_each(|_| _ = pass.meet(true, crash).unwrap()));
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
        scope.spawn(|| early.meet(true, |_| Ok(())).unwrap());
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
    let rendezvous = Rendezvous { patience: MUSTER, ..Rendezvous::default() };
    let [mut straggler, mut punctual] =
        [(); 2].map(|()| rendezvous.enter(Crashes::kills(1).dispensable()));
    assert!(!straggler.was_overtaken());
    punctual.meet(true, |_| Ok(())).unwrap();
    assert!(straggler.was_overtaken() && !punctual.was_overtaken());
    assert!(straggler.meet(true, |_| Ok(())).is_err());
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
    let rendezvous = Rendezvous { patience: Duration::from_secs(3600), ..Rendezvous::default() };
    let [straggler, mut punctual, mut last] = [true, true, false]
        .map(|dispensable| rendezvous.enter(Crashes { dispensable, ..Crashes::kills(1) }));
    std::thread::scope(|scope| {
        scope.spawn(|| punctual.meet(true, |_| Ok(())).unwrap());
        while rendezvous.lanes().barrier.waiting == 0 {
            std::thread::yield_now();
        }
        let arrival = rendezvous.lanes().last_arrival;
        assert!(!rendezvous.lanes().barrier.lacks_one(false));
        assert!(rendezvous.lanes().barrier.lacks_one(true));
        let crash = |_| Ok(());
        let meeting = scope.spawn(move || last.meet(true, crash).unwrap());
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
            pass.meet(false, |_| Ok(()))
        });
        assert_eq!(killed.meet(true, |_| Ok(())), Ok(false));
        drop(killed);
        assert_eq!(restarted.join().unwrap(), Ok(true));
    });
}

#[test]
fn a_lane_may_fill_the_time_for_which_a_crash_is_held_up_and_is_then_overtaken() {
    let rendezvous = Rendezvous::default();
    let confirming = rendezvous.enter(Crashes::default().dispensable());
    let mut crashing = rendezvous.enter(Crashes::kills(1));
    std::thread::scope(|scope| {
        let meeting = scope.spawn(|| crashing.meet(true, |_| Ok(())).unwrap());
        let proof = scope.spawn(|| (rendezvous.enter(Crashes::default()), rendezvous.crashes()).1);
        let filler = rendezvous.enter(Crashes::default().dispensable());
        std::thread::sleep(3 * MUSTER);
        let crashes_meanwhile = rendezvous.crashes();
        drop(confirming);
        meeting.join().unwrap();
        assert_eq!((crashes_meanwhile, proof.join().unwrap()), (0, 1));
        assert!(filler.was_overtaken());
    });
}
