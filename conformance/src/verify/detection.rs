//! Measures generation by how soon it catches a seeded fault. Only the benchmark uses this.

use super::Options;
use super::plans::Plans;
use super::policy::Extra;
use super::scripts::{SCENARIO_TRACES, scripts, suits};
use crate::evidence::{Evidence, crashes_in};
use crate::generate::{Guide, Plan, Wish, draw_load};
use crate::run::{Crashes, Patience, Recording, Testbed};
use jms_harness::{Fault, Reference};
use jms_model::{Assumptions, Certainty, Trace};
use jms_specs::{Rules, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// Every operation equally likely, in every trace.
    Uniform,
    /// As for a provider with a virtual clock: each trace has a mix of its own.
    Mixed,
    /// As for a real broker: the best of several mixes, by rehearsal.
    Rehearsed,
}

/// The plans of one run, which any number of faults can face.
pub struct Detection {
    seed: u64,
    reconnects: bool,
    plans: Vec<Plan>,
}

impl Detection {
    /// The plans for a client that `reconnects` have far more cuts.
    pub fn new(generation: Generation, seed: u64, traces: u64, reconnects: bool) -> Self {
        Testbed::stage(Version::default(), reconnects, |stage| {
            let (corpus, rehearses) = (Default::default(), generation == Generation::Rehearsed);
            let guide = Guide::new(rehearses.then_some(stage), Vec::new(), &corpus, None);
            let plans = Plans { seed, left_out: Default::default(), reconnects, guide };
            let plan = |index| {
                let extra = Extra::of_own_broker(index, 2);
                let plan = plans.draw(index, extra, false, &[], Rules::all());
                if generation == Generation::Uniform {
                    return plan.made_uniform();
                }
                let mut before_drain = 0;
                let crashes = Crashes::kills(plan.crashes);
                let recording = stage.record_with_crashes(Patience::Normal, crashes, |mut run| {
                    plan.clone().carry_out(&mut run, &[], || false);
                    before_drain = run.steps_made();
                    run.drain();
                    run
                });
                plans.guide.credit(&recording, before_drain);
                plan
            };
            Self { seed, reconnects, plans: (0..traces).map(plan).collect() }
        })
    }

    /// What the correct reference provider makes of the plans.
    pub fn traces(&self) -> Vec<Trace> {
        Testbed::stage(Version::default(), self.reconnects, |stage| {
            self.plans.iter().map(|plan| stage.trace(plan.rehearse(stage, &[]).steps)).collect()
        })
    }

    pub fn traces_to_catch(&self, fault: Fault) -> Option<usize> {
        with_fault(fault, |testbed| {
            let catches = |plan: &Plan| proves(&plan.rehearse(testbed, &[]), fault);
            Some(self.plans.iter().position(catches)? + 1)
        })
    }

    /// Whether one of the first `loads` catches it.
    pub fn loads_catch(&self, fault: Fault, loads: u64) -> bool {
        let draw = |number| {
            let (left_out, limit) = (Default::default(), Assumptions::default().redelivery_limit);
            let wish =
                Wish { number, crashes: false, left_out, redelivery_limit: limit, known: &[] };
            draw_load(self.seed, number, &wish)
        };
        with_fault(fault, |testbed| {
            let catches = |load| proves(&testbed.bear(Patience::Normal, &load, &|| None), fault);
            (0..loads).filter_map(draw).any(catches)
        })
    }

    /// Whether a probe, a litmus history or one of the checker's scenarios does.
    pub fn scripts_catch(&self, fault: Fault) -> bool {
        let mut options = Options::default();
        options.assumptions.reconnects = self.reconnects;
        with_fault(fault, |testbed| {
            let catches = |trace: &Trace| {
                let recording =
                    testbed.record_with_crashes(Patience::Normal, crashes_in(trace), |mut run| {
                        run.follow(trace);
                        run
                    });
                proves(&recording, fault)
            };
            let scenarios = SCENARIO_TRACES.iter().filter(|it| suits(it, &options));
            scripts(&options).into_iter().map(|it| it.trace()).chain(scenarios).any(catches)
        })
    }
}

fn with_fault<T>(fault: Fault, work: impl FnOnce(&Testbed) -> T) -> T {
    let provider = Reference::default().with_fault(fault);
    Testbed::with(&provider, &provider.assumptions(), work)
}

fn proves(recording: &Recording, fault: Fault) -> bool {
    Evidence::all_in(recording).iter().any(|(Evidence { breach, .. }, _)| {
        breach.certainty != Certainty::Overdue && !breach.rules().is_disjoint(fault.breaks())
    })
}
