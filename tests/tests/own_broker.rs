//! A broker that jmscheck did not start, with a password and fixed destinations.
#![cfg(unix)]

use jmscheck_tests::{Folder, Output, command, output_of};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

const PAGE: &str = include_str!("../../docs/verifying.md");
const PASSWORD: &str = "Tr0ub4dor-3";
const LOGIN: [(&str, &str); 2] = [("JMS_USER", "ann"), ("JMS_PASSWORD", PASSWORD)];
const FACTORY: &str = "org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory";
const NOTHING: &str = "{}";

const POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>\
    <artifactId>broker</artifactId><version>1</version><dependencies><dependency>\
    <groupId>org.apache.artemis</groupId><artifactId>artemis-jakarta-server</artifactId>\
    <version>2.57.0</version></dependency></dependencies></project>";

/// The broker ends when this is dropped, which closes its input.
struct Site {
    broker: Child,
    answers: BufReader<ChildStdout>,
    address: String,
    folder: Folder,
    _home: Folder,
}

impl Site {
    fn start() -> Self {
        let home = Folder::default();
        home.write("pom.xml", POM);
        let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath";
        let mut maven = Command::new("mvn");
        maven.current_dir(home.path()).args(["-q", "-B", goal, "-Dmdep.outputFile=jars"]);
        let resolved = output_of(&mut maven);
        assert_eq!(resolved.status, 0, "{resolved:?}");

        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/java/OwnBroker.java");
        let mut java = Command::new("java");
        java.args(["-XX:TieredStopAtLevel=1", "-cp", &home.read("jars"), source]).envs(LOGIN);
        java.current_dir(home.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut broker = java.spawn().unwrap();
        let mut answers = BufReader::new(broker.stdout.take().unwrap());
        let port: u16 = (&mut answers).lines().next().unwrap().unwrap().parse().unwrap();
        let address = format!("127.0.0.1:{port}");
        Self { broker, answers, address, folder: Folder::default(), _home: home }
    }

    /// Sends a message to the queue unless that is empty, and says what the broker holds.
    fn holdings_after_sending_to(&mut self, queue: &str) -> String {
        writeln!(self.broker.stdin.as_mut().unwrap(), "{queue}").unwrap();
        (&mut self.answers).lines().next().unwrap().unwrap()
    }

    fn holdings(&mut self) -> String {
        self.holdings_after_sending_to("")
    }

    fn documented_file(&self) -> String {
        blocks("toml").next().unwrap().replace("127.0.0.1:61616", &self.address)
    }

    /// A file with a pool by name, whose `[java]` table ends with these keys.
    fn file_with(&self, keys: &str) -> String {
        let file = format!(
            "name = 'own'
            login = {{ user = 'ann', password = '${{JMS_PASSWORD}}' }}
            pool = {{ queues = ['check.q1', 'check.q2', 'check.q3'], topics = ['check.t1'] }}
            [java]
            maven = ['org.apache.artemis:artemis-jakarta-client:2.57.0']
            factory = '{FACTORY}'
            {keys}"
        );
        file.replace("ADDRESS", &self.address)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = command(self.folder.path());
        command.args(line.split(' ')).envs(LOGIN);
        command
    }

    #[track_caller]
    fn run(&self, line: &str, statuses: &[i32]) -> String {
        let Output { status, stdout, stderr } = output_of(&mut self.command(line));
        let text = stdout + &stderr;
        assert!(statuses.contains(&status), "{line} gave {status}:\n{text}");
        assert!(!text.contains(PASSWORD), "{text}");
        text
    }

    #[track_caller]
    fn assert_doctor_says(&self, file: &str, status: i32, advice: &str) {
        self.folder.write("provider.toml", file);
        let text = self.run("doctor provider.toml", &[status]);
        assert!(text.contains(advice), "no {advice:?} in:\n{text}");
    }

    /// Artemis has faults of its own, but none in this basic rule. A doubt about no rule is trouble.
    #[track_caller]
    fn assert_sound_report(&mut self, text: &str) {
        let report = self.folder.json("jmscheck-out/report.json");
        let doubts = report["doubts"].as_array().unwrap();
        assert!(doubts.iter().all(|doubt| doubt["rule"].is_string()), "{text}");
        assert_eq!(self.folder.status_of("CONN-001"), "passed", "{text}");
        assert!(report["steps"].as_u64().unwrap() > 500, "{text}");
        assert!(!report.to_string().contains(PASSWORD));
        assert_eq!(self.holdings(), NOTHING);
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.broker.wait();
    }
}

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").filter_map(move |block| block.strip_prefix(language)).map(str::trim)
}

