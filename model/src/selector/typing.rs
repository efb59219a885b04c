//! What is known of a selector before any message is: the grounds for a semantic refusal.

use super::like::Pattern;
use super::number::{Number, Width};
use super::*;

/// The `JMSX` properties that a provider sets, if it pleases (section 3.5.9).
const SET_BY_PROVIDER: [&str; 7] =
    ["UserID", "AppID", "DeliveryCount", "ProducerTXID", "ConsumerTXID", "RcvTimestamp", "State"];

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Boolean,
    Number,
    String,
}

/// Whether this names a header that selectors cannot, or a property that is the provider's.
pub fn is_providers(name: &str) -> bool {
    match name.strip_prefix("JMSX") {
        Some(rest) => SET_BY_PROVIDER.contains(&rest),
        None => name.starts_with("JMS") && !is_header(name),
    }
}

pub fn is_header(name: &str) -> bool {
    header_type(name).is_some()
}

fn header_type(name: &str) -> Option<Type> {
    match name {
        "JMSPriority" | "JMSTimestamp" => Some(Type::Number),
        "JMSDeliveryMode" | "JMSMessageID" | "JMSCorrelationID" | "JMSType" => Some(Type::String),
        _ => None,
    }
}

/// `None` for a property, which may have any type.
fn type_of(expr: &Expr) -> Option<Type> {
    match expr {
        Expr::Name(name) => header_type(name),
        Expr::Literal(Literal::String(_)) => Some(Type::String),
        Expr::Literal(Literal::Boolean(_)) => Some(Type::Boolean),
        Expr::Literal(_) | Expr::Arithmetic(..) | Expr::Signed(..) => Some(Type::Number),
        _ => Some(Type::Boolean),
    }
}

fn cannot_be(wanted: Type, expr: &Expr) -> bool {
    type_of(expr).is_some_and(|it| it != wanted)
}

pub fn cannot_be_condition(expr: &Expr) -> bool {
    cannot_be(Type::Boolean, expr)
}

/// Whether this node has no defined value for any message, given operands that do.
pub fn is_meaningless(expr: &Expr) -> bool {
    let not_number = |operand: &Expr| cannot_be(Type::Number, operand);
    let not_string = |name: &str| header_type(name) == Some(Type::Number);
    match expr {
        Expr::Compare(left, comparison, right) if comparison.orders() => {
            not_number(left) || not_number(right)
        }
        Expr::Compare(left, _, right) => left.is_condition() || right.is_condition(),
        Expr::Between { value, low, high, .. } => {
            [value, low, high].iter().any(|it| not_number(it))
        }
        Expr::Arithmetic(left, _, right) => not_number(left) || not_number(right),
        Expr::Signed(_, operand) => not_number(operand),
        Expr::In { name, .. } => not_string(name),
        Expr::Like { name, pattern, escape, .. } => {
            not_string(name) || escape.is_some() && Pattern::new(pattern, *escape).is_none()
        }
        _ => false,
    }
}

pub fn may_be_refused(selector: &Expr) -> bool {
    cannot_be_condition(selector) || has_doubt(selector)
}

fn has_doubt(expr: &Expr) -> bool {
    // Java allows no line end in a string literal, and SQL does.
    let spans_lines = |text: &String| text.contains(['\n', '\r']);
    let doubtful = match expr {
        Expr::Or(all) | Expr::And(all) => all.iter().any(cannot_be_condition),
        Expr::Not(operand) => cannot_be_condition(operand),
        Expr::Compare(left, _, right) => is_futile(left, right) || is_futile(right, left),
        Expr::Arithmetic(_, Operator::Divide, divisor)
            if constant(divisor, Width::AsInJava).is_some_and(Number::is_zero) =>
        {
            true
        }
        Expr::Arithmetic(..) | Expr::Signed(..) => {
            match (constant(expr, Width::AsInJava), constant(expr, Width::Widest)) {
                (Some(Number::Int(narrow)), Some(wide)) => Number::Long(narrow.into()) != wide,
                _ => false,
            }
        }
        Expr::In { name, list, .. } => {
            is_providers(name) || list.iter().any(|it| spans_lines(it) || is_no_mode(name, it))
        }
        Expr::Like { name, pattern, .. } => is_providers(name) || spans_lines(pattern),
        Expr::IsNull { name, .. } | Expr::Name(name) => is_providers(name),
        Expr::Literal(Literal::String(text)) => spans_lines(text),
        Expr::Literal(_) | Expr::Between { .. } => false,
    };
    doubtful || is_meaningless(expr) || expr.operands().into_iter().any(has_doubt)
}

/// Whether these two can never be equal.
fn is_futile(one: &Expr, other: &Expr) -> bool {
    match (one, other) {
        (Expr::Name(name), Expr::Literal(Literal::String(text))) if is_no_mode(name, text) => true,
        _ => type_of(one).is_some_and(|it| cannot_be(it, other)),
    }
}

fn is_no_mode(name: &str, text: &str) -> bool {
    name == "JMSDeliveryMode" && !matches!(text, "PERSISTENT" | "NON_PERSISTENT")
}

fn constant(expr: &Expr, width: Width) -> Option<Number> {
    match expr {
        Expr::Literal(literal) => Number::of(literal, width),
        Expr::Signed(Sign::Plus, operand) => constant(operand, width),
        Expr::Signed(Sign::Minus, operand) => constant(operand, width).map(Number::negated),
        Expr::Arithmetic(left, operator, right) => {
            constant(left, width)?.apply(*operator, constant(right, width)?)
        }
        _ => None,
    }
}
