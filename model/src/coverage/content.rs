//! Bodies, properties, headers and their values.

use super::{Feature as F, Features, calls, when};
use crate::vocabulary::*;

/// Far above any ordinary value, and below where providers begin to treat a message apart.
const LARGE: usize = 10_000;

pub(super) fn of_kind(kind: BodyKind) -> Features {
    match kind {
        BodyKind::Text => Features::empty(),
        BodyKind::None => F::NoBody.into(),
        BodyKind::Bytes => F::BytesBody.into(),
        BodyKind::Map => F::MapBody.into(),
        BodyKind::Stream => F::StreamBody.into(),
        BodyKind::Object => F::ObjectBody.into(),
    }
}

pub(super) fn of_sent(content: &Content) -> Features {
    let header = |text: &Option<String>, feature: F| {
        text.as_deref().map(|it| feature | of_text(it)).unwrap_or_default()
    };
    let properties = content.properties.iter().map(|(name, value)| of_property(name, value));
    properties.collect::<Features>()
        | content.body.as_ref().map(of_body).unwrap_or_default()
        | header(&content.correlation_id, F::CorrelationId)
        | header(&content.jms_type, F::TypeHeader)
        | content.reply_to.map(|it| F::ReplyTo | calls::of_kind(it)).unwrap_or_default()
}

fn of_body(body: &Body) -> Features {
    of_kind(body.kind())
        | match body {
            Body::None => Features::empty(),
            Body::Text(Value::String(text)) if !text.is_empty() => of_text(text),
            Body::Text(_) => F::EmptyText.into(),
            Body::Bytes(Value::Bytes(bytes)) if !bytes.is_empty() => {
                when(bytes.len() >= LARGE, F::LargeBody)
            }
            Body::Bytes(_) => F::EmptyBytesBody.into(),
            Body::Map(items) if items.is_empty() => F::EmptyMapBody.into(),
            Body::Map(items) => items.iter().map(|(name, value)| of_item(name, value)).collect(),
            Body::Stream(fields) if fields.is_empty() => F::EmptyStreamBody.into(),
            Body::Stream(fields) => fields.iter().map(|it| of_element(it, F::NullField)).collect(),
            Body::Object(Value::Null) => F::NullObjectBody.into(),
            Body::Object(value) => of_value(value),
        }
}

pub(super) fn of_property_name(name: &str) -> Features {
    when(name.is_empty(), F::EmptyPropertyName)
        | when(name.starts_with("JMSXGroup"), F::GroupProperty)
}

pub(super) fn of_property(name: &str, value: &Value) -> Features {
    F::Property
        | of_property_name(name)
        | of_value(value)
        | when(*value == Value::Null, F::NullProperty)
        | when(!is_property(value), F::IllegalPropertyType)
}

pub(super) fn is_property(value: &Value) -> bool {
    !matches!(value, Value::Char(_) | Value::Bytes(_) | Value::List(_) | Value::Other(_))
}

pub(super) fn of_item(name: &str, value: &Value) -> Features {
    when(name.is_empty(), F::EmptyItemName) | of_text(name) | of_element(value, F::NullItem)
}

/// Of what is put in a map, stream or bytes body.
pub(super) fn of_element(value: &Value, if_null: F) -> Features {
    of_value(value)
        | when(*value == Value::Null, if_null)
        | when(matches!(value, Value::List(_)), F::IllegalBodyType)
}

fn of_number(number: f64) -> Features {
    when(!number.is_finite(), F::NonFiniteNumber)
        | when(number == 0.0 && number.is_sign_negative(), F::NegativeZero)
}

pub(super) fn of_value(value: &Value) -> Features {
    match value {
        Value::Null | Value::Other(_) => Features::empty(),
        Value::Boolean(_) => F::BooleanValue.into(),
        Value::Byte(_) => F::ByteValue.into(),
        Value::Short(_) => F::ShortValue.into(),
        Value::Char(_) => F::CharValue.into(),
        Value::Int(_) => F::IntValue.into(),
        Value::Long(_) => F::LongValue.into(),
        Value::Float(bits) => F::FloatValue | of_number(f32::from_bits(*bits).into()),
        Value::Double(bits) => F::DoubleValue | of_number(f64::from_bits(*bits)),
        Value::String(text) => F::StringValue | of_text(text),
        Value::Bytes(bytes) => F::BytesValue | when(bytes.len() >= LARGE, F::LargeBody),
        Value::List(_) => F::ListValue.into(),
    }
}

pub(super) fn of_text(text: &str) -> Features {
    // A long text is a repetition, so its beginning has every kind of character that it has.
    let characters = text.chars().take(1024).filter_map(|it| match it {
        '\0' => Some(F::NulCharacter),
        '\u{1}'..='\u{7f}' => None,
        '\u{80}'..='\u{ffff}' => Some(F::NonAsciiText),
        _ => Some(F::SupplementaryCharacter),
    });
    characters.collect::<Features>() | when(text.len() >= LARGE, F::LargeBody)
}

pub(super) fn of_header(header: Header) -> Features {
    Features::only(match header {
        Header::CorrelationIdBytes => return F::CorrelationId | F::CorrelationIdBytes,
        Header::Redelivered => F::RedeliveredHeader,
        Header::CorrelationId => F::CorrelationId,
        Header::Type => F::TypeHeader,
        Header::Priority => F::PriorityHeader,
        Header::DeliveryMode => F::DeliveryModeHeader,
        Header::Timestamp => F::TimestampHeader,
        Header::Expiration => F::ExpirationHeader,
        Header::DeliveryTime => F::DeliveryTimeHeader,
        Header::MessageId => F::MessageIdHeader,
    })
}

/// Whether the body is of a kind that `getBody` gives as this class.
pub(super) fn is_assignable(content: &Content, class: BodyClass) -> bool {
    use BodyClass::*;
    match (&content.body, class) {
        (Some(Body::Stream(_)), _) => false,
        (Some(Body::None | Body::Object(Value::Null)), _) | (_, Object) => true,
        (Some(Body::Map(_)), _) => class == Map,
        (_, Serializable) => true,
        (None | Some(Body::Text(_) | Body::Object(Value::String(_))), _) => class == String,
        (Some(Body::Bytes(_) | Body::Object(Value::Bytes(_))), _) => class == Bytes,
        (Some(Body::Object(value)), _) => class == Integer && matches!(value, Value::Int(_)),
    }
}

pub(super) fn can_be_received_as(content: &Content, class: BodyClass) -> bool {
    let is_absent = matches!(
        content.body,
        Some(Body::None | Body::Text(Value::Null) | Body::Object(Value::Null))
    );
    !is_absent && is_assignable(content, class)
}
