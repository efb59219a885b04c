//! Faults of temporary destinations.

use super::*;
use Call::*;
use ExceptionClass::{InvalidDestinationException, NullPointerException};
use Fault::*;

impl Saboteur {
    pub(super) fn on_temporaries(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (TemporaryNamesRepeat, CreateTemporary { destination, .. }) => {
                let name =
                    if destination.is_queue() { "temporary-queue" } else { "temporary-topic" };
                broker.perform(call).map(|_| Outcome::Value(Value::string(name)))
            }
            (
                TemporaryDiesWithSession | NewTemporaryIsUnknown,
                &CreateTemporary { session, destination },
            ) => {
                self.temporaries.insert(destination, session);
                broker.perform(call)
            }
            (TemporaryDiesWithSession, &Close { object: Object::Session(session) }) => {
                for (&destination, _) in self.temporaries.iter().filter(|it| *it.1 == session) {
                    broker.remove_temporary(destination);
                }
                broker.perform(call)
            }
            (TemporaryAdmitsStrangers, &CreateConsumer { session, destination, .. }) => {
                let owner = *broker.temporaries.get(&destination)?;
                broker.temporaries.insert(destination, broker[session].connection);
                let reply = broker.perform(call);
                broker.temporaries.insert(destination, owner);
                reply
            }
            (NewTemporaryIsUnknown, Send(sending)) => {
                let destination = direct_destination(broker, call)?;
                if *broker.temporaries.get(&destination)? == broker.connection_of(sending.producer)
                {
                    return None;
                }
                self.temporaries.remove(&destination)?;
                throw(InvalidDestinationException, "the destination is not known here yet")
            }
            (TemporaryOutlivesConnection, Close { .. }) => {
                let before = broker.temporaries.clone();
                broker.perform(call).inspect(|_| broker.temporaries = before)
            }
            (DeleteIgnoresConsumers, &Delete { destination }) => {
                broker.remove_temporary(destination);
                DONE
            }
            (DeletedTemporaryIsRecreated, _) => {
                let destination = deleted_destination(broker, call)?;
                broker.temporaries.insert(destination, broker.connection_of(call.subject()?));
                broker.perform(call)
            }
            (DeletedDestinationThrowsUnchecked, _)
                if deleted_destination(broker, call).is_some() =>
            {
                instead_of(InvalidDestinationException, broker.perform(call), || {
                    throw(NullPointerException, "")
                })
            }
            _ => return None,
        })
    }
}

/// The destination that the call uses, if that no longer exists.
fn deleted_destination(broker: &Broker, call: &Call) -> Option<Destination> {
    let destination = match *call {
        Send(ref sending) => broker.destination_of(sending)?,
        CreateProducer { destination, .. } => destination?,
        CreateConsumer { destination, .. } | CreateBrowser { destination, .. } => destination,
        _ => return None,
    };
    broker.require_valid(destination).is_err().then_some(destination)
}
