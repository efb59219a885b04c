//! A sample of the benchmark's row: a listed fault hides no other.

use jmscheck::Fault::{self, *};
use jmscheck_tests::lookalikes::*;
use rstest::rstest;

fn check(pair: [Fault; 2]) {
    let list = record(pair[0], 1);
    assert!(stays_green(pair[0], &list, 2), "{pair:?}: {list:#?}");
    assert!(names_the_second(pair, &list, 3), "{pair:?}: {list:#?}");
}

#[rstest]
fn a_listed_fault_does_not_hide_a_random_one(#[values(1, 2, 3, 4, 5, 6)] seed: u64) {
    let faults = draw(2, seed);
    check([faults[0], faults[1]]);
}

#[rstest]
#[case::two_ways_to_a_redelivery([RollbackLeavesUnmarked, RecoverLeavesUnmarked])]
#[case::a_circumstance_and_none([CommitCoversOneDestination, CommitLosesLastSend])]
#[case::a_loss_behind_a_mark([RollbackLeavesUnmarked, RollbackLosesReceipts])]
#[case::an_ignored_stop([CloseForgetsMarks, StopIsIgnored])]
fn nor_one_that_looks_like_it(#[case] pair: [Fault; 2]) {
    check(pair);
}

#[test]
fn ten_faults_are_about_ten_defects() {
    let defects = defects_of(&draw(10, 1), 1);
    assert!((9..=12).contains(&defects), "{defects}");
}
