//! The commands, their files and their exit statuses.

use jmscheck_tests::{Folder, command, example_trace, output_of};
use rstest::{fixture, rstest};
use std::fs;

#[fixture]
fn folder() -> Folder {
    Folder::default()
}

const REPORT: &str = "jmscheck-out/report.json";
const FAULTY: &str = "verify --seed 7 --traces 300 --fault rollback-leaves-unmarked";
const FINDING: &str = "jmscheck-out/findings/TX-006-1.toml";

#[rstest]
fn a_finding_is_reported_saved_judged_and_replayed(folder: Folder) {
    let verified = folder.run(FAULTY, 1);
    let report = folder.json(REPORT);
    assert_eq!(
        (&report["format"], &report["seed"], &report["traces"]),
        (&2.into(), &7.into(), &300.into())
    );
    assert_eq!(report["provider"], "reference");
    assert!(report["steps"].is_u64() && report["seconds"].is_f64());
    let finding = &report["findings"][0];
    assert_eq!((&finding["rule"], &finding["also"][0]), (&"TX-006".into(), &"ACK-010".into()));
    assert_eq!(
        (&finding["level"], &finding["trace"]),
        (&"violation".into(), &"findings/TX-006-1.toml".into())
    );
    let statuses = ["TX-006", "ACK-010", "CONN-001"].map(|it| folder.status_of(it));
    assert_eq!(statuses, ["failed", "inconclusive", "passed"]);
    let defect = &report["defects"][0];
    assert_eq!((&defect["id"], &defect["trace"]), (&finding["defect"], &finding["trace"]));
    assert_eq!((&defect["harm"], &defect["minimal"]), (&"wrong-data".into(), &true.into()));
    assert_eq!(
        defect["trigger"],
        serde_json::json!(["transacted", "rollback", "rollback-of-receipts", "redelivery"])
    );

    let printed =
        verified.stdout.lines().find_map(|line| line.strip_prefix("replay    jmscheck ")).unwrap();
    folder.run(printed, 1);
    folder.run(&format!("judge {FINDING}"), 1);
    folder.run(&format!("replay {FINDING}"), 0);
}

#[rstest]
fn a_new_report_replaces_its_own_files_and_no_others(folder: Folder) {
    let findings = folder.path().join("jmscheck-out/findings");
    fs::create_dir_all(&findings).unwrap();
    fs::write(findings.join("TX-006-1.toml"), "mine").unwrap();
    folder.run(FAULTY, 1);
    assert_eq!(folder.json(REPORT)["findings"][0]["trace"], "findings/TX-006-2.toml");
    folder.run("verify --traces 100", 0);
    assert_eq!(fs::read_dir(&findings).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(findings.join("TX-006-1.toml")).unwrap(), "mine");
}

#[rstest]
fn a_file_of_the_users_is_never_replaced_by_a_report(
    folder: Folder,
    #[values("report.json", "report.html", "junit.xml", "summary.md")] name: &str,
) {
    let mine = r#"{"format": 1, "title": "mine"}"#;
    fs::write(folder.path().join(name), mine).unwrap();
    let output = folder.run("verify --out .", 2);
    assert_eq!(output.stdout, "");
    assert!(output.stderr.contains(&format!("{name}: jmscheck did not write")), "{output:?}");
    assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), mine);
}

#[rstest]
#[case::a_pipe(&[], false)]
#[case::forced(&["CLICOLOR_FORCE"], true)]
#[case::refused(&["CLICOLOR_FORCE", "NO_COLOR"], false)]
fn colour_is_only_where_it_is_wanted(folder: Folder, #[case] set: &[&str], #[case] coloured: bool) {
    let mut command = command(folder.path());
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    let output =
        output_of(command.envs(set.iter().map(|name| (name, "1"))).args(FAULTY.split(' ')));
    assert_eq!(output.stdout.contains('\u{1b}'), coloured, "{output:?}");
    assert!(!output.stderr.contains(['\u{1b}', '\r']), "a progress bar: {output:?}");
    for name in ["junit.xml", "summary.md"] {
        let text = fs::read_to_string(folder.path().join("jmscheck-out").join(name)).unwrap();
        assert!(text.contains("FAIL TX-006") && !text.contains('\u{1b}'), "{text}");
    }
}

