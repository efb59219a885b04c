//! The Java bridge against real brokers.

mod common;

use common::*;
use jms_harness::{Names, Provider, ProviderFile};
use jms_model::vocabulary::{ExceptionClass, Method, ObjectKind, Outcome};
use jms_specs::Version;
use rstest::rstest;
use std::net::TcpListener;
use strum::VariantArray;

#[rstest]
#[case::debian(DEBIAN, "ActiveMQ", Version::V1_1)]
#[case::activemq("activemq", "6.3.3", Version::V3_1)]
#[case::artemis("artemis", "2.57.0", Version::V3_1)]
#[ignore = "needs Java, Maven and Debian's libactivemq-java"]
fn round_trip(#[case] name: &str, #[case] product: &str, #[case] jms: Version) {
    let provider = ProviderFile::find(name).unwrap().start(&|_| {}).unwrap();
    assert_mentions(&provider.identity().product, &[product]);
    messages_go_round(&*provider);
    a_message_that_cannot_be_tagged_is_not_sent(&*provider);
    client_identifiers_are_real(&*provider);
    closed_objects_answer_for_themselves(&*provider, jms);
    closing_a_lane_tidies_up(&*provider);
    assert_eq!(provider.identity().jms, jms);
}

fn messages_go_round(provider: &dyn Provider) {
    let script = "
        'connect', connection = 'conn1'
        'create-session', connection = 'conn1', session = 's1', mode = 'transacted', ignored_mode = 'client'
        'create-session', connection = 'conn1', session = 's2', mode = 'client'
        'get-mode', session = 's1' => transacted
        'get-mode', session = 's2' => client
        'create-producer', session = 's1', producer = 'p1', destination = 'q1'
        'create-producer', session = 's2', producer = 'p2'
        'create-consumer', session = 's2', consumer = 'c1', destination = 'q1'
        'start', connection = 'conn1'
        'send', producer = 'p1', message = 'm1'
        'rollback', session = 's1'
        'send', producer = 'p1', message = 'm2'
        'receive-no-wait', consumer = 'c1' => null
        'commit', session = 's1'
        'receive', consumer = 'c1', wait = 20000 => m2 redelivered=false count=1
        'recover', session = 's2'
        'receive', consumer = 'c1', wait = 20000 => m2 redelivered=true count=2
        'acknowledge', consumer = 'c1'
        'send', producer = 'p2', message = 'm3', destination = 'q1', non_persistent = true
        'receive', consumer = 'c1', wait = 20000 => m3 redelivered=false
        'overwrite', consumer = 'c1'
        'read', consumer = 'c1' => m3 redelivered=false count=1 text=\"overwritten\"
        'receive', consumer = 'c1', wait = 50 => null
        'send', producer = 'p1', message = 'm4', destination = 'q2' => threw UnsupportedOperationException
        'commit', session = 's2' => threw IllegalStateException
        'stop', connection = 'conn1'";
    play(&mut *provider.open_lane(Names::new(1, 1)).unwrap(), script);
}

/// A received message stands in for one that a provider wrongly leaves read-only.
fn a_message_that_cannot_be_tagged_is_not_sent(provider: &dyn Provider) {
    let script = "
        'connect', connection = 'conn1'
        'start', connection = 'conn1'
        'create-session', connection = 'conn1', session = 's1', mode = 'auto'
        'create-producer', session = 's1', producer = 'p1', destination = 'q1'
        'create-consumer', session = 's1', consumer = 'c1', destination = 'q1'
        'send', producer = 'p1', message = 'm1'
        'receive', consumer = 'c1', wait = 20000 => m1
        'keep', consumer = 'c1', draft = 'd1'
        'send', producer = 'p1', message = 'm2', draft = 'd1' => unsupported
        'access', draft = 'd1', do = { method = 'clear-properties' }
        'send', producer = 'p1', message = 'm3', draft = 'd1'
        'receive', consumer = 'c1', wait = 20000 => m3";
    play(&mut *provider.open_lane(Names::new(1, 9)).unwrap(), script);
}

/// A durable subscription needs a client identifier, so it shows that conn3 has one.
fn client_identifiers_are_real(provider: &dyn Provider) {
    let script = "
        'connect', connection = 'conn1'
        'set-client-id', connection = 'conn1', client_id = 'id1'
        'connect', connection = 'conn2'
        'set-client-id', connection = 'conn2', client_id = 'id1' => threw InvalidClientIDException
        'close', object = 'conn2'
        'connect', connection = 'conn2'
        'set-client-id', connection = 'conn2', client_id = 'id2'
        'connect', connection = 'conn3', administered = true
        'create-session', connection = 'conn3', session = 's1', mode = 'auto'
        'create-durable', session = 's1', consumer = 'c1', topic = 't1', name = 'sub1'";
    play(&mut *provider.open_lane(Names::new(1, 2)).unwrap(), script);
}

