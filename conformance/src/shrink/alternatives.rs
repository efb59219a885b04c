//! Traces that do what another does by other means, none of them plainer.

use super::edit::{Edit, apply};
use super::names::{name_of, rename, renumber};
use jms_model::selector::{Comparison, Expr, Selector};
use jms_model::vocabulary::*;
use std::collections::BTreeMap;

/// Each is no longer than a few calls more, and ends in the same call or its counterpart.
pub fn alternatives(calls: &[Call]) -> Vec<Vec<Call>> {
    let edits =
        [settled_by_hand(calls), settled_by_commit(calls), started(calls), without_equals(calls)];
    let edits = edits.into_iter().chain(with_other_numbers(calls)).chain(with_other_bodies(calls));
    let mut all =
        Vec::from_iter(edits.filter(|it| !it.is_empty()).filter_map(|it| apply(calls, &[&it])));
    all.extend([given_back_by_closes, given_back_first, with_wider_closes].map(|vary| {
        let mut varied = vary(calls);
        renumber(&mut varied);
        varied
    }));
    all.retain(|it| it != calls);
    all
}

/// The object that made each of the others.
fn parents(calls: &[Call]) -> BTreeMap<Object, Object> {
    calls.iter().filter_map(|call| call.creates().zip(call.subject())).collect()
}

fn is_under(parents: &BTreeMap<Object, Object>, object: Object, ancestor: Object) -> bool {
    std::iter::successors(Some(object), |it| parents.get(it).copied()).any(|it| it == ancestor)
}

/// The sessions in this mode that have a consumer.
fn consuming(calls: &[Call], wanted: SessionMode) -> Vec<SessionId> {
    let consumes = |session: SessionId| {
        parents(calls)
            .iter()
            .any(|it| it.0.kind() == ObjectKind::Consumer && *it.1 == session.into())
    };
    let of_call = |call: &Call| match *call {
        Call::CreateSession { session, mode, .. } if mode == Some(wanted) => Some(session),
        _ => None,
    };
    calls.iter().filter_map(of_call).filter(|&it| consumes(it)).collect()
}

/// CLIENT_ACKNOWLEDGE in place of transactions.
fn settled_by_hand(calls: &[Call]) -> Edit {
    let (sessions, parents) = (consuming(calls, SessionMode::Transacted), parents(calls));
    let mut receivers = BTreeMap::new();
    Edit::rewriting(calls, |call| match *call {
        Call::CreateSession { connection, session, .. } if sessions.contains(&session) => {
            Some(vec![Call::session(connection, session, SessionMode::Client)])
        }
        Call::Commit { session } if sessions.contains(&session) => {
            let consumer = receivers.get(&Object::from(session));
            Some(Vec::from_iter(
                consumer.map(|&consumer| Call::Acknowledge { consumer, first: false }),
            ))
        }
        Call::Rollback { session } if sessions.contains(&session) => {
            Some(vec![Call::Recover { session }])
        }
        Call::Receive { consumer, .. }
        | Call::ReceiveNoWait { consumer }
        | Call::ReceiveBody { consumer, .. }
        | Call::SetListener { consumer, .. } => {
            receivers.insert(*parents.get(&consumer.into())?, consumer);
            None
        }
        _ => None,
    })
}

/// Transactions in place of CLIENT_ACKNOWLEDGE, with another session for the sends.
fn settled_by_commit(calls: &[Call]) -> Edit {
    let (sessions, parents) = (consuming(calls, SessionMode::Client), parents(calls));
    let sender = |session: SessionId| SessionId(u32::MAX - session.0);
    Edit::rewriting(calls, |call| match *call {
        Call::CreateSession { connection, session, .. } if sessions.contains(&session) => {
            Some(vec![
                Call::session(connection, session, SessionMode::Transacted),
                Call::session(connection, sender(session), SessionMode::Auto),
            ])
        }
        Call::CreateProducer { session, producer, destination } if sessions.contains(&session) => {
            Some(vec![Call::CreateProducer { session: sender(session), producer, destination }])
        }
        Call::Acknowledge { consumer, .. } => match *parents.get(&consumer.into())? {
            Object::Session(session) if sessions.contains(&session) => {
                Some(vec![Call::Commit { session }])
            }
            _ => None,
        },
        Call::Recover { session } if sessions.contains(&session) => {
            Some(vec![Call::Rollback { session }])
        }
        _ => None,
    })
}

