//! Properties (section 3.5).

use super::answer::{Answer, Mismatch, Mode, UNJUDGED, Verdict};
use crate::conversion::convert;
use crate::selector::KEYWORDS;
use crate::spec::verdict::{Allowed, Operation, Symptom};
use crate::vocabulary::ExceptionClass::{IllegalArgumentException, MessageFormatException};
use crate::vocabulary::{Outcome, Value, ValueType};
use jms_specs::Rule::*;
use jms_specs::Rules;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Properties {
    pub mode: Mode,
    /// The client's. Those of the provider may come, change and go at any time (PROP-012, L-47).
    values: BTreeMap<String, Value>,
    cleared: BTreeSet<String>,
}

/// Whether a name obeys the rules for an identifier in a selector (3.8.1.1).
pub(crate) fn is_identifier(name: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphabetic() || matches!(letter, '_' | '$');
    name.starts_with(is_letter)
        && name.chars().all(|it| is_letter(it) || it.is_ascii_digit())
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// Whether this is one of the two JMSX properties that a client sets (3.5.9).
pub(crate) fn is_defined_for_clients(name: &str, value: &Value) -> bool {
    match (name, value) {
        ("JMSXGroupID", Value::String(group)) => !group.is_empty(),
        ("JMSXGroupSeq", Value::Int(1..)) => true,
        _ => false,
    }
}

/// Whether a name is reserved for providers, or is spelt as they spell their own.
fn may_be_providers(name: &str) -> bool {
    name.starts_with("JMS") || name.starts_with('_') || !is_identifier(name)
}

/// An enumeration of properties holds no header field (3.5.6).
pub(super) fn lists_no_header<'a>(mut names: impl Iterator<Item = &'a String>) -> Verdict {
    const HEADERS: [&str; 11] = [
        "JMSDestination",
        "JMSDeliveryMode",
        "JMSMessageID",
        "JMSTimestamp",
        "JMSCorrelationID",
        "JMSReplyTo",
        "JMSRedelivered",
        "JMSType",
        "JMSExpiration",
        "JMSPriority",
        "JMSDeliveryTime",
    ];
    match names.find(|name| HEADERS.contains(&name.as_str())) {
        Some(name) => Err(Mismatch::new(
            PROP_010,
            Symptom::HeaderAmongProperties,
            Allowed::NoProperty(name.clone()),
        )),
        None => UNJUDGED,
    }
}

impl Properties {
    pub fn received(properties: &BTreeMap<String, Value>) -> Self {
        let mut values = properties.clone();
        values.retain(|name, value| !may_be_providers(name) || is_defined_for_clients(name, value));
        Self { mode: Mode::Received, values, cleared: BTreeSet::new() }
    }

    pub fn values(&self) -> BTreeMap<String, Value> {
        self.values.clone()
    }

    pub fn empty(&mut self) {
        let names = std::mem::take(&mut self.values).into_keys();
        self.cleared.extend(names.filter(|name| !may_be_providers(name)));
    }

    pub fn set(&mut self, name: Option<&str>, value: &Value, outcome: &Outcome) -> Verdict {
        let name = name.unwrap_or_default();
        let mut refusals = Vec::new();
        if name.is_empty() {
            refusals.push((PROP_002, IllegalArgumentException));
        }
        if matches!(value, Value::Char(_) | Value::Bytes(_) | Value::List(_)) {
            refusals.push((PROP_008, MessageFormatException));
        }
        let rule = if is_defined_for_clients(name, value) { PROP_011 } else { PROP_001 };
        let answer = Answer::to(Operation::SetProperty, outcome);
        let kept = answer.writes(rule, self.mode, PROP_003, refusals)?;
        if answer.thrown().is_none() {
            self.values.insert(name.to_owned(), value.clone());
            self.cleared.remove(name);
        }
        Ok(kept)
    }

    pub fn get(&self, name: &str, read_as: ValueType, outcome: &Outcome) -> Verdict {
        let value = match self.values.get(name) {
            None if may_be_providers(name) => return UNJUDGED,
            value => value.unwrap_or(&Value::Null),
        };
        let rule = match (value, read_as) {
            (Value::Null, _) => PROP_009,
            (Value::String(_), ValueType::String | ValueType::Object) => PROP_005,
            (Value::String(_), _) => PROP_006,
            _ if convert(value, read_as).is_ok() => PROP_005,
            _ => PROP_007,
        };
        Answer::to(Operation::GetProperty, outcome).converts(rule, value, read_as)
    }

    pub fn exists(&self, name: &str, outcome: &Outcome) -> Verdict {
        let answer = Answer::to(Operation::PropertyExists, outcome);
        match self.values.get(name) {
            None if may_be_providers(name) => UNJUDGED,
            None => answer.gives(PROP_009, &Value::Boolean(false)),
            // L-48
            Some(Value::Null) => UNJUDGED,
            Some(_) => answer.gives(PROP_001, &Value::Boolean(true)),
        }
    }

    pub fn names(&self, outcome: &Outcome) -> Verdict {
        let answer = Answer::to(Operation::PropertyNames, outcome);
        let set = self.values.iter().filter(|(_, value)| **value != Value::Null);
        let owed: Vec<String> = set.map(|(name, _)| name.clone()).collect();
        let allowed = Allowed::PropertyNames(owed.clone());
        let Outcome::Names(names) = outcome else { return answer.must(PROP_010, false, allowed) };
        lists_no_header(names.iter())?;
        if let Some(name) = names.iter().find(|&name| self.cleared.contains(name)) {
            let symptom = Symptom::ClearLeftProperty;
            return Err(
                Mismatch::new(PROP_004, symptom, Allowed::NoProperty(name.clone())).losing_state()
            );
        }
        let kept = answer.must(PROP_010, owed.iter().all(|name| names.contains(name)), allowed)?;
        Ok(kept | if self.cleared.is_empty() { Rules::empty() } else { PROP_004.into() })
    }
}
