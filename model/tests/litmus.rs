//! The litmus histories were written from the specification, apart from the model.

use jms_model::relation::Misuse;
use jms_model::vocabulary::Outcome;
use jms_model::{Assumptions, Judge, Malformed, Step, Trace};
use jms_specs::{LATITUDE, LITMUS, Level, Rule, Rules, Version};
use serde::Deserialize;

#[derive(Deserialize)]
struct File {
    history: Vec<History>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct History {
    name: String,
    rule: Option<Rule>,
    latitude: Option<String>,
    /// A rule that no breach may name.
    spares: Option<Rule>,
    /// accepted, violation, warning, note, inconclusive, or undefined for a client error.
    verdict: String,
    #[serde(default)]
    jms: Version,
    #[serde(default)]
    assumptions: Assumptions,
    steps: Vec<Step>,
}

fn histories() -> Vec<History> {
    let parse = |file: &jms_specs::File| match toml::from_str::<File>(file.text) {
        Ok(parsed) => parsed.history,
        Err(error) => panic!("{}: {error}", file.name),
    };
    LITMUS.iter().flat_map(parse).collect()
}

fn disagreement(history: &History) -> Option<String> {
    let mut steps = history.steps.clone();
    for step in &mut steps {
        step.outcome.get_or_insert(Outcome::Ok);
    }
    let length = steps.len();
    let judgement = match Judge::trace(&Trace::new(history.jms, history.assumptions.clone(), steps))
    {
        Ok(judgement) => judgement,
        Err((_, Malformed::Misuse(Misuse::Undefined(_) | Misuse::NeedsVersion(_))))
            if history.verdict == "undefined" =>
        {
            return None;
        }
        Err((index, malformed)) => return Some(format!("step {}: {malformed}", index + 1)),
    };
    let agrees = match (history.verdict.as_str(), judgement.breaches.as_slice()) {
        ("accepted", breaches) => breaches.is_empty() && judgement.undecided.is_none(),
        ("inconclusive", breaches) => breaches.is_empty() && judgement.undecided.is_some(),
        (verdict, breaches) => {
            let worst = breaches.iter().map(|breach| breach.severity).max();
            breaches.iter().any(|breach| {
                Some(breach.severity) == worst
                    && breach.severity.to_string() == verdict
                    && history.rule.is_some_and(|rule| breach.rules().contains(rule))
            })
        }
    };
    let found: Vec<_> = (judgement.breaches.iter())
        .map(|it| format!("step {} {} {:?}: {}", it.step, it.severity, it.rules(), it.shape))
        .collect();
    let names = |rule| judgement.breaches.iter().any(|it| it.rules().contains(rule));
    (!agrees || history.spares.is_some_and(names) || judgement.steps != length).then(|| {
        format!("expected {}, judged {} of {length}: {found:?}", history.verdict, judgement.steps)
    })
}

#[test]
fn every_history_gets_its_verdict() {
    let wrong: Vec<_> = (histories().iter())
        .filter_map(|it| Some(format!("{:?} {}\n    {}", it.rule, it.name, disagreement(it)?)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_judged_rule_has_an_accepted_and_a_rejected_history() {
    let histories = histories();
    let with = |verdict: &str| -> Rules {
        histories.iter().filter(|it| it.verdict == verdict).filter_map(|it| it.rule).collect()
    };
    let judged: Rules = Rules::all().iter().filter(|rule| rule.is_judged()).collect();
    let must: Rules = judged.iter().filter(|rule| rule.level() == Level::Must).collect();
    assert_eq!(judged - with("accepted"), Rules::empty(), "no accepted history");
    assert_eq!(must - with("violation"), Rules::empty(), "no violating history");
    assert_eq!(judged - must - with("warning"), Rules::empty(), "no history that warns");
}

#[test]
fn histories_cite_latitude_that_exists() {
    for history in histories() {
        let Some(id) = &history.latitude else { continue };
        assert!(LATITUDE.iter().any(|entry| entry.id == id), "{}: {id}", history.name);
    }
}
