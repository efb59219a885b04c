//! Messages, APIs, listeners and failures through the Java bridge, against real brokers.

mod common;

use common::*;
use jms_harness::{Lane, Names, Provider, ProviderFile};
use jms_model::vocabulary::{Call, Outcome};
use rstest::rstest;
use std::thread;

type Scenario = fn(&dyn Provider, &mut dyn Lane);

/// Runs each scenario in a lane of its own, all at once.
fn run(provider: &dyn Provider, scenarios: &[Scenario]) {
    thread::scope(|scope| {
        for (scenario, number) in scenarios.iter().zip(1..) {
            scope.spawn(move || {
                scenario(provider, &mut *provider.open_lane(Names::new(2, number)).unwrap());
            });
        }
    });
}

fn start(name: &str) -> Box<dyn Provider> {
    ProviderFile::find(name).unwrap().start(&|_| {}).unwrap()
}

/// Opens connN with sN, and pN and cN on one queue. `keys` go into the `connect`.
fn open(lane: &mut dyn Lane, n: u32, mode: &str, keys: &str) {
    let script = format!(
        "'connect', connection = 'conn{n}'{keys}
        'create-session', connection = 'conn{n}', session = 's{n}', mode = '{mode}'
        'create-producer', session = 's{n}', producer = 'p{n}', destination = 'q1'
        'create-consumer', session = 's{n}', consumer = 'c{n}', destination = 'q1'
        'start', connection = 'conn{n}'"
    );
    play(lane, &script);
}

#[rstest]
#[ignore = "needs Java, Maven and Debian's libactivemq-java"]
fn the_whole_vocabulary_is_spoken(#[values(DEBIAN, "activemq", "artemis")] name: &str) {
    let provider = &*start(name);
    let scenarios: &[Scenario] = &[
        content_crosses_exactly,
        message_objects_answer,
        replies_reach_temporary_destinations,
        the_legacy_apis_work,
        listeners_hold,
        cuts_break_one_connection,
        a_commit_is_left_in_doubt,
    ];
    let newer: &[Scenario] = match name {
        DEBIAN => &[jms_2_is_unsupported],
        "activemq" => &[contexts_work, missing_features_are_lacking],
        _ => &[contexts_work, jms_2_features_work, callbacks_hold],
    };
    run(provider, &[scenarios, newer].concat());
    work_survives_a_crash(provider);
}

fn content_crosses_exactly(provider: &dyn Provider, lane: &mut dyn Lane) {
    let numbers = "a = 'long:-9223372036854775808', b = 'double:NaN', c = 'float:-0.0', \
        d = 'byte:-1', e = 'short:7', f = 'boolean:true', g = 'double:5e-324', h = 'string:'";
    let contents = [
        format!(
            "properties = {{ {numbers} }}, correlation_id = 'é\"', type = 'x', reply_to = 't2'"
        ),
        format!("body = {{ map = {{ {numbers}, i = 'char:55296', j = 'bytes:00ff' }} }}"),
        "body = { stream = ['int:1', 'float:-Infinity', 'bytes:01', 'string:𝄞'] }".into(),
        "body = { text = 'string*300000:a𝄞\\é' }".into(),
        "body = { text = 'null' }".into(),
        "body = { bytes = 'bytes*1000000:00ff80' }".into(),
        "body = { object = 'list:1,-2' }".into(),
        "body = { object = 'long:3' }".into(),
        "body = 'none'".into(),
    ];
    open(lane, 1, "auto", "");
    let cases = contents.iter().flat_map(|content| [(content, false), (content, true)]);
    for ((content, foreign), n) in cases.zip(1..) {
        let keys = format!("message = 'm{n}', priority = 7, foreign = {foreign}");
        let text = format!("'send', producer = 'p1', {keys}, content = {{ {content} }}");
        let (Call::Send(sending), Outcome::Sent(sent)) = (call(&text), make(lane, &text)) else {
            panic!("{text} gave no headers");
        };
        let Outcome::Received(got) = make(lane, "'receive', consumer = 'c1', wait = 20000") else {
            panic!("{text} did not arrive");
        };
        let (mut arrived, headers) = (got.content.unwrap(), got.headers.unwrap());
        arrived.properties.retain(|name, _| !name.starts_with("JMS") && !name.starts_with('_'));
        let mut content = sending.content.unwrap();
        // A listed defect: Artemis copies a foreign correlation id as bytes, and loses its text.
        if foreign && provider.identity().name == "artemis" {
            content.correlation_id = None;
        }
        assert!(arrived == content, "{text}\narrived as {arrived}");
        assert_eq!((headers.priority, headers.destination), (7, "q1".parse().ok()));
        assert_eq!((headers.id, headers.destination), (sent.id, sent.destination), "{text}");
    }
}

