//! The report as JUnit XML: a suite for each area, a case for each rule, and one for the verdict.

use super::terminal::plain;
use super::{Finding, Report, RuleResult, Status, Verdict};
use jms_specs::AREAS;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

/// What marks a file as jmscheck's own.
pub(super) const MARK: &str = r#"<testsuites name="jmscheck""#;

impl Report {
    /// It has a failure or an error just when the verdict is no success.
    pub(super) fn junit(&self) -> Result<String, quick_junit::SerializeError> {
        let mut xml = quick_junit::Report::new("jmscheck");
        xml.set_time(Duration::try_from_secs_f64(self.seconds).unwrap_or_default());
        let mut add = |name: &str, cases: Vec<TestCase>| {
            let mut suite = TestSuite::new(name);
            for mut case in cases {
                case.set_classname(format!("{}.{name}", self.provider));
                suite.add_test_case(case);
            }
            if suite.tests > 0 {
                xml.add_test_suite(suite);
            }
        };
        add("run", vec![self.verdict_case()]);
        for &area in AREAS {
            let rules = self.rules.iter().filter(|rule| rule.id.area() == area);
            add(area.id(), rules.map(|rule| self.rule_case(rule)).collect());
        }
        // XML cannot hold these two, even escaped.
        Ok(xml.to_string()?.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
    }

    fn verdict_case(&self) -> TestCase {
        let mut status = match self.verdict {
            Verdict::Conforms | Verdict::ConformsInPart | Verdict::FailsAsExpected => {
                TestCaseStatus::success()
            }
            Verdict::DoesNotConform => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        status.set_message(plain(self.conclusion()));
        let failures = self.failures().map(|it| plain(it.headline()) + "\n");
        status.set_description(failures.chain(self.open_doubts().map(plain)).collect::<String>());
        let mut case = TestCase::new("verdict", status);
        let opening = self.seed.map(|_| self.opening() + "\n").unwrap_or_default();
        case.set_system_out(plain(opening + &self.summary()));
        case
    }

    fn rule_case(&self, rule: &RuleResult) -> TestCase {
        let is_about = |finding: &&Finding| finding.rule == rule.id;
        let status = match self.failures().find(is_about) {
            Some(first) => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                let proofs = self.failures().filter(is_about).map(proof).collect::<String>();
                status.set_type(first.level.to_string()).set_message(&first.shape);
                status.set_description(proofs);
                status
            }
            None if rule.status == Status::Passed => TestCaseStatus::success(),
            None => {
                let mut status = TestCaseStatus::skipped();
                status.set_message(match rule.status {
                    Status::Failed => "broken, which fails the run only with --strict".to_owned(),
                    other => other.in_words(),
                });
                status
            }
        };
        let mut case = TestCase::new(rule.id.id(), status);
        let fails_run = |finding: &Finding| self.failures().any(|it| std::ptr::eq(it, finding));
        let others = self.findings.iter().filter(is_about).filter(|it| !fails_run(it));
        if let Some(proofs) =
            Some(others.map(proof).collect::<String>()).filter(|it| !it.is_empty())
        {
            case.set_system_out(proofs);
        }
        case
    }
}

fn proof(finding: &Finding) -> String {
    format!("{}trace     {}\n\n", plain(finding), finding.trace.display())
}
