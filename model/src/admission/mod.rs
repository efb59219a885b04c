//! Which calls mean anything: those that name what exists, and are no client error (L-51).

mod accesses;
mod apis;
mod failures;
mod getters;
mod messages;
mod subscriptions;
mod threads;

use crate::selector::{MAX_DEPTH, Selector, SelectorError};
use crate::spec::state::*;
use crate::vocabulary::*;
use jms_specs::Version;

/// Why a call has no defined result, whatever the provider.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misuse {
    #[error("no earlier step created {0}")]
    Unknown(String),
    #[error("an earlier step already used the name {0}")]
    NameTaken(String),
    #[error("{0} has received no message")]
    NothingReceived(ConsumerId),
    #[error("this call needs JMS {0}")]
    NeedsVersion(Version),
    #[error("{0}")]
    Undefined(&'static str),
}

type Admission = Result<(), Misuse>;

fn require(condition: bool, otherwise: &'static str) -> Admission {
    if condition { Ok(()) } else { Err(Misuse::Undefined(otherwise)) }
}

fn exists(exists: bool, name: impl ToString) -> Admission {
    if exists { Ok(()) } else { Err(Misuse::Unknown(name.to_string())) }
}

fn is_new(new: bool, name: impl ToString) -> Admission {
    if new { Ok(()) } else { Err(Misuse::NameTaken(name.to_string())) }
}

impl Context {
    /// What came with JMS 2.0 has no meaning before it.
    fn jms2_if(&self, needed: bool) -> Admission {
        if needed && self.jms < Version::V2_0 {
            Err(Misuse::NeedsVersion(Version::V2_0))
        } else {
            Ok(())
        }
    }
}

impl State {
    /// Whether the specification says anything about this call in this state.
    pub fn admits(&self, context: &Context, call: &Call) -> Result<(), Misuse> {
        let inner = call.innermost();
        if let Some(subject) = inner.subject() {
            exists(self.has(subject), subject)?;
            let connection = self.connection_of(subject);
            let refused = connection.identity == Identity::Refused;
            require(
                !refused || matches!(inner, Call::Close { object: Object::Connection(_) }),
                "a connection whose client identifier was refused can only be closed",
            )?;
            let in_limbo = connection.broken.is_some_and(|it| it.close_threw);
            require(
                !in_limbo || self.closure_met_by(inner).is_none(),
                "a connection whose close threw may be closed or not",
            )?;
        }
        if let Some(created) = inner.creates() {
            is_new(!self.has(created) || self.is_reusable(created), created)?;
        }
        for destination in inner.destinations().filter(|it| it.is_temporary()) {
            let known = self.temporaries.contains_key(&destination);
            match inner {
                Call::CreateTemporary { .. } => is_new(!known, destination)?,
                _ => exists(known, destination)?,
            }
        }
        if let Some((&id, _)) = self.branches.iter().find(|it| it.1.failed == Some(XaAction::Fail))
        {
            require(
                matches!(*call, Call::Xa { action: XaAction::Rollback, branch, .. } if branch == id),
                "a branch that was ended with TMFAIL is rolled back next",
            )?;
        }
        self.admits_arguments(context, inner)?;
        self.admits_in_api(context, inner)?;
        self.admits_after_reconnect(inner)?;
        self.admits_on_thread(context, call)
    }

    fn admits_arguments(&self, context: &Context, call: &Call) -> Admission {
        if let Some(selector) = call.selector().filter(|it| !it.is_empty()) {
            self.admits_selector(selector)?;
        }
        match *call {
            Call::CreateSession { connection, mode, ignored_mode, mode_only, .. } => {
                let transacted = mode == Some(SessionMode::Transacted);
                require(
                    ignored_mode.is_none() || transacted,
                    "only a transacted session has an ignored mode",
                )?;
                let is_usual = mode.is_some()
                    && ignored_mode.is_none()
                    && self.api(connection) == Api::Classic;
                require(!mode_only || is_usual, "only the classic API takes a mode alone")?;
                context.jms2_if(mode.is_none() || mode_only)
            }
            Call::CreateTemporary { destination, .. } => {
                require(destination.is_temporary(), "that is no temporary destination")
            }
            Call::Delete { destination } => self.may_delete_temporary(destination),
            Call::CreateConsumer { destination, no_local, .. } => {
                require(!(no_local && destination.is_queue()), "noLocal means nothing on a queue")?;
                self.has_known_fate(destination)
            }
            Call::CreateBrowser { session, destination, .. } => {
                require(destination.is_queue(), "only a queue can be browsed")?;
                let own = self
                    .owner_of(destination)
                    .is_none_or(|owner| owner == self[session].connection);
                require(
                    own && !self.is_deleted(destination),
                    "only its owner browses a temporary queue, while it exists",
                )
            }
            Call::CreateDurable { .. } | Call::CreateShared { .. } | Call::Unsubscribe { .. } => {
                self.admits_on_subscription(context, call)
            }
            Call::GetSelector { consumer } | Call::SetListener { consumer, .. } => {
                require(self.is_open(consumer), "`invoke` makes this call on a closed consumer")
            }
            Call::Invoke { object, method } => {
                context.jms2_if(method.since() > Version::V1_1)?;
                require(method.belongs_to() == object.kind(), "the object has no such method")?;
                let misfit = method.misfits(self[self.root_of(object)].api);
                // Connection consumers are optional, so only a `QueueConnection` has to refuse them.
                let is_optional =
                    object.kind() == ObjectKind::Connection && method.misfits(Api::Queue);
                require(
                    if is_optional {
                        misfit && self.is_open(object)
                    } else {
                        misfit || self.is_closed(object)
                    },
                    "`invoke` is only for calls that must throw",
                )
            }
            Call::ConnectOnlyAsStranger { api, with_mode } => {
                require(!with_mode || api == Api::Simplified, "only a context has a mode")?;
                context.jms2_if(api == Api::Simplified)
            }
            Call::Get { object, attribute } => self.admits_getter(object, attribute),
            Call::PassInvalid { session, argument } => {
                context.jms2_if(true).and(self.admits_invalid(session, argument))
            }
            Call::Request { connection } => self.admits_request(context, connection),
            Call::Xa { session, action, branch } => self.admits_on_branch(session, action, branch),
            _ => self.admits_on_message(context, call),
        }
    }

