//! A selector's operators and spelling, and how it stands to a message.

use super::{Feature as F, Features, content, when};
use crate::selector::{Comparison, Expr, Literal, Operator, Selector, is_keyword, words};
use crate::vocabulary::{Content, Value};
use std::sync::Arc;

/// The features that a selector has whatever the messages.
pub fn of_selector(text: &str) -> Features {
    read(text).1
}

/// The expression if the text is valid, and the features that the text has by itself.
pub(super) fn read(text: &str) -> (Option<Arc<Expr>>, Features) {
    if text.is_empty() {
        return (None, F::Selector | F::EmptySelector);
    }
    let text = filled_in(text);
    match Selector::parse(&text) {
        Ok(selector) => {
            let expr = selector.expression();
            (Some(Arc::new(expr.clone())), F::Selector | of_spelling(&text) | of_condition(expr))
        }
        Err(_) => (None, F::Selector | F::InvalidSelector),
    }
}

/// With a digit for each `${m1.id}` or `${m1.timestamp}`.
fn filled_in(text: &str) -> String {
    let mut parts = text.split("${");
    let head = parts.next().unwrap_or_default().to_owned();
    parts.fold(head, |all, part| match part.split_once('}') {
        Some((_, rest)) => all + "1" + rest,
        None => all + "${" + part,
    })
}

fn of_spelling(text: &str) -> Features {
    let words = words(text);
    let spaces = |text: &str| text.matches(['\t', '\n', '\r', '\u{c}']).count();
    let in_strings: usize = words.iter().map(|it| spaces(it)).sum();
    let has_bare_not = (0..words.len()).any(|at| begins_with_bare_not(&words[at..]));
    words.iter().map(|it| of_word(it)).collect::<Features>()
        | when(spaces(text) > in_strings, F::OddWhitespace)
        | when(has_bare_not, F::BareNot)
}

/// Whether a NOT comes first, and covers more than the word or the brackets that follow it.
fn begins_with_bare_not(words: &[&str]) -> bool {
    let is_among = |word: &str, all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(word));
    let [not, first, ..] = words else { return false };
    if !is_among(not, &["NOT"]) || (is_keyword(first) && !is_among(first, &["TRUE", "FALSE"])) {
        return false;
    }
    let (mut rest, mut depth) = (words[1..].iter(), 0);
    rest.find(|&&word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth == 0
    });
    rest.next().is_some_and(|next| !is_among(next, &["AND", "OR", ")"]))
}

fn of_word(word: &str) -> Features {
    if is_keyword(word) {
        return when(word.contains(char::is_lowercase), F::LowerCaseKeyword);
    }
    match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => F::RadixLiteral.into(),
        [b'0', b'0'..=b'9', ..] if !word.contains(['.', 'e', 'E']) => F::RadixLiteral.into(),
        [b'0'..=b'9' | b'.', ..] => {
            when(word.contains(['e', 'E']), F::ExponentLiteral)
                | when(word.ends_with(['f', 'F', 'd', 'D']), F::SuffixedLiteral)
        }
        _ => Features::empty(),
    }
}

fn of_condition(expr: &Expr) -> Features {
    of_expr(expr) | when(matches!(expr, Expr::Name(_)), F::BareBoolean)
}

fn of_expr(expr: &Expr) -> Features {
    let is_logical = matches!(expr, Expr::Or(_) | Expr::And(_) | Expr::Not(_));
    let of_operand = if is_logical { of_condition } else { of_expr };
    let own = match expr {
        Expr::Or(_) => F::Or.into(),
        Expr::And(_) => F::And.into(),
        Expr::Not(_) => F::Not.into(),
        Expr::Compare(_, comparison, _) => Features::only(match comparison {
            Comparison::Equal => F::Equals,
            Comparison::NotEqual => F::NotEquals,
            Comparison::Less => F::Less,
            Comparison::LessOrEqual => F::LessOrEqual,
            Comparison::Greater => F::Greater,
            Comparison::GreaterOrEqual => F::GreaterOrEqual,
        }),
        Expr::Between { .. } => F::Between.into(),
        Expr::In { name, list, .. } => {
            F::In | of_name(name) | list.iter().map(|it| of_string(it)).collect::<Features>()
        }
        Expr::Like { name, pattern, escape, .. } => {
            F::Like | of_name(name) | of_string(pattern) | when(escape.is_some(), F::Escape)
        }
        Expr::IsNull { name, .. } => F::IsNull | of_name(name),
        Expr::Arithmetic(_, operator, _) => Features::only(match operator {
            Operator::Add => F::Addition,
            Operator::Subtract => F::Subtraction,
            Operator::Multiply => F::Multiplication,
            Operator::Divide => F::Division,
        }),
        Expr::Signed(..) => F::UnarySign.into(),
        Expr::Name(name) => of_name(name),
        Expr::Literal(literal) => of_literal(literal),
    };
    own | of_precision(expr, &Content::default())
        | expr.operands().into_iter().map(of_operand).collect::<Features>()
}

