//! Smaller and plainer selectors.

use jms_model::coverage::{Feature, of_selector, particular};
use jms_model::selector::{
    Comparison, Expr, Literal, Operator, Selectable, Selector, SelectorError, is_keyword, words,
};
use jms_model::vocabulary::{Content, Settings, Value};
use std::mem::discriminant;

/// How many candidates a selector has, and how many of them may be its parts.
const MOST: usize = 32;
const PARTS: usize = 9;

/// A failure that one of these keeps is no fault of the selector's operators.
const CONSTANTS: [&str; 2] = ["0 = 1", "0 = 0"];

/// A part begins at one of a selector's first `JOINTS`, and spans only so many of them.
const JOINTS: usize = 200;
const JOINTS_SPANNED: usize = 24;

/// Each puts one aspect of a valid selector's spelling in its plain form.
const TIDIERS: [fn(&str) -> String; 3] = [tidy_gaps, tidy_keywords, tidy_numbers];

/// Candidates, boldest first, that are valid or invalid as the selector is. Taking one after
/// another always comes to an end. Names change only if there are no messages to hold them.
pub fn plainer(selector: &str, has_messages: bool) -> Vec<String> {
    let text = as_names(selector);
    let candidates = match Selector::parse(&text) {
        Ok(selector) => plainer_valid(&selector, has_messages),
        Err(SelectorError::TooLong) => vec![],
        Err(error) => fewer_words(&text, &error),
    };
    let mut kept = Vec::new();
    for candidate in candidates {
        let text = candidate.replace("$$m", "${m");
        let text = text.replace("_timestamp$$", ".timestamp}").replace("_id$$", ".id}");
        if kept.len() < MOST && !kept.contains(&text) {
            kept.push(text);
        }
    }
    kept
}

pub fn is_constant(selector: &str) -> bool {
    CONSTANTS.contains(&selector)
}

/// As a name, a placeholder needs no value.
fn as_names(selector: &str) -> String {
    selector.replace("${m", "$$m").replace(".timestamp}", "_timestamp$$").replace(".id}", "_id$$")
}

fn fewer_words(text: &str, error: &SelectorError) -> Vec<String> {
    let all = words(text);
    let sizes = [all.len() / 2, all.len() / 4, 2, 1].into_iter().filter(|&size| size > 0);
    let cuts = sizes.flat_map(|size| (0..all.len()).step_by(size).map(move |at| (at, size)));
    let without = |(at, size): (usize, usize)| {
        [&all[..at], &all[all.len().min(at + size)..]].concat().join(" ")
    };
    let fails_alike = |text: &String| {
        !text.is_empty()
            && words(text).len() < all.len()
            && Selector::parse(text).is_err_and(|it| discriminant(&it) == discriminant(error))
    };
    cuts.map(without).filter(fails_alike).take(2 * MOST).collect()
}

fn plainer_valid(selector: &Selector, has_messages: bool) -> Vec<String> {
    let (text, tree) = (selector.to_string(), selector.expression());
    let trees = |edit| edits(tree, edit).map(|it| it.to_string());
    let texts = CONSTANTS
        .map(str::to_owned)
        .into_iter()
        .chain(parts(&text, tree))
        .chain([tree.to_string()])
        .chain(trees(&fewer_nodes))
        .chain(TIDIERS.map(|tidy| tidy(&text)))
        .chain(with_a_plain_word(&text, has_messages))
        .chain(oddities_alone(&text))
        .chain(trees(&plainer_operators))
        .chain(trees(&constant_operands))
        .chain(trees(&smaller_leaves));
    let (limit, refusable) = (weight(selector), selector.may_be_refused());
    let is_plainer = |it: &Selector| weight(it) < limit && (refusable || !it.may_be_refused());
    texts.filter(|it| Selector::parse(it).is_ok_and(|it| is_plainer(&it))).take(3 * MOST).collect()
}

