//! Whether a message matches, and which rules say so.

use super::like::Pattern;
use super::number::{Number, Width};
use super::typing::{cannot_be_condition, is_header, is_meaningless, is_providers};
use super::*;
use crate::vocabulary::{Content, Headers, Value};
use jms_specs::Rule::{self, *};
use std::cmp::Ordering;
use std::mem::take;

/// The most specific rules, in order. A subtle spelling ranks after these.
const SPECIFIC: [Rule; 9] =
    [SEL_024, SEL_023, SEL_022, SEL_021, SEL_014, SEL_017, SEL_019, SEL_012, SEL_005];

/// The rules that most selectors rest on, in order. Any other spelling ranks after these.
const GENERAL: [Rule; 8] = [SEL_015, SEL_016, SEL_020, SEL_013, SEL_025, SEL_011, SEL_026, SEL_018];

/// What a selector can see of a message.
#[derive(Clone, Copy, Debug)]
pub struct Selectable<'a> {
    pub content: &'a Content,
    pub non_persistent: bool,
    pub priority: i32,
    /// Without these, `JMSMessageID` and `JMSTimestamp` are undefined.
    pub headers: Option<&'a Headers>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Evaluation {
    /// `None` if a corner that the specification leaves undefined could change the result.
    pub matches: Option<bool>,
    /// The most specific of `rules`: the one to blame, once the selector is as small as can be.
    pub rule: Rule,
    /// The rules that the result rested on, with those that the selector's spelling tests.
    pub rules: Rules,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Unknown,
    True,
}

/// The least and the most that a condition can be. They differ only in undefined corners.
#[derive(Clone, Copy, PartialEq)]
struct Bounds(Truth, Truth);

const FALSE: Bounds = Bounds(Truth::False, Truth::False);
const UNKNOWN: Bounds = Bounds(Truth::Unknown, Truth::Unknown);
const TRUE: Bounds = Bounds(Truth::True, Truth::True);
const ANY: Bounds = Bounds(Truth::False, Truth::True);

impl Bounds {
    fn of(holds: bool) -> Self {
        if holds { TRUE } else { FALSE }
    }

