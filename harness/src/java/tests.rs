use super::sources::{self, Api};
use super::{Broker, Launcher, Managed, jdk, maven};
use crate::Trouble;
use crate::adapter::Ending;
use crate::process::{poll, run_tool};
use rstest::rstest;
use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::time::Duration;

const ARTEMIS: &str = "org.apache.artemis:artemis-server:2.57.0";
const ACTIVEMQ: &str = "org.apache.activemq:activemq-kahadb-store:6.3.3";
const BROKER_J: &str = "org.apache.qpid:qpid-broker-core:10.1.0";
const OPENMQ: &str = "org.glassfish.mq:mq-distribution:6.5.1:zip";
const RABBITMQ: &str = "com.rabbitmq.jms:rabbitmq-jms:3.7.0";

fn factory(class: &str) -> sources::Sources<'static> {
    sources::factory(&format!("jmscheck.{class}")).unwrap()
}

#[rstest]
#[case::probe(sources::probe(), None)]
#[case::jms_1_1(
    sources::bridge(Api::Javax1),
    Some("org.apache.geronimo.specs:geronimo-jms_1.1_spec:1.1.1")
)]
#[case::jms_2_0(sources::bridge(Api::Javax2), Some("javax.jms:javax.jms-api:2.0.1"))]
#[case::jms_3_1(sources::bridge(Api::Jakarta), Some("jakarta.jms:jakarta.jms-api:3.1.0"))]
#[case::activemq(sources::launcher(Launcher::Activemq), Some(ACTIVEMQ))]
#[case::artemis(sources::launcher(Launcher::Artemis), Some(ARTEMIS))]
#[case::broker_j(sources::launcher(Launcher::BrokerJ), Some(BROKER_J))]
#[case::openmq(sources::launcher(Launcher::Openmq), Some(OPENMQ))]
#[case::rabbitmq(sources::launcher(Launcher::Rabbitmq), None)]
#[case::openmq_factory(factory("OpenMqFactory"), Some(OPENMQ))]
#[case::rabbitmq_factory(factory("RabbitMqFactory"), Some(RABBITMQ))]
#[ignore = "needs Java and Maven"]
fn compiles_without_a_warning(#[case] sources: sources::Sources, #[case] api: Option<&str>) {
    let artifacts = api.unwrap_or_default().split_whitespace();
    let artifacts = Vec::from_iter(artifacts.map(|it| it.parse().unwrap()));
    let classpath = maven::resolve(&artifacts, &|_| {}).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in &sources.files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    // OpenMQ's manifests name optional jars that it does not ship.
    let lint = if api == Some(OPENMQ) { "-Xlint:all,-path" } else { "-Xlint:all" };
    jdk::javac(folder.path(), &sources, &classpath, &[lint, "-Werror"]).unwrap();
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_foreign_message_keeps_the_specification() {
    let api = maven::resolve(&["jakarta.jms:jakarta.jms-api:3.1.0".parse().unwrap()], &|_| {});
    let files = vec![
        ("Foreign.java", sources::FOREIGN_MESSAGE.to_owned()),
        ("ForeignTest.java", include_str!("../../tests/ForeignTest.java").to_owned()),
    ];
    let (api, sources) = (api.unwrap(), sources::Sources { title: "a test", files });
    let classes = jdk::compile(&sources, &api, &|_| {}).unwrap();
    let mut java = jdk::java(classes, &api, &[], "ForeignTest").unwrap();
    let output = run_tool(&mut java, jdk::NEEDED).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn broker(launcher: Launcher, artifact: &str) -> Broker {
    let (maven, settings) = (vec![artifact.parse().unwrap()], Default::default());
    let managed = Managed { launcher, persistent: true, pair: false, maven, settings };
    let broker = Broker::start(&managed, &[], &|_| {}).unwrap();
    broker.restart(Ending::Kill).unwrap();
    assert_eq!(broker.incidents(), [""; 0]);
    broker
}

/// The running broker keeps what it has open, so only its successor sees the rubbish.
fn spoil(path: &Path) {
    fs::rename(path, path.with_extension("aside")).unwrap();
    fs::write(path, [b'x'; 1 << 16]).unwrap();
}

#[rstest]
#[case::newest(ACTIVEMQ)]
#[case::oldest("org.apache.activemq:activemq-kahadb-store:5.14.0")]
#[ignore = "needs Java and Maven"]
fn a_rebuilt_index_is_an_incident(#[case] artifact: &str) {
    let broker = broker(Launcher::Activemq, artifact);
    spoil(&broker.store().join("kahadb/db.data"));
    broker.restart(Ending::Kill).unwrap();
    let [incident] = &broker.incidents()[..] else { panic!("{:?}", broker.incidents()) };
    assert!(incident.starts_with("After kill 2, on try 1, the broker rebuilt its index"));
    assert!(incident.contains("Exception"), "{incident}");
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_second_try_is_an_incident() {
    let broker = broker(Launcher::Openmq, OPENMQ);
    spoil(&broker.store().join("instances/imqbroker/fs370/txnlog"));
    broker.restart(Ending::Kill).unwrap();
    let [failure, repair] = &broker.incidents()[..] else { panic!("{:?}", broker.incidents()) };
    assert!(failure.contains("could not start") && failure.contains("Exception"), "{failure}");
    assert!(repair.contains("removed the transaction log"), "{repair}");
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_broker_that_stays_down_says_why() {
    let broker = broker(Launcher::Artemis, ARTEMIS);
    spoil(&broker.store().join("data/bindings"));
    let trouble = broker.restart(Ending::Kill).unwrap_err().to_string();
    assert!(trouble.contains("did not start again after a kill, in 3 tries"), "{trouble}");
    let incidents = broker.incidents();
    assert!(incidents.len() == 3 && incidents[2].contains("Exception"), "{incidents:?}");
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_busy_port_is_no_incident() {
    let broker = broker(Launcher::Activemq, ACTIVEMQ);
    std::thread::scope(|scope| {
        let bind = || TcpListener::bind(broker.addresses().next()?).ok();
        let squatter = scope.spawn(move || poll(Duration::from_secs(60), bind));
        assert!(broker.restart(Ending::Kill).is_err());
        drop(squatter.join());
    });
    broker.restart(Ending::Kill).unwrap();
    assert_eq!(broker.incidents(), [""; 0]);
}

const ADVICE: &str = "[ERROR] \n[ERROR] To see the full stack trace of the errors, re-run Maven\n";
const FAILED: &str = "[ERROR] Failed to execute goal on project provider: \
                      Could not resolve dependencies for project jmscheck:provider:jar:1";

#[rstest]
#[case::absent_3_8(
    ": Could not find artifact a:b:jar:1 in central -> [Help 1]",
    "in central",
    true
)]
#[case::absent_3_9(
    "\n[ERROR] dependency: a:b:jar:1 (compile)\n\
     [ERROR] \tCould not find artifact a:b:jar:1 in central\n[ERROR] \n[ERROR] -> [Help 1]",
    "Could not find artifact a:b:jar:1 in central",
    true
)]
#[case::at_the_end_of_a_long_line(
    &(": Failed to collect dependencies at a:b:jar:1".repeat(12)
        + ": Could not transfer artifact a:b:pom:1: Connection refused -> [Help 1]"),
    "Connection refused",
    false
)]
#[case::absent_from_one_and_unreachable_in_another(
    "\n[ERROR] \tCould not find artifact a:b:jar:1 in central\n\
     [ERROR] \tCould not transfer artifact a:b:jar:1 from/to own: status code: 401",
    "status code: 401",
    false
)]
fn a_failure_of_maven_ends_with_its_cause(
    #[case] rest: &str,
    #[case] cause: &str,
    #[case] is_bad_input: bool,
) {
    let trouble = maven::failure(&format!("{FAILED}{rest}\n{ADVICE}"), "a:b:1");
    assert!(trouble.to_string().ends_with(cause), "{trouble}");
    assert_eq!(matches!(trouble, Trouble::BadInput(_)), is_bad_input);
}

#[test]
fn a_maven_that_cannot_start_is_quoted() {
    let log = "Picked up JAVA_TOOL_OPTIONS: -Dkey=secret\nUnrecognized option: -x\n";
    let trouble = maven::failure(log, "a:b:1").to_string();
    assert_eq!(trouble, "Maven cannot resolve a:b:1:\n  Unrecognized option: -x");
}
