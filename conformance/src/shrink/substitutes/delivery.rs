//! Plain delivery in send order, where no single option can go without another change.

use crate::shrink::edit::Edit;
use jms_model::vocabulary::*;
use std::cmp::Reverse;

pub fn substitutes(calls: &[Call]) -> [Edit; 4] {
    [
        // Order is kept only among messages of one delivery mode.
        on_each(calls, |it| it.non_persistent = false),
        with_one_more_receive(calls, on_each(calls, |it| it.time_to_live = None)),
        with_one_more_receive(calls, in_order_of_priority(calls)),
        with_one_more_receive(calls, without_selectors(calls)),
    ]
}

pub fn priority_of(sending: &Sending) -> i32 {
    sending.settings(Settings::default()).priority
}

pub fn without_selectors(calls: &[Call]) -> Edit {
    Edit::changing(calls, |call| _ = call.selector_mut().map(Option::take))
}

fn on_each(calls: &[Call], change: fn(&mut Sending)) -> Edit {
    Edit::changing(calls, |call| {
        if let Call::Send(sending) = call {
            change(sending);
        }
    })
}

/// The most urgent message is sent first, and needs no priority to come first.
fn in_order_of_priority(calls: &[Call]) -> Edit {
    let mut sends = Vec::from_iter(calls.iter().filter_map(|call| match call.innermost() {
        Call::Send(sending) => Some(sending),
        _ => None,
    }));
    sends.sort_by_key(|it| Reverse(priority_of(it)));
    let mut sorted =
        sends.into_iter().map(|it| Call::Send(Sending { priority: None, ..it.clone() }));
    Edit::rewriting(calls, |call| {
        matches!(call, Call::Send(_)).then(|| Vec::from_iter(sorted.next()))
    })
}

/// A message that had expired, or had been overtaken or passed over, may now come before the failure.
fn with_one_more_receive(calls: &[Call], mut edit: Edit) -> Edit {
    if let Some(last @ Call::Receive { .. }) = calls.last().filter(|_| !edit.is_empty()) {
        edit.insert.push((calls.len() - 1, last.clone()));
    }
    edit
}
