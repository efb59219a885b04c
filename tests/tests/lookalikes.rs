//! A sample of the benchmark's row: a listed fault hides no other.

use jmscheck::Fault::{self, *};
use jmscheck_tests::lookalikes::*;
use rstest::rstest;

#[rstest]
fn a_listed_fault_does_not_hide_a_random_one(#[values(1, 2, 3, 4, 5, 6)] seed: u64) {
    let pair = <[Fault; 2]>::try_from(draw(2, seed)).unwrap();
    // A deep fault may not show in a run of this length, whatever is listed.
    let seed = (3..10).find(|&seed| shows(pair[1], seed)).expect("a seed that shows the second");
    assert!(names_the_second(pair, &record(pair[0], 1), seed), "{pair:?}");
}

#[rstest]
#[case::two_ways_to_a_redelivery([RollbackLeavesUnmarked, RecoverLeavesUnmarked])]
#[case::the_other_way_round([RecoverLeavesUnmarked, RollbackLeavesUnmarked])]
#[case::a_circumstance_and_none([CommitCoversOneDestination, CommitLosesLastSend])]
#[case::two_sources([AcknowledgeCoversOneConsumer, CloseRevivesAcknowledged])]
#[case::a_loss_behind_a_mark([RollbackLeavesUnmarked, RollbackLosesReceipts])]
fn a_list_holds_for_its_own_fault_and_not_for_one_like_it(#[case] pair: [Fault; 2]) {
    let list = record(pair[0], 1);
    // A new seed can meet the listed fault by another trigger. The benchmark says how often.
    assert!([2, 4].into_iter().any(|seed| stays_green(pair[0], &list, seed)), "{pair:?}");
    assert!(names_the_second(pair, &list, 3), "{pair:?}");
}

#[rstest]
#[case::an_ignored_stop([CloseForgetsMarks, StopIsIgnored])]
#[case::its_own_symptom_under_load([CloseForgetsMarks, OldSessionForgetsMarks])]
#[case::what_follows_each_send([DefaultPriorityIsZero, TypeHeaderIsNull])]
fn a_listed_fault_does_not_hide(#[case] pair: [Fault; 2]) {
    assert!(names_the_second(pair, &record(pair[0], 1), 3));
}

#[rstest]
#[case(ReopeningDropsBacklog, 1)]
// The rollback repeats a message, and loses one only where the listener has also sent.
#[case(ThrowRollsBack, 2)]
#[case::seen_by_a_listener_too(DeliveryCountStaysAtOne, 1)]
#[case::in_two_ways(TemporaryNamesRepeat, 1)]
fn a_fault_with_many_symptoms_is_one_defect_for_each_harm(
    #[case] fault: Fault,
    #[case] harms: usize,
) {
    assert!((1..=harms).contains(&defects_of(&[fault], 1)));
}

#[test]
fn a_listener_that_is_entered_too_early_is_not_taken_for_a_stall_or_a_loss() {
    let worst = record(ConnectionStartsItself, 1).iter().map(|it| it.harm).max();
    assert_eq!(worst, Some(jmscheck::Harm::WrongData));
}

#[rstest]
#[case([RollbackLeavesUnmarked, SecondMixedRollbackLeavesUnmarked], true)]
#[case([RollbackLeavesUnmarked, RecoverLeavesUnmarked], false)]
fn a_second_fault_is_masked_only_if_the_first_does_all_that_it_does(
    #[case] pair: [Fault; 2],
    #[case] is: bool,
) {
    assert_eq!(is_masked(pair, &record(pair[1], 1), 3), is);
}
