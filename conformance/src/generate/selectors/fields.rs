//! The properties and headers that selectors name, and the values that messages give them.

use super::Author;
use jms_model::vocabulary::{Content, Value};

const PLAIN_NAMES: [&str; 16] =
    ["a", "b", "c", "g", "h", "i", "j", "k", "m", "p", "q", "r", "s", "u", "v", "w"];

/// Names that a careless lexer would take for a keyword, a number, a header or several tokens.
#[rustfmt::skip]
const UNUSUAL_NAMES: [&str; 21] = [
    "notable", "order", "android", "inner", "ISO", "likely", "NULLs", "trueish", "false_", "escaped",
    "between2", "e1", "L", "_u", "$v", "x_1$", "jmsType", "größe", "名前", "€uro",
    "a_name_that_goes_on_for_longer_than_the_sixty_four_characters_which_some_would_allow",
];

/// Mostly letters; then what is special in a selector, in a regular expression or in an encoding.
const CHARACTERS: [char; 32] = [
    'a', 'a', 'a', 'a', 'b', 'b', 'b', 'c', 'c', 'A', 'B', '1', '2', ' ', '\'', '\'', '_', '%',
    '.', '*', '\\', '[', '(', '^', '?', '+', '|', '"', 'é', 'ß', '語', '😀',
];

/// What a field may hold, if it is there at all.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Whole,
    String,
    Boolean,
    /// A value of any of the eight types.
    Any,
}

pub struct Field {
    name: String,
    kind: Kind,
    pivot: Value,
    /// Values that some condition only just accepts or rejects.
    close_calls: Vec<Value>,
}

fn set(content: &mut Content, name: &str, value: Value) {
    match (name, value) {
        (_, Value::Null) => {}
        ("JMSType", Value::String(text)) => content.jms_type = Some(text.to_string()),
        ("JMSCorrelationID", Value::String(text)) => {
            content.correlation_id = Some(text.to_string())
        }
        (_, value) => drop(content.properties.insert(name.to_owned(), value)),
    }
}

fn flip_case(text: &str) -> String {
    let flip = |it: char| if it.is_ascii_alphabetic() { (it as u8 ^ b' ') as char } else { it };
    text.chars().map(flip).collect()
}

