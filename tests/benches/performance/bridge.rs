//! The same calls through the bridge and from plain Java, each against a fresh broker.

use crate::one_queue;
use jmscheck::vocabulary::*;
use jmscheck::{Names, Provider, ProviderFile};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

// Plain.java has these numbers too.
const THREADS: usize = 32;
const MESSAGES: u32 = 7;
const WARM_UP: Duration = Duration::from_secs(5);
const MEASURED: Duration = Duration::from_secs(10);

fn scenario() -> Vec<Call> {
    let (producer, consumer, mut calls) = one_queue();
    for message in (1..=MESSAGES).map(MessageId) {
        calls.extend([Call::send(producer, message, None), Call::Receive { consumer, wait: 5000 }]);
    }
    calls.push(Call::close(ConnectionId(1)));
    calls
}

fn through_the_bridge(provider: &dyn Provider) -> f64 {
    let (began, calls, lanes) = (Instant::now(), AtomicU64::new(0), AtomicU64::new(0));
    let work = || {
        while began.elapsed() < WARM_UP + MEASURED {
            let names = Names::new(0, lanes.fetch_add(1, Relaxed));
            let mut lane = provider.open_lane(names).expect("a lane");
            for call in scenario() {
                let outcome = lane.call(&call).expect("an answer");
                assert!(!matches!(outcome, Outcome::Nothing | Outcome::Threw(_)), "{outcome}");
                let counts = (WARM_UP..WARM_UP + MEASURED).contains(&began.elapsed());
                calls.fetch_add(counts.into(), Relaxed);
            }
        }
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(work)));
    calls.into_inner() as f64 / MEASURED.as_secs_f64()
}

/// A reproducer is a plain Java program that is given the provider's jars, options and broker.
fn from_plain_java(file: &ProviderFile) -> f64 {
    let rate = OnceLock::new();
    let read = |_, line: &str| _ = line.parse().map(|it| rate.set(it));
    file.reproduce(&[include_str!("Plain.java").to_owned()], &|_| {}, &read).expect("it runs");
    rate.into_inner().expect("it prints its rate")
}

pub fn against_plain_java(name: &str) {
    let file = ProviderFile::find(name).expect("a provider");
    let plain = from_plain_java(&file);
    let bridged = through_the_bridge(&*file.start(&|_| {}).expect("the provider starts"));
    println!(
        "bridge to {name}: {bridged:.0} calls a second on {THREADS} threads, which is {:.0}% of plain \
         Java's {plain:.0}",
        100.0 * bridged / plain
    );
}
