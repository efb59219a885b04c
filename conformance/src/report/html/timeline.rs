//! A trace judged step by step, with what each step changed in the model.

use super::diagram::{Column, Diagram, Drawing};
use crate::Finding;
use jms_model::vocabulary::{Event, Headers, Outcome};
use jms_model::{
    Breach, Certainty, Change, Context, Judge, Malformed, Reason, Severity, Snapshot, Step, Trace,
};
use jms_specs::{Rule, Rules};
use serde::Serialize;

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
            Event::Notified { .. } => None,
        },
        _ => None,
    }
}

impl Frame {
    fn new(step: &Step, drawing: Drawing, changes: Vec<Change>) -> Self {
        let headers = step.outcome.as_ref().and_then(headers_of).map(ToString::to_string);
        let outcome = step.outcome.as_ref().map(|outcome| {
            let whole = outcome.to_string();
            match (outcome, step.took, &headers) {
                (Outcome::Nothing, Some(took), _) => format!("{whole} after {took} ms"),
                (.., Some(headers)) => whole.trim_end_matches(headers).trim_end().to_owned(),
                _ => whole,
            }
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

    pub fn broken_rules(&self) -> Rules {
        self.failures.iter().flat_map(|it| it.also.iter().copied().chain([it.rule])).collect()
    }
}
