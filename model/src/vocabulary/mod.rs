//! What a client can ask of a provider and what it can get back.
//!
//! Traces, the adapter protocol and the `Provider` trait all speak in these terms.
//!
//! The vocabulary grows. Answer a call that you do not know with [`Outcome::Unsupported`], end each
//! pattern in `..`, and fill each struct in from its `default()` or `new`.

mod access;
mod attribute;
mod call;
mod choices;
mod display;
mod message;
mod method;
mod names;
mod outcome;
mod value;

pub use access::Access;
pub use attribute::{Attribute, MetaData};
pub use call::Call;
pub use choices::*;
pub use message::{Body, Content, Headers, Sending, Setting, Settings};
pub use method::Method;
pub use names::*;
pub use outcome::{Delivery, Event, Exception, ExceptionClass, Outcome};
pub use value::{BadValue, Value};

/// Keeps fields at their default out of traces, which stay one readable line a step.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
