//! Finds the order of a few overlapping calls that is best for the provider.

use crate::Step;
use crate::spec::{Context, Severity, State};
use std::cmp::Reverse;
use std::collections::HashSet;

/// A search that needs more steps than this has no verdict.
const MOST_STEPS: usize = 20_000;

/// A set of calls, by their places.
type Calls = u128;

/// Of two orders with one ending, the one that gets further is better.
type Rank = (Ending, Reverse<usize>);

pub(super) struct Timed {
    pub step: Step,
    /// Calls of one thread keep the order of their places.
    pub thread: (usize, usize),
    pub began: u64,
    pub ended: u64,
    /// Its most likely moment, which only decides what is tried first.
    pub moment: u64,
}

/// The best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Ending {
    Allowed,
    /// The specification says nothing of some call in it.
    Unjudged,
    Deviates(Severity),
}

pub(super) struct Order {
    /// All the steps, though the verdict may come before the last.
    pub steps: Vec<Step>,
    pub ending: Ending,
    /// Whether a message is still due in the end.
    pub leaves_due: bool,
}

struct Search<'a> {
    context: &'a Context,
    calls: &'a [Timed],
    /// By call, those that surely came before it.
    earlier: Vec<Calls>,
    path: Vec<usize>,
    seen: HashSet<(Calls, State, Ending)>,
    steps_left: usize,
    /// Its rank, its calls, and whether it leaves a message due.
    best: Option<(Rank, Vec<usize>, bool)>,
}

pub(super) fn best_order(context: &Context, mut calls: Vec<Timed>) -> Order {
    if calls.len() > Calls::BITS as usize {
        return Order { steps: Vec::new(), ending: Ending::Unjudged, leaves_due: false };
    }
    calls.sort_by_key(|it| (it.moment, it.thread));
    let precedes = |one: &Timed, other: &Timed| match one.thread.0 == other.thread.0 {
        true => one.thread.1 < other.thread.1,
        false => one.ended < other.began,
    };
    let earlier_than = |it: &Timed| {
        calls.iter().enumerate().filter(|(_, other)| precedes(other, it)).map(|(n, _)| 1 << n).sum()
    };
    let mut search = Search {
        context,
        calls: &calls,
        earlier: calls.iter().map(earlier_than).collect(),
        path: Vec::new(),
        seen: HashSet::new(),
        steps_left: MOST_STEPS,
        best: None,
    };
    search.go_on(0, &State::default(), Ending::Allowed);
    let is_cut_short = search.steps_left == 0;
    let ((ending, _), mut path, leaves_due) =
        search.best.take().unwrap_or(((Ending::Unjudged, Reverse(0)), Vec::new(), false));
    // What follows a loss can show it to be a stall.
    while let Some(next) = search.ready(path.iter().map(|it| 1 << it).sum()).next() {
        path.push(next);
    }
    let steps = path.into_iter().map(|it| calls[it].step.clone()).collect();
    Order {
        steps,
        ending: if is_cut_short { ending.min(Ending::Unjudged) } else { ending },
        leaves_due,
    }
}

impl Search<'_> {
    fn ready(&self, done: Calls) -> impl Iterator<Item = usize> + use<> {
        let is_ready = |&it: &usize| done >> it & 1 == 0 && self.earlier[it] & !done == 0;
        Vec::from_iter((0..self.calls.len()).filter(is_ready)).into_iter()
    }

    fn go_on(&mut self, done: Calls, state: &State, so_far: Ending) {
        if self.path.len() == self.calls.len() {
            let leaves_due = state.stores.values().flat_map(|it| &it.waiting).any(|it| it.is_due());
            return self.note(so_far, leaves_due);
        }
        for next in self.ready(done) {
            let is_found = self.best.as_ref().is_some_and(|it| it.0.0 == Ending::Allowed);
            if is_found || self.steps_left == 0 {
                return;
            }
            self.steps_left -= 1;
            self.path.push(next);
            self.take(done | 1 << next, state.clone(), so_far, &self.calls[next].step);
            self.path.pop();
        }
    }

    fn take(&mut self, done: Calls, mut state: State, so_far: Ending, step: &Step) {
        let outcome = step.outcome.as_ref().filter(|it| step.call.can_give(it));
        let (Some(outcome), Ok(())) = (outcome, state.admits(self.context, &step.call)) else {
            return self.note(so_far.max(Ending::Unjudged), false);
        };
        let verdict = state.advance(self.context, step, outcome);
        let worst =
            verdict.deviations.iter().map(|it| it.severity).filter(|it| *it > Severity::Note).max();
        let ending = so_far.max(worst.map_or(Ending::Allowed, Ending::Deviates));
        if verdict.ends_trace {
            // A message that seems lost may yet come, from another consumer.
            return self.note(ending.max(Ending::Unjudged), verdict.missed.is_some());
        }
        // Until some order has failed, none is tried twice.
        if self.best.is_none() || self.seen.insert((done, state.clone(), ending)) {
            self.go_on(done, &state, ending);
        }
    }

    fn note(&mut self, ending: Ending, leaves_due: bool) {
        let rank = (ending, Reverse(self.path.len()));
        if self.best.as_ref().is_none_or(|it| rank < it.0) {
            self.best = Some((rank, self.path.clone(), leaves_due));
        }
    }
}
