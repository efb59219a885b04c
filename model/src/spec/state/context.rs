//! What the relation is told about the provider. It never learns the provider's name.

use crate::Assumptions;
use jms_specs::{Rule, Rules, Version};
use std::time::Duration;

/// Traces count time in milliseconds.
pub fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

#[derive(Clone, Debug)]
pub struct Context {
    pub(crate) jms: Version,
    pub(crate) assumptions: Assumptions,
    pub(crate) applicable: Rules,
}

impl Context {
    pub fn new(jms: Version, assumptions: Assumptions) -> Self {
        let applicable = Rules::all().iter().filter(|rule| rule.since() <= jms).collect();
        Self { jms, assumptions, applicable }
    }

    pub fn jms(&self) -> Version {
        self.jms
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.assumptions
    }

    pub fn applies(&self, rule: Rule) -> bool {
        self.applicable.contains(rule)
    }
}
