//! Real brokers. Runs are bounded by traces and shrinking has ample time, so load changes nothing.

use jms_harness::{Provider, ProviderFile};
use jms_model::vocabulary::{Call, Delivery, Outcome};
use jms_model::{Severity, Step};
use jms_specs::Rule::{self, *};
use jmscheck::{ExpectedFailures, Finding, Options, Report, Status, verify};
use jmscheck_tests::{Folder, generated, list_of, removable_steps};
use rstest::rstest;
use std::time::Duration;

fn start(provider: &str, traces: u64) -> (Box<dyn Provider>, Options) {
    let file = ProviderFile::find(provider).unwrap();
    let mut options = generated(traces);
    options.assumptions = file.assumptions();
    (file.start(&|_| {}).unwrap(), options)
}

fn violations(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.level == Severity::Violation)
}

fn last_delivery(finding: &Finding) -> Option<&Delivery> {
    match &finding.evidence.steps.last()?.outcome {
        Some(Outcome::Received(delivery)) => Some(delivery),
        _ => None,
    }
}

fn forgets_the_mark_after_a_recovery(finding: &Finding) -> bool {
    let recovers = |step: &Step| matches!(step.call, Call::Recover { .. } | Call::Rollback { .. });
    finding.evidence.steps.iter().any(recovers)
        && last_delivery(finding).is_some_and(|delivery| !delivery.redelivered)
}

/// `.ci/run brokers` runs these.
mod long {
    use super::*;

    const DEBIAN_ACTIVEMQ: &str =
        concat!(env!("CARGO_MANIFEST_DIR"), "/providers/debian-activemq.toml");

    #[test]
    #[ignore = "needs Java and Debian's libactivemq-java"]
    fn generation_finds_the_known_faults_of_activemq_5_17() {
        let (provider, mut options) = start(DEBIAN_ACTIVEMQ, 2500);
        let others = SEL_016 | SEL_019 | BODY_008 | PROP_008 | TEMP_004;
        options.only = ACK_010 | SESS_012 | others;
        options.shrink_time = Duration::from_secs(120);
        options.crashes = Some(0);
        let report = verify(&*provider, &options);

        for rule in others {
            assert!(
                violations(&report).any(|it| it.rules().contains(rule)),
                "no {rule}:\n{report}"
            );
        }
        let assert_found = |rule: Rule, is_case: fn(&Finding) -> bool| {
            let proofs = violations(&report).filter(|it| it.rules().contains(rule) && is_case(it));
            let proof = proofs.filter(|it| it.minimal).min_by_key(|it| it.steps);
            let proof = proof.unwrap_or_else(|| panic!("no minimal proof of {rule}:\n{report}"));
            assert_eq!(removable_steps(&*provider, proof, &options), [0; 0], "{proof}");
        };
        assert_found(ACK_010, forgets_the_mark_after_a_recovery);
        assert_found(SESS_012, |finding| last_delivery(finding).is_some());
    }

    /// Alone, since a failure that needs a crash is shrunk after all others, and so never among hundreds.
    #[test]
    #[ignore = "needs Java and Debian's libactivemq-java"]
    fn generation_finds_that_a_crash_costs_activemq_5_17_its_marks() {
        let (provider, mut options) = start(DEBIAN_ACTIVEMQ, 300);
        (options.only, options.shrink_time) = (FAULT_004.into(), Duration::from_secs(120));
        let report = verify(&*provider, &options);
        assert!(violations(&report).any(|it| it.rules().contains(FAULT_004)), "{report}");
    }

    #[rstest]
    #[ignore = "needs Java and Maven"]
    fn a_built_in_provider_runs_to_a_report(#[values("activemq", "artemis")] name: &str) {
        let (provider, options) = start(name, 300);
        let report = verify(&*provider, &options);
        assert_eq!((report.provider.as_str(), report.traces), (name, 300), "{report}");
        assert!(report.crashes >= 2, "{report}");
        let status =
            |id: Rule| report.rules.iter().find(|rule| rule.id == id).map(|rule| rule.status);
        for rule in [CONN_001, TX_008, DUR_010] {
            assert_eq!(status(rule), Some(Status::Passed), "{rule}:\n{report}");
        }
    }

    /// Generation keeps finding rare faults that no list has yet, so the gate is on the traces that are
    /// always the same: the listed ones, the probes, the litmus histories and the scenarios.
    #[rstest]
    #[ignore = "needs Java and Maven"]
    fn a_built_in_provider_fails_only_as_listed(#[values("activemq", "artemis")] name: &str) {
        let (provider, mut options) = start(name, 30);
        options.expected = ExpectedFailures::read(list_of(name)).unwrap();
        (options.scenarios, options.shrink_time) = (true, Options::AMPLE_SHRINK_TIME);
        options.crashes = Some(0);
        let report = verify(&*provider, &options);
        assert_eq!(report.failures().count(), 0, "{report}");
        let (met, listed) =
            (report.defects.iter().filter(|it| it.expected), options.expected.iter());
        assert!(met.count() > listed.count() / 2, "{report}");
    }

    #[test]
    #[ignore = "needs Java and Maven"]
    fn a_broker_with_no_store_is_caught_losing_a_persistent_message() {
        let folder = Folder::default();
        let file = include_str!("../../harness/providers/artemis.toml");
        folder.write("forgetful.toml", format!("{file}persistent = false\n"));
        folder.run("verify forgetful.toml --seed 1 --traces 200 --only FAULT --shrink-time 0s", 1);
        let report = Report::load(&folder.path().join("jmscheck-out")).unwrap();
        assert!(violations(&report).any(|it| it.rules().contains(FAULT_001)), "{report}");
    }
}
