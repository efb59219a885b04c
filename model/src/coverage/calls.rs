//! The features of a call: those of its objects, and then its own.

use super::observer::{Client, Flow, Observer};
use super::{Feature as F, Features, when, with_implied};
use crate::vocabulary::*;

impl Observer {
    /// What the call would add if it were made now.
    pub fn of_call(&self, call: &Call) -> Features {
        match call {
            Call::Within { session, inner } => self.of_inner(inner, Some(*session)),
            Call::Begin { within, inner, .. } => {
                let waits = matches!(**inner, Call::Receive { .. } | Call::ReceiveForEver { .. });
                let endless = matches!(**inner, Call::Receive { wait: 0, .. });
                self.of_inner(inner, *within)
                    | when(waits, F::BlockingReceive)
                    | when(endless, F::EndlessReceive)
            }
            _ => self.of_inner(call, None),
        }
    }

    fn of_inner(&self, call: &Call, within: Option<SessionId>) -> Features {
        let subject = call.subject().map(|it| self.of_subject(it, call)).unwrap_or_default();
        let destinations: Features = call.destinations().map(of_kind).collect();
        with_implied(subject | destinations | self.of_method(call) | self.of_threads(call, within))
    }

    fn of_subject(&self, object: Object, call: &Call) -> Features {
        let traits = self.traits(object);
        if let Call::Close { .. } | Call::Return { .. } | Call::Keep { .. } = call {
            return traits;
        }
        if self.is_closed(object) {
            return traits | self.of_use_after_close(object, call);
        }
        let connection = self.connection(object);
        traits
            | self.of_use_during_close(object, call)
            | connection.map(|it| it.history).unwrap_or_default()
            | self.session(object).map(|it| it.history).unwrap_or_default()
            | when(connection.is_some_and(|it| it.broken), super::closing::after_failure(call))
    }