fn message_objects_answer(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", "");
    let script = "
        'create-message', session = 's1', draft = 'd1', kind = 'bytes'
        'access', draft = 'd1', do = { method = 'write', value = 'string:é' }
        'access', draft = 'd1', do = { method = 'write', value = 'short:258', as_object = true }
        'access', draft = 'd1', do = { method = 'body-length' } => threw MessageNotReadable
        'access', draft = 'd1', do = { method = 'set-property', name = 'n', value = 'string:x' }
        'access', draft = 'd1', do = { method = 'get-property', name = 'n', as = 'int' } => threw NumberFormat
        'access', draft = 'd1', do = { method = 'set-header', header = 'type', value = 'string:t' }
        'configure', producer = 'p1', set = { priority = 9 }
        'get-settings', producer = 'p1' => Settings { non_persistent: false, priority: 9
        'send', producer = 'p1', message = 'm1', draft = 'd1' => ok destination=q1 priority=9
        'receive', consumer = 'c1', wait = 20000 => m1
        'keep', consumer = 'c1', draft = 'd2'
        'access', draft = 'd2', do = { method = 'get-header', header = 'priority' } => int:9
        'access', draft = 'd2', do = { method = 'read-next', as = 'string' } => string:\"é\"
        'access', draft = 'd2', do = { method = 'read-bytes', buffer = 5 } => bytes:\"0102\"
        'access', draft = 'd2', do = { method = 'read-bytes', buffer = 5, length = 1 } => int:-1
        'access', draft = 'd2', do = { method = 'write', value = 'int:1' } => threw MessageNotWriteable
        'close', object = 'c1'
        'send', producer = 'p1', message = 'm2', content = { properties = { n = 'int:2' } }
        'send', producer = 'p1', message = 'm3'
        'create-browser', session = 's1', browser = 'b1', destination = 'q1', selector = 'n = 2'
        'browse', browser = 'b1' => [m2]
        'close', object = 'b1'
        'create-consumer', session = 's1', consumer = 'c2', destination = 'q1', selector = 'n =' => threw InvalidSelector
        'create-consumer', session = 's1', consumer = 'c2', destination = 'q1', selector = 'n IS NULL'
        'get-selector', consumer = 'c2' => string:\"n IS NULL\"
        'receive', consumer = 'c2', wait = 20000 => m3
        'connect-as-stranger' => threw JMSSecurityException";
    play(lane, script);
    let names = make(lane, "'access', draft = 'd2', do = { method = 'property-names' }");
    let names = names.to_string();
    assert!(names.contains("\"n\"") && !names.contains("jmscheck"), "{names}");
}

fn replies_reach_temporary_destinations(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", "");
    let script = "
        'connect', connection = 'conn2'
        'create-session', connection = 'conn2', session = 's2', mode = 'auto'
        'create-temporary', session = 's2', destination = 'tq1' => string:
        'create-consumer', session = 's2', consumer = 'c2', destination = 'tq1'
        'create-producer', session = 's2', producer = 'p2', destination = 'q1'
        'start', connection = 'conn2'
        'send', producer = 'p2', message = 'm1', content = { reply_to = 'tq1' }
        'receive', consumer = 'c1', wait = 20000 => m1
        'create-producer', session = 's1', producer = 'p3'
        'pause', wait = 2000
        'send', producer = 'p3', message = 'm2', replying_to = 'c1', content = {} => ok destination=tq1
        'receive', consumer = 'c2', wait = 20000 => m2
        'delete', destination = 'tq1' => threw
        'close', object = 'c2'
        'delete', destination = 'tq1'
        'create-consumer', session = 's2', consumer = 'c3', destination = 'tq1' => threw";
    play(lane, script);
}

fn the_legacy_apis_work(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", ", api = 'queue'");
    let script = "
        'send', producer = 'p1', message = 'm1'
        'receive', consumer = 'c1', wait = 20000 => m1
        'invoke', object = 's1', method = 'createDurableSubscriber' => threw IllegalState
        'invoke', object = 's1', method = 'unsubscribe' => threw IllegalState
        'connect', connection = 'conn2', api = 'topic'
        'create-session', connection = 'conn2', session = 's2', mode = 'auto'
        'create-consumer', session = 's2', consumer = 'c2', destination = 't1'
        'create-producer', session = 's2', producer = 'p2'
        'start', connection = 'conn2'
        'send', producer = 'p2', message = 'm2', destination = 't1', priority = 1
        'receive', consumer = 'c2', wait = 20000 => m2
        'invoke', object = 's2', method = 'createBrowser' => threw IllegalState";
    play(lane, script);
}

fn listeners_hold(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "client", "");
    let script = "
        'send', producer = 'p1', message = 'm1'
        'send', producer = 'p1', message = 'm2'
        'set-listener', consumer = 'c1'
        'await', wait = 20000 => c1 onMessage m1
        'within', session = 's1', do = { call = 'acknowledge', consumer = 'c1' }
        'begin', task = 'w1', within = 's1', do = { call = 'commit', session = 's1' }
        'await', wait = 20000 => w1 ended: threw IllegalState
        'await', wait = 50 => null
        'return', session = 's1'
        'await', wait = 20000 => c1 onMessage m2
        'connect', connection = 'conn2'
        'create-session', connection = 'conn2', session = 's2', mode = 'auto'
        'create-consumer', session = 's2', consumer = 'c2', destination = 'q2'
        'begin', task = 'w2', do = { call = 'receive-for-ever', consumer = 'c2' }
        'close', object = 'conn2'
        'await', wait = 20000 => w2 ended: null";
    play(lane, script);
    assert_mentions(&lane.thread_dump().unwrap(), &["ThreadCalls.onMessage", "WAITING"]);
}

