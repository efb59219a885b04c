//! Findings, grouped by their causes.

use super::finding::Identity;
use super::{Attribution, Finding, Report};
use crate::cause::Cause;
use jms_harness::Cure;
use jms_model::coverage::Features;
use jms_model::{Harm, Severity};
use jms_specs::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::path::PathBuf;

/// A trigger, its minimal trace, and the symptoms seen with it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Defect {
    /// The same on every seed and provider. Its findings have it as their `defect`.
    pub id: String,
    pub level: Severity,
    /// The worst of its symptoms', whose finding gives the rule and the trace too.
    pub harm: Harm,
    pub rule: Rule,
    pub minimal: bool,
    pub attribution: Attribution,
    pub title: String,
    /// The features without which it goes away. None means the plainest use.
    #[schemars(with = "Vec<jms_model::coverage::Feature>")]
    pub trigger: Features,
    /// Their keys.
    pub symptoms: Vec<String>,
    pub trace: PathBuf,
    pub occurrences: u64,
    /// Every one of its findings is listed.
    pub expected: bool,
    /// The vendor's switch that is known to remove it.
    pub cure: Option<Cure>,
}

/// The findings of one defect, by their places. The first has the best claim to stand for it.
pub(crate) struct Group {
    pub cause: Cause,
    pub members: Vec<usize>,
    identity: Identity,
}

impl Group {
    fn goes_with(&self, other: &Self) -> bool {
        let (own, others) = (&self.cause, &other.cause);
        if [self.identity, other.identity] != [Identity::Cause; 2] {
            return (self.identity, own.level, &own.symptoms)
                == (other.identity, others.level, &others.symptoms);
        }
        own.is_akin(others) || own.explains(others)
    }

    /// A group that grows has a smaller trigger or a worse harm, and so may take in others.
    fn join(self, groups: &mut Vec<Self>) {
        let fits = |&it: &usize| groups[it].goes_with(&self) || self.goes_with(&groups[it]);
        let likeliest =
            |&it: &usize| (!groups[it].cause.has_shown(&self.cause), groups[it].cause.size());
        let place = (0..groups.len()).filter(fits).min_by_key(likeliest);
        let Some(place) = place else { return groups.push(self) };
        let mut known = groups.remove(place);
        known.cause.absorb(&self.cause);
        known.members.extend(self.members);
        known.join(groups);
    }

    fn id(&self) -> String {
        // The trigger of any other is no more than what its trace happened to have.
        let bare = || Cause { trigger: Features::empty(), race: true, ..self.cause.clone() };
        match self.identity {
            Identity::Cause => self.cause.id(),
            Identity::Open => format!("open-{}", bare().id()),
            Identity::Regression => format!("new-{}", bare().id()),
        }
    }

    fn defect(&self, findings: &[Finding]) -> Defect {
        let members = || self.members.iter().map(|&place| &findings[place]);
        let (lead, trigger) = (&findings[self.members[0]], self.cause.trigger);
        Defect {
            id: self.id(),
            level: self.cause.level,
            harm: lead.harm,
            rule: lead.rule,
            minimal: lead.minimal,
            attribution: lead.attribution,
            title: lead.shape.clone(),
            trigger,
            symptoms: self.cause.symptoms.iter().cloned().collect(),
            trace: lead.trace.clone(),
            occurrences: members().map(|it| it.occurrences).sum(),
            expected: members().all(|it| it.expected.is_some()),
            cure: None,
        }
    }
}

impl Report {
    /// The findings that fail the run and those that do not are grouped alike.
    pub(crate) fn groups(&self) -> Vec<Group> {
        let findings = &self.findings;
        let mut order: Vec<usize> =
            (0..findings.len()).filter(|&it| findings[it].selected).collect();
        order.sort_by_cached_key(|&place| {
            let it = &findings[place];
            (it.attribution.max(Attribution::Experiment), Reverse(it.level), it.cause().size())
        });
        let mut groups = Vec::<Group>::new();
        for place in order {
            let (cause, identity) = (findings[place].cause(), findings[place].identity());
            let may_be_behind =
                |it: &Group| it.identity == Identity::Cause && it.cause.may_explain(&cause);
            if identity != Identity::Open || !groups.iter().any(may_be_behind) {
                Group { cause, members: vec![place], identity }.join(&mut groups);
            }
        }
        for group in &mut groups {
            group.members.sort_by_key(|&place| {
                let it = &findings[place];
                (Reverse((it.level, it.harm)), it.attribution, it.trigger.len(), it.steps)
            });
        }
        groups
    }

    /// Works `defects` out afresh from the findings.
    pub(super) fn group(&mut self) {
        self.findings.iter_mut().for_each(|finding| finding.defect = None);
        self.defects.clear();
        for group in self.groups() {
            let defect = group.defect(&self.findings);
            for &place in &group.members {
                self.findings[place].defect = Some(defect.id.clone());
            }
            self.defects.push(defect);
        }
        self.defects.sort_by_key(|it| {
            let is_open = it.attribution == Attribution::Open;
            (Reverse((it.level, it.harm)), is_open, it.rule, it.id.clone())
        });
        self.name_cures();
        self.entitle();
    }
}
