//! What a CI job uses: regression folders, shards, JUnit, Markdown and interruption.

use jmscheck::{Fault, Progress, Reference, Verdict, verify, verify_with_progress};
use jmscheck_tests::{Folder, example_trace, generated};
use rstest::rstest;
use std::sync::atomic::Ordering;

const FAULTY: &str = "verify --seed 7 --traces 400 --fault rollback-leaves-unmarked";

#[test]
fn every_trace_in_a_folder_is_replayed() {
    let folder = Folder::default();
    folder.write("kept/notes.md", "not a trace");
    assert!(folder.run("replay kept", 2).stderr.contains("kept: this folder has no .toml file"));
    folder.write("kept/one.toml", example_trace());
    folder.write("kept/older/two.toml", example_trace());
    folder.write("kept/.one.toml", "an editor's leavings");
    assert!(folder.run("replay kept", 0).stdout.contains("2 traces"));
    let output = folder.run("replay kept --fault rollback-leaves-unmarked", 1);
    assert!(output.stdout.contains("jmscheck replay kept/older/two.toml"), "{output:?}");
}

#[test]
fn the_stable_summary_is_the_same_on_every_seed() {
    let faulty = Reference::default().with_fault(Fault::RollbackLeavesUnmarked);
    let summary = verify(&faulty, &generated(500)).stable_summary();
    insta::assert_snapshot!(summary, @r"
    DOES NOT CONFORM
    violation TX-006: rolling back receives: a redelivery was not marked
    ");
    assert_eq!(Folder::default().run(&format!("{FAULTY} --stable"), 1).stdout, summary);
}

fn run_shards(folder: &Folder, line: &str, status: i32) {
    for number in 1..=3 {
        folder.run(&format!("{line} --shard {number}/3 --out s{number}"), status);
    }
}

#[test]
fn the_shards_of_a_run_add_up_to_it() {
    let (folder, line) = (Folder::default(), "verify --seed 7 --traces 400 --no-scenarios");
    folder.run(&format!("{line} --out whole"), 0);
    run_shards(&folder, line, 0);
    folder.run("merge s3 s1/report.json s2 --out merged", 0);
    let report = |name: &str| folder.json(&format!("{name}/report.json"));
    let (merged, shards) = (report("merged"), ["s1", "s2", "s3"].map(report));
    for key in ["traces", "steps"] {
        let sum: u64 = shards.iter().map(|it| it[key].as_u64().unwrap()).sum();
        assert_eq!(merged[key], sum, "{key}");
    }
    // Each shard varies its own traces, so their steps are not the whole run's.
    for key in ["verdict", "traces", "seed", "findings"] {
        assert_eq!(merged.get(key).unwrap(), &report("whole")[key], "{key}");
    }
    assert_eq!(folder.json("s2/report.json")["traces"], 133);

    assert!(folder.run("merge s1 s2", 3).stdout.contains("INCONCLUSIVE (incomplete)"));
    assert!(folder.run("merge s1 s2 s1", 2).stderr.contains("shard 1/3 is given twice"));
    assert!(folder.run("merge s1 whole", 2).stderr.contains("--shard"));
    folder.run("verify --seed 8 --traces 400 --shard 3/3 --out s3", 0);
    assert!(folder.run("merge s1 s2 s3", 2).stderr.contains("differ in their seed"));
}

#[test]
fn a_merge_keeps_one_proof_of_each_failure_and_the_expectations() {
    let folder = Folder::default();
    run_shards(&folder, FAULTY, 1);
    folder.run("merge s1 s2 s3 --out merged", 1);
    let findings = |name: &str| folder.json(&format!("{name}/report.json"))["findings"].clone();
    let seen = |name| findings(name)[0]["occurrences"].as_u64().unwrap();
    assert_eq!(findings("merged").as_array().unwrap().len(), 1);
    assert_eq!(seen("merged"), seen("s1") + seen("s2") + seen("s3"));
    folder.run("judge merged/findings/TX-006-1.toml", 1);

    folder.run("merge s1 s2 s3 --expected known.toml --update-expected", 0);
    run_shards(&folder, &format!("{FAULTY} --expected known.toml"), 0);
    assert!(folder.run("merge s1 s2 s3", 0).stdout.contains("FAILS AS EXPECTED"));
}

#[rstest]
#[case::conforms("verify --seed 1 --traces 300", 0, &[])]
#[case::fails(FAULTY, 1, &["verdict failure", "TX-006 failure"])]
#[case::expected(&format!("{FAULTY} --expected known.toml --update-expected"), 0, &[])]
#[case::warns("verify --seed 1 --traces 500 --fault late-client-id-is-accepted", 0, &[])]
#[case::inconclusive("verify --traces 0", 3, &["verdict error"])]
fn junit_agrees_with_the_report(#[case] line: &str, #[case] status: i32, #[case] wrong: &[&str]) {
    let folder = Folder::default();
    folder.run(line, status);
    let text = folder.read("jmscheck-out/junit.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let (mut passed, mut failed) = (Vec::new(), Vec::new());
    for case in xml.descendants().filter(|node| node.has_tag_name("testcase")) {
        let name = case.attribute("name").unwrap();
        let mut children = case.children().map(|child| child.tag_name().name());
        match children.find(|tag| ["failure", "error", "skipped"].contains(tag)) {
            Some("skipped") => {}
            Some(tag) => failed.push(format!("{name} {tag}")),
            None => passed.extend(Some(name).filter(|&name| name != "verdict")),
        }
    }
    assert_eq!(failed, wrong);
    let report = folder.json("jmscheck-out/report.json");
    let rules = report["rules"].as_array().unwrap().iter().filter(|it| it["status"] == "passed");
    assert_eq!(passed, rules.map(|rule| rule["id"].as_str().unwrap()).collect::<Vec<_>>());
}

#[test]
fn other_peoples_text_stays_text() {
    let odd = "<b>a & b</b> | ]]> ```\n# c\r* d \u{1b}[31m\0";
    let faulty = Reference::default().with_fault(Fault::RollbackLeavesUnmarked);
    let (folder, mut report) = (Folder::default(), verify(&faulty, &generated(300)));
    (report.provider, report.product) = (odd.to_owned(), odd.to_owned());
    report.findings[0].allowed = odd.to_owned();
    report.save(folder.path()).unwrap();

    let text = folder.read("junit.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    assert!(xml.descendants().any(|it| it.text().is_some_and(|it| it.contains("<b>a & b</b>"))));
    let markdown = folder.read("summary.md");
    assert!(markdown.starts_with(r"## jmscheck: \<b\>a \& b\</b\> \| \]\]\> \`\`\` \# c \* d"));
    for line in markdown.split(['\n', '\r']).skip(1).filter(|line| !line.starts_with("    ")) {
        let line = line.replace(r"\#", "").replace(r"\*", "");
        assert!(!["<b>", "# c", "* d"].iter().any(|it| line.contains(it)), "{markdown}");
    }
}

#[rstest]
#[case(Reference::default(), Verdict::Inconclusive)]
#[case(Reference::default().with_fault(Fault::RollbackLeavesUnmarked), Verdict::DoesNotConform)]
fn an_interrupted_run_is_never_a_pass(#[case] provider: Reference, #[case] verdict: Verdict) {
    let options = generated(100_000);
    let report = verify_with_progress(&provider, &options, &|progress| {
        if let Progress::Ran { traces: 300, .. } = progress {
            options.interrupt.store(true, Ordering::Relaxed);
        }
    });
    assert_eq!((report.traces, report.complete, report.verdict), (300, false, verdict));
}

/// An adapter that can make no call. It sends Ctrl-C to jmscheck's process group at the first, as a
/// terminal would, and notes each lane that it is told to clean up.
#[cfg(unix)]
const INTERRUPTER: &str = r#"
while read -r line; do
  id=${line#*\"id\":}; id=${id%%,*}
  case $line in
    *'"type":"hello"'*) reply='"type":"hello","protocol":1,"product":"Stub","jms":"3.1"' ;;
    *'"type":"call"'*)
      [ -n "$sent" ] || kill -s INT -- "-$PPID"
      sent=yes reply='"type":"outcome","outcome":{"unsupported":"a stub"}' ;;
    *) echo "$line" >> requests.log; reply='"type":"done"' ;;
  esac
  echo "{\"id\":$id,$reply}"
done
"#;

#[cfg(unix)]
#[test]
fn ctrl_c_lets_the_lanes_clean_up_and_writes_the_report_so_far() {
    use std::os::unix::process::CommandExt;
    let folder = Folder::default();
    folder.write("adapter.sh", INTERRUPTER);
    folder.write("stub.toml", "name = 'stub'\n[adapter]\ncommand = ['sh', 'adapter.sh']");
    let mut command = jmscheck_tests::command(folder.path());
    command.args(["verify", "stub.toml", "--time", "10m", "--lanes", "2"]).process_group(0);
    let output = jmscheck_tests::output_of(&mut command);
    assert_eq!(output.status, 3, "{output:?}");
    assert!(output.stdout.contains("INCONCLUSIVE (incomplete)"), "{output:?}");
    assert!(folder.read("requests.log").contains("close-lane"));
    let report = folder.json("jmscheck-out/report.json");
    assert_eq!((&report["complete"], &report["provider"]), (&false.into(), &"stub".into()));
}
