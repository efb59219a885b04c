//! The methods of a message object.

use super::observer::{Draft, Observer};
use super::{Feature as F, Features, content, when};
use crate::conversion::convert;
use crate::vocabulary::*;

impl Observer {
    pub(super) fn of_access(&self, id: DraftId, access: &Access) -> Features {
        let draft = self.drafts.get(&id);
        let kind = draft.map_or(BodyKind::Text, |it| it.kind);
        let usual = access.usual_form();
        let situation = draft.map(|it| it.of_situation(usual.as_ref().unwrap_or(access)));
        of_method(access, kind) | situation.unwrap_or_default()
    }

    /// The features of what is sent, with those of the message object that holds it.
    pub(super) fn of_sent_draft(&self, id: Option<DraftId>, of_content: Features) -> Features {
        let Some(draft) = id.and_then(|it| self.drafts.get(&it)) else { return of_content };
        // A body that is cleared is empty as a matter of course, and so is a text that was never set.
        let empty = F::EmptyBytesBody | F::EmptyMapBody | F::EmptyStreamBody | F::NullObjectBody;
        let has_text = matches!(draft.content.body, Some(Body::Text(Value::String(_))));
        let implied = when(!has_text, F::EmptyText) | when(draft.received && draft.cleared, empty);
        let cleared =
            if draft.kind == BodyKind::Map { F::ClearedMapSent } else { F::ClearedBodySent };
        (of_content - implied)
            | when(draft.received, F::ReceivedMessage | F::Forwarded)
            | when(draft.received && draft.cleared, cleared)
            | when(draft.sent, F::MessageReused)
    }

    /// Goes by what must happen, whatever the provider said.
    pub(super) fn access(&mut self, id: DraftId, access: &Access) {
        self.drafts
            .entry(id)
            .and_modify(|it| it.apply(access.usual_form().as_ref().unwrap_or(access)));
    }
}

fn of_method(access: &Access, kind: BodyKind) -> Features {
    let named = |name: &Option<String>| name.clone().unwrap_or_default();
    match access {
        Access::SetProperty { name, value, as_object } => {
            F::SetProperty
                | content::of_property(&named(name), value)
                | when(*as_object, F::ObjectSetter)
        }
        Access::GetProperty { name, .. } => F::GetProperty | content::of_property_name(name),
        Access::PropertyExists { name } => F::PropertyExists | content::of_property_name(name),
        Access::PropertyNames {} => F::PropertyNames.into(),
        Access::ClearProperties {} => F::ClearProperties.into(),
        Access::SetHeader { header, value } => {
            F::SetHeader | content::of_header(*header) | of_payload(value, F::NullHeader)
        }
        Access::GetHeader { header } => F::GetHeader | content::of_header(*header),
        Access::ClearBody {} => F::ClearBody.into(),
        Access::SetPayload { value } => {
            F::SetPayload
                | of_payload(value, F::NullPayload)
                | when(kind == BodyKind::Object, content::of_value(value))
        }
        Access::GetPayload {} => F::GetPayload.into(),
        Access::SetItem { name, value, as_object } => {
            F::SetItem | content::of_item(&named(name), value) | when(*as_object, F::ObjectSetter)
        }
        Access::GetItem { .. } => F::GetItem.into(),
        Access::ItemExists { .. } => F::ItemExists.into(),
        Access::MapNames {} => F::MapNames.into(),
        Access::Write { value, as_object } => {
            let null = if kind == BodyKind::Bytes { F::NullInBytesBody } else { F::NullField };
            F::WriteField | content::of_element(value, null) | when(*as_object, F::ObjectSetter)
        }
        Access::WriteRange { .. } => {
            F::ByteRange | access.usual_form().map(|it| of_method(&it, kind)).unwrap_or_default()
        }
        Access::ReadUnsigned { .. } => F::ReadField | F::UnsignedRead,
        Access::ReadNext { .. } => F::ReadField.into(),
        Access::ReadBytes { buffer, length } => {
            let is_bad = length.is_some_and(|it| !(0..=i64::from(*buffer)).contains(&it.into()));
            F::ReadBytes | when(is_bad, F::BadReadLength)
        }
        Access::BodyLength {} => F::BodyLength.into(),
        Access::Reset {} => F::Reset.into(),
        Access::GetBody { .. } => F::GetBody.into(),
        Access::IsBodyAssignableTo { .. } => F::IsBodyAssignableTo.into(),
    }
}

