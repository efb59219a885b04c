//! A strategy for calls on one message object. It strings *phrases* together: a few calls that
//! between them can show a rule kept or broken. Each phrase meets whatever the earlier ones left.

use super::contents::*;
use jms_model::vocabulary::Access::{self, *};
use jms_model::vocabulary::{Body, BodyClass, BodyKind, Content, Header, Value, ValueType};
use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use strum::VariantArray;

const FEWEST: usize = 4;
/// These calls seldom leave the client, and so cost far less than the message that they are made on.
const MOST: usize = 48;

/// The getters that properties, maps, streams and bytes bodies all have.
const COMMON_TYPES: &[ValueType] = {
    use ValueType::*;
    &[Boolean, Byte, Short, Int, Long, Float, Double, String]
};

type Phrase = BoxedStrategy<Vec<Access>>;

/// Calls on a new message of this kind, or on one that was `received`.
pub fn accesses(
    kind: BodyKind,
    received: Option<&Content>,
) -> impl Strategy<Value = Vec<Access>> + use<> {
    let body = received.and_then(|content| content.body.as_ref());
    let read_only = received.is_some();
    let (weight, on_body) = match kind {
        BodyKind::None => (1, whole_body()),
        BodyKind::Text => (4, payload(text_value().boxed(), read_only)),
        BodyKind::Object => (5, payload(object().boxed(), read_only)),
        BodyKind::Map => (16, map(body, read_only)),
        BodyKind::Bytes => (16, bytes(body)),
        BodyKind::Stream => (16, stream(body)),
    };
    let phrase = prop_oneof![
        weight => on_body,
        4 => properties(received),
        1 => headers(),
        1 => select(vec![vec![ClearProperties {}], vec![ClearBody {}]]),
    ];
    let phrase = interrupted(phrase, prop_oneof![2 => properties(received), 1 => headers()]);
    vec(phrase, FEWEST..=MOST / 3).prop_map(|phrases| {
        let mut calls = phrases.concat();
        calls.truncate(MOST);
        calls
    })
}

/// The phrase, now and then with another in its midst. Body, properties and headers must leave
/// each other alone.
fn interrupted(
    phrase: impl Strategy<Value = Vec<Access>>,
    other: impl Strategy<Value = Vec<Access>>,
) -> impl Strategy<Value = Vec<Access>> {
    let other = proptest::option::weighted(0.25, other);
    (phrase, other, any::<Index>()).prop_map(|(mut calls, other, place)| {
        let place = place.index(calls.len().max(1));
        calls.splice(place..place, other.into_iter().flatten());
        calls
    })
}

/// Calls on the properties and headers of a `JMSProducer`.
pub fn stamp_accesses() -> impl Strategy<Value = Vec<Access>> {
    let header = prop_oneof![
        correlation_id().prop_map(|id| (Header::CorrelationId, Value::string(id))),
        jms_type().prop_map(|name| (Header::Type, Value::string(name))),
    ];
    let header =
        header.prop_map(|(header, value)| vec![SetHeader { header, value }, GetHeader { header }]);
    vec(prop_oneof![8 => properties(None), 1 => header, 1 => native_correlation()], 3..=MOST / 2)
        .prop_map(|it| it.concat())
}

/// It ends with an ID that is a string, so that the message can still be sent.
fn native_correlation() -> Phrase {
    let header = Header::CorrelationIdBytes;
    Just(vec![
        SetHeader { header, value: Value::Bytes(b"c7".as_slice().into()) },
        GetHeader { header },
        SetHeader { header: Header::CorrelationId, value: Value::string("c1") },
    ])
    .boxed()
}

fn one(access: impl Strategy<Value = Access> + 'static) -> Phrase {
    access.prop_map(|access| vec![access]).boxed()
}

/// The phrase, with this chance after a call that makes way for it.
fn after(
    first: Access,
    chance: f64,
    phrase: impl Strategy<Value = Vec<Access>> + 'static,
) -> Phrase {
    (weighted(chance), phrase)
        .prop_map(move |(prefixed, calls)| {
            prefixed.then(|| first.clone()).into_iter().chain(calls).collect()
        })
        .boxed()
}

/// The usual names, and those that the received message has.
fn names<'a>(usual: &[&str], held: impl Iterator<Item = &'a String>) -> BoxedStrategy<String> {
    let names: Vec<String> = usual.iter().map(|&name| name.into()).chain(held.cloned()).collect();
    select(names).boxed()
}

