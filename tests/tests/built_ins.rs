//! The built-in providers: their releases, and the brokers that they start.

use jms_harness::ProviderFile;
use jmscheck_tests::{Folder, command, output_of};
use rstest::rstest;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

const THROUGH_A_CRASH: &str = r#"
steps = [
  { call = "connect", connection = "conn1" },
  { call = "create-session", connection = "conn1", session = "s1", mode = "transacted" },
  { call = "create-producer", session = "s1", producer = "p1", destination = "q1" },
  { call = "send", producer = "p1", message = "m1" },
  { call = "commit", session = "s1" },
  { call = "close", object = "conn1" },
  { call = "connect-as-stranger" },
  { call = "crash" },
  { call = "connect", connection = "conn2" },
  { call = "start", connection = "conn2" },
  { call = "create-session", connection = "conn2", session = "s2", mode = "auto" },
  { call = "create-consumer", session = "s2", consumer = "c1", destination = "q1" },
  { call = "receive", consumer = "c1" },
]
"#;

/// The addresses at which brokers and their helpers listen, by TCP or UDP.
fn listening() -> BTreeSet<String> {
    let sockets = output_of(Command::new("ss").arg("-Hltunp")).stdout;
    let is_broker = |line: &&str| ["java", "beam", "epmd"].iter().any(|it| line.contains(it));
    let address = |line: &str| line.split_whitespace().nth(4).unwrap().to_owned();
    sockets.lines().filter(is_broker).map(address).collect()
}

