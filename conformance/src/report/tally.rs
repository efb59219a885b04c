//! Adds judgements up to a report.

use super::{Doubt, FORMAT, Finding, Report, RuleResult, Status, Verdict};
use crate::Options;
use jms_harness::Identity;
use jms_model::Judgement;
use jms_specs::{Level, Rule, Rules};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Tally {
    pub seed: Option<u64>,
    pub(super) traces: u64,
    pub(super) steps: u64,
    pub crashes: u64,
    pub unfinished: u64,
    pub(super) exercised: BTreeMap<Rule, u64>,
    pub unsupported: Rules,
    pub masked: Rules,
    findings: Vec<Finding>,
    doubts: Vec<Doubt>,
}

impl Tally {
    pub fn traces(&self) -> u64 {
        self.traces
    }

    pub fn count(&mut self, judgement: &Judgement) {
        self.traces += u64::from(judgement.steps > 0);
        self.steps += judgement.steps as u64;
        self.unsupported |= judgement.unsupported;
        for rule in judgement.exercised {
            *self.exercised.entry(rule).or_default() += 1;
        }
    }

    pub fn find(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        // Providers put names in their messages, and names differ only in their digits.
        let gist = |doubt: &Doubt| doubt.reason.replace(|it: char| it.is_ascii_digit(), "");
        match self.doubts.iter_mut().find(|other| {
            (other.rule, other.level) == (doubt.rule, doubt.level) && gist(other) == gist(&doubt)
        }) {
            Some(first) => first.occurrences += doubt.occurrences,
            None => self.doubts.push(doubt),
        }
    }

    /// A suspicion adds nothing to a finding of its kind.
    pub fn drop_doubts_settled_by(&mut self, findings: &[Finding]) {
        self.doubts.retain(|doubt| !findings.iter().any(|finding| finding.settles(doubt)));
    }

    pub fn report(mut self, identity: &Identity, options: &Options) -> Report {
        self.findings.retain(|finding| !finding.rules().is_disjoint(options.only));
        self.findings.sort_by_key(|it| (Reverse(it.level), it.rule, it.shape.clone()));
        let broken = |id| self.findings.iter().any(|it| it.breaks(id, options.strict));
        let result = |id: Rule| {
            let exercised = self.exercised.get(&id).copied().unwrap_or(0);
            let status = match () {
                () if id.since() > identity.jms => Status::NotApplicable,
                () if broken(id) => Status::Failed,
                () if !id.is_judged() => Status::NotModelled,
                () if self.doubts.iter().any(|doubt| doubt.rule == Some(id)) => {
                    Status::Inconclusive
                }
                () if self.masked.contains(id) => Status::Inconclusive,
                () if exercised > 0 => Status::Passed,
                () if self.unsupported.contains(id) => Status::Unsupported,
                () => Status::NotExercised,
            };
            RuleResult { id, status, exercised }
        };
        let rules: Vec<_> =
            options.only.iter().filter(|rule| rule.level() != Level::May).map(result).collect();
        let mut report = Report {
            format: FORMAT,
            verdict: Verdict::Inconclusive,
            complete: !options.is_interrupted(),
            provider: identity.name.clone(),
            product: identity.product.clone(),
            jms: identity.jms,
            java: None,
            seed: self.seed,
            shard: options.shard,
            strict: options.strict,
            assumptions: options.assumptions.clone(),
            traces: self.traces,
            steps: self.steps,
            crashes: self.crashes,
            unfinished: self.unfinished,
            seconds: 0.0,
            shrink_seconds: 0.0,
            rules,
            findings: self.findings,
            doubts: self.doubts,
            stale: Vec::new(),
            behaviours: Vec::new(),
        };
        report.expect(&options.expected);
        report
    }
}
