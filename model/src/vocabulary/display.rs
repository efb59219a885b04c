//! Calls and outcomes as people read them. Text that is not ours is quoted, so that it cannot
//! drive a terminal.

use super::*;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

/// A longer text is cut short.
const LONGEST_SHOWN: usize = 200;

/// The value after a space, or nothing.
fn spaced(value: Option<impl Display>) -> String {
    labelled("", value)
}

fn labelled(label: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {label}{value}")).unwrap_or_default()
}

fn flag(set: bool, word: &str) -> String {
    spaced(set.then_some(word))
}

fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(LONGEST_SHOWN).collect();
    let quoted = format!("{shown:?}").replace("\\'", "'");
    if shown.len() < text.len() { quoted + "..." } else { quoted }
}

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.len() {
        0..=20 => format!("[{}]", items.join(", ")),
        length => format!("[{}, and {} more]", items[..20].join(", "), length - 20),
    }
}

fn entries(map: &BTreeMap<String, Value>) -> String {
    listed(map.iter().map(|(name, value)| format!("{}={}", quoted(name), value.shown())))
}

impl Value {
    /// The spelling, safe to print and not too long to read.
    pub fn shown(&self) -> String {
        let spelling = self.to_string();
        match (self, spelling.split_once(':')) {
            (Self::String(_) | Self::Bytes(_) | Self::Other(_), Some((kind, text))) => {
                format!("{kind}:{}", quoted(text))
            }
            _ => spelling,
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Within { session, inner } => return write!(f, "within {session}: {inner}"),
            Self::Begin { task, within, inner } => {
                return write!(f, "begin {task}{}: {inner}", labelled("within ", *within));
            }
            Self::Access { draft, access } => return write!(f, "{draft} {access}"),
            Self::Xa { session, action, branch } => {
                return write!(f, "{session} xa {action} {branch}");
            }
            _ => {}
        }
        if let Some(subject) = self.subject() {
            write!(f, "{subject} ")?;
        }
        write!(f, "{}{}{}", self.label(), spaced(self.creates()), self.arguments())
    }
}

impl Call {
    fn arguments(&self) -> String {
        let filter = |selector: &Option<String>, no_local| {
            labelled("where ", selector.as_deref().map(quoted)) + &flag(no_local, "no-local")
        };
        match self {
            Self::Connect { administered, api, fragile, .. } => {
                let api = spaced(Some(api).filter(|&&api| api != Api::Classic));
                api + &flag(*administered, "administered") + &flag(*fragile, "fragile")
            }
            Self::SetClientId { client_id, .. } => format!(" {client_id}"),
            Self::CreateSession { mode, ignored_mode, mode_only, .. } => {
                spaced(*mode)
                    + &spaced(ignored_mode.map(|mode| format!("(asking for {mode})")))
                    + &flag(*mode_only, "(as the only argument)")
            }
            Self::SetAutoStart { on, .. } => format!(" {on}"),
            Self::CreateTemporary { destination, .. } | Self::Delete { destination } => {
                format!(" {destination}")
            }
            Self::CreateProducer { destination, .. } => spaced(*destination),
            Self::Configure { set, .. } => format!(" {set:?}"),
            Self::CreateConsumer { destination, selector, no_local, .. } => {
                format!(" {destination}{}", filter(selector, *no_local))
            }
            Self::CreateDurable { topic, name, selector, no_local, as_consumer, .. } => {
                let method = flag(*as_consumer, "as a consumer");
                format!(" {topic} {name}{}{method}", filter(selector, *no_local))
            }
            Self::CreateShared { topic, name, selector, durable, .. } => {
                format!(" {topic} {name}{}{}", flag(*durable, "durable"), filter(selector, false))
            }
            Self::CreateBrowser { destination, selector, .. } => {
                format!(" {destination}{}", filter(selector, false))
            }
            Self::Unsubscribe { name, .. } => format!(" {name}"),
            Self::Send(sending) => sending.arguments(),
            Self::ReceiveBody { class, untimed, .. } => format!(" {class}{}", spaced(*untimed)),
            Self::ConnectOnlyAsStranger { api, with_mode } => {
                spaced(Some(api).filter(|&&api| api != Api::Classic))
                    + &flag(*with_mode, "with a mode")
            }
            Self::Acknowledge { first, .. } => flag(*first, "its first message"),
            Self::CreateMessage { draft, kind, .. } => format!(" {draft} {kind}"),
            Self::Keep { draft, .. } | Self::CreateStamp { draft, .. } => format!(" {draft}"),
            Self::SetListener { remove, .. } => flag(*remove, "null"),
            Self::Return { throws, .. } => flag(*throws, "by throwing"),
            Self::Cut { before_reply, .. } => flag(*before_reply, "before the next reply"),
            Self::Pause { wait } => format!(" {wait} ms"),
            _ => String::new(),
        }
    }
}

