//! Reading provider files, which needs no Java.

mod common;

use common::*;
use jms_harness::ProviderFile;
use jms_model::Assumptions;
use rstest::rstest;
use std::time::Duration;

const ADAPTER: &str = "[adapter]\ncommand = ['x']\n";
const JAVA: &str = "[java]\nfactory = 'F'\nurl = 'u'\n";
const BROKER: &str = "[broker]\nlauncher = 'artemis'\n";

/// Each case starts at line 2.
#[rstest]
#[case::not_toml("= =", 2, "")]
#[case::unknown_key("nmae = 'x'", 2, "unknown field `nmae`; the nearest is `name`")]
#[case::unknown_java_key(&format!("{JAVA}jars = []"), 5, "unknown field `jars`")]
#[case::unknown_assumption("[assumptions]\nluck = true", 3, "unknown field `luck`")]
#[case::bad_duration("[assumptions]\nloss_deadline = 'soon'", 3, "duration")]
#[case::bad_version("jms = '9'", 2, "unknown variant `9`")]
#[case::missing_key("[java]\nurl = 'u'", 2, "missing field `factory`")]
#[case::no_jars(JAVA, 3, "needs `classpath` or `maven`")]
#[case::no_match(&format!("{JAVA}classpath = [\n'.',\n'lib/*']"), 7, "\"lib/*\" matches nothing")]
#[case::bad_pattern(&format!("{JAVA}classpath = ['[']"), 5, "not a valid pattern")]
#[case::short_coordinate(&format!("{JAVA}maven = ['a:b']"), 5, "not a Maven coordinate")]
#[case::markup(&format!("{JAVA}maven = ['a:b:1</version>']"), 5, "not a Maven coordinate")]
#[case::both(&format!("{JAVA}{ADAPTER}"), 6, "not both")]
#[case::empty_command("[adapter]\ncommand = []", 3, "the command is empty")]
#[case::broker_without_java(&format!("{ADAPTER}{BROKER}"), 5, "[broker] needs [java]")]
#[case::no_port(&format!("{JAVA}classpath = ['.']\n{BROKER}"), 4, "the url needs {port}")]
#[case::managed_failure(
    &format!("[failure]\n{BROKER}{}classpath = ['.']", JAVA.replace("'u'", "'{port}'")),
    2,
    "a broker of your own"
)]
#[case::open_port(
    &format!("{BROKER}[broker.settings]\nacceptors = 'x'\n{}classpath = ['.']", JAVA.replace("'u'", "'{port}'")),
    5,
    "`acceptors` cannot be set"
)]
#[case::no_restart(&format!("{ADAPTER}[failure]\ncrash = ['x']"), 5, "both `crash` and `restart`")]
#[case::no_host(&format!("{ADAPTER}[failure]\naddress = '61616'"), 5, "`host:port`")]
#[case::other_address(
    &format!("{JAVA}classpath = ['.']\n[failure]\naddress = '127.0.0.1:1'"),
    7,
    "the url must contain this address"
)]
#[case::unknown_launcher("[broker]\nlauncher = 'artmis'", 3, "the nearest is `artemis`")]
#[case::misspelt_login("[login]\npasword = 'x'", 3, "the nearest is `password`")]
#[case::unset_variable(
    "[login]\nuser = 'u'\npassword = '${JMSCHECK_NEVER_SET}'",
    4,
    "set the environment variable JMSCHECK_NEVER_SET"
)]
#[case::open_variable("[login]\nuser = '${'\npassword = ''", 3, "must begin a variable")]
#[case::unquoted_key(&format!("{JAVA}[java.jndi]\njava.naming.x = 'y'"), 6, "needs quotes")]
#[case::no_address("[java]\nfactory = 'F'\nclasspath = ['.']", 3, "say where the broker is")]
#[case::url_and_jndi(&format!("{JAVA}classpath = ['.']\njndi = {{ a = 'b' }}"), 4, "constructor")]
#[case::small_pool(&format!("{ADAPTER}[pool]\nqueues = ['a']"), 4, "at least two queues")]
#[case::repeat(&format!("{ADAPTER}[pool]\nqueues = ['a',\n'a']"), 6, "in the pool twice")]
#[case::no_jndi(&format!("{ADAPTER}[pool]\nqueues = []\njndi = true"), 4, "[java.jndi]")]
#[case::password_in_command(
    "[adapter]\ncommand = ['x', 'a://u:p@h']",
    3,
    "could read the password"
)]
#[case::password_in_option(
    &format!("{JAVA}classpath = ['.']\noptions = ['-javaagent:a=token=x']"),
    6,
    "only a -D option"
)]
#[case::misplaced_password("java = 'a://u:s3cret@h'", 2, "a://u:***@h")]
fn a_mistake_is_refused_with_its_line(
    #[case] text: &str,
    #[case] line: usize,
    #[case] problem: &str,
) {
    let folder = Folder::with(&format!("name = 'x'\n{text}"));
    assert_bad_input(folder.find(), &[&format!("provider.toml:{line}: "), problem]);
}