/// What every candidate has less of: particular features, then nodes, other features, rules of
/// spelling to blame, oddities and text.
fn weight(selector: &Selector) -> ([usize; 6], String) {
    fn nodes(expr: &Expr) -> usize {
        1 + expr.operands().into_iter().map(nodes).sum::<usize>()
    }
    let text = selector.to_string();
    let tidied = TIDIERS.map(|tidy| tidy(&text));
    let oddities =
        tidied.iter().chain([&selector.expression().to_string()]).filter(|it| **it != text).count();
    let features = of_selector(&text.replace("$$m", "m").replace("$$", "")) - Feature::Equals;
    let (nodes, rules) = (nodes(selector.expression()), selector.syntax_rules().len());
    ([particular(features).len(), nodes, features.len(), rules, oddities, text.len()], text)
}

/// Each word with the white space before it.
fn spaced_words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    words(text).into_iter().scan(text, |rest, word| {
        let (gap, from_word) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        *rest = &from_word[word.len()..];
        Some((gap, word))
    })
}

/// The shortest stretches between logical operators and brackets that are conditions. They keep
/// their spelling, which may be what the provider gets wrong.
fn parts(text: &str, tree: &Expr) -> Vec<String> {
    let (mut starts, mut ends, mut at) = (vec![0], vec![], 0);
    for (gap, word) in spaced_words(text) {
        let end = at;
        at += gap.len() + word.len();
        if ["AND", "OR", "NOT", "(", ")"].iter().any(|it| it.eq_ignore_ascii_case(word)) {
            starts.push(at);
            ends.push(end);
        }
    }
    ends.push(text.len());
    let mut wanted = conditions(tree);
    let stretches = |&start: &usize| {
        let later = ends.iter().filter(move |&&end| end > start);
        later.take(JOINTS_SPANNED).map(move |&end| &text[start..end])
    };
    let mut parts: Vec<_> =
        starts.iter().take(JOINTS).flat_map(stretches).map(str::trim_ascii).collect();
    parts.sort_by_key(|it| it.len());
    parts.retain(|part| {
        let found = Selector::parse(part)
            .ok()
            .and_then(|it| wanted.iter().position(|&one| one == it.expression()));
        found.map(|at| wanted.swap_remove(at)).is_some()
    });
    // The edits of the tree reach the plainly spelt parts too.
    parts.sort_by_cached_key(|part| {
        Selector::parse(part).is_ok_and(|it| it.expression().to_string() == *part)
    });
    parts.into_iter().take(PARTS).map(str::to_owned).collect()
}

/// This condition, and those that its logical operators join.
fn conditions(expr: &Expr) -> Vec<&Expr> {
    let mut all = vec![expr];
    if matches!(expr, Expr::And(_) | Expr::Or(_) | Expr::Not(_)) {
        all.extend(expr.operands().into_iter().flat_map(conditions));
    }
    all
}

/// The tree with each edit made at each node, from the root down.
fn edits<'a>(
    expr: &'a Expr,
    edit: &'a dyn Fn(&Expr) -> Vec<Expr>,
) -> Box<dyn Iterator<Item = Expr> + 'a> {
    let below = expr.operands().into_iter().enumerate().flat_map(move |(at, operand)| {
        edits(operand, edit).map(move |edited| {
            let mut whole = expr.clone();
            *whole.operands_mut()[at] = edited;
            whole
        })
    });
    Box::new(edit(expr).into_iter().chain(below))
}

fn fewer_nodes(expr: &Expr) -> Vec<Expr> {
    use Comparison::*;
    let shorter = |all: &[Expr], join: fn(Vec<Expr>) -> Expr| {
        let rests = omissions(all).into_iter();
        rests.map(|mut rest| if rest.len() == 1 { rest.remove(0) } else { join(rest) }).collect()
    };
    match expr {
        Expr::And(all) => shorter(all, Expr::And),
        Expr::Or(all) => shorter(all, Expr::Or),
        Expr::Between { value, negated, low, high } => {
            let [above, below] =
                if *negated { [Less, Greater] } else { [GreaterOrEqual, LessOrEqual] };
            let compare = |comparison, bound: &Expr| {
                Expr::Compare(value.clone(), comparison, bound.clone().into())
            };
            vec![compare(above, low), compare(below, high)]
        }
        Expr::Compare(..) => vec![],
        Expr::Not(operand) if matches!(**operand, Expr::IsNull { .. }) => {
            let mut opposite = (**operand).clone();
            if let Expr::IsNull { negated, .. } = &mut opposite {
                *negated = !*negated;
            }
            vec![opposite, (**operand).clone()]
        }
        Expr::Not(operand) if matches!(**operand, Expr::Not(_)) => {
            operand.operands().into_iter().chain([&**operand]).cloned().collect()
        }
        _ => expr.operands().into_iter().cloned().collect(),
    }
}