impl Sending {
    fn arguments(&self) -> String {
        [
            spaced(self.destination),
            spaced(Some(self.message)),
            labelled("replying to ", self.replying_to),
            flag(self.non_persistent, "non-persistent"),
            labelled("priority=", self.priority),
            labelled("ttl=", self.time_to_live),
            spaced(self.content.as_ref()),
            labelled("from ", self.draft),
            flag(self.foreign, "foreign"),
            flag(self.body_only, "body-only"),
            labelled("stamped ", self.stamp.as_ref()),
            labelled("callback=", self.callback),
        ]
        .concat()
    }
}

impl Display for Content {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts = [
            spaced(self.body.as_ref()),
            labelled(
                "properties=",
                (!self.properties.is_empty()).then(|| entries(&self.properties)),
            ),
            labelled("correlation-id=", self.correlation_id.as_deref().map(quoted)),
            labelled("type=", self.jms_type.as_deref().map(quoted)),
            labelled("reply-to=", self.reply_to),
        ];
        write!(f, "{{{}}}", parts.concat().trim_start())
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let held = match self {
            Self::None => return f.write_str("no body"),
            Self::Text(value) | Self::Bytes(value) | Self::Object(value) => value.shown(),
            Self::Map(map) => entries(map),
            Self::Stream(values) => listed(values.iter().map(Value::shown)),
        };
        write!(f, "{}={held}", self.kind())
    }
}

