//! Runs the search and says what it established.

use super::{Machine, Property, liveness, symmetry};
use crate::{Step, Trace};
use enumset::EnumSet;
use stateright::{Checker, Model};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    pub states: usize,
    pub transitions: usize,
    /// Steps from the end of the set-up to the furthest state. With several threads the search is
    /// not strictly breadth first, so this can be a little too high. Absent if it was depth first.
    pub depth: Option<usize>,
    /// Whether every reachable state was visited. If not, an unbroken invariant is not proved.
    pub exhausted: bool,
    pub properties: Vec<PropertyResult>,
    /// A shortest trace to a state that breaks [`Self::LIVENESS`].
    pub stuck: Option<Trace>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PropertyResult {
    pub property: Property,
    pub invariant: &'static str,
    /// A shortest trace that breaks the invariant.
    pub counterexample: Option<Trace>,
    pub witness: &'static str,
    pub witnessed: bool,
}

impl Checked {
    pub const LIVENESS: &str = liveness::STATEMENT;

    pub fn passed(&self) -> bool {
        let holds = |result: &PropertyResult| result.counterexample.is_none() && result.witnessed;
        self.exhausted && self.stuck.is_none() && self.properties.iter().all(holds)
    }
}

impl Machine {
    /// Searches the scope, giving up after `limit` transitions.
    pub fn check(&self, threads: usize, limit: usize) -> Checked {
        let search = self.clone().checker().threads(threads).target_state_count(limit);
        if self.depth_first {
            let search = search.symmetry_fn(symmetry::representative).spawn_dfs().join();
            Checked { depth: None, ..self.conclude(&search, limit) }
        } else {
            self.conclude(&search.spawn_bfs().join(), limit)
        }
    }

    fn conclude(&self, search: &impl Checker<Self>, limit: usize) -> Checked {
        let discoveries = search.discoveries();
        let counterexample =
            |name| discoveries.contains_key(name).then(|| self.shortest(name)).flatten();
        let result = |property: Property| {
            let (invariant, witness) = (property.invariant().name, property.witness().name);
            PropertyResult {
                property,
                invariant,
                counterexample: counterexample(invariant),
                witness,
                witnessed: discoveries.contains_key(witness),
            }
        };
        Checked {
            states: search.unique_state_count(),
            transitions: search.state_count(),
            depth: Some(search.max_depth().saturating_sub(1)),
            // stateright calls a truncated search done, and stops once all is discovered.
            exhausted: search.state_count() < limit
                && discoveries.len() < Model::properties(self).len(),
            properties: (EnumSet::all().iter().map(result))
                .filter(|it| self.properties().contains(it.property) || it.counterexample.is_some())
                .collect(),
            stuck: counterexample(Checked::LIVENESS),
        }
    }

    /// A shortest trace that reaches the property's witness.
    pub fn witness(&self, property: Property) -> Option<Trace> {
        self.shortest(property.witness().name)
    }

    /// stateright's paths are shortest only for one property on one thread.
    pub(super) fn shortest(&self, name: &'static str) -> Option<Trace> {
        let focused = Self { focus: Some(name), ..self.clone() };
        let path = focused.checker().spawn_bfs().join().discoveries().into_values().next()?;
        let steps: Vec<Step> = self.setup().chain(path.into_actions()).collect();
        Some(Trace::new(self.context.jms(), crate::Assumptions::default(), steps))
    }
}