fn closed_objects_answer_for_themselves(provider: &dyn Provider, jms: Version) {
    let lane = &mut *provider.open_lane(Names::new(1, 3)).unwrap();
    let script = "
        'connect', connection = 'conn1'
        'create-session', connection = 'conn1', session = 's1', mode = 'auto'
        'create-producer', session = 's1', producer = 'p1'
        'create-consumer', session = 's1', consumer = 'c1', destination = 't1'";
    play(lane, script);
    let plain_session = make(lane, "'create-session', connection = 'conn1', session = 's2'");
    assert_eq!(matches!(plain_session, Outcome::Unsupported(_)), jms == Version::V1_1);
    play(lane, "'close', object = 'conn1'");

    // The producer refuses, not the session that would have made the message and the queue.
    match make(lane, "'send', producer = 'p1', message = 'm1', destination = 'q1'") {
        Outcome::Threw(exception) => {
            assert_eq!(exception.class, ExceptionClass::IllegalStateException);
            assert_mentions(&exception.text, &["roducer is closed"]);
        }
        other => panic!("send gave {other}"),
    }
    for method in Method::VARIANTS {
        let object = match method.belongs_to() {
            ObjectKind::Browser => continue,
            // Connection consumers are asked of open connections only.
            ObjectKind::Connection if method.misfits(jms_model::vocabulary::Api::Queue) => continue,
            ObjectKind::Connection => "conn1",
            ObjectKind::Session => "s1",
            ObjectKind::Producer => "p1",
            ObjectKind::Consumer => "c1",
        };
        let outcome = make(lane, &format!("'invoke', object = '{object}', method = '{method}'"));
        let is_too_new = method.since() > jms;
        assert_eq!(matches!(outcome, Outcome::Unsupported(_)), is_too_new, "{method}: {outcome}");
        // ActiveMQ 6 has no delivery delay.
        let is_stub = *method == Method::SetDeliveryDelay && provider.identity().name == "activemq";
        assert_eq!(matches!(outcome, Outcome::Lacking(_)), is_stub, "{method}: {outcome}");
    }
}

/// The second lane has the first one's names, so it sees what that left behind.
fn closing_a_lane_tidies_up(provider: &dyn Provider) {
    let opening = "
        'connect', connection = 'conn1'
        'set-client-id', connection = 'conn1', client_id = 'id1'
        'create-session', connection = 'conn1', session = 's1', mode = 'auto'";
    let first = "
        'create-durable', session = 's1', consumer = 'c1', topic = 't1', name = 'sub1'
        'create-producer', session = 's1', producer = 'p1', destination = 'q1'
        'send', producer = 'p1', message = 'm1'";
    let second = "
        'unsubscribe', session = 's1', name = 'sub1' => threw InvalidDestinationException
        'create-consumer', session = 's1', consumer = 'c1', destination = 'q1'
        'start', connection = 'conn1'
        'receive', consumer = 'c1', wait = 20000 => a foreign message";
    for script in [first, second] {
        play(&mut *provider.open_lane(Names::new(1, 4)).unwrap(), &format!("{opening}{script}"));
    }
}

/// Debian's client, with no managed broker.
fn client(factory: &str, url: &str) -> Folder {
    let mut file: toml::Table = std::fs::read_to_string(DEBIAN).unwrap().parse().unwrap();
    file.remove("broker");
    file["java"]["factory"] = factory.into();
    file["java"]["url"] = url.into();
    Folder::with(&file.to_string())
}

const FACTORY: &str = "org.apache.activemq.ActiveMQConnectionFactory";

#[rstest]
#[case::absent("com.example.Missing", "is not on the classpath")]
#[case::no_factory("java.lang.String", "is not a JMS ConnectionFactory")]
#[case::no_constructor("javax.jms.QueueConnectionFactory", "no public constructor")]
#[case::bad_url(FACTORY, "refused the url")]
#[ignore = "needs Java and Debian's libactivemq-java"]
fn a_wrong_factory_is_bad_input(#[case] factory: &str, #[case] problem: &str) {
    assert_bad_input(client(factory, "not \"a\" \\ url é").start(), &[factory, problem]);
}

#[test]
#[ignore = "needs Java and Debian's libactivemq-java"]
fn an_unreachable_broker_is_unavailable() {
    let released = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let result = client(FACTORY, &format!("tcp://{released}")).start();
    assert_unavailable(result, &["cannot connect to the broker", "Connection refused"]);
}
