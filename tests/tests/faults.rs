//! Generation alone catches every seeded fault, and proves it with a minimal trace.

use jms_harness::{Fault, Reference};
use jms_model::relation::Severity;
use jms_specs::{Level, Rules};
use jmscheck::{Finding, Options, Verdict, judge, replay, verify};
use jmscheck_tests::{generated, has_like, removable_steps, saved};
use rstest::rstest;
use strum::VariantArray;

fn proof_of(fault: Fault) -> Finding {
    let report = verify(&Reference::default().with_fault(fault), &generated(3000));
    let level =
        if fault.target().level() == Level::Must { Severity::Violation } else { Severity::Warning };
    let proofs = report
        .findings
        .iter()
        .filter(|it| it.level == level && it.rules().contains(fault.target()));
    let shortest = proofs.min_by_key(|it| (it.steps, it.rule));
    let proof = shortest
        .unwrap_or_else(|| panic!("{fault} was not caught under {}:\n{report}", fault.target()));
    let unbroken: Rules = proof.rules() - fault.breaks();
    assert!(!unbroken.contains(proof.rule), "{fault} does not break {}:\n{proof}", proof.rule);
    proof.clone()
}

#[rstest]
fn every_fault_is_caught(#[values(0, 1, 2, 3)] quarter: usize) {
    for &fault in Fault::VARIANTS.iter().skip(quarter).step_by(4) {
        let (faulty, options) = (Reference::default().with_fault(fault), Options::default());
        let mut proof = proof_of(fault);
        assert!(proof.minimal, "{fault}:\n{proof}");
        assert_eq!(removable_steps(&faulty, &proof, &options), [0; 0], "{fault}:\n{proof}");

        let files = [saved(&proof.evidence)];
        assert!(has_like(&judge(&files, &options).unwrap(), &proof), "{fault} is judged otherwise");
        assert!(
            has_like(&replay(&faulty, &files, &options).unwrap(), &proof),
            "{fault} does not replay"
        );
        let on_correct = replay(&Reference::default(), &files, &options).unwrap();
        assert_ne!(on_correct.verdict, Verdict::DoesNotConform, "{fault}:\n{on_correct}");

        // How often it was seen changes with every change to the generator.
        proof.shrunk_from = None;
        insta::assert_snapshot!(
            fault.to_string(),
            console::strip_ansi_codes(&proof.to_string()),
            fault.description()
        );
    }
}

#[test]
fn a_shallow_fault_leaves_the_other_rules_tested() {
    let report =
        verify(&Reference::default().with_fault(Fault::SecondStartThrows), &generated(3000));
    let occurrences = report.findings[0].occurrences;
    assert!(
        report.rules.iter().all(|rule| rule.status != jmscheck::Status::NotExercised),
        "{report}"
    );
    assert!(occurrences < report.traces / 2, "{report}");
}
