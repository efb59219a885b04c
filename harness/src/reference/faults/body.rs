//! Faults of bodies.

use super::property::{forgive, through_text, zero_if_refused};
use super::*;
use Access::*;
use ExceptionClass::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_bodies(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        match (self.fault, call) {
            (TextIsSentAsLatin1, Call::Send(sending)) => {
                send_altered(broker, sending, |message, _| {
                    if let Some(Body::Text(Value::String(text))) = &mut message.content.body {
                        *text = text.replace(|letter| letter > '\u{ff}', "?").into();
                    }
                })
            }
            (_, Call::Access { draft, access }) => {
                let draft = &mut Draft { broker, name: *draft };
                self.write_body(draft, access).or_else(|| self.read_body(draft, access))
            }
            _ => None,
        }
    }

    fn write_body(&self, draft: &mut Draft, access: &Access) -> Option<Reply> {
        let is_bytes = draft.object().kind() == BodyKind::Bytes;
        Some(match (self.fault, access) {
            (ReceivedBodyIsWritable, SetPayload { .. } | SetItem { .. }) => {
                in_mode(true, draft, access)
            }
            (ClearBodyClearsProperties, ClearBody {}) => {
                draft.object().edit().content.properties.clear();
                draft.access(access)
            }
            (BodyKeepsCallersArray, SetItem { .. } | Write { .. }) if !is_bytes => {
                let mut access = access.clone();
                if let SetItem { value: Value::Bytes(array), .. }
                | Write { value: Value::Bytes(array), .. } = &mut access
                {
                    // The caller overwrites its array as soon as the method returns.
                    *array = array.iter().map(|byte| !byte).collect();
                }
                draft.access(&access)
            }
            (
                ListItemIsAccepted,
                SetItem { as_object: true, .. } | Write { as_object: true, .. },
            ) => forgive(MessageFormatException, draft, access),
            (NullWriteIsIgnored, Write { .. }) => forgive(NullPointerException, draft, access),
            (EmptyItemNameIsIgnored, SetItem { .. }) => {
                forgive(IllegalArgumentException, draft, access)
            }
            (BytesAreLittleEndian, &Write { ref value, as_object }) if is_bytes => {
                draft.access(&Write { value: swap_bytes(value), as_object })
            }
            _ => return None,
        })
    }

    fn read_body(&self, draft: &mut Draft, access: &Access) -> Option<Reply> {
        let is_bytes = draft.object().kind() == BodyKind::Bytes;
        Some(match (self.fault, access) {
            (NewBodyIsReadable, ReadNext { .. } | ReadBytes { .. } | BodyLength {}) => {
                in_mode(false, draft, access)
            }
            (ResetDoesNotRewind, Reset {}) => {
                draft.object().body_writable = false;
                DONE
            }
            (ReadPastEndThrowsUnchecked, ReadNext { .. }) => {
                instead_of(MessageEOFException, draft.access(access), || {
                    throw(IndexOutOfBoundsException, "")
                })
            }
            (ItemsConvertThroughText | AbsentItemIsZero, &GetItem { ref name, read_as }) => {
                let Body::Map(items) = draft.object().message.body() else { return None };
                match (self.fault, items.get(name).unwrap_or(&Value::Null)) {
                    (AbsentItemIsZero, Value::Null) => zero_if_refused(&Value::Null, read_as)?,
                    (ItemsConvertThroughText, value) => through_text(value, read_as)?,
                    _ => return None,
                }
            }
            (FailedReadSkipsField, ReadNext { .. })
                if !is_bytes && draft.object().field_read.is_none() =>
            {
                draft.access(access).inspect_err(|thrown| {
                    if matches!(thrown.class, MessageFormatException | NumberFormatException) {
                        draft.object().position += 1;
                    }
                })
            }
            (BytesAreLittleEndian, ReadNext { .. }) if is_bytes => match draft.access(access) {
                Ok(Outcome::Value(value)) => Ok(Outcome::Value(swap_bytes(&value))),
                reply => reply,
            },
            (ReadBytesGivesZeroAtEnd, ReadBytes { .. }) if is_bytes => without_end(draft, access),
            (ReadLengthIsUnchecked, &ReadBytes { buffer, length: Some(length) })
                if is_bytes && i64::from(length) > buffer.into() =>
            {
                draft.access(&ReadBytes { buffer, length: None })
            }
            (UsedUpFieldGivesZero, ReadBytes { .. }) if !is_bytes => without_end(draft, access),
            (UnassignableBodyIsNull, GetBody { .. }) => {
                draft.access(access).or(Ok(Outcome::Nothing))
            }
            (EveryBodyIsAssignable, IsBodyAssignableTo { .. }) => {
                Ok(Outcome::Value(Value::Boolean(true)))
            }
            _ => return None,
        })
    }
}

/// Calls the method as if the body were writable, or as if it were not.
fn in_mode(writable: bool, draft: &mut Draft, access: &Access) -> Reply {
    let before = mem::replace(&mut draft.object().body_writable, writable);
    let reply = draft.access(access);
    draft.object().body_writable = before;
    reply
}

/// Calls `readBytes`, and gives 0 for -1.
fn without_end(draft: &mut Draft, access: &Access) -> Reply {
    match draft.access(access)? {
        Outcome::Value(Value::Int(-1)) => Ok(Outcome::Value(Value::Bytes([].into()))),
        outcome => Ok(outcome),
    }
}

fn swap_bytes(value: &Value) -> Value {
    match *value {
        Value::Short(number) => Value::Short(number.swap_bytes()),
        Value::Int(number) => Value::Int(number.swap_bytes()),
        Value::Long(number) => Value::Long(number.swap_bytes()),
        _ => value.clone(),
    }
}
