//! Message objects in the application's hands, with their modes and positions (chapter 3).

use super::*;
use ExceptionClass::*;
use jms_model::conversion::convert;
use std::cell::RefCell;

const DELIVERY_COUNT: &str = "JMSXDeliveryCount";

/// A reference to an object, which a consumer and a draft may share.
pub type Handle = Rc<RefCell<MessageObject>>;

#[derive(Clone, Hash)]
pub struct MessageObject {
    /// Shared with the store until it is edited.
    pub message: Rc<Message>,
    pub redelivered: bool,
    /// `JMSXDeliveryCount`, which a send does not pass on.
    pub count: Option<i32>,
    pub properties_writable: bool,
    /// A bytes or stream body is readable exactly when it is not writable.
    pub body_writable: bool,
    /// The next byte or field to read.
    pub position: usize,
    /// How much of a stream's current field `readBytes` has given, once it has begun.
    pub field_read: Option<usize>,
}

impl MessageObject {
    pub fn new(kind: BodyKind) -> Self {
        let content = Content { body: Some(empty_body(kind)), ..Content::default() };
        let headers = Headers { priority: 4, ..Headers::default() };
        Self {
            message: Rc::new(Message { id: MessageId(0), described: true, content, headers }),
            redelivered: false,
            count: None,
            properties_writable: true,
            body_writable: true,
            position: 0,
            field_read: None,
        }
    }

    pub fn received(entry: &Entry, count: Option<i32>) -> Self {
        Self {
            message: entry.message.clone(),
            redelivered: entry.redelivered,
            count,
            properties_writable: false,
            body_writable: false,
            position: 0,
            field_read: None,
        }
    }

    pub fn into_handle(self) -> Handle {
        Rc::new(RefCell::new(self))
    }

    pub fn edit(&mut self) -> &mut Message {
        Rc::make_mut(&mut self.message)
    }

    pub fn kind(&self) -> BodyKind {
        self.message.content.body.as_ref().map_or(BodyKind::Text, Body::kind)
    }

    /// The object as an outcome shows it.
    pub fn show(&self) -> Delivery {
        let Message { id, described, ref content, ref headers } = *self.message;
        let Self { redelivered, count, .. } = *self;
        let mut delivery =
            Delivery { message: Some(id), redelivered, count, ..Delivery::default() };
        match &content.body {
            _ if described => {
                let content = Content { properties: self.properties(), ..content.clone() };
                delivery.content = Some(Box::new(content));
                delivery.headers = Some(Box::new(headers.clone()));
            }
            None => delivery.text = Some(id.to_string()),
            Some(Body::Text(Value::String(text))) => delivery.text = Some(text.to_string()),
            Some(_) => {}
        }
        delivery
    }

    pub fn overwrite(&mut self) {
        self.clear_body();
        if let Body::Text(text) = self.edit().body_mut() {
            *text = Value::string("overwritten");
        }
    }

    pub fn has_method(&self, access: &Access) -> bool {
        use BodyKind::*;
        let kind = self.kind();
        match access {
            Access::WriteRange { .. } => access.usual_form().is_some_and(|it| self.has_method(&it)),
            Access::ReadUnsigned { .. } => kind == Bytes,
            Access::SetPayload { value: Value::Null | Value::String(_) }
            | Access::GetPayload {} => {
                matches!(kind, Text | Object)
            }
            Access::SetPayload { .. } => kind == Object,
            Access::SetItem { .. }
            | Access::GetItem { .. }
            | Access::ItemExists { .. }
            | Access::MapNames {} => kind == Map,
            Access::ReadNext { read_as: ValueType::Object } => kind == Stream,
            Access::ReadBytes { length: Some(_), .. } | Access::BodyLength {} => kind == Bytes,
            Access::Write { .. }
            | Access::ReadNext { .. }
            | Access::ReadBytes { .. }
            | Access::Reset {} => {
                matches!(kind, Bytes | Stream)
            }
            _ => true,
        }
    }

