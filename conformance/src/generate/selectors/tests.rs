//! Measures what a run's worth of selections puts to the test.

use super::*;
use jms_model::selector::{Expr, Operator, SelectorError};
use jms_model::vocabulary::{Headers, Value};
use jms_specs::Rule;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::collections::{BTreeMap, BTreeSet};

const SELECTIONS: usize = 2000;

fn selections() -> impl Iterator<Item = Selection> {
    let mut runner = TestRunner::deterministic();
    (0..SELECTIONS).map(move |_| selection().new_tree(&mut runner).unwrap().current())
}

fn parse(text: &str) -> Selector {
    let filled = (1..=3).fold(text.to_owned(), |text, it| {
        let text = text.replace(&format!("${{m{it}.id}}"), &format!("ID:{it}"));
        text.replace(&format!("${{m{it}.timestamp}}"), &it.to_string())
    });
    Selector::parse(&filled).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn evaluate(selector: &Selector, content: &Content) -> jms_model::selector::Evaluation {
    let headers = Headers { id: Some("ID:2".into()), timestamp: 2, ..Headers::default() };
    selector.evaluate(&Selectable { headers: Some(&headers), ..selectable(content) })
}

/// Checks that there are so many features, and that each shows in this share of the selections.
fn assert_common(
    kinds: usize,
    percent: f64,
    features: impl Fn(&Selector, &Content) -> Vec<String>,
) {
    let mut counts = BTreeMap::<String, usize>::new();
    for Selection { selectors, contents, .. } in selections() {
        let mut seen = BTreeSet::new();
        for selector in selectors.iter().map(|it| parse(it)) {
            seen.extend(contents.iter().flat_map(|content| features(&selector, content)));
        }
        seen.into_iter().for_each(|feature| *counts.entry(feature).or_default() += 1);
    }
    println!("{counts:?}");
    assert_eq!(counts.len(), kinds);
    counts.retain(|_, count| (*count as f64) < SELECTIONS as f64 * percent / 100.0);
    assert_eq!(counts, BTreeMap::new(), "too rare");
}

/// The features whose node changes the result when it gives way to the expression beside them.
fn deciding(
    selector: &Selector,
    content: &Content,
    feature: impl Fn(&Expr) -> Vec<(String, Expr)>,
) -> Vec<String> {
    let mut nodes = Vec::new();
    selector.expression().clone().rewrite(&mut |node| nodes.push(node.clone()));
    let Some(matches) = evaluate(selector, content).matches else { return vec![] };
    let decides = |node: &Expr, instead: &Expr| {
        let mut changed = selector.expression().clone();
        changed.rewrite(&mut |it| {
            if it == node {
                it.clone_from(instead);
            }
        });
        evaluate(&changed.into(), content).matches == Some(!matches)
    };
    let of = |node| feature(node).into_iter().filter(move |(_, instead)| decides(node, instead));
    nodes.iter().flat_map(of).map(|(feature, _)| feature).collect()
}

#[test]
fn selectors_are_valid_defined_and_two_sided_and_the_invalid_are_not() {
    let (mut pairs, mut undefined, mut two_sided) = (0, 0, 0);
    for Selection { selectors, invalid, contents } in selections() {
        for text in &invalid {
            assert!(matches!(Selector::parse(text), Err(SelectorError::Syntax(_))), "{text}");
        }
        for name in contents.iter().flat_map(|it| it.properties.keys()) {
            assert_eq!(parse(name).expression(), &Expr::Name(name.clone()));
            assert!(!name.starts_with("JMS"), "{name}");
        }
        for selector in selectors.iter().map(|it| parse(it)) {
            assert!(!selector.may_be_refused(), "{selector}");
            let results: Vec<_> =
                contents.iter().map(|it| evaluate(&selector, it).matches).collect();
            pairs += results.len();
            undefined += results.iter().filter(|it| it.is_none()).count();
            two_sided +=
                usize::from(results.contains(&Some(true)) && results.contains(&Some(false)));
        }
    }
    println!("{undefined} of {pairs} undefined, {two_sided} two-sided");
    assert!(undefined * 50 < pairs);
    assert!(two_sided * 3 > SELECTIONS * SELECTORS * 2);
}

#[test]
fn each_rule_often_decides_a_match_and_a_non_match() {
    // SEL-002 to SEL-004 are about creating a consumer.
    let rules = Rule::select("SEL").unwrap().len() - 3;
    assert_common(rules * 2 - 1, 3.0, |selector, content| {
        let evaluation = evaluate(selector, content);
        let decided = |rule| Some(format!("{rule} {}", evaluation.matches?));
        // UNKNOWN, which is all that SEL-019 gives, never makes a match.
        evaluation.rules.iter().filter_map(decided).filter(|it| it != "SEL-019 true").collect()
    });
}

#[test]
fn each_type_and_null_decides_on_each_side_of_each_comparison() {
    let literals = ["TRUE", "FALSE"].map(|it| parse(it).expression().clone());
    assert_common(9 * 2 * 6, 1.0, |selector, content| {
        deciding(selector, content, |node| {
            let Expr::Compare(left, comparison, right) = node else { return vec![] };
            let mut features = Vec::new();
            for (side, operand) in [("left", left), ("right", right)] {
                if let Expr::Name(name) = &**operand
                    && !name.starts_with("JMS")
                {
                    let value = content.properties.get(name).unwrap_or(&Value::Null).to_string();
                    let kind = value.split(':').next().unwrap();
                    features.extend(
                        literals.clone().map(|it| (format!("{kind} {side} {comparison}"), it)),
                    );
                }
            }
            features
        })
    });
}

#[test]
fn truncation_and_absence_under_each_comparison_often_decide() {
    assert_common(1 + 6, 3.0, |selector, content| {
        deciding(selector, content, |node| match node {
            Expr::Arithmetic(left, Operator::Divide, right) => {
                let exactly = parse(&format!("1.0 * ({left}) / ({right})"));
                vec![("truncation".into(), exactly.expression().clone())]
            }
            Expr::Compare(_, comparison, _)
                if evaluate(&node.clone().into(), content).rules.contains(Rule::SEL_019) =>
            {
                vec![(format!("absent {comparison}"), parse("TRUE").expression().clone())]
            }
            _ => vec![],
        })
    });
}
