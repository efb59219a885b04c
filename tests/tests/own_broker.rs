//! A broker that jmscheck did not start, with a password and fixed destinations.
#![cfg(unix)]

use jms_harness::{Lane, Names, ProviderFile, Trouble};
use jms_model::vocabulary::{Call, Outcome};
use jmscheck_tests::{Folder, Output, command, output_of};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

const PAGE: &str = include_str!("../../docs/verifying.md");
const AMQP_PAGE: &str = include_str!("../../docs/amqp.md");
const PASSWORD: &str = "Tr0ub4dor-3";
const LOGIN: [(&str, &str); 2] = [("JMS_USER", "ann"), ("JMS_PASSWORD", PASSWORD)];
const FACTORY: &str = "org.apache.activemq.artemis.jms.client.ActiveMQJMSConnectionFactory";
const NOTHING: &str = "{}";

const POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>\
    <artifactId>broker</artifactId><version>1</version><dependencies><dependency>\
    <groupId>org.apache.artemis</groupId><artifactId>artemis-jakarta-server</artifactId>\
    <version>2.57.0</version></dependency><dependency><groupId>org.apache.artemis</groupId>\
    <artifactId>artemis-amqp-protocol</artifactId><version>2.57.0</version>\
    </dependency></dependencies></project>";

static JARS: LazyLock<String> = LazyLock::new(|| {
    let folder = Folder::default();
    folder.write("pom.xml", POM);
    let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath";
    let mut maven = Command::new("mvn");
    maven.current_dir(folder.path()).args(["-q", "-B", goal, "-Dmdep.outputFile=jars"]);
    let resolved = output_of(&mut maven);
    assert_eq!(resolved.status, 0, "{resolved:?}");
    folder.read("jars")
});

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
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/java/OwnBroker.java");
        let mut java = Command::new("java");
        java.args(["-XX:TieredStopAtLevel=1", "-cp", &JARS, source]).envs(LOGIN);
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
        blocks(PAGE, "toml").next().unwrap().replace("127.0.0.1:61616", &self.address)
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

