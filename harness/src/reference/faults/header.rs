//! Faults of headers and of the settings of producers.

use super::*;
use Call::{CreateProducer, Send};
use Fault::*;

impl Saboteur {
    pub(super) fn on_headers(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (SendLeavesDestinationUnset, Send(sending)) => {
                send_altered(broker, sending, |_, seen| seen.destination = None)?
            }
            (BrokerAssignsNewId, Send(sending)) => {
                send_altered(broker, sending, |message, seen| {
                    message.headers.id = seen.id.as_ref().map(|id| format!("{id}-stored"));
                })?
            }
            (DefaultPriorityIsZero, &CreateProducer { producer, .. }) => {
                broker.perform(call).inspect(|_| broker[producer].settings.priority = 0)
            }
            (NewProducerInheritsDelay, &CreateProducer { session, producer, .. }) => {
                let pooled =
                    broker.producers.values().rfind(|it| it.session == session && !it.open)?;
                let delay = pooled.settings.delivery_delay;
                broker.perform(call).inspect(|_| broker[producer].settings.delivery_delay = delay)
            }
            (ProducerPriorityBeatsArgument, Send(sending)) if sending.overrides_producer() => {
                let priority = u8::try_from(broker[sending.producer].settings.priority).ok();
                broker.perform(&Send(Sending { priority, ..sending.clone() }))
            }
            (IdLacksPrefix, Send(sending)) => send_with_headers(broker, sending, |headers| {
                headers.id = headers.id.take().map(|id| id.replace("ID:", ""));
            })?,
            (IdNamesProducer, Send(sending)) => {
                let name = sending.producer.to_string();
                send_with_headers(broker, sending, move |headers| {
                    // Whatever comes before the count is left to the broker.
                    let stem = |id: &str| id.trim_end_matches(char::is_numeric).to_owned();
                    headers.id = headers.id.as_deref().map(|id| stem(id) + &name);
                })?
            }
            (DisabledIdIsEmpty, Send(sending)) => send_with_headers(broker, sending, |headers| {
                headers.id.get_or_insert_default();
            })?,
            (TimestampIsInSeconds, Send(sending)) => {
                send_with_headers(broker, sending, |headers| headers.timestamp /= 1000)?
            }
            (DisabledTimestampIsNegative, Send(sending))
                if broker[sending.producer].settings.disable_timestamp =>
            {
                send_with_headers(broker, sending, |headers| headers.timestamp = -1)?
            }
            (TypeIsDropped, Send(sending)) => {
                send_altered(broker, sending, |message, _| message.content.jms_type = None)?
            }
            (CorrelationIdMustBeAscii, Send(sending)) => {
                direct_destination(broker, call)?;
                sending.content.as_ref()?.correlation_id.as_ref().filter(|it| !it.is_ascii())?;
                throw(ExceptionClass::JMSException, "the correlation id cannot be encoded")
            }
            (SentMessageIsShared, &Call::Access { draft, .. }) => {
                let before = broker[draft].borrow().message.clone();
                let reply = broker.perform(call);
                let after = broker[draft].borrow().message.clone();
                let is_sent_copy = |entry: &&mut Entry| {
                    !entry.redelivered
                        && entry.message.id == before.id
                        && entry.message.content == before.content
                };
                for entry in all_waiting(broker).filter(is_sent_copy) {
                    Rc::make_mut(&mut entry.message).content = after.content.clone();
                }
                reply
            }
            (ReceivedHeadersAreReadOnly, Call::Access { draft, access })
                if matches!(**access, Access::SetHeader { .. })
                    && !broker[*draft].borrow().properties_writable =>
            {
                throw(ExceptionClass::MessageNotWriteableException, "the headers are read-only")
            }
            (ForeignMessageLosesProperties, Send(sending)) if sending.foreign => {
                send_altered(broker, sending, |message, _| message.content.properties.clear())?
            }
            _ => return None,
        })
    }
}
