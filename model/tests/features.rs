//! The features of traces.

use jms_model::Step;
use jms_model::coverage::{Feature, Features, Observer, features, of_selector, particular};
use jms_model::litmus::History;
use jms_model::vocabulary::Outcome;
use rstest::rstest;
use serde::Deserialize;

#[derive(Deserialize)]
struct Examples {
    opening: Vec<Step>,
    example: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    name: String,
    has: Features,
    steps: Vec<Step>,
}

fn examples() -> Vec<Example> {
    let Examples { opening, mut example } = toml::from_str(include_str!("features.toml")).unwrap();
    example.iter_mut().for_each(|it| it.steps = [&opening[..], &it.steps].concat());
    example
}

fn histories() -> Vec<Vec<Step>> {
    History::all().into_iter().map(|it| it.steps).collect()
}

#[test]
fn each_example_has_just_its_features() {
    let wrong = examples().into_iter().filter_map(|it| {
        let differences = features(&it.steps) ^ it.has;
        (!differences.is_empty()).then(|| format!("{}: {differences}", it.name))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn some_trace_has_each_feature() {
    let traces = histories().into_iter().chain(examples().into_iter().map(|it| it.steps));
    let seen: Features = traces.map(|it| features(&it)).collect();
    let load = "[load]\nscripts = [
        { connection = 'conn1', mode = 'transacted', destination = 'q1', sends = 1000, batch = 100 },
        { connection = 'conn1', mode = 'auto', destination = 'q1', sends = 1 },
    ]";
    assert_eq!(!(seen | load.parse::<jms_model::Trace>().unwrap().features()), Features::empty());
}

#[test]
fn the_last_answer_changes_nothing() {
    for mut steps in histories() {
        let expected = features(&steps);
        for outcome in [None, Some(Outcome::Nothing), Some(Outcome::Hung)] {
            steps.last_mut().unwrap().outcome = outcome;
            assert_eq!(features(&steps), expected, "{steps:?}");
        }
    }
}

#[test]
fn a_step_has_what_its_call_promised_in_any_order_of_steps() {
    for steps in histories() {
        let mut observer = Observer::default();
        for step in steps.iter().rev().chain(&steps).chain(&steps) {
            let promised = observer.of_call(&step.call);
            assert!(observer.observe(step).is_superset(promised));
        }
    }
}

#[rstest]
#[case("a = 1", "")]
#[case("a = 'x\ty' AND JMSTimestamp > ${m1.timestamp}", "")]
#[case("NOT (a <> 1)", "")]
#[case("not a = 1", "bare-not lower-case-keyword")]
#[case("NOT (a - 2) > 1", "bare-not subtraction")]
#[case("NOT TRUE = a", "bare-not")]
#[case("NOT ((a) = 1) AND a IS NOT NULL AND NOT NOT (a = 2)", "")]
#[case("a = 1.0f / 3", "suffixed-literal float-arithmetic")]
#[case("a = 1.0f / 3.0", "suffixed-literal")]
#[case("NOT a\tOR b", "or bare-boolean odd-whitespace")]
#[case("a / 2 = 0x1L", "long-literal radix-literal")]
#[case("7 / 2 = 1e0f", "suffixed-literal exponent-literal integer-division")]
#[case("é LIKE 'it''s' ESCAPE '!'", "like escape quote-in-literal odd-identifier")]
#[case("a = ", "invalid-selector")]
fn a_selector_has_these_particular_features(#[case] selector: &str, #[case] names: &str) {
    let expected: Features =
        names.split_whitespace().map(|it| it.parse::<Feature>().unwrap()).collect();
    assert_eq!(particular(of_selector(selector)), expected);
}

#[test]
fn names_are_read_in_any_case_and_a_wrong_one_gets_the_nearest() {
    for feature in Features::all() {
        assert_eq!(feature.to_string().to_uppercase().parse::<Feature>().unwrap(), feature);
    }
    let error = "recieve-body".parse::<Feature>().unwrap_err();
    assert!(error.to_string().contains("the nearest is receive-body"), "{error}");
}
