//! Turns the cases of a finished run into its report.

use super::campaign::{Campaign, Shared};
use super::cases::{Case, Cases, Inquiry, State};
use super::scripts::Script;
use crate::cause::Cause;
use crate::evidence::Evidence;
use crate::report::{Attribution, Doubt, Finding, Limit, Report};
use crate::shrink::Ending;

impl Campaign<'_> {
    pub(super) fn conclude(&self) -> Report {
        let Shared { tally, cases, behaviours, policy, .. } = &mut *self.shared();
        let mut tally = std::mem::take(tally);
        for case in cases.all() {
            let file = case.origin.file.and_then(|place| match self.work.scripts[place] {
                Script::File(file) => Some(file.path().to_owned()),
                _ => None,
            });
            match self.outcome(cases, case) {
                Ok(finding) => tally.find(Finding { trace: file.unwrap_or_default(), ..*finding }),
                Err(doubt) if case.origin.selected && !case.origin.is_head_start => {
                    tally.doubt(Doubt { trace: file, ..*doubt })
                }
                Err(_) => {}
            }
        }
        tally.seed = self.work.plans.as_ref().map(|plans| plans.seed);
        tally.incidents = self.testbed.provider.incidents();
        if let Some(reason) = self.testbed.provider.pool_setback() {
            tally.limits.declare(Limit { name: "pool".into(), feature: None, reason });
        }
        let mut report = tally.report(&self.testbed.identity, self.options);
        report.behaviours = std::mem::take(behaviours);
        if let Some((reach, corpus)) = self.work.plans.as_ref().map(|it| it.guide.conclude()) {
            (report.reach, report.corpus) = (Some(reach), corpus);
        }
        let elapsed = self.began.elapsed();
        report.seconds = elapsed.as_secs_f64();
        let generation = policy.last_trace_begun().filter(|_| report.seed.is_some());
        report.shrink_seconds = generation.map_or(0.0, |then| (elapsed - then).as_secs_f64());
        report
    }

    fn outcome(&self, cases: &Cases, case: &Case) -> Result<Box<Finding>, Box<Doubt>> {
        let (mut evidence, mut cause, mut reproduced) = (&case.proof, case.cause.clone(), None);
        let attribution = match &case.state {
            State::Shrunk(shrunk) => {
                (evidence, reproduced) = (&shrunk.evidence, shrunk.reproduced);
                if let Some(known) = cases.behind_race(evidence).filter(|_| cause.race) {
                    cause.trigger = known.trigger;
                }
                match shrunk.ending {
                    Ending::Minimal => Attribution::Minimal,
                    Ending::Long => Attribution::Reduced,
                    Ending::Race => Attribution::Race,
                    Ending::Unproven => Attribution::Experiment,
                    Ending::Enough | Ending::OutOfTime => Attribution::Open,
                }
            }
            &State::Attributed(known) => {
                cause = Cause { trigger: cases.known(known).trigger, ..cause };
                Attribution::Experiment
            }
            &State::Left(again) => {
                reproduced = again;
                Attribution::Open
            }
            State::Open | State::Busy => Attribution::Open,
        };
        let is_untried = attribution == Attribution::Open && case.origin.is_probe;
        let attribution = if is_untried { Attribution::Probe } else { attribution };
        if !evidence.is_proven() {
            let unconfirmed = Evidence { sequel: Vec::new(), ..evidence.clone() };
            let trace = unconfirmed.into_trace(|steps| self.testbed.trace(steps));
            let mut doubt = Doubt::suspicion(&evidence.breach, trace);
            // One that outlived a known trigger is not that defect's, unless it proved a race.
            let is_known = attribution == Attribution::Experiment
                || case.ruled_out.is_empty()
                || case.cause.race;
            doubt.features = is_known.then_some(cause.trigger);
            return Err(Box::new(Doubt { occurrences: case.occurrences, ..doubt }));
        }
        let mut finding = self.finding(evidence.clone(), &cause, attribution);
        let reproduced = evidence.with_its_confirmation(reproduced);
        (finding.reproduced, finding.evidence.reproduced) = (reproduced, reproduced);
        // Until a generated trace is shrunk, its circumstances may be innocent.
        if case.origin.file.is_none() && attribution > Attribution::Probe {
            let (rules, (rule, symptom)) = (finding.rules(), evidence.breach.as_seen());
            (finding.basis, finding.shape) = (rule, symptom.to_string());
            (finding.rule, finding.also) = (rule, (rules - rule).iter().collect());
        }
        finding.occurrences = case.occurrences;
        finding.shrunk_from =
            (self.work.inquiry != Inquiry::Confirm).then_some(case.proof.steps.len());
        finding.selected = case.origin.selected || !finding.rules().is_disjoint(self.options.only);
        Ok(Box::new(finding))
    }
}
