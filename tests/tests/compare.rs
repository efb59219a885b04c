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
#[case("stop_from_listener", "succeeds", Personality::Officious, "throws")]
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

/// Three reports: `marks` and `close` each have a fault, and `sound` has none.
#[fixture]
fn runs() -> Folder {
    let folder = Folder::default();
    let verify = "verify --seed 1 --traces 2000 --out";
    folder.run(&format!("{verify} marks --fault rollback-leaves-unmarked"), 1);
    folder.run(&format!("{verify} close --fault close-forgets-marks --personality hoarding"), 1);
    folder.run(&format!("{verify} sound"), 0);
    folder
}

#[rstest]
fn two_reports_show_what_changes_and_more_show_a_matrix(runs: Folder) {
    insta::assert_snapshot!("pair", runs.run("compare marks close", 0).stdout);
    let matrix = runs.run("compare marks close sound/report.json --format markdown", 0).stdout;
    insta::assert_snapshot!("matrix", matrix);
}

#[rstest]
fn an_expected_failure_is_a_failure_and_an_untested_rule_is_no_gain(runs: Folder) {
    let listed = "--fault rollback-leaves-unmarked --expected known.toml --update-expected";
    runs.run(&format!("verify --seed 1 --traces 2000 --out listed {listed}"), 0);
    let same = runs.run("compare marks listed --format markdown", 0).stdout;
    let section = |text: &str, title: &str| {
        text.split("## ").find(|it| it.starts_with(title)).unwrap().to_owned()
    };
    assert!(section(&same, "Broken by both").contains("TX-006"), "{same}");
    let mended = runs.run("compare marks sound --format markdown", 0).stdout;
    assert!(section(&mended, "Gained").contains("TX-006"), "{mended}");

    runs.run("verify --seed 1 --traces 200 --only CONN --out narrow", 0);
    let partial = runs.run("compare marks narrow --format markdown", 0).stdout;
    assert!(section(&partial, "Gained").contains("None."), "{partial}");
    assert!(section(&partial, "Tested in only one").contains("TX-006"), "{partial}");
}

#[rstest]
fn a_lone_report_suffices_and_its_text_stays_text(runs: Folder) {
    let mut report = runs.json("marks/report.json");
    report["provider"] = "<b>|\u{1b}[2J\"".into();
    report["behaviours"][0]["answer"] = "<i>".into();
    runs.write("lone.json", report.to_string());
    let shown = |format: &str| runs.run(&format!("compare sound lone.json --format {format}"), 0);

    assert!(!shown("text").stdout.contains('\u{1b}'));
    assert!(shown("markdown").stdout.contains(r"| \<b\>\| \[2J"));
    let page = shown("html").stdout;
    assert!(page.contains("&lt;i&gt;") && !page.contains("<i>"), "{page}");
    assert!(page.contains(r#"to &lt;b&gt;|"#) && page.contains("[2J&quot;\">"), "{page}");
    assert!(runs.run("compare sound absent", 2).stderr.contains("absent"));
}
