use super::sources::{self, Api};
use super::{Launcher, jdk, maven};
use rstest::rstest;

const ARTEMIS: &str = "org.apache.artemis:artemis-server:2.57.0";
const ACTIVEMQ: &str = "org.apache.activemq:activemq-kahadb-store:6.3.3";
const OPENMQ: &str = "org.glassfish.mq:mq-distribution:6.5.1:zip";
const RABBITMQ: &str = "com.rabbitmq.jms:rabbitmq-jms:3.7.0";
const POOLED: &str =
    "org.messaginghub:pooled-jms:3.2.6 org.apache.artemis:artemis-jakarta-client:2.57.0";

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
#[case::openmq(sources::launcher(Launcher::Openmq), Some(OPENMQ))]
#[case::rabbitmq(sources::launcher(Launcher::Rabbitmq), None)]
#[case::openmq_factory(factory("OpenMqFactory"), Some(OPENMQ))]
#[case::pooled_factory(factory("PooledArtemisFactory"), Some(POOLED))]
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
