//! The vendors' switches that remove defects of the built-in providers.

use jmscheck::{
    Finding, Options, ProviderFile, RecordedCure, Report, Severity, TraceFile, judge, replay,
};
use jmscheck_tests::{Folder, list_of};
use rstest::rstest;
use std::path::Path;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

fn judged(traces: &[TraceFile]) -> Report {
    judge(traces, &Options::default()).unwrap()
}

/// The recorded failures on which the provider's cures rest.
fn proofs(provider: &str) -> Vec<TraceFile> {
    let folder = Path::new(FIXTURES).join("cures").join(provider);
    if folder.exists() { TraceFile::read_all(folder).unwrap() } else { Vec::new() }
}

#[test]
fn all_that_a_cure_is_said_to_remove_has_a_trace_and_is_replayed() {
    for name in ProviderFile::built_in() {
        let findings = judged(&proofs(name)).findings;
        for RecordedCure { cure, removes, .. } in ProviderFile::find(name).unwrap().cures() {
            for cured in removes {
                for symptom in &cured.symptoms {
                    let mut alike = findings.iter().filter(|it| it.symptom == *symptom);
                    let is_shown = alike.any(|it| cured.matches(it.trigger, symptom));
                    assert!(is_shown, "{}: {symptom} in {cured:?}", cure.provider);
                }
            }
            let case = format!("#[case({:?})]", cure.provider);
            assert!(include_str!("cures.rs").contains(&case), "the replay below lacks {case}");
            let others = ProviderFile::find(&cure.provider).unwrap();
            assert!(others.cures().iter().all(|it| it.cure.name != cure.name));
        }
    }
}

#[rstest]
#[case::after_a_crash("cures/artemis/unmarked-after-crash", "artemis", true)]
#[case::another_cause("reproducers/unmarked", "artemis", false)]
#[case::already_on("cures/artemis/unmarked-after-crash", "artemis+cures", false)]
#[case::another_release("cures/artemis/unmarked-after-crash", "artemis@2.31.2", false)]
fn a_defect_and_its_bug_report_name_the_cure(
    #[case] trace: &str,
    #[case] provider: &str,
    #[case] is_cured: bool,
) {
    let folder = Folder::default();
    let mut report = judged(&[TraceFile::read(format!("{FIXTURES}/{trace}.toml")).unwrap()]);
    report.cures = ProviderFile::find(provider).unwrap().cures().to_vec();
    report.save(folder.path()).unwrap();
    // What is stored is enough to name it again, as `merge` must.
    Report::load(folder.path()).unwrap().save(folder.path()).unwrap();

    let advice = "set persist-delivery-count-before-delivery=true in the broker";
    let json = folder.json("report.json");
    assert_eq!(json["defects"][0]["symptoms"][0], "redelivered-unmarked");
    assert_eq!(json["defects"][0]["cure"]["advice"].as_str(), is_cured.then_some(advice));
    let bug_report = folder.read(json["findings"][0]["bug_report"].as_str().unwrap());
    assert_eq!(bug_report.contains(advice), is_cured, "{bug_report}");
}

/// `.ci/run brokers` runs these.
mod long {
    use super::*;

    fn replayed(provider: &str, traces: &[TraceFile]) -> Report {
        let provider = ProviderFile::find(provider).unwrap().start(&|_| {}).unwrap();
        // Several times over, since a cut races with the client's noticing it.
        replay(&*provider, &[traces; 4].concat(), &Options::default()).unwrap()
    }

    /// Beside the proofs, it takes each listed trace of which a report would say that it is cured.
    #[rstest]
    #[case("activemq+persistJMSRedelivered")]
    #[case("activemq+strictCompliance")]
    #[case("artemis+blockOnAcknowledge")]
    #[case("artemis+confirmationWindowSize")]
    #[case("artemis+persist-delivery-count-before-delivery")]
    #[case("openwire-artemis+persist-delivery-count-before-delivery")]
    #[case("openwire-artemis+strictCompliance")]
    #[case("openwire-artemis+watchTopicAdvisories")]
    #[case("pooled-artemis+blockOnAcknowledge")]
    #[case("pooled-artemis+persist-delivery-count-before-delivery")]
    #[case("pooled-artemis+useProviderJMSContext")]
    #[case("qpid-broker-j+holdOnPublishEnabled")]
    #[case("rabbitmq+requeueOnMessageListenerException")]
    #[ignore = "needs Java, Maven and Debian's rabbitmq-server"]
    fn a_cured_trace_fails_with_the_switch_off_and_passes_with_it_on(#[case] switched: &str) {
        let (name, _) = switched.split_once('+').unwrap();
        let file = ProviderFile::find(name).unwrap();
        let cure = file.cures().iter().find(|it| it.cure.provider == switched).unwrap();
        let listed = TraceFile::read_all(list_of(name).with_file_name("expected-traces")).unwrap();
        let mut traces = [proofs(name), listed].concat();
        let mut cured = judged(&traces).findings;
        cured.retain(|it| cure.removes(it.trigger, &it.symptom));
        traces.retain(|trace| cured.iter().any(|it| it.trace == trace.path()));
        assert!(!cured.is_empty());

        let off = replayed(name, &traces);
        let came_back = |Finding { trace, symptom, .. }: &Finding| {
            off.findings.iter().any(|it| it.trace == *trace && it.symptom == *symptom)
        };
        assert!(cured.iter().any(came_back), "{off}");
        // One that did not always replay when it was recorded may never do so on another machine.
        for finding in cured.iter().filter(|it| it.reproduced.is_none_or(|it| it.times == it.of)) {
            assert!(came_back(finding), "{}:\n{off}", finding.trace.display());
        }

        let unharmed = Path::new(FIXTURES).join(format!("cures/{switched}.toml"));
        traces.extend(unharmed.exists().then(|| TraceFile::read(&unharmed).unwrap()));
        let on = replayed(switched, &traces);
        let fails =
            |it: &Finding| it.level == Severity::Violation && !cure.leaves.contains(&it.symptom);
        assert!(!on.findings.iter().any(fails) && on.doubts.is_empty(), "{on}");
    }
}
