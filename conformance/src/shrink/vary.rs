//! Measures the trigger of a minimal trace, by what becomes of the traces around it.

use super::alternatives::alternatives;
use super::edit::apply;
use super::passes::{self, Script};
use super::{Attempt, Shrinker, parallel};
use crate::cause::Variations;
use crate::evidence::Evidence;
use jms_model::coverage::features;
use std::sync::OnceLock;

impl Shrinker<'_> {
    /// What became of each, and the variants that fail alike. Nothing if the time ran out.
    pub(super) fn vary(&self) -> Option<(Variations, Vec<Evidence>)> {
        let calls = self.calls();
        let script =
            Script { calls: &calls, evidence: &self.best, context: self.testbed.context() };
        // The round that showed the trace to be minimal has tried all that is plainer.
        let plainer = passes::all().into_iter().flat_map(|pass| pass(&script));
        let clean = plainer.filter_map(|edit| *self.spent.get(&apply(&calls, &[&edit])?)?);
        let mut passed = Vec::from_iter(clean.filter(|it| it.is_telling).map(|it| it.features));

        let mut variants = Vec::new();
        let replay = |calls: &Vec<_>| self.try_candidate(calls, &OnceLock::new());
        for attempt in parallel::each(self.testbed, &self.best, &alternatives(&calls), replay) {
            match attempt {
                Attempt::Failed(evidence) => variants.push(*evidence),
                Attempt::Passed(clean) => passed.extend(clean.map(|it| it.features)),
                Attempt::CutOff => return None,
            }
        }
        let failed = variants.iter().map(|it| features(&it.steps)).collect();
        Some((Variations { minimal: features(&self.best.steps), failed, passed }, variants))
    }
}
