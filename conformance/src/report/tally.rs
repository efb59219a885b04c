//! Adds judgements up to a report.

use super::{Doubt, Finding, Report, RuleResult, Status, Verdict};
use crate::Options;
use jms_harness::Identity;
use jms_model::Judgement;
use jms_model::relation::Severity;
use jms_specs::{Level, Rule, Rules};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The format of `report.json`.
const FORMAT: u32 = 1;

#[derive(Default)]
pub(crate) struct Tally {
    traces: u64,
    steps: u64,
    exercised: BTreeMap<Rule, u64>,
    unsupported: Rules,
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
        match self
            .doubts
            .iter_mut()
            .find(|other| other.rule == doubt.rule && gist(other) == gist(&doubt))
        {
            Some(first) => first.occurrences += 1,
            None => self.doubts.push(doubt),
        }
    }

    pub fn report(mut self, identity: &Identity, options: &Options) -> Report {
        self.findings.retain(|finding| !finding.rules().is_disjoint(options.only));
        self.findings.sort_by_key(|it| (Reverse(it.level), it.rule, it.shape.clone()));
        let fails_run = |finding: &Finding| options.strict || finding.level == Severity::Violation;
        // A warning under a MUST rule is about a freedom at its edge, and leaves the rule kept.
        let breaks = |finding: &Finding, rule: Rule| {
            let warns = finding.level == Severity::Warning && rule.level() == Level::Should;
            finding.rules().contains(rule) && (fails_run(finding) || warns)
        };
        let result = |id: Rule| {
            let exercised = self.exercised.get(&id).copied().unwrap_or(0);
            let status = match () {
                () if id.since() > identity.jms => Status::NotApplicable,
                () if self.findings.iter().any(|finding| breaks(finding, id)) => Status::Failed,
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
        let tested =
            rules.iter().any(|rule| matches!(rule.status, Status::Passed | Status::Failed));
        let verdict = match () {
            () if self.findings.iter().any(fails_run) => Verdict::DoesNotConform,
            () if tested && self.doubts.is_empty() => Verdict::Conforms,
            () => Verdict::Inconclusive,
        };
        Report {
            format: FORMAT,
            verdict,
            provider: identity.name.clone(),
            product: identity.product.clone(),
            jms: identity.jms,
            seed: None,
            strict: options.strict,
            assumptions: options.assumptions.clone(),
            traces: self.traces,
            steps: self.steps,
            seconds: 0.0,
            shrink_seconds: 0.0,
            rules,
            findings: self.findings,
            doubts: self.doubts,
        }
    }
}
