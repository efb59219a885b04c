//! An in-memory broker that shares only the vocabulary with the model, so that their agreement
//! means something.

mod broker;
mod faults;
mod frozen;
mod load;
mod personality;
#[cfg(test)]
mod tests;

pub use faults::Fault;
pub use frozen::FrozenLane;
pub use personality::Personality;

use crate::{Identity, Lane, Names, Provider, Trouble};
use broker::Broker;
use enumset::EnumSet;
use faults::Saboteur;
use jms_model::Assumptions;
use jms_model::vocabulary::{Call, Outcome};
use jms_specs::Version;
use personality::{Policy, Reconnection};

/// The reference provider. Each lane is a fresh, deterministic broker with a virtual clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reference {
    version: Version,
    personality: Personality,
    faults: EnumSet<Fault>,
}

impl Reference {
    /// Seeds the fault, in place of any other. Faults are written for the plain personality, and
    /// the prefetch of another can hide some.
    #[must_use]
    pub fn with_fault(self, fault: Fault) -> Self {
        self.with_faults([fault])
    }

    /// Seeds several at once. Each wraps the broker with the others in it.
    #[must_use]
    pub fn with_faults(self, faults: impl IntoIterator<Item = Fault>) -> Self {
        Self { faults: faults.into_iter().collect(), ..self }
    }

    #[must_use]
    pub fn with_personality(self, personality: Personality) -> Self {
        Self { personality, ..self }
    }

    #[must_use]
    pub fn with_version(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// The default assumptions, relaxed only as far as the personality needs.
    pub fn assumptions(&self) -> Assumptions {
        self.policy().assumptions()
    }

    /// A fault of reconnecting brings a client that reconnects with it.
    fn policy(&self) -> Policy {
        let mut policy = self.personality.policy();
        if policy.reconnection == Reconnection::None
            && self.faults.iter().any(Fault::needs_reconnect)
        {
            policy.reconnection = Reconnection::GivesUpWork;
        }
        policy
    }

    fn lane(&self) -> ReferenceLane {
        let mut broker = Broker::new(self.version, self.policy());
        let saboteurs = Saboteur::seed(self.faults, &mut broker);
        ReferenceLane { broker, saboteurs }
    }
}

impl Provider for Reference {
    fn identity(&self) -> Identity {
        let product = format!("jmscheck reference broker ({})", self.personality);
        Identity::new("reference", product, self.version)
    }

    fn open_lane(&self, _: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(Box::new(load::LoadedLane::new(self.lane())))
    }

    fn has_virtual_clock(&self) -> bool {
        true
    }

    fn can_cut(&self) -> bool {
        true
    }

    fn can_silence(&self) -> bool {
        true
    }

    fn can_load(&self) -> bool {
        true
    }

    fn can_crash(&self) -> bool {
        true
    }

    fn can_restart(&self) -> bool {
        true
    }
}

#[derive(Hash)]
struct ReferenceLane {
    broker: Broker,
    saboteurs: Vec<Saboteur>,
}

impl Lane for ReferenceLane {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        if let Some(object) = call.subject().filter(|&object| !self.broker.knows(object)) {
            return Err(Trouble::BadInput(format!(
                "`{call}` needs {object}, which nothing created"
            )));
        }
        if let Some(reason) = self.broker.cannot_make(call) {
            return Ok(Outcome::Unsupported(reason.to_owned()));
        }
        let (caller, call) = match call {
            Call::Within { session, inner } => (Some(*session), &**inner),
            _ => (None, call),
        };
        let reply = self.broker.as_caller(caller, |broker| {
            broker.saboteurs = std::mem::take(&mut self.saboteurs);
            let reply = broker.perform(call);
            self.saboteurs = std::mem::take(&mut broker.saboteurs);
            reply
        });
        self.broker.settle();
        Ok(reply.unwrap_or_else(Outcome::Threw))
    }

    fn now(&self) -> u64 {
        self.broker.clock.now()
    }
}