fn plainer_operators(expr: &Expr) -> Vec<Expr> {
    let equals = |name: &String, text: &String| equality(name, Literal::String(text.clone()));
    match expr {
        Expr::Compare(left, _, right) => [Comparison::Equal, Comparison::Less, Comparison::Greater]
            .map(|it| Expr::Compare(left.clone(), it, right.clone()))
            .into(),
        Expr::Arithmetic(left, _, right) => {
            vec![Expr::Arithmetic(left.clone(), Operator::Add, right.clone())]
        }
        Expr::In { name, list, .. } => list.iter().take(3).map(|it| equals(name, it)).collect(),
        Expr::Like { name, pattern, .. } => vec![equals(name, pattern)],
        Expr::IsNull { name, .. } => vec![equality(name, Literal::Int(1))],
        _ => vec![],
    }
}

fn equality(name: &str, literal: Literal) -> Expr {
    Expr::Compare(Expr::Name(name.into()).into(), Comparison::Equal, Expr::Literal(literal).into())
}

/// Plainer selectors that each match one value of these messages, for a failure that needs only
/// some messages to match.
pub fn equalities(selector: &str, sent: &[Content]) -> Vec<String> {
    let Ok(limit) = Selector::parse(&as_names(selector)).map(|it| weight(&it)) else {
        return Vec::new();
    };
    let matching = |(name, value): (&String, &Value)| {
        let literal = match *value {
            Value::Boolean(it) => Literal::Boolean(it),
            Value::Byte(it) => Literal::Int(it.into()),
            Value::Short(it) => Literal::Int(it.into()),
            Value::Int(it) => Literal::Int(it),
            Value::Long(it) => Literal::Int(it.try_into().ok()?),
            Value::String(ref it) => Literal::String(it.to_string()),
            _ => return None,
        };
        let text = equality(name, literal).to_string();
        Selector::parse(&text).is_ok_and(|it| weight(&it) < limit).then_some(text)
    };
    sent.iter().flat_map(|it| &it.properties).filter_map(matching).take(PARTS).collect()
}

/// The selector with one calculation replaced by its result for a message.
pub fn with_results(selector: &str, message: &Content) -> Vec<String> {
    let Ok(selector) = Selector::parse(selector) else { return Vec::new() };
    let Settings { non_persistent, priority, .. } = Settings::default();
    let message = Selectable { content: message, non_persistent, priority, headers: None };
    let result = |expr: &Expr| {
        let is_calculation = matches!(expr, Expr::Arithmetic(..) | Expr::Signed(..));
        let literal = match expr.number(&message).filter(|_| is_calculation) {
            Some(Value::Int(it)) => Literal::Int(it),
            Some(Value::Long(it)) => it.try_into().map_or(Literal::Long(it), Literal::Int),
            _ => return Vec::new(),
        };
        vec![Expr::Literal(literal)]
    };
    let limit = weight(&selector);
    let texts = edits(selector.expression(), &result).map(|it| it.to_string());
    texts.filter(|it| Selector::parse(it).is_ok_and(|it| weight(&it) < limit)).take(PARTS).collect()
}

/// A predicate that only decides a junction would otherwise take the blame for it.
fn constant_operands(expr: &Expr) -> Vec<Expr> {
    let (Expr::And(all) | Expr::Or(all)) = expr else { return vec![] };
    let with = |at: usize, value| {
        let mut junction = expr.clone();
        *junction.operands_mut()[at] = Expr::Literal(Literal::Boolean(value));
        junction
    };
    (0..all.len()).flat_map(|at| [with(at, true), with(at, false)]).collect()
}

