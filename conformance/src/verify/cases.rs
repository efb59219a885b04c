//! The failures of a run, and how far each has been traced to its cause.

mod case;
mod known;

pub use case::{Case, Need, Origin, State};

use super::policy::{Assignment, Task};
use crate::cause::{Cause, EVERYDAY_CORNERS, distinguishing, without_handling};
use crate::evidence::Evidence;
use crate::shrink::{Ending, SHORT, Shrunk};
use jms_model::coverage::{Feature, Features};
use jms_model::{Certainty, Harm, Reproduction};
use jms_specs::Rules;
use known::Known;
use std::collections::{BTreeMap, HashMap};

/// How far failures are looked into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inquiry {
    /// An exception is seen to repeat, and that is all.
    Confirm,
    /// Each is traced to a known defect, or else shrunk.
    Attribute,
    Shrink,
}

/// The place of a known cause, a symptom's key, the rules that it breaks, and whether it is proven.
type Likeness = (usize, String, Rules, bool);

pub struct Cases {
    inquiry: Inquiry,
    cases: Vec<Case>,
    /// What each open case needs next.
    assignments: BTreeMap<usize, Assignment>,
    places: HashMap<(Cause, Origin, bool), usize>,
    /// The first of the cases that were put down to a known cause at once, and are alike.
    twins: HashMap<(Likeness, Origin), usize>,
    /// The listed causes come first, in the order of their list.
    known: Vec<Known>,
    /// The places of the cases that were looked into before their traces had ended.
    head_starts: Vec<usize>,
}

impl Cases {
    pub fn new(listed: impl Iterator<Item = Cause>, inquiry: Inquiry) -> Self {
        let known = listed.map(|cause| Known::new(cause, true));
        let (cases, assignments, places, twins, head_starts) = Default::default();
        Self { inquiry, cases, assignments, places, twins, known: known.collect(), head_starts }
    }

    pub fn all(&self) -> &[Case] {
        &self.cases
    }

    pub fn known(&self, place: usize) -> &Cause {
        &self.known[place].cause
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.assignments.values()
    }

    /// Those of the known defects that do at least this harm.
    pub fn triggers_to_avoid(&self, harm: Harm) -> Vec<Features> {
        let usable = self.known.iter().filter(|it| it.is_usable());
        let avoided = usable.filter(|it| it.is_avoided && it.cause.harm >= harm);
        avoided.map(|it| it.cause.trigger).filter(|trigger| !trigger.is_empty()).collect()
    }

    /// The triggers that the case has been seen to do without: by experiment, or since they need an
    /// everyday corner that it never was in.
    pub fn outlived(&self, case: usize) -> Vec<Features> {
        let case = &self.cases[case];
        let never = EVERYDAY_CORNERS - case.evidence().in_whole().trigger;
        let anywhere = Cause { trigger: Features::all(), ..case.cause.clone() };
        let usable = self.known.iter().filter(|it| it.is_usable()).map(|it| &it.cause);
        let cornered =
            usable.filter(|it| !it.trigger.is_disjoint(never) && it.may_explain(&anywhere));
        case.ruled_out
            .iter()
            .map(|&it| self.known(it))
            .chain(cornered)
            .map(|it| it.trigger)
            .collect()
    }

    /// The likeliest of all the known causes that pass the test.
    fn best(&self, failure: &Cause, test: Test) -> Option<usize> {
        self.best_of(0..self.known.len(), failure, test)
    }

    /// Likewise of those that the case has not ruled out. A probe is not traced to itself.
    fn best_for(&self, case: &Case, failure: &Cause, test: Test) -> Option<usize> {
        let is_left = |it: &usize| !case.ruled_out.contains(it) && case.provisional != Some(*it);
        self.best_of((0..self.known.len()).filter(is_left), failure, test)
    }

    fn best_of(
        &self,
        places: impl Iterator<Item = usize>,
        failure: &Cause,
        test: Test,
    ) -> Option<usize> {
        let fits =
            |&place: &usize| self.known[place].is_usable() && test(self.known(place), failure);
        places.filter(fits).max_by_key(|&place| {
            let known = self.known(place);
            (known.has_shown(failure), known.trigger.contains(Feature::Crash), known.trigger.len())
        })
    }