    fn and(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    fn or(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    fn negated_if(self, negated: bool) -> Self {
        let not = |truth| [Truth::True, Truth::Unknown, Truth::False][truth as usize];
        if negated { Self(not(self.1), not(self.0)) } else { self }
    }
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    Null,
    Boolean(bool),
    Number(Number),
    String(&'a str),
    Undefined,
}

struct Evaluator<'a> {
    message: &'a Selectable<'a>,
    width: Width,
    rules: Rules,
    /// Something was erroneous, so a provider may give up on the whole selector and not match.
    may_abort: bool,
    /// A result was rounded, truncated or wrapped, so a wrong answer need not be one of precedence.
    is_inexact: bool,
}

pub fn evaluate(expr: &Expr, spelling: Spelling, message: &Selectable) -> Evaluation {
    let [(matches, rules, is_inexact), (when_widest, ..)] =
        [Width::AsInJava, Width::Widest].map(|width| {
            let mut evaluator = Evaluator::new(message, width);
            let matches = match evaluator.condition(expr) {
                TRUE if !evaluator.may_abort => Some(true),
                Bounds(_, Truth::True) => None,
                _ => Some(false),
            };
            (matches, evaluator.rules, evaluator.is_inexact)
        });
    let first = |order: &[Rule]| order.iter().copied().find(|&rule| rules.contains(rule));
    let rule = first(&SPECIFIC)
        .or(spelling.subtle.iter().next())
        .or(first(if is_inexact { &[SEL_016] } else { &[] }))
        .or(first(&GENERAL))
        .or(spelling.rules.iter().next_back());
    Evaluation {
        matches: matches.filter(|_| matches == when_widest),
        rule: rule.unwrap_or(SEL_001),
        rules: rules | spelling.rules | spelling.subtle | SEL_001,
    }
}

impl Expr {
    /// The value of an arithmetic expression, if it has one, with literals typed as in Java.
    pub fn number(&self, message: &Selectable) -> Option<Value> {
        let Operand::Number(number) = Evaluator::new(message, Width::AsInJava).operand(self) else {
            return None;
        };
        Some(match number {
            Number::Int(value) => Value::Int(value),
            Number::Long(value) => Value::Long(value),
            Number::Float(value) => Value::float(value),
            Number::Double(value) => Value::double(value),
        })
    }
}

impl<'a> Evaluator<'a> {
    fn new(message: &'a Selectable<'a>, width: Width) -> Self {
        Self { message, width, rules: Rules::new(), may_abort: false, is_inexact: false }
    }

    fn erroneous<T>(&mut self, result: T) -> T {
        self.may_abort = true;
        result
    }

    fn condition(&mut self, expr: &'a Expr) -> Bounds {
        if cannot_be_condition(expr) || is_meaningless(expr) {
            return self.erroneous(ANY);
        }
        match expr {
            Expr::Or(operands) => self.junction(operands, TRUE, Bounds::or),
            Expr::And(operands) => self.junction(operands, FALSE, Bounds::and),
            Expr::Not(operand) => {
                self.rules |= SEL_020;
                self.condition(operand).negated_if(true)
            }
            Expr::Compare(left, comparison, right) => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.compare(left, *comparison, right)
            }
            Expr::Between { value, negated, low, high } => {
                self.rules |= SEL_021;
                let [value, low, high] = [value, low, high].map(|it| self.numeric(it));
                let above = self.compare(value, Comparison::GreaterOrEqual, low);
                above.and(self.compare(value, Comparison::LessOrEqual, high)).negated_if(*negated)
            }
            Expr::In { name, negated, list } => {
                self.rules |= SEL_022;
                self.test(name, |text| Some(list.iter().any(|it| it == text))).negated_if(*negated)
            }
            Expr::Like { name, negated, pattern, escape } => {
                self.rules |= SEL_023;
                let mut escaped = false;
                let result = self.test(name, |text| {
                    escaped = escape.is_some_and(|it| pattern.contains(it));
                    Pattern::new(pattern, *escape)?.matches(text)
                });
                if escaped {
                    self.rules |= SEL_024;
                }
                result.negated_if(*negated)
            }
            Expr::IsNull { name, negated } => {
                self.rules |= SEL_025;
                match self.look_up(name) {
                    Operand::Undefined => ANY,
                    value => Bounds::of(matches!(value, Operand::Null) != *negated),
                }
            }
            _ => {
                self.rules |= SEL_026;
                match self.operand(expr) {
                    Operand::Boolean(value) => Bounds::of(value),
                    Operand::Null => UNKNOWN,
                    _ => self.erroneous(ANY),
                }
            }
        }
    }

    /// `AND` or `OR`, of which one operand that is `decisive` settles the result.
    fn junction(
        &mut self,
        operands: &'a [Expr],
        decisive: Bounds,
        join: fn(Bounds, Bounds) -> Bounds,
    ) -> Bounds {
        let earlier = take(&mut self.rules);
        let parts: Vec<_> =
            operands.iter().map(|it| (it, self.condition(it), take(&mut self.rules))).collect();
        let result = parts.iter().map(|part| part.1).fold(decisive.negated_if(true), join);
        self.rules = earlier | SEL_020;
        let mut after_not = false;
        for (operand, truth, rules) in parts {
            if truth == result || result.0 != result.1 {
                self.rules |= rules;
            }
            // Grouped otherwise, a nested chain or an earlier NOT would overturn the result.
            let overruled = matches!(operand, Expr::And(_) | Expr::Or(_)) && truth != result;
            if result == decisive && (overruled || after_not && truth == decisive) {
                self.rules |= SEL_015;
            }
            after_not |= matches!(operand, Expr::Not(_));
        }
        result
    }

    fn test(&mut self, name: &str, holds: impl FnOnce(&str) -> Option<bool>) -> Bounds {
        match self.look_up(name) {
            Operand::Null => UNKNOWN,
            Operand::String(text) => holds(text).map_or(ANY, Bounds::of),
            Operand::Undefined => ANY,
            Operand::Boolean(_) | Operand::Number(_) => self.erroneous(ANY),
        }
    }

    fn compare(&mut self, left: Operand, comparison: Comparison, right: Operand) -> Bounds {
        use Operand::*;
        let ordering = match (left, right) {
            (Undefined, _) | (_, Undefined) => return ANY,
            (Null, _) | (_, Null) => {
                self.rules |= SEL_019;
                return UNKNOWN;
            }
            (Number(left), Number(right)) => {
                if !left.has_type_of(right) {
                    self.rules |= SEL_016;
                }
                // SQL has no NaN, and Java has two orders for it.
                let Some(ordering) = left.compare(right) else { return ANY };
                ordering
            }
            (String(_) | Boolean(_), String(_) | Boolean(_)) if comparison.orders() => {
                return self.erroneous(ANY);
            }
            (Boolean(left), Boolean(right)) => {
                self.rules |= SEL_018;
                left.cmp(&right)
            }
            (String(left), String(right)) => {
                self.rules |= SEL_018;
                if left != right && left.eq_ignore_ascii_case(right) {
                    self.rules |= SEL_005;
                }
                left.cmp(right)
            }
            (String(_), _) | (_, String(_)) => {
                self.rules |= SEL_014 | SEL_017;
                return FALSE;
            }
            _ => {
                self.rules |= SEL_017;
                return FALSE;
            }
        };
        Bounds::of(match comparison {
            Comparison::Equal => ordering == Ordering::Equal,
            Comparison::NotEqual => ordering != Ordering::Equal,
            Comparison::Less => ordering == Ordering::Less,
            Comparison::LessOrEqual => ordering != Ordering::Greater,
            Comparison::Greater => ordering == Ordering::Greater,
            Comparison::GreaterOrEqual => ordering != Ordering::Less,
        })
    }

    /// An operand that has to be a number or NULL.
    fn numeric(&mut self, expr: &'a Expr) -> Operand<'a> {
        match self.operand(expr) {
            Operand::Boolean(_) | Operand::String(_) => self.erroneous(Operand::Undefined),
            operand => operand,
        }
    }

    fn operand(&mut self, expr: &'a Expr) -> Operand<'a> {
        match expr {
            _ if is_meaningless(expr) => self.erroneous(Operand::Undefined),
            Expr::Name(name) => self.look_up(name),
            Expr::Literal(Literal::Boolean(value)) => Operand::Boolean(*value),
            Expr::Literal(Literal::String(text)) => Operand::String(text),
            Expr::Literal(literal) => {
                Number::of(literal, self.width).map_or(Operand::Undefined, Operand::Number)
            }
            Expr::Signed(sign, operand) => match self.numeric(operand) {
                Operand::Number(number) => {
                    self.rules |= SEL_016;
                    Operand::Number(if *sign == Sign::Minus { number.negated() } else { number })
                }
                other => other,
            },
            Expr::Arithmetic(left, operator, right) => self.arithmetic(left, *operator, right),
            _ => self.erroneous(Operand::Undefined),
        }
    }

    fn arithmetic(&mut self, left: &'a Expr, operator: Operator, right: &'a Expr) -> Operand<'a> {
        let associates = matches!(operator, Operator::Add | Operator::Multiply);
        let grouping_matters = |operand: &Expr| matches!(operand, Expr::Arithmetic(_, inner, _) if *inner != operator || !associates);
        match (self.numeric(left), self.numeric(right)) {
            (Operand::Number(first), Operand::Number(second)) => {
                self.rules |= SEL_016;
                if grouping_matters(left) || grouping_matters(right) {
                    self.rules |= SEL_015;
                }
                let result = first.apply(operator, second);
                let in_doubles = first.to_double().apply(operator, second);
                self.is_inexact |= result.map(Number::to_double) != in_doubles;
                result.map_or_else(|| self.erroneous(Operand::Undefined), Operand::Number)
            }
            (_, Operand::Number(divisor)) if operator == Operator::Divide && divisor.is_zero() => {
                self.erroneous(Operand::Undefined)
            }
            (Operand::Undefined, _) | (_, Operand::Undefined) => self.erroneous(Operand::Undefined),
            _ => Operand::Null,
        }
    }

    fn look_up(&mut self, name: &str) -> Operand<'a> {
        let Selectable { content, non_persistent, priority, headers } = *self.message;
        let text =
            |text: &'a Option<String>| text.as_deref().map_or(Operand::Null, Operand::String);
        if is_header(name) {
            self.rules |= SEL_011;
        }
        let value = match name {
            "JMSDeliveryMode" => {
                self.rules |= SEL_012;
                Operand::String(if non_persistent { "NON_PERSISTENT" } else { "PERSISTENT" })
            }
            "JMSPriority" => Operand::Number(Number::Int(priority)),
            "JMSMessageID" => headers.map_or(Operand::Undefined, |it| text(&it.id)),
            "JMSTimestamp" => {
                headers.map_or(Operand::Undefined, |it| Operand::Number(Number::Long(it.timestamp)))
            }
            "JMSCorrelationID" => text(&content.correlation_id),
            "JMSType" => text(&content.jms_type),
            _ if is_providers(name) => self.erroneous(Operand::Undefined),
            _ => self.property(name),
        };
        if matches!(value, Operand::Null) {
            self.rules |= SEL_013;
        }
        value
    }

    fn property(&mut self, name: &str) -> Operand<'a> {
        let properties = &self.message.content.properties;
        let Some(value) = properties.get(name) else {
            if properties.keys().any(|it| it.eq_ignore_ascii_case(name)) {
                self.rules |= SEL_005;
            }
            return Operand::Null;
        };
        if matches!(value, Value::Byte(_) | Value::Short(_)) {
            self.rules |= SEL_016;
        }
        match *value {
            Value::Null => Operand::Null,
            Value::Boolean(value) => Operand::Boolean(value),
            Value::Byte(value) => Operand::Number(Number::Int(value.into())),
            Value::Short(value) => Operand::Number(Number::Int(value.into())),
            Value::Int(value) => Operand::Number(Number::Int(value)),
            Value::Long(value) => Operand::Number(Number::Long(value)),
            Value::Float(bits) => Operand::Number(Number::Float(f32::from_bits(bits))),
            Value::Double(bits) => Operand::Number(Number::Double(f64::from_bits(bits))),
            Value::String(ref text) => Operand::String(text),
            _ => self.erroneous(Operand::Undefined),
        }
    }
}
