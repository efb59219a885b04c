//! Common misreadings of the specification.

use crate::vocabulary::{Call, Outcome};
use crate::{Assumptions, Step};
use jms_specs::{MISREADINGS, Rule};
use serde::Deserialize;

/// Something that people believe of JMS, and what is so instead.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Misreading {
    pub claim: String,
    pub fact: String,
    pub section: String,
    pub rules: Vec<Rule>,
    /// The rule that the steps break, by doing as the claim says. Otherwise they are legal.
    pub breaks: Option<Rule>,
    #[serde(default)]
    pub assumptions: Assumptions,
    /// Empty if no trace can refute the claim.
    #[serde(default)]
    pub steps: Vec<Step>,
}

impl Misreading {
    pub fn all() -> Vec<Self> {
        #[derive(Deserialize)]
        struct File {
            misreading: Vec<Misreading>,
        }
        let mut file: File = toml::from_str(MISREADINGS).expect("a test parses the misreadings");
        for step in file.misreading.iter_mut().flat_map(|it| &mut it.steps) {
            step.outcome.get_or_insert(Outcome::Ok);
        }
        file.misreading
    }

    /// What the steps show.
    pub fn caption(&self) -> String {
        let settings = |it: &Assumptions| toml::to_string(it).unwrap_or_default();
        let (own, usual) = (settings(&self.assumptions), settings(&Assumptions::default()));
        match (self.breaks, own.lines().find(|line| !usual.contains(line))) {
            _ if self.steps.is_empty() => "No trace can show this.".to_owned(),
            (Some(rule), _) => format!("This trace breaks {rule}, a {}:", rule.level()),
            (None, Some(setting)) => format!("This trace is legal, given `{setting}`:"),
            (None, None) => "This trace is legal:".to_owned(),
        }
    }

    /// The steps, one a line.
    pub fn listing(&self) -> String {
        let width = self.steps.iter().map(|it| it.call.to_string().len()).max().unwrap_or(0);
        let line = |step: &Step| {
            let outcome = step.outcome.as_ref().map(ToString::to_string).unwrap_or_default();
            let waited = match step.call {
                Call::Receive { wait, .. } | Call::Await { wait }
                    if step.outcome == Some(Outcome::Nothing) =>
                {
                    format!(" after {} of {wait} ms", step.took.unwrap_or(wait))
                }
                _ => String::new(),
            };
            format!("{:width$}  {outcome}{waited}\n", step.call.to_string())
        };
        self.steps.iter().map(line).collect()
    }
}
