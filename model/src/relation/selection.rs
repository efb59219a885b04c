//! Consumers' selectors (section 3.8.1).

use super::provenance::when;
use super::state::Message;
use super::store::Definition;
use super::{Allowed, Breach, Misuse, Ruling, Severity, State, Symptom, Turn};
use crate::selector::{Expr, Selectable, Selector, SelectorError};
use crate::vocabulary::ExceptionClass::InvalidSelectorException;
use crate::vocabulary::*;
use jms_specs::{Rule, Rule::*, Rules};
use std::sync::Arc;

/// A selector that a provider has accepted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    /// As the trace spells it.
    pub text: Arc<str>,
    /// Absent if the specification leaves open whether the text is a selector at all.
    selector: Option<Arc<Selector>>,
}

pub(super) struct Selection {
    /// Absent where the specification does not say (L-49).
    pub matches: Option<bool>,
    /// The most specific of the rules that decide it.
    pub rule: Rule,
    pub rules: Rules,
}

impl Selection {
    /// The rules that a wrong result may be due to. An unusual name is refused if it is misread.
    pub fn suspects(&self) -> Rules {
        self.rules - SEL_010
    }
}

impl Filter {
    pub fn select(&self, message: &Message) -> Selection {
        let plain = Content::default();
        let content = message.detail.as_ref().map_or(Some(&plain), |it| it.content.as_ref());
        let (Some(content), Some(selector)) = (content, &self.selector) else {
            return Selection { matches: None, rule: SEL_001, rules: Rules::empty() };
        };
        let (Settings { non_persistent, priority, .. }, headers) =
            (message.settings(), message.headers());
        let result = selector.evaluate(&Selectable { content, non_persistent, priority, headers });
        let rules = when(result.matches.is_some(), result.rules | selector.syntax_rules());
        Selection { matches: result.matches, rule: result.rule, rules }
    }

    fn expression(&self) -> Option<&Expr> {
        self.selector.as_deref().map(Selector::expression)
    }

    /// The same selector, spelt otherwise (L-14).
    pub fn respells(&self, other: &Self) -> bool {
        self.text != other.text
            && self.expression().zip(other.expression()).is_none_or(|(one, other)| one == other)
    }
}

impl State {
    /// The selector with each `${m1.id}` and `${m1.timestamp}` filled in.
    pub fn fill_in(&self, selector: &str) -> Result<String, Misuse> {
        let mut pieces = selector.split("${m");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let header = piece.split_once('}').and_then(|(reference, rest)| {
                let (number, header) = reference.split_once('.')?;
                let headers = self.messages.get(MessageId(number.parse().ok()?))?.headers()?;
                match header {
                    "id" => Some(headers.id.as_ref()?.replace('\'', "''") + rest),
                    "timestamp" => Some(headers.timestamp.to_string() + rest),
                    _ => None,
                }
            });
            filled += &header.ok_or(Misuse::Undefined("no earlier send gave that header"))?;
        }
        Ok(filled)
    }

    pub(super) fn parse(&self, text: &str) -> Result<Result<Filter, SelectorError>, Misuse> {
        match Selector::parse(&self.fill_in(text)?) {
            Err(SelectorError::TooLong) => {
                Err(Misuse::Undefined("the selector is longer than jmscheck reads"))
            }
            Err(SelectorError::TooDeep) => {
                Err(Misuse::Undefined("the selector nests deeper than jmscheck reads"))
            }
            Err(SelectorError::Contested(_)) => {
                Ok(Ok(Filter { text: text.into(), selector: None }))
            }
            parsed => {
                Ok(parsed.map(|it| Filter { text: text.into(), selector: Some(Arc::new(it)) }))
            }
        }
    }

    /// What a queue consumer's selector makes of a message. A subscription has applied its own.
    pub(super) fn selection(&self, consumer: ConsumerId, message: MessageId) -> Option<Selection> {
        Some(self[consumer].filter.as_ref()?.select(&self[message]))
    }
}

impl Turn<'_> {
    /// What the call asks for, unless its selector settles the call's result.
    pub(super) fn define(
        &mut self,
        destination: Destination,
        selector: &Option<String>,
        no_local: bool,
    ) -> Option<Definition> {
        let mut definition = Definition { destination, filter: None, no_local, shared: None };
        let refused = self.thrown() == Some(InvalidSelectorException);
        let text = match selector.as_deref() {
            Some("") if refused => return self.returned(SEL_002).then_some(definition),
            Some("") | None => return Some(definition),
            Some(text) => text,
        };
        match self.state.parse(text).ok()? {
            Ok(filter) if !refused => {
                definition.filter = Some(filter);
                return Some(definition);
            }
            Ok(Filter { selector: Some(selector), .. }) if !selector.may_be_refused() => {
                let breach = Breach::new(SEL_001, Symptom::SelectorRefused, Allowed::Return);
                self.report(breach.amid(selector.syntax_rules()));
            }
            Ok(_) => {}
            Err(error) => self.refuse_selector(&error),
        }
        // A refusal may come after the old subscription is gone, or after a context has started.
        let named = matches!(self.call, Call::CreateDurable { .. } | Call::CreateShared { .. });
        self.ruling.ends_trace |= named && self.names_a_subscription();
        None
    }

    fn refuse_selector(&mut self, error: &SelectorError) {
        let contested = matches!(error, SelectorError::Foreign(_));
        if self.thrown().is_some() && (contested || self.is_refused_for_another_cause()) {
            return;
        }
        let Some(mut breach) = self.unless_refused(SEL_003, InvalidSelectorException) else {
            return;
        };
        breach.symptom = match (self.thrown(), contested) {
            (Some(class), _) => Symptom::BadSelectorThrew(class),
            (None, false) => Symptom::BadSelectorAccepted,
            (None, true) => Symptom::ForeignSelectorAccepted,
        };
        self.report_and_end(if contested { breach.at_most(Severity::Note) } else { breach });
    }

    /// When errors coincide, any of their exceptions will do (L-42).
    fn is_refused_for_another_cause(&self) -> bool {
        if self.thrown() == Some(InvalidSelectorException) {
            return false;
        }
        // A selector that is valid, and that no subscription has.
        let mut call = self.call.clone();
        _ = call.selector_mut().map(|selector| selector.replace("unheard_of = 1".to_owned()));
        let (mut state, ruling) = (self.state.clone(), Ruling::default());
        let mut twin = Turn { state: &mut state, call: &call, ruling, ..*self };
        twin.judge_on_open_objects();
        twin.ruling.breaches.is_empty() && twin.ruling.undecided.is_none()
    }

    pub(super) fn get_selector(&mut self, id: ConsumerId) {
        let store = &self.state[self.state[id].store];
        let selects = self.state[id].filter.is_some() || store.definition.filter.is_some();
        match self.outcome {
            Outcome::Value(_) if selects => {}
            Outcome::Value(Value::Null) => self.exercise(SEL_002),
            Outcome::Value(_) => {
                let symptom = Symptom::EmptySelectorNotNull;
                self.report(
                    Breach::new(SEL_002, symptom, Allowed::Null)
                        .because(self.state[id].created.did("created"), id),
                );
            }
            _ => _ = self.returned(API_003),
        }
    }

    /// The breach of delivering or showing a message that the selector rejects.
    pub(super) fn mismatch(
        &self,
        id: MessageId,
        selection: &Selection,
        allowed: Allowed,
    ) -> Breach {
        Breach::new(SEL_001, Symptom::SelectorLetThrough, allowed)
            .amid(selection.rule)
            .perhaps(selection.suspects())
            .because(*self.state[id].sent, id)
    }
}