/// The text with one number, string or name spelt plainly, so that the others' spelling stays.
fn with_a_plain_word(text: &str, has_messages: bool) -> Vec<String> {
    let plain = |word: &str| {
        let alone = Selector::parse(word).ok().filter(|it| !it.syntax_rules().is_empty())?;
        Some(match alone.expression() {
            _ if word.contains("$$m") => return None,
            Expr::Name(_) if has_messages => return None,
            Expr::Name(_) => "a".to_owned(),
            Expr::Literal(Literal::String(_)) => "'a'".to_owned(),
            other => other.to_string(),
        })
    };
    let all: Vec<_> = spaced_words(text).collect();
    let with = |at: usize| {
        let plain = plain(all[at].1)?;
        let spell = |(index, (gap, word)): (usize, &(&str, &str))| {
            format!("{gap}{}", if index == at { &plain } else { *word })
        };
        Some(all.iter().enumerate().map(spell).collect())
    };
    (0..all.len()).filter_map(with).collect()
}

/// Each odd gap and oddly spelt number in a comparison of constants. An edit of the tree would tidy it.
fn oddities_alone(text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for (gap, word) in spaced_words(text) {
        if !gap.trim_matches(' ').is_empty() {
            all.extend(CONSTANTS.map(|it| it.replacen(' ', gap, 1)));
        }
        let plain = tidy_numbers(word);
        if plain != word {
            all.extend(["=", "<>"].map(|comparison| format!("{word} {comparison} {plain}")));
        }
    }
    all
}

/// The list without each item, or if it is long, without each third.
fn omissions<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let size = if items.len() > 6 { items.len().div_ceil(3) } else { 1 };
    let without = |at: usize| [&items[..at], &items[items.len().min(at + size)..]].concat();
    (0..items.len()).step_by(size).map(without).collect()
}

fn shorter_texts(text: &str) -> Vec<String> {
    if text.contains("$$m") {
        return vec![];
    }
    omissions(&Vec::from_iter(text.chars())).into_iter().map(String::from_iter).collect()
}

fn smaller_leaves(expr: &Expr) -> Vec<Expr> {
    let mut leaves = Vec::new();
    let mut affirmed = expr.clone();
    if let Expr::Between { negated, .. }
    | Expr::In { negated, .. }
    | Expr::Like { negated, .. }
    | Expr::IsNull { negated, .. } = &mut affirmed
        && std::mem::take(negated)
    {
        leaves.push(affirmed);
    }
    match expr.clone() {
        Expr::In { name, negated, list } => {
            let with = |list| Expr::In { name: name.clone(), negated, list };
            leaves.extend(omissions(&list).into_iter().map(with));
        }
        Expr::Like { name, negated, pattern, escape } => {
            let with =
                |pattern, escape| Expr::Like { name: name.clone(), negated, pattern, escape };
            leaves.push(with(pattern.clone(), None));
            leaves.extend(shorter_texts(&pattern).into_iter().map(|it| with(it, escape)));
        }
        Expr::Literal(literal) => {
            leaves.extend(smaller_literals(&literal).into_iter().map(Expr::Literal))
        }
        _ => {}
    }
    leaves
}

fn smaller_literals(literal: &Literal) -> Vec<Literal> {
    let exact = |value: i64| {
        let literal = |it: i64| it.try_into().map_or(Literal::Long(it), Literal::Int);
        [0, 1, value / 2, value].map(literal).to_vec()
    };
    match *literal {
        Literal::Boolean(_) => vec![],
        Literal::String(ref text) => shorter_texts(text).into_iter().map(Literal::String).collect(),
        Literal::Int(value) => exact(value.into()),
        Literal::Long(value) => exact(value),
        Literal::Float(bits) | Literal::Double(bits) => {
            let value = f64::from_bits(bits);
            let approximate = [value.trunc(), value].map(|it| Literal::Double(it.to_bits()));
            [&exact(value as i64)[..], &approximate].concat()
        }
    }
}

