//! A vendor's switch that is known to remove defects.

use jms_model::coverage::{Feature, Features, holds, without_implied};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A vendor's switch that removes a defect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cure {
    /// The vendor's name for the switch.
    pub name: String,
    /// What to set and where, such as "set blockOnAcknowledge=true in the client's URL".
    /// If a lesser fault takes the defect's place, it ends by saying so.
    pub advice: String,
    /// What else changes, as a sentence.
    pub cost: String,
    /// The built-in provider with the switch on, such as `artemis+blockOnAcknowledge`.
    pub provider: String,
}

impl fmt::Display for Cure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.advice)
    }
}

/// A cure, with the failures that it was seen to remove.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RecordedCure {
    pub cure: Cure,
    pub removes: Vec<Cured>,
    /// The keys of the lesser symptoms that may take their place.
    pub leaves: Vec<String>,
}

/// A kind of failure that a switch removes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cured {
    /// The failure's trigger has all of these.
    #[schemars(with = "Vec<Feature>")]
    pub trigger: Features,
    /// It may have these too. The switch was not tried on a failure that needs any other.
    #[serde(default)]
    #[schemars(with = "Vec<Feature>")]
    pub with: Features,
    /// Its symptom has one of these keys.
    pub symptoms: Vec<String>,
}

impl Cured {
    pub fn matches(&self, trigger: Features, symptom: &str) -> bool {
        holds(trigger, self.trigger)
            && without_implied(trigger).is_subset(self.trigger | self.with)
            && self.symptoms.iter().any(|it| it == symptom)
    }
}

impl RecordedCure {
    pub fn removes(&self, trigger: Features, symptom: &str) -> bool {
        self.removes.iter().any(|it| it.matches(trigger, symptom))
    }
}
