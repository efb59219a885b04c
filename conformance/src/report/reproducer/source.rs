//! Puts the steps in a class, with just the members and imports that they need.

use super::java::{self, nullable, string};
use jms_harness::{FOREIGN_MESSAGE, JavaClient};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Each member follows a line that gives the name by which code refers to it.
const MEMBERS: [&str; 3] = [
    include_str!("members/frame.java"),
    include_str!("members/messages.java"),
    include_str!("members/threads.java"),
];
const MEMBER_MARK: &str = "//# ";
/// The member that fills in environment variables.
const FILL_IN: &str = "withVariables";

/// The bridge's own class, so that a reproducer sends what the run did.
static FOREIGN: LazyLock<String> = LazyLock::new(|| {
    let class = &FOREIGN_MESSAGE[FOREIGN_MESSAGE.find("/**").expect("the class has a comment")..];
    class.replacen("final class", "static final class", 1)
});

const IMPORTS: &[(&str, &str)] = &[
    (
        "java.io",
        "ByteArrayInputStream ByteArrayOutputStream DataInputStream DataOutputStream EOFException \
         IOException ObjectInputStream ObjectOutputStream Serializable",
    ),
    ("java.lang.reflect", "InvocationHandler Method Proxy"),
    ("java.net", "InetAddress ServerSocket Socket"),
    ("java.nio.charset", "StandardCharsets"),
    (
        "java.util",
        "ArrayList Arrays Collections Enumeration LinkedHashMap List Map Objects TreeMap UUID",
    ),
    (
        "java.util.concurrent",
        "BlockingQueue Callable CompletableFuture CopyOnWriteArrayList CountDownLatch \
         ExecutionException Executor FutureTask LinkedBlockingQueue TimeUnit TimeoutException",
    ),
    ("java.util.concurrent.atomic", "AtomicInteger"),
    ("java.util.regex", "Matcher Pattern"),
    ("java.util.stream", "IntStream"),
    ("javax.transaction.xa", "XAException XAResource Xid"),
];

pub struct Class<'a> {
    /// The comment at the top, a paragraph each.
    pub preface: Vec<String>,
    pub fault: String,
    pub namespace: &'a str,
    pub client: Option<&'a JavaClient>,
    pub tries: u32,
    /// The milliseconds after which a step is given up.
    pub patience: u64,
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
fn members_for(code: &str) -> (Vec<&'static str>, BTreeSet<String>) {
    let all: Vec<_> = MEMBERS
        .iter()
        .flat_map(|it| it.split(MEMBER_MARK))
        .filter_map(|it| it.split_once('\n'))
        .chain([("Foreign", FOREIGN.as_str())])
        .collect();
    let mut words = java::identifiers(code);
    words.insert("main".to_owned());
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
    fn constants(&self, uses: &BTreeSet<String>) -> String {
        let of_client =
            |part: fn(&JavaClient) -> Option<&str>| nullable(self.client.and_then(part));
        let mut constants = vec![
            format!("static final String FAULT = {};", string(&self.fault)),
            format!("static final String URL = {};", of_client(|it| it.url.as_deref())),
            format!("static final String FACTORY = {};", of_client(|it| it.factory.as_deref())),
        ];
        if uses.contains("xaFactoryClass") {
            constants.push(format!(
                "static final String XA_FACTORY = {};",
                of_client(|it| it.xa_factory.as_deref())
            ));
            constants.push("static String xaFactoryClass;".to_owned());
        }
        constants.extend([
            format!("static final int TRIES = {};", self.tries),
            "/** The milliseconds after which a step is given up. */".to_owned(),
            format!("static final long PATIENCE = {};\n", java::long(self.patience)),
        ]);
        constants.join("\n")
    }

    fn configure(&self, uses: &BTreeSet<String>) -> Vec<String> {
        let properties = self.client.into_iter().flat_map(|it| &it.system_properties);
        let set = |(name, value): (&String, &String)| {
            let (name, value) = (filled_in(name), filled_in(value));
            match value.starts_with(FILL_IN) {
                // The variable is needed only if the command line does not set the property.
                true => format!("System.getProperties().computeIfAbsent({name}, name -> {value});"),
                false => format!("System.getProperties().putIfAbsent({name}, {value});"),
            }
        };
        let mut lines: Vec<_> = properties.map(set).collect();
        if self.client.and_then(|it| it.url.as_ref()).is_some_and(|it| it.contains("${")) {
            lines.push(format!("url = arguments.length > 0 ? url : {FILL_IN}(URL);"));
        }
        if uses.contains("xaFactoryClass") {
            lines.push(
                "boolean isOwn = XA_FACTORY != null && factoryClass.equals(FACTORY);".to_owned(),
            );
            lines.push("xaFactoryClass = System.getProperty(\"xaFactory\", isOwn ? XA_FACTORY : factoryClass);".to_owned());
        }
        if uses.contains("crashBroker") {
            lines.push("int first = Math.min(2, arguments.length);".to_owned());
            lines.push(
                "crashCommand = List.of(arguments).subList(first, arguments.length);".to_owned(),
            );
        }
        lines
    }

    pub fn source(&self) -> String {
        let uses = java::identifiers(&self.steps);
        let steps = format!(
            "/** Whether the fault shows. A step that goes otherwise than it must throws. */\n\
             boolean steps() throws Exception {{\n{}}}\n",
            indented(&self.steps)
        );
        let configure = indented(&self.configure(&uses).join("\n"));
        let (members, words) = members_for(&format!("{steps}{configure}"));
        // `main` marks the place for these statements.
        let members =
            members.iter().map(|it| it.replace("    configure(arguments);\n", &configure));
        let body: Vec<_> = [self.constants(&uses), steps].into_iter().chain(members).collect();

        let mut imports = vec![format!("{}.*", self.namespace)];
        let clash = "IllegalStateException";
        imports.extend(words.contains(clash).then(|| format!("{}.{clash}", self.namespace)));
        for (package, classes) in IMPORTS {
            let used = classes.split(' ').filter(|&it| words.contains(it));
            imports.extend(used.map(|class| format!("{package}.{class}")));
        }
        let preface: Vec<_> = self.preface.iter().map(|it| java::comment(it).join("\n")).collect();
        format!(
            "{}\n\n{}\nclass Reproducer {{\n{}}}\n",
            preface.join("\n//\n"),
            String::from_iter(imports.iter().map(|it| format!("import {it};\n"))),
            indented(&body.join("\n"))
        )
    }
}
