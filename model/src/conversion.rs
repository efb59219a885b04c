//! How a value that was written as one type reads as another (sections 3.5.4 and 3.11.3), and how
//! a `BytesMessage` lays values out.

use crate::vocabulary::ExceptionClass::{self, *};
use crate::vocabulary::{Value, ValueType};
use std::fmt::{Debug, LowerExp};
use std::str::FromStr;

/// What the getter for a type gives. An absent property or map entry reads as [`Value::Null`].
pub fn convert(value: &Value, to: ValueType) -> Result<Value, ExceptionClass> {
    use ValueType as To;
    Ok(match (value, to) {
        (_, To::Object)
        | (Value::Boolean(_), To::Boolean)
        | (Value::Byte(_), To::Byte)
        | (Value::Short(_), To::Short)
        | (Value::Char(_), To::Char)
        | (Value::Int(_), To::Int)
        | (Value::Long(_), To::Long)
        | (Value::Float(_), To::Float)
        | (Value::Double(_), To::Double)
        | (Value::String(_) | Value::Null, To::String)
        | (Value::Bytes(_) | Value::Null, To::Bytes) => value.clone(),

        (&Value::Byte(number), To::Short) => Value::Short(number.into()),
        (&Value::Byte(number), To::Int) => Value::Int(number.into()),
        (&Value::Byte(number), To::Long) => Value::Long(number.into()),
        (&Value::Short(number), To::Int) => Value::Int(number.into()),
        (&Value::Short(number), To::Long) => Value::Long(number.into()),
        (&Value::Int(number), To::Long) => Value::Long(number.into()),
        (&Value::Float(bits), To::Double) => Value::double(f32::from_bits(bits).into()),

        (Value::Boolean(truth), To::String) => Value::string(truth.to_string()),
        (Value::Byte(number), To::String) => Value::string(number.to_string()),
        (Value::Short(number), To::String) => Value::string(number.to_string()),
        (&Value::Char(unit), To::String) => Value::string(String::from_utf16_lossy(&[unit])),
        (Value::Int(number), To::String) => Value::string(number.to_string()),
        (Value::Long(number), To::String) => Value::string(number.to_string()),
        (&Value::Float(bits), To::String) => Value::string(real_to_string(f32::from_bits(bits))),
        (&Value::Double(bits), To::String) => Value::string(real_to_string(f64::from_bits(bits))),

        (Value::String(text), To::Boolean) => Value::Boolean(text.eq_ignore_ascii_case("true")),
        (Value::String(text), To::Byte) => Value::Byte(parse_integer(text)?),
        (Value::String(text), To::Short) => Value::Short(parse_integer(text)?),
        (Value::String(text), To::Int) => Value::Int(parse_integer(text)?),
        (Value::String(text), To::Long) => Value::Long(parse_integer(text)?),
        (Value::String(text), To::Float) => Value::float(parse_real(text)?),
        (Value::String(text), To::Double) => Value::double(parse_real(text)?),

        (Value::Null, To::Boolean) => Value::Boolean(false),
        (Value::Null, To::Byte | To::Short | To::Int | To::Long) => {
            return Err(NumberFormatException);
        }
        (Value::Null, To::Char | To::Float | To::Double) => return Err(NullPointerException),
        _ => return Err(MessageFormatException),
    })
}

/// Whether the getter for a type may give `read`. JDKs print a few floats and doubles with
/// different digits, so any string that parses back to the same value will do.
pub fn reads_as(value: &Value, to: ValueType, read: &Value) -> bool {
    let (from, to, expected) = match (value, to, read) {
        (Value::Float(_), ValueType::String, Value::String(_)) => (read, ValueType::Float, value),
        (Value::Double(_), ValueType::String, Value::String(_)) => (read, ValueType::Double, value),
        _ => (value, to, read),
    };
    convert(from, to).as_ref() == Ok(expected)
}

/// The bytes that writing a value adds to a `BytesMessage`. A string is written by `writeUTF`.
pub fn encode(value: &Value) -> Result<Vec<u8>, ExceptionClass> {
    Ok(match value {
        Value::Null => return Err(NullPointerException),
        Value::List(_) | Value::Other(_) => return Err(MessageFormatException),
        &Value::Boolean(truth) => vec![truth.into()],
        Value::Byte(number) => number.to_be_bytes().into(),
        Value::Short(number) => number.to_be_bytes().into(),
        Value::Char(unit) => unit.to_be_bytes().into(),
        Value::Int(number) => number.to_be_bytes().into(),
        Value::Long(number) => number.to_be_bytes().into(),
        Value::Float(bits) => bits.to_be_bytes().into(),
        Value::Double(bits) => bits.to_be_bytes().into(),
        Value::Bytes(bytes) => bytes.to_vec(),
        Value::String(text) => {
            let bytes = cesu8::to_java_cesu8(text);
            let length = u16::try_from(bytes.len()).or(Err(MessageFormatException))?;
            [&length.to_be_bytes(), &*bytes].concat()
        }
    })
}