fn blocks(page: &'static str, language: &str) -> impl Iterator<Item = &'static str> {
    page.split("```").filter_map(move |block| block.strip_prefix(language)).map(str::trim)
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

/// Makes each line's call, given as the inside of a TOML table, and gives what the last one did.
fn play(lane: &mut dyn Lane, calls: &str) -> Result<Outcome, Trouble> {
    calls.lines().try_fold(Outcome::Ok, |before, line| {
        assert_eq!(before, Outcome::Ok, "before {line}");
        let table: toml::Table = format!("step = {{ call = {line} }}").parse().unwrap();
        lane.call(&table["step"].clone().try_into::<Call>().unwrap())
    })
}

#[test]
#[ignore = "needs Java and Maven"]
fn a_foreign_message_that_comes_during_a_run_is_not_lost() {
    let mut site = Site::start();
    let start = |site: &Site, queues: &str| {
        let file = site.file_with("url = 'tcp://ADDRESS'").replace("${JMS_PASSWORD}", PASSWORD);
        site.folder
            .write("provider.toml", file.replace("'check.q1', 'check.q2', 'check.q3'", queues));
        let path = site.folder.path().join("provider.toml");
        ProviderFile::find(path.to_str().unwrap()).unwrap().start(&|_| {}).unwrap()
    };
    let opening = |api: &str, mode: &str, selector: &str| {
        format!(
            "'connect', connection = 'conn1' {api}
            'create-session', connection = 'conn1', session = 's1', mode = '{mode}'
            'create-consumer', session = 's1', consumer = 'c1', destination = 'q1' {selector}
            'start', connection = 'conn1'"
        )
    };
    let (receive, wide) = ("'receive', consumer = 'c1', wait = 300", ", selector = 'x IS NULL'");
    let listen = "'set-listener', consumer = 'c1'\n'await', wait = 300";
    let receive_body = "'receive-body', consumer = 'c1', class = 'string', wait = 300";
    let simplified = ", api = 'simplified'";

    // A consumer with no selector of its own never gets it.
    let provider = start(&site, "'check.q1', 'check.q2'");
    let names = || Names::new(1, 1);
    let mut lane = provider.open_lane(names()).unwrap();
    play(&mut *lane, &opening(simplified, "auto", wide)).unwrap();
    assert!(matches!(play(&mut *lane, receive_body), Ok(Outcome::Unsupported(_))));
    drop(lane);
    site.holdings_after_sending_to("check.q1");
    site.holdings_after_sending_to("check.q2");
    let mut watchdog = provider.open_watchdog_lane(names()).unwrap();
    let calls = format!("{}\n{receive}", opening("", "auto", ""));
    assert_eq!(play(&mut *watchdog, &calls), Ok(Outcome::Nothing));
    drop(watchdog);
    for (api, take) in [("", listen), (", api = 'queue'", receive), (simplified, receive_body)] {
        let calls = format!("{}\n{take}", opening(api, "auto", ""));
        assert_eq!(play(&mut *provider.open_lane(names()).unwrap(), &calls), Ok(Outcome::Nothing));
    }
    let refusal = play(&mut *provider.open_lane(names()).unwrap(), &opening("", "auto", wide));
    assert!(refusal.unwrap_err().to_string().contains("check.q2 holds foreign messages"));
    drop(provider);

    // One whose selector it matches may, if it comes later.
    for (queue, mode, take, fate) in [
        ("check.q3", "auto", receive, "taken from the pool's queue check.q3 and put back"),
        ("check.q4", "client", listen, "back on the pool's queue check.q4"),
    ] {
        let provider = start(&site, &format!("'check.q9', '{queue}'"));
        let mut lane = provider.open_lane(names()).unwrap();
        play(&mut *lane, &opening("", mode, wide)).unwrap();
        site.holdings_after_sending_to(queue);
        let text = play(&mut *lane, &take.replace("300", "20000")).unwrap_err().to_string();
        assert!(text.contains(fate), "{text}");
        let copy = text.split_once("a copy is in ").map(|it| it.1);
        assert_eq!(copy.is_some(), mode == "auto", "{text}");
        if let Some(copy) = copy {
            assert!(std::fs::read_to_string(copy).unwrap().contains("string:an order"));
            std::fs::remove_file(copy).unwrap();
        }
    }
    assert_eq!(site.holdings(), "{check.q1=1, check.q2=1, check.q3=1, check.q4=1}");
}

#[test]
#[ignore = "needs Java and Maven"]
fn variables_stay_references_in_reports_and_reproducers() {
    let site = Site::start();
    let file = format!(
        "name = 'own'
        [java]
        maven = ['org.apache.artemis:artemis-jakarta-client:2.57.0']
        factory = '{FACTORY}'
        url = 'tcp://${{WHERE}}?user=ann&password=${{JMS_PASSWORD}}'
        options = ['-Dtenant=${{TENANT}}']"
    );
    site.folder.write("provider.toml", file);
    // Artemis shows the selector that it makes of `no_local`.
    let trace = "drain = false
        steps = [
        { call = 'connect', connection = 'conn1' },
        { call = 'create-session', connection = 'conn1', session = 's1', mode = 'auto' },
        { call = 'create-temporary', session = 's1', destination = 'tt1' },
        { call = 'create-consumer', session = 's1', consumer = 'c1', destination = 'tt1', no_local = true },
        { call = 'get-selector', consumer = 'c1' },
        ]";
    site.folder.write("trace.toml", trace);
    let variables = [("WHERE", &*site.address), ("TENANT", "acme-7")];
    let mut replay = site.command("replay trace.toml --provider provider.toml --out out");
    let output = output_of(replay.envs(variables));
    assert_eq!(output.status, 1, "{output:?}");
    let report = site.folder.json("out/report.json");
    assert_eq!(report["java"]["url"], "tcp://${WHERE}?user=ann&password=${JMS_PASSWORD}");
    assert_eq!(report["java"]["system_properties"]["tenant"], "${TENANT}");
    let path = |key: &str| format!("out/{}", report["findings"][0][key].as_str().unwrap());
    for file in [path("reproducer"), path("bug_report"), "out/report.json".into()] {
        let text = site.folder.read(&file);
        assert!([PASSWORD, &site.address, "acme-7"].iter().all(|it| !text.contains(it)), "{text}");
    }

    for (set, status, said) in [(1, 2, "set the environment variable TENANT"), (2, 1, "FAULT: ")] {
        let mut java = Command::new("java");
        java.args(["-XX:TieredStopAtLevel=1", "-cp", &JARS, &path("reproducer")]).envs(LOGIN);
        java.envs(variables[..set].to_vec()).current_dir(site.folder.path());
        let output = output_of(&mut java);
        assert!(output.status == status && output.stdout.contains(said), "{output:?}");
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

/// `.ci/run brokers` runs these.
mod long {
    use super::*;

    #[test]
    #[ignore = "needs Java and Maven"]
    fn the_manual_leads_to_a_report() {
        let mut site = Site::start();
        let lines: Vec<_> =
            blocks(PAGE, "sh").map(|line| line.strip_prefix("jmscheck ").unwrap()).collect();
        let [init, doctor, verify, ..] = lines[..] else { panic!("{lines:?}") };
        site.run(init, &[0]);
        site.folder.write("provider.toml", site.documented_file());
        let text = site.run(doctor, &[0]);
        assert_eq!(text.matches("round trip").count(), 5, "{text}");
        let text = site.run(&format!("{verify} --seed 1 --traces 40 --no-scenarios"), &[0, 1]);
        site.assert_sound_report(&text);
    }

    #[test]
    #[ignore = "needs Java and Maven"]
    fn the_page_on_amqp_leads_to_a_report() {
        let mut site = Site::start();
        let file = blocks(AMQP_PAGE, "toml").next().unwrap();
        site.folder.write("provider.toml", file.replace("127.0.0.1:5672", &site.address));
        let lines = blocks(AMQP_PAGE, "sh").map(|line| line.strip_prefix("jmscheck ").unwrap());
        let [doctor, verify] = lines.collect::<Vec<_>>()[..] else { panic!("two commands") };
        let text = site.run(doctor, &[0]);
        assert_eq!(text.matches("round trip").count(), 5, "{text}");
        let text = site.run(&format!("{verify} --seed 1 --traces 40 --no-scenarios"), &[0, 1]);
        site.assert_sound_report(&text);
        assert!(text.contains("Qpid JMS"), "{text}");
        assert_eq!(site.folder.status_of("TX-005"), "passed", "{text}");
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
        let only =
            format!("--only {}", [&basics[..], &about_identifiers].concat().join(" --only "));
        let line = format!("verify provider.toml --seed 1 --traces 25 --no-scenarios {only}");
        let text = site.run(&line, &[0]);
        site.assert_sound_report(&text);
    }
}
