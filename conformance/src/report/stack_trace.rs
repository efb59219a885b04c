//! Where in the provider a finding's exception arose.

use jms_model::Step;
use jms_model::vocabulary::{Event, Exception, Outcome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 500;

/// The stack trace of the last exception before or at the failing step.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StackTrace {
    /// The number of the step that gave the exception.
    pub step: usize,
    pub text: String,
}

fn exception_in(outcome: &mut Outcome) -> Option<&mut Exception> {
    match outcome {
        Outcome::Threw(exception) => Some(exception),
        Outcome::Event(event) => match &mut **event {
            Event::Returned { outcome, .. } => exception_in(outcome),
            Event::Completed { failure, .. } => failure.as_mut(),
            _ => None,
        },
        _ => None,
    }
}

impl StackTrace {
    /// Takes all stack traces out of the steps, which are saved for people to read.
    pub(super) fn take(steps: &mut [Step], failing: usize) -> Option<Self> {
        let mut last = None;
        for (number, step) in (1..).zip(steps) {
            if let Some(exception) = step.outcome.as_mut().and_then(exception_in) {
                let stack = exception.stack.take();
                last = if number <= failing { stack.map(|it| (number, it)) } else { last };
            }
        }
        let (step, stack) = last.filter(|(_, it)| !it.trim().is_empty())?;
        let inert = |line: &str| {
            let line = String::from_iter(line.chars().take(LONGEST_LINE));
            line.replace('\t', "    ").replace(char::is_control, " ")
        };
        Some(Self {
            step,
            text: Vec::from_iter(stack.lines().take(MOST_LINES).map(inert)).join("\n"),
        })
    }
}
