use super::*;
use crate::shrink::tests::{Fickle, lost_on_its_way};
use jms_harness::{Fault, Reference};
use jms_model::Trace;
use rstest::rstest;
use std::time::Duration;

#[test]
fn what_a_cut_under_load_lost_by_chance_needs_no_load() {
    let load = "load = { failure = 'cut', scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 100 },
        ] }";
    let load = load.parse::<Trace>().unwrap().load.unwrap();
    let failure = Evidence { load: Some((load.clone(), load.features())), ..lost_on_its_way() };
    let provider = Reference::default().with_fault(Fault::SilenceSwallowsSend);
    let trial = Testbed::with(&provider, &provider.assumptions(), |testbed| {
        take_out_load(testbed, &failure, &|| Duration::MAX)
    });
    let Trial::Stayed(unloaded) = trial else { panic!("it did not come without its load") };
    assert_eq!(unloaded.in_whole().trigger & (Feature::Load | Feature::Cut), Feature::Cut);
}

fn shrunk(fault: Fault, in_three: u32, trace: &str) -> Shrunk {
    shrunk_on(&Fickle { in_three, ..Fickle::new(fault) }, trace)
}

fn shrunk_on(provider: &Fickle, trace: &str) -> Shrunk {
    let load = trace.parse::<Trace>().unwrap().load.unwrap();
    Testbed::with(provider, &provider.correct.assumptions(), |testbed| {
        let failures = Evidence::all_in(&testbed.bear(Patience::Normal, &load, &|| None));
        shrink(testbed, &failures[0].0, &load, &|| Duration::MAX)
    })
}

#[rstest]
#[case(1, Ending::Race)]
#[case(2, Ending::Long)]
#[case(3, Ending::Long)]
fn a_load_is_said_to_replay_as_often_as_it_does(#[case] in_three: u32, #[case] ending: Ending) {
    let trace = "load.scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 1500 },
          { connection = 'conn2', mode = 'client', destination = 'q1', late = true, batch = 300, undo_every = 3, undos = 1 },
        ]";
    let [fickle, sure] = [in_three, 3].map(|it| shrunk(Fault::OldSessionForgetsMarks, it, trace));
    assert_eq!(fickle.reproduced, Some(Reproduction { times: in_three, of: 3 }));
    assert_eq!(fickle.ending, ending);
    assert!(ending == Ending::Race || fickle.trigger == sure.trigger, "{:?}", fickle.trigger);
}

#[test]
fn a_load_that_failed_again_only_once_has_still_come_back() {
    let trace = "load.scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 1500 },
          { connection = 'conn2', mode = 'client', destination = 'q1', late = true, batch = 300, undo_every = 3, undos = 1 },
        ]";
    let provider = Fickle { mended_from: 3, ..Fickle::new(Fault::OldSessionForgetsMarks) };
    let shrunk = shrunk_on(&provider, trace);
    assert_eq!(shrunk.reproduced, Some(Reproduction { times: 1, of: 4 }));
    assert_eq!(shrunk.ending, Ending::Race);
}

#[rstest]
#[case::in_either(Fault::OldSessionForgetsMarks, false)]
#[case::in_one(Fault::LargeAcknowledgeIsCutOff, true)]
fn the_way_to_settle_is_in_a_trigger_only_if_the_other_way_passes(
    #[case] fault: Fault,
    #[case] is_in_trigger: bool,
) {
    let trace = "load.scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 1500 },
          { connection = 'conn1', mode = 'client', destination = 'q1', late = true, batch = 300, undo_every = 3, undos = 1 },
        ]";
    let shrunk = shrunk(fault, 3, trace);
    assert_eq!(shrunk.ending, Ending::Long);
    assert_eq!(shrunk.trigger.contains(Feature::ClientAck), is_in_trigger);
}

#[test]
fn the_stage_is_in_a_trigger_if_the_load_passes_without_it() {
    let trace = "load.scripts = [
          { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 900 },
          { connection = 'conn2', mode = 'auto', destination = 'q1', reopen_every = 20, reopens = 12 },
        ]";
    let shrunk = shrunk(Fault::CloseDuringSendLosesMessage, 3, trace);
    assert_eq!(shrunk.trigger, Feature::Load | Feature::ConsumerClosed);
}
