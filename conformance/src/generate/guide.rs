//! Steers generation to what has been covered least.
//!
//! It keeps the traces that reached something new, for later plans to vary. For a provider that
//! takes real time it also chooses among plans, by rehearsing them on the reference provider, which
//! is some hundred times faster.

use super::plan::Dice;
use super::{Plan, opening_of};
use crate::Shard;
use crate::corpus::{Corpus, Point, Reach, Reached, points};
use crate::run::{Recording, Testbed};
use jms_model::Step;
use jms_model::coverage::Features;
use jms_model::vocabulary::{Body, Call, Value};
use jms_specs::{Rule, Rules};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What a trace costs before its first step, in steps.
const OVERHEAD: f64 = 5.0;

/// What a call on a message object costs, which seldom leaves the client.
const ACCESS: f64 = 0.25;

/// Waiting this many milliseconds, or sending this many bytes, keeps a lane from making one step.
const MILLIS_PER_STEP: f64 = 100.0;
const BYTES_PER_STEP: f64 = 100_000.0;

/// What a new point is worth, where a new rule is worth 1. Triples come by the hundred.
const PAIR_WORTH: f64 = 0.03;
const TRIPLE_WORTH: f64 = 0.003;
const TRANSITION_WORTH: f64 = 0.01;

/// What is left of that if an earlier run covered the point, or it falls to another shard.
const OTHERS_SHARE: f64 = 0.2;

/// So many of the rules that were reached least get a variation of their example rehearsed too.
const VARIATIONS: usize = 2;

/// A rule is worth this much more until the provider has been tested on it `OFTEN`. A provider may
/// never get that far, so the bonus ends after `MOST_ATTEMPTS` plans.
const BONUS: f64 = 0.5;
const OFTEN: u32 = 10;
const MOST_ATTEMPTS: u32 = 50;

/// Coverage has stopped growing once so many traces in a row exercised no new rule, and added less
/// than this share to the pairs.
const PLATEAU: usize = 200;
const LEAST_GROWTH: f64 = 0.05;

pub struct Guide<'a> {
    /// Its provider is the correct reference provider, so a plan is never chosen for a fault.
    /// Absent for a provider that is as quick as a rehearsal.
    stage: Option<&'a Testbed<'a>>,
    earlier: &'a Corpus,
    shard: Option<Shard>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// What the chosen plans reached in rehearsal.
    planned: Reached,
    attempts: HashMap<Rule, u32>,
    /// What traces reached on the provider itself, where a fault may end them early.
    reached: Reached,
    tested: HashMap<Rule, u32>,
    /// For each rule, the latest plan that exercised it.
    examples: BTreeMap<Rule, Plan>,
    /// The traces that are varied: the probes, and the latest that reached something new.
    probes: Vec<Arc<[Call]>>,
    kept: VecDeque<Arc<[Call]>>,
    /// How many pairs and rules had been reached after each of the latest traces.
    growth: VecDeque<(usize, usize)>,
}

struct Rehearsed {
    plan: Plan,
    rules: Rules,
    points: Vec<Point>,
    /// In steps.
    cost: f64,
}

