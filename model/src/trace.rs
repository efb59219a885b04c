//! Traces: calls with their outcomes, and the TOML that holds them.

use crate::load::{BadLoad, Load};
use crate::vocabulary::{Call, Outcome, is_default};
use crate::{Assumptions, TomlError, TomlText};
use jms_specs::Version;
use serde::{Deserialize, Serialize};
use std::fmt;
use toml::Spanned;
use toml_edit::visit_mut::VisitMut;
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// The newest trace format, and the one that is written.
const FORMAT: u32 = 1;

const MOST_STEPS: usize = 100_000;

/// A few characters can spell a huge value, so the size of a file does not bound its values.
const MOST_REPEATED_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(deny_unknown_fields)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// Who gave these outcomes, for people.
    pub provider: Option<String>,
    pub jms: Version,
    /// Whether a replay ends by draining every destination. A shrunk trace spells its reads out.
    pub drain: bool,
    pub reproduced: Option<Reproduction>,
    pub steps: Vec<Step>,
    /// If there is one, a replay runs it, and the steps are what it once came to.
    pub load: Option<Load>,
    pub assumptions: Assumptions,
    /// The line of each step, if the trace was read from a file.
    pub lines: Vec<usize>,
}

/// How often the trace's finding came back when its steps were run again.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Reproduction {
    pub times: u32,
    pub of: u32,
}

/// Calls on a JMS provider, with their outcomes if they have been made.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Trace")]
struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    provider: Option<String>,
    #[serde(default)]
    jms: Version,
    drain: Option<bool>,
    reproduced: Option<Reproduction>,
    #[serde(default)]
    #[schemars(with = "Vec<Step>")]
    steps: Vec<Spanned<toml::Table>>,
    load: Option<Load>,
    #[serde(default)]
    assumptions: Assumptions,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    #[error(transparent)]
    Toml(#[from] TomlError),
    #[error("this trace has more than {MOST_STEPS} steps")]
    TooLong,
    #[error("line {0}: the repeated values of a trace may come to 1 GiB at most")]
    TooLarge(usize),
    #[error("this trace has no steps")]
    Empty,
    #[error("[load]: {0}")]
    Load(#[from] BadLoad),
}

impl Trace {
    pub fn new(jms: Version, assumptions: Assumptions, steps: Vec<Step>) -> Self {
        Self { jms, drain: true, steps, assumptions, ..Self::default() }
    }

    /// All that its steps and its load do.
    pub fn features(&self) -> crate::coverage::Features {
        crate::coverage::features(&self.steps)
            | self.load.as_ref().map(Load::features).unwrap_or_default()
    }

    /// The JSON Schema of a trace file.
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(File)
    }
}

impl std::str::FromStr for Trace {
    type Err = TraceError;

    fn from_str(text: &str) -> Result<Self, TraceError> {
        let text = TomlText::new(text);
        let file: File = text.parse("trace", FORMAT)?;
        if file.steps.len() > MOST_STEPS {
            return Err(TraceError::TooLong);
        }
        let (mut steps, mut lines, mut repeated) = (Vec::new(), Vec::new(), 0usize);
        for step in file.steps {
            let line = text.line_at(step.span().start);
            let step = toml::Value::Table(step.into_inner());
            repeated = repeated.saturating_add(repeated_bytes(&step));
            if repeated > MOST_REPEATED_BYTES {
                return Err(TraceError::TooLarge(line));
            }
            let own_keys = ["outcome", "at", "took", "stalled"];
            steps.push(step.try_into().map_err(|error| TomlError::at(line, &error, &own_keys))?);
            lines.push(line);
        }
        file.load.iter().try_for_each(Load::check)?;
        if steps.is_empty() && file.load.is_none() {
            return Err(TraceError::Empty);
        }
        let File { provider, jms, reproduced, load, assumptions, .. } = file;
        let drain = file.drain.unwrap_or(true);
        Ok(Self { provider, jms, drain, reproduced, steps, load, assumptions, lines })
    }
}

/// What the values that are spelt like `string*3:ab` come to.
fn repeated_bytes(value: &toml::Value) -> usize {
    let size = |spelling: &str| {
        let rest = spelling.strip_prefix("string*").or(spelling.strip_prefix("bytes*"))?;
        let (times, unit) = rest.split_once(':')?;
        Some(unit.len().saturating_mul(times.parse().ok()?))
    };
    match value {
        toml::Value::String(spelling) => size(spelling).unwrap_or(0),
        toml::Value::Array(items) => {
            items.iter().map(repeated_bytes).fold(0, usize::saturating_add)
        }
        toml::Value::Table(keys) => {
            keys.values().map(repeated_bytes).fold(0, usize::saturating_add)
        }
        _ => 0,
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
        writeln!(f, "]")?;
        if let Some(Load { failure, scripts }) = &self.load {
            writeln!(f, "\n[load]")?;
            failure.iter().try_for_each(|it| writeln!(f, "failure = {}", inline(it)?))?;
            writeln!(f, "scripts = [")?;
            scripts.iter().try_for_each(|it| writeln!(f, "  {},", inline(it)?))?;
            writeln!(f, "]")?;
        }
        let assumptions = toml::to_string(&self.assumptions).map_err(|_| fmt::Error)?;
        write!(f, "\n[assumptions]\n{assumptions}")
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
