//! Runs a round of candidates side by side, in as many lanes as their waiting calls for.

use crate::evidence::Evidence;
use crate::run::Testbed;
use std::sync::Mutex;
use std::time::Duration;

/// How many candidates start at once, and how many may run at once in the end.
const FIRST_LANES: usize = 6;
const MOST_LANES: usize = 48;

/// Another lane joins this often. Quick candidates are done before they crowd out other traces.
const STAGGER: Duration = Duration::from_millis(15);

/// Candidates with a crash start together, so that they share it.
const LANES_WITH_CRASH: usize = 128;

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