    /// Calls a method that this kind of message has.
    pub fn access(&mut self, access: &Access, omits_nulls: bool) -> Reply {
        let is_listed = |value: &Value| !omits_nulls || *value != Value::Null;
        let names = |entries: BTreeMap<String, Value>| {
            Outcome::Names(
                entries.into_iter().filter(|it| is_listed(&it.1)).map(|it| it.0).collect(),
            )
        };
        let exists =
            |value: Option<&Value>| Outcome::Value(Value::Boolean(value.is_some_and(is_listed)));
        match access {
            Access::SetProperty { name, value, .. } => self.set_property(name.as_deref(), value)?,
            Access::GetProperty { name, read_as } => {
                return get(self.properties().get(name), *read_as);
            }
            Access::PropertyExists { name } => return Ok(exists(self.properties().get(name))),
            Access::PropertyNames {} => return Ok(names(self.properties())),
            Access::ClearProperties {} => {
                self.edit().content.properties.clear();
                (self.count, self.properties_writable) = (None, true);
            }
            Access::SetHeader { header: Header::Redelivered, value } => {
                self.redelivered = *value == Value::Boolean(true);
            }
            Access::GetHeader { header: Header::Redelivered } => {
                return Ok(Outcome::Value(Value::Boolean(self.redelivered)));
            }
            Access::WriteRange { .. } | Access::ReadUnsigned { .. } => {
                let usual = access.usual_form().expect("these two have one");
                return Ok(match self.access(&usual, omits_nulls)? {
                    Outcome::Value(Value::Byte(it)) => {
                        Outcome::Value(Value::Int(i32::from(it) & 0xff))
                    }
                    Outcome::Value(Value::Short(it)) => {
                        Outcome::Value(Value::Int(i32::from(it) & 0xffff))
                    }
                    other => other,
                });
            }
            Access::SetHeader { header, value } => self.edit().set_header(*header, value)?,
            Access::GetHeader { header } => {
                return Ok(Outcome::Value(self.message.header(*header)));
            }
            Access::ClearBody {} => self.clear_body(),
            Access::SetPayload { value } => {
                if let Body::Text(payload) | Body::Object(payload) = self.writable_body()? {
                    *payload = value.clone();
                }
            }
            Access::GetPayload {} => {
                if let Body::Text(payload) | Body::Object(payload) = self.message.body() {
                    return Ok(Outcome::Value(payload));
                }
            }
            Access::SetItem { name, value, .. } => {
                let name = require_name(name.as_deref())?;
                if let Body::Map(items) = self.writable_body()? {
                    items.insert(name, require_primitive(value)?);
                }
            }
            Access::GetItem { name, read_as } => return get(self.items().get(name), *read_as),
            Access::ItemExists { name } => return Ok(exists(self.items().get(name))),
            Access::MapNames {} => return Ok(names(self.items())),
            Access::Write { value, .. } => match self.writable_body()? {
                Body::Stream(fields) => fields.push(require_primitive(value)?),
                Body::Bytes(Value::Bytes(bytes)) => {
                    *bytes = [bytes, &*bytes::write(value)?].concat().into()
                }
                _ => {}
            },
            Access::ReadNext { read_as } => return self.read_next(*read_as),
            Access::ReadBytes { buffer, length } => {
                return self.read_bytes(*buffer as usize, *length).map(Outcome::Value);
            }
            Access::BodyLength {} => {
                if let Body::Bytes(Value::Bytes(bytes)) = self.readable_body()? {
                    return Ok(Outcome::Value(Value::Long(bytes.len() as i64)));
                }
            }
            Access::Reset {} => self.reset(),
            Access::GetBody { class } => {
                return Ok(self.get_body(*class)?.map_or(Outcome::Nothing, Outcome::Body));
            }
            Access::IsBodyAssignableTo { class } => {
                return Ok(Outcome::Value(Value::Boolean(self.clone().get_body(*class).is_ok())));
            }
            _ => unreachable!("the reference provider has every method"),
        }
        DONE
    }

    fn properties(&self) -> BTreeMap<String, Value> {
        let mut properties = self.message.content.properties.clone();
        properties.extend(self.count.map(|count| (DELIVERY_COUNT.to_owned(), Value::Int(count))));
        properties
    }

    fn set_property(&mut self, name: Option<&str>, value: &Value) -> Result<(), Exception> {
        let name = require_name(name)?;
        if !self.properties_writable {
            return throw(MessageNotWriteableException, "the properties are read-only");
        }
        if matches!(value, Value::Char(_) | Value::Bytes(_)) {
            return throw(MessageFormatException, "a property cannot have that type");
        }
        self.edit().content.properties.insert(name, require_primitive(value)?);
        Ok(())
    }

    fn items(&self) -> BTreeMap<String, Value> {
        if let Body::Map(items) = self.message.body() { items } else { BTreeMap::new() }
    }

    fn clear_body(&mut self) {
        self.edit().content.body = Some(empty_body(self.kind()));
        self.reset();
        self.body_writable = true;
    }

    pub fn reset(&mut self) {
        (self.body_writable, self.position, self.field_read) = (false, 0, None);
    }

    fn writable_body(&mut self) -> Result<&mut Body, Exception> {
        if !self.body_writable {
            return throw(MessageNotWriteableException, "the body is read-only");
        }
        Ok(self.edit().body_mut())
    }