fn cuts_break_one_connection(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "client", ", fragile = true");
    let script = "
        'send', producer = 'p1', message = 'm1'
        'receive', consumer = 'c1', wait = 20000 => m1
        'cut', connection = 'conn1'
        'await', wait = 20000 => conn1 onException
        'send', producer = 'p1', message = 'm2' => threw
        'close', object = 'conn1' => ";
    play(lane, script);
    open(lane, 2, "auto", "");
    play(lane, "'receive', consumer = 'c2', wait = 20000 => m1");
}

fn a_commit_is_left_in_doubt(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "transacted", ", fragile = true");
    play(lane, "'close', object = 'c1'");
    open(lane, 2, "auto", "");
    let script = "
        'send', producer = 'p1', message = 'm1'
        'pause', wait = 1000
        'cut', connection = 'conn1', before_reply = true
        'commit', session = 's1' => threw
        'receive', consumer = 'c2', wait = 20000 => m1";
    play(lane, script);
}

fn jms_2_is_unsupported(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", "");
    let script = "
        'connect', connection = 'conn2', api = 'simplified' => unsupported
        'send', producer = 'p1', message = 'm1', callback = 'returns' => unsupported
        'configure', producer = 'p1', set = { delivery_delay = 5 } => unsupported
        'create-message', session = 's1', draft = 'd1', kind = 'text'
        'access', draft = 'd1', do = { method = 'get-body', class = 'string' } => unsupported";
    play(lane, script);
}

fn missing_features_are_lacking(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", "");
    let script = "
        'create-shared', session = 's1', consumer = 'c2', topic = 't1', name = 'sub1' => lacking
        'configure', producer = 'p1', set = { delivery_delay = 5 } => lacking
        'send', producer = 'p1', message = 'm1', destination = 'q2', callback = 'returns' => threw Unsupported";
    play(lane, script);
}

fn contexts_work(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "client", ", api = 'simplified'");
    let script = "
        'get-mode', session = 's1' => client
        'send', producer = 'p1', message = 'm1', priority = 2, content = {}, stamp = { type = 'x' } => ok destination=q1 priority=2
        'receive', consumer = 'c1', wait = 20000 => m1
        'send', producer = 'p1', message = 'm2', body_only = true, content = { body = { bytes = 'bytes:01' } }
        'receive', consumer = 'c1', wait = 20000 => m2
        'acknowledge', consumer = 'c1'
        'get-settings', producer = 'p1' => Settings { non_persistent: false, priority: 4
        'create-session', connection = 'conn1', session = 's2', mode = 'transacted'
        'create-consumer', session = 's2', consumer = 'c2', destination = 'q1', selector = '(' => threw InvalidSelector
        'recover', session = 's2' => threw IllegalStateException
        'close', object = 'conn1'
        'commit', session = 's2' => threw";
    play(lane, script);
}

fn jms_2_features_work(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", ", api = 'simplified'");
    let script = "
        'create-shared', session = 's1', consumer = 'c2', topic = 't1', name = 'sub1', durable = true
        'send', producer = 'p1', message = 'm1', destination = 't1'
        'receive-body', consumer = 'c2', class = 'map', wait = 20000 => threw MessageFormat
        'configure', producer = 'p1', set = { delivery_delay = 5 }
        'send', producer = 'p1', message = 'm2'
        'receive-body', consumer = 'c1', class = 'string', wait = 20000 => text=string:\"m2\"";
    play(lane, script);
}