/// Puts what `instead` gives in the place of each call but the last, with all that follows it.
fn from_the_end(
    calls: &[Call],
    instead: impl Fn(&[Call], usize) -> Option<Vec<Call>>,
) -> Vec<Call> {
    (0..calls.len().saturating_sub(1)).rev().fold(calls.to_vec(), |mut calls, index| {
        if let Some(rest) = instead(&calls, index) {
            calls.splice(index.., rest);
        }
        calls
    })
}

/// A session is closed and opened again, in place of its recovery or rollback.
fn given_back_by_closes(calls: &[Call]) -> Vec<Call> {
    from_the_end(calls, |calls, index| match calls[index] {
        Call::Recover { session } | Call::Rollback { session } => {
            Some(reopened(calls, index, session.into()))
        }
        _ => None,
    })
}

/// A session recovers or rolls back before a failure would do that for it, or in place of a close.
fn given_back_first(calls: &[Call]) -> Vec<Call> {
    from_the_end(calls, |calls, index| {
        let (earlier, parents) = (&calls[..index], parents(calls));
        let ended = match calls[index] {
            Call::Close { object } => Some(object),
            Call::Cut { connection, .. } | Call::Silence { connection } => Some(connection.into()),
            Call::Crash {} | Call::RestartBroker {} => None,
            _ => return None,
        };
        let hit = |mode| {
            let sessions = consuming(earlier, mode).into_iter();
            sessions.filter(|&it| ended.is_none_or(|ended| is_under(&parents, it.into(), ended)))
        };
        let recoveries = hit(SessionMode::Client).map(|session| Call::Recover { session });
        let rollbacks = hit(SessionMode::Transacted).map(|session| Call::Rollback { session });
        let mut rest = Vec::from_iter(recoveries.chain(rollbacks));
        match calls[index] {
            // Its consumers still close, so that they are no rivals to those that follow.
            Call::Close { object: session @ Object::Session(_) } if !rest.is_empty() => {
                let is_its = |it: &Object| parents.get(it) == Some(&session);
                let children = earlier.iter().filter_map(Call::creates).filter(is_its);
                let open = children.map(Call::close).filter(|it| !earlier.contains(it));
                rest.extend(open);
            }
            ref other => rest.push(other.clone()),
        }
        Some([&rest, &calls[index + 1..]].concat())
    })
}

/// The parent is closed and opened again, in place of its child.
fn with_wider_closes(calls: &[Call]) -> Vec<Call> {
    from_the_end(calls, |calls, index| {
        let Call::Close { object } = calls[index] else { return None };
        Some(reopened(calls, index, *parents(calls).get(&object)?))
    })
}

/// In place of the call at this index: a close of the object, the calls that set up whatever is
/// still open under it, and the later calls, both with new names.
fn reopened(calls: &[Call], index: usize, closed: Object) -> Vec<Call> {
    let (earlier, parents) = (&calls[..=index], parents(calls));
    let has_ended = |object: Object| {
        let ends =
            |it: &Call| matches!(*it, Call::Close { object: by } if is_under(&parents, object, by));
        earlier.iter().any(ends)
    };
    let created = earlier.iter().filter_map(Call::creates);
    let open =
        Vec::from_iter(created.filter(|&it| is_under(&parents, it, closed) && !has_ended(it)));
    let sets_up = |call: &&Call| {
        use Call::*;
        let adjusts = matches!(
            call,
            SetClientId { .. } | Start { .. } | Stop { .. } | Configure { .. } | SetListener { .. }
        );
        call.creates().or(call.subject().filter(|_| adjusts)).is_some_and(|it| open.contains(&it))
    };
    let mut rest =
        Vec::from_iter(earlier.iter().filter(sets_up).chain(&calls[index + 1..]).cloned());
    let spare = calls.iter().filter_map(Call::creates).map(|it| name_of(it).1).max().unwrap_or(0);
    for name in open.into_iter().map(name_of) {
        rest.iter_mut().for_each(|call| rename(call, name, spare.saturating_add(name.1)));
    }
    rest.insert(0, Call::close(closed));
    rest
}

