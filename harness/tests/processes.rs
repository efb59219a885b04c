//! Tools that are missing and processes that die. Most tests run this binary again as the owner
//! of a provider, so that they can set its environment or kill it.
#![cfg(target_os = "linux")]

mod common;

use common::*;
use jms_harness::{Names, ProviderFile};
use rstest::rstest;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

const OWNED: &str = "JMSCHECK_TEST_OWNED_PROVIDER";

/// Starts the provider, says how that went and keeps it until standard input ends.
fn own_a_provider_if_asked() {
    if let Ok(name) = env::var(OWNED) {
        let provider = ProviderFile::find(&name).unwrap().start(&|_| {});
        println!("\nowner: {:?}", provider.as_ref().map(|_| "started"));
        std::io::stdin().lines().count();
        drop(provider);
        std::process::exit(0);
    }
}

fn owner(provider: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "a_missing_jdk_is_named", "--nocapture"]).env(OWNED, provider);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
    command
}

fn report(owner: &mut Child) -> String {
    let mut lines = BufReader::new(owner.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("owner: ")).expect("the owner reports")
}

/// An owner whose only tools are these scripts.
fn owner_with_tools(folder: &Folder, tools: &[(&str, &str)]) -> Child {
    let root = folder.0.path();
    for (name, script) in tools {
        folder.write(name, &format!("#!/bin/sh\n{script}"));
        fs::set_permissions(root.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut owner = owner("activemq");
    owner.env_remove("JAVA_HOME").env("PATH", root).env("JMSCHECK_CACHE", root.join("cache"));
    owner.spawn().unwrap()
}

fn start_with_tools(folder: &Folder, tools: &[(&str, &str)]) -> String {
    let mut owner = owner_with_tools(folder, tools);
    let report = report(&mut owner);
    owner.wait().unwrap();
    report
}

/// The parent of a process that is still running.
fn parent(pid: u32) -> Option<u32> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|&state| state != "Z").and(fields.next()?.parse().ok())
}

/// The children of `owner` that have this word in their command line.
fn children(owner: u32, word: &str) -> Vec<u32> {
    let has_word = |pid| {
        fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains(word))
    };
    (fs::read_dir("/proc").unwrap())
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&pid| parent(pid) == Some(owner) && has_word(pid))
        .collect()
}

