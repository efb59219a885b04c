//! AUTO sessions in place of transactions.

use super::apis::connections;
use crate::shrink::edit::Edit;
use jms_model::vocabulary::*;
use std::collections::{BTreeMap, BTreeSet};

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

/// An AUTO session sends what a commit releases, at the moment of the commit. An XA connection has
/// no such session, so there it gets a connection of its own.
pub fn sent_apart(calls: &[Call], index: usize, call: &Call) -> Option<Edit> {
    let (mut added, session) = (Vec::new(), SessionId(u32::MAX));
    let (unit, connection) = match *call {
        Call::Commit { session: old } => {
            let Object::Connection(connection) = creation_of(calls, old.into())?.subject()? else {
                return None;
            };
            (Unit::Local(old), connection)
        }
        Call::Xa { action: XaAction::Commit | XaAction::CommitOnePhase, branch, .. } => {
            added.push(Call::connect(ConnectionId(u32::MAX)));
            (Unit::Branch(branch), ConnectionId(u32::MAX))
        }
        _ => return None,
    };
    added.push(Call::session(connection, session, SessionMode::Auto));
    let sends = pending_sends(&calls[..index]).remove(&unit)?;
    for (_, sending) in &sends {
        let &Call::CreateProducer { destination, .. } =
            creation_of(calls, sending.producer.into())?
        else {
            return None;
        };
        let producer = ProducerId(u32::MAX - sending.producer.0);
        let creation = Call::CreateProducer { session, producer, destination };
        added.extend((!added.contains(&creation)).then_some(creation));
        added.push(Call::Send(Sending { producer, ..(*sending).clone() }));
    }
    let insert = added.into_iter().map(|it| (index, it)).collect();
    (index + 1 < calls.len())
        .then(|| Edit { insert, ..Edit::removing(sends.iter().map(|it| it.0)) })
}

fn creation_of(calls: &[Call], object: Object) -> Option<&Call> {
    calls.iter().map(Call::innermost).find(|it| it.creates() == Some(object))
}

/// A unit of work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Local(SessionId),
    Branch(BranchId),
}

/// The sends of each unit that is unsettled after these calls, with their places.
fn pending_sends(calls: &[Call]) -> BTreeMap<Unit, Vec<(usize, &Sending)>> {
    let (mut pending, mut enlisted) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for (index, call) in calls.iter().enumerate() {
        match *call.innermost() {
            Call::Xa {
                session,
                action: XaAction::Start | XaAction::Resume | XaAction::Join,
                branch,
            } => {
                enlisted.insert(session, Unit::Branch(branch));
            }
            Call::Xa {
                action: XaAction::End | XaAction::Suspend | XaAction::Fail,
                session,
                ..
            } => {
                enlisted.remove(&session);
            }
            Call::Commit { session } | Call::Rollback { session } => {
                pending.remove(&Unit::Local(session));
            }
            Call::Send(ref sending) => {
                let owner = creation_of(calls, sending.producer.into()).and_then(Call::subject);
                if let Some(Object::Session(session)) = owner {
                    let unit = *enlisted.get(&session).unwrap_or(&Unit::Local(session));
                    pending.entry(unit).or_default().push((index, sending));
                }
            }
            _ => {}
        }
    }
    pending
}
