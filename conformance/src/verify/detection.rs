//! Measures generation by how soon it catches a seeded fault. Only the benchmark uses this.

use super::plans::Plans;
use super::policy::Extra;
use crate::generate::{Plan, Rehearser};
use crate::run::Testbed;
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
            let rehearser = (generation == Generation::Rehearsed).then(|| Rehearser::new(stage));
            let plans = Plans { seed, left_out: Default::default(), reconnects: false, rehearser };
            let plan = |index| {
                let extra = Extra::of_own_broker(index, 2);
                let plan = plans.draw(index, extra, false, &[], Rules::all());
                match generation {
                    Generation::Uniform => return plan.made_uniform(),
                    Generation::Mixed => {}
                    Generation::Rehearsed => {
                        plans.credit(plan.rehearse(stage, &[]).judgement.exercised);
                    }
                }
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
