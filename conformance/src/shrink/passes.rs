//! What to try, from the boldest cut to the finest. Every edit makes the calls fewer or plainer.

use super::arguments::arguments;
use super::edit::{Edit, placed, uses};
use super::names::{Family, Name, name_of, names};
use super::substitutes::substitutes;
use crate::cause::corners;
use crate::evidence::Evidence;
use jms_model::coverage::{Features, features};
use jms_model::vocabulary::*;
use jms_model::{Context, Step};
use std::collections::BTreeSet;

/// The calls to shrink, and what they gave when they last failed.
pub struct Script<'a> {
    pub calls: &'a [Call],
    pub evidence: &'a Evidence,
    pub context: &'a Context,
}

pub type Pass = fn(&Script) -> Vec<Edit>;

pub const COARSE: [Pass; 2] = [objects, messages_and_chunks];
/// The passes that try each call, which a backlog has too many of.
const FINE: [Pass; 4] = [single_calls, merges, narrower_closes, plainer_forms];

pub fn all() -> Vec<Pass> {
    [&[slices as Pass][..], &COARSE, &FINE].concat()
}

impl Script<'_> {
    /// The calls before the one that fails.
    pub fn leading(&self) -> std::ops::Range<usize> {
        0..self.calls.len().saturating_sub(1)
    }

    pub fn all_but(&self, kept: impl Fn(usize) -> bool) -> Edit {
        Edit::removing(self.leading().filter(|&index| !kept(index)))
    }

    pub fn names(&self) -> BTreeSet<Name> {
        self.calls.iter().flat_map(names).collect()
    }

    /// The places of the calls that the judge needs in order to reach the same verdict.
    pub fn needed_calls(&self) -> BTreeSet<usize> {
        let steps = super::slicing::needed_steps(self.context, self.evidence);
        let asked = self.evidence.asked().enumerate();
        asked
            .filter(|(_, (step, _))| steps.binary_search(step).is_ok())
            .map(|(index, _)| index)
            .collect()
    }

    /// Keeps the wait that lets a begun call get going. Without it a trace may still fail, but only
    /// now and then.
    pub fn keep_head_starts(&self, edit: &mut Edit) {
        let (outcomes, removed) = (self.outcomes(), edit.remove.clone());
        edit.remove.retain(|&index| {
            let follows_begin = index.checked_sub(1).is_some_and(|begin| {
                matches!(self.calls[begin], Call::Begin { .. }) && !removed.contains(&begin)
            });
            let is_wait = matches!(self.calls[index], Call::Await { .. });
            !(follows_begin && is_wait && outcomes[index] == Some(&Outcome::Nothing))
        });
    }

    /// What each call gave.
    pub fn outcomes(&self) -> Vec<Option<&Outcome>> {
        self.evidence.asked().map(|(_, step)| step.outcome.as_ref()).collect()
    }

    /// The features after the edit, if each call that stays gives what it gave.
    pub fn features_after(&self, edit: &Edit) -> Features {
        let outcomes = self.outcomes();
        let step = |(index, call): (usize, Call)| {
            let outcome = outcomes[index].filter(|_| call.name() == self.calls[index].name());
            let mut step = Step::from(call);
            step.outcome = outcome.cloned();
            step
        };
        features(&placed(self.calls, &[edit]).0.into_iter().map(step).collect::<Vec<_>>())
    }

    /// The message that each call sent or received.
    fn messages(&self) -> Vec<Option<MessageId>> {
        let message = |(_, step): (usize, &Step)| match (&step.call, &step.outcome) {
            (Call::Send(Sending { message, .. }), _) => Some(*message),
            (_, Some(Outcome::Event(event))) => match &**event {
                Event::Entered { delivery, .. } => delivery.message,
                Event::Completed { message, .. } => Some(*message),
                _ => None,
            },
            (_, Some(Outcome::Received(delivery))) => delivery.message,
            _ => None,
        };
        self.evidence.asked().map(message).collect()
    }
}

/// Keeps only what the judge needs, and then ever more of what was done with those objects.
pub fn slices(script: &Script) -> Vec<Edit> {
    let (calls, messages) = (script.calls, script.messages());
    let causes = script.needed_calls();
    let objects: BTreeSet<_> = causes.iter().filter_map(|&index| calls[index].creates()).collect();
    let needed = |index: usize| causes.contains(&index);
    let on_them = |index: usize| {
        calls[index].subject().is_none_or(|it| objects.contains(&it))
            && calls[index].creates().is_none()
    };
    let carries = |index: usize| messages[index].is_some();
    let involved: BTreeSet<_> = causes.iter().filter_map(|&index| messages[index]).collect();
    vec![
        script.all_but(needed),
        script.all_but(|index| {
            needed(index) || messages[index].is_some_and(|it| involved.contains(&it))
        }),
        script.all_but(|index| needed(index) || (on_them(index) && !carries(index))),
        script.all_but(|index| needed(index) || (on_them(index) && carries(index))),
        script.all_but(|index| needed(index) || on_them(index)),
    ]
}

