//! The calls that a message has, and whose result the specification defines.

use crate::spec::message_object::{MessageObject, is_defined_for_clients, is_identifier};
use crate::vocabulary::{Access, BodyKind, Header, Value, ValueType};
use jms_specs::Version;

const LARGEST_BUFFER: u32 = 64 << 20;

type Admission = Result<(), &'static str>;

fn require(condition: bool, otherwise: &'static str) -> Admission {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl MessageObject {
    /// Refuses a call that this message does not have, or that has no defined result. The answer
    /// does not depend on earlier calls.
    pub fn admits(&self, access: &Access, jms: Version) -> Result<(), &'static str> {
        admit(self.kind(), access, jms)
    }
}

fn admit(kind: BodyKind, access: &Access, jms: Version) -> Admission {
    use Access::*;
    use BodyKind::{Bytes, Map, Object, Stream, Text};
    let only = |kinds: &[BodyKind]| {
        require(kinds.contains(&kind), "this kind of message has no such method")
    };
    let since_2_0 = || require(jms >= Version::V2_0, "this method came with JMS 2.0");
    let named = |name: &str| require(!name.is_empty(), "reading an empty name is undefined");
    let property = |name: &str| {
        require(is_identifier(name), "a property name that is no identifier is undefined (L-52)")
    };
    let getter = |exists: bool| require(exists, "there is no getter for this type");
    match access {
        ClearProperties {} | PropertyNames {} | ClearBody {} => Ok(()),
        SetProperty { name, value, as_object } => {
            passable(value, *as_object || !matches!(value, Value::Char(_) | Value::Bytes(_)))?;
            passable(value, *as_object || !matches!(value, Value::List(_)))?;
            name.iter().filter(|name| !name.is_empty()).try_for_each(|name| {
                property(name)?;
                require(
                    !name.starts_with("JMS") || is_defined_for_clients(name, value),
                    "of the JMS names, a client sets only a JMSXGroupID and a positive JMSXGroupSeq",
                )
            })
        }
        GetProperty { name, read_as } => {
            property(name).and(getter(!matches!(read_as, ValueType::Char | ValueType::Bytes)))
        }
        PropertyExists { name } => property(name),
        SetHeader { header: Header::DeliveryTime, .. }
        | GetHeader { header: Header::DeliveryTime }
            if jms < Version::V2_0 =>
        {
            since_2_0()
        }
        SetHeader { header, value } => {
            require(suits(*header, value), "this value is undefined for the header (L-52)")
        }
        GetHeader { .. } => Ok(()),
        SetPayload { value } => only(&[Text, Object]).and(passable(
            value,
            kind == Object || matches!(value, Value::String(_) | Value::Null),
        )),
        GetPayload {} => only(&[Text, Object]),
        SetItem { value, as_object, .. } => {
            only(&[Map]).and(passable(value, *as_object || !matches!(value, Value::List(_))))
        }
        GetItem { name, .. } | ItemExists { name } => only(&[Map]).and(named(name)),
        MapNames {} => only(&[Map]),
        Write { value, as_object } => {
            only(&[Bytes, Stream])?;
            passable(value, *as_object || !matches!(value, Value::List(_)))?;
            let too_long = matches!(value, Value::String(text)
                if cesu8::to_java_cesu8(text).len() > u16::MAX.into());
            require(kind == Stream || !too_long, "writeUTF of over 65535 bytes is undefined")
        }
        ReadNext { read_as } => only(&[Bytes, Stream]).and(getter(match read_as {
            ValueType::Bytes => false,
            ValueType::Object => kind == Stream,
            _ => true,
        })),
        WriteRange { value, .. } => {
            passable(value, matches!(value, Value::Bytes(_)))?;
            access.usual_form().map_or(Ok(()), |usual| admit(kind, &usual, jms))
        }
        ReadUnsigned { read_as } => {
            only(&[Bytes]).and(getter(matches!(read_as, ValueType::Byte | ValueType::Short)))
        }
        ReadBytes { buffer, length } => {
            only(if length.is_some() { &[Bytes] } else { &[Bytes, Stream] })?;
            require(*buffer <= LARGEST_BUFFER, "a buffer holds at most 64 MiB")?;
            require(length.map_or(*buffer != 0, |it| it != 0), "reading no bytes is undefined")
        }
        BodyLength {} => only(&[Bytes]),
        Reset {} => only(&[Bytes, Stream]),
        GetBody { .. } | IsBodyAssignableTo { .. } => since_2_0(),
    }
}

fn passable(value: &Value, has_setter: bool) -> Admission {
    match value {
        Value::Other(_) => Err("only a provider can come up with an object of another class"),
        Value::Char(0xd800..=0xdfff) => Err("half a surrogate pair cannot be recorded as a string"),
        _ => require(has_setter, "there is no typed setter for this value"),
    }
}

fn suits(header: Header, value: &Value) -> bool {
    match (header, value) {
        (Header::CorrelationId | Header::Type, Value::Null) => true,
        (Header::CorrelationId, Value::String(id)) => !id.starts_with("ID:"),
        (Header::MessageId, Value::String(id)) => id.starts_with("ID:"),
        // Which other bytes make a native ID is up to the provider.
        (Header::CorrelationIdBytes, Value::Bytes(id)) => {
            !id.is_empty() && id.iter().all(u8::is_ascii_alphanumeric)
        }
        (Header::Type, Value::String(_))
        | (Header::Redelivered, Value::Boolean(false))
        | (Header::Priority, Value::Int(0..=9))
        | (Header::DeliveryMode, Value::Int(1 | 2))
        | (Header::Timestamp | Header::Expiration | Header::DeliveryTime, Value::Long(0..)) => true,
        _ => false,
    }
}