fn bad_name() -> impl Strategy<Value = Option<String>> {
    select(vec![None, Some(String::new())])
}

fn own_type(value: &Value) -> ValueType {
    match value {
        Value::Boolean(_) => ValueType::Boolean,
        Value::Byte(_) => ValueType::Byte,
        Value::Short(_) => ValueType::Short,
        Value::Char(_) => ValueType::Char,
        Value::Int(_) => ValueType::Int,
        Value::Long(_) => ValueType::Long,
        Value::Float(_) => ValueType::Float,
        Value::Double(_) => ValueType::Double,
        Value::String(_) => ValueType::String,
        Value::Bytes(_) => ValueType::Bytes,
        Value::Null | Value::List(_) | Value::Other(_) => ValueType::Object,
    }
}

fn types(further: &[ValueType]) -> impl Strategy<Value = ValueType> + use<> {
    select([COMMON_TYPES, further].concat())
}

fn properties(received: Option<&Content>) -> Phrase {
    let held = received.into_iter().flat_map(|content| content.properties.keys());
    let name = names(PROPERTY_NAMES, held.filter(|name| PROPERTY_NAMES.contains(&name.as_str())));
    let read_as = || types(&[ValueType::Object]);
    let set =
        |name: &str, value, as_object| SetProperty { name: Some(name.into()), value, as_object };
    let value = prop_oneof![3 => property_value(), 1 => numeral()];
    let write = prop_oneof![
        8 => (name.clone(), value, any::<bool>(), vec(read_as(), 1..=2)).prop_map(
            move |(name, value, as_object, reads)| {
                let get = |read_as| GetProperty { name: name.clone(), read_as };
                [set(&name, value, as_object)].into_iter().chain(reads.into_iter().map(get)).collect()
            }
        ),
        2 => one((bad_name(), property_value(), any::<bool>())
            .prop_map(|(name, value, as_object)| SetProperty { name, value, as_object })),
        4 => one((name.clone(), prop_oneof![list(), array(), character()])
            .prop_map(move |(name, value)| set(&name, value, true))),
        1 => (group(), any::<bool>(), read_as()).prop_map(move |(group, as_object, read_as)| {
            let calls = |(name, value): (String, Value)| {
                [set(&name, value, as_object), GetProperty { name, read_as }]
            };
            group.into_iter().flat_map(calls).collect()
        }),
    ];
    prop_oneof![
        6 => after(ClearProperties {}, if received.is_some() { 0.6 } else { 0.1 }, write),
        3 => one((name.clone(), read_as()).prop_map(|(name, read_as)| GetProperty { name, read_as })),
        1 => one(name.prop_map(|name| PropertyExists { name })),
        1 => one(Just(PropertyNames {})),
    ]
    .boxed()
}

fn headers() -> Phrase {
    let times = select(&[Header::Timestamp, Header::Expiration, Header::DeliveryTime]);
    let text = |it: BoxedStrategy<String>| prop_oneof![3 => it.prop_map(Value::string), 1 => Just(Value::Null)];
    // A second value must replace the first.
    let setting = prop_oneof![
        3 => (Just(Header::CorrelationId), vec(text(correlation_id().boxed()), 1..=2)),
        3 => (Just(Header::Type), vec(text(jms_type().boxed()), 1..=2)),
        1 => (Just(Header::Priority), vec((0..=9).prop_map(Value::Int), 1..=2)),
        1 => (Just(Header::DeliveryMode), vec((1..=2).prop_map(Value::Int), 1..=2)),
        1 => Just((Header::Redelivered, vec![Value::Boolean(false)])),
        1 => Just((Header::MessageId, vec![Value::string("ID:own")])),
        2 => (times, vec((1..1_i64 << 42).prop_map(Value::Long), 1..=2)),
    ];
    let clearing = || select(vec![ClearBody {}, ClearProperties {}]);
    prop_oneof![
        1 => native_correlation(),
        4 => (setting, vec(clearing(), 0..=1)).prop_map(|((header, values), clearing)| {
            let sets = values.into_iter().map(|value| SetHeader { header, value });
            sets.chain(clearing).chain([GetHeader { header }]).collect()
        }),
        2 => (clearing(), select(Header::VARIANTS))
            .prop_map(|(clear, header)| vec![clear, GetHeader { header }]),
    ]
    .boxed()
}

