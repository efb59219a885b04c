//! Which features of a minimal trace its failure needs.

use super::parts::{scenery, without_handling};
use jms_model::coverage::{Features, without_implied};

/// The features of a minimal trace, and those of each trace near it that was tried.
pub struct Variations {
    /// Those that it had in every replay.
    pub minimal: Features,
    /// These failed alike.
    pub failed: Vec<Features>,
    /// These put the same thing to the test, and passed.
    pub passed: Vec<Features>,
}

impl Variations {
    /// What all the failing traces share, less the scenery, and then whatever it takes to keep
    /// the trigger from covering a trace that passed. Scenery that a failing trace lacks is one of
    /// several ways to see the failure, and stays out.
    pub fn trigger(&self) -> Features {
        let shared = self.failed.iter().fold(self.minimal, |all, it| all & *it);
        let (mut trigger, needless) = (shared - scenery(), scenery() - shared);
        let lacking = self.passed.iter().map(|it| self.minimal - *it - needless);
        let mut differences = Vec::from_iter(lacking);
        differences.sort_by_key(Features::len);
        for lacking in differences {
            if lacking.is_disjoint(trigger) {
                trigger |= if lacking.is_subset(scenery()) { lacking } else { lacking - scenery() };
            }
        }
        without_implied(without_handling(trigger))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jms_model::coverage::Feature::*;
    use rstest::rstest;

    const ROLLED_BACK: Features = enumset::enum_set!(Transacted | Rollback | Redelivery);
    const RECOVERED: Features = enumset::enum_set!(ClientAck | Recover | Redelivery);
    const CLOSED: Features = enumset::enum_set!(Transacted | SessionClosed | Redelivery);

    #[rstest]
    #[case::one_way(ROLLED_BACK, vec![], vec![RECOVERED, CLOSED], ROLLED_BACK)]
    #[case::every_way(ROLLED_BACK, vec![RECOVERED, CLOSED], vec![], Redelivery.into())]
    #[case::some_ways(ROLLED_BACK, vec![RECOVERED], vec![CLOSED], Rollback | Redelivery)]
    #[case::either_close(
        Acknowledge | SessionClosed | SessionEnded,
        vec![Acknowledge | ConnectionClosed | SessionEnded],
        vec![Acknowledge | Recover],
        Acknowledge | SessionEnded
    )]
    #[case::scenery_alone(Selector | Equals | IntValue, vec![], vec![], Selector.into())]
    #[case::scenery_that_matters(
        Selector | Equals | IntValue, vec![], vec![Selector | NotEquals | IntValue], Selector | Equals
    )]
    #[case::scenery_that_goes_with_a_cause(
        Xa | SeveralBranches | Topic, vec![], vec![Topic.into()], Xa | Topic
    )]
    fn a_trigger_covers_no_trace_that_passed(
        #[case] minimal: Features,
        #[case] failed: Vec<Features>,
        #[case] passed: Vec<Features>,
        #[case] trigger: Features,
    ) {
        assert!(passed.iter().all(|it| !trigger.is_subset(*it)));
        assert_eq!(Variations { minimal, failed, passed }.trigger(), trigger);
    }

    #[test]
    fn how_a_value_got_there_is_no_part_of_a_particular_trigger() {
        let trigger = |write| {
            let (minimal, passed) = (BadReadLength | WriteField | write, BadReadLength.into());
            Variations { minimal, failed: vec![], passed: vec![passed] }.trigger()
        };
        assert_eq!([trigger(IntValue), trigger(StringValue)], [Features::from(BadReadLength); 2]);
    }
}
