//! What a client can ask of a provider and what it can get back.
//!
//! Traces, the adapter protocol and the `Provider` trait all speak in these terms.

mod call;
mod display;
mod method;
mod names;
mod outcome;

pub use call::{AcknowledgeMode, Call, SessionMode};
pub use method::Method;
pub use names::{
    BadName, ClientId, ConnectionId, ConsumerId, Destination, MessageId, Object, ObjectKind,
    ProducerId, QueueId, SessionId, SubscriptionName, TopicId,
};
pub use outcome::{Delivery, Exception, ExceptionClass, Outcome};

/// Keeps fields at their default out of traces, which stay one readable line a step.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