fn whole_body() -> Phrase {
    (select(BodyClass::VARIANTS), 0..3)
        .prop_map(|(class, which)| match which {
            0 => vec![IsBodyAssignableTo { class }],
            1 => vec![IsBodyAssignableTo { class }, GetBody { class }],
            _ => vec![GetBody { class }, GetBody { class: BodyClass::Object }],
        })
        .boxed()
}

/// Reads come in pairs, as the second shows whether the first gave a copy.
fn payload(value: BoxedStrategy<Value>, read_only: bool) -> Phrase {
    let write = value.prop_map(|value| vec![SetPayload { value }, GetPayload {}]);
    prop_oneof![
        3 => after(ClearBody {}, if read_only { 0.5 } else { 0.1 }, write),
        2 => vec(Just(GetPayload {}), 1..=2),
        2 => whole_body(),
    ]
    .boxed()
}

fn map(received: Option<&Body>, read_only: bool) -> Phrase {
    let held = match received {
        Some(Body::Map(entries)) => Some(entries.keys()),
        _ => None,
    };
    let name = names(MAP_KEYS, held.into_iter().flatten());
    let read_as = || select(ValueType::VARIANTS);
    let set = |name: &str, value, as_object| SetItem { name: Some(name.into()), value, as_object };
    let get = |name: &str, read_as| GetItem { name: name.into(), read_as };
    let as_array = || select(&[ValueType::Bytes, ValueType::Object]);
    let write = prop_oneof![
        4 => (name.clone(), field(), any::<bool>(), read_as()).prop_map(
            move |(name, value, as_object, read_as)| vec![set(&name, value, as_object), get(&name, read_as)]
        ),
        2 => (name.clone(), array(), any::<bool>(), as_array(), as_array()).prop_map(
            move |(name, value, as_object, first, second)| {
                vec![set(&name, value, as_object), get(&name, first), get(&name, second)]
            }
        ),
        1 => (name.clone(), array(), 0..3_u8).prop_map(move |(name, value, offset)| {
            vec![WriteRange { name: Some(name.clone()), value, offset }, get(&name, ValueType::Bytes)]
        }),
        2 => one((bad_name(), field(), any::<bool>())
            .prop_map(|(name, value, as_object)| SetItem { name, value, as_object })),
        2 => one((name.clone(), list()).prop_map(move |(name, value)| set(&name, value, true))),
    ];
    prop_oneof![
        10 => after(ClearBody {}, if read_only { 0.6 } else { 0.1 }, write),
        5 => one((name.clone(), read_as()).prop_map(move |(name, read_as)| get(&name, read_as))),
        1 => one(name.prop_map(|name| ItemExists { name })),
        1 => one(Just(MapNames {})),
        2 => whole_body(),
    ]
    .boxed()
}

/// Replaces a bytes or stream body, and makes it readable.
fn fill(values: &[Value], as_object: bool) -> Vec<Access> {
    let writes = values.iter().map(|value| Write { value: value.clone(), as_object });
    [ClearBody {}].into_iter().chain(writes).chain([Reset {}]).collect()
}

/// Replaces a bytes or stream body by a part of an array, and reads that back.
fn range() -> Phrase {
    let phrase = |(value, offset)| {
        vec![
            ClearBody {},
            WriteRange { name: None, value, offset },
            Reset {},
            ReadBytes { buffer: 16, length: None },
        ]
    };
    (array(), 0..3_u8).prop_map(phrase).boxed()
}

/// A call that a bytes or stream body may have to refuse, for its mode or its argument.
fn stray(read_as: impl Strategy<Value = ValueType> + 'static) -> Phrase {
    let value = prop_oneof![3 => field(), 2 => Just(Value::Null)];
    let write = |(value, as_object)| Write { value, as_object };
    prop_oneof![
        3 => after(ClearBody {}, 0.4, one((value, any::<bool>()).prop_map(write))),
        2 => after(ClearBody {}, 0.4, one((list(), Just(true)).prop_map(write))),
        2 => one(read_as.prop_map(|read_as| ReadNext { read_as })),
        1 => one((1..9_u32).prop_map(|buffer| ReadBytes { buffer, length: None })),
        1 => one(Just(Reset {})),
    ]
    .boxed()
}

