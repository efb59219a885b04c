//! Tells a feature that is not offered from a call that is not offered in every form.
//!
//! A call can be unsupported for a reason beside its feature: a pool has no third topic, a preset
//! client identifier allows no second connection, a message cannot be made. The same call then
//! succeeds elsewhere in the run, and the feature must still be tested.

use super::Limit;
use itertools::Itertools;
use jms_model::coverage::{Feature, Features};
use jms_model::vocabulary::Outcome;
use jms_model::{Gap, Judgement};
use jms_specs::{Area, Rules};
use std::collections::{HashMap, HashSet};

/// The feature that a call needs, and its label.
type Use = (Feature, &'static str);

#[derive(Default)]
pub(crate) struct Limits {
    offered: HashSet<Use>,
    /// The rules that an unsupported call keeps from being tested, unless it is also offered.
    unmade: HashMap<Use, Rules>,
    /// The rules about what the provider lacks or refuses, and those that a shard could not test.
    pub(super) ruled_out: Rules,
    /// The unsupported calls that the report names, one of each kind.
    unsupported: Vec<Gap>,
    /// What the set-up is declared to forbid or has lost, and what a shard has reported.
    declared: Vec<Limit>,
}

impl Limits {
    pub(super) fn count(&mut self, judgement: &Judgement) {
        self.offered.extend(&judgement.offered);
        for gap in &judgement.gaps {
            match (&gap.outcome, use_in(gap)) {
                (Outcome::Unsupported(_), Some(it)) => {
                    *self.unmade.entry(it).or_default() |= gap.untestable;
                }
                _ => self.ruled_out |= gap.untestable,
            }
        }
    }

    pub(super) fn note_unsupported(&mut self, gap: &Gap) {
        let kind = |it: &Gap| (use_in(it), call_name(it));
        if self.unsupported.iter().all(|it| kind(it) != kind(gap)) {
            self.unsupported.push(gap.clone());
        }
    }

    pub fn declare(&mut self, limit: Limit) {
        if self.declared.iter().all(|it| it.name != limit.name) {
            self.declared.push(limit);
        }
    }

    /// The rules that need something which is not offered.
    pub fn untestable(&self) -> Rules {
        let never_made = self.unmade.iter().filter(|(it, _)| !self.offered.contains(it));
        self.ruled_out | never_made.map(|(_, rules)| *rules).collect::<Rules>()
    }

    /// The features that the provider or its set-up has been seen not to offer.
    pub fn lacking(&self) -> Features {
        let shares = self.untestable().is_disjoint(Area::SHARED.rules());
        let features = self.listed().into_iter().filter_map(|it| it.feature);
        features.chain((!shares).then_some(Feature::Shared)).collect()
    }

    pub(super) fn listed(&self) -> Vec<Limit> {
        let unsupported = self.unsupported.iter().filter_map(|gap| {
            let feature = use_in(gap).filter(|it| !self.offered.contains(it)).map(|it| it.0);
            let name = feature.map_or(call_name(gap).to_owned(), |it| it.to_string());
            Some(Limit { name, feature, reason: gap.outcome.why_not_made()?.to_owned() })
        });
        let all = self.declared.iter().cloned().chain(unsupported);
        all.unique_by(|it| it.name.clone()).sorted_by(|a, b| a.name.cmp(&b.name)).collect()
    }
}

fn use_in(gap: &Gap) -> Option<Use> {
    gap.feature.map(|it| (it, gap.call.label()))
}

/// An adapter that cannot begin a call on another thread may well have the call.
fn call_name(gap: &Gap) -> &'static str {
    if gap.call == *gap.call.innermost() { gap.call.label() } else { gap.call.name() }
}
