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
                let object = &mut broker[*draft].borrow_mut();
                self.write_body(object, access).or_else(|| self.read_body(object, access))
            }
            _ => None,
        }
    }

    fn write_body(&self, object: &mut MessageObject, access: &Access) -> Option<Reply> {
        let is_bytes = object.kind() == BodyKind::Bytes;
        Some(match (self.fault, access) {
            (ReceivedBodyIsWritable, SetPayload { .. } | SetItem { .. }) => {
                in_mode(true, object, access)
            }
            (ClearBodyClearsProperties, ClearBody {}) => {
                object.edit().content.properties.clear();
                object.access(access, false)
            }
            (BodyKeepsCallersArray, SetItem { .. } | Write { .. }) if !is_bytes => {
                let mut access = access.clone();
                if let SetItem { value: Value::Bytes(array), .. }
                | Write { value: Value::Bytes(array), .. } = &mut access
                {
                    // The caller overwrites its array as soon as the method returns.
                    *array = array.iter().map(|byte| !byte).collect();
                }
                object.access(&access, false)
            }
            (
                ListItemIsAccepted,
                SetItem { as_object: true, .. } | Write { as_object: true, .. },
            ) => forgive(MessageFormatException, object, access),
            (NullWriteIsIgnored, Write { .. }) => forgive(NullPointerException, object, access),
            (EmptyItemNameIsIgnored, SetItem { .. }) => {
                forgive(IllegalArgumentException, object, access)
            }
            (BytesAreLittleEndian, &Write { ref value, as_object }) if is_bytes => {
                object.access(&Write { value: swap_bytes(value), as_object }, false)
            }
            _ => return None,
        })
    }

    fn read_body(&self, object: &mut MessageObject, access: &Access) -> Option<Reply> {
        let is_bytes = object.kind() == BodyKind::Bytes;
        Some(match (self.fault, access) {
            (NewBodyIsReadable, ReadNext { .. } | ReadBytes { .. } | BodyLength {}) => {
                in_mode(false, object, access)
            }
            (ResetDoesNotRewind, Reset {}) => {
                object.body_writable = false;
                DONE
            }
            (ReadPastEndThrowsUnchecked, ReadNext { .. }) => {
                instead_of(MessageEOFException, object.access(access, false), || {
                    throw(IndexOutOfBoundsException, "")
                })
            }
            (ItemsConvertThroughText | AbsentItemIsZero, &GetItem { ref name, read_as }) => {
                let Body::Map(items) = object.message.body() else { return None };
                match (self.fault, items.get(name).unwrap_or(&Value::Null)) {
                    (AbsentItemIsZero, Value::Null) => zero_if_refused(&Value::Null, read_as)?,
                    (ItemsConvertThroughText, value) => through_text(value, read_as)?,
                    _ => return None,
                }
            }
            (FailedReadSkipsField, ReadNext { .. }) if !is_bytes && object.field_read.is_none() => {
                object.access(access, false).inspect_err(|thrown| {
                    if matches!(thrown.class, MessageFormatException | NumberFormatException) {
                        object.position += 1;
                    }
                })
            }
            (BytesAreLittleEndian, ReadNext { .. }) if is_bytes => {
                match object.access(access, false) {
                    Ok(Outcome::Value(value)) => Ok(Outcome::Value(swap_bytes(&value))),
                    reply => reply,
                }
            }
            (ReadBytesGivesZeroAtEnd, ReadBytes { .. }) if is_bytes => without_end(object, access),
            (UsedUpFieldGivesZero, ReadBytes { .. }) if !is_bytes => without_end(object, access),
            (UnassignableBodyIsNull, GetBody { .. }) => {
                object.access(access, false).or(Ok(Outcome::Nothing))
            }
            (EveryBodyIsAssignable, IsBodyAssignableTo { .. }) => {
                Ok(Outcome::Value(Value::Boolean(true)))
            }
            _ => return None,
        })
    }
}

/// Calls the method as if the body were writable, or as if it were not.
fn in_mode(writable: bool, object: &mut MessageObject, access: &Access) -> Reply {
    let before = mem::replace(&mut object.body_writable, writable);
    let reply = object.access(access, false);
    object.body_writable = before;
    reply
}

/// Calls `readBytes`, and gives 0 for -1.
fn without_end(object: &mut MessageObject, access: &Access) -> Reply {
    match object.access(access, false)? {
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