#[test]
#[ignore = "needs Java and Maven"]
fn the_manual_leads_to_a_report() {
    let mut site = Site::start();
    let lines: Vec<_> = blocks("sh").map(|line| line.strip_prefix("jmscheck ").unwrap()).collect();
    let [init, doctor, verify] = lines[..] else { panic!("{lines:?}") };
    site.run(init, &[0]);
    site.folder.write("provider.toml", site.documented_file());
    let text = site.run(doctor, &[0]);
    assert_eq!(text.matches("round trip").count(), 5, "{text}");
    let text = site.run(&format!("{verify} --seed 1 --traces 40 --no-scenarios"), &[0, 1]);
    site.assert_sound_report(&text);
}

#[test]
#[ignore = "needs Java and Maven"]
fn doctor_says_what_to_change_and_foreign_messages_stay() {
    let mut site = Site::start();
    let file = site.documented_file();
    for (right, wrong, advice) in [
        ("${JMS_PASSWORD}", "mistaken", "check `user` and `password`"),
        ("= \"ConnectionFactory", "= \"Absent", "cannot look up `Absent`"),
        ("check.q9", "check.q10", "cannot read the queue `dynamicQueues/check.q10`"),
        ("check.t8", "check.t10", "cannot read the topic `dynamicTopics/check.t10`"),
        (&site.address, &format!("{}?clientID=fixed", site.address), "declare it as `client_id`"),
    ] {
        site.assert_doctor_says(&file.replace(right, wrong), 2, advice);
    }
    site.assert_doctor_says(file.split("[pool]").next().unwrap(), 3, "existing ones in [pool]");
    let bad_url = site.file_with("url = 'tcp://ADDRESS?password=${JMS_PASSWORD}& '");
    site.assert_doctor_says(&bad_url, 2, "password=***");
    let misspelt = site.file_with("url = 'tcp://ADDRESS'\nproperties = { windowSise = 0 }");
    site.assert_doctor_says(&misspelt, 2, "no setter for `windowSise`");

    assert_eq!(site.holdings_after_sending_to("check.q4"), "{check.q4=1}");
    site.assert_doctor_says(&file, 2, "check.q4 holds foreign messages");
    site.run("verify provider.toml", &[2]);
    assert_eq!(site.holdings(), "{check.q4=1}");
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_preset_client_identifier_is_no_fault() {
    let mut site = Site::start();
    let keys = "client_id = 'fixed'
        properties = { brokerURL = 'tcp://ADDRESS', callTimeout = 20000, cacheDestinations = false }";
    site.assert_doctor_says(&site.file_with(keys), 0, "traces run 1 at a time");
    let basics = ["CONN-001", "TX-005"];
    let about_identifiers = ["CONN-015", "CONN-016", "CONN-018", "CONN-021", "DUR", "SHARED"];
    let only = format!("--only {}", [&basics[..], &about_identifiers].concat().join(" --only "));
    let line = format!("verify provider.toml --seed 1 --traces 25 --no-scenarios {only}");
    let text = site.run(&line, &[0]);
    site.assert_sound_report(&text);
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_trace_that_is_cut_short_leaves_nothing_behind() {
    let mut site = Site::start();
    let keys = "url = 'tcp://ADDRESS'\noptions = ['-Dsome.password=${JMS_PASSWORD}']";
    site.folder.write("provider.toml", site.file_with(keys));
    let trace = |pause: u64| {
        format!(
            "drain = false
            steps = [
            {{ call = 'connect', connection = 'conn1' }},
            {{ call = 'set-client-id', connection = 'conn1', client_id = 'id1' }},
            {{ call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' }},
            {{ call = 'create-durable', session = 's1', consumer = 'c1', topic = 't1', name = 'sub1' }},
            {{ call = 'create-producer', session = 's1', producer = 'p1', destination = 'q1' }},
            {{ call = 'send', producer = 'p1', message = 'm1' }},
            {{ call = 'configure', producer = 'p1', set = {{ delivery_delay = 4000 }} }},
            {{ call = 'send', producer = 'p1', message = 'm2' }},
            {{ call = 'pause', wait = {pause} }},
            ]"
        )
    };
    for (signal, pause) in [("-INT", 2000), ("-KILL", 600_000)] {
        site.folder.write("trace.toml", trace(pause));
        let mut replay = site.command("replay trace.toml --provider provider.toml");
        let mut child = replay.stdout(Stdio::null()).spawn().unwrap();
        await_holdings(&mut site, |held| held.contains("check.q2=2") && held.contains("sub1"));
        let arguments = output_of(Command::new("ps").args(["-A", "-ww", "-o", "args"])).stdout;
        assert!(arguments.contains("jmscheck.Bridge") && !arguments.contains(PASSWORD));
        assert_eq!(
            output_of(Command::new("kill").arg(signal).arg(child.id().to_string())).status,
            0
        );
        child.wait().unwrap();
        await_holdings(&mut site, |held| held == NOTHING);
    }
}

#[track_caller]
fn await_holdings(site: &mut Site, wanted: impl Fn(&str) -> bool) {
    for _ in 0..2400 {
        if wanted(&site.holdings()) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("the broker still holds {}", site.holdings());
}
