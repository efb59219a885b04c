//! What a step tells an onlooker. An observer sees the state and can change nothing.

use super::*;
use jms_specs::Rule;

pub(crate) trait Observer {
    fn observe(&mut self, scene: &Scene, effect: Effect);
}

/// The call being judged, and the state at the moment of an effect.
pub(crate) struct Scene<'a> {
    pub state: &'a State,
    pub context: &'a Context,
    pub call: &'a Call,
    pub outcome: &'a Outcome,
    pub stalled: bool,
    /// So far.
    pub verdict: &'a Verdict,
}

/// Those that end in "ing" are told before the state changes, and the others after.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect<'a> {
    // Of the call.
    Judging,
    Judged,
    /// It returned, as this rule says it must.
    Returning(Rule),
    Kept(Rules),
    Deviating(&'a Deviation),
    Suspecting(Awaited, &'a Deviation),

    // Of objects.
    Created(Object),
    Switching(ConnectionId, ConnectionState),
    Closing(Object),
    ConsumerClosed(ConsumerId),
    Subscribed(StoreId),
    Resumed(StoreId),
    Unsubscribing(StoreId),
    TransactionEnding(SessionId),
    /// The session has given back whatever it had not acknowledged.
    Recovered(SessionId),
    Broken(ConnectionId),
    /// A failure of this connection, or else a crash, interrupted the store's deliveries.
    Interrupted(StoreId, Option<ConnectionId>),

    // Of messages.
    Sent(MessageId),
    /// The sender changed its object, or sent it again.
    Reused(MessageId),
    Confirmed(MessageId),
    Discarded(MessageId, Rule),
    Entered(CopyId, Rule),
    Excluded(CopyId, Rule),
    /// The consumer is about to be given the copy at this place in its store.
    Delivering(ConsumerId, usize),
    /// Its properties and body came as they were sent.
    ArrivedIntact(MessageId),
    /// The receiver changed its object.
    Altered(ConsumerId, MessageId),
    /// By this session, or else by a commit that was in doubt.
    Acknowledging(&'a MessageCopy, StoreId, Option<SessionId>, Rule),
    GivenBack(CopyId, Rule),
    /// A failure may have taken it from this session.
    Shadowed(CopyId, SessionId),
    /// The consumer got nothing, and nothing was due to it.
    Withheld(ConsumerId),

    // Of threads.
    Began(TaskId),
    /// The session has entered a listener or callback.
    Held(SessionId),
    Leaving(SessionId),
    /// A listener makes a call while a stop or close waits for it.
    CallingWhileAwaited,
    NothingHappening,
    TaskEnded(TaskId),
}

impl Scene<'_> {
    pub fn thrown(&self) -> Option<ExceptionClass> {
        if let Outcome::Threw(exception) = self.outcome { Some(exception.class) } else { None }
    }

    pub fn event(&self) -> Option<&Event> {
        if let Outcome::Event(event) = self.outcome { Some(event) } else { None }
    }

    /// What a receive returned, or a listener was given.
    pub fn delivery(&self) -> Option<&Delivery> {
        match (self.outcome, self.event()) {
            (Outcome::Received(delivery), _) | (_, Some(Event::Entered { delivery, .. })) => {
                Some(delivery)
            }
            _ => None,
        }
    }

    /// The key of the subscription that the call names, and the store that has that key.
    pub fn subscription(&self) -> Option<(Key, Option<StoreId>)> {
        let (Call::CreateDurable { session, name, .. }
        | Call::CreateShared { session, name, .. }
        | Call::Unsubscribe { session, name }) = *self.call
        else {
            return None;
        };
        let key = self.state.key(session, name);
        Some(match self.call {
            Call::CreateShared { durable: false, .. } => (key, self.state.shared_store(key)),
            _ => (key, Some(StoreId::Durable(key)).filter(|it| self.state.stores.contains_key(it))),
        })
    }

    /// The copy that the deviation is about.
    pub fn copy_in(&self, deviation: &Deviation) -> Option<CopyId> {
        self.state.copy_in(deviation)
    }
}