impl<'a> Guide<'a> {
    pub fn new(
        stage: Option<&'a Testbed<'a>>,
        probes: Vec<Arc<[Call]>>,
        earlier: &'a Corpus,
        shard: Option<Shard>,
    ) -> Self {
        let kept =
            earlier.traces.iter().filter_map(|it| Some(opening_of(it.iter())?.into())).collect();
        Self {
            stage,
            earlier,
            shard,
            memory: Mutex::new(Memory { probes, kept, ..Memory::default() }),
        }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn rehearses(&self) -> bool {
        self.stage.is_some()
    }

    /// The plan after a variation of a trace that was kept, if there is one.
    pub fn vary(&self, mut plan: Plan) -> Plan {
        let pick = |dice: &mut Dice| {
            let Memory { probes, kept, .. } = &*self.memory();
            let probe = dice.one_in(4).then(|| probes.get(dice.below(probes.len()))).flatten();
            probe.or_else(|| kept.get(dice.below(kept.len()))).cloned()
        };
        match (pick(&mut plan.dice), pick(&mut plan.dice)) {
            (Some(one), Some(other)) => plan.after_variation_of(&one, &other),
            _ => plan,
        }
    }

    /// The plan that gives most that is rare for its cost. `known` is as for [`Plan::carry_out`].
    pub fn choose(&self, mut plans: Vec<Plan>, known: &[Features], wanted: Rules) -> Plan {
        let Some(stage) = self.stage else { return plans.swap_remove(0) };
        let variations = self.memory().variations(&plans, wanted);
        plans.extend(variations);
        let rehearsed =
            Vec::from_iter(plans.into_iter().map(|it| rehearse(stage, it, known, wanted)));

        let mut memory = self.memory();
        let scored = rehearsed.iter().map(|it| (self.worth(&memory, it) / it.cost, it));
        let (_, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a plan");
        best.points.iter().for_each(|&it| _ = memory.planned.add(it));
        best.rules.iter().for_each(|it| *memory.attempts.entry(it).or_default() += 1);
        // The fresh plans come last, so that examples do not breed among themselves.
        for it in rehearsed.iter().rev() {
            let rarest = it.rules.iter().min_by_key(|&rule| memory.attempts(rule));
            memory.examples.extend(rarest.map(|rule| (rule, it.plan.clone())));
        }
        best.plan.clone()
    }

    fn worth(&self, memory: &Memory, rehearsed: &Rehearsed) -> f64 {
        let of_rule = |rule| {
            1.0 / f64::from(1 + memory.attempts(rule))
                + if memory.is_neglected(rule) { BONUS } else { 0.0 }
        };
        let of_point = |&point: &Point| {
            let (worth, number) = match point {
                Point::Pair([a, b]) => (PAIR_WORTH, a as u64 + b as u64),
                Point::Triple([a, b, c]) => (TRIPLE_WORTH, a as u64 + b as u64 + c as u64),
                Point::Transition(it) => (TRANSITION_WORTH, it),
            };
            let is_own = self.shard.is_none_or(|it| it.has(number))
                && !self.earlier.combinations.contains(&point);
            worth * if is_own { 1.0 } else { OTHERS_SHARE }
                / (1.0 + f64::from(memory.planned.times(point)))
        };
        rehearsed.rules.iter().map(of_rule).chain(rehearsed.points.iter().map(of_point)).sum()
    }

    /// Notes what a trace reached on the provider itself. If that is new, its first `own` steps are
    /// kept: those that came before its drain.
    pub fn credit(&self, recording: &Recording, own: usize) {
        let judged = &recording.steps[..recording.judgement.steps.min(recording.steps.len())];
        let (points, memory) = (points(judged), &mut *self.memory());
        let (mut pairs, mut is_new) = (memory.growth.back().map_or(0, |it| it.0), false);
        for point in points.into_iter().filter(|&it| memory.reached.add(it) == 1) {
            pairs += usize::from(matches!(point, Point::Pair(_)));
            is_new |= !self.earlier.combinations.contains(&point);
        }
        recording
            .judgement
            .exercised
            .iter()
            .for_each(|it| *memory.tested.entry(it).or_default() += 1);
        memory.growth.push_back((pairs, memory.tested.len()));
        memory.growth.drain(..memory.growth.len().saturating_sub(PLATEAU + 1));
        if is_new && !recording.ended_early {
            let asked = judged
                .iter()
                .take(own)
                .enumerate()
                .filter(|it| !recording.follow_ups.contains(&it.0));
            memory.kept.extend(opening_of(asked.map(|it| &it.1.call)).map(Arc::from));
            memory.kept.drain(..memory.kept.len().saturating_sub(Corpus::MOST_TRACES));
        }
    }

    pub fn has_stopped_growing(&self) -> bool {
        let growth = &self.memory().growth;
        growth.get(PLATEAU).is_some_and(|&(pairs, rules)| {
            rules == growth[0].1 && (pairs - growth[0].0) as f64 <= LEAST_GROWTH * pairs as f64
        })
    }

    /// What this run covered, and the corpus with that added.
    pub fn conclude(&self) -> (Reach, Corpus) {
        let memory = self.memory();
        let own = memory.reached.points().filter(|it| !matches!(it, Point::Transition(_)));
        let combinations: BTreeSet<_> =
            own.chain(self.earlier.combinations.iter().copied()).collect();
        (
            memory.reached.reach(),
            Corpus { combinations, traces: memory.kept.iter().cloned().collect() },
        )
    }
}

fn rehearse(stage: &Testbed, plan: Plan, known: &[Features], wanted: Rules) -> Rehearsed {
    let recording = plan.rehearse(stage, known);
    let (steps, rules) = (&recording.steps, recording.judgement.exercised & wanted);
    let points = if rules.is_empty() { Vec::new() } else { points(steps) };
    let waited: u64 = steps.iter().filter_map(|step| step.took).sum();
    let bytes: usize = steps.iter().filter_map(|step| bytes_sent(&step.call)).sum();
    let of_call = |it: &Step| if matches!(it.call, Call::Access { .. }) { ACCESS } else { 1.0 };
    let cost = OVERHEAD
        + steps.iter().map(of_call).sum::<f64>()
        + waited as f64 / MILLIS_PER_STEP
        + bytes as f64 / BYTES_PER_STEP;
    Rehearsed { plan, rules, points, cost }
}

pub(super) fn bytes_sent(call: &Call) -> Option<usize> {
    let Call::Send(sending) = call else { return None };
    match sending.content.as_ref()?.body.as_ref()? {
        Body::Text(Value::String(text)) => Some(text.len()),
        Body::Bytes(Value::Bytes(bytes)) => Some(bytes.len()),
        _ => None,
    }
}

impl Memory {
    fn attempts(&self, rule: Rule) -> u32 {
        self.attempts.get(&rule).copied().unwrap_or(0)
    }

    fn is_neglected(&self, rule: Rule) -> bool {
        self.tested.get(&rule).is_none_or(|&times| times < OFTEN)
            && self.attempts(rule) < MOST_ATTEMPTS
    }

    /// Each takes its chance from one of the `fresh` plans.
    fn variations(&self, fresh: &[Plan], wanted: Rules) -> Vec<Plan> {
        let mut examples: Vec<_> =
            self.examples.iter().filter(|(rule, _)| wanted.contains(**rule)).collect();
        examples.sort_by_key(|&(&rule, _)| (!self.is_neglected(rule), self.attempts(rule)));
        let rarest = examples.into_iter().take(VARIATIONS);
        rarest.zip(fresh).map(|((_, example), fresh)| example.varied_by(fresh)).collect()
    }
}
