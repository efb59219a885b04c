//! Groups repeats of one failure, and says which to shrink next.

use crate::evidence::{Evidence, has_crash};
use crate::generate::Move;
use crate::report::{Doubt, Finding};
use crate::run::{Bench, Recording};
use crate::shrink::Shrunk;
use jms_model::relation::{Breach, Certainty, Severity};
use jms_specs::Rules;
use std::cmp::Reverse;

/// A failure that does not come back is tried again with this many other traces that had it.
const WITNESSES: u32 = 4;

/// A finding is steered around once it has ended more than one trace in this many.
const TOLERATED_ONE_IN: u64 = 50;

#[derive(Clone)]
struct Case {
    witness: Evidence,
    occurrences: u64,
    traces_ended: u64,
    /// The user asked for one of its rules.
    wanted: bool,
    waiting: bool,
    attempts: u32,
    shrunk: Option<Shrunk>,
    moves: Vec<Move>,
}

#[derive(Default)]
pub struct Cases(Vec<Case>);

impl Cases {
    pub fn note(&mut self, bench: &Bench, recording: &Recording, breach: &Breach, wanted: bool) {
        let index = self.position(breach).unwrap_or_else(|| {
            let witness = Evidence::new(recording, breach);
            let moves = Move::leading_to(&witness.steps, false, bench.context());
            let case = Case {
                witness,
                occurrences: 0,
                traces_ended: 0,
                wanted,
                waiting: true,
                attempts: 0,
                shrunk: None,
                moves,
            };
            self.0.push(case);
            self.0.len() - 1
        });
        let was_explained = self.explains(&self.0[index].witness.breach);
        let is_explained = self.explains(breach);
        let case = &self.0[index];
        if case.is_minimal() && !case.waiting && !is_explained && case.attempts < WITNESSES {
            // Its first witness had another cause, which stays a case of its own.
            self.0.push(Case { traces_ended: 0, ..case.clone() });
            let case = &mut self.0[index];
            (case.witness, case.waiting) = (Evidence::new(recording, breach), true);
            (case.occurrences, case.shrunk) = (0, None);
        }
        let case = &mut self.0[index];
        case.occurrences += 1;
        case.wanted |= wanted;
        case.traces_ended +=
            u64::from(recording.ended_early && breach.step == recording.steps.len());
        let elusive = case.shrunk.is_some() && !case.came_back() && case.attempts < WITNESSES;
        let crashed = has_crash(&recording.steps[..breach.step]);
        let simpler = (crashed, is_explained, breach.step)
            < (case.witness.has_crash(), was_explained, case.witness.steps.len());
        if elusive || (case.waiting && simpler) {
            (case.witness, case.waiting) = (Evidence::new(recording, breach), true);
        }
    }

    /// Whether shrinking has traced a failure of this kind to a cause that this one may share.
    fn explains(&self, breach: &Breach) -> bool {
        let kin = self.0.iter().filter(|it| it.is_minimal() && it.witness.breach.repeats(breach));
        let mut causes = kin.flat_map(|it| &it.shrunk).map(|it| &it.evidence.breach);
        causes.any(|cause| !cause.repeats(breach) || breach.rules().contains(cause.rule))
    }

    /// Counts a suspicion as one more of its kind, if that kind is confirmed.
    pub fn note_repeat(&mut self, breach: &Breach) -> bool {
        let Some(index) = self.position(breach) else { return false };
        self.0[index].occurrences += 1;
        self.0[index].traces_ended += 1;
        true
    }

    pub fn position(&self, breach: &Breach) -> Option<usize> {
        let same = |known: &Breach| known.repeats(breach) && known.rule == breach.rule;
        self.0.iter().position(|case| same(&case.witness.breach))
    }

    pub fn to_avoid(&self, traces: u64) -> Vec<Vec<Move>> {
        let frequent = self.0.iter().filter(|case| case.traces_ended * TOLERATED_ONE_IN > traces);
        frequent.map(|case| case.moves.clone()).collect()
    }

