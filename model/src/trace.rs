//! Traces: calls with their outcomes, and the TOML that holds them.

use crate::Assumptions;
use crate::vocabulary::{Call, Outcome, is_default};
use jms_specs::Version;
use serde::{Deserialize, Serialize};
use std::fmt;
use toml::Spanned;
use toml_edit::visit_mut::VisitMut;
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// The newest trace format, and the one that is written.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    #[serde(flatten)]
    pub call: Call,
    /// Absent in a trace that is yet to be run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Outcome>,
    /// When the call began, in milliseconds since 1970. By default, when the last one ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<u64>,
    /// How many milliseconds it took. By default, its whole wait if nothing came, and otherwise 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub took: Option<u64>,
    /// The provider left other calls unanswered meanwhile, so a silence here proves nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stalled: bool,
}

impl Step {
    pub fn new(call: Call, outcome: Outcome) -> Self {
        Self { outcome: Some(outcome), ..call.into() }
    }
}

impl From<Call> for Step {
    fn from(call: Call) -> Self {
        Self { call, outcome: None, at: None, took: None, stalled: false }
    }
}

/// Steps, with all that is needed to judge them again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// Who gave these outcomes, for people.
    pub provider: Option<String>,
    pub jms: Version,
    /// Whether a replay ends by draining every destination. A shrunk trace spells its reads out.
    pub drain: bool,
    pub reproduced: Option<Reproduction>,
    pub steps: Vec<Step>,
    pub assumptions: Assumptions,
    /// The line of each step, if the trace was read from a file.
    pub lines: Vec<usize>,
}

/// How often the trace's finding came back when its steps were run again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reproduction {
    pub times: u32,
    pub of: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    provider: Option<String>,
    #[serde(default)]
    jms: Version,
    drain: Option<bool>,
    reproduced: Option<Reproduction>,
    steps: Vec<Spanned<toml::Table>>,
    #[serde(default)]
    assumptions: Assumptions,
}

#[derive(Deserialize)]
struct Format {
    format: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("this trace has format {0}, and this jmscheck reads up to format {FORMAT}")]
    NewerFormat(u32),
    #[error("this trace has no steps")]
    Empty,
}

impl Trace {
    pub fn new(jms: Version, assumptions: Assumptions, steps: Vec<Step>) -> Self {
        let lines = Vec::new();
        Self { provider: None, jms, drain: true, reproduced: None, steps, assumptions, lines }
    }
}

impl std::str::FromStr for Trace {
    type Err = TraceError;

    fn from_str(text: &str) -> Result<Self, TraceError> {
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| line_ends.partition_point(|&end| end < offset) + 1;
        let syntax = |line, error: toml::de::Error| TraceError::Syntax {
            line,
            message: error.message().escape_debug().to_string().replace("\\\"", "\""),
        };
        let located = |error: toml::de::Error| {
            syntax(line_at(error.span().map_or(0, |span| span.start)), error)
        };

        // The format comes first: a newer file's other keys would only give a confusing error.
        let Format { format } = toml::from_str(text).map_err(located)?;
        if let Some(newer) = format.filter(|&format| format > FORMAT) {
            return Err(TraceError::NewerFormat(newer));
        }
        let file: File = toml::from_str(text).map_err(located)?;
        let (mut steps, mut lines) = (Vec::new(), Vec::new());
        for step in file.steps {
            let line = line_at(step.span().start);
            steps.push(step.into_inner().try_into().map_err(|error| syntax(line, error))?);
            lines.push(line);
        }
        if steps.is_empty() {
            return Err(TraceError::Empty);
        }
        let File { provider, jms, reproduced, assumptions, .. } = file;
        let drain = file.drain.unwrap_or(true);
        Ok(Self { provider, jms, drain, reproduced, steps, assumptions, lines })
    }
}

/// The TOML of the trace, with one step a line.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format = {FORMAT}")?;
        if let Some(provider) = &self.provider {
            writeln!(f, "provider = {}", inline(provider)?)?;
        }
        writeln!(f, "jms = {}", inline(&self.jms)?)?;
        if !self.drain {
            writeln!(f, "drain = false")?;
        }
        if let Some(reproduced) = &self.reproduced {
            writeln!(f, "reproduced = {}", inline(reproduced)?)?;
        }
        writeln!(f, "steps = [")?;
        for step in &self.steps {
            writeln!(f, "  {},", inline(step)?)?;
        }
        let assumptions = toml::to_string(&self.assumptions).map_err(|_| fmt::Error)?;
        write!(f, "]\n\n[assumptions]\n{assumptions}")
    }
}

fn inline(value: &impl Serialize) -> Result<toml_edit::Value, fmt::Error> {
    let serializer = toml_edit::ser::ValueSerializer::new();
    let mut value = value.serialize(serializer).map_err(|_| fmt::Error)?;
    OneLine.visit_value_mut(&mut value);
    Ok(value)
}

/// Escapes line breaks, for which the serialiser would choose a multi-line string.
struct OneLine;

impl VisitMut for OneLine {
    fn visit_string_mut(&mut self, node: &mut toml_edit::Formatted<String>) {
        let quoted = TomlStringBuilder::new(node.value()).as_basic().to_toml_value();
        if let Ok(toml_edit::Value::String(string)) = quoted.parse() {
            *node = string;
        }
    }
}
