//! Chooses among plans by rehearsing them on the reference provider, which is some hundred times
//! faster than a real one. A real provider's time then goes to what has been tried least.

use super::Plan;
use super::situations::situations;
use crate::run::Testbed;
use jms_model::coverage::Features;
use jms_specs::{Rule, Rules};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a trace costs before its first step, in steps.
const OVERHEAD: f64 = 5.0;

/// Waiting this many milliseconds keeps a lane from making one step.
const MILLIS_PER_STEP: f64 = 100.0;

/// What a new situation is worth, where a new rule is worth 1.
const SITUATION_WORTH: f64 = 0.01;

/// So many of the rules that were reached least get a variation of their example rehearsed too.
const VARIATIONS: usize = 3;

/// A rule is worth this much more until the provider has been tested on it `OFTEN`. A provider may
/// never get that far, so the bonus ends after `MOST_ATTEMPTS` plans.
const BONUS: f64 = 0.5;
const OFTEN: u32 = 10;
const MOST_ATTEMPTS: u32 = 50;

pub struct Rehearser<'a> {
    /// Its provider is the correct reference provider, so a plan is never chosen for a fault.
    stage: &'a Testbed<'a>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// How many of the chosen plans reached each aim.
    reached: HashMap<Aim, u32>,
    /// How many traces exercised each rule on the provider itself, where a fault may end them early.
    tested: HashMap<Rule, u32>,
    /// For each rule, the latest plan that exercised it.
    examples: BTreeMap<Rule, Plan>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aim {
    Rule(Rule),
    Situation(u64),
}

struct Rehearsed {
    plan: Plan,
    rules: Rules,
    situations: Vec<u64>,
    /// In steps.
    cost: f64,
}

impl<'a> Rehearser<'a> {
    pub fn new(stage: &'a Testbed<'a>) -> Self {
        Self { stage, memory: Mutex::default() }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The plan that gives most that is rare for its cost. `known` is as for [`Plan::carry_out`].
    pub fn choose(&self, mut plans: Vec<Plan>, known: &[Features], wanted: Rules) -> Plan {
        let variations = self.memory().variations(&plans, wanted);
        plans.extend(variations);
        let rehearsed: Vec<_> =
            plans.into_iter().map(|plan| self.rehearse(plan, known, wanted)).collect();

        let mut memory = self.memory();
        let scored = rehearsed.iter().map(|it| (memory.worth(it) / it.cost, it));
        let (_, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a plan");
        best.aims().for_each(|aim| *memory.reached.entry(aim).or_default() += 1);
        // The fresh plans come last, so that examples do not breed among themselves.
        for it in rehearsed.iter().rev() {
            let rarest = it.rules.iter().min_by_key(|&rule| memory.count(Aim::Rule(rule)));
            memory.examples.extend(rarest.map(|rule| (rule, it.plan.clone())));
        }
        best.plan.clone()
    }

    /// Notes what a trace exercised on the provider itself.
    pub fn credit(&self, exercised: Rules) {
        let tested = &mut self.memory().tested;
        exercised.iter().for_each(|rule| *tested.entry(rule).or_default() += 1);
    }

    fn rehearse(&self, plan: Plan, known: &[Features], wanted: Rules) -> Rehearsed {
        let recording = plan.rehearse(self.stage, known);
        let (steps, rules) = (&recording.steps, recording.judgement.exercised & wanted);
        let situations = if rules.is_empty() { Vec::new() } else { situations(steps) };
        let waited: u64 = steps.iter().filter_map(|step| step.took).sum();
        let cost = OVERHEAD + steps.len() as f64 + waited as f64 / MILLIS_PER_STEP;
        Rehearsed { plan, rules, situations, cost }
    }
}

impl Rehearsed {
    fn aims(&self) -> impl Iterator<Item = Aim> {
        self.rules.iter().map(Aim::Rule).chain(self.situations.iter().copied().map(Aim::Situation))
    }
}

impl Memory {
    fn count(&self, aim: Aim) -> u32 {
        self.reached.get(&aim).copied().unwrap_or(0)
    }

    fn is_neglected(&self, rule: Rule) -> bool {
        self.tested.get(&rule).is_none_or(|&times| times < OFTEN)
            && self.count(Aim::Rule(rule)) < MOST_ATTEMPTS
    }

    fn worth(&self, rehearsed: &Rehearsed) -> f64 {
        let worth = |aim| {
            let novelty = 1.0 / f64::from(1 + self.count(aim));
            match aim {
                Aim::Rule(rule) if self.is_neglected(rule) => novelty + BONUS,
                Aim::Rule(_) => novelty,
                Aim::Situation(_) => novelty * SITUATION_WORTH,
            }
        };
        rehearsed.aims().map(worth).sum()
    }

    /// Each takes its chance from one of the `fresh` plans.
    fn variations(&self, fresh: &[Plan], wanted: Rules) -> Vec<Plan> {
        let mut examples: Vec<_> =
            self.examples.iter().filter(|(rule, _)| wanted.contains(**rule)).collect();
        examples.sort_by_key(|&(&rule, _)| (!self.is_neglected(rule), self.count(Aim::Rule(rule))));
        let rarest = examples.into_iter().take(VARIATIONS);
        rarest.zip(fresh).map(|((_, example), fresh)| example.varied_by(fresh)).collect()
    }
}
