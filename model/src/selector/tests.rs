//! Selectors against the facts of section 3.8.1.

use super::*;
use crate::vocabulary::{Content, Headers};
use jms_specs::Rule::{self, *};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rstest::rstest;

const PROPERTIES: [(&str, &str); 17] = [
    ("yes", "boolean:true"),
    ("no", "boolean:false"),
    ("b", "byte:127"),
    ("h", "short:-32768"),
    ("i", "int:7"),
    ("max", "int:2147483647"),
    ("l", "long:9007199254740993"),
    ("f", "float:0.1"),
    ("big", "float:16777216"),
    ("d", "double:2.5"),
    ("nan", "double:NaN"),
    ("n", "string:2"),
    ("s", "string:a_c%"),
    ("quote", "string:it's"),
    ("lines", "string:a\nb"),
    ("face", "string:😀"),
    ("größe€", "int:1"),
];

fn parse(text: &str) -> Selector {
    Selector::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn evaluate_with(selector: &Selector, headers: Option<&Headers>) -> Evaluation {
    let properties = PROPERTIES.map(|(name, value)| (name.into(), value.parse().unwrap())).into();
    let content = Content { properties, jms_type: Some("car".into()), ..Content::default() };
    selector.evaluate(&Selectable { content: &content, non_persistent: true, priority: 4, headers })
}

fn evaluate(text: &str) -> Evaluation {
    evaluate_with(&parse(text), None)
}

/// Tells FALSE from UNKNOWN by the negation.
fn truth(text: &str) -> char {
    match (evaluate(text).matches, evaluate(&format!("NOT ({text})")).matches) {
        (Some(true), Some(false)) => 'T',
        (Some(false), Some(true)) => 'F',
        (Some(false), Some(false)) => 'U',
        _ => '?',
    }
}

/// Tables hold texts separated by semicolons.
fn each(table: &str) -> impl Iterator<Item = &str> {
    table.split(';').map(str::trim)
}

#[rstest]
#[case::literals('T', "i = 07; 8 = 010; 0X1f = 31; i = 7L; i = +7; 7. = i; .7e1 = i; 08.5 = 8.5d")]
#[case::extremes('T', "-9223372036854775808 < 9223372036854775807; 4.9e-324 > 0; -0.0 = 0")]
#[case::strings('T', "quote = 'it''s'; '' <> ' '; '\\' <> ''''; größe€ = 1; n <> '2 '")]
#[case::division('T', "i / 2 = 3; -i / 2 = -3; i / 2. = 3.5; i / 2 * 2.0 = 6; i / d = 2.8")]
#[case::promotion('T', "b + b = 254; -h = 32768; max + max = -2; max + 1L > max; f <> 0.1")]
#[case::precision('T', "l <> 9007199254740992; l = 9007199254740992.; big = 16777217")]
#[case::precedence('T', "1 + 2 * 3 = i; 9 - 1 - 1 = i; 8 / 4 / 2 = 1; - -i = 7; NOT i = 8")]
#[case::logic('T', "yes OR yes AND no; NOT NOT yes; yes <> no; yes = true; i between 7 and 7")]
#[case::logic('F', "(yes OR yes) AND no; NOT no AND no; i BETWEEN 8 AND 6; i NOT BETWEEN 7 AND 8")]
#[case::unlike('F', "n > 1; n = 2; n <> 2; yes = 1; yes <> 'true'; i <> '7'; JMSType = 'Car'")]
#[case::lists('T', "n IN ('1', '2'); n NOT IN ('22'); x IS NULL; I IS NULL; i IS NOT NULL")]
#[case::like('T', "s LIKE '%'; s LIKE 'a%c_%'; lines LIKE 'a_b'; s LIKE '_!_c!%' ESCAPE '!'")]
#[case::like('F', "s LIKE 'a'; s LIKE 'a.c%'; n LIKE '2%2'; n LIKE '!_' ESCAPE '!'; n LIKE ''")]
#[case::headers('T', "JMSDeliveryMode = 'NON_PERSISTENT'; JMSPriority = 4; JMSXNone IS NULL")]
#[case::null('U', "x; i <> x; x = x; x + 1 > 0; -x < 0; JMSCorrelationID <> 'a'; x NOT IN ('a')")]
#[case::null('U', "x NOT LIKE 'a'; x NOT BETWEEN 1 AND 2; i BETWEEN 1 AND x")]
#[case::null('F', "i BETWEEN 8 AND x; x IS NOT NULL")]
#[case::undefined('?', "i / 0 = 1; d / 0 > 1; x / 0 = 1; max + 1 > 0; f = 0.1f; nan = nan; i")]
#[case::undefined('?', "s > n; yes > no; n + 1 = 3; i LIKE '7'; i IN ('7'); face LIKE '_'")]
#[case::undefined('?', "s LIKE '!a' ESCAPE '!'; s LIKE 'a!' ESCAPE '!'; JMSExpiration = 0")]
#[case::undefined('?', "JMSXDeliveryCount = 1; JMSTimestamp > 0; JMSMessageID IS NULL")]
fn conditions_have_the_specified_value(#[case] expected: char, #[case] table: &str) {
    for text in each(table) {
        assert_eq!(truth(text), expected, "{text}");
    }
}

#[rstest]
#[case("AND", "TFU FFF UFU")]
#[case("OR", "TTT TFU TUU")]
fn logic_has_three_values(#[case] operator: &str, #[case] table: &str) {
    let values = ["yes", "no", "x"];
    let row = |left| String::from_iter(values.map(|it| truth(&format!("{left} {operator} {it}"))));
    assert_eq!(values.map(row).join(" "), table);
}

#[test]
fn an_undefined_corner_matters_only_if_it_could_change_the_result() {
    assert_eq!(evaluate("no AND i / 0 = 1").matches, Some(false));
    assert_eq!(evaluate("x AND i / 0 = 1").matches, Some(false));
    assert_eq!(evaluate("yes OR JMSTimestamp > 0").matches, Some(true));
    assert_eq!(evaluate("face LIKE '_%'").matches, Some(true));
    assert_eq!(evaluate("i / 0 = 1 OR yes").matches, None);
}

#[test]
fn headers_that_a_send_sets_can_be_named() {
    let headers = Headers { id: Some("ID:1".into()), timestamp: 1 << 40, ..Headers::default() };
    let selector = parse("JMSMessageID = 'ID:1' AND JMSTimestamp = 1099511627776");
    assert_eq!(evaluate_with(&selector, Some(&headers)).matches, Some(true));
    assert_eq!(evaluate_with(&selector, Some(&Headers::default())).matches, Some(false));
}

#[rstest]
#[case(SEL_001, "i = 7")]
#[case(SEL_005, "I IS NULL; JMSType = 'CAR'")]
#[case(SEL_006, "i\t= 7")]
#[case(SEL_007, "quote = 'it''s'")]
#[case(SEL_008, "l = 010; i = -7")]
#[case(SEL_009, "i = 7E0; d = 2.5")]
#[case(SEL_010, "größe€ = 1")]
#[case(SEL_011, "JMSPriority = 4")]
#[case(SEL_012, "JMSDeliveryMode = 'PERSISTENT'")]
#[case(SEL_013, "x IS NULL")]
#[case(SEL_014, "n > 1")]
#[case(SEL_015, "1 + 2 * 3 = i; yes OR yes AND no; NOT no AND no; NOT i = 8")]
#[case(SEL_016, "i / 2 = 3; d > i; b = 1; (f + 4) / f > 1; i / 2 * 2 = 6")]
#[case(SEL_017, "yes <> 1")]
#[case(SEL_018, "n = '2'; yes = TRUE")]
#[case(SEL_019, "i <> missing")]
#[case(SEL_020, "NOT x; yes OR s LIKE 'z'")]
#[case(SEL_021, "i BETWEEN 1 AND 2")]
#[case(SEL_022, "x IN ('a')")]
#[case(SEL_023, "s LIKE 'a' ESCAPE '!'")]
#[case(SEL_024, "s LIKE '!_' ESCAPE '!'")]
#[case(SEL_025, "i IS NULL")]
#[case(SEL_026, "yes; FALSE")]
fn the_most_specific_rule_is_blamed(#[case] rule: Rule, #[case] table: &str) {
    for text in each(table) {
        let evaluation = evaluate(text);
        assert_eq!(evaluation.rule, rule, "{text}");
        assert!(evaluation.rules.is_superset(rule | SEL_001), "{text}");
    }
}

#[test]
fn only_unusual_spelling_tests_syntax_rules() {
    assert_eq!(parse("i = 7 AND s LIKE 'a'").syntax_rules(), Rules::new());
    assert_eq!(parse("order = 7L and\ns").syntax_rules(), SEL_005 | SEL_006 | SEL_008 | SEL_010);
}

#[test]
fn semantic_grounds_allow_a_refusal() {
    let refusable =
        "1; 'a' OR b; a > 'a'; a < TRUE; 1 = 'a'; JMSType = 1; a / (1 - 1) = 1; -'a' = 1;
        2147483647 + 1 > a; JMSPriority LIKE '4'; a LIKE '!' ESCAPE '!'; JMSRedelivered;
        JMSDeliveryMode = 'x'; (a = 1) = TRUE; a BETWEEN 'a' AND 'b'; JMSXDeliveryCount > 1";
    for text in each(refusable) {
        assert!(parse(text).may_be_refused(), "{text}");
    }
    for text in each("a; TRUE; 1 = 1.; a / b > c; JMSXGroupID = 'a'; a LIKE '!%' ESCAPE '!'") {
        assert!(!parse(text).may_be_refused(), "{text}");
    }
}

#[test]
fn bad_syntax_is_told_from_contested_syntax() {
    let invalid = "a =; = 1; a = 1 AN b = 2; a = 1 b; (a; a); (); a = 'b; a IN (); a IN ('b',);
        a IN 'b'; a BETWEEN 1; a BETWEEN 1 OR 2; a LIKE; a IS; a NOT; a AND; NOT; like = 1;
        escape; a = 1x; a = 1e; a = 0x; a = 1.5L; a # 1; a < > 1; a = * 1; a, b; a = 1 ESCAPE 'b'";
    for text in each(invalid) {
        assert!(matches!(Selector::parse(text), Err(SelectorError::Syntax(_))), "{text}");
    }
    let contested = "; a != 1; a == 1; f(a); a = 1 -- b; a /* b */; a = NULL; a = \"b\"; a % 2 = 0;
        a.b = 1; a IN (1); a LIKE b; 1 IS NULL; a IS TRUE; a = b = c; a = 08; a = 1_0; a = 0b1;
        a = 7f; a = 0xFFFFFFFF; a = 9223372036854775808; a = 1e999; a = 1e-999; a = 1e39f;
        a = 1OR b; a LIKE 'b' ESCAPE 'cd'; XPATH 'a'; ın = 1; a = NOT b";
    for text in each(contested) {
        assert!(
            matches!(
                Selector::parse(text),
                Err(SelectorError::Contested(_) | SelectorError::Foreign(_))
            ),
            "{text}"
        );
    }
}

#[test]
fn limits_are_refusals() {
    let nest =
        |open: &str, close: &str, times| format!("{}i{}", open.repeat(times), close.repeat(times));
    for (open, close) in [("(", ")"), ("NOT ", ""), ("- ", ""), ("", "+1"), ("(a OR ", ")")] {
        let deepest = parse(&nest(open, close, MAX_DEPTH));
        assert_eq!(parse(&deepest.expression().to_string()).expression(), deepest.expression());
        assert_ne!(evaluate_with(&deepest, None).matches, Some(true));
        for times in [MAX_DEPTH + 1, 9000] {
            assert_eq!(Selector::parse(&nest(open, close, times)), Err(SelectorError::TooDeep));
        }
    }
    assert_eq!(evaluate(&format!("{}yes", "x OR ".repeat(13_000))).matches, Some(true));
    assert!(Selector::parse(&"a".repeat(MAX_LENGTH)).is_ok());
    assert_eq!(Selector::parse(&"a".repeat(MAX_LENGTH + 1)), Err(SelectorError::TooLong));
}

#[test]
fn like_does_not_backtrack() {
    let pattern = like::Pattern::new(&format!("{}%b%", "%a".repeat(500)), None).unwrap();
    assert_eq!(pattern.matches(&"a".repeat(10_000)), Some(false));
}

fn like_by_definition(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([b'%', rest @ ..], _) => (0..=text.len()).any(|at| like_by_definition(rest, &text[at..])),
        ([wanted, rest @ ..], [first, text @ ..]) => {
            (wanted == first || *wanted == b'_') && like_by_definition(rest, text)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

fn text_of(table: &'static str, most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(Vec::from_iter(table.split(';'))), 0..=most)
        .prop_map(|it| it.concat())
}

fn valid_text() -> impl Strategy<Value = String> {
    let atoms = "i;x;yes;0;-1;010;5L;-9223372036854775808;1e300;.1f;-0.;'a''';s IS NULL;
        s NOT IN ('', 'b');s LIKE '''_' ESCAPE ''''";
    let atom = select(Vec::from_iter(each(atoms))).prop_map(String::from);
    atom.prop_recursive(5, 24, 2, |inner| {
        let infix = select(&["OR", "AND", "=", "<", "+", "-", "*", "/", "BETWEEN i AND"][..]);
        let prefix = select(&["", "", "", "NOT ", "-", "+"][..]);
        (prefix, inner.clone(), infix, inner).prop_map(|(prefix, left, infix, right)| {
            format!("{prefix}(({left}) {infix} ({right}))")
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_plain_spelling_has_the_same_tree(text in valid_text()) {
        let selector = parse(&text);
        let plain = parse(&selector.expression().to_string());
        prop_assert_eq!(plain.expression(), selector.expression());
        prop_assert_eq!(evaluate_with(&plain, None).matches, evaluate_with(&selector, None).matches);
    }

    #[test]
    fn any_text_is_split_whole_and_never_panics(
        text in text_of("i;é;😀;0;9;x;e;.;L;f;';(;);-;/;=;<;,;\0; ; NOT ; AND ; IN ; LIKE ; IS ", 8)
    ) {
        prop_assert_eq!(words(&text).concat().replace(' ', ""), text.replace(' ', ""));
        if let Ok(selector) = Selector::parse(&text) {
            let evaluation = evaluate_with(&selector, None);
            prop_assert!(evaluation.rules.contains(evaluation.rule));
        }
    }

    #[test]
    fn like_agrees_with_its_definition(pattern in text_of("a;b;_;%", 6), text in text_of("a;b", 6)) {
        let expected = like_by_definition(pattern.as_bytes(), text.as_bytes());
        prop_assert_eq!(like::Pattern::new(&pattern, None).unwrap().matches(&text), Some(expected));
    }
}
