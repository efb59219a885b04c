//! Compares what arrived with what was sent.

use super::answer::{Mismatch, UNJUDGED, Verdict};
use super::properties::{is_defined_for_clients, lists_no_header};
use crate::spec::verdict::{Allowed, HeaderValue, JmsHeader, Symptom};
use crate::vocabulary::{Body, Content, Value};
use jms_specs::Rule::*;
use jms_specs::Rules;
use std::collections::BTreeMap;

/// The rules that a delivery of this content put to the test and kept. Bodies are compared if
/// both are given.
pub fn differences(sent: &Content, received: &Content) -> Result<Rules, Mismatch> {
    let body = match (&sent.body, &received.body) {
        (Some(sent), Some(received)) => compare_arrived_body(sent, received)?,
        _ => Rules::empty(),
    };
    Ok(body
        | compare_properties(&sent.properties, &received.properties)?
        | compare_header(JmsHeader::CorrelationID, sent, received, |it| {
            it.correlation_id.clone().map(HeaderValue::Text)
        })?
        | compare_header(JmsHeader::ReplyTo, sent, received, |it| {
            it.reply_to.map(HeaderValue::Destination)
        })?
        | compare_header(JmsHeader::Type, sent, received, |it| {
            it.jms_type.clone().map(HeaderValue::Text)
        })?)
}

/// `createMessage` may give any subtype of Message, so long as it holds nothing.
fn compare_arrived_body(sent: &Body, received: &Body) -> Verdict {
    let holds_nothing = match received {
        Body::None => true,
        Body::Text(it) | Body::Object(it) => *it == Value::Null,
        Body::Bytes(it) => *it == Value::Bytes(Default::default()),
        Body::Map(entries) => entries.is_empty(),
        Body::Stream(fields) => fields.is_empty(),
    };
    match sent {
        Body::None if holds_nothing => Ok(BODY_001.into()),
        _ => compare_bodies(sent, received),
    }
}

pub(super) fn same_body(expected: &Body, found: &Body) -> bool {
    compare_bodies(expected, found).is_ok()
}

fn compare_bodies(sent: &Body, received: &Body) -> Verdict {
    let kind = sent.kind();
    let changed = |allowed| Mismatch::new(BODY_001, Symptom::BodyChanged(kind), allowed);
    let compare = |sent: &Value, received: &Value, allowed: &dyn Fn(Value) -> Allowed| match sent {
        Value::Null if received == sent => Ok(BODY_001 | BODY_012),
        _ if received == sent => Ok(BODY_001.into()),
        Value::Null => {
            Err(changed(allowed(Value::Null)).caused_by(BODY_012, Symptom::NullBecameValue))
        }
        _ => Err(changed(allowed(sent.clone()))),
    };
    let mut kept = Rules::only(BODY_001);
    match (sent, received) {
        (Body::None, Body::None) => {}
        (Body::Text(sent), Body::Text(received))
        | (Body::Bytes(sent), Body::Bytes(received))
        | (Body::Object(sent), Body::Object(received)) => {
            kept |= compare(sent, received, &Allowed::Payload)?
        }
        (Body::Stream(sent), Body::Stream(received)) => {
            for (number, (sent, received)) in (1..).zip(sent.iter().zip(received)) {
                kept |= compare(sent, received, &|it| Allowed::Field(number, it))?;
            }
            if sent.len() != received.len() {
                return Err(changed(Allowed::FieldCount(sent.len())));
            }
        }
        (Body::Map(sent), Body::Map(received)) => {
            for (name, value) in sent {
                // An entry that was set to null need not be listed (L-48).
                let arrived = received.get(name).unwrap_or(&Value::Null);
                kept |= compare(value, arrived, &|it| Allowed::Entry(name.clone(), it))?;
            }
            if let Some(name) = received.keys().find(|&name| !sent.contains_key(name)) {
                return Err(changed(Allowed::NoEntry(name.clone())));
            }
        }
        _ => {
            let symptom = Symptom::BodyKindChanged;
            return Err(Mismatch::new(BODY_001, symptom, Allowed::BodyKind(kind)));
        }
    }
    Ok(kept)
}

/// The provider may add properties of any name (L-47), and leave out a null one (L-48).
fn compare_properties(
    sent: &BTreeMap<String, Value>,
    received: &BTreeMap<String, Value>,
) -> Verdict {
    let is_reserved = |name: &str| name.starts_with("JMSX") || name.starts_with("JMS_");
    let mut kept = lists_no_header(received.keys())?;
    for (name, value) in sent {
        let rule = match is_defined_for_clients(name, value) {
            true => PROP_011,
            false if is_reserved(name) => continue,
            false => PROP_001,
        };
        let symptom = match received.get(name) {
            Some(Value::Null) | None if *value == Value::Null => continue,
            Some(arrived) if arrived == value => {
                kept |= rule | PROP_010;
                continue;
            }
            Some(_) => Symptom::PropertyChanged,
            None => Symptom::PropertyDropped,
        };
        return Err(Mismatch::new(rule, symptom, Allowed::Property(name.clone(), value.clone())));
    }
    if received.keys().any(|name| is_reserved(name) && !sent.contains_key(name)) {
        kept |= PROP_012;
    }
    Ok(kept)
}

fn compare_header(
    header: JmsHeader,
    sent: &Content,
    received: &Content,
    read: fn(&Content) -> Option<HeaderValue>,
) -> Verdict {
    let mismatch = |symptom, value| Mismatch::new(MSG_009, symptom, Allowed::Header(header, value));
    match (read(sent), read(received)) {
        (None, None) => UNJUDGED,
        // Nothing forbids a default outright.
        (None, _) => {
            Err(mismatch(Symptom::HeaderFilledIn(header), HeaderValue::Null).contested_if(true))
        }
        (sent, received) if sent == received => Ok(MSG_009.into()),
        (Some(value), _) => Err(mismatch(Symptom::HeaderChanged(header), value)),
    }
}