fn callbacks_hold(_: &dyn Provider, lane: &mut dyn Lane) {
    open(lane, 1, "auto", "");
    let script = "
        'send', producer = 'p1', message = 'm1', callback = 'null' => threw IllegalArgument
        'send', producer = 'p1', message = 'm2', callback = 'holds'
        'await', wait = 20000 => m2 onCompletion
        'within', session = 's1', do = { call = 'close', object = 's1' } => threw IllegalState
        'return', session = 's1'";
    play(lane, script);
}

/// The second lane has the first one's names, so it sees whether that left a branch behind.
fn work_survives_a_crash(provider: &dyn Provider) {
    let mut lane = provider.open_lane(Names::new(3, 1)).unwrap();
    open(&mut *lane, 1, "transacted", ", api = 'xa'");
    let script = "
        'xa', session = 's1', action = 'start', branch = 'x1'
        'send', producer = 'p1', message = 'm1'
        'xa', session = 's1', action = 'end', branch = 'x1'
        'xa', session = 's1', action = 'prepare', branch = 'x1'
        'xa', session = 's1', action = 'start', branch = 'x2'
        'send', producer = 'p1', message = 'm2'
        'xa', session = 's1', action = 'end', branch = 'x2'
        'xa', session = 's1', action = 'prepare', branch = 'x2'
        'close', object = 'c1'
        'connect', connection = 'conn2'
        'create-session', connection = 'conn2', session = 's2', mode = 'auto'
        'create-producer', session = 's2', producer = 'p2', destination = 'q1'
        'send', producer = 'p2', message = 'm3'";
    play(&mut *lane, script);
    provider.crash().unwrap();
    let script = "
        'crash'
        'await', wait = 20000 => conn
        'send', producer = 'p2', message = 'm4' => threw
        'connect', connection = 'conn3', api = 'xa'
        'create-session', connection = 'conn3', session = 's3', mode = 'transacted'
        'xa', session = 's3', action = 'commit', branch = 'x1'
        'xa-recover', session = 's3' => [x2]";
    play(&mut *lane, script);
    open(&mut *lane, 4, "auto", "");
    let mut got = [(); 2].map(|()| make(&mut *lane, "'receive', consumer = 'c4', wait = 20000"));
    got.sort_by_key(Outcome::to_string);
    assert_eq!(got.map(|outcome| outcome.to_string()[..2].to_owned()), ["m1", "m3"]);
    drop(lane);

    let lane = &mut *provider.open_lane(Names::new(3, 1)).unwrap();
    open(lane, 1, "transacted", ", api = 'xa'");
    play(lane, "'xa', session = 's1', action = 'commit', branch = 'x2' => threw XAException");
}

fn debian_with(change: impl FnOnce(&mut toml::Table)) -> Folder {
    let mut file: toml::Table = std::fs::read_to_string(DEBIAN).unwrap().parse().unwrap();
    change(&mut file);
    Folder::with(&file.to_string())
}

#[test]
#[ignore = "needs Java and Debian's libactivemq-java"]
fn a_broker_without_persistence_forgets() {
    let folder = debian_with(|file| {
        file["broker"].as_table_mut().unwrap().insert("persistent".into(), false.into());
    });
    let provider = folder.start().unwrap();
    let lane = &mut *provider.open_lane(Names::new(4, 1)).unwrap();
    open(lane, 1, "auto", "");
    play(lane, "'send', producer = 'p1', message = 'm1'");
    provider.crash().unwrap();
    open(lane, 2, "auto", "");
    let script = "
        'send', producer = 'p2', message = 'm2'
        'receive', consumer = 'c2', wait = 20000 => m2";
    play(lane, script);
}

#[test]
#[ignore = "needs Java and Debian's libactivemq-java"]
fn a_call_that_never_returns_has_a_thread_dump() {
    let folder = debian_with(|file| drop(file.insert("call_timeout".into(), "8s".into())));
    let provider = folder.start().unwrap();
    let lane = &mut *provider.open_lane(Names::new(5, 1)).unwrap();
    open(lane, 1, "auto", "");
    play(lane, "'receive-for-ever', consumer = 'c1' => had not returned");
    assert_mentions(&lane.thread_dump().unwrap(), &["ActiveMQMessageConsumer.receive"]);
    open(&mut *provider.open_lane(Names::new(5, 2)).unwrap(), 1, "auto", "");
}