/// The nearest whole number, or what a careless conversion would make of another value.
fn magnitude(value: &Value) -> i64 {
    match *value {
        Value::Boolean(value) => value.into(),
        Value::Byte(value) => value.into(),
        Value::Short(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Long(value) => value,
        Value::Float(bits) => f32::from_bits(bits) as i64,
        Value::Double(bits) => f64::from_bits(bits) as i64,
        Value::String(ref text) => text.parse().unwrap_or((**text == *"true").into()),
        _ => 0,
    }
}

impl Author {
    /// The name and pivot of a new field, or now and then of one that is named already.
    pub(super) fn field(&mut self, kind: Kind) -> (String, Value) {
        let reused = self.one_in(3).then(|| self.fields.iter().rposition(|it| it.kind == kind));
        let index = reused.flatten().unwrap_or_else(|| {
            let (name, pivot) = (self.fresh_name(kind), self.value(kind));
            self.fields.push(Field { name, kind, pivot, close_calls: vec![] });
            self.fields.len() - 1
        });
        (self.fields[index].name.clone(), self.fields[index].pivot.clone())
    }

    pub(super) fn add_close_call(&mut self, name: &str, value: Value) {
        if let Some(field) = self.fields.iter_mut().find(|it| it.name == name) {
            field.close_calls.push(value);
        }
    }

    fn fresh_name(&mut self, kind: Kind) -> String {
        let name = match self.rng.u8(..8) {
            0 | 1 if kind == Kind::String => self.pick(&["JMSType", "JMSCorrelationID"]),
            2 => self.pick(&UNUSUAL_NAMES),
            _ => self.pick(&PLAIN_NAMES),
        };
        let is_taken = self.fields.iter().any(|it| it.name == name);
        if is_taken { format!("p{}", self.fields.len()) } else { name.to_owned() }
    }

    fn value(&mut self, kind: Kind) -> Value {
        match kind {
            Kind::Number if self.one_in(6) => self.extreme(),
            Kind::Number => {
                let size = self.rng.i64(2..40) * self.pick(&[1, 1, 1, -1]);
                self.number(size, true)
            }
            Kind::Whole => {
                let size = self.rng.i32(2..40) * self.pick(&[1, 1, 1, -1]);
                self.pick(&[Value::Int(size), Value::Long(size.into()), Value::Short(size as i16)])
            }
            Kind::String => Value::string(self.text()),
            Kind::Boolean => Value::Boolean(self.rng.bool()),
            Kind::Any => {
                let size = self.pick(&[0, 1, 1, 2, 7]);
                self.disguise(size)
            }
        }
    }

    /// In any numeric type that can hold it.
    fn number(&mut self, size: i64, with_fraction: bool) -> Value {
        let fraction = if with_fraction { self.pick(&[0.0, 0.5, 0.25, 0.1]) } else { 0.0 };
        let value = match self.rng.u8(..9) {
            0 => size.try_into().map(Value::Byte),
            1 => size.try_into().map(Value::Short),
            2..=4 => size.try_into().map(Value::Int),
            5 => Ok(Value::float((size as f64 + fraction) as f32)),
            6 => Ok(Value::double(size as f64 + fraction)),
            _ => Ok(Value::Long(size)),
        };
        value.unwrap_or(Value::Long(size))
    }

    /// The end of a type's range, or a number that the next type in Java's promotion rounds.
    fn extreme(&mut self) -> Value {
        use Value::*;
        self.pick(&[
            Byte(i8::MIN),
            Byte(i8::MAX),
            Short(i16::MIN),
            Short(i16::MAX),
            Int(0),
            Int(i32::MIN),
            Int(i32::MAX),
            Int((1 << 24) + 1),
            Long(i64::MIN),
            Long(i64::MAX),
            Long((1 << 32) + 7),
            Long((1 << 53) + 1),
            Value::float(f32::MAX),
            Value::float(16_777_216.0),
            Value::double(f64::MAX),
            Value::double(-1e-300),
            Value::double(-0.0),
        ])
    }

    /// The same value to a provider that converts between types.
    pub(super) fn disguise(&mut self, size: i64) -> Value {
        match self.rng.u8(..8) {
            0 | 1 => Value::Boolean(size != 0),
            2 | 3 => Value::string(size.to_string()),
            4 => Value::string((size != 0).to_string()),
            _ => self.number(size, false),
        }
    }

    pub(super) fn text(&mut self) -> String {
        let length = self.pick(&[0, 1, 2, 2, 3, 3, 3, 4, 4, 6]);
        (0..length).map(|_| self.character()).collect()
    }

    pub(super) fn character(&mut self) -> char {
        let choices = self.pick(&[12, CHARACTERS.len()]);
        self.pick(&CHARACTERS[..choices])
    }

    /// Unlike the text, but only just.
    pub(super) fn near_text(&mut self, text: &str) -> String {
        let mut characters: Vec<_> = text.chars().collect();
        let at = self.rng.usize(..=characters.len());
        match self.rng.u8(..6) {
            0 => return flip_case(text),
            1 => characters.push(' '),
            2 if at < characters.len() => drop(characters.remove(at)),
            3 | 4 if at < characters.len() => characters[at] = self.character(),
            _ => characters.insert(at, self.character()),
        }
        characters.into_iter().collect()
    }

    fn neighbour(&mut self, pivot: &Value) -> Value {
        let up = self.rng.bool();
        let step: i8 = if up { 1 } else { -1 };
        match *pivot {
            Value::Boolean(value) => Value::Boolean(!value),
            Value::String(ref text) => Value::string(self.near_text(text)),
            _ if self.one_in(3) => {
                let size = magnitude(pivot).saturating_add(self.pick(&[0, 0, step.into()]));
                self.number(size, false)
            }
            Value::Byte(value) => Value::Byte(value.wrapping_add(step)),
            Value::Short(value) => Value::Short(value.wrapping_add(step.into())),
            Value::Int(value) => Value::Int(value.wrapping_add(step.into())),
            Value::Long(value) => Value::Long(value.wrapping_add(step.into())),
            Value::Float(bits) => {
                let value = f32::from_bits(bits);
                Value::float(if up { value.next_up() } else { value.next_down() })
            }
            Value::Double(bits) => {
                let value = f64::from_bits(bits);
                Value::double(if up { value.next_up() } else { value.next_down() })
            }
            _ => Value::Null,
        }
    }

    pub(super) fn pivots(&self) -> Content {
        let mut content = Content::default();
        for field in &self.fields {
            set(&mut content, &field.name, field.pivot.clone());
        }
        content
    }

    /// A message in which each field is on its pivot, near it, elsewhere or absent.
    pub(super) fn stray(&mut self) -> Content {
        let mut content = Content::default();
        let fields = std::mem::take(&mut self.fields);
        for Field { name, kind, pivot, close_calls } in &fields {
            let value = match self.rng.u8(..16) {
                0 if name.len() == 1 && self.one_in(2) => {
                    set(&mut content, &flip_case(name), pivot.clone());
                    continue;
                }
                0 | 1 => Value::Null,
                2..=7 if *kind == Kind::Any => self.disguise(magnitude(pivot)),
                2..=6 if !close_calls.is_empty() => self.pick(close_calls),
                2..=9 => self.neighbour(pivot),
                10 | 11 => self.value(*kind),
                _ => pivot.clone(),
            };
            set(&mut content, name, value);
        }
        self.fields = fields;
        content
    }
}