#[test]
fn a_file_must_say_how_to_reach_the_provider() {
    assert_bad_input(Folder::with("name = 'x'").find(), &["give a [java] or an [adapter]"]);
}

#[test]
fn a_windows_file_is_read() {
    let text = format!("\u{feff}format = 1\nname = 'x'\n{ADAPTER}[assumptions]\n");
    let folder = Folder::with(&(text + "loss_deadline = '1m'\n").replace('\n', "\r\n"));
    let mut expected = Assumptions::default();
    expected.loss_deadline = Duration::from_secs(60);
    assert_eq!(folder.find().unwrap().assumptions(), expected);
}

#[test]
fn a_star_means_the_jars_in_a_folder_beside_the_file() {
    let folder = Folder::with(&format!("name = 'x'\n{JAVA}classpath = ['lib/*']"));
    folder.write("lib/README", "");
    assert_bad_input(folder.find(), &["matches nothing"]);
    folder.write("lib/client.jar", "");
    assert_mentions(&format!("{:?}", folder.find().unwrap()), &["client.jar"]);
}

#[rstest]
#[case("activemq", &["6.3.3"])]
#[case("activemq@5.18.7", &[r#"name: "activemq-kahadb-store", version: "5.18.7""#])]
#[case("artemis@2.50.0", &[r#"group: "org.apache.artemis""#, "2.50.0"])]
#[case("artemis@2.31.2", &[r#"group: "org.apache.activemq""#, "2.31.2"])]
#[case("artemis@2.31.2+cures", &["2.31.2", "{port}?blockOnAcknowledge=true&"])]
fn a_built_in_name_selects_its_jars(#[case] name: &str, #[case] parts: &[&str]) {
    let file = ProviderFile::find(name).unwrap();
    assert_eq!(file.name(), name);
    assert_mentions(&format!("{file:?}"), parts);
}

#[rstest]
#[case("activmq", &["activmq", "activemq, artemis"])]
#[case("artemis+blockOnAck", &["no switch \"blockOnAck\"", "blockOnAcknowledge"])]
#[case("openmq+cures", &["no switch is known"])]
#[case("activemq@", &["\"\" is not a version of activemq"])]
#[case("artemis@${env.HOME}", &["is not a version of artemis"])]
fn a_wrong_name_is_bad_input(#[case] name: &str, #[case] parts: &[&str]) {
    assert_bad_input(ProviderFile::find(name), parts);
}

#[test]
fn the_documented_files_are_valid() {
    let pages = [
        include_str!("../../docs/provider-files.md"),
        include_str!("../../docs/verifying.md"),
        include_str!("../../docs/brokers.md"),
        include_str!("../../docs/amqp.md"),
    ];
    // Without its `$`, a variable is plain text.
    let page = pages.concat().replace("${", "{");
    let examples: Vec<_> = page.split("```toml\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let folder = Folder::with(example.split_once("```").unwrap().0);
        folder.write("lib/client.jar", "");
        folder.write("classes/A.class", "");
        folder.find().unwrap();
    }
}
