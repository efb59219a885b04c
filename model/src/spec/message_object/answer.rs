//! Compares what a method did with what it must do.

use crate::conversion::{convert, reads_as};
use crate::spec::verdict::{Allowed, Operation, Symptom};
use crate::vocabulary::ExceptionClass::{self, MessageNotWriteableException};
use crate::vocabulary::{Outcome, Value, ValueType};
use jms_specs::Rule::{self, *};
use jms_specs::Rules;

/// An answer that the specification forbids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The most specific rule that is broken.
    pub rule: Rule,
    pub also: Rules,
    pub symptom: Symptom,
    /// The rule and symptom of the answer itself, if those above blame an earlier call for it.
    pub seen: Option<Box<(Rule, Symptom)>>,
    pub allowed: Box<Allowed>,
    /// The specification can be read so as to allow it.
    pub contested: bool,
    /// Later calls on the object can still be judged.
    pub state_known: bool,
}

pub(super) type Verdict = Result<Rules, Mismatch>;

/// The answer is accepted, and shows nothing.
pub(super) const UNJUDGED: Verdict = Ok(Rules::empty());

/// A reason to refuse a call, and what must then be thrown.
pub(super) type Refusal = (Rule, ExceptionClass);

impl Mismatch {
    pub(super) fn new(rule: Rule, symptom: Symptom, allowed: Allowed) -> Self {
        let (also, allowed) = (Rules::empty(), Box::new(allowed));
        Self { rule, also, symptom, seen: None, allowed, contested: false, state_known: true }
    }

    pub(super) fn caused_by(self, rule: Rule, symptom: Symptom) -> Self {
        Self { rule, also: (self.also | self.rule) - rule, symptom, ..self }
    }

    /// An earlier call would explain it. Only shrinking can show whether that call matters.
    pub(super) fn blamed_on(self, rule: Rule, symptom: Symptom) -> Self {
        let seen = self.seen.clone().or_else(|| Some(Box::new((self.rule, self.symptom.clone()))));
        Self { seen, ..self.caused_by(rule, symptom) }
    }

    pub(super) fn losing_state(self) -> Self {
        Self { state_known: false, ..self }
    }

    pub(super) fn contested_if(self, contested: bool) -> Self {
        Self { contested, ..self }
    }

    pub(super) fn not_copied(self) -> Self {
        let also = Rules::empty();
        Self { also, ..self.caused_by(BODY_010, Symptom::NotCopied) }.losing_state()
    }
}

/// Whether the properties, or the body, can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    /// A bytes or stream body is then write-only.
    #[default]
    Writable,
    /// Read-only since it was received.
    Received,
    /// Read-only since it was reset.
    Reset,
    /// The specification does not say.
    Either,
}

impl Mode {
    /// A sender may modify its message (3.9), yet a received one is read-only (3.10).
    pub fn sent(&mut self) {
        if *self != Self::Writable {
            *self = Self::Either;
        }
    }
}

/// A value in a body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stored {
    pub value: Value,
    /// The caller has held this array or list, and has overwritten it since.
    lent: bool,
}

impl Stored {
    pub fn received(value: &Value) -> Self {
        Self { value: value.clone(), lent: false }
    }

    pub fn written(value: &Value) -> Self {
        let mut stored = Self::received(value);
        stored.lend();
        stored
    }

    fn lend(&mut self) {
        self.lent = match &self.value {
            Value::Bytes(bytes) => !bytes.is_empty(),
            Value::List(items) => !items.is_empty(),
            _ => false,
        };
    }

    /// Adds to the verdict on a read what it shows about copying (3.12). The read gave `read` for
    /// `expected`, which is this value or a part of it.
    pub fn copied(&mut self, verdict: Verdict, expected: &Value, read: Option<&Value>) -> Verdict {
        let alike = match (expected, read) {
            (Value::Bytes(expected), Some(Value::Bytes(read))) => expected.len() == read.len(),
            (Value::List(_), Some(Value::List(_))) => true,
            _ => false,
        };
        match verdict {
            _ if !alike => verdict,
            _ if !self.lent => {
                self.lend();
                verdict
            }
            Ok(rules) => Ok(rules | BODY_010),
            Err(mismatch) if read == Some(expected) => Err(mismatch),
            Err(mismatch) => Err(mismatch.not_copied()),
        }
    }