fn tidy_gaps(text: &str) -> String {
    let tidy =
        |(gap, word): (&str, &str)| format!("{}{word}", if gap.is_empty() { "" } else { " " });
    spaced_words(text.trim_ascii()).map(tidy).collect()
}

fn tidy_words(text: &str, tidy: impl Fn(&str) -> Option<String>) -> String {
    let each =
        |(gap, word): (&str, &str)| format!("{gap}{}", tidy(word).as_deref().unwrap_or(word));
    spaced_words(text).map(each).collect::<String>() + &text[text.trim_ascii_end().len()..]
}

fn tidy_keywords(text: &str) -> String {
    tidy_words(text, |word| is_keyword(word).then(|| word.to_ascii_uppercase()))
}

fn tidy_numbers(text: &str) -> String {
    tidy_words(text, |word| {
        Some(Selector::parse(word).ok().filter(|_| !is_keyword(word))?.expression().to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes the first candidate that still has the fault, until there is none.
    fn shrink(selector: &str, has_fault: impl Fn(&str) -> bool) -> String {
        let next = |text: &String| {
            let candidates = plainer(text, false);
            assert!(candidates.len() <= MOST);
            candidates.into_iter().find(|it| has_fault(it))
        };
        let path: Vec<_> =
            std::iter::successors(Some(selector.to_owned()), next).take(100).collect();
        assert!(path.len() < 100, "{selector} never ends");
        path[path.len() - 1].clone()
    }

    #[test]
    fn only_what_the_fault_needs_is_left() {
        let selector = "not (a In ('x', 'yz') oR\t-(i + 0x10) / 2 >= 3.5E0) AND s not like 'a%b' \
                        AND JMSTimestamp BETWEEN ${m2.timestamp} AND 9 AND JMSMessageID='${m1.id}'";
        for (needle, expected) in [
            ("i / ", "i / 1 = 0"),
            ("'yz'", "a = 'yz'"),
            ("%", "s = '%'"),
            ("not like", "s not like 'a%b'"),
            ("${m2.timestamp}", "JMSTimestamp = ${m2.timestamp}"),
            ("JMSMessageID", "JMSMessageID = '${m1.id}'"),
        ] {
            let has_fault = |text: &str| needle.split(' ').all(|it| text.contains(it));
            assert_eq!(shrink(selector, has_fault), expected);
        }
    }

    #[test]
    fn an_innocent_oddity_is_not_left_to_be_blamed() {
        assert_eq!(shrink("'' = €uro", |it| it.contains("= €uro")), "'a' = €uro");
        assert_eq!(shrink("größe > 1.5f", |it| it.ends_with("> 1.5f")), "a > 1.5f");
        assert!(!shrink("0e+0 > 0xA", |it| it.starts_with("0e+0 >")).contains('x'));
        assert_eq!(
            shrink("0 <> g OR t LIKE 'b'", |it| it.starts_with("0 <> g OR")),
            "0 <> g OR TRUE"
        );
    }

    #[test]
    fn an_oddity_at_the_end_of_a_long_selector_is_cut_out() {
        let plain: String = (0..15).map(|it| format!("NOT (a = {it}) OR ")).collect();
        assert_eq!(shrink(&format!("{plain}i <= 04L"), |it| it.contains("<= 04L")), "i <= 04L");
        assert_eq!(shrink(&format!("{plain}i <= 04L"), |it| it.contains("04L")), "04L = 4L");
    }

    #[test]
    fn an_invalid_selector_loses_words_and_stays_invalid() {
        let selector = "a = 1 AND b LIKE 'c d' AN e > 2";
        for candidate in plainer(selector, false) {
            assert!(matches!(Selector::parse(&candidate), Err(SelectorError::Syntax(_))));
        }
        assert_eq!(shrink(selector, |it| it.starts_with("a = 1 ")).split(' ').count(), 4);
    }
}
