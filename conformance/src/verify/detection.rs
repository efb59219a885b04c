//! Measures generation by how soon it catches a seeded fault. Only the benchmark uses this.

use super::plans::Plans;
use super::policy::Extra;
use crate::generate::{Guide, Plan};
use crate::run::{Crashes, Patience, Testbed};
use jms_harness::{Fault, Reference};
use jms_model::{Breach, Certainty, Trace};
use jms_specs::Rules;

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
pub struct Detection(Vec<Plan>);

impl Detection {
    pub fn new(generation: Generation, seed: u64, traces: u64) -> Self {
        Testbed::with(&Reference::default(), &Default::default(), |stage| {
            let (corpus, rehearses) = (Default::default(), generation == Generation::Rehearsed);
            let guide = Guide::new(rehearses.then_some(stage), Vec::new(), &corpus, None);
            let plans = Plans { seed, left_out: Default::default(), reconnects: false, guide };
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
            Self((0..traces).map(plan).collect())
        })
    }

    /// What the correct reference provider makes of the plans.
    pub fn traces(&self) -> Vec<Trace> {
        Testbed::with(&Reference::default(), &Default::default(), |testbed| {
            self.0.iter().map(|plan| testbed.trace(plan.rehearse(testbed, &[]).steps)).collect()
        })
    }

    pub fn traces_to_catch(&self, fault: Fault) -> Option<usize> {
        let proves = |it: &Breach| {
            it.certainty != Certainty::Overdue && !it.rules().is_disjoint(fault.breaks())
        };
        Testbed::with(&Reference::default().with_fault(fault), &Default::default(), |testbed| {
            let catches =
                |it: &Plan| it.rehearse(testbed, &[]).judgement.breaches.iter().any(proves);
            Some(self.0.iter().position(catches)? + 1)
        })
    }
}
