//! Which part of the relation judges a call that has ended.

mod closed;
mod getters;
mod hang;
mod support;
mod tck;

use super::state::*;
use super::turn::{Effect, Turn};
use super::verdict::*;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::{self, *};

impl Turn<'_> {
    pub fn judge(&mut self) {
        if self.outcome.why_not_made().is_some() {
            return self.not_made();
        } else if *self.outcome == Outcome::Hung {
            return self.hang();
        }
        self.tell(Effect::Judging);
        let connection = self.call.subject().map(|subject| self.state.root_of(subject));
        match (
            self.state.closure_met_by(self.call),
            connection.and_then(|id| Some((id, self.state[id].broken?))),
        ) {
            (_, None) if matches!(self.outcome, Outcome::Threw(it) if it.broke) => {
                self.lose_connection()
            }
            (Some(closure), _) => self.use_after_close(closure),
            (None, Some((connection, breakage))) if !breakage.mends || self.is_failing() => {
                self.use_broken(connection, breakage)
            }
            (None, _) => self.judge_on_open_objects(),
        }
        if let Some(connection) = connection.filter(|&id| self.state.is_simplified(id)) {
            self.use_context(connection);
        }
        self.tell(Effect::Judged);
    }

    /// Whether the call threw what it would not have thrown on a sound connection.
    fn is_failing(&self) -> bool {
        let is_routine = || {
            !matches!(self.call, Call::Xa { .. } | Call::Close { .. })
                && self.would_accept(self.call, |twin| {
                    twin.judge_on_open_objects();
                    twin.verdict.undecided |= !twin.state.suspicions.is_empty();
                })
        };
        self.thrown().is_some() && !is_routine()
    }

    /// A valid call must not cost its connection. Nothing says that a wrong one may not (L-42).
    fn lose_connection(&mut self) {
        // A send may be refused for a header (L-52), but that is no reason to lose the connection.
        let is_send = matches!(self.call, Call::Send(_));
        let had_to_return = |it: &Deviation| {
            matches!(it.symptom, Symptom::Threw { .. })
                && (it.severity == Severity::Violation || is_send)
        };
        let is_valid = self.state.closure_met_by(self.call).is_none()
            && (self.verdict_if(self.call, |twin| twin.judge_on_open_objects()).deviations.iter())
                .any(had_to_return);
        if is_valid {
            let symptom = Symptom::BrokeConnection { call: self.call.label() };
            self.report_and_end(Deviation::new(API_003, symptom, Allowed::Return).if_repeated());
        } else {
            self.leave_undecided();
        }
    }

    fn judge_on_open_objects(&mut self) {
        match *self.call {
            Call::Connect { connection, administered, api, fragile } => {
                self.connect(connection, administered, api, fragile)
            }
            Call::ConnectAsStranger {} => self.connect_as_stranger(),
            Call::ConnectOnlyAsStranger { .. } => self.connect_only_as_stranger(),
            Call::Get { object, attribute } => self.get_attribute(object, attribute),
            Call::PassInvalid { argument, .. } => self.pass_invalid(argument),
            Call::Request { .. } => self.request(),
            Call::SetClientId { connection, client_id } => {
                self.set_client_id(connection, client_id)
            }
            Call::Start { connection } => self.start(connection),
            Call::Stop { connection } => self.stop(connection),
            Call::Close { object } => self.close(object),
            Call::CreateSession { connection, session, mode, .. } => {
                self.create_session(connection, session, mode)
            }
            Call::GetMode { session } => self.get_mode(session),
            Call::SetAutoStart { session, on } => self.set_auto_start(session, on),
            Call::CreateTemporary { session, destination } => {
                self.create_temporary(session, destination)
            }
            Call::Delete { destination } => self.delete(destination),
            Call::CreateProducer { session, producer, destination } => {
                self.create_producer(session, producer, destination)
            }
            Call::Configure { producer, set } => self.configure(producer, set),
            Call::GetSettings { producer } => self.get_settings(producer),
            Call::CreateConsumer { .. }
            | Call::CreateDurable { .. }
            | Call::CreateShared { .. }
            | Call::CreateBrowser { .. } => self.create_reader(),
            Call::GetSelector { consumer } => self.get_selector(consumer),
            Call::Unsubscribe { session, name } => {
                self.unsubscribe(session, self.state.key(session, name))
            }
            Call::Browse { browser } => self.browse(browser),
            Call::Send(ref sending) => self.send(sending),
            Call::Receive { consumer, wait } => self.receive(consumer, Some(wait)),
            Call::ReceiveForEver { consumer } => self.receive(consumer, Some(0)),
            Call::ReceiveNoWait { consumer } => self.receive(consumer, None),
            Call::ReceiveBody { consumer, class, wait, untimed } => self.receive_body(
                consumer,
                class,
                (untimed != Some(Untimed::NoWait)).then_some(wait),
            ),
            Call::Acknowledge { consumer, .. } => self.acknowledge(self.state[consumer].session),
            Call::Read { consumer } => self.read(consumer),
            Call::Overwrite { consumer } => self.overwrite(consumer),
            Call::CreateMessage { session, draft, kind } => {
                self.create_message(session, draft, kind)
            }
            Call::CreateStamp { session, draft } => {
                self.create_message(session, draft, BodyKind::None)
            }
            Call::Keep { consumer, draft } => self.keep(consumer, draft),
            Call::Access { draft, ref access } => self.access(draft, access),
            Call::Recover { session } => self.recover(session),
            Call::Commit { session } => {
                if self.thrown().is_some() || self.reclaim(session, None) {
                    self.commit(session)
                }
            }
            Call::Rollback { session } => self.rollback(session),
            Call::Invoke { object: Object::Connection(_), .. } => {
                self.subscribe_on_queue_connection()
            }
            Call::Invoke { object, .. } => self.use_across_domains(object),
            Call::SetListener { consumer, remove } => self.set_listener(consumer, remove),
            Call::Cut { connection, before_reply } => self.cut(connection, before_reply),
            Call::Silence { connection } => self.cut(connection, true),
            Call::Crash {} | Call::RestartBroker {} => self.crash(),
            Call::Xa { session, action, branch } => self.xa(session, action, branch),
            Call::XaRecover { .. } => self.xa_recover(),
            // See `threads`.
            Call::Within { .. } | Call::Begin { .. } | Call::Return { .. } | Call::Await { .. } => {
            }
            Call::Pause { .. } => {}
        }
    }

    fn close(&mut self, object: Object) {
        let receives: Vec<_> = self.state.receives_ended_by(object).collect();
        match object {
            // It takes effect once the receives that it ends have returned.
            _ if !receives.is_empty() => {
                if self.must_return(ends_receives(object)) {
                    receives.into_iter().for_each(|id| self.state[id].ended_by = Some(object));
                }
            }
            Object::Connection(id) if self.state.is_broken(id) => self.close_broken(id),
            Object::Connection(id) => self.close_connection(id),
            Object::Session(id) => self.close_session(id),
            Object::Producer(id) => self.close_producer(id),
            Object::Consumer(id) => self.close_consumer(id),
            Object::Browser(id) => self.close_browser(id),
        }
    }

    fn set_listener(&mut self, id: ConsumerId, remove: bool) {
        if self.must_return(API_003) {
            let session = self.state[id].session;
            self.state[session].dedicated |= !remove && self.state.connection_of(id).is_started();
            self.state[id].listening = !remove;
            self.state[id].has_listened |= !remove;
        }
    }

    /// What follows from any call on a `JMSContext`.
    fn use_context(&mut self, id: ConnectionId) {
        self.state[id].used |=
            !matches!(self.call, Call::CreateSession { .. } | Call::SetClientId { .. });
        // A consumer that is refused may have started the connection or not.
        let refused =
            self.thrown().is_some() && matches!(self.call.creates(), Some(Object::Consumer(_)));
        let stopped =
            matches!(self.state[id].state, ConnectionState::Created | ConnectionState::Stopped);
        self.end_trace_if(refused && stopped);
    }
}

/// The rule by which closing this ends a receive that is blocked.
pub(super) fn ends_receives(closed: Object) -> Rule {
    if closed.kind() == ObjectKind::Consumer { SESS_018 } else { CONN_008 }
}
