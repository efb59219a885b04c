//! What each family of interfaces offers.

use super::{Admission, require};
use crate::spec::state::*;
use crate::vocabulary::*;

const NO_SUCH_METHOD: &str = "the connection's API has no such call";

impl State {
    pub(super) fn admits_in_api(&self, context: &Context, call: &Call) -> Admission {
        if let Call::Connect { api, administered, fragile, .. } = *call {
            require(api == Api::Classic || !administered, NO_SUCH_METHOD)?;
            require(!(fragile && administered), NO_SUCH_METHOD)?;
            return context.jms2_if(api == Api::Simplified);
        }
        let Some(subject) = call.subject() else { return Ok(()) };
        let connection = self.root_of(subject);
        let api = self[connection].api;
        match *call {
            Call::SetAutoStart { .. }
            | Call::ReceiveBody { .. }
            | Call::Send(Sending { body_only: true, .. } | Sending { stamp: Some(_), .. }) => {
                require(api == Api::Simplified && self.is_open(subject), NO_SUCH_METHOD)?;
            }
            Call::Xa { .. } | Call::XaRecover { .. } => {
                require(api == Api::Xa && self.is_open(subject), NO_SUCH_METHOD)?
            }
            _ => {}
        }
        match api {
            Api::Classic => Ok(()),
            Api::Queue | Api::Topic => {
                require(suits_domain(call, api == Api::Queue), NO_SUCH_METHOD)
            }
            Api::Simplified => self.admits_on_context(connection, call),
            Api::Xa => self.admits_on_xa(subject, call),
        }
    }

    fn admits_on_context(&self, id: ConnectionId, call: &Call) -> Admission {
        let (connection, contexts) =
            (&self[id], self.sessions.values().filter(|it| it.connection == id).count());
        match *call {
            Call::CreateSession { mode, ignored_mode, .. } => {
                let fresh = contexts == 0 && connection.closed().is_none();
                require(
                    ignored_mode.is_none() && (fresh || (contexts > 0 && mode.is_some())),
                    NO_SUCH_METHOD,
                )
            }
            Call::Close { object: Object::Connection(_) } => Ok(()),
            _ if contexts == 0 => {
                require(false, "a context's connection begins with its first session")
            }
            Call::Invoke { .. } | Call::Close { object: Object::Producer(_) } => {
                require(false, NO_SUCH_METHOD)
            }
            Call::SetClientId { .. } => require(
                !connection.used || connection.state != ConnectionState::Created,
                "what counts as using a context is unstated",
            ),
            Call::CreateBrowser { .. } => {
                require(connection.is_started(), "a browser may start a context or not")
            }
            Call::Send(Sending { producer, destination, .. }) => require(
                self[producer].destination.is_some() != destination.is_some(),
                NO_SUCH_METHOD,
            ),
            _ => Ok(()),
        }
    }

    fn admits_on_xa(&self, subject: Object, call: &Call) -> Admission {
        match *call {
            Call::CreateSession { mode, ignored_mode, .. } => require(
                mode == Some(SessionMode::Transacted) && ignored_mode.is_none(),
                NO_SUCH_METHOD,
            ),
            Call::Recover { .. }
            | Call::SetListener { .. }
            | Call::Send(Sending { callback: Some(_), .. }) => require(false, NO_SUCH_METHOD),
            Call::Commit { .. } | Call::Rollback { .. } => {
                require(self.is_open(subject), "either exception would do")
            }
            Call::Send(_)
            | Call::Browse { .. }
            | Call::Receive { .. }
            | Call::ReceiveNoWait { .. }
            | Call::ReceiveForEver { .. } => {
                let enlisted = self.session_of(subject).is_some_and(|it| self[it].branch.is_some());
                require(
                    enlisted && self.is_open(subject),
                    "an XA session works only within a branch",
                )
            }
            Call::Close { object: Object::Connection(id) } if self.is_broken(id) => Ok(()),
            Call::Close { object } => {
                let mut under_way = self
                    .branches()
                    .filter(|(_, _, phase)| matches!(phase, Phase::Active | Phase::Suspended));
                require(
                    !under_way.any(|(_, session, _)| self.encloses(object, session)),
                    "a branch is ended before its session closes",
                )
            }
            _ => Ok(()),
        }
    }
}

fn suits_domain(call: &Call, queues: bool) -> bool {
    match call {
        Call::CreateSession { mode, .. } => mode.is_some(),
        Call::CreateDurable { .. } | Call::CreateShared { .. } | Call::Unsubscribe { .. } => {
            !queues
        }
        Call::Send(sending) => sending.destination.is_none_or(|it| it.is_queue() == queues),
        _ => call.destinations().all(|destination| destination.is_queue() == queues),
    }
}