fn signal(name: &str, target: String) {
    let kill = ["-c", r#"kill -s "$0" -- "$1""#, name, &target];
    assert!(Command::new("sh").args(kill).status().unwrap().success());
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let pause = || thread::sleep(Duration::from_millis(50));
    assert!((0..1200).inspect(|_| pause()).any(|_| holds()), "it never held that {what}");
}

#[test]
fn a_missing_jdk_is_named() {
    own_a_provider_if_asked();
    let report = start_with_tools(&Folder::with(""), &[]);
    assert_mentions(&report, &["Unavailable", "cannot run `javac`", "needs a JDK"]);
}

#[rstest]
#[case::missing(None, &["Unavailable", "cannot run `mvn`", "needs Maven"])]
#[case::offline(Some("echo '[ERROR] No route'; exit 1"), &["Unavailable", "6.3.3", "No route"])]
#[case::absent(Some("echo '[ERROR] Could not find artifact'; exit 1"), &["BadInput", "6.3.3"])]
fn trouble_with_maven_is_named(#[case] mvn: Option<&str>, #[case] parts: &[&str]) {
    let tools: Vec<_> = [("javac", "")].into_iter().chain(mvn.map(|it| ("mvn", it))).collect();
    assert_mentions(&start_with_tools(&Folder::with(""), &tools), parts);
}

#[test]
fn maven_and_javac_run_again_only_when_a_jar_has_gone() {
    let folder = Folder::with("");
    let tools = [
        ("javac", r#"echo javac >>"$PATH/log""#),
        (
            "mvn",
            r#"echo mvn >>"$PATH/log"; : >"$PATH/jar"; printf %s "$PATH/jar" >"${5%/*}/classpath.txt""#,
        ),
    ];
    let log_after_start = || {
        assert_mentions(&start_with_tools(&folder, &tools), &["cannot run `java`"]);
        fs::read_to_string(folder.0.path().join("log")).unwrap()
    };
    assert_eq!(log_after_start(), "javac\nmvn\n");
    assert_eq!(log_after_start(), "javac\nmvn\n");
    fs::remove_file(folder.0.path().join("jar")).unwrap();
    assert_eq!(log_after_start(), "javac\nmvn\nmvn\n");
}

#[test]
fn a_tool_dies_with_its_owner() {
    let folder = Folder::with("");
    let mut owner = owner_with_tools(&folder, &[("javac", "exec /bin/sleep 600")]);
    eventually("the tool runs", || !children(owner.id(), "sleep").is_empty());
    let tool = children(owner.id(), "sleep")[0];
    owner.kill().unwrap();
    owner.wait().unwrap();
    eventually("the tool has gone", || parent(tool).is_none());
}

/// An adapter that starts a child, and then does as `rest` says.
fn adapter_with_a_child(keys: &str, rest: &str) -> Folder {
    let folder = Folder::with(&format!("name = 'x'\nadapter.command = ['sh', 'a.sh']\n{keys}"));
    let hello = r#"{"id":1,"type":"hello","protocol":1,"product":"x","jms":"2.0"}"#;
    folder
        .write("a.sh", &format!("sleep 600 & echo $! >child; hello='{hello}'; read -r _; {rest}"));
    folder
}

fn pid_in(folder: &Folder, file: &str) -> u32 {
    fs::read_to_string(folder.0.path().join(file)).unwrap().trim().parse().unwrap()
}

#[rstest]
fn an_adapters_child_ends_with_the_run(#[values("drop", "ctrl-c", "kill")] ending: &str) {
    let folder = adapter_with_a_child("", r#"echo "$hello"; cat >/dev/null"#);
    let mut owner = owner(folder.file().to_str().unwrap()).spawn().unwrap();
    assert_mentions(&report(&mut owner), &["started"]);
    let child = pid_in(&folder, "child");
    assert!(parent(child).is_some());
    match ending {
        "ctrl-c" => signal("INT", format!("-{}", owner.id())),
        "kill" => owner.kill().unwrap(),
        _ => {}
    }
    owner.wait().unwrap();
    eventually("the child has gone", || parent(child).is_none());
}

#[test]
fn a_hung_adapters_child_ends_with_it() {
    let folder = adapter_with_a_child("call_timeout = '1s'", "wait");
    assert_unavailable(folder.start(), &["did not answer hello"]);
    eventually("the child has gone", || parent(pid_in(&folder, "child")).is_none());
}

#[test]
fn a_restarted_broker_outlives_the_run() {
    let keys =
        "failure = { crash = ['true'], restart = ['sh', '-c', 'sleep 60 & echo $! >broker'] }";
    let script = r#"echo "$hello"; id=1
        while read -r _; do echo "{\"id\":$((id += 1)),\"type\":\"done\"}"; done"#;
    let folder = adapter_with_a_child(keys, script);
    folder.start().unwrap().crash().unwrap();
    eventually("the child has gone", || parent(pid_in(&folder, "child")).is_none());
    let broker = pid_in(&folder, "broker");
    let group = |pid: u32| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(2).unwrap().to_owned()
    };
    assert!(parent(broker).is_some());
    assert_ne!(group(broker), group(std::process::id()), "a Ctrl-C would reach it");
    signal("KILL", broker.to_string());
}

#[rstest]
#[ignore = "needs Java, Maven and Debian's libactivemq-java"]
fn no_jvm_or_store_outlives_its_owner(
    #[values(DEBIAN, "artemis")] provider: &str,
    #[values("drop", "ctrl-c", "kill")] ending: &str,
) {
    let temporary = tempfile::tempdir().unwrap();
    let stores = || fs::read_dir(temporary.path()).unwrap().count();
    let mut owner = owner(provider).env("TMPDIR", temporary.path()).spawn().unwrap();
    assert_mentions(&report(&mut owner), &["started"]);
    let jvms = children(owner.id(), "jmscheck.");
    assert_eq!((jvms.len(), stores()), (2, 1));
    match ending {
        "ctrl-c" => signal("INT", format!("-{}", owner.id())),
        "kill" => owner.kill().unwrap(),
        _ => {}
    }
    owner.wait().unwrap();
    eventually("the JVMs have gone", || jvms.iter().all(|&pid| parent(pid).is_none()));
    assert_eq!(stores(), 0);
}

#[test]
#[ignore = "needs Java, Maven and Debian's libactivemq-java"]
fn a_dead_broker_is_trouble_and_never_an_outcome() {
    let opening = "
        'connect', connection = 'conn1'
        'create-session', connection = 'conn1', session = 's1', mode = 'transacted'
        'create-producer', session = 's1', producer = 'p1', destination = 'q2'
        'create-consumer', session = 's1', consumer = 'c1', destination = 'q1'
        'start', connection = 'conn1'
        'connect', connection = 'conn2'";
    let afterwards = [
        "'connect', connection = 'conn3'",
        "'set-client-id', connection = 'conn2', client_id = 'id1'",
        "'create-session', connection = 'conn2', session = 's2', mode = 'auto'",
        "'send', producer = 'p1', message = 'm1'",
        "'commit', session = 's1'",
        "'receive', consumer = 'c1', wait = 100",
    ];
    // One test, so that this process has one broker at a time.
    for name in [DEBIAN, "activemq", "artemis"] {
        let provider = ProviderFile::find(name).unwrap().start(&|_| {}).unwrap();
        let open = |number: usize| {
            let mut lane = provider.open_lane(Names::new(1, number as u64)).unwrap();
            play(&mut *lane, opening);
            lane
        };
        let lanes: Vec<_> = (1..=afterwards.len()).map(open).collect();
        let mut waiting = open(0);
        let broker = children(std::process::id(), "Launcher")[0];
        let killer = thread::spawn(move || {
            thread::sleep(Duration::from_millis(200));
            signal("KILL", broker.to_string());
        });
        let death = ["the broker ended unexpectedly", "SIGKILL"];
        assert_unavailable(waiting.call(&call("'receive', consumer = 'c1', wait = 9000")), &death);
        killer.join().unwrap();
        // A client takes a moment to notice on each of its connections.
        thread::sleep(Duration::from_secs(1));
        for (mut lane, text) in lanes.into_iter().zip(afterwards) {
            println!("{name}: {text}");
            assert_unavailable(lane.call(&call(text)), &death);
        }
    }
}