fn of_literal(literal: &Literal) -> Features {
    match *literal {
        Literal::Boolean(_) => F::BooleanLiteral.into(),
        Literal::String(ref text) => F::StringLiteral | of_string(text),
        Literal::Int(number) => when(number < 0, F::NegativeLiteral),
        Literal::Long(number) => F::LongLiteral | when(number < 0, F::NegativeLiteral),
        Literal::Float(bits) | Literal::Double(bits) => {
            F::ApproximateLiteral | when(f64::from_bits(bits) < 0.0, F::NegativeLiteral)
        }
    }
}

fn of_string(text: &str) -> Features {
    content::of_text(text) | when(text.contains('\''), F::QuoteInLiteral)
}

fn of_name(name: &str) -> Features {
    match name {
        "JMSCorrelationID" => F::CorrelationId.into(),
        "JMSType" => F::TypeHeader.into(),
        "JMSPriority" => F::PriorityHeader.into(),
        "JMSDeliveryMode" => F::DeliveryModeHeader.into(),
        "JMSTimestamp" => F::TimestampHeader.into(),
        "JMSMessageID" => F::MessageIdHeader.into(),
        _ => {
            content::of_property_name(name)
                | when(!name.is_ascii() || name.contains('$'), F::OddIdentifier)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Missing,
    Boolean,
    Whole,
    Float,
    Double,
    String,
}

impl Type {
    fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Float | Self::Double)
    }

    fn is_unlike(self, other: Self) -> bool {
        let is_known = self != Self::Missing && other != Self::Missing;
        is_known && self != other && !(self.is_number() && other.is_number())
    }
}

fn type_of_name(name: &str, content: &Content) -> Type {
    match (name, content.properties.get(name)) {
        ("JMSPriority" | "JMSTimestamp", _) => Type::Whole,
        ("JMSDeliveryMode" | "JMSMessageID", _) => Type::String,
        ("JMSCorrelationID", _) if content.correlation_id.is_some() => Type::String,
        ("JMSType", _) if content.jms_type.is_some() => Type::String,
        (_, None | Some(Value::Null)) => Type::Missing,
        (_, Some(Value::Boolean(_))) => Type::Boolean,
        (_, Some(Value::Float(_))) => Type::Float,
        (_, Some(Value::Double(_))) => Type::Double,
        (_, Some(Value::String(_))) => Type::String,
        (_, Some(_)) => Type::Whole,
    }
}

fn type_of(expr: &Expr, content: &Content) -> Type {
    match expr {
        Expr::Name(name) => type_of_name(name, content),
        Expr::Literal(Literal::String(_)) => Type::String,
        Expr::Literal(Literal::Int(_) | Literal::Long(_)) => Type::Whole,
        Expr::Literal(Literal::Float(_)) => Type::Float,
        Expr::Literal(Literal::Double(_)) => Type::Double,
        Expr::Signed(_, operand) => type_of(operand, content),
        Expr::Arithmetic(left, _, right) => match [left, right].map(|it| type_of(it, content)) {
            [Type::Whole, Type::Whole] => Type::Whole,
            [Type::Whole | Type::Float, Type::Whole | Type::Float] => Type::Float,
            _ => Type::Double,
        },
        _ => Type::Boolean,
    }
}

/// Java computes in the wider of the operands' types, and doubles would give another result.
fn of_precision(expr: &Expr, content: &Content) -> Features {
    let Expr::Arithmetic(_, operator, _) = expr else { return Features::empty() };
    match type_of(expr, content) {
        Type::Whole => when(*operator == Operator::Divide, F::IntegerDivision),
        Type::Float => F::FloatArithmetic.into(),
        _ => Features::empty(),
    }
}

/// Of a selector that meets a message.
pub(super) fn of_pair(expr: &Expr, content: &Content) -> Features {
    let operands = expr.operands();
    let all_are = |wanted: Type| !operands.iter().any(|it| type_of(it, content).is_unlike(wanted));
    let (name, types_agree) = match expr {
        Expr::Name(name) | Expr::IsNull { name, .. } => (Some(name), true),
        Expr::In { name, .. } | Expr::Like { name, .. } => {
            (Some(name), !type_of_name(name, content).is_unlike(Type::String))
        }
        Expr::Compare(left, Comparison::Equal | Comparison::NotEqual, _) => {
            (None, all_are(type_of(left, content)))
        }
        Expr::Or(_) | Expr::And(_) | Expr::Not(_) => (None, all_are(Type::Boolean)),
        _ => (None, all_are(Type::Whole)),
    };
    let is_missing = name.is_some_and(|it| type_of_name(it, content) == Type::Missing);
    operands.iter().map(|it| of_pair(it, content)).collect::<Features>()
        | of_precision(expr, content)
        | when(is_missing, F::SelectorOnMissingProperty)
        | when(!types_agree, F::SelectorOnUnlikeTypes)
}
