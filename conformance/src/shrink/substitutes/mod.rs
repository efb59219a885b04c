//! Edits that put a plainer means in the place of another, which takes several calls at once.
//!
//! No chain of them comes back to where it began: each leaves less of some means, and brings in
//! only means that are plainer.

mod apis;
mod delivery;
mod drafts;
mod labels;
mod routes;
mod sessions;
mod threads;
mod transactions;

use super::arguments::without_option;
use super::edit::Edit;
use super::passes::Script;
use apis::*;
use jms_model::vocabulary::*;
use routes::*;
use sessions::*;
use std::collections::BTreeSet;
use threads::*;
use transactions::*;

/// An edit that begins from the call at this place, if that is of its kind.
type AtACall = fn(&[Call], usize, &Call) -> Option<Edit>;

const AT_A_CALL: [AtACall; 7] = [
    with_first_destination,
    with_own_destinations,
    by_arguments,
    started_at_once,
    without_reconnecting,
    cut_after_reply,
    sent_apart,
];

pub fn substitutes(script: &Script) -> Vec<Edit> {
    let calls = script.calls;
    let mut edits = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        edits.extend(without_begin(script, index, call));
        edits.extend(AT_A_CALL.iter().filter_map(|substitute| substitute(calls, index, call)));
        edits.extend(without_transaction(calls, call));
    }
    edits.extend(throughout(script));
    edits.extend(delivery::substitutes(calls));
    edits.extend(labels::headers_as_properties(calls));
    edits.extend(drafts::substitutes(script));
    edits.retain(|edit| !edit.is_empty());
    edits
}

/// Those that each take one means out of the whole trace.
pub fn throughout(script: &Script) -> Vec<Edit> {
    let calls = script.calls;
    let mut edits = vec![
        in_classic_api(calls),
        with_set_client_ids(calls),
        in_local_transactions(calls, SessionMode::Transacted),
        in_local_transactions(calls, SessionMode::Auto),
        in_one_phase(calls),
        without_suspension(calls),
        acknowledging(calls, |_| true),
        synchronously(script),
        crash_as_cuts(calls),
        failures_as_closes(calls),
        without_temporaries(calls),
        on_queues(calls, |_| true),
        unshared(calls),
        without_browsers(calls),
        with_text_refused(calls),
        labels::in_ascii(calls),
        Edit::changing(calls, without_option),
        delivery::without_selectors(calls),
    ];
    edits.extend(without_listeners(script));
    edits.extend(labels::plainer(calls));
    let topics: BTreeSet<_> =
        calls.iter().flat_map(Call::destinations).filter(|it| !it.is_queue()).collect();
    edits.extend(topics.into_iter().map(|topic| on_queues(calls, |it| it == topic)));
    edits.retain(|edit| !edit.is_empty());
    edits
}
