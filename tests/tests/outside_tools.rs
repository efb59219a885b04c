//! Java and Maven, as users have set them up.
#![cfg(unix)]

use jmscheck_tests::{Folder, command, output_of};
use rstest::rstest;
use std::path::Path;

/// A client with no broker. A run that says `NO_BROKER` has resolved, compiled and started it.
const CLIENT: &str = "name = 'client'
    [java]
    maven = ['org.apache.activemq:activemq-client:6.3.3']
    factory = 'org.apache.activemq.ActiveMQConnectionFactory'
    url = 'nowhere://127.0.0.1'
";
const NO_BROKER: &str = "cannot connect to the broker";

#[rstest]
#[case::tool_options("JAVA_TOOL_OPTIONS", "")]
#[case::launcher_options("JDK_JAVA_OPTIONS", "")]
#[case::last_options("_JAVA_OPTIONS", "")]
#[case::provider_file("UNUSED", "options = ['-XX:+UseG1GC']")]
#[ignore = "needs Java and Maven"]
fn a_user_may_choose_the_collector(#[case] variable: &str, #[case] key: &str) {
    let folder = Folder::default();
    folder.write("client.toml", format!("{CLIENT}{key}"));
    let mut doctor = command(folder.path());
    let output = output_of(doctor.args(["doctor", "client.toml"]).env(variable, "-XX:+UseG1GC"));
    assert!(output.stderr.contains(NO_BROKER), "{output:?}");
}

#[test]
#[ignore = "needs Java and Maven, with its usual local repository"]
fn a_relative_repository_starts_from_the_users_folder() {
    let folder = Folder::default();
    folder.write("site/client.toml", CLIENT);
    // The link saves fetching everything again.
    let usual = Path::new(&std::env::var_os("HOME").unwrap()).join(".m2/repository");
    std::fs::create_dir_all(&usual).unwrap();
    std::os::unix::fs::symlink(usual, folder.path().join("jars")).unwrap();
    let options = std::env::var("MAVEN_OPTS").unwrap_or_default() + " -Dmaven.repo.local=jars";
    let mut doctor = command(folder.path());
    doctor.args(["doctor", "site/client.toml"]).env("JMSCHECK_CACHE", "cache");
    let output = output_of(doctor.env("MAVEN_OPTS", options));
    assert!(output.stderr.contains(NO_BROKER), "{output:?}");
}
