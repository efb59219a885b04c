//! Which thread may make a call (sections 6.2.5 and 6.2.6), and which calls could block for ever
//! on a listener or callback that holds.

use super::{Admission, exists, is_new, require};
use crate::spec::state::*;
use crate::vocabulary::*;

impl State {
    pub(super) fn admits_on_thread(&self, context: &Context, call: &Call) -> Admission {
        if matches!(call, Call::Await { .. } | Call::Pause { .. }) {
            return Ok(());
        }
        if self.broken().next().is_some() {
            return self.admits_while_broken(call);
        }
        require(
            self.tasks.values().all(|task| task.ended_by.is_none()),
            "the end of the closed receive comes next",
        )?;
        match *call {
            Call::Return { session, throws } => {
                self.is_free_to_act(session)?;
                let in_listener = !self.is_in_callback(session) && !self.is_closed(session);
                require(!throws || in_listener, "only a listener of an open session throws")
            }
            Call::Within { session, ref inner } => {
                self.admits_within(context, session, inner, false)
            }
            Call::Begin { task, within, ref inner } => {
                is_new(!self.tasks.contains_key(&task), task)?;
                match within {
                    Some(session) => self.admits_within(context, session, inner, true),
                    None => self.admits_begun(context, inner),
                }
            }
            _ => self.admits_outside(context, call),
        }
    }

    pub(super) fn is_free_to_act(&self, session: SessionId) -> Admission {
        exists(self.has(session.into()), session)?;
        require(self[session].holding.is_some(), "no listener or callback of the session holds")?;
        require(
            self.tasks.values().all(|task| task.within != Some(session)),
            "the listener is still in a call",
        )
    }

    fn admits_within(
        &self,
        context: &Context,
        session: SessionId,
        call: &Call,
        begun: bool,
    ) -> Admission {
        self.is_free_to_act(session)?;
        let Some(holding) = self[session].holding else { return Ok(()) };
        let own = call.subject().is_none_or(|it| self.session_of(it) == Some(session));
        let halts = match *call {
            Call::Close { object } => self.encloses(object, holding.of),
            Call::Stop { connection } => connection == self[session].connection,
            _ => false,
        };
        if self.is_in_callback(session) {
            let ends = matches!(call, Call::Commit { .. } | Call::Rollback { .. })
                && self[session].mode == SessionMode::Transacted;
            let closes = halts && !matches!(call, Call::Stop { .. });
            return require(
                self.tasks.is_empty() && (closes || (own && ends)),
                "a callback makes only the calls that must be refused",
            );
        }
        require(!self.is_closed(session), "the listener's session is closed")?;
        require(self.tasks.values().all(|task| task.receiver().is_none()), "a receive is pending")?;
        match *call {
            Call::Close { object: Object::Consumer(_) } if halts => context.jms2_if(!begun),
            _ if halts => require(begun, "a listener's stop or close may block, so it is begun"),
            _ if begun => require(false, "only a stop or close is begun within a listener"),
            Call::Send(Sending { callback: None, .. })
            | Call::Acknowledge { .. }
            | Call::Commit { .. }
            | Call::Rollback { .. }
            | Call::Recover { .. }
            | Call::GetMode { .. }
            | Call::CreateProducer { .. }
            | Call::CreateMessage { .. }
            | Call::Read { .. }
            | Call::Overwrite { .. }
            | Call::Keep { .. }
            | Call::Access { .. } => require(own, "a listener uses its own session"),
            _ => require(false, "a listener does not make this call"),
        }
    }

    fn admits_begun(&self, context: &Context, call: &Call) -> Admission {
        let Some(subject) = call.subject().filter(|&it| self.is_open(it)) else {
            return require(false, "only a call on an open object is begun");
        };
        let others = self.tasks.values().filter(|task| task.within.is_none()).count();
        require(others == 0, "one call is begun at a time, besides a listener's")?;
        match *call {
            Call::Receive { consumer, .. } | Call::ReceiveForEver { consumer } => {
                require(
                    self.connection_of(self[consumer].session).api != Api::Xa,
                    "an XA session's receives are not begun",
                )?;
                require(
                    self.sessions.values().all(|it| {
                        !it.dedicated && it.outstanding.is_empty() && it.holding.is_none()
                    }),
                    "a receive is begun only while no listener or callback can run",
                )?;
                self.admits_outside(context, &Call::ReceiveNoWait { consumer })
            }
            Call::Close { object: Object::Consumer(_) } => context.jms2_if(true),
            Call::Stop { .. } | Call::Close { .. } => Ok(()),
            Call::Commit { session } | Call::Rollback { session } => require(
                !self[session].dedicated && self[session].mode == SessionMode::Transacted,
                "only a transacted session with no listener has its commit or rollback begun",
            ),
            _ => require(false, "this call never waits for another thread"),
        }
        .and(require(
            self[self.root_of(subject)].api != Api::Xa,
            "an XA session's calls are not begun",
        ))
    }

