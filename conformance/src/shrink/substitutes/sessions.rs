//! Plainer modes, and fewer ends and beginnings of sessions and connections.

use super::apis::connections;
use crate::shrink::edit::Edit;
use crate::shrink::names::name_of;
use jms_model::vocabulary::*;
use std::collections::BTreeSet;

pub fn without_transaction(calls: &[Call], call: &Call) -> Option<Edit> {
    let &Call::CreateSession { session, mode: Some(SessionMode::Transacted), .. } = call else {
        return None;
    };
    Some(acknowledging(calls, |it| it == session))
}

/// AUTO sessions in place of the chosen transacted ones. CLIENT_ACKNOWLEDGE is no plainer than a
/// transaction, and would trade a fault of `rollback` for one of `recover`.
pub fn acknowledging(calls: &[Call], chosen: impl Fn(SessionId) -> bool) -> Edit {
    let (distributed, mut changed) = (connections(calls, |api| api == Api::Xa), BTreeSet::new());
    Edit::rewriting(calls, |call| match *call {
        Call::CreateSession {
            connection, session, mode: Some(SessionMode::Transacted), ..
        } if chosen(session) && !distributed.contains(&connection) => {
            changed.insert(session);
            Some(vec![Call::session(connection, session, SessionMode::Auto)])
        }
        Call::Commit { session } | Call::Rollback { session } => {
            changed.contains(&session).then(Vec::new)
        }
        _ => None,
    })
}

/// A transacted session's sends need no commit if an AUTO session makes them.
pub fn sent_apart(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let &Call::Commit { session: old } = call else { return None };
    let session = SessionId(u32::MAX - old.0);
    let mut has_producer = false;
    let mut edit = Edit::rewriting(calls, |call| match *call {
        Call::CreateSession { connection, session: it, .. } if it == old => {
            Some(vec![call.clone(), Call::session(connection, session, SessionMode::Auto)])
        }
        Call::CreateProducer { session: it, producer, destination } if it == old => {
            has_producer = true;
            Some(vec![Call::CreateProducer { session, producer, destination }])
        }
        _ => None,
    });
    edit.remove.push(index);
    (has_producer && index + 1 < calls.len()).then_some(edit)
}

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