    pub fn has_suspect(&self, failure: &Cause) -> bool {
        let mut proven = self.known.iter().filter(|it| it.unproven_from.is_none());
        proven.any(|it| it.is_usable() && it.cause.may_explain(failure))
    }

    /// Whether the case, reduced to this, needs only the experiment.
    pub fn is_explained(&self, case: usize, reduced: &Cause) -> bool {
        let explainer = self.best_for(&self.cases[case], reduced, Cause::explains);
        self.inquiry == Inquiry::Attribute
            && explainer.is_some_and(|it| self.known(it).has_shown_exactly(reduced))
    }

    /// Gives the case's place, and whether the case is new.
    pub fn note(
        &mut self,
        mut proof: Evidence,
        cause: Cause,
        origin: Origin,
        times: u64,
    ) -> (usize, bool) {
        // Of the failures that hold one known trigger, each set of distinguishing features gets a look.
        let mut kind = cause.clone();
        if let Some(suspect) = self.best(&cause, Cause::may_explain) {
            kind.trigger = self.known(suspect).trigger | distinguishing(cause.trigger);
        }
        let suspected = self.places.get(&(kind.clone(), origin, false));
        if suspected.is_some_and(|&it| proof.is_repeat_of(&self.cases[it].proof)) {
            proof.confirm();
        }
        let (key, fresh) = ((kind, origin, proof.is_proven()), self.cases.len());
        let case = Case { occurrences: times, ..Case::new(proof, cause, origin, State::Open) };
        if let Some(&place) = self.places.get(&key) {
            self.cases[place].take_in(case);
            self.review(place);
            return (place, false);
        }
        self.cases.push(case);
        self.head_starts.extend(origin.is_head_start.then_some(fresh));
        self.review(fresh);
        if let Some(twin) = self.twin_of(fresh)
            && let Some(case) = self.cases.pop()
        {
            self.cases[twin].take_in(case);
            return (twin, false);
        }
        self.places.insert(key, fresh);
        (fresh, true)
    }

    /// An earlier case that stands for this one, which needed no look. Nearly each trace has its own
    /// set of distinguishing features, so a long run could not keep a proof for each.
    fn twin_of(&mut self, place: usize) -> Option<usize> {
        let Case { state: State::Attributed(known), origin, ref proof, .. } = self.cases[place]
        else {
            return None;
        };
        let likeness = (known, proof.breach.symptom.key(), proof.breach.rules(), proof.is_proven());
        // What is put down to a probe or to a suspicion may yet be looked into afresh.
        let Known { is_provisional, unproven_from, .. } = self.known[known];
        let is_final = !is_provisional && unproven_from.is_none() && !origin.is_head_start;
        let first = is_final.then(|| *self.twins.entry((likeness, origin)).or_insert(place));
        first.filter(|&it| it != place)
    }

