//! The process adapter against shell scripts that behave and misbehave.
#![cfg(unix)]

mod common;

use common::*;
use jms_harness::{Names, Trouble};
use jms_model::vocabulary::Outcome;
use jms_specs::Version;
use rstest::rstest;

const PRELUDE: &str = r#"
next() { read -r line && id=${line#*\"id\":} && id=${id%%,*}; }
reply() { printf '{"id":%s,%s}\n' "$id" "$1"; }
greet() { next; reply '"type":"hello","protocol":1,"product":"Mock 1","jms":"2.0"'; }
outcome() { reply '"type":"outcome","outcome":'"$1"; }
idle() { while next; do reply '"type":"done"'; done; }
"#;
const CONNECT: &str = "'connect', connection = 'conn1'";
const IMPATIENT: &str = "call_timeout = '2s'";

fn mock(keys: &str, script: &str) -> Folder {
    let adapter = "[adapter]\ncommand = ['sh', 'mock.sh']\nsettings = { realm = 'east' }";
    let folder = Folder::with(&format!("name = 'mock'\n{keys}\n{adapter}"));
    folder.write("mock.sh", &format!("{PRELUDE}{script}"));
    folder
}

fn connect(folder: &Folder) -> Result<Outcome, Trouble> {
    let provider = folder.start()?;
    let mut lane = provider.open_lane(Names::new(1, 1))?;
    lane.call(&call(CONNECT))
}

#[rstest]
#[case("", Version::V2_0)]
#[case("jms = '1.1'", Version::V1_1)]
fn the_handshake_gives_the_identity(#[case] keys: &str, #[case] jms: Version) {
    let identity = mock(keys, "greet; idle").start().unwrap().identity();
    assert_eq!(identity, jms_harness::Identity::new("mock", "Mock 1", jms));
}

#[test]
fn the_adapter_gets_its_settings_the_real_names_and_the_end_of_the_lane() {
    let folder = mock("", r#"tee requests | { greet; next; outcome '"ok"'; idle; }"#);
    let provider = folder.start().unwrap();
    let script = "'pause', wait = 1\n'send', producer = 'p1', message = 'm2', destination = 'q3'";
    play(&mut *provider.open_lane(Names::new(10, 7)).unwrap(), script);
    drop(provider);
    let requests = std::fs::read_to_string(folder.0.path().join("requests")).unwrap();
    let expected = concat!(
        r#"{"id":1,"type":"hello","protocol":1,"settings":{"realm":"east"}}"#,
        "\n",
        r#"{"id":2,"type":"call","lane":1,"#,
        r#""call":{"call":"send","producer":"p1","message":"m2","destination":"q3"},"#,
        r#""real":{"destination":"jmscheck_0000000a_7_q3","tag":"jmscheck_0000000a_7_m2"}}"#,
        "\n",
        r#"{"id":3,"type":"close-lane","lane":1}"#,
        "\n",
    );
    assert_eq!(requests, expected);
}

#[test]
fn replies_in_any_order_reach_their_own_lanes() {
    // Answers nothing until it has 200 calls, and then echoes each one's consumer, last first.
    let script = r#"greet
        for n in $(seq 200); do next; c=${line#*consumer\":}; held="$id ${c%%\}*} $held"; done
        set -- $held
        while [ $# -gt 0 ]; do id=$1; outcome "{\"unsupported\":$2}"; shift 2; done
        idle"#;
    let folder = mock("", script);
    let provider = &*folder.start().unwrap();
    std::thread::scope(|scope| {
        for n in 1..=200 {
            scope.spawn(move || {
                let mut lane = provider.open_lane(Names::new(1, n)).unwrap();
                let outcome = make(&mut *lane, &format!("'read', consumer = 'c{n}'"));
                assert_eq!(outcome, Outcome::Unsupported(format!("c{n}")));
            });
        }
    });
}

#[rstest]
#[case::dies_at_once("echo no licence >&2; exit 7", &["exit status: 7", "no licence"])]
#[case::dies_in_a_call("greet; next; seq 99 >&2; kill -9 $$", &["SIGKILL", "with:\n  85\n", "99"])]
#[case::closes_its_output("greet; exec >&-; cat >/dev/null", &["closed its standard output"])]
#[case::banner(r"printf 'Welcome\033[2J\n'; idle", &["\n  Welcome [2J", "on standard error"])]
#[case::binary(r"greet; next; printf '\377\376\n'; idle", &["not a reply"])]
#[case::endless_line("greet; tr '\\0' x </dev/zero", &["longer than 64 MiB", "xxx..."])]
#[case::unknown_id(r#"greet; next; id=99; outcome '"ok"'; idle"#, &["request 99"])]
#[case::unknown_outcome(r#"greet; next; outcome '"fine"'; idle"#, &["unknown variant `fine`"])]
#[case::impossible(r#"greet; next; outcome '"nothing"'; idle"#, &["`connect conn1`", "nothing"])]
#[case::newer(r#"next; reply '"type":"hello","protocol":2'; idle"#, &["speaks protocol 2"])]
#[case::no_greeting("idle", &["did not answer hello with"])]
fn a_broken_adapter_is_unavailable(#[case] script: &str, #[case] parts: &[&str]) {
    assert_unavailable(connect(&mock("", script)), parts);
}

#[rstest]
#[case::at_the_start("exec sleep 600", "did not answer hello within 2s")]
#[case::in_a_call("greet; exec sleep 600", "hangs: `connect conn1` got no answer")]
fn a_hung_adapter_is_unavailable(#[case] script: &str, #[case] problem: &str) {
    assert_unavailable(connect(&mock(IMPATIENT, script)), &[problem]);
}

#[rstest]
#[case::in_the_adapter("'receive', consumer = 'c1', wait = 3600000")]
#[case::in_the_lane("'pause', wait = 3600000")]
fn a_wait_that_is_under_way_can_be_given_up(#[case] text: &str) {
    let folder = mock("", "greet; while next; do :; done");
    let provider = folder.start().unwrap();
    let mut lane = provider.open_lane(Names::new(1, 1)).unwrap();
    let looks = std::cell::Cell::new(0);
    let is_unwanted = || looks.replace(looks.get() + 1) > 1;
    assert!(matches!(lane.call_unless(&call(text), &is_unwanted), Err(Trouble::LaneLost(_))));
}

#[test]
fn a_hung_call_loses_only_its_lane_and_may_be_answered_late() {
    let script = r#"greet; next; hung=$id; next; reply '"type":"done"'
        next; reply '"type":"threads","text":"at a\n\u001bat b\n"'
        id=$hung; outcome '"ok"'; next; outcome '"ok"'; idle"#;
    let folder = mock(IMPATIENT, script);
    let provider = folder.start().unwrap();
    let mut lane = provider.open_lane(Names::new(1, 1)).unwrap();
    let receive = call("'receive', consumer = 'c1', wait = 500");
    assert_eq!(lane.call(&receive), Ok(Outcome::Hung));
    assert_eq!(lane.thread_dump().unwrap(), "at a\n at b");
    assert!(matches!(lane.call(&receive), Err(Trouble::LaneLost(_))));
    play(&mut *provider.open_lane(Names::new(1, 2)).unwrap(), CONNECT);
}

#[rstest]
#[case("bad-input", Trouble::BadInput("why".into()))]
#[case("unavailable", Trouble::Unavailable("why".into()))]
#[case("lane-lost", Trouble::LaneLost("why".into()))]
fn an_adapter_can_report_trouble(#[case] cause: &str, #[case] trouble: Trouble) {
    let reply = format!(r#"reply '"type":"trouble","cause":"{cause}","text":"why"'"#);
    assert_eq!(connect(&mock("", &format!("greet; next; {reply}; idle"))), Err(trouble));
}

#[test]
fn an_unknown_jms_version_needs_an_override() {
    let script = r#"next; reply '"type":"hello","protocol":1,"product":"x","jms":"1.0"'; idle"#;
    assert_bad_input(mock("", script).start(), &["\"1.0\"", "set `jms`"]);
    assert_eq!(mock("jms = '1.1'", script).start().unwrap().identity().jms, Version::V1_1);
}

#[test]
fn a_missing_adapter_is_named() {
    let folder = Folder::with("name = 'x'\n[adapter]\ncommand = ['bin/absent']");
    let path = folder.0.path().join("bin/absent");
    assert_unavailable(folder.start(), &["cannot run the adapter", path.to_str().unwrap()]);
}

#[test]
fn nothing_is_broken_unless_the_file_says_how() {
    let folder = mock("", "greet; idle");
    let provider = folder.start().unwrap();
    assert!(!provider.can_cut() && !provider.can_crash());
    assert_bad_input(provider.crash(), &["no `crash` command"]);
    let script = "
        'connect', connection = 'conn1', fragile = true => unsupported
        'cut', connection = 'conn1' => unsupported";
    play(&mut *provider.open_lane(Names::new(1, 1)).unwrap(), script);
}

#[test]
fn a_crash_runs_the_commands_and_waits_for_the_broker() {
    let keys = "[failure]
        crash = ['sh', '-c', 'echo crash >>log']
        restart = ['sh', '-c', 'echo restart >>log']";
    let script = r#"greet; note() { next; echo "${line##*:}" >>log; }
        note; reply '"type":"done"'
        note; reply '"type":"trouble","cause":"unavailable","text":"not yet"'
        note; reply '"type":"done"'; idle"#;
    let folder = mock(keys, script);
    folder.start().unwrap().crash().unwrap();
    let log = std::fs::read_to_string(folder.0.path().join("log")).unwrap();
    assert_eq!(log.replace(['"', '}'], ""), "crashing\ncrash\nrestart\nrestarted\nrestarted\n");
}

#[test]
fn a_crash_command_that_fails_is_named() {
    let keys =
        "[failure]\ncrash = ['sh', '-c', 'echo no such pid >&2; exit 3']\nrestart = ['true']";
    let folder = mock(keys, "greet; idle");
    assert_unavailable(folder.start().unwrap().crash(), &["`sh`", "status: 3", "no such pid"]);
}

const POOL: &str = "pool = { queues = ['w', 'a', 'b', 'c', 'd'], topics = ['e', 'f', 'g', 'h'] }";
const GREET_POOL: &str =
    r#"next; reply '"type":"hello","protocol":1,"product":"x","jms":"2.0","pool":true'"#;

#[test]
fn a_pool_needs_an_adapter_that_knows_of_it() {
    assert_bad_input(mock(POOL, "greet; idle").start(), &["cannot look after a [pool]"]);
}

/// Answers each call with the real name of its destination.
fn echoing(at_close: &str) -> String {
    format!(
        r#"{GREET_POOL}; while next; do case $line in
            *close-lane*) {at_close};;
            *) name=${{line##*:}}; outcome "{{\"unsupported\":${{name%??}}}}";;
        esac; done"#
    )
}

#[test]
fn lanes_get_equal_shares_of_a_pool_and_hand_them_back() {
    let folder = mock(POOL, &echoing(&format!("reply '{DONE}'")));
    let provider = folder.start().unwrap();
    let open = || provider.open_lane(Names::new(1, 1));
    let names = |lane: &mut dyn jms_harness::Lane, destinations: &str| {
        let name = |it| {
            let text =
                format!("'create-producer', session = 's1', producer = 'p1', destination = '{it}'");
            let Outcome::Unsupported(name) = make(lane, &text) else { panic!("no name") };
            name
        };
        destinations.split(' ').map(name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(provider.most_lanes().unwrap().get(), 2);
    let (mut first, mut second) = (open().unwrap(), open().unwrap());
    assert_eq!(names(&mut *provider.open_watchdog_lane(Names::new(1, 0)).unwrap(), "q1"), "w");
    assert_eq!(names(&mut *first, "q5 t2 q1 q5"), "c g d c");
    assert_eq!(names(&mut *second, "q1 q2 q3"), "a b the pool has 2 queues for each trace");
    assert!(open().is_err());
    drop(first);
    assert_eq!(names(&mut *open().unwrap(), "q1"), "c");
}

#[rstest]
#[case::stranger(r#"outcome '{"received":{}}'"#, "did not send")]
#[case::not_emptied(
    r#"outcome '"nothing"'; next; reply '"type":"trouble","cause":"lane-lost","text":"stuck"'"#,
    "stuck"
)]
#[case::wrong_reply(r#"outcome '"nothing"'; next; outcome '"ok"'"#, "with `done`")]
fn a_pool_that_may_hold_messages_is_lent_no_more(#[case] script: &str, #[case] reason: &str) {
    let folder = mock(POOL, &format!("{GREET_POOL}; next; {script}; idle"));
    let provider = folder.start().unwrap();
    let receive = call("'receive-no-wait', consumer = 'c1'");
    let outcome = provider.open_lane(Names::new(1, 1)).unwrap().call(&receive);
    assert!(!matches!(outcome, Ok(Outcome::Received(_))));
    assert_unavailable(provider.open_lane(Names::new(1, 2)), &["the pool", reason]);
}

#[test]
fn a_share_whose_clean_up_hangs_is_set_aside_and_the_last_ends_the_lending() {
    let folder = mock(&format!("{POOL}\n{IMPATIENT}"), &echoing(""));
    let provider = folder.start().unwrap();
    let produce = "'create-producer', session = 's1', producer = 'p1', destination = 'q1'";
    for queue in ["c", "a"] {
        let mut lane = provider.open_lane(Names::new(1, 1)).unwrap();
        assert_eq!(make(&mut *lane, produce), Outcome::Unsupported(queue.into()));
        drop(lane);
        assert_eq!(provider.most_lanes().unwrap().get(), 1);
    }
    assert_mentions(&provider.pool_setback().unwrap(), &["within 2s", "without c, d;"]);
    assert_unavailable(provider.open_lane(Names::new(1, 2)), &["the pool", "within 2s"]);
}

/// Makes the calls in a session of this mode, whose `c1` and `b1` read the pool's queue `c`.
fn meet_a_stranger(mode: &str, call_text: &str, outcome: &str, at_close: &str) -> String {
    let script = format!(
        r#"{GREET_POOL}; for n in 1 2 3; do next; outcome '"ok"'; done
        next; outcome '{outcome}'; next; reply '{at_close}'; idle"#
    );
    let folder = mock(POOL, &script);
    let provider = folder.start().unwrap();
    let mut lane = provider.open_lane(Names::new(1, 1)).unwrap();
    let opening = format!(
        "'create-session', connection = 'conn1', session = 's1', mode = '{mode}'
        'create-consumer', session = 's1', consumer = 'c1', destination = 'q1'
        'create-browser', session = 's1', browser = 'b1', destination = 'q1'"
    );
    play(&mut *lane, &opening);
    let Err(Trouble::Unavailable(text)) = lane.call(&call(call_text)) else { panic!("no trouble") };
    assert_mentions(&text, &["the pool's queue c;"]);
    text
}

const DONE: &str = r#""type":"done""#;
const RECEIVE: &str = "'receive', consumer = 'c1', wait = 1";
const ORDER: &str = r#"{"received":{"text":"an order"}}"#;

#[rstest]
#[case("auto", "'browse', browser = 'b1'", r#"{"browsed":["m0"]}"#, DONE, "not taken")]
#[case("client", RECEIVE, ORDER, DONE, "not acknowledged")]
#[case(
    "auto",
    RECEIVE,
    ORDER,
    r#""type":"trouble","cause":"unavailable","text":"put back on c""#,
    "put back on c"
)]
fn the_fate_of_a_foreign_message_is_told(
    #[case] mode: &str,
    #[case] call: &str,
    #[case] outcome: &str,
    #[case] at_close: &str,
    #[case] fate: &str,
) {
    let text = meet_a_stranger(mode, call, outcome, at_close);
    assert!(text.contains(fate) && !text.contains("jmscheck-foreign"), "{text}");
}

#[rstest]
#[case(RECEIVE, ORDER)]
#[case(
    "'await', wait = 1",
    r#"{"event":{"kind":"entered","consumer":"c1","delivery":{"text":"an order"}}}"#
)]
fn a_foreign_message_that_was_taken_is_saved(#[case] call: &str, #[case] outcome: &str) {
    let text = meet_a_stranger("auto", call, outcome, DONE);
    let (_, file) =
        text.split_once("it was taken, and what the adapter told of it is in ").unwrap();
    assert_mentions(&std::fs::read_to_string(file).unwrap(), &["an order"]);
    std::fs::remove_file(file).unwrap();
}

/// The outcomes of the calls, as JSON, from an adapter that gives these. Also gives its requests.
fn masked(password: &str, exchanges: &[(&str, &str)]) -> (Vec<serde_json::Value>, String) {
    let answers = exchanges.iter().map(|(_, outcome)| format!("next; outcome '{outcome}'\n"));
    let script = format!("tee requests | {{ greet; {} idle; }}", String::from_iter(answers));
    let folder = mock(&format!("login = {{ user = 'u', password = '{password}' }}"), &script);
    let provider = folder.start().unwrap();
    let mut lane = provider.open_lane(Names::new(1, 1)).unwrap();
    let outcomes = exchanges.iter().map(|(call, _)| serde_json::json!(make(&mut *lane, call)));
    let outcomes = outcomes.collect();
    drop(lane);
    drop(provider);
    (outcomes, std::fs::read_to_string(folder.0.path().join("requests")).unwrap())
}

#[rstest]
#[case(RECEIVE, r#"{"received":{"message":"m1","unreadable":"no PW"}}"#)]
#[case(
    RECEIVE,
    r#"{"received":{"message":"m1","text":"PW","headers":{"priority":4,"id":"ID:PW-1"}}}"#
)]
#[case(
    RECEIVE,
    r#"{"received":{"content":{"body":{"map":{"PW":"other:PW"}},
    "properties":{"JMS_PW":"string:PW"},"correlation_id":"PW","type":"PW"}}}"#
)]
#[case(RECEIVE, r#"{"received":{"content":{"body":{"stream":["string*99:PW,","bytes:ffHEX"]}}}}"#)]
#[case(RECEIVE, r#"{"unsupported":"PW"}"#)]
#[case("'access', draft = 'd1', do = { method = 'map-names' }", r#"{"names":["PW"]}"#)]
#[case(
    "'await', wait = 1",
    r#"{"event":{"kind":"entered","consumer":"c1","delivery":{"unreadable":"PW"}}}"#
)]
fn a_password_is_masked_in_every_string(#[case] call: &str, #[case] outcome: &str) {
    let with = |text, hex| outcome.replace('\n', "").replace("PW", text).replace("HEX", hex);
    let (outcomes, _) = masked("s3cret-pw", &[(call, &with("s3cret-pw", "7333637265742d7077"))]);
    assert_eq!(outcomes, [with("***", "2a2a2a").parse::<serde_json::Value>().unwrap()]);
}

