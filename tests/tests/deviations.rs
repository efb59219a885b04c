//! The built-in providers' known defects. Their saved traces keep the model true to real recordings.

use jms_model::coverage::holds;
use jmscheck::vocabulary::{Call, Outcome, SessionMode};
use jmscheck::*;
use jmscheck_tests::{Clock, answering, field_case, generated, saved, tampered};
use rstest::rstest;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

fn with_list(list: PathBuf, traces: u64) -> Options {
    let mut options = generated(traces);
    options.expected = ExpectedFailures::read(list).unwrap();
    options
}

#[rstest]
fn every_listed_defect_has_a_reason_and_a_trace_that_shows_it(
    #[files("providers/*/expected.toml")] list: PathBuf,
) {
    let options = with_list(list.clone(), 0);
    assert_eq!(options.expected.unmigrated(), 0);
    for entry in options.expected.iter() {
        let report = judge(&[saved(&entry.evidence)], &options).unwrap();
        let shows = |it: &Finding| {
            entry.symptoms.contains(&it.symptom)
                && (entry.harm == Harm::Missing || holds(it.trigger, entry.trigger))
        };
        assert!(report.findings.iter().any(shows), "{}: {report}", entry.trace.display());
        assert!(!entry.reason.is_empty(), "no reason for {}", entry.trace.display());
    }
    let traces = list.with_file_name("expected-traces").read_dir().unwrap();
    let traces = traces.filter(|it| it.as_ref().unwrap().file_name() != "probes.json");
    assert_eq!(traces.count(), options.expected.iter().count());
}

#[rstest]
fn no_list_excuses_the_loss_of_a_committed_message(
    #[files("providers/*/expected.toml")] list: PathBuf,
) {
    let trace = TraceFile::read(field_case("committed-loss")).unwrap();
    assert_eq!(judge(&[trace], &with_list(list, 0)).unwrap().verdict, Verdict::DoesNotConform);
}

#[rstest]
fn no_list_excuses_a_provider_that_drops_every_message(
    #[files("providers/*/expected.toml")] list: PathBuf,
) {
    let report =
        verify(&answering(Outcome::Ok, |it| matches!(it, Call::Send(_))), &with_list(list, 50));
    assert!(report.failures().any(|it| it.harm == Harm::Loss), "{report}");
}

#[test]
fn every_probe_is_bare_calls_that_a_correct_provider_passes() {
    for probe in jms_specs::PROBES {
        let trace: Trace = probe.text.parse().unwrap();
        assert!(trace.provider.is_none() && trace.steps.iter().all(|it| it.outcome.is_none()));
        let report = replay(&Reference::default(), &[saved(&trace)], &Options::default()).unwrap();
        assert!(report.findings.is_empty(), "{}: {report}", probe.name);
    }
}

#[test]
fn a_run_makes_every_probe_and_the_litmus_histories_of_its_rules() {
    let mut options = generated(1);
    assert_eq!(verify(&Reference::default(), &options).probes, 0);
    options.scenarios = true;
    let all = verify(&Reference::default(), &options);
    // No history breaks a freedom, and this one's area keeps the crashes.
    options.only = Rule::FAULT_005.into();
    assert_eq!(verify(&Reference::default(), &options).probes as usize, jms_specs::PROBES.len());
    options.only = jms_specs::Area::TEMP.rules();
    let some = verify(&Reference::default().with_fault(Fault::TemporaryDiesWithSession), &options);
    assert!(jms_specs::PROBES.len() < some.probes as usize && some.probes < all.probes);
    assert!(some.failures().any(|it| it.rule == Rule::TEMP_002), "{some}");
    assert!(all.verdict.is_success(), "{all}");
}

#[test]
fn a_later_round_meets_what_the_first_does_not() {
    let run = |rounds, sound_answers| {
        let asked = AtomicU64::new(0);
        let tamper = |call: &Call, answer| match call {
            Call::GetMode { .. } if asked.fetch_add(1, Relaxed) == sound_answers => {
                Ok(Outcome::Mode(SessionMode::DupsOk))
            }
            _ => answer,
        };
        let provider = tampered(Reference::default(), Clock::Virtual, tamper);
        let mut options = Options::default();
        (options.time, options.rounds) = (Some(Duration::ZERO), rounds);
        (verify(&provider, &options), asked.load(Relaxed))
    };
    let (once, asked) = run(1, u64::MAX);
    assert!(once.failures().next().is_none(), "{once}");
    let (twice, _) = run(2, asked);
    assert!(twice.failures().any(|it| it.attribution == Attribution::Race), "{twice}");
    assert_eq!((twice.traces, twice.reach), (0, once.reach));
}

#[rstest]
#[case::always(1, Attribution::Minimal)]
#[case::one_time_in_three(3, Attribution::Race)]
fn a_failure_that_mostly_stays_away_is_a_race(
    #[case] every: u64,
    #[case] attribution: Attribution,
) {
    let asked = AtomicU64::new(0);
    let tamper = |call: &Call, answer| match call {
        Call::GetMode { .. } if asked.fetch_add(1, Relaxed).is_multiple_of(every) => {
            Ok(Outcome::Mode(SessionMode::DupsOk))
        }
        _ => answer,
    };
    let trace = "steps = [
      { call = 'connect', connection = 'conn1' },
      { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
      { call = 'get-mode', session = 's1' },
    ]";
    let provider = tampered(Reference::default(), Clock::Virtual, tamper);
    let report =
        replay_and_shrink(&provider, &[saved(&trace.parse().unwrap())], &Options::default())
            .unwrap();
    assert_eq!(Vec::from_iter(report.failures().map(|it| it.attribution)), [attribution]);
}
