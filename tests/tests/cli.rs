//! The commands, their files and their exit statuses.

use jmscheck_tests::{command, example_trace, jmscheck, output_of};
use rstest::{fixture, rstest};
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

#[fixture]
fn folder() -> TempDir {
    TempDir::new().unwrap()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn report(folder: &TempDir) -> Value {
    serde_json::from_slice(&fs::read(folder.path().join("jmscheck-out/report.json")).unwrap())
        .unwrap()
}

const FAULTY: &str = "verify --seed 7 --traces 300 --fault rollback-leaves-unmarked";
const FINDING: &str = "jmscheck-out/findings/TX-006-1.toml";

#[rstest]
fn a_finding_is_reported_saved_judged_and_replayed(folder: TempDir) {
    let run = |line: &str| jmscheck(folder.path(), &words(line));
    let verified = run(FAULTY);
    assert_eq!(verified.status, 1);
    let report = report(&folder);
    assert_eq!(
        (&report["format"], &report["seed"], &report["traces"]),
        (&1.into(), &7.into(), &300.into())
    );
    assert_eq!(report["provider"], "reference");
    assert!(report["steps"].is_u64() && report["seconds"].is_f64());
    let finding = &report["findings"][0];
    assert_eq!((&finding["rule"], &finding["also"][0]), (&"TX-006".into(), &"ACK-010".into()));
    assert_eq!(
        (&finding["level"], &finding["trace"]),
        (&"violation".into(), &"findings/TX-006-1.toml".into())
    );
    let status = |id: &str| {
        &report["rules"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap()["status"]
    };
    assert_eq!((status("ACK-010"), status("CONN-001")), (&"failed".into(), &"passed".into()));

    let printed =
        verified.stdout.lines().find_map(|line| line.strip_prefix("replay    jmscheck ")).unwrap();
    assert_eq!(run(printed).status, 1);
    assert_eq!(run(&format!("judge {FINDING}")).status, 1);
    assert_eq!(run(&format!("replay {FINDING}")).status, 0);
}

#[rstest]
fn a_new_report_replaces_its_own_files_and_no_others(folder: TempDir) {
    let findings = folder.path().join("jmscheck-out/findings");
    fs::create_dir_all(&findings).unwrap();
    fs::write(findings.join("TX-006-1.toml"), "mine").unwrap();
    assert_eq!(jmscheck(folder.path(), &words(FAULTY)).status, 1);
    assert_eq!(report(&folder)["findings"][0]["trace"], "findings/TX-006-2.toml");
    assert_eq!(jmscheck(folder.path(), &words("verify --traces 100")).status, 0);
    assert_eq!(fs::read_dir(&findings).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(findings.join("TX-006-1.toml")).unwrap(), "mine");
}

#[rstest]
fn a_file_of_the_users_is_never_replaced_by_a_report(
    folder: TempDir,
    #[values("report.json", "report.html", "junit.xml", "summary.md")] name: &str,
) {
    let mine = r#"{"format": 1, "title": "mine"}"#;
    fs::write(folder.path().join(name), mine).unwrap();
    let output = jmscheck(folder.path(), &words("verify --out ."));
    assert_eq!((output.status, output.stdout.as_str()), (2, ""), "{output:?}");
    assert!(output.stderr.contains(&format!("{name}: jmscheck did not write")), "{output:?}");
    assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), mine);
}

