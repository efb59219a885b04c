//! Faults of the simplified API.

use super::*;
use Call::*;
use ExceptionClass::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_contexts(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        call.subject().filter(|&object| broker.is_simplified(object))?;
        Some(match (self.fault, call) {
            (ContextWrapsExceptions, &(Commit { session } | Rollback { session }))
                if broker[session].open && !broker[session].is_transacted() =>
            {
                throw(RuntimeException, "IllegalStateException: the session is not transacted")
            }
            (ContextDefaultsToDupsOk, &CreateSession { session, mode: None, .. }) => {
                broker.perform(call).inspect(|_| broker[session].mode = SessionMode::DupsOk)
            }
            (AutoStartCannotBeDisabled, &SetAutoStart { session, .. }) => {
                broker.perform(&SetAutoStart { session, on: true })
            }
            (SecondContextStartsConnection, &CreateSession { connection, .. })
                if !broker.sessions_of(connection).is_empty() =>
            {
                broker.perform(call).inspect(|_| broker[connection].started = true)
            }
            (ContextCloseClosesSiblings, &Close { object: Object::Session(session) })
                if broker[session].open =>
            {
                broker.perform(&Call::close(broker[session].connection))
            }
            (ClosedContextAcknowledges, Acknowledge { .. }) => {
                instead_of(IllegalStateException, broker.perform(call), || DONE)
            }
            (MessageBeatsProducer, Send(sending))
                if sending.stamp.is_some() && !sending.body_only =>
            {
                let own = sending.content.clone()?;
                send_altered(broker, sending, move |message, _| message.stamp(&own))?
            }
            (ReadOnlyMessageSkipsStamp, Send(sending)) => {
                instead_of(MessageNotWriteableException, broker.perform(call), || {
                    broker.perform(&Send(Sending { stamp: None, ..sending.clone() }))
                })
            }
            (StringIsSentAsObject, Send(sending))
                if sending.body_only && sending.is_described() =>
            {
                send_altered(broker, sending, |message, _| {
                    if let Body::Text(text) = message.body() {
                        message.content.body = Some(Body::Object(text));
                    }
                })?
            }
            (SetAsyncIsIgnored, Send(sending)) if broker.is_asynchronous(sending) => {
                broker.perform(&Send(Sending { callback: None, ..sending.clone() })).and(DONE)
            }
            (ReceiveBodyCasts, ReceiveBody { .. }) => {
                instead_of(MessageFormatException, broker.perform(call), || {
                    throw(RuntimeException, "ClassCastException")
                })
            }
            (
                RefusedBodyIsLost | RefusedBodyIsMarked | RefusedBodyComesAgain,
                &ReceiveBody { consumer, .. },
            ) => broker.perform(call).inspect_err(|thrown| {
                if thrown.class == MessageFormatException {
                    self.mishandle_refused(broker, consumer);
                }
            }),
            (DeliveringContextRefusesListener, &SetListener { consumer, remove: false })
                if is_listening(broker, consumer) =>
            {
                let siblings = broker.consumers_of(broker[consumer].session);
                siblings
                    .into_iter()
                    .find(|&other| other != consumer && broker[other].has_listener)?;
                illegal_state("the session is delivering to a listener")
            }
            _ => return None,
        })
    }

    /// Does the wrong thing with the message that `receiveBody` has just refused.
    fn mishandle_refused(&self, broker: &mut Broker, consumer: ConsumerId) -> Option<()> {
        let (session, source) = (broker[consumer].session, broker[consumer].source);
        match (self.fault, broker[session].acknowledges_itself()) {
            (RefusedBodyIsLost | RefusedBodyIsMarked, true) => {
                let entry = broker.store.take(source, broker[consumer].owed?)?;
                if self.fault == RefusedBodyIsMarked {
                    broker.redeliver(Receipt { source, entry });
                }
            }
            (RefusedBodyComesAgain, false) => {
                let receipt = broker[session].receipts.pop()?;
                broker.store.put(source, receipt.entry);
            }
            _ => {}
        }
        Some(())
    }
}
