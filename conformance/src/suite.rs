//! Conformance as `cargo test` tests.

use crate::saved::traces_in;
use crate::{
    BadFile, ExpectedFailures, Finding, Options, Report, Scope, Status, TraceFile, replay,
    replay_and_shrink, verify,
};
use jms_harness::{Provider, ProviderFile, Trouble};
use jms_specs::{AREAS, Rule, Rules};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

const SEED: &str = "JMSCHECK_SEED";
const REPLAY: &str = "JMSCHECK_REPLAY";
const UPDATE: &str = "JMSCHECK_UPDATE_EXPECTED";

/// The `main` of a test with `harness = false`. It has a test for each area of the specification,
/// such as `area::TX`, and one for each regression trace.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     jmscheck::Suite::from_file("tests/provider.toml")
///         .regressions("tests/regressions")
///         .expected("tests/expected.toml")
///         .run()
/// }
/// ```
///
/// The variable `JMSCHECK_SEED` sets the seed, `JMSCHECK_REPLAY` runs one trace and no other test,
/// and `JMSCHECK_UPDATE_EXPECTED=1` adds what fails to the expected failures.
#[must_use]
pub struct Suite {
    subject: Subject,
    options: Options,
    regressions: Option<PathBuf>,
    expected: Option<PathBuf>,
    scope: Option<PathBuf>,
}

enum Subject {
    /// With the file that it was started from, if any.
    Running(Box<dyn Provider>, Option<Box<ProviderFile>>),
    /// It is started when a test needs it, so that listing the tests starts nothing.
    Named(String),
    Unavailable(Trouble),
}

/// What the tests share.
struct Shared {
    /// Tests take turns, because one that crashes the broker would disturb the others.
    turn: Mutex<(Subject, Options)>,
    /// One run serves all areas.
    generated: OnceLock<Result<(Report, PathBuf), Failed>>,
    /// The file of expected failures, if it is to be updated.
    updated: Option<PathBuf>,
}

impl Suite {
    pub fn new(provider: impl Provider + 'static) -> Self {
        Self::of(Subject::Running(Box::new(provider), None))
    }

    /// Takes the path of a provider file, a built-in name or `NAME@VERSION`. The assumptions are
    /// that file's.
    pub fn from_file(provider: impl Into<String>) -> Self {
        Self::of(Subject::Named(provider.into()))
    }

    fn of(subject: Subject) -> Self {
        let options = Options { shrink_time: Options::AMPLE_SHRINK_TIME, ..Options::default() };
        Self { subject, options, regressions: None, expected: None, scope: None }
    }

    /// Makes each `.toml` trace in the folder a test, such as `regression::lost-commit`.
    pub fn regressions(self, folder: impl Into<PathBuf>) -> Self {
        Self { regressions: Some(folder.into()), ..self }
    }

    /// Names the file of expected failures.
    pub fn expected(self, file: impl Into<PathBuf>) -> Self {
        Self { expected: Some(file.into()), ..self }
    }

    /// Names a file with the keys `uses` and `without`. The areas that it leaves out are ignored.
    pub fn scope(self, file: impl Into<PathBuf>) -> Self {
        Self { scope: Some(file.into()), ..self }
    }

    pub fn configure(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Runs the tests that the command line selects.
    pub fn run(self) -> ExitCode {
        let arguments = Arguments::from_args();
        match self.trials(&arguments) {
            Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
            Err(error) => {
                tell(format!("error: {}", error.message().unwrap_or_default()));
                ExitCode::FAILURE
            }
        }
    }

    fn trials(self, arguments: &Arguments) -> Result<Vec<Trial>, Failed> {
        let Self { subject, mut options, regressions, expected, scope } = self;
        if let Some(file) = scope {
            options.scope = Scope::read(file)?;
        }
        let updates = env::var_os(UPDATE).is_some_and(|value| value == "1");
        if updates && expected.is_none() {
            return Err(format!("{UPDATE} needs the file that `Suite::expected` names").into());
        }
        if let Some(file) = expected.as_ref().filter(|file| !updates || file.exists()) {
            options.expected = ExpectedFailures::read(file)?;
            if options.expected.unmigrated() > 0 && !updates {
                let file = file.display();
                tell(format!("{file} has format 1, and excuses nothing; {UPDATE}=1 migrates it"));
            }
        }
        if let Ok(seed) = env::var(SEED) {
            options.seed = seed.parse().map_err(|_| format!("{SEED}={seed:?} is not a number"))?;
        }
        let areas = areas(options.only);
        let is_chosen = |name| !arguments.is_filtered_out(&Trial::test(name, || Ok(())));
        let chosen: Rules = areas.iter().filter(|it| is_chosen(&it.0)).map(|it| it.1).collect();
        let shared = Arc::new(Shared {
            turn: Mutex::new((subject, options)),
            generated: OnceLock::new(),
            updated: expected.filter(|_| updates),
        });

        let replaying = |name: String, path: PathBuf| {
            let shared = Arc::clone(&shared);
            Trial::test(name, move || shared.replay(&path))
        };
        if let Some(path) = env::var_os(REPLAY) {
            return Ok(vec![replaying("replay".to_owned(), path.into())]);
        }
        let mut trials = Vec::new();
        for (name, rules) in areas {
            let shared = Arc::clone(&shared);
            trials.push(Trial::ignorable_test(name, move || shared.check(rules, chosen)));
        }
        if let Some(folder) = &regressions {
            for path in traces_in(folder)? {
                let name = path.strip_prefix(folder)?.with_extension("");
                let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
                trials.push(replaying(format!("regression::{}", parts.join("::")), path));
            }
        }
        Ok(trials)
    }
}

/// The test of each area that has a rule to judge.
fn areas(only: Rules) -> Vec<(String, Rules)> {
    let test = |area: &jms_specs::Area| {
        let rules = only & area.rules();
        rules.iter().any(Rule::is_judged).then(|| (format!("area::{area}"), rules))
    };
    AREAS.iter().filter_map(test).collect()
}

impl Shared {
    fn with_provider(
        &self,
        work: impl FnOnce(&dyn Provider, &Options) -> Result<Report, BadFile>,
    ) -> Result<Report, Failed> {
        let (subject, options) = &mut *self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let mut report = loop {
            match subject {
                Subject::Running(provider, file) => {
                    let mut report = work(&**provider, options)?;
                    if let Some(file) = file.as_ref().filter(|_| !report.findings.is_empty()) {
                        report.java = file.java_client()?;
                    }
                    break report;
                }
                Subject::Unavailable(trouble) => return Err(trouble.into()),
                Subject::Named(name) => {
                    let started = ProviderFile::find(name).and_then(|file| {
                        options.assumptions = file.assumptions();
                        Ok(Subject::Running(
                            file.start(&|news| tell(news.to_owned()))?,
                            Some(Box::new(file)),
                        ))
                    });
                    *subject = started.unwrap_or_else(Subject::Unavailable);
                }
            }
        };
        if let Some(file) = &self.updated {
            report.expect(&ExpectedFailures::update(file, &report)?);
        }
        Ok(report)
    }