#[rstest]
#[case("verify --seed 1 --traces 500 --fault late-client-id-is-accepted", 0, "WARN CONN-016")]
#[case(
    "verify --seed 1 --traces 500 --fault late-client-id-is-accepted --strict",
    1,
    "WARN CONN-016"
)]
#[case("verify --seed 1 --traces 500 --fault rollback-keeps-sends --only prop", 0, "CONFORMS")]
#[case("verify --seed 1 --traces 500 --fault rollback-keeps-sends --only tx-005", 1, "FAIL TX-005")]
#[case("verify --traces 0", 3, "no rule was exercised")]
#[case("verify --time 200ms", 0, "CONFORMS")]
#[case("model connection --limit 1000", 3, "TRUNCATED")]
#[case("model connection --messages 1", 0, "depth first")]
#[case("model transaction --messages 7 --limit 20000", 3, "TRUNCATED")]
#[case("verify --seed 1 --traces 500 --fault rollback-keeps-sends --only dur,tx", 1, "FAIL TX-005")]
#[case("rules tx-006", 0, "--fault rollback-leaves-unmarked")]
#[case("rules FAULT-012", 0, "Not observable")]
#[case("completions bash", 0, "--update-expected")]
#[case("completions fish", 0, "complete -c jmscheck")]
#[case("rules sess-006", 0, "This trace breaks SESS-006")]
#[case("features wrong-body-type", 0, "wrong-body-type")]
#[case("rules l-20", 0, "contested")]
fn the_status_tells_the_verdict(
    folder: Folder,
    #[case] line: &str,
    #[case] status: i32,
    #[case] says: &str,
) {
    let output = folder.run(line, status);
    assert!(output.stdout.contains(says), "{output:?}");
}

#[rstest]
#[case("verify --fault nonsense", "invalid value 'nonsense'")]
#[case("verify --only TX-999", "\"TX-999\" is not a rule or an area")]
#[case("verify --only tx-06", "the nearest is TX-006")]
#[case("features lissener", "the nearest is listener")]
#[case("rules dru", "the nearest is DUR")]
#[case("verify --seed 1 --shard 0/2", "not a shard like 2/4")]
#[case("verify --seed 1 --shard 3/2", "not a shard like 2/4")]
#[case("verify --shard 1/2", "--seed")]
#[case("verify --update-expected", "--expected")]
#[case("verify --expected missing.toml", "missing.toml: ")]
#[case("verify --only ACK-004", "nothing that can pass or fail")]
#[case("verify --time soon", "invalid value 'soon'")]
#[case("verify artemis --fault stop-is-ignored", "for the reference provider")]
#[case("verify missing.toml", "missing.toml")]
#[case("verify unknown-object.toml", "unknown-object.toml")]
#[case("verify --out no-outcome.toml/out", "cannot create")]
#[case("model --out here", "--reference")]
#[case("model --messages 8", "8 is not in 1..=7")]
#[case("model nonsense", "possible values: connection")]
#[case("judge missing.toml", "missing.toml: ")]
#[case("judge no-outcome.toml", "no-outcome.toml: line 2: this step has no outcome")]
#[case("judge unknown-object.toml", "unknown-object.toml: line 2: no earlier step created s1")]
#[case("replay unknown-object.toml", "unknown-object.toml: line 2: no earlier step created s1")]
fn bad_input_is_refused_with_its_cause(folder: Folder, #[case] line: &str, #[case] cause: &str) {
    let write = |name: &str, step: &str| {
        fs::write(folder.path().join(name), format!("steps = [\n{step}\n]"))
    };
    write("no-outcome.toml", r#"{ call = "connect", connection = "conn1" }"#).unwrap();
    write("unknown-object.toml", r#"{ call = "commit", session = "s1", outcome = "ok" }"#).unwrap();
    let output = folder.run(line, 2);
    assert_eq!(output.stdout, "");
    assert!(output.stderr.contains(cause), "{output:?}");
}

#[rstest]
fn a_trace_of_calls_alone_is_drained_judged_and_shrunk(folder: Folder) {
    fs::write(folder.path().join("mine.toml"), example_trace()).unwrap();
    folder.run("replay mine.toml", 0);
    folder.run("replay mine.toml --fault rollback-loses-receipts --shrink --out jmscheck-out", 1);
    let finding = &folder.json(REPORT)["findings"][0];
    assert_eq!((&finding["rule"], &finding["minimal"]), (&"TX-006".into(), &true.into()));
}

#[cfg(unix)]
#[rstest]
#[case::dies("echo out of memory >&2; exit 9", "out of memory")]
#[case::prints_junk(
    "echo Picked up JAVA_TOOL_OPTIONS; cat >/dev/null",
    "Picked up JAVA_TOOL_OPTIONS"
)]
fn a_broken_adapter_is_inconclusive(folder: Folder, #[case] script: &str, #[case] cause: &str) {
    let file = format!("name = 'broken'\n[adapter]\ncommand = ['sh', '-c', '{script}']");
    fs::write(folder.path().join("broken.toml"), file).unwrap();
    let output = folder.run("verify broken.toml", 3);
    assert_eq!(output.stdout, "");
    assert!(output.stderr.contains(cause), "{output:?}");
}
