//! Which symptoms show one fact, by their keys, since that is all that a list stores.

use jms_model::Operation::*;
use jms_model::Symptom::{self, *};
use jms_model::vocabulary::BodyKind;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// How a trace looks at a message, and what befell the message first, is the trace's choice.
static FACTS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let bodies =
        [BodyKind::Text, BodyKind::Bytes, BodyKind::Map, BodyKind::Stream, BodyKind::Object];
    let reads = [ReadBody, GetBody, ReadEntry, ReadTyped, ReadBytes, ReadField, ReadFieldBytes];
    let wrong_body = [
        &bodies.map(BodyChanged)[..],
        &reads.map(AccessWrongResult),
        &[ItemExists, MapNames, BodyLength].map(AccessWrongResult),
        &[BytesLaidOutWrongly, ResetIgnored, ClearLeftBody, ClearTookBody, NullBecameValue],
    ];
    let wrong_properties = [
        &[PropertyChanged, PropertyDropped, ClearLeftProperty, ClearTookProperties][..],
        &[GetProperty, PropertyExists, PropertyNames].map(AccessWrongResult),
    ];
    let facts: [&[Symptom]; 7] = [
        &[NotDelivered, NotRedelivered, NotBrowsed, DeliveredLate],
        &[AcknowledgedRepeated, HeldRepeated, BrowsedAcknowledged, BrowsedTwice],
        &[UncommittedDelivered, WithdrawnDelivered, BrowsedUncommitted, BrowsedWithdrawn],
        &[Reordered, BrowsedOutOfOrder],
        &[SelectorLetThrough, SelectorWithheld],
        &wrong_body.concat(),
        &wrong_properties.concat(),
    ];
    facts.iter().flat_map(|ways| ways.iter().map(|it| (it.key(), ways[0].key()))).collect()
});

/// What was seen, with which call, header or operation, and any exception class.
fn split(key: &str) -> [&str; 3] {
    let mut parts = FACTS.get(key).map_or(key, String::as_str).splitn(3, ':');
    let [name, subject, class] = [(); 3].map(|()| parts.next().unwrap_or_default());
    // A call that throws wrongly does so whether or not it had another exception to throw.
    [if name == "wrong-exception" { "threw" } else { name }, subject, class]
}

/// The fact, whichever call, header or exception class it was seen with.
pub fn kind(key: &str) -> &str {
    split(key)[0]
}

/// Whether one of the others shows the same fact, or two show that its call makes no difference.
pub fn is_among(key: &str, others: &BTreeSet<String>) -> bool {
    let [name, subject, class] = split(key);
    let mut alike = others.iter().map(|it| split(it)).filter(|it| [it[0], it[2]] == [name, class]);
    let Some([_, first, _]) = alike.next() else { return false };
    first == subject || (!name.starts_with("missing") && alike.any(|it| it[1] != first))
}
