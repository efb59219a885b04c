//! Compares what arrived with what was sent.

use super::answer::{Mismatch, UNJUDGED, Verdict};
use super::properties::{is_defined_for_clients, lists_no_header};
use crate::vocabulary::{Body, Content, Value};
use jms_specs::Rule::*;
use jms_specs::Rules;
use std::collections::BTreeMap;
use std::fmt::Display;

/// The rules that a delivery of this content put to the test and kept. Bodies are compared if
/// both are given.
pub fn differences(sent: &Content, received: &Content) -> Result<Rules, Mismatch> {
    let body = match (&sent.body, &received.body) {
        (Some(sent), Some(received)) => compare_arrived_body(sent, received)?,
        _ => Rules::empty(),
    };
    Ok(body
        | compare_properties(&sent.properties, &received.properties)?
        | compare_header("JMSCorrelationID", &sent.correlation_id, &received.correlation_id)?
        | compare_header("JMSReplyTo", &sent.reply_to, &received.reply_to)?
        | compare_header("JMSType", &sent.jms_type, &received.jms_type)?)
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
    let changed = || format!("a {kind} body arrived changed");
    let compare = |place: &str, sent: &Value, received: &Value| match sent {
        Value::Null if received == sent => Ok(BODY_001 | BODY_012),
        _ if received == sent => Ok(BODY_001.into()),
        Value::Null => Err(Mismatch::new(BODY_001, changed(), format!("{place}null"))
            .caused_by(BODY_012, "a null in a body arrived as a value")),
        _ => Err(Mismatch::new(BODY_001, changed(), place.to_owned() + &sent.shown())),
    };
    let mut kept = Rules::only(BODY_001);
    match (sent, received) {
        (Body::None, Body::None) => {}
        (Body::Text(sent), Body::Text(received))
        | (Body::Bytes(sent), Body::Bytes(received))
        | (Body::Object(sent), Body::Object(received)) => kept |= compare("", sent, received)?,
        (Body::Stream(sent), Body::Stream(received)) => {
            for (number, (sent, received)) in (1..).zip(sent.iter().zip(received)) {
                kept |= compare(&format!("field {number} as "), sent, received)?;
            }
            if sent.len() != received.len() {
                return Err(Mismatch::new(BODY_001, changed(), format!("{} fields", sent.len())));
            }
        }
        (Body::Map(sent), Body::Map(received)) => {
            for (name, value) in sent {
                // An entry that was set to null need not be listed (L-48).
                let arrived = received.get(name).unwrap_or(&Value::Null);
                kept |= compare(&format!("the entry {name:?} as "), value, arrived)?;
            }
            if let Some(name) = received.keys().find(|&name| !sent.contains_key(name)) {
                return Err(Mismatch::new(BODY_001, changed(), format!("no entry {name:?}")));
            }
        }
        _ => {
            let shape = "a message arrived with another kind of body";
            return Err(Mismatch::new(BODY_001, shape, format!("the body kind {kind}")));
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
        let shape = match received.get(name) {
            Some(Value::Null) | None if *value == Value::Null => continue,
            Some(arrived) if arrived == value => {
                kept |= rule | PROP_010;
                continue;
            }
            Some(_) => "a property arrived changed",
            None => "a property did not arrive",
        };
        return Err(Mismatch::new(
            rule,
            shape,
            format!("the property {name} as {}", value.shown()),
        ));
    }
    if received.keys().any(|name| is_reserved(name) && !sent.contains_key(name)) {
        kept |= PROP_012;
    }
    Ok(kept)
}

fn compare_header<T: Display + PartialEq>(
    name: &str,
    sent: &Option<T>,
    received: &Option<T>,
) -> Verdict {
    match sent {
        None if received.is_none() => UNJUDGED,
        // Nothing forbids a default outright.
        None => {
            Err(Mismatch::new(MSG_009, format!("{name} was filled in"), "null").contested_if(true))
        }
        Some(_) if received == sent => Ok(MSG_009.into()),
        Some(value) => Err(Mismatch::new(MSG_009, format!("{name} arrived changed"), value)),
    }
}
