//! Runs rounds of candidates side by side, in as many lanes as their waiting calls for.

use crate::evidence::Evidence;
use crate::run::Testbed;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// How many candidates start at once, and how many may run at once in the end.
const FIRST_LANES: usize = 6;
const MOST_LANES: usize = 48;

/// Another lane joins this often. Quick candidates are done before they crowd out other traces.
const STAGGER: Duration = Duration::from_millis(15);

/// Candidates with a crash start together, so that they share it.
const LANES_WITH_CRASH: usize = 128;

/// So many rounds may be under way at once.
const MOST_ROUNDS: usize = 3;

/// Runs one round after another until a result `is_found`. Once a round has had its `head_start`,
/// the next does not wait for it to end.
pub fn until<T: Send + Sync, R: Default + Send>(
    testbed: &Testbed,
    sample: &Evidence,
    rounds: impl Iterator<Item = Vec<T>>,
    head_start: Duration,
    work: impl Fn(&T) -> R + Sync,
    is_found: impl Fn(&R) -> bool + Sync,
) -> Vec<(T, R)> {
    let has_found = AtomicBool::new(false);
    let run = |items: Vec<T>| {
        let results = each(testbed, sample, &items, |item| {
            let result = work(item);
            has_found.fetch_or(is_found(&result), Relaxed);
            result
        });
        items.into_iter().zip(results)
    };
    // A round takes time to draw up, so none is asked for in vain.
    let mut rounds = rounds.filter(|it| !it.is_empty());
    let rounds = std::iter::from_fn(|| (!has_found.load(Relaxed)).then(|| rounds.next())?);
    if !testbed.is_shared || sample.has_crash() {
        return rounds.flat_map(run).collect();
    }
    let head_start = |items: &Vec<T>| head_start.saturating_add(STAGGER * items.len() as u32);
    overlapping(rounds, head_start, run).into_iter().flatten().collect()
}

/// The results are in the order of the rounds.
fn overlapping<T: Send, R: Send>(
    rounds: impl Iterator<Item = T>,
    head_start: impl Fn(&T) -> Duration,
    run: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    std::thread::scope(|scope| {
        let (run, mut threads, mut ends) = (&run, Vec::new(), Vec::new());
        for round in rounds {
            let ((is_running, end), head_start) = (mpsc::channel::<()>(), head_start(&round));
            threads.push(scope.spawn(move || {
                let _is_running = is_running;
                run(round)
            }));
            _ = end.recv_timeout(head_start);
            ends.push(end);
            _ = ends.iter().nth_back(MOST_ROUNDS - 1).map(mpsc::Receiver::recv);
        }
        threads.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it))).collect()
    })
}

/// The items stand for traces that are like `sample`.
pub fn each<T: Sync, R: Default + Send>(
    testbed: &Testbed,
    sample: &Evidence,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if !testbed.is_shared {
        return items.iter().map(work).collect();
    }
    let (first, most) = if sample.has_crash() {
        (LANES_WITH_CRASH, LANES_WITH_CRASH)
    } else {
        (FIRST_LANES, MOST_LANES)
    };
    let mut results: Vec<R> = items.iter().map(|_| R::default()).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|scope| {
        for lane in 0..testbed.lanes(most) {
            if queue.lock().is_ok_and(|queue| queue.len() == 0) {
                break;
            }
            scope
                .spawn(|| std::iter::from_fn(next).for_each(|(item, result)| *result = work(item)));
            if lane + 1 >= first {
                std::thread::sleep(STAGGER);
            }
        }
    });
    results
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    /// The rounds end only once so many of them are under way. Gives the most that ever were.
    fn most_at_once(head_start: Duration, meeting: usize) -> usize {
        let (meeting, running) = (Barrier::new(meeting), AtomicUsize::new(0));
        let run = |round| {
            let at_once = running.fetch_add(1, SeqCst) + 1;
            meeting.wait();
            std::thread::sleep(STAGGER);
            running.fetch_sub(1, SeqCst);
            (round, at_once)
        };
        let results = overlapping(0..3 * MOST_ROUNDS, |_| head_start, run);
        assert!(results.iter().map(|it| it.0).eq(0..3 * MOST_ROUNDS));
        results.into_iter().map(|it| it.1).max().unwrap()
    }

    #[test]
    fn rounds_that_outlast_their_head_start_overlap_within_a_limit() {
        assert_eq!(most_at_once(Duration::ZERO, MOST_ROUNDS), MOST_ROUNDS);
    }

    #[test]
    fn rounds_that_end_in_time_take_turns() {
        assert_eq!(most_at_once(Duration::from_secs(3600), 1), 1);
    }
}
