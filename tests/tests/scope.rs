//! "Only what I use": `--uses`, `--without` and `--scope`.

use jms_harness::Reference;
use jmscheck::Feature::{self, *};
use jmscheck::{Features, Options, Scope, Verdict, verify};
use jmscheck_tests::{Folder, field_case};
use rstest::rstest;

const VERIFY: &str = "verify --seed 1 --traces 400";

fn with_payments() -> Folder {
    let folder = Folder::default();
    folder.write("app/payments.toml", std::fs::read(field_case("payments")).unwrap());
    folder
}

#[rstest]
#[case(Some(Features::empty()), Features::empty())]
#[case(Some(Transacted | Durable | Greater | Crash), Features::empty())]
#[case(Some(Xa | Cut | Listener), Features::empty())]
#[case(Some(Context | MapBody | AsyncSend | TemporaryQueue), Features::empty())]
#[case(Some(Selector | Browser | Shared | ClientAck), Like | Rollback)]
#[case(None, Topic | Context | Property | Crash)]
fn a_run_does_what_is_named_and_nothing_that_is_left_out(
    #[case] uses: Option<Features>,
    #[case] without: Features,
) {
    let mut options = Options::default();
    (options.seed, options.traces) = (1, Some(400));
    options.scope = Scope::new(uses, without).unwrap();
    let report = verify(&Reference::default(), &options);
    assert_eq!(report.verdict, Verdict::ConformsInPart, "{report}");
    let made = report.features.unwrap();
    assert_eq!(made & options.scope.left_out(), Features::empty());
    assert_eq!(uses.unwrap_or_default() - made, Features::empty());
    assert!(report.probes > 0 && report.round_trips > 1000, "{report}");
}

#[rstest]
#[case("rollback-loses-receipts", "transacted")]
#[case("inactive-durable-misses", "app/payments.toml")]
#[case("subscription-ignores-selector", "app")]
#[case("crash-forgets-durables", "app/payments.toml,crash")]
#[case("like-matches-prefix", "selector")]
fn what_can_happen_with_the_named_features_is_still_found(#[case] fault: &str, #[case] uses: &str) {
    with_payments().run(&format!("{VERIFY} --no-scenarios --fault {fault} --uses {uses}"), 1);
}

#[test]
fn every_output_names_the_scope_that_made_it_green() {
    let folder = Folder::default();
    let verify = format!("{VERIFY} --fault browser-omits-last");
    folder.run(&verify, 1);
    let printed = folder.run(&format!("{verify} --uses transacted"), 0).stdout;
    let stable = folder.run(&format!("{verify} --uses transacted --stable"), 0).stdout;
    assert_eq!(stable, "CONFORMS IN PART, using transacted\n");
    let saved = ["summary.md", "junit.xml"].map(|it| folder.read(&format!("jmscheck-out/{it}")));
    for text in saved.into_iter().chain([printed, folder.run("show", 0).stdout]) {
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        assert!(
            text.contains("CONFORMS IN PART") && text.contains("scope: using transacted"),
            "{text}"
        );
        let left_out = text.split_once("left out of scope: ").expect(&text).1;
        assert!(left_out.contains("browser,") && left_out.contains("never crashed"), "{text}");
    }
    assert!(folder.read("jmscheck-out/report.html").contains("using transacted"));
    let scope = &folder.json("jmscheck-out/report.json")["scope"];
    assert!(scope["left_out"].as_array().unwrap().contains(&"browser".into()), "{scope}");
}

#[test]
fn a_named_feature_that_was_never_tested_is_no_pass() {
    let output = Folder::default()
        .run(&format!("{VERIFY} --uses transacted,crash --crashes 0 --no-scenarios"), 3);
    assert!(output.stdout.contains("in use, but never tested: crash."), "{output:?}");
}

#[test]
fn a_listed_defect_out_of_scope_is_not_run_and_not_called_mended() {
    let folder = Folder::default();
    let list = "--expected known.toml";
    folder.run(&format!("{VERIFY} --fault browser-omits-last {list} --update-expected"), 0);
    assert!(folder.run(&format!("{VERIFY} {list}"), 0).stdout.contains("STALE"));
    assert!(!folder.run(&format!("{VERIFY} {list} --without browser"), 0).stdout.contains("STALE"));
}

#[test]
fn a_file_gives_the_scope_and_flags_add_to_it() {
    let folder = with_payments();
    folder.write("app/scope.conf", "uses = ['payments.toml', 'crash']\nwithout = ['stop']\n");
    folder.run(&format!("{VERIFY} --scope app/scope.conf --uses listener"), 0);
    let report = jmscheck::Report::load(&folder.path().join("jmscheck-out")).unwrap();
    let is_in = |feature: Feature| report.scope.admits(feature.into());
    assert!([Transacted, Durable, Greater, Crash, Listener, Rollback].into_iter().all(is_in));
    assert!(![Stop, Like, Xa].into_iter().any(is_in));
    let listed = folder.run("features --of app", 0).stdout;
    assert!(listed.contains(" durable ") && !listed.contains(" xa "), "{listed}");
}

#[test]
fn shards_merge_only_within_one_scope() {
    let folder = Folder::default();
    for (out, shard, uses) in [("a", 1, "xa"), ("b", 2, "xa"), ("c", 2, "topic")] {
        folder.run(&format!("{VERIFY} --out {out} --shard {shard}/2 --uses {uses}"), 0);
    }
    assert!(folder.run("merge a b", 0).stdout.contains("scope: using xa"));
    assert!(folder.run("merge a c", 2).stderr.contains("differ in their scope"));
}

#[rstest]
#[case("verify --uses transcated", "the nearest is transacted")]
#[case("verify --without borwser", "the nearest is browser")]
#[case("compare a b --uses durabel", "the nearest is durable")]
#[case("verify --uses absent.toml", "absent.toml")]
#[case("verify --uses durable --without topic", "cannot be tested without topic")]
#[case("verify --uses topic --crashes 1", "add `crash` to --uses")]
#[case("verify --uses topic --only XA", "the scope leaves out")]
#[case("verify --scope misspelt.toml", "the nearest is listener")]
#[case("verify --scope key.toml", "line 1")]
#[case("verify --scope empty.toml", "needs `uses` or `without`")]
fn a_bad_scope_is_refused(#[case] line: &str, #[case] cause: &str) {
    let folder = Folder::default();
    folder.write("misspelt.toml", "uses = ['listner']");
    folder.write("key.toml", "use = ['topic']");
    folder.write("empty.toml", "");
    let output = folder.run(line, 2);
    assert!(output.stderr.contains(cause), "{output:?}");
}
