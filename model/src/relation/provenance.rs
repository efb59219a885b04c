//! How the state came to be, which the model checker leaves out when it compares states.

use jms_specs::{Rule, Rules};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

/// A value that equality and hashing skip, so that the checker merges states that differ only in
/// their past. Nothing in one may decide whether a machine's step is a violation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Aside<T> {}

impl<T> Hash for Aside<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T> Deref for Aside<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Aside<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The end of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    pub step: usize,
    pub time: u64,
}

impl Moment {
    pub fn did(self, did: &'static str) -> Deed {
        Deed { at: self, did }
    }
}

/// What a step did, worded to be followed by the name of what it did it to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deed {
    pub at: Moment,
    pub did: &'static str,
}

/// Why a message must arrive, or must not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub event: Deed,
    /// The most specific rule that says so.
    pub rule: Rule,
    /// The other rules that say so.
    pub also: Rules,
    /// The rules that are to blame only if their circumstance turns out to matter.
    pub circumstances: Rules,
}

impl Ground {
    pub fn new(event: Deed, rule: Rule) -> Self {
        Self { event, rule, also: Rules::empty(), circumstances: Rules::empty() }
    }

    pub fn also(mut self, rules: impl Into<Rules>) -> Self {
        self.also |= rules.into();
        self
    }

    pub fn amid(mut self, circumstances: impl Into<Rules>) -> Self {
        self.circumstances |= circumstances.into();
        self
    }

    pub fn rules(&self) -> Rules {
        self.also | self.circumstances | self.rule
    }
}

/// The rules if the condition holds, and otherwise none.
pub(super) fn when(condition: bool, rules: impl Into<Rules>) -> Rules {
    if condition { rules.into() } else { Rules::empty() }
}