    /// The most serious of the cases that are likeliest to show something new.
    pub fn take_next(&mut self, suits: impl Fn(&Evidence) -> bool) -> Option<(usize, Evidence)> {
        let rank = |case: &Case| {
            let breach = &case.witness.breach;
            let mut kin = self.0.iter().filter(|it| it.witness.breach.repeats(breach));
            let attended = kin.any(|it| it.attempts > 0 && !it.is_minimal());
            // What was seen only once may be a race, which takes long and seldom shrinks.
            (Reverse(breach.severity), self.explains(breach), attended, case.occurrences == 1)
        };
        let (index, _) = (self.0.iter().enumerate())
            .filter(|(_, case)| case.waiting && case.wanted && suits(&case.witness))
            .min_by_key(|(_, case)| rank(case))?;
        let case = &mut self.0[index];
        (case.waiting, case.shrunk) = (false, None);
        case.attempts += 1;
        Some((index, case.witness.clone()))
    }

    pub fn is_shrinking_without_crash(&self) -> bool {
        self.0.iter().any(|it| !it.waiting && it.shrunk.is_none() && !it.witness.has_crash())
    }

    pub fn unshrunk(&self) -> usize {
        self.0.iter().filter(|case| case.wanted && (case.waiting || case.shrunk.is_none())).count()
    }

    pub fn shrunk(&mut self, bench: &Bench, index: usize, shrunk: Shrunk) {
        let case = &mut self.0[index];
        case.moves = Move::leading_to(&shrunk.evidence.steps, shrunk.minimal, bench.context());
        case.shrunk = Some(shrunk);
    }

    /// The rules that traces broke before shrinking traced their failures to other rules, and
    /// those that shrinking had no time to clear.
    pub fn masked(&self) -> Rules {
        let suspects = |case: &Case| {
            let latest = case.shrunk.as_ref().map_or(&case.witness, |it| &it.evidence);
            let uncleared = (!case.is_minimal()).then_some(latest.breach.rule);
            uncleared.into_iter().chain([case.witness.breach.clone().without_circumstances().rule])
        };
        self.0
            .iter()
            .filter(|case| is_proven_violation(&case.witness.breach))
            .flat_map(suspects)
            .collect()
    }

    /// One finding for each rule and shape, and a doubt for each exception that never came back.
    pub fn conclude(&self, bench: &Bench) -> (Vec<Finding>, Vec<Doubt>) {
        let evidence =
            |case: &'_ Case| case.shrunk.as_ref().map_or(&case.witness, |it| &it.evidence).clone();
        let mut cases: Vec<&Case> = self.0.iter().filter(|case| case.wanted).collect();
        cases.sort_by_key(|case| {
            (!case.is_minimal(), !case.is_confirmed(), evidence(case).steps.len())
        });

        let (mut findings, mut doubts) = (Vec::<(Breach, Finding)>::new(), Vec::new());
        for case in cases {
            let Evidence { steps, mut breach, threads, .. } = evidence(case);
            // Until a trace is minimal, its circumstances may be innocent.
            if !case.is_minimal() {
                breach = breach.without_circumstances();
            }
            let repeats = |other: &Breach| {
                let same_rule = other.rule == breach.rule
                    && other.severity == breach.severity
                    && other.shape == breach.shape;
                same_rule || (other.repeats(&breach) && !case.is_minimal())
            };
            let mut trace = bench.trace(steps);
            trace.reproduced = case.shrunk.as_ref().and_then(|it| it.reproduced);
            if let Some((_, finding)) = findings.iter_mut().find(|(other, _)| repeats(other)) {
                finding.occurrences += case.occurrences;
                finding.note_origin(&case.witness.breach);
            } else if case.is_confirmed() {
                let mut finding = Finding::new(&breach, trace);
                finding.occurrences = case.occurrences;
                finding.shrunk_from = Some(case.witness.steps.len());
                finding.minimal = case.is_minimal();
                finding.thread_dump = threads;
                finding.note_origin(&case.witness.breach);
                findings.push((breach, finding));
            } else {
                doubts.push(Doubt::suspicion(&breach, trace));
            }
        }
        (findings.into_iter().map(|(_, finding)| finding).collect(), doubts)
    }
}

pub fn is_proven_violation(breach: &Breach) -> bool {
    breach.severity == Severity::Violation && breach.certainty == Certainty::Proven
}

impl Case {
    fn is_minimal(&self) -> bool {
        self.shrunk.as_ref().is_some_and(|it| it.minimal)
    }

    fn is_confirmed(&self) -> bool {
        self.witness.breach.certainty == Certainty::Proven || self.came_back()
    }

    fn came_back(&self) -> bool {
        self.shrunk.as_ref().and_then(|it| it.reproduced).is_some_and(|it| it.times > 0)
    }
}
