//! The generator, the reference provider and the judge, with no real provider.

use crate::{cores, median, on_all_cores, one_queue, timed};
use jms_harness::Personality;
use jms_model::{Judge, Step};
use jmscheck::detection::{Detection, Generation};
use jmscheck::vocabulary::*;
use jmscheck::*;
use jmscheck_tests::generated;
use strum::VariantArray;

const PERSONALITY_TRACES: u64 = 1_000_000;
const LOADS: u64 = 1000;

pub fn personalities(seed: u64) {
    share_out(Personality::VARIANTS, seed, PERSONALITY_TRACES, false);
}

/// The personalities that reconnect, and then loads on all.
pub fn reconnects(seed: u64) {
    let reconnects =
        |it: &Personality| Reference::default().with_personality(*it).assumptions().reconnects;
    let reconnecting = Vec::from_iter(Personality::VARIANTS.iter().copied().filter(reconnects));
    share_out(&reconnecting, seed, PERSONALITY_TRACES, false);
    share_out(Personality::VARIANTS, seed, LOADS, true);
}

fn share_out(personalities: &[Personality], seed: u64, traces: u64, only_loads: bool) {
    let run = |personality| {
        let provider = Reference::default().with_personality(personality);
        let mut options = generated(traces.div_ceil(personalities.len() as u64));
        // With one seed for all, they would run the same plans.
        options.seed = 100 * seed + personality as u64;
        (options.assumptions, options.only_loads) = (provider.assumptions(), only_loads);
        verify(&provider, &options)
    };
    for (personality, report) in on_all_cores(personalities, run) {
        let Report { traces, loads, verdict, .. } = report;
        println!(
            "personality {personality}, seed {seed}: {traces} traces, {loads} loads, {verdict:?}"
        );
        if !verdict.is_success() {
            println!("{report}");
        }
    }
}

pub fn reference() {
    let mut options = generated(40_000);
    options.lanes = Some(cores());
    let report = verify(&Reference::default(), &options);
    let rate = report.steps as f64 / report.seconds;
    println!("reference: {rate:.0} steps a second, generated, run and judged on {} cores", cores());
}

pub fn judge() {
    let traces = Detection::new(Generation::Mixed, 1, 5000, false).traces();
    let judge_all =
        || traces.iter().map(|it| Judge::trace(it).expect("sound").steps).sum::<usize>();
    let (steps, seconds) = timed(judge_all);
    println!(
        "judge: {:.0} steps a second on one core, over generated traces",
        steps as f64 / seconds
    );

    for (grown, backlog) in [("steps", [1, 1]), ("backlog", [5000, 50_000])] {
        let [small, large] = [0, 1].map(|size| cost(&traffic([5000, 50_000][size], backlog[size])));
        println!(
            "judge: ten times the {grown} costs {:.1} times the time and {:.1} times the memory",
            large.0 / small.0,
            large.1 / small.1
        );
    }
}

/// The seconds and the bytes that judging takes.
fn cost(trace: &Trace) -> (f64, f64) {
    let judge = || {
        let judgement = Judge::trace(trace).expect("a sound trace");
        assert!(judgement.breaches.is_empty() && judgement.steps == trace.steps.len());
    };
    (median((0..9).map(|_| timed(judge).1)), allocation_counter::measure(judge).bytes_max as f64)
}

/// So many messages through one queue, `backlog` at a time.
fn traffic(messages: u32, backlog: u32) -> Trace {
    let (producer, consumer, mut calls) = one_queue();
    for first in (1..=messages).step_by(backlog as usize) {
        calls.extend((first..first + backlog).map(|it| Call::send(producer, MessageId(it), None)));
        calls.extend((0..backlog).map(|_| Call::Receive { consumer, wait: 1000 }));
    }
    let provider = Reference::default();
    let mut lane = provider.open_lane(Names::new(0, 0)).expect("a lane");
    let record = |call: Call| {
        let (at, outcome) = (lane.now(), lane.call(&call).expect("an answer"));
        let mut step = Step::new(call, outcome);
        (step.at, step.took) = (Some(at), Some(lane.now() - at));
        step
    };
    Trace::new(Version::default(), Assumptions::default(), calls.into_iter().map(record).collect())
}
