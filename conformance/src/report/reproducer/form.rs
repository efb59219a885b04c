//! How a reproducer is started and gives its verdict: as a program, or as a JUnit 5 test.

use super::java::string;

#[derive(Clone, Copy)]
pub enum Form<'a> {
    Program { file: &'a str },
    Test,
}

const NEED_IN_PROGRAM: &str = r#"static void need(boolean condition, String advice) {
    if (!condition) {
        System.out.println("INCONCLUSIVE: " + advice);
        System.exit(2);
    }
}
"#;

const NEED_IN_TEST: &str = r#"/** An error, since a test that shows nothing has neither passed nor failed. */
static void need(boolean condition, String advice) {
    if (!condition) {
        throw new RuntimeException("INCONCLUSIVE: " + advice);
    }
}
"#;

impl Form<'_> {
    /// The lines of the first comment that say how to run it.
    pub fn usage(self, crashes: bool) -> [String; 2] {
        let crash = |text| if crashes { text } else { "" };
        match self {
            Self::Program { file } => [
                format!("java -cp JARS {file} [URL [FACTORY-CLASS{}]]", crash(" [CRASH-COMMAND...]")),
                "Exits with 1 if the fault shows, 0 if not, and 2 if an earlier step goes otherwise."
                    .to_owned(),
            ],
            Self::Test => [
                format!(
                    "Needs a running broker. -Djms.url and -Djms.factory choose another.{}",
                    crash(" -Djms.crash gives the command that kills it and starts it again.")
                ),
                "Fails if the fault shows, and ends in an error if an earlier step goes otherwise."
                    .to_owned(),
            ],
        }
    }

    /// An expression for the user's choice at this place among the arguments, or else the default.
    pub fn choice(self, place: usize, property: &str, default: &str) -> String {
        match self {
            Self::Program { .. } => {
                format!("arguments.length > {place} ? arguments[{place}] : {default}")
            }
            // The default may need a variable, which a choice makes unnecessary.
            Self::Test if default.contains('(') => format!(
                "Objects.requireNonNullElseGet(System.getProperty(\"{property}\"), () -> {default})"
            ),
            Self::Test => format!("System.getProperty(\"{property}\", {default})"),
        }
    }

    /// The statements that set `crashCommand`.
    pub fn crash_command(self) -> &'static str {
        match self {
            Self::Program { .. } => {
                "int first = Math.min(2, arguments.length);\n\
                 crashCommand = List.of(arguments).subList(first, arguments.length);"
            }
            // A test has no terminal at which to ask for the crash.
            Self::Test => {
                "String crash = System.getProperty(\"jms.crash\", \"\").trim();\n\
                 need(!crash.isEmpty(), \"give the command that crashes the broker as -Djms.crash\");\n\
                 crashCommand = List.of(crash.split(\" +\"));"
            }
        }
    }

    /// The member that gives up for want of something.
    pub fn need(self) -> &'static str {
        match self {
            Self::Program { .. } => NEED_IN_PROGRAM,
            Self::Test => NEED_IN_TEST,
        }
    }

    /// The head of the method that starts it, and the statements that make `tries` and report.
    pub fn entry(self, tries: u32, fault: &str) -> (&'static str, String) {
        let verdict = format!("int verdict = verdict({tries});");
        match self {
            Self::Program { .. } => (
                "public static void main(String[] arguments) throws InterruptedException",
                format!(
                    "{verdict}\n\
                     System.out.println(verdict == 1 ? {}\n        \
                     : verdict == 0 ? \"OK: the fault did not show\" : \"INCONCLUSIVE: nothing was shown\");\n\
                     System.exit(verdict);",
                    string(&format!("FAULT: {fault}"))
                ),
            ),
            Self::Test => (
                "@Test\nvoid keepsTheRule() throws InterruptedException",
                format!(
                    "{verdict}\n\
                     need(verdict != 2, \"an earlier step went otherwise, as standard output says\");\n\
                     Assertions.assertEquals(0, verdict, {});",
                    string(fault)
                ),
            ),
        }
    }
}
