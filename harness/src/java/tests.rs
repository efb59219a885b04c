use super::sources::{self, Api};
use super::{Launcher, jdk, maven};
use rstest::rstest;

const ARTEMIS: &str = "org.apache.artemis:artemis-jakarta-server:2.57.0";
const ACTIVEMQ: &str = "org.apache.activemq:activemq-kahadb-store:6.3.3";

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
#[ignore = "needs Java and Maven"]
fn compiles_without_a_warning(#[case] sources: sources::Sources, #[case] api: Option<&str>) {
    let artifacts = Vec::from_iter(api.map(|it| it.parse().unwrap()));
    let classpath = maven::resolve(&artifacts, &|_| {}).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in &sources.files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    jdk::javac(folder.path(), &sources, &classpath, &["-Xlint:all", "-Werror"]).unwrap();
}