fn of_payload(value: &Value, if_null: F) -> Features {
    match value {
        Value::Null => if_null.into(),
        Value::String(text) => content::of_text(text),
        _ => Features::empty(),
    }
}

fn of_conversion(value: &Value, to: ValueType, if_forbidden: F) -> Features {
    match (value, convert(value, to)) {
        (Value::Null, _) => Features::empty(),
        (_, Ok(read)) if read == *value => Features::empty(),
        (Value::String(_), Ok(_)) => F::StringParsed.into(),
        (_, Ok(Value::String(_))) => F::ReadAsString.into(),
        (_, Ok(_)) => F::Widening.into(),
        (_, Err(ExceptionClass::NumberFormatException)) => F::UnparsableString.into(),
        (_, Err(_)) => if_forbidden.into(),
    }
}

/// The bytes that a value takes in a bytes body. Those of a string are near enough.
fn size(value: &Value) -> usize {
    match value {
        Value::Boolean(_) | Value::Byte(_) => 1,
        Value::Short(_) | Value::Char(_) => 2,
        Value::Int(_) | Value::Float(_) => 4,
        Value::Long(_) | Value::Double(_) => 8,
        Value::String(text) => 2 + text.len(),
        Value::Bytes(bytes) => bytes.len(),
        Value::Null | Value::List(_) | Value::Other(_) => 0,
    }
}

fn width(read_as: ValueType) -> usize {
    match read_as {
        ValueType::Short | ValueType::Char | ValueType::String => 2,
        ValueType::Int | ValueType::Float => 4,
        ValueType::Long | ValueType::Double => 8,
        _ => 1,
    }
}

fn empty(kind: BodyKind) -> Body {
    match kind {
        BodyKind::None => Body::None,
        BodyKind::Text => Body::Text(Value::Null),
        BodyKind::Bytes => Body::Bytes(Value::Bytes([].into())),
        BodyKind::Map => Body::Map(<_>::default()),
        BodyKind::Stream => Body::Stream(Vec::new()),
        BodyKind::Object => Body::Object(Value::Null),
    }
}

impl Draft {
    pub(super) fn new(kind: BodyKind) -> Self {
        Self {
            kind,
            content: Content { body: Some(empty(kind)), ..Content::default() },
            is_stamp: false,
            received: false,
            sent: false,
            cleared: false,
            properties_read_only: false,
            body_read_only: false,
            position: 0,
            read_failed: false,
        }
    }

    pub(super) fn received(content: &Content) -> Self {
        Self {
            content: content.clone(),
            received: true,
            properties_read_only: true,
            body_read_only: true,
            ..Self::new(content.body.as_ref().map_or(BodyKind::Text, Body::kind))
        }
    }

