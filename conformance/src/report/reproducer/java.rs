//! Java's spelling of text and values. The source is all ASCII, so that no encoding can change it.

use crate::report::listed;
use jms_model::vocabulary::{Body, BodyKind, Value, ValueType};
use std::collections::BTreeSet;

/// A class file holds constants of up to 65,535 bytes, and a character takes up to six.
const LONGEST_CONSTANT: usize = 10_000;

const COMMENT_WIDTH: usize = 88;

const LONGEST_NAME: usize = 50;
/// A name that is cut short does not end in one of these.
const CONNECTIVES: &str = "after and by for from if in is its of on or that to was when with";

pub fn string(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", byte as char),
        Ok(b'\n') => "\\n".to_owned(),
        Ok(byte @ b' '..=b'~') => (byte as char).to_string(),
        // The compiler would read the Unicode escape of a line break as a line break.
        Ok(byte @ ..0x80) => format!("\\{byte:03o}"),
        _ => format!("\\u{unit:04x}"),
    };
    let quoted =
        |units: &[u16]| format!("\"{}\"", String::from_iter(units.iter().map(|&it| escape(it))));
    let units: Vec<u16> = text.encode_utf16().collect();
    match units.len() {
        ..=LONGEST_CONSTANT => quoted(&units),
        _ => format!("String.join(\"\", {})", listed(units.chunks(LONGEST_CONSTANT).map(quoted))),
    }
}

pub fn nullable(text: Option<&str>) -> String {
    text.map_or("null".to_owned(), string)
}

pub fn strings(items: impl IntoIterator<Item = impl ToString>) -> String {
    listed(items.into_iter().map(|it| string(&it.to_string())))
}

/// Line comments that no text can leave. The compiler reads `\u` even there.
pub fn comment(text: &str) -> Vec<String> {
    let inert = |it: char| match it {
        ' '..='~' => it.to_string(),
        _ => format!("<U+{:04X}>", it as u32),
    };
    let text = text.chars().map(inert).collect::<String>().replace("\\u", "\\ u");
    let mut lines = vec!["//".to_owned()];
    for word in text.split(' ') {
        match lines.last_mut().filter(|it| it.len() == 2 || it.len() + word.len() < COMMENT_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("// {word}")),
        }
    }
    lines.into_iter().map(|line| line.trim_end().to_owned()).collect()
}

/// The words of the code, outside its literals and comments.
pub fn identifiers(code: &str) -> BTreeSet<String> {
    let mut bare = String::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with(['/', '*'])) {
        let (mut quoted, mut escaped) = (false, false);
        for (at, it) in line.char_indices() {
            if !quoted && line[at..].starts_with("//") {
                break;
            }
            quoted ^= it == '"' && !escaped;
            escaped = it == '\\' && !escaped;
            bare.push(if !quoted && (it.is_alphanumeric() || it == '_') { it } else { ' ' });
        }
        bare.push(' ');
    }
    bare.split_whitespace().map(str::to_owned).collect()
}

/// The text's first words in camel case, without anything that a name could not hold.
pub fn camel_case(text: &str) -> String {
    let is_article = |word: &str| ["a", "an", "the"].contains(&&*word.to_lowercase());
    let words = text.split(|it: char| !it.is_ascii_alphanumeric());
    let mut length = 0;
    let mut words =
        Vec::from_iter(words.filter(|it| !it.is_empty() && !is_article(it)).take_while(|word| {
            length += word.len();
            length <= LONGEST_NAME
        }));
    while words.last().is_some_and(|last| CONNECTIVES.split(' ').any(|it| it == *last)) {
        words.pop();
    }
    words.iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

pub fn long(number: impl TryInto<i64>) -> String {
    let number = number.try_into().unwrap_or(i64::MAX);
    if i32::try_from(number).is_ok() { number.to_string() } else { format!("{number}L") }
}

/// An expression whose static type is the value's own.
pub fn value(value: &Value) -> String {
    let decimal = |class: &str, text: String, suffix: &str| match text.as_str() {
        "NaN" => format!("{class}.NaN"),
        "inf" => format!("{class}.POSITIVE_INFINITY"),
        "-inf" => format!("{class}.NEGATIVE_INFINITY"),
        _ => text + suffix,
    };
    // A trace spells a long value as a repetition, if it is one.
    let text = || {
        let spelling = value.to_string();
        let (kind, unit) = spelling.split_once(':').unwrap_or_default();
        let repeat = kind.split_once('*').map(|(_, times)| format!(".repeat({times})"));
        string(unit) + &repeat.unwrap_or_default()
    };
    match value {
        Value::Null => "null".to_owned(),
        Value::Boolean(it) => it.to_string(),
        Value::Byte(it) => format!("(byte) {it}"),
        Value::Short(it) => format!("(short) {it}"),
        Value::Char(it) => format!("(char) {it}"),
        Value::Int(it) => it.to_string(),
        Value::Long(it) => format!("{it}L"),
        Value::Float(bits) => decimal("Float", format!("{:?}", f32::from_bits(*bits)), "f"),
        Value::Double(bits) => decimal("Double", format!("{:?}", f64::from_bits(*bits)), ""),
        Value::String(_) => text(),
        Value::Bytes(_) => format!("fromHex({})", text()),
        Value::List(items) => format!("integers({})", listed(items)),
        Value::Other(_) => "new Object()".to_owned(),
    }
}

/// The word in the name of the value's typed setter.
pub fn setter(value: &Value) -> &'static str {
    match value {
        Value::Boolean(_) => "Boolean",
        Value::Byte(_) => "Byte",
        Value::Short(_) => "Short",
        Value::Char(_) => "Char",
        Value::Int(_) => "Int",
        Value::Long(_) => "Long",
        Value::Float(_) => "Float",
        Value::Double(_) => "Double",
        Value::Null | Value::String(_) => "String",
        Value::Bytes(_) => "Bytes",
        Value::List(_) | Value::Other(_) => "Object",
    }
}

pub fn getter(read_as: ValueType) -> String {
    format!("{read_as:?}")
}

pub fn interface(kind: BodyKind) -> &'static str {
    match kind {
        BodyKind::None => "Message",
        BodyKind::Text => "TextMessage",
        BodyKind::Bytes => "BytesMessage",
        BodyKind::Map => "MapMessage",
        BodyKind::Stream => "StreamMessage",
        BodyKind::Object => "ObjectMessage",
    }
}

/// What the body holds, as one object.
pub fn payload(body: &Body) -> String {
    match body {
        Body::None => "null".to_owned(),
        Body::Text(it) | Body::Bytes(it) | Body::Object(it) => value(it),
        Body::Map(entries) => {
            let entry = |(name, it): (&String, _)| format!("{}, {}", string(name), value(it));
            format!("mapOf({})", listed(entries.iter().map(entry)))
        }
        Body::Stream(fields) if fields[..] == [Value::Null] => "listOf((Object) null)".to_owned(),
        Body::Stream(fields) => format!("listOf({})", listed(fields.iter().map(value))),
    }
}

/// What the reproducer's `bodyOf` gives for such a body.
pub fn kind_and_payload(body: &Body) -> String {
    format!("listOf(\"{}\", {})", body.kind(), payload(body))
}