#[rstest]
#[case::a_pipe(&[], false)]
#[case::forced(&["CLICOLOR_FORCE"], true)]
#[case::refused(&["CLICOLOR_FORCE", "NO_COLOR"], false)]
fn colour_is_only_where_it_is_wanted(
    folder: TempDir,
    #[case] set: &[&str],
    #[case] coloured: bool,
) {
    let mut command = command(folder.path());
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    let output = output_of(command.envs(set.iter().map(|name| (name, "1"))).args(words(FAULTY)));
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
#[case("verify --seed 1 --traces 500 --fault rollback-keeps-sends --only dur", 0, "CONFORMS")]
#[case("verify --seed 1 --traces 500 --fault rollback-keeps-sends --only tx-005", 1, "FAIL TX-005")]
#[case("verify --traces 0", 3, "no rule exercised")]
#[case("verify --time 200ms", 0, "CONFORMS")]
#[case("model connection --limit 1000", 3, "TRUNCATED")]
#[case("rules tx-006", 0, "--fault rollback-leaves-unmarked")]
#[case("rules FAULT-012", 0, "Not observable")]
#[case("completions bash", 0, "--update-expected")]
#[case("completions fish", 0, "complete -c jmscheck")]
#[case("rules sess-006", 0, "This trace breaks SESS-006")]
#[case("rules l-20", 0, "contested")]
fn the_status_tells_the_verdict(
    folder: TempDir,
    #[case] line: &str,
    #[case] status: i32,
    #[case] says: &str,
) {
    let output = jmscheck(folder.path(), &words(line));
    assert_eq!(output.status, status, "{output:?}");
    assert!(output.stdout.contains(says), "{output:?}");
}

#[rstest]
#[case("verify --fault nonsense", "invalid value 'nonsense'")]
#[case("verify --only TX-999", "\"TX-999\" is not a rule or an area")]
#[case("verify --only tx-06", "the nearest is TX-006")]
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
#[case("model nonsense", "possible values: connection")]
#[case("judge missing.toml", "missing.toml: ")]
#[case("judge no-outcome.toml", "no-outcome.toml: line 2: this step has no outcome")]
#[case("judge unknown-object.toml", "unknown-object.toml: line 2: no earlier step created s1")]
#[case("replay unknown-object.toml", "unknown-object.toml: line 2: no earlier step created s1")]
fn bad_input_is_refused_with_its_cause(folder: TempDir, #[case] line: &str, #[case] cause: &str) {
    let write = |name: &str, step: &str| {
        fs::write(folder.path().join(name), format!("steps = [\n{step}\n]"))
    };
    write("no-outcome.toml", r#"{ call = "connect", connection = "conn1" }"#).unwrap();
    write("unknown-object.toml", r#"{ call = "commit", session = "s1", outcome = "ok" }"#).unwrap();
    let output = jmscheck(folder.path(), &words(line));
    assert_eq!((output.status, output.stdout.as_str()), (2, ""), "{output:?}");
    assert!(output.stderr.contains(cause), "{output:?}");
}

#[rstest]
fn a_trace_of_calls_alone_is_drained_judged_and_shrunk(folder: TempDir) {
    fs::write(folder.path().join("mine.toml"), example_trace()).unwrap();
    let run = |line: &str| jmscheck(folder.path(), &words(line));
    assert_eq!(run("replay mine.toml").status, 0);
    assert_eq!(
        run("replay mine.toml --fault rollback-loses-receipts --shrink --out jmscheck-out").status,
        1
    );
    let finding = &report(&folder)["findings"][0];
    assert_eq!((&finding["rule"], &finding["minimal"]), (&"TX-006".into(), &true.into()));
}

#[cfg(unix)]
#[rstest]
#[case::dies("echo out of memory >&2; exit 9", "out of memory")]
#[case::prints_junk(
    "echo Picked up JAVA_TOOL_OPTIONS; cat >/dev/null",
    "Picked up JAVA_TOOL_OPTIONS"
)]
fn a_broken_adapter_is_inconclusive(folder: TempDir, #[case] script: &str, #[case] cause: &str) {
    let file = format!("name = 'broken'\n[adapter]\ncommand = ['sh', '-c', '{script}']");
    fs::write(folder.path().join("broken.toml"), file).unwrap();
    let output = jmscheck(folder.path(), &["verify", "broken.toml"]);
    assert_eq!((output.status, output.stdout.as_str()), (3, ""), "{output:?}");
    assert!(output.stderr.contains(cause), "{output:?}");
}
