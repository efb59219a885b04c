//! Adds the reports of a run's shards up to one.

use super::{Finding, Report, Status, Tally};
use crate::{Options, Shard};
use jms_harness::Identity;

/// Reports that are not the shards of one run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadMerge {
    #[error("there is no report to merge")]
    Empty,
    #[error("only the reports of runs with --shard can be merged")]
    NotAShard,
    #[error("shard {0} is given twice")]
    Twice(Shard),
    #[error("shards {0} and {1} differ in their {2}, so they are not of one run")]
    Different(Shard, Shard, &'static str),
}

impl Report {
    /// The report of the whole run. It is incomplete if a shard is missing or incomplete.
    pub fn merge(shards: &[Self]) -> Result<Self, BadMerge> {
        let first = shards.first().ok_or(BadMerge::Empty)?;
        let all_there = check(first, shards)?;

        let mut tally = Tally::default();
        for report in shards {
            tally.traces += report.traces;
            tally.steps += report.steps;
            tally.unfinished += report.unfinished;
            tally.crashes += report.crashes;
            for rule in &report.rules {
                *tally.exercised.entry(rule.id).or_default() += rule.exercised;
                match rule.status {
                    Status::Unsupported => tally.unsupported |= rule.id,
                    Status::Inconclusive => tally.masked |= rule.id,
                    _ => {}
                }
            }
            report.doubts.iter().for_each(|doubt| tally.doubt(doubt.clone()));
        }
        distinct(shards).into_iter().for_each(|finding| tally.find(finding));
        tally.seed = first.seed;

        // A finding may be under a freedom, which has no status.
        let found = shards.iter().flat_map(|it| &it.findings).map(|it| it.rule);
        let freedoms = found.filter(|rule| rule.level() == jms_specs::Level::May);
        let options = Options {
            only: first.rules.iter().map(|rule| rule.id).chain(freedoms).collect(),
            strict: first.strict,
            assumptions: first.assumptions.clone(),
            ..Options::default()
        };
        let identity = Identity::new(&first.provider, &first.product, first.jms);
        let mut merged = tally.report(&identity, &options);
        merged.java = shards.iter().find_map(|report| report.java.clone());
        let profiles = shards.iter().map(|report| report.behaviours.clone());
        merged.behaviours = profiles.max_by_key(Vec::len).unwrap_or_default();
        merged.complete = all_there && shards.iter().all(|report| report.complete);
        // The shards ran side by side.
        merged.seconds = shards.iter().map(|it| it.seconds).fold(0.0, f64::max);
        merged.shrink_seconds = shards.iter().map(|it| it.shrink_seconds).fold(0.0, f64::max);
        merged.expect(&shards.iter().flat_map(Self::listed).cloned().collect());
        Ok(merged)
    }

    fn listed(&self) -> impl Iterator<Item = &crate::ExpectedFailure> {
        let found = self.findings.iter().flat_map(|finding| &finding.expected);
        found.chain(self.doubts.iter().flat_map(|doubt| &doubt.expected)).chain(&self.stale)
    }
}

/// Whether every shard of the run is there.
fn check(first: &Report, shards: &[Report]) -> Result<bool, BadMerge> {
    let ids = |report: &Report| report.rules.iter().map(|rule| rule.id).collect::<Vec<_>>();
    let first_shard = first.shard.ok_or(BadMerge::NotAShard)?;
    let mut seen = Vec::new();
    for report in shards {
        let shard = report.shard.ok_or(BadMerge::NotAShard)?;
        let likenesses = [
            ("number of shards", shard.of == first_shard.of),
            ("seed", report.seed == first.seed),
            ("provider", report.provider == first.provider && report.product == first.product),
            ("JMS version", report.jms == first.jms),
            ("assumptions", report.assumptions == first.assumptions),
            ("use of --strict", report.strict == first.strict),
            ("rules", ids(report) == ids(first)),
        ];
        if let Some((what, _)) = likenesses.into_iter().find(|(_, alike)| !alike) {
            return Err(BadMerge::Different(first_shard, shard, what));
        }
        if seen.contains(&shard) {
            return Err(BadMerge::Twice(shard));
        }
        seen.push(shard);
    }
    Ok(seen.len() == usize::from(first_shard.of))
}

/// The best proof of each failure.
fn distinct(shards: &[Report]) -> Vec<Finding> {
    let mut all: Vec<&Finding> = shards.iter().flat_map(|report| &report.findings).collect();
    all.sort_by_key(|finding| (!finding.minimal, finding.steps));
    let mut kept = Vec::<Finding>::new();
    for finding in all {
        let same = |other: &&mut Finding| {
            let alike = (other.rule, &other.shape) == (finding.rule, &finding.shape);
            let unshrunk = !finding.minimal && other.kinds().any(|kind| kind == finding.kind());
            other.level == finding.level && (alike || unshrunk)
        };
        match kept.iter_mut().find(same) {
            Some(best) => {
                best.occurrences += finding.occurrences;
                finding.kinds().for_each(|kind| best.note_kind(kind));
            }
            None => kept.push(finding.clone()),
        }
    }
    kept
}
