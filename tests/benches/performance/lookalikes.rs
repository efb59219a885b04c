//! Whether the gate tells a new seeded fault from a listed one.

use crate::on_all_cores;
use jmscheck::{ExpectedFailures, Fault};
use jmscheck_tests::lookalikes::*;
use std::collections::HashMap;

const RANDOM_PAIRS: u64 = 100;
const CROWDS: u64 = 10;

pub fn measure(seed: u64) {
    let seeds = [1, 2, 3].map(|it| 1000 * seed + it);
    let lists: HashMap<Fault, ExpectedFailures> =
        on_all_cores(&violating(), |fault| record(fault, seeds[0])).into_iter().collect();
    let alone = on_all_cores(&violating(), |it| stays_green(it, &lists[&it], seeds[1]));
    report(seed, "stay green with the listed fault alone", alone);

    let pairs = (0..RANDOM_PAIRS).map(|it| draw(2, 1000 * seed + it)).map(|it| [it[0], it[1]]);
    let try_all = |pairs: &[[Fault; 2]]| {
        on_all_cores(pairs, |pair| names_the_second(pair, &lists[&pair[0]], seeds[2]))
    };
    report(seed, "random pairs name the second", try_all(&Vec::from_iter(pairs)));

    let look_alike = |&[first, second]: &[Fault; 2]| {
        let pairs = lists[&first].iter().flat_map(|a| lists[&second].iter().map(move |b| (a, b)));
        let mut under_one_rule = pairs.filter(|(a, b)| a.rule == b.rule);
        first != second
            && under_one_rule.any(|(a, b)| a.symptoms.iter().any(|it| b.symptoms.contains(it)))
    };
    let all = violating().into_iter().flat_map(|a| violating().into_iter().map(move |b| [a, b]));
    let alike = try_all(&Vec::from_iter(all.filter(look_alike)));
    let missed = Vec::from_iter(alike.iter().filter(|it| !it.1).map(|it| it.0));
    report(seed, "pairs with one rule and symptom name the second", alike);
    let masked = on_all_cores(&missed, |pair| is_masked(pair, &lists[&pair[1]], seeds[2]));
    report(seed, "of those misses have a second fault that changes nothing", masked);

    let crowds = Vec::from_iter((0..CROWDS).map(|it| 1000 * seed + it));
    let counts = on_all_cores(&crowds, |it| defects_of(&draw(10, it), it));
    let counts = Vec::from_iter(counts.into_iter().map(|it| it.1));
    println!("lookalikes, seed {seed}: ten faults at once give {counts:?} defects");
}

fn report<T: std::fmt::Debug>(seed: u64, what: &str, results: Vec<(T, bool)>) {
    let misses = Vec::from_iter(results.iter().filter(|it| !it.1).map(|it| &it.0));
    let (hits, all) = (results.len() - misses.len(), results.len());
    println!("lookalikes, seed {seed}: {hits} of {all} {what}; not {misses:?}");
}
