//! Calls and outcomes as people read them.

use super::*;
use std::fmt::{self, Display, Formatter};

/// The value after a space, or nothing.
fn spaced(value: Option<impl Display>) -> String {
    value.map(|value| format!(" {value}")).unwrap_or_default()
}

fn flag(set: bool, word: &str) -> String {
    spaced(set.then_some(word))
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(subject) = self.subject() {
            write!(f, "{subject} ")?;
        }
        write!(f, "{}{}", self.label(), spaced(self.creates()))?;
        match *self {
            Self::Connect { administered, .. } => f.write_str(&flag(administered, "administered")),
            Self::SetClientId { client_id, .. } => write!(f, " {client_id}"),
            Self::CreateSession { mode, ignored_mode, .. } => {
                let ignored = ignored_mode.map(|mode| format!("(asking for {mode})"));
                write!(f, "{}{}", spaced(mode), spaced(ignored))
            }
            Self::CreateProducer { destination, .. } => f.write_str(&spaced(destination)),
            Self::CreateConsumer { destination, .. } => write!(f, " {destination}"),
            Self::CreateDurable { topic, name, .. } => write!(f, " {topic} {name}"),
            Self::Unsubscribe { name, .. } => write!(f, " {name}"),
            Self::Send { message, destination, non_persistent, .. } => {
                let mode = flag(non_persistent, "non-persistent");
                write!(f, "{} {message}{mode}", spaced(destination))
            }
            Self::Acknowledge { first, .. } => f.write_str(&flag(first, "its first message")),
            Self::Pause { wait } => write!(f, " {wait} ms"),
            _ => Ok(()),
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => f.write_str("ok"),
            Self::Nothing => f.write_str("null"),
            Self::Received(delivery) => delivery.fmt(f),
            Self::Mode(mode) => mode.fmt(f),
            Self::Threw(Exception { class, text }) if text.is_empty() => write!(f, "threw {class}"),
            // A provider's text is quoted, so that it cannot drive the terminal.
            Self::Threw(Exception { class, text }) => write!(f, "threw {class} {text:?}"),
            Self::Unsupported(reason) => write!(f, "unsupported {reason:?}"),
        }
    }
}

impl Display for Delivery {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = self.message.map_or("a foreign message".to_owned(), |id| id.to_string());
        write!(f, "{name} redelivered={}", self.redelivered)?;
        if let Some(count) = self.count {
            write!(f, " count={count}")?;
        }
        match &self.text {
            Some(text) if *text != name => write!(f, " text={text:?}"),
            _ => Ok(()),
        }
    }
}