    fn readable_body(&self) -> Result<Body, Exception> {
        if self.body_writable {
            return throw(MessageNotReadableException, "the body is write-only");
        }
        Ok(self.message.body())
    }

    /// The field at which a readable stream stands.
    fn field(&self) -> Result<Value, Exception> {
        match self.readable_body()? {
            Body::Stream(mut fields) if self.position < fields.len() => {
                Ok(fields.swap_remove(self.position))
            }
            _ => throw(MessageEOFException, "the stream has no field left"),
        }
    }

    fn read_next(&mut self, read_as: ValueType) -> Reply {
        if let Body::Bytes(Value::Bytes(bytes)) = self.readable_body()? {
            let mut rest = bytes.get(self.position..).unwrap_or_default();
            let value = bytes::read(&mut rest, read_as)?;
            self.position = bytes.len() - rest.len();
            return Ok(Outcome::Value(value));
        }
        if self.field_read.is_some() {
            return throw(MessageFormatException, "a field of bytes is half read");
        }
        get(Some(&self.field()?), read_as).inspect(|_| self.position += 1)
    }

    fn read_bytes(&mut self, buffer: usize, length: Option<i32>) -> Result<Value, Exception> {
        let Body::Bytes(Value::Bytes(bytes)) = self.readable_body()? else {
            return self.read_field_bytes(buffer);
        };
        let Some(wanted) = length.map_or(Ok(buffer), usize::try_from).ok().filter(|&n| n <= buffer)
        else {
            return throw(IndexOutOfBoundsException, "the length does not fit the array");
        };
        let rest = bytes.get(self.position..).unwrap_or_default();
        let copied = &rest[..wanted.min(rest.len())];
        self.position += copied.len();
        Ok(if rest.is_empty() { Value::Int(-1) } else { Value::Bytes(copied.into()) })
    }

    fn read_field_bytes(&mut self, buffer: usize) -> Result<Value, Exception> {
        match self.field()? {
            Value::Bytes(bytes) if self.field_read != Some(bytes.len()) => {
                let start = self.field_read.unwrap_or(0);
                let end = bytes.len().min(start + buffer);
                // A read that fills the array leaves the field open, even if it took the last byte.
                self.field_read = (end - start == buffer).then_some(end);
                self.position += usize::from(self.field_read.is_none());
                Ok(Value::Bytes(bytes[start..end].into()))
            }
            Value::Bytes(_) | Value::Null => {
                (self.position, self.field_read) = (self.position + 1, None);
                Ok(Value::Int(-1))
            }
            _ => throw(MessageFormatException, "the field holds no bytes"),
        }
    }

    pub fn get_body(&mut self, class: BodyClass) -> Result<Option<Body>, Exception> {
        let body = self.message.body();
        if body.kind() == BodyKind::Bytes {
            self.reset();
        }
        let is_assignable = match (&body, class) {
            (Body::Stream(_), _) => false,
            _ if body == empty_body(body.kind()) => return Ok(None),
            (Body::Map(_), _) => matches!(class, BodyClass::Map | BodyClass::Object),
            (_, BodyClass::Object | BodyClass::Serializable)
            | (Body::Text(_) | Body::Object(Value::String(_)), BodyClass::String)
            | (Body::Bytes(_) | Body::Object(Value::Bytes(_)), BodyClass::Bytes)
            | (Body::Object(Value::Int(_)), BodyClass::Integer) => true,
            _ => false,
        };
        if is_assignable {
            Ok(Some(body))
        } else {
            throw(MessageFormatException, "the body is not of that class")
        }
    }
}

pub fn empty_body(kind: BodyKind) -> Body {
    match kind {
        BodyKind::None => Body::None,
        BodyKind::Text => Body::Text(Value::Null),
        BodyKind::Bytes => Body::Bytes(Value::Bytes([].into())),
        BodyKind::Map => Body::Map(BTreeMap::new()),
        BodyKind::Stream => Body::Stream(vec![]),
        BodyKind::Object => Body::Object(Value::Null),
    }
}

fn get(value: Option<&Value>, read_as: ValueType) -> Reply {
    convert(value.unwrap_or(&Value::Null), read_as)
        .map(Outcome::Value)
        .or_else(|class| throw(class, &format!("the value does not read as {read_as}")))
}

fn require_name(name: Option<&str>) -> Result<String, Exception> {
    match name {
        None | Some("") => throw(IllegalArgumentException, "the name is null or empty"),
        Some(name) => Ok(name.to_owned()),
    }
}

fn require_primitive(value: &Value) -> Result<Value, Exception> {
    match value {
        Value::List(_) | Value::Other(_) => throw(MessageFormatException, "not a primitive"),
        _ => Ok(value.clone()),
    }
}
