//! How soon generation catches the seeded faults, and how short the proofs are.

use crate::{median, on_all_cores, timed};
use jms_model::machines::Machine;
use jmscheck::detection::{Detection, Generation};
use jmscheck::{Fault, search_reference};
use jmscheck_tests::{is_caught, proof_of};
use std::ops::RangeInclusive;
use strum::VariantArray;

type Seeds = RangeInclusive<u64>;

/// About as many traces and loads as a default run on ActiveMQ generates, beside its probes.
const BROKER_TRACES: u64 = 600;
const BROKER_LOADS: u64 = 10;

/// Where the detection for a deep fault is given up.
const MOST_TRACES: u64 = 20_000;

/// The transitions that the checker may spend on one fault.
const SEARCH_LIMIT: usize = 100_000;

/// Every fault, to any proof in a default run.
pub fn caught(seeds: Seeds) {
    for seed in seeds.map(|it| 500 + it) {
        let hunts = on_all_cores(Fault::VARIANTS, |fault| is_caught(fault, seed));
        let missed = Vec::from_iter(hunts.iter().filter(|it| !it.1).map(|it| it.0));
        println!("caught, seed {seed}: of {} faults, missed {missed:?}", hunts.len());
    }
}

pub fn in_default_runs(seeds: Seeds) {
    let (mut seconds, mut misses) = (Vec::new(), Vec::new());
    for seed in seeds.clone() {
        let hunts = on_all_cores(Fault::VARIANTS, |fault| timed(|| proof_of(fault, seed).is_ok()));
        for (fault, (caught, took)) in hunts {
            seconds.push(took);
            misses.extend((!caught).then(|| format!("{fault} on seed {seed}")));
        }
    }
    let (faults, slowest) = (Fault::VARIANTS.len(), seconds.iter().copied().fold(0.0, f64::max));
    println!(
        "faults: {faults} on seeds {seeds:?}, to a minimal proof in a median of {:.3} s and at most \
         {slowest:.1} s; missed {misses:?}",
        median(seconds)
    );
}

pub fn against_shortest() {
    let excess = |fault| {
        let search = search_reference(&Machine::all(), Some(fault), SEARCH_LIMIT).ok()?;
        let shortest = search.failure?.findings.first()?.steps;
        Some(proof_of(fault, 1).ok()?.steps as f64 - shortest as f64)
    };
    let excesses: Vec<_> =
        on_all_cores(Fault::VARIANTS, excess).into_iter().filter_map(|it| it.1).collect();
    let close = excesses.iter().filter(|&&it| it <= 1.0).count();
    println!(
        "shortest: of {} faults that the checker reaches, {close} are shrunk to within one step of \
         its trace; the median difference is {:+}",
        excesses.len(),
        median(excesses.clone())
    );
}

pub fn deep(seeds: Seeds) {
    let faults: Vec<_> = Fault::VARIANTS.iter().copied().filter(|it| it.is_deep()).collect();
    for generation in [Generation::Uniform, Generation::Mixed, Generation::Rehearsed] {
        let most = if generation == Generation::Rehearsed { MOST_TRACES / 4 } else { MOST_TRACES };
        let mut costs = Vec::new();
        for seed in seeds.clone() {
            let detection = Detection::new(generation, seed, most, false);
            costs.extend(on_all_cores(&faults, |fault| detection.traces_to_catch(fault)));
        }
        let traces = || costs.iter().map(|(_, it)| it.map_or(most as f64, |it| it as f64));
        let missed: Vec<_> = costs.iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        println!(
            "deep, {generation:?}: {} of {} hunts succeed within {most} traces, in a median of {} \
             and a mean of at least {:.0}; missed {missed:?}",
            costs.len() - missed.len(),
            costs.len(),
            median(traces()),
            traces().sum::<f64>() / costs.len() as f64
        );
    }
}

pub fn within_budget(seeds: Seeds) {
    for seed in seeds {
        let detections = [false, true].map(|reconnects| {
            Detection::new(Generation::Rehearsed, 700 + seed, BROKER_TRACES, reconnects)
        });
        let detection = |fault: Fault| &detections[usize::from(fault.needs_reconnect())];
        let misses = |faults: &[Fault], catch: &(dyn Fn(&Detection, Fault) -> bool + Sync)| {
            let hunts = on_all_cores(faults, |fault| catch(detection(fault), fault));
            Vec::from_iter(hunts.into_iter().filter(|it| !it.1).map(|it| it.0))
        };
        let by_generation = misses(Fault::VARIANTS, &|it, fault| {
            let by_traces = || it.traces_to_catch(fault).is_some();
            match fault.needs_load() {
                true => it.loads_catch(fault, BROKER_LOADS) || by_traces(),
                false => by_traces() || it.loads_catch(fault, BROKER_LOADS),
            }
        });
        let by_all = misses(&by_generation, &Detection::scripts_catch);
        println!(
            "budget, seed {}: of {} faults, {BROKER_TRACES} traces and {BROKER_LOADS} loads miss \
             {}: {by_generation:?}; with the probes and scenarios, {}: {by_all:?}",
            700 + seed,
            Fault::VARIANTS.len(),
            by_generation.len(),
            by_all.len()
        );
    }
}
