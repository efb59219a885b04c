//! The machines' scenarios, their searches of the reference provider, and their Explorer.

use jms_harness::{Fault, Reference};
use jmscheck::{Options, Personality, TraceFile, Verdict, replay};
use jmscheck_tests::{Folder, command};
use rstest::rstest;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

#[test]
fn every_scenario_runs_in_full_and_passes_on_the_reference_provider() {
    let files = TraceFile::read_all(concat!(env!("CARGO_MANIFEST_DIR"), "/../specs/scenarios"));
    let is_failover = |it: &TraceFile| it.path().to_string_lossy().contains("failover-");
    let (failovers, others): (Vec<_>, _) = files.unwrap().into_iter().partition(is_failover);
    for (files, personality) in
        [(others, Personality::Plain), (failovers, Personality::Reconnecting)]
    {
        let (provider, mut options) =
            (Reference::default().with_personality(personality), Options::default());
        (options.strict, options.assumptions) = (true, provider.assumptions());
        let report = replay(&provider, &files, &options).unwrap();
        assert_eq!(report.verdict, Verdict::Conforms, "{report}");
        assert!(report.doubts.is_empty(), "{report}");
    }
}

#[rstest]
#[case("", Fault::DuplicateClientIdIsAccepted, 4)]
#[case("transaction ", Fault::RollbackLeavesUnmarked, 12)]
fn a_fault_within_reach_gives_a_shortest_trace(
    #[case] machine: &str,
    #[case] fault: Fault,
    #[case] steps: usize,
) {
    let folder = Folder::default();
    let output = folder.run(&format!("model {machine}--fault {fault}"), 1);
    let finding = &folder.json("jmscheck-out/report.json")["findings"][0];
    assert_eq!(finding["rule"], fault.target().to_string());
    assert_eq!(finding["steps"], steps);
    let again = output.stdout.lines().find_map(|line| line.strip_prefix("replay    jmscheck "));
    folder.run(again.unwrap(), 1);
}

#[rstest]
#[case("model transaction --reference", 0, "CONFORMS")]
#[case("model transaction --reference --limit 100", 3, "TRUNCATED")]
#[case("model transaction --fault stop-is-ignored", 3, "OUT OF REACH")]
fn a_search_that_finds_nothing_says_what_that_shows(
    #[case] line: &str,
    #[case] status: i32,
    #[case] says: &str,
) {
    let output = Folder::default().run(line, status);
    assert!(output.stdout.contains(says), "{output:?}");
}

#[test]
fn the_explorer_serves_readable_steps_on_loopback() -> std::io::Result<()> {
    let folder = Folder::default();
    folder.write("ui/index.htm", "a page of the user's");
    let mut explore = command(folder.path());
    let mut server =
        explore.args(["explore", "xa", "--port", "0"]).stdout(Stdio::piped()).spawn()?;
    let said = server.stdout.take().and_then(|it| BufReader::new(it).lines().nth(1)?.ok());
    let ask = |path: &str| {
        let port: u16 =
            said.as_ref()?.split_once("http://127.0.0.1:")?.1.split_once('/')?.0.parse().ok()?;
        let mut stream = TcpStream::connect(("127.0.0.1", port)).ok()?;
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").ok()?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).ok().and(Some(reply))
    };
    let [first, second, file, beyond] =
        ["/", "/0", "/ui/index.htm", "/999"].map(|it| ask(it).unwrap_or_default());
    server.kill()?;
    server.wait()?;
    assert!(first.contains("<h1>The xa machine</h1>"), "{first}");
    assert!(first.contains(r#"<a href="/0">p1 send m1</a>"#), "{first}");
    assert!(second.contains("q1: read by c1, m1 uncommitted"), "{second}");
    assert!([file, beyond].iter().all(|it| it.starts_with("HTTP/1.0 404")));
    Ok(())
}

#[test]
fn a_busy_port_is_refused() -> std::io::Result<()> {
    let taken = TcpListener::bind("127.0.0.1:0")?;
    let address = taken.local_addr()?;
    let output = Folder::default().run(&format!("explore xa --port {}", address.port()), 2);
    assert!(output.stderr.contains(&format!("cannot listen on {address}")), "{output:?}");
    Ok(())
}
