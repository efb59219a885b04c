//! A cause that failures can be traced to.

use crate::cause::{Cause, distinguishing};
use jms_model::coverage::Features;
use std::collections::{BTreeSet, HashMap};

pub struct Known {
    pub cause: Cause,
    /// Generation keeps clear of it.
    pub is_avoided: bool,
    /// If its shortest trace has been seen to fail with brief waits alone, the case that it came from.
    pub unproven_from: Option<usize>,
    /// It stands for a probe's, until that is measured.
    pub is_provisional: bool,
    /// Its own trace has passed, or it stood for a probe's until that was measured.
    pub is_void: bool,
    /// For each symptom, the distinguishing features of the failures that went away without its trigger.
    sampled: HashMap<BTreeSet<String>, Features>,
}

impl Known {
    pub fn new(cause: Cause, is_avoided: bool) -> Self {
        let (is_provisional, is_void, sampled) = Default::default();
        Self { cause, is_avoided, unproven_from: None, is_provisional, is_void, sampled }
    }

    pub fn unproven(cause: Cause, case: usize) -> Self {
        Self { unproven_from: Some(case), ..Self::new(cause, false) }
    }

    pub fn note_sampled(&mut self, failure: Cause) {
        *self.sampled.entry(failure.symptoms).or_default() |= distinguishing(failure.trigger);
    }

    /// Whether the experiment has been made for this symptom beside each of its distinguishing features.
    pub fn has_sampled(&self, failure: &Cause) -> bool {
        let sampled = self.sampled.get(&failure.symptoms);
        sampled.is_some_and(|&it| distinguishing(failure.trigger).is_subset(it))
    }

    /// A race cannot be shown to go away.
    pub fn is_usable(&self) -> bool {
        !self.is_void && !self.cause.race
    }
}
