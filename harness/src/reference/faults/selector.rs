//! Faults of selectors. Each refuses a valid text, or rewrites the tree before it is evaluated.

use super::super::broker::filter::{Test, matches, parse};
use super::*;
use ExceptionClass::InvalidSelectorException;
use Fault::*;
use jms_model::selector::{Comparison, Expr, Literal, Operator, Selector, words};

const KEYWORDS: [&str; 11] =
    ["NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE"];

/// Trailing text is looked for after at most this many tokens, which keeps the search quick.
const LONGEST_PREFIX: usize = 64;

impl Saboteur {
    pub(super) fn on_selectors(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        let is_empty = self.fault == EmptySelectorIsRefused
            && call.clone().selector_mut()?.as_deref() == Some("");
        (is_empty && broker.is_open(call.subject()?))
            .then(|| throw(InvalidSelectorException, "an expression is expected"))
    }
}

pub fn miscompile(faults: EnumSet<Fault>, text: &str) -> Result<Test, Exception> {
    let tokens = words(text);
    if faults.iter().any(|fault| refuses(fault, text, &tokens)) {
        return throw(InvalidSelectorException, "unexpected token");
    }
    let selector = parse(text).or_else(|error| {
        let most = if faults.contains(TrailingTextIsIgnored) {
            tokens.len().min(LONGEST_PREFIX)
        } else {
            0
        };
        (1..most).rev().find_map(|length| parse(&tokens[..length].join(" ")).ok()).ok_or(error)
    })?;
    Ok(Rc::new(move |message| {
        let mut tree = selector.expression().clone();
        if faults.contains(BareBooleanIsFalse) && is_true_property(&tree, message) {
            return false;
        }
        for fault in faults - UnknownMatches - BareBooleanIsFalse {
            tree.rewrite(&mut |node| {
                if let Some(wrong) = misread(fault, node, message) {
                    *node = wrong;
                }
            });
        }
        if faults.contains(UnknownMatches) {
            return !holds(Expr::Not(tree.into()), message);
        }
        if tree == *selector.expression() {
            matches(&selector, message)
        } else {
            holds(tree, message)
        }
    }))
}

fn refuses(fault: Fault, text: &str, tokens: &[&str]) -> bool {
    let mut unquoted = tokens.iter().filter(|token| !token.starts_with('\''));
    let controls = |text: &str| text.matches(['\t', '\x0c', '\n', '\r']).count();
    match fault {
        KeywordsNeedCapitals => unquoted.any(|token| {
            KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(token) && keyword != token)
        }),
        OnlySpacesSeparate => controls(text) > tokens.iter().map(|token| controls(token)).sum(),
        ExponentIsRefused => unquoted.any(|token| {
            token.starts_with(|first: char| first.is_ascii_digit() || first == '.')
                && token.contains(['e', 'E'])
                && !token.contains(['x', 'X'])
        }),
        IdentifiersAreAscii => unquoted.any(|token| !token.is_ascii() || token.contains('$')),
        _ => false,
    }
}

