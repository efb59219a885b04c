//! Which calls mean anything: those that name what exists, and are no client error (L-51).

use super::state::Identity;
use super::store::StoreId;
use super::{Context, State};
use crate::vocabulary::*;
use jms_specs::Version;

/// Why a call has no defined result, whatever the provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misuse {
    #[error("no earlier step created {0}")]
    Unknown(Object),
    #[error("an earlier step already created {0}")]
    NameTaken(Object),
    #[error("an earlier step already sent {0}")]
    SentTwice(MessageId),
    #[error("{0} has received no message")]
    NothingReceived(ConsumerId),
    #[error("this call needs JMS {0}")]
    NeedsVersion(Version),
    #[error("{0}")]
    Undefined(&'static str),
}

fn require(condition: bool, otherwise: Misuse) -> Result<(), Misuse> {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl State {
    /// Whether the specification says anything about this call in this state.
    pub fn admits(&self, context: &Context, call: &Call) -> Result<(), Misuse> {
        use Misuse::*;
        if let Some(subject) = call.subject() {
            require(self.has(subject), Unknown(subject))?;
            if let Object::Connection(id) = subject {
                require(
                    self[id].identity != Identity::Refused || matches!(call, Call::Close { .. }),
                    Undefined(
                        "a connection whose client identifier was refused can only be closed",
                    ),
                )?;
            }
        }
        if let Some(created) = call.creates() {
            require(!self.has(created) || self.is_reusable(created), NameTaken(created))?;
        }
        let since = |version| require(context.jms >= version, NeedsVersion(version));
        match *call {
            Call::CreateSession { mode, ignored_mode, .. } => {
                require(
                    ignored_mode.is_none() || mode == Some(SessionMode::Transacted),
                    Undefined("only a transacted session has an ignored mode"),
                )?;
                if mode.is_none() { since(Version::V2_0) } else { Ok(()) }
            }
            Call::CreateDurable { session, topic, name, .. } => {
                if name == SubscriptionName::LONGEST {
                    since(Version::V2_0)?;
                }
                match self.durable_named(session, name)? {
                    None => since(Version::V2_0),
                    Some(store) => {
                        let old = self.stores.get(&store);
                        let replaces = old.is_some_and(|old| old.destination != topic.into())
                            && !self.is_active(store);
                        if replaces { self.may_delete(store) } else { Ok(()) }
                    }
                }
            }
            Call::Unsubscribe { session, name } => match self.durable_named(session, name)? {
                None => since(Version::V2_0),
                Some(store) => self.may_delete(store),
            },
            Call::Send(Sending { message, .. }) => {
                require(!self.messages.contains_key(&message), SentTwice(message))
            }
            Call::Acknowledge { consumer, .. }
            | Call::Read { consumer }
            | Call::Overwrite { consumer } => {
                require(self[consumer].has_received, NothingReceived(consumer))
            }
            Call::Invoke { object, method } => {
                since(method.since())?;
                let belongs = method.belongs_to() == object.kind();
                require(belongs, Undefined("the object has no such method"))?;
                let closed = self.closure(object).is_some();
                require(closed, Undefined("`invoke` is only for closed objects"))
            }
            _ => Ok(()),
        }
    }

    fn has(&self, object: Object) -> bool {
        match object {
            Object::Connection(id) => self.connections.contains_key(&id),
            Object::Session(id) => self.sessions.contains_key(&id),
            Object::Producer(id) => self.producers.contains_key(&id),
            Object::Consumer(id) => self.consumers.contains_key(&id),
            Object::Browser(_) => false,
        }
    }

    /// Claiming a client identifier again takes a new connection, which keeps the old one's name
    /// so that the rest of the trace is the same however many tries it took.
    fn is_reusable(&self, object: Object) -> bool {
        matches!(object, Object::Connection(id) if self[id].closed.is_some()
            && self.sessions.values().all(|session| session.connection != id))
    }

    /// The subscription that a name means to an open session with a client identifier.
    fn durable_named(
        &self,
        session: SessionId,
        name: SubscriptionName,
    ) -> Result<Option<StoreId>, Misuse> {
        match self.connection_of(session).identity {
            Identity::Set(client_id) => Ok(Some(StoreId::Durable((client_id, name)))),
            Identity::Administered => {
                Err(Misuse::Undefined("an administered connection has no durable subscriptions"))
            }
            _ => Ok(None),
        }
    }

    /// Section 8.3.3, DUR-012.
    fn may_delete(&self, store: StoreId) -> Result<(), Misuse> {
        let lazy = |it: &super::store::Store| it.waiting.iter().any(|copy| copy.lazy_in.is_some());
        let in_use = self.is_active(store)
            || self.consumers_on(store).any(|(id, _)| self.has_unsettled(id))
            || self.stores.get(&store).is_some_and(lazy);
        let error =
            "deleting a subscription with a consumer or an unsettled receipt is a client error";
        require(!in_use, Misuse::Undefined(error))
    }
}
