//! What can be done with messages and their objects.

use super::{Admission, Misuse, exists, is_new, require};
use crate::spec::state::*;
use crate::spec::{Expectation, is_assignable};
use crate::vocabulary::*;

impl State {
    pub(super) fn admits_on_message(&self, context: &Context, call: &Call) -> Admission {
        match *call {
            Call::Send(ref sending) => self.admits_send(context, sending),
            Call::Configure { producer, set } => {
                context.jms2_if(matches!(set, Setting::DeliveryDelay(_)))?;
                require(
                    !matches!(set, Setting::Priority(..0 | 10..)),
                    "a priority is from 0 to 9",
                )?;
                require(self.is_open(producer), "`invoke` makes this call on a closed producer")
            }
            Call::GetSettings { producer } => {
                require(self.is_open(producer), "`invoke` makes this call on a closed producer")
            }
            Call::Acknowledge { consumer, first: false }
                if self.is_simplified(self[consumer].session) =>
            {
                Ok(())
            }
            Call::Acknowledge { consumer, .. } => self.has_received(consumer),
            Call::Read { consumer } | Call::Overwrite { consumer } => self.has_at_hand(consumer),
            Call::CreateMessage { draft, .. } => is_new(!self.drafts.contains_key(&draft), draft),
            Call::CreateStamp { session, draft } => {
                is_new(!self.drafts.contains_key(&draft), draft)?;
                self.admits_on_stamp(session, None)
            }
            Call::Keep { consumer, draft } => {
                is_new(!self.drafts.contains_key(&draft), draft)?;
                self.has_at_hand(consumer)?;
                let untouched =
                    self[consumer].last_received.as_ref().is_some_and(|it| !it.overwritten);
                require(untouched, "the message has been overwritten")
            }
            Call::Access { draft, ref access } => {
                self.object_of(draft)?.admits(access, context.jms).map_err(Misuse::Undefined)?;
                let Draft { session, is_stamp, .. } = self[draft];
                if is_stamp { self.admits_on_stamp(session, Some(access)) } else { Ok(()) }
            }
            Call::ReceiveBody { consumer, class, untimed, .. } => {
                let sole = self.is_open(consumer)
                    && self.expectation(context, consumer) == Expectation::Owed;
                require(
                    sole && self[self[consumer].store].waiting.len() == 1,
                    "`receive-body` needs exactly one message to be due",
                )?;
                let only = &self[self[consumer].store].waiting[0];
                let must_come = only.stage() == Stage::Due(jms_specs::Level::Must)
                    && self[only.message].expiry().is_none()
                    && !self.is_broken(consumer);
                require(must_come || untimed != Some(Untimed::ForEver), "it could wait for ever")?;
                let body = self
                    .content_of(self[self[consumer].store].waiting[0].message)
                    .and_then(|it| it.body);
                require(
                    body.is_some_and(|body| is_assignable(&body, class).is_some()),
                    "that body may be assignable or not",
                )
            }
            _ => Ok(()),
        }
    }

    fn has_received(&self, consumer: ConsumerId) -> Admission {
        if self[consumer].has_received { Ok(()) } else { Err(Misuse::NothingReceived(consumer)) }
    }

    fn has_at_hand(&self, consumer: ConsumerId) -> Admission {
        self.has_received(consumer)?;
        let in_hand = self[consumer].last_received.as_ref().is_some_and(|it| !it.out_of_reach);
        require(in_hand, "the consumer's last message is no longer at hand")
    }

    fn object_of(
        &self,
        draft: DraftId,
    ) -> Result<&crate::spec::message_object::MessageObject, Misuse> {
        exists(self.drafts.contains_key(&draft), draft)?;
        self[draft]
            .object
            .as_ref()
            .ok_or(Misuse::Undefined("nobody can say what the message now holds"))
    }

    fn admits_send(&self, context: &Context, sending: &Sending) -> Admission {
        let Sending { producer, message, destination, draft, callback, .. } = *sending;
        is_new(self.messages.get(&message).is_none(), message)?;
        context.jms2_if(callback.is_some())?;
        require(
            sending.priority.is_none_or(|priority| priority <= 9),
            "a priority is from 0 to 9",
        )?;
        if let Some(destination) = destination.or(self[producer].destination) {
            self.has_known_fate(destination)?;
        }
        let closed_alone =
            self[producer].closed.is_some_and(|closure| closure.of == producer.into());
        require(
            !closed_alone || (callback.is_none() && draft.is_none()),
            "a closed producer may do anything",
        )?;
        require(!sending.foreign || !sending.body_only, "a body alone is no foreign message")?;

        if let Some(consumer) = sending.replying_to {
            exists(self.has(consumer.into()), consumer)?;
            self.has_at_hand(consumer)?;
            let asked = self.last_received(consumer).and_then(|(_, content)| content?.reply_to);
            let intact = self[consumer].last_received.as_ref().is_some_and(|it| it.intact);
            require(
                intact && asked.is_some() && asked == destination,
                "that is not the message's JMSReplyTo",
            )?;
        }
        if sending.body_only {
            let body = sending.content.as_ref().and_then(|it| it.body.as_ref());
            require(
                !matches!(
                    body,
                    Some(
                        Body::None
                            | Body::Stream(_)
                            | Body::Object(Value::String(_) | Value::Bytes(_))
                    )
                ),
                "no overload of `send` takes that body",
            )?;
        }
        let Some(draft) = draft else { return Ok(()) };
        let alone = sending.content.is_none()
            && !sending.foreign
            && !sending.body_only
            && callback.is_none();
        require(alone, "a draft is sent as it is, and synchronously")?;
        require(
            !self.object_of(draft)?.has_native_correlation() && !self[draft].is_stamp,
            "neither a JMSProducer nor a correlation ID of bytes is sent",
        )?;
        require(
            self.object_of(draft)?.properties_are_writable() || sending.stamps_properties(),
            "a message with read-only properties cannot be tagged",
        )
    }
}
