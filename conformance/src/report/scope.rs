//! How much of the specification a run could put to the test.

use super::{Report, Status};
use jms_model::coverage::Feature;
use jms_specs::{Level, Rules};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that the adapter cannot do in every form, or that the set-up is declared to forbid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Limit {
    /// The feature's name, or else the call's.
    pub name: String,
    pub feature: Option<Feature>,
    /// What the provider said the first time.
    pub reason: String,
}

impl Report {
    /// Of the rules that are judged and that its JMS version has: how many the provider was shown
    /// to keep or break, and how many there are.
    pub fn rules_tested(&self) -> (usize, usize) {
        let all = Rules::all().iter().filter(|it| it.is_judged() && it.since() <= self.jms);
        let moot = self.rules.iter().filter(|it| it.status == Status::NotApplicable);
        let all = Rules::from_iter(all) - Rules::from_iter(moot.map(|it| it.id));
        (self.rules.iter().filter(|it| it.status.is_tested()).count(), all.len())
    }

    /// Whether a run of generated traces left a rule untested, met a limit, or kept to a scope.
    pub fn is_partial(&self) -> bool {
        let (tested, all) = self.rules_tested();
        self.seed.is_some() && (tested < all || !self.limits.is_empty() || !self.scope.is_whole())
    }

    /// Whether only some of the rules were asked for.
    pub(super) fn is_selective(&self) -> bool {
        self.rules.len() < Rules::all().iter().filter(|it| it.level() != Level::May).count()
    }
}

impl Status {
    pub(crate) fn is_tested(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::ExpectedFailure)
    }
}
