//! Which symptoms show one fact, by their keys, since that is all that a list stores.

use jms_model::Symptom::{self, *};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Whether a message is received or browsed, and what befell it first, is the trace's choice.
static FACTS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let facts: [&[Symptom]; 3] = [
        &[NotDelivered, NotRedelivered, NotBrowsed, DeliveredLate],
        &[AcknowledgedRepeated, HeldRepeated, BrowsedAcknowledged, BrowsedTwice],
        &[UncommittedDelivered, WithdrawnDelivered, BrowsedUncommitted, BrowsedWithdrawn],
    ];
    facts.iter().flat_map(|ways| ways.iter().map(|it| (it.key(), ways[0].key()))).collect()
});

/// The same for all the ways to see one fact.
pub fn fact(key: &str) -> &str {
    FACTS.get(key).map_or(key, String::as_str)
}

/// The fact, whichever call, header or exception class it was seen with.
pub fn kind(key: &str) -> &str {
    fact(key.split_once(':').map_or(key, |(name, _)| name))
}
