//! What is left open.

use crate::ExpectedFailure;
use crate::cause::Cause;
use crate::evidence::features_touching;
use crate::run::{Loaded, Outage, Recording, Shortfall};
use jms_harness::Trouble;
use jms_model::coverage::{Feature, Features, features, holds, particular};
use jms_model::vocabulary::{Call, Outcome};
use jms_model::{Breach, Certainty, Harm, Severity, Step, Symptom, Trace};
use jms_specs::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Why a trace has no verdict. A doubt is never held against the provider.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Doubt {
    /// The rule that is under suspicion, if one is.
    pub rule: Option<Rule>,
    /// These four are what the finding would have, if the suspicion were confirmed.
    pub symptom: Option<String>,
    pub shape: Option<String>,
    pub harm: Option<Harm>,
    pub level: Option<Severity>,
    /// Those that every such trace had. Absent if no defect could explain the doubt.
    #[schemars(with = "Option<Vec<jms_model::coverage::Feature>>")]
    pub features: Option<Features>,
    /// The listed defect that explains it, so that this doubt leaves the verdict alone.
    pub expected: Option<ExpectedFailure>,
    pub reason: String,
    pub occurrences: u64,
    /// Where the first such trace is saved, relative to the report, if it has any steps.
    pub trace: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) evidence: Trace,
}

impl Doubt {
    pub(crate) fn new(reason: String, evidence: Trace) -> Self {
        Self { reason, occurrences: 1, evidence, ..Self::default() }
    }

    pub(crate) fn suspicion(breach: &Breach, evidence: Trace) -> Self {
        let unproven = match breach.certainty {
            Certainty::Overdue => "no wait confirmed it",
            _ => "no second run confirmed it",
        };
        Self {
            rule: Some(breach.basis),
            symptom: Some(breach.symptom.key()),
            shape: Some(breach.symptom.to_string()),
            harm: Some(breach.symptom.harm()),
            level: Some(breach.severity),
            ..Self::new(format!("{}, but {unproven}", breach.symptom), evidence)
        }
    }

    /// No listed defect explains this, since it cut short traces that had nothing to do with it.
    pub(crate) fn about_outage(outage: Outage, trace: impl FnOnce(Vec<Step>) -> Trace) -> Self {
        let reason = match outage.culprit {
            Some(_) => "the provider had an outage, and another when this trace was replayed alone",
            None => "the provider had an outage, whose cause was not found",
        };
        let evidence = outage.culprit.map(trace).unwrap_or_default();
        Self { occurrences: outage.times as u64, ..Self::new(reason.into(), evidence) }
    }

    /// The doubt, if the recording ended in a step with no verdict, or in trouble.
    pub(crate) fn about_ending(
        recording: &Recording,
        trace: impl FnOnce() -> Trace,
    ) -> Option<Self> {
        let steps = &recording.steps;
        if let Some(loaded) = &recording.loaded {
            return Self::about_load(loaded, recording, trace);
        }
        let unanswered = Vec::from_iter(recording.unanswered.clone().map(Step::from));
        let (reason, features) = match (&recording.trouble, &recording.judgement.undecided) {
            (Some(trouble @ Trouble::LaneLost(_)), _) => {
                (trouble.to_string(), Some(features(&[&steps[..], &unanswered].concat())))
            }
            (Some(trouble), _) => (trouble.to_string(), None),
            (None, step) => {
                let step = step.as_ref()?;
                let cause = match steps.last() {
                    Some(last) if last.stalled => {
                        "the provider stopped answering anyone".to_owned()
                    }
                    _ => format!("{step}, which the provider is free to do"),
                };
                (
                    format!("{cause}, so the rest went untested"),
                    Some(features_touching(steps, None)),
                )
            }
        };
        // A call may well wait for a timeout on a connection that the trace itself broke.
        let is_waiting = |it: &Step| {
            matches!(
                (&it.call, &it.outcome),
                (_, Some(Outcome::Hung)) | (Call::Await { .. }, Some(Outcome::Nothing))
            )
        };
        // Any other trace may be what stopped the provider.
        let features = features.filter(|_| steps.last().is_none_or(|it| !it.stalled));
        let is_own_doing = steps.last().is_some_and(is_waiting)
            && features.is_some_and(|it| !it.is_disjoint(Feature::Cut | Feature::Crash));
        let level = (is_own_doing && recording.trouble.is_none()).then_some(Severity::Note);
        // Without the call that met the trouble, a replay would pass.
        let mut evidence = trace();
        evidence.steps.extend(unanswered);
        Some(Self { features, level, ..Self::new(reason, evidence) })
    }

