//! What tells one defect from another.

mod parts;
mod symptoms;
mod trigger;

use jms_model::coverage::{Feature, Features, holds, particular, with_implied, without_implied};
use jms_model::{Breach, Harm, Severity};
pub(crate) use parts::{
    EVERYDAY_CORNERS, core, corners, distinguishing, handling, is_specific, most_telling_first,
    scenery, telling, without_handling,
};
use parts::{core_either_way, core_in_any_mode};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
pub(crate) use trigger::Variations;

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
    /// one whose trigger is not specific is told from the others by its symptom.
    pub fn is_known_by_trigger(&self) -> bool {
        !self.is_loose() && is_specific(self.trigger)
    }

    /// Whether its trigger says nothing of its cause.
    fn is_loose(&self) -> bool {
        self.race || self.harm == Harm::Missing
    }

    /// Whether its symptom is all that it is known by. A race's trigger is what one trace happened to
    /// have, which serves only to keep a grave one from standing for every other.
    fn is_known_by_symptom(&self) -> bool {
        self.is_loose() && self.harm < Harm::Stall
    }

    /// Whether it is a race that would stand for any message that is lost, repeated or held up
    /// now and then.
    pub fn is_vague(&self) -> bool {
        self.race && self.harm >= Harm::Stall && !is_specific(self.trigger)
    }

    /// Whether it has been seen to show all that the other shows.
    pub fn has_shown(&self, other: &Self) -> bool {
        other.symptoms.iter().all(|it| symptoms::is_among(it, &self.symptoms))
    }

    /// Likewise under the very same keys, and not just as the same facts.
    pub fn has_shown_exactly(&self, other: &Self) -> bool {
        other.symptoms.is_subset(&self.symptoms)
    }

    fn kinds(&self) -> BTreeSet<&str> {
        self.symptoms.iter().map(|it| symptoms::kind(it)).collect()
    }

    /// How much its trigger asks for. A defect can explain only those that ask for as much.
    pub fn size(&self) -> (usize, usize) {
        (core(self.trigger).len(), self.trigger.len())
    }

    /// What a failure must have to be this defect. Which of the stage a race needs cannot be
    /// measured, since a trace without it may pass by chance.
    fn needed_for(&self, failure: &Self) -> Features {
        match () {
            () if self.race && self.is_known_by_symptom() => Features::empty(),
            () if failure.is_known_by_symptom() && self.has_shown(failure) => {
                self.trigger - scenery()
            }
            () => self.trigger,
        }
    }

    /// The first test of attribution: the failure has this trigger, and is no worse.
    pub fn may_explain(&self, failure: &Self) -> bool {
        if failure.harm == Harm::Missing {
            return self.has_shown(failure);
        }
        failure.level <= self.level
            && failure.harm <= self.harm
            && holds(failure.trigger, self.needed_for(failure))
            && (self.has_shown(failure)
                || (self.is_known_by_trigger() && failure.level == self.level))
    }

    /// Whether a failure whose own trigger has been measured is this defect. One that replays is
    /// not a race. A message can go missing or come twice for any number of reasons, so one that
    /// needs some part of JMS to do so is no defect of the plainest use. Nor is one that comes only
    /// under load a defect that comes without.
    pub fn explains(&self, other: &Self) -> bool {
        let is_plain = |it: &Self| core(it.trigger).is_empty();
        let is_grave = other.harm >= Harm::Stall && !other.race;
        let needs_load = (other.trigger - self.trigger).contains(Feature::Load) && !other.race;
        let needs_more = needs_load || (is_grave && is_plain(self) && !is_plain(other));
        self.may_explain(other) && !needs_more && (other.race || !self.race)
    }

    /// Whether the two are taken for one defect, whose trigger is then what they share.
    pub fn is_akin(&self, other: &Self) -> bool {
        let look_alike = !self.kinds().is_disjoint(&other.kinds());
        let [own, others] = [self, other].map(|it| particular(core(it.trigger)));
        match () {
            () if self.level != other.level || self.race != other.race => false,
            () if self.is_loose() || other.is_loose() => {
                let shared = Self { trigger: self.trigger & other.trigger, ..self.clone() };
                self.symptoms == other.symptoms && (self == other || !shared.is_vague())
            }
            () if self.is_other_way_of(other) => true,
            () if !own.is_disjoint(others) => own == others || look_alike,
            () if self.identity() == other.identity() => self.is_known_by_trigger() || look_alike,
            () => {
                let [own, others] = [self, other].map(|it| core_in_any_mode(it.trigger));
                look_alike && own == others && !own.is_empty()
            }
        }
    }

    /// Whether the two show the same in two ways of doing one thing, as with a byte and a short.
    fn is_other_way_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| core_either_way(it.trigger));
        own == others && !own.is_empty() && !self.symptoms.is_disjoint(&other.symptoms)
    }

    /// Whether its trigger is the other's, but for the stage, the session's mode and two ways of
    /// doing one thing. What two triggers share can be less than any trace was seen to fail with.
    /// A mild race excuses its symptom whatever its trigger, so nothing makes it broader.
    pub fn is_as_narrow_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| core_in_any_mode(core_either_way(it.trigger)));
        self.is_known_by_symptom() || own == others
    }

    pub fn absorb(&mut self, other: &Self) {
        self.trigger = without_implied(with_implied(self.trigger) & with_implied(other.trigger));
        self.symptoms.extend(other.symptoms.iter().cloned());
        (self.harm, self.level) = (self.harm.max(other.harm), self.level.max(other.level));
        self.race &= other.race;
    }

    /// The most telling features of its trigger.
    fn identity(&self) -> Features {
        let trigger = without_implied(self.trigger);
        let choices = [particular(trigger), core(trigger), trigger];
        choices
            .into_iter()
            .find(|it| !it.is_empty() && !self.is_known_by_symptom())
            .unwrap_or_default()
    }

    /// The same on any seed and provider.
    pub fn id(&self) -> String {
        let symptom = match () {
            () if self.is_known_by_trigger() => None,
            () if self.is_loose() => self.symptoms.first().map(String::as_str),
            () => self.kinds().pop_first(),
        };
        // By name, so that a new feature changes no id.
        let names: BTreeSet<String> = self.identity().iter().map(|it| it.to_string()).collect();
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
    #[case::more_features(cause(Topic, "a", Loss), cause(Commit | Topic, "a", Loss), true)]
    #[case::fewer_features(cause(Commit | Topic, "a", Loss), cause(Commit, "a", Loss), false)]
    #[case::another_symptom(cause(Commit, "a", Loss), cause(Commit, "b", Api), false)]
    #[case::something_particular(cause(Topic, "a", Loss), cause(Topic | WrongBodyType, "a", Loss), true)]
    #[case::a_lesser_symptom(cause(WrongBodyType, "a", Loss), cause(WrongBodyType, "b", Api), true)]
    #[case::a_worse_symptom(cause(WrongBodyType, "b", Api), cause(WrongBodyType, "a", Loss), false)]
    #[case::two_parts(cause(Transacted | Browser, "a", Loss), cause(Transacted | Browser | Rollback, "b", Api), true)]
    #[case::one_part(cause(Transacted | Rollback, "a", Loss), cause(Transacted | Rollback, "b", Api), false)]
    #[case::the_plainest_use(cause(Backlog, "a", Loss), cause(Backlog | Crash, "a", Loss), false)]
    #[case::in_every_trace(
        cause(Features::empty(), "a", WrongData),
        cause(Crash, "a", WrongData),
        true
    )]
    #[case::seen_another_way(
        cause(Topic, "not-delivered", Loss),
        cause(Topic, "not-redelivered", Loss),
        true
    )]
    #[case::another_call(cause(Topic, "threw:send", Api), cause(Topic, "threw:close", Api), false)]
    #[case::a_missing_feature(
        cause(WrongBodyType, "a", Loss),
        cause(WrongBodyType, "b", Missing),
        false
    )]
    #[case::only_under_load(cause(Topic, "a", Api), cause(Topic | Load, "a", Api), false)]
    #[case::a_race_under_load(cause(Topic, "a", Api), race(cause(Topic | Load, "a", Api)), true)]
    #[case::no_race(race(cause(Commit, "a", Loss)), cause(Commit, "a", Loss), false)]
    #[case::a_race(race(cause(Commit, "a", Loss)), race(cause(Commit | Topic, "a", Loss)), true)]
    #[case::a_grave_race_elsewhere(
        race(cause(Commit, "a", Loss)),
        race(cause(Topic, "a", Loss)),
        false
    )]
    #[case::a_mild_race_elsewhere(
        race(cause(Commit, "a", Api)),
        race(cause(Topic, "a", Api)),
        true
    )]
    #[case::another_mild_race(race(cause(Commit, "a", Api)), race(cause(Commit, "b", Api)), false)]
    #[case::mild_and_no_race(race(cause(Commit, "a", Api)), cause(Topic, "a", Api), false)]
    #[case::either_way(cause(Temporary, "a", Api), cause(TemporaryQueue, "a", Api), true)]
    #[case::one_way(cause(TemporaryQueue, "a", Api), cause(Temporary, "a", Api), false)]
    #[case::the_other_way(cause(ByteValue, "a", Api), cause(ShortValue, "a", Api), false)]
    #[case::another_stage(cause(Topic | ClientId, "a", Api), cause(Topic, "a", Api), false)]
    #[case::a_mild_race_on_it(cause(Topic | ClientId, "a", Api), race(cause(Topic, "a", Api)), true)]
    #[case::a_grave_race_on_it(cause(Topic | ClientId, "a", Loss), race(cause(Topic, "a", Loss)), false)]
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
    #[case(cause(Transacted | Browser, "a", Api), cause(Transacted | Browser | SessionClosed, "b", Loss), true)]
    #[case(cause(Transacted | Browser, "a", Api), cause(Transacted | Browser | Crash, "a", Loss), false)]
    #[case(cause(Topic | SessionClosed, "a:x", Api), cause(Topic | ConsumerClosed, "a:y", Api), true)]
    #[case(cause(Shared, "a", Missing), cause(Shared | Context, "a", Missing), true)]
    #[case(cause(Commit, "a", Loss), race(cause(Commit, "a", Loss)), false)]
    fn those_that_are_akin_share_an_id(
        #[case] one: Cause,
        #[case] other: Cause,
        #[case] are: bool,
    ) {
        assert_eq!((one.is_akin(&other), one.id() == other.id()), (are, are));
    }

    #[test]
    fn a_shared_particular_feature_joins_those_that_look_alike() {
        let one = cause(SubscriptionInUse | SubscriptionTopicChanged, "a", Api);
        let other = |symptom| cause(SubscriptionInUse | SubscriptionSelectorChanged, symptom, Api);
        assert!(one.is_akin(&other("a")) && !one.is_akin(&other("b")));
    }

    #[rstest]
    #[case(ByteValue | Selector, ShortValue | Selector, "a", Some(ByteOrShortValue | Selector))]
    #[case(TemporaryQueue.into(), TemporaryTopic | Topic, "a", Some(Temporary.into()))]
    #[case::another_symptom(ByteValue | Selector, ShortValue | Selector, "b", None)]
    #[case::another_use(ByteValue | Selector, ShortValue | MapBody, "a", None)]
    #[case::no_two_ways(ByteValue | Selector, LongValue | Selector, "a", None)]
    fn a_fault_that_shows_in_two_ways_needs_either(
        #[case] one: Features,
        #[case] other: Features,
        #[case] symptom: &str,
        #[case] either: Option<Features>,
    ) {
        let (mut one, other) = (cause(one, "a", Api), cause(other, symptom, Api));
        let are_akin = one.is_akin(&other);
        one.absorb(&other);
        assert_eq!(are_akin.then_some(one.trigger), either);
    }

    #[test]
    fn a_fault_that_shows_in_two_modes_needs_neither() {
        let mut one = cause(Crash | ClientAck, "a", Api);
        let other = |symptom| cause(Crash | DupsOk, symptom, Api);
        assert!(one.is_akin(&other("a")) && !one.is_akin(&other("b")));
        one.absorb(&other("a"));
        assert_eq!(one, cause(Crash, "a", Api));
    }
}
