//! Random call sequences, which reach combinations that no scripted test would.

use super::walker::Walker;
use crate::{Fault, Names, Personality, Provider, Reference};
use jms_model::vocabulary::*;
use strum::VariantArray;

/// These need a longer setup than a walk hits upon, and have tests of their own.
const SCRIPTED: [Fault; 3] = [
    Fault::InterruptedCommitIsPartial,
    Fault::InactiveDurableForgetsNoLocal,
    Fault::ReconnectForgetsNoLocal,
];

/// The calls of one walk, each with its outcome and the time at which that came.
type Walk = Vec<(Call, Outcome, u64)>;

fn walk(provider: Reference, seed: u64) -> Walk {
    let mut lane = provider.open_lane(Names::new(0, seed)).unwrap();
    let mut walker = Walker::new(seed);
    let step = |_| {
        let call = walker.next_call();
        let outcome = lane.call(&call).unwrap();
        assert!(call.can_give(&outcome), "{provider:?}, seed {seed}: {call} gave {outcome}");
        walker.observe(&call, &outcome);
        (call, outcome, lane.now())
    };
    (0..400).map(step).collect()
}

fn repeats(provider: Reference, walk: &Walk) -> bool {
    let mut lane = provider.open_lane(Names::new(0, 0)).unwrap();
    walk.iter()
        .all(|(call, outcome, time)| lane.call(call).unwrap() == *outcome && lane.now() == *time)
}

#[test]
fn every_fault_and_personality_answers_any_call_repeatably() {
    let mut seeds = 0..;
    for &personality in Personality::VARIANTS {
        for (&fault, seed) in Fault::VARIANTS.iter().zip(&mut seeds) {
            let provider = Reference::default().with_personality(personality).with_fault(fault);
            assert!(repeats(provider, &walk(provider, seed)), "{provider:?}, seed {seed}");
        }
    }
}

#[test]
fn every_fault_and_personality_shows() {
    let plain = Reference::default();
    let faulty = Fault::VARIANTS
        .iter()
        .filter(|it| {
            !SCRIPTED.contains(it) && !it.is_deep() && !it.needs_reconnect() && !it.needs_load()
        })
        .map(|&fault| plain.with_fault(fault));
    let liberal = Personality::VARIANTS.iter().map(|&p| plain.with_personality(p));
    let mut hidden: Vec<_> = faulty.chain(liberal).filter(|&other| other != plain).collect();
    for seed in 0..20_000 {
        let walk = walk(plain, seed);
        hidden.retain(|&other| repeats(other, &walk));
        if hidden.is_empty() {
            break;
        }
    }
    assert_eq!(hidden, []);
}