/// What the fault takes the node for, if that is something else.
fn misread(fault: Fault, node: &Expr, message: &Message) -> Option<Expr> {
    let is_absent = |name: &str| {
        !name.starts_with("JMS")
            && message.content.properties.get(name).is_none_or(|it| *it == Value::Null)
    };
    let is_hidden = |name: &str| matches!(name, "JMSType" | "JMSCorrelationID");
    Some(match (fault, node) {
        (DoubledQuoteStaysDoubled, Expr::Literal(Literal::String(text))) => {
            string(text.replace('\'', "''"))
        }
        (LongLiteralsWrap, &Expr::Literal(Literal::Long(number))) => {
            Expr::Literal(Literal::Int(number as i32))
        }
        (TypeHeaderIsNull, Expr::Name(name)) if is_hidden(name) => null(),
        (TypeHeaderIsNull, Expr::In { name, .. } | Expr::Like { name, .. }) if is_hidden(name) => {
            unknown()
        }
        (TypeHeaderIsNull, Expr::IsNull { name, negated }) if is_hidden(name) => truth(!negated),
        (DeliveryModeIsNumeric, Expr::Name(name)) if name == "JMSDeliveryMode" => {
            Expr::Literal(Literal::Int(1 + i32::from(message.is_persistent())))
        }
        (AbsentPropertyIsEmpty, Expr::Name(name)) if is_absent(name) => string(String::new()),
        (AbsentPropertyIsEmpty, Expr::IsNull { name, negated }) if is_absent(name) => {
            truth(*negated)
        }
        (StringsCompareAsNumbers | StringsCompareByPrefix, Expr::Compare(left, how, right)) => {
            let misread = |one: &Expr, other| {
                misread_operand(fault, one, other, message).unwrap_or(one.clone())
            };
            compare(misread(left, right), *how, misread(right, left))
        }
        (OrBindsTighter, Expr::Or(terms)) => regroup(terms),
        (DivisionIsFloating, Expr::Arithmetic(left, Operator::Divide, right)) => {
            let one = Expr::Literal(Literal::Double(1_f64.to_bits()));
            let floating = Expr::Arithmetic(left.clone(), Operator::Multiply, one.into());
            Expr::Arithmetic(floating.into(), Operator::Divide, right.clone())
        }
        (UnlikeTypesAreUnequal, Expr::Compare(left, Comparison::NotEqual, right)) => {
            Expr::Not(Expr::Compare(left.clone(), Comparison::Equal, right.clone()).into())
        }
        (NullIsUnequal, Expr::Compare(_, Comparison::NotEqual, _))
            if node
                .operands()
                .iter()
                .any(|it| matches!(it, Expr::Name(name) if is_absent(name))) =>
        {
            truth(true)
        }
        (NotUnknownIsTrue, Expr::Not(operand)) => truth(!holds((**operand).clone(), message)),
        (BetweenExcludesUpperBound, Expr::Between { value, negated: false, low, high }) => {
            Expr::And(vec![
                Expr::Compare(value.clone(), Comparison::GreaterOrEqual, low.clone()),
                Expr::Compare(value.clone(), Comparison::Less, high.clone()),
            ])
        }
        (NotInMatchesNull, Expr::In { name, negated: true, .. }) if is_absent(name) => truth(true),
        (LikeMatchesPrefix, &Expr::Like { ref name, negated, ref pattern, escape })
            if escape != Some('%') =>
        {
            Expr::Like { name: name.clone(), negated, pattern: format!("{pattern}%"), escape }
        }
        (EscapeIsIgnored, &Expr::Like { ref name, negated, ref pattern, .. }) => {
            Expr::Like { name: name.clone(), negated, pattern: pattern.clone(), escape: None }
        }
        (NullTestIsUnknown, Expr::IsNull { name, .. }) if is_absent(name) => unknown(),
        (BareBooleanIsFalse, Expr::Or(_) | Expr::And(_) | Expr::Not(_)) => {
            let mut node = node.clone();
            for operand in
                node.operands_mut().into_iter().filter(|it| is_true_property(it, message))
            {
                *operand = truth(false);
            }
            node
        }
        _ => return None,
    })
}

/// What the fault takes a String property for when it is compared with a literal.
fn misread_operand(fault: Fault, operand: &Expr, other: &Expr, message: &Message) -> Option<Expr> {
    let (Some(Value::String(text)), Expr::Literal(literal)) = (property(operand, message), other)
    else {
        return None;
    };
    match (fault, literal) {
        (StringsCompareByPrefix, Literal::String(literal)) => (text.starts_with(literal.as_str())
            || literal.starts_with(&**text))
        .then(|| other.clone()),
        (_, Literal::String(_) | Literal::Boolean(_)) | (StringsCompareByPrefix, _) => None,
        _ => Some(Expr::Literal(Literal::Long(text.parse().ok()?))),
    }
}

/// Reads `a AND b OR c AND d` as `a AND (b OR c) AND d`.
fn regroup(terms: &[Expr]) -> Expr {
    let (mut factors, mut alternatives) = (vec![], vec![]);
    for term in terms {
        let parts = if let Expr::And(parts) = term { parts.clone() } else { vec![term.clone()] };
        for (place, part) in parts.into_iter().enumerate() {
            if place > 0 {
                factors.push(chain(Expr::Or, mem::take(&mut alternatives)));
            }
            alternatives.push(part);
        }
    }
    factors.push(chain(Expr::Or, alternatives));
    chain(Expr::And, factors)
}

fn chain(join: fn(Vec<Expr>) -> Expr, operands: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(operands).map_or_else(join, |[only]| only)
}

fn property<'a>(operand: &Expr, message: &'a Message) -> Option<&'a Value> {
    if let Expr::Name(name) = operand { message.content.properties.get(name) } else { None }
}

fn is_true_property(operand: &Expr, message: &Message) -> bool {
    property(operand, message) == Some(&Value::Boolean(true))
}

fn holds(condition: Expr, message: &Message) -> bool {
    matches(&Selector::from(condition), message)
}

fn compare(left: Expr, how: Comparison, right: Expr) -> Expr {
    Expr::Compare(left.into(), how, right.into())
}

fn string(text: String) -> Expr {
    Expr::Literal(Literal::String(text))
}

fn truth(value: bool) -> Expr {
    Expr::Literal(Literal::Boolean(value))
}

/// No property has an empty name.
fn null() -> Expr {
    Expr::Name(String::new())
}

fn unknown() -> Expr {
    compare(null(), Comparison::Equal, truth(true))
}
