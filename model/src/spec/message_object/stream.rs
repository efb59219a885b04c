//! The body of a `StreamMessage`.

use super::answer::{Answer, Stored, UNJUDGED, Verdict};
use crate::conversion::convert;
use crate::spec::verdict::{Operation, Symptom};
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::{Access, Outcome, Value, ValueType};
use jms_specs::Rule::*;

/// What `readBytes` gives when there is nothing to copy.
const NO_BYTES: Value = Value::Int(-1);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    fields: Vec<Stored>,
    index: usize,
    place: Place,
    /// A read failed in a way that leaves the position unmoved, and none has succeeded since.
    recovering: bool,
}

/// Where the next read starts, relative to the field at the index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Place {
    #[default]
    Before,
    /// Before it too, but one more `readBytes` may still report the end of the last field.
    AfterShortRead,
    /// `readBytes` has filled its buffers with this much of the field.
    Within(usize),
    /// Nothing says where.
    Lost,
}

/// Adds to the verdict on a read what it shows about the failed read before it (3.11.3).
pub(super) fn recovery(verdict: Verdict) -> Verdict {
    match verdict {
        Ok(kept) if kept.is_empty() => UNJUDGED,
        Ok(kept) => Ok(kept | BODY_009),
        Err(mismatch) if mismatch.rule == BODY_010 => Err(mismatch),
        Err(mismatch) => Err(mismatch.blamed_on(BODY_009, Symptom::FailedReadMoved)),
    }
}

impl Stream {
    pub fn received(fields: &[Value]) -> Self {
        Self { fields: fields.iter().map(Stored::received).collect(), ..Self::default() }
    }

    pub fn values(&self) -> Vec<Value> {
        self.fields.iter().map(|field| field.value.clone()).collect()
    }

    pub fn write(&mut self, value: &Value) {
        self.fields.push(Stored::written(value));
    }

    pub fn rewind(&mut self) {
        (self.index, self.place, self.recovering) = (0, Place::Before, false);
    }

    fn advance(&mut self, place: Place) {
        (self.index, self.place) = (self.index + 1, place);
    }

    pub fn read(&mut self, access: &Access, outcome: &Outcome) -> Verdict {
        let (read_as, operation) = match *access {
            Access::ReadNext { read_as } => (read_as, Operation::ReadField),
            _ => (ValueType::Bytes, Operation::ReadFieldBytes),
        };
        let answer = Answer::to(operation, outcome);
        // A wrong answer is put down to the failed read if this one should have recovered from it,
        // or if it is the right answer for the next field.
        let shows_recovery = self.recovering && {
            let mut moved = self.clone();
            moved.advance(Place::Before);
            let field = self.fields.get(self.index).filter(|_| self.place == Place::Before);
            field.is_some_and(|field| convert(&field.value, read_as).is_ok())
                || moved.step(access, answer).is_ok() != self.clone().step(access, answer).is_ok()
        };
        let verdict = self.step(access, answer);
        self.recovering =
            matches!(answer.thrown(), Some(MessageFormatException | NumberFormatException));
        if verdict.is_err() {
            self.place = Place::Lost;
        }
        if shows_recovery { recovery(verdict) } else { verdict }
    }

    fn step(&mut self, access: &Access, answer: Answer) -> Verdict {
        match *access {
            _ if self.place == Place::Lost => UNJUDGED,
            Access::ReadNext { read_as } => self.read_next(read_as, answer),
            Access::ReadBytes { buffer, .. } => self.read_bytes(buffer as usize, answer),
            _ => UNJUDGED,
        }
    }

    fn read_next(&mut self, read_as: ValueType, answer: Answer) -> Verdict {
        let Some(field) = self.fields.get_mut(self.index) else {
            return answer.throws(&[(BODY_006, MessageEOFException)]);
        };
        if let (Place::Within(read), Value::Bytes(bytes)) = (self.place, &field.value) {
            if read < bytes.len() {
                let answer = Answer::to(Operation::LeaveField, answer.outcome);
                return answer.throws(&[(BODY_016, MessageFormatException)]);
            }
            // The whole field was read, but the client owed one more readBytes.
            self.place = Place::Lost;
            return UNJUDGED;
        }
        let kept = field.convert(read_as, answer)?;
        match answer.thrown() {
            None => self.advance(Place::Before),
            Some(NullPointerException) => self.place = Place::Lost,
            Some(_) => {}
        }
        Ok(kept)
    }

    fn read_bytes(&mut self, buffer: usize, answer: Answer) -> Verdict {
        let field = self.fields.get_mut(self.index);
        if self.place == Place::AfterShortRead && answer.value() == Some(&NO_BYTES) {
            let could_be_this_field = field.is_some_and(|field| field.value == Value::Null);
            self.place = if could_be_this_field { Place::Lost } else { Place::Before };
            return UNJUDGED;
        }
        let Some(field) = field else { return answer.throws(&[(BODY_006, MessageEOFException)]) };
        let rest = match (&field.value, self.place) {
            (Value::Bytes(bytes), Place::Within(read)) if read == bytes.len() => None,
            (Value::Bytes(bytes), Place::Within(read)) => Some((read, &bytes[read..])),
            (Value::Bytes(bytes), _) => Some((0, &bytes[..])),
            (Value::Null, _) => None,
            _ => return answer.throws(&[(BODY_007, MessageFormatException)]),
        };
        let Some((read, rest)) = rest else {
            self.advance(Place::Before);
            return answer.gives(BODY_016, &NO_BYTES);
        };
        let count = rest.len().min(buffer);
        let part = Value::Bytes(rest[..count].into());
        // The buffer is the caller's own, so this read lends nothing.
        let verdict = field.clone().copied(answer.gives(BODY_016, &part), &part, answer.value());
        if count == buffer {
            self.place = Place::Within(read + count);
        } else {
            self.advance(Place::AfterShortRead);
        }
        verdict
    }
}