    fn of_method(&self, call: &Call) -> Features {
        match *call {
            Call::Connect { api, administered, .. } => of_connection(api, administered),
            Call::ConnectAsStranger {} => F::Stranger.into(),
            Call::ConnectOnlyAsStranger { api, .. } => F::Stranger | of_connection(api, false),
            Call::Get { attribute: Attribute::CompletionListener, .. } => F::Getter | F::AsyncSend,
            Call::Get { attribute: Attribute::ReplyTo, .. } => F::Getter | F::ReplyTo,
            Call::Get { .. } => F::Getter.into(),
            Call::PassInvalid { argument, .. } => {
                let own = matches!(
                    argument,
                    InvalidArgument::SessionMode | InvalidArgument::NullDestination
                );
                F::InvalidArgument | when(!own, F::TemporaryQueue)
            }
            Call::Request { connection } if self.api(connection) == Api::Queue => {
                F::Requestor | F::Listener | F::TemporaryQueue
            }
            Call::Request { .. } => F::Requestor | F::Listener | F::Topic | F::TemporaryTopic,
            Call::CreateStamp { .. } => F::ProducerStamp.into(),
            Call::SetClientId { connection, client_id } => self.of_claim(connection, client_id),
            Call::Start { connection } => match self.flow(connection) {
                Some(Flow::Started) => F::SecondStart.into(),
                Some(Flow::Stopped) => F::Restart.into(),
                Some(Flow::NeverStarted) => when(self.is_awaited(connection), F::LateStart),
                None => Features::empty(),
            },
            Call::Stop { connection } => {
                F::Stop | when(self.flow(connection) == Some(Flow::Stopped), F::SecondStop)
            }
            Call::Close { object } => self.of_close(object),
            Call::CreateSession { connection, mode, ignored_mode, mode_only, .. } => {
                let api = self.api(connection);
                let has_sibling = self.sessions.values().any(|it| it.connection == connection);
                let has_cousin = self.sessions.values().any(|it| it.connection != connection);
                of_mode(mode)
                    | when(ignored_mode.is_some(), F::IgnoredMode)
                    | when(mode_only, F::ModeOnly)
                    | when(api == Api::Simplified && has_sibling, F::SiblingContext)
                    | when(has_cousin, F::SeveralConnections)
            }
            Call::GetMode { .. } => F::GetMode.into(),
            Call::SetAutoStart { .. } => F::AutoStart.into(),
            Call::CreateTemporary { .. } => {
                when(!self.temporaries.is_empty(), F::SeveralTemporaries)
            }
            Call::Delete { destination } => self.of_delete(destination),
            Call::CreateProducer { session, destination, .. } => destination
                .map_or(F::UnidentifiedProducer.into(), |it| self.of_destination(session, it)),
            Call::Configure { set, .. } => F::ProducerSetting | super::sending::of_setting(set),
            Call::GetSettings { producer } => F::GetSettings | self.of_producer(producer),
            Call::CreateConsumer { .. }
            | Call::CreateDurable { .. }
            | Call::CreateShared { .. }
            | Call::CreateBrowser { .. } => self.of_opening(call),
            Call::GetSelector { .. } => F::GetSelector.into(),
            Call::Unsubscribe { session, name } => self.of_unsubscribe(session, name),
            Call::Browse { browser } => self.of_reading(browser.into()),
            Call::Send(ref sending) => self.of_send(sending),
            Call::Receive { consumer, .. } => self.of_reading(consumer.into()),
            Call::ReceiveNoWait { consumer } => F::ReceiveNoWait | self.of_reading(consumer.into()),
            Call::ReceiveForEver { consumer } => {
                F::EndlessReceive | self.of_reading(consumer.into())
            }
            Call::ReceiveBody { consumer, class, untimed, .. } => {
                self.of_receive_body(consumer, class)
                    | when(untimed.is_some(), F::UntimedReceiveBody)
            }
            Call::Acknowledge { consumer, first } => self.of_acknowledge(consumer, first),
            Call::Read { .. } => F::ReadAgain.into(),
            Call::Overwrite { .. } => F::Overwrite.into(),
            Call::CreateMessage { kind, .. } => super::content::of_kind(kind),
            Call::Keep { .. } => F::ReceivedMessage.into(),
            Call::Access { draft, ref access } => self.of_access(draft, access),
            Call::Recover { session } => self.of_recover(session),
            Call::Commit { session } => F::Commit | self.of_local_end(session, true),
            Call::Rollback { session } => F::Rollback | self.of_local_end(session, false),
            Call::Invoke { object, method } => {
                of_invocation(method) | when(method.misfits(self.api(object)), F::WrongDomain)
            }
            Call::SetListener { remove: true, .. } => F::Listener | F::ListenerRemoved,
            Call::SetListener { consumer, .. } => self.of_listener(consumer),
            Call::Return { session, throws } => when(throws, self.of_throw(session)),
            Call::Cut { connection, before_reply } => {
                F::Cut | when(before_reply, F::CutBeforeReply) | self.of_failure(Some(connection))
            }
            Call::Silence { connection } => {
                F::Cut | F::SilentCut | self.of_failure(Some(connection))
            }
            Call::Crash {} => F::Crash | self.of_failure(None),
            Call::RestartBroker {} => F::Crash | F::OrderlyRestart | self.of_failure(None),
            Call::Xa { session, action, branch } => self.of_xa(session, action, branch),
            Call::XaRecover { .. } => F::XaRecover.into(),
            Call::Within { .. } | Call::Begin { .. } => self.of_call(call),
            Call::Await { .. } => self.of_listening(),
            Call::Pause { .. } => Features::empty(),
        }
    }

    fn api(&self, object: impl Into<Object>) -> Api {
        self.connection(object).map(|it| it.api).unwrap_or_default()
    }

    /// None for a closed connection.
    pub(super) fn flow(&self, object: impl Into<Object>) -> Option<Flow> {
        self.connection(object).filter(|it| !it.closed).map(|it| it.delivery)
    }

    /// Whether a message waits for one of the connection's consumers.
    fn is_awaited(&self, connection: ConnectionId) -> bool {
        let mut open = self.readers.values().filter(|it| !it.closed);
        open.any(|it| {
            self.is_under(it.session, connection.into()) && self.waiting(it.source).next().is_some()
        })
    }

    fn of_claim(&self, id: ConnectionId, client_id: ClientId) -> Features {
        let Some(connection) = self.connections.get(&id).filter(|it| !it.closed) else {
            return F::ClientId.into();
        };
        let holders = (self.connections.iter())
            .filter(|(other, it)| **other != id && it.client == Some(Client::Set(client_id)));
        let is_held = holders.map(|(_, it)| !it.closed && !it.broken).max();
        F::ClientId
            | match (connection.client, is_held) {
                (Some(Client::Administered(_)), _) => F::AdministeredIdReplaced.into(),
                _ if connection.used => F::LateClientId.into(),
                (_, Some(true)) => F::ClientIdTaken.into(),
                (_, Some(false)) => F::ClientIdReused.into(),
                (_, None) => Features::empty(),
            }
    }

