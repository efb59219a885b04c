//! Short histories that are written from the specification, each with the verdict that it must get.

use crate::vocabulary::Outcome;
use crate::{Assumptions, Step, Trace};
use jms_specs::{File, LITMUS, Rule, Version};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct History {
    pub name: String,
    pub rule: Option<Rule>,
    pub latitude: Option<String>,
    /// A rule that no breach may name.
    pub spares: Option<Rule>,
    pub verdict: Verdict,
    #[serde(default)]
    pub jms: Version,
    #[serde(default)]
    pub assumptions: Assumptions,
    /// One with no outcome returned normally.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Accepted,
    Violation,
    Warning,
    Note,
    Inconclusive,
    /// The client is in error.
    Undefined,
    /// The last step makes no sense.
    Malformed,
}

impl History {
    /// Those that ship in `specs`.
    pub fn all() -> Vec<Self> {
        LITMUS.iter().flat_map(Self::all_in).collect()
    }

    pub fn all_in(file: &File) -> Vec<Self> {
        #[derive(Deserialize)]
        struct Histories {
            history: Vec<History>,
        }
        match toml::from_str::<Histories>(file.text) {
            Ok(parsed) => parsed.history,
            Err(error) => panic!("{}: {error}", file.name),
        }
    }

    pub fn trace(&self) -> Trace {
        let mut steps = self.steps.clone();
        for step in &mut steps {
            step.outcome.get_or_insert(Outcome::Ok);
        }
        Trace::new(self.jms, self.assumptions.clone(), steps)
    }
}