    fn about_load(
        loaded: &Loaded,
        recording: &Recording,
        trace: impl FnOnce() -> Trace,
    ) -> Option<Self> {
        let around =
            || Self::about_ending(&Recording { loaded: None, ..recording.clone() }, Trace::default);
        let own = |shortfall: Shortfall| {
            let mut doubt = Self::new(shortfall.to_string(), Trace::default());
            if shortfall == Shortfall::PerhapsGivenUp {
                let loss = Symptom::NotDelivered;
                (doubt.symptom, doubt.shape) = (Some(loss.key()), Some(loss.to_string()));
                (doubt.harm, doubt.level) = (Some(loss.harm()), Some(Severity::Violation));
            } else if shortfall != Shortfall::Stalled {
                // A call may well wait for a timeout on a connection that the load itself broke.
                doubt.level = loaded.load.failure.map(|_| Severity::Note);
            }
            Self { features: (shortfall != Shortfall::Stalled).then_some(loaded.features), ..doubt }
        };
        let mut doubt = loaded.doubt.map(own).or_else(around)?;
        doubt.features = doubt.features.map(|it| it | loaded.features);
        doubt.evidence = trace();
        doubt.evidence.load = Some(loaded.load.clone());
        Some(doubt)
    }

    /// A doubt with no symptom, such as a connection that broke, goes by a particular trigger alone.
    pub(crate) fn is_explained_by(&self, defect: &Cause) -> bool {
        let Some(trigger) = self.features else { return false };
        match (&self.symptom, self.harm, self.level) {
            (Some(symptom), Some(harm), Some(level)) => {
                let symptoms = [symptom.clone()].into();
                defect.may_explain(&Cause { trigger, symptoms, harm, level, race: true })
            }
            _ => {
                defect.is_known_by_trigger()
                    && !particular(defect.trigger).is_empty()
                    && holds(trigger, defect.trigger)
            }
        }
    }

    /// Providers put names in their messages, and names differ only in their digits.
    pub(super) fn kind(&self) -> (Option<Rule>, Option<Severity>, String) {
        (self.rule, self.level, self.reason.replace(|it: char| it.is_ascii_digit(), ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rstest::rstest]
    #[case::at_once("{ call = 'close', object = 'conn1', outcome = 'hung', took = 60000 }")]
    #[case::on_a_thread(
        "{ call = 'begin', task = 'w1', do = { call = 'close', object = 'conn1' }, outcome = 'ok' },
         { call = 'await', wait = 5000, outcome = 'nothing', took = 5011 }"
    )]
    fn a_call_that_waits_on_a_connection_that_was_cut_is_at_most_a_note(#[case] close: &str) {
        let trace = format!(
            "steps = [
              {{ call = 'connect', connection = 'conn1', fragile = true, outcome = 'ok' }},
              {{ call = 'cut', connection = 'conn1', outcome = 'ok' }},
              {close},
            ]"
        );
        let trace: Trace = trace.parse().unwrap();
        let recording = Recording::of(&trace).unwrap();
        let doubt = Doubt::about_ending(&recording, Trace::default).unwrap();
        assert_eq!(doubt.level, Some(Severity::Note));
    }

    #[rstest::rstest]
    #[case(true, "the provider stopped answering anyone", None)]
    #[case(false, "which the provider is free to do", Some(Severity::Note))]
    fn a_call_that_hangs_is_told_from_a_provider_that_does(
        #[case] stalled: bool,
        #[case] cause: &str,
        #[case] level: Option<Severity>,
    ) {
        let trace = format!(
            "steps = [
              {{ call = 'connect', connection = 'conn1', fragile = true, outcome = 'ok' }},
              {{ call = 'cut', connection = 'conn1', outcome = 'ok' }},
              {{ call = 'close', object = 'conn1', outcome = 'hung', stalled = {stalled} }},
            ]"
        );
        let recording = Recording::of(&trace.parse().unwrap()).unwrap();
        let doubt = Doubt::about_ending(&recording, Trace::default).unwrap();
        assert!(doubt.reason.contains(cause) && doubt.level == level, "{doubt:?}");
    }

    #[rstest::rstest]
    #[case(Shortfall::Hung, Some(Severity::Note))]
    #[case(Shortfall::Stalled, None)]
    fn the_cut_of_a_load_is_no_reason_for_a_provider_to_answer_no_one(
        #[case] shortfall: Shortfall,
        #[case] level: Option<Severity>,
    ) {
        let script = "{ connection = 'conn1', mode = 'auto', destination = 'q1', sends = 9 }";
        let trace = format!("load = {{ failure = 'cut', scripts = [{script}] }}");
        let load = trace.parse::<Trace>().unwrap().load.unwrap();
        let (features, review, calls) = Default::default();
        let loaded = Some(Loaded { load, features, review, calls, doubt: Some(shortfall) });
        let recording = Recording { loaded, ..Recording::default() };
        assert_eq!(Doubt::about_ending(&recording, Trace::default).unwrap().level, level);
    }
}
