//! What each kind of job does, and what the run learns from it.

use super::Progress;
use super::campaign::{Campaign, Shared};
use super::cases::{Need, Origin, State};
use super::policy::{Assignment, Extra, Job, Task};
use super::scripts::Script;
use crate::cause::Cause;
use crate::evidence::{Evidence, is_quick};
use crate::generate::{Wish, draw_load};
use crate::report::{Attribution, Finding, fingerprint};
use crate::run::{BRIEF_SENDING, Crashes, Patience, Recording};
use crate::shrink::{Ending, Shrunk, Trial, fails_again, shrink, take_out, take_out_load};
use crate::{ExpectedFailure, profile};
use jms_harness::Trouble;
use jms_model::coverage::{Feature, Features, holds};
use jms_model::{Certainty, Harm, Severity};
use jms_specs::Version;
use std::cell::RefCell;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

/// In this last stretch of generation, no trace with a long pause is begun.
const LAST_STRETCH: Duration = Duration::from_secs(15);

/// How many more times a listed trace has to pass, or a probe that used to pass has to fail.
pub(super) const RETRIES: usize = 2;

impl Campaign<'_> {
    /// The job is taken up before the shared is let go, so that no other worker takes it too.
    pub(super) fn carry_out(&self, job: &Job, mut shared: MutexGuard<Shared>) {
        let evidence = if let Job::LookInto(assignment) = job {
            Some(shared.cases.begin(assignment.case))
        } else {
            None
        };
        drop(shared);
        match (job, evidence) {
            (Job::LookInto(assignment), Some(evidence)) => self.look_into(assignment, &evidence),
            (&Job::Script { place, round }, _) => self.follow(place, round),
            (&Job::Generate { index, fraction, extra }, _) => self.generate(index, fraction, extra),
            (&Job::Load { index, fraction, number, crashes }, _) => {
                self.generate_load(index, fraction, number, crashes as usize);
            }
            _ => {
                let behaviours = profile::measure(self.testbed, &self.options.scope);
                self.shared().behaviours = behaviours;
            }
        }
    }

    fn follow(&self, place: usize, round: usize) {
        let (script, cutoff, mut skipped) =
            (self.work.scripts[place], || self.cutoff(), Vec::new());
        let is_first = !matches!(script, Script::Again(_));
        // The first round has sat through the proofs of what is known.
        let is_worth_a_wait =
            |it: Evidence| is_first || !self.shared().cases.has_suspect(&it.in_reach());
        let recording =
            self.testbed.record_in_round(Patience::Normal, script.crashes(), round, |run| {
                let mut run = run.consulting(&is_worth_a_wait).until(&cutoff);
                skipped = run.follow(script.trace());
                run
            });
        if let Some(plans) = self.work.plans.as_ref().filter(|_| is_first) {
            plans.guide.credit(&recording, 0);
        }
        let (digest, mut failures) = (fingerprint(script.trace()), Evidence::all_in(&recording));
        self.look_for_regression(script, &digest, &mut failures);
        self.take_listed_races(script, &digest, &recording, &mut failures);
        let probed =
            matches!(script, Script::Probe(_)).then(|| self.take_probed(script, &mut failures));
        let is_mended = matches!(script, Script::Listed(_, entry)
            if skipped.is_empty() && self.is_mended(entry, &recording));
        let mut shared = self.shared();
        let Shared { tally, cases, has_failed, .. } = &mut *shared;
        tally.note_trial(digest, &recording, !skipped.is_empty());
        tally.probes += u64::from(!matches!(script, Script::File(_)));
        match script {
            Script::Litmus(_) | Script::Again(_) => {}
            Script::File(file) => {
                tally.count_trace(&recording);
                let trace = self.testbed.trace(recording.steps.clone());
                tally.doubt_all(file.doubts_about(
                    &recording,
                    skipped.first(),
                    &trace,
                    self.options,
                ));
            }
            Script::Probe(_) => {
                for evidence in probed.into_iter().flatten() {
                    let origin =
                        Origin { is_probe: true, ..self.origin(&evidence, Some(&recording)) };
                    *has_failed |= origin.counts
                        && origin.selected
                        && !self.may_be_listed(&evidence.in_whole());
                    cases.note_probe(evidence, origin);
                }
            }
            Script::Listed(listed, entry) => {
                if let Some(found) = failures.iter().rposition(|(it, _)| entry.is_shown_by(it)) {
                    let shrunk = as_listed(entry, failures.remove(found).0);
                    let origin = self.origin(&shrunk.evidence, Some(&recording));
                    cases.note_listed(shrunk, origin);
                } else if is_mended {
                    cases.note_mended(listed);
                    tally.mended.push(entry.id());
                }
            }
        }
        drop(shared);
        self.learn(&recording, failures, matches!(script, Script::File(_)).then_some(place));
    }

    /// A defect that depends on timing gets more tries, unless each would hold up the whole broker.
    fn is_mended(&self, entry: &ExpectedFailure, first: &Recording) -> bool {
        let passes = |recording: &Recording| {
            !recording.ended_early
                && Evidence::all_in(recording).iter().all(|(it, _)| !entry.is_shown_by(it))
        };
        let retry = |_| {
            self.testbed.record(Patience::Normal, |mut run| {
                run.follow(&entry.evidence);
                run
            })
        };
        let retries = if is_quick(&entry.evidence) { RETRIES } else { 0 };
        passes(first) && (0..retries).map(retry).all(|it| passes(&it))
    }

    /// Takes out the failures of the probe's last call that are proven, or come again.
    fn take_probed(&self, probe: Script, failures: &mut Vec<(Evidence, u64)>) -> Vec<Evidence> {
        let is_probed = |(it, _): &mut (Evidence, u64)| {
            let may_repeat = it.breach.certainty == Certainty::IfRepeated && !it.has_crash();
            it.asked().count() == probe.trace().steps.len()
                && (it.is_proven()
                    || (may_repeat && fails_again(self.testbed, it, &|| self.cutoff())))
        };
        let mut probed: Vec<_> = failures.extract_if(.., is_probed).map(|(it, _)| it).collect();
        for evidence in &mut probed {
            evidence.confirm();
            let cause = evidence.in_whole();
            if evidence.breach.severity == Severity::Violation && !self.may_be_listed(&cause) {
                let finding = self.finding(evidence.clone(), &cause, Attribution::Probe);
                let is_selected = !finding.rules().is_disjoint(self.options.only);
                is_selected.then(|| (self.progress)(Progress::Found(&finding)));
            }
        }
        probed
    }

    /// Says whether the suspicion is new. Shrinking gets a head start on a grave one, since the
    /// trace's proof and that of the shrunk one would not both fit into a default run.
    fn suspect(&self, suspicion: Evidence, head_starts: &RefCell<Vec<usize>>) -> bool {
        let cause = suspicion.in_reach();
        let origin = self.origin(&suspicion, None);
        let cases = &mut self.shared().cases;
        let is_new = !cases.has_suspect(&cause);
        if is_new && origin.counts && origin.selected && cause.harm >= Harm::Stall {
            let (place, is_fresh) = cases.note(suspicion, cause, origin, 1);
            head_starts.borrow_mut().extend(is_fresh.then_some(place));
        }
        is_new
    }

    pub(super) fn may_be_listed(&self, failure: &Cause) -> bool {
        self.options.expected.iter().any(|it| it.cause().may_explain(failure))
    }

    fn generate(&self, index: u64, fraction: f64, extra: Extra) {
        let Some(plans) = &self.work.plans else { return };
        let mut shared = self.shared();
        let scenario =
            self.work.scenarios.get(shared.scenarios_begun).filter(|_| extra == Extra::Nothing);
        shared.scenarios_begun += usize::from(scenario.is_some());
        let (known, end) =
            (shared.cases.triggers_to_avoid(Harm::Api), shared.policy.end_of_generation());
        let wanted = self.options.only - shared.tally.limits.untestable();
        drop(shared);

        let hurried = end.saturating_sub(self.began.elapsed()) < LAST_STRETCH;
        let plan = scenario.is_none().then(|| plans.draw(index, extra, hurried, &known, wanted));
        let crashes = Crashes::kills(plan.as_ref().map_or(0, |plan| plan.crashes)).dispensable();
        let cutoff = || self.cutoff();
        let head_starts = RefCell::default();
        let is_worth_a_wait = |suspicion| self.suspect(suspicion, &head_starts);
        let mut before_drain = 0;
        let recording = self.testbed.record_with_crashes(Patience::Normal, crashes, |run| {
            let mut run = run.consulting(&is_worth_a_wait).until(&cutoff);
            for step in scenario.iter().flat_map(|it| &it.steps) {
                run.perform(step.call.clone());
            }
            if let Some(plan) = plan {
                plan.carry_out(&mut run, &known, || self.began.elapsed() > end);
            }
            before_drain = run.steps_made();
            run.drain();
            run
        });
        let failures = Evidence::all_in(&recording);
        for case in head_starts.take() {
            self.shared().cases.end_head_start(case, failures.iter().map(|it| &it.0));
        }
        plans.guide.credit(&recording, before_drain);
        if self.budget.ends_at_plateau && plans.guide.has_stopped_growing() {
            self.shared().policy.note_plateau();
        }
        self.learn_from_generated(&recording, failures, fraction);
    }

    fn generate_load(&self, index: u64, fraction: f64, number: u64, round: usize) {
        let Some(plans) = &self.work.plans else { return };
        // A run has few loads, and one goes on through a lesser defect.
        let known = self.shared().cases.triggers_to_avoid(Harm::Stall);
        let provider = self.testbed.provider;
        let mut left_out = plans.left_out | self.shared().tally.limits.lacking();
        left_out.extend(self.options.assumptions.forbidden.iter().copied());
        left_out.extend((!provider.can_cut()).then_some(Feature::Cut));
        left_out.extend((self.testbed.identity.jms < Version::V2_0).then_some(Feature::Shared));
        let redelivery_limit = self.options.assumptions.redelivery_limit;
        let wish = Wish { number, crashes: round > 0, left_out, redelivery_limit, known: &known };
        let Some(load) = draw_load(plans.seed, index, &wish) else { return };
        let (crashes, cutoff) = (Crashes::among(&load.failing_call()), || self.cutoff());
        let recording = self.testbed.record_in_round(Patience::Normal, crashes, round, |run| {
            let mut run = run.until(&cutoff);
            _ = run.bear(&load, BRIEF_SENDING);
            run
        });
        self.learn_from_generated(&recording, Evidence::all_in(&recording), fraction);
    }

    fn learn_from_generated(
        &self,
        recording: &Recording,
        failures: Vec<(Evidence, u64)>,
        fraction: f64,
    ) {
        let traces = self.shared().tally.count_trace(recording);
        self.learn(recording, failures, None);
        (self.progress)(Progress::Ran { traces, fraction });
    }

    /// When a run drops its stragglers. It waits for them while they could change its verdict.
    pub(super) fn cutoff(&self) -> Option<Instant> {
        let shared = self.shared();
        let end = shared.policy.end_of_generation().checked_add(self.options.shrink_time)?;
        let is_timed = self.budget.limits.time() < Duration::MAX;
        self.began.checked_add(end).filter(|_| shared.has_failed && is_timed)
    }

    /// Without a `recording`, its trace is still under way.
    pub(super) fn origin(&self, evidence: &Evidence, recording: Option<&Recording>) -> Origin {
        let ends_in_it =
            |it: &Recording| it.ended_early && evidence.breach.step == it.judgement.steps;
        Origin {
            file: None,
            is_probe: false,
            is_head_start: recording.is_none(),
            counts: self.options.strict || evidence.breach.severity == Severity::Violation,
            selected: !evidence.breach.rules().is_disjoint(self.options.only),
            ends_trace: recording.is_none_or(ends_in_it),
        }
    }

    fn learn(&self, recording: &Recording, failures: Vec<(Evidence, u64)>, file: Option<usize>) {
        for (evidence, times) in failures {
            let cause = evidence.in_reach();
            let origin = Origin { file, ..self.origin(&evidence, Some(recording)) };
            let mut shared = self.shared();
            shared.tally.note_broken(&evidence.breach, origin.counts);
            let is_news = origin.counts
                && origin.selected
                && evidence.is_proven()
                && !shared.cases.has_suspect(&cause)
                && !self.may_be_listed(&cause);
            let news = is_news.then(|| self.finding(evidence.clone(), &cause, Attribution::Open));
            shared.has_failed |= is_news;
            let (_, is_new) = shared.cases.note(evidence, cause, origin, times);
            drop(shared);
            news.iter().filter(|_| is_new).for_each(|it| (self.progress)(Progress::Found(it)));
        }
        let Shared { tally, aborted, .. } = &mut *self.shared();
        tally.count(recording);
        tally.crashes = self.testbed.rendezvous.crashes();
        if file.is_none() && !*aborted {
            tally.doubt_about(recording, self.testbed, &self.options.assumptions);
        }
        *aborted |=
            recording.trouble.as_ref().is_some_and(|it| !matches!(it, Trouble::LaneLost(_)));
    }

    fn look_into(&self, assignment: &Assignment, evidence: &Evidence) {
        let time_left = || {
            let shared = self.shared();
            let left = shared.policy.time_left(assignment, self.began.elapsed());
            let is_moot = shared.cases.all()[assignment.case].is_moot;
            if is_moot || self.is_stopped(&shared) { Duration::ZERO } else { left }
        };
        match assignment.task {
            Task::Repeat => {
                let came_back = fails_again(self.testbed, evidence, &|| self.cutoff());
                self.shared().cases.confirm(assignment.case, came_back);
            }
            Task::TakeOut(known) => {
                let suspect = self.shared().cases.known(known).clone();
                let trial = take_out(self.testbed, evidence, &suspect, &time_left);
                let cases = &mut self.shared().cases;
                match trial {
                    Trial::WentAway => cases.attribute(assignment.case, known),
                    Trial::Stayed(reduced) => cases.reduce(assignment.case, *reduced, Some(known)),
                    Trial::Undecided => cases.settle(assignment.case, State::Left(None)),
                }
            }
            Task::TakeOutCrash => {
                let suspect = Cause::of(&evidence.breach, Feature::Crash.into());
                let trial = take_out(self.testbed, evidence, &suspect, &time_left);
                let cases = &mut self.shared().cases;
                match trial {
                    Trial::Stayed(reduced) => cases.reduce(assignment.case, *reduced, None),
                    Trial::WentAway | Trial::Undecided => cases.note_needs_crash(assignment.case),
                }
            }
            Task::TakeOutLoad => {
                let trial = take_out_load(self.testbed, evidence, &time_left);
                let cases = &mut self.shared().cases;
                match trial {
                    Trial::Stayed(reduced) => cases.reduce(assignment.case, *reduced, None),
                    Trial::WentAway => cases.note_load(assignment.case, Need::Shown),
                    Trial::Undecided => cases.note_load(assignment.case, Need::Undecided),
                }
            }
            Task::Shrink => {
                let cause = self.shared().cases.all()[assignment.case].cause.clone();
                let is_enough = |best: &Evidence| {
                    let reduced = Cause { trigger: best.in_whole().trigger, ..cause.clone() };
                    self.shared().cases.is_explained(assignment.case, &reduced)
                };
                let outlived = self.shared().cases.outlived(assignment.case);
                let mut shrunk = shrink(self.testbed, evidence, &outlived, &time_left, &is_enough);
                // Among the many replays of a shrinking, an accident is bound to come again.
                let is_accident = !evidence.is_proven()
                    && shrunk.evidence.may_be_accident()
                    && shrunk.ending != Ending::Enough
                    && !fails_again(self.testbed, &shrunk.evidence, &|| self.cutoff());
                shrunk.reproduced.take_if(|_| is_accident);
                let attribution = match shrunk.ending {
                    _ if is_accident => None,
                    Ending::Minimal => Some(Attribution::Minimal),
                    Ending::Long if shrunk.evidence.load.is_some() => Some(Attribution::Reduced),
                    _ => None,
                };
                let news = attribution
                    .map(|it| self.finding(shrunk.evidence.clone(), &shrunk.cause(), it));
                let (variants, trigger) = (std::mem::take(&mut shrunk.variants), shrunk.trigger);
                self.shared().cases.shrunk(assignment.case, shrunk);
                variants.into_iter().for_each(|it| self.note_variant(assignment.case, trigger, it));
                news.iter().for_each(|it| (self.progress)(Progress::Shrunk(it)));
            }
        }
        let mut shared = self.shared();
        if shared.cases.all()[assignment.case].origin.is_head_start {
            shared.cases.review_all();
        }
        let left = shared.policy.last_trace_begun().map(|_| shared.cases.assignments().count());
        drop(shared);
        left.into_iter().for_each(|left| (self.progress)(Progress::Shrinking { left }));
    }

    /// A variant that lacks the trigger is a failure like any other, if it is proven and was asked for.
    fn note_variant(&self, of: usize, trigger: Features, variant: Evidence) {
        let (cause, Shared { cases, tally, .. }) = (variant.in_whole(), &mut *self.shared());
        let origin = Origin { is_probe: false, is_head_start: false, ..cases.all()[of].origin };
        let is_hasty = variant.rests_on_wait() && !self.testbed.time_for_proof().is_zero();
        let is_wanted = origin.file.is_none() && self.options.scope.admits(cause.trigger);
        if !variant.is_proven() || is_hasty || !is_wanted {
            return;
        }
        tally.note_broken(&variant.breach, origin.counts);
        if !holds(cause.trigger, trigger) {
            cases.note(variant, cause, origin, 1);
        }
    }

    pub(super) fn finding(&self, evidence: Evidence, cause: &Cause, by: Attribution) -> Finding {
        Finding::new(evidence, cause, by, |steps| self.testbed.trace(steps))
    }
}

/// A listed trace has failed before, so one more failure is a repeat.
pub(super) fn as_listed(entry: &ExpectedFailure, mut evidence: Evidence) -> Shrunk {
    evidence.breach.certainty = Certainty::Proven;
    let ending = match entry {
        ExpectedFailure { race: true, .. } => Ending::Race,
        ExpectedFailure { minimal: true, .. } => Ending::Minimal,
        _ => Ending::Long,
    };
    let reproduced = Some(jms_model::Reproduction { times: 1, of: 1 });
    Shrunk { trigger: entry.trigger, ..Shrunk::new(evidence, reproduced, ending) }
}