    /// The trace has ended with these failures, which are cases of their own. The one that proves
    /// the suspicion waits for what comes of the head start, if that is under way.
    pub fn end_head_start<'a>(
        &mut self,
        place: usize,
        mut failures: impl Iterator<Item = &'a Evidence>,
    ) {
        let case = &mut self.cases[place];
        let is_proof = |it: &Evidence| it.is_proven() && it.breach.resembles(&case.proof.breach);
        case.is_moot = !failures.any(is_proof);
        if matches!(case.state, State::Open) && case.reduced.is_none() {
            self.settle(place, State::Left(None));
        }
        self.withdraw_if_moot(place);
    }

    /// An unproven cause falls with the suspicion that it came from. What was put down to it is
    /// looked into afresh.
    fn withdraw_if_moot(&mut self, place: usize) {
        let known = self.known.iter().position(|it| it.unproven_from == Some(place));
        let Some(known) = known.filter(|_| self.cases[place].is_moot) else { return };
        self.known[known].is_void = true;
        self.settle(place, State::Left(None));
        for case in &mut self.cases {
            if matches!(case.state, State::Attributed(it) if it == known) {
                case.state = State::Open;
            }
        }
        self.review_all();
    }

    /// Notes a failure whose trace needs no shrinking, since it is a listed one.
    pub fn note_listed(&mut self, shrunk: Shrunk, origin: Origin) {
        let (proof, cause) = (shrunk.evidence.clone(), shrunk.cause());
        self.cases.push(Case::new(proof, cause, origin, State::Shrunk(Box::new(shrunk))));
    }

    /// A probe's features serve as a trigger at once, for steering and for attribution.
    pub fn note_probe(&mut self, proof: Evidence, origin: Origin) {
        let mut cause = proof.in_whole();
        let explainer = self.best(&cause, Cause::explains);
        cause.trigger = without_handling(cause.trigger);
        let state = explainer.map_or(State::Open, State::Attributed);
        let provisional = explainer.is_none().then(|| self.learn(cause.clone(), origin));
        self.cases.push(Case { provisional, ..Case::new(proof, cause, origin, state) });
        if let Some(known) = provisional {
            self.known[known].is_provisional = true;
            self.review_all();
        }
    }

    /// Gives its place.
    fn learn(&mut self, cause: Cause, origin: Origin) -> usize {
        let is_avoided = origin.counts || origin.ends_trace;
        self.known.push(Known::new(cause, is_avoided));
        self.known.len() - 1
    }

    /// From now on, what looks like this listed defect is shrunk like anything new.
    pub fn note_mended(&mut self, listed: usize) {
        self.known[listed].is_void = true;
        self.review_all();
    }

    /// Decides what an open case needs next, and settles it if that takes no call.
    fn review(&mut self, place: usize) {
        let case = &self.cases[place];
        if !matches!(case.state, State::Open) {
            return;
        }
        let suspect = self.best_for(case, &case.cause, Cause::may_explain);
        let explainer = self.best_for(case, &case.cause, Cause::explains).or_else(|| {
            let unloaded =
                Cause { trigger: case.cause.trigger - Feature::Load, ..case.cause.clone() };
            (case.needs_load == Need::Undecided)
                .then(|| self.best_for(case, &unloaded, Cause::explains))?
        });
        let is_familiar = suspect.is_some_and(|it| self.known(it).has_shown(&case.cause));
        let is_cut_down = case.reduced.is_some() || case.origin.is_probe;
        let task = match (suspect, explainer) {
            _ if self.inquiry == Inquiry::Shrink => Task::Shrink,
            _ if self.inquiry == Inquiry::Confirm => match case.proof.breach.certainty {
                Certainty::IfRepeated => Task::Repeat,
                _ => return self.settle(place, State::Left(None)),
            },
            (Some(known), _) if !case.origin.counts || case.cause.harm == Harm::Missing => {
                return self.settle(place, State::Attributed(known));
            }
            // There is nothing to take out, or nothing else that could be to blame.
            (_, Some(known))
                if [Features::empty(), case.cause.trigger].contains(&self.known(known).trigger) =>
            {
                return self.settle(place, State::Attributed(known));
            }
            (_, Some(known)) if self.known[known].has_sampled(&case.cause) && !is_cut_down => {
                return self.settle(place, State::Attributed(known));
            }
            // A long trace holds many triggers by chance, and to take one out can take the true cause
            // along. So a symptom that the defect has not shown is shrunk to the end.
            (_, Some(known))
                if case.origin.is_probe || self.known(known).has_shown_exactly(&case.cause) =>
            {
                Task::TakeOut(known)
            }
            // One replay makes it a finding, even if its turn to be shrunk never comes.
            _ if case.awaits_repeat() => Task::Repeat,
            _ => Task::Shrink,
        };
        let is_its = |&it: &usize| self.cases[it].is_head_start_for(case);
        if task == Task::Shrink && self.head_starts.iter().any(is_its) {
            self.assignments.remove(&place);
            return;
        }
        let evidence = case.evidence();
        let takes_out_crash = matches!(task, Task::TakeOut(known)
            if self.known(known).has_shown_exactly(&case.cause)
                && self.known(known).trigger.contains(Feature::Crash));
        // Most of what fails under load fails without, and is then far easier to look into.
        let is_loaded = evidence.load.is_some();
        let takes_out_load = is_loaded && case.needs_load == Need::Untried && task != Task::Repeat;
        let has_crash = evidence.has_crash() && (takes_out_load || !takes_out_crash);
        // A restart holds up every lane, and most failures near a crash do not need it.
        let may_do_without = has_crash && !case.needs_crash && !case.origin.is_probe;
        let task = match task {
            _ if takes_out_load => Task::TakeOutLoad,
            _ if may_do_without && task != Task::Repeat => Task::TakeOutCrash,
            _ => task,
        };
        let runs_loads = is_loaded && !takes_out_load;
        let assignment = Assignment {
            case: place,
            task,
            is_urgent: case.origin.counts && case.origin.selected,
            is_selected: case.origin.selected,
            is_new: !is_familiar && !case.origin.is_probe,
            is_begun: case.reduced.is_some(),
            can_wait: (case.origin.is_probe && case.cause.harm < Harm::Stall)
                || (runs_loads && !case.origin.counts),
            harm: case.cause.harm,
            kind: (case.proof.breach.symptom.key(), case.proof.breach.rule),
            steps: evidence.steps.len(),
            may_be_minimal: evidence.is_proven() && evidence.asked().count() <= SHORT,
            is_slow: evidence.rests_on_wait(),
            has_crash: has_crash && task != Task::TakeOutCrash,
            runs_loads,
        };
        self.assignments.insert(place, assignment);
    }

    pub fn review_all(&mut self) {
        (0..self.cases.len()).for_each(|place| self.review(place));
    }

    pub fn settle(&mut self, place: usize, state: State) {
        self.assignments.remove(&place);
        self.cases[place].state = state;
        if let State::Attributed(known) = self.cases[place].state {
            self.supersede(place, known);
        }
    }

    /// Once a probe is traced to its cause, that takes over what was put down to the probe's own
    /// features. What it cannot explain is looked into afresh.
    fn supersede(&mut self, probe: usize, successor: usize) {
        let Some(former) = self.cases[probe].provisional.take() else { return };
        self.known[former].is_void = true;
        for place in 0..self.cases.len() {
            let case = &mut self.cases[place];
            if matches!(case.state, State::Attributed(it) if it == former) {
                let fits = self.known[successor].cause.may_explain(&case.cause)
                    && !case.ruled_out.contains(&successor);
                case.state = if fits { State::Attributed(successor) } else { State::Open };
            }
        }
        self.review_all();
    }

    /// Gives the evidence to work on.
    pub fn begin(&mut self, place: usize) -> Evidence {
        self.settle(place, State::Busy);
        self.cases[place].evidence().clone()
    }

    /// Reopens a case that still fails as `reduced`, perhaps without the trigger of a known cause.
    pub fn reduce(&mut self, place: usize, mut reduced: Evidence, outlived: Option<usize>) {
        if reduced.rests_on_wait() {
            // Brief waits prove nothing, and cannot tell a stall from a loss.
            reduced.breach.certainty = Certainty::Overdue;
        }
        let case = &mut self.cases[place];
        case.cause.trigger = reduced.in_whole().trigger;
        (case.reduced, case.state) = (Some(reduced), State::Open);
        case.ruled_out.extend(outlived);
        self.review(place);
    }

    /// The failure went away without the trigger of the known cause.
    pub fn attribute(&mut self, place: usize, known: usize) {
        if self.known[known].is_void {
            self.cases[place].state = State::Open;
            return self.review(place);
        }
        self.settle(place, State::Attributed(known));
        self.known[known].note_sampled(self.cases[place].cause.clone());
        let alike = self.assignments().filter(|it| it.task == Task::TakeOut(known));
        Vec::from_iter(alike.map(|it| it.case)).into_iter().for_each(|it| self.review(it));
    }

    pub fn note_needs_crash(&mut self, place: usize) {
        (self.cases[place].needs_crash, self.cases[place].state) = (true, State::Open);
        self.review(place);
    }

    pub fn note_load(&mut self, place: usize, need: Need) {
        (self.cases[place].needs_load, self.cases[place].state) = (need, State::Open);
        self.review(place);
    }

    /// The known cause whose trigger touches a failure that does not replay.
    pub fn behind_race(&self, race: &Evidence) -> Option<&Cause> {
        let failure = Cause { race: true, ..race.in_reach() };
        let causes =
            self.known.iter().filter(|it| !it.is_void || it.cause.race).map(|it| &it.cause);
        let suspects = causes.filter(|it| it.may_explain(&failure));
        suspects.max_by_key(|it| (it.has_shown(&failure), it.trigger.len()))
    }

    pub fn shrunk(&mut self, place: usize, mut shrunk: Shrunk) {
        let case = &mut self.cases[place];
        let came_back = shrunk.reproduced.is_some_and(|it| it.times > 0);
        let is_milder = case.proof.is_proven()
            && case.proof.breach.symptom.harm() == Harm::Loss
            && shrunk.evidence.breach.symptom.harm() < Harm::Loss;
        match shrunk.evidence.breach.certainty {
            _ if shrunk.ending == Ending::Enough => {
                return self.reduce(place, shrunk.evidence, None);
            }
            _ if shrunk.ending == Ending::Unproven => {
                return self.learn_unproven(place, shrunk.cause());
            }
            Certainty::Proven if !is_milder => {}
            Certainty::IfRepeated if came_back => {
                shrunk.evidence.breach.certainty = Certainty::Proven;
            }
            _ if !case.proof.is_proven() => {
                case.cause =
                    Cause { race: shrunk.ending != Ending::OutOfTime, ..case.proof.in_reach() };
                return self.settle(place, State::Left(None));
            }
            _ => {
                let is_late = shrunk.ending == Ending::OutOfTime;
                let ending = if is_late { Ending::OutOfTime } else { Ending::Race };
                let trigger = case.proof.in_reach().trigger;
                shrunk = Shrunk { trigger, ..Shrunk::new(case.proof.clone(), None, ending) };
            }
        }
        let unshrunk = case.cause.clone();
        case.cause = match shrunk.ending {
            Ending::Minimal | Ending::Long | Ending::Race => shrunk.cause(),
            Ending::Enough | Ending::Unproven | Ending::OutOfTime => shrunk.evidence.in_reach(),
        };
        let (cause, origin) = (case.cause.clone(), case.origin);
        let is_measured = matches!(shrunk.ending, Ending::Minimal | Ending::Long);
        self.settle(place, State::Shrunk(Box::new(shrunk)));
        if is_measured {
            let own = self.cases[place].provisional;
            let others = (0..self.known.len()).filter(|&it| Some(it) != own);
            let known = self.best_of(others, &cause, Cause::explains);
            known.into_iter().for_each(|it| self.known[it].note_sampled(unshrunk.clone()));
            // With a symptom that is new to it, the next such failure would be shrunk to the end too.
            let known = known.filter(|&it| self.known(it).has_shown_exactly(&cause));
            let known = known.unwrap_or_else(|| self.learn(cause, origin));
            if own.is_some() { self.supersede(place, known) } else { self.review_all() }
        }
    }

    /// The case keeps its own trace as its proof, if that is one. The cause serves to trace others
    /// that are proven, and is no reason to spare them their proofs.
    fn learn_unproven(&mut self, place: usize, cause: Cause) {
        self.known.push(Known::unproven(cause, place));
        self.settle(place, State::Attributed(self.known.len() - 1));
        self.withdraw_if_moot(place);
        self.review_all();
    }

    pub fn confirm(&mut self, place: usize, came_back: bool) {
        let case = &mut self.cases[place];
        if came_back {
            case.proof.confirm();
        }
        if self.inquiry != Inquiry::Confirm {
            (case.was_repeated, case.state) = (true, State::Open);
            return self.review(place);
        }
        self.settle(place, State::Left(came_back.then_some(Reproduction { times: 1, of: 1 })));
    }
}

type Test = fn(&Cause, &Cause) -> bool;

#[cfg(test)]
mod tests;
