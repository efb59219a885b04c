//! Java values, spelt so that they cross TOML and JSON exactly.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;
use std::sync::Arc;

/// A repetition may spell a value of up to this many bytes.
const LARGEST: usize = 64 << 20;

/// A longer text or array is spelt as a repetition, if it is one of a unit up to this long.
const LONGEST_UNIT: usize = 256;

/// A value is spelt `null`, or as its type, a colon and its text: `boolean:true`, `int:-7`,
/// `double:NaN`, `float:-0.0`, `double:-Infinity`, `char:65` (the UTF-16 unit), `string:any text`,
/// `bytes:00ff` or `list:1,2`. `string*3:ab` and `bytes*3:00ff` repeat their text.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr, schemars::JsonSchema,
)]
#[schemars(with = "String")]
pub enum Value {
    Null,
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    /// The bits, with one pattern for every NaN. [`Value::float`] makes one.
    Float(u32),
    Double(u64),
    String(Arc<str>),
    Bytes(Arc<[u8]>),
    /// An `ArrayList` of `Integer`s, which only an object message may hold.
    List(Vec<i32>),
    /// An object of another class, by its name. Only a provider can come up with one.
    Other(String),
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a value like \"int:7\" or \"string:text\", of at most 64 MiB")]
pub struct BadValue(String);

impl Value {
    pub fn float(value: f32) -> Self {
        Self::Float(if value.is_nan() { f32::NAN } else { value }.to_bits())
    }

    pub fn double(value: f64) -> Self {
        Self::Double(if value.is_nan() { f64::NAN } else { value }.to_bits())
    }

    pub fn string(text: impl AsRef<str>) -> Self {
        Self::String(text.as_ref().into())
    }

    fn parse(spelling: &str) -> Option<Self> {
        let Some((kind, text)) = spelling.split_once(':') else {
            return (spelling == "null").then_some(Self::Null);
        };
        let (kind, times) = match kind.split_once('*') {
            Some((kind @ ("string" | "bytes"), times)) => (kind, times.parse().ok()?),
            _ => (kind, 1),
        };
        text.len().checked_mul(times).filter(|&size| size <= LARGEST)?;
        Some(match kind {
            "boolean" => Self::Boolean(text.parse().ok()?),
            "byte" => Self::Byte(text.parse().ok()?),
            "short" => Self::Short(text.parse().ok()?),
            "char" => Self::Char(text.parse().ok()?),
            "int" => Self::Int(text.parse().ok()?),
            "long" => Self::Long(text.parse().ok()?),
            "float" => Self::float(text.parse().ok()?),
            "double" => Self::double(text.parse().ok()?),
            "string" => Self::string(text.repeat(times)),
            "bytes" => Self::Bytes(hex::decode(text).ok()?.repeat(times).into()),
            "list" => Self::List(
                text.split_terminator(',').map(|it| it.parse().ok()).collect::<Option<_>>()?,
            ),
            "other" => Self::Other(text.to_owned()),
            _ => return None,
        })
    }
}

impl FromStr for Value {
    type Err = BadValue;

    fn from_str(spelling: &str) -> Result<Self, BadValue> {
        Self::parse(spelling).ok_or_else(|| BadValue(spelling.chars().take(60).collect()))
    }
}

/// The length of the shortest unit that the bytes repeat, and the `*N` that says so.
fn repetition(bytes: &[u8]) -> (usize, String) {
    let length = bytes.len();
    let repeats =
        |&unit: &usize| length.is_multiple_of(unit) && bytes[unit..] == bytes[..length - unit];
    match (1..=LONGEST_UNIT).take_while(|_| length > LONGEST_UNIT).find(repeats) {
        Some(unit) => (unit, format!("*{}", length / unit)),
        None => (length, String::new()),
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let as_java = |number: String| number.replace("inf", "Infinity");
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(value) => write!(f, "boolean:{value}"),
            Self::Byte(value) => write!(f, "byte:{value}"),
            Self::Short(value) => write!(f, "short:{value}"),
            Self::Char(value) => write!(f, "char:{value}"),
            Self::Int(value) => write!(f, "int:{value}"),
            Self::Long(value) => write!(f, "long:{value}"),
            Self::Float(bits) => {
                write!(f, "float:{}", as_java(format!("{:?}", f32::from_bits(*bits))))
            }
            Self::Double(bits) => {
                write!(f, "double:{}", as_java(format!("{:?}", f64::from_bits(*bits))))
            }
            Self::String(text) => {
                let (unit, times) = repetition(text.as_bytes());
                write!(f, "string{times}:{}", &text[..unit])
            }
            Self::Bytes(bytes) => {
                let (unit, times) = repetition(bytes);
                write!(f, "bytes{times}:{}", hex::encode(&bytes[..unit]))
            }
            Self::List(items) => {
                write!(f, "list:{}", items.iter().map(i32::to_string).collect::<Vec<_>>().join(","))
            }
            Self::Other(class) => write!(f, "other:{class}"),
        }
    }
}
