//! When two breaches are one kind of failure, and when one fault could explain both.

use crate::histories;
use jms_model::Judge;
use jms_model::relation::{Breach, Severity};
use jms_specs::Rule;
use rstest::rstest;

const LOSS: &str = "a PERSISTENT message never arrived";
const REFUSAL: &str = "commit threw IllegalStateException";

fn violation(shape: &str) -> Breach {
    let judgements = histories().into_iter().filter_map(|it| Judge::trace(&it.trace()).ok());
    let mut breaches = judgements.flat_map(|it| it.breaches);
    breaches.find(|it| it.shape == shape && it.severity == Severity::Violation).unwrap()
}

#[rstest]
#[case::the_same(REFUSAL, "", true, true)]
#[case::another_circumstance(REFUSAL, "rule", true, true)]
#[case::the_same_headline(REFUSAL, "basis", false, true)]
#[case::only_the_same_words(REFUSAL, "rule basis", false, false)]
#[case::another_shape(REFUSAL, "shape", false, false)]
#[case::another_level(REFUSAL, "severity", false, false)]
#[case::losses_under_other_rules(LOSS, "rule basis shape", false, true)]
#[case::losses_of_other_levels(LOSS, "severity", false, false)]
fn a_breach_is_compared_with_an_altered_copy(
    #[case] shape: &str,
    #[case] altered: &str,
    #[case] repeats: bool,
    #[case] resembles: bool,
) {
    let breach = violation(shape);
    let mut other = breach.clone();
    for field in altered.split_whitespace() {
        match field {
            "rule" => other.rule = Rule::XA_002,
            "basis" => other.basis = Rule::XA_002,
            "shape" => other.shape.push_str(" at all"),
            _ => other.severity = Severity::Note,
        }
    }
    assert_eq!((breach.repeats(&other), breach.resembles(&other)), (repeats, resembles));
}

#[test]
fn a_loss_does_not_resemble_a_refusal() {
    assert!(!violation(LOSS).resembles(&violation(REFUSAL)));
}
