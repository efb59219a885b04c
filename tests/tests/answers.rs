//! The answer for each harm, the terminal's report, and `jmscheck show`.

use jms_harness::{Fault, Reference};
use jmscheck::{Attribution, Caveat, Harm, Reply, Report, verify};
use jmscheck_tests::{Folder, generated};
use std::collections::BTreeSet;
use strum::VariantArray;

fn report_of(fault: &str) -> Report {
    verify(&Reference::default().with_fault(fault.parse().unwrap()), &generated(400))
}

fn reply(report: &Report, harm: Harm) -> Reply {
    report.answers().into_iter().find(|it| it.harm == harm).unwrap().reply
}

#[test]
fn a_harm_is_answered_with_its_cause_and_the_others_with_the_testing() {
    let report = report_of("rollback-loses-receipts");
    let answers = report.answers();
    assert_eq!((answers[0].harm, answers[0].reply), (Harm::Loss, Reply::Yes));
    assert!(answers[0].when.contains(&"rolling back receives".to_owned()), "{report}");
    assert_eq!(answers[0].defects[0].harm, Harm::Loss);
    assert!(answers[1].to_string().starts_with("not seen in 400 traces and "), "{}", answers[1]);
}

#[test]
fn a_failure_with_no_defect_is_still_a_yes() {
    let mut options = generated(400);
    options.only = jmscheck::Rule::select("BODY").unwrap();
    let report = verify(&Reference::default().with_fault(Fault::RollbackLosesReceipts), &options);
    let loss = &report.answers()[0];
    assert!(report.verdict.is_success() && loss.defects.is_empty(), "{report}");
    assert_eq!(loss.reply, Reply::Yes);
    assert!(report.caveats().contains(&Caveat::SomeRulesOnly));
}

#[test]
fn a_suspicion_is_a_perhaps_and_no_testing_is_no_answer() {
    let doubt = jmscheck::TraceFile::read(jmscheck_tests::field_case("saved-doubt")).unwrap();
    let report = jmscheck::judge(&[doubt], &generated(0)).unwrap();
    assert_eq!(reply(&report, report.doubts[0].harm.unwrap()), Reply::Perhaps);

    let idle = verify(&Reference::default(), &generated(0));
    assert!(idle.answers().iter().all(|it| it.reply == Reply::NotTested), "{idle}");
}

#[test]
fn a_run_with_no_crash_says_so() {
    let mut options = generated(100);
    assert!(!verify(&Reference::default(), &options).caveats().contains(&Caveat::NoCrash));
    options.crashes = Some(0);
    let report = verify(&Reference::default(), &options);
    assert!(report.caveats().contains(&Caveat::NoCrash));
    assert!(report.answers()[0].to_string().ends_with("with no crash"));
}

#[test]
fn a_flood_of_defects_fits_a_hundred_lines_and_show_has_the_rest() {
    let folder = Folder::default();
    let faults = Fault::VARIANTS.iter().step_by(3).map(|it| format!(" --fault {it}"));
    let line = format!("verify --seed 1 --traces 400{}", String::from_iter(faults));
    let output = folder.run(&line, 1);
    let lines = output.stdout.lines().count() + output.stderr.lines().count();
    assert!(lines <= 100, "{lines} lines:\n{}{}", output.stderr, output.stdout);
    assert!(output.stdout.lines().nth(2).unwrap().starts_with("Can it lose a message?"));

    let report = Report::load(&folder.path().join("jmscheck-out")).unwrap();
    let titles = BTreeSet::from_iter(report.defects.iter().map(|it| &it.title));
    assert!(titles.len() > 50 && titles.len() == report.defects.len(), "{titles:#?}");
    let all = folder.run("show", 0).stdout;
    assert!(titles.iter().all(|it| all.contains(*it)), "{all}");
    assert!(!titles.iter().all(|it| output.stdout.contains(*it)));

    let last = report.defects.iter().rfind(|it| it.attribution == Attribution::Minimal).unwrap();
    let one = folder.run(&format!("show {}", last.id), 0).stdout;
    assert!(one.starts_with(&format!("Defect {} {}\n", last.id, last.title)), "{one}");
    assert!(one.contains("\n> ") && one.contains("\nreplay    jmscheck replay "), "{one}");
}

#[test]
fn a_lone_defect_is_printed_with_its_trace_and_shown_by_any_name() {
    let folder = Folder::default();
    assert!(folder.run("show", 2).stderr.contains("run `jmscheck verify` first"));
    let verify = "verify --seed 1 --traces 400 --fault rollback-leaves-unmarked --out o";
    let printed = folder.run(verify, 1).stdout;
    let id = folder.json("o/report.json")["defects"][0]["id"].as_str().unwrap().to_owned();
    let shown = folder.run(&format!("show {} --out o", &id[..3]), 0).stdout;
    assert!(shown.contains(" rollback  ") && printed.contains(&shown), "{printed}\n{shown}");
    assert!(shown.contains(&folder.run("show tx-006-1 --out o", 0).stdout));
    assert!(folder.run("show zzz --out o", 2).stderr.contains(&format!("the nearest is {id}")));

    let summary = folder.read("o/summary.md");
    let place = |text: &str| summary.find(text).expect(&summary);
    assert!(place("| lose a message? | not seen in ") < place("| wrong-data | rolling back"));
}

#[test]
fn a_long_replay_still_names_each_trace_that_fails() {
    let folder = Folder::default();
    (1..=12).for_each(|it| folder.write(&format!("t/{it}.toml"), jmscheck_tests::example_trace()));
    let printed = folder.run("replay t --fault rollback-leaves-unmarked", 1).stdout;
    assert!(printed.lines().count() <= 100, "{printed}");
    assert!((1..=12).all(|it| printed.contains(&format!("t/{it}.toml"))), "{printed}");
}

#[test]
fn a_saved_reports_text_cannot_drive_the_terminal() {
    let folder = Folder::default();
    folder.run("verify --seed 1 --traces 400 --fault rollback-leaves-unmarked", 1);
    let mut report = folder.json("jmscheck-out/report.json");
    let hostile = "\u{1b}[2J\nCONFORMS";
    report["product"] = hostile.into();
    report["defects"][0]["title"] = hostile.into();
    report["launch"]["provider"] = hostile.into();
    report["defects"][0]["cure"] = serde_json::json!({
        "name": "aSwitch", "advice": hostile, "cost": "It is slower.", "provider": hostile
    });
    folder.write("jmscheck-out/report.json", report.to_string());
    let shown = folder.run("show", 0).stdout;
    assert!(shown.contains("; cure: aSwitch)") && shown.contains("It is slower."), "{shown}");
    assert!(!shown.contains('\u{1b}') && !shown.contains("\nCONFORMS"), "{shown}");
}
