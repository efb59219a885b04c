//! What tells one defect from another.

use jms_model::coverage::{Features, particular};
use jms_model::{Breach, Harm, Severity};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// A defect as far as it is known, or one failure that may belong to a defect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cause {
    /// Until a failure is shrunk, all the features of the steps that touch it.
    pub trigger: Features,
    /// Their keys.
    pub symptoms: BTreeSet<String>,
    pub harm: Harm,
    pub level: Severity,
    /// It did not come back when its trace was replayed.
    pub race: bool,
}

impl Cause {
    pub fn of(breach: &Breach, trigger: Features) -> Self {
        let (symptoms, harm) = ([breach.symptom.key()].into(), breach.symptom.harm());
        Self { trigger, symptoms, harm, level: breach.severity, race: false }
    }

    /// Whether the trigger is enough to know it by. Any number of defects can need `commit`, so
    /// one with nothing but everyday features is told from the others by its symptom.
    pub fn is_known_by_trigger(&self) -> bool {
        !self.race && self.harm != Harm::Missing && !particular(self.trigger).is_empty()
    }

    /// The first test of attribution: the failure has this trigger, and is no worse.
    pub fn may_explain(&self, failure: &Self) -> bool {
        let is_known_symptom = failure.symptoms.is_subset(&self.symptoms);
        if failure.harm == Harm::Missing {
            return is_known_symptom;
        }
        failure.level <= self.level
            && failure.harm <= self.harm
            && self.trigger.is_subset(failure.trigger)
            && (is_known_symptom || (self.is_known_by_trigger() && failure.level == self.level))
    }

    /// Whether a failure whose own trigger has been measured is this defect. One that needs
    /// something particular is not an everyday defect, and one that replays is not a race.
    pub fn explains(&self, other: &Self) -> bool {
        let needs_more = other.is_known_by_trigger() && !self.is_known_by_trigger();
        self.may_explain(other) && !needs_more && (other.race || !self.race)
    }

    /// Whether the two are taken for one defect, whose trigger is then what they share.
    pub fn is_akin(&self, other: &Self) -> bool {
        let is_loose = |it: &Self| it.race || it.harm == Harm::Missing;
        self.level == other.level
            && match (self.is_known_by_trigger(), other.is_known_by_trigger()) {
                (true, true) => particular(self.trigger) == particular(other.trigger),
                _ if self.symptoms != other.symptoms || self.race != other.race => false,
                _ => is_loose(self) || self.trigger == other.trigger,
            }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.trigger &= other.trigger;
        self.symptoms.extend(other.symptoms.iter().cloned());
        self.harm = self.harm.max(other.harm);
    }

    /// The same for all that are akin, on any seed and provider.
    pub fn id(&self) -> String {
        let (features, symptom) = match self.is_known_by_trigger() {
            true => (particular(self.trigger), None),
            false if self.race || self.harm == Harm::Missing => {
                (Features::empty(), self.symptoms.first())
            }
            false => (self.trigger, self.symptoms.first()),
        };
        // By name, so that a new feature changes no id.
        let names: BTreeSet<String> = features.iter().map(|it| it.to_string()).collect();
        let identity = serde_json::json!([self.level, self.race, names, symptom]);
        hex::encode(&Sha256::digest(identity.to_string())[..3])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Harm::*;
    use jms_model::coverage::Feature::*;
    use rstest::rstest;

    fn cause(trigger: impl Into<Features>, symptom: &str, harm: Harm) -> Cause {
        let (trigger, symptoms) = (trigger.into(), [symptom.to_owned()].into());
        Cause { trigger, symptoms, harm, level: Severity::Violation, race: false }
    }

    fn race(cause: Cause) -> Cause {
        Cause { race: true, ..cause }
    }

    #[rstest]
    #[case::itself(cause(Commit, "a", Loss), cause(Commit, "a", Loss), true)]
    #[case::more_features(cause(Commit, "a", Loss), cause(Commit | Topic, "a", Loss), true)]
    #[case::fewer_features(cause(Commit | Topic, "a", Loss), cause(Commit, "a", Loss), false)]
    #[case::another_symptom(cause(Commit, "a", Loss), cause(Commit, "b", Api), false)]
    #[case::something_particular(cause(Commit, "a", Loss), cause(Commit | WrongBodyType, "a", Loss), false)]
    #[case::a_lesser_symptom(cause(WrongBodyType, "a", Loss), cause(WrongBodyType, "b", Api), true)]
    #[case::a_worse_symptom(cause(WrongBodyType, "b", Api), cause(WrongBodyType, "a", Loss), false)]
    #[case::a_missing_feature(
        cause(WrongBodyType, "a", Loss),
        cause(WrongBodyType, "b", Missing),
        false
    )]
    #[case::no_race(race(cause(Commit, "a", Loss)), cause(Commit, "a", Loss), false)]
    #[case::a_race(race(cause(Commit, "a", Loss)), race(cause(Commit | Topic, "a", Loss)), true)]
    fn a_defect_explains_only_its_own(
        #[case] known: Cause,
        #[case] new: Cause,
        #[case] does: bool,
    ) {
        assert_eq!(known.explains(&new), does);
    }

    #[rstest]
    #[case(cause(WrongBodyType | Topic, "a", Loss), cause(WrongBodyType, "b", Api), true)]
    #[case(cause(Commit, "a", Loss), cause(Commit, "b", Loss), false)]
    #[case(cause(Commit, "a", Loss), cause(Rollback, "a", Loss), false)]
    #[case(cause(Shared, "a", Missing), cause(Shared | Context, "a", Missing), true)]
    #[case(cause(Commit, "a", Loss), race(cause(Commit, "a", Loss)), false)]
    fn those_that_are_akin_share_an_id(
        #[case] one: Cause,
        #[case] other: Cause,
        #[case] are: bool,
    ) {
        assert_eq!((one.is_akin(&other), one.id() == other.id()), (are, are));
    }
}
