//! Selectors from the whole grammar, with messages on both sides of them.
//!
//! Each property has a *pivot* value. Literals are computed from the pivots, so that a message of
//! pivots lies on every boundary, and the other messages stray a little from it.

mod conditions;
mod fields;
mod invalid;
mod spelling;
#[cfg(test)]
mod tests;

use fastrand::Rng;
use fields::Field;
use jms_model::selector::{Selectable, Selector};
use jms_model::vocabulary::{Content, Settings};
use proptest::prelude::{Strategy, any};

const SELECTORS: usize = 3;
const INVALID: usize = 2;
const CONTENTS: usize = 6;

/// How many messages are tried in search of one on a given side of a selector.
const TRIES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// Valid once any `${m1.id}` or `${m1.timestamp}`, up to `m3`, is filled in.
    pub selectors: Vec<String>,
    /// Every provider must refuse these.
    pub invalid: Vec<String>,
    pub contents: Vec<Content>,
}

pub fn selection() -> impl Strategy<Value = Selection> {
    any::<u64>().prop_map(|seed| Author { rng: Rng::with_seed(seed), fields: vec![] }.selection())
}

struct Author {
    rng: Rng,
    /// The properties and headers that the selectors name so far.
    fields: Vec<Field>,
}

/// As a producer with default settings would send it.
fn selectable(content: &Content) -> Selectable<'_> {
    let Settings { non_persistent, priority, .. } = Settings::default();
    Selectable { content, non_persistent, priority, headers: None }
}

impl Author {
    fn selection(mut self) -> Selection {
        let plain: Vec<_> = (0..SELECTORS).map(|_| self.selector()).collect();
        let contents = self.contents(&plain);
        let invalid = plain[..INVALID].iter().map(|it| self.spoil(&it.to_string())).collect();
        let mut selectors: Vec<_> = plain.iter().map(|it| self.respell(it)).collect();
        if self.one_in(6) {
            selectors[0] = self.learnt(&selectors[0]);
        }
        Selection { selectors, invalid, contents }
    }

    /// One that no provider may refuse, and that is defined for the pivots.
    fn selector(&mut self) -> Selector {
        loop {
            let known = self.fields.len();
            let predicates = self.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 6]);
            let selector = Selector::from(self.condition(predicates));
            let is_defined = selector.evaluate(&selectable(&self.pivots())).matches.is_some();
            if is_defined && !selector.may_be_refused() {
                return selector;
            }
            self.fields.truncate(known);
        }
    }

    /// A selector on a header that only the send can tell, alone or joined to another.
    fn learnt(&mut self, other: &str) -> String {
        let message = self.rng.u8(1..=3);
        let learnt = if self.rng.bool() {
            format!("JMSMessageID {} '${{m{message}.id}}'", self.pick(&["=", "=", "<>"]))
        } else {
            format!("JMSTimestamp {} ${{m{message}.timestamp}}", self.comparison())
        };
        match self.pick(&[None, None, Some("AND"), Some("OR")]) {
            Some(junction) => format!("{learnt} {junction} ({other})"),
            None => learnt,
        }
    }

    fn contents(&mut self, selectors: &[Selector]) -> Vec<Content> {
        let mut contents = vec![self.pivots()];
        for selector in selectors {
            for side in [true, false] {
                let is_on_side =
                    |it: &Content| selector.evaluate(&selectable(it)).matches == Some(side);
                if !contents.iter().any(is_on_side) {
                    contents.extend((0..TRIES).map(|_| self.stray()).find(is_on_side));
                }
            }
        }
        contents.resize_with(contents.len().max(CONTENTS), || self.stray());
        self.rng.shuffle(&mut contents);
        contents
    }

    fn one_in(&mut self, sides: usize) -> bool {
        self.rng.usize(..sides) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }
}