#[rstest]
fn a_common_password_changes_neither_the_protocol_nor_what_was_sent(
    #[values(
        "ok", "m1", "admin", "string", "a", "1", "text", "received", "ID", "2500", "an admin"
    )]
    password: &str,
) {
    let send = "'send', producer = 'p1', message = 'm1', content = { type = 'admin', \
        body = { text = 'string:a text for an admin' }, properties = { admin = 'int:2500' } }";
    let received = r#"{"received":{"message":"m1","count":1,"headers":{"priority":4,"id":"ID:a-1"},
        "content":{"type":"admin","body":{"text":"string:a text for an admin"},
        "properties":{"admin":"int:2500","JMSXDeliveryCount":"int:1"}}}}"#;
    let get =
        "'access', draft = 'd1', do = { method = 'get-property', name = 'admin', as = 'string' }";
    let exchanges = [
        (send, r#""ok""#),
        (RECEIVE, &received.replace('\n', "")),
        (get, r#"{"value":"string:2500"}"#),
        (get, r#"{"value":"string:1"}"#),
    ];
    let expected = exchanges.map(|(_, outcome)| outcome.parse::<serde_json::Value>().unwrap());
    assert_eq!(masked(password, &exchanges).0, expected);
}

#[test]
fn a_selector_gets_the_real_id_for_a_masked_one() {
    let select = "'create-browser', session = 's1', browser = 'b1', destination = 'q1', \
        selector = \"JMSMessageID = 'ID:***-7'\"";
    let received = r#"{"received":{"headers":{"priority":4,"id":"ID:admin-7"}}}"#;
    let (outcomes, requests) = masked("admin", &[(RECEIVE, received), (select, r#""ok""#)]);
    assert_eq!(outcomes[0]["received"]["headers"]["id"], "ID:***-7");
    assert_mentions(&requests, &["JMSMessageID = 'ID:admin-7'"]);
}
