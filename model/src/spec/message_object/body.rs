//! Bodies and their modes (section 3.11), and the methods that read a body whole.

use super::answer::{Answer, Mismatch, Mode, Refusal, Stored, UNJUDGED, Verdict};
use super::bytes::Bytes;
use super::differences::same_body;
use super::stream::Stream;
use crate::spec::verdict::{Allowed, Operation, Symptom};
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::{Access, Body, BodyClass, BodyKind, Outcome, Value, ValueType};
use jms_specs::Rule::*;
use jms_specs::Version;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct MessageBody {
    pub kind: BodyKind,
    pub mode: Mode,
    held: Held,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Held {
    Nothing,
    /// A text or an object.
    Payload(Stored),
    Map(BTreeMap<String, Stored>),
    Bytes(Bytes),
    Stream(Stream),
    Unknown,
}

/// What `getBody` must do.
#[derive(Clone, Copy, PartialEq)]
enum Assignment {
    NoBody,
    Assignable,
    Refused,
    Unclear,
}

impl MessageBody {
    pub fn new(kind: BodyKind) -> Self {
        let held = match kind {
            BodyKind::None => Held::Nothing,
            BodyKind::Text | BodyKind::Object => Held::Payload(Stored::received(&Value::Null)),
            BodyKind::Map => Held::Map(BTreeMap::new()),
            BodyKind::Bytes => Held::Bytes(Bytes::default()),
            BodyKind::Stream => Held::Stream(Stream::default()),
        };
        Self { kind, mode: Mode::Writable, held }
    }

    pub fn received(body: Option<&Body>) -> Self {
        let held = match body {
            Some(Body::None) => Held::Nothing,
            Some(Body::Text(value) | Body::Object(value)) => Held::Payload(Stored::received(value)),
            Some(Body::Map(entries)) => Held::Map(
                entries.iter().map(|(name, it)| (name.clone(), Stored::received(it))).collect(),
            ),
            Some(Body::Bytes(Value::Bytes(bytes))) => Held::Bytes(Bytes::received(bytes)),
            Some(Body::Stream(fields)) => Held::Stream(Stream::received(fields)),
            Some(Body::Bytes(_)) | None => Held::Unknown,
        };
        Self { kind: body.map_or(BodyKind::Text, Body::kind), mode: Mode::Received, held }
    }

    pub fn value(&self) -> Option<Body> {
        Some(match &self.held {
            Held::Nothing => Body::None,
            Held::Payload(text) if self.kind == BodyKind::Text => Body::Text(text.value.clone()),
            Held::Payload(object) => Body::Object(object.value.clone()),
            Held::Map(entries) => Body::Map(
                entries.iter().map(|(name, it)| (name.clone(), it.value.clone())).collect(),
            ),
            Held::Bytes(bytes) => Body::Bytes(bytes.value()),
            Held::Stream(stream) => Body::Stream(stream.values()),
            Held::Unknown => return None,
        })
    }

    /// Whether its bytes depend on which UTF-8 the provider writes (L-58).
    pub fn has_modified_string(&self) -> bool {
        matches!(&self.held, Held::Bytes(it) if it.has_modified_string())
    }

    fn is_sequential(&self) -> bool {
        matches!(self.kind, BodyKind::Bytes | BodyKind::Stream)
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.kind);
    }

    pub fn empty(&mut self) {
        self.held = Self::new(self.kind).held;
    }

    /// Nothing says whether a synchronous send resets a bytes or stream body.
    pub fn sent(&mut self) {
        self.mode.sent();
        if self.is_sequential() {
            self.mode = Mode::Either;
        }
    }

    /// Whether it is a bytes body whose next read starts at the beginning.
    pub fn is_rewound(&self) -> bool {
        matches!(&self.held, Held::Bytes(it) if it.is_at_start() && self.mode != Mode::Writable)
    }

    pub fn exhaust(&mut self) {
        if let Held::Bytes(bytes) = &mut self.held {
            bytes.exhaust();
        }
    }

    fn reset(&mut self) {
        if self.mode != Mode::Received {
            self.mode = Mode::Reset;
        }
        match &mut self.held {
            Held::Bytes(bytes) => bytes.rewind(),
            Held::Stream(stream) => stream.rewind(),
            _ => {}
        }
    }

    pub fn judge(&mut self, access: &Access, outcome: &Outcome, jms: Version) -> Verdict {
        match access {
            Access::ClearBody {} => {
                Answer::to(Operation::ClearBody, outcome).returns(BODY_003)?;
                self.clear();
                UNJUDGED
            }
            Access::Reset {} => {
                Answer::to(Operation::Reset, outcome).returns(BODY_005)?;
                self.reset();
                UNJUDGED
            }
            Access::SetPayload { value } | Access::Write { value, .. } => {
                self.write("", value, Vec::new(), outcome)
            }
            Access::SetItem { name, value, as_object } => {
                let name = name.as_deref().unwrap_or_default();
                let mut refusals = Vec::new();
                if name.is_empty() {
                    refusals.push((BODY_013, IllegalArgumentException));
                    if jms < Version::V2_0 && !as_object && matches!(value, Value::Bytes(_)) {
                        refusals.push((BODY_013, NullPointerException));
                    }
                }
                self.write(name, value, refusals, outcome)
            }
            Access::GetBody { class } => self.get_body(*class, outcome),
            Access::IsBodyAssignableTo { class } => self.is_assignable(*class, outcome),
            _ if self.is_sequential() => self.read_in_sequence(access, outcome),
            _ => self.read(access, outcome),
        }
    }

    fn write(
        &mut self,
        name: &str,
        value: &Value,
        mut refusals: Vec<Refusal>,
        outcome: &Outcome,
    ) -> Verdict {
        match (self.kind, value) {
            (BodyKind::Object, _) => {}
            (_, Value::List(_)) => refusals.push((BODY_011, MessageFormatException)),
            (BodyKind::Bytes, Value::Null) => refusals.push((BODY_012, NullPointerException)),
            _ => {}
        }
        let rule = if *value == Value::Null { BODY_012 } else { BODY_001 };
        let answer = Answer::to(Operation::WriteBody, outcome);
        let kept = answer.writes(rule, self.mode, BODY_002, refusals)?;
        match &mut self.held {
            _ if answer.thrown().is_some() => {}
            // It may have been added to the old body, or have begun a new one.
            Held::Bytes(_) | Held::Stream(_) if self.mode == Mode::Either => {
                self.held = Held::Unknown;
            }
            Held::Payload(payload) => *payload = Stored::written(value),
            Held::Map(entries) => drop(entries.insert(name.to_owned(), Stored::written(value))),
            Held::Bytes(bytes) => bytes.write(value),
            Held::Stream(stream) => stream.write(value),
            Held::Nothing | Held::Unknown => {}
        }
        Ok(kept)
    }

    fn read(&mut self, access: &Access, outcome: &Outcome) -> Verdict {
        match (&mut self.held, access) {
            (Held::Payload(payload), _) => {
                payload.read(BODY_001, ValueType::Object, Answer::to(Operation::ReadBody, outcome))
            }
            (Held::Map(entries), Access::GetItem { name, read_as }) => {
                let mut absent = Stored::received(&Value::Null);
                let entry = entries.get_mut(name).unwrap_or(&mut absent);
                entry.convert(*read_as, Answer::to(Operation::ReadEntry, outcome))
            }
            (Held::Map(entries), Access::ItemExists { name }) => {
                let answer = Answer::to(Operation::ItemExists, outcome);
                match entries.get(name).map(|entry| &entry.value) {
                    None => answer.gives(BODY_008, &Value::Boolean(false)),
                    // L-48
                    Some(Value::Null) => UNJUDGED,
                    Some(_) => answer.gives(BODY_001, &Value::Boolean(true)),
                }
            }
            (Held::Map(entries), _) => {
                let right = matches!(outcome, Outcome::Names(names)
                    if names.iter().all(|name| entries.contains_key(name))
                        && entries.iter().all(|(name, it)| it.value == Value::Null || names.contains(name)));
                let allowed = Allowed::EntryNames(entries.keys().cloned().collect());
                Answer::to(Operation::MapNames, outcome).must(BODY_001, right, allowed)
            }
            _ => UNJUDGED,
        }
    }

    fn read_in_sequence(&mut self, access: &Access, outcome: &Outcome) -> Verdict {
        let mut refusals = Vec::new();
        if self.mode == Mode::Writable {
            refusals.push((BODY_004, MessageNotReadableException));
        }
        if let Access::ReadBytes { buffer, length: Some(length) } = *access
            && !u32::try_from(length).is_ok_and(|length| length <= buffer)
        {
            refusals.push((BODY_015, IndexOutOfBoundsException));
        }
        let answer = Answer::to(Operation::ReadBody, outcome);
        match &mut self.held {
            _ if self.mode == Mode::Either => UNJUDGED,
            _ if self.mode != Mode::Writable
                && answer.thrown() == Some(MessageNotReadableException) =>
            {
                let symptom = Symptom::BodyWriteOnly;
                Err(Mismatch::new(BODY_005, symptom, Allowed::ReadableBody).losing_state())
            }
            _ if !refusals.is_empty() => {
                let verdict = answer.throws(&refusals);
                verdict.map_err(|it| if answer.thrown().is_some() { it } else { it.losing_state() })
            }
            Held::Bytes(bytes) => bytes.read(access, outcome),
            Held::Stream(stream) => stream.read(access, outcome),
            _ => UNJUDGED,
        }
    }

    fn assignment(&self, class: BodyClass) -> Assignment {
        let own_class = match &self.held {
            _ if self.kind == BodyKind::Stream => return Assignment::Refused,
            Held::Nothing => return Assignment::NoBody,
            Held::Payload(payload) => match payload.value {
                Value::Null => return Assignment::NoBody,
                _ if class == BodyClass::Serializable => class,
                Value::String(_) => BodyClass::String,
                Value::Bytes(_) => BodyClass::Bytes,
                Value::Int(_) => BodyClass::Integer,
                _ => BodyClass::Object,
            },
            Held::Map(entries) if entries.is_empty() => return Assignment::NoBody,
            Held::Bytes(bytes) if bytes.was_never_written() => return Assignment::NoBody,
            // The Javadoc allows any supertype of a body, and then leaves this one out.
            _ if class == BodyClass::Serializable => return Assignment::Unclear,
            // An empty array, or nothing but nulls (L-48), may or may not count as a body.
            Held::Map(entries) if entries.values().any(|it| it.value != Value::Null) => {
                BodyClass::Map
            }
            Held::Bytes(bytes) if !bytes.is_empty() => BodyClass::Bytes,
            _ => return Assignment::Unclear,
        };
        if class == own_class || class == BodyClass::Object {
            Assignment::Assignable
        } else {
            Assignment::Refused
        }
    }

    /// A bytes body was examined, which may or may not have reset it.
    fn unsettle(&mut self) {
        if let Held::Bytes(bytes) = &mut self.held {
            bytes.lose_position();
            if self.mode == Mode::Writable {
                self.mode = Mode::Either;
            }
        }
    }

    fn is_assignable(&mut self, class: BodyClass, outcome: &Outcome) -> Verdict {
        self.unsettle();
        let assignable = match self.assignment(class) {
            Assignment::Unclear => return UNJUDGED,
            assignment => assignment != Assignment::Refused,
        };
        Answer::to(Operation::IsBodyAssignableTo, outcome)
            .gives(BODY_018, &Value::Boolean(assignable))
    }

    fn get_body(&mut self, class: BodyClass, outcome: &Outcome) -> Verdict {
        self.unsettle();
        let answer = Answer::to(Operation::GetBody, outcome);
        let body = match (self.assignment(class), self.value()) {
            (Assignment::Refused, _) => {
                return answer.throws(&[(BODY_017, MessageFormatException)]);
            }
            (Assignment::NoBody, _) => {
                return answer.must(BODY_017, *outcome == Outcome::Nothing, Allowed::Null);
            }
            (Assignment::Assignable, Some(body)) => body,
            _ => return UNJUDGED,
        };
        let Outcome::Body(read) = outcome else {
            return answer.must(BODY_017, false, Allowed::AsWritten);
        };
        let verdict = answer.must(BODY_017, same_body(&body, read), Allowed::AsWritten);
        match (&mut self.held, read, &body) {
            (Held::Payload(payload), Body::Object(read), Body::Object(value)) => {
                payload.copied(verdict, value, Some(read))
            }
            (Held::Map(entries), Body::Map(read), Body::Map(values)) => {
                entries.iter_mut().fold(verdict, |verdict, (name, entry)| {
                    entry.copied(verdict, &values[name], read.get(name))
                })
            }
            (Held::Bytes(bytes), Body::Bytes(read), _) => {
                let kept = bytes.read_whole(verdict, read)?;
                self.reset();
                Ok(kept)
            }
            _ => verdict,
        }
    }
}
