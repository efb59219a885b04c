//! Who may enter and when a crash may go ahead, with no lock or clock, so that it can be checked.

/// The lanes at the barrier.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Barrier {
    pub(super) open: usize,
    /// Those that run a trace.
    seated: usize,
    /// Those that slipped in.
    guests: usize,
    /// Those that have a crash ahead of them, and those that have reached it.
    pub(super) bound: usize,
    pub(super) waiting: usize,
    /// Those that have not reached it, and need not be waited for.
    pub(super) dispensable: usize,
    /// Those of the dispensable that have no crash ahead, and only use the time until it comes.
    fillers: usize,
    pub crashes: u64,
}

/// One lane's standing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ticket {
    pub crashes_ahead: usize,
    seated: bool,
    /// How many crashes there were when it last knew.
    crashes_known: u64,
    pub dispensable: bool,
}

impl Barrier {
    pub fn is_crash_near(&self) -> bool {
        self.waiting > 0 && self.waiting + self.dispensable + self.guests == self.open
    }

    /// Whether one more lane would make it ready, once the guests have left.
    pub fn lacks_one(&self, overdue: bool) -> bool {
        self.settled(overdue) + self.guests + 1 >= self.open
    }

    /// Whether a crash waits for a trace that has none ahead, as one may that confirms a loss.
    pub fn is_held_up(&self) -> bool {
        self.waiting > 0 && self.open > self.bound + self.guests + self.fillers
    }

    pub fn has_fillers(&self) -> bool {
        self.fillers > 0
    }

    /// A lane with no crash ahead stays out until those that have one are through, unless it
    /// `may_fill` the time for which they are held up.
    pub fn admits(&self, crashes_ahead: usize, may_fill: bool, seats: usize) -> bool {
        let is_its_turn = crashes_ahead > 0 || self.bound == 0 || (may_fill && self.is_held_up());
        is_its_turn && self.seated < seats
    }

    /// A lane that is there before any crash is in sight is waited for, `dispensable` or not.
    pub fn enter(&mut self, crashes_ahead: usize, dispensable: bool) -> Ticket {
        self.open += 1;
        self.seated += 1;
        self.bound += usize::from(crashes_ahead > 0);
        let dispensable = dispensable && self.bound > 0;
        self.dispensable += usize::from(dispensable);
        self.fillers += usize::from(dispensable && crashes_ahead == 0);
        Ticket { crashes_ahead, seated: true, crashes_known: self.crashes, dispensable }
    }

    /// For a lane that will leave as soon as a crash is near.
    pub fn slip_in(&mut self) -> Option<Ticket> {
        (!self.is_crash_near()).then(|| {
            self.open += 1;
            self.guests += 1;
            Ticket { crashes_known: self.crashes, ..Ticket::default() }
        })
    }

    pub fn has_crashed_since(&self, ticket: &Ticket) -> bool {
        self.crashes != ticket.crashes_known
    }

    pub fn arrive(&mut self, ticket: &Ticket) {
        self.waiting += 1;
        self.dispensable -= usize::from(ticket.dispensable);
    }

    /// The lanes that a crash need not wait for. Dispensable ones count once they are `overdue`.
    fn settled(&self, overdue: bool) -> usize {
        self.waiting + if overdue { self.dispensable } else { 0 }
    }

    pub fn is_ready(&self, overdue: bool) -> bool {
        self.settled(overdue) == self.open
    }

    /// Strikes off the lanes that the crash overtook.
    pub fn crash(&mut self) {
        let overtaken = std::mem::take(&mut self.dispensable);
        self.open -= overtaken;
        self.bound -= overtaken - std::mem::take(&mut self.fillers);
        (self.crashes, self.waiting) = (self.crashes + 1, 0);
    }

    pub fn go_on(&mut self, ticket: &mut Ticket) {
        ticket.crashes_known = self.crashes;
        self.bound -= usize::from(ticket.crashes_ahead == 1);
        ticket.crashes_ahead = ticket.crashes_ahead.saturating_sub(1);
        ticket.dispensable &= ticket.crashes_ahead > 0;
        self.dispensable += usize::from(ticket.dispensable);
    }

