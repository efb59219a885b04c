//! Generation alone catches every seeded fault, and proves it with a minimal trace.

use jms_harness::{Fault, Personality, Reference};
use jmscheck::{Harm, Options, Verdict, judge, replay, verify};
use jmscheck_tests::{
    generated, has_like, is_caught, proof_of, removable_steps, saved, with_fault,
};
use rstest::rstest;
use strum::VariantArray;

fn check(fault: Fault) -> Result<(), String> {
    let ((faulty, _), mut options) = (with_fault(fault, 1), Options::default());
    options.assumptions = faulty.assumptions();
    // A fault that breaks several rules may be shrunk under another of them, so that this seed has
    // no minimal proof under its own.
    let mut others = (2..=5).filter(|_| is_caught(fault, 1));
    let mut proof = proof_of(fault, 1)
        .or_else(|miss| others.find_map(|seed| proof_of(fault, seed).ok()).ok_or(miss))?;
    let require = |holds: bool, otherwise: &str| {
        if holds { Ok(()) } else { Err(format!("{otherwise}:\n{proof}")) }
    };
    if proof.evidence.load.is_none() {
        let removable = removable_steps(&faulty, &proof, &options);
        require(removable.is_empty(), &format!("steps {removable:?} can go"))?;
    }

    let files = [saved(&proof.evidence)];
    require(has_like(&judge(&files, &options).unwrap(), &proof), "judged otherwise")?;
    require(has_like(&replay(&faulty, &files, &options).unwrap(), &proof), "does not replay")?;
    let personality =
        if fault.needs_reconnect() { Personality::Reconnecting } else { Personality::default() };
    let correct = Reference::default().with_personality(personality);
    let on_correct = replay(&correct, &files, &options).unwrap();
    require(on_correct.verdict != Verdict::DoesNotConform, "fails the correct provider")?;

    // How often it was seen changes with every change to the generator.
    proof.shrunk_from = None;
    let shown = proof.to_string();
    insta::assert_snapshot!(
        fault.to_string(),
        console::strip_ansi_codes(&shown),
        fault.description()
    );
    Ok(())
}

#[rstest]
fn every_fault_is_caught(#[values(0, 1, 2, 3)] quarter: usize) {
    let faults = Fault::VARIANTS.iter().skip(quarter).step_by(4);
    let misses: Vec<_> =
        faults.filter_map(|&fault| Some(format!("{fault}: {}", check(fault).err()?))).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

/// Neither loses or repeats anything. The first leaves a forwarded message without its new tag.
#[rstest]
fn a_fault_is_not_accused_of_a_harm_that_it_does_not_do(
    #[values(Fault::ClearedPropertiesStayReadOnly, Fault::RollbackKeepsSends)] fault: Fault,
) {
    let mut options = generated(1500);
    options.scenarios = true;
    let report = verify(&Reference::default().with_fault(fault), &options);
    assert_eq!(report.verdict, Verdict::DoesNotConform);
    assert!(report.findings.iter().all(|it| it.harm < Harm::Duplicate), "{report}");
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
