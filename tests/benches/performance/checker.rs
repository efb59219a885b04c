//! The machines against a stateright model that does next to nothing.

use crate::{cores, timed};
use jms_model::machines::Machine;
use stateright::{Checker, Model, Property};

/// Each state is a number, with as many successors as a machine's state has on average.
struct Flat {
    states: u64,
    successors: u64,
}

impl Model for Flat {
    type State = u64;
    type Action = u64;

    fn init_states(&self) -> Vec<u64> {
        vec![0]
    }

    fn actions(&self, _: &u64, actions: &mut Vec<u64>) {
        actions.extend(1..=self.successors);
    }

    fn next_state(&self, state: &u64, action: u64) -> Option<u64> {
        Some((state * self.successors + action) % self.states)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("in range", |flat: &Self, state| *state < flat.states)]
    }
}

pub fn against_flat_states() {
    let (mut ours, mut flat) = ((0, 0.0), (0, 0.0));
    for machine in Machine::all() {
        let (checked, seconds) = timed(|| machine.check(cores(), usize::MAX));
        ours = (ours.0 + checked.transitions, ours.1 + seconds);
        let states = checked.states as u64;
        let model = Flat { states, successors: checked.transitions as u64 / states };
        let (search, seconds) = timed(|| model.checker().threads(cores()).spawn_bfs().join());
        flat = (flat.0 + search.state_count(), flat.1 + seconds);
    }
    let (rate, flat_rate) = (ours.0 as f64 / ours.1, flat.0 as f64 / flat.1);
    println!(
        "checker: every machine in {:.1} s, at {rate:.0} transitions a second, which is {:.1}% of a \
         flat model's {flat_rate:.0}",
        ours.1,
        100.0 * rate / flat_rate
    );
}
