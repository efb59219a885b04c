//! Message selectors (section 3.8.1): their syntax, and which messages they match.
//!
//! Where the specification is unclear this module says so, and never picks a reading.

mod evaluation;
mod expression;
mod like;
mod number;
mod numeral;
mod parser;
#[cfg(test)]
mod tests;
mod token;
mod typing;

pub use evaluation::{Evaluation, Selectable};
pub use expression::{Comparison, Expr, Literal, Operator, Sign};
pub(crate) use token::KEYWORDS;

use jms_specs::Rules;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

/// A selector may have this many bytes.
pub const MAX_LENGTH: usize = 65_536;

/// Brackets may nest this deep, and so may operators. A chain of `AND` or of `OR` is one level.
pub const MAX_DEPTH: usize = 100;

/// A valid selector. It displays and compares as it was spelt; its [`Expr`] has one plain spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selector {
    text: Arc<str>,
    expression: Arc<Expr>,
    spelling: Spelling,
}

/// The rules that a selector's text puts to the test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Spelling {
    rules: Rules,
    /// Those under which a misreading would change the meaning without a refusal, as `010` would.
    subtle: Rules,
    /// It has two `NOT`s or two signs in a row, which SQL92 allows only with brackets between.
    stacks_prefixes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum SelectorError {
    /// No fair reading of the specification makes the text valid.
    #[error("the selector is invalid: {0}")]
    Syntax(String),
    /// Vendor syntax (L-50).
    #[error("the selector is not standard: {0}")]
    Foreign(String),
    /// A text whose validity the specification leaves open.
    #[error("the selector is not portable: {0}")]
    Contested(String),
    #[error("the selector is longer than {MAX_LENGTH} bytes")]
    TooLong,
    #[error("the selector nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
}

impl Selector {
    /// The empty string means "no selector" (SEL-002), which is for the caller to handle.
    pub fn parse(text: &str) -> Result<Self, SelectorError> {
        if text.len() > MAX_LENGTH {
            return Err(SelectorError::TooLong);
        }
        let (expression, spelling) = parser::parse(text)?;
        Ok(Self { text: text.into(), expression: expression.into(), spelling })
    }

    pub fn expression(&self) -> &Expr {
        &self.expression
    }

    /// Whether a provider may refuse it on semantic grounds (SEL-004, L-49), or as beyond SQL92.
    pub fn may_be_refused(&self) -> bool {
        self.spelling.stacks_prefixes || typing::may_be_refused(&self.expression)
    }

    /// The lexical and grammar rules that its spelling puts to the test.
    pub fn syntax_rules(&self) -> Rules {
        self.spelling.rules | self.spelling.subtle
    }

    pub fn evaluate(&self, message: &Selectable) -> Evaluation {
        evaluation::evaluate(&self.expression, self.spelling, message)
    }
}

/// Makes a selector of a tree that was built or rewritten. No limit is checked.
impl From<Expr> for Selector {
    fn from(expression: Expr) -> Self {
        let text = expression.to_string().into();
        Self { text, expression: expression.into(), spelling: Spelling::default() }
    }
}

impl Display for Selector {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// The tokens of any text as they are spelt, valid or not, without the white space between them.
pub fn words(text: &str) -> Vec<&str> {
    token::Lexer::new(text).map(|(word, _)| word).collect()
}

/// Whatever its case. `NULL`, `TRUE` and `FALSE` count.
pub fn is_keyword(word: &str) -> bool {
    token::keyword(word).is_some()
}

fn contested<T>(what: impl Into<String>) -> Result<T, SelectorError> {
    Err(SelectorError::Contested(what.into()))
}
