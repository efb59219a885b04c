//! Faults of properties.

use super::*;
use Access::*;
use ExceptionClass::*;
use Fault::*;
use jms_model::conversion::convert;

impl Saboteur {
    pub(super) fn on_properties(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        match (self.fault, call) {
            (SmallIntegersArriveAsInt, Call::Send(sending)) => {
                send_altered(broker, sending, |message, _| {
                    for value in message.content.properties.values_mut() {
                        match *value {
                            Value::Byte(small) => *value = Value::Int(small.into()),
                            Value::Short(small) => *value = Value::Int(small.into()),
                            _ => {}
                        }
                    }
                })
            }
            (GroupSequenceIsDropped, Call::Send(sending)) => {
                send_altered(broker, sending, |message, _| {
                    message.content.properties.remove("JMSXGroupSeq");
                })
            }
            (_, Call::Access { draft, access }) => {
                self.access_property(&mut Draft { broker, name: *draft }, access)
            }
            _ => None,
        }
    }

    fn access_property(&self, draft: &mut Draft, access: &Access) -> Option<Reply> {
        Some(match (self.fault, access) {
            (EmptyPropertyNameIsIgnored, SetProperty { .. }) => {
                forgive(IllegalArgumentException, draft, access)
            }
            (ListPropertyIsAccepted, SetProperty { .. }) => {
                forgive(MessageFormatException, draft, access)
            }
            (ReceivedPropertiesAreWritable, SetProperty { .. }) => {
                let writable = mem::replace(&mut draft.object().properties_writable, true);
                let reply = draft.access(access);
                draft.object().properties_writable = writable;
                reply
            }
            (ClearedPropertiesStayReadOnly, ClearProperties {})
                if !draft.object().properties_writable =>
            {
                draft.access(access).inspect(|_| draft.object().properties_writable = false)
            }
            (PropertyNamesListHeaders, PropertyNames {}) => {
                let Ok(Outcome::Names(mut names)) = draft.access(access) else {
                    return None;
                };
                names.push("JMSPriority".to_owned());
                Ok(Outcome::Names(names))
            }
            (
                PropertiesDoNotWiden
                | UnparsablePropertyIsZero
                | AbsentPropertyIsZero
                | PropertiesConvertThroughText,
                &GetProperty { ref name, read_as },
            ) => {
                let as_object = GetProperty { name: name.clone(), read_as: ValueType::Object };
                let Ok(Outcome::Value(value)) = draft.access(&as_object) else {
                    return None;
                };
                match (self.fault, &value, read_as) {
                    (
                        PropertiesDoNotWiden,
                        Value::Byte(_) | Value::Short(_) | Value::Int(_),
                        ValueType::Long,
                    ) => throw(MessageFormatException, "the property is not a long"),
                    (UnparsablePropertyIsZero, Value::String(_), _)
                    | (AbsentPropertyIsZero, Value::Null, _) => zero_if_refused(&value, read_as)?,
                    (PropertiesConvertThroughText, ..) => through_text(&value, read_as)?,
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}

/// Calls the method, and returns normally where it throws this class.
pub fn forgive(class: ExceptionClass, draft: &mut Draft, access: &Access) -> Reply {
    instead_of(class, draft.access(access), || DONE)
}

/// Zero, if the value does not read as this numeric type.
pub fn zero_if_refused(value: &Value, read_as: ValueType) -> Option<Reply> {
    convert(value, read_as).err()?;
    Some(Ok(Outcome::Value(convert(&Value::string("0"), read_as).ok()?)))
}

/// The value parsed from its own text, if it does not read as this type but its text does.
pub fn through_text(value: &Value, read_as: ValueType) -> Option<Reply> {
    convert(value, read_as).err().filter(|&class| class == MessageFormatException)?;
    let text = convert(value, ValueType::String).ok()?;
    Some(Ok(Outcome::Value(convert(&text, read_as).ok()?)))
}