/// What a typed read of a `BytesMessage` gives when these bytes are left, and how many it takes.
/// Only well-formed Unicode, encoded as `writeUTF` would, reads as a string.
pub fn decode(bytes: &[u8], read_as: ValueType) -> Result<(Value, usize), ExceptionClass> {
    fn take<const N: usize, T>(
        bytes: &[u8],
        number: fn([u8; N]) -> T,
        value: fn(T) -> Value,
    ) -> Result<(Value, usize), ExceptionClass> {
        Ok((value(number(*bytes.first_chunk().ok_or(MessageEOFException)?)), N))
    }
    match read_as {
        ValueType::Boolean => take(bytes, |[byte]| byte != 0, Value::Boolean),
        ValueType::Byte => take(bytes, i8::from_be_bytes, Value::Byte),
        ValueType::Short => take(bytes, i16::from_be_bytes, Value::Short),
        ValueType::Char => take(bytes, u16::from_be_bytes, Value::Char),
        ValueType::Int => take(bytes, i32::from_be_bytes, Value::Int),
        ValueType::Long => take(bytes, i64::from_be_bytes, Value::Long),
        ValueType::Float => take(bytes, f32::from_be_bytes, Value::float),
        ValueType::Double => take(bytes, f64::from_be_bytes, Value::double),
        ValueType::String => {
            let (length, rest) = bytes.split_first_chunk().ok_or(MessageEOFException)?;
            let length = usize::from(u16::from_be_bytes(*length));
            let encoded = rest.get(..length).ok_or(MessageEOFException)?;
            match cesu8::from_java_cesu8(encoded) {
                Ok(text) if cesu8::to_java_cesu8(&text) == encoded => {
                    Ok((Value::string(text), 2 + length))
                }
                _ => Err(MessageFormatException),
            }
        }
        ValueType::Bytes | ValueType::Object => Err(MessageFormatException),
    }
}

/// `Float.toString` and `Double.toString`.
fn real_to_string<T: Copy + Debug + LowerExp + Into<f64>>(number: T) -> String {
    let size = number.into().abs();
    if !size.is_finite() || size == 0.0 || (1e-3..1e7).contains(&size) {
        return format!("{number:?}").replace("inf", "Infinity");
    }
    // Java always prints a digit after the point, and the nearest one.
    let shortest = format!("{number:e}");
    if shortest.contains('.') { shortest } else { format!("{number:.1e}") }.replace('e', "E")
}

/// `Long.valueOf` and its narrower siblings, which take the decimal digits of any script.
fn parse_integer<T: FromStr>(text: &str) -> Result<T, ExceptionClass> {
    const ZEROS: [u32; 36] = [
        0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6,
        0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
        0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0,
        0xff10,
    ];
    let in_ascii = |letter: char| {
        let digit = |&zero| char::from_digit(u32::from(letter).checked_sub(zero)?, 10);
        ZEROS.iter().find_map(digit).unwrap_or(letter)
    };
    text.chars().map(in_ascii).collect::<String>().parse().or(Err(NumberFormatException))
}

/// `Float.valueOf` and `Double.valueOf`.
fn parse_real<T: FromStr>(text: &str) -> Result<T, ExceptionClass> {
    let text = text.trim_matches(|letter| letter <= ' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = &text[..text.len() - unsigned.len()];
    let number = unsigned.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(unsigned);
    let decimal = match number.split_at_checked(2) {
        _ if matches!(unsigned, "NaN" | "Infinity") => Some(unsigned.to_owned()),
        Some(("0x" | "0X", hexadecimal)) => in_decimal(hexadecimal),
        _ => number.starts_with(|it: char| it == '.' || it.is_ascii_digit()).then(|| number.into()),
    };
    decimal.and_then(|it| format!("{sign}{it}").parse().ok()).ok_or(NumberFormatException)
}

/// A number such as `1.8p3` in exact decimal digits, so that the standard parser rounds it.
fn in_decimal(hexadecimal: &str) -> Option<String> {
    /// Two to this power is far outside the range of a double.
    const OUT_OF_RANGE: f64 = 1200.0;
    let (significand, exponent) = hexadecimal.split_once(['p', 'P'])?;
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16));
    let digits = digits.collect::<Option<Vec<_>>>().filter(|digits| !digits.is_empty())?;
    if !exponent.trim_start_matches(['+', '-']).bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let mut bits = 0_u128;
    let mut power = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
    for digit in digits {
        if bits >> 64 == 0 {
            bits = bits << 4 | u128::from(digit);
        } else {
            // Digits this far down only break ties.
            bits |= u128::from(digit != 0);
            power += 4.0;
        }
    }
    // Halving is multiplying by five and moving the point.
    let power = power.clamp(-OUT_OF_RANGE, OUT_OF_RANGE) as i32;
    let factor = if power < 0 { 5 } else { 2 };
    let mut decimal: Vec<u8> = bits.to_string().bytes().rev().map(|it| it - b'0').collect();
    for _ in 0..power.abs() {
        let mut carry = 0;
        for digit in &mut decimal {
            let product = *digit * factor + carry;
            (*digit, carry) = (product % 10, product / 10);
        }
        decimal.push(carry);
    }
    let decimal: String = decimal.iter().rev().map(|it| char::from(it + b'0')).collect();
    Some(format!("{decimal}e{}", power.min(0)))
}

#[cfg(test)]
mod tests;