#[rstest]
#[case::keeps_its_queues("prepared-then-crash", "artemis", 0, "CONFORMS")]
#[case::sends_no_advisories("reply-to-temporary", "openwire-artemis", 1, "TEMP-004")]
#[ignore = "needs Java and Maven"]
fn artemis_runs_as_shipped(
    #[case] trace: &str,
    #[case] provider: &str,
    #[case] status: i32,
    #[case] verdict: &str,
) {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/field-cases");
    let folder = Folder::default();
    folder.write("case.toml", std::fs::read(cases.join(format!("{trace}.toml"))).unwrap());
    let output = folder.run(&format!("replay case.toml --provider {provider}"), status);
    assert!(output.stdout.contains(verdict), "{}", output.stdout);
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_store_that_is_switched_off_is_a_departure() {
    let folder = Folder::default();
    let file = include_str!("../../harness/providers/activemq.toml");
    folder.write("forgetful.toml", format!("{file}persistent = false\n"));
    let file = ProviderFile::find(folder.path().join("forgetful.toml").to_str().unwrap());
    let departures = file.unwrap().start(&|_| {}).unwrap().identity().departures;
    assert!(departures.iter().any(|it| it.contains("persistent = false")), "{departures:?}");
}

/// A built-in provider's file, with one setting of its broker.
fn with_setting(provider: &str, setting: &str) -> Folder {
    let folder = Folder::default();
    let file = format!("{}/../harness/providers/{provider}.toml", env!("CARGO_MANIFEST_DIR"));
    let file = std::fs::read_to_string(file).unwrap();
    folder.write("provider.toml", format!("{file}[broker.settings]\n{setting}\n"));
    folder
}

#[track_caller]
fn assert_refused(provider: &str, setting: &str, problem: &str) {
    let stderr = with_setting(provider, setting).run("doctor provider.toml", 2).stderr;
    assert!(stderr.contains("[broker.settings]") && stderr.contains(problem), "{stderr}");
}

#[rstest]
#[case("activemq", "'policyEntry.persistRedelivered' = true")]
#[case("artemis", "persist-delivery-count = true")]
#[ignore = "needs Java and Maven"]
fn an_unknown_setting_of_the_broker_is_bad_input(#[case] provider: &str, #[case] setting: &str) {
    let name = setting.split(' ').next().unwrap().trim_matches('\'');
    assert_refused(provider, setting, &format!("has no setting `{name}`"));
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_missing_rabbitmq_names_its_package() {
    let folder = Folder::default();
    let mut doctor = command(folder.path());
    doctor.args(["doctor", "rabbitmq"]).env("JMSCHECK_RABBITMQ_SERVER", folder.path().join("no"));
    let output = output_of(&mut doctor);
    assert_eq!(output.status, 3);
    assert!(output.stderr.contains("install the package rabbitmq-server"), "{}", output.stderr);
}

#[rstest]
#[case("artemis@2.16.0", "org.apache.activemq", "artemis-jms-client", "2.16.0")]
#[case("artemis@2.17.0", "org.apache.activemq", "artemis-jakarta-client", "2.17.0")]
#[case("artemis@2.58.0-SNAPSHOT", "org.apache.artemis", "artemis-server", "2.58.0-SNAPSHOT")]
#[case("qpid-artemis@2.9.0", "org.apache.activemq", "artemis-amqp-protocol", "2.9.0")]
#[case("qpid-artemis@2.9.0", "org.apache.qpid", "qpid-jms-client", "2.10.0")]
#[case("openwire-artemis@2.50.0", "org.apache.artemis", "artemis-openwire-protocol", "2.50.0")]
#[case("openwire-artemis@2.50.0", "org.apache.activemq", "activemq-client", "6.3.3")]
#[case("pooled-artemis@3.1.6", "org.messaginghub", "pooled-jms", "3.1.6")]
#[case("pooled-artemis@3.1.6", "org.apache.artemis", "artemis-server", "2.57.0")]
fn a_version_moves_one_product_to_where_it_was_published(
    #[case] provider: &str,
    #[case] group: &str,
    #[case] name: &str,
    #[case] version: &str,
) {
    let file = format!("{:?}", ProviderFile::find(provider).unwrap());
    let artifact = format!("group: {group:?}, name: {name:?}, version: {version:?}");
    assert!(file.contains(&artifact), "{file}");
}

#[rstest]
#[case("activemq@5.13.5", "too old: jmscheck can start 5.14.0 and later")]
#[case("qpid-artemis@1.4.0", "too old")]
#[case("artemis@2.31", "is not a version of artemis")]
#[case("artemis@latest", "is not a version of artemis")]
#[case("artemis@2.31.2-a:zip", "is not a version of artemis")]
#[case("openmq@6.5.1-</version>", "is not a version of openmq")]
fn a_wrong_version_is_bad_input(#[case] provider: &str, #[case] problem: &str) {
    let output = Folder::default().run(&format!("doctor {provider}"), 2);
    assert!(output.stderr.contains(problem), "{}", output.stderr);
}

#[test]
fn a_store_that_cannot_be_switched_off_is_not_pretended_to_be() {
    let folder = Folder::default();
    let file = include_str!("../../harness/providers/openmq.toml");
    folder.write("forgetful.toml", format!("{file}persistent = false\n"));
    let output = folder.run("doctor forgetful.toml", 2);
    assert!(output.stderr.contains("cannot be switched off"), "{}", output.stderr);
}

/// `.ci/run brokers` runs these.
mod long {
    use super::*;
    use jmscheck::vocabulary::Outcome;
    use jmscheck::{Names, Trace};

    const TO_A_TOPIC: &str = r#"steps = [
      { call = "connect", connection = "conn1" },
      { call = "set-client-id", connection = "conn1", client_id = "id1" },
      { call = "create-session", connection = "conn1", session = "s1", mode = "auto" },
      { call = "create-producer", session = "s1", producer = "p1", destination = "t1" },
      { call = "create-durable", session = "s1", consumer = "c1", topic = "t1", name = "sub1" },
      { call = "create-session", connection = "conn1", session = "s2", mode = "auto" },
    ]"#;

    #[rstest]
    #[ignore = "needs Java, Maven, ss and Debian's rabbitmq-server"]
    fn a_broker_keeps_to_loopback_survives_a_crash_and_leaves_nothing(
        #[values(
            "openmq",
            "openwire-artemis",
            "pooled-artemis",
            "qpid-artemis",
            "qpid-broker-j",
            "rabbitmq",
            "activemq@5.14.0",
            "artemis@2.16.0"
        )]
        provider: &str,
    ) {
        let (folder, temporary) = (Folder::default(), Folder::default());
        folder.write("crash.toml", THROUGH_A_CRASH);
        let mut replay = command(folder.path());
        replay
            .args(["replay", "crash.toml", "--provider", provider])
            .env("TMPDIR", temporary.path());

        let before = listening();
        let run = thread::spawn(move || output_of(&mut replay));
        let mut opened = BTreeSet::new();
        while !run.is_finished() {
            opened.extend(&listening() - &before);
            thread::sleep(Duration::from_millis(100));
        }
        let output = run.join().unwrap();
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
        assert!(
            !opened.is_empty() && opened.iter().all(|it| it.contains("127.0.0.1")),
            "{opened:?}"
        );
        assert!(listening().is_disjoint(&opened), "{opened:?}");
        assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
    }

    /// Its JMSProducer throws at `setJMSReplyTo(null)`.
    #[test]
    #[ignore = "needs Java, Maven and Debian's rabbitmq-server"]
    fn a_producer_that_cannot_be_cleared_passes_on_its_settings_and_no_header() {
        let folder = Folder::default();
        folder.write(
            "trace.toml",
            r#"steps = [
              { call = "connect", connection = "conn1", api = "simplified" },
              { call = "create-session", connection = "conn1", session = "s1", mode = "auto" },
              { call = "create-producer", session = "s1", producer = "p1", destination = "q1" },
              { call = "configure", producer = "p1", set = { priority = 7 } },
              { call = "get", object = "p1", attribute = "reply-to" },
              { call = "get-settings", producer = "p1" },
              { call = "create-consumer", session = "s1", consumer = "c1", destination = "q1" },
              { call = "send", producer = "p1", message = "m1", content = {} },
              { call = "receive", consumer = "c1" },
            ]"#,
        );
        folder.run("replay trace.toml --provider rabbitmq", 0);
    }

    /// Its node looks for an epmd once a minute.
    #[test]
    #[ignore = "needs Java, Maven, ss and Debian's rabbitmq-server"]
    fn rabbitmq_opens_no_port_later_on() {
        let _provider = ProviderFile::find("rabbitmq").unwrap().start(&|_| {}).unwrap();
        let before = listening();
        thread::sleep(Duration::from_secs(70));
        assert_eq!(listening(), before);
    }

    #[rstest]
    #[case("activemq", "advisorySupport = 'no'", "takes a value of the type boolean")]
    #[case("artemis", "journal-min-files = 'many'", "refused `journal-min-files`")]
    #[case("openmq", "'imq.system.max_cuont' = 1", "has no `imq.system.max_cuont`")]
    #[case("qpid-broker-j", "'queue.priority' = 1", "no context variable `queue.priority`")]
    #[case("rabbitmq", "consumer_timeouts = 1", "consumer_timeouts")]
    #[case("rabbitmq", "consumer_timeout = 'soon'", "consumer_timeout")]
    #[ignore = "needs Java, Maven and Debian's rabbitmq-server"]
    fn a_wrong_setting_of_the_broker_is_bad_input(
        #[case] provider: &str,
        #[case] setting: &str,
        #[case] problem: &str,
    ) {
        assert_refused(provider, setting, problem);
    }

    /// Each of these makes the broker refuse a call.
    #[rstest]
    #[case("activemq", "rejectDurableConsumers = true", "create-durable")]
    #[case("artemis", "'address-setting.auto-create-addresses' = false", "create-producer")]
    #[case("openmq", "'imq.autocreate.topic' = false", "create-producer")]
    #[case("rabbitmq", "channel_max = 1", "create-session")]
    #[ignore = "needs Java, Maven and Debian's rabbitmq-server"]
    fn a_setting_reaches_the_broker_and_the_report(
        #[case] provider: &str,
        #[case] setting: &str,
        #[case] refused: &str,
    ) {
        let folder = with_setting(provider, setting);
        let file = ProviderFile::find(folder.path().join("provider.toml").to_str().unwrap());
        let provider = file.unwrap().start(&|_| {}).unwrap();
        let departure = format!("The broker has {}.", setting.replace([' ', '\''], ""));
        assert!(provider.identity().departures.contains(&departure), "{:?}", provider.identity());

        let mut lane = provider.open_lane(Names::new(1, 1)).unwrap();
        let mut calls = TO_A_TOPIC.parse::<Trace>().unwrap().steps.into_iter().map(|it| it.call);
        let failed = calls.find(|call| lane.call(call) != Ok(Outcome::Ok));
        assert_eq!(failed.as_ref().map(|it| it.name()), Some(refused));
    }

    #[rstest]
    #[case("activemq", "ActiveMQ Classic 6.3.3", "trusts every package")]
    #[case("artemis@2.9.0", "Apache Artemis 2.9.0", "thread pool")]
    #[case("openmq@6.1.0", "Eclipse OpenMQ 6.1.0", "port mapper")]
    #[case(
        "openwire-artemis",
        "Apache Artemis 2.44.0 through ActiveMQ Classic client 6.3.3",
        "JMX"
    )]
    #[case(
        "pooled-artemis",
        "Apache Artemis 2.57.0 through pooled-jms 3.2.6 over Apache Artemis client 2.57.0",
        "pool of its own"
    )]
    #[case("qpid-artemis", "Apache Artemis 2.57.0 through Qpid JMS 2.10.0", "named user")]
    #[case("qpid-broker-j@9.1.0", "Apache Qpid Broker-J 9.1.0 through Qpid JMS 2.10.0", "Derby")]
    #[case("rabbitmq", "RabbitMQ * through RabbitMQ JMS 3.7.0", "does not reconnect")]
    #[ignore = "needs Java, Maven and Debian's rabbitmq-server"]
    fn a_provider_names_its_products_and_its_departures(
        #[case] provider: &str,
        #[case] product: &str,
        #[case] departure: &str,
    ) {
        let identity = ProviderFile::find(provider).unwrap().start(&|_| {}).unwrap().identity();
        // The installed RabbitMQ may be of any release.
        let installed = identity.product.split(' ').nth(1).filter(|it| it.contains('.'));
        assert_eq!(identity.product, product.replace('*', installed.unwrap_or_default()));
        assert!(identity.departures.iter().any(|it| it.contains(departure)), "{identity:?}");
        assert!(identity.departures.iter().all(|it| it.ends_with('.')), "{identity:?}");
    }
}
