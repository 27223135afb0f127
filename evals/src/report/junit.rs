//! The report as JUnit XML, with a suite for each intent.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::name_of;
use crate::{CaseReport, Outcome, Report};

impl Report {
    pub fn to_junit(&self) -> String {
        let mut report = quick_junit::Report::new("askgraph eval");
        report.set_time(seconds(self.seconds));
        for intent in self.by_intent.keys() {
            let mut suite = TestSuite::new(intent.as_str());
            suite
                .add_test_cases(self.cases.iter().filter(|it| it.intent == *intent).map(test_case));
            report.add_test_suite(suite);
        }
        report.to_string().expect("text is written to memory")
    }
}

fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count).unwrap_or_default()
}

fn test_case(case: &CaseReport) -> TestCase {
    let mut status = match case.outcome {
        _ if !case.is_bad() => TestCaseStatus::success(),
        Outcome::Failed | Outcome::Unrecorded => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let findings = case.findings();
    if let Some((_, first)) = findings.first().filter(|_| case.is_bad()) {
        let lines: Vec<_> =
            findings.iter().map(|(label, text)| format!("{label}: {text}")).collect();
        status
            .set_type(name_of(&case.outcome))
            .set_message(first.as_str())
            .set_description(lines.join("\n"));
    }
    let mut test = TestCase::new(case.id.as_str(), status);
    test.set_classname(case.intent.as_str())
        .set_time(seconds(case.milliseconds.unwrap_or_default() / 1e3));
    test.set_system_out(format!("{}\n{}", case.question, case.answer));
    test
}