    pub fn leave(&mut self, ticket: &Ticket) {
        self.seated -= usize::from(ticket.seated);
        self.guests -= usize::from(!ticket.seated);
        if !ticket.dispensable || !self.has_crashed_since(ticket) {
            self.open -= 1;
            self.dispensable -= usize::from(ticket.dispensable);
            self.bound -= usize::from(ticket.crashes_ahead > 0);
            self.fillers -= usize::from(ticket.dispensable && ticket.crashes_ahead == 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use stateright::{Checker, Model, Property};

    const SEATS: usize = 3;

    /// The crashes that each lane's trace has, and whether it is dispensable. The last is the watchdog.
    const TRACES: [Option<(usize, bool)>; 7] = [
        Some((0, false)),
        Some((0, true)),
        Some((1, false)),
        Some((2, false)),
        Some((1, true)),
        Some((2, true)),
        None,
    ];

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    enum Lane {
        Outside,
        Running(Ticket),
        Waiting(Ticket),
        Gone,
    }

    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct State {
        barrier: Barrier,
        lanes: [Lane; TRACES.len()],
        /// A crash hit a lane that was running and could not be dispensed with.
        surprised: bool,
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Action {
        Proceed(usize),
        /// A trace may end at any step.
        End(usize),
    }

    struct Lanes;

    impl Model for Lanes {
        type State = State;
        type Action = Action;

        fn init_states(&self) -> Vec<State> {
            vec![State {
                barrier: Barrier::default(),
                lanes: [Lane::Outside; TRACES.len()],
                surprised: false,
            }]
        }

        fn actions(&self, _: &State, actions: &mut Vec<Action>) {
            actions.extend((0..TRACES.len()).flat_map(|it| [Action::Proceed(it), Action::End(it)]));
        }

        fn next_state(&self, last: &State, action: Action) -> Option<State> {
            let mut state = last.clone();
            let (Action::Proceed(lane) | Action::End(lane), barrier) = (action, &mut state.barrier);
            state.lanes[lane] = match (action, last.lanes[lane], TRACES[lane]) {
                (Action::End(_), Lane::Running(ticket), _) => {
                    barrier.leave(&ticket);
                    Lane::Gone
                }
                (Action::End(_), ..) => return None,
                (_, Lane::Outside, None) => Lane::Running(barrier.slip_in()?),
                (_, Lane::Outside, Some((crashes, dispensable)))
                    if barrier.admits(crashes, dispensable, SEATS) =>
                {
                    Lane::Running(barrier.enter(crashes, dispensable))
                }
                (_, Lane::Running(ticket), _)
                    if ticket.crashes_ahead > 0 && !barrier.has_crashed_since(&ticket) =>
                {
                    barrier.arrive(&ticket);
                    Lane::Waiting(ticket)
                }
                (_, Lane::Waiting(mut ticket), _) if barrier.has_crashed_since(&ticket) => {
                    barrier.go_on(&mut ticket);
                    Lane::Running(ticket)
                }
                (_, waiting @ Lane::Waiting(_), _) if barrier.is_ready(true) => {
                    let is_exposed = |it: &Lane| match it {
                        Lane::Running(ticket) => !ticket.dispensable,
                        Lane::Waiting(ticket) => barrier.has_crashed_since(ticket),
                        _ => false,
                    };
                    state.surprised |= last.lanes.iter().any(is_exposed);
                    barrier.crash();
                    waiting
                }
                _ => return None,
            };
            Some(state)
        }

        fn properties(&self) -> Vec<Property<Self>> {
            fn is_over(state: &State) -> bool {
                state.lanes.iter().all(|it| *it == Lane::Gone)
            }
            vec![
                Property::always("no crash takes a lane by surprise", |_, it: &State| {
                    !it.surprised
                }),
                Property::always("some lane can move", |lanes: &Lanes, it| {
                    is_over(it) || !lanes.next_states(it).is_empty()
                }),
                Property::always("the last to leave leaves it empty", |_, it: &State| {
                    !is_over(it)
                        || it.barrier
                            == Barrier { crashes: it.barrier.crashes, ..Barrier::default() }
                }),
                Property::sometimes("a crash serves three lanes", |_, it: &State| {
                    it.barrier.waiting == 3
                }),
                Property::sometimes("a lane fills the time before a crash", |_, it: &State| {
                    it.barrier.has_fillers()
                }),
                Property::sometimes("a crash overtakes a lane", |_, it: &State| {
                    it.lanes.iter().any(|lane| matches!(lane, Lane::Running(ticket) if it.barrier.has_crashed_since(ticket)))
                }),
            ]
        }
    }

    #[test]
    fn a_crash_surprises_no_lane_and_no_lane_is_stuck() {
        Lanes.checker().spawn_bfs().join().assert_properties();
    }
}
