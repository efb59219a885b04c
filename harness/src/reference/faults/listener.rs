//! Faults of message listeners.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_listeners(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call.innermost()) {
            (RemovedListenerIsCalled, &SetListener { consumer, remove: true })
                if broker[consumer].open =>
            {
                DONE
            }
            (ListenersOverlap, Await { .. }) if broker.events.is_empty() => {
                let listening = broker
                    .consumers
                    .iter()
                    .filter(|(_, it)| it.has_listener && broker[it.session].running.is_some());
                let listening: Vec<_> = listening.map(|(&name, _)| name).collect();
                listening.into_iter().find(|&consumer| broker.enter_listener(consumer))?;
                broker.perform(call)
            }
            (ThrowAcknowledges, &Return { session, .. }) => {
                broker.perform(&Return { session, throws: false })
            }
            (ThrowRecovers, &Return { session, throws: true })
                if is_listener(broker, session)
                    && runs_in(broker, session, SessionMode::Client) =>
            {
                broker.perform(call).and(broker.complete(&Recover { session }).or(DONE))
            }
            (ThrowRollsBack, &Return { session, throws: true })
                if is_listener(broker, session)
                    && runs_in(broker, session, SessionMode::Transacted) =>
            {
                broker.perform(call).and(broker.complete(&Rollback { session }).or(DONE))
            }
            (
                AwaitedListenerLosesSession,
                Send(_) | Commit { .. } | Rollback { .. } | Recover { .. } | Acknowledge { .. },
            ) => {
                let session = calling_listener(broker, call)?;
                broker
                    .tasks
                    .iter()
                    .filter_map(|task| task.halts())
                    .find(|&scope| broker.is_within(session, scope))?;
                end_with(broker, call, illegal_state("the session is shutting down"))
            }
            (StopFromListenerDeadlocks, &Stop { connection })
                if broker[calling_listener(broker, call)?].connection == connection =>
            {
                match call {
                    Begin { .. } => DONE,
                    _ => Ok(broker.wait_for(PATIENCE, |_| None).unwrap_or(Outcome::Hung)),
                }
            }
            (CloseFromListenerThrowsUnchecked, &Close { object })
                if broker.is_within(calling_listener(broker, call)?, object) =>
            {
                end_with(broker, call, throw(ExceptionClass::NullPointerException, ""))
            }
            (CloseFromListenerRedelivers, &Return { session, .. }) if !broker[session].open => {
                broker.perform(&Return { session, throws: true })
            }
            (ListenerCannotCloseConsumer, &Close { object: Object::Consumer(consumer) })
                if broker[calling_listener(broker, call)?].running.as_ref()?.consumer
                    == consumer =>
            {
                end_with(broker, call, illegal_state("a listener cannot close its own consumer"))
            }
            _ => return None,
        })
    }
}

/// Whether what holds in the session is a listener, and not a callback.
fn is_listener(broker: &Broker, session: SessionId) -> bool {
    broker[session].calling_back.is_none()
}

/// The session whose listener makes the call.
fn calling_listener(broker: &Broker, call: &Call) -> Option<SessionId> {
    caller_of(broker, call).filter(|&session| is_listener(broker, session))
}
