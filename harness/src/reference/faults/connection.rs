//! Faults of connections and client identifiers.

use super::*;
use Call::*;
use ExceptionClass::{InvalidClientIDException, RuntimeException};
use Fault::*;

impl Saboteur {
    pub(super) fn on_connections(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (ConnectionStartsItself, &Connect { connection, .. }) => {
                broker.perform(call).inspect(|_| broker[connection].started = true)
            }
            (SendNeedsStart, &Send(Sending { producer, .. }))
                if broker[producer].open && !broker.is_started(broker[producer].session) =>
            {
                illegal_state("the connection is stopped")
            }
            (SecondStartThrows, &Start { connection }) if broker[connection].started => {
                illegal_state("the connection is already started")
            }
            (StopIsIgnored, &Stop { connection }) if broker[connection].started => DONE,
            (StoppedReceiveReturnsAtOnce, &Receive { consumer, .. })
                if broker[consumer].open && !is_listening(broker, consumer) =>
            {
                Ok(Outcome::Nothing)
            }
            (RestartSkipsConsumers, &Stop { connection }) if broker[connection].started => {
                for session in broker.sessions_of(connection) {
                    self.consumers.extend(broker.consumers_of(session));
                }
                broker.perform(call)
            }
            (RestartSkipsConsumers, &(Receive { consumer, .. } | ReceiveNoWait { consumer }))
                if self.consumers.contains(&consumer) =>
            {
                starve(broker, consumer, call)
            }
            (ConnectionCloseSparesSessions, &Close { object: Object::Connection(connection) }) => {
                let sessions = broker.sessions_of(connection);
                let producers: Vec<_> = (broker.producers.iter())
                    .filter(|(_, producer)| producer.open && sessions.contains(&producer.session))
                    .map(|(&name, _)| name)
                    .collect();
                let reply = broker.perform(call);
                sessions.into_iter().for_each(|session| broker[session].open = true);
                producers.into_iter().for_each(|producer| broker[producer].open = true);
                reply
            }
            (ConnectionCloseCommits, &Close { object: Object::Connection(connection) }) => {
                for session in broker.sessions_of(connection) {
                    if broker[session].is_transacted() {
                        broker.commit_work(session);
                    }
                }
                broker.perform(call)
            }
            (ConnectionCloseAcknowledges, &Close { object: Object::Connection(connection) }) => {
                for session in broker.sessions_of(connection) {
                    if broker[session].mode == SessionMode::Client {
                        broker[session].receipts.clear();
                    }
                }
                broker.perform(call)
            }
            (ClosedConnectionStarts, &(Start { connection } | Stop { connection }))
                if !broker[connection].open =>
            {
                DONE
            }
            (SecondConnectionCloseThrows, &Close { object: Object::Connection(connection) })
                if !broker[connection].open =>
            {
                illegal_state("the connection is already closed")
            }
            (StrangerIsRefusedUnchecked, ConnectAsStranger {}) => {
                throw(RuntimeException, "no such user")
            }
            (MessageDiesWithSession, &Read { consumer })
                if !broker.is_open(broker[consumer].session) =>
            {
                illegal_state("the session is closed")
            }
            _ => return None,
        })
    }

    pub(super) fn on_client_ids(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (AdministeredIdIsOverridden, &SetClientId { connection, .. })
                if matches!(broker[connection].identifier, Some(Identifier::Administered(_))) =>
            {
                let administered = broker[connection].identifier.take();
                broker.perform(call).inspect_err(|_| broker[connection].identifier = administered)
            }
            (LateClientIdIsAccepted, &SetClientId { connection, .. }) => {
                broker[connection].used = false;
                broker.perform(call)
            }
            (RefusedClaimDropsBacklog, &SetClientId { client_id, .. }) => {
                if_taken(broker, call, |broker, refusal| {
                    let owner = Some(Identifier::Chosen(client_id));
                    let owned = |s: &Subscription| s.durable.is_some_and(|key| key.owner == owner);
                    for source in broker.topics.select(owned) {
                        empty(broker, source);
                    }
                    Err(refusal)
                })
            }
            (DuplicateClientIdIsAccepted, &SetClientId { connection, client_id }) => {
                if_taken(broker, call, |broker, _| {
                    broker[connection].identifier = Some(Identifier::Chosen(client_id));
                    DONE
                })
            }
            (DuplicateClientIdThrowsUnchecked, SetClientId { .. }) => {
                if_taken(broker, call, |_, refusal| throw(RuntimeException, &refusal.text))
            }
            (ClientIdIsNeverReleased, &Close { object: Object::Connection(connection) }) => {
                let reply = broker.perform(call);
                if let Some(identifier) = broker[connection].identifier {
                    broker.lingering.insert(identifier, u64::MAX);
                }
                reply
            }
            _ => return None,
        })
    }
}

/// Performs a claim to an identifier, and lets `instead` answer if that is taken.
fn if_taken(
    broker: &mut Broker,
    claim: &Call,
    instead: impl FnOnce(&mut Broker, Exception) -> Reply,
) -> Reply {
    match broker.perform(claim) {
        Err(refusal) if refusal.class == InvalidClientIDException => instead(broker, refusal),
        reply => reply,
    }
}
