//! The run-time switches that the instrumented copy of the model calls. Each mutant has a number.

pub mod typed;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

/// A run that takes more steps than this is in an endless loop or recursion.
pub const STEP_BUDGET: usize = 1_000_000;

thread_local! {
    static ACTIVE: Cell<Option<usize>> = const { Cell::new(None) };
    static STEPS: Cell<usize> = const { Cell::new(0) };
    static REACHED: RefCell<BTreeSet<usize>> = const { RefCell::new(BTreeSet::new()) };
}

/// Whether this is the mutant on trial.
pub fn on(mutant: usize) -> bool {
    step();
    if ACTIVE.get().is_none() {
        REACHED.with_borrow_mut(|reached| reached.insert(mutant));
    }
    ACTIVE.get() == Some(mutant)
}

/// Each switch and each turn of a loop is a step.
pub fn step() {
    assert!(STEPS.replace(STEPS.get() + 1) < STEP_BUDGET, "the step budget is spent");
}

/// Runs the model as it is written, and also gives the mutants whose switches it passed.
pub fn unmutated<T>(run: impl FnOnce() -> T) -> (T, BTreeSet<usize>) {
    ACTIVE.set(None);
    STEPS.set(0);
    (run(), REACHED.take())
}

/// What came of running a check against a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Survived,
    /// The check failed, panicked or did not end.
    Caught,
    /// It would not have compiled by itself, so it is no mutant.
    IllTyped,
}

pub fn mutated(mutant: usize, passes: impl FnOnce() -> bool) -> Fate {
    ACTIVE.set(Some(mutant));
    STEPS.set(0);
    match panic::catch_unwind(AssertUnwindSafe(passes)) {
        Ok(true) => Fate::Survived,
        Err(payload) if payload.is::<typed::IllTyped>() => Fate::IllTyped,
        Ok(false) | Err(_) => Fate::Caught,
    }
}

#[cfg(test)]
mod tests {
    use super::typed::{Fallback, Operands, ValueOf};
    use super::*;

    #[test]
    fn only_the_switch_on_trial_is_on() {
        assert_eq!(unmutated(|| on(1) || on(3)), (false, BTreeSet::from([1, 3])));
        assert_eq!(mutated(1, || !on(3)), Fate::Survived);
        assert_eq!(mutated(3, || !on(3)), Fate::Caught);
    }

    #[test]
    fn an_endless_loop_is_caught() {
        assert_eq!(mutated(1, || std::iter::repeat(1).all(on)), Fate::Caught);
    }

    #[test]
    fn what_a_type_lacks_makes_no_mutant() {
        assert_eq!(mutated(1, || Operands(3, 2).minus() == 1), Fate::Survived);
        assert_eq!(mutated(1, || Operands("a", "b").minus()), Fate::IllTyped);
        assert_eq!(mutated(1, || ValueOf::<u8>::TYPE.by_default() == 0), Fate::Survived);
        assert_eq!(mutated(1, || ValueOf::<Fate>::TYPE.by_default()), Fate::IllTyped);
    }
}
