//! Adds judgements up to a report.

use super::limits::Limits;
use super::trial::Trial;
use super::{Doubt, FORMAT, Finding, Limit, Report, RuleResult, Status, Verdict};
use crate::run::{Recording, Testbed};
use crate::{ExpectedFailures, Options};
use jms_harness::Identity;
use jms_model::coverage::{Feature, Features, Observer, particular};
use jms_model::vocabulary::Outcome;
use jms_model::{Assumptions, Breach, Certainty, Gap, Severity};
use jms_specs::{Area, Level, Rule, Rules};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Tally {
    pub seed: Option<u64>,
    pub(super) traces: u64,
    pub probes: u64,
    pub(super) steps: u64,
    pub(super) round_trips: u64,
    pub crashes: u64,
    pub(super) loads: u64,
    pub(super) unfinished: u64,
    pub(super) exercised: BTreeMap<Rule, u64>,
    pub(super) features: Features,
    pub limits: Limits,
    /// The rules about something that the provider rightly refuses.
    pub(super) moot: Rules,
    /// The rules that cannot pass, though no finding may show them broken.
    pub(super) masked: Rules,
    pub incidents: Vec<String>,
    /// The ids of the listed defects whose traces passed.
    pub mended: Vec<String>,
    trials: BTreeMap<String, Trial>,
    findings: Vec<Finding>,
    doubts: Vec<Doubt>,
}

impl Tally {
    /// Gives the number of traces so far.
    pub fn count_trace(&mut self, recording: &Recording) -> u64 {
        self.traces += u64::from(recording.judgement.steps > 0);
        self.traces
    }

    pub fn count(&mut self, recording: &Recording) {
        let judgement = &recording.judgement;
        self.steps += judgement.steps as u64;
        self.round_trips += judgement.round_trips;
        self.unfinished += u64::from(recording.cut_off);
        self.limits.count(judgement);
        let mut observer = Observer::default();
        for step in recording.steps.iter().take(judgement.steps) {
            let features = observer.observe(step);
            if !matches!(step.outcome, Some(Outcome::Unsupported(_) | Outcome::Refused(_))) {
                self.features |= features;
            }
        }
        let mut exercised = judgement.exercised;
        if let Some(loaded) = recording.loaded.as_ref().filter(|it| it.review.judged > 0) {
            self.loads += 1;
            self.steps += loaded.calls;
            self.round_trips += loaded.review.deliveries;
            self.features |= loaded.features;
            exercised |= loaded.review.exercised;
        }
        if exercised.contains(Rule::TCK_003) {
            self.moot |= Rule::LISTEN_012;
        }
        for rule in exercised {
            *self.exercised.entry(rule).or_default() += 1;
        }
    }

    /// The defect that a failure is traced to may have its shortest proof under another rule.
    pub fn note_broken(&mut self, breach: &Breach, counts: bool) {
        if counts && breach.certainty != Certainty::Overdue {
            self.masked |= breach.rules();
        }
    }

    pub fn note_trial(&mut self, fingerprint: String, recording: &Recording, skipped_a_step: bool) {
        self.trial(fingerprint, Trial::of(recording, skipped_a_step));
    }

    pub(super) fn trial(&mut self, fingerprint: String, trial: Trial) {
        self.trials.entry(fingerprint).or_default().absorb(trial);
    }

    /// Notes what a trace of a `verify` could not do. A refusal is a doubt unless it is declared.
    pub fn doubt_about(
        &mut self,
        recording: &Recording,
        testbed: &Testbed,
        assumptions: &Assumptions,
    ) {
        let trace = |steps: usize| testbed.trace(recording.steps[..steps].to_vec());
        self.doubt_all(Doubt::about_ending(recording, || trace(recording.steps.len())));
        for gap in &recording.judgement.gaps {
            match &gap.outcome {
                Outcome::Unsupported(_) => self.limits.note_unsupported(gap),
                Outcome::Refused(reason) => match declared(gap, recording, assumptions) {
                    Some(feature) => self.limits.declare(Limit {
                        name: feature.to_string(),
                        feature: Some(feature),
                        reason: reason.clone(),
                    }),
                    None => self.doubt(Doubt::new(refusal(gap, reason), trace(gap.step))),
                },
                _ => {}
            }
        }
    }

