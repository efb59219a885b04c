//! Searches the reference provider exhaustively against the model, within the machines' scopes.
//!
//! The search is our own, because a broker is not `Send`, as stateright needs. One queue serves all
//! the scopes, and their opening calls count as steps, so the first failure is a shortest one.

use crate::{Options, Report, TraceFile, replay};
use jms_harness::{Fault, FrozenLane, Personality, Reference, Trouble};
use jms_model::machines::Machine;
use jms_model::vocabulary::*;
use jms_model::{State, Step, Trace};
use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// What a search of the reference provider established.
#[derive(Debug)]
#[non_exhaustive]
pub struct Search {
    /// One for each machine.
    pub scopes: Vec<Searched>,
    /// The replay of a shortest failing trace. Warnings and notes count as failures.
    pub failure: Option<Report>,
    /// Whether every path was followed to its end, and judged.
    pub exhausted: bool,
}

#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Searched {
    /// Pairs of a broker's state and the model's.
    pub states: usize,
    pub transitions: usize,
}

impl Search {
    /// A broker counts deliveries without bound, so a path ends once a message has had this many.
    pub const MOST_DELIVERIES: i32 = 3;
}

struct Node {
    machine: usize,
    lane: FrozenLane,
    model: State,
    /// How many of the machine's opening calls have been made.
    opened: usize,
    /// Its last call, in the trail.
    last: Option<usize>,
}

/// Calls, each with the place of the one before it.
type Trail = Vec<(Call, Option<usize>)>;

/// Tries every order of the machines' calls, giving up after `limit` transitions.
pub fn search_reference(
    machines: &[Machine],
    fault: Option<Fault>,
    limit: usize,
) -> Result<Search, Trouble> {
    let scopes = vec![Searched::default(); machines.len()];
    let mut search = Search { scopes, failure: None, exhausted: true };
    let root = |machine: usize| {
        let lane = FrozenLane::new(fault, machines[machine].context().assumptions().reconnects);
        let model = State::default();
        Node { machine, lane, model, opened: 0, last: None }
    };
    let mut queue: VecDeque<_> = (0..machines.len()).map(root).collect();
    let (mut visited, mut trail, mut transitions) = (HashSet::new(), Trail::new(), 0);
    let hasher = BuildHasherDefault::<DefaultHasher>::default();

    while let Some(node) = queue.pop_front() {
        let machine = &machines[node.machine];
        let (calls, opened) = match machine.opening().get(node.opened) {
            Some(call) => (vec![call.clone()], node.opened + 1),
            None => (machine.calls(&node.model).collect(), node.opened),
        };
        for call in calls {
            if transitions == limit {
                return Ok(Search { exhausted: false, ..search });
            }
            transitions += 1;
            search.scopes[node.machine].transitions += 1;
            let (step, lane) = node.lane.after(call)?;
            let outcome = step.outcome.as_ref().expect("a lane gives the outcome");
            let mut model = node.model.clone();
            let verdict = machine.advance(&mut model, &step, outcome);
            if !verdict.deviations.is_empty() || model.has_suspicions() {
                search.exhausted = false;
                search.failure = confirm(fault, machine, path(&trail, node.last, step.call));
                if search.failure.is_some() {
                    return Ok(search);
                }
            } else if verdict.ends_trace {
                search.exhausted = false;
            } else if deliveries(outcome) < Search::MOST_DELIVERIES
                && visited.insert(hasher.hash_one((node.machine, opened, &lane, &model)))
            {
                search.scopes[node.machine].states += 1;
                let last = Some(trail.len());
                trail.push((step.call, node.last));
                queue.push_back(Node { machine: node.machine, lane, model, opened, last });
            }
        }
    }
    Ok(search)
}

fn deliveries(outcome: &Outcome) -> i32 {
    let delivery = match outcome {
        Outcome::Received(delivery) => delivery,
        Outcome::Event(event) => match &**event {
            Event::Entered { delivery, .. } => delivery,
            _ => return 0,
        },
        _ => return 0,
    };
    delivery.count.unwrap_or(0)
}

fn path(trail: &Trail, before: Option<usize>, last: Call) -> Vec<Step> {
    let places = std::iter::successors(before, |&place| trail[place].1);
    let calls = std::iter::once(last).chain(places.map(|place| trail[place].0.clone()));
    let mut steps: Vec<_> = calls.map(Step::from).collect();
    steps.reverse();
    steps
}

/// Runs the calls with a clock that moves, and the waits that settle a suspicion.
fn confirm(fault: Option<Fault>, machine: &Machine, steps: Vec<Step>) -> Option<Report> {
    let personality = if machine.context().assumptions().reconnects {
        Personality::Reconnecting
    } else {
        Personality::default()
    };
    let provider = Reference::default().with_personality(personality).with_faults(fault);
    let options =
        Options { strict: true, assumptions: provider.assumptions(), ..Options::default() };
    let mut trace = Trace::default();
    (trace.steps, trace.drain) = (steps, false);
    let report = replay(&provider, &[TraceFile::unsaved(trace)], &options).ok()?;
    (!report.findings.is_empty()).then_some(report)
}