fn bytes(received: Option<&Body>) -> Phrase {
    let read_as = || types(&[ValueType::Char]);
    let value = || prop_oneof![6 => primitive(), 1 => character(), 2 => array(), 2 => text_value()];
    let values = || vec(value().prop_filter("not null", |value| *value != Value::Null), 1..=2);
    let chunk = || {
        let length = proptest::option::weighted(0.4, prop_oneof![4 => 1..12, 1 => Just(-1)]);
        (1..17_u32, length).prop_map(|(buffer, length)| ReadBytes { buffer, length })
    };
    let any_read = prop_oneof![
        4 => chunk(),
        3 => read_as().prop_map(|read_as| ReadNext { read_as }),
        1 => Just(BodyLength {}),
        2 => select(&[ValueType::Byte, ValueType::Short]).prop_map(|read_as| ReadUnsigned { read_as }),
    ]
    .boxed();
    let read_back = |value: &Value| match value {
        Value::Bytes(bytes) => ReadBytes { buffer: bytes.len().max(1) as u32, length: None },
        _ => ReadNext { read_as: own_type(value) },
    };
    prop_oneof![
        3 => (values(), any::<bool>(), any_read.clone()).prop_map(move |(values, as_object, beyond)| {
            [fill(&values, as_object), values.iter().map(read_back).collect(), vec![beyond]].concat()
        }),
        3 => (values(), any::<bool>(), vec(chunk(), 1..=3))
            .prop_map(|(values, as_object, reads)| [fill(&values, as_object), reads].concat()),
        1 => range(),
        1 => (values(), any_read.clone()).prop_map(|(values, read)| {
            [fill(&values, false), vec![GetBody { class: BodyClass::Bytes }, read]].concat()
        }),
        if received.is_some() { 5 } else { 2 } => after(Reset {}, 0.4, vec(any_read, 1..=3)),
        6 => stray(read_as()),
        2 => whole_body(),
    ]
    .boxed()
}

/// Reads a stream field, now and then after a try as another type or in another way.
fn read_field(value: &Value) -> Phrase {
    let next = |read_as| ReadNext { read_as };
    let any_read = prop_oneof![
        8 => types(&[ValueType::Char, ValueType::Object]).prop_map(next),
        1 => Just(ReadBytes { buffer: 4, length: None }),
    ];
    match value {
        Value::Bytes(bytes) => {
            let length = bytes.len() as u32;
            let buffers = vec![length / 2 + 1, (length / 2).max(1), length.max(1), length + 1];
            let in_chunks = (select(buffers), proptest::option::weighted(0.5, any_read)).prop_map(
                move |(buffer, interruption)| {
                    let calls = (length / buffer + 1) as usize;
                    let mut reads = vec![ReadBytes { buffer, length: None }; calls];
                    reads.splice(1..1, interruption);
                    reads
                },
            );
            prop_oneof![4 => in_chunks, 1 => Just(vec![next(ValueType::Object)])].boxed()
        }
        Value::Null => vec(any_read, 1..=2).boxed(),
        _ => (vec(any_read, 0..=1), Just(vec![next(own_type(value))]))
            .prop_map(|(first, second)| [first, second].concat())
            .boxed(),
    }
}

/// Reads each field in turn, and now and then one more than there is.
fn read_fields(values: &[Value]) -> Phrase {
    let beyond = vec(types(&[ValueType::Object]).prop_map(|read_as| ReadNext { read_as }), 0..=1);
    (values.iter().map(read_field).collect::<Vec<_>>(), beyond)
        .prop_map(|(reads, beyond)| [reads.concat(), beyond].concat())
        .boxed()
}

fn stream(received: Option<&Body>) -> Phrase {
    let value = prop_oneof![4 => field(), 2 => array(), 1 => numeral()];
    let round_trip = (vec(value, 1..=2), any::<bool>()).prop_flat_map(|(values, as_object)| {
        read_fields(&values).prop_map(move |reads| [fill(&values, as_object), reads].concat())
    });
    let (weight, fields) = match received {
        Some(Body::Stream(fields)) => (5, fields.as_slice()),
        _ => (1, &[][..]),
    };
    prop_oneof![
        7 => round_trip,
        1 => range(),
        weight => after(Reset {}, 0.5, read_fields(fields)),
        5 => stray(types(&[ValueType::Char, ValueType::Object])),
        1 => whole_body(),
    ]
    .boxed()
}

#[cfg(test)]
mod tests;
