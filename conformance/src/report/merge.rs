//! Adds the reports of a run's shards up to one.

use super::{Doubt, Finding, Report, Status, Tally, Verdict};
use crate::{ExpectedFailures, Options, Shard};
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
        // The report of a run that could not start knows nothing but why.
        let (unstarted, shards): (Vec<_>, Vec<_>) =
            shards.iter().cloned().partition(Self::is_unstarted);
        let Some(first) = shards.first() else {
            return unstarted.into_iter().next().ok_or(BadMerge::Empty);
        };
        let (all_there, shards) = (check(first, &shards)?, &shards[..]);

        let mut tally = Tally::default();
        tally.doubt_all(unstarted.into_iter().flat_map(|it| it.doubts));
        for report in shards {
            tally.traces += report.traces;
            tally.probes += report.probes;
            tally.round_trips += report.round_trips;
            tally.incidents.extend(report.incidents.iter().cloned());
            report.limits.iter().for_each(|limit| tally.limits.declare(limit.clone()));
            tally.features |= report.features.unwrap_or_default();
            report.trials.iter().for_each(|(key, it)| tally.trial(key.clone(), it.clone()));
            tally.steps += report.steps;
            tally.unfinished += report.unfinished;
            tally.crashes += report.crashes;
            tally.loads += report.loads;
            for rule in &report.rules {
                *tally.exercised.entry(rule.id).or_default() += rule.exercised;
                match rule.status {
                    Status::Unsupported => tally.limits.ruled_out |= rule.id,
                    Status::NotApplicable => tally.moot |= rule.id,
                    Status::Inconclusive => tally.masked |= rule.id,
                    _ => {}
                }
            }
            tally.doubt_all(report.doubts.iter().map(|it| Doubt { trace: None, ..it.clone() }));
            let is_unexplained = report.complete && report.open_doubts().count() == 0;
            if report.verdict == Verdict::Inconclusive && is_unexplained {
                tally.doubt(Doubt::new("a shard was inconclusive".to_owned(), Default::default()));
            }
            for finding in &report.findings {
                tally.find(Finding { trace: Default::default(), ..finding.clone() });
            }
        }
        let is_mended = |id: &&String| shards.iter().all(|it| it.mended.contains(id));
        tally.mended = first.mended.iter().filter(is_mended).cloned().collect();
        tally.seed = first.seed;

        let options = Options {
            only: first.rules.iter().map(|rule| rule.id).collect(),
            strict: first.strict,
            scope: first.scope.clone(),
            assumptions: first.assumptions.clone(),
            expected: ExpectedFailures::as_met_by(shards),
            ..Options::default()
        };
        let mut identity = Identity::new(&first.provider, &first.product, first.jms);
        identity.departures.clone_from(&first.departures);
        identity.cures.clone_from(&first.cures);
        let mut merged = tally.report(&identity, &options);
        merged.java = shards.iter().find_map(|report| report.java.clone());
        merged.launch = shards.iter().find_map(|report| report.launch.clone());
        let profiles = shards.iter().map(|report| report.behaviours.clone());
        merged.behaviours = profiles.max_by_key(Vec::len).unwrap_or_default();
        merged.complete = all_there && shards.iter().all(|report| report.complete);
        merged.reach = shards.iter().filter_map(|it| it.reach).max_by_key(|it| it.triples.reached);
        // The shards ran side by side.
        merged.seconds = shards.iter().map(|it| it.seconds).fold(0.0, f64::max);
        merged.shrink_seconds = shards.iter().map(|it| it.shrink_seconds).fold(0.0, f64::max);
        merged.expect(&options.expected);
        Ok(merged)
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
            ("scope", report.scope == first.scope),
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
