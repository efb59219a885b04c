//! The body of a `BytesMessage`.

use super::answer::{Answer, Mismatch, UNJUDGED, Verdict};
use super::stream::recovery;
use crate::conversion::{decode, encode};
use crate::spec::verdict::{Operation, Symptom};
use crate::vocabulary::ExceptionClass::{MessageEOFException, MessageFormatException};
use crate::vocabulary::{Access, Outcome, Value, ValueType};
use jms_specs::Rule::*;
use std::convert::identity;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Bytes {
    bytes: Arc<[u8]>,
    written: bool,
    /// The parts that the caller has held as arrays, and has overwritten since.
    lent: Vec<Range<usize>>,
    /// The strings that modified UTF-8 and plain UTF-8 write differently (L-58).
    modified: Vec<Range<usize>>,
    position: usize,
    /// Some read since the start has taken one of those apart.
    rests_on_encoding: bool,
    /// Nothing says where the next read starts.
    lost: bool,
    /// The last read threw `MessageFormatException`.
    recovering: bool,
}

impl Bytes {
    pub fn received(bytes: &Arc<[u8]>) -> Self {
        Self { bytes: bytes.clone(), written: true, ..Self::default() }
    }

    pub fn value(&self) -> Value {
        Value::Bytes(self.bytes.clone())
    }

    pub fn has_modified_string(&self) -> bool {
        !self.modified.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn was_never_written(&self) -> bool {
        !self.written
    }

    pub fn rewind(&mut self) {
        (self.position, self.lost, self.recovering, self.rests_on_encoding) = Default::default();
    }

    pub fn is_at_start(&self) -> bool {
        self.position == 0 && !self.lost
    }

    pub fn exhaust(&mut self) {
        self.position = self.bytes.len();
    }

    /// Unless it is at the start, where a reset would leave it too.
    pub fn lose_position(&mut self) {
        self.lost |= self.position != 0;
    }

    pub fn write(&mut self, value: &Value) {
        let start = self.bytes.len();
        self.bytes = [&*self.bytes, &encode(value).unwrap_or_default()].concat().into();
        self.written = true;
        let part = start..self.bytes.len();
        match value {
            Value::Bytes(_) => self.lent.push(part),
            Value::String(text) if !self.bytes.ends_with(text.as_bytes()) => {
                self.modified.push(part)
            }
            _ => {}
        }
    }

    pub fn read(&mut self, access: &Access, outcome: &Outcome) -> Verdict {
        let start = self.position;
        let verdict = match *access {
            Access::BodyLength {} => {
                let length = Value::Long(self.bytes.len() as i64);
                let verdict = Answer::to(Operation::BodyLength, outcome).gives(BODY_014, &length);
                return verdict.map_err(|it| it.contested_if(self.has_modified_string()));
            }
            _ if self.lost => return UNJUDGED,
            Access::ReadNext { read_as } => self.read_next(read_as, outcome, identity),
            Access::ReadUnsigned { read_as } => self.read_next(read_as, outcome, unsigned),
            Access::ReadBytes { buffer, length } => {
                self.read_bytes(length.map_or(buffer, i32::unsigned_abs) as usize, outcome)
            }
            _ => UNJUDGED,
        };
        self.rests_on_encoding |= self.takes_a_string_apart(access, start);
        let verdict = verdict.map_err(|it| it.contested_if(self.rests_on_encoding));
        let failed = matches!(outcome, Outcome::Threw(it) if it.class == MessageFormatException);
        self.lost |= verdict.is_err();
        if std::mem::replace(&mut self.recovering, failed) { recovery(verdict) } else { verdict }
    }

    /// Whether the read that began here met a modified string, other than to read it as one.
    fn takes_a_string_apart(&self, access: &Access, start: usize) -> bool {
        // A read that could not be made has looked at all that was left.
        let end = if self.position > start { self.position } else { self.bytes.len() };
        let is_as_string = *access == Access::ReadNext { read_as: ValueType::String };
        let mut met = self.modified.iter().filter(|it| it.start < end && start < it.end);
        met.any(|it| !is_as_string || it.start != start)
    }

    fn read_next(
        &mut self,
        read_as: ValueType,
        outcome: &Outcome,
        given: fn(Value) -> Value,
    ) -> Verdict {
        let answer = Answer::to(Operation::ReadTyped, outcome);
        let rest = &self.bytes[self.position..];
        let malformed = answer.thrown() == Some(MessageFormatException);
        match decode(rest, read_as) {
            Ok((value, size)) => {
                self.position += size;
                // Only 0 and 1 are said to stand for booleans.
                let unclear = read_as == ValueType::Boolean && rest[0] > 1;
                if unclear && !malformed { UNJUDGED } else { answer.gives(BODY_014, &given(value)) }
            }
            // A string that is cut short may be malformed as well (L-42).
            Err(_) if malformed && read_as == ValueType::String && rest.len() >= 2 => UNJUDGED,
            Err(MessageEOFException) => {
                self.lost = !rest.is_empty();
                answer.throws(&[(BODY_006, MessageEOFException)])
            }
            Err(_) => {
                self.lost = true;
                UNJUDGED
            }
        }
    }

    fn read_bytes(&mut self, wanted: usize, outcome: &Outcome) -> Verdict {
        let answer = Answer::to(Operation::ReadBytes, outcome);
        let part = self.position..self.bytes.len().min(self.position + wanted);
        if part.is_empty() {
            return answer.gives(BODY_015, &Value::Int(-1));
        }
        self.position = part.end;
        let verdict = answer.gives(BODY_015, &Value::Bytes(self.bytes[part.clone()].into()));
        self.explain(verdict, part, answer.value())
    }

    /// Adds to the verdict on `getBody` what it shows about copying and layout.
    pub fn read_whole(&mut self, verdict: Verdict, read: &Value) -> Verdict {
        let verdict = self.explain(verdict, 0..self.bytes.len(), Some(read));
        self.lent.clear();
        self.lent.push(0..self.bytes.len());
        verdict.map_err(|it| it.contested_if(self.has_modified_string()))
    }

    /// The right number of wrong bytes were either shared with the caller or laid out wrongly.
    fn explain(&self, verdict: Verdict, part: Range<usize>, read: Option<&Value>) -> Verdict {
        let lent = |part: Range<usize>| {
            self.lent.iter().any(|it| it.start.max(part.start) < it.end.min(part.end))
        };
        match (verdict, read) {
            (Ok(kept), _) if lent(part.clone()) => Ok(kept | BODY_010),
            (Err(mismatch), Some(Value::Bytes(read))) if read.len() == part.len() => {
                let wrong = part.zip(read.iter()).find(|&(at, byte)| self.bytes[at] != *byte);
                Err(if wrong.is_some_and(|(at, _)| lent(at..at + 1)) {
                    mismatch.not_copied()
                } else {
                    Mismatch::new(BODY_014, Symptom::BytesLaidOutWrongly, *mismatch.allowed)
                })
            }
            (Err(mismatch), Some(Value::Bytes(_))) => {
                Err(Mismatch { also: mismatch.also | BODY_014, ..mismatch })
            }
            (verdict, _) => verdict,
        }
    }
}

fn unsigned(value: Value) -> Value {
    match value {
        Value::Byte(it) => Value::Int(it.cast_unsigned().into()),
        Value::Short(it) => Value::Int(it.cast_unsigned().into()),
        other => other,
    }
}
