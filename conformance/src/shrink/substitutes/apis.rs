//! The classic API in place of the others, and local transactions in place of branches.

use crate::shrink::edit::Edit;
use jms_model::vocabulary::*;
use std::collections::{BTreeMap, BTreeSet};

pub fn connections(calls: &[Call], of: impl Fn(Api) -> bool) -> BTreeSet<ConnectionId> {
    let id = |call: &Call| match *call {
        Call::Connect { connection, api, .. } if of(api) => Some(connection),
        _ => None,
    };
    calls.iter().filter_map(id).collect()
}

/// A context starts itself, and its classic twin has to be told to. That must come after its
/// client identifier, which a context is given later.
pub fn in_classic_api(calls: &[Call]) -> Edit {
    let contexts = connections(calls, |api| api == Api::Simplified);
    let claim = |of: ConnectionId| {
        let is_claim = |it: &&Call| matches!(it, Call::SetClientId { .. });
        calls.iter().filter(is_claim).find(|it| it.subject() == Some(of.into()))
    };
    let mut open = BTreeMap::new();
    Edit::rewriting(calls, |call| match *call {
        Call::CreateSession { connection, session, .. } if contexts.contains(&connection) => {
            open.insert(session, connection);
            None
        }
        // The last context to close takes the connection with it.
        Call::Close { object: Object::Session(session) } => {
            let connection = open.remove(&session)?;
            open.values().all(|it| *it != connection).then(|| vec![Call::close(connection)])
        }
        Call::Connect { connection, api, administered, fragile } if api != Api::Xa => {
            let classic = Call::Connect { connection, api: Api::Classic, administered, fragile };
            let opening =
                claim(connection).cloned().into_iter().chain([Call::Start { connection }]);
            Some([classic].into_iter().chain(opening.filter(|_| api == Api::Simplified)).collect())
        }
        Call::SetClientId { connection, .. } if contexts.contains(&connection) => {
            (claim(connection) == Some(call)).then(Vec::new)
        }
        Call::SetAutoStart { .. } => Some(vec![]),
        Call::ReceiveBody { consumer, wait, .. } => Some(vec![Call::Receive { consumer, wait }]),
        Call::Send(ref sending) => {
            let mut sending = Sending { body_only: false, ..sending.clone() };
            sending.content = sending.content.or(sending.stamp.take());
            sending.stamp = None;
            Some(vec![Call::Send(sending)])
        }
        _ => None,
    })
}

pub fn with_set_client_ids(calls: &[Call]) -> Edit {
    Edit::rewriting(calls, |call| {
        let &Call::Connect { connection, administered: true, api, fragile } = call else {
            return None;
        };
        let client_id = ClientId(u32::MAX - connection.0);
        let plain = Call::Connect { connection, administered: false, api, fragile };
        Some(vec![plain, Call::SetClientId { connection, client_id }])
    })
}

/// Sessions of this mode in place of XA ones.
pub fn in_local_transactions(calls: &[Call], mode: SessionMode) -> Edit {
    let distributed = connections(calls, |api| api == Api::Xa);
    let mut owners = BTreeMap::new();
    Edit::rewriting(calls, |call| match *call {
        Call::Connect { connection, api: Api::Xa, administered, fragile } => {
            Some(vec![Call::Connect { connection, api: Api::Classic, administered, fragile }])
        }
        Call::CreateSession { connection, session, .. } if distributed.contains(&connection) => {
            Some(vec![Call::session(connection, session, mode)])
        }
        Call::Xa { session, action, branch } => {
            let session = *owners.entry(branch).or_insert(session);
            Some(match action {
                _ if mode != SessionMode::Transacted => vec![],
                XaAction::Commit | XaAction::CommitOnePhase => vec![Call::Commit { session }],
                XaAction::Rollback => vec![Call::Rollback { session }],
                _ => vec![],
            })
        }
        Call::XaRecover { .. } => Some(vec![]),
        _ => None,
    })
}

pub fn in_one_phase(calls: &[Call]) -> Edit {
    Edit::rewriting(calls, |call| match *call {
        Call::Xa { action: XaAction::Prepare, .. } => Some(vec![]),
        Call::Xa { action: XaAction::Commit, session, branch } => {
            Some(vec![Call::Xa { action: XaAction::CommitOnePhase, session, branch }])
        }
        _ => None,
    })
}

pub fn without_suspension(calls: &[Call]) -> Edit {
    Edit::rewriting(calls, |call| {
        matches!(call, Call::Xa { action: XaAction::Suspend | XaAction::Resume, .. }).then(Vec::new)
    })
}

/// A text that is asked for as bytes, in place of any other body that `receiveBody` must refuse.
pub fn with_text_refused(calls: &[Call]) -> Edit {
    let mut edit = Edit::changing(calls, |call| {
        if let Call::Send(Sending { content: Some(content), .. }) = call {
            content.body = None;
        }
    });
    if !edit.is_empty() {
        let classes = Edit::changing(calls, |call| {
            if let Call::ReceiveBody { class, .. } = call {
                *class = BodyClass::Bytes;
            }
        });
        edit.replace.extend(classes.replace);
    }
    edit
}
