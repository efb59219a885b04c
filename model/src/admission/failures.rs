//! When a failure may come, and which calls have a defined result after it.

use super::{Admission, is_new, require};
use crate::spec::state::*;
use crate::vocabulary::*;

impl State {
    /// Of a cut of this connection, or else of a restart of the broker.
    pub(super) fn admits_failure(&self, context: &Context, cut: Option<ConnectionId>) -> Admission {
        require(
            cut.is_none_or(|it| self[it].fragile && self.is_open(it)),
            "only an open, fragile connection is cut",
        )?;
        let reconnects = context.assumptions.reconnects;
        let may_hold = |(&id, it): (&SessionId, &Session)| {
            self.is_in_callback(id) || it.outstanding.iter().any(|(_, it)| *it == Callback::Holds)
        };
        require(
            self.tasks.values().all(|it| reconnects && it.receiver().is_some())
                && !self.sessions.iter().any(may_hold)
                && !self.is_close_unfinished(),
            "no stop, close, commit or holding callback may be under way at a failure, nor a \
             receive unless the client reconnects",
        )?;
        let is_at_stake = |(destination, exists): (Destination, bool)| {
            exists && cut.is_none_or(|it| self.owner_of(destination) == Some(it))
        };
        require(
            !reconnects || !self.temporaries().any(is_at_stake),
            "a temporary destination may survive a reconnect or not",
        )
    }

    /// Nobody knows at what moment a client that reconnects is away.
    pub(super) fn admits_after_reconnect(&self, call: &Call) -> Admission {
        let is_away = |id: ConnectionId| self.is_reconnected(id) && self.is_open(id);
        match *call {
            Call::SetClientId { connection, client_id } => require(
                !self.connections().any(|it| {
                    is_away(it) && (it == connection || self.client_id(it) == Some(client_id))
                }),
                "a connection that reconnects may hold its client identifier or not",
            ),
            Call::CreateTemporary { session, .. } => require(
                !is_away(self[session].connection),
                "a temporary destination may survive a reconnect or not",
            ),
            Call::CreateDurable { name, .. }
            | Call::CreateShared { name, .. }
            | Call::Unsubscribe { name, .. } => require(
                self.subscriptions_named(name).all(|it| self.failures_reading(it).next().is_none()),
                "a subscription whose consumer reconnects may be active or not",
            ),
            Call::Receive { consumer, .. }
            | Call::ReceiveNoWait { consumer }
            | Call::ReceiveForEver { consumer }
            | Call::ReceiveBody { consumer, .. } => require(
                !self
                    .readers(self[consumer].store)
                    .any(|it| it != consumer && self.may_have_unseen(it)),
                "a rival that reconnects may have had the message first, in an event yet to be seen",
            ),
            Call::Xa { action: XaAction::Commit | XaAction::CommitOnePhase, branch, .. } => {
                let owner = self.branches.get(&branch).map(|it| it.session);
                let is_in_doubt = |(&id, it): (&BranchId, &Branch)| {
                    it.is_commit_in_doubt() && id != branch && Some(it.session) == owner
                };
                require(
                    !self.branches.iter().any(is_in_doubt),
                    "its session's commit in doubt may have come before this one or not",
                )
            }
            _ => Ok(()),
        }
    }

    fn may_have_unseen(&self, id: ConsumerId) -> bool {
        let session = self[id].session;
        let listens =
            self.listeners_of(session).any(|it| it == id) && self[session].holding.is_none();
        self.is_reconnected(id)
            && (listens || self.tasks.values().any(|it| it.receiver() == Some(id)))
    }

    /// While a connection is broken for good.
    pub(super) fn admits_while_broken(&self, call: &Call) -> Admission {
        let breakage = call
            .subject()
            .filter(|&it| self.is_open(it) || it.kind() == ObjectKind::Connection)
            .and_then(|it| self[self.root_of(it)].broken);
        let closes = matches!(call.innermost(), Call::Close { object: Object::Connection(_) });
        let admitted = match *call {
            Call::Return { session, throws: false } => return self.is_free_to_act(session),
            Call::Close { .. } => closes && breakage.is_some_and(|it| !it.busy && !it.mends),
            Call::Begin { task, within: None, .. } => {
                is_new(!self.tasks.contains_key(&task), task)?;
                let is_open = call.subject().is_some_and(|it| self.is_open(it));
                closes && is_open && breakage.is_some() && self.tasks.is_empty()
            }
            Call::Within { session, ref inner } => {
                self.is_free_to_act(session)?;
                self.is_last_call(inner, breakage, Some(session))
            }
            _ => self.is_last_call(call, breakage, None),
        };
        require(
            admitted,
            "a broken connection takes one send, commit, acknowledge or XA call, and is then \
             closed; a client that reconnects needs `reconnects` under [assumptions]",
        )
    }

    /// Whether it is the one call that may still have got through.
    fn is_last_call(&self, call: &Call, breakage: Option<Breakage>, by: Option<SessionId>) -> bool {
        let Some(session) = call.subject().and_then(|it| self.session_of(it)) else { return false };
        let is_first =
            breakage.is_some_and(|it| it.failure == Failure::Cut && !it.tried && !it.mends);
        let is_own =
            by.map_or(!self[session].dedicated, |it| it == session && !self.is_in_callback(it));
        let fits = match *call {
            Call::Commit { .. } => {
                self.has_local_transaction(session) && self[session].outstanding.is_empty()
            }
            Call::Acknowledge { .. } => self[session].mode == SessionMode::Client,
            Call::Xa { action, .. } => !matches!(action, XaAction::Start | XaAction::Resume),
            Call::Send(ref sending) => {
                let destination = self[sending.producer].destination.xor(sending.destination);
                let calls_back =
                    sending.callback.is_some_and(|it| by.is_some() || it != Callback::Returns);
                !calls_back
                    && sending.draft.is_none()
                    && destination.is_some_and(|it| !it.is_temporary())
            }
            _ => false,
        };
        is_first && is_own && fits && self.tasks.is_empty()
    }
}
