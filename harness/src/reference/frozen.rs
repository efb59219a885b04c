//! The reference provider as a value, for an exhaustive search.

use super::{Fault, Personality, Reference, ReferenceLane};
use crate::{Lane, Trouble};
use jms_model::Step;
use jms_model::vocabulary::Call;

/// A lane of the plain reference provider, whose clock is set back after each call. So lanes that
/// differ only in how long their calls took have the same hash.
#[derive(Hash)]
pub struct FrozenLane(ReferenceLane);

impl FrozenLane {
    pub fn new(fault: Option<Fault>, reconnects: bool) -> Self {
        let personality = if reconnects { Personality::Reconnecting } else { Personality::Plain };
        Self(Reference::default().with_faults(fault).with_personality(personality).lane())
    }

    /// Makes the call on a copy of this lane.
    pub fn after(&self, call: Call) -> Result<(Step, Self), Trouble> {
        let ReferenceLane { broker, saboteurs } = &self.0;
        let mut lane = ReferenceLane { broker: broker.fork(), saboteurs: saboteurs.clone() };
        let outcome = lane.call(&call)?;
        let mut step = Step::new(call, outcome);
        (step.at, step.took) = (Some(self.0.now()), Some(lane.now() - self.0.now()));
        lane.broker.clock = broker.clock.clone();
        Ok((step, Self(lane)))
    }
}
