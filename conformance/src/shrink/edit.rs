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

    pub fn only_removes_from(&self, places: &BTreeSet<usize>) -> bool {
        *self == Self::removing(self.remove.iter().copied())
            && self.remove.iter().any(|index| places.contains(index))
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

/// The edited calls, less those on objects that are no longer created. `None` if that takes the
/// last call, which is the one that fails.
pub fn apply(calls: &[Call], edits: &[&Edit]) -> Option<Vec<Call>> {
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
    for mut call in slots.into_iter().flatten() {
        for &(from, to) in edits.iter().flat_map(|edit| &edit.rename) {
            rename(&mut call, from, to);
        }
        last_kept = call.subject().is_none_or(|subject| created.contains(&subject));
        if last_kept {
            created.extend(call.creates());
            edited.push(call);
        }
    }
    renumber(&mut edited);
    last_kept.then_some(edited)
}

/// The places of the calls that use the name.
pub fn uses(calls: &[Call], name: Name) -> impl Iterator<Item = usize> {
    (0..calls.len()).filter(move |&index| names(&calls[index]).contains(&name))
}
