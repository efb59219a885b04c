//! How a `BytesMessage` lays values out, which is how `java.io.DataOutput` does.

use super::*;
use ExceptionClass::{MessageEOFException, MessageFormatException, NullPointerException};

pub fn write(value: &Value) -> Result<Vec<u8>, Exception> {
    Ok(match value {
        Value::Boolean(value) => vec![u8::from(*value)],
        Value::Byte(value) => value.to_be_bytes().into(),
        Value::Short(value) => value.to_be_bytes().into(),
        Value::Char(value) => value.to_be_bytes().into(),
        Value::Int(value) => value.to_be_bytes().into(),
        Value::Long(value) => value.to_be_bytes().into(),
        Value::Float(bits) => bits.to_be_bytes().into(),
        Value::Double(bits) => bits.to_be_bytes().into(),
        Value::Bytes(bytes) => bytes.to_vec(),
        Value::String(text) => {
            let encoded = to_modified_utf8(text);
            let Ok(length) = u16::try_from(encoded.len()) else {
                return throw(MessageFormatException, "the string is too long for writeUTF");
            };
            length.to_be_bytes().into_iter().chain(encoded).collect()
        }
        Value::Null => return throw(NullPointerException, "a bytes message cannot hold null"),
        Value::List(_) | Value::Other(_) => {
            return throw(MessageFormatException, "not a primitive");
        }
    })
}

/// Reads one value off the front of `rest`.
pub fn read(rest: &mut &[u8], read_as: ValueType) -> Result<Value, Exception> {
    Ok(match read_as {
        ValueType::Boolean => Value::Boolean(take(rest)? != [0]),
        ValueType::Byte => Value::Byte(i8::from_be_bytes(take(rest)?)),
        ValueType::Short => Value::Short(i16::from_be_bytes(take(rest)?)),
        ValueType::Char => Value::Char(u16::from_be_bytes(take(rest)?)),
        ValueType::Int => Value::Int(i32::from_be_bytes(take(rest)?)),
        ValueType::Long => Value::Long(i64::from_be_bytes(take(rest)?)),
        ValueType::Float => Value::float(f32::from_be_bytes(take(rest)?)),
        ValueType::Double => Value::double(f64::from_be_bytes(take(rest)?)),
        ValueType::String => {
            let length = usize::from(u16::from_be_bytes(take(rest)?));
            match rest.split_off(..length).map(from_modified_utf8) {
                Some(Some(text)) => Value::string(text),
                Some(None) => return throw(MessageFormatException, "not modified UTF-8"),
                None => return throw(MessageEOFException, "the body ends within the string"),
            }
        }
        ValueType::Bytes | ValueType::Object => {
            return throw(MessageFormatException, "no such read");
        }
    })
}

fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], Exception> {
    match rest.split_off(..N).and_then(|bytes| bytes.try_into().ok()) {
        Some(bytes) => Ok(bytes),
        None => throw(MessageEOFException, "the body has too few bytes left"),
    }
}

fn to_modified_utf8(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for unit in text.encode_utf16() {
        let tail = |shift: u16| 0x80 | (unit >> shift) as u8 & 0x3f;
        match unit {
            1..0x80 => bytes.push(unit as u8),
            0 | 0x80..0x800 => bytes.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    bytes
}

fn from_modified_utf8(mut bytes: &[u8]) -> Option<String> {
    let mut units = vec![];
    while let Some(&lead) = bytes.split_off_first() {
        let (bits, tails) = match lead {
            ..0x80 => (lead, 0),
            0xc0..0xe0 => (lead & 0x1f, 1),
            0xe0..0xf0 => (lead & 0x0f, 2),
            _ => return None,
        };
        units.push(bytes.split_off(..tails)?.iter().try_fold(u16::from(bits), |unit, tail| {
            (tail & 0xc0 == 0x80).then_some(unit << 6 | u16::from(tail & 0x3f))
        })?);
    }
    String::from_utf16(&units).ok()
}
