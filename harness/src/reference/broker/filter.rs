//! Message selectors (section 3.8), which the model's pure functions parse and evaluate.

use super::*;
use jms_model::selector::{Selectable, Selector};

/// Whether a message matches a selector.
pub type Test = Rc<dyn Fn(&Message) -> bool>;

/// Turns a selector into its test, or refuses it.
pub type Compiler = Rc<dyn Fn(&str) -> Result<Test, Exception>>;

/// A selector with its text. The default admits everything.
#[derive(Clone, Default)]
pub struct Filter(pub Option<(Rc<str>, Test)>);

impl Filter {
    pub fn text(&self) -> Option<&str> {
        self.0.as_ref().map(|(text, _)| &**text)
    }

    pub fn admits(&self, message: &Message) -> bool {
        self.0.as_ref().is_none_or(|(_, test)| test(message))
    }
}

impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

pub fn parse(text: &str) -> Result<Selector, Exception> {
    Selector::parse(text)
        .or_else(|error| throw(ExceptionClass::InvalidSelectorException, &error.to_string()))
}

/// Where the specification leaves the result undefined, the message does not match.
pub fn matches(selector: &Selector, Message { content, headers, .. }: &Message) -> bool {
    let Headers { non_persistent, priority, .. } = *headers;
    let selectable = Selectable { content, non_persistent, priority, headers: Some(headers) };
    selector.evaluate(&selectable).matches == Some(true)
}

pub fn compile(text: &str) -> Result<Test, Exception> {
    let selector = parse(text)?;
    Ok(Rc::new(move |message| matches(&selector, message)))
}

impl Broker {
    pub(super) fn filter(&self, selector: Option<&str>) -> Result<Filter, Exception> {
        let Some(text) = selector.filter(|text| !text.is_empty()) else {
            return Ok(Filter::default());
        };
        Ok(Filter(Some((text.into(), (self.compiler)(text)?))))
    }
}
