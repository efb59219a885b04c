//! A correct provider is never accused, and a pass has tested every rule.

use jms_harness::{Fault, Personality, Reference};
use jms_model::Severity;
use jms_specs::Version;
use jmscheck::{Status, Verdict, verify};
use jmscheck_tests::generated;
use rstest::rstest;
use strum::VariantArray;

#[rstest]
fn the_plain_provider_passes_every_rule_of_its_version(
    #[values(Version::V1_1, Version::V2_0, Version::V3_1)] version: Version,
) {
    let mut options = generated(5000);
    options.strict = true;
    let report = verify(&Reference::default().with_version(version), &options);
    assert_eq!(report.verdict, Verdict::Conforms, "{report}");
    assert_eq!(report.traces, 5000);
    for rule in &report.rules {
        let expected = match () {
            () if rule.id.since() > version => Status::NotApplicable,
            // It refuses a close from a listener, as the official TCK requires.
            () if rule.id == jms_specs::Rule::LISTEN_012 => Status::NotApplicable,
            () if rule.id.is_judged() => Status::Passed,
            () => Status::NotModelled,
        };
        assert_eq!(rule.status, expected, "{}", rule.id);
        assert_eq!(rule.exercised > 0, expected == Status::Passed, "{}", rule.id);
    }
}

#[test]
fn no_personality_is_accused() {
    for &personality in Personality::VARIANTS {
        let provider = Reference::default().with_personality(personality);
        let mut options = generated(5000);
        options.assumptions = provider.assumptions();
        let report = verify(&provider, &options);
        // The latitude that a provider takes can leave a few rules undecided.
        let (tested, all) = report.rules_tested();
        assert!(report.verdict.is_success() && all - tested <= 5, "{report}");
    }
}

#[rstest]
#[case(Personality::Lossy, "redelivery_limit")]
#[case(Personality::LazySubscriptions, "prompt_subscriptions")]
fn a_finding_names_the_assumption_that_it_rests_on(
    #[case] personality: Personality,
    #[case] setting: &str,
) {
    let report = verify(&Reference::default().with_personality(personality), &generated(2000));
    let violations: Vec<_> =
        report.findings.iter().filter(|it| it.level == Severity::Violation).collect();
    assert!(!violations.is_empty(), "{report}");
    for finding in violations {
        assert!(finding.assumptions.iter().any(|it| it == setting), "{finding}");
    }
}

#[rstest]
#[case(Personality::Plain, false)]
#[case(Personality::Officious, false)]
#[case(Personality::Hoarding, true)]
fn only_a_provider_that_hoards_fails_where_no_prefetch_is_assumed(
    #[case] personality: Personality,
    #[case] hoards: bool,
) {
    let mut options = generated(1500);
    options.assumptions.no_prefetch = true;
    let report = verify(&Reference::default().with_personality(personality), &options);
    assert_eq!(report.failures().count() > 0, hoards, "{report}");
    let names_it = |it: &jmscheck::Finding| it.assumptions.iter().any(|it| it == "no_prefetch");
    assert!(report.failures().all(names_it), "{report}");
}

#[test]
fn a_provider_that_only_the_tck_would_fail_conforms_with_a_note_for_each_demand() {
    let report =
        verify(&Reference::default().with_personality(Personality::Lenient), &generated(4000));
    assert!(report.verdict.is_success(), "{report}");
    let notes = report.findings.iter().filter(|it| it.level == Severity::Note);
    let noted: jms_specs::Rules = notes.map(|it| it.rule).collect();
    assert!(jms_specs::Area::TCK.rules().is_subset(noted), "{report}");
}

#[test]
fn a_seed_decides_the_whole_run() {
    let run = |seed| {
        let mut options = generated(500);
        options.seed = seed;
        let report = verify(&Reference::default().with_fault(Fault::CloseForgetsMarks), &options);
        (report.steps, report.findings.iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    assert_eq!(run(7), run(7));
    assert_ne!(run(7), run(8));
}
