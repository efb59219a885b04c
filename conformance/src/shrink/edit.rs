//! Changes to a list of calls. They refer to the original list, so any number can be combined.

use super::names::{Name, names, rename, renumber};
use jms_model::vocabulary::*;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub remove: Vec<usize>,
    pub replace: Vec<(usize, Call)>,
    /// Puts a call right after this one.
    pub insert: Vec<(usize, Call)>,
    pub rename: Vec<(Name, u32)>,
}

impl Edit {
    pub fn removing(indices: impl IntoIterator<Item = usize>) -> Self {
        Self { remove: indices.into_iter().collect(), ..Self::default() }
    }

    pub fn replacing(calls: impl IntoIterator<Item = (usize, Call)>) -> Self {
        Self { replace: calls.into_iter().collect(), ..Self::default() }
    }

    /// Puts what `instead` gives in the place of each call, or of the inner call of a `within` or
    /// `begin`. `None` leaves the call as it is.
    pub fn rewriting(calls: &[Call], mut instead: impl FnMut(&Call) -> Option<Vec<Call>>) -> Self {
        let mut edit = Self::default();
        for (index, call) in calls.iter().enumerate() {
            let Some(new) = instead(call.innermost()) else { continue };
            let mut new = new.into_iter().map(|inner| around(call, inner));
            match new.next() {
                None => edit.remove.push(index),
                Some(first) if first == *call => {}
                Some(first) => edit.replace.push((index, first)),
            }
            edit.insert.extend(new.map(|it| (index, it)));
        }
        edit
    }

    /// Changes each call, or the inner call of a `within` or `begin`.
    pub fn changing(calls: &[Call], change: impl Fn(&mut Call)) -> Self {
        Self::rewriting(calls, |call| {
            let mut call = call.clone();
            change(&mut call);
            Some(vec![call])
        })
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn only_removes(&self) -> bool {
        self.replace.is_empty() && self.insert.is_empty() && self.rename.is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let touched = |edit: &Self| -> BTreeSet<usize> {
            let changed = edit.replace.iter().chain(&edit.insert).map(|(index, _)| *index);
            changed.chain(edit.remove.iter().copied()).collect()
        };
        !touched(self).is_disjoint(&touched(other))
    }

    pub fn renaming(from: Name, to: u32) -> Self {
        Self { rename: vec![(from, to)], ..Self::default() }
    }
}

/// The inner call, made as the outer call makes its own.
pub fn around(outer: &Call, call: Call) -> Call {
    let mut whole = outer.clone();
    match &mut whole {
        Call::Within { inner, .. } | Call::Begin { inner, .. } => **inner = call,
        plain => *plain = call,
    }
    whole
}

/// The edited calls, less those on objects that are no longer created. `None` if that takes the
/// last call, which is the one that fails.
pub fn apply(calls: &[Call], edits: &[&Edit]) -> Option<Vec<Call>> {
    let (placed, last_kept) = placed(calls, edits);
    let mut edited: Vec<Call> = placed.into_iter().map(|(_, call)| call).collect();
    renumber(&mut edited);
    last_kept.then_some(edited)
}

/// The edited calls under their old names, each with the place that it has or follows, and whether
/// the last of them still has its object.
pub fn placed(calls: &[Call], edits: &[&Edit]) -> (Vec<(usize, Call)>, bool) {
    let mut slots: Vec<Vec<Call>> = calls.iter().map(|call| vec![call.clone()]).collect();
    for (index, call) in edits.iter().flat_map(|edit| &edit.replace) {
        slots[*index] = vec![call.clone()];
    }
    for &index in edits.iter().flat_map(|edit| &edit.remove) {
        slots[index].clear();
    }
    for (index, call) in edits.iter().flat_map(|edit| &edit.insert) {
        slots[*index].push(call.clone());
    }

    let (mut edited, mut created, mut last_kept) = (Vec::new(), BTreeSet::new(), false);
    for (index, slot) in slots.into_iter().enumerate() {
        for mut call in slot {
            for &(from, to) in edits.iter().flat_map(|edit| &edit.rename) {
                rename(&mut call, from, to);
            }
            last_kept = call.subject().is_none_or(|subject| created.contains(&subject));
            if last_kept {
                created.extend(call.creates());
                edited.push((index, call));
            }
        }
    }
    (edited, last_kept)
}

/// The places of the calls that use the name.
pub fn uses(calls: &[Call], name: Name) -> impl Iterator<Item = usize> {
    (0..calls.len()).filter(move |&index| names(&calls[index]).contains(&name))
}
