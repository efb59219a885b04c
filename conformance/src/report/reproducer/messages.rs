//! Making messages, sending them and calling their methods.

use super::calls::{body_class, delivery_mode, setter};
use super::java::{self, long, nullable, string};
use super::script::{Invocation, Script, Sent};
use crate::report::listed;
use jms_model::vocabulary::*;
use strum::VariantArray;

/// A property has no setter of its own for a char or bytes.
fn property_word(word: &str) -> &str {
    if matches!(word, "Char" | "Bytes") { "Object" } else { word }
}

pub fn header_name(header: Header) -> &'static str {
    match header {
        Header::CorrelationId => "CorrelationID",
        Header::Type => "Type",
        Header::Priority => "Priority",
        Header::DeliveryMode => "DeliveryMode",
        Header::Timestamp => "Timestamp",
        Header::Expiration => "Expiration",
        Header::DeliveryTime => "DeliveryTime",
        Header::MessageId => "MessageID",
        Header::Redelivered => "Redelivered",
        Header::CorrelationIdBytes => "CorrelationIDAsBytes",
        _ => unreachable!("every header has an arm"),
    }
}

/// The value as an argument that picks one of several overloads.
fn typed(value: &Value, null_as: &str) -> String {
    match value {
        Value::Null => format!("({null_as}) null"),
        Value::Char(_) => format!("Character.valueOf({})", java::value(value)),
        _ => java::value(value),
    }
}

