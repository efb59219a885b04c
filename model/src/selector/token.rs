//! Splits a selector into tokens.

use super::numeral::Numeral;
use super::{SelectorError, contested};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

pub const KEYWORDS: [&str; 11] =
    ["NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE"];

const SYMBOLS: [&str; 13] = ["<>", "<=", ">=", "=", "<", ">", "+", "-", "*", "/", "(", ")", ","];

/// What begins a comment, an operator or a quoted name in SQL, in Java or in some dialect.
const FOREIGN: [&str; 20] = [
    "--", "/*", "//", "==", "!=", "&&", "||", "<<", ">>", "\\u", "!", "&", "|", "%", "^", "~",
    "\"", "`", "[", ":",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A keyword in upper case, or a symbol.
    Fixed(&'static str),
    Name(&'a str),
    String(String),
    Number(Numeral<'a>),
}

type Scanned<'a> = (usize, Result<Token<'a>, SelectorError>);

/// Yields each word with its token, and goes on after a bad one.
pub struct Lexer<'a> {
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = (&'a str, Result<Token<'a>, SelectorError>);

    fn next(&mut self) -> Option<Self::Item> {
        // ASCII white space is exactly Java's.
        let text = self.rest.trim_ascii_start();
        let (length, token) = match text.chars().next()? {
            '\'' => string(text),
            first if starts_name(first) => word(text),
            first => number(text).unwrap_or_else(|| symbol(text, first)),
        };
        self.rest = &text[length..];
        Some((&text[..length], token))
    }
}

/// `Character.isJavaIdentifierStart`.
fn starts_name(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() {
        return character.is_ascii_alphabetic() || matches!(character, '_' | '$');
    }
    matches!(
        character.general_category(),
        UppercaseLetter
            | LowercaseLetter
            | TitlecaseLetter
            | ModifierLetter
            | OtherLetter
            | LetterNumber
            | CurrencySymbol
            | ConnectorPunctuation
    )
}

/// `Character.isJavaIdentifierPart`, less the characters that Java ignores in a name.
fn continues_name(character: char) -> bool {
    use GeneralCategory::*;
    starts_name(character)
        || matches!(character.general_category(), DecimalNumber | NonspacingMark | SpacingMark)
}

pub fn keyword(word: &str) -> Option<&'static str> {
    KEYWORDS.into_iter().find(|it| it.eq_ignore_ascii_case(word))
}

fn word(text: &str) -> Scanned<'_> {
    let word = &text[..text.find(|it| !continues_name(it)).unwrap_or(text.len())];
    let token = if word.is_ascii() {
        Ok(keyword(word).map_or(Token::Name(word), Token::Fixed))
    } else if word.chars().any(|it| it.len_utf16() > 1) {
        contested("Java has two answers to whether a surrogate pair may be in a name")
    } else if keyword(&word.to_lowercase().to_uppercase()).is_some() {
        contested(format!("{word} is a keyword if case is ignored beyond ASCII"))
    } else {
        Ok(Token::Name(word))
    };
    (word.len(), token)
}

fn string(text: &str) -> Scanned<'_> {
    let mut end = 0;
    while text[end..].starts_with('\'') {
        let Some(inside) = text[end + 1..].find('\'') else {
            let error = SelectorError::Syntax("a string has no closing quote".into());
            return (text.len(), Err(error));
        };
        end += inside + 2;
    }
    (end, Ok(Token::String(text[1..end - 1].replace("''", "'"))))
}

fn number(text: &str) -> Option<Scanned<'_>> {
    let (length, numeral) = Numeral::scan(text)?;
    let rest = &text[length..];
    if rest.starts_with(starts_name) && matches!(word(rest).1, Ok(Token::Fixed(_))) {
        return Some((length, contested("nothing separates a number from a keyword")));
    }
    Some((length, numeral.map(Token::Number)))
}

fn symbol(text: &str, first: char) -> Scanned<'_> {
    use GeneralCategory::{Control, Format, Unassigned};
    if let Some(foreign) = FOREIGN.into_iter().find(|it| text.starts_with(it)) {
        // Two minus signs are valid as such, though other dialects begin a comment with them.
        let error = if foreign == "--" { SelectorError::Contested } else { SelectorError::Foreign };
        return (foreign.len(), Err(error(format!("{foreign} belongs to other dialects"))));
    }
    if let Some(symbol) = SYMBOLS.into_iter().find(|it| text.starts_with(it)) {
        return (symbol.len(), Ok(Token::Fixed(symbol)));
    }
    // Java ignores some of these in a name, and dialects allow dots there.
    let doubtful = first == '.'
        || first.is_whitespace()
        || matches!(first.general_category(), Control | Format | Unassigned);
    let error = if doubtful { SelectorError::Contested } else { SelectorError::Syntax };
    (first.len_utf8(), Err(error(format!("no token begins with {first:?}"))))
}
