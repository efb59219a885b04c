//! A selector that a provider has accepted (section 3.8.1).

use super::*;
use crate::selector::{Expr, Selectable, Selector, SelectorError};
use crate::spec::verdict::when;
use jms_specs::{Rule, Rules};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    /// As the trace spells it.
    pub text: Arc<str>,
    /// Absent if the specification leaves open whether the text is a selector at all.
    pub selector: Option<Arc<Selector>>,
}

pub struct Selection {
    /// Absent where the specification does not say (L-49).
    pub matches: Option<bool>,
    /// The most specific of the rules that decide it.
    pub rule: Rule,
    pub rules: Rules,
}

impl Filter {
    pub fn select(&self, message: &Message) -> Selection {
        let plain = Content::default();
        let content = message.detail.as_ref().map_or(Some(&plain), |it| it.content.as_ref());
        let (Some(content), Some(selector)) = (content, &self.selector) else {
            return Selection { matches: None, rule: Rule::SEL_001, rules: Rules::empty() };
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

/// Whether the filter, if there is one, takes the message. Absent where that is unspecified.
pub fn selects(filter: &Option<Filter>, message: &Message) -> Option<bool> {
    filter.as_ref().map_or(Some(true), |it| it.select(message).matches)
}

impl State {
    /// The selector with each `${m1.id}` and `${m1.timestamp}` filled in, if sends gave those.
    pub(crate) fn with_headers(&self, selector: &str) -> Option<String> {
        let mut pieces = selector.split("${m");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (reference, rest) = piece.split_once('}')?;
            let (number, header) = reference.split_once('.')?;
            let headers = self.messages.get(&MessageId(number.parse().ok()?))?.headers()?;
            filled += &match header {
                "id" => headers.id.as_ref()?.replace('\'', "''"),
                "timestamp" => headers.timestamp.to_string(),
                _ => return None,
            };
            filled += rest;
        }
        Some(filled)
    }

    pub(crate) fn parse_filter(&self, text: &str) -> Option<Result<Filter, SelectorError>> {
        Some(match Selector::parse(&self.with_headers(text)?) {
            Err(SelectorError::Contested(_)) => Ok(Filter { text: text.into(), selector: None }),
            parsed => parsed.map(|it| Filter { text: text.into(), selector: Some(Arc::new(it)) }),
        })
    }
}
