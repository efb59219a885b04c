//! The built-in providers' known failures. Their saved traces keep the model true to real recordings.

use jmscheck::{ExpectedFailures, Options, TraceFile, Verdict, judge};
use rstest::rstest;
use std::path::PathBuf;

#[rstest]
fn every_listed_failure_has_a_reason_and_a_trace_that_shows_it(
    #[files("providers/*/expected.toml")] list: PathBuf,
) {
    let mut options = Options::default();
    options.expected = ExpectedFailures::read(&list).unwrap();
    let traces = TraceFile::read_all(list.with_file_name("regressions")).unwrap();
    let report = judge(&traces, &options).unwrap();
    assert_eq!(report.verdict, Verdict::FailsAsExpected, "{report}");

    for entry in options.expected.iter() {
        let mut findings = report.findings.iter().filter(|it| it.shape == entry.shape);
        assert!(findings.any(|it| it.rules().contains(entry.rule)), "no trace for {entry:?}");
        assert!(!entry.reason.is_empty(), "no reason for {entry:?}");
    }
}
