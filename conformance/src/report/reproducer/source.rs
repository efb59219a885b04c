//! Puts the steps in a class, with just the members and imports that they need.

use super::form::Form;
use super::java::{self, nullable, string};
use jms_harness::{FOREIGN_MESSAGE, JavaClient, REQUESTS, WORKLOAD, WRAPPER};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Each member follows a line that gives the name by which code refers to it.
const MEMBERS: [&str; 5] = [
    include_str!("members/frame.java"),
    include_str!("members/getters.java"),
    include_str!("members/messages.java"),
    include_str!("members/threads.java"),
    include_str!("members/load.java"),
];
/// These replace their namesakes if the provider's factory is wrapped in another.
const WRAPPED: &str = include_str!("members/wrapped.java");
const MEMBER_MARK: &str = "//# ";
/// What the members call the class that they are in.
const OWN_NAME: &str = "Reproducer";
/// The member that fills in environment variables.
const FILL_IN: &str = "withVariables";

/// The bridge's own classes, so that a reproducer does what the run did.
static NESTED: LazyLock<[(&str, String); 4]> = LazyLock::new(|| {
    [
        ("Foreign", FOREIGN_MESSAGE),
        ("Workload", WORKLOAD),
        ("Wrapper", WRAPPER),
        ("Requests", REQUESTS),
    ]
    .map(|(name, file)| {
        let class = &file[file.find("/**").expect("the class has a comment")..];
        (name, class.replacen("final class", "static final class", 1))
    })
});

const IMPORTS: &[(&str, &str)] = &[
    (
        "java.io",
        "ByteArrayInputStream ByteArrayOutputStream DataInputStream DataOutputStream EOFException \
         IOException ObjectInputStream ObjectOutputStream Serializable",
    ),
    ("java.lang.reflect", "InvocationHandler InvocationTargetException Method Proxy"),
    ("java.net", "InetAddress ServerSocket Socket"),
    ("java.nio.charset", "StandardCharsets"),
    ("java.util.concurrent.atomic", "AtomicBoolean AtomicInteger"),
    ("java.util.regex", "Matcher Pattern"),
    ("java.util.stream", "IntStream Stream"),
    ("javax.transaction.xa", "XAException XAResource Xid"),
    ("org.junit.jupiter.api", "Assertions Test"),
];

/// The JMS types that have a namesake in `java.lang` or `java.util`.
const CLASHES: [&str; 2] = ["IllegalStateException", "Queue"];

pub struct Class<'a> {
    pub name: String,
    pub form: Form<'a>,
    /// The comment at the top. Each part begins a line.
    pub preface: Vec<String>,
    pub fault: String,
    pub namespace: &'a str,
    pub client: Option<&'a JavaClient>,
    pub tries: u32,
    /// The milliseconds after which a step is given up.
    pub patience: u64,
    /// The milliseconds by which each step of the recording began after the one before.
    pub intervals: Vec<u64>,
    pub steps: String,
}

fn indented(code: &str) -> String {
    let line = |it: &str| if it.is_empty() { "\n".to_owned() } else { format!("    {it}\n") };
    code.lines().map(line).collect()
}

/// An expression for a setting of the provider file, which may refer to environment variables.
fn filled_in(setting: &str) -> String {
    if setting.contains("${") { format!("{FILL_IN}({})", string(setting)) } else { string(setting) }
}

/// The members that the code uses, directly or through one another, and all the words then used.
fn members_for(code: &str, form: Form, is_wrapped: bool) -> (Vec<&'static str>, BTreeSet<String>) {
    let members = |file: &'static str| file.split(MEMBER_MARK).filter_map(|it| it.split_once('\n'));
    let replacement = |name| members(WRAPPED).find(|it| is_wrapped && it.0 == name);
    let all: Vec<_> = (MEMBERS.into_iter().flat_map(members))
        .map(|it| replacement(it.0).unwrap_or(it))
        .chain([("need", form.need())])
        .chain(NESTED.iter().map(|(name, class)| (*name, class.as_str())))
        .collect();
    let mut words = java::identifiers(code);
    let mut used = Vec::new();
    loop {
        let needed: Vec<_> =
            all.iter().filter(|(name, _)| words.contains(*name)).map(|it| it.1).collect();
        if needed.len() == used.len() {
            return (used, words);
        }
        words.extend(needed.iter().flat_map(|member| java::identifiers(member)));
        used = needed;
    }
}