    pub fn find(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn doubt_all(&mut self, doubts: impl IntoIterator<Item = Doubt>) {
        doubts.into_iter().for_each(|doubt| self.doubt(doubt));
    }

    /// Doubts that different defects may explain stay apart until the defects are known.
    pub fn doubt(&mut self, doubt: Doubt) {
        // Those with a symptom are as few as the cases, and may have only everyday features.
        let telling = |it: &Doubt| {
            it.features.map(|all| if it.symptom.is_some() { all } else { particular(all) })
        };
        let features = telling(&doubt);
        add(&mut self.doubts, doubt, |it| telling(it) == features);
    }

    /// The best proof of each symptom of each defect. A probe that used to pass is left out only for
    /// a finding that is kept, fails the run, and may be behind it.
    fn distinct_findings(&mut self, list: &ExpectedFailures) -> Vec<Finding> {
        self.findings.sort_by_key(|it| {
            (it.passed_before.is_some(), it.attribution, it.trigger.len(), it.steps)
        });
        let mut kept = Vec::<Finding>::new();
        for finding in self.findings.drain(..) {
            let accounts_for = |it: &Finding| {
                it.passed_before.is_none()
                    && it.selected
                    && list.excuse_for(it).is_none()
                    && it.cause().may_explain(&finding.cause())
            };
            if finding.passed_before.is_some() && kept.iter().any(accounts_for) {
                continue;
            }
            match kept.iter_mut().find(|it| it.stands_for(&finding)) {
                Some(best) => {
                    best.occurrences += finding.occurrences;
                    best.selected |= finding.selected;
                }
                None => kept.push(finding),
            }
        }
        kept.sort_by_key(|it| {
            (!it.selected, Reverse((it.level, it.harm)), it.rule, it.trace.clone())
        });
        kept
    }

    fn distinct_doubts(&mut self, findings: &[Finding], options: &Options) -> Vec<Doubt> {
        let listed = options.expected.iter().map(|it| it.cause());
        let causes: Vec<_> = listed.chain(findings.iter().map(Finding::cause)).collect();
        let cause_of = |doubt: &Doubt| causes.iter().position(|it| doubt.is_explained_by(it));
        let mut kept = Vec::new();
        for doubt in self.doubts.drain(..) {
            // A suspicion adds nothing to a finding of its kind.
            let settles = |it: &Finding| {
                doubt.symptom.as_ref() == Some(&it.symptom)
                    && doubt.trace.is_none()
                    && doubt.is_explained_by(&it.cause())
            };
            if !findings.iter().any(settles) {
                let cause = cause_of(&doubt);
                let is_explainable = doubt.features.is_some();
                add(&mut kept, doubt, |it| {
                    it.features.is_some() == is_explainable && cause_of(it) == cause
                });
            }
        }
        kept
    }

    fn result(
        &self,
        id: Rule,
        findings: &[Finding],
        doubts: &[Doubt],
        identity: &Identity,
        strict: bool,
    ) -> RuleResult {
        let exercised = self.exercised.get(&id).copied().unwrap_or(0);
        // What a broker kept only with help says nothing of what it keeps by itself.
        let was_repaired = !self.incidents.is_empty() && id.area() == Area::FAULT;
        let status = match () {
            () if id.since() > identity.jms => Status::NotApplicable,
            () if findings.iter().any(|it| it.breaks(id, strict)) => Status::Failed,
            () if !id.is_judged() => Status::NotModelled,
            () if doubts.iter().any(|it| it.rule == Some(id)) => Status::Inconclusive,
            () if self.masked.contains(id) || was_repaired => Status::Inconclusive,
            () if exercised > 0 => Status::Passed,
            () if self.moot.contains(id) => Status::NotApplicable,
            () if self.limits.untestable().contains(id) => Status::Unsupported,
            () => Status::NotExercised,
        };
        RuleResult { id, status, exercised }
    }

    pub fn report(mut self, identity: &Identity, options: &Options) -> Report {
        // A finding that another stands for may be the only one under its rule.
        let counts = |it: &&Finding| options.strict || it.level == Severity::Violation;
        self.masked |=
            self.findings.iter().filter(counts).map(|it| it.rules() | it.basis).collect::<Rules>();
        let findings = self.distinct_findings(&options.expected);
        let doubts = self.distinct_doubts(&findings, options);
        let asked = options.only.iter().filter(|rule| rule.level() != Level::May);
        let rules = asked.map(|id| self.result(id, &findings, &doubts, identity, options.strict));
        let rules = rules.collect();
        let mut report = Report {
            format: FORMAT,
            verdict: Verdict::Inconclusive,
            complete: !options.is_interrupted(),
            provider: identity.name.clone(),
            product: identity.product.clone(),
            jms: identity.jms,
            departures: identity.departures.clone(),
            cures: identity.cures.clone(),
            java: None,
            launch: None,
            seed: self.seed,
            shard: options.shard,
            strict: options.strict,
            assumptions: options.assumptions.clone(),
            scope: options.scope.clone(),
            features: Some(self.features),
            traces: self.traces,
            probes: self.probes,
            steps: self.steps,
            round_trips: self.round_trips,
            crashes: self.crashes,
            loads: self.loads,
            unfinished: self.unfinished,
            reach: None,
            corpus: Default::default(),
            seconds: 0.0,
            shrink_seconds: 0.0,
            rules,
            limits: self.limits.listed(),
            incidents: self.incidents,
            defects: Vec::new(),
            findings,
            doubts,
            mended: self.mended,
            stale: Vec::new(),
            behaviours: Vec::new(),
            trials: self.trials,
        };
        report.doubt_if_untested();
        report.doubt_if_unused();
        report.expect(&options.expected);
        report
    }
}

/// Counts the doubt with the first of its kind that `goes_with` it, if there is one.
fn add(doubts: &mut Vec<Doubt>, doubt: Doubt, goes_with: impl Fn(&Doubt) -> bool) {
    let kind = doubt.kind();
    match doubts.iter_mut().find(|it| goes_with(it) && it.kind() == kind) {
        Some(first) => {
            first.occurrences += doubt.occurrences;
            first.features = first.features.zip(doubt.features).map(|(one, other)| one & other);
        }
        None => doubts.push(doubt),
    }
}

/// The forbidden feature that the refused call has, if it has one.
fn declared(gap: &Gap, recording: &Recording, assumptions: &Assumptions) -> Option<Feature> {
    let mut observer = Observer::default();
    recording.steps[..gap.step - 1].iter().for_each(|step| _ = observer.observe(step));
    let features = observer.of_call(&gap.call);
    let mut forbidden = assumptions.forbidden.iter().copied();
    forbidden.find(|&it| gap.feature == Some(it) || features.contains(it))
}

fn refusal(gap: &Gap, reason: &str) -> String {
    let example = gap.feature.map(|it| format!(", such as \"{it}\",")).unwrap_or_default();
    format!(
        "the set-up refused {}: {reason}. If that is meant, name the feature{example} in \
         `forbidden` under [assumptions]",
        gap.call.label()
    )
}
