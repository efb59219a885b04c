//! An outside yardstick: how many branches of a client library a default run takes, by JaCoCo.

use jmscheck::{Options, ProviderFile, verify};
use jmscheck_tests::{Folder, output_of};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

const JACOCO: &str = "0.8.16";

/// A built-in provider's file, its client's jar, and the package that implements the JMS API.
const CLIENTS: [(&str, &str, &str); 2] = [
    (
        include_str!("../../../harness/providers/activemq.toml"),
        "activemq-client",
        "org.apache.activemq",
    ),
    (
        include_str!("../../../harness/providers/artemis.toml"),
        "artemis-jakarta-client",
        "org.apache.activemq.artemis.jms.client",
    ),
];

#[derive(serde::Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Class {
    package: String,
    branch_missed: u32,
    branch_covered: u32,
}

fn run(folder: &Folder, program: &str, arguments: &[&str]) {
    let output = output_of(Command::new(program).args(arguments).current_dir(folder.path()));
    assert_eq!(output.status, 0, "{output:?}");
}

pub fn of_clients(seed: u64) {
    let folder = Folder::default();
    for (artifact, classifier) in [("agent", "runtime"), ("cli", "nodeps")] {
        let artifact =
            format!("-Dartifact=org.jacoco:org.jacoco.{artifact}:{JACOCO}:jar:{classifier}");
        let copy = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";
        run(&folder, "mvn", &["-B", copy, &artifact, "-DoutputDirectory=.", "-Dmdep.stripVersion"]);
    }
    for (text, jar, package) in CLIENTS {
        measure(&folder, text, jar, package, seed);
    }
}

fn measure(folder: &Folder, text: &str, jar: &str, package: &str, seed: u64) {
    // The bridge halts its JVM, so the agent is asked for its counts while that still runs.
    let port = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
    let port = port.expect("a free port").port().to_string();
    let agent = format!(
        "-javaagent:org.jacoco.agent-runtime.jar=includes=org.apache.activemq.*,output=tcpserver,\
         address=127.0.0.1,port={port}"
    );
    let mut table: toml::Table = text.parse().expect("a built-in file");
    table["java"]["options"].as_array_mut().expect("options").push(agent.into());
    folder.write("provider.toml", table.to_string());
    let file = ProviderFile::find(&folder.path().join("provider.toml").to_string_lossy());
    let file = file.expect("a provider");

    let mut options = Options::default();
    (options.seed, options.assumptions) = (seed, file.assumptions());
    let provider = file.start(&|_| {}).expect("the provider starts");
    let report = verify(&*provider, &options);
    let jacoco = |arguments: &[&str]| {
        run(folder, "java", &[&["-jar", "org.jacoco.cli-nodeps.jar"], arguments].concat());
    };
    let counts = format!("{jar}.exec");
    jacoco(&["dump", "--address", "127.0.0.1", "--port", &port, "--destfile", &counts]);

    let jars = file.classpath(&|_| {}).expect("a classpath");
    let is_client = |it: &&std::path::PathBuf| it.iter().any(|part| part == jar);
    let path = jars.iter().find(is_client).expect("the client's jar").to_string_lossy();
    let pages = Path::new(env!("CARGO_TARGET_TMPDIR")).join(jar);
    let pages = pages.to_string_lossy();
    jacoco(&["report", &counts, "--classfiles", &path, "--csv", "all.csv", "--html", &pages]);

    let classes = csv::Reader::from_path(folder.path().join("all.csv")).expect("JaCoCo's table");
    let classes = Vec::from_iter(classes.into_deserialize::<Class>().map(|it| it.expect("a row")));
    let share = |prefix: Option<&str>| {
        let classes = || classes.iter().filter(|it| prefix.is_none_or(|name| it.package == name));
        let covered: u32 = classes().map(|it| it.branch_covered).sum();
        let all = covered + classes().map(|it| it.branch_missed).sum::<u32>();
        format!("{covered} of {all} ({:.0}%)", 100.0 * f64::from(covered) / f64::from(all))
    };
    println!(
        "branches of {jar}, seed {seed}, {} traces: {} in {package}, and {} in the jar; see {pages}",
        report.traces,
        share(Some(package)),
        share(None)
    );
}
