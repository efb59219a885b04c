//! Calls that no client could make, and calls that do not suit a queue or topic session.

use super::*;

impl Broker {
    pub fn knows(&self, object: Object) -> bool {
        match object {
            Object::Connection(name) => self.connections.contains_key(&name),
            Object::Session(name) => self.sessions.contains_key(&name),
            Object::Producer(name) => self.producers.contains_key(&name),
            Object::Consumer(name) => self.consumers.contains_key(&name),
            Object::Browser(name) => self.browsers.contains_key(&name),
        }
    }

    /// Why no client could make this call, if none could.
    pub fn cannot_make(&self, call: &Call) -> Option<&'static str> {
        let is_idle = |session| self.sessions.get(&session).is_none_or(|s| !s.is_calling_out());
        match *call {
            Call::Within { session, .. }
            | Call::Return { session, .. }
            | Call::Begin { within: Some(session), .. }
                if is_idle(session) =>
            {
                Some("no listener or callback of the session holds")
            }
            Call::Within { ref inner, .. } | Call::Begin { ref inner, .. } => {
                self.cannot_make(inner)
            }
            _ if self.version < since(call) => Some("the method came with a later version of JMS"),
            Call::Acknowledge { consumer, .. } if self.is_simplified(consumer) => None,
            Call::Acknowledge { consumer, .. }
            | Call::Read { consumer }
            | Call::Keep { consumer, .. }
            | Call::Overwrite { consumer }
                if self[consumer].last.is_none() =>
            {
                Some("the consumer has received no message")
            }
            Call::Access { draft, .. } | Call::Send(Sending { draft: Some(draft), .. })
                if !self.drafts.contains_key(&draft) =>
            {
                Some("there is no such message object")
            }
            // It would go with its old tag. A stamp's properties make the send throw instead.
            Call::Send(ref sending @ Sending { draft: Some(draft), .. })
                if !self[draft].borrow().properties_writable && !sending.stamps_properties() =>
            {
                Some("a message whose properties stay read-only cannot be tagged")
            }
            Call::Access { draft, ref access } if !self[draft].borrow().has_method(access) => {
                Some("this kind of message has no such method")
            }
            Call::Send(Sending { replying_to: Some(asker), .. })
                if self.reply_to(asker).is_none() =>
            {
                Some("the consumer has received no message with a JMSReplyTo")
            }
            Call::Xa { session, .. } | Call::XaRecover { session } if !self[session].is_xa => {
                Some("the session has no XAResource")
            }
            _ => None,
        }
    }

    /// Refuses what belongs to the other messaging domain (section 9.2).
    pub(super) fn require_domain(&self, call: &Call) -> Result<(), Exception> {
        use Method::*;
        let (session, unsuited) = match *call {
            Call::Invoke {
                object: Object::Connection(connection),
                method:
                    CreateDurableConnectionConsumer
                    | CreateSharedConnectionConsumer
                    | CreateSharedDurableConnectionConsumer,
            } if self[connection].api == Api::Queue => {
                return illegal_state("a queue connection cannot do that");
            }
            Call::CreateTemporary { session, destination } if destination.is_queue() => {
                (session, Api::Topic)
            }
            Call::CreateBrowser { session, .. } => (session, Api::Topic),
            Call::CreateTemporary { session, .. }
            | Call::CreateDurable { session, .. }
            | Call::CreateShared { session, .. }
            | Call::Unsubscribe { session, .. } => (session, Api::Queue),
            Call::Invoke { object: Object::Session(session), method } => match method {
                CreateQueue | CreateTemporaryQueue | CreateBrowser => (session, Api::Topic),
                CreateTopic
                | CreateTemporaryTopic
                | CreateDurableSubscriber
                | Unsubscribe
                | CreateDurableConsumer
                | CreateSharedConsumer
                | CreateSharedDurableConsumer => (session, Api::Queue),
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        if self.api(session) == unsuited {
            return illegal_state(&format!("a {unsuited} session cannot do that"));
        }
        Ok(())
    }
}

/// The first release in which the call can be made.
fn since(call: &Call) -> Version {
    let is_later = match call {
        Call::Invoke { method, .. } => return method.since(),
        Call::Connect { api: Api::Simplified, .. }
        | Call::CreateSession { mode: None, .. }
        | Call::CreateSession { mode_only: true, .. }
        | Call::SetAutoStart { .. }
        | Call::CreateStamp { .. }
        | Call::Configure { set: Setting::DeliveryDelay(_), .. }
        | Call::CreateDurable { as_consumer: true, .. }
        | Call::CreateShared { .. }
        | Call::ReceiveBody { .. } => true,
        Call::Send(it) => it.callback.is_some() || it.body_only || it.stamp.is_some(),
        Call::Access { access, .. } => matches!(
            **access,
            Access::GetBody { .. }
                | Access::IsBodyAssignableTo { .. }
                | Access::GetHeader { header: Header::DeliveryTime }
                | Access::SetHeader { header: Header::DeliveryTime, .. }
        ),
        _ => false,
    };
    if is_later { Version::V2_0 } else { Version::V1_1 }
}
