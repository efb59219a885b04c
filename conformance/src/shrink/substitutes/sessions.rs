//! Fewer and plainer ends and beginnings of sessions and connections.

use crate::shrink::edit::Edit;
use crate::shrink::names::name_of;
use jms_model::vocabulary::*;
use std::collections::BTreeSet;

/// Starts a connection as soon as it has its client identifier.
pub fn started_at_once(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::Start { connection } = call else { return None };
    let latest = calls[..index].iter().rposition(|it| match *it {
        Call::Connect { connection: of, .. }
        | Call::SetClientId { connection: of, .. }
        | Call::Start { connection: of }
        | Call::Stop { connection: of } => of == connection,
        _ => false,
    })?;
    let is_first = !matches!(calls[latest], Call::Start { .. } | Call::Stop { .. });
    let is_late = calls[latest..index].iter().any(|it| matches!(it.innermost(), Call::Send(_)));
    (is_first && is_late)
        .then(|| Edit { insert: vec![(latest, call.clone())], ..Edit::removing([index]) })
}

/// Closes only the sessions of a connection, which then does the work of the next one.
pub fn without_reconnecting(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::Close { object: Object::Connection(old) } = call else { return None };
    let new = calls[index..].iter().find_map(|it| match it.creates()? {
        Object::Connection(new) if new != old => Some(new),
        _ => None,
    })?;
    let was_started = calls[..index].contains(&Call::Start { connection: old });
    let mut edit = Edit::rewriting(calls, |call| match *call {
        Call::Connect { connection, .. } | Call::SetClientId { connection, .. } => {
            (connection == new).then(Vec::new)
        }
        Call::Start { connection } => (connection == new && was_started).then(Vec::new),
        _ => None,
    });
    edit.remove.push(index);
    edit.insert.extend(calls[..index].iter().filter_map(|it| match *it {
        Call::CreateSession { connection, session, .. }
            if connection == old && !calls[..index].contains(&Call::close(session)) =>
        {
            Some((index, Call::close(session)))
        }
        _ => None,
    }));
    edit.rename.push((name_of(new.into()), old.0));
    Some(edit)
}

/// A cut after the call, in place of one that loses the call's reply.
pub fn cut_after_reply(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::Cut { connection, before_reply: true } = call else { return None };
    let insert = vec![(index + 1, Call::Cut { connection, before_reply: false })];
    (index + 2 < calls.len()).then(|| Edit { insert, ..Edit::removing([index]) })
}

/// What `instead` gives for each connection that a crash breaks, in place of the crash.
fn without_crash(calls: &[Call], instead: impl Fn(ConnectionId) -> Call) -> Edit {
    let mut live = BTreeSet::new();
    Edit::rewriting(calls, |call| {
        match *call {
            Call::Connect { connection, .. } => _ = live.insert(connection),
            Call::Close { object: Object::Connection(connection) } => _ = live.remove(&connection),
            Call::Crash {} | Call::RestartBroker {} => {
                return Some(std::mem::take(&mut live).into_iter().map(&instead).collect());
            }
            _ => {}
        }
        None
    })
}

pub fn crash_as_cuts(calls: &[Call]) -> Edit {
    let mut edit = without_crash(calls, |connection| Call::Cut { connection, before_reply: false });
    let before = &calls[..calls.iter().rposition(Call::restarts_broker).unwrap_or(0)];
    let fragile = Edit::changing(before, |call| {
        if let Call::Connect { fragile, .. } = call {
            *fragile = true;
        }
    });
    edit.replace.extend(fragile.replace);
    edit
}

pub fn failures_as_closes(calls: &[Call]) -> Edit {
    let mut edit = without_crash(calls, Call::close);
    let cuts = Edit::changing(calls, |call| match *call {
        Call::Connect { ref mut fragile, .. } => *fragile = false,
        Call::Cut { connection, .. } | Call::Silence { connection } => {
            *call = Call::close(connection)
        }
        _ => {}
    });
    edit.replace.extend(cuts.replace);
    edit
}
