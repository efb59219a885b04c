//! How fast the machines are checked.

use crate::{cores, timed};
use jms_model::machines::Machine;

pub fn every_machine() {
    let check = |it: Machine| it.check(cores(), usize::MAX).transitions;
    let (transitions, seconds) = timed(|| Machine::all().into_iter().map(check).sum::<usize>());
    let rate = transitions as f64 / seconds;
    println!("checker: every machine in {seconds:.1} s, at {rate:.0} transitions a second");
}
