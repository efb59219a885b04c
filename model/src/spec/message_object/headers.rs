//! Header fields (sections 3.4 and 3.10).

use super::answer::{Answer, UNJUDGED, Verdict};
use crate::spec::verdict::Operation;
use crate::vocabulary::ExceptionClass::MessageNotWriteableException;
use crate::vocabulary::{Content, Destination, Header, Headers, Outcome, Value};
use jms_specs::Rule::{self, *};
use jms_specs::Rules;
use strum::VariantArray;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct HeaderFields {
    /// By [`Header`]. A field is absent while nothing says what it holds.
    fields: [Option<Field>; Header::VARIANTS.len()],
    reply_to: Option<Destination>,
    received: bool,
    pub has_native_correlation: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Field {
    value: Value,
    /// The rule under which a client gave it this value.
    set_under: Option<Rule>,
    replaced: Option<Value>,
    /// The rules of the clearing methods that were called since it was last read.
    spared_by: Rules,
}

/// The Javadoc keeps the setters of the other fields for providers, against section 3.10.
fn is_for_clients(header: Header) -> bool {
    matches!(header, Header::CorrelationId | Header::CorrelationIdBytes | Header::Type)
}

fn text(value: &Option<String>) -> Value {
    value.as_ref().map_or(Value::Null, Value::string)
}

impl Field {
    fn holding(value: Value) -> Self {
        Self { value, set_under: None, replaced: None, spared_by: Rules::empty() }
    }
}

impl HeaderFields {
    pub fn received(content: &Content, headers: Option<&Headers>) -> Self {
        let mut this = Self { reply_to: content.reply_to, received: true, ..Self::default() };
        this.hold(Header::CorrelationId, Some(text(&content.correlation_id)));
        this.hold(Header::Type, Some(text(&content.jms_type)));
        this.overwrite(headers);
        this
    }

    fn hold(&mut self, header: Header, value: Option<Value>) {
        self.fields[header as usize] = value.map(Field::holding);
    }

    pub fn sent(&mut self, headers: Option<&Headers>) {
        self.overwrite(headers);
        self.fields[Header::Redelivered as usize].iter_mut().for_each(|it| it.spared_by |= MSG_015);
    }

    /// Replaces the fields that a send sets.
    fn overwrite(&mut self, headers: Option<&Headers>) {
        let mode = |it: &Headers| Value::Int(if it.non_persistent { 1 } else { 2 });
        self.hold(Header::DeliveryMode, headers.map(mode));
        self.hold(Header::Priority, headers.map(|it| Value::Int(it.priority)));
        self.hold(Header::MessageId, headers.map(|it| text(&it.id)));
        self.hold(Header::Timestamp, headers.map(|it| Value::Long(it.timestamp)));
        self.hold(Header::Expiration, headers.map(|it| Value::Long(it.expiration)));
        self.hold(Header::DeliveryTime, headers.and_then(|it| it.delivery_time).map(Value::Long));
    }

    pub fn content(&self) -> Content {
        let text = |header: Header| match &self.fields[header as usize] {
            Some(Field { value: Value::String(text), .. }) => Some(text.to_string()),
            _ => None,
        };
        Content {
            correlation_id: text(Header::CorrelationId),
            jms_type: text(Header::Type),
            reply_to: self.reply_to,
            ..Content::default()
        }
    }

    /// A method was called that, under this rule, leaves the headers alone.
    pub fn spare(&mut self, rule: Rule) {
        self.fields.iter_mut().flatten().for_each(|field| field.spared_by |= rule);
    }

    pub fn set(&mut self, header: Header, value: &Value, outcome: &Outcome) -> Verdict {
        let answer = Answer::to(Operation::SetHeader, outcome);
        if header == Header::CorrelationIdBytes {
            return self.set_native_correlation(value, answer);
        } else if header == Header::CorrelationId {
            self.hold(Header::CorrelationIdBytes, None);
            self.has_native_correlation = false;
        }
        let replaced = self.fields[header as usize].as_ref().map(|field| field.value.clone());
        // A provider may derive one time from another.
        let times = [Header::Timestamp, Header::Expiration, Header::DeliveryTime];
        if times.contains(&header) {
            times.into_iter().for_each(|time| self.hold(time, None));
        } else if !is_for_clients(header) {
            self.hold(header, None);
        }
        let unregistered_type = header == Header::Type
            && answer.thrown().is_some_and(|it| it.is_jms() && it != MessageNotWriteableException);
        if unregistered_type || !(self.received || is_for_clients(header)) {
            return UNJUDGED;
        }
        let rule = if self.received { MSG_013 } else { MSG_009 };
        let kept = answer.returns(rule).map_err(|it| it.contested_if(!is_for_clients(header)))?;
        self.fields[header as usize] =
            Some(Field { set_under: Some(rule), replaced, ..Field::holding(value.clone()) });
        Ok(kept)
    }

    /// A provider need have no such IDs, and may refuse bytes that are none of its own (MSG-010).
    fn set_native_correlation(&mut self, value: &Value, answer: Answer) -> Verdict {
        let field = Field { set_under: Some(MSG_016), ..Field::holding(value.clone()) };
        self.fields[Header::CorrelationIdBytes as usize] =
            answer.thrown().is_none().then_some(field);
        self.hold(Header::CorrelationId, None);
        self.has_native_correlation = true;
        UNJUDGED
    }

    pub fn get(&mut self, header: Header, outcome: &Outcome) -> Verdict {
        let answer = Answer::to(Operation::GetHeader, outcome);
        let Some(field) = &mut self.fields[header as usize] else {
            // Whatever the mark is, it must stay so.
            self.hold(header, answer.value().filter(|_| header == Header::Redelivered).cloned());
            return UNJUDGED;
        };
        let spared_by = std::mem::take(&mut field.spared_by);
        let never_set = answer.value().is_some_and(|read| field.replaced.as_ref() == Some(read));
        let clearing = spared_by.iter().next().filter(|_| !never_set);
        let Some(rule) = clearing.or(field.set_under) else { return UNJUDGED };
        // "Left unassigned" can be read as "not marked" (3.4.7).
        let contested = (field.set_under.is_some() && !is_for_clients(header))
            || field.value == Value::Boolean(true);
        answer.gives(rule, &field.value).map_err(|it| it.contested_if(contested).losing_state())?;
        let looks_cleared = matches!(
            field.value,
            Value::Null | Value::Int(0) | Value::Long(0) | Value::Boolean(false)
        );
        Ok(spared_by
            .iter()
            .filter(|&it| !looks_cleared || it == MSG_015)
            .chain(field.set_under)
            .collect())
    }
}
