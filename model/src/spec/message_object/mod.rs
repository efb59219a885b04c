//! One message object, and what its methods must do (chapter 3 and the Javadoc of each message).
//!
//! Some calls show their effect only later: nobody can tell from `clearBody` returning whether it
//! cleared anything. So each such call leaves *suspects*, the states that a provider would be in
//! had it gone wrong. A later answer that rules a suspect out has tested that call's rule, and a
//! wrong answer that a suspect explains is blamed on it.

mod answer;
mod body;
mod bytes;
mod differences;
mod headers;
mod properties;
mod stream;
#[cfg(test)]
mod tests;

pub use answer::Mismatch;
pub use differences::differences;
pub(crate) use properties::{is_defined_for_clients, is_identifier};

use crate::spec::verdict::{Operation, Symptom};
use crate::vocabulary::{Access, BodyKind, Content, Headers, Outcome, Value};
use answer::{Answer, Mode, UNJUDGED, Verdict};
use body::MessageBody;
use headers::HeaderFields;
use jms_specs::Rule::{self, *};
use jms_specs::{Rules, Version};
use properties::Properties;

/// Older suspects are forgotten, which keeps judging linear.
const MOST_SUSPECTS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MessageObject {
    headers: HeaderFields,
    parts: Parts,
    suspects: Vec<Suspect>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Parts {
    properties: Properties,
    body: MessageBody,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Suspect {
    rule: Rule,
    symptom: Symptom,
    parts: Parts,
}

impl MessageObject {
    /// A message as a session creates it.
    pub fn new(kind: BodyKind) -> Self {
        let parts = Parts { properties: Properties::default(), body: MessageBody::new(kind) };
        Self { headers: HeaderFields::default(), parts, suspects: Vec::new() }
    }

    /// A message as it was delivered. Without a body, it is a text message of unknown text.
    pub fn received(content: &Content, headers: Option<&Headers>) -> Self {
        let parts = Parts {
            properties: Properties::received(&content.properties),
            body: MessageBody::received(content.body.as_ref()),
        };
        let headers = HeaderFields::received(content, headers);
        Self { headers, parts, suspects: Vec::new() }
    }

    pub fn kind(&self) -> BodyKind {
        self.parts.body.kind
    }

    /// The rules that an admitted call put to the test and kept.
    pub fn judge(
        &mut self,
        access: &Access,
        outcome: &Outcome,
        jms: Version,
    ) -> Result<Rules, Mismatch> {
        // These are about what arrives, so only `differences` can find them kept, and a call that
        // throws does not break them.
        let about_arrival = PROP_001 | BODY_001 | MSG_009;
        let kept = match access {
            _ if outcome.why_not_made().is_some() => UNJUDGED,
            Access::SetHeader { header, value } => self.headers.set(*header, value, outcome),
            Access::GetHeader { header } => self.headers.get(*header, outcome),
            Access::WriteRange { .. } => {
                self.judge_parts(&access.usual_form().expect("a range has one"), outcome, jms)
            }
            _ => self.judge_parts(access, outcome, jms),
        };
        kept.map(|rules| rules - about_arrival).map_err(|it| match it.symptom {
            Symptom::AccessThrew(_) if about_arrival.contains(it.rule) => {
                Mismatch { rule: API_003, ..it }
            }
            _ => it,
        })
    }

    /// What a send of this message would carry, unless the specification leaves that open. It has
    /// no body if only the bytes of that are left open (L-58).
    pub fn content(&self) -> Option<Content> {
        let Parts { properties, body } = &self.parts;
        let body = Some(body.value()?).filter(|_| !body.has_modified_string());
        Some(Content { body, properties: properties.values(), ..self.headers.content() })
    }

    /// Whether its correlation ID is bytes, which only the provider's own clients can read.
    pub fn has_native_correlation(&self) -> bool {
        self.headers.has_native_correlation
    }

    /// Whether setting a property must succeed.
    pub fn properties_are_writable(&self) -> bool {
        self.parts.properties.mode == Mode::Writable
    }

    /// A synchronous send has returned, and left these headers.
    pub fn sent(&mut self, headers: Option<&Headers>) {
        self.headers.sent(headers);
        self.parts.properties.mode.sent();
        self.parts.body.sent();
        self.suspects.clear();
        self.suspect(MSG_012, Symptom::SendMadeReadOnly, |it| {
            for mode in [&mut it.properties.mode, &mut it.body.mode] {
                if *mode == Mode::Writable {
                    *mode = Mode::Received;
                }
            }
        });
    }

    fn judge_parts(&mut self, access: &Access, outcome: &Outcome, jms: Version) -> Verdict {
        let before = self.parts.clone();
        let verdict = self.parts.judge(access, outcome, jms);
        let (mut ruled_out, mut culprit) = (Rules::empty(), None);
        self.suspects.retain_mut(|suspect| {
            let theirs = suspect.parts.judge(access, outcome, jms);
            match &theirs {
                Ok(rules) if rules.is_empty() => {}
                Ok(_) => culprit = Some((suspect.rule, suspect.symptom.clone())),
                Err(_) => ruled_out |= suspect.rule,
            }
            theirs.is_ok() && suspect.parts != self.parts
        });
        let kept =
            verdict.map_err(|mismatch| match culprit.filter(|_| is_telling(access, outcome)) {
                Some((rule, symptom)) => mismatch.blamed_on(rule, symptom).losing_state(),
                None => mismatch,
            })?;
        self.raise_suspicions(access, &before);
        Ok(if kept.is_empty() { kept } else { kept | ruled_out })
    }

    fn raise_suspicions(&mut self, access: &Access, before: &Parts) {
        let Parts { properties, body } = before;
        match access {
            Access::ClearProperties {} => {
                self.headers.spare(PROP_004);
                self.suspect(PROP_004, Symptom::ClearLeftProperty, |it| {
                    it.properties = properties.clone();
                    it.properties.mode = Mode::Writable;
                });
                self.suspect(PROP_004, Symptom::ClearLeftPropertiesReadOnly, |it| {
                    it.properties.mode = properties.mode;
                });
                self.suspect(PROP_004, Symptom::ClearTookBody, |it| it.body.empty());
                self.suspect(PROP_004, Symptom::ClearTookBody, |it| it.body.clear());
            }
            Access::ClearBody {} => {
                self.headers.spare(BODY_003);
                self.suspect(BODY_003, Symptom::ClearLeftBody, |it| it.body = body.clone());
                self.suspect(BODY_003, Symptom::ClearLeftBody, |it| {
                    it.body = body.clone();
                    it.body.mode = Mode::Writable;
                });
                self.suspect(BODY_003, Symptom::ClearLeftBodyReadOnly, |it| {
                    it.body.mode = body.mode;
                });
                self.suspect(BODY_003, Symptom::ClearTookProperties, |it| {
                    it.properties.empty();
                });
            }
            Access::Reset {} => {
                self.suspect(BODY_005, Symptom::ResetIgnored, |it| it.body = body.clone());
            }
            Access::GetBody { .. } if self.parts.body.is_rewound() => {
                self.suspect(BODY_019, Symptom::GetBodyLeftUnreset, |it| it.body.exhaust());
            }
            _ => {}
        }
    }

    fn suspect(&mut self, rule: Rule, symptom: Symptom, go_wrong: impl FnOnce(&mut Parts)) {
        let mut parts = self.parts.clone();
        go_wrong(&mut parts);
        if parts != self.parts {
            if self.suspects.len() == MOST_SUSPECTS {
                self.suspects.remove(0);
            }
            self.suspects.push(Suspect { rule, symptom, parts });
        }
    }
}

impl Parts {
    fn judge(&mut self, access: &Access, outcome: &Outcome, jms: Version) -> Verdict {
        let properties = &mut self.properties;
        match access {
            Access::SetProperty { name, value, .. } => {
                properties.set(name.as_deref(), value, outcome)
            }
            Access::GetProperty { name, read_as } => properties.get(name, *read_as, outcome),
            Access::PropertyExists { name } => properties.exists(name, outcome),
            Access::PropertyNames {} => properties.names(outcome),
            Access::ClearProperties {} => {
                Answer::to(Operation::ClearProperties, outcome).returns(PROP_004)?;
                properties.empty();
                properties.mode = Mode::Writable;
                UNJUDGED
            }
            _ => self.body.judge(access, outcome, jms),
        }
    }
}

/// A zero may be a value that was left behind, but just as well a default for one that is absent.
/// Almost any wrong value in a body can fail to convert.
fn is_telling(access: &Access, outcome: &Outcome) -> bool {
    use crate::vocabulary::ExceptionClass::{MessageFormatException, NumberFormatException};
    use Value::*;
    match outcome {
        Outcome::Value(Byte(0) | Short(0) | Char(0) | Int(0) | Long(0) | Float(0) | Double(0)) => {
            false
        }
        Outcome::Threw(_) if matches!(access, Access::GetProperty { .. }) => true,
        Outcome::Threw(it) => ![MessageFormatException, NumberFormatException].contains(&it.class),
        _ => true,
    }
}
