//! Getters, and the calls that bring their own objects.

use super::{Admission, require};
use crate::spec::state::*;
use crate::vocabulary::*;

impl State {
    /// `invoke` calls a getter where it must throw.
    fn is_sound(&self, object: impl Into<Object> + Copy) -> Admission {
        require(
            self.is_open(object) && !self.is_broken(object),
            "this call is for what is open, and has not failed",
        )
    }

    pub(super) fn admits_getter(&self, object: Object, attribute: Attribute) -> Admission {
        self.is_sound(object)?;
        let connection = self.connection_of(object);
        let (api, is_context) = (connection.api, connection.api == Api::Simplified);
        let has_it = match (object, attribute) {
            _ if !attribute.is_of(object.kind()) => false,
            // Until then, it might count as the use that makes `setClientID` too late.
            (Object::Connection(id), _) => {
                connection.used
                    && (attribute != Attribute::ClientId || self.client_id(id).is_some())
            }
            (_, Attribute::Transacted) => api != Api::Xa,
            (_, Attribute::AutoStart | Attribute::CompletionListener) => is_context,
            (Object::Producer(id), Attribute::ReplyTo) => {
                is_context && self[id].destination.is_some()
            }
            (Object::Producer(_), _) => !is_context,
            (Object::Consumer(id), Attribute::Destination | Attribute::NoLocal) => {
                let is_subscriber = self[id].store.is_non_durable() && self[id].shared.is_none();
                (api == Api::Topic && is_subscriber)
                    || (api == Api::Queue && attribute == Attribute::Destination)
            }
            _ => true,
        };
        require(has_it, "the object has no such getter, or nothing says what it gives now")
    }

    pub(super) fn admits_invalid(
        &self,
        session: SessionId,
        argument: InvalidArgument,
    ) -> Admission {
        use InvalidArgument as Invalid;
        self.is_sound(session)?;
        let Connection { api, fragile, .. } = *self.connection_of(session);
        let has_call = match argument {
            Invalid::SessionMode => api == Api::Simplified && !fragile,
            Invalid::SendPriority | Invalid::SendDeliveryMode => api == Api::Classic,
            _ => matches!(api, Api::Classic | Api::Simplified),
        };
        require(has_call, "the connection's API has no such call")?;
        require(self[session].mode != SessionMode::Transacted, "it would join the transaction")
    }

    pub(super) fn admits_request(&self, context: &Context, id: ConnectionId) -> Admission {
        self.is_sound(id)?;
        require(
            matches!(self[id].api, Api::Queue | Api::Topic),
            "a requestor needs the queue or topic API",
        )?;
        let assumptions = &context.assumptions;
        require(
            self[id].is_started() && assumptions.keeps_messages && assumptions.prompt_subscriptions,
            "a requestor could wait for ever",
        )
    }

    /// Of a `JMSProducer` that is used for its properties and headers.
    pub(super) fn admits_on_stamp(&self, session: SessionId, access: Option<&Access>) -> Admission {
        use {Access::*, Header::*};
        self.is_sound(session)?;
        let is_free = !self[session].dedicated
            && self[session].holding.is_none()
            && self[session].outstanding.is_empty()
            && self.tasks.is_empty();
        require(is_free, "another thread may have the context")?;
        let has_it = match access {
            Some(SetHeader { header, .. } | GetHeader { header }) => {
                matches!(header, CorrelationId | CorrelationIdBytes | Type)
            }
            None | Some(SetProperty { .. } | GetProperty { .. } | PropertyExists { .. }) => true,
            Some(other) => matches!(other, PropertyNames {} | ClearProperties {}),
        };
        require(has_it && self.is_simplified(session), "that is no method of a JMSProducer")
    }
}