impl Script<'_> {
    fn kind_of(&self, draft: DraftId) -> BodyKind {
        let is_it = |kind: &BodyKind| java::interface(*kind) == self.type_of(draft);
        BodyKind::VARIANTS.iter().copied().find(is_it).unwrap_or(BodyKind::None)
    }

    /// The headers that the content sets, each with its value.
    fn headers_of(&mut self, session: SessionId, content: &Content) -> Vec<(&'static str, String)> {
        let headers = [
            ("CorrelationID", content.correlation_id.as_deref().map(string)),
            ("Type", content.jms_type.as_deref().map(string)),
            ("ReplyTo", content.reply_to.map(|it| self.destination(session, it))),
        ];
        headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    fn compose(
        &mut self,
        session: SessionId,
        sending: &Sending,
        content: &Content,
        body: &Body,
    ) -> String {
        let (id, interface) = (sending.message, java::interface(body.kind()));
        let argument = match body {
            Body::Text(it) | Body::Object(it) if *it != Value::Null => java::value(it),
            _ => String::new(),
        };
        let created = match sending.foreign {
            true => format!("Foreign.create({interface}.class)"),
            false => format!("{}.create{interface}({argument})", self.maker(session)),
        };
        let message = self.declare(interface, id, &format!("tagged({created}, \"{id}\")"));
        let mut calls = match body {
            Body::Text(_) if sending.foreign && !argument.is_empty() => {
                vec![format!("setText({argument})")]
            }
            Body::Object(_) if sending.foreign && !argument.is_empty() => {
                vec![format!("setObject({argument})")]
            }
            Body::Bytes(it) if *it != Value::Null => {
                vec![format!("writeBytes({})", java::value(it))]
            }
            Body::Map(entries) => entries
                .iter()
                .map(|(name, it)| format!("setObject({}, {})", string(name), java::value(it)))
                .collect(),
            Body::Stream(fields) => {
                fields.iter().map(|it| format!("writeObject({})", java::value(it))).collect()
            }
            _ => Vec::new(),
        };
        for (name, it) in &content.properties {
            let word = property_word(java::setter(it));
            calls.push(format!("set{word}Property({}, {})", string(name), java::value(it)));
        }
        let headers = self.headers_of(session, content);
        calls.extend(headers.iter().map(|(name, value)| format!("setJMS{name}({value})")));
        calls.iter().for_each(|call| self.say(format!("{message}.{call};")));
        message
    }

    pub fn send(&mut self, sending: &Sending) -> Invocation {
        let (id, producer) = (sending.message, self.variable(sending.producer));
        let session = self.state.session_of_producer(sending.producer);
        let named = match (sending.replying_to, sending.destination) {
            (Some(consumer), _) => {
                let reply_to = format!("{}.getJMSReplyTo()", self.held(consumer, false));
                Some(self.declare("Destination", format!("{id}Destination"), &reply_to))
            }
            (None, destination) => destination.map(|it| self.destination(session, it)),
        };
        let own = self.state.producer_destination(sending.producer).map(|it| self.variable(it));
        let destination = named.clone().or(own).unwrap_or("null".to_owned());

        let content = sending.content.as_deref().cloned().unwrap_or_default();
        let body = content.body.clone().unwrap_or(Body::Text(Value::string(id.to_string())));
        let kind = sending.draft.map_or(body.kind(), |draft| self.kind_of(draft));
        let object = match sending.draft {
            Some(draft) => {
                self.say(format!("tagIfWritable({}, \"{id}\");", self.variable(draft)));
                Some(self.variable(draft))
            }
            None => (!sending.body_only).then(|| self.compose(session, sending, &content, &body)),
        };

        let listener = sending.callback.map(|callback| {
            let holder = match callback {
                Callback::Null => return "null".to_owned(),
                Callback::Holds => self.callbacks(session),
                Callback::Returns => "null".to_owned(),
            };
            self.declare(
                "Completion",
                format!("{id}Callback"),
                &format!("new Completion(\"{id}\", {holder})"),
            )
        });
        let before = self.settings.get(&sending.producer).copied().unwrap_or_default();
        let overrides = |it: Settings| {
            [
                Setting::NonPersistent(it.non_persistent),
                Setting::Priority(it.priority),
                Setting::TimeToLive(it.time_to_live),
            ]
        };
        let settings = sending.settings(before);

        let mut invocation = Invocation::default();
        if self.is_simplified(session) {
            // A JMSProducer is set up for this one send, and put back afterwards.
            let (mut chain, mut undo) = (vec![producer.clone()], Vec::new());
            if sending.overrides_producer() {
                chain.extend(overrides(settings).map(setter));
                undo.extend(overrides(before).map(setter));
            }
            if let Some(listener) = &listener {
                chain.push(format!("setAsync({listener})"));
                undo.push("setAsync(null)".to_owned());
            }
            chain.extend(sending.body_only.then(|| format!("setProperty(TAG, \"{id}\")")));
            for stamp in
                sending.body_only.then_some(&content).into_iter().chain(sending.stamp.as_deref())
            {
                for (name, it) in &stamp.properties {
                    chain.push(format!("setProperty({}, {})", string(name), typed(it, "String")));
                }
                undo.push("clearProperties()".to_owned());
                for (name, value) in self.headers_of(session, stamp) {
                    chain.push(format!("setJMS{name}({value})"));
                    undo.push(format!("setJMS{name}(null)"));
                }
            }
            let payload = object.clone().unwrap_or_else(|| match &body {
                Body::Text(it) => typed(it, "String"),
                Body::Bytes(it) => typed(it, "byte[]"),
                Body::Object(it @ (Value::String(_) | Value::Bytes(_) | Value::Null)) => {
                    format!("(Serializable) {}", java::value(it))
                }
                _ => java::payload(&body),
            });
            invocation.expression = format!("{}.send({destination}, {payload})", chain.join("."));
            invocation
                .finally
                .extend((!undo.is_empty()).then(|| format!("{producer}.{}", undo.join("."))));
        } else {
            let to_topic = sending.destination.is_some_and(|it| !it.is_queue());
            let publishes = self.type_of(sending.producer) == "TopicPublisher"
                && (named.is_none() || to_topic)
                && listener.is_none();
            let mut arguments = Vec::from_iter(named.into_iter().chain(object.clone()));
            if sending.overrides_producer() {
                arguments.push(delivery_mode(settings.non_persistent).to_owned());
                arguments.extend([settings.priority.to_string(), long(settings.time_to_live)]);
            }
            arguments.extend(listener.clone().map(|it| match it.as_str() {
                "null" => "(CompletionListener) null".to_owned(),
                _ => it,
            }));
            let method = if publishes { "publish" } else { "send" };
            invocation.expression = format!("{producer}.{method}({})", listed(arguments));
        }
        if let Some(listener) = listener.filter(|it| it != "null") {
            invocation.expression = format!("{listener}.during(() -> {})", invocation.expression);
        }

        self.offer("long", format!("{id}Began"), "now()");
        let synchronous = sending.callback.is_none();
        self.sent
            .insert(id, Sent { object, kind, settings, destination, synchronous, headers: None });
        invocation
    }

    pub fn access(&mut self, draft: DraftId, access: &Access) -> Invocation {
        let (on, kind) = (self.variable(draft), self.kind_of(draft));
        let in_stream = |word: &str| match (kind, word) {
            (BodyKind::Bytes, "String") => "UTF".to_owned(),
            _ => word.to_owned(),
        };
        let payload = if kind == BodyKind::Text { "Text" } else { "Object" };
        let word = |value, as_object| if as_object { "Object" } else { java::setter(value) };
        let read = |method: String| Invocation::giving("Object", format!("{on}.{method}"));
        let names = |method| Invocation::giving("List<?>", format!("sorted({on}.{method}())"));
        let is_stamp = self.type_of(draft) == "JMSProducer";
        let (method, name, value) = match access {
            Access::SetProperty { name, value, as_object } if is_stamp => {
                let value = match as_object {
                    true => format!("asObject({})", java::value(value)),
                    false => typed(value, "String"),
                };
                return Invocation::of(format!(
                    "{on}.setProperty({}, {value})",
                    nullable(name.as_deref())
                ));
            }
            Access::PropertyNames {} if is_stamp => {
                return Invocation::giving(
                    "List<?>",
                    format!("sorted(Collections.enumeration({on}.getPropertyNames()))"),
                );
            }
            Access::WriteRange { name, value: Value::Bytes(part), offset } => {
                let whole =
                    Value::Bytes([&vec![0; usize::from(*offset)][..], part, &[0]].concat().into());
                let array =
                    self.declare("byte[]", format!("value{}", self.number), &java::value(&whole));
                let method = name
                    .as_deref()
                    .map_or("writeBytes(".to_owned(), |it| format!("setBytes({}, ", string(it)));
                let expression = format!("{on}.{method}{array}, {offset}, {})", part.len());
                return Invocation {
                    then: vec![format!("scribbleOn({array})")],
                    ..Invocation::of(expression)
                };
            }
            Access::ReadUnsigned { read_as } => {
                return read(format!("readUnsigned{}()", java::getter(*read_as)));
            }
            Access::SetProperty { name, value, as_object } => (
                format!("set{}Property", property_word(word(value, *as_object))),
                Some(name),
                value,
            ),
            Access::SetItem { name, value, as_object } => {
                (format!("set{}", word(value, *as_object)), Some(name), value)
            }
            Access::SetHeader { header, value } => {
                (format!("setJMS{}", header_name(*header)), None, value)
            }
            Access::SetPayload { value } => (format!("set{payload}"), None, value),
            Access::Write { value, as_object } => {
                (format!("write{}", in_stream(word(value, *as_object))), None, value)
            }
            Access::GetProperty { name, read_as } => {
                return read(format!("get{}Property({})", java::getter(*read_as), string(name)));
            }
            Access::GetItem { name, read_as } => {
                return read(format!("get{}({})", java::getter(*read_as), string(name)));
            }
            Access::PropertyExists { name } => {
                return read(format!("propertyExists({})", string(name)));
            }
            Access::ItemExists { name } => return read(format!("itemExists({})", string(name))),
            Access::PropertyNames {} => return names("getPropertyNames"),
            Access::MapNames {} => return names("getMapNames"),
            Access::GetHeader { header } => {
                return read(format!("getJMS{}()", header_name(*header)));
            }
            Access::GetPayload {} => return read(format!("get{payload}()")),
            Access::ReadNext { read_as } => {
                return read(format!("read{}()", in_stream(&java::getter(*read_as))));
            }
            Access::BodyLength {} => return read("getBodyLength()".to_owned()),
            Access::GetBody { class } => return read(format!("getBody({})", self.wanted(*class))),
            Access::IsBodyAssignableTo { class } => {
                return read(format!("isBodyAssignableTo({})", body_class(*class)));
            }
            Access::ReadBytes { buffer, length } => {
                let buffer = self.declare(
                    "byte[]",
                    format!("buffer{}", self.number),
                    &format!("new byte[{buffer}]"),
                );
                let arguments =
                    listed([buffer.clone()].into_iter().chain(length.map(|it| it.to_string())));
                return Invocation::giving(
                    "Object",
                    format!("copied({buffer}, {on}.readBytes({arguments}))"),
                );
            }
            Access::ClearProperties {} => return Invocation::of(format!("{on}.clearProperties()")),
            Access::ClearBody {} => return Invocation::of(format!("{on}.clearBody()")),
            Access::Reset {} => return Invocation::of(format!("{on}.reset()")),
            _ => unreachable!("every method has an arm"),
        };
        let lent = match value {
            Value::Bytes(_) => Some("byte[]"),
            Value::List(_) => Some("ArrayList<Integer>"),
            _ => None,
        };
        let lent =
            lent.map(|it| self.declare(it, format!("value{}", self.number), &java::value(value)));
        let argument = lent.clone().unwrap_or_else(|| java::value(value));
        let arguments =
            listed(name.map(|it| nullable(it.as_deref())).into_iter().chain([argument]));
        let then = Vec::from_iter(lent.map(|it| format!("scribbleOn({it})")));
        Invocation { then, ..Invocation::of(format!("{on}.{method}({arguments})")) }
    }
}
