//! Strategies for what a message holds. They yield only what every provider must accept.

use jms_model::vocabulary::{Body, BodyKind, Content, Value};
use proptest::collection::{btree_map, vec};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;

/// Few, so that calls meet. Two differ only in case.
pub(super) const PROPERTY_NAMES: &[&str] = &["a", "A", "b_1"];
pub(super) const MAP_KEYS: &[&str] = &["k", "K", "a key.é"];

const MEGABYTE: usize = 1 << 20;

/// Texts on either side of what `valueOf` accepts.
const NUMERALS: &[&str] = &[
    "7",
    "-1",
    "+5",
    "010",
    "127",
    "128",
    "-32769",
    "2147483648",
    "-9223372036854775808",
    "9223372036854775808",
    "1.5",
    "-0.0",
    "1e3",
    "2.5f",
    " 3 ",
    "0x10",
    "NaN",
    "-Infinity",
    "true",
    "TRUE",
    "false",
    "null",
];

pub fn content() -> impl Strategy<Value = Content> {
    let name = select(PROPERTY_NAMES).prop_map(String::from);
    let properties = btree_map(name, property_value(), 0..=PROPERTY_NAMES.len());
    let body = prop_oneof![149 => small_body(), 1 => large_body()];
    let headers = (weighted(0.3, correlation_id()), weighted(0.3, jms_type()));
    (body, properties, weighted(0.08, group()), headers).prop_map(
        |(body, mut properties, group, (correlation_id, jms_type))| {
            properties.extend(group.into_iter().flatten());
            Content { body: Some(body), properties, correlation_id, jms_type, reply_to: None }
        },
    )
}

pub(super) fn group() -> impl Strategy<Value = [(String, Value); 2]> {
    (select(&["g1", "g2"]), 1..4).prop_map(|(group, number)| {
        [("JMSXGroupID".into(), Value::string(group)), ("JMSXGroupSeq".into(), Value::Int(number))]
    })
}

pub(super) fn correlation_id() -> impl Strategy<Value = String> {
    prop_oneof![
        select(&["c1", "7", "123e4567-e89b-12d3-a456-426614174000"]).prop_map(String::from),
        // The prefix keeps it from being empty or starting with "ID:" (L-52).
        text().prop_map(|text| format!("c{text}")),
    ]
}

pub(super) fn jms_type() -> impl Strategy<Value = String> {
    select(&["order", "Order.v2"]).prop_map(String::from)
}

fn small_body() -> impl Strategy<Value = Body> {
    select(BodyKind::VARIANTS).prop_flat_map(|kind| match kind {
        BodyKind::None => Just(Body::None).boxed(),
        BodyKind::Text => text_value().prop_map(Body::Text).boxed(),
        BodyKind::Bytes => array().prop_map(Body::Bytes).boxed(),
        BodyKind::Map => {
            let key = select(MAP_KEYS).prop_map(String::from);
            btree_map(key, field(), 0..=MAP_KEYS.len()).prop_map(Body::Map).boxed()
        }
        BodyKind::Stream => vec(field(), 0..=5).prop_map(Body::Stream).boxed(),
        BodyKind::Object => object().prop_map(Body::Object).boxed(),
    })
}

/// It repeats a short unit, so that a trace spells it in a few characters.
fn large_body() -> impl Strategy<Value = Body> {
    let size = || MEGABYTE..=4 * MEGABYTE - 32;
    prop_oneof![
        (vec(letter(), 1..=7).prop_map(String::from_iter), size()).prop_map(|(unit, size)| {
            Body::Text(Value::string(unit.repeat(size.div_ceil(unit.len()))))
        }),
        (vec(any::<u8>(), 1..=7), size()).prop_map(|(unit, size)| {
            Body::Bytes(Value::Bytes(unit.repeat(size.div_ceil(unit.len())).into()))
        }),
    ]
}

fn letter() -> impl Strategy<Value = char> {
    let awkward = &['\0', '\n', ' ', '\'', '\u{80}', 'é', '\u{800}', '\u{feff}', '\u{ffff}', '😀'];
    prop_oneof![3 => proptest::char::range('a', 'z'), 2 => select(awkward), 1 => any::<char>()]
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        12 => vec(letter(), 0..6).prop_map(String::from_iter),
        // Encodings change form where a length outgrows a byte.
        1 => (letter(), 120..300_usize).prop_map(|(letter, times)| letter.to_string().repeat(times)),
    ]
}

pub(super) fn numeral() -> impl Strategy<Value = Value> {
    select(NUMERALS).prop_map(Value::string)
}

pub(super) fn text_value() -> impl Strategy<Value = Value> {
    prop_oneof![5 => text().prop_map(Value::string), 1 => Just(Value::Null)]
}

pub(super) fn array() -> impl Strategy<Value = Value> {
    prop_oneof![
        1 => Just(Vec::new()),
        6 => vec(any::<u8>(), 1..=12),
        1 => (any::<u8>(), 250..300_usize).prop_map(|(byte, times)| vec![byte; times]),
    ]
    .prop_map(|bytes| Value::Bytes(bytes.into()))
}

pub(super) fn list() -> impl Strategy<Value = Value> {
    vec(-9..10, 1..4).prop_map(Value::List)
}

pub(super) fn character() -> impl Strategy<Value = Value> {
    letter().prop_map(|letter| Value::Char(u16::try_from(letter).unwrap_or(u16::MAX)))
}

/// A boolean or a number.
pub(super) fn primitive() -> impl Strategy<Value = Value> {
    macro_rules! integer {
        ($type:ty) => {
            prop_oneof![select(&[0, 1, -1, 7, <$type>::MIN, <$type>::MAX]), any::<$type>()]
        };
    }
    macro_rules! real {
        ($type:ident) => {{
            const EDGES: &[$type] = &[
                0.0,
                -0.0,
                0.1,
                1e7,
                $type::NAN,
                $type::NEG_INFINITY,
                $type::MAX,
                $type::from_bits(1),
            ];
            prop_oneof![select(EDGES), any::<$type>()]
        }};
    }
    prop_oneof![
        any::<bool>().prop_map(Value::Boolean),
        integer!(i8).prop_map(Value::Byte),
        integer!(i16).prop_map(Value::Short),
        integer!(i32).prop_map(Value::Int),
        integer!(i64).prop_map(Value::Long),
        real!(f32).prop_map(Value::float),
        real!(f64).prop_map(Value::double),
    ]
    .boxed()
}

pub(super) fn property_value() -> impl Strategy<Value = Value> {
    prop_oneof![7 => primitive(), 2 => text_value(), 1 => numeral()].boxed()
}

/// What a map entry or a stream field holds.
pub(super) fn field() -> impl Strategy<Value = Value> {
    prop_oneof![9 => property_value(), 1 => character(), 2 => array(), 1 => Just(Value::Null)]
        .boxed()
}

pub(super) fn object() -> impl Strategy<Value = Value> {
    prop_oneof![4 => field(), 1 => any::<i32>().prop_map(Value::Int), 3 => list()]
}