impl Display for Headers {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parts = [
            labelled("destination=", self.destination),
            flag(self.non_persistent, "non-persistent"),
            labelled("priority=", Some(self.priority)),
            labelled("id=", self.id.as_deref().map(quoted)),
            labelled("timestamp=", Some(self.timestamp)),
            labelled("expiration=", Some(self.expiration)),
            labelled("delivery-time=", self.delivery_time),
        ];
        f.write_str(parts.concat().trim_start())
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let set = |value: &Value, as_object| {
            format!(" {}{}", value.shown(), flag(as_object, "as object"))
        };
        let arguments = match self {
            Self::SetProperty { name, value, as_object }
            | Self::SetItem { name, value, as_object } => {
                format!(
                    " {}{}",
                    name.as_deref().map_or("null".into(), quoted),
                    set(value, *as_object)
                )
            }
            Self::GetProperty { name, read_as } | Self::GetItem { name, read_as } => {
                format!(" {} as {read_as}", quoted(name))
            }
            Self::PropertyExists { name } | Self::ItemExists { name } => {
                format!(" {}", quoted(name))
            }
            Self::SetHeader { header, value } => format!(" {header}{}", set(value, false)),
            Self::GetHeader { header } => format!(" {header}"),
            Self::SetPayload { value } => set(value, false),
            Self::Write { value, as_object } => set(value, *as_object),
            Self::WriteRange { name, value, offset } => {
                format!(
                    "{}{} offset={offset}",
                    spaced(name.as_deref().map(quoted)),
                    set(value, false)
                )
            }
            Self::ReadNext { read_as } | Self::ReadUnsigned { read_as } => format!(" as {read_as}"),
            Self::ReadBytes { buffer, length } => {
                format!(" buffer={buffer}{}", labelled("length=", *length))
            }
            Self::GetBody { class } | Self::IsBodyAssignableTo { class } => format!(" {class}"),
            _ => String::new(),
        };
        write!(f, "{}{arguments}", <&str>::from(self))
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => f.write_str("ok"),
            Self::Nothing => f.write_str("null"),
            Self::Received(delivery) => delivery.fmt(f),
            Self::Sent(headers) => write!(f, "ok {headers}"),
            Self::Browsed(messages) => f.write_str(&listed(messages)),
            Self::Mode(mode) => mode.fmt(f),
            Self::Settings(settings) => write!(f, "{settings:?}"),
            Self::MetaData(data) => data.fmt(f),
            Self::Value(value) => f.write_str(&value.shown()),
            Self::Names(names) => f.write_str(&listed(names.iter().map(|name| quoted(name)))),
            Self::Body(body) => body.fmt(f),
            Self::Event(event) => event.fmt(f),
            Self::ReadOnly => f.write_str("read-only"),
            Self::Branches(branches) => f.write_str(&listed(branches)),
            Self::Threw(exception) => write!(f, "threw {exception}"),
            Self::Hung => f.write_str("had not returned"),
            Self::Unsupported(reason) => write!(f, "unsupported {}", quoted(reason)),
            Self::Lacking(reason) => write!(f, "lacking {}", quoted(reason)),
            Self::Refused(reason) => write!(f, "refused by the set-up {}", quoted(reason)),
        }
    }
}

impl Display for MetaData {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = |it: &Option<String>| it.as_deref().map_or("null".to_owned(), quoted);
        write!(f, "JMS {} ({}.{}), ", text(&self.jms_version), self.jms_major, self.jms_minor)?;
        write!(f, "{} {} ", text(&self.provider), text(&self.provider_version))?;
        let names = listed(self.jmsx_names.iter().map(|it| quoted(it)));
        write!(f, "({}.{}), {names}", self.provider_major, self.provider_minor)
    }
}

impl Display for Exception {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = Some(self.text.as_str()).filter(|text| !text.is_empty());
        let broke = flag(self.broke, "and its connection broke");
        write!(f, "{}{}{broke}", self.class, spaced(text.map(quoted)))
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entered { consumer, delivery, .. } => {
                write!(f, "{consumer} onMessage {delivery}")
            }
            Self::Returned { task, outcome, .. } => write!(f, "{task} ended: {outcome}"),
            Self::Completed { message, failure: Some(failure), .. } => {
                write!(f, "{message} onException {failure}")
            }
            Self::Completed { message, on_sending_thread, headers, unreadable, .. } => {
                let thread = flag(*on_sending_thread, "on the sending thread");
                let unreadable = flag(*unreadable, "with an unreadable body");
                write!(f, "{message} onCompletion{thread}{unreadable}{}", spaced(headers.as_ref()))
            }
            Self::Notified { connection, overlapping, also_thrown } => {
                let flags = flag(*overlapping, "overlapping") + &flag(*also_thrown, "also thrown");
                write!(f, "{connection} onException{flags}")
            }
        }
    }
}

impl Display for Delivery {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = self.message.map_or("a foreign message".to_owned(), |id| id.to_string());
        let text = self.text.as_deref().filter(|text| *text != name).map(quoted);
        let (count, text) = (labelled("count=", self.count), labelled("text=", text));
        let unreadable = labelled("unreadable=", self.unreadable.as_deref().map(quoted));
        write!(f, "{name} redelivered={}{count}{text}{unreadable}", self.redelivered)?;
        write!(f, "{}{}", spaced(self.content.as_ref()), spaced(self.headers.as_ref()))
    }
}
