//! What a message holds (chapter 3).

use super::*;

/// The values of `DeliveryMode`.
const NON_PERSISTENT: i32 = 1;
const PERSISTENT: i32 = 2;

#[derive(Clone, Debug, Hash)]
pub struct Message {
    /// The send that its tag names.
    pub id: MessageId,
    /// Whether a delivery shows all that it holds.
    pub described: bool,
    pub content: Content,
    pub headers: Headers,
}

impl Message {
    pub fn is_persistent(&self) -> bool {
        !self.headers.non_persistent
    }

    /// 0 before JMS 2.0.
    pub fn delivery_time(&self) -> u64 {
        self.headers.delivery_time.unwrap_or(0) as u64
    }

    pub fn body(&self) -> Body {
        self.content.body.clone().unwrap_or_else(|| named_text(self.id))
    }

    pub fn body_mut(&mut self) -> &mut Body {
        self.content.body.get_or_insert_with(|| named_text(self.id))
    }

    /// Applies the properties and headers of a `JMSProducer`.
    pub fn stamp(&mut self, stamp: &Content) {
        let content = &mut self.content;
        content.properties.extend(stamp.properties.clone());
        content.correlation_id = stamp.correlation_id.clone().or(content.correlation_id.take());
        content.jms_type = stamp.jms_type.clone().or(content.jms_type.take());
        content.reply_to = stamp.reply_to.or(content.reply_to);
    }

    pub fn header(&self, header: Header) -> Value {
        let Self { content, headers, .. } = self;
        let text = |text: &Option<String>| text.as_ref().map_or(Value::Null, Value::string);
        match header {
            Header::CorrelationId => text(&content.correlation_id),
            Header::Type => text(&content.jms_type),
            Header::MessageId => text(&headers.id),
            Header::Priority => Value::Int(headers.priority),
            Header::DeliveryMode => {
                Value::Int(if headers.non_persistent { NON_PERSISTENT } else { PERSISTENT })
            }
            Header::Timestamp => Value::Long(headers.timestamp),
            Header::Expiration => Value::Long(headers.expiration),
            Header::DeliveryTime => Value::Long(headers.delivery_time.unwrap_or(0)),
            Header::CorrelationIdBytes => content
                .correlation_id
                .as_ref()
                .map_or(Value::Null, |it| Value::Bytes(it.as_bytes().into())),
            _ => unreachable!("the message object has the other headers"),
        }
    }

    pub fn set_header(&mut self, header: Header, value: &Value) -> Result<(), Exception> {
        let Self { content, headers, .. } = self;
        let text = if let Value::String(text) = value { Some(text.to_string()) } else { None };
        match (header, value) {
            (Header::CorrelationId, _) => content.correlation_id = text,
            (Header::CorrelationIdBytes, Value::Bytes(id)) => {
                content.correlation_id = Some(String::from_utf8_lossy(id).into_owned());
            }
            (Header::Type, _) => content.jms_type = text,
            (Header::MessageId, _) => headers.id = text,
            (Header::Priority, &Value::Int(priority)) => headers.priority = priority,
            (Header::DeliveryMode, &Value::Int(mode @ (NON_PERSISTENT | PERSISTENT))) => {
                headers.non_persistent = mode == NON_PERSISTENT;
            }
            (Header::Timestamp, &Value::Long(time)) => headers.timestamp = time,
            (Header::Expiration, &Value::Long(time)) => headers.expiration = time,
            (Header::DeliveryTime, &Value::Long(time)) => headers.delivery_time = Some(time),
            _ => return throw(ExceptionClass::JMSException, "the header cannot have that value"),
        }
        Ok(())
    }
}

fn named_text(id: MessageId) -> Body {
    Body::Text(Value::string(id.to_string()))
}
