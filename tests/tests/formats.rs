//! Old files keep working, newer ones are refused by name, and the schemas fit.
//!
//! The files in `fixtures/format-N` stand for those that users have kept. Never regenerate them.

use jmscheck::Report;
use jmscheck_tests::{Folder, example_trace, jmscheck};
use rstest::{fixture, rstest};
use serde_json::{Value, json};

const TRACE: &str = "findings/TX-006-1.toml";

#[fixture]
fn kept() -> Folder {
    let folder = Folder::default();
    for name in [TRACE, "report.json", "expected.toml", "provider.toml", "adapter.sh"] {
        let path = format!("{}/fixtures/format-1/{name}", env!("CARGO_MANIFEST_DIR"));
        folder.write(name, std::fs::read(path).unwrap());
    }
    folder
}

#[rstest]
fn a_trace_a_report_and_a_list_of_format_1_still_work(kept: Folder) {
    assert!(kept.run(&format!("judge {TRACE}"), 1).stdout.contains("FAIL TX-006"));
    assert!(kept.run("merge report.json", 1).stdout.contains("s2 rollback"));
    let defect = &kept.json("jmscheck-out/report.json")["defects"][0];
    assert_eq!(
        (&defect["harm"], &defect["trigger"][1]),
        (&json!("wrong-data"), &json!("rollback"))
    );
    kept.run("compare report.json jmscheck-out", 0);
    kept.run("merge report.json --expected expected.toml", 1);
    kept.run("merge report.json --expected expected.toml --update-expected", 0);
    assert!(kept.read("expected.toml").contains("https://example.com/tickets/41"));
    kept.run("merge report.json --expected expected.toml", 0);
}

