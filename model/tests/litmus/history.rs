//! Whether a history gets the verdict that it must.

use jms_model::litmus::{History, Verdict};
use jms_model::{Judge, Malformed, Misuse, Severity};
use jms_specs::Area;

pub fn disagreement(history: &History) -> Option<String> {
    let History { rule, spares, verdict, ref steps, .. } = *history;
    let mut judgement = match (Judge::trace(&history.trace()), verdict) {
        (Ok(judgement), _) => judgement,
        (
            Err((_, Malformed::Misuse(Misuse::Undefined(_) | Misuse::NeedsVersion(_)))),
            Verdict::Undefined,
        ) => return None,
        (Err((index, _)), Verdict::Malformed) if index + 1 == steps.len() => return None,
        (Err((index, malformed)), _) => return Some(format!("step {}: {malformed}", index + 1)),
    };
    // A note on the TCK is about what the specification accepts, so only its own histories count it.
    if rule.is_none_or(|it| it.area() != Area::TCK) {
        judgement.breaches.retain(|it| it.rule.area() != Area::TCK);
    }
    let breaches = &judgement.breaches;
    let is_worst = |level| {
        let mut worst = breaches.iter().filter(|it| it.severity == level);
        breaches.iter().all(|it| it.severity <= level)
            && worst.any(|it| rule.is_some_and(|rule| it.rules().contains(rule)))
    };
    let agrees = match verdict {
        Verdict::Accepted => breaches.is_empty() && judgement.undecided.is_none(),
        Verdict::Inconclusive => breaches.is_empty() && judgement.undecided.is_some(),
        Verdict::Violation => is_worst(Severity::Violation),
        Verdict::Warning => is_worst(Severity::Warning),
        Verdict::Note => is_worst(Severity::Note),
        Verdict::Undefined | Verdict::Malformed => false,
    };
    let found: Vec<_> = (breaches.iter())
        .map(|it| format!("step {} {} {:?}: {}", it.step, it.severity, it.rules(), it.symptom))
        .collect();
    let names = |rule| breaches.iter().any(|it| it.rules().contains(rule));
    let (judged, length) = (judgement.steps, steps.len());
    (!agrees || spares.is_some_and(names) || judged != length)
        .then(|| format!("expected {verdict}, judged {judged} of {length}: {found:?}"))
}
