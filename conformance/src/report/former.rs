//! Brings a report of format 1 up to date.

use super::{Attribution, Finding, Report};
use crate::evidence::Evidence;
use crate::run::Recording;
use jms_model::Judge;
use serde_json::{Value, json};

fn items<'a>(report: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    report.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn fill_in(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

/// An entry keeps its words. It has no symptom, and so excuses nothing any more.
fn migrate_entry(entry: &mut Value) {
    let Some(old) = entry.as_object_mut() else { return };
    old.remove("before_shrinking");
    let title = old.remove("shape");
    fill_in(
        entry,
        json!({ "title": title, "harm": "api", "trigger": [], "symptoms": [], "trace": "" }),
    );
}

/// Gives the JSON the keys that format 2 requires. Only the traces can say what they really hold.
pub fn migrate(report: &mut Value) {
    for finding in items(report, "findings") {
        let symptom = finding["shape"].clone();
        let unknown = json!({
            "symptom": symptom, "harm": "api", "trigger": [], "attribution": "open", "selected": true
        });
        fill_in(finding, unknown);
        finding.get_mut("expected").map(migrate_entry);
    }
    items(report, "doubts").for_each(|doubt| _ = doubt.get_mut("expected").map(migrate_entry));
    items(report, "stale").for_each(migrate_entry);
    // Format 1 did not count them, but it takes one to exercise a rule of these areas.
    let takes_one =
        |id: &str| ["ACK-", "TX-", "QUEUE-", "TOPIC-", "DUR-"].iter().any(|it| id.starts_with(it));
    let delivered = items(report, "rules").filter(|it| it["id"].as_str().is_some_and(takes_one));
    let round_trips = delivered.filter_map(|it| it["exercised"].as_u64()).max();
    fill_in(report, json!({ "round_trips": round_trips.unwrap_or(0) }));
}

impl Report {
    /// Judges the findings' traces again, for their symptoms and features.
    pub(super) fn complete_from_traces(&mut self) {
        self.findings.iter_mut().for_each(|finding| _ = complete(finding));
        self.format = super::FORMAT;
        self.group();
    }
}

fn complete(finding: &mut Finding) -> Option<()> {
    let (steps, judgement) =
        (finding.evidence.steps.clone(), Judge::trace(&finding.evidence).ok()?);
    let failures = Evidence::all_in(&Recording { steps, judgement, ..Recording::default() });
    let last = failures.into_iter().map(|(it, _)| it).filter(|it| it.breach.step == finding.steps);
    let evidence = last.max_by_key(|it| (it.breach.basis == finding.basis, it.breach.severity))?;
    let cause = if finding.minimal { evidence.in_whole() } else { evidence.in_reach() };
    (finding.symptom, finding.harm) = (evidence.breach.symptom.key(), cause.harm);
    (finding.trigger, finding.waited) = (cause.trigger, evidence.breach.waited);
    finding.attribution =
        if finding.minimal { Attribution::Minimal } else { Attribution::Features };
    Some(())
}
