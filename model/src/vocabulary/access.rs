use super::*;
use serde::{Deserialize, Serialize};
use serde_with::apply;

/// A method of a message object. An absent `name` is null. A setter is the typed one for its value
/// (the string one for null), or with `as_object` the one that takes an `Object`.
///
/// The caller overwrites each array or list that it passed in once the method has returned, and
/// each that it got back once it has noted it. A later read then shows whether it was copied.
#[apply(
    Option => #[serde(default, skip_serializing_if = "is_default")],
    bool => #[serde(default, skip_serializing_if = "is_default")],
)]
#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(tag = "method", rename_all = "kebab-case", deny_unknown_fields)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Access {
    SetProperty {
        name: Option<String>,
        value: Value,
        as_object: bool,
    },
    GetProperty {
        name: String,
        #[serde(rename = "as")]
        read_as: ValueType,
    },
    /// Gives a boolean value, as do `item-exists` and `is-body-assignable-to`.
    PropertyExists {
        name: String,
    },
    /// Gives names, as does `map-names`.
    PropertyNames {},
    ClearProperties {},
    SetHeader {
        header: Header,
        value: Value,
    },
    GetHeader {
        header: Header,
    },
    ClearBody {},
    /// `TextMessage.setText` or `ObjectMessage.setObject`.
    SetPayload {
        value: Value,
    },
    /// `TextMessage.getText` or `ObjectMessage.getObject`.
    GetPayload {},
    /// A setter of a `MapMessage`.
    SetItem {
        name: Option<String>,
        value: Value,
        as_object: bool,
    },
    GetItem {
        name: String,
        #[serde(rename = "as")]
        read_as: ValueType,
    },
    ItemExists {
        name: String,
    },
    MapNames {},
    /// A write to a `StreamMessage` or `BytesMessage`, where a string is `writeUTF`.
    Write {
        value: Value,
        as_object: bool,
    },
    /// `writeBytes`, or with a `name` a map's `setBytes`, given an offset and a length. The array has
    /// `offset` zeros, the value's bytes, and one more zero.
    WriteRange {
        name: Option<String>,
        value: Value,
        offset: u8,
    },
    /// `readUnsignedByte` or `readUnsignedShort`, as an int value.
    ReadUnsigned {
        #[serde(rename = "as")]
        read_as: ValueType,
    },
    /// A typed read of a `StreamMessage` or `BytesMessage`, other than of bytes.
    ReadNext {
        #[serde(rename = "as")]
        read_as: ValueType,
    },
    /// `readBytes` into an array of this size, with the `length` argument if there is one. It gives
    /// the bytes that were copied, or the int that was returned if that is negative.
    ReadBytes {
        buffer: u32,
        length: Option<i32>,
    },
    /// `BytesMessage.getBodyLength`, as a long value.
    BodyLength {},
    Reset {},
    /// Gives nothing for null, and otherwise a body of the message's own kind.
    GetBody {
        class: BodyClass,
    },
    IsBodyAssignableTo {
        class: BodyClass,
    },
}

impl Access {
    /// The more usual method that changes the message in the same way, if there is one.
    pub fn usual_form(&self) -> Option<Self> {
        let as_object = false;
        Some(match self {
            Self::WriteRange { name: None, value, .. } => {
                Self::Write { value: value.clone(), as_object }
            }
            Self::WriteRange { name, value, .. } => {
                Self::SetItem { name: name.clone(), value: value.clone(), as_object }
            }
            &Self::ReadUnsigned { read_as } => Self::ReadNext { read_as },
            _ => return None,
        })
    }
}