    /// Of a destination that the session sends to or reads from.
    pub(super) fn of_destination(&self, session: SessionId, to: Destination) -> Features {
        let misfits = self.api(session) == if to.is_queue() { Api::Topic } else { Api::Queue };
        let temporary = self.temporaries.get(&to).map(|it| {
            let owner = self.connections.get(&it.connection);
            match owner {
                _ if it.deleted => F::DeletedDestination.into(),
                Some(owner) if owner.closed || owner.broken => F::OrphanedDestination.into(),
                _ => owner.map(|it| it.history).unwrap_or_default(),
            }
        });
        of_kind(to) | when(misfits, F::WrongDomain) | temporary.unwrap_or_default()
    }

    pub(super) fn is_anothers(&self, session: SessionId, destination: Destination) -> bool {
        let temporary = self.temporaries.get(&destination);
        // One that has gone is nobody's.
        let owner = temporary.filter(|it| !it.deleted && !self.is_closed(it.connection.into()));
        owner.is_some_and(|it| Some(it.connection) != self.connection_id(session))
    }

    fn of_delete(&self, destination: Destination) -> Features {
        let temporary = self.temporaries.get(&destination);
        let in_use =
            self.stores_of(destination).any(|(it, _)| self.consumers_of(*it).next().is_some());
        F::Delete
            | temporary.map(|it| self.traits(it.connection.into())).unwrap_or_default()
            | when(temporary.is_some_and(|it| it.deleted), F::DeletedDestination)
            | when(in_use, F::DeleteInUse)
    }
}

pub(super) fn of_connection(api: Api, administered: bool) -> Features {
    when(administered, F::AdministeredId)
        | match api {
            Api::Classic => Features::empty(),
            Api::Queue => F::QueueApi.into(),
            Api::Topic => F::TopicApi.into(),
            Api::Simplified => F::Context.into(),
            Api::Xa => F::Xa.into(),
        }
}

pub(super) fn of_mode(mode: Option<SessionMode>) -> Features {
    match mode {
        None => F::DefaultSession.into(),
        Some(SessionMode::Auto) => Features::empty(),
        Some(SessionMode::Client) => F::ClientAck.into(),
        Some(SessionMode::DupsOk) => F::DupsOk.into(),
        Some(SessionMode::Transacted) => F::Transacted.into(),
    }
}

pub(super) fn of_kind(destination: Destination) -> Features {
    match destination {
        Destination::Queue(_) => Features::empty(),
        Destination::Topic(_) => F::Topic.into(),
        Destination::TemporaryQueue(_) => F::TemporaryQueue.into(),
        Destination::TemporaryTopic(_) => F::Topic | F::TemporaryTopic,
    }
}

fn of_invocation(method: Method) -> Features {
    use Method::*;
    match method {
        GetClientId | GetMetaData | GetExceptionListener | SetExceptionListener => {
            F::ConnectionAccessor.into()
        }
        CreateDurableConnectionConsumer
        | CreateSharedConnectionConsumer
        | CreateSharedDurableConnectionConsumer => F::ConnectionConsumer.into(),
        GetTransacted => F::GetMode.into(),
        CreateMessage | CreateTextMessage | CreateBytesMessage | CreateMapMessage
        | CreateStreamMessage | CreateObjectMessage => F::MessageFactory.into(),
        CreateQueue | CreateTopic | CreateTemporaryQueue | CreateTemporaryTopic => {
            F::DestinationFactory.into()
        }
        CreateBrowser | CreateDurableSubscriber => F::ConsumerFactory.into(),
        CreateDurableConsumer => F::ConsumerFactory | F::DurableConsumer,
        CreateSharedConsumer | CreateSharedDurableConsumer => F::ConsumerFactory | F::Shared,
        Unsubscribe => F::Unsubscribe.into(),
        GetDestination
        | GetDeliveryMode
        | GetPriority
        | GetTimeToLive
        | GetDisableMessageId
        | GetDisableMessageTimestamp => F::GetSettings.into(),
        SetDeliveryMode
        | SetPriority
        | SetTimeToLive
        | SetDisableMessageId
        | SetDisableMessageTimestamp => F::ProducerSetting.into(),
        GetDeliveryDelay => F::GetSettings | F::DeliveryDelay,
        SetDeliveryDelay => F::ProducerSetting | F::DeliveryDelay,
        GetMessageSelector => F::GetSelector.into(),
        GetMessageListener | SetMessageListener => F::Listener.into(),
    }
}