    fn admits_outside(&self, context: &Context, call: &Call) -> Admission {
        let subject = match *call {
            Call::Within { .. } | Call::Begin { .. } | Call::ReceiveForEver { .. } => {
                return require(false, "this call is only made in a `begin`");
            }
            Call::Crash {} | Call::RestartBroker {} => return self.admits_failure(context, None),
            Call::Cut { connection, .. } | Call::Silence { connection } => {
                return self.admits_failure(context, Some(connection));
            }
            Call::Delete { destination } => self.owner_of(destination).map(Object::from),
            Call::Access { .. } => return Ok(()),
            Call::Read { consumer }
            | Call::Overwrite { consumer }
            | Call::Keep { consumer, .. } => {
                let receiving = self.tasks.values().any(|task| task.receiver() == Some(consumer));
                let listening = self[self[consumer].session].dedicated;
                return require(!receiving && !listening, "a newer message may have come");
            }
            _ => call.subject(),
        };
        for task in self.tasks.values() {
            let connection = subject.map(|it| self.root_of(it));
            let elsewhere = connection
                .is_some_and(|it| task.call.subject().is_some_and(|own| self.root_of(own) != it));
            match task.receiver() {
                Some(consumer) => self.admits_beside_receive(context, consumer, call, elsewhere)?,
                None => require(
                    elsewhere && self.is_plain_send(call),
                    "a stop, close or commit is under way",
                )?,
            }
        }
        let subject = match *call {
            // It acts on the session, which may outlive the message's consumer.
            Call::Acknowledge { consumer, .. } => Some(self[consumer].session.into()),
            _ => subject,
        };
        let Some(subject) = subject.filter(|&it| !self.is_closed(it)) else { return Ok(()) };
        let waits = matches!(
            call,
            Call::Stop { .. }
                | Call::Close { .. }
                | Call::Commit { .. }
                | Call::Rollback { .. }
                | Call::Delete { .. }
        );
        if waits {
            let owner = self.session_of(subject).map_or(subject, Object::from);
            let busy = self.sessions.iter().any(|(&id, it)| {
                self.encloses(owner, id)
                    && (it.dedicated || it.holding.is_some() || !it.outstanding.is_empty())
            });
            return require(!busy, "this call may wait for a listener or callback, so it is begun");
        }
        let Some(session) = self.session_of(subject) else { return Ok(()) };
        self.admits_on_session(session, call)
    }

    fn admits_on_session(&self, id: SessionId, call: &Call) -> Admission {
        let session = &self[id];
        // Section 6.2.6 exempts this call alone, and not the creation of its consumer.
        let adds_one = matches!(call, Call::SetListener { remove: false, .. });
        let extends_context = adds_one && self.is_simplified(id) && !self.may_be_in_listener(id);
        require(
            !session.dedicated || extends_context,
            "only its listeners use the session once it is started",
        )?;

        let calls_back = session.holding.is_some() || !session.outstanding.is_empty();
        let may_hold = session.holding.is_some()
            || session.outstanding.iter().any(|(_, it)| *it == Callback::Holds);
        let asynchronous = matches!(call, Call::Send(Sending { callback: Some(_), .. }));
        require(!may_hold || asynchronous, "a callback may have the session")?;
        let listens = self.listeners_of(id).next().is_some();
        match *call {
            Call::SetListener { consumer, remove } => {
                require(!calls_back && self.tasks.is_empty(), "the session is in use")?;
                require(
                    remove || !session.dedicated || !self[consumer].listening,
                    "the consumer has a listener",
                )
            }
            Call::Receive { .. } | Call::ReceiveNoWait { .. } | Call::ReceiveBody { .. } => {
                require(!listens, "a session with a listener does not receive")
            }
            _ => require(
                !(asynchronous && listens),
                "a session has listeners or callbacks, not both",
            ),
        }
    }

    fn is_plain_send(&self, call: &Call) -> bool {
        matches!(*call, Call::Send(Sending { producer, destination, callback: None, .. })
            if !destination.or(self[producer].destination).is_some_and(Destination::is_temporary))
    }

    fn admits_beside_receive(
        &self,
        context: &Context,
        consumer: ConsumerId,
        call: &Call,
        elsewhere: bool,
    ) -> Admission {
        let session = self[consumer].session;
        match *call {
            Call::Close { object } if self.encloses(object, consumer) => {
                context.jms2_if(object == consumer.into())
            }
            Call::Stop { .. } | Call::Delete { .. } => {
                require(elsewhere, "this call may wait for the pending receive")
            }
            Call::Start { connection } => {
                let wakes = self
                    .open_sessions_of(connection)
                    .into_iter()
                    .any(|it| self.listeners_of(it).next().is_some());
                require(!wakes, "a receive is pending")
            }
            Call::Send(Sending { callback: Some(_), .. }) => require(false, "a receive is pending"),
            _ => require(
                call.subject().and_then(|it| self.session_of(it)) != Some(session),
                "the session is in a receive",
            ),
        }
    }
}
