//! How soon generation catches the seeded faults, and how short the proofs are.

use crate::{median, on_all_cores, timed};
use jms_model::machines::Machine;
use jmscheck::detection::{Detection, Generation};
use jmscheck::{Fault, search_reference};
use jmscheck_tests::{is_caught, proof_of};
use std::ops::RangeInclusive;
use strum::VariantArray;

type Seeds = RangeInclusive<u64>;

/// About as many traces as a default run on ActiveMQ completes.
const BROKER_BUDGET: u64 = 1000;

/// Where the detection for a deep fault is given up.
const MOST_TRACES: u64 = 20_000;

/// The transitions that the checker may spend on one fault.
const SEARCH_LIMIT: usize = 100_000;

/// The faults that need a reconnect or a load, to any proof in a default run.
pub fn of_production(seeds: Seeds) {
    for (need, has) in
        [("reconnect", Fault::needs_reconnect as fn(_) -> _), ("load", Fault::needs_load)]
    {
        let faults = Vec::from_iter(Fault::VARIANTS.iter().copied().filter(|&it| has(it)));
        for seed in seeds.clone() {
            let hunts = on_all_cores(&faults, |fault| is_caught(fault, 500 + seed));
            let missed = Vec::from_iter(hunts.iter().filter(|it| !it.1).map(|it| it.0));
            println!(
                "{} faults that need a {need}, seed {}: missed {missed:?}",
                faults.len(),
                500 + seed
            );
        }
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
            let detection = Detection::new(generation, seed, most);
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
        let detection = Detection::new(Generation::Rehearsed, seed, BROKER_BUDGET);
        let costs = on_all_cores(Fault::VARIANTS, |fault| detection.traces_to_catch(fault));
        let missed: Vec<_> = costs.iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let share = 100.0 * (1.0 - missed.len() as f64 / costs.len() as f64);
        let traces = costs.iter().map(|it| it.1.unwrap_or(BROKER_BUDGET as usize) as f64);
        println!(
            "budget, seed {seed}: {share:.1}% within {BROKER_BUDGET} traces, in \
                 a mean of {:.0}; missed {missed:?}",
            traces.sum::<f64>() / costs.len() as f64
        );
    }
}