/// Removes an object or a destination, or every call of one kind.
pub fn objects(script: &Script) -> Vec<Edit> {
    let last = script.leading().end;
    let named = (script.names().into_iter())
        .filter(|(family, _)| ![Family::Message, Family::Task].contains(family))
        .map(|name| Edit::removing(uses(script.calls, name)));
    let labels: BTreeSet<_> =
        script.calls.iter().filter(|it| it.creates().is_none()).map(Call::label).collect();
    let kinds = labels
        .into_iter()
        .map(|label| script.all_but(|index| script.calls[index].label() != label));
    named.chain(kinds).filter(|edit| !edit.remove.contains(&last)).collect()
}

/// Removes calls that can only go together: a send with its receives, or neighbours.
fn messages_and_chunks(script: &Script) -> Vec<Edit> {
    let messages = script.messages();
    let sent: Vec<_> = messages.iter().flatten().collect::<BTreeSet<_>>().into_iter().collect();
    let without = |some: &[&MessageId]| {
        script.all_but(|index| messages[index].is_none_or(|it| some.binary_search(&&it).is_err()))
    };
    let mut edits: Vec<_> = sent.chunks(sent.len().div_ceil(16).max(1)).map(without).collect();
    let loose: Vec<usize> =
        script.leading().filter(|&index| script.calls[index].creates().is_none()).collect();
    let size = (loose.len() / 6).max(2);
    let stride = if size == 2 { 1 } else { size };
    let chunks = (0..loose.len()).step_by(stride).map(|start| loose.iter().skip(start).take(size));
    edits.extend(chunks.map(|chunk| Edit::removing(chunk.copied())));
    edits
}

fn plainer_forms(script: &Script) -> Vec<Edit> {
    let present = script.features_after(&Edit::default());
    let mut edits = [substitutes(script), arguments(script)].concat();
    edits.retain(|edit| corners(script.features_after(edit) - present).is_empty());
    edits
}

pub fn single_calls(script: &Script) -> Vec<Edit> {
    script.leading().rev().map(|index| Edit::removing([index])).collect()
}

/// Lets an earlier object or name do the work of a later one.
pub fn merges(script: &Script) -> Vec<Edit> {
    let created: Vec<(usize, Object)> = (script.calls.iter().enumerate())
        .filter_map(|(index, call)| Some((index, call.creates()?)))
        .collect();
    let mut edits = Vec::new();
    for (place, &later) in created.iter().enumerate() {
        let peers =
            created[..place].iter().filter(|(_, it)| it.kind() == later.1.kind() && *it != later.1);
        edits.extend(peers.flat_map(|&earlier| merge(script, earlier, later)));
    }
    let plain = [Family::Queue, Family::Topic, Family::ClientId, Family::Subscription];
    let renamed =
        script.names().into_iter().filter(|(family, number)| plain.contains(family) && *number > 1);
    edits.extend(renamed.map(|name| Edit::renaming(name, 1)));
    edits.retain(|edit| !edit.remove.contains(&script.leading().end));
    edits
}

fn merge(
    script: &Script,
    (first, earlier): (usize, Object),
    (second, later): (usize, Object),
) -> Vec<Edit> {
    let calls = script.calls;
    let mut merged = Edit::renaming(name_of(later), name_of(earlier).1);
    merged.remove.push(second);
    let claim = |object| {
        (0..calls.len()).find(|&index| {
            matches!(calls[index], Call::SetClientId { .. })
                && calls[index].subject() == Some(object)
        })
    };
    if let Some(late) = claim(later) {
        merged.remove.push(late);
        merged.insert.extend(claim(earlier).is_none().then(|| (first, calls[late].clone())));
    }
    let mut edits = vec![merged.clone()];
    if let Some(close) = calls.iter().position(|call| *call == Call::Close { object: earlier }) {
        edits.push(Edit { remove: [&merged.remove[..], &[close]].concat(), ..merged.clone() });
    }
    // The later session's mode may be the one that matters.
    if let (
        &Call::CreateSession { connection, session, .. },
        &Call::CreateSession { mode, ignored_mode, mode_only, .. },
    ) = (&calls[first], &calls[second])
    {
        merged.replace.push((
            first,
            Call::CreateSession { connection, session, mode, ignored_mode, mode_only },
        ));
        edits.push(merged);
    }
    edits
}

/// Closes a child in place of its parent. What was opened again afterwards can then be merged away.
fn narrower_closes(script: &Script) -> Vec<Edit> {
    let mut edits = Vec::new();
    for index in script.leading() {
        let Call::Close { object } = script.calls[index] else { continue };
        let is_its =
            |it: &&Call| it.subject() == Some(object) && !matches!(it, Call::CreateProducer { .. });
        let children = script.calls[..index].iter().filter(is_its).filter_map(Call::creates);
        edits.extend(children.map(|object| Edit::replacing([(index, Call::Close { object })])));
    }
    edits
}