    /// The selector with each `${m1.id}` and `${m1.timestamp}` filled in.
    pub fn fill_in(&self, selector: &str) -> Result<String, Misuse> {
        self.with_headers(selector).ok_or(Misuse::Undefined("no earlier send gave that header"))
    }

    fn admits_selector(&self, selector: &str) -> Admission {
        let text = self.fill_in(selector)?;
        // Each level takes a character at least.
        if text.len() < MAX_DEPTH {
            return Ok(());
        }
        match Selector::parse(&text) {
            Err(SelectorError::TooLong) => {
                require(false, "the selector is longer than jmscheck reads")
            }
            Err(SelectorError::TooDeep) => {
                require(false, "the selector nests deeper than jmscheck reads")
            }
            _ => Ok(()),
        }
    }

    fn has(&self, object: Object) -> bool {
        match object {
            Object::Connection(id) => self.connections.contains_key(&id),
            Object::Session(id) => self.sessions.contains_key(&id),
            Object::Producer(id) => self.producers.contains_key(&id),
            Object::Consumer(id) => self.consumers.contains_key(&id),
            Object::Browser(id) => self.browsers.contains_key(&id),
        }
    }

    /// Claiming a client identifier again takes a new connection, which keeps the old one's name
    /// so that the rest of the trace is the same however many tries it took.
    fn is_reusable(&self, object: Object) -> bool {
        matches!(object, Object::Connection(id) if self.is_closed(id)
            && self.sessions.values().all(|session| session.connection != id))
    }

    /// A temporary destination may survive its owner's failure or not (L-38).
    fn has_known_fate(&self, destination: Destination) -> Admission {
        let broken = self.owner_of(destination).is_some_and(|owner| self[owner].broken.is_some());
        require(!broken, "a failure may have deleted this temporary destination or not")
    }

    fn may_delete_temporary(&self, id: Destination) -> Admission {
        require(
            id.is_temporary() && !self.is_deleted(id),
            "only a temporary destination that exists can be deleted",
        )?;
        let unsettled = self.sessions.values().any(|session| {
            let sent = session.uncommitted.iter().map(|it| it.message);
            let outstanding = session.outstanding.iter().map(|(message, _)| *message);
            let received = session
                .in_hand
                .iter()
                .filter(|it| self.is_closed(it.consumer))
                .map(|it| it.copy.message);
            sent.chain(outstanding)
                .chain(received)
                .any(|message| self[message].destination == Some(id))
        });
        let browsed = self
            .browsers
            .values()
            .any(|it| it.closed.is_none() && self[it.store].destination() == id);
        require(
            !unsettled && !browsed,
            "a browser or unsettled work may count as a consumer or not",
        )
    }

    fn admits_on_branch(&self, session: SessionId, action: XaAction, id: BranchId) -> Admission {
        use {Phase::*, XaAction::*};
        require(self.is_open(session), "a closed session has no XAResource")?;
        let idle = self[session].branch.is_none();
        let Some(branch) = self.branches.get(&id) else {
            exists(action == Start, id)?;
            return require(idle, "the session is already in a branch");
        };
        let own = branch.session == session;
        let in_order = match (action, branch.phase) {
            // See `failure/xa_doubt.rs`.
            (_, phase) if branch.failed.is_some() => action == Rollback && phase != Prepared,
            (Join | Fail | Forget, _) if self.is_broken(session) => false,
            (End | Suspend | Fail, Active) => own,
            (Join, Ended) => own && idle,
            (Forget, Finished) => idle && !self.is_broken(branch.session),
            (End, Suspended) | (Resume, Suspended) => own && idle,
            (Prepare | CommitOnePhase | Rollback, Ended) | (Commit | Rollback, Prepared) => true,
            _ => false,
        };
        require(in_order, "the XA protocol does not allow this now")
    }

    /// Whether the event is about things that exist, and that can give it.
    pub(crate) fn admits_event(&self, event: &Event) -> Result<(), Misuse> {
        match *event {
            Event::Entered { consumer, .. } => exists(self.has(consumer.into()), consumer),
            Event::Completed { message, .. } => {
                exists(self.messages.get(&message).is_some(), message)
            }
            Event::Notified { connection, .. } => exists(self.has(connection.into()), connection),
            Event::Returned { task, ref outcome, .. } => {
                exists(self.tasks.contains_key(&task), task)?;
                require(self[task].call.can_give(outcome), "the call cannot end with that outcome")
            }
        }
    }
}
