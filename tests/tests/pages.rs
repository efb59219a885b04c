//! `report.html` and `jmscheck explore TRACE`. The checks in the browser are in `tests/browser`.

use jmscheck::{Report, Rule};
use jmscheck_tests::{Folder, example_trace, jmscheck, output_of};
use serde_json::json;
use std::path::Path;
use std::process::Command;

const HOSTILE: &str = "</script><img src=x onerror=alert(1)><!--<script>'\"\u{2028}&lt;";

/// Runs a file of browser tests on the pages in the folder's `jmscheck-out`.
fn browse(folder: &Folder, tests: &str) {
    let mut node = Command::new("node");
    node.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("browser")).args(["--test", tests]);
    let output = output_of(node.env("PAGES", folder.path().join("jmscheck-out")));
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
}

fn explore(folder: &Folder, name: &str, trace: &str) {
    folder.write(&format!("{name}.toml"), trace);
    let output = folder.run(&format!("explore {name}.toml"), 0);
    assert!(output.stdout.contains(&format!("jmscheck-out/{name}.trace.html")), "{output:?}");
}

/// 10,000 steps, which build a backlog of 5,000 messages and then read nearly all of it.
fn long_trace() -> String {
    let opening = [
        r#""connect", connection = "conn1""#,
        r#""start", connection = "conn1""#,
        r#""create-session", connection = "conn1", session = "s1", mode = "auto""#,
        r#""create-producer", session = "s1", producer = "p1", destination = "q1""#,
        r#""create-consumer", session = "s1", consumer = "c1", destination = "q1""#,
    ];
    let sends = (1..=5000).map(|it| format!(r#""send", producer = "p1", message = "m{it}""#));
    let calls = opening.map(String::from).into_iter().chain(sends);
    let receives = (1..=4995).map(|it| {
        let delivery = format!(r#"{{ message = "m{it}", count = 1 }}"#);
        format!(r#""receive", consumer = "c1", outcome = {{ received = {delivery} }}"#)
    });
    let steps = calls.map(|call| call + r#", outcome = "ok""#).chain(receives);
    let lines: Vec<_> = steps.map(|step| format!("{{ call = {step} }}")).collect();
    format!("steps = [\n{}\n]\n", lines.join(",\n"))
}

#[test]
fn a_backlog_does_not_swell_the_page() {
    let folder = Folder::default();
    explore(&folder, "long", &long_trace());
    let size = folder.read("jmscheck-out/long.trace.html").len();
    assert!(size < 600 * 10_000, "{size} bytes");
}

#[test]
fn explore_replaces_its_own_page_and_no_other_file() {
    let folder = Folder::default();
    explore(&folder, "calls", &example_trace());
    explore(&folder, "calls", &example_trace());
    let output = folder.run("explore calls.toml --out calls.toml", 2);
    assert!(output.stderr.contains("calls.toml: jmscheck did not write"), "{output:?}");
    assert_eq!(folder.read("calls.toml"), example_trace());
}

#[test]
fn explore_names_the_line_of_a_malformed_step() {
    let folder = Folder::default();
    folder.write("t.toml", "steps = [\n{ call = 'commit', session = 's1', outcome = 'ok' },\n]");
    let output = folder.run("explore t.toml", 2);
    assert!(output.stderr.contains("t.toml: line 2: "), "{output:?}");
    assert!(!folder.path().join("jmscheck-out").exists());
}

/// What the page of the trace is drawn from.
fn data_of(folder: &Folder, name: &str) -> serde_json::Value {
    let page = folder.read(&format!("jmscheck-out/{name}.trace.html"));
    let data = page
        .lines()
        .find_map(|it| it.strip_prefix(r#"<script type="application/json" id="data">"#));
    serde_json::from_str(data.unwrap().trim_end_matches("</script>")).unwrap()
}

#[test]
fn explore_opens_on_the_failure_that_ends_a_trace_or_else_on_the_first_of_the_worst() {
    let folder = Folder::default();
    let saved = include_str!("../browser/traces/two-failures.toml");
    let longer =
        saved.replace("\n]", "\n{ call = 'start', connection = 'conn1', outcome = 'ok' }]");
    for (trace, rule) in [(saved, "ACK-013"), (&longer, "ACK-010")] {
        explore(&folder, "t", trace);
        let data = data_of(&folder, "t");
        let place = data["opens_on"].as_u64().unwrap() as usize;
        assert_eq!(data["timeline"]["failures"][place]["rule"], rule);
    }
}

#[test]
fn explore_tells_of_a_saved_failure_as_its_report_does() {
    let folder = Folder::default();
    let faults = "--fault or-binds-tighter --fault receive-after-commit-times-out";
    folder.run(&format!("verify --seed 1 --traces 300 --shrink-time 0s {faults}"), 1);
    let report = Report::load(&folder.path().join("jmscheck-out")).unwrap();
    assert!(report.findings.iter().any(|it| it.evidence.steps.len() > it.steps), "no stall");
    for finding in &report.findings {
        let name = finding.trace.file_stem().unwrap().to_str().unwrap();
        explore(&folder, name, &finding.evidence.to_string());
        let data = data_of(&folder, name);
        let failure = &data["timeline"]["failures"][data["opens_on"].as_u64().unwrap() as usize];
        assert_eq!(
            json!([failure["step"], failure["rule"], failure["shape"]]),
            json!([finding.steps, finding.rule, finding.shape])
        );
    }
}

/// `.ci/run browser` runs these.
mod in_a_browser {
    use super::*;

    #[test]
    #[ignore = "needs Chromium, and `npm ci` in tests/browser"]
    fn it_steps_through_traces() {
        let folder = Folder::default();
        explore(&folder, "eventful", include_str!("../browser/traces/eventful.toml"));
        explore(&folder, "wide", include_str!("../browser/traces/wide.toml"));
        explore(&folder, "two-failures", include_str!("../browser/traces/two-failures.toml"));
        explore(&folder, "calls", &example_trace());
        explore(&folder, "long", &long_trace());
        browse(&folder, "traces.test.js");
    }

    #[test]
    #[ignore = "needs Chromium, and `npm ci` in tests/browser"]
    fn it_searches_and_filters_a_report() {
        let folder = Folder::default();
        let faults = [
            "resumed-branch-loses-receipts",
            "refused-body-is-lost",
            "auto-acknowledge-lags",
            "rollback-leaves-unmarked",
            "deleted-temporary-is-recreated",
            "second-start-throws",
        ];
        let faults = faults.join(" --fault ");
        folder.run(&format!("verify --seed 1 --traces 1500 --without browser --fault {faults}"), 1);

        // A loss in an XA branch need not break a rule of XA.
        let out = folder.path().join("jmscheck-out");
        let mut report = Report::load(&out).unwrap();
        for finding in report.findings.iter_mut().filter(|it| it.rule == Rule::XA_004) {
            (finding.rule, finding.also) = (Rule::TX_006, Vec::new());
        }
        // The temporary destination's defect is then led by the rule that cites a freedom.
        report.findings.retain(|it| it.rule != Rule::TEMP_005);
        report.save(&out).unwrap();
        folder.write("jmscheck-out/alone/report.html", folder.read("jmscheck-out/report.html"));
        browse(&folder, "report.test.js");
    }

    #[test]
    #[ignore = "needs Chromium, and `npm ci` in tests/browser"]
    fn it_shows_hostile_text_as_text() {
        let folder = Folder::default();
        explore(&folder, "hostile", include_str!("../browser/traces/hostile.toml"));
        folder.run("judge hostile.toml --out judged", 1);

        let mut report = folder.json("judged/report.json");
        let hostile = |label: &str| json!(format!("{label} {HOSTILE}"));
        let entry = |shape| {
            let link = "javascript:alert(1)";
            json!({
                "rule": "TX-006", "title": shape, "harm": "api", "trigger": [], "symptoms": [],
                "trace": "", "reason": hostile("reason"), "link": link
            })
        };
        report["provider"] = hostile("name");
        report["product"] = hostile("product");
        report["limits"] = json!([{ "name": hostile("limit"), "reason": hostile("why") }]);
        report["findings"][0]["shape"] = hostile("shape");
        report["findings"][0]["thread_dump"] = hostile("threads");
        report["findings"][0]["expected"] = entry(hostile("shape"));
        report["findings"][0]["stack_trace"] = json!({ "step": 8, "text": hostile("stack") });
        let (trigger, symptom) =
            (&report["findings"][0]["trigger"], &report["findings"][0]["symptom"]);
        report["cures"] = json!([{
            "cure": {
                "name": hostile("switch"), "advice": hostile("advice"), "cost": "", "provider": ""
            },
            "removes": [{ "trigger": trigger, "symptoms": [symptom] }],
            "leaves": []
        }]);
        report["doubts"] = json!([{ "reason": hostile("doubt"), "occurrences": 1 }]);
        report["stale"] = json!([entry(hostile("stale"))]);
        folder.write("judged/report.json", report.to_string());
        let mut report = Report::load(&folder.path().join("judged")).unwrap();
        report.save(&folder.path().join("jmscheck-out")).unwrap();
        browse(&folder, "hostile.test.js");
    }

    #[test]
    #[ignore = "needs Chromium, and `npm ci` in tests/browser"]
    fn it_follows_a_comparison_to_its_evidence() {
        let folder = Folder::default();
        let verify = "verify --seed 1 --traces 600 --fault rollback-leaves-unmarked --fault";
        folder.run(&format!("{verify} like-matches-prefix --personality hoarding --out old#1"), 1);
        folder.run(&format!("{verify} refused-body-is-lost --out new"), 1);
        folder.run("compare old#1 new --replay --out jmscheck-out", 0);
        let matrix = folder.run("compare old#1 new new --format html", 0).stdout;
        folder.write("jmscheck-out/matrix.html", matrix);
        browse(&folder, "comparison.test.js");
    }

    #[test]
    #[ignore = "needs Java, Debian's libactivemq-java, Chromium, and `npm ci` in tests/browser"]
    fn it_explores_a_real_brokers_report() {
        let folder = Folder::default();
        let provider = concat!(env!("CARGO_MANIFEST_DIR"), "/providers/debian-activemq.toml");
        let flags = "--seed 1 --traces 200 --no-scenarios --crashes 0 --shrink-time 10s".split(' ');
        let output =
            jmscheck(folder.path(), &Vec::from_iter(["verify", provider].into_iter().chain(flags)));
        assert_eq!(output.status, 1, "{output:?}");
        browse(&folder, "broker.test.js");
    }
}
