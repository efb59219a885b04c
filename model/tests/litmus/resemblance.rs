//! When two breaches are one kind of failure, and when one fault could explain both.

use jms_model::litmus::History;
use jms_model::vocabulary::ExceptionClass::IllegalStateException;
use jms_model::{Breach, Judge, Severity, Symptom};
use jms_specs::Rule;
use rstest::rstest;

const LOSS: Symptom = Symptom::NotDelivered;
const REFUSAL: Symptom = Symptom::Threw { call: "commit", class: IllegalStateException };
const REORDERING: Symptom = Symptom::Reordered;

fn violation(symptom: Symptom) -> Breach {
    let judgements = History::all().into_iter().filter_map(|it| Judge::trace(&it.trace()).ok());
    let mut breaches = judgements.flat_map(|it| it.breaches);
    breaches.find(|it| it.symptom == symptom && it.severity == Severity::Violation).unwrap()
}

#[rstest]
#[case::the_same(REFUSAL, "", true, true)]
#[case::another_circumstance(REFUSAL, "rule", true, true)]
#[case::the_same_headline(REORDERING, "basis", false, true)]
#[case::only_the_same_symptom(REORDERING, "rule basis", false, true)]
#[case::another_symptom(REFUSAL, "symptom", false, false)]
#[case::another_level(REFUSAL, "severity", false, false)]
#[case::a_loss_and_a_stall(LOSS, "rule basis symptom", false, true)]
#[case::losses_of_other_levels(LOSS, "severity", false, false)]
fn a_breach_is_compared_with_an_altered_copy(
    #[case] symptom: Symptom,
    #[case] altered: &str,
    #[case] repeats: bool,
    #[case] resembles: bool,
) {
    let breach = violation(symptom);
    let mut other = breach.clone();
    for field in altered.split_whitespace() {
        match field {
            "rule" => other.rule = Rule::XA_002,
            "basis" => other.basis = Rule::XA_002,
            "symptom" => other.symptom = Symptom::DeliveredLate,
            _ => other.severity = Severity::Note,
        }
    }
    assert_eq!((breach.repeats(&other), breach.resembles(&other)), (repeats, resembles));
}

#[test]
fn a_loss_does_not_resemble_a_refusal() {
    assert!(!violation(LOSS).resembles(&violation(REFUSAL)));
}
