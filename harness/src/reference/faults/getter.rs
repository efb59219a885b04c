//! Faults of getters, and of the API's less travelled methods.

use super::*;
use Call::*;
use Fault::*;
use jms_model::vocabulary;

impl Saboteur {
    pub(super) fn on_getters(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        let with_meta_data = |broker: &mut Broker, alter: fn(&mut MetaData)| {
            let mut reply = broker.perform(call);
            if let Ok(Outcome::MetaData(data)) = &mut reply {
                alter(data);
            }
            reply
        };
        Some(match (self.fault, call) {
            (
                ProducerForgetsDestination,
                Get { object: Object::Producer(_), attribute: Attribute::Destination },
            ) => broker.perform(call).map(|_| Outcome::Value(Value::Null)),
            (MetaDataHasOldNumbers, Get { .. }) => with_meta_data(broker, |it| it.jms_major = 0),
            (MetaDataOmitsCount, Get { .. }) => {
                with_meta_data(broker, |it| it.jmsx_names.truncate(2))
            }
            (QueueConnectionServesTopics, &Invoke { object: Object::Connection(it), .. })
                if broker[it].open =>
            {
                DONE
            }
            (RequestorCannotClose, Request { .. }) => broker
                .perform(call)
                .and(illegal_state("the temporary destination's session is closed")),
            (ContextProducersShareSettings, &Configure { producer, set })
                if broker.is_simplified(producer) =>
            {
                let session = broker[producer].session;
                broker.perform(call).inspect(|_| {
                    let siblings = broker.producers.values_mut().filter(|it| it.session == session);
                    siblings.for_each(|it| it.settings.set(set));
                })
            }
            (SendMarksOwnMessage, &Send(Sending { draft: Some(draft), .. })) => {
                broker.perform(call).inspect(|_| broker[draft].borrow_mut().redelivered = true)
            }
            (StampThrowsForAbsent, &CreateStamp { draft, .. }) => {
                broker.perform(call).inspect(|_| _ = self.drafts.insert(draft))
            }
            (_, &Call::Access { draft, ref access }) => {
                return self.on_rare_access(&mut Draft { broker, name: draft }, access);
            }
            _ => return None,
        })
    }

    fn on_rare_access(&self, draft: &mut Draft, access: &vocabulary::Access) -> Option<Reply> {
        use vocabulary::Access::*;
        Some(match (self.fault, access) {
            (StampThrowsForAbsent, GetProperty { name, .. })
                if self.drafts.contains(&draft.name)
                    && !draft.object().message.content.properties.contains_key(name) =>
            {
                throw(ExceptionClass::NullPointerException, "there is no such property")
            }
            (
                CorrelationBytesAreNotCopied,
                &SetHeader { header: header @ Header::CorrelationIdBytes, .. },
            ) => {
                // The caller overwrites its array as soon as the method returns.
                draft.access(&SetHeader { header, value: Value::Bytes([0].into()) })
            }
            (GetBodyUsesUpBytes, GetBody { .. }) => {
                let Body::Bytes(Value::Bytes(bytes)) = draft.object().message.body() else {
                    return None;
                };
                draft.access(access).inspect(|_| draft.object().position = bytes.len())
            }
            _ => return None,
        })
    }
}
