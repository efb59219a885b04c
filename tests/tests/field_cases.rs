//! What real providers were seen to do, each with its right verdict.

use jmscheck_tests::{Folder, Output, field_case, jmscheck, list_of};
use rstest::rstest;

fn replay(folder: &Folder, case: &str, more: &[&str]) -> Output {
    jmscheck(folder.path(), &[&["replay", &field_case(case), "--provider"], more].concat())
}

#[test]
#[ignore = "needs Java and Maven"]
fn activemq_lacks_the_delivery_delay_that_its_version_requires() {
    let (folder, list) = (Folder::default(), list_of("activemq"));
    let output = replay(&folder, "delayed-send", &["activemq"]);
    assert!(output.status == 1 && output.stdout.contains("FAIL API-001"), "{output:?}");
    let listed =
        replay(&folder, "delayed-send", &["activemq", "--expected", list.to_str().unwrap()]);
    assert_eq!(listed.status, 0, "{listed:?}");
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_branch_is_completed_through_the_resource_that_its_failed_session_gave() {
    let folder = Folder::default();
    folder.write(
        "trace.toml",
        r#"steps = [
            { call = "connect", connection = "conn1", api = "xa", fragile = true },
            { call = "create-session", connection = "conn1", session = "s1", mode = "transacted" },
            { call = "create-producer", session = "s1", producer = "p1", destination = "q1" },
            { call = "xa", session = "s1", action = "start", branch = "x1" },
            { call = "send", producer = "p1", message = "m1" },
            { call = "xa", session = "s1", action = "end", branch = "x1" },
            { call = "xa", session = "s1", action = "prepare", branch = "x1" },
            { call = "cut", connection = "conn1" },
            { call = "pause", wait = 500 },
            { call = "xa", session = "s1", action = "commit", branch = "x1" },
        ]"#,
    );
    folder.run("replay trace.toml --provider activemq", 0);
}

mod long {
    use super::*;

    #[rstest]
    #[case::a_stalled_receive("ARTEMIS-3649", ["2.19.0", "2.21.0"], "came late (waited 5.0 s)")]
    #[case::an_io_exception_on_a_live_connection("QPIDJMS-434", ["0.38.0", "0.39.0"], "FAIL SESS-013")]
    #[ignore = "needs Java and Maven"]
    fn a_public_bug_shows_in_its_release_and_not_in_the_next(
        #[case] case: &str,
        #[case] releases: [&str; 2],
        #[case] finding: &str,
    ) {
        let folder = Folder::default();
        let file = std::fs::read_to_string(field_case(&format!("{case}.provider"))).unwrap();
        let [bad, fixed] = releases.map(|release| {
            folder.write("provider.toml", file.replace(releases[0], release));
            replay(&folder, case, &["provider.toml"])
        });
        assert!(bad.status == 1 && bad.stdout.contains(finding), "{bad:?}");
        assert_eq!(fixed.status, 0, "{fixed:?}");
    }

    #[test]
    #[ignore = "needs Java and Maven"]
    fn the_list_of_artemis_does_not_excuse_a_broker_that_forgets() {
        let (folder, list) = (Folder::default(), list_of("artemis"));
        let file = include_str!("../../harness/providers/artemis.toml");
        folder.write("forgetful.toml", format!("{file}persistent = false\n"));
        let more = ["forgetful.toml", "--expected", list.to_str().unwrap()];
        let output = replay(&folder, "commit-then-crash", &more);
        assert!(output.status == 1 && output.stdout.contains("FAIL FAULT-001"), "{output:?}");
    }
}