    fn of_situation(&self, access: &Access) -> Features {
        let changes = when(self.sent, F::MessageReused);
        let reads = matches!(
            access,
            Access::ReadNext { .. } | Access::ReadBytes { .. } | Access::BodyLength {}
        );
        let is_empty = self.content.body == Some(empty(BodyKind::Bytes));
        let make =
            if self.is_stamp { F::Context | F::ProducerStamp } else { content::of_kind(self.kind) };
        make | when(reads && is_empty && self.body_read_only, F::EmptyBytesBody)
            | when(self.received, F::ReceivedMessage)
            | match access {
                Access::SetProperty { .. } => {
                    changes | when(self.properties_read_only, F::ReadOnlyPropertiesWritten)
                }
                Access::SetPayload { .. } | Access::SetItem { .. } | Access::Write { .. } => {
                    changes | when(self.body_read_only, F::ReadOnlyBodyWritten)
                }
                Access::SetHeader { .. } | Access::ClearBody {} | Access::ClearProperties {} => {
                    changes
                }
                Access::GetProperty { name, read_as } => match self.content.properties.get(name) {
                    Some(value) => of_conversion(value, *read_as, F::ForbiddenPropertyConversion),
                    None => F::AbsentProperty.into(),
                },
                Access::GetItem { name, read_as } => match &self.content.body {
                    Some(Body::Map(items)) => items.get(name).map_or(F::AbsentItem.into(), |it| {
                        of_conversion(it, *read_as, F::ForbiddenBodyConversion)
                    }),
                    _ => Features::empty(),
                },
                Access::ReadNext { read_as } => self.of_read(*read_as),
                Access::ReadBytes { .. } => self.of_read(ValueType::Bytes),
                Access::BodyLength {} => when(!self.body_read_only, F::WriteOnlyBodyRead),
                Access::GetBody { class } | Access::IsBodyAssignableTo { class } => {
                    when(!content::is_assignable(&self.content, *class), F::UnassignableBody)
                }
                _ => Features::empty(),
            }
    }

    fn of_read(&self, read_as: ValueType) -> Features {
        if !self.body_read_only {
            return F::WriteOnlyBodyRead.into();
        }
        match &self.content.body {
            Some(Body::Stream(fields)) => {
                when(self.read_failed, F::ReadAfterFailedRead)
                    | fields.get(self.position).map_or(F::ReadPastEnd.into(), |it| {
                        of_conversion(it, read_as, F::ForbiddenBodyConversion)
                    })
            }
            Some(Body::Bytes(bytes)) => {
                when(self.position + width(read_as) > size(bytes), F::ReadPastEnd)
            }
            _ => Features::empty(),
        }
    }

    fn apply(&mut self, access: &Access) {
        match access {
            Access::SetProperty { name: Some(name), value, .. }
                if !self.properties_read_only
                    && !name.is_empty()
                    && content::is_property(value) =>
            {
                self.content.properties.insert(name.clone(), value.clone());
            }
            Access::ClearProperties {} => {
                self.content.properties.clear();
                self.properties_read_only = false;
            }
            Access::ClearBody {} => {
                self.content.body = Some(empty(self.kind));
                (self.cleared, self.body_read_only) = (true, false);
                (self.position, self.read_failed) = (0, false);
            }
            Access::Reset {} => {
                (self.body_read_only, self.position, self.read_failed) = (true, 0, false);
            }
            Access::ReadNext { read_as } => self.read(*read_as, width(*read_as)),
            Access::ReadBytes { buffer, length } => {
                let wanted = length.map_or(*buffer, |it| it.max(0).unsigned_abs());
                self.read(ValueType::Bytes, wanted as usize);
            }
            _ if !self.body_read_only => self.write(access),
            _ => {}
        }
    }

    fn write(&mut self, access: &Access) {
        match (access, &mut self.content.body) {
            (Access::SetPayload { value }, Some(Body::Text(old) | Body::Object(old))) => {
                *old = value.clone();
            }
            (Access::SetItem { value: Value::List(_), .. }, _)
            | (Access::Write { value: Value::List(_), .. }, _) => {}
            (Access::SetItem { name: Some(name), value, .. }, Some(Body::Map(items)))
                if !name.is_empty() =>
            {
                items.insert(name.clone(), value.clone());
            }
            (Access::Write { value, .. }, Some(Body::Stream(fields))) => fields.push(value.clone()),
            (Access::Write { value, .. }, Some(Body::Bytes(old))) => {
                *old = Value::Bytes(vec![0; size(old) + size(value)].into());
            }
            _ => {}
        }
    }

    fn read(&mut self, read_as: ValueType, bytes: usize) {
        match &self.content.body {
            _ if !self.body_read_only => {}
            Some(Body::Stream(fields)) => {
                if let Some(field) = fields.get(self.position) {
                    self.read_failed = convert(field, read_as).is_err();
                    self.position += usize::from(!self.read_failed);
                }
            }
            Some(Body::Bytes(all)) => self.position = size(all).min(self.position + bytes),
            _ => {}
        }
    }
}
