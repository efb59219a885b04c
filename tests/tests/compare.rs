//! Behaviour profiles, and reports side by side.

use jms_harness::{Personality, Reference};
use jmscheck::{Behaviour, verify};
use jmscheck_tests::{Folder, generated};
use rstest::{fixture, rstest};
use strum::VariantArray;

fn profile(personality: Personality) -> Vec<Behaviour> {
    let provider = Reference::default().with_personality(personality);
    let mut options = generated(1);
    options.assumptions = provider.assumptions();
    verify(&provider, &options).behaviours
}

fn answer(personality: Personality, id: &str) -> Option<String> {
    profile(personality).into_iter().find(|it| it.id == id)?.answer
}

#[rstest]
#[case("priority", "highest first", Personality::Hoarding, "ignored")]
#[case("priority", "highest first", Personality::LazyAcknowledgement, "two bands")]
#[case("prefetch", "0", Personality::Hoarding, "10")]
#[case("prefetch", "0", Personality::LazyAcknowledgement, "2")]
#[case("prefetch_marks", "not marked", Personality::LazyAcknowledgement, "marked redelivered")]
#[case("receive_no_wait", "always found one", Personality::Slow, "gave null")]
#[case("redelivery_limit", "more than 12", Personality::Lossy, "2")]
#[case("non_durable_recovery", "redelivered", Personality::Lenient, "gone")]
#[case("late_subscriber", "gets the message", Personality::Lenient, "misses it")]
#[case("browsing_unacknowledged", "hides it", Personality::Hoarding, "shows it")]
#[case("browsing_stopped", "shows messages", Personality::Officious, "shows nothing")]
#[case("identifier_hint", "honoured", Personality::Officious, "ignored")]
#[case("stop_from_listener", "throws", Personality::Lenient, "succeeds")]
#[case("late_acknowledge", "throws", Personality::Lenient, "does nothing")]
#[case("unknown_subscription", "throws", Personality::Lenient, "does nothing")]
fn a_profile_shows_what_a_personality_is_set_to(
    #[case] id: &str,
    #[case] plain: &str,
    #[case] personality: Personality,
    #[case] other: &str,
) {
    assert_eq!(answer(Personality::Plain, id).as_deref(), Some(plain));
    assert_eq!(answer(personality, id).as_deref(), Some(other));
}

#[test]
fn a_back_off_is_measured() {
    assert_eq!(answer(Personality::Plain, "redelivery_delay").unwrap(), "none");
    assert!(answer(Personality::Slow, "redelivery_delay").unwrap().ends_with(" s"));
}

#[test]
fn every_question_has_an_answer_unless_messages_vanish() {
    for &personality in Personality::VARIANTS.iter().filter(|it| **it != Personality::Lossy) {
        let open: Vec<_> =
            profile(personality).into_iter().filter(|it| it.answer.is_none()).collect();
        assert_eq!(open, [], "{personality}");
    }
}

const VERIFY: &str = "verify --seed 1 --traces 600 --out";

/// Three reports: `old` and `new` share one fault and have one each, and `sound` has none.
#[fixture]
fn runs() -> Folder {
    let folder = Folder::default();
    let shared = "--fault rollback-leaves-unmarked";
    folder.run(&format!("{VERIFY} old {shared} --fault like-matches-prefix"), 1);
    folder.run(
        &format!("{VERIFY} new {shared} --fault refused-body-is-lost --fault expiry-is-ignored"),
        1,
    );
    folder.run(&format!("{VERIFY} sound"), 0);
    folder
}

/// The section of a comparison in Markdown, or nothing.
fn section(text: &str, title: &str) -> String {
    text.split("## ").find(|it| it.starts_with(title)).unwrap_or_default().to_owned()
}

fn compared(folder: &Folder, arguments: &str) -> String {
    folder.run(&format!("compare {arguments} --format markdown"), 0).stdout
}

#[rstest]
fn two_reports_show_what_changes_and_more_show_a_matrix(runs: Folder) {
    insta::assert_snapshot!("pair", runs.run("compare old new --replay", 0).stdout);
    insta::assert_snapshot!("matrix", compared(&runs, "old new sound/report.json"));
}

#[test]
fn a_defect_is_in_one_alone_only_once_its_trace_has_passed_on_the_other() {
    let folder = Folder::default();
    let fault = "--fault rollback-loses-receipts";
    folder.run(&format!("{VERIFY} faulty --no-scenarios {fault}"), 1);
    folder.run(&format!("{VERIFY} sound --no-scenarios"), 0);
    // This run has the fault, and does not look where it is.
    folder.run(&format!("{VERIFY} blind --without transacted {fault}"), 0);
    let loss = "did not come back";
    for other in ["sound", "blind"] {
        let unrun = compared(&folder, &format!("{other} faulty"));
        assert!(section(&unrun, "Not settled").contains(loss), "{unrun}");
        assert!(section(&unrun, "New").contains("There is none that is settled"), "{unrun}");
    }
    let new = compared(&folder, "sound faulty --replay");
    assert!(section(&new, "New").contains(loss) && !new.contains("Not settled"), "{new}");
    let mended = compared(&folder, "faulty sound --replay");
    assert!(section(&mended, "Mended").contains(loss), "{mended}");

    let both = compared(&folder, "blind faulty --replay");
    assert!(
        section(&both, "Shared").contains(loss) && !section(&both, "New").contains(loss),
        "{both}"
    );
    assert!(both.contains("yes (replay)") && both.contains("without transacted"), "{both}");
    let evidence = both.split(", replayed](").nth(1).and_then(|it| it.split(')').next()).unwrap();
    folder.run(&format!("judge {evidence}"), 1);
}

