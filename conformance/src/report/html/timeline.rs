//! A trace judged step by step, with what each step changed in the model.

use super::diagram::{Column, Diagram, Drawing};
use crate::Finding;
use crate::report::terminal::lapse;
use jms_model::vocabulary::{Event, Headers, Outcome};
use jms_model::{
    Breach, Certainty, Change, Context, Judge, Malformed, Reason, Severity, Snapshot, Step, Trace,
};
use jms_specs::{Rule, Rules};
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Serialize)]
pub(super) struct Timeline {
    columns: Vec<Column>,
    steps: Vec<Frame>,
    failures: Vec<Failure>,
    /// How many steps were judged.
    judged: usize,
    /// Why the others were not, or why the last has no verdict.
    unjudged: Option<String>,
    #[serde(skip)]
    pub malformed: Option<(usize, Malformed)>,
}

#[derive(Serialize)]
struct Frame {
    call: String,
    outcome: Option<String>,
    /// Apart from the outcome, because they are long and seldom the point.
    #[serde(skip_serializing_if = "Option::is_none")]
    headers: Option<String>,
    #[serde(flatten)]
    drawing: Drawing,
    changes: Vec<Change>,
}

/// A finding, or a breach that the judge met on the way.
#[derive(Serialize)]
struct Failure {
    step: usize,
    rule: Rule,
    also: Vec<Rule>,
    #[serde(skip)]
    basis: Rule,
    level: Severity,
    proven: bool,
    shape: String,
    allowed: String,
    because: Vec<Reason>,
    assumptions: Vec<String>,
}

impl From<Breach> for Failure {
    fn from(breach: Breach) -> Self {
        Self {
            step: breach.step,
            rule: breach.rule,
            also: breach.also.iter().collect(),
            basis: breach.basis,
            level: breach.severity,
            proven: breach.certainty == Certainty::Proven,
            shape: breach.symptom.to_string(),
            allowed: breach.allowed.to_string(),
            because: breach.because,
            assumptions: breach.assumptions.iter().map(|it| it.to_string()).collect(),
        }
    }
}

fn headers_of(outcome: &Outcome) -> Option<&Headers> {
    match outcome {
        Outcome::Sent(headers) => Some(headers),
        Outcome::Received(delivery) => delivery.headers.as_deref(),
        Outcome::Event(event) => match &**event {
            Event::Entered { delivery, .. } => delivery.headers.as_deref(),
            Event::Returned { outcome, .. } => headers_of(outcome),
            Event::Completed { headers, .. } => headers.as_deref(),
            _ => None,
        },
        _ => None,
    }
}

impl Frame {
    fn new(step: &Step, drawing: Drawing, changes: Vec<Change>) -> Self {
        let headers = step.outcome.as_ref().and_then(headers_of).map(ToString::to_string);
        let outcome = step.outcome.as_ref().map(|outcome| {
            let whole = outcome.to_string();
            let bare = whole.trim_end_matches(headers.as_deref().unwrap_or_default());
            bare.trim_end().to_owned() + &lapse(step)
        });
        Self { call: step.call.to_string(), outcome, headers, drawing, changes }
    }
}

impl Timeline {
    pub fn new(trace: &Trace) -> Self {
        let context = Context::new(trace.jms, trace.assumptions.clone());
        let (mut judge, mut diagram) = (Judge::new(&context), Diagram::default());
        let (mut shown, mut steps, mut malformed) = (Snapshot::default(), Vec::new(), None);
        for (index, step) in trace.steps.iter().enumerate() {
            let (mut drawing, mut changes) = (diagram.draw(step), Vec::new());
            if malformed.is_none() && !judge.has_ended() {
                malformed = judge.step(step).err().map(|problem| (index, problem));
                drawing.hand_over(&judge.state().handovers_since(&shown));
                let snapshot = judge.state().snapshot();
                changes = snapshot.changes_since(&shown);
                shown = snapshot;
            } else if judge.loss().is_some() {
                // What seemed lost may turn out to be late.
                _ = judge.step(step);
            }
            steps.push(Frame::new(step, drawing, changes));
        }
        // Only the trace as a whole says whether a suspicious exception came again.
        let repeated = trace.reproduced.and_then(|_| Judge::trace(trace).ok());
        let judgement = repeated.unwrap_or_else(|| judge.finish());
        let unjudged = match (&malformed, judgement.undecided) {
            (Some((index, problem)), _) => Some(format!("step {}: {problem}", index + 1)),
            (_, Some(step)) => Some(format!("{step}, which the provider is free to do")),
            _ if judgement.steps < steps.len() => {
                Some(format!("the provider's state is not known after step {}", judgement.steps))
            }
            _ => None,
        };
        let failures = judgement.breaches.into_iter().map(Failure::from).collect();
        let (columns, judged) = (diagram.columns(), judgement.steps);
        Self { columns, steps, failures, judged, unjudged, malformed }
    }

    /// The finding's own account of its last step takes the place of the judge's: shrinking
    /// has shown which circumstances to blame.
    pub fn of_finding(finding: &Finding) -> Self {
        let mut timeline = Self::new(&finding.evidence);
        timeline.failures.retain(|it| it.step < finding.steps && it.proven);
        let failure = Failure {
            step: finding.steps,
            rule: finding.rule,
            also: finding.also.clone(),
            basis: finding.basis,
            level: finding.level,
            proven: true,
            shape: finding.shape.clone(),
            allowed: finding.allowed.clone(),
            because: finding.because.clone(),
            assumptions: finding.assumptions.clone(),
        };
        timeline.failures.push(failure);
        timeline
    }

    /// The place of the failure that the trace was saved for. That ends it, whatever else went wrong
    /// on the way, but for the step in which a late message came. Otherwise it is the first of the
    /// worst. `named` is the rule that the trace was saved under.
    pub fn open_on(&mut self, named: Option<Rule>) -> Option<usize> {
        let judged = self.judged;
        let is_named = |it: &Failure| named.is_some_and(|rule| [it.rule, it.basis].contains(&rule));
        let (place, failure) = self.failures.iter_mut().enumerate().max_by_key(|(place, it)| {
            let ends = it.step == judged || (it.rule == Rule::API_002 && it.step + 1 == judged);
            (ends, is_named(it), it.step == judged, it.proven, it.level, Reverse(*place))
        })?;
        // A report blames no more than the basis of a failure that it has not shrunk.
        if named == Some(failure.basis) && failure.rule != failure.basis {
            failure.also.retain(|&it| it != failure.basis);
            failure.also.insert(0, std::mem::replace(&mut failure.rule, failure.basis));
        }
        Some(place)
    }

    pub fn broken_rules(&self) -> Rules {
        self.failures.iter().flat_map(|it| it.also.iter().copied().chain([it.rule])).collect()
    }
}