    fn replay(&self, path: &Path) -> Result<(), Failed> {
        let file = TraceFile::read(path)?;
        // Only a failure that is traced to its cause can be listed.
        let run = if self.updated.is_some() { replay_and_shrink } else { replay };
        let report = self.with_provider(|provider, options| run(provider, &[file], options))?;
        match report.verdict.is_success() {
            true => Ok(()),
            false => Err(format!("{report}\n{}", how_to_replay(path)).into()),
        }
    }

    fn generate(&self, only: Rules) -> Result<(Report, PathBuf), Failed> {
        // Beside the test's executable, in `target`. A runner may give each area its own process.
        let name = if let [(name, _)] = &areas(only)[..] {
            name.replace("::", "-")
        } else {
            "all".to_owned()
        };
        let folder = env::current_exe()?.with_extension("jmscheck").join(name);
        Report::prepare(&folder)?;
        let mut report = self.with_provider(|provider, options| {
            Ok(verify(provider, &Options { only, ..options.clone() }))
        })?;
        if !report.scope.is_whole() {
            tell(format!(
                "scope: {}; left out: {}",
                report.scope,
                report.scope.omissions().join(", ")
            ));
        }
        report.stale.iter().for_each(|entry| tell(entry.stale_notice()));
        report.save(&folder)?;
        Ok((report, folder))
    }

    fn check(&self, rules: Rules, chosen: Rules) -> Result<Completion, Failed> {
        let (report, folder) = self.generated.get_or_init(|| self.generate(chosen)).clone()?;
        let mut wrong = String::new();
        // A failure that shrinking has moved to a rule that was not chosen fails every chosen area.
        let is_here = |it: &&Finding| rules.contains(it.rule) || !chosen.contains(it.rule);
        for finding in report.failures().filter(is_here) {
            let defect = report.defects.iter().find(|it| finding.defect.as_ref() == Some(&it.id));
            defect.map_or(Ok(()), |it| writeln!(wrong, "Defect {} {}", it.id, it.title))?;
            writeln!(wrong, "{finding}{}", how_to_replay(&folder.join(&finding.trace)))?;
        }
        // A doubt under a rule that no chosen area has is about a circumstance that one of them has.
        let is_ours = |rule| rules.contains(rule) || !chosen.contains(rule);
        for doubt in report.open_doubts().filter(|it| it.rule.is_none_or(is_ours)) {
            let replay = doubt.trace.as_ref().map(|trace| how_to_replay(&folder.join(trace)));
            writeln!(wrong, "{doubt}{}", replay.unwrap_or_default())?;
        }
        let statuses: Vec<Status> =
            report.rules.iter().filter(|it| rules.contains(it.id)).map(|it| it.status).collect();
        let lacks = |status| {
            matches!(status, Status::Unsupported | Status::NotApplicable | Status::NotModelled)
        };
        if !wrong.is_empty() {
            Err(format!("{wrong}report    {}", folder.display()).into())
        } else if !report.complete {
            Err("the run was interrupted".into())
        } else if !rules.iter().any(|rule| report.scope.reaches(rule.area())) {
            Ok(Completion::ignored_with("out of scope"))
        } else if statuses.iter().any(|status| status.is_tested()) {
            Ok(Completion::Completed)
        } else if !report.limits.is_empty() {
            let names = Vec::from_iter(report.limits.iter().map(|it| &*it.name));
            Ok(Completion::ignored_with(format!(
                "not tested; the provider lacks {}",
                names.join(", ")
            )))
        } else if statuses.iter().copied().all(lacks) {
            Ok(Completion::ignored_with("the provider lacks this area"))
        } else if statuses.contains(&Status::Inconclusive) {
            Ok(Completion::ignored_with("not tested; failures under other rules stand in the way"))
        } else {
            let problem = "no trace put this area to the test; run more traces";
            Err(format!("{problem}\nreport    {}", folder.display()).into())
        }
    }
}

/// Whoever reads standard error may have gone.
fn tell(news: String) {
    _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{news}\n").as_bytes());
}

fn how_to_replay(trace: &Path) -> String {
    let path = trace.to_string_lossy();
    format!("replay    {REPLAY}={} cargo test\n", crate::quoted(&path))
}