#[test]
fn a_listed_trace_needs_no_replay_and_a_listed_defect_is_a_defect() {
    let folder = Folder::default();
    let listed = "--fault rollback-leaves-unmarked --expected known.toml --update-expected";
    folder.run(&format!("{VERIFY} before --no-scenarios {listed}"), 0);
    folder.run(&format!("{VERIFY} after --no-scenarios --expected known.toml"), 0);
    let text = compared(&folder, "before after");
    assert!(section(&text, "Mended").contains("a redelivery was not marked"), "{text}");
}

#[test]
fn a_defect_that_every_trace_meets_hides_no_other() {
    let folder = Folder::default();
    folder.run(&format!("{VERIFY} old --fault first-delivery-has-no-count"), 1);
    folder.run(&format!("{VERIFY} new --fault rollback-loses-receipts"), 1);
    let text = compared(&folder, "old new --replay");
    let new = section(&text, "New");
    assert!(new.contains("did not come back (on reference (1), its trace meets only"), "{text}");
}

#[rstest]
fn an_id_does_not_outweigh_a_trace(runs: Folder) {
    let id_of = |report: &serde_json::Value, rule: &str| {
        let defects = report["defects"].as_array().unwrap();
        defects.iter().find(|it| it["rule"].as_str().unwrap().starts_with(rule)).unwrap().clone()
    };
    let (like, mut new) =
        (id_of(&runs.json("old/report.json"), "SEL"), runs.json("new/report.json"));
    let lost = id_of(&new, "CTX");
    for defect in new["defects"].as_array_mut().unwrap().iter_mut().filter(|it| **it == lost) {
        defect["symptoms"].as_array_mut().unwrap().push(like["symptoms"][0].clone());
    }
    let forged =
        new.to_string().replace(lost["id"].as_str().unwrap(), like["id"].as_str().unwrap());
    runs.write("new/report.json", forged);
    let text = compared(&runs, "old new --replay");
    assert!(section(&text, "Mended").contains("LIKE"), "{text}");
    assert!(section(&text, "New").contains("receiveBody"), "{text}");
}

#[rstest]
fn a_scope_narrows_a_comparison_and_says_so(runs: Folder) {
    let text = compared(&runs, "old new --replay --uses transacted,like");
    assert!(section(&text, "Mended").contains("LIKE") && !text.contains("receiveBody"), "{text}");
    assert!(
        text.contains("using transacted, like. Left out") && text.contains("That hides "),
        "{text}"
    );
}

#[rstest]
fn a_replay_starts_no_provider_file_unasked_and_no_other_product(runs: Folder) {
    let mut report = runs.json("old/report.json");
    report["launch"] = serde_json::json!({ "provider": "theirs.toml", "faults": [] });
    runs.write("old/report.json", report.to_string());
    assert!(runs.run("compare old new --replay", 2).stderr.contains("name both providers"));

    report["product"] = "another broker".into();
    runs.write("old/report.json", report.to_string());
    let line = "compare old new --replay --provider reference --provider reference";
    assert!(runs.run(line, 2).stderr.contains("the provider to replay on is"));
    assert!(runs.run("compare old new sound --replay", 2).stderr.contains("exactly two"));

    runs.write("mine/comparison.html", "mine");
    assert!(runs.run("compare old new --out mine", 2).stderr.contains("did not write"));
}

#[rstest]
fn a_lone_report_suffices_and_its_text_stays_text(runs: Folder) {
    let mut report = runs.json("old/report.json");
    report["provider"] = "<b>|\u{1b}[2J\"".into();
    report["behaviours"][0]["answer"] = "<i>".into();
    runs.write("lone.json", report.to_string());
    let shown = |format: &str| runs.run(&format!("compare sound lone.json --format {format}"), 0);

    assert!(!shown("text").stdout.contains('\u{1b}'));
    assert!(shown("markdown").stdout.contains(r"| \<b\>\| \[2J"));
    assert!(section(&shown("markdown").stdout, "Not settled").contains("its trace is missing"));
    let page = shown("html").stdout;
    assert!(page.contains("&lt;i&gt;") && !page.contains("<i>"), "{page}");
    assert!(page.contains(r#"in &lt;b&gt;|"#) && page.contains("[2J&quot;\">"), "{page}");
    assert!(runs.run("compare sound absent", 2).stderr.contains("absent"));
}
