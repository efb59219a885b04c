//! A trace, and the verdict that it must get.

use jms_model::vocabulary::Outcome;
use jms_model::{Assumptions, Judge, Malformed, Misuse, Step, Trace};
use jms_specs::{Area, Rule, Version};
use serde::Deserialize;

#[derive(Deserialize)]
struct File {
    history: Vec<History>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct History {
    pub name: String,
    pub rule: Option<Rule>,
    pub latitude: Option<String>,
    /// A rule that no breach may name.
    spares: Option<Rule>,
    /// accepted, violation, warning, note, inconclusive, undefined for a client error, or
    /// malformed for a step that makes no sense.
    pub verdict: String,
    #[serde(default)]
    jms: Version,
    #[serde(default)]
    assumptions: Assumptions,
    steps: Vec<Step>,
}

impl History {
    pub fn all_in(file: &jms_specs::File) -> Vec<Self> {
        match toml::from_str::<File>(file.text) {
            Ok(parsed) => parsed.history,
            Err(error) => panic!("{}: {error}", file.name),
        }
    }

    pub fn trace(&self) -> Trace {
        let mut steps = self.steps.clone();
        for step in &mut steps {
            step.outcome.get_or_insert(Outcome::Ok);
        }
        Trace::new(self.jms, self.assumptions.clone(), steps)
    }

    pub fn disagreement(&self) -> Option<String> {
        let mut judgement = match Judge::trace(&self.trace()) {
            Ok(judgement) => judgement,
            Err((_, Malformed::Misuse(Misuse::Undefined(_) | Misuse::NeedsVersion(_))))
                if self.verdict == "undefined" =>
            {
                return None;
            }
            Err((index, _)) if self.verdict == "malformed" && index + 1 == self.steps.len() => {
                return None;
            }
            Err((index, malformed)) => return Some(format!("step {}: {malformed}", index + 1)),
        };
        // A note on the TCK is about what the specification accepts, so only its own histories count it.
        if self.rule.is_none_or(|it| it.area() != Area::TCK) {
            judgement.breaches.retain(|it| it.rule.area() != Area::TCK);
        }
        let agrees = match (self.verdict.as_str(), judgement.breaches.as_slice()) {
            ("accepted", breaches) => breaches.is_empty() && judgement.undecided.is_none(),
            ("inconclusive", breaches) => breaches.is_empty() && judgement.undecided.is_some(),
            (verdict, breaches) => {
                let worst = breaches.iter().map(|breach| breach.severity).max();
                breaches.iter().any(|breach| {
                    Some(breach.severity) == worst
                        && breach.severity.to_string() == verdict
                        && self.rule.is_some_and(|rule| breach.rules().contains(rule))
                })
            }
        };
        let found: Vec<_> = (judgement.breaches.iter())
            .map(|it| format!("step {} {} {:?}: {}", it.step, it.severity, it.rules(), it.symptom))
            .collect();
        let names = |rule| judgement.breaches.iter().any(|it| it.rules().contains(rule));
        let (judged, length) = (judgement.steps, self.steps.len());
        (!agrees || self.spares.is_some_and(names) || judged != length)
            .then(|| format!("expected {}, judged {judged} of {length}: {found:?}", self.verdict))
    }
}