impl Class<'_> {
    fn of_client(&self, part: fn(&JavaClient) -> &Option<String>) -> Option<&str> {
        self.client.and_then(|it| part(it).as_deref())
    }

    fn fields(&self, uses: &BTreeSet<String>) -> String {
        let mut fields = vec![
            format!("static String url = {};", nullable(self.of_client(|it| &it.url))),
            format!("static String factoryClass = {};", nullable(self.of_client(|it| &it.factory))),
        ];
        if uses.contains("xaFactoryClass") {
            fields.push("static String xaFactoryClass;".to_owned());
        }
        let row = |row: &[u64]| Vec::from_iter(row.iter().map(u64::to_string)).join(", ");
        let rows = Vec::from_iter(self.intervals.chunks(14).map(row)).join(",\n        ");
        fields.push("/** How long after the step before each one began. */".to_owned());
        fields.push(format!("static final int[] RECORDED_MILLIS = {{{rows}}};"));
        fields
            .push(format!("static final long PATIENCE_MILLIS = {};\n", java::long(self.patience)));
        fields.join("\n")
    }

    /// The statements that take the user's choices, and set the provider's system properties.
    fn configure(&self, uses: &BTreeSet<String>) -> Vec<String> {
        let (url, factory) = (self.of_client(|it| &it.url), self.of_client(|it| &it.factory));
        let default = match url.is_some_and(|it| it.contains("${")) {
            true => format!("{FILL_IN}(url)"),
            false => "url".to_owned(),
        };
        let mut lines = vec![
            format!("url = {};", self.form.choice(0, "jms.url", &default)),
            format!("factoryClass = {};", self.form.choice(1, "jms.factory", "factoryClass")),
        ];
        if url.and(factory).is_none() {
            let advice = string("give the broker's URL and the connection factory's class");
            lines.push(format!("need(url != null && factoryClass != null, {advice});"));
        }
        let set = |(name, value): (&String, &String)| {
            let (name, value) = (filled_in(name), filled_in(value));
            match value.starts_with(FILL_IN) {
                // The variable is needed only if the command line does not set the property.
                true => format!("System.getProperties().computeIfAbsent({name}, name -> {value});"),
                false => format!("System.getProperties().putIfAbsent({name}, {value});"),
            }
        };
        lines.extend(self.client.into_iter().flat_map(|it| &it.system_properties).map(set));
        if uses.contains("xaFactoryClass") {
            let default = match factory.zip(self.of_client(|it| &it.xa_factory)) {
                Some((own, xa)) => format!(
                    "\n        factoryClass.equals({})\n        ? {} : factoryClass",
                    string(own),
                    string(xa)
                ),
                None => " factoryClass".to_owned(),
            };
            lines.push(format!("xaFactoryClass = System.getProperty(\"xaFactory\",{default});"));
        }
        lines.extend(uses.contains("crashBroker").then(|| self.form.crash_command().to_owned()));
        lines
    }

    fn imports(&self, words: &BTreeSet<String>) -> String {
        let mut imports = vec![format!("{}.*", self.namespace)];
        let clashes = CLASHES.iter().filter(|&&it| words.contains(it));
        imports.extend(clashes.map(|class| format!("{}.{class}", self.namespace)));
        imports.extend(["java.util.*", "java.util.concurrent.*"].map(String::from));
        for (package, classes) in IMPORTS {
            let used = classes.split(' ').filter(|&it| words.contains(it));
            imports.extend(used.map(|class| format!("{package}.{class}")));
        }
        imports.iter().map(|it| format!("import {it};\n")).collect()
    }

    pub fn source(&self) -> String {
        let uses = java::identifiers(&self.steps);
        let steps = format!(
            "/** Whether the fault shows. */\nboolean steps() throws Exception {{\n{}}}\n",
            indented(&self.steps)
        );
        let (head, conclusion) = self.form.entry(self.tries, &self.fault);
        let statements = [self.configure(&uses), vec![conclusion]].concat().join("\n");
        let entry = format!("{head} {{\n{}}}\n", indented(&statements));
        let is_wrapped = self.client.is_some_and(JavaClient::is_wrapped);
        let (members, words) = members_for(&format!("{steps}{entry}"), self.form, is_wrapped);
        let members = members.iter().map(|it| it.replace(OWN_NAME, &self.name));
        let divider = "// The rest only runs those steps.\n".to_owned();
        let body =
            Vec::from_iter([steps, divider, self.fields(&uses), entry].into_iter().chain(members));
        let preface = Vec::from_iter(self.preface.iter().flat_map(|it| java::comment(it)));
        format!(
            "{}\n\n{}\nclass {} {{\n{}}}\n",
            preface.join("\n"),
            self.imports(&words),
            self.name,
            indented(&body.join("\n"))
        )
    }
}