/// Starts each connection that is never started, before its first session.
fn started(calls: &[Call]) -> Edit {
    let start = |call: &Call| match *call {
        Call::CreateSession { connection, .. } => Some(Call::Start { connection }),
        _ => None,
    };
    let mut starts = Vec::from_iter(calls.iter().map(Call::innermost).cloned());
    let receives = calls.iter().any(|it| matches!(it.innermost(), Call::Receive { .. }));
    Edit::rewriting(calls, |call| {
        let start = start(call).filter(|it| receives && !starts.contains(it))?;
        starts.push(start.clone());
        Some(vec![start, call.clone()])
    })
}

/// `NOT (a <> b)` in place of each `a = b`.
fn without_equals(calls: &[Call]) -> Edit {
    fn respell(expr: &mut Expr) {
        expr.operands_mut().into_iter().for_each(respell);
        if let Expr::Compare(left, Comparison::Equal, right) = expr {
            let unequal = Expr::Compare(left.clone(), Comparison::NotEqual, right.clone());
            *expr = Expr::Not(unequal.into());
        }
    }
    Edit::changing(calls, |call| {
        if let Some(Some(text)) = call.selector_mut()
            && let Ok(selector) = Selector::parse(text)
        {
            let mut expr = selector.expression().clone();
            respell(&mut expr);
            if expr != *selector.expression() {
                *text = expr.to_string();
            }
        }
    })
}

/// Each other type of whole number, in place of those that the messages hold.
fn with_other_numbers(calls: &[Call]) -> [Edit; 3] {
    let types: [fn(i64) -> Option<Value>; 3] = [
        |it| it.try_into().ok().map(Value::Byte),
        |it| it.try_into().ok().map(Value::Short),
        |it| Some(Value::Long(it)),
    ];
    types.map(|retyped| {
        let retype = |value: &mut Value| {
            let number = match *value {
                Value::Byte(it) => it.into(),
                Value::Short(it) => it.into(),
                Value::Int(it) => it.into(),
                Value::Long(it) => it,
                _ => return,
            };
            retyped(number).into_iter().for_each(|new| *value = new);
        };
        Edit::changing(calls, |call| match call {
            Call::Send(Sending { content: Some(content), .. }) => {
                let own = content.properties.iter_mut().filter(|it| !it.0.starts_with("JMSX"));
                own.for_each(|(_, value)| retype(value));
                match &mut content.body {
                    Some(Body::Map(items)) => items.values_mut().for_each(retype),
                    Some(Body::Stream(fields)) => fields.iter_mut().for_each(retype),
                    _ => {}
                }
            }
            Call::Access { access, .. } => {
                if let Access::SetProperty { value, .. } | Access::SetItem { value, .. } =
                    &mut **access
                {
                    retype(value);
                }
            }
            _ => {}
        })
    })
}

/// Each other kind of body, in place of those that are no text.
fn with_other_bodies(calls: &[Call]) -> [Edit; 4] {
    let bodies = [
        Body::Map([("a".to_owned(), Value::Int(1))].into()),
        Body::Stream(vec![Value::Int(1)]),
        Body::Bytes(Value::Bytes([1].into())),
        Body::Object(Value::Int(1)),
    ];
    bodies.map(|other| {
        Edit::changing(calls, |call| {
            if let Call::Send(Sending { content: Some(content), .. }) = call
                && let Some(body) = &mut content.body
                && ![BodyKind::Text, other.kind()].contains(&body.kind())
            {
                body.clone_from(&other);
            }
        })
    })
}