#[test]
fn a_report_and_a_list_of_format_2_still_work() {
    let (folder, kept) =
        (Folder::default(), concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2"));
    let list = format!("{kept}/expected.toml");
    for line in
        [&["merge", kept][..], &["verify", "--traces=300", "--fault=rollback-leaves-unmarked"]]
    {
        let output = jmscheck(folder.path(), &[line, &["--expected", &list]].concat());
        assert!(output.status == 0 && output.stdout.contains("EXPECTED TX-006"), "{output:?}");
    }
    let read = |name: &str| std::fs::read_to_string(format!("{kept}/{name}")).unwrap();
    validator("expected")(&toml::from_str(&read("expected.toml")).unwrap()).unwrap();
    let mut report: Value = serde_json::from_str(&read("report.json")).unwrap();
    validator("report")(&report).unwrap();
    report["verdict"] = json!("fine");
    assert!(validator("report")(&report).is_err());
}

#[cfg(unix)]
#[rstest]
fn a_provider_file_of_format_1_and_an_adapter_of_protocol_1_still_work(kept: Folder) {
    let output = kept.run(&format!("replay {TRACE} --provider provider.toml"), 1);
    assert!(output.stdout.contains("FAIL TX-006") && output.stdout.contains("Old Broker 1.0"));

    kept.write(
        "adapter.sh",
        kept.read("adapter.sh").replace(r#""protocol":1"#, r#""protocol":99"#),
    );
    let output = kept.run(&format!("replay {TRACE} --provider provider.toml"), 3);
    assert!(output.stderr.contains("protocol 99"), "{output:?}");
}

#[rstest]
#[case(TRACE, "judge findings", "this trace has format 99")]
#[case("report.json", "merge .", "this report has format 99")]
#[case("expected.toml", "verify --expected expected.toml", "expected failures has format 99")]
#[case("provider.toml", "verify provider.toml", "format 99")]
fn a_newer_format_is_refused_by_name(
    kept: Folder,
    #[case] name: &str,
    #[case] line: &str,
    #[case] cause: &str,
) {
    let newer = (kept.read(name).replace("format = 1", "format = 99\nlater = true"))
        .replace(r#""format": 1"#, r#""format": 99"#)
        .replace("does-not-conform", "a later verdict");
    kept.write(name, newer);
    let output = kept.run(line, 2);
    assert!(output.stderr.contains(name) && output.stderr.contains(cause), "{output:?}");
}

#[rstest]
#[case("judge huge", 16)]
#[case("verify --expected huge", 1)]
#[case("verify huge", 1)]
#[case("merge huge", 64)]
fn a_file_past_its_limit_is_refused(#[case] line: &str, #[case] mib: u64) {
    let folder = Folder::default();
    std::fs::File::create(folder.path().join("huge")).unwrap().set_len((mib << 20) + 1).unwrap();
    assert!(
        folder
            .run(line, 2)
            .stderr
            .contains(&format!("huge: this file is over the limit of {mib} MiB"))
    );
}

#[rstest]
fn a_report_cannot_point_outside_its_folder(kept: Folder) {
    kept.write("report.json", kept.read("report.json").replace(TRACE, "../findings/other.toml"));
    assert!(kept.run("merge .", 2).stderr.contains("is not in the report's folder"));
}

#[test]
fn a_report_is_read_back_whole() {
    let folder = Folder::default();
    folder.run("verify --seed 1 --traces 300 --fault rollback-leaves-unmarked --out first --expected known.toml --update-expected", 0);
    Report::load(&folder.path().join("first"))
        .unwrap()
        .save(&folder.path().join("second"))
        .unwrap();
    for name in ["summary.md", TRACE] {
        assert_eq!(folder.read(&format!("second/{name}")), folder.read(&format!("first/{name}")));
    }
    // A fraction may change in its last digit.
    let timeless =
        |name| folder.read(name).lines().filter(|it| !it.contains("seconds")).collect::<String>();
    assert_eq!(timeless("second/report.json"), timeless("first/report.json"));
}

fn validator(format: &str) -> impl Fn(&Value) -> Result<(), String> {
    let schema = Folder::default().run(&format!("schema {format}"), 0).stdout;
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:schema", serde_json::from_str(&schema).unwrap()).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).map_err(|error| format!("{value}\n{error:#}"))
}

#[rstest]
#[case("trace", TRACE, "outcome =", "outcom =")]
#[case("trace", TRACE, "\"conn1\"", "\"s1\"")]
#[case("trace", TRACE, "loss_deadline = \"15s\"", "loss_deadline = 15")]
#[case("expected", "expected.toml", "reason", "raeson")]
#[case("provider", "provider.toml", "settings", "setings")]
#[case("provider", "provider.toml", "\"none\"", "[]")]
fn a_schema_accepts_a_real_file_and_refuses_a_mistake(
    kept: Folder,
    #[case] format: &str,
    #[case] name: &str,
    #[case] right: &str,
    #[case] wrong: &str,
) {
    let parse = |text: &str| serde_json::from_str(text).or_else(|_| toml::from_str(text)).unwrap();
    let (validate, text) = (validator(format), kept.read(name));
    validate(&parse(&text)).unwrap();
    assert!(validate(&parse(&text.replace(right, wrong))).is_err());
}

#[test]
fn the_schemas_accept_the_manual_and_every_litmus_history() {
    let (trace, call, outcome) = (validator("trace"), validator("call"), validator("outcome"));
    trace(&toml::from_str(&example_trace()).unwrap()).unwrap();
    let provider = validator("provider");
    for example in include_str!("../../docs/provider-files.md").split("```toml\n").skip(1) {
        provider(&toml::from_str(example.split("```").next().unwrap()).unwrap()).unwrap();
    }
    for file in jms_specs::LITMUS {
        let file: Value = toml::from_str(file.text).unwrap();
        for history in file["history"].as_array().unwrap() {
            trace(&json!({ "steps": history["steps"] })).unwrap();
        }
    }
    let lines = include_str!("../../docs/protocol.md").lines();
    let examples = lines.filter_map(|line| serde_json::from_str::<Value>(line.get(2..)?).ok());
    let checked = examples.filter_map(|line| match line["type"].as_str()? {
        "call" => Some(call(&line["call"])),
        "outcome" => Some(outcome(&line["outcome"])),
        _ => None,
    });
    assert!(checked.collect::<Result<Vec<()>, _>>().unwrap().len() > 8);
}
