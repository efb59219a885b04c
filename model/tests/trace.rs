//! The trace format.

use jms_model::vocabulary::*;
use jms_model::{Assumptions, Step, Trace};
use jms_specs::Version;
use rstest::rstest;

const CLEAN: &str = r#"format = 1
steps = [
  { call = "connect", connection = "conn1", outcome = "ok" },
  { call = "start", connection = "conn1" },
]
"#;

#[test]
fn a_providers_text_survives_on_one_line() {
    let text = "line one\nline \"two\" ''' \\ \u{1b}[31m é\r\n]";
    let outcome = Outcome::threw(ExceptionClass::JMSException, text);
    let step = Step::new(Call::Start { connection: ConnectionId(1) }, outcome);
    let trace = Trace::new(Version::V1_1, Assumptions::default(), vec![step.clone(), step]);
    let read: Trace = trace.to_string().parse().unwrap();
    assert_eq!(read.steps, trace.steps);
    assert_eq!(read.jms, Version::V1_1);
    assert_eq!(read.lines[1], read.lines[0] + 1);
}

#[rstest]
#[case::crlf(CLEAN.replace('\n', "\r\n"))]
#[case::byte_order_mark(format!("\u{feff}{CLEAN}"))]
#[case::comments(CLEAN.replace("},\n", "}, # why\n"))]
#[case::no_final_newline(CLEAN.trim_end().to_owned())]
fn a_file_as_people_save_it_reads_like_a_clean_one(#[case] text: String) {
    assert_eq!(text.parse::<Trace>().unwrap(), CLEAN.parse().unwrap());
}

#[rstest]
#[case("\"start\"", "\"strat\"", "line 4: unknown variant `strat`; the nearest is `start`")]
#[case("outcome =", "outcom =", "line 3: unknown field `outcom`; the nearest is `outcome`")]
#[case(
    "connection =",
    "conection =",
    "line 3: unknown field `conection`; the nearest is `connection`"
)]
#[case("format = 1", "drian = false", "line 1: unknown field `drian`; the nearest is `drain`")]
#[case(
    "]\n",
    "]\n[assumptions]\nloss-deadline = '1s'",
    "line 7: unknown field `loss-deadline`; the nearest is `loss_deadline`"
)]
#[case("outcome =", "result =", "line 3: unknown field `result`")]
#[case("\"conn1\" }", "\"s1\" }", "line 4: \"s1\" is not a name like conn1")]
#[case("format = 1", "format = 2\nlater = true", "this trace has format 2")]
#[case("format = 1", "jms = \"4.0\"", "line 1: ")]
#[case("]\n", "", "line ")]
fn a_malformed_trace_is_refused_with_its_cause(
    #[case] from: &str,
    #[case] to: &str,
    #[case] cause: &str,
) {
    let error = CLEAN.replace(from, to).parse::<Trace>().unwrap_err().to_string();
    assert!(error.starts_with(cause), "{error}");
}

#[rstest]
#[case::steps("{ call = 'crash' },", 100_001, "more than 100000 steps")]
#[case::values("{ call = 'crash', outcome.value = 'string*2000000000:a' },", 1, "1 GiB at most")]
fn a_trace_past_a_limit_is_refused(#[case] step: &str, #[case] times: usize, #[case] cause: &str) {
    let error = format!("steps = [{}]", step.repeat(times)).parse::<Trace>().unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}