    pub fn read(&mut self, rule: Rule, read_as: ValueType, answer: Answer) -> Verdict {
        let verdict = answer.converts(rule, &self.value, read_as);
        self.copied(verdict, &self.value.clone(), answer.value())
    }

    /// A typed read of a map entry or stream field (3.11.3).
    pub fn convert(&mut self, read_as: ValueType, answer: Answer) -> Verdict {
        self.read(if self.value == Value::Null { BODY_008 } else { BODY_007 }, read_as, answer)
    }
}

/// What a call did.
#[derive(Clone, Copy)]
pub(super) struct Answer<'a> {
    operation: Operation,
    pub outcome: &'a Outcome,
}

impl<'a> Answer<'a> {
    pub fn to(operation: Operation, outcome: &'a Outcome) -> Self {
        Self { operation, outcome }
    }

    pub fn thrown(self) -> Option<ExceptionClass> {
        match self.outcome {
            Outcome::Threw(exception) => Some(exception.class),
            _ => None,
        }
    }

    pub fn value(self) -> Option<&'a Value> {
        match self.outcome {
            Outcome::Value(value) => Some(value),
            _ => None,
        }
    }

    /// The call must give a result, and `right` says whether it gave an allowed one.
    pub fn must(self, rule: Rule, right: bool, allowed: Allowed) -> Verdict {
        if right {
            return Ok(rule.into());
        }
        let symptom = match self.thrown() {
            Some(_) => Symptom::AccessThrew(self.operation),
            None => Symptom::AccessWrongResult(self.operation),
        };
        Err(Mismatch::new(rule, symptom, allowed))
    }

    pub fn gives(self, rule: Rule, value: &Value) -> Verdict {
        self.must(rule, self.value() == Some(value), Allowed::Value(value.clone()))
    }

    pub fn returns(self, rule: Rule) -> Verdict {
        self.must(rule, *self.outcome == Outcome::Ok, Allowed::Return)
            .map_err(Mismatch::losing_state)
    }

    /// Where several errors coincide, any one of them may be reported (L-42).
    pub fn throws(self, refusals: &[Refusal]) -> Verdict {
        let thrown = self.thrown();
        if let Some(&(rule, _)) = refusals.iter().find(|&&(_, class)| Some(class) == thrown) {
            return Ok(rule.into());
        }
        let symptom = match thrown {
            Some(_) => Symptom::AccessWrongException(self.operation),
            None => Symptom::AccessNotRefused(self.operation),
        };
        let classes = refusals.iter().map(|&(_, class)| class).collect();
        let (rule, _) = refusals[0];
        let mismatch = Mismatch::new(rule, symptom, Allowed::Exceptions(classes));
        Err(Mismatch { also: refusals.iter().map(|it| it.0).collect::<Rules>() - rule, ..mismatch })
    }

    pub fn converts(self, rule: Rule, value: &Value, read_as: ValueType) -> Verdict {
        match convert(value, read_as) {
            Ok(expected) => {
                let right = self.value().is_some_and(|read| reads_as(value, read_as, read));
                self.must(rule, right, Allowed::Value(expected))
            }
            Err(class) => self.throws(&[(rule, class)]),
        }
    }

    /// A write must return under `rule`, unless its arguments call for `refusals` or the mode is
    /// read-only, which for a received message is the rule `if_received`.
    pub fn writes(
        self,
        rule: Rule,
        mode: Mode,
        if_received: Rule,
        mut refusals: Vec<Refusal>,
    ) -> Verdict {
        match mode {
            Mode::Received => refusals.push((if_received, MessageNotWriteableException)),
            Mode::Reset => refusals.push((BODY_005, MessageNotWriteableException)),
            Mode::Either if self.thrown() == Some(MessageNotWriteableException) => return UNJUDGED,
            Mode::Either | Mode::Writable => {}
        }
        if refusals.is_empty() {
            return self.returns(rule);
        }
        self.throws(&refusals).map_err(|it| Mismatch { state_known: self.thrown().is_some(), ..it })
    }
}
