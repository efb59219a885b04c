//! One kind of failure, and where it stands.

use crate::cause::Cause;
use crate::evidence::Evidence;
use crate::shrink::Shrunk;
use jms_model::{Certainty, Reproduction};

/// Failures that look alike, of which one is looked into for all.
pub struct Case {
    /// As it was recorded.
    pub proof: Evidence,
    /// A shorter trace, or one without a trigger, that failed alike with brief waits.
    pub(super) reduced: Option<Evidence>,
    /// With the features of the shorter of the two.
    pub cause: Cause,
    pub origin: Origin,
    pub occurrences: u64,
    /// The known causes that it outlived.
    pub ruled_out: Vec<usize>,
    /// The known cause that stands for a probe's, until that is measured.
    pub(super) provisional: Option<usize>,
    /// It has been seen to go away without its crashes.
    pub(super) needs_crash: bool,
    pub(super) needs_load: Need,
    /// It has had the one replay that confirms a suspicion.
    pub(super) was_repeated: bool,
    /// It had a head start, and its trace did not prove the suspicion.
    pub is_moot: bool,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The place of the user's trace in which it came. Each of those has cases of its own.
    pub file: Option<usize>,
    /// Its level fails the run.
    pub counts: bool,
    /// It is under a rule that the user asked for.
    pub selected: bool,
    pub ends_trace: bool,
    /// It came at the last call of a probe, and so is taken for minimal until that is tried.
    pub is_probe: bool,
    /// It is a suspicion that its trace has yet to settle, and counts only if a shrunk one proves it.
    pub is_head_start: bool,
}

/// Whether a failure needs the load in which it came.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Need {
    #[default]
    Untried,
    Shown,
    Undecided,
}

pub enum State {
    Open,
    Busy,
    /// It belongs to the known cause with this place.
    Attributed(usize),
    Shrunk(Box<Shrunk>),
    /// Nothing more will be learnt of it.
    Left(Option<Reproduction>),
}

impl Case {
    pub(super) fn new(proof: Evidence, cause: Cause, origin: Origin, state: State) -> Self {
        let (reduced, ruled_out, needs_crash, needs_load) = Default::default();
        let occurrences = 1;
        Self {
            proof,
            reduced,
            cause,
            origin,
            occurrences,
            ruled_out,
            provisional: None,
            needs_crash,
            needs_load,
            was_repeated: false,
            is_moot: false,
            state,
        }
    }

    /// Counts the other's failures as its own, and keeps the shorter proof if none was worked on.
    pub(super) fn take_in(&mut self, other: Self) {
        self.occurrences += other.occurrences;
        let is_untouched = matches!(
            (&self.state, &other.state),
            (State::Open, _) | (State::Attributed(_), State::Attributed(_))
        );
        if is_untouched
            && self.reduced.is_none()
            && !self.proof.came_again
            && other.proof.steps.len() < self.proof.steps.len()
        {
            (self.proof, self.cause) = (other.proof, other.cause);
        }
    }

    /// Whether it is being looked into, and is how the other's trace began to fail.
    pub(super) fn is_head_start_for(&self, other: &Self) -> bool {
        matches!(self.state, State::Busy)
            && other.proof.is_proven()
            && other.proof.breach.resembles(&self.proof.breach)
            && other.proof.steps.starts_with(&self.proof.steps)
    }

    /// Whether it is a suspicion that one quick replay can confirm.
    pub(super) fn awaits_repeat(&self) -> bool {
        let is_quick = !self.proof.has_crash() && self.proof.load.is_none();
        let is_fresh = !self.was_repeated && self.reduced.is_none();
        self.proof.breach.certainty == Certainty::IfRepeated && is_quick && is_fresh
    }

    pub(super) fn evidence(&self) -> &Evidence {
        self.reduced.as_ref().unwrap_or(&self.proof)
    }
}
