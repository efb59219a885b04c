//! A run loses no file of the user's, and leaves no verdict but its own.

use jmscheck::{Fault, Reference, verify};
use jmscheck_tests::{Folder, command, generated, output_of};
use rstest::rstest;
use std::process::Stdio;

const FAULTY: &str = "verify --seed 7 --traces 300 --fault rollback-leaves-unmarked";
const FILES: [&str; 4] = ["report.json", "report.html", "junit.xml", "summary.md"];

#[rstest]
#[case("verify absent.toml", 2, "absent.toml")]
#[case("verify broken.toml", 3, "cannot run the adapter")]
#[case("verify --expected absent.toml", 2, "absent.toml")]
#[case("replay absent.toml --out jmscheck-out", 2, "absent.toml")]
#[case("merge absent", 2, "absent")]
fn a_run_that_cannot_start_leaves_no_earlier_verdict(
    #[case] line: &str,
    #[case] status: i32,
    #[case] cause: &str,
) {
    let folder = Folder::default();
    folder.write("broken.toml", "name = 'x'\n[adapter]\ncommand = ['./absent']");
    folder.run("verify --traces 100", 0);
    let earlier = folder.read("jmscheck-out/report.json");
    for _ in 0..2 {
        folder.run(line, status);
        assert_eq!(folder.json("jmscheck-out/report.json")["verdict"], "inconclusive");
        for text in FILES.map(|it| folder.read(&format!("jmscheck-out/{it}"))) {
            assert!(text.contains(cause) && !text.contains("CONFORMS"), "{text}");
        }
        assert_eq!(folder.read("jmscheck-out/previous/report.json"), earlier);
    }
    folder.run("verify --traces 100", 0);
    assert!(!folder.path().join("jmscheck-out/previous").exists());
}

#[test]
fn a_shard_that_could_not_start_makes_the_merge_inconclusive_and_says_why() {
    let folder = Folder::default();
    folder.run("verify --seed 1 --traces 100 --shard 1/2 --out one", 0);
    folder.run("verify absent.toml --seed 1 --shard 2/2 --out two", 2);
    assert!(folder.run("merge one two", 3).stdout.contains("absent.toml"));
}

#[rstest]
#[case("replay a/findings/TX-006-1.toml --shrink --out a")]
#[case("replay a/findings --out ./a")]
#[case("judge a/findings/TX-006-1.toml --out a")]
#[case("merge a --out a")]
fn a_command_does_not_replace_the_report_that_it_reads(#[case] line: &str) {
    let folder = Folder::default();
    folder.run(&format!("{FAULTY} --shard 1/1 --out a"), 1);
    let read = || ["a/findings/TX-006-1.toml", "a/report.json"].map(|it| folder.read(it));
    let before = read();
    assert!(folder.run(line, 2).stderr.contains("choose another folder"));
    assert_eq!(read(), before);
}

#[test]
fn a_closed_standard_error_costs_no_report() {
    let (folder, (reader, writer)) = (Folder::default(), std::io::pipe().unwrap());
    drop(reader);
    let mut command = command(folder.path());
    command.args(FAULTY.split(' ')).stderr(writer).stdout(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(1));
    assert_eq!(folder.json("jmscheck-out/report.json")["verdict"], "does-not-conform");
}

/// An adapter that can make no call, and sends jmscheck two SIGTERMs at the first.
#[cfg(unix)]
const TERMINATOR: &str = r#"
while read -r line; do
  id=${line#*\"id\":}; id=${id%%,*}
  case $line in
    *'"type":"hello"'*) reply='"type":"hello","protocol":1,"product":"Stub","jms":"3.1"' ;;
    *'"type":"call"'*)
      [ -n "$sent" ] || { kill "$PPID"; sleep 0.1; kill "$PPID"; }
      sent=yes reply='"type":"outcome","outcome":{"unsupported":"a stub"}' ;;
    *) reply='"type":"done"' ;;
  esac
  echo "{\"id\":$id,$reply}"
done
"#;

#[cfg(unix)]
#[test]
fn two_quick_sigterms_leave_the_report_so_far() {
    let folder = Folder::default();
    folder.write("adapter.sh", TERMINATOR);
    folder.write("stub.toml", "name = 'stub'\n[adapter]\ncommand = ['sh', 'adapter.sh']");
    folder.run("verify stub.toml --time 10m --lanes 2", 3);
    assert_eq!(folder.json("jmscheck-out/report.json")["provider"], "stub");
}

#[cfg(unix)]
#[test]
fn an_update_writes_through_a_symbolic_link_and_keeps_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::default();
    let (link, real) = (folder.path().join("known.toml"), folder.path().join("lists/real.toml"));
    folder.write("lists/real.toml", "format = 2\n");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("lists/real.toml", &link).unwrap();
    folder.run(&format!("{FAULTY} --expected known.toml --update-expected"), 0);
    assert!(link.is_symlink() && folder.read("lists/real.toml").contains("TX-006"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    for list in ["known.toml", "lists/real.toml"] {
        folder.run(&format!("{FAULTY} --expected {list}"), 0);
    }
}

/// Not even root can create a file there.
#[cfg(target_os = "linux")]
#[test]
fn an_unwritable_folder_is_refused_before_the_run() {
    let folder = Folder::default();
    folder.write("stub.toml", "name = 'x'\n[adapter]\ncommand = ['touch', 'started']");
    let output =
        output_of(command(folder.path()).args(["verify", "stub.toml", "--out", "/proc/self"]));
    assert!(output.status == 2 && output.stderr.contains("cannot write"), "{output:?}");
    assert!(!folder.path().join("started").exists());
}

#[test]
fn junit_is_well_formed_whatever_a_provider_says() {
    let faulty = Reference::default().with_fault(Fault::RollbackLeavesUnmarked);
    let (folder, mut report) = (Folder::default(), verify(&faulty, &generated(300)));
    let odd = "\u{ffff}\u{fffe}\u{1}\u{0}";
    (report.provider, report.findings[0].allowed) = (odd.to_owned(), odd.to_owned());
    report.save(folder.path()).unwrap();
    roxmltree::Document::parse(&folder.read("junit.xml")).unwrap();
}
